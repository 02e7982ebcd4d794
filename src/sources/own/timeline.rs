//! Turns records in Askgot's own form (specs, statuses and refusals) into a timeline of events for each resource.
//!
//! `ordered` sorts a resource's records by time, corrected for the writers' clocks. `EventBuilder` then reads them in turn.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::Own;
use crate::history::diff::{Edit, Path, Segment};
use crate::history::event::{Event, EventKind, Observation, Request, Timeline};
use crate::history::{
    Action, Actor, ActorType, Context, Denial, Evidence, Interpreter, Missed, Subject,
    TimelineBuilder, status,
};
use crate::record::{Record, Span, Time, body, is_same_content, json, types};

/// Records further out of order than this are taken at their word.
const MAX_SKEW: Span = Span::seconds(15 * 60);

struct OwnRecord<'a> {
    record: &'a Record,
    evidence: Evidence,
    /// `None` if erased.
    body: Option<body::Own<&'a RawValue>>,
    status: Value,
}

const GENERATION_KEYS: [&str; 2] = ["observedGeneration", "observed_generation"];

impl OwnRecord<'_> {
    fn generation(&self) -> Option<i64> {
        let body = self.body.as_ref()?;
        let inside = || {
            GENERATION_KEYS
                .iter()
                .find_map(|key| json::integer(&self.status[key]))
        };
        if self.record.is(types::SPEC) {
            body.generation
        } else {
            body.observed_generation.or_else(inside)
        }
    }

    fn is_ending(&self) -> bool {
        self.body.as_ref().is_some_and(|body| body.deleted)
    }

    fn uid(&self) -> &str {
        &self.record.header.resource.uid
    }
}

impl Interpreter for Own {
    fn record_types(&self) -> &'static [&'static str] {
        &[types::SPEC, types::STATUS, types::REFUSAL]
    }

    fn types_not_advancing_clock(&self) -> &'static [&'static str] {
        &[types::REFUSAL]
    }

    fn timeline_builder(&self) -> Box<dyn TimelineBuilder> {
        Box::new(Own)
    }
}

impl TimelineBuilder for Own {
    fn timelines<'a>(&'a self, context: &Context, records: &[&'a Record]) -> Vec<Timeline<'a>> {
        let mut resources: BTreeMap<(&str, &str), Vec<&Record>> = BTreeMap::new();
        for record in records {
            let it = &record.header.resource;
            resources
                .entry((&it.kind, &it.group))
                .or_default()
                .push(record);
        }
        resources
            .into_values()
            .map(|records| timeline(context, records))
            .collect()
    }
}

fn timeline<'a>(context: &Context, records: Vec<&'a Record>) -> Timeline<'a> {
    let subject = Subject::of(&records[0].header.resource);
    let mut builder = EventBuilder::default();
    for item in ordered(&records) {
        builder.take(context, &subject, item);
    }
    Timeline {
        subject,
        claimed: Vec::new(),
        owner: None,
        events: builder.events,
        records,
    }
}

/// Two writers have two clocks. Within one lifetime, a spec cannot come before that of an earlier generation, nor a
/// status before the only spec of the generation that it names.
fn allow_for_clocks(items: &mut [OwnRecord]) {
    let endings: Vec<Time> = items
        .iter()
        .filter(|item| item.is_ending())
        .map(|item| item.evidence.when)
        .collect();
    let postpone = |item: &mut OwnRecord, to: Time| {
        let from = item.evidence.when;
        if from < to && to - from <= MAX_SKEW && !endings.iter().any(|at| (from..to).contains(at)) {
            item.evidence.when = to;
        }
    };
    let mut specs: BTreeMap<i64, Vec<usize>> = BTreeMap::new();
    for (place, item) in items.iter().enumerate() {
        if item.record.is(types::SPEC)
            && let Some(generation) = item.generation()
        {
            specs.entry(generation).or_default().push(place);
        }
    }
    specs.retain(|_, places| places.len() == 1);
    for ((earlier, first), (later, second)) in specs.iter().zip(specs.iter().skip(1)) {
        if earlier + 1 == *later && items[first[0]].uid() == items[second[0]].uid() {
            let asked = items[first[0]].evidence.when;
            postpone(&mut items[second[0]], asked);
        }
    }
    for place in 0..items.len() {
        if let Some(spec) = items[place]
            .generation()
            .and_then(|generation| specs.get(&generation))
        {
            let asked = items[spec[0]].evidence.when;
            postpone(&mut items[place], asked);
        }
    }
}

