//! Puts a manager's marks together into releases, and finds the one that made a change.

use std::collections::HashMap;

use super::marks::{Delivered, Marked, Marks};
use super::{DAY, Links};
use crate::history::{
    Actor, Change, Evidence, LinkNote, Managed, Manager, RELEASE_ID_PREFIX, ReleaseName, Subject,
    ToolState,
};
use crate::record::{Hash, Time};

pub struct Release<'a> {
    pub source: &'a str,
    start: &'a Marked,
    /// The first mark that names the revision.
    described: &'a Marked,
    pub state: &'a ToolState,
    pub ended_at: Option<Time>,
    /// The times in which the tool was at work on it. The last may have no end.
    spans: Vec<(Time, Option<Time>)>,
    is_removed: bool,
}

pub(super) fn release_id(parts: &[&str]) -> String {
    format!(
        "{RELEASE_ID_PREFIX}{}",
        Hash::of(&[parts.join("\0").as_bytes()]).prefix::<10>()
    )
}

impl<'a> Release<'a> {
    pub fn name(&self) -> ReleaseName {
        let mark = &self.start.mark;
        let Manager {
            name,
            namespace,
            tool,
        } = &mark.manager;
        let start = if mark.is_run_reused {
            self.start.evidence.when.to_string()
        } else {
            String::new()
        };
        ReleaseName {
            id: release_id(&[self.source, tool, namespace, name, &mark.run, &start]),
            manager: mark.manager.clone(),
            revision: self.described.mark.revision.clone(),
            state: self.state.clone(),
        }
    }

    pub fn started(&self) -> Evidence {
        self.start.evidence
    }

    pub fn actor(&self) -> &'a Actor {
        &self.start.mark.actor
    }

    pub fn on_behalf_of(&self) -> &'a str {
        &self.start.mark.on_behalf_of
    }

    pub fn delivered(&self) -> &'a [Delivered] {
        &self.described.mark.delivered
    }

    fn is_over(&self) -> bool {
        self.is_removed || self.ended_at.is_some()
    }

    /// A tool that was killed never says that it has stopped, so a span without an end lasts a day.
    fn was_running_at(&self, time: Time) -> bool {
        let covers = |(from, until): &(Time, Option<Time>)| {
            (*from..=until.unwrap_or(*from + DAY)).contains(&time)
        };
        self.spans.iter().any(covers)
    }

    fn end_span(&mut self, at: Time, is_final: bool) {
        if let Some((_, until)) = self.spans.last_mut()
            && (until.is_none() || !is_final)
        {
            *until = Some(at);
        }
    }

    /// `is_current`: no other release of the manager has begun since.
    fn take(&mut self, marked: &'a Marked, is_current: bool) {
        let (when, state) = (marked.evidence.when, &marked.mark.state);
        if *self.state == ToolState::Succeeded {
            self.is_removed |= *state == ToolState::Removed;
            return;
        }
        // The first mark that names the revision is kept, as later ones may no longer say what it began from.
        if self.described.mark.revision.is_empty() {
            self.described = marked;
        }
        match state {
            ToolState::Running => {
                if self.spans.last().is_none_or(|(_, until)| until.is_some()) {
                    self.spans.push((when, None));
                }
                // A retry does not lift a failure.
                if self.ended_at.is_none() {
                    self.state = state;
                }
            }
            ToolState::Unknown if is_current && !self.is_over() => {
                self.state = state;
                self.end_span(when, false);
            }
            ToolState::Unknown => {}
            ToolState::Removed => {
                self.is_removed = true;
                self.end_span(when, true);
            }
            ToolState::Succeeded | ToolState::Failed(_) => {
                self.end_span(when, *self.state != ToolState::Unknown || !is_current);
                if self.ended_at.is_none() || *state == ToolState::Succeeded {
                    self.ended_at = Some(when);
                }
                self.state = state;
            }
        }
    }
}

