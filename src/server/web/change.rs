//! One change, from request to outcome, with its records and their proofs.

use askama::Template;
use axum::extract::{Path, State};
use axum::response::Response;

use super::finding::NO_FORM;
use super::form::Form;
use super::login::Visitor;
use super::page::{ErrorPage, Page};
use super::remarks::{Remarks, Sent};
use super::view::View;
use crate::Result;
use crate::history::{
    Action, Change, Decision, Finding, History, Note, Outcome, Subject, Test, record_id_prefix,
};
use crate::record::{Content, Hash, Record, Time, Workload};
use crate::report::chart::{Frame, Plot};
use crate::report::incident::Surroundings;
use crate::report::{Column, Query, changes};
use crate::server::problem::Problem;
use crate::server::query::Params;
use crate::server::service::Shared;
use crate::store::Snapshot;
use crate::verdicts::judge;

#[derive(Template)]
#[template(path = "web/change.html")]
struct Story<'a> {
    view: View,
    subject: &'a Subject,
    change: &'a Change,
    steps: Vec<Step<'a>>,
    plot: Option<Plot>,
    /// Its row of `report changes`, less the empty cells.
    cells: Vec<(&'static Column, String)>,
    records: Vec<Proven>,
    checkpoint: String,
    /// The request that overwrote it before it was achieved.
    replaced_by: Option<&'a Change>,
    remarks: &'a Remarks,
}

enum Step<'a> {
    Outcome(Time, Outcome),
    Finding(&'a Finding),
    Note(&'a Note),
    Decision(&'a Decision),
}

struct Proven {
    role: &'static str,
    record: Record,
    /// Whether the row hashes to the leaf that `path` leads from.
    holds: bool,
    path: Vec<Hash>,
}

impl Proven {
    async fn of(snapshot: &mut Snapshot, role: &'static str, seq: u64) -> Result<Option<Proven>> {
        let Some(record) = snapshot.by_seq(&[seq]).await?.pop() else {
            return Ok(None);
        };
        let (leaf, path) = snapshot.inclusion_proof(seq).await?;
        let holds = record.header.hash() == leaf && record.content_matches_header();
        Ok(Some(Proven {
            role,
            record,
            holds,
            path,
        }))
    }

    fn parts(&self) -> [(&'static str, String); 3] {
        let indented = |text: &str| {
            let value = serde_json::from_str::<serde_json::Value>(text);
            value
                .and_then(|value| serde_json::to_string_pretty(&value))
                .unwrap_or_else(|_| text.into())
        };
        let content = |content: &Option<Content>| {
            content
                .as_ref()
                .map_or("(erased)".into(), |it| indented(&it.text))
        };
        [
            ("Header, as hashed", self.record.header.text()),
            ("Author", content(&self.record.author)),
            ("Body", content(&self.record.body)),
        ]
    }
}

fn steps<'a>(change: &'a Change, history: &'a History) -> Vec<Step<'a>> {
    // Every change is unverified until its first status.
    let waits = |(_, outcome): &&(Time, Outcome)| {
        *outcome == Outcome::Unverified && change.outcomes.len() > 1
    };
    let outcomes = change
        .outcomes
        .iter()
        .skip(change.outcomes.iter().take(1).filter(waits).count());
    let mut steps: Vec<Step> = outcomes
        .map(|(at, outcome)| Step::Outcome(*at, *outcome))
        .collect();
    let findings = || {
        history
            .findings
            .iter()
            .filter(|finding| change.answers_to(&finding.change_id))
    };
    let mut notes: Vec<&Note> = change
        .notes
        .iter()
        .chain(findings().flat_map(|finding| &finding.notes))
        .collect();
    notes.sort_by_key(|note| note.evidence.seq);
    notes.dedup_by_key(|note| note.evidence.seq);
    steps.extend(
        findings()
            .map(Step::Finding)
            .chain(notes.into_iter().map(Step::Note)),
    );
    steps.extend(change.authorisation.decisions.iter().map(Step::Decision));
    steps.sort_by_key(Step::at);
    steps
}

impl Step<'_> {
    fn at(&self) -> Time {
        match self {
            Step::Outcome(at, _) => *at,
            Step::Finding(finding) => finding.started_at,
            Step::Note(Note { evidence, .. }) | Step::Decision(Decision { evidence, .. }) => {
                evidence.when
            }
        }
    }
}

impl Story<'_> {
    /// Each test that the policy asks for, as a question.
    fn tests(&self) -> Vec<(&'static str, Test)> {
        let it = &self.change.authorisation;
        let all = [
            ("Approved?", it.approved),
            ("By someone else?", it.independent),
            ("In time?", it.in_time),
            ("Outside a freeze?", it.outside_freeze),
        ];
        all.into_iter()
            .filter_map(|(question, test)| Some((question, test?)))
            .collect()
    }

    fn is_last(&self, at: &Time, outcome: &Outcome) -> bool {
        self.change.outcomes.last() == Some(&(*at, *outcome))
    }

    fn since_request(&self, step: &Step) -> String {
        match (self.change.request.when, step.at()) {
            (asked, at) if at < asked => format!("{} before", asked - at),
            (asked, at) => format!("after {}", at - asked),
        }
    }
}

fn facts_of(run: &Workload) -> Vec<(&'static str, &String)> {
    let all = [
        ("repository", &run.repository),
        ("commit", &run.commit),
        ("run", &run.run),
        ("started by", &run.actor),
    ];
    all.into_iter()
        .filter(|(_, value)| !value.is_empty())
        .collect()
}

fn replacement<'a>(change: &Change, history: &'a History) -> Option<&'a Change> {
    let later = || history.changes.iter().filter(|it| it.place > change.place);
    let at_its_end = later().find(|it| Some(it.request.when) == change.ended_at());
    let is_replaced = change.is_overwritten && !change.outcome().is_met()
        || matches!(change.outcome(), Outcome::Superseded | Outcome::Partial);
    let overwrites = |it: &&Change| {
        it.edits.iter().flatten().any(|edit| {
            change
                .edits
                .iter()
                .flatten()
                .any(|own| own.path == edit.path)
        })
    };
    at_its_end
        .or(later().find(overwrites))
        .filter(|_| is_replaced)
}

