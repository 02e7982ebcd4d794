//! Which resource a record is about, when it counts, and who is behind it.

use serde::{Deserialize, Serialize};

use super::{ActorType, VoidDecision};
use crate::policy::{Patterns, Target};
use crate::record::body::Step;
use crate::record::{Attribution, Id, MAX_CLOCK_SKEW, Record, Resource, Span, Time, Workload};

/// A resource, through all its lifetimes.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Subject {
    pub source: String,
    pub namespace: String,
    pub name: String,
    pub kind: String,
    pub group: String,
}

impl Subject {
    pub fn of(resource: &Resource) -> Subject {
        Subject {
            source: resource.source.clone(),
            namespace: resource.namespace.clone(),
            name: resource.name.clone(),
            kind: resource.kind.clone(),
            group: resource.group.clone(),
        }
    }

    /// A source as a whole.
    pub fn of_source(source: &str) -> Subject {
        Subject {
            source: source.into(),
            ..Subject::default()
        }
    }

    pub fn target(&self) -> Target<'_> {
        Target {
            source: &self.source,
            group: &self.group,
            kind: &self.kind,
            namespace: &self.namespace,
            name: &self.name,
        }
    }

    /// `Pod checkout-5d9c-x2x7k`.
    pub fn kind_and_name(&self) -> String {
        Subject::with_kind(&self.kind, &self.name)
    }

    /// An address such as `aws_instance.web` says its kind already.
    pub fn with_kind(kind: &str, name: &str) -> String {
        if name.contains(&format!("{kind}.")) && kind.contains('_') {
            name.into()
        } else {
            format!("{kind} {name}")
        }
    }
}

/// The record that a verdict rests on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    pub seq: u64,
    pub id: Id,
    pub at: Time,
    pub recorded_at: Time,
    /// `at`, unless `at` is in the future: a status dated next year must not answer every request
    /// until then.
    pub when: Time,
}

impl Evidence {
    pub fn of(record: &Record) -> Evidence {
        let (at, recorded_at) = (record.header.at, record.header.recorded_at);
        let is_future = at > recorded_at + MAX_CLOCK_SKEW;
        Evidence {
            seq: record.header.seq,
            id: record.header.id,
            at,
            recorded_at,
            when: if is_future { recorded_at } else { at },
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Actor {
    pub name: String,
    pub actor_type: ActorType,
    pub attribution: Attribution,
    pub acting_as: String,
    pub session: String,
    /// Others whose write may have been the one that took effect.
    pub alternatives: Vec<String>,
    pub workload: Option<Box<Workload>>,
}

impl Actor {
    /// Stands in place of a name that was erased.
    pub const ERASED: &str = "(erased)";

    pub fn unknown() -> Actor {
        Actor {
            name: String::new(),
            actor_type: ActorType::Unknown,
            attribution: Attribution::Unknown,
            acting_as: String::new(),
            session: String::new(),
            alternatives: Vec::new(),
            workload: None,
        }
    }

    pub fn of(record: &Record, actor_type: impl FnOnce(&str) -> ActorType) -> Actor {
        let Some(author) = record.read_author() else {
            return Actor {
                name: Actor::ERASED.into(),
                ..Actor::unknown()
            };
        };
        Actor {
            actor_type: actor_type(&author.name),
            name: author.name,
            attribution: author.attribution,
            acting_as: author.acting_as,
            session: author.session,
            workload: author.workload,
            alternatives: Vec::new(),
        }
    }

    /// The actor's name first, then the identity that they assumed, and other candidates.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        [&self.name, &self.acting_as]
            .into_iter()
            .chain(&self.alternatives)
    }

    /// The person who started the pipeline's run, by its signed token.
    pub fn starter(&self) -> Option<&String> {
        self.workload
            .as_ref()
            .map(|it| &it.actor)
            .filter(|it| !it.is_empty())
    }

    /// Whether the name is more than a guess.
    pub fn is_known(&self) -> bool {
        !matches!(
            self.attribution,
            Attribution::Unknown | Attribution::Inferred
        )
    }

    /// `None` if the actor is not known.
    pub fn is_among(&self, identities: &Patterns) -> Option<bool> {
        self.is_known().then(|| identities.matches(&self.name))
    }
}

/// An approval or a rejection.
#[derive(Debug, Clone)]
pub struct Decision {
    pub evidence: Evidence,
    pub approver: Actor,
    pub approves: bool,
    pub ticket: String,
    pub change_id: String,
    pub reason: String,
    /// The decision was made at some time on the day that starts at `evidence.when`.
    pub day_only: bool,
    /// Why a review does not count.
    pub void: Option<VoidDecision>,
    /// The reviewer may have written one of the commits under another name.
    pub may_be_contributor: bool,
}

impl Decision {
    /// The decision was made no later than this.
    pub fn latest(&self) -> Time {
        let end_of_day = self.evidence.when + Span::seconds(24 * 3600);
        if self.day_only {
            end_of_day
                .min(self.evidence.recorded_at)
                .max(self.evidence.when)
        } else {
            self.evidence.when
        }
    }
}

#[derive(Debug, Clone)]
pub struct Note {
    pub evidence: Evidence,
    pub author: String,
    pub text: String,
    /// `None` unless the note names a finding.
    pub step: Option<Step>,
    pub owner: String,
}
