//! Takes out of a fold what no later event can alter, so that a fold stays small however long its history is.
//!
//! A change leaves together with its findings, losses and claims of readiness, and so each piece of a history can be
//! finished alone.

use std::collections::{BTreeSet, HashSet};

use super::{FoldIn, Folded, PausedFold};
use crate::history::{Basis, Change, Finding, Gap, Obstacle, Outcome};
use crate::record::Time;

/// Drops the items that `is_kept` refuses, and renumbers the indices that refer to the others. Gives what was dropped.
fn compact<'a, T>(
    items: &mut Vec<T>,
    indices: impl Iterator<Item = &'a mut usize>,
    is_kept: impl Fn(usize, &T) -> bool,
) -> Vec<T> {
    let (mut dropped, mut new_indices) = (Vec::new(), Vec::new());
    for (index, item) in std::mem::take(items).into_iter().enumerate() {
        new_indices.push(items.len());
        if is_kept(index, &item) {
            items.push(item);
        } else {
            dropped.push(item);
        }
    }
    for index in indices {
        *index = new_indices[*index];
    }
    dropped
}

impl<C> FoldIn<C> {
    pub(super) fn ongoing(&self) -> impl Iterator<Item = &Finding> {
        let unended = self.findings.iter().filter(|it| it.ended_at.is_none());
        unended
            .chain(self.watchers.regression.ongoing())
            .chain(self.watchers.conflict.ongoing())
    }
}

impl PausedFold {
    /// Whether the last status told of work that has ended.
    pub fn is_finished(&self) -> bool {
        self.state.finished
    }

    /// Oldest first: the changes that may still alter, and those of the versions that are remembered.
    pub fn recent_changes(&self) -> &[Change] {
        &self.changes
    }

    /// The statuses that no change may cite, and that a record yet to come can be judged by.
    pub fn records_in_mind(&self) -> Vec<u64> {
        let reports = self.watchers.conflict.records();
        self.recent_runs.spare_records().chain(reports).collect()
    }

    /// The times of the changes that have not been taken out.
    pub fn asked_at(&self) -> impl Iterator<Item = Time> {
        self.changes
            .iter()
            .filter(|it| !self.settled.contains(&it.place))
            .map(|it| it.request.when)
    }

    pub fn settle(&mut self) -> Folded {
        let watched: BTreeSet<usize> = finding_indices(self).map(|index| *index).collect();
        let live = self.live_change_ids(&watched);
        let is_over = |change_id: &String| !live.contains(change_id);
        let mut findings = std::mem::take(&mut self.findings);
        let settled_findings = compact(&mut findings, finding_indices(self), |index, finding| {
            watched.contains(&index) || !is_over(&finding.change_id)
        });
        self.findings = findings;
        let watchers = &mut self.watchers;
        let all_but_last = watchers.troubles.0.len().saturating_sub(1);
        Folded {
            losses: Vec::from_iter(
                watchers
                    .regression
                    .losses
                    .extract_if(.., |it| is_over(&it.change_id)),
            ),
            claims: Vec::from_iter(
                watchers
                    .readiness
                    .0
                    .extract_if(.., |it| it.until.is_some() && is_over(&it.change_id)),
            ),
            troubles: watchers.troubles.0.drain(..all_but_last).collect(),
            changes: self.settle_changes(&live),
            findings: settled_findings,
            state: None,
            states: self.settle_states(),
            moments: self.moments.take(),
        }
    }

    /// The changes that an event may yet alter, or raise a finding about.
    fn live_change_ids(&self, watched_findings: &BTreeSet<usize>) -> HashSet<String> {
        let open = self
            .open
            .iter()
            .chain(self.provisional.iter().map(|(open, _)| open));
        let in_force = self.versions.current().map(|version| version.change);
        let indices = open
            .map(|it| it.index)
            .chain(in_force)
            .chain(self.changes.len().checked_sub(1));
        let findings = watched_findings
            .iter()
            .map(|index| &self.findings[*index])
            .chain(self.ongoing());
        let claims = self
            .watchers
            .readiness
            .0
            .iter()
            .filter(|it| it.until.is_none());
        let mut ids: HashSet<String> = indices
            .map(|index| self.changes[index].id.clone())
            .collect();
        ids.extend(findings.map(|it| it.change_id.clone()));
        ids.extend(claims.map(|it| it.change_id.clone()));
        ids.insert(self.state.change_id.clone());
        ids.remove("");
        ids
    }

    fn settle_changes(&mut self, live: &HashSet<String>) -> Vec<Change> {
        let mut newly_settled = Vec::new();
        for change in &mut self.changes {
            if !live.contains(&change.id) && self.settled.insert(change.place) {
                newly_settled.push(change.clone());
                forget_details(change);
            }
        }
        let mut remembered: BTreeSet<usize> = self.versions.changes_mut().map(|it| *it).collect();
        remembered.extend(
            self.changes
                .iter()
                .rposition(|it| it.took_effect_at().is_some()),
        );
        let open = self
            .open
            .iter_mut()
            .chain(self.provisional.iter_mut().map(|(open, _)| open));
        let indices = open
            .map(|it| &mut it.index)
            .chain(self.versions.changes_mut());
        let is_kept =
            |index, change: &Change| remembered.contains(&index) || live.contains(&change.id);
        for forgotten in compact(&mut self.changes, indices, is_kept) {
            self.settled.remove(&forgotten.place);
        }
        newly_settled
    }

    /// Cuts at a state that is met, which both sides get, so that no outage is cut in two. The last such state may
    /// still be taken back.
    fn settle_states(&mut self) -> Vec<(Time, Option<Outcome>)> {
        let is_met = |index: &usize| self.states[*index].1.is_some_and(Outcome::is_met);
        let Some(cut @ 1..) = (0..self.states.len()).rev().filter(is_met).nth(1) else {
            return Vec::new();
        };
        let settled = self.states[..=cut].to_vec();
        self.states.drain(..cut);
        settled
    }
}

/// Drops what only a report reads. The change stays for the versions that refer to it.
fn forget_details(change: &mut Change) {
    change.other_ids.clear();
    change.failures.clear();
    change.edits = None;
    change.justification.origins.clear();
    change.basis = Basis::default();
    change.gap = Gap::default();
    change.obstacle = Obstacle::default();
}

fn finding_indices(fold: &mut PausedFold) -> impl Iterator<Item = &mut usize> {
    let open = fold
        .open
        .iter_mut()
        .chain(fold.provisional.iter_mut().map(|(open, _)| open));
    open.filter_map(|it| it.wait.finding_mut())
        .chain(fold.watchers.findings_mut())
}
