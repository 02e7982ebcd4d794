//! The list of findings, newest first.

use askama::Template;
use axum::extract::State;

use super::fields;
use super::form::{Form, Layout};
use super::list::{self, Cells, Paging};
use super::login::Visitor;
use super::page::{ErrorPage, Page};
use super::view::View;
use crate::record::body::Step;
use crate::report::Report;
use crate::server::problem::Problem;
use crate::server::query::Params;
use crate::server::service::Shared;

pub static FORM: Layout = Layout {
    path: "/findings",
    title: "Findings",
    fields: &[
        "from",
        "to",
        "exception",
        "finding",
        "severity",
        "namespace",
    ],
    more_fields: &["source", "kind", "name", "author", "ticket", "at", "tz"],
    own: &["exception", "severity", "page"],
    button: "Filter",
};

#[derive(Template)]
#[template(path = "web/findings.html")]
struct Findings<'a> {
    view: View,
    form: &'a Form,
    rows: Vec<Cells>,
    paging: Paging,
}

/// The filters that only this page has.
#[derive(Clone)]
pub struct Choice {
    exception: String,
    severity: String,
}

impl Choice {
    pub fn of(form: &Form) -> Result<Choice, Problem> {
        let read = |name: &str| match form.value(name) {
            value if fields::is_choice(name, value) => Ok(value.to_owned()),
            _ => Err(Problem::bad_request(format!(
                "choose the `{name}` from its list"
            ))),
        };
        Ok(Choice {
            exception: read("exception")?,
            severity: read("severity")?,
        })
    }

    pub fn admits(&self, exception: &str, severity: &str) -> bool {
        let is_at_step = ["", exception].contains(&self.exception.as_str())
            || self.exception == "open" && is_open(exception);
        is_at_step && ["", severity].contains(&self.severity.as_str())
    }
}

/// A question leaves a finding open.
pub fn is_open(exception: &str) -> bool {
    matches!(exception.parse(), Ok(Step::Asked) | Err(_))
}

pub async fn show(
    State(service): State<Shared>,
    Visitor(caller): Visitor,
    params: Params,
) -> Result<Page, ErrorPage> {
    list::show(&service, caller, params, &FORM, async |_, visit| {
        Report::Findings.check_filters(&visit.query)?;
        let choice = Choice::of(&visit.form)?;
        let (rows, paging) = visit
            .rows_of(Report::Findings, |it| {
                choice.admits(it.get("exception"), it.get("severity"))
            })
            .await?;
        visit
            .form
            .suggest("author", rows.iter().map(|it| it.get("actor").to_owned()));
        Ok(Page::new(
            FORM.title,
            &Findings {
                view: visit.view,
                form: &visit.form,
                rows: paging.of(rows),
                paging,
            },
        ))
    })
    .await
}
