//! Finds a change's ticket, reason and commit, and the person behind it, in labels and annotations.

use crate::history::diff::Edit;
use crate::history::status::Rules;
use crate::history::{Action, Change, Origin};
use crate::record::json;

/// The key and value, if the edit sets a label or an annotation on the object or on its template.
fn tag(edit: &Edit) -> Option<(&str, String)> {
    let mut keys = edit.path.keys().rev();
    let (key, sort, parent) = (keys.next()?, keys.next()?, keys.next()?);
    if parent != "metadata" || !["annotations", "labels"].contains(&sort) {
        return None;
    }
    let value = json::plain(edit.to.as_ref()?).trim().to_owned();
    (!value.is_empty()).then_some((key, value))
}

/// A tag that an earlier change left in place says nothing of a later one, unless the same author
/// has just set tags and nothing else. That is the only way to give a deletion a ticket.
fn preparing_edits<'a>(previous: &'a Change, change: &Change) -> &'a [Edit] {
    let edits = previous.edits.as_deref().unwrap_or_default();
    let is_same_author = previous.author.is_known() && previous.author.name == change.author.name;
    if previous.action == Action::Update && is_same_author && edits.iter().all(Edit::is_metadata) {
        edits
    } else {
        &[]
    }
}

/// Fills in what the request's own record does not say.
pub fn justify(change: &mut Change, previous: Option<&Change>, rules: &Rules) {
    if change.noise {
        return;
    }
    let policy = rules.settings.policy;
    let preparing = previous.map_or(&[][..], |previous| preparing_edits(previous, change));
    let tags: Vec<_> = change
        .edits
        .iter()
        .flatten()
        .chain(preparing)
        .filter_map(tag)
        .collect();
    let (found, named) = (&mut change.justification, &policy.annotations);
    let workload = change.author.workload.as_deref();
    let signed = |field: &str| match field {
        "commit" => workload.map(|it| &it.commit),
        "on_behalf_of" => workload.map(|it| &it.actor),
        _ => None,
    };
    let fields = [
        ("ticket", &mut found.ticket, &named.ticket, None),
        (
            "reason",
            &mut found.reason,
            &named.reason,
            rules.conventions.reason_annotation,
        ),
        ("commit", &mut found.commit, &named.commit, None),
        (
            "on_behalf_of",
            &mut found.on_behalf_of,
            &named.on_behalf_of,
            None,
        ),
    ];
    for (field, value, keys, usual_key) in fields {
        let by_policy = tags
            .iter()
            .find(|(key, _)| keys.as_ref().is_some_and(|keys| keys.matches(key)));
        let tag = by_policy.or_else(|| tags.iter().find(|(key, _)| usual_key == Some(key)));
        if let Some(claim) =
            signed(field).filter(|it| !it.is_empty() && (value.is_empty() || *it == value))
        {
            value.clone_from(claim);
            found.origins.push((field.into(), Origin::Token));
        } else if !value.is_empty() {
            found.origins.push((field.into(), Origin::Record));
        } else if let Some((key, text)) = tag {
            value.clone_from(text);
            found
                .origins
                .push((field.into(), Origin::Tag((*key).into())));
        }
    }
    if found.ticket.is_empty()
        && let Some(shapes) = &policy.tickets
    {
        let mut tokens = found
            .reason
            .split(|c: char| !c.is_alphanumeric() && !"-_#".contains(c));
        if let Some(ticket) = tokens.find(|token| shapes.matches(token)) {
            found.ticket = ticket.into();
            found.origins.insert(0, ("ticket".into(), Origin::Reason));
        }
    }
}
