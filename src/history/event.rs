//! What happened to a resource, in order, in terms that are the same for every source.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::diff::{Edit, diff};
use super::{
    Action, Actor, Denial, Evidence, Gap, Justification, Managed, Missed, Outcome, Subject,
};
use crate::record::{Id, Record};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Owner {
    pub kind: String,
    pub name: String,
    pub uid: String,
}

pub struct Timeline<'a> {
    pub subject: Subject,
    /// The controlling owner, as last seen.
    pub owner: Option<Owner>,
    pub events: Vec<Event>,
    pub records: Vec<&'a Record>,
    /// The records that name no resource, and turned out to be about this one.
    pub claimed: Vec<Id>,
}

pub struct Event {
    pub evidence: Evidence,
    pub actor: Actor,
    pub kind: EventKind,
}

pub enum EventKind {
    /// A change or a baseline. The source has left out writes that changed nothing.
    Requested(Request),
    Observed(Observation),
    /// A status from someone who is not the resource's reporter.
    Foreign(Value),
    /// A status was reported, and its record has no body or was erased.
    Unreadable {
        erased: bool,
    },
    /// The resource was asked to go and is still there. The text says what holds it.
    Lingering(String),
    /// Ends a lifetime. Unless the end is `expected`, what had been achieved is lost.
    Gone {
        expected: bool,
    },
    /// Ends a lifetime on the word of a spec with another uid, which is no status.
    Replaced,
    /// What contains the resource is being deleted, so the resource will lose what it has.
    ContainerDeleted,
    Denied(Denial),
    /// The platform refused to create the resource, which is an obstacle to its owner.
    NotCreated(Owner, String),
    Missed(Missed),
    /// What came of the last request, where each has one result.
    Ended(Ending),
    /// A refresh found these fields altered. With none, it found the resource gone.
    FoundAltered(Vec<String>),
}

#[derive(Debug, Clone)]
pub struct Request {
    pub action: Action,
    /// All that is now asked: `spec`, and any other top-level fields. `None` for a deletion, or
    /// where the content is not known.
    pub desired: Option<Arc<Value>>,
    /// `None` where the content, or the state before it, is not known.
    pub edits: Option<Vec<Edit>>,
    pub generation: Option<i64>,
    pub uid: String,
    pub justification: Justification,
    pub managed: Option<Box<Managed>>,
    /// A person made the request, and it alters what runs.
    pub is_by_hand: bool,
    /// A controller's own doing, or a baseline.
    pub noise: bool,
    /// The other records that tell of this request, or repeat it. Their ids lead to the change.
    /// The earliest decides which policy judges it, so that sending it again under a looser
    /// policy changes nothing.
    pub aliases: Vec<Id>,

    /// The request leaves the spec in force: it changed labels or annotations at most, or is the
    /// controller's own bookkeeping.
    pub metadata_only: bool,
    /// Nothing says whether this request came before or after the previous one.
    pub is_unordered: bool,
}

pub struct Ending {
    /// `Achieved`, `Failed` or `Unverified`.
    pub outcome: Outcome,
    pub gap: Gap,
    pub obstacle: String,
    pub rule: &'static str,
}

pub struct Observation {
    pub status: Arc<Value>,
    /// The generation that the status says it is about.
    pub generation: Option<i64>,
    /// The writer set only its own part, and the rest is as the resource's reporter left it.
    pub is_partial: bool,
}

impl Request {
    pub fn new(action: Action, uid: &str) -> Request {
        Request {
            action,
            desired: None,
            edits: None,
            generation: None,
            uid: uid.into(),
            justification: Justification::default(),
            managed: None,
            is_by_hand: false,
            noise: action == Action::Baseline,
            aliases: Vec::new(),

            metadata_only: false,
            is_unordered: false,
        }
    }

    /// Sets what is asked. An update gets its edits only if the state `before` it is known.
    pub fn set_desired(&mut self, before: Option<&Value>, desired: Arc<Value>) {
        if self.action != Action::Update {
            self.metadata_only = false;
            self.edits = Some(diff(None, &desired));
        } else if before.is_some() {
            let edits = diff(before, &desired);
            self.metadata_only = edits.iter().all(Edit::is_metadata);
            self.edits = Some(edits);
        }
        self.desired = Some(desired);
    }
}

impl Event {
    pub fn request(&self) -> Option<&Request> {
        match &self.kind {
            EventKind::Requested(request) => Some(request),
            _ => None,
        }
    }
}

impl Timeline<'_> {
    /// Whether a controller made and keeps the resource, with no change by anyone else.
    pub fn is_controller_managed(&self) -> bool {
        let requests = || self.events.iter().filter_map(Event::request);
        let origin_is_known =
            self.owner.is_some() || requests().any(|it| it.action == Action::Create);
        origin_is_known && requests().all(|request| request.noise)
    }
}
