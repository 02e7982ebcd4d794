//! How far each change got, by the log and the state.

use std::collections::HashMap;

use serde_json::Value;

use super::body::{self, Action, Progress, RunState};
use super::log::{Diagnostic, Log};
use super::plan::{Entry, Plan};
use super::secrets::Secrets;
use super::state::{State, value_of};
use super::values::differing;
use crate::record::Time;

/// One change of a run.
pub struct Asked<'a> {
    pub address: &'a str,
    pub kind: &'a str,
    pub action: Action,
    /// The key of a deposed object. A log alone shows only that there is one.
    pub deposed: Option<String>,
    pub entry: Option<&'a Entry<'a>>,
}

impl Asked<'_> {
    /// The actions of which the log tells, one for each half of a replacement.
    pub fn steps(&self) -> &'static [Action] {
        match self.action {
            Action::Replace if self.entry.is_some_and(|it| it.does("forget")) => &[Action::Create],
            Action::Replace => &[Action::Create, Action::Delete],
            Action::Create => &[Action::Create],
            Action::Update => &[Action::Update],
            Action::Delete => &[Action::Delete],
        }
    }
}

pub struct Evidence<'a> {
    log: &'a Log,
    state: Option<&'a State<'a>>,
    secrets: &'a Secrets,
    /// How many objects at each address are to be deleted.
    deletes: HashMap<&'a str, usize>,
    errors: HashMap<&'a str, Vec<&'a Diagnostic>>,
    /// The errors that name no address, by the type and name of their block.
    errors_in_block: HashMap<(&'a str, &'a str), Vec<&'a Diagnostic>>,
    /// How many instances have each type and name.
    instances: HashMap<(&'a str, &'a str), usize>,
    /// What made the run fail, and whether text was withheld.
    pub failure: (String, bool),
}

impl<'a> Evidence<'a> {
    pub fn new(
        log: &'a Log,
        plan: Option<&'a Plan>,
        state: Option<&'a State<'a>>,
        all: &[Asked<'a>],
        secrets: &'a Secrets,
    ) -> Evidence<'a> {
        let mut evidence = Evidence {
            log,
            state,
            secrets,
            deletes: HashMap::new(),
            errors: HashMap::new(),
            errors_in_block: HashMap::new(),
            instances: HashMap::new(),
            failure: secrets.told(
                &Vec::from_iter(log.errors.first()),
                !log.suppressed.is_empty(),
            ),
        };
        for asked in all.iter().filter(|it| it.steps().contains(&Action::Delete)) {
            *evidence.deletes.entry(asked.address).or_default() += 1;
        }
        for error in &log.errors {
            if !error.address.is_empty() {
                evidence
                    .errors
                    .entry(&error.address)
                    .or_default()
                    .push(error);
            } else if let Some(block) = error.block() {
                evidence
                    .errors_in_block
                    .entry(block)
                    .or_default()
                    .push(error);
            }
        }
        for entry in plan.iter().flat_map(|it| &it.resource_changes) {
            *evidence
                .instances
                .entry((&entry.kind, &entry.name))
                .or_default() += 1;
        }
        evidence
    }

    fn step(&self, asked: &Asked, action: Action) -> (Progress, Option<Time>) {
        let tally = self
            .log
            .tallies
            .get(&(asked.address.into(), action))
            .copied()
            .unwrap_or_default();
        let expected = if action == Action::Delete {
            self.deletes[asked.address]
        } else {
            1
        };
        // The log does not say which of an address's objects it means. The state may.
        let is_left = self
            .state
            .filter(|_| asked.action == Action::Delete && asked.entry.is_some())
            .map(|it| it.find(asked.address, asked.deposed.as_deref()).is_some());
        let progress = if tally.complete >= expected || tally.complete > 0 && is_left == Some(false)
        {
            Progress::Complete
        } else if tally.errored >= expected || tally.errored > 0 && is_left == Some(true) {
            Progress::Errored
        } else if tally.last_at.is_some() {
            Progress::UnderWay
        } else {
            Progress::NotBegun
        };
        (progress, tally.last_at)
    }

