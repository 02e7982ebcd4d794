//! Takes one resource's events in order, and keeps each change's outcome and the resource's state.
//!
//! A fold knows neither the time of the question nor any other resource, and owns all its state, so
//! it can be stored, and take further events later. `settle` takes out what is over. Two machines run side by side.
//!
//! Each **change** is open from its request until no status can reach it:
//!
//! ```text
//! request ─▶ applied        storing it is the whole effect; it never opens
//!    │
//!    ▼
//! unverified ⇄ pending ─────▶ failed ─────▶ achieved       it comes up after all
//!    └────┬──────┘              ▲
//!         ├─────────────────────┤           a status: the platform gave up
//!         ├─▶ superseded ───────┘           all its edits were overwritten, or the resource is gone
//!         │       │                         a late status about its own generation still counts
//!         ▼       ▼
//!       achieved, or partial if some edits were overwritten first
//! ```
//!
//! A deletion is pending until the resource is gone, and then achieved. An erasure makes unverified
//! what the erased content could have decided. Where statuses are stored, an `achieved` that rests on
//! a success from before the change goes back to pending if the next status, within a minute, says
//! that the work has only begun.
//!
//! The **resource** goes through lifetimes, and within one has the outcome of the spec in force:
//!
//! ```text
//! ─▶ present ──delete──▶ deleting ──gone──▶ gone ──create──▶ present, in a new lifetime
//!       └────────gone, unasked────────────────▲
//!
//! request ─▶ applied
//!    └─────▶ unverified ⇄ pending ⇄ failed      and from each of the three:
//!                 ▲                 ─▶ achieved ⇄ degraded, also when it goes unasked
//!                 └── when the last status grows stale or cannot be read
//! ```
//!
//! A deletion that is called off leads back to present. `request`, `status`, `state`, `results`, `pipeline` and
//! `deletion` make the transitions. Each kind of finding is a small watcher in `watchers`, which is told of the transitions and keeps its own state.

mod annotations;
mod carried_over;
mod deletion;
mod last_reading;
mod moments;
mod open;
mod pipeline;
mod reporters;
mod request;
mod results;
mod settle;
mod state;
mod status;
mod versions;
mod watchers;

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::carried_over::CarriedOver;
use self::last_reading::LastReading;
use self::moments::Moments;
use self::open::OpenChange;
use self::pipeline::RecentRuns;
use self::versions::Versions;
use self::watchers::Watchers;
pub use self::watchers::{ReadyClaim, Trouble};
use super::Statuses;
use super::event::{Event, EventKind, Owner};
use super::refreshes::Refresh;
use super::status::{RuleCache, Rules};
use super::*;
use crate::record::{Span, Time};

/// What holds for a resource through all its events.
pub struct FoldContext<'a> {
    pub rules: RuleCache<'a>,
    pub source: &'a dyn Interpreter,
    pub owner: Option<&'a Owner>,
    /// A controller made and keeps the resource, so it raises no findings.
    pub is_controller_managed: bool,
    /// The record of the first event, whose policy holds until there is a change.
    pub first_seq: u64,
    pub with_moments: bool,
    /// Empty unless each of the source's requests has one result.
    pub refreshes: &'a [Refresh],
}

pub type Fold<'a> = FoldIn<&'a FoldContext<'a>>;
/// A fold between two parts of a history.
pub type PausedFold = FoldIn<()>;

#[derive(Clone, Serialize, Deserialize)]
pub struct FoldIn<C> {
    context: C,
    now: Time,
    /// What `now` was before it last moved.
    previous: Time,
    changes: Vec<Change>,
    /// The places of the changes that have been taken out as settled, and stay because versions refer to them.
    settled: BTreeSet<u64>,
    open: Vec<OpenChange>,
    /// Changes just achieved by a success that had been there before them, and when.
    provisional: Vec<(OpenChange, Time)>,
    versions: Versions,
    state: State,
    states: Vec<(Time, Option<Outcome>)>,
    /// The last trusted status about the spec in force.
    #[serde(with = "crate::history::exact::optional_content")]
    last_status: Option<Arc<Value>>,
    /// When the newest status since then came whose content has expired.
    last_expired: Option<Time>,
    carried_over: CarriedOver,
    recent_runs: RecentRuns,
    watchers: Watchers,
    findings: Vec<Finding>,
    #[serde(skip)]
    moments: Moments,
    #[serde(skip)]
    last_reading: LastReading,
}

