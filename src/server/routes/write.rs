//! Routes that record in Askgot's own form.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::schemas::{FIELDS, Fields, Records};

use crate::history::change_id;
use crate::record::body::{Remark, Step};
use crate::record::{Attribution, Draft, Entry, Resource, json, types};
use crate::report::Query;
use crate::server::auth::Authenticated;
use crate::server::body::{self, Body};
use crate::server::caller::{Caller, Role};
use crate::server::problem::Problem;
use crate::server::query::Params;
use crate::server::service::{Service, Shared};
use crate::sources::{Sender, own};

use crate::verdicts::{KnownIds, unknown_id_warning};

const MAX_RECORDS: usize = 10_000;
const WRITERS: [Role; 3] = [Role::Spec, Role::Status, Role::Approve];

/// Where a record stands in the ledger. It is durable by the time that this is sent.
#[derive(Serialize, ToSchema)]
pub struct Receipt {
    seq: u64,
    /// The record's hash, in hex.
    hash: String,
    /// The record's id in the ledger, in hex.
    id: String,
    /// False if the ledger had it already.
    added: bool,
    /// Of a spec: what reports and `askgot wait` call its change. If it alters nothing, this leads to the change before.
    #[serde(skip_serializing_if = "Option::is_none")]
    change_id: Option<String>,
    /// Of a note or an approval: that the change or finding which it names does not exist.
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Receipts {
    added: usize,
    already_had: usize,
    /// In the order in which they were sent.
    records: Vec<Receipt>,
}

/// Why a request records nothing.
pub enum Stop {
    Problem(Problem),
    /// The caller may not do this. The attempt is recorded.
    Refused {
        resource: Box<Resource>,
        attempted: String,
        cause: String,
    },
}

impl From<Problem> for Stop {
    fn from(problem: Problem) -> Stop {
        Stop::Problem(problem)
    }
}

impl Stop {
    pub fn refused(resource: &Resource, attempted: &str, cause: String) -> Stop {
        Stop::Refused {
            resource: Box::new(resource.clone()),
            attempted: attempted.into(),
            cause,
        }
    }

    pub async fn answer(self, service: &Service, caller: &Caller) -> Problem {
        match self {
            Stop::Problem(problem) => problem,
            Stop::Refused {
                resource,
                attempted,
                cause,
            } => {
                service
                    .record_refusal(caller, *resource, &attempted, &cause)
                    .await;
                Problem::forbidden(cause)
            }
        }
    }
}

/// Record what is asked of a resource
///
/// Needs the role `spec`. The body is the whole spec.
#[utoipa::path(
    put, path = "/v1/resources/{kind}/{name}/spec", tag = "write",
    params(
        ("kind" = String, Path), ("name" = String, Path), ("generation" = Option<i64>, Query),
        ("commit" = Option<String>, Query, description = "The commit that it comes from."),
        ("on_behalf_of" = Option<String>, Query, description = "The person for whom a bot asks."),
        Fields
    ),
    request_body(content = Option<Object>, content_type = "application/json", example = json!({"replicas": 4})),
    responses((status = 201, description = "Recorded", body = Receipt), (status = 200, description = "A repeat", body = Receipt))
)]
pub async fn put_spec(
    State(service): State<Shared>,
    Authenticated(caller): Authenticated,
    Path(names): Path<(String, String)>,
    params: Params,
    request: Request,
) -> Result<(StatusCode, Json<Receipt>), Problem> {
    put(types::SPEC, &service, caller, names, params, request).await
}

/// Record what a resource was seen to be
///
/// Needs the role `status`. The body is the whole status.
#[utoipa::path(
    put, path = "/v1/resources/{kind}/{name}/status", tag = "write",
    params(("kind" = String, Path), ("name" = String, Path), ("observed_generation" = Option<i64>, Query), Fields),
    request_body(content = Option<Object>, content_type = "application/json", example = json!({"readyReplicas": 4})),
    responses((status = 201, description = "Recorded", body = Receipt), (status = 200, description = "A repeat", body = Receipt))
)]
pub async fn put_status(
    State(service): State<Shared>,
    Authenticated(caller): Authenticated,
    Path(names): Path<(String, String)>,
    params: Params,
    request: Request,
) -> Result<(StatusCode, Json<Receipt>), Problem> {
    put(types::STATUS, &service, caller, names, params, request).await
}

