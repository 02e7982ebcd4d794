//! Reports and packs, as files to save.

use std::time::Duration;

use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

use super::changes::Search;
use super::form::Form;
use super::login::Visitor;
use super::page::ErrorPage;
use crate::pack::{self, Request};

use crate::report::{self, Format, Report, Table, changes};
use crate::server::problem::Problem;
use crate::server::query::Params;
use crate::server::service::Shared;
use crate::server::spool::Spool;

const PACKS_AT_ONCE: u32 = 10;
const PACK_EVERY: Duration = Duration::from_secs(60);

fn attachment(spool: Spool, media_type: &'static str, name: &str) -> Response {
    let disposition = format!("attachment; filename=\"askgot-{name}\"");
    (
        [(header::CONTENT_DISPOSITION, disposition)],
        spool.answer(media_type),
    )
        .into_response()
}

fn searched(table: Table, search: Search) -> crate::Result<Table> {
    let places =
        Search::COLUMNS.map(|name| changes::LAYOUT.index(name).expect("a column of changes"));
    table.keep(|row| search.finds(places.map(|place| row[place].as_str())))
}

/// `name` is a report and a format, as in `changes.csv`.
pub async fn report(
    State(service): State<Shared>,
    Visitor(caller): Visitor,
    Path(name): Path<String>,
    params: Params,
) -> Result<Response, ErrorPage> {
    let (report, ending) = name
        .split_once('.')
        .ok_or_else(|| Problem::not_found("name a report and a format, as in changes.csv"))?;
    let report: Report = report.parse().map_err(Problem::not_found)?;
    let format: Format = ending.parse().map_err(Problem::not_found)?;
    let form = Form::new(params, &["q"]);
    let query = if report == Report::Incident {
        form.incident_query(&caller)?
    } else {
        form.query(&caller)?
    };
    if report == Report::Releases {
        report.check_filters(&query)?;
    }
    let words = form.value("q");
    let search = (report == Report::Changes && !words.is_empty())
        .then(|| Search::new(words))
        .transpose()?;
    let spool = service.read(async move |service| {
        let mut snapshot = service.monitor.snapshot().await?;
        let mut table = report::build(&mut snapshot, report, &query, |_, _| {}).await?;
        if let Some(search) = search {
            table = searched(table, search)?;
        }
        Ok(Spool::of(async |out| report::render(table, format, out)).await?)
    });
    Ok(attachment(spool.await?, format.media_type(), &name))
}

/// Records show the names of resources in every scope, so a caller with limits gets the tables alone.
pub async fn pack(
    State(service): State<Shared>,
    Visitor(caller): Visitor,
    params: Params,
) -> Result<Response, ErrorPage> {
    let query = Form::new(params, &["q"]).query(&caller)?;
    let request = Request {
        query,
        tables_only: caller.is_limited(),
        sample: None,
        is_compact: false,
        author: caller.delivery().as_author(),
    };
    if !service
        .throttle
        .allows("pack", &caller.name, PACKS_AT_ONCE, PACK_EVERY)
    {
        let detail = format!(
            "each pack is recorded in the ledger, so a {} makes 10 at once and then one a minute",
            caller.credential
        );
        return Err(Problem::new(StatusCode::TOO_MANY_REQUESTS, detail).into());
    }
    let spool = service.read(async move |service| {
        let spooled = Spool::of(async |out| {
            let mut snapshot = service.monitor.snapshot().await?;
            let state = service.monitor.state();
            let made = pack::make(&mut snapshot, &state.keys, &request, out, |_, _, _| {}).await?;
            drop(snapshot);
            service.append(vec![service.seal(made.record)?]).await?;
            service.ledger.keep_checkpoint(&made.checkpoint).await
        });
        Ok(spooled.await?)
    });
    Ok(attachment(spool.await?, "application/zip", "pack.zip"))
}
