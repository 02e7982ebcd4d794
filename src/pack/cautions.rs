//! What weakens a pack's evidence. The cover opens with these sentences, and every verifier prints them.

use std::collections::BTreeMap;

use super::description::{Compact, Description};
use super::scope::RecordCounts;
use super::stand_in::is_scoped;
use crate::external_sort::Row;
use crate::reconcile::Reconciliation;
use crate::record::{MAX_CLOCK_SKEW, Record, Span, Time};
use crate::report::{Layout, Query, Report};

pub const OTHER_SCOPES: &str = "This pack also shows the notes, approvals, people, freezes and erasure reasons of other scopes. A compact pack does not.";

/// What the rows of a pack's tables show of their own weakness.
#[derive(Default)]
pub struct Weaknesses {
    changes: u64,
    last_change_seq: u64,
    late_changes: Lateness,
    late_approvals: Lateness,
    unknown_authors: u64,
    asserted_authors: u64,
    tested_for_approval: u64,
    silences: u64,
    longest_silence: Span,
    has_open_silence: bool,
}

#[derive(Default)]
struct Lateness {
    rows: u64,
    longest: Span,
}

impl Lateness {
    fn add(&mut self, stated: &str, recorded: &str) {
        if let Some((stated, recorded)) = Time::from_stored(stated).zip(Time::from_stored(recorded))
            && recorded - stated > MAX_CLOCK_SKEW
        {
            self.rows += 1;
            self.longest = self.longest.max(recorded - stated);
        }
    }

    fn caution(&self, table: &str) -> Option<String> {
        (self.rows > 0).then(|| format!(
            "{table} that were recorded later than they are dated: {}, by up to {}. Nothing confirms their dates.",
            self.rows,
            roughly(self.longest)
        ))
    }
}

/// In whole days, hours or minutes, rounded up.
fn roughly(span: Span) -> String {
    let seconds = span.as_seconds();
    let (unit, noun) = match seconds as u64 {
        172_800.. => (86_400.0, "day"),
        7200.. => (3600.0, "hour"),
        _ => (60.0, "minute"),
    };
    crate::text::counted((seconds / unit).ceil() as u64, noun)
}

impl Weaknesses {
    pub fn add(&mut self, report: Report, layout: &Layout, row: &Row) {
        let cell = |column| layout.cell(row, column);
        match report {
            Report::Changes => {
                self.changes += 1;
                self.last_change_seq = self
                    .last_change_seq
                    .max(cell("spec_seq").parse().unwrap_or(0));
                self.late_changes
                    .add(cell("requested_at"), cell("recorded_at"));
                let is_unknown = ["unknown", "inferred"].contains(&cell("attribution"));
                self.unknown_authors +=
                    u64::from(is_unknown || !cell("other_candidates").is_empty());
                self.asserted_authors += u64::from(cell("attribution") == "asserted");
                self.tested_for_approval += u64::from(!cell("test_approved").is_empty());
            }
            Report::Approvals => self
                .late_approvals
                .add(cell("decided_at"), cell("recorded_at")),
            Report::Coverage if ["blind", "unheard"].contains(&cell("coverage")) => {
                self.silences += 1;
                match Time::from_stored(cell("started_at")).zip(Time::from_stored(cell("ended_at")))
                {
                    Some((start, end)) => {
                        self.longest_silence = self.longest_silence.max(end - start)
                    }
                    None => self.has_open_silence = true,
                }
            }
            _ => {}
        }
    }

    /// All of a pack's cautions, in ASCII. `reconciled` are the ledger's `reconciliation` records.
    pub fn cautions(
        &self,
        description: &Description,
        tally: &RecordCounts,
        last_recorded_at: Time,
        reconciled: &[Record],
    ) -> Vec<String> {
        let query = &description.parameters;
        let mut cautions = of_query(query);
        if query.to.is_some_and(|to| last_recorded_at < to) {
            let last = last_recorded_at.plain();
            cautions.push(format!(
                "The records end at {last}, before the period does. Nothing later is known."
            ));
        }
        if description.tables_only {
            cautions.push("This pack holds tables only. Nobody can recompute them from it.".into());
        }
        cautions.extend(of_extent(description, tally));
        cautions.extend(self.late_changes.caution("Changes"));
        cautions.extend(self.late_approvals.caution("Approvals"));
        if self.silences > 0 {
            let longest = if self.has_open_silence {
                "One has no known start or end".into()
            } else {
                format!("The longest lasted {}", roughly(self.longest_silence))
            };
            cautions.push(format!(
                "Times with no evidence: {}. {longest}. The table of coverage lists them.",
                self.silences
            ));
        }
        for (count, what) in [
            (self.unknown_authors, "Changes whose author is not known"),
            (
                self.asserted_authors,
                "Changes whose author is stated in the record, and was not authenticated",
            ),
            (
                self.changes - self.tested_for_approval,
                "Changes for which the policy asked for no approvals, so that none was tested",
            ),
        ] {
            if count > 0 {
                cautions.push(format!("{what}: {count} of {}.", self.changes));
            }
        }
        if tally.erased > 0 {
            cautions.push(format!(
                "Records in scope that lost content to an erasure or an expiry: {}.",
                tally.erased
            ));
        }
        cautions.extend(self.of_reconciliations(query, reconciled));
        cautions
    }

