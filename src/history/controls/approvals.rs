//! The tests of a change's approvals: enough of them, from other people, and in time.

use std::collections::BTreeMap;

use super::Tester;
use crate::history::{ApprovalDoubt, ControlNote, Decision, FindingKind, Test, VoidDecision};
use crate::policy::{Patterns, is_placeholder};
use crate::record::{Span, Time};

/// How long before a request an erased decision may have been about that request. Without a bound,
/// one erasure would put every later change in doubt.
const MAX_REVIEW: Span = Span::seconds(7 * 24 * 3600);

fn seqs(decisions: &[&Decision]) -> Vec<u64> {
    decisions.iter().map(|it| it.evidence.seq).collect()
}

impl Tester<'_> {
    pub(super) fn needed(&self) -> usize {
        self.settings.approvals as usize
    }

    /// The last moment at which an approval is in time.
    pub(super) fn deadline(&self) -> Time {
        let grace = self.emergency.map_or(Span::ZERO, |it| it.approve_within);
        self.moment()
            .unwrap_or(Time::MAX)
            .max(self.change.request.when + grace)
    }

    /// For each person who may decide: the approval that stood at the deadline, or else their last
    /// decision.
    pub(super) fn standing<'d>(
        &self,
        decisions: &'d [Decision],
        deadline: Time,
    ) -> Vec<&'d Decision> {
        let mut by_person: BTreeMap<String, &Decision> = BTreeMap::new();
        for decision in decisions.iter().filter(|it| self.why_void(it).is_none()) {
            let person = self.settings.policy.person(&decision.approver.name);
            let held = by_person.entry(person).or_insert(decision);
            let is_too_late = held.evidence.when <= deadline && decision.evidence.when > deadline;
            if !held.approves || !(decision.approves || is_too_late) {
                *held = decision;
            }
        }
        let mut standing: Vec<&Decision> = by_person.into_values().collect();
        standing.sort_by_key(|it| it.evidence.when);
        standing
    }

    fn why_void(&self, decision: &Decision) -> Option<VoidDecision> {
        let (name, seq) = (&decision.approver.name, decision.evidence.seq);
        let is_listed = |listed: &Patterns| self.settings.policy.is_among(name, listed);
        if decision.void.is_some() {
            return decision.void.clone();
        }
        if !decision.approver.is_known() {
            return Some(VoidDecision::ApproverErased);
        }
        if decision.approves && is_placeholder(name) {
            return Some(VoidDecision::Placeholder { seq });
        }
        if !self.settings.approvers.is_none_or(is_listed) {
            return Some(VoidDecision::NotAnApprover { seq });
        }
        let after = self.settings.approval_lasts?;
        let has_lapsed =
            decision.approves && decision.evidence.when + after < self.change.request.when;
        has_lapsed.then_some(VoidDecision::Lapsed { seq, after })
    }

    pub(super) fn test_approvals(&mut self, decisions: &[Decision], standing: &[&Decision]) {
        let deadline = self.deadline();
        let (approving, mut rejecting): (Vec<&Decision>, Vec<&Decision>) =
            standing.iter().partition(|it| it.approves);
        let approved_at = approving.get(self.needed() - 1).map(|it| it.evidence.when);
        if approved_at.is_some_and(|at| at <= deadline) {
            // An objection that comes once the change was duly approved and made does not undo that.
            rejecting.retain(|it| it.evidence.when <= deadline);
        }
        let approved = if !rejecting.is_empty() {
            let note = ControlNote::Rejected(seqs(&rejecting));
            self.raise(Test::Fail, FindingKind::Unapproved, note)
        } else if let Some(approved_at) = approved_at {
            let approved = self.test_erased_rejections(decisions, approved_at.max(deadline));
            let counted = self.test_independence(&approving);
            self.result.in_time = Some(self.test_timing(&counted));
            approved
        } else {
            self.test_too_few(decisions, approving.len())
        };
        self.result.approved = Some(approved);
    }

    fn test_too_few(&mut self, decisions: &[Decision], approvals: usize) -> Test {
        let ticket = &self.change.justification.ticket;
        let is_erased = !self.context.remarks.erased_decisions.is_empty()
            || decisions.iter().any(|it| !it.approver.is_known());
        let doubt = if self.never_ran() {
            Some(ApprovalDoubt::NeverRan)
        } else if self.deadline() > self.context.now.max(self.change.request.when) {
            Some(ApprovalDoubt::DeadlineAhead)
        } else if is_erased {
            Some(ApprovalDoubt::Erased)
        } else if self.change.link.is_unsettled()
            || decisions
                .iter()
                .any(|it| matches!(it.void, Some(VoidDecision::OfUnknownCommit { .. })))
        {
            Some(ApprovalDoubt::UnknownCommit)
        } else if ticket.is_empty() && !self.change.content_known && self.contribution.is_none() {
            Some(ApprovalDoubt::UnknownRequest)
        } else {
            None
        };
        let note = ControlNote::TooFewApprovals {
            approvals,
            needed: self.needed(),
            ticket: ticket.clone(),
            pull_request: self.contribution.map(|it| it.pull_request.clone()),
            void: decisions
                .iter()
                .filter_map(|it| self.why_void(it))
                .collect(),
            doubt,
        };
        match doubt {
            Some(ApprovalDoubt::DeadlineAhead | ApprovalDoubt::NeverRan) => {
                self.note(Test::Unknown, note)
            }
            // The finding `erased` tells of an erasure that may well have taken this change's approval.
            Some(ApprovalDoubt::Erased)
                if self.may_have_lost_a_decision(decisions, self.deadline()) =>
            {
                self.note(Test::Unknown, note)
            }
            Some(_) => self.raise(Test::Unknown, FindingKind::Unapproved, note),
            None => self.raise(Test::Fail, FindingKind::Unapproved, note),
        }
    }

    /// Whether a decision about the change may have been erased, of those made by `until`.
    fn may_have_lost_a_decision(&self, decisions: &[Decision], until: Time) -> bool {
        let erased = &self.context.remarks.erased_decisions;
        let first =
            erased.get(erased.partition_point(|at| *at + MAX_REVIEW < self.change.request.when));
        let nameless = decisions.iter().filter(|it| !it.approver.is_known());
        nameless
            .map(|it| &it.evidence.when)
            .chain(first)
            .any(|at| *at <= until)
    }

    fn test_erased_rejections(&mut self, decisions: &[Decision], until: Time) -> Test {
        let rejections: Vec<Decision> = decisions
            .iter()
            .filter(|it| !it.approves)
            .cloned()
            .collect();
        if self.may_have_lost_a_decision(&rejections, until) {
            return self.note(Test::Unknown, ControlNote::MayHaveBeenRejected);
        }
        Test::Pass
    }

    fn test_timing(&mut self, counted: &[&Decision]) -> Test {
        let (needed, deadline) = (self.needed(), self.deadline());
        if self.emergency.is_some() {
            self.result.details.push(ControlNote::Emergency);
        }
        let last = counted[needed - 1].evidence;
        if last.when > deadline {
            let note = ControlNote::Late {
                by: last.when - deadline,
                seq: last.seq,
            };
            return self.raise(Test::Fail, FindingKind::LateApproval, note);
        }
        if counted.iter().filter(|it| it.latest() <= deadline).count() < needed {
            return self.note(Test::Unknown, ControlNote::OnlyADay { seq: last.seq });
        }
        let recorded = || counted.iter().map(|it| it.evidence.recorded_at);
        if recorded().filter(|at| *at <= deadline).count() >= needed {
            return Test::Pass;
        }
        let recorded_at = recorded().take(needed).max().unwrap_or(last.when);
        self.note(Test::Pass, ControlNote::InTimeAsAsserted { recorded_at })
    }
}
