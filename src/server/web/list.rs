//! What the pages with a form of filters share: reading the form, keeping it through an error, and paging.

use std::collections::VecDeque;
use std::sync::Arc;

use askama::Template;

use super::form::{Form, Layout};
use super::page::{ErrorPage, Page, sentence};
use super::view::View;
use crate::external_sort::Row;
use crate::history::Subject;
use crate::report::{self, Query, Report, Table};
use crate::server::caller::Caller;
use crate::server::problem::Problem;
use crate::server::query::{Params, number};
use crate::server::service::{Service, Shared};
use crate::store::Snapshot;

pub const PAGE_ROWS: usize = 50;
/// Older rows are reached by a period.
const MAX_PAGES: usize = 200;

/// One request for such a page.
pub struct Visit {
    pub snapshot: Snapshot,
    pub form: Form,
    pub query: Query,
    pub view: View,
    pub caller: Arc<Caller>,
}

impl Visit {
    /// A report's wanted rows up to the end of the page that is asked for, newest first.
    pub async fn rows_of(
        &mut self,
        report: Report,
        is_wanted: impl FnMut(&Cells) -> bool,
    ) -> Result<(VecDeque<Cells>, Paging), Problem> {
        let table = report::build(&mut self.snapshot, report, &self.query, |_, _| {}).await?;
        let (rows, total) = newest_rows(table, Paging::reach(&self.form, PAGE_ROWS)?, is_wanted)?;
        Ok((rows, Paging::new(&self.form, PAGE_ROWS, total)?))
    }
}

#[derive(Template)]
#[template(path = "web/refused.html")]
struct Refused<'a> {
    form: &'a Form,
}

pub async fn show(
    service: &Shared,
    caller: Arc<Caller>,
    params: Params,
    layout: &'static Layout,
    body: impl AsyncFnOnce(&Service, &mut Visit) -> Result<Page, Problem> + Send + 'static,
) -> Result<Page, ErrorPage> {
    let page = service.read(async move |service| {
        let mut visit = Visit {
            snapshot: service.monitor.snapshot().await?,
            form: Form::new(params, layout),
            query: Query::default(),
            view: View::default(),
            caller,
        };
        visit
            .form
            .settle(&mut visit.snapshot, &visit.caller)
            .await?;
        let filled = async {
            visit.query = visit.form.query(&visit.caller)?;
            visit.view = View::of(&visit.query);
            visit.form.explain_period(&visit.query);
            body(service, &mut visit).await
        };
        let page = match filled.await {
            Ok(page) => Page {
                footer: format!("Based on records 1 to {}.", visit.snapshot.size()),
                ..page
            },
            Err(problem) if problem.status.is_client_error() => {
                visit.form.error = sentence(&problem.detail);
                Page {
                    status: problem.status,
                    ..Page::new(layout.title, &Refused { form: &visit.form })
                }
            }
            Err(problem) => return Err(problem),
        };
        Ok(Page {
            view: visit.view,
            ..page
        })
    });
    Ok(page.await?)
}

/// Which rows of a list are shown.
#[derive(Template)]
#[template(path = "web/paging.html")]
pub struct Paging {
    pub skipped: usize,
    pub rows: usize,
    pub total: usize,
    previous: Option<String>,
    next: Option<String>,
    is_cut: bool,
}

impl Paging {
    /// How many rows there are up to the end of the page that is asked for.
    pub fn reach(form: &Form, rows: usize) -> Result<usize, Problem> {
        let page = match form.value("page") {
            "" => 1,
            page => number("page", page)?,
        };
        Ok(page.clamp(1, MAX_PAGES as u64) as usize * rows)
    }

    /// A page past the end is the last.
    pub fn new(form: &Form, rows: usize, total: usize) -> Result<Paging, Problem> {
        let page = (Paging::reach(form, rows)? / rows)
            .min(total.div_ceil(rows))
            .max(1);
        let link = |page: usize| form.link_with("page", &page.to_string());
        let has_more = page * rows < total;
        Ok(Paging {
            skipped: (page - 1) * rows,
            rows,
            total,
            previous: (page > 1).then(|| link(page - 1)),
            next: (has_more && page < MAX_PAGES).then(|| link(page + 1)),
            is_cut: has_more && page == MAX_PAGES,
        })
    }

    pub fn of<T>(&self, all: impl IntoIterator<Item = T>) -> Vec<T> {
        all.into_iter().skip(self.skipped).take(self.rows).collect()
    }

    /// `51 to 100 of 120 changes`.
    pub fn summary(&self, noun: &str) -> String {
        let all = crate::text::counted(self.total as u64, noun);
        if self.total <= self.rows {
            return all;
        }
        format!(
            "{} to {} of {all}",
            self.skipped + 1,
            self.total.min(self.skipped + self.rows)
        )
    }
}

/// A row of a report.
pub struct Cells {
    layout: &'static crate::report::Layout,
    row: Row,
}

impl Cells {
    pub fn get(&self, column: &str) -> &str {
        self.layout.cell(&self.row, column)
    }

    pub fn subject(&self) -> Subject {
        let [source, namespace, name, kind, group] =
            ["source", "namespace", "name", "kind", "group"].map(|it| self.get(it).to_owned());
        Subject {
            source,
            namespace,
            name,
            kind,
            group,
        }
    }
}

/// The last `count` rows that are wanted, newest first, and how many are wanted in all.
pub fn newest_rows(
    table: Table,
    count: usize,
    mut is_wanted: impl FnMut(&Cells) -> bool,
) -> crate::Result<(VecDeque<Cells>, usize)> {
    let (mut rows, mut total) = (VecDeque::new(), 0);
    for row in table.rows {
        let cells = Cells {
            layout: table.layout,
            row: row?,
        };
        if is_wanted(&cells) {
            rows.push_front(cells);
            rows.truncate(count);
            total += 1;
        }
    }
    Ok((rows, total))
}
