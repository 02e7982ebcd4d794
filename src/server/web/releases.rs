//! The list of releases, newest first.

use askama::Template;
use axum::extract::State;

use super::form::{Form, Layout};
use super::list::{self, Cells, Paging};
use super::login::Visitor;
use super::page::{ErrorPage, Page};
use super::view::View;
use crate::history::short_revision;
use crate::report::Report;
use crate::server::query::Params;
use crate::server::service::Shared;

static FORM: Layout = Layout {
    path: "/releases",
    title: "Releases",
    fields: &["from", "to", "outcome", "authorisation", "commit"],
    more_fields: &["source", "namespace", "name", "author", "at", "tz"],
    own: &["page"],
    button: "Filter",
};

#[derive(Template)]
#[template(path = "web/releases.html")]
struct Releases<'a> {
    view: View,
    form: &'a Form,
    rows: Vec<Cells>,
    paging: Paging,
}

pub async fn show(
    State(service): State<Shared>,
    Visitor(caller): Visitor,
    params: Params,
) -> Result<Page, ErrorPage> {
    list::show(&service, caller, params, &FORM, async |_, visit| {
        Report::Releases.check_filters(&visit.query)?;
        let (rows, paging) = visit.rows_of(Report::Releases, |_| true).await?;
        Ok(Page::new(
            FORM.title,
            &Releases {
                view: visit.view,
                form: &visit.form,
                rows: paging.of(rows),
                paging,
            },
        ))
    })
    .await
}