    fn of_reconciliations(&self, query: &Query, reconciled: &[Record]) -> Vec<String> {
        // A later run under the same filters takes the place of an earlier one.
        let mut newest = BTreeMap::new();
        for (record, it) in bearing_on(query, reconciled) {
            newest.insert(it.parameters.describe(), (record.header.seq, it));
        }
        let mut cautions = Vec::new();
        let is_whole =
            |it: &Reconciliation| covers(&it.parameters, query) && it.size >= self.last_change_seq;
        if !newest.values().any(|(_, it)| is_whole(it)) {
            cautions.push(
                "No recorded reconciliation compares all these changes with an outside list. A change that never \
                 reached the ledger would not show.".into(),
            );
        }
        for (seq, it) in newest.values().filter(|(_, it)| it.counts.differs()) {
            cautions.push(format!(
                "The reconciliation in record {seq} differs: {} only in the outside list, and {} only in the ledger.",
                it.counts.only_in_list, it.counts.only_in_ledger
            ));
        }
        cautions
    }
}

/// What a compact pack leaves open, and what a full one shows beyond its scope.
fn of_extent(description: &Description, tally: &RecordCounts) -> Vec<String> {
    let (query, mut cautions) = (&description.parameters, Vec::new());
    let Some(Compact {
        first_seq,
        stand_ins,
    }) = &description.compact
    else {
        if is_scoped(query) && !description.tables_only {
            cautions.push(OTHER_SCOPES.into());
        }
        return cautions;
    };
    if tally.left_out > 0 {
        cautions.push(format!(
            "This pack is compact. It has every header from record {first_seq} on. Of the earlier records it has those that its signer chose, each proven to be in the ledger, and leaves {} to an earlier pack. Only that pack can show that none of those bears on these tables.", tally.left_out));
        if tally.last_earlier >= query.from {
            cautions.push(format!("Some records before {first_seq} were recorded after the period began, as imported history is. That none of them is dated in the period is only the signer's word."));
        }
    }
    if tally.withheld() > 0 {
        cautions.push(format!("Ledger-wide records that are withheld: {}. That these approvals, notes and others are of other scopes is only the signer's word.", tally.withheld()));
    }
    if !stand_ins.is_empty() {
        cautions.push(format!("Policies and erasures that are shown only as far as they bear on this scope, on the signer's word: {}.", stand_ins.len()));
    }
    cautions
}

/// The reconciliations that share some time and scope with the query, oldest first.
pub fn bearing_on<'a>(query: &Query, records: &'a [Record]) -> Vec<(&'a Record, Reconciliation)> {
    let meets = |ours: &[String], theirs: &[String]| {
        ours.is_empty() || theirs.is_empty() || ours.iter().any(|it| theirs.contains(it))
    };
    let read = records
        .iter()
        .filter_map(|record| Some((record, record.read_body::<Reconciliation>()?)));
    read.filter(|(_, it)| {
        let theirs = &it.parameters;
        query.overlaps(
            theirs.from.unwrap_or(Time::MIN),
            theirs.to.map(|to| to - Span::TICK),
        ) && meets(&query.sources, &theirs.sources)
            && meets(&query.namespaces, &theirs.namespaces)
    })
    .collect()
}

/// Whether `wide` selects every change that `narrow` does.
fn covers(wide: &Query, narrow: &Query) -> bool {
    let includes = |wide: &[String], narrow: &[String]| {
        wide.is_empty() || !narrow.is_empty() && narrow.iter().all(|it| wide.contains(it))
    };
    wide.from <= narrow.from
        && wide.to.unwrap_or(Time::MAX) >= narrow.to.unwrap_or(Time::MAX)
        && includes(&wide.sources, &narrow.sources)
        && includes(&wide.namespaces, &narrow.namespaces)
        && includes(&wide.kinds, &narrow.kinds)
        && includes(&wide.names, &narrow.names)
        && (wide.all || !narrow.all)
        && wide.at.is_none()
        && !wide.picks_changes()
}

/// The cautions that follow from the parameters alone.
pub fn of_query(query: &Query) -> Vec<String> {
    let mut cautions = Vec::new();
    if query.is_what_if() {
        cautions.push("This is a what-if: it was not judged by the policy in force.".into());
    }
    if query.is_filtered() {
        cautions.push(
            "Filters were applied, so the tables are not the whole population of this scope."
                .into(),
        );
    }
    if let Some(at) = query.at.map(Time::plain) {
        cautions.push(format!("What happened after {at} is left out."));
    }
    cautions
}
