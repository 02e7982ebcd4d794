//! An incident: one lane for each resource over a window, and the timeline in words.

use askama::Template;
use axum::extract::State;

use super::form::{Form, Layout};
use super::list::{self, Paging};
use super::login::Visitor;
use super::page::{ErrorPage, Page};
use super::view::View;
use crate::record::{Span, Time};
use crate::report::chart::Lanes;
use crate::report::incident::{self, Event};
use crate::report::newest::newest;
use crate::report::{Query, Report};
use crate::server::query::Params;
use crate::server::service::Shared;
use crate::store::Snapshot;

const MINUTE_MICROS: i64 = 60_000_000;
const PAGE_ROWS: usize = 200;
/// Of the rows that one row stands for.
const MAX_FOLDED: usize = 200;

pub static FORM: Layout = Layout {
    path: "/incident",
    title: "Incident",
    fields: &["from", "to", "tz", "namespace", "anonymous"],
    more_fields: &["source", "name", "at", "by_release"],
    own: &["page"],
    button: "Show",
};

#[derive(Template)]
#[template(path = "web/incident.html")]
struct Timeline<'a> {
    view: View,
    form: &'a Form,
    lanes: Option<Lanes>,
    events: Vec<Event>,
    paging: Paging,
}

/// The end of the minute in which the last thing happened that the query admits.
async fn last_activity(snapshot: &mut Snapshot, query: &Query) -> crate::Result<Time> {
    let found = newest(snapshot, query, 1, &|_, _| true).await?;
    let last = found
        .lines
        .first()
        .map(|(_, line)| line.at)
        .max(found.last_trouble)
        .unwrap_or_else(Time::now);
    Ok(Time::from_micros(
        (last.micros().div_euclid(MINUTE_MICROS) + 1) * MINUTE_MICROS,
    ))
}

pub async fn show(
    State(service): State<Shared>,
    Visitor(caller): Visitor,
    params: Params,
) -> Result<Page, ErrorPage> {
    list::show(&service, caller, params, &FORM, async |_, visit| {
        let (view, query) = (visit.view, &mut visit.query);
        Report::Incident.check_filters(query)?;
        if !query.has_period() {
            let to = last_activity(&mut visit.snapshot, query).await?;
            let from = to - Span::seconds(3600);
            (query.from, query.to) = (Some(from), Some(to));
            visit.form.set_time("from", from, query);
            visit.form.set_time("to", to, query);
        }
        let (mut told, surroundings) =
            incident::examine(&mut visit.snapshot, query, |_, _| {}).await?;
        if let Some(frame) = &mut told.frame {
            frame.to = frame
                .to
                .min(query.at.unwrap_or_else(Time::now))
                .max(frame.from + Span::seconds(1));
        }
        let lanes = told.lanes(&surroundings, |subject| {
            Some(view.about("/resource", subject))
        });
        let paging = Paging::new(&visit.form, PAGE_ROWS, told.events.len())?;
        Ok(Page::new(
            FORM.title,
            &Timeline {
                view,
                form: &visit.form,
                lanes,
                events: paging.of(told.events),
                paging,
            },
        ))
    })
    .await
}
