//! What a request does to the changes before it, and to the state.

use super::open::OpenChange;
use super::versions::MAX_VERSIONS;
use super::watchers::intent_lowered;
use super::{Fold, annotations};
use crate::history::diff::Edit;
use crate::history::event::{Event, Request};
use crate::history::status::{Idle, stage_plan};
use crate::history::*;

impl Fold<'_> {
    pub(super) fn take_request(&mut self, event: &Event, request: &Request) {
        let seq = self
            .context
            .rules
            .first_seq_of(event.evidence.seq, &request.aliases);
        let rules = self.context.rules.at(seq);
        let is_update = request.action == Action::Update;
        let is_delete = request.action == Action::Delete;

        let mut edits = request.edits.clone();
        let is_ignored = |edit: &Edit| rules.settings.ignores(edit.path.names());
        let all_ignored = is_update
            && edits
                .as_ref()
                .is_some_and(|it| !it.is_empty() && it.iter().all(is_ignored));
        if !all_ignored && let Some(edits) = &mut edits {
            edits.retain(|edit| !is_ignored(edit));
        }

        let only_tags = edits
            .as_ref()
            .is_some_and(|it| it.iter().all(Edit::is_metadata));
        let is_settled = self.open.is_empty() && self.versions.is_current_achieved();
        let no_status_will_show_it =
            rules.leaves_unanswered(if is_settled { edits.as_deref() } else { None });
        // For all that a status can show, such a request leaves the spec in force as it is.
        let keeps_version = rules.conventions.statuses != Statuses::Results
            && (request.metadata_only
                || is_update && (all_ignored || only_tags || no_status_will_show_it));
        let needs_no_status = !is_delete && rules.needs_no_status(request.desired.as_deref());
        let outcome = if needs_no_status || keeps_version {
            Outcome::Applied
        } else {
            Outcome::Unverified
        };

        let mut change = Change {
            id: change_id(event.evidence.id),
            other_ids: request.aliases.iter().copied().map(change_id).collect(),
            place: self.changes.last().map_or(0, |last| last.place + 1),
            action: request.action,
            request: event.evidence,
            author: event.actor.clone(),
            uid: request.uid.clone(),
            generation: request.generation,
            edits,
            content_known: request.desired.is_some() || request.edits.is_some() || is_delete,
            justification: request.justification.clone(),
            managed: None,
            is_repair: false,
            link: Link::default(),
            authorisation: Authorisation::default(),
            notes: Vec::new(),
            findings: Vec::new(),
            desired: request.desired.clone(),
            policy_seq: rules.policy_seq,
            // A result's request holds only what differs, which cannot show a return to an earlier whole.
            rollback: !keeps_version
                && rules.conventions.statuses != Statuses::Results
                && self.versions.is_rollback(request),
            noise: request.noise || all_ignored,
            outcomes: vec![(event.evidence.when, outcome)],
            status: None,
            basis: Basis::default(),
            gap: Gap::default(),
            trend: None,
            obstacle: Obstacle::default(),
            is_overwritten: false,
            plan: None,
            stages: Vec::new(),
            live_at: None,
            failures: Vec::new(),
        };
        if outcome == Outcome::Unverified
            && rules.conventions.statuses == Statuses::Reported
            && let Some(desired) = &request.desired
        {
            change.plan = stage_plan(&rules.settings, desired);
        }
        annotations::justify(&mut change, self.changes.last(), rules);
        // A hand edit is no part of a release of what is reconciled.
        let is_reconciled = request.managed.as_ref().is_some_and(|it| it.is_reconciled);
        let is_hand_edit = request.is_by_hand && is_reconciled;
        if !change.noise && !is_hand_edit {
            change.managed = request.managed.as_deref().cloned();
        }
        let before = self.versions.current().and_then(|it| it.desired.as_ref());
        self.watchers
            .hand_edits
            .hear(request, &mut change, before, &mut self.findings);
        let index = self.changes.len();
        self.changes.push(change);

        if !keeps_version {
            self.findings
                .extend(intent_lowered(&self.changes[index], self.last_unmet()));
            self.start_version(request, index, outcome);
        } else if let Some(version) = self.versions.current_mut()
            && version.desired.is_some()
            && request.desired.is_some()
        {
            version.desired.clone_from(&request.desired);
        } else if self.states.is_empty() {
            self.set_state(outcome, Gap::default(), "");
        }
        self.moments
            .add_request(event, &self.changes[index], &self.state);
    }

    /// The newest change that is still wanted, and is stuck or has failed.
    fn last_unmet(&self) -> Option<&Change> {
        self.open.iter().rev().find_map(|open| {
            let change = &self.changes[open.index];
            let is_unmet = open.wait.is_stuck() || change.outcome() == Outcome::Failed;
            (open.is_wanted() && is_unmet).then_some(change)
        })
    }

    fn start_version(&mut self, request: &Request, index: usize, outcome: Outcome) {
        let number = self.versions.next_number();
        self.provisional.clear();
        if self.versions.current().is_none() {
            self.watchers.regression.expect_losses(false);
        }
        self.overwrite_open_changes(request, number);

        // A controller's own touch, such as binding a claim, is no new request: what was achieved
        // stays so.
        let is_touch = request.noise
            && request.action == Action::Update
            && !self.context.is_controller_managed
            && self.state.presence == Presence::Present;
        self.versions.push(
            request,
            index,
            is_touch && self.versions.is_current_achieved(),
        );

        self.adopt_earlier_runs(index);
        if outcome == Outcome::Unverified {
            let change = &mut self.changes[index];
            change.gap = if change.content_known {
                Shortfall::NoStatus
            } else {
                Shortfall::UnknownSpec
            }
            .into();
            self.open
                .push(OpenChange::new(index, change, number, request.is_unordered));
        }
        let idle = request.desired.as_deref().and_then(Idle::of);
        for open in self.open.iter_mut().filter(|open| open.is_wanted()) {
            let change = &self.changes[open.index];
            let is_held = idle
                .as_ref()
                .is_some_and(|idle| open.is_held_by(idle, change, number));
            open.set_held(is_held, self.now);
        }
        if is_touch {
            return;
        }

        self.end_loss(Some(self.now));
        self.end_conflict(Some(self.now));
        self.watchers
            .freshness
            .end_finding(self.now, &mut self.findings);
        let change = &self.changes[index];
        self.state.presence = if change.action == Action::Delete {
            Presence::Deleting
        } else {
            Presence::Present
        };
        self.state.change_id = change.cited_id().into();
        self.state.basis = Basis::default();
        self.set_state(outcome, change.gap.clone(), "");
    }

    /// Supersedes the changes of which a new version leaves nothing, and closes those so old that
    /// no status can be read against them.
    fn overwrite_open_changes(&mut self, request: &Request, version: usize) {
        let has_one_result = self.context.rules.conventions.statuses == Statuses::Results;
        self.open.retain_mut(|open| {
            let change = &mut self.changes[open.index];
            let nothing_left = match request.desired.as_deref() {
                _ if has_one_result => true,
                Some(desired) => open.overwrite(change, desired, version),
                None => request.action == Action::Delete || change.action == Action::Delete,
            };
            if nothing_left {
                open.supersede(change, version, self.now, &mut self.findings);
            }
            // Nothing overwrites a change of unknown content while all later ones are unknown too.
            let ended_at = open
                .overwritten
                .or(change.edits.is_none().then_some(open.version));
            let is_too_old = ended_at.is_some_and(|at| at + MAX_VERSIONS < version);
            if is_too_old {
                open.close(change, self.now);
            }
            !is_too_old
        });
    }
}
