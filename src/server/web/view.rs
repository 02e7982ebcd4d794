//! How the visitor looks at the ledger: in which zone, as of when, and by which rules. Every link keeps that.

use chrono_tz::Tz;

use super::page::address;
use crate::history::{Finding, Subject};
use crate::record::{Span, Time, zone_name};
use crate::report::Query;
use crate::report::render::display::resource;
use crate::report::render::local_time;

/// The parameters that make a view.
pub const PARAMETERS: [&str; 3] = ["tz", "at", "stuck_after"];

#[derive(Clone, Copy, Default)]
pub struct View {
    pub zone: Tz,
    pub at: Option<Time>,
    pub stuck_after: Option<Span>,
}

impl View {
    pub fn of(query: &Query) -> View {
        View {
            zone: query.zone,
            at: query.at,
            stuck_after: query.stuck_after,
        }
    }

    /// A query in this view, with no filter.
    pub fn query(&self) -> Query {
        Query {
            zone: self.zone,
            at: self.at,
            stuck_after: self.stuck_after,
            ..Query::default()
        }
    }

    pub fn is_present(&self) -> bool {
        self.at.is_none() && self.stuck_after.is_none()
    }

    pub fn zone(&self) -> String {
        zone_name(self.zone)
    }

    pub fn time(&self, time: &Time) -> String {
        local_time(*time, self.zone)
    }

    /// A time as a table's cell has it.
    pub fn cell_time(&self, cell: &str) -> String {
        Time::from_stored(cell).map_or(String::new(), |it| self.time(&it))
    }

    pub fn counted(&self, count: &usize, noun: &str) -> String {
        crate::text::counted(*count as u64, noun)
    }

    pub fn name(&self, subject: &Subject) -> String {
        match resource(
            &subject.source,
            &subject.kind,
            &subject.namespace,
            &subject.name,
        ) {
            name if name.is_empty() => "the whole ledger".into(),
            name => name,
        }
    }

    pub fn link<'a>(
        &self,
        path: &str,
        pairs: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> String {
        let values = [
            if self.zone == Tz::UTC {
                String::new()
            } else {
                self.zone()
            },
            self.at.map_or(String::new(), |it| it.to_string()),
            self.stuck_after.map_or(String::new(), |it| it.to_string()),
        ];
        let mut all: Vec<(&str, &str)> = Vec::from_iter(
            pairs
                .into_iter()
                .map(|(name, value)| (name as &str, value as &str)),
        );
        all.extend(
            PARAMETERS
                .into_iter()
                .zip(values.iter().map(String::as_str)),
        );
        address(path, all)
    }

    pub fn to(&self, path: &str) -> String {
        self.link(path, [])
    }

    pub fn with(&self, path: &str, name: &str, value: &str) -> String {
        self.link(path, [(name, value)])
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
        self.to(&format!("/changes/{id}"))
    }

    /// A finding's id does not tell its resource, so the address does.
    pub fn finding_by_id(&self, subject: &Subject, id: &str) -> String {
        self.about(&format!("/findings/{id}"), subject)
    }

    pub fn finding(&self, subject: &Subject, finding: &Finding) -> String {
        self.finding_by_id(subject, &finding.id(subject))
    }

    pub fn incident(&self, around: &Time) -> String {
        let margin = Span::seconds(15 * 60);
        let [from, to] = [*around - margin, *around + margin]
            .map(|time| format!("{}Z", &time.to_string()[..16]));
        self.link("/incident", [("from", from.as_str()), ("to", &to)])
    }
}
