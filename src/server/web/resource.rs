//! One resource: requested against achieved over time, its diffs, its observations and its findings.

use askama::Template;
use axum::extract::State;

use super::form::{Form, Layout};
use super::list::{self, Paging};
use super::login::Visitor;
use super::page::{ErrorPage, Page};
use super::view::View;
use crate::history::{Action, Change, Finding, History, Moment};
use crate::record::{Span, Time};
use crate::report::Query;
use crate::report::chart::Plot;
use crate::report::incident::Surroundings;
use crate::server::problem::Problem;
use crate::server::query::Params;
use crate::server::service::Shared;
use crate::verdicts::judge;

const MAX_CHANGES: usize = 25;
const MAX_FINDINGS: usize = 25;
const MAX_OBSERVATIONS: usize = 40;
/// Trouble that was heard of this lately is drawn up to the present.
const LIVE_FOR: Span = Span::seconds(7 * 24 * 3600);

static FORM: Layout = Layout {
    path: "/resource",
    title: "Resource",
    fields: &["name", "from", "to"],
    more_fields: &["source", "namespace", "kind", "at", "tz"],
    own: &["field", "page"],
    button: "Show",
};

#[derive(Template)]
#[template(path = "web/resource.html")]
struct Resources<'a> {
    view: View,
    form: &'a Form,
    /// More than one where the filters fit several, such as two API groups with the same kind.
    resources: Vec<Resource<'a>>,
}

/// Lists are newest first.
struct Resource<'a> {
    history: &'a History,
    plot: Option<Plot>,
    changes: Vec<&'a Change>,
    findings: Vec<&'a Finding>,
    observations: Vec<&'a [Moment]>,
    paging: Paging,
    /// Where the page lacks the start of a long history: the address of what came before.
    earlier: Option<String>,
}

impl<'a> Resource<'a> {
    fn of(
        history: &'a History,
        query: &Query,
        form: &Form,
        surroundings: &Surroundings,
    ) -> Result<Resource<'a>, Problem> {
        let blind = surroundings.blind_to(&history.subject, &history.findings);
        let mut findings: Vec<_> = history
            .findings
            .iter()
            .filter(|it| query.overlaps(it.started_at, it.ended_at))
            .collect();
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.started_at));
        let by_record = history
            .moments
            .chunk_by(|a, b| (a.evidence.seq, a.is_request) == (b.evidence.seq, b.is_request));
        let observations: Vec<_> = by_record
            .rev()
            .filter(|it| !it[0].is_request && query.in_period(it[0].evidence.when))
            .collect();
        let paging = Paging::new(form, MAX_OBSERVATIONS, observations.len())?;
        let is_live = history
            .state
            .as_ref()
            .is_some_and(|it| it.outcome.is_unmet())
            && history.as_of - history.hearing.until < LIVE_FOR;
        let to = query
            .to
            .map(|to| to.min(history.as_of))
            .or(is_live.then_some(history.as_of));
        let first = history.moments.first().filter(|it| {
            query.from.is_none()
                && (!it.is_request || history.changes.first().is_some_and(|it| it.place > 0))
        });
        Ok(Resource {
            history,
            plot: Plot::of(
                history,
                query.from,
                to,
                query.zone,
                &blind,
                form.value("field"),
            ),
            changes: history
                .changes
                .iter()
                .rev()
                .filter(|change| query.in_period(change.request.when))
                .collect(),
            findings,
            observations: paging.of(observations),
            paging,
            earlier: first
                .filter(|_| history.part > 0)
                .map(|it| form.link_with("to", &it.evidence.when.to_string())),
        })
    }
}

pub async fn show(
    State(service): State<Shared>,
    Visitor(caller): Visitor,
    params: Params,
) -> Result<Page, ErrorPage> {
    list::show(&service, caller, params, &FORM, async |_, visit| {
        let query = &mut visit.query;
        if query.names.len() != 1 {
            return Err(Problem::bad_request(
                "name one resource, such as shop/orders-api",
            ));
        }
        // A link to what has no namespace names its source and kind.
        if query.namespaces.is_empty() && !query.sources.is_empty() && !query.kinds.is_empty() {
            query.namespaces.push(String::new());
        }
        let (mut histories, context) =
            judge(&mut visit.snapshot, query, Vec::<History>::new(), |_, _| {}).await?;
        histories.truncate(10);
        let Some(title) = histories.first().map(|it| visit.view.name(&it.subject)) else {
            return Err(Problem::not_found(
                format!(
                    "the ledger has no such resource, or none that you may see. {}",
                    visit.form.hints().join(" ")
                )
                .trim(),
            ));
        };
        for history in &mut histories {
            history.as_of = query.at.unwrap_or(history.as_of.max(Time::now()));
        }
        let surroundings = Surroundings::of(&context);
        let resources = histories
            .iter()
            .map(|it| Resource::of(it, query, &visit.form, &surroundings))
            .collect::<Result<_, _>>()?;
        Ok(Page::new(
            title,
            &Resources {
                view: visit.view,
                form: &visit.form,
                resources,
            },
        ))
    })
    .await
}