/// What a fold gives when it is settled or closed. Its obstacles still lack what other resources add.
#[derive(Default)]
pub struct Folded {
    pub changes: Vec<Change>,
    pub findings: Vec<Finding>,
    pub losses: Vec<Finding>,
    pub state: Option<State>,
    pub states: Vec<(Time, Option<Outcome>)>,
    pub moments: Vec<Moment>,
    pub troubles: Vec<Trouble>,
    pub claims: Vec<ReadyClaim>,
}

impl Default for PausedFold {
    fn default() -> PausedFold {
        FoldIn {
            context: (),
            settled: BTreeSet::new(),
            last_expired: None,
            now: Time::MIN,
            previous: Time::MIN,
            changes: Vec::new(),
            open: Vec::new(),
            provisional: Vec::new(),
            versions: Versions::default(),
            state: State {
                outcome: Outcome::Unverified,
                since: Time::MIN,
                presence: Presence::Present,
                gap: Gap::default(),
                obstacle: Obstacle::default(),
                basis: Basis::default(),
                finished: false,
                observed: None,
                change_id: String::new(),
            },
            states: Vec::new(),
            last_status: None,
            carried_over: CarriedOver::default(),
            recent_runs: RecentRuns::default(),
            watchers: Watchers::default(),
            findings: Vec::new(),
            moments: Moments::default(),
            last_reading: LastReading::default(),
        }
    }
}

impl<C> FoldIn<C> {
    fn within<D>(self, context: D) -> FoldIn<D> {
        FoldIn {
            context,
            now: self.now,
            previous: self.previous,
            changes: self.changes,
            settled: self.settled,
            open: self.open,
            provisional: self.provisional,
            versions: self.versions,
            state: self.state,
            states: self.states,
            last_status: self.last_status,
            last_expired: self.last_expired,
            carried_over: self.carried_over,
            recent_runs: self.recent_runs,
            watchers: self.watchers,
            findings: self.findings,
            moments: self.moments,
            last_reading: self.last_reading,
        }
    }
}

