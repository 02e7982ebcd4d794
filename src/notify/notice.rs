//! One thing that happened to a finding or a change. No I/O.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Result;
use crate::error::Explain;
use crate::history::{Change, Finding, FindingKind, Outcome, Severity, Subject};
use crate::record::Time;
use crate::store::NoticeRow;
use crate::text::shortened;

const MAX_DETAIL_CHARS: usize = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Event {
    #[serde(rename = "finding.new")]
    New,
    #[serde(rename = "finding.ended")]
    Ended,
    /// An approval cleared the finding, or later evidence showed that it never held.
    #[serde(rename = "finding.cleared")]
    Cleared,
    #[serde(rename = "change.outcome")]
    Outcome,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Notice {
    #[serde(skip)]
    pub number: u64,
    #[serde(rename = "type")]
    pub event: Event,
    pub severity: Severity,
    pub finding: Option<FindingKind>,
    pub finding_id: Option<String>,
    pub outcome: Option<Outcome>,
    pub change_id: String,
    #[serde(flatten)]
    pub subject: Subject,
    pub started_at: Time,
    pub ended_at: Option<Time>,
    pub seq: u64,
    /// It comes from an import of the past, and is no news.
    pub is_history: bool,
    #[serde(skip)]
    pub words: Words,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Words {
    pub actor: String,
    pub detail: String,
}

impl Words {
    fn new(actor: &str, detail: &str) -> Words {
        Words {
            actor: actor.into(),
            detail: shortened(detail, MAX_DETAIL_CHARS).into(),
        }
    }
}

impl Notice {
    pub fn of_finding(subject: &Subject, finding: &Finding) -> Notice {
        let kind = finding.original_kind();
        Notice {
            number: 0,
            event: if finding.kind == FindingKind::Cleared {
                Event::Cleared
            } else {
                Event::New
            },
            severity: kind.about().severity,
            finding: Some(kind),
            finding_id: Some(finding.id(subject)),
            outcome: None,
            change_id: finding.change_id.clone(),
            subject: subject.clone(),
            started_at: finding.started_at,
            ended_at: finding.ended_at,
            seq: finding.seq,
            is_history: false,
            words: Words::new(&finding.actor, &finding.detail.to_string()),
        }
    }

    pub fn of_change(subject: &Subject, change: &Change) -> Notice {
        let parts = [
            change.summary().to_string(),
            change.gap.to_string(),
            change.obstacle.to_string(),
        ];
        let detail = crate::text::joined(parts.iter().filter(|it| !it.is_empty()), ". ");
        Notice {
            number: 0,
            event: Event::Outcome,
            severity: if change.outcome() == Outcome::Failed {
                Severity::High
            } else {
                Severity::Low
            },
            finding: None,
            finding_id: None,
            outcome: Some(change.outcome()),
            change_id: change.id.clone(),
            subject: subject.clone(),
            started_at: change.request.when,
            ended_at: change.ended_at(),
            seq: change
                .status
                .as_ref()
                .map_or(change.request.seq, |(status, _)| status.seq),
            is_history: false,
            words: Words::new(&change.author.name, &detail),
        }
    }

    pub fn key(&self) -> &str {
        self.finding_id.as_ref().unwrap_or(&self.change_id)
    }

    /// A notice is due whenever this changes.
    pub fn state(&self) -> &'static str {
        match (self.outcome, self.event, self.ended_at) {
            (Some(outcome), ..) => outcome.word(),
            (_, Event::Cleared, _) => "cleared",
            (_, _, Some(_)) => "ended",
            (_, _, None) => "open",
        }
    }

    pub fn row(&self) -> NoticeRow {
        NoticeRow {
            number: self.number,
            key: self.key().into(),
            state: self.state().into(),
            until: self.ended_at.unwrap_or(Time::MAX),
            facts: json!(self).to_string(),
            words: json!(self.words).to_string(),
        }
    }

    pub fn read(row: &NoticeRow) -> Result<Notice> {
        Ok(Notice {
            number: row.number,
            words: serde_json::from_str(&row.words).unwrap_or_default(),
            ..serde_json::from_str(&row.facts)
                .or_failed(format!("cannot read notice {}", row.number))?
        })
    }

    pub fn noticed_at(&self) -> Time {
        Time::from_micros(self.number as i64)
    }

    /// Its page, below the service's address.
    pub fn path(&self) -> String {
        let Some(id) = &self.finding_id else {
            return format!("/changes/{}", self.change_id);
        };
        let Subject {
            source,
            namespace,
            name,
            ..
        } = &self.subject;
        let place = [("source", source), ("namespace", namespace), ("name", name)];
        let place: Vec<_> = place
            .iter()
            .filter(|(_, value)| !value.is_empty())
            .collect();
        format!(
            "/findings/{id}?{}",
            serde_urlencoded::to_string(place).unwrap_or_default()
        )
    }

    /// A line of the feed, and the `data` of a webhook.
    pub fn data(&self, site: &str) -> Value {
        let mut data = json!(self);
        data["cursor"] = self.number.to_string().into();
        data["noticed_at"] = json!(self.noticed_at());
        data["actor"] = self.words.actor.as_str().into();
        data["detail"] = self.words.detail.as_str().into();
        data["url"] = format!("{site}{}", self.path()).into();
        data
    }
}
