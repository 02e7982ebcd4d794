//! Evidence that a relay brings, on the feeds that the sources declare.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::routing::post;
use serde::Serialize;
use utoipa::openapi::path::{OperationBuilder, ParameterBuilder, ParameterIn, Paths};
use utoipa::openapi::request_body::RequestBodyBuilder;
use utoipa::openapi::{Content, HttpMethod, Object, Ref, Required, ResponseBuilder};
use utoipa::{PartialSchema, ToSchema};
use utoipa_axum::router::OpenApiRouter;

use super::unanswered::Unanswered;
use super::write::Stop;
use crate::record::body::Gap;
use crate::record::{Draft, Entry, Resource, json, types};
use crate::server::auth::Authenticated;
use crate::server::body::{self, Body};
use crate::server::caller::{Caller, Role, noted_caller};
use crate::server::problem::Problem;
use crate::server::service::{Service, Shared};
use crate::sources::{self, Feed, Found, Sender};
use crate::text::counted;

const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(60);
/// An answer waits this long for the gaps that are due. Any left are recorded in the background.
const GAP_TIMEOUT: Duration = Duration::from_secs(1);
const MAX_CAUSES: usize = 10;
/// Of the records that one batch gives. Each member of a deleted collection repeats its event's author.
const MAX_ENTRY_BYTES: usize = 128 << 20;

#[derive(Serialize, ToSchema)]
pub struct Tally {
    added: usize,
    already_had: usize,
    /// Events that are no writes, by reason.
    #[schema(value_type = BTreeMap<String, u64>)]
    skipped: BTreeMap<&'static str, u64>,
    /// Events that could not be read. They are recorded as a coverage gap.
    unreadable: usize,
    /// Why, for the first few.
    causes: Vec<String>,
}

impl Tally {
    pub fn new(added: usize, total: usize, found: Found) -> Tally {
        Tally {
            added,
            already_had: total - added,
            skipped: found.skipped,
            unreadable: found.unreadable.len(),
            causes: found.unreadable.into_iter().take(MAX_CAUSES).collect(),
        }
    }
}

struct Batch {
    /// The entries of the events, and after them any gap or heartbeat.
    entries: Vec<Entry>,
    event_count: usize,
    found: Found,
}

pub fn routes() -> OpenApiRouter<Shared> {
    let mut router = OpenApiRouter::default();
    for feed in sources::ALL.iter().flat_map(|source| source.feeds()) {
        let handler = move |State(service), caller, Path(source), request| async move {
            let recorded = record(feed, service, caller, source, request).await;
            recorded.map(Json).map_err(|mut problem| {
                if feed.fails_only_with_500 && problem.status.is_server_error() {
                    problem.status = StatusCode::INTERNAL_SERVER_ERROR;
                }
                problem
            })
        };
        let schemas = vec![(Tally::name().into(), Tally::schema())];
        router = router.routes((schemas, openapi(feed), post(handler)));
    }
    router
}

fn openapi(feed: &Feed) -> Paths {
    let source = ParameterBuilder::new()
        .name("source")
        .parameter_in(ParameterIn::Path)
        .required(Required::True)
        .description(Some(feed.source_description))
        .schema(Some(String::schema()));
    let mut batch = Content::new(Some(Object::new()));
    batch.example = Some((feed.example)());
    let body = RequestBodyBuilder::new()
        .content("application/json", batch)
        .required(Some(Required::True));
    let tally = Content::new(Some(Ref::from_schema_name(Tally::name())));
    let recorded = ResponseBuilder::new().description("Recorded");
    let operation = OperationBuilder::new()
        .tag("write")
        .operation_id(Some(feed.operation_id))
        .summary(Some(feed.summary))
        .description(Some(feed.description))
        .parameter(source)
        .request_body(Some(body.build()))
        .response("200", recorded.content("application/json", tally));
    let mut paths = Paths::new();
    paths.add_path_operation(feed.route.path, vec![HttpMethod::Post], operation);
    paths
}

async fn record(
    feed: &'static Feed,
    service: Shared,
    signed_in: Result<Authenticated, Problem>,
    source: String,
    request: Request,
) -> Result<Tally, Problem> {
    let caller = match signed_in {
        Ok(Authenticated(caller)) => caller,
        Err(problem) => {
            // On a damaged ledger even a rightful relay is turned away.
            if problem.status.is_server_error()
                && Resource::check_name("source", &source).is_ok()
                && noted_caller(request.extensions())
                    .is_some_and(|it| may_relay(&it, &source).is_ok())
            {
                Unanswered::new(&service.losses, feed, &source).refused(problem.status);
            }
            return Err(problem);
        }
    };
    Resource::check_name("source", &source).map_err(Problem::bad_request)?;
    if source.is_empty() {
        return Err(Problem::bad_request("the path names no source"));
    }
    if let Err(cause) = may_relay(&caller, &source) {
        let resource = Resource {
            source,
            ..Resource::default()
        };
        let refused = Stop::refused(&resource, feed.item, cause);
        return Err(refused.answer(&service, &caller).await);
    }
    let mut unanswered = Unanswered::new(&service.losses, feed, &source);
    let answer = record_batch(
        feed,
        &service,
        caller,
        source.clone(),
        request,
        &mut unanswered,
    )
    .await;
    match &answer {
        Ok(_) => unanswered.accepted(),
        Err(problem) => unanswered.refused(problem.status),
    }
    let _ = tokio::time::timeout(GAP_TIMEOUT, service.record_gaps(service.losses.due())).await;
    answer
}

