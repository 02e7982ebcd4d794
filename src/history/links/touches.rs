//! Whether what a commit touches can explain an edit in the cluster.

use super::marks::Delivered;
use crate::history::diff::Edit;
use crate::history::{Action, Subject};
use crate::record::json;
use crate::record::repository::{Touch, Touched};

/// From worst to best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    No,
    Possible,
    Exact,
}

/// One thing to explain: an edit, or with `None` the action as a whole.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub subject: &'a Subject,
    pub action: Action,
    pub edit: Option<&'a Edit>,
}

fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path
            .strip_prefix(folder)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl Delivered {
    pub(super) fn builds(&self, touch: &Touch) -> bool {
        let holds = |path: &String| {
            is_within(&touch.path, path) || touch.included_by.iter().any(|it| is_within(it, path))
        };
        self.paths.iter().any(holds)
    }
}

/// Whether one path of a field is the other, or leads to it.
fn overlap(a: &str, b: &str) -> bool {
    let leads = |long: &str, short: &str| {
        long.strip_prefix(short)
            .is_some_and(|it| it.is_empty() || it.starts_with(['.', '[', ' ']))
    };
    leads(a, b) || leads(b, a)
}

impl Wanted<'_> {
    /// The image that the edit sets, if it sets one.
    fn image(&self) -> Option<&str> {
        let edit = self
            .edit
            .filter(|it| it.path.keys().next_back() == Some("image"))?;
        Some(json::text(edit.to.as_ref()?))
    }

    pub fn fit(&self, touch: &Touch) -> Fit {
        let sets_image = |image: &str| {
            let is_it = |set: &String| {
                image
                    .strip_prefix(set.as_str())
                    .is_some_and(|it| it.is_empty() || it.starts_with([':', '@']))
            };
            touch.images.iter().any(is_it)
        };
        if touch.kind.is_empty() && touch.name.is_empty() {
            return match self.image() {
                _ if touch.images.is_empty() => Fit::Possible,
                Some(image) if sets_image(image) => Fit::Exact,
                _ => Fit::No,
            };
        }
        let subject = self.subject;
        if !touch.kind.is_empty() && touch.kind != subject.kind
            || !subject.name.contains(&touch.name)
        {
            return Fit::No;
        }
        let is_about_it = match (self.edit, self.action) {
            (Some(edit), _) => {
                let path = edit.path.to_string();
                touch.fields.iter().any(|it| overlap(it, &path))
            }
            (None, Action::Create) => touch.how == Touched::Added,
            (None, Action::Delete) => touch.how == Touched::Removed,
            (None, _) => true,
        };
        // An overlay may give an object another namespace, a longer name or another image.
        let is_same_object = touch.name == subject.name
            && (touch.namespace.is_empty() || touch.namespace == subject.namespace);
        let has_other_image =
            !touch.images.is_empty() && self.image().is_some_and(|it| !sets_image(it));
        if !is_about_it {
            Fit::No
        } else if is_same_object && !has_other_image {
            Fit::Exact
        } else {
            Fit::Possible
        }
    }
}