pub async fn show(
    State(service): State<Shared>,
    Visitor(caller): Visitor,
    Path(id): Path<String>,
    params: Params,
    Sent(sent): Sent,
) -> Result<Response, ErrorPage> {
    let mut form = Form::new(params, &NO_FORM);
    let field = form.params.take("field").unwrap_or_default();
    let (view, id) = (
        View::of(&form.query(&caller)?),
        id.trim().to_ascii_lowercase(),
    );
    let page = service.read(async move |service| {
        let missing = || {
            Problem::not_found(match view.at {
                Some(_) => "the ledger had no such change at that time, or none that you may see",
                None => "the ledger has no such change, or none that you may see",
            })
        };
        let malformed =
            || Problem::not_found("that is not a change's id, which is chg- and 20 hex digits");
        let mut snapshot = service.monitor.snapshot().await?;
        let request = snapshot
            .by_id_prefix(record_id_prefix(&id).ok_or_else(malformed)?)
            .await?;
        let resource = request
            .map(|it| it.header.resource)
            .filter(|it| caller.require_scope(it).is_ok())
            .ok_or_else(missing)?;
        let query = Query {
            sources: vec![resource.source],
            namespaces: vec![resource.namespace],
            names: vec![resource.name],
            changes: vec![id.clone()],
            ..view.query()
        };
        let (histories, context) =
            judge(&mut snapshot, &query, Vec::<History>::new(), |_, _| {}).await?;
        let mut all = histories
            .iter()
            .flat_map(|history| history.changes.iter().map(move |change| (history, change)));
        let (history, change) = all
            .find(|(_, change)| change.answers_to(&id))
            .ok_or_else(missing)?;

        let mut remarks = Remarks::new(&caller, &history.subject, &view);
        if let Some(sent) = sent
            && let Some(done) = remarks
                .record(
                    service,
                    &sent,
                    ("change", &change.id),
                    &view.change(&change.id),
                )
                .await
        {
            return Ok(done);
        }
        let mut records =
            Vec::from_iter(Proven::of(&mut snapshot, "The request", change.request.seq).await?);
        if let Some((status, _)) = change
            .status
            .as_ref()
            .filter(|(status, _)| status.seq != change.request.seq)
        {
            records.extend(
                Proven::of(
                    &mut snapshot,
                    "The status that the outcome rests on",
                    status.seq,
                )
                .await?,
            );
        }
        if let Some(altered) = records.iter().find(|it| !it.holds) {
            service.note_damage(&format!(
                "record {} is not as it was signed",
                altered.record.header.seq
            ));
        }
        let subject = &history.subject;
        let surroundings = Surroundings::of(&context);
        let end = change.ended_at().unwrap_or(context.clock(&subject.source));
        let blind = surroundings.blind_to(subject, &history.findings);
        let frame = match change.outcome() {
            Outcome::Applied => None,
            _ => Frame::around([change.request.when, end].into_iter(), view.zone),
        };
        let cells = changes::LAYOUT
            .columns
            .iter()
            .zip(changes::row(subject, change, &query));
        let story = Story {
            view,
            replaced_by: replacement(change, history),
            remarks: &remarks,
            subject,
            change,
            steps: steps(change, history),
            plot: frame.and_then(|frame| {
                Plot::of(
                    history,
                    Some(frame.from),
                    Some(frame.to),
                    view.zone,
                    &blind,
                    &field,
                )
            }),
            cells: cells
                .filter(|(column, cell)| !cell.is_empty() && column.name != "diff")
                .collect(),
            records,
            checkpoint: snapshot.checkpoint.to_string(),
        };
        Ok(remarks.page(Page::new(&change.id, &story), view))
    });
    Ok(page.await?)
}
