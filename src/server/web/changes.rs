//! The list of changes, newest first: filtered, searched and paged.

use askama::Template;
use axum::extract::State;
use regex::bytes::{Regex, RegexBuilder};

use super::form::{Form, Layout};
use super::list::{self, PAGE_ROWS, Paging};
use super::login::Visitor;
use super::page::{ErrorPage, Page};
use super::view::View;
use crate::history::Subject;
use crate::report::digest::Line;
use crate::report::newest::newest;
use crate::server::problem::Problem;
use crate::server::query::Params;
use crate::server::service::Shared;

const MAX_SEARCH_CHARS: usize = 200;

/// Words that must all be found, each in any of these columns, in either case.
pub struct Search(Vec<Regex>);

impl Search {
    pub const COLUMNS: [&str; 10] = [
        "kind",
        "namespace",
        "name",
        "summary",
        "author",
        "change_id",
        "ticket",
        "gap",
        "obstacle",
        "authorisation_detail",
    ];

    pub fn new(text: &str) -> Result<Search, Problem> {
        let too_long =
            || Problem::bad_request(format!("a search is at most {MAX_SEARCH_CHARS} characters"));
        if text.chars().count() > MAX_SEARCH_CHARS {
            return Err(too_long());
        }
        let pattern = |word| {
            RegexBuilder::new(&regex::escape(word))
                .unicode(false)
                .case_insensitive(true)
                .build()
        };
        // `shop/orders-api` is a namespace and a name.
        text.split(|c: char| c.is_whitespace() || c == '/')
            .filter(|it| !it.is_empty())
            .map(pattern)
            .collect::<Result<_, _>>()
            .map(Search)
            .map_err(|_| too_long())
    }

    pub fn finds(&self, cells: [&str; Search::COLUMNS.len()]) -> bool {
        self.0.iter().all(|word| {
            cells
                .iter()
                .any(|cell| !cell.is_empty() && word.is_match(cell.as_bytes()))
        })
    }
}

pub static FORM: Layout = Layout {
    path: "/changes",
    title: "Changes",
    fields: &["q", "from", "to", "outcome", "authorisation", "namespace"],
    more_fields: &[
        "source", "kind", "name", "author", "ticket", "finding", "at", "tz", "all",
    ],
    own: &["q", "page"],
    button: "Filter",
};

#[derive(Template)]
#[template(path = "web/changes.html")]
struct Changes<'a> {
    view: View,
    form: &'a Form,
    rows: Vec<(Subject, Line)>,
    paging: Paging,
    /// Otherwise the total is only as many as were looked at.
    is_counted: bool,
}

impl Changes<'_> {
    fn time_to_achieve(&self, line: &Line) -> String {
        match line.ended_at.filter(|_| line.outcome.took_effect()) {
            Some(end) => format!("after {}", end - line.at),
            None => String::new(),
        }
    }
}

fn is_found(search: &Search, it: &Subject, line: &Line) -> bool {
    search.0.is_empty()
        || search.finds([
            &it.kind,
            &it.namespace,
            &it.name,
            &line.summary.to_string(),
            &line.author,
            &line.id,
            &line.ticket,
            &line.gap,
            &line.obstacle,
            &line.not_authorised,
        ])
}

pub async fn show(
    State(service): State<Shared>,
    Visitor(caller): Visitor,
    params: Params,
) -> Result<Page, ErrorPage> {
    list::show(&service, caller, params, &FORM, async |_, visit| {
        let search = Search::new(visit.form.value("q"))?;
        let is_wanted = |it: &Subject, line: &Line| is_found(&search, it, line);
        // One more than is shown tells whether there is another page.
        let limit = Paging::reach(&visit.form, PAGE_ROWS)? + 1;
        let found = newest(&mut visit.snapshot, &visit.query, limit, &is_wanted).await?;
        visit.form.suggest(
            "author",
            found.lines.iter().map(|(_, line)| line.author.to_string()),
        );
        let paging = Paging::new(&visit.form, PAGE_ROWS, found.count)?;
        let changes = Changes {
            view: visit.view,
            form: &visit.form,
            rows: paging.of(found.lines),
            paging,
            is_counted: found.is_complete,
        };
        Ok(Page::new(FORM.title, &changes))
    })
    .await
}
