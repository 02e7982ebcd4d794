//! Files to save: reports, and what an auditor needs in order to check a pack.

use axum::extract::{Path, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};

use super::changes::Search;
use super::findings::Choice;
use super::form::Form;
use super::login::Visitor;
use super::page::ErrorPage;
use crate::report::render::local_time;
use crate::report::{self, Format, Query, Report, Table, changes, findings};
use crate::server::problem::Problem;
use crate::server::query::Params;
use crate::server::routes;
use crate::server::service::Shared;
use crate::server::spool::Spool;

const MAX_NAME_PART_CHARS: usize = 40;

pub fn attachment(name: &str, content: impl IntoResponse) -> Response {
    let disposition = format!("attachment; filename=\"{name}\"");
    (
        [
            (header::CONTENT_DISPOSITION, disposition.as_str()),
            (header::CONTENT_SECURITY_POLICY, "sandbox"),
        ],
        content,
    )
        .into_response()
}

/// Says what a file holds, as `askgot-pack-shop-2026-07-01-to-2026-09-30.zip` does. A part never passes for the whole.
pub fn file_name(what: &str, query: &Query, is_narrowed: bool, ending: &str) -> String {
    let day = |time| local_time(time, query.zone)[..10].to_owned();
    let mut parts = vec![
        "askgot".into(),
        what.into(),
        query.sources.join("-"),
        query.namespaces.join("-"),
    ];
    parts.extend(query.from.map(|it| {
        if query.to.is_some() {
            day(it)
        } else {
            format!("from-{}", day(it))
        }
    }));
    parts.extend(
        query
            .to
            .map(|it| format!("to-{}", query.last_day().unwrap_or(day(it)))),
    );
    parts.extend(query.at.map(|it| format!("as-of-{}", day(it))));
    parts.extend(query.is_what_if().then(|| "what-if".into()));
    parts.extend((is_narrowed || query.is_filtered()).then(|| "filtered".into()));
    let plain = |part: &String| {
        part.chars()
            .take(MAX_NAME_PART_CHARS)
            .map(|c| if c.is_ascii_alphanumeric() { c } else { '-' })
            .collect::<String>()
    };
    format!(
        "{}.{ending}",
        crate::text::joined(parts.iter().filter(|it| !it.is_empty()).map(plain), "-")
    )
}

/// Applies what only a page can choose, and says so in the table's head.
fn narrowed(table: Table, report: Report, form: &Form) -> Result<Table, Problem> {
    let mut table = match report {
        Report::Changes if !form.value("q").is_empty() => {
            let search = Search::new(form.value("q"))?;
            table.keep(|row| {
                search.finds(Search::COLUMNS.map(|name| changes::LAYOUT.cell(row, name)))
            })?
        }
        Report::Findings => {
            let choice = Choice::of(form)?;
            table.keep(|row| {
                choice.admits(
                    findings::LAYOUT.cell(row, "exception"),
                    findings::LAYOUT.cell(row, "severity"),
                )
            })?
        }
        _ => return Ok(table),
    };
    for (name, heading) in [
        ("q", "Only rows with the words"),
        ("exception", "Only with the status"),
        ("severity", "Only with the severity"),
    ] {
        table
            .about
            .extend(form.params.get(name).map(|value| (heading, value.into())));
    }
    Ok(table)
}

/// `name` is a report and a format, as in `changes.csv`.
pub async fn report(
    State(service): State<Shared>,
    Visitor(caller): Visitor,
    Path(name): Path<String>,
    params: Params,
) -> Result<Response, ErrorPage> {
    service.require_undamaged()?;
    let (what, ending) = name
        .split_once('.')
        .ok_or_else(|| Problem::not_found("name a report and a format, as in changes.csv"))?;
    let report: Report = what.parse().map_err(Problem::not_found)?;
    let format: Format = ending.parse().map_err(Problem::not_found)?;
    let form = Form::new(
        params,
        match report {
            Report::Incident => &super::incident::FORM,
            Report::Findings => &super::findings::FORM,
            _ => &super::changes::FORM,
        },
    );
    let query = form.query(&caller)?;
    if report == Report::Releases {
        report.check_filters(&query)?;
    }
    let name = file_name(
        what,
        &query,
        form.pairs().any(|it| form.layout.own.contains(&it.0)),
        ending,
    );
    let spool = service.read(async move |service| {
        let table = report::build(
            &mut service.monitor.snapshot().await?,
            report,
            &query,
            |_, _| {},
        )
        .await?;
        let table = narrowed(table, report, &form)?;
        Ok(Spool::of(async |out| report::render(table, format, out)).await?)
    });
    Ok(attachment(&name, spool.await?.answer(format.media_type())))
}

pub async fn verifier(_: Visitor) -> Response {
    attachment(
        "verify.html",
        axum::response::Html(crate::pack::VERIFIER_PAGE),
    )
}

pub async fn key(State(service): State<Shared>, _: Visitor) -> Result<Response, ErrorPage> {
    service.require_undamaged()?;
    let keys = service
        .read(async |service| Ok(service.monitor.snapshot().await?.verifier_keys().await?))
        .await?;
    Ok(attachment(
        "askgot.pub",
        keys.first().map(|it| format!("{it}\n")).unwrap_or_default(),
    ))
}

pub async fn checkpoint(State(service): State<Shared>, _: Visitor) -> Result<Response, ErrorPage> {
    service.require_undamaged()?;
    let today = crate::record::Time::now().utc().date_naive();
    Ok(attachment(
        &format!("askgot-checkpoint-{today}.txt"),
        routes::give_checkpoint(&service).await?,
    ))
}
