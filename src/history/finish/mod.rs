//! Completes a fold with what depends on the question's time, on other resources, and on records
//! about the whole ledger.

mod hollow;
mod obstacles;

use std::collections::HashSet;

pub use self::hollow::DependencyOutages;

use super::event::Owner;
use super::fold::{Fold, Folded, ReadyClaim, Trouble};
use super::part::{Builders, Part, Progress};
use super::{
    Change, Context, Detail, Finding, FindingKind, History, Interpreter, Subject, controls,
};
use crate::record::Id;

/// What one part gives of one resource: all that is left of it if the part is the last, or else what has settled.
pub struct Piece {
    pub(super) resource: Progress,
    source: &'static dyn Interpreter,
    part: u64,
    is_last: bool,
    last_records: Vec<u64>,
    folded: Folded,
    /// For a last piece, the records of the changes that its fold remembers, oldest change first.
    remembered: Vec<Vec<u64>>,
    in_mind: Vec<u64>,
    is_work: bool,
}

/// A piece of a resource's history, and what other resources' histories need from it.
pub struct Finished {
    pub history: History,
    /// The resource's own troubles, to pass on to the owner.
    pub troubles: Vec<Trouble>,
    pub claims: Vec<ReadyClaim>,
    /// The owner, unless the resource is a piece of work, which is never ready.
    pub serves: Option<Owner>,
}

impl Part {
    /// Also gives the unnamed records that the part claims.
    pub fn into_pieces(self, context: &Context, builders: &Builders) -> (Vec<Piece>, Vec<Id>) {
        let mut pieces = Vec::new();
        for mut resource in self.resources {
            let source = builders.source(resource.source);
            let mut paused = std::mem::take(&mut resource.fold);
            let mut remembered = Vec::new();
            let is_finished = paused.is_finished();
            let in_mind = if self.is_last {
                paused.records_in_mind()
            } else {
                Vec::new()
            };
            let fold_context = resource.fold_context(context, source, &[]);
            let is_work = fold_context.rules.kind.is_job || is_finished;
            let folded = if self.is_last || resource.unnamed.is_some() {
                let seqs = |change: &Change| change.records().map(|it| it.seq).collect();
                remembered.extend(paused.recent_changes().iter().map(seqs));
                let heard_until = context.clock(&resource.subject.source);
                let mut folded =
                    Fold::resume(paused, &fold_context).close(heard_until, context.now);
                folded.findings.extend(resource.faults.findings());
                folded
            } else {
                paused.settle()
            };

            let is_last = self.is_last || resource.unnamed.is_some();
            let last_records = if self.is_last && resource.unnamed.is_none() {
                self.records.clone()
            } else {
                Vec::new()
            };
            pieces.push(Piece {
                is_last,
                last_records,
                resource,
                source,
                part: self.number,
                folded,
                remembered,
                in_mind,
                is_work,
            });
        }
        (pieces, self.claimed)
    }
}

impl Piece {
    pub fn subject(&self) -> &Subject {
        &self.resource.subject
    }

