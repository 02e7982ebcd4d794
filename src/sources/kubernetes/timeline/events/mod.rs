//! Goes through each lifetime's versions in order, and turns the differences into events.
//!
//! Of each version, `spec` tells what was asked, `status` what was reported, and `deletion` whether the object is
//! going. `refusals` adds the requests that the API server turned down.

mod deletion;
mod refusals;
mod spec;
mod status;

use std::ops::Range;
use std::sync::Arc;

use serde_json::Value;

use super::identities::is_controller_managed;
use super::kinds::KINDS;
use super::lifetimes::Lifetime;
use super::object::Object;
use super::write::{Op, SeenIn, Write};
use crate::history::Managed;
use crate::history::diff::Edit;
use crate::history::event::{Event, EventKind, Owner, Request};
use crate::history::{Action, Actor, ActorType, Subject};
use crate::record::Attribution;
use crate::sources::kubernetes::releases;

/// A resource's events, and its owner as last seen.
pub fn events(
    subject: &Subject,
    lifetimes: &[Lifetime],
    refusals: &[Write],
    is_reporter: &dyn Fn(&Write) -> bool,
) -> (Vec<Event>, Option<Owner>) {
    let mut events = Vec::new();
    let mut owner = None;
    for (index, lifetime) in lifetimes.iter().enumerate() {
        let mut builder = EventBuilder {
            subject,
            is_reporter,
            refusals,
            lifetime,
            events: Vec::new(),
            state: ObjectState::default(),
        };
        for writes in &lifetime.versions {
            builder.take_version(writes);
        }
        if !builder.state.gone
            && let Some(next) = lifetimes.get(index + 1)
        {
            builder.end_unseen(&next.versions[0][0]);
        }
        owner = builder.state.owner.or(owner);
        events.append(&mut builder.events);
    }
    (refusals::merge(events, refusals), owner)
}

/// What the versions so far have shown of the object.
#[derive(Default)]
struct ObjectState<'a> {
    /// The last whole object.
    object: Option<&'a Object<'a>>,
    last_write: Option<&'a Write<'a>>,
    desired: Option<Arc<Value>>,
    /// Whether a partial write has changed `desired` since `object`.
    desired_is_patched: bool,
    generation: Option<i64>,
    /// The generations whose specs were never seen, in order.
    skipped: Vec<Range<i64>>,
    /// The places in `events` of the requests whose content the next whole object will show.
    awaiting_content: Vec<usize>,
    /// The status as its reporter last wrote it.
    trusted_status: &'a str,
    /// The status fields that a non-reporter has set since `trusted_status`.
    forged: Vec<(String, Value)>,
    /// A status was written with no body since `object`.
    status_was_unseen: bool,
    /// The last write of a status was a non-reporter's, and had no body.
    unseen_status_is_foreign: bool,
    owner: Option<Owner>,
    creator: Option<&'a str>,
    deleting: bool,
    gone: bool,
}

/// Builds the events of one lifetime.
struct EventBuilder<'a> {
    subject: &'a Subject,
    is_reporter: &'a dyn Fn(&Write) -> bool,
    refusals: &'a [Write<'a>],
    lifetime: &'a Lifetime<'a>,
    events: Vec<Event>,
    state: ObjectState<'a>,
}

