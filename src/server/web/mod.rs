//! The web interface: pages rendered here, with no script and nothing from outside.

mod change;
mod changes;
mod downloads;
mod form;
mod incident;
mod login;
mod overview;
mod page;
mod releases;
mod resource;

use axum::Router;
use axum::extract::Request;
use axum::http::{HeaderMap, HeaderValue, header};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};

use super::problem::Problem;
use super::service::Shared;
use crate::report::render::html::STYLE;

const PAGE_STYLE: &str = include_str!("../../../reports/pages.css");
const ICON: &str = include_str!("../../../reports/icon.svg");
const CONTENT_POLICY: &str = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

pub fn routes() -> Router<Shared> {
    let asset = |media_type: &'static str, text: String| {
        let cache = (header::CACHE_CONTROL, "max-age=600");
        get(([(header::CONTENT_TYPE, media_type), cache], text))
    };
    Router::new()
        .route("/", get(overview::show))
        .route("/changes", get(changes::show))
        .route("/changes/{id}", get(change::show))
        .route("/releases", get(releases::show))
        .route("/resource", get(resource::show))
        .route("/incident", get(incident::show))
        .route("/download/{name}", get(downloads::report))
        .route("/pack", post(downloads::pack))
        .route("/login", get(login::show).post(login::sign_in))
        .route("/logout", post(login::sign_out))
        .route(
            "/style.css",
            asset("text/css; charset=utf-8", format!("{STYLE}{PAGE_STYLE}")),
        )
        .route("/icon.svg", asset("image/svg+xml", ICON.into()))
        .route_layer(from_fn(guard))
}

async fn guard(request: Request, next: Next) -> Response {
    let host = request.uri().authority().map(|it| it.as_str());
    let mut response = if request.method().is_safe() || is_from_our_pages(request.headers(), host) {
        next.run(request).await
    } else {
        page::ErrorPage::from(Problem::forbidden("this form was sent from another site"))
            .into_response()
    };
    let headers = response.headers_mut();
    headers
        .entry(header::CONTENT_SECURITY_POLICY)
        .or_insert(HeaderValue::from_static(CONTENT_POLICY));
    headers.insert(
        header::REFERRER_POLICY,
        HeaderValue::from_static("same-origin"),
    );
    response
}

/// Every browser sends one of these headers with a form. A client that sends neither holds nobody else's cookie.
fn is_from_our_pages(headers: &HeaderMap, host: Option<&str>) -> bool {
    let text = |name: &str| {
        headers
            .get(name)
            .map(|value| value.to_str().unwrap_or_default())
    };
    match (text("sec-fetch-site"), text("origin")) {
        (Some(site), _) => site == "same-origin",
        (None, Some(origin)) => origin
            .split_once("://")
            .is_some_and(|(_, theirs)| Some(theirs) == host.or(text("host"))),
        (None, None) => true,
    }
}
