//! A page's filters: read from its address as people type them, shown back in its form, and carried into its links.

use std::collections::{BTreeMap, BTreeSet};

use askama::Template;

use super::fields::{self, Field, Input, TIMES};
use super::page::address;
use crate::history::{History, Subject};
use crate::record::{Span, Time, parse_zone};
use crate::report::Query;
use crate::report::hints::no_such;
use crate::report::render::local_time;
use crate::server::caller::Caller;
use crate::server::problem::Problem;
use crate::server::query::{Params, report_query};
use crate::store::Snapshot;
use crate::verdicts::{Consumer, Needs, judge, last_heard};

/// The pages of an audit, on which a bare date is that day in whichever zone is chosen.
const OF_WHOLE_DAYS: [&str; 3] = ["/changes", "/findings", "/pack"];
const MAX_SUGGESTED: usize = 200;
/// What mail and chat programs add to a link.
const TRACKING: [&str; 7] = [
    "utm_", "fbclid", "gclid", "msclkid", "mc_", "_hs", "mkt_tok",
];
const COMMON_ZONES: [&str; 10] = [
    "UTC",
    "Europe/London",
    "Europe/Berlin",
    "America/New_York",
    "America/Chicago",
    "America/Los_Angeles",
    "Asia/Kolkata",
    "Asia/Singapore",
    "Asia/Tokyo",
    "Australia/Sydney",
];

/// What one page's form is like.
pub struct Layout {
    pub path: &'static str,
    pub title: &'static str,
    /// The fields that always show, and those that fold away while they are empty. Any other shows once it is set.
    pub fields: &'static [&'static str],
    pub more_fields: &'static [&'static str],
    /// The parameters that belong to the page, and are no filters of a report.
    pub own: &'static [&'static str],
    pub button: &'static str,
}

#[derive(Template)]
#[template(path = "web/form.html")]
pub struct Form {
    pub layout: &'static Layout,
    pub params: Params,
    /// By field, the values that the visitor may see.
    known: Known,
    /// The zone and the times as the form last showed them.
    shown: Vec<String>,
    pub error: String,
    /// What the period is, where that could be misread.
    pub remark: Option<(String, String)>,
}

