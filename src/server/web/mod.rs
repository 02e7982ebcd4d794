//! The web interface: pages rendered here, with no script and nothing from outside.

mod change;
mod changes;
mod downloads;
mod fields;
mod finding;
mod findings;
mod form;
mod frame;
mod incident;
mod list;
mod login;
mod overview;
mod pack;
mod page;
mod releases;
mod remarks;
mod resource;
mod view;

use axum::Router;
use axum::extract::Request;
use axum::http::{HeaderMap, header};
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};

use super::problem::Problem;
use super::service::Shared;
use crate::report::render::html::STYLE;

const PAGE_STYLE: &str = include_str!("../../../reports/pages.css");
const ICON: &str = include_str!("../../../reports/icon.svg");

pub fn add_pages(api: Router<Shared>, service: &Shared) -> Router<Shared> {
    let asset = |media_type: &'static str, text: String| {
        let cache = (header::CACHE_CONTROL, "max-age=600");
        get(([(header::CONTENT_TYPE, media_type), cache], text))
    };
    let pages = Router::new()
        .route("/", get(overview::show))
        .route("/changes", get(changes::show))
        .route("/changes/{id}", get(change::show).post(change::show))
        .route("/findings", get(findings::show))
        .route("/findings/{id}", get(finding::show).post(finding::show))
        .route("/releases", get(releases::show))
        .route("/resource", get(resource::show))
        .route("/incident", get(incident::show))
        .route("/download/{name}", get(downloads::report))
        .route("/download/verify.html", get(downloads::verifier))
        .route("/download/askgot.pub", get(downloads::key))
        .route("/download/checkpoint.txt", get(downloads::checkpoint))
        .route("/pack", get(pack::show).post(pack::make))
        .route("/login", get(login::show).post(login::sign_in))
        .route("/login/start", get(login::go_to_provider))
        .route("/login/callback", get(login::back_from_provider))
        .route("/logout", post(login::sign_out))
        .route(
            "/style.css",
            asset("text/css; charset=utf-8", format!("{STYLE}{PAGE_STYLE}")),
        )
        .route("/icon.svg", asset("image/svg+xml", ICON.into()))
        .method_not_allowed_fallback(super::routes::wrong_method)
        .route_layer(from_fn(guard));
    api.merge(pages)
        .layer(from_fn_with_state(service.clone(), frame::frame))
}

async fn guard(request: Request, next: Next) -> Response {
    let host = request.uri().authority().map(|it| it.as_str());
    if request.method().is_safe() || is_from_our_pages(request.headers(), host) {
        return next.run(request).await;
    }
    page::ErrorPage::from(Problem::forbidden("this form was sent from another site"))
        .into_response()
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