fn ordered<'a>(records: &[&'a Record]) -> Vec<OwnRecord<'a>> {
    let item = |record: &&'a Record| {
        let mut body: Option<body::Own<&RawValue>> = None;
        if !record.is(types::REFUSAL) {
            body = record.read_body();
        }
        let status = body
            .as_ref()
            .and_then(|body| json::parse_recorded(body.status?.get()).ok())
            .unwrap_or_default();
        OwnRecord {
            record,
            evidence: Evidence::of(record),
            body,
            status,
        }
    };
    let mut items: Vec<OwnRecord> = records.iter().map(item).collect();

    allow_for_clocks(&mut items);
    // Nothing here depends on arrival: within one instant, specs come first and statuses go from begun to ended.
    items.sort_by(|a, b| {
        let tie = |it: &OwnRecord<'a>| {
            let texts = [&it.record.body, &it.record.author]
                .map(|part| part.as_ref().map(|content| content.text.as_str()));
            let is_spec = it.record.is(types::SPEC);
            (
                !is_spec,
                if is_spec { it.generation() } else { None },
                it.evidence.at,
                it.is_ending(),
                it.generation(),
                status::finality(&it.status),
                texts,
                it.record.header.resource.uid.as_str(),
            )
        };
        a.evidence
            .when
            .cmp(&b.evidence.when)
            .then_with(|| tie(a).cmp(&tie(b)))
    });
    items
}

#[derive(Default)]
struct EventBuilder {
    events: Vec<Event>,
    /// The place in `events` of the last request.
    last_asked: Option<usize>,
    ended_uids: BTreeSet<String>,
    lifetime: Lifetime,
}

/// What is known of the resource since it was last created.
#[derive(Default)]
struct Lifetime {
    uid: String,
    exists: bool,
    deleting: bool,
    desired: Option<Arc<Value>>,
    newest_generation: Option<i64>,
    /// The generations of the specs on record.
    generations: BTreeSet<i64>,
    /// The generations that statuses name and no spec has.
    missing: BTreeSet<i64>,
    /// The generation of the last request to delete.
    deletion: Option<i64>,
}

impl EventBuilder {
    fn take(&mut self, context: &Context, subject: &Subject, mut item: OwnRecord) {
        let actor = Actor::of(item.record, |_| ActorType::Unknown);
        let mut kinds = Vec::new();
        let uid = &self.lifetime.uid;
        let is_other_uid = !item.uid().is_empty() && !uid.is_empty() && item.uid() != uid;
        if item.record.is(types::REFUSAL) {
            let denial = match item.record.read_body() {
                Some(body::Refusal { attempted, cause }) => Denial::ByRecorder { attempted, cause },
                None => Denial::Erased,
            };
            kinds.push(EventKind::Denied(denial));
        } else if item.record.is(types::SPEC) {
            if is_other_uid && self.lifetime.exists {
                self.end_lifetime();
                kinds.push(EventKind::Replaced);
            }
            if let Some(request) = self.spec(&item, &actor) {
                self.last_asked = Some(self.events.len() + kinds.len());
                kinds.push(EventKind::Requested(request));
            }
        } else if item.uid() == uid || !self.ended_uids.contains(item.uid()) {
            let by_policy = context.lets_report(subject, item.evidence.seq, &actor);
            let is_reporter = by_policy.map_or(Some(true), |may| actor.is_known().then_some(may));
            let ends_unasked = item.is_ending() && !self.lifetime.deleting;
            kinds = if is_reporter.is_none() {
                vec![EventKind::Unreadable { erased: true }]
            } else if is_reporter == Some(false) {
                vec![EventKind::Foreign(item.status.take())]
            } else if is_other_uid {
                self.missed(Missed::UnknownUid)
            } else if ends_unasked && self.is_barred(context, subject, &actor) {
                vec![EventKind::Foreign(item.status.take())]
            } else {
                self.status(&mut item)
            };
        }
        self.events.extend(kinds.into_iter().map(|kind| Event {
            evidence: item.evidence,
            actor: actor.clone(),
            kind,
        }));
    }

    /// Whether the policy bars the reporter as the author of the last change. Such a reporter cannot end a lifetime.
    fn is_barred(&self, context: &Context, subject: &Subject, reporter: &Actor) -> bool {
        let Some(event) = self.last_asked.map(|at| &self.events[at]) else {
            return false;
        };
        let EventKind::Requested(request) = &event.kind else {
            return false;
        };
        let policy = context.policies.at(event.evidence.seq);
        let settings = policy.settings(&subject.target());
        let authors = [
            event.actor.name.as_str(),
            &request.justification.on_behalf_of,
        ];
        reporter.is_known() && settings.bars(&reporter.name, authors)
    }

    fn end_lifetime(&mut self) {
        let ended = std::mem::take(&mut self.lifetime);
        if !ended.uid.is_empty() {
            self.ended_uids.insert(ended.uid);
        }
    }