fn may_relay(caller: &Caller, source: &str) -> Result<(), String> {
    caller.require(Role::Relay)?;
    caller.require_source(source)
}

fn may_write(caller: &Caller, draft: &Draft) -> Result<(), String> {
    match draft.record_type {
        types::REFRESH => caller.require_namespace(json::text(&draft.body["namespace"])),
        types::COMMIT | types::BRANCH | types::PULL_REQUEST | types::REVIEW
            if caller.is_limited() =>
        {
            Err(format!(
                "{caller} is limited to sources or namespaces, and a repository may reach beyond them"
            ))
        }
        // Gaps, heartbeats and the like are about the feed, and have no namespace.
        record_type if draft.resource.source.is_empty() || record_type == types::HEARTBEAT => {
            Ok(())
        }
        _ => caller.require_scope(&draft.resource),
    }
}

async fn record_batch(
    feed: &'static Feed,
    service: &Shared,
    caller: Arc<Caller>,
    source: String,
    request: Request,
    unanswered: &mut Unanswered<'_>,
) -> Result<Tally, Problem> {
    let body = Body::read(request, body::MAX_AUDIT_BYTES, &service.body_budget).await?;
    let relay = caller.clone();
    let prepare = move |service: &Service, text: &str| prepare(feed, service, &relay, source, text);
    let (prepared, _body) = service.parse(body, prepare).await?;
    let batch = match prepared {
        Ok(batch) => batch,
        Err(stop) => return Err(stop.answer(service, &caller).await),
    };
    unanswered.holds(&batch.entries[..batch.event_count], batch.found.heard);
    let mut added = 0;
    if !batch.entries.is_empty() {
        let receipts = service.append(batch.entries).await?;
        let of_events = receipts.iter().take(batch.event_count);
        added = of_events.filter(|receipt| receipt.added).count();
    }
    let unreadable = batch.found.unreadable.len();
    let metrics = &service.metrics;
    metrics.count_skipped("unreadable", unreadable as u64);
    for (reason, count) in &batch.found.skipped {
        metrics.count_skipped(reason, *count);
    }
    Ok(Tally::new(added, batch.event_count, batch.found))
}

fn prepare(
    feed: &Feed,
    service: &Service,
    caller: &Caller,
    source: String,
    text: &str,
) -> Result<Batch, Stop> {
    let mut sender = Sender::new(caller.delivery());
    sender.source.clone_from(&source);
    sender.may_state_authors = true;
    let (mut entries, found) = read_items(feed, service, caller, &sender, text)?;
    let event_count = entries.len();
    let (from, until) = found.heard.unzip();
    let seal = |draft| service.seal(draft).map_err(Problem::from);
    if let Some(first) = found.unreadable.first() {
        let lost = counted(found.unreadable.len() as u64, feed.item);
        let gap = Gap {
            source,
            from,
            until,
            cause: format!("{lost} could not be read ({first})"),
            ..Gap::default()
        };
        entries.push(seal(sender.draft(types::GAP, until, gap))?);
    } else if event_count == 0
        && let Some(until) = until
        && service
            .throttle
            .allows("heartbeat", &source, 1, HEARTBEAT_INTERVAL)
    {
        // Time runs only as far as a source has given evidence, and a quiet source still gives some.
        entries.push(seal(sender.heartbeat(until, String::new()))?);
    }
    Ok(Batch {
        entries,
        event_count,
        found,
    })
}

/// Each item is sealed before the next is read, as parsed JSON may take a hundred times the memory of its text.
fn read_items(
    feed: &Feed,
    service: &Service,
    caller: &Caller,
    sender: &Sender,
    text: &str,
) -> Result<(Vec<Entry>, Found), Stop> {
    let Some(items) = (feed.split)(text).map_err(Problem::bad_request)? else {
        let limit = counted(Feed::MAX_ITEMS as u64, feed.item);
        return Err(
            Problem::too_large(format!("the body has more than the limit of {limit}")).into(),
        );
    };
    let mut found = Found::default();
    let mut entries = Vec::new();
    let mut entry_bytes = 0;
    for (item, number) in items.into_iter().zip(1..) {
        if let Err(cause) = (feed.read)(item, sender, &mut found) {
            found
                .unreadable
                .push(format!("{} {number}: {cause}", feed.place));
        }
        for draft in &found.drafts {
            may_write(caller, draft)
                .map_err(|cause| Stop::refused(&draft.resource, feed.item, cause))?;
        }
        for entry in found.seal(|draft| service.seal(draft)) {
            entry_bytes += entry.size_bytes();
            entries.push(entry);
        }
        if entry_bytes > MAX_ENTRY_BYTES {
            let limit = MAX_ENTRY_BYTES >> 20;
            let cause = format!("the body's records are larger than the limit of {limit} MiB");
            return Err(Problem::too_large(cause).into());
        }
    }
    Ok((entries, found))
}