/// Oldest first. A release whose start is not among the marks is left out.
pub(super) fn of_marks<'a>(
    source: &'a str,
    marks: impl Iterator<Item = &'a Marked>,
) -> Vec<Release<'a>> {
    let mut releases: Vec<Release> = Vec::new();
    let mut by_run: HashMap<&str, usize> = HashMap::new();
    let mut current: Option<usize> = None;
    for marked in marks {
        let mark = &marked.mark;
        let mut place = by_run.get(mark.run.as_str()).copied();
        if mark.state == ToolState::Running {
            if let Some(old) = place.map(|it| &releases[it]).filter(|it| it.is_over()) {
                if is_echo(old, marked) {
                    continue;
                }
                place = place.filter(|_| !mark.is_run_reused);
            }
            if place.is_none() {
                place = Some(releases.len());
                by_run.insert(&mark.run, releases.len());
                releases.push(Release {
                    source,
                    start: marked,
                    described: marked,
                    state: &mark.state,
                    ended_at: None,
                    spans: Vec::new(),
                    is_removed: false,
                });
            }
            if let Some(before) = current
                .filter(|it| Some(*it) != place)
                .map(|it| &mut releases[it])
            {
                before.end_span(marked.evidence.when, true);
                if *before.state == ToolState::Running {
                    before.state = &ToolState::Unknown;
                }
            }
            current = place;
        }
        if let Some(index) = place {
            releases[index].take(marked, place == current);
        }
    }
    releases
}

/// A watch shows a start a little after the log did, and so perhaps after the end. It does not say who wrote.
fn is_echo(release: &Release, marked: &Marked) -> bool {
    release.actor().is_known() && !marked.mark.actor.is_known() && !release.is_removed
}

impl Managed {
    fn admits(&self, manager: &Manager) -> bool {
        let fits = |wanted: &str, value: &str| wanted.is_empty() || wanted == value;
        fits(&self.by.name, &manager.name)
            && fits(&self.by.namespace, &manager.namespace)
            && fits(&self.by.tool, &manager.tool)
    }
}

impl Links {
    /// Every release among the marks, by manager and then oldest first.
    pub fn releases(&self) -> impl Iterator<Item = Release<'_>> {
        self.marks
            .iter()
            .flat_map(|((source, _), marks)| of_marks(source, marks.all()))
    }

    fn managers_of<'a>(
        &'a self,
        subject: &Subject,
        managed: &Managed,
    ) -> Vec<(&'a str, &'a Marks)> {
        let first = Manager {
            name: managed.by.name.clone(),
            ..Manager::default()
        };
        let mut found = Vec::new();
        for ((source, manager), marks) in self.marks.range((subject.source.clone(), first)..) {
            if *source != subject.source
                || !managed.by.name.is_empty() && manager.name != managed.by.name
            {
                break;
            }
            if managed.admits(manager) {
                found.push((source.as_str(), marks));
            }
        }
        found
    }

    /// Every release that could have made the change.
    fn candidates(&self, subject: &Subject, change: &Change) -> Vec<(Release<'_>, &Marks)> {
        let Some(managed) = change.managed.as_ref().filter(|_| !change.is_repair) else {
            return Vec::new();
        };
        let (when, author) = (change.request.when, &change.author);
        let made_it = |release: &Release| {
            if !managed.run.is_empty() {
                return release.start.mark.run == managed.run;
            }
            let is_same_author = if author.is_known() && release.actor().is_known() {
                author.name == release.actor().name
            } else {
                !managed.by.name.is_empty()
            };
            is_same_author && release.was_running_at(when)
        };
        let mut found = Vec::new();
        for (source, marks) in self.managers_of(subject, managed) {
            let releases = of_marks(source, marks.around(when)).into_iter();
            found.extend(releases.filter(made_it).map(|it| (it, marks)));
        }
        found
    }

    pub(super) fn release_of(
        &self,
        subject: &Subject,
        change: &Change,
    ) -> Option<(Release<'_>, LinkNote)> {
        let [(release, _)] = <[_; 1]>::try_from(self.candidates(subject, change)).ok()?;
        let note = match change.managed.as_ref()? {
            managed if !managed.run.is_empty() => LinkNote::ReleaseByRun,
            managed if managed.by.name.is_empty() => LinkNote::ReleaseByTime,
            _ => LinkNote::ReleaseByLabels,
        };
        Some((release, note))
    }

    /// What the change's release took from repositories. Also cites the marks that this rests on.
    pub fn delivery_of(&mut self, subject: &Subject, change: &Change) -> Vec<Delivered> {
        let candidates = self.candidates(subject, change);
        let marks = candidates
            .iter()
            .flat_map(|(_, marks)| marks.around(change.request.when));
        let seqs: Vec<u64> = marks.map(|it| it.evidence.seq).collect();
        let delivered = candidates
            .iter()
            .flat_map(|(release, _)| release.delivered())
            .cloned()
            .collect();
        self.cited.extend(seqs);
        delivered
    }
}