    /// The request that a spec makes, or `None` if the spec repeats the last one.
    fn spec(&mut self, item: &OwnRecord, actor: &Actor) -> Option<Request> {
        let lifetime = &mut self.lifetime;
        if !item.uid().is_empty() {
            lifetime.uid = item.uid().into();
        }
        lifetime.newest_generation = item.generation();
        lifetime.generations.extend(item.generation());
        let mut request = Request::new(Action::Create, &lifetime.uid);
        request.generation = item.generation();
        if lifetime.exists {
            let is_at_once = |last: usize| self.events[last].evidence.at == item.evidence.at;
            request.action = Action::Update;
            request.is_unordered =
                request.generation.is_none() && self.last_asked.is_some_and(is_at_once);
        }
        let before = lifetime.desired.take();
        let was_deleting = std::mem::take(&mut lifetime.deleting);
        lifetime.exists = true;
        let Some(body) = &item.body else {
            return Some(request);
        };
        request.justification.ticket = body.ticket.clone();
        request.justification.reason = body.reason.clone();
        request.justification.commit = body.commit.clone();
        request.justification.on_behalf_of = body.on_behalf_of.clone();
        if body.deleted {
            lifetime.deleting = true;
            lifetime.deletion = request.generation;
            request.action = Action::Delete;
            if was_deleting {
                return self.repeat(item);
            }
            return Some(request);
        }
        if lifetime.deletion >= request.generation {
            // Generations have started again.
            lifetime.deletion = None;
        }
        let spec = body
            .spec
            .and_then(|spec| json::parse_recorded(spec.get()).ok())
            .unwrap_or_else(|| json!({}));
        let desired = Arc::new(json!({ "spec": spec }));
        lifetime.desired = Some(desired.clone());
        if before
            .as_ref()
            .is_some_and(|it| is_same_content(it, &desired))
        {
            let edits = self.new_justification(&request, actor);
            if edits.is_empty() {
                return self.repeat(item);
            }
            request.edits = Some(edits);
            request.desired = Some(desired);
            return Some(request);
        }
        let nothing = json!({});
        request.set_desired(
            before.as_deref().or(was_deleting.then_some(&nothing)),
            desired,
        );
        Some(request)
    }

    /// The same spec under a new commit or ticket is another release, which needs its own approval.
    fn new_justification(&self, request: &Request, actor: &Actor) -> Vec<Edit> {
        let last = self.last_asked.map(|index| &self.events[index]);
        let Some((last, last_actor)) = last.and_then(|it| Some((it.request()?, &it.actor))) else {
            return Vec::new();
        };
        let (old, new) = (&last.justification, &request.justification);
        let commit = |named: &String, actor: &Actor| match &actor.workload {
            Some(workload) if named.is_empty() => workload.commit.clone(),
            _ => named.clone(),
        };
        let mut edits = Vec::new();
        for (field, old, new) in [
            (
                "commit",
                &commit(&old.commit, last_actor),
                &commit(&new.commit, actor),
            ),
            ("ticket", &old.ticket, &new.ticket),
        ] {
            if !new.is_empty() && !new.eq_ignore_ascii_case(old) {
                let from = (!old.is_empty()).then(|| old.as_str().into());
                edits.push(Edit {
                    path: Path(vec![Segment::Key(field.into())]),
                    from,
                    to: Some(new.as_str().into()),
                });
            }
        }
        edits
    }

    /// Notes a spec that asks for nothing new. Its id stays as an alias, as an earlier report may have cited it.
    fn repeat(&mut self, item: &OwnRecord) -> Option<Request> {
        let event = &mut self.events[self.last_asked?];
        if let EventKind::Requested(request) = &mut event.kind {
            request.aliases.push(item.evidence.id);
        }
        None
    }

    /// A status about a spec that is not on record leaves the spec in force unknown. The gap is reported once.
    fn missed(&self, missed: Missed) -> Vec<EventKind> {
        let unreadable = EventKind::Unreadable { erased: false };
        match self.events.last().map(|event| &event.kind) {
            Some(EventKind::Unreadable { .. }) => vec![unreadable],
            _ => vec![EventKind::Missed(missed), unreadable],
        }
    }

    fn status(&mut self, item: &mut OwnRecord) -> Vec<EventKind> {
        let Some(body) = &item.body else {
            return vec![EventKind::Unreadable { erased: true }];
        };
        let lifetime = &mut self.lifetime;
        let named = item.generation();
        let expected = lifetime.deleting;
        if body.deleted || expected && status::says_gone(&item.status) {
            // The status answers a deletion after which the resource was asked for again.
            if !expected && named.is_some() && named == lifetime.deletion {
                return Vec::new();
            }
            self.end_lifetime();
            return vec![EventKind::Gone { expected }];
        }
        // A generation that is no number may mean any spec.
        let states_one = GENERATION_KEYS
            .iter()
            .any(|key| !item.status[key].is_null());
        if states_one && named.is_none() && lifetime.newest_generation.is_some() {
            return vec![EventKind::Unreadable { erased: false }];
        }
        if let (Some(named), Some(known)) = (named, lifetime.newest_generation) {
            if named > known {
                return self.missed(Missed::GenerationAhead { named, known });
            }
            if lifetime.generations.first() < Some(&named) && !lifetime.generations.contains(&named)
            {
                if !lifetime.missing.insert(named) {
                    return Vec::new();
                }
                return vec![EventKind::Missed(Missed::GenerationWithoutSpec(named))];
            }
        }
        vec![EventKind::Observed(Observation {
            status: item.status.take().into(),
            is_partial: false,
            generation: lifetime.newest_generation.and(named),
        })]
    }
}
