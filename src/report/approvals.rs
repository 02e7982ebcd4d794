//! `report approvals`: each decision beside each change that it covers, or alone if it covers none.

use std::collections::HashSet;

use super::table::{Rows, columns, optional, row, subject_cells, subject_key};
use super::{Layout, Query, Table, Tabulator};
use crate::Result;
use crate::history::{Change, Context, Decision, History, Subject};
use crate::verdicts::{Consumer, Needs};

pub static LAYOUT: Layout = Layout {
    name: "approvals",
    title: "Approvals",
    columns: columns! {
        seq: Integer = "The record of the decision. It has a row for each change that it covers.",
        decided_at: Time = "When it is said to have been made.",
        recorded_at: Time = "When Askgot recorded it.",
        approver: Text = "Who decided.",
        attribution: Text = "How the approver is known: authenticated, relayed or asserted.",
        decision: Word = "approved or rejected; void for a review that is stale or was dismissed.",
        ticket: Text = "The ticket that it names, or that its change has.",
        reason: Text = "The reason that the approver gave, or the pull request.",
        change_id: Text = "The change that it covers.",
        SOURCE, KIND, NAMESPACE, NAME,
        author: Text = "Who made that change.",
        requested_at: Time = "When.",
        outcome: Word = "The change's outcome, or unused if no change on record is covered.",
        never_achieved: Boolean = "Whether it was approved, and is neither achieved nor applied.",
        gap: Text = "What is or was still missing.",
        GROUP, WHAT_IF,
    },
    display: &[
        ("Decided", &["decided_at"]),
        ("Approver", &["approver"]),
        ("Decision", &["decision"]),
        ("For", &["ticket", "change_id"]),
        ("Resource", &["resource"]),
        ("Outcome", &["outcome"]),
        ("Never achieved", &["never_achieved"]),
        ("Gap", &["gap"]),
    ],
};

pub struct Approvals {
    query: Query,
    rows: Rows,
    /// The records of the decisions that cover a change.
    used: HashSet<u64>,
}

impl Approvals {
    pub fn new(query: &Query) -> Approvals {
        Approvals {
            query: query.clone(),
            rows: Rows::default(),
            used: HashSet::new(),
        }
    }

    fn add(
        &mut self,
        decision: &Decision,
        subject: &Subject,
        change: Option<&Change>,
    ) -> Result<()> {
        let (evidence, approver) = (&decision.evidence, &decision.approver);
        let query = &self.query;
        let by_author = query.admits_any_author(approver.names())
            || change.is_some_and(|it| query.admits_any_author(it.author_names()));
        // A period's changes may rest on decisions from before or after it.
        let is_of_period =
            query.in_period(evidence.at) || change.is_some_and(|it| query.in_period(it.request.at));
        if !by_author || !is_of_period {
            return Ok(());
        }
        let ticket = match change {
            Some(change) if decision.ticket.is_empty() => &change.justification.ticket,
            _ => &decision.ticket,
        };
        let requested_at = optional(change.map(|it| it.request.at));
        let row = row![
            evidence.seq,
            evidence.at,
            evidence.recorded_at,
            &approver.name,
            approver.attribution.word(),
            match (&decision.void, decision.approves) {
                (Some(_), _) => "void",
                (None, true) => "approved",
                (None, false) => "rejected",
            },
            ticket,
            &decision.reason,
            change.map_or(&decision.change_id, |it| &it.id),
            subject_cells(subject),
            change.map(|it| &it.author.name),
            &requested_at,
            change.map_or("unused", |it| it.outcome().word()),
            decision.approves
                && decision.void.is_none()
                && !change.is_some_and(|it| it.outcome().is_met()),
            change.map(|it| &it.gap),
            &subject.group,
            self.query.is_what_if()
        ];
        let decided = format!("{}{}\0{}", evidence.at, approver.name, decision.ticket);
        let key = format!("{decided}\0{requested_at}{}", subject_key(subject));
        self.rows.add(key, row)
    }
}

impl Consumer for Approvals {
    fn needs(&self) -> Needs {
        Needs {
            requests: true,
            remarks: true,
            decided: true,
            ..Needs::default()
        }
    }

    fn take(&mut self, history: &History) -> Result<()> {
        let spent = history
            .hidden
            .iter()
            .flat_map(|it| &it.authorisation.decisions);
        self.used.extend(spent.map(|it| it.evidence.seq));
        for change in &history.changes {
            for decision in &change.authorisation.decisions {
                self.used.insert(decision.evidence.seq);
                if self.query.admits_outcome(change.outcome()) && self.query.admits_change(change) {
                    self.add(decision, &history.subject, Some(change))?;
                }
            }
        }
        Ok(())
    }
}

impl Tabulator for Approvals {
    fn table(mut self: Box<Self>, context: &Context) -> Result<Table> {
        // Only a look at every resource can show that none used a decision.
        if self.query.is_ledger_wide() && self.query.outcomes.is_empty() {
            for decision in &context.remarks.decisions {
                if !self.used.contains(&decision.evidence.seq)
                    && !context.expired.is_of_expired_period(&decision.evidence)
                {
                    self.add(decision, &Subject::default(), None)?;
                }
            }
        }
        self.rows.table(&LAYOUT)
    }
}
