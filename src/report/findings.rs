//! `report findings`: what went wrong, oldest first.

use std::collections::HashMap;

use super::coverage::gaps_for;
use super::table::{Rows, columns, row, subject_cells, subject_key};
use super::{Layout, Query, Table, Tabulator};
use crate::Result;
use crate::history::{
    Change, Context, Finding, FindingKind, History, Subject, ledger_wide_erasures,
    ledger_wide_findings,
};
use crate::record::body::Step;
use crate::text::joined;
use crate::verdicts::{Consumer, Needs};

pub static LAYOUT: Layout = Layout {
    name: "findings",
    title: "Findings",
    columns: columns! {
        finding: Word = "The kind of finding.",
        SOURCE, KIND, NAMESPACE, NAME,
        actor: Text = "Who did it, or who made the change that it concerns.",
        started_at: Time = "When it began. For stuck and stale-status, when the wait began.",
        ended_at: Time = "When it ended; empty while it goes on.",
        detail: Text = "What was found.",
        change_id: Text = "The change that it concerns.",
        seq: Integer = "The record that it rests on.",
        GROUP,
        finding_id: Text = "What a note names it by.",
        explanation: Text = "The notes that name it, its change or its ticket, less the \
            questions. A note never removes a finding.",
        explained_by: Text = "Who wrote them.",
        explained_at: Time = "When the last of them was recorded.",
        WHAT_IF,
        exception: Word = "Its last step: open, asked, answered, accepted or to-be-mended.",
        owner: Text = "Who is to answer for it.",
        steps: Text = "Each step with its time, author and words.",
        severity: Word = "How grave its kind is: low, medium or high.",
        on_behalf_of: Text = "The people behind the change that it concerns.",
    },
    display: &[
        ("Started", &["started_at"]),
        ("Ended", &["ended_at"]),
        ("Finding", &["finding"]),
        ("Resource", &["resource"]),
        ("Actor", &["actor"]),
        ("Detail", &["detail", "explanation", "finding_id"]),
        ("Exception", &["exception", "owner"]),
    ],
};

/// A finding that was cleared belongs to the period of its change.
pub fn is_of_period(finding: &Finding, query: &Query) -> bool {
    match finding.kind {
        FindingKind::Cleared => query.in_period(finding.started_at),
        _ => query.overlaps(finding.started_at, finding.ended_at),
    }
}

pub struct Findings {
    query: Query,
    rows: Rows,
}

impl Findings {
    pub fn new(query: &Query) -> Findings {
        Findings {
            query: query.clone(),
            rows: Rows::default(),
        }
    }

    /// `on_behalf_of` is that of the finding's change.
    fn add(
        &mut self,
        subject: &Subject,
        finding: &Finding,
        on_behalf_of: &[&String],
    ) -> Result<()> {
        let Findings { query, rows, .. } = self;
        if !query.admits_author(&finding.actor) && !query.admits_any_author(on_behalf_of.iter())
            || !query.admits_finding(finding.kind)
            || !is_of_period(finding, query)
        {
            return Ok(());
        }
        let notes = || {
            finding
                .notes
                .iter()
                .filter(|it| it.step != Some(Step::Asked))
        };
        let steps = finding.notes.iter().filter_map(|note| {
            let (step, at) = (note.step?, note.evidence.at);
            Some(format!("{step} at {at} by {}: {}", note.author, note.text))
        });
        let row = row![
            finding.kind.word(),
            subject_cells(subject),
            &finding.actor,
            finding.started_at,
            finding.ended_at,
            &finding.detail,
            &finding.change_id,
            finding.seq,
            &subject.group,
            finding.id(subject),
            joined(notes().map(|note| &note.text), "; "),
            joined(notes().map(|note| &note.author), ", "),
            notes().map(|note| note.evidence.recorded_at).max(),
            query.is_what_if(),
            finding.step().map_or("open".into(), |it| it.to_string()),
            finding.owner(),
            joined(steps, "; "),
            finding.kind.about().severity.word(),
            joined(on_behalf_of, ", ")
        ];
        let key = format!("{}{}", finding.started_at, subject_key(subject));
        rows.add(key, row)
    }
}

impl Consumer for Findings {
    fn needs(&self) -> Needs {
        Needs {
            troubles: true,
            ..Needs::default()
        }
    }

    fn take(&mut self, history: &History) -> Result<()> {
        if history.findings.is_empty() {
            return Ok(());
        }
        let changes: HashMap<&String, &Change> = history
            .changes
            .iter()
            .flat_map(|it| it.ids().map(move |id| (id, it)))
            .collect();
        for finding in &history.findings {
            let change = changes.get(&finding.change_id);
            if change.map_or(!self.query.names_changes(), |it| {
                self.query.admits_change(it)
            }) {
                let on_behalf_of = change.map_or(Vec::new(), |it| it.on_behalf_of());
                self.add(&history.subject, finding, &on_behalf_of)?;
            }
        }
        Ok(())
    }
}

impl Tabulator for Findings {
    fn table(mut self: Box<Self>, context: &Context) -> Result<Table> {
        if !self.query.names_changes() {
            // Being blind to a source bears on all that is in it, whatever the other filters.
            let gaps = ledger_wide_findings(context);
            for (subject, gap) in gaps_for(&self.query, &gaps, |it| context.holding.contains(it)) {
                self.add(&subject, &gap, &[])?;
            }
            if let Some(finding) = ledger_wide_erasures(context) {
                self.add(&Subject::default(), &finding, &[])?;
            }
        }
        self.rows.table(&LAYOUT)
    }
}
