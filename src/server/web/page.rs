//! What all pages share: the frame around them, the page for an error, and links.

use askama::Template;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use chrono_tz::Tz;

use crate::Error;
use crate::history::Subject;
use crate::record::{Span, Time};
use crate::report::render::display::resource;
use crate::report::render::local_time;
use crate::server::caller::Caller;

use crate::server::problem::Problem;

#[derive(Template)]
#[template(path = "web/frame.html")]
pub struct Page {
    pub title: String,
    /// The address in the menu that the page belongs under.
    pub section: &'static str,
    /// The caller's name and limits.
    pub viewer: Option<(String, String)>,
    pub footer: String,
    pub status: StatusCode,
    /// Ready HTML.
    body: String,
}

impl Page {
    pub fn new(title: impl Into<String>, body: &impl Template) -> Page {
        Page {
            title: title.into(),
            section: "",
            viewer: None,
            footer: String::new(),
            status: StatusCode::OK,
            body: body.to_string(),
        }
    }

    pub fn under(mut self, section: &'static str, caller: &Caller) -> Page {
        let limits = [
            ("source", caller.source_limit()),
            ("namespace", caller.namespace_limit()),
        ];
        let limits: Vec<String> = limits
            .iter()
            .filter_map(|(what, only)| Some(format!("{what} {}", (*only)?.join(", "))))
            .collect();
        self.section = section;
        self.viewer = Some((caller.name.clone(), limits.join("; ")));
        self
    }

    /// Says how much of the ledger the page rests on.
    pub fn resting_on(mut self, size: u64) -> Page {
        self.footer = format!("Judged on records 1 to {size}.");
        self
    }
}

impl IntoResponse for Page {
    fn into_response(self) -> Response {
        (self.status, Html(self.to_string())).into_response()
    }
}

/// A problem, shown as a page.
#[derive(Template)]
#[template(path = "web/error.html")]
pub struct ErrorPage(Problem);

impl From<Problem> for ErrorPage {
    fn from(problem: Problem) -> ErrorPage {
        ErrorPage(problem)
    }
}

impl From<Error> for ErrorPage {
    fn from(error: Error) -> ErrorPage {
        ErrorPage(error.into())
    }
}

impl IntoResponse for ErrorPage {
    fn into_response(self) -> Response {
        let title = self.0.status.canonical_reason().unwrap_or_default();
        let mut page = Page::new(title, &self);
        page.status = self.0.status;
        let mut response = page.into_response();
        // For the log.
        response.extensions_mut().insert(self.0);
        response
    }
}

/// An error's words, as a sentence.
pub fn sentence(text: &str) -> String {
    let mut letters = text.trim_end_matches('.').chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).chain(['.']).collect()
}

/// Empty values are left out.
pub fn address<'a>(path: &str, pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let pairs: Vec<_> = pairs
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .collect();
    match serde_urlencoded::to_string(pairs).unwrap_or_default() {
        query if query.is_empty() => path.into(),
        query => format!("{path}?{query}"),
    }
}

/// Writes times and links in the zone that the visitor chose.
#[derive(Clone, Copy)]
pub struct View(pub Tz);

impl View {
    pub fn time(&self, time: &Time) -> String {
        local_time(*time, self.0)
    }

    pub fn counted(&self, count: &usize, noun: &str) -> String {
        crate::text::counted(*count as u64, noun)
    }

    pub fn name(&self, subject: &Subject) -> String {
        resource(
            &subject.source,
            &subject.kind,
            &subject.namespace,
            &subject.name,
        )
    }

    pub fn link<'a>(
        &self,
        path: &str,
        pairs: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> String {
        let zone = if self.0 == Tz::UTC { "" } else { self.0.name() };
        address(path, pairs.into_iter().chain([("tz", zone)]))
    }

    /// An address whose filters select one resource.
    pub fn about(&self, path: &str, subject: &Subject) -> String {
        let pairs = [
            ("source", &subject.source),
            ("kind", &subject.kind),
            ("namespace", &subject.namespace),
            ("name", &subject.name),
        ];
        self.link(path, pairs.map(|(field, value)| (field, value.as_str())))
    }

    pub fn change(&self, id: &str) -> String {
        self.link(&format!("/changes/{id}"), [])
    }

    pub fn of_release(&self, path: &str, id: &str) -> String {
        self.link(path, [("release", id)])
    }

    pub fn incident(&self, around: &Time) -> String {
        let margin = Span::seconds(15 * 60);
        let [from, to] = [*around - margin, *around + margin]
            .map(|time| format!("{}Z", &time.to_string()[..16]));
        self.link("/incident", [("from", from.as_str()), ("to", &to)])
    }
}
