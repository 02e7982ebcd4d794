//! A query in words, for the head of a report.

use super::Query;
use crate::record::{Span, Time, zone_name};
use crate::text::joined;

impl Query {
    /// The last day of a period that ends at a midnight.
    pub fn last_day(&self) -> Option<String> {
        let last = super::render::local_time(self.to? - Span::TICK, self.zone);
        last.strip_suffix(" 23:59:59").map(String::from)
    }

    /// The period's end. A reader may take a date for the last day that is in it, which it is not.
    pub fn until(&self) -> Option<String> {
        let end = format!(
            "{} {}",
            super::render::local_time(self.to?, self.zone),
            zone_name(self.zone)
        );
        Some(self.last_day().map_or(end.clone(), |day| {
            format!("{end}, so the last day is {day}")
        }))
    }

    /// Each parameter that is set, for the head of a report.
    pub fn describe(&self) -> Vec<(&'static str, String)> {
        let time = |time: Option<Time>| {
            time.map(|time| {
                super::render::local_time(time, self.zone) + " " + &zone_name(self.zone)
            })
            .unwrap_or_default()
        };
        let outcomes: Vec<&str> = self.outcomes.iter().map(|outcome| outcome.word()).collect();
        let namespaces: Vec<&str> = self
            .namespaces
            .iter()
            .map(|it| if it.is_empty() { "(none)" } else { it })
            .collect();
        let authors: Vec<&str> = self
            .authors
            .iter()
            .map(|it| if self.anonymous { "(hidden)" } else { it })
            .collect();
        let all = [
            ("From", time(self.from)),
            ("Until", self.until().unwrap_or_default()),
            ("As of", time(self.at)),
            ("Source", self.sources.join(", ")),
            ("Namespace", namespaces.join(", ")),
            ("Kind", self.kinds.join(", ")),
            ("Name", self.names.join(", ")),
            ("Author", authors.join(", ")),
            ("Outcome", outcomes.join(", ")),
            ("Change", self.changes.join(", ")),
            ("Ticket", self.tickets.join(", ")),
            (
                "Authorisation",
                joined(self.authorisations.iter().map(|it| it.word()), ", "),
            ),
            (
                "Finding",
                joined(self.findings.iter().map(|it| it.word()), ", "),
            ),
            ("Release", self.releases.join(", ")),
            ("Commit", self.commits.join(", ")),
            ("What-if", self.what_if()),
        ];
        all.into_iter()
            .filter(|(_, value)| !value.is_empty())
            .collect()
    }
}