    /// What the log alone shows of a change, and when it last told of it.
    fn logged(&self, asked: &Asked) -> (Progress, Option<Time>) {
        let steps: Vec<_> = asked
            .steps()
            .iter()
            .map(|it| self.step(asked, *it))
            .collect();
        let count = |progress| steps.iter().filter(|it| it.0 == progress).count();
        let progress = if count(Progress::Errored) > 0 {
            Progress::Errored
        } else if count(Progress::UnderWay) > 0 {
            Progress::UnderWay
        } else if count(Progress::Complete) == steps.len() {
            Progress::Complete
        } else if count(Progress::Complete) > 0 {
            Progress::HalfDone
        } else if asked.action == Action::Update && self.log.state == RunState::Succeeded {
            // An update whose unknown values turn out unchanged needs no step.
            Progress::Complete
        } else {
            Progress::NotBegun
        };
        (progress, steps.iter().filter_map(|it| it.1).max())
    }

    fn is_missing_from_state(&self, asked: &Asked) -> Result<bool, String> {
        let Some(state) = self.state else {
            return Ok(false);
        };
        let Some(object) = state.find(asked.address, asked.deposed.as_deref()) else {
            return Ok(asked.action != Action::Delete);
        };
        let Some(entry) = asked
            .entry
            .filter(|_| asked.action != Action::Delete && !object.tainted)
        else {
            return Ok(asked.action == Action::Delete || object.tainted);
        };
        // Providers may rewrite what they were given, so only a state that shows none of the edits counts.
        let (before, after) = (
            value_of(entry.change.before)?,
            value_of(entry.change.after)?,
        );
        let unknown = value_of(entry.change.after_unknown)?;
        let mut edited = differing(&before, &after);
        edited.retain(|name| {
            !super::secrets::marks_any(&unknown[name]) && after[name] != Value::Null
        });
        let moved = differing(&before, &value_of(object.values)?);
        Ok(!before.is_null() && !edited.is_empty() && edited.is_disjoint(&moved))
    }

    /// The errors in the resource's block that name no address, and whether they can be about no other instance.
    fn errors_nearby(&self, asked: &Asked) -> (Vec<&'a Diagnostic>, bool) {
        let is_it = |(kind, name): &(&str, &str)| match asked.entry {
            Some(entry) => entry.kind == *kind && entry.name == *name,
            None => asked.address.contains(&format!("{kind}.{name}")),
        };
        match self
            .errors_in_block
            .iter()
            .filter(|(block, _)| is_it(block))
            .min_by_key(|(block, _)| **block)
        {
            Some((block, errors)) => (errors.clone(), self.instances.get(block) == Some(&1)),
            None => (Vec::new(), false),
        }
    }

    pub fn result(&self, asked: &Asked) -> Result<(body::Result, Time), String> {
        let (mut progress, at) = self.logged(asked);
        let mut errors = self.errors.get(asked.address).cloned().unwrap_or_default();
        let deletes = self
            .log
            .tallies
            .get(&(asked.address.into(), Action::Delete));
        let is_shared = self
            .deletes
            .get(asked.address)
            .is_some_and(|count| *count > usize::from(asked.steps().contains(&Action::Delete)));
        // Beside a deposed object, an error may be the other one's.
        if asked.deposed.is_some() || is_shared && deletes.is_some_and(|it| it.errored > 0) {
            if progress == Progress::Complete {
                errors.clear();
            }
        } else if !errors.is_empty() {
            progress = Progress::Errored;
        } else {
            let is_certain;
            (errors, is_certain) = self.errors_nearby(asked);
            if is_certain {
                progress = Progress::Errored;
            } else if progress == Progress::Complete && !errors.is_empty() {
                progress = Progress::Disputed;
            }
        }
        if progress == Progress::Complete && self.is_missing_from_state(asked)? {
            progress = Progress::NotInState;
        }
        let (error, withheld) = match progress {
            Progress::NotBegun | Progress::HalfDone if errors.is_empty() => self.failure.clone(),
            _ => self
                .secrets
                .told(&errors, self.log.suppressed.contains(asked.address)),
        };
        Ok((
            body::Result {
                progress,
                run: self.log.state,
                error,
                withheld,
            },
            at.unwrap_or(self.log.ended_at),
        ))
    }
}
