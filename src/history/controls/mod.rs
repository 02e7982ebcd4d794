//! The tests of a change: approved, independent, in time, outside a freeze, and tested. Each passes
//! only on evidence, and otherwise fails or stays unknown.

mod approvals;
mod gate;
mod independence;
mod stages;
mod tickets;

pub use self::tickets::TicketUses;
use super::remarks::sort_decisions;
use super::status::Rules;
use super::{
    Action, Authorisation, Change, Context, Contribution, ControlNote, Decision, Detail, Finding,
    FindingKind, Outcome, Statuses, Subject, Test,
};
use crate::policy::{Deadline, Emergency, Freeze, Settings};
use crate::record::{Attribution, Span, Time};

/// A change that was recorded this long after it was made came with old history, and so may its
/// approvals, this long after the change.
const MAX_IMPORT_DELAY: Span = Span::seconds(3600);
/// How many backdated decisions on one change are searched for findings that they cleared.
const MAX_BACKDATED: usize = 8;

struct Tester<'a> {
    context: &'a Context,
    settings: &'a Settings<'a>,
    subject: &'a Subject,
    change: &'a Change,
    /// The policy's terms for emergencies, if the change's ticket makes it one.
    emergency: Option<&'a Emergency>,
    /// The part of the change that is being tested, if commits made it.
    contribution: Option<&'a Contribution>,
    /// The policy tests the moment of taking effect, and nothing shows that the change has begun to.
    has_not_run: bool,
    result: Authorisation,
    findings: Vec<Finding>,
    /// The reviews of the change's other parts, which came out no worse.
    other_decisions: Vec<Decision>,
}

/// Sets the change's authorisation, and gives the findings.
pub fn test(context: &Context, rules: &Rules, change: &mut Change) -> Vec<Finding> {
    if change.noise || change.action == Action::Baseline {
        return Vec::new();
    }
    let (mut tester, mut decisions) = test_worst_part(context, rules, change);
    if context.with_gate {
        tester.result.gate = Some(tester.gate(&decisions));
    }
    let cleared = cleared_findings(&tester, rules, &decisions);
    // What is later decided on a standing ticket is about later changes, if this one had its approvals.
    if tester.result.in_time == Some(Test::Pass)
        && context.remarks.is_standing(&change.justification.ticket)
    {
        let deadline = tester.deadline();
        decisions.retain(|it| it.evidence.when <= deadline || change.answers_to(&it.change_id));
    }
    let Tester {
        result,
        mut findings,
        other_decisions,
        ..
    } = tester;
    decisions.extend(other_decisions);
    sort_decisions(&mut decisions);
    findings.extend(cleared);
    change.authorisation = Authorisation {
        decisions,
        ..result
    };
    findings
}

/// Each pull request behind a change needs approvals of its own. Gives the worst result, with its decisions.
fn test_worst_part<'a>(
    context: &'a Context,
    rules: &'a Rules<'a>,
    change: &'a Change,
) -> (Tester<'a>, Vec<Decision>) {
    let on_change = context.remarks.decisions_on(change);
    let test_part = |part: Option<&'a Contribution>| {
        let mut decisions = on_change.clone();
        decisions.extend(part.iter().flat_map(|it| it.reviews.iter().cloned()));
        sort_decisions(&mut decisions);
        (
            Tester::run(context, rules, change, part, &decisions),
            decisions,
        )
    };
    let mut parts = change.link.contributions.iter();
    let mut worst = test_part(parts.next());
    for (tester, decisions) in parts.map(|it| test_part(Some(it))) {
        let (result, so_far) = (tester.result.overall(), worst.0.result.overall());
        if result > so_far {
            worst = (tester, decisions);
        } else if result == so_far && result != Some(Test::Fail) {
            let all = &mut worst.0.result;
            all.approved_at = all.approved_at.max(tester.result.approved_at);
            for approver in tester.result.approved_by {
                if !all.approved_by.contains(&approver) {
                    all.approved_by.push(approver);
                }
            }
            worst.0.other_decisions.extend(
                decisions
                    .into_iter()
                    .filter(|it| on_change.iter().all(|own| own.evidence != it.evidence)),
            );
        }
    }
    worst
}

/// The findings that stood until a decision was recorded that is dated earlier.
fn cleared_findings(now: &Tester, rules: &Rules, decisions: &[Decision]) -> Vec<Finding> {
    let request = now.change.request;
    let due = request.recorded_at.max(now.deadline());
    let is_backdated = |it: &&Decision| {
        it.evidence.seq > request.seq
            && it.evidence.recorded_at > due
            && it.evidence.when <= now.deadline()
    };
    let mut backdated: Vec<_> = decisions
        .iter()
        .filter(is_backdated)
        .map(|it| it.evidence)
        .collect();
    backdated.sort_by_key(|it| it.seq);
    backdated.truncate(MAX_BACKDATED);

    let mut cleared: Vec<Finding> = Vec::new();
    for by in backdated.iter().rev() {
        let mut known_then = decisions.to_vec();
        known_then.retain(|it| it.evidence.seq < by.seq);
        for finding in Tester::run(
            now.context,
            rules,
            now.change,
            now.contribution,
            &known_then,
        )
        .findings
        {
            if now
                .findings
                .iter()
                .chain(&cleared)
                .any(|it| it.original_kind() == finding.kind)
            {
                continue;
            }
            let is_one_import = request.recorded_at - request.when > MAX_IMPORT_DELAY
                && by.recorded_at - due <= MAX_IMPORT_DELAY;
            if is_one_import && !now.context.remarks.has_note_on(&finding.id(now.subject)) {
                continue;
            }
            let detail = Detail::Cleared {
                was: finding.kind,
                detail: Box::new(finding.detail),
                by: *by,
            };
            let finding = Finding {
                kind: FindingKind::Cleared,
                detail,
                ..finding
            };
            // It begins with its change, so that it is in the same period.
            cleared.push(finding.during(request.when, Some(by.recorded_at)));
        }
    }
    cleared
}

