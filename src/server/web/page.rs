//! A page before `frame` puts the menu around it, the page for an error, and addresses.

use askama::Template;
use axum::Extension;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use super::view::View;
use crate::Error;
use crate::server::problem::Problem;

#[derive(Clone)]
pub struct Page {
    pub title: String,
    pub view: View,
    pub footer: String,
    pub status: StatusCode,
    /// Ready HTML.
    pub body: String,
}

impl Page {
    pub fn new(title: impl Into<String>, body: &impl Template) -> Page {
        Page {
            title: title.into(),
            view: View::default(),
            footer: String::new(),
            status: StatusCode::OK,
            body: body.to_string(),
        }
    }
}

impl IntoResponse for Page {
    fn into_response(self) -> Response {
        (self.status, Extension(self)).into_response()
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
        let page = Page {
            status: self.0.status,
            ..Page::new(self.0.status.canonical_reason().unwrap_or_default(), &self)
        };
        // The problem is for the log.
        (Extension(self.0), page).into_response()
    }
}

/// An error's words, as a sentence.
pub fn sentence(text: &str) -> String {
    let text = text.trim_end_matches('.');
    // A path or a parameter keeps its case.
    if text
        .split(' ')
        .next()
        .is_some_and(|it| it.contains(['.', '/', '_']))
    {
        return format!("{text}.");
    }
    let mut letters = text.chars();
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

/// Whether an address is on this site, whichever way a browser reads it.
pub fn is_here(address: &str) -> bool {
    let is_plain = address
        .bytes()
        .all(|it| it.is_ascii_graphic() && it != b'\\');
    is_plain && address.starts_with('/') && !address.starts_with("//")
}
