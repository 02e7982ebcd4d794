//! The list of releases, newest first.

use std::collections::VecDeque;

use askama::Template;
use axum::extract::State;

use super::form::Form;
use super::login::Visitor;
use super::page::{ErrorPage, Page, View};
use crate::external_sort::Row;
use crate::history::short_revision;
use crate::record::Time;
use crate::report::releases::LAYOUT;
use crate::report::{self, Query, Report};
use crate::server::caller::Caller;
use crate::server::problem::Problem;
use crate::server::query::Params;
use crate::server::service::Shared;

const PAGE_ROWS: usize = 50;

#[derive(Template)]
#[template(path = "web/releases.html")]
struct Releases {
    view: View,
    form: Form,
    /// Newest first.
    rows: VecDeque<Row>,
    total: u64,
    is_limited: bool,
}

impl Releases {
    fn cell<'a>(&self, row: &'a Row, column: &str) -> &'a str {
        LAYOUT.cell(row, column)
    }

    fn started(&self, row: &Row) -> String {
        Time::from_stored(self.cell(row, "started_at"))
            .map_or(String::new(), |it| self.view.time(&it))
    }

    fn older(&self) -> Option<String> {
        let last = self
            .rows
            .back()
            .filter(|_| self.total > self.rows.len() as u64)?;
        let others = self.form.filters().filter(|(name, _)| *name != "to");
        Some(super::page::address(
            "/releases",
            others.chain([("to", self.cell(last, "started_at"))]),
        ))
    }
}

fn read(form: &Form, caller: &Caller) -> Result<Query, Problem> {
    let query = form.query(caller)?;
    Report::Releases.check_filters(&query)?;
    Ok(query)
}

pub async fn show(
    State(service): State<Shared>,
    Visitor(caller): Visitor,
    params: Params,
) -> Result<Page, ErrorPage> {
    let (mut form, is_limited) = (Form::new(params, &[]), caller.is_limited());
    let query = match read(&form, &caller) {
        Ok(query) => query,
        Err(problem) => {
            let empty = |form| Releases {
                view: View(chrono_tz::UTC),
                form,
                rows: VecDeque::new(),
                total: 0,
                is_limited,
            };
            return Ok(form
                .refuse(&problem, "Releases", empty)
                .under("/releases", &caller));
        }
    };
    let page = service.read(async move |service| {
        let mut snapshot = service.monitor.snapshot().await?;
        form.learn(&mut snapshot, &caller).await?;
        let table = report::build(&mut snapshot, Report::Releases, &query, |_, _| {}).await?;
        let mut rows = VecDeque::new();
        for row in table.rows {
            rows.push_front(row?);
            rows.truncate(PAGE_ROWS);
        }
        let releases = Releases {
            view: View(query.zone),
            form,
            rows,
            total: table.count,
            is_limited,
        };
        Ok(Page::new("Releases", &releases)
            .under("/releases", &caller)
            .resting_on(snapshot.size()))
    });
    Ok(page.await?)
}
