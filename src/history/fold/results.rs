//! Where each request has one result: what that result, and the refreshes between requests, do to a resource.

use super::Fold;
use crate::history::event::{Ending, Event};
use crate::history::refreshes::Refresh;
use crate::history::{
    Action, Basis, Gap, Measure, Obstacle, Outcome, Presence, RuleName, Shortfall,
};
use crate::record::Time;

impl Fold<'_> {
    pub(super) fn take_ending(&mut self, event: &Event, ending: &Ending) {
        let Some(index) = self
            .open
            .last()
            .filter(|it| it.is_wanted())
            .map(|it| it.index)
        else {
            return;
        };
        if !self.may_answer(index, event) {
            let by_author = self.is_barred_as_author(index, &event.actor);
            return self.take_foreign_status(event, &serde_json::Value::Null, by_author);
        }
        let is_achieved = ending.outcome == Outcome::Achieved;
        if is_achieved && self.changes[index].action == Action::Delete {
            return self.end_lifetime(event, true);
        }
        let basis = Basis {
            rule: RuleName::Kind(ending.rule),
            fields: Vec::new(),
        };
        let change = &mut self.changes[index];
        change.status = Some((event.evidence, event.actor.name.clone()));
        change.basis = basis.clone();
        change.gap = ending.gap.clone();
        change.obstacle = Obstacle::new(&ending.obstacle);
        if let Some(mut open) = self.open.pop() {
            open.set_outcome(change, ending.outcome, self.now, &mut self.findings);
        }
        if is_achieved && let Some(version) = self.versions.current_mut() {
            version.achieved = true;
            self.watchers.drift.end(self.now, &mut self.findings);
        }
        self.hear(event);
        self.state.basis = basis;
        // No refresh lifts a failure, so it cannot grow stale.
        self.state.finished = !is_achieved;
        self.set_state(ending.outcome, ending.gap.clone(), &ending.obstacle);
        let measure = Measure::new("result", Outcome::Achieved.word(), ending.outcome.word());
        self.moments
            .add_status(event, &self.state, &[measure], None, &ending.obstacle);
    }

    pub(super) fn take_alteration(&mut self, event: &Event, fields: &[String]) {
        self.watchers
            .drift
            .hear_refresh(event, fields, &self.state.change_id, &mut self.findings);
        self.hear(event);
        self.state.finished = true;
        let gap = Gap::from(Shortfall::FoundAltered(fields.to_vec()));
        let remark = gap.to_string();
        self.state.presence = Presence::Present;
        self.set_state(Outcome::Degraded, gap, "");
        self.moments
            .add_status(event, &self.state, &[], None, &remark);
    }

    /// Takes the refreshes since the last event, up to a time.
    pub(super) fn take_refreshes(&mut self, until: Time) {
        let all = self.context.refreshes;
        if self.states.is_empty() || self.state.presence != Presence::Present {
            return;
        }
        let new = &all[all.partition_point(|it| it.evidence.when <= self.now)..];
        for refresh in new.iter().take_while(|it| it.evidence.when <= until) {
            self.take_refresh(refresh);
        }
    }

    fn take_refresh(&mut self, refresh: &Refresh) {
        let (subject, evidence) = (self.context.rules.subject, refresh.evidence);
        if self
            .context
            .rules
            .at(evidence.seq)
            .settings
            .policy
            .lets_report(&subject.target(), &refresh.actor.name)
            == Some(false)
        {
            return;
        }
        self.advance(evidence.when);
        self.check_freshness(self.now);
        let is_confirmed = refresh.confirms(subject);
        if is_confirmed {
            self.watchers.drift.end(self.now, &mut self.findings);
        }
        let in_force = self.versions.current().map(|it| &self.changes[it.change]);
        let was_never_asked = in_force.is_none_or(|it| it.action == Action::Baseline);
        let was_found_right =
            was_never_asked && (is_confirmed || self.state.outcome == Outcome::Achieved);
        if !self.watchers.drift.is_open()
            && (self.versions.is_current_achieved() || was_found_right)
        {
            self.watchers.freshness.renew(self.now, &mut self.findings);
            self.last_expired = None;
            self.state.finished = false;
            self.state.observed = Some((evidence, refresh.actor.name.clone()));
            self.set_state(Outcome::Achieved, Gap::default(), "");
        }
    }
}