/// Record specs, statuses, notes and approvals
///
/// One record, an array or JSON Lines: all or nothing. Each needs the role for its type.
#[utoipa::path(
    post, path = "/v1/records", tag = "write",
    request_body(content((Records = "application/json"))),
    responses((status = 201, description = "Recorded", body = Receipts), (status = 200, description = "All were repeats", body = Receipts))
)]
pub async fn post_records(
    State(service): State<Shared>,
    Authenticated(caller): Authenticated,
    params: Params,
    request: Request,
) -> Result<(StatusCode, Json<Receipts>), Problem> {
    params.allow(&[])?;
    let records = record(&service, caller, request, prepare_batch).await?;
    let added = records.iter().filter(|receipt| receipt.added).count();
    Ok((
        status(added > 0),
        Json(Receipts {
            added,
            already_had: records.len() - added,
            records,
        }),
    ))
}

/// One record is built at a time, as parsed JSON may take a hundred times the memory of its text.
fn prepare_batch(service: &Service, caller: &Caller, body: &str) -> Result<Vec<Entry>, Stop> {
    let Some(records) = own::split(body, MAX_RECORDS).map_err(Problem::bad_request)? else {
        let cause = format!("the body has more records than the limit of {MAX_RECORDS}");
        return Err(Problem::too_large(cause).into());
    };
    if records.is_empty() {
        return Err(Problem::bad_request("the body holds no record").into());
    }
    // No record is built before the size of each is known to be right.
    for (text, number) in records.iter().zip(1..) {
        json::check_values(text)
            .map_err(|cause| Problem::too_large(format!("record {number}: {cause}")))?;
    }
    let mut entries = Vec::with_capacity(records.len());
    for (text, number) in records.iter().zip(1..) {
        let place = format!("record {number}: ");
        let record =
            json::parse(text).map_err(|cause| Problem::bad_request(format!("{place}{cause}")))?;
        let place = if records.len() > 1 { &place } else { "" };
        entries.push(prepare(service, caller, record, place)?);
    }
    Ok(entries)
}

async fn put(
    record_type: &'static str,
    service: &Shared,
    caller: Arc<Caller>,
    (kind, name): (String, String),
    params: Params,
    request: Request,
) -> Result<(StatusCode, Json<Receipt>), Problem> {
    params.allow(&FIELDS)?;
    let named = [
        ("type".into(), record_type.into()),
        ("kind".into(), kind),
        ("name".into(), name),
    ];
    let mut fields: Map<String, Value> = params
        .0
        .into_iter()
        .chain(named)
        .map(|(key, it)| (key, it.into()))
        .collect();
    let mut receipts = record(service, caller, request, move |service, caller, text| {
        if !text.trim().is_empty() {
            json::check_values(text)
                .map_err(|cause| Problem::too_large(format!("the body: {cause}")))?;
            let content = json::parse(text)
                .map_err(|cause| Problem::bad_request(format!("the body: {cause}")))?;
            fields.insert(record_type.into(), content);
        }
        Ok(vec![prepare(service, caller, fields.into(), "")?])
    })
    .await?;
    let receipt = receipts
        .pop()
        .ok_or_else(|| Problem::unavailable("the writer gave no receipt"))?;
    Ok((status(receipt.added), Json(receipt)))
}

fn status(added: bool) -> StatusCode {
    if added {
        StatusCode::CREATED
    } else {
        StatusCode::OK
    }
}

async fn record(
    service: &Shared,
    caller: Arc<Caller>,
    request: Request,
    read: impl FnOnce(&Service, &Caller, &str) -> Result<Vec<Entry>, Stop> + Send + 'static,
) -> Result<Vec<Receipt>, Problem> {
    let body = Body::read(request, body::MAX_BYTES, &service.body_budget).await?;
    let writer = caller.clone();
    let (prepared, _body) = service
        .parse(body, move |service, text| read(service, &writer, text))
        .await?;
    let checked = match prepared {
        Ok(entries) => check_named_ids(service, &caller, entries).await,
        Err(stop) => Err(stop),
    };
    let (entries, warnings) = match checked {
        Ok(checked) => checked,
        Err(stop) => return Err(stop.answer(service, &caller).await),
    };
    let specs: Vec<bool> = entries
        .iter()
        .map(|entry| entry.record_type == types::SPEC)
        .collect();
    let stored = service.append(entries).await?.into_iter().zip(specs);
    let receipts = stored
        .zip(warnings)
        .map(|((stored, is_spec), warning)| Receipt {
            seq: stored.seq,
            hash: stored.hash.to_string(),
            id: stored.id.to_string(),
            added: stored.added,
            change_id: is_spec.then(|| change_id(stored.id)),
            warning,
        });
    Ok(receipts.collect())
}

