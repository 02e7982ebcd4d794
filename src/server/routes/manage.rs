//! Routes that govern the ledger: tokens, rules of access, and the policy.

use axum::Json;
use axum::extract::{Path, Request, State};
use serde::Serialize;
use utoipa::ToSchema;

use crate::policy::Policy;
use crate::record::{Draft, body, json, types};
use crate::server::auth::Manager;
use crate::server::body::Body;
use crate::server::caller::Caller;
use crate::server::problem::Problem;
use crate::server::query::Params;
use crate::server::service::{Service, Shared};
use crate::server::tokens::NewGrant;

const MAX_BYTES: usize = 4 << 20;

#[derive(Serialize, ToSchema)]
pub struct Recorded {
    /// The records that were added.
    seqs: Vec<u64>,
    /// A new token's secret, which is never shown again.
    #[serde(skip_serializing_if = "Option::is_none")]
    token: Option<String>,
}

async fn record(
    service: &Service,
    caller: &Caller,
    record_type: &'static str,
    bodies: Vec<impl Serialize>,
) -> Result<Recorded, Problem> {
    let seal = |body| {
        service.seal(Draft::ledger_wide(
            record_type,
            caller.delivery().as_author(),
            body,
        ))
    };
    let entries: Vec<_> = bodies.into_iter().map(seal).collect::<Result<_, _>>()?;
    let receipts = if entries.is_empty() {
        Vec::new()
    } else {
        service.append(entries).await?
    };
    // The next request finds it in force.
    service.monitor.refresh().await;
    Ok(Recorded {
        seqs: receipts.iter().map(|it| it.seq).collect(),
        token: None,
    })
}

/// Make a token, or a rule for people or pipelines
///
/// Needs the role `manage`.
#[utoipa::path(post, path = "/v1/tokens", tag = "manage", request_body = NewGrant, responses((status = 200, description = "Recorded", body = Recorded)))]
pub async fn post_token(
    State(service): State<Shared>,
    Manager(caller): Manager,
    params: Params,
    request: Request,
) -> Result<Json<Recorded>, Problem> {
    params.allow(&[])?;
    let mut body = Body::read(request, MAX_BYTES, &service.body_budget).await?;
    let new: NewGrant = serde_json::from_str(body.text()?)
        .map_err(|why| Problem::bad_request(json::explain(&why)))?;
    let state = service.monitor.refresh().await;
    let (grant, token) = state
        .control
        .tokens
        .grant(new, state.keys.digest())
        .map_err(Problem::bad_request)?;
    Ok(Json(Recorded {
        token,
        ..record(&service, &caller, types::TOKEN, vec![grant]).await?
    }))
}

/// Revoke the tokens and rules of a name
///
/// Needs the role `manage`.
#[utoipa::path(delete, path = "/v1/tokens/{name}", tag = "manage",
    params(("name" = String, Path), ("number" = Option<u64>, Query, description = "Only the one that this record made")),
    responses((status = 200, description = "Revoked", body = Recorded)))]
pub async fn delete_token(
    State(service): State<Shared>,
    Manager(caller): Manager,
    Path(name): Path<String>,
    params: Params,
) -> Result<Json<Recorded>, Problem> {
    params.allow(&["number"])?;
    let state = service.monitor.refresh().await;
    let revocations = state
        .control
        .tokens
        .revocations(&name, params.number("number")?)
        .map_err(Problem::not_found)?;
    record(&service, &caller, types::TOKEN, revocations)
        .await
        .map(Json)
}

/// Record a policy
///
/// Needs the role `manage`. It holds for what is recorded from now on.
#[utoipa::path(post, path = "/v1/policy", tag = "manage", request_body(content = String, content_type = "application/yaml", example = "stuck_after: 10m"),
    responses((status = 200, description = "Recorded", body = Recorded)))]
pub async fn post_policy(
    State(service): State<Shared>,
    Manager(caller): Manager,
    params: Params,
    request: Request,
) -> Result<Json<Recorded>, Problem> {
    params.allow(&[])?;
    let body = Body::read(request, MAX_BYTES, &service.body_budget).await?;
    let read = |_: &Service, text: &str| match text.trim() {
        "" => Err("the body is empty, and must be a policy".into()),
        _ => Policy::parse(text).map(|_| text.replace("\r\n", "\n")),
    };
    let yaml = service
        .parse(body, read)
        .await?
        .0
        .map_err(Problem::bad_request)?;
    record(
        &service,
        &caller,
        types::POLICY,
        vec![body::Policy { yaml }],
    )
    .await
    .map(Json)
}