impl<'a> Fold<'a> {
    pub fn resume(mut paused: PausedFold, context: &'a FoldContext<'a>) -> Fold<'a> {
        paused.moments.are_wanted = context.with_moments;
        paused.within(context)
    }

    pub fn pause(self) -> PausedFold {
        self.within(())
    }

    /// Takes the ids of specs that repeat a request from an earlier part.
    pub fn take_aliases(&mut self, event: &Event) {
        let (Some(request), id) = (event.request(), change_id(event.evidence.id)) else {
            return;
        };
        if let Some(change) = self.changes.last_mut().filter(|it| it.id == id) {
            change
                .other_ids
                .extend(request.aliases.iter().copied().map(change_id));
        }
    }

    /// Takes a record whose content has expired. It was shown to decide nothing, but that the resource was heard of.
    pub fn take_expired(&mut self, when: Time) {
        self.advance(when);
        self.check_freshness(self.now);
        self.last_expired = Some(when);
        // A request that was recorded after the expiry may have been answered by this status.
        if self
            .open
            .iter()
            .any(|it| it.is_wanted() && !it.wait.is_answered())
        {
            self.take_unreadable_status(false);
        }
    }

    /// Whether something goes on that time alone can make a finding.
    pub fn is_waiting(&self) -> bool {
        self.open.iter().any(OpenChange::is_running) || self.ongoing().next().is_some()
    }

    pub fn stale_at(&self) -> Time {
        self.fresh_for().map_or(Time::MAX, |(last, span)| {
            self.last_expired.unwrap_or(last.when) + span
        })
    }

    pub fn take(&mut self, event: &Event) {
        self.take_refreshes(event.evidence.when);
        self.advance(event.evidence.when);
        self.check_freshness(self.now);
        match &event.kind {
            EventKind::Requested(request) => self.take_request(event, request),
            EventKind::Observed(observation) => self.take_status(event, observation),
            EventKind::Foreign(status) => self.take_foreign_status(event, status, false),
            EventKind::Unreadable { erased } => self.take_unreadable_status(*erased),
            EventKind::Ended(ending) => self.take_ending(event, ending),
            EventKind::FoundAltered(fields) => self.take_alteration(event, fields),
            EventKind::Lingering(held_by) => self.linger(event, None, held_by),
            EventKind::Gone { expected } => self.end_lifetime(event, *expected),
            EventKind::Replaced => self.end_lifetime(event, true),
            EventKind::ContainerDeleted => self.watchers.regression.expect_losses(true),
            EventKind::Denied(denial) => {
                let detail = Detail::Denied(denial.clone());
                let finding = Finding::new(FindingKind::Denied, &event.evidence, detail);
                self.findings.push(finding.about(&event.actor.name, ""));
            }
            EventKind::Missed(missed) => {
                let detail = Detail::Missed(missed.clone());
                let mut finding = Finding::new(FindingKind::CoverageGap, &event.evidence, detail);
                if self.previous > Time::MIN {
                    finding.started_at = finding.started_at.min(self.previous);
                }
                self.findings.push(finding);
            }
            EventKind::NotCreated(owner, words) => {
                let subject = self.context.rules.subject;
                self.watchers
                    .troubles
                    .not_created(owner, subject, event.evidence.when, words);
            }
        }
    }

    /// Ends the fold. Waits run until `heard_until`, and freshness is measured to `now`.
    pub fn close(mut self, heard_until: Time, now: Time) -> Folded {
        self.take_refreshes(now);
        self.advance(heard_until);
        self.watchers
            .troubles
            .drop_if_brief(self.now, self.stuck_after());
        self.end_loss(None);
        self.end_conflict(None);
        for open in &self.open {
            open.close(&mut self.changes[open.index], self.now);
        }
        self.open.clear();
        if !self.state.outcome.is_met() {
            let in_force = self
                .versions
                .current()
                .map(|version| &self.changes[version.change]);
            let uid = in_force.map_or("", |change| &change.uid);
            let from = in_force
                .map_or(Time::MIN, |change| change.request.when)
                .max(self.state.since);
            self.state.obstacle = Obstacle::during(&self.state.obstacle.words, uid, from, self.now);
        }
        self.check_freshness(now);
        self.changes
            .retain(|change| !self.settled.contains(&change.place));
        Folded {
            changes: self.changes,
            findings: self.findings,
            losses: self.watchers.regression.losses,
            state: (!self.states.is_empty()).then_some(self.state),
            states: self.states,
            moments: self.moments.take(),
            troubles: self.watchers.troubles.0,
            claims: self.watchers.readiness.0,
        }
    }

    /// Ends the fold as if no time had passed since its last event.
    pub fn close_unhurried(self) -> Folded {
        self.close(Time::MIN, Time::MIN)
    }

    /// Time never runs back, though two writers' clocks may differ.
    fn advance(&mut self, to: Time) {
        if to <= self.now {
            return;
        }
        self.previous = std::mem::replace(&mut self.now, to);
        if self.context.is_controller_managed {
            return;
        }
        for open in self.open.iter_mut().filter(|open| open.is_running()) {
            let change = &self.changes[open.index];
            let stuck_after = self
                .context
                .rules
                .at(change.policy_seq)
                .settings
                .stuck_after;
            open.wait
                .elapse(to - self.previous, change, stuck_after, &mut self.findings);
        }
    }

    /// The last status and how long it holds, if another is due.
    fn fresh_for(&self) -> Option<(Evidence, Span)> {
        let (last, _) = self.state.observed.as_ref()?;
        let is_due = self.state.presence != Presence::Gone
            && !self.state.finished
            && self.state.outcome != Outcome::Applied;
        if !is_due || self.context.is_controller_managed || !self.watchers.freshness.is_fresh() {
            return None;
        }
        Some((*last, self.context.rules.at(last.seq).fresh_for()?))
    }

    /// Makes the state unverified if the last status had grown too old before `until`.
    fn check_freshness(&mut self, until: Time) {
        let Some((mut last, fresh_for)) = self.fresh_for() else {
            return;
        };
        last.when = self.last_expired.unwrap_or(last.when);
        if last.when + fresh_for >= until {
            return;
        }
        let staleness = Staleness {
            last: last.when,
            fresh_for,
        };
        // Without a policy that asks for refreshes, a workspace that has none would give a finding for each resource.
        let is_unasked = self.context.rules.conventions.statuses == Statuses::Results
            && self.context.rules.at(last.seq).settings.fresh_for.is_none();
        if is_unasked
            || self
                .open
                .iter()
                .any(|open| open.wait.is_overdue_for_any_status())
        {
            self.watchers.freshness.lapse(self.now, &mut self.findings);
        } else {
            self.watchers.freshness.raise(
                &last,
                staleness,
                &self.state.change_id,
                &mut self.findings,
            );
        }
        self.state.gap = Shortfall::Stale(staleness).into();
        self.enter_state(
            Outcome::Unverified,
            self.state.since.max(last.when + fresh_for),
        );
    }

    fn set_state(&mut self, outcome: Outcome, gap: Gap, obstacle: &str) {
        self.state.gap = gap;
        self.state.obstacle = Obstacle::new(obstacle);
        self.enter_state(outcome, self.now);
    }

    fn enter_state(&mut self, outcome: Outcome, at: Time) {
        let exists = self.state.presence != Presence::Gone || outcome == Outcome::Degraded;
        let entry = exists.then_some(outcome);
        if self.states.last().is_none_or(|(_, last)| *last != entry) {
            self.states.push((at, entry));
            self.state.since = at;
        }
        if entry != Some(Outcome::Achieved) {
            self.watchers.readiness.end(at);
        }
        self.state.outcome = outcome;
    }

    /// Takes an event as the newest word on the resource.
    fn hear(&mut self, event: &Event) {
        self.watchers.freshness.renew(self.now, &mut self.findings);
        self.last_expired = None;
        self.state.finished = false;
        self.state.observed = Some((event.evidence, event.actor.name.clone()));
    }

    /// With no `ended_at`, the loss is still going on.
    fn end_loss(&mut self, ended_at: Option<Time>) {
        let stuck_after = self.stuck_after();
        if let Some(lasting) = self
            .watchers
            .regression
            .end(self.now, ended_at, stuck_after)
            && !self.context.is_controller_managed
        {
            self.findings.push(lasting.clone());
        }
    }

    /// With no `ended_at`, the conflict is still going on.
    fn end_conflict(&mut self, ended_at: Option<Time>) {
        let stuck_after = self.stuck_after();
        self.findings
            .extend(self.watchers.conflict.end(ended_at, stuck_after));
    }

    /// Starts, changes or ends the trouble that this resource gives its owner.
    fn set_trouble(&mut self, obstacle: Option<&str>, is_routine: bool) {
        let Some(owner) = self.context.owner else {
            return;
        };
        let stuck_after = self.stuck_after();
        let troubles = &mut self.watchers.troubles;
        if troubles.ongoing() == obstacle {
            return;
        }
        troubles.end(self.now, stuck_after);
        if let Some(words) = obstacle {
            troubles.start(
                owner,
                self.context.rules.subject,
                self.now,
                words,
                is_routine,
            );
        }
    }

    fn rules_of(&self, change: usize) -> &'a Rules<'a> {
        self.context.rules.at(self.changes[change].policy_seq)
    }

    /// The rules for the spec in force, or for the last change if the resource is gone.
    fn current_rules(&self) -> &'a Rules<'a> {
        match (self.versions.current(), self.changes.last()) {
            (Some(version), _) => self.rules_of(version.change),
            (None, Some(last)) => self.context.rules.at(last.policy_seq),
            (None, None) => self.context.rules.at(self.context.first_seq),
        }
    }

    fn stuck_after(&self) -> Span {
        self.current_rules().settings.stuck_after
    }
}