/// Records a note or an approval from a page, which has shown that the caller may see what it names.
pub async fn record_remark(
    service: &Service,
    caller: &Caller,
    remark: Value,
) -> Result<(), Problem> {
    match prepare(service, caller, remark, "") {
        Ok(entry) => Ok(service.append(vec![entry]).await.map(drop)?),
        Err(stop) => Err(stop.answer(service, caller).await),
    }
}

/// `place` goes before the cause of an error.
fn prepare(service: &Service, caller: &Caller, record: Value, place: &str) -> Result<Entry, Stop> {
    // Another author is read and then refused, so that the attempt is recorded with its resource.
    let sender = Sender {
        may_state_authors: true,
        ..Sender::new(caller.delivery())
    };
    let placed = |cause: String| format!("{place}{cause}");
    let mut draft =
        own::draft(record, &sender).map_err(|cause| Problem::bad_request(placed(cause)))?;
    // An auditor's comment must not pass for the answer to a finding.
    let only_comments = !WRITERS.into_iter().any(|role| caller.has(role));
    if only_comments && draft.body.get("finding").is_some() && draft.body.get("step").is_none() {
        draft.body["step"] = Step::Asked.to_string().into();
    }
    authorise(caller, &draft)
        .map_err(|cause| Stop::refused(&draft.resource, draft.record_type, placed(cause)))?;
    // Its names have been checked, so only its size can be wrong.
    let entry = service.seal(draft);
    Ok(entry.map_err(|error| Problem::too_large(placed(error.to_string())))?)
}

/// Gives a warning for each entry that names an id which does not exist. Notes and approvals name no resource, so a
/// caller's limits apply to the change or finding that they name.
async fn check_named_ids(
    service: &Shared,
    caller: &Arc<Caller>,
    entries: Vec<Entry>,
) -> Result<(Vec<Entry>, Vec<Option<String>>), Stop> {
    let refused = |caller: &Caller, entry: &Entry, why: &str| {
        let cause = format!("{caller} is limited to sources or namespaces, and {why}");
        Stop::refused(&Resource::default(), &entry.record_type, cause)
    };
    let mut warnings = vec![None; entries.len()];
    let mut remarks = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        if !entry.resource.source.is_empty() {
            continue;
        }
        let remark: Remark = serde_json::from_str(&entry.body.text).unwrap_or_default();
        if caller.is_limited() && !remark.ticket.is_empty() && !remark.decision.is_empty() {
            let why = "a `ticket` may reach beyond them; approve a `change`";
            return Err(refused(caller, entry, why));
        }
        if remark.names_an_id() {
            remarks.push((index, remark));
        }
    }
    if remarks.is_empty() {
        return Ok((entries, warnings));
    }
    let caller = caller.clone();
    let checked = service.read(async move |service| {
        let mut snapshot = service.monitor.snapshot().await?;
        let mut scope = Query::default();
        scope.limit_to(&caller.sources, &caller.namespaces);
        let mut ids = KnownIds::within(scope);
        for (index, remark) in remarks {
            let Some(field) = ids.unknown_in(&mut snapshot, &remark).await? else {
                continue;
            };
            if caller.is_limited() {
                let why = format!("they hold no such `{field}`");
                return Ok(Err(refused(&caller, &entries[index], &why)));
            }
            warnings[index] = Some(unknown_id_warning(field));
        }
        Ok(Ok((entries, warnings)))
    });
    checked.await?
}

fn authorise(caller: &Caller, draft: &Draft) -> Result<(), String> {
    let role = match draft.record_type {
        types::SPEC => Some(Role::Spec),
        types::STATUS => Some(Role::Status),
        types::APPROVAL => Some(Role::Approve),
        _ => None,
    };

    if let Some(role) = role {
        caller.require(role)?;
    } else if !caller.has(Role::Comment) && !WRITERS.into_iter().any(|role| caller.has(role)) {
        return Err(format!(
            "a note needs the role `spec`, `status`, `approve` or `comment`, which `{}` lacks",
            caller.name
        ));
    }
    if matches!(role, Some(Role::Spec | Role::Status)) {
        caller.require_scope(&draft.resource)?;
    }
    if draft.author.attribution != Attribution::Authenticated {
        caller
            .require(Role::Relay)
            .map_err(|lacks| format!("{lacks}, so it cannot state another `author`"))?;
    }
    Ok(())
}
