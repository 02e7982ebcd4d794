//! A run's records as events and releases. A run may have been imported twice, with more of its files the second time.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::json;

use super::Terraform;
use super::body::{self, KeptBy, Progress, RunState, types};
use crate::history::diff::diff;
use crate::history::event::{Ending, Event, EventKind, Request, Timeline};
use crate::history::{
    Action, Actor, ActorType, Context, Conventions, Evidence, Gap, Interpreter, Managed, Manager,
    Mark, MarkPattern, Outcome, Shortfall, Statuses, Subject, TimelineBuilder, ToolState,
};
use crate::record::{Record, json};

const RULE: &str = "apply log";
/// In the order that the records of one instant have.
const RECORD_TYPES: [&str; 6] = [
    types::DRIFT,
    types::LEFT,
    types::KEPT,
    types::CHANGE,
    types::RESULT,
    types::RUN,
];

impl Interpreter for Terraform {
    fn record_types(&self) -> &'static [&'static str] {
        &RECORD_TYPES
    }

    fn types_not_advancing_clock(&self) -> &'static [&'static str] {
        &[types::KEPT]
    }

    fn conventions(&self) -> Conventions {
        Conventions {
            statuses: Statuses::Results,
            reports_every_change: false,
            confirms_deletions: false,
            may_omit_content: true,
            reason_annotation: None,
        }
    }

    fn timeline_builder(&self) -> Box<dyn TimelineBuilder> {
        Box::new(Terraform)
    }

    fn mark_patterns(&self) -> &'static [MarkPattern] {
        &[MarkPattern {
            types: &[types::RUN],
            group: "",
            name_prefix: "",
        }]
    }

    fn release_marks(&self, record: &Record) -> Vec<Mark> {
        let Some(run) = record.read_body::<body::Run>() else {
            return Vec::new();
        };
        let id = run_of(record).to_owned();
        vec![Mark {
            manager: workspace(record, &run.program),
            revision: if run.commit.is_empty() {
                id.clone()
            } else {
                run.commit
            },
            run: id,
            is_run_reused: false,
            state: match run.state {
                RunState::Started => ToolState::Running,
                RunState::Succeeded => ToolState::Succeeded,
                RunState::Failed => ToolState::Failed(run.error),
                RunState::Cut => ToolState::Unknown,
            },
            actor: actor(record),
            on_behalf_of: run.on_behalf_of,
            delivered: Vec::new(),
        }]
    }
}

fn workspace(record: &Record, program: &str) -> Manager {
    let name = &record.header.resource.namespace;
    Manager {
        name: name.clone(),
        namespace: name.clone(),
        tool: program.into(),
    }
}

fn run_of(record: &Record) -> &str {
    &record.header.resource.uid
}

fn actor(record: &Record) -> Actor {
    Actor::of(record, |_| ActorType::Unknown)
}

fn event(record: &Record, kind: EventKind) -> Event {
    Event {
        evidence: Evidence::of(record),
        actor: actor(record),
        kind,
    }
}

