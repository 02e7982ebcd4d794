//! Around every request: its metrics, and its line in the log, which holds no token and no body.

use std::time::Instant;

use axum::extract::{ConnectInfo, MatchedPath, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::caller::CallerSlot;
use super::connections::Peer;
use super::problem::Problem;
use super::service::Shared;
use super::tokens;
use crate::text::shortened;

pub async fn observe(State(service): State<Shared>, mut request: Request, next: Next) -> Response {
    let began = Instant::now();
    let slot = CallerSlot::default();
    let method = request.method().clone();
    let uri = request.uri().clone();
    let route = request.extensions().get::<MatchedPath>().cloned();
    let connection = request.extensions().get::<ConnectInfo<Peer>>();
    if let Some(connection) = connection {
        connection.begin_request(&slot);
    }
    let peer = connection.map(|it| it.address.ip());
    request.extensions_mut().insert(slot.clone());

    let mut response = as_problem(next.run(request).await).await;
    let headers = response.headers_mut();
    headers.insert(
        header::X_CONTENT_TYPE_OPTIONS,
        HeaderValue::from_static("nosniff"),
    );
    headers
        .entry(header::CACHE_CONTROL)
        .or_insert(HeaderValue::from_static("no-store"));

    let status = response.status();
    let route = route.as_ref().map_or("other", MatchedPath::as_str);
    service
        .metrics
        .count_request(route, status, began.elapsed());
    let Some(caller) = slot.get() else {
        // Anyone can cause these, so they are counted, and fill neither ledger nor log.
        if status == StatusCode::UNAUTHORIZED {
            service.metrics.anonymous_failures.inc();
        }
        return response;
    };
    // An accepted write is in the ledger.
    if method.is_safe() || status.is_client_error() || status.is_server_error() {
        // A write's query holds fields of its record, and a sign-in's a code. The cause of a 400 may name parts of its body.
        let target = match uri.path_and_query() {
            Some(whole) if method.is_safe() && !uri.path().starts_with("/login") => whole.as_str(),
            _ => uri.path(),
        };
        let cause = match status {
            StatusCode::BAD_REQUEST => None,
            _ => response.extensions().get::<Problem>(),
        };
        tracing::info!(
            token = caller.name.as_str(),
            peer = peer.map(tracing::field::display),
            %method,
            uri = %shortened(&tokens::redact(target), 500),
            status = status.as_u16(),
            millis = began.elapsed().as_millis() as u64,
            cause = cause.map(|problem| tokens::redact(&problem.detail)),
            "{}",
            if method.is_safe() { "read" } else { "write not accepted" }
        );
    }
    response
}

/// axum's own refusals, such as of a path that is not UTF-8, are plain text.
pub async fn as_problem(response: Response) -> Response {
    let plain = response
        .headers()
        .get(header::CONTENT_TYPE)
        .is_some_and(|it| it.as_bytes().starts_with(b"text/plain"));
    if !(plain && response.status().is_client_error()) {
        return response;
    }
    let status = response.status();
    let text = axum::body::to_bytes(response.into_body(), 4096)
        .await
        .unwrap_or_default();
    Problem::new(status, String::from_utf8_lossy(&text)).into_response()
}
