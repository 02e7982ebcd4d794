//! One row of an incident timeline.

use crate::history::{Finding, FindingKind, Outcome, Subject};
use crate::record::Time;
use crate::report::digest::Line;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Sort {
    AlreadyOpen,
    Change(Outcome),
    Rollback,
    Lowered,
    Routine,
    Release,
    Scaling,
    Lost,
    Flapping,
    Failed,
    Recovered,
    Note,
    Unheard,
    Finding(FindingKind),
}

#[derive(Debug, Clone)]
pub struct Event {
    pub at: Time,
    pub sort: Sort,
    /// Empty where the event concerns several resources, or none.
    pub subject: Subject,
    pub actor: String,
    pub text: String,
    pub ended_at: Option<Time>,
    pub change_id: String,
    /// 0 where the event rests on the lack of records.
    pub seq: u64,
    /// The rows that this one stands for.
    pub folded: Vec<Event>,
}

impl Sort {
    pub fn word(self) -> &'static str {
        match self {
            Sort::Finding(kind) => kind.word(),
            other => other.into(),
        }
    }

    /// A change is labelled by how it ended.
    pub fn label(self) -> &'static str {
        if let Sort::Change(outcome) = self {
            outcome.word()
        } else {
            self.word()
        }
    }
}

impl Event {
    pub(super) fn new(at: Time, sort: Sort, text: String) -> Event {
        Event {
            at,
            sort,
            subject: Subject::default(),
            actor: String::new(),
            text,
            ended_at: None,
            change_id: String::new(),
            seq: 0,
            folded: Vec::new(),
        }
    }

    pub fn evidence(&self) -> String {
        match (self.change_id.as_str(), self.seq) {
            ("", 0) => "report coverage".into(),
            ("", seq) => format!("record {seq}"),
            (id, _) => id.into(),
        }
    }

    /// A finding follows the change that it concerns.
    pub(super) fn place(&self) -> (Time, &Subject, bool, &str) {
        (
            self.at,
            &self.subject,
            matches!(self.sort, Sort::Finding(_) | Sort::Recovered),
            &self.text,
        )
    }

    pub(super) fn of_change(sort: Sort, subject: &Subject, line: &Line, text: String) -> Event {
        let (actor, change_id) = (line.author.to_string(), line.id.to_string());
        Event {
            at: line.at,
            sort,
            subject: subject.clone(),
            actor,
            text,
            ended_at: line.ended_at,
            change_id,
            seq: line.seq,
            folded: Vec::new(),
        }
    }

    pub(super) fn of_finding(
        sort: Sort,
        subject: &Subject,
        finding: &Finding,
        text: String,
    ) -> Event {
        Event {
            subject: subject.clone(),
            actor: finding.actor.clone(),
            ended_at: finding.ended_at,
            seq: finding.seq,
            ..Event::new(finding.started_at, sort, text)
        }
    }
}
