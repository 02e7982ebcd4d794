//! Turns a request's credentials into a `Caller`. No other part of the server knows how someone signs in.

mod cookie;
mod issuers;
mod pipeline;
mod provider;
pub mod session;

use std::sync::Arc;

use axum::extract::{FromRequestParts, MatchedPath};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};

pub use self::issuers::Issuers;
pub use self::provider::{Provider, ProviderOptions};
use super::caller::{Caller, Role, note_caller};
use super::monitor::LedgerState;
use super::problem::Problem;
use super::service::{Service, Shared};
use super::tokens::{self, Grant};
use crate::Error;
use crate::record::{Resource, Time};

/// A caller of the API. The route has yet to check the role and the scope.
pub struct Authenticated(pub Arc<Caller>);

/// A caller of the API with the role `read`. The route has yet to keep to the scope.
pub struct Reader(pub Arc<Caller>);

impl FromRequestParts<Shared> for Authenticated {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, service: &Shared) -> Result<Self, Problem> {
        let grant = bearer_grant(parts, service).await?;
        let Err(problem) = admit(service, &grant) else {
            return Ok(Authenticated(grant.caller.clone()));
        };
        if problem.status == StatusCode::UNAUTHORIZED && !parts.method.is_safe() {
            service
                .record_refusal(
                    &grant.caller,
                    Resource::default(),
                    &attempted(parts),
                    &problem.detail,
                )
                .await;
        }
        Err(problem)
    }
}

impl FromRequestParts<Shared> for Reader {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, service: &Shared) -> Result<Self, Problem> {
        let Authenticated(caller) = Authenticated::from_request_parts(parts, service).await?;
        caller.require(Role::Read).map_err(Problem::forbidden)?;
        Ok(Reader(caller))
    }
}

/// A caller of the API with the role `manage`.
pub struct Manager(pub Arc<Caller>);

impl FromRequestParts<Shared> for Manager {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, service: &Shared) -> Result<Self, Problem> {
        let Authenticated(caller) = Authenticated::from_request_parts(parts, service).await?;
        let Err(cause) = caller.require(Role::Manage) else {
            return Ok(Manager(caller));
        };
        service
            .record_refusal(&caller, Resource::default(), &attempted(parts), &cause)
            .await;
        Err(Problem::forbidden(cause))
    }
}

fn attempted(parts: &Parts) -> String {
    format!(
        "{} {}",
        parts.method,
        parts.extensions.get().map_or("", MatchedPath::as_str)
    )
}

/// The caller, even on a damaged ledger. For the metrics, which are how damage is seen.
pub async fn despite_damage(parts: &Parts, service: &Service) -> Result<Arc<Caller>, Problem> {
    let grant = bearer_grant(parts, service).await?;
    require_in_force(&grant)?;
    Ok(grant.caller.clone())
}

/// Whoever asks for a page, by bearer token or session cookie. `None` if they have yet to sign in.
pub async fn page_reader(
    parts: &mut Parts,
    service: &Shared,
) -> Result<Option<Arc<Caller>>, Problem> {
    let authorization = parts.headers.get(header::AUTHORIZATION);
    let scheme = authorization.and_then(|value| value.as_bytes().get(..6));
    if scheme.is_some_and(|scheme| scheme.eq_ignore_ascii_case(b"bearer")) {
        return Ok(Some(Reader::from_request_parts(parts, service).await?.0));
    }
    let caller = session::caller(service, &parts.headers).await?;
    Ok(caller.inspect(|it| note_caller(&parts.extensions, it)))
}

/// The grant of the request's bearer token, in force or not.
async fn bearer_grant(parts: &Parts, service: &Service) -> Result<Arc<Grant>, Problem> {
    let authorization = parts.headers.get(header::AUTHORIZATION);
    let (_, token) = authorization
        .and_then(|value| value.to_str().ok()?.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .ok_or_else(|| Problem::unauthorized("send a token, as `Authorization: Bearer TOKEN`"))?;
    let grant = if pipeline::is_signed_token(token.trim()) {
        pipeline::grant(service, token.trim()).await?
    } else {
        find_grant(service, token).await?
    };
    note_caller(&parts.extensions, &grant.caller);
    Ok(grant)
}

/// The grant of a token that the ledger knows, in force or not.
async fn find_grant(service: &Service, token: &str) -> Result<Arc<Grant>, Problem> {
    let unknown = || Problem::unauthorized("this ledger knows no such token");
    let mut state = service.monitor.state();
    let digest = tokens::digest(state.keys.digest(), token.trim()).ok_or_else(unknown)?;
    if state.control.tokens.get(&digest).is_none() || state.fatal_error().is_some() {
        state = service.monitor.refresh().await;
    }
    if let Some(grant) = state.control.tokens.get(&digest) {
        return Ok(grant.clone());
    }
    require_database(&state)?;
    Err(unknown())
}

/// A token or rule that is not known may be a new one, and a client gives up on a 401.
fn require_database(state: &LedgerState) -> Result<(), Problem> {
    match state.error {
        Some(Error::Unavailable(_)) => Err(Problem::unavailable("the database does not answer")),
        _ => Ok(()),
    }
}

fn require_sound(state: &LedgerState) -> Result<(), Problem> {
    state
        .fatal_error()
        .map_or(Ok(()), |why| Err(Problem::unavailable(why)))
}

fn require_in_force(grant: &Grant) -> Result<(), Problem> {
    match grant.lapsed(Time::now()) {
        Some(how) => Err(Problem::unauthorized(format!("{} {how}", grant.caller))),
        None => Ok(()),
    }
}

/// Fails unless the token is in force, on a ledger that can be trusted.
fn admit(service: &Service, grant: &Grant) -> Result<(), Problem> {
    require_in_force(grant)?;
    require_sound(&service.monitor.state())
}
