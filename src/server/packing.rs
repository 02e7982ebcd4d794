//! Makes an evidence pack for a caller of the API or the pages.

use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;

use super::caller::Caller;
use super::problem::Problem;
use super::query::{Params, report_query};
use super::service::{Service, Shared};
use super::spool::Spool;
use crate::pack::{self, Request, Sample};

/// The parameters of a pack that are no filters.
pub const OPTIONS: [&str; 4] = ["tables_only", "compact", "sample", "seed"];
const PACKS_AT_ONCE: u32 = 10;
const PACK_EVERY: Duration = Duration::from_secs(60);

/// Records show the names of resources in every scope, so a caller with limits gets the tables alone.
pub fn request(service: &Service, params: &Params, caller: &Caller) -> Result<Request, Problem> {
    params.refuse_repeats(&OPTIONS)?;
    let filters = params
        .0
        .iter()
        .filter(|(name, _)| !OPTIONS.contains(&name.as_str()));
    let sample = match (params.number("sample")?, params.get("seed")) {
        (Some(size), Some(seed)) => Some(Sample {
            size: size as usize,
            seed: seed.into(),
        }),
        (None, None) => None,
        _ => {
            return Err(Problem::bad_request(
                "a sample needs both its size and a seed",
            ));
        }
    };
    let request = Request {
        query: report_query(filters.cloned(), caller)?,
        tables_only: params.flag("tables_only")? || caller.is_limited(),
        is_compact: params.flag("compact")?,
        sample,
        author: caller.delivery().as_author(),
        site: Some(service.site.clone()),
    };
    if request.is_compact && (request.tables_only || request.query.from.is_none()) {
        return Err(Problem::bad_request(
            "a compact pack needs the start of a period, and holds records, which a caller with limits does not get",
        ));
    }
    Ok(request)
}

pub async fn make(
    service: &Shared,
    caller: &Arc<Caller>,
    request: Request,
) -> Result<Spool, Problem> {
    service.require_undamaged()?;
    if !service
        .throttle
        .allows("pack", &caller.name, PACKS_AT_ONCE, PACK_EVERY)
    {
        let detail = format!(
            "each pack is recorded in the ledger, so a {} makes 10 at once and then one a minute",
            caller.credential
        );
        return Err(Problem::new(StatusCode::TOO_MANY_REQUESTS, detail));
    }
    let made = service.read(async move |service| {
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
    made.await
}