#[derive(Default)]
struct Known(BTreeMap<&'static str, BTreeSet<String>>);

impl Consumer for Known {
    fn needs(&self) -> Needs {
        Needs::default()
    }

    fn take(&mut self, history: &History) -> crate::Result<()> {
        if !history.noise && history.state.is_some() {
            self.pass_over(history.subject.clone(), true);
        }
        Ok(())
    }

    fn pass_over(&mut self, it: Subject, _: bool) {
        for (field, value) in [
            ("source", it.source),
            ("namespace", it.namespace),
            ("kind", it.kind),
            ("name", it.name),
        ] {
            if !value.is_empty() {
                self.0.entry(field).or_default().insert(value);
            }
        }
    }
}

impl Known {
    /// The one known value that differs from this in case at most.
    fn spelling(&self, field: &str, typed: &str) -> Option<&String> {
        let (values, lower) = (self.0.get(field)?, typed.to_lowercase());
        let mut alike = values.iter().filter(|it| it.to_lowercase() == lower);
        values
            .get(typed)
            .or_else(|| alike.next().filter(|_| alike.next().is_none()))
    }
}

impl Form {
    pub fn new(mut params: Params, layout: &'static Layout) -> Form {
        let shown = params
            .get("shown")
            .unwrap_or_default()
            .split('|')
            .map(String::from)
            .collect();
        for (_, value) in &mut params.0 {
            *value = value.trim().into();
        }
        // A browser also sends the fields that were left empty.
        params.0.retain(|(name, value)| {
            !value.is_empty() && name != "shown" && !TRACKING.iter().any(|it| name.starts_with(it))
        });
        Form {
            layout,
            params,
            known: Known::default(),
            shown,
            error: String::new(),
            remark: None,
        }
    }

    pub fn value(&self, name: &str) -> &str {
        self.params.get(name).unwrap_or_default()
    }

    pub fn set(&mut self, name: &str, value: String) {
        self.params.take(name);
        self.params.0.push((name.into(), value));
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.params
            .0
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// Turns what was typed into what a report takes, and learns the values to suggest.
    pub async fn settle(&mut self, snapshot: &mut Snapshot, caller: &Caller) -> crate::Result<()> {
        let mut visible = Query::default();
        visible.limit_to(&caller.sources, &caller.namespaces);
        self.known = judge(snapshot, &visible, Known::default(), |_, _| {})
            .await?
            .0;
        let mut newest = None;
        for source in self.known.0.get("source").into_iter().flatten() {
            newest = newest.max(last_heard(snapshot, source, Time::now()).await?);
        }
        self.split_name();
        for (name, value) in &mut self.params.0 {
            if let Some(known) = self.known.spelling(name, value) {
                value.clone_from(known);
            }
            if [
                "severity",
                "exception",
                "outcome",
                "authorisation",
                "finding",
                "change",
                "release",
            ]
            .contains(&name.as_str())
            {
                value.make_ascii_lowercase();
            }
        }
        self.settle_times(newest.unwrap_or_else(Time::now));
        Ok(())
    }

    /// Reads `Deployment shop/orders-api (lab)`, as we print it, or any part of that.
    fn split_name(&mut self) {
        let typed = self.value("name").to_owned();
        if self.known.spelling("name", &typed).is_some()
            || self.pairs().filter(|it| it.0 == "name").count() != 1
        {
            return;
        }
        let mut name = typed.as_str();
        let mut parts = Vec::new();
        if let Some((rest, source)) = name.strip_suffix(')').and_then(|it| it.rsplit_once(" ("))
            && self.known.spelling("source", source).is_some()
        {
            parts.push(("source", source));
            name = rest;
        }
        for (field, separator) in [("kind", ' '), ("namespace", '/')] {
            if let Some((part, rest)) = name.split_once(separator)
                && self.known.spelling(field, part).is_some()
            {
                parts.push((field, part));
                name = rest;
            }
        }
        // A field that says otherwise is not overruled.
        if parts.iter().all(|(field, part)| {
            self.value(field).is_empty() || self.value(field).eq_ignore_ascii_case(part)
        }) {
            for (field, part) in parts.into_iter().chain([("name", name)]) {
                self.set(field, part.into());
            }
        }
    }

    /// A time of day is on the day of the time beside it, or of the window that was shown, or of the newest evidence.
    fn settle_times(&mut self, newest: Time) {
        let Ok(zone) = parse_zone(self.params.get("tz").unwrap_or("UTC")) else {
            return;
        };
        let shown_zone = self
            .shown
            .first()
            .and_then(|it| parse_zone(it).ok())
            .unwrap_or(zone);
        let read = |text: &str, zone| Time::typed(text, zone, Time::now()).ok();
        for (place, name) in (1..).zip(TIMES) {
            let typed = Time::tidied(self.value(name));
            if let Some(day) = self.params.take(&format!("{name}_day")) {
                self.set(
                    name,
                    if Time::is_time_of_day(&typed) {
                        format!("{day} {typed}")
                    } else {
                        day
                    },
                );
            } else if zone != shown_zone
                && (typed.contains(':') || !OF_WHOLE_DAYS.contains(&self.layout.path))
                && self
                    .shown
                    .get(place)
                    .is_some_and(|it| it == self.value(name))
                && let Some(time) = read(&typed, shown_zone)
            {
                // Another zone shows the same window.
                self.set(name, spelled(time, zone));
            }
        }
        let given = TIMES
            .iter()
            .map(|it| self.value(it))
            .chain(self.shown.iter().skip(1).map(String::as_str));
        let beside = given
            .filter(|it| !Time::is_time_of_day(it))
            .find_map(|it| read(it, zone));
        let day = local_time(beside.unwrap_or(newest), zone)[..10].to_owned();
        for name in TIMES.into_iter().chain(["around"]) {
            let typed = Time::tidied(self.value(name));
            let Some(mut time) =
                read(&format!("{day} {typed}"), zone).filter(|_| Time::is_time_of_day(&typed))
            else {
                continue;
            };
            if name == "to" && read(self.value("from"), zone) > Some(time) {
                time = time + Span::seconds(24 * 3600);
            }
            self.set(name, spelled(time, zone));
        }
        // Links give times in UTC.
        for name in TIMES {
            if self.value(name).ends_with('Z')
                && let Some(time) = read(self.value(name), zone)
            {
                self.set(name, spelled(time, zone));
            }
        }
    }

    pub fn set_time(&mut self, name: &str, time: Time, query: &Query) {
        self.set(name, spelled(time, query.zone));
    }

    /// Only the incident may hide names.
    pub fn query(&self, caller: &Caller) -> Result<Query, Problem> {
        self.params.refuse_repeats(self.layout.own)?;
        let filters = self
            .pairs()
            .filter(|(name, _)| !self.layout.own.contains(name));
        let query = report_query(
            filters.map(|(name, value)| (name.into(), value.into())),
            caller,
        )?;
        if !self.layout.fields.contains(&"anonymous") {
            query.refuse_anonymous()?;
        }
        Ok(query)
    }

    /// Says that a date under "Until" leaves that day out, with a link that takes it in.
    pub fn explain_period(&mut self, query: &Query) {
        let (Some(last), Some(end)) = (query.last_day(), query.to) else {
            return;
        };
        let [left_out, next] = [end, end + Span::seconds(36 * 3600)]
            .map(|it| local_time(it, query.zone)[..10].to_owned());
        self.remark = Some((
            format!("The last day is {last}. All of {left_out} is left out."),
            self.link_with("to", &next),
        ));
    }

    /// `path` with these filters and the search.
    pub fn link(&self, path: &str) -> String {
        address(
            path,
            self.pairs()
                .filter(|(name, _)| !["page", "field"].contains(name)),
        )
    }

    /// The same for two forms with the same values.
    pub fn fingerprint(&self) -> String {
        address(
            self.layout.path,
            self.pairs()
                .filter(|it| it.1 != "false")
                .collect::<BTreeSet<_>>(),
        )
    }

    /// This page with one parameter changed.
    pub fn link_with(&self, name: &str, value: &str) -> String {
        address(
            self.layout.path,
            self.pairs()
                .filter(|it| it.0 != name && it.0 != "page")
                .chain([(name, value)]),
        )
    }

    /// Each field with a value of it. A filter that is given twice shows twice.
    fn fields(&self, is_folded: bool) -> Vec<(&'static Field, &str)> {
        let (always, more) = (self.layout.fields, self.layout.more_fields);
        let others = fields::ALL
            .iter()
            .map(|it| &it.name)
            .filter(|it| !always.contains(it) && !more.contains(it));
        let mut found = Vec::new();
        for name in always.iter().chain(more).chain(others) {
            let mut values: Vec<&str> = self
                .pairs()
                .filter(|it| it.0 == *name)
                .map(|it| it.1)
                .collect();
            if is_folded && !values.is_empty() {
                continue;
            }
            if values.is_empty() && if is_folded { more } else { always }.contains(name) {
                values.push("");
            }
            let field = fields::ALL
                .iter()
                .find(|it| it.name == *name)
                .expect("a layout names known fields");
            found.extend(values.into_iter().map(|value| (field, value)));
        }
        found
    }

    /// A list such as `failed,pending` may come in a link, and must survive the form.
    fn choices<'a>(
        &self,
        choices: &fn() -> Vec<(&'static str, &'static str)>,
        value: &'a str,
    ) -> Vec<(&'a str, &'a str)> {
        let mut all: Vec<(&str, &str)> = choices();
        if all.iter().all(|it| it.0 != value) {
            all.push((value, value));
        }
        all
    }

    fn shown_now(&self) -> String {
        [self.params.get("tz").unwrap_or("UTC")]
            .into_iter()
            .chain(TIMES.map(|it| self.value(it)))
            .collect::<Vec<_>>()
            .join("|")
    }

    pub fn suggest(&mut self, field: &'static str, values: impl Iterator<Item = String>) {
        self.known.0.entry(field).or_default().extend(values);
    }

    fn suggestions(&self) -> Vec<(&str, Vec<&str>)> {
        let known = self.known.0.iter().map(|(name, values)| {
            (
                *name,
                values
                    .iter()
                    .take(MAX_SUGGESTED)
                    .map(String::as_str)
                    .collect(),
            )
        });
        known.chain([("tz", COMMON_ZONES.into())]).collect()
    }

    /// Whether the visitor can see no resource at all.
    pub fn knows_nothing(&self) -> bool {
        self.known.0.values().all(BTreeSet::is_empty)
    }

    /// A sentence on each filter that names what does not exist, with the likeliest names.
    pub fn hints(&self) -> Vec<String> {
        let mut hints = Vec::new();
        if !self.value("author").is_empty() {
            hints.push("An author must be given in full, such as dev@example.com.".into());
        }
        for (name, values) in self.pairs().filter(|it| it.0 != "author") {
            let Some(known) = self.known.0.get(name).filter(|it| !it.contains(values)) else {
                continue;
            };
            let parts = values.split(|c| c == ',' && name == "kind").map(str::trim);
            hints.extend(
                parts
                    .filter(|it| self.known.spelling(name, it).is_none())
                    .map(|it| no_such(if name == "name" { "resource" } else { name }, it, known)),
            );
        }
        hints
    }
}

/// As short as still reads back as the same time. An hour that the clocks repeat needs UTC.
fn spelled(time: Time, zone: chrono_tz::Tz) -> String {
    let local = local_time(time, zone);
    let short = local.strip_suffix(":00").unwrap_or(&local);
    if Time::typed(short, zone, time) == Ok(time) {
        short.into()
    } else {
        time.to_string()
    }
}
