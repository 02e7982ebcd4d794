//! Sessions, which open the pages and never the API. A session's cookie names a token or a person, whose rights are
//! looked up on each request. Signing out is a record, so every replica learns of it.

use std::sync::Arc;
use std::time::Duration;

use axum::http::{Extensions, HeaderMap, StatusCode};
use serde::{Deserialize, Serialize};

use super::cookie::Cookie;
use super::provider::{Attempt, Person, Provider};
use crate::record::body::Admits;
use crate::record::{Bytes, Draft, Entry, Hash, types};
use crate::server::caller::{Caller, Role, note_caller};
use crate::server::problem::Problem;
use crate::server::query::Params;
use crate::server::service::{Service, own_draft};
use crate::server::tokens::Tokens;
use crate::text::shortened;

const SESSION: Cookie = Cookie {
    name: "askgot_session",
    seconds: 12 * 3600,
};
const ATTEMPT: Cookie = Cookie {
    name: "askgot_sign_in",
    seconds: 15 * 60,
};
/// Each session may end in a record.
const SESSIONS_AT_ONCE: u32 = 50;
const SESSION_EVERY: Duration = Duration::from_secs(60);

#[derive(Serialize, Deserialize)]
struct Session {
    id: Bytes<16>,
    holder: Holder,
}

#[derive(Serialize, Deserialize)]
enum Holder {
    Token(Hash),
    Person(Person),
}

impl Session {
    /// The record that ends the session. Its id is always the same.
    fn ending(&self, service: &Service) -> crate::Result<Entry> {
        service.seal(Draft {
            client_id: Some(self.id.to_string()),
            ..own_draft(types::SIGN_OUT, serde_json::Map::new())
        })
    }
}

fn person(tokens: &Tokens, person: &Person) -> Option<Arc<Caller>> {
    let fitting = tokens.rules().filter(|(_, admits)| match admits {
        Admits::Group(group) => person.groups.contains(group),
        Admits::Person(name) => name.eq_ignore_ascii_case(&person.name),
        Admits::Pipeline(_) => false,
    });
    let rules: Vec<&Caller> = fitting.map(|(grant, _)| &*grant.caller).collect();
    Caller::person(&person.name, &rules).map(Arc::new)
}

fn start(
    service: &Service,
    caller: &Caller,
    holder: Holder,
    headers: &HeaderMap,
) -> Result<String, Problem> {
    if !service
        .throttle
        .allows("session", &caller.name, SESSIONS_AT_ONCE, SESSION_EVERY)
    {
        return Err(Problem::new(
            StatusCode::TOO_MANY_REQUESTS,
            format!("{caller} has signed in too often; wait a minute"),
        ));
    }
    Ok(SESSION.set(
        service,
        headers,
        &Session {
            id: Bytes::random(),
            holder,
        },
    ))
}

/// The `Set-Cookie` value that signs in the holder of a token with the role `read`.
pub async fn start_with_token(
    service: &Service,
    token: &str,
    headers: &HeaderMap,
    extensions: &Extensions,
) -> Result<String, Problem> {
    let grant = super::find_grant(service, token).await?;
    super::admit(service, &grant)?;
    note_caller(extensions, &grant.caller);
    grant
        .caller
        .require(Role::Read)
        .map_err(Problem::forbidden)?;
    start(
        service,
        &grant.caller,
        Holder::Token(grant.token.digest),
        headers,
    )
}

fn provider(service: &Service) -> Result<&Provider, Problem> {
    service.provider.as_ref().ok_or_else(|| {
        Problem::not_found("this service has no single sign-on; sign in with a token")
    })
}

/// The provider's address for the browser, and the `Set-Cookie` value by which it is known when it comes back.
pub async fn go_to_provider(
    service: &Service,
    next: &str,
    headers: &HeaderMap,
) -> Result<(String, String), Problem> {
    let (url, attempt) = provider(service)?.begin(next).await?;
    Ok((url, ATTEMPT.set(service, headers, &attempt)))
}

/// The page that the person wanted, and the `Set-Cookie` value that signs them in.
pub async fn back_from_provider(
    service: &Service,
    params: &Params,
    headers: &HeaderMap,
    extensions: &Extensions,
) -> Result<(String, String), Problem> {
    let attempt = ATTEMPT
        .read(service, headers)
        .filter(|it: &Attempt| Some(it.state.as_str()) == params.get("state"));
    let attempt = attempt.ok_or_else(|| {
        Problem::unauthorized(
            "this sign-in took too long, or was begun in another browser; try again",
        )
    })?;
    let Some(code) = params.get("code") else {
        let why = params
            .get("error_description")
            .or(params.get("error"))
            .unwrap_or("it gave no reason");
        return Err(Problem::unauthorized(format!(
            "the identity provider did not sign you in: {}",
            shortened(why, 200)
        )));
    };
    let mut found = provider(service)?.finish(&attempt, code).await?;
    let state = service.monitor.refresh().await;
    super::require_sound(&state)?;
    let Some(caller) = person(&state.control.tokens, &found) else {
        let groups = if found.groups.is_empty() {
            "none".into()
        } else {
            found.groups.join(", ")
        };
        return Err(Problem::forbidden(format!(
            "you are signed in as {}, but no rule lets you read this ledger. Your groups: {}. Its operator adds a rule with `askgot token allow`",
            found.name,
            shortened(&groups, 500)
        )));
    };
    note_caller(extensions, &caller);
    tracing::info!(person = caller.name, "signed in");
    // A cookie has room for 4 KB, and a person may be in hundreds of groups.
    found.groups.retain(|group| {
        state
            .control
            .tokens
            .rules()
            .any(|(_, it)| matches!(it, Admits::Group(name) if name == group))
    });
    Ok((
        attempt.next,
        start(service, &caller, Holder::Person(found), headers)?,
    ))
}

/// Ends the request's session, if it has one, and gives the `Set-Cookie` value that clears it.
pub async fn end(service: &Service, headers: &HeaderMap) -> Result<String, Problem> {
    if let Some(session) = SESSION.read::<Session>(service, headers) {
        service.append(vec![session.ending(service)?]).await?;
    }
    Ok(SESSION.clear(service, headers))
}

/// `None` unless the request has a session whose holder may still read.
pub(super) async fn caller(
    service: &Service,
    headers: &HeaderMap,
) -> Result<Option<Arc<Caller>>, Problem> {
    let Some(session) = SESSION.read::<Session>(service, headers) else {
        return Ok(None);
    };
    let state = service.monitor.state();
    let caller = match &session.holder {
        Holder::Token(digest) => state
            .control
            .tokens
            .get(digest)
            .filter(|it| super::require_in_force(it).is_ok())
            .map(|it| it.caller.clone()),
        Holder::Person(it) => person(&state.control.tokens, it),
    };
    if caller.is_none() {
        return Ok(None);
    }
    super::require_sound(&state)?;
    let ending = [session.ending(service)?.id];
    let has_ended = !service
        .ledger
        .snapshot()
        .await?
        .by_id(&ending)
        .await?
        .is_empty();
    Ok(caller.filter(|_| !has_ended))
}
