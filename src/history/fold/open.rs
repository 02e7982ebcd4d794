//! A change whose outcome may still change.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::watchers::Wait;
use crate::history::diff::Edit;
use crate::history::status::Idle;
use crate::history::{Action, Change, Failure, Finding, Obstacle, Outcome, Shortfall, Trend};
use crate::record::{Time, json};

#[derive(Clone, Serialize, Deserialize)]
pub struct OpenChange {
    /// The change's index among the resource's changes.
    pub index: usize,
    pub version: usize,
    /// For each edit that a status must answer: its index, and the version that overwrote it.
    edits: Vec<(usize, Option<usize>)>,
    /// The version at which nothing of the change was left.
    pub overwritten: Option<usize>,
    pub wait: Wait,

    least_distance: Option<f64>,
    /// When the change's clock stopped, because the resource is at zero, paused or suspended.
    held_since: Option<Time>,
    /// Erased content could have decided the outcome.
    pub may_be_erased: bool,
    /// The change may have come before the request that it seems to replace.
    pub is_unordered: bool,
}

fn lists_stages(edit: &Edit) -> bool {
    edit.path.keys().take(2).eq(["spec", "stages"])
}

/// Stages that were asked for are still asked for when others have been added.
fn is_kept(edit: &Edit, desired: &Value) -> bool {
    match &edit.to {
        Some(Value::Array(asked)) if edit.path.is(&["spec", "stages"]) => {
            let stages = json::items(&desired["spec"]["stages"]);
            asked.iter().all(|stage| stages.contains(stage))
        }
        _ => edit.is_in_place(desired),
    }
}

impl OpenChange {
    pub fn new(index: usize, change: &Change, version: usize, is_unordered: bool) -> OpenChange {
        let edits = change.edits.iter().flatten().enumerate();
        OpenChange {
            index,
            version,
            edits: edits
                .filter(|(_, edit)| !edit.is_metadata())
                .map(|(index, _)| (index, None))
                .collect(),
            overwritten: None,
            wait: Wait::since(change.request.when),
            least_distance: None,
            held_since: None,
            may_be_erased: false,
            is_unordered,
        }
    }

    /// Whether any part of the change is still asked for.
    pub fn is_wanted(&self) -> bool {
        self.overwritten.is_none()
    }

    pub fn is_running(&self) -> bool {
        self.is_wanted() && self.held_since.is_none()
    }

    pub fn concerns(&self, version: usize) -> bool {
        self.version <= version && self.overwritten.is_none_or(|at| at > version)
    }

    pub fn edits_in_place<'a>(
        &self,
        change: &'a Change,
        version: usize,
    ) -> impl Iterator<Item = &'a Edit> {
        self.edits_where(change, move |lost| lost.is_none_or(|at| at > version))
    }

    pub fn edits_overwritten<'a>(
        &self,
        change: &'a Change,
        version: usize,
    ) -> impl Iterator<Item = &'a Edit> {
        self.edits_where(change, move |lost| lost.is_some_and(|at| at <= version))
    }

    fn edits_where<'a>(
        &self,
        change: &'a Change,
        is_chosen: impl Fn(Option<usize>) -> bool,
    ) -> impl Iterator<Item = &'a Edit> {
        let chosen = self.edits.iter().filter(move |(_, lost)| is_chosen(*lost));
        chosen.filter_map(|(index, _)| change.edits.as_ref()?.get(*index))
    }

    /// Notes which edits a new version overwrites, and says whether none is left.
    pub fn overwrite(&mut self, change: &Change, desired: &Value, version: usize) -> bool {
        let edits = change.edits.as_deref().unwrap_or_default();
        for (index, lost) in &mut self.edits {
            if lost.is_none() && !is_kept(&edits[*index], desired) {
                *lost = Some(version);
            }
        }
        self.least_distance = None;
        // A list of stages says how a change is judged. It keeps the change alive only if the
        // change had nothing else.
        let had_more = self
            .edits_overwritten(change, version)
            .any(|edit| !lists_stages(edit));
        self.edits_in_place(change, version)
            .all(|edit| had_more && lists_stages(edit))
    }

    /// Notes how far a status is from the change, and says whether none had been as close.
    pub fn comes_closer(&mut self, distance: f64) -> bool {
        let is_closer = self.least_distance.is_some_and(|least| distance < least);
        self.least_distance = Some(self.least_distance.unwrap_or(distance).min(distance));
        is_closer
    }

    /// Whether an idle resource leaves the change untried. Only the edit that made it idle can be confirmed.
    pub fn is_held_by(&self, idle: &Idle, change: &Change, version: usize) -> bool {
        match change.action {
            Action::Delete => false,
            Action::Baseline => !idle.is_at_zero_only(),
            _ => {
                change.edits.is_none()
                    || !self
                        .edits_in_place(change, version)
                        .all(|edit| idle.was_asked_by(edit))
            }
        }
    }

    /// Stops or restarts the change's clock.
    pub fn set_held(&mut self, is_held: bool, now: Time) {
        self.held_since = is_held.then(|| self.held_since.unwrap_or(now));
    }

    pub fn set_outcome(
        &mut self,
        change: &mut Change,
        outcome: Outcome,
        now: Time,
        findings: &mut [Finding],
    ) {
        if change.outcome() != outcome {
            change.outcomes.push((now, outcome));
            if outcome == Outcome::Failed {
                let seq = change
                    .status
                    .as_ref()
                    .map_or(change.request.seq, |(status, _)| status.seq);
                change.failures.push(Failure {
                    at: now,
                    seq,
                    gap: change.gap.clone(),
                    obstacle: change.obstacle.words.clone(),
                });
            }
        }
        if outcome != Outcome::Pending {
            self.wait.end_finding(now, findings);
        }
    }

    /// Nothing of the change is asked any more. A failure stays a failure.
    pub fn supersede(
        &mut self,
        change: &mut Change,
        version: usize,
        now: Time,
        findings: &mut [Finding],
    ) {
        if !self.is_wanted() {
            return;
        }
        self.overwritten = Some(version);
        change.is_overwritten = true;
        let is_unknown = change.edits.is_none() && change.action != Action::Delete;
        let stands = is_unknown || change.outcome() == Outcome::Failed;
        let outcome = if stands {
            change.outcome()
        } else {
            Outcome::Superseded
        };
        self.set_outcome(change, outcome, now, findings);
    }

    /// Writes down what is known of a change that no further status will reach.
    pub fn close(&self, change: &mut Change, now: Time) {
        if change.outcome().took_effect() {
            return;
        }
        let until = self
            .held_since
            .into_iter()
            .chain(change.ended_at())
            .min()
            .unwrap_or(now);
        change.obstacle = Obstacle::during(
            &change.obstacle.words,
            &change.uid,
            change.request.when,
            until,
        );
        if self.may_be_erased {
            change.outcomes.push((now, Outcome::Unverified));
            change.gap = Shortfall::Erased.into();
        }
        if self.wait.is_stuck() {
            change.trend = Some(Trend::Stuck);
        }
    }
}