impl<'a> Tester<'a> {
    fn run(
        context: &'a Context,
        rules: &'a Rules<'a>,
        change: &'a Change,
        contribution: Option<&'a Contribution>,
        decisions: &[Decision],
    ) -> Tester<'a> {
        let settings = &rules.settings;
        let ticket = &change.justification.ticket;
        let covers_ticket =
            |it: &&Emergency| !ticket.is_empty() && it.tickets.matches_any_case(ticket);
        // A stored spec is acted on at once. Only a reported one can wait for its approval.
        let can_wait = settings.approve_before == Deadline::Effect
            && rules.conventions.statuses == Statuses::Reported;
        let mut tester = Tester {
            context,
            settings,
            subject: rules.subject,
            change,
            contribution,
            other_decisions: Vec::new(),
            emergency: settings.policy.emergency.as_ref().filter(covers_ticket),
            has_not_run: can_wait && change.attempted_at().is_none(),
            result: Authorisation::default(),
            findings: Vec::new(),
        };
        let standing = tester.standing(decisions, tester.deadline());
        let approving = standing.iter().filter(|it| it.approves);
        tester.result.approved_at = approving.clone().map(|it| it.evidence.when).max();
        tester.result.is_emergency = tester.emergency.is_some();
        tester.result.approved_by = approving.map(|it| it.approver.name.clone()).collect();

        let needs_approval = settings.approvals > 0;
        let has_freezes = !settings.freezes.is_empty();
        if tester.is_exempt() && (needs_approval || has_freezes) {
            tester.result.details.push(ControlNote::Exempt);
        } else if change.is_repair && (needs_approval || has_freezes) {
            tester.result.details.push(ControlNote::Repair);
        } else {
            if needs_approval {
                tester.test_approvals(decisions, &standing);
            }
            tester.test_ticket_use();
            if has_freezes {
                tester.result.outside_freeze = Some(tester.test_freezes());
            }
        }
        tester.result.tested = tester.test_stages();
        tester
    }

    fn is_exempt(&self) -> bool {
        self.settings
            .exempt
            .is_some_and(|exempt| self.change.author.is_among(exempt) == Some(true))
    }

    /// The moment that the tests concern. `None` while a change that waits has yet to take effect.
    fn moment(&self) -> Option<Time> {
        match self.settings.approve_before {
            Deadline::Request => Some(self.change.request.when),
            Deadline::Effect if self.has_not_run => None,
            Deadline::Effect => self.change.attempted_at().or(self.change.ended_at()),
        }
    }

    /// Whether the change has ended with no sign that it ever ran.
    fn never_ran(&self) -> bool {
        self.has_not_run && matches!(self.change.outcome(), Outcome::Failed | Outcome::Superseded)
    }

    fn note(&mut self, test: Test, note: ControlNote) -> Test {
        self.result.details.push(note);
        test
    }

    /// What has not run has broken no rule, so its failed test is the control at work and no finding.
    fn raise(&mut self, test: Test, kind: FindingKind, note: ControlNote) -> Test {
        self.result.details.push(note.clone());
        if self.has_not_run {
            return self.note(test, ControlNote::HasNotRun);
        }
        let finding = Finding::new(kind, &self.change.request, Detail::Control(note));
        self.findings
            .push(finding.about(&self.change.author.name, &self.change.id));
        test
    }

    fn freeze_at(&self, time: Time) -> Option<&'a Freeze> {
        self.settings
            .freezes
            .iter()
            .copied()
            .find(|freeze| freeze.holds_at(time))
    }

    fn may_break_freeze(&self) -> bool {
        self.emergency.is_some_and(|it| it.during_freeze)
    }

    fn test_freezes(&mut self) -> Test {
        let Some(moment) = self.moment() else {
            return self.note(Test::Unknown, ControlNote::FreezeNotYetKnown);
        };
        let (when, recorded_at) = (self.change.request.when, self.change.request.recorded_at);
        let is_asserted = moment == when
            && when != recorded_at
            && self.change.author.attribution != Attribution::Relayed;
        match self.freeze_at(moment) {
            Some(_) if self.may_break_freeze() => {
                self.note(Test::Pass, ControlNote::EmergencyInFreeze)
            }
            Some(freeze) => {
                let note = ControlNote::InFreeze(freeze.reason.clone());
                self.raise(Test::Fail, FindingKind::FreezeBreach, note)
            }
            None if is_asserted && self.freeze_at(recorded_at).is_some() => self.note(
                Test::Pass,
                ControlNote::OutsideFreezeAsAsserted { recorded_at },
            ),
            None => Test::Pass,
        }
    }
}