impl<'a> EventBuilder<'a> {
    /// Takes the writes that show one version.
    fn take_version(&mut self, writes: &'a [Write<'a>]) {
        if self.state.gone {
            return;
        }
        let first = &writes[0];
        let objects = || {
            writes
                .iter()
                .filter_map(|it| Some((it, it.object.as_ref()?)))
        };
        if let Some((_, object)) = objects().find(|(_, it)| it.scaled_to().is_none()) {
            self.state.owner = object.owner();
        }
        let authors = possible_authors(writes);
        if let [create] = authors[..]
            && create.op == Op::Create
            && create.seen_in == SeenIn::Log
        {
            self.state.creator = Some(&create.actor.name);
        }
        if let Some((shown_by, object)) = objects().find(|(_, it)| it.is_whole()) {
            self.note_blind_time(shown_by, object);
            self.take_spec(shown_by, object, &authors);
            self.take_status(writes, shown_by, object);
            self.state.object = Some(object);
        } else if !authors.is_empty() {
            self.take_partial_spec(&authors);
        } else if first.op == Op::Status || first.is_erased() && first.seen_in != SeenIn::Log {
            self.take_unseen_status(first);
        }
        for write in writes {
            self.take_deletion(write);
        }
        self.state.last_write = Some(first);
    }

    fn push_as(&mut self, actor: Actor, write: &Write, kind: EventKind) {
        self.events.push(Event {
            evidence: write.evidence,
            actor,
            kind,
        });
    }

    fn push(&mut self, write: &Write, kind: EventKind) {
        self.push_as(write.actor.clone(), write, kind);
    }

    fn push_anonymous(&mut self, write: &Write, kind: EventKind) {
        self.push_as(Actor::unknown(), write, kind);
    }

    /// Adds a request by the first of `authors`. The rest are its alternatives, and their ids resolve to it.
    fn push_request(&mut self, authors: &[&Write], mut request: Request) {
        let write = authors[0];
        let mut actor = write.actor.clone();
        let mut ids = write.aliases.clone();
        for other in &authors[1..] {
            if other.actor.name != actor.name {
                actor.alternatives.push(other.actor.name.clone());
            }
            ids.extend(other.aliases.iter().chain([&other.evidence.id]));
        }
        request.aliases = ids;
        self.name_manager(write, &mut request);
        self.push_as(actor, write, EventKind::Requested(request));
    }

    /// Says which tool manages the object, and whether the request goes around it.
    fn name_manager(&self, write: &Write, request: &mut Request) {
        if request.noise || self.state.owner.is_some() {
            return;
        }
        let desired = request.desired.as_deref().or(self.state.desired.as_deref());
        if releases::is_release_record(self.subject, desired) {
            request.noise = true;
            return;
        }
        let actor = &write.actor;
        let managed = match (desired, &write.object) {
            (Some(desired), _) => releases::managed(self.subject, &desired["metadata"], actor),
            (None, Some(object)) if object.is_whole() => {
                releases::managed(self.subject, &object.metadata, actor)
            }
            // Only who wrote, and when, can place a write that was logged without its object.
            (None, _) => Some(Managed::default()),
        };
        request.managed = managed.map(Box::new);
        let is_prompt = |edit: &Edit| {
            let mut keys = edit.path.keys();
            [keys.next(), keys.next_back()]
                .iter()
                .flatten()
                .any(|key| KINDS.prompts.iter().any(|it| it == key))
        };
        let only_prompts = request.action == Action::Update
            && request
                .edits
                .as_ref()
                .is_some_and(|it| it.iter().all(is_prompt));
        let is_person = actor.actor_type == ActorType::Person
            || actor.attribution == Attribution::Inferred && actor.name.starts_with("kubectl");
        request.is_by_hand = is_person && !only_prompts;
        if is_person && only_prompts {
            request.managed.take_if(|it| it.is_reconciled);
        }
    }

    fn request(&self, action: Action, write: &Write) -> Request {
        Request {
            noise: self.is_controller_managed(action, write),
            ..Request::new(action, self.lifetime.uid)
        }
    }

    /// Whether the resource's own controller wrote this, and left the spec alone: labels, annotations
    /// and fields such as Argo CD's `operation` are then its bookkeeping.
    fn is_controllers_write(&self, write: &Write, object: &Object) -> bool {
        let Some(last) = self.state.object else {
            return false;
        };
        if !object.has_same_spec(last) {
            return false;
        }
        // Without a status subresource, one write sets both, and that raises the generation.
        let sets_status =
            object.status_text() != last.status_text() && object.generation() != last.generation();
        if write.seen_in != SeenIn::Log {
            return write.seen_in == SeenIn::Watch && write.status_trusted && sets_status;
        }
        if write.actor.actor_type != ActorType::Service || !(self.is_reporter)(write) {
            return false;
        }
        let writes_status = |it: &Write| it.op == Op::Status && it.actor.name == write.actor.name;
        let wrote_last_status = || {
            let last = self
                .events
                .iter()
                .rfind(|it| matches!(it.kind, EventKind::Observed(_)));
            last.is_some_and(|it| it.actor.name == write.actor.name)
        };
        sets_status
            || wrote_last_status()
            || self.lifetime.versions.iter().flatten().any(writes_status)
    }

    fn is_controller_managed(&self, action: Action, write: &Write) -> bool {
        let actor = &write.actor;
        let subresource = &write.request.subresource;
        if actor.attribution == Attribution::Inferred && actor.name.starts_with("kubectl") {
            return false;
        }
        if write.seen_in != SeenIn::Log {
            let comes_with_namespace = action == Action::Create
                && self.subject.kind == "ServiceAccount"
                && self.subject.name == "default";
            let is_owned = self.state.owner.is_some();
            return is_owned
                || comes_with_namespace
                || is_controller_managed(actor, subresource, false);
        }
        let is_its_controller = match (&self.state.owner, self.state.creator) {
            (None, _) => false,
            (Some(_), Some(creator)) => creator == actor.name,
            (Some(owner), None) => !KINDS.built_in_owners.contains(&owner.kind),
        };
        is_controller_managed(actor, subresource, is_its_controller)
    }
}

/// The requests that may have made a version, likeliest first: its create, or the spec writes that ran at the time.
fn possible_authors<'a>(writes: &'a [Write<'a>]) -> Vec<&'a Write<'a>> {
    if let Some(create) = writes.iter().find(|it| it.op == Op::Create) {
        return vec![create];
    }
    let made_at = writes[0].evidence.when;
    let is_possible = |it: &&Write| it.op == Op::Spec && it.received_at() <= made_at;
    writes.iter().filter(is_possible).collect()
}
