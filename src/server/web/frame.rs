//! Puts the menu and the warnings around every page, and answers a browser's stray requests with a page too.

use askama::Template;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};

use super::page::{ErrorPage, Page, is_here};
use super::view::View;
use crate::server::auth;
use crate::server::caller::{Caller, CallerSlot};
use crate::server::observe::as_problem;
use crate::server::problem::Problem;
use crate::server::service::Shared;

const CONTENT_POLICY: &str = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
const MENU: [(&str, &str); 6] = [
    ("/", "Overview"),
    ("/changes", "Changes"),
    ("/findings", "Findings"),
    ("/releases", "Releases"),
    ("/incident", "Incident"),
    ("/pack", "Evidence pack"),
];

#[derive(Template)]
#[template(path = "web/frame.html")]
struct Frame<'a> {
    page: &'a Page,
    viewer: Option<&'a Caller>,
    is_damaged: bool,
    /// The path of the page, and its address as of now and by the recorded policies.
    path: &'a str,
    present: String,
}

impl Frame<'_> {
    fn view(&self) -> &View {
        &self.page.view
    }

    fn is_under(&self, section: &str) -> bool {
        self.path == section || section != "/" && self.path.starts_with(section)
    }

    fn limits(&self, caller: &Caller) -> String {
        let limits = [
            ("source", caller.source_limit()),
            ("namespace", caller.namespace_limit()),
        ];
        crate::text::joined(
            limits
                .iter()
                .filter_map(|(what, only)| Some(format!("{what} {}", (*only)?.join(", ")))),
            "; ",
        )
    }
}

pub async fn frame(State(service): State<Shared>, request: Request, next: Next) -> Response {
    let accept = request.headers().get(header::ACCEPT);
    let is_browser = accept.is_some_and(|it| it.as_bytes().starts_with(b"text/html"));
    let is_api = request.uri().path().starts_with("/v1/");
    // A program gets no page from the API, so its writes are spared the copy of their headers.
    if is_api && !is_browser {
        return next.run(request).await;
    }
    let (mut head, body) = request.into_parts();
    let response = next.run(Request::from_parts(head.clone(), body)).await;
    let mut response = as_problem(response).await;
    let (path, query) = (
        head.uri.path().to_owned(),
        head.uri
            .query()
            .map_or(String::new(), |it| format!("?{it}")),
    );

    let is_page = response.extensions().get::<Page>().is_some();
    if !is_page
        && response.status() == StatusCode::NOT_FOUND
        && head.method.is_safe()
        && !is_api
        && let Some(bare) = path.strip_suffix('/').filter(|it| is_here(it))
    {
        return Redirect::permanent(&format!("{bare}{query}")).into_response();
    }
    if !is_page
        && is_browser
        && let Some(problem) = response.extensions().get::<Problem>()
    {
        let problem = match problem.status {
            StatusCode::NOT_FOUND if !is_api => {
                Problem::not_found("there is no page at this address")
            }
            _ => problem.clone(),
        };
        response = ErrorPage::from(problem).into_response();
    }
    let Some(page) = response.extensions_mut().remove::<Page>() else {
        return response;
    };

    let mut viewer = head
        .extensions
        .get::<CallerSlot>()
        .and_then(|it| it.get().cloned());
    if path.starts_with("/login") {
        viewer = None;
    } else if viewer.is_none() {
        viewer = auth::page_reader(&mut head, &service).await.ok().flatten();
    }
    let pairs: Vec<(String, String)> =
        serde_urlencoded::from_str(query.trim_start_matches('?')).unwrap_or_default();
    let of_present = pairs
        .iter()
        .filter(|(name, _)| !["at", "at_day", "stuck_after", "page"].contains(&name.as_str()));
    let frame = Frame {
        page: &page,
        viewer: viewer.as_deref(),
        is_damaged: service.damage.borrow().is_some()
            || service.monitor.state().fatal_error().is_some(),
        present: super::page::address(
            if is_here(&path) { &path } else { "/" },
            of_present.map(|(name, value)| (name.as_str(), value.as_str())),
        ),
        path: &path,
    };
    *response.body_mut() = frame.to_string().into();
    let headers = response.headers_mut();
    headers.remove(header::CONTENT_LENGTH);
    for (name, value) in [
        (header::CONTENT_TYPE, "text/html; charset=utf-8"),
        (header::CONTENT_SECURITY_POLICY, CONTENT_POLICY),
        (header::REFERRER_POLICY, "same-origin"),
    ] {
        headers.insert(name, HeaderValue::from_static(value));
    }
    response
}