    /// The changes whose approvals and notes can show.
    pub fn changes_to_look_up<'a>(&'a self, context: &Context) -> Vec<&'a Change> {
        let findings = self
            .folded
            .findings
            .iter()
            .filter(|it| it.ended_at.is_none_or(|end| end >= *context.tested.start()));
        let concerned: HashSet<&String> = findings.map(|it| &it.change_id).collect();
        self.folded
            .changes
            .iter()
            .filter(|it| concerned.contains(&it.id) || context.is_tested(it))
            .collect()
    }

    /// `owned` has the troubles of the resources that this one owns.
    pub(super) fn finish(self, context: &Context, owned: &[&Trouble]) -> Finished {
        let Piece {
            resource,
            source,
            mut folded,
            ..
        } = self;
        let rules = resource.fold_context(context, source, &[]).rules;
        obstacles::explain_all(&mut folded, owned);
        // Without controls, the first use of each ticket is being looked for, which may have expired.
        let mut hidden = Vec::new();
        if context.with_controls {
            hidden = context
                .expired
                .hide(&resource.subject, context.now, &mut folded);
            for change in &mut hidden {
                change.authorisation.decisions = context.remarks.decisions_on(change);
            }
            for change in folded.changes.iter_mut().filter(|it| context.is_tested(it)) {
                let rules = rules.at(change.policy_seq);
                change.link = context
                    .links
                    .link(rules.settings.policy, &resource.subject, change);
                let findings = controls::test(context, rules, change);
                folded.findings.extend(findings);
            }
        }
        // An unnamed write is about an unknown resource, which has no state. No status can ever speak of it, so none
        // is overdue.
        if resource.unnamed.is_some() {
            folded
                .findings
                .retain(|it| matches!(it.kind, FindingKind::Erased | FindingKind::ClockSkew));
            (folded.state, folded.states) = (None, Vec::new());
        }
        let hearing = context.hearing(&resource.subject.source);
        let last_status = folded.state.as_ref().and_then(|it| it.observed.as_ref());
        let (observed_until, evidence_until) = if rules.conventions.reports_every_change {
            (hearing.until, hearing.until)
        } else {
            (
                context.now,
                last_status.map_or(context.now, |(it, _)| it.when),
            )
        };
        let history = History {
            subject: resource.subject.clone(),
            part: self.part,
            as_of: context.now,
            observed_until,
            evidence_until,
            hearing,
            noise: resource.is_controller_managed,
            changes: folded.changes,
            findings: folded.findings,
            losses: folded.losses,
            state: folded.state,
            states: folded.states,
            moments: folded.moments,
            remembered: self.remembered,
            in_mind: self.in_mind,
            hidden,
            is_last: self.is_last,
            last_records: self.last_records,
        };
        Finished {
            history,
            troubles: folded.troubles,
            claims: folded.claims,
            serves: resource.owner.clone().filter(|_| !self.is_work),
        }
    }
}

/// The gaps in the coverage of each source and of the whole ledger, rewritten branches, and the faults of the recorder's clock.
pub fn ledger_wide_findings(context: &Context) -> Vec<(Subject, Finding)> {
    let mut found = Vec::new();
    for gap in context.coverage.gaps(context.as_of) {
        let subject = Subject::of_source(&gap.source);
        let finding = Finding::new(
            FindingKind::CoverageGap,
            &gap.evidence,
            Detail::Missed(gap.cause),
        );
        let mut finding = finding.during(gap.from, gap.until);
        context.remarks.explain(&subject, &mut finding, &[]);
        found.push((subject, finding));
    }
    for (evidence, branch) in context
        .branches
        .iter()
        .filter(|(_, it)| !it.lost.is_empty())
    {
        let subject = Subject::of_source(&branch.source);
        let detail = Detail::Rewritten {
            repository: branch.repository.clone(),
            branch: branch.branch.clone(),
            lost: branch.lost.clone(),
        };
        // A commit's own time is its author's to choose.
        let mut finding = Finding::new(FindingKind::Rewritten, evidence, detail)
            .during(evidence.recorded_at, Some(evidence.recorded_at));
        context.remarks.explain(&subject, &mut finding, &[]);
        found.push((subject, finding));
    }
    for mut finding in context.clock_skew.findings(context.as_of) {
        context
            .remarks
            .explain(&Subject::default(), &mut finding, &[]);
        found.push((Subject::default(), finding));
    }
    found
}

/// The erasures of notes, approvals and other records that belong to no resource.
pub fn ledger_wide_erasures(context: &Context) -> Option<Finding> {
    let mut finding = context.ledger_wide_faults.erasures(true)?;
    context
        .remarks
        .explain(&Subject::default(), &mut finding, &[]);
    Some(finding)
}