impl TimelineBuilder for Terraform {
    fn timelines<'a>(&'a self, _: &Context, records: &[&'a Record]) -> Vec<Timeline<'a>> {
        let mut resources: BTreeMap<Subject, Vec<&Record>> = BTreeMap::new();
        for record in records.iter().filter(|it| !it.is(types::RUN)) {
            resources
                .entry(Subject::of(&record.header.resource))
                .or_default()
                .push(record);
        }
        let timeline = |(subject, mut records): (Subject, Vec<&'a Record>)| {
            records.sort_by_key(|it| {
                (
                    Evidence::of(it).when,
                    RECORD_TYPES.iter().position(|name| it.is(name)),
                    it.header.id,
                )
            });
            Timeline {
                subject,
                owner: None,
                events: events(&records),
                records,
                claimed: Vec::new(),
            }
        };
        resources.into_iter().map(timeline).collect()
    }
}

fn events(records: &[&Record]) -> Vec<Event> {
    let mut accounts: BTreeMap<(&str, &str), Vec<&Record>> = BTreeMap::new();
    for record in records {
        accounts
            .entry((&record.header.record_type, run_of(record)))
            .or_default()
            .push(record);
    }
    let mut events = Vec::new();
    let mut last_run = None;
    for record in records {
        let same = &accounts[&(record.header.record_type.as_str(), run_of(record))];
        match record.header.record_type.as_str() {
            types::CHANGE if record.header.id == same[0].header.id => {
                last_run = Some(run_of(record));
                events.push(request(same));
            }
            // A result says nothing of another run's request.
            types::RESULT
                if last_run == Some(run_of(record))
                    && record.header.id == deciding(same).header.id =>
            {
                let kind = record.read_body().map(|it| EventKind::Ended(ending(it)));
                events.push(event(
                    record,
                    kind.unwrap_or(EventKind::Unreadable { erased: true }),
                ));
            }
            types::DRIFT => {
                let altered = record
                    .read_body()
                    .map_or_else(|| vec!["(erased)".into()], |it: body::Drift| it.altered);
                events.push(event(record, EventKind::FoundAltered(altered)));
            }
            types::LEFT => events.push(event(record, EventKind::Gone { expected: true })),
            types::KEPT => {
                let is_planned = record
                    .read_body()
                    .is_some_and(|it: body::Kept| it.how != KeptBy::State);
                if is_planned || events.is_empty() {
                    events.extend(baseline(record, is_planned));
                }
            }
            _ => {}
        }
    }
    events
}

/// A plan has held what it moved or imported against the configuration. A state alone shows no more than a name.
fn baseline(record: &Record, is_planned: bool) -> [Event; 2] {
    let mut request = Request::new(Action::Baseline, "");
    request.edits = Some(Vec::new());
    let mut ending = Ending {
        outcome: Outcome::Achieved,
        gap: Gap::default(),
        obstacle: String::new(),
        rule: "plan",
    };
    if !is_planned {
        (ending.outcome, ending.rule) = (Outcome::Unverified, "state");
        ending.gap = Shortfall::OfKind(
            "it is in a state, and no plan has compared it with its configuration".into(),
        )
        .into();
    }
    [
        event(record, EventKind::Requested(request)),
        event(record, EventKind::Ended(ending)),
    ]
}

/// One request from all the accounts of a change. One that came with its plan leads.
fn request(accounts: &[&Record]) -> Event {
    let mut bodies: Vec<(&Record, Option<body::Change>)> =
        accounts.iter().map(|it| (*it, read_change(it))).collect();
    bodies.sort_by_key(|(_, body)| body.as_ref().map_or(2, |it| u8::from(it.after.is_none())));
    let (leading, body) = &bodies[0];
    let action = match body.as_ref().map(|it| it.action) {
        Some(body::Action::Create) => Action::Create,
        Some(body::Action::Replace) => Action::Replace,
        Some(body::Action::Delete) => Action::Delete,
        Some(body::Action::Update) | None => Action::Update,
    };
    let mut request = Request::new(action, "");
    request.managed = Some(Box::new(Managed {
        by: workspace(leading, ""),
        run: run_of(leading).into(),
        is_reconciled: false,
    }));
    if let Some(body::Change {
        before: Some(before),
        after: Some(after),
        ..
    }) = body
        && action != Action::Delete
    {
        let desired = json!({ "spec": after });
        request.edits = Some(diff(Some(&json!({ "spec": before })), &desired));
        request.desired = Some(Arc::new(desired));
    }
    let mut author = actor(leading);
    for (record, body) in &bodies {
        let name = actor(record).name;
        if !author.names().any(|it| *it == name) {
            author.alternatives.push(name);
        }
        let Some(body) = body else { continue };
        let found = &mut request.justification;
        for (field, value) in [
            (&mut found.ticket, &body.ticket),
            (&mut found.commit, &body.commit),
            (&mut found.on_behalf_of, &body.on_behalf_of),
            (&mut found.reason, &body.reason),
        ] {
            if field.is_empty() {
                field.clone_from(value);
            }
        }
    }
    request.aliases = bodies[1..]
        .iter()
        .map(|(record, _)| record.header.id)
        .collect();
    Event {
        actor: author,
        ..event(leading, EventKind::Requested(request))
    }
}

/// The values are read as users' content is, so that no key in them means anything to serde.
fn read_change(record: &Record) -> Option<body::Change> {
    let mut whole = json::parse_recorded(&record.body.as_ref()?.text).ok()?;
    let fields = whole.as_object_mut()?;
    let (before, after) = (fields.remove("before"), fields.remove("after"));
    Some(body::Change {
        before,
        after,
        ..serde_json::from_value(whole).ok()?
    })
}

/// A whole log counts for more than a cut one, bad news for more than good, and an erased account may have been either.
fn deciding<'r>(accounts: &[&'r Record]) -> &'r Record {
    let rank = |record: &&&Record| {
        let result = record.read_body::<body::Result>();
        (
            result.is_none(),
            result.map(|it| (it.run != RunState::Cut, it.progress, !it.withheld)),
        )
    };
    accounts
        .iter()
        .max_by_key(rank)
        .expect("an account is among its own")
}

fn ending(result: body::Result) -> Ending {
    let has_failed = result.run == RunState::Failed;
    let (outcome, gap) = match result.progress {
        Progress::Complete => (Outcome::Achieved, ""),
        Progress::Errored => (Outcome::Failed, "the apply reported an error for it"),
        Progress::NotBegun if has_failed => (
            Outcome::Failed,
            "never attempted, as the apply failed first",
        ),
        Progress::HalfDone if has_failed => (
            Outcome::Failed,
            "the apply failed between the two halves of the replacement",
        ),
        Progress::NotBegun => (
            Outcome::Unverified,
            "the log does not show that it was begun",
        ),
        Progress::HalfDone => (
            Outcome::Unverified,
            "the log shows only one half of the replacement",
        ),
        Progress::UnderWay => (
            Outcome::Unverified,
            "it was begun, and the log does not show its end; it may have had its effect",
        ),
        Progress::Disputed => (
            Outcome::Unverified,
            "it completed, and an error that followed may be about it",
        ),
        Progress::NotInState => (
            Outcome::Unverified,
            "the log says that it completed, and the state does not show it",
        ),
    };
    let withheld = if result.withheld {
        " (the rest is left out, as it may quote a secret)"
    } else {
        ""
    };
    Ending {
        outcome,
        gap: if gap.is_empty() {
            Gap::default()
        } else {
            Shortfall::OfKind(gap.into()).into()
        },
        obstacle: result.error + withheld,
        rule: RULE,
    }
}
