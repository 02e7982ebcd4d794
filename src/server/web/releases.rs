//! The list of releases, newest first.

use askama::Template;
use axum::extract::State;

use super::form::{Form, Layout};
use super::list::{self, Cells, PAGE_ROWS, Paging, newest_rows};
use super::login::Visitor;
use super::page::{ErrorPage, Page};
use super::view::View;
use crate::history::short_revision;
use crate::report::{self, Report};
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
        let table = report::build(
            &mut visit.snapshot,
            Report::Releases,
            &visit.query,
            |_, _| {},
        )
        .await?;
        let (rows, total) = newest_rows(table, Paging::reach(&visit.form, PAGE_ROWS)?, |_| true)?;
        let paging = Paging::new(&visit.form, PAGE_ROWS, total)?;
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
