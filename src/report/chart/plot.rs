//! Requested against achieved over time, for one resource.

use std::collections::BTreeMap;

use askama::Template;

use super::frame::{Frame, rounded};
use super::lanes::Track;
use crate::history::{FindingKind, History, Measure, Moment, amount};
use crate::record::Time;
use crate::report::Query;
use crate::report::digest::Digest;
use crate::report::incident::Surroundings;
use crate::report::render::display::resource;
use crate::text::shortened;
use crate::verdicts::Merger;

const MAX_PLOTS: usize = 6;
/// Bounds the memory that a report holds for its charts.
const MAX_PLOTTED_MOMENTS: usize = 20_000;
const MAX_LEVELS: usize = 6;
const MAX_LABEL_CHARS: usize = 20;

#[derive(Template)]
#[template(path = "plot.html")]
pub struct Plot {
    title: String,
    frame: Frame,
    track: Track,
    /// `None` where nothing that is asked is a number.
    lines: Option<Lines>,
    /// The fields that could be drawn, the most telling first.
    pub fields: Vec<String>,
}

/// Paths in a box of 100 by 100.
#[derive(Default)]
struct Lines {
    field: String,
    asked: String,
    got: String,
    gap: String,
    levels: Vec<(f64, String)>,
    /// Where a foreign status claimed a value.
    claims: Vec<(f64, f64)>,
}

/// What was asked and got from `x` on.
#[derive(Clone, Copy, Default)]
struct Point {
    x: f64,
    asked: Option<f64>,
    got: Option<f64>,
}

fn number(text: &str) -> Option<f64> {
    amount(&text.into()).filter(|value| value.is_finite())
}

impl Plot {
    /// `None` if nothing of the resource lies between `from` and `to`. It draws `field` if that is among its fields.
    pub fn of(
        history: &History,
        from: Option<Time>,
        to: Option<Time>,
        zone: chrono_tz::Tz,
        blind: &[(Time, Time)],
        field: &str,
    ) -> Option<Plot> {
        let times = history.moments.iter().map(|moment| moment.evidence.when);
        let goes_on = history
            .state
            .as_ref()
            .is_some_and(|it| it.outcome.is_unmet());
        let whole = Frame::around(times.chain(goes_on.then_some(history.hearing.until)), zone)?;
        let frame = Frame {
            from: from.unwrap_or(whole.from),
            to: to.unwrap_or(whole.to),
            zone,
        };
        if frame.from >= frame.to {
            return None;
        }
        let digest = Digest::of(history, true)?;
        let (it, fields) = (&history.subject, amounts(&history.moments));
        let field = fields.iter().find(|it| *it == field).or(fields.first());
        Some(Plot {
            title: resource(&it.source, &it.kind, &it.namespace, &it.name),
            frame,
            track: Track::of(&frame, &digest, blind),
            lines: field.map(|it| Lines::of(&frame, history, it)),
            fields,
        })
    }

    pub fn field(&self) -> &str {
        self.lines.as_ref().map_or("", |it| &it.field)
    }
}

/// Chooses the few resources that a report shows as charts: those with the most findings, then the most changes.
#[derive(Default)]
pub struct Plots {
    chosen: Vec<((usize, usize), History)>,
    pieces: Merger,
}

impl Plots {
    pub fn take(&mut self, piece: &History, query: &Query) {
        if self
            .pieces
            .unfinished()
            .any(|it| it.subject.name != piece.subject.name)
        {
            self.end_name(query);
        }
        let is_full = self
            .pieces
            .unfinished()
            .any(|it| it.subject == piece.subject && it.moments.len() > MAX_PLOTTED_MOMENTS);
        let is_over = |it: &Moment| query.from.is_some_and(|from| it.evidence.when < from);
        if is_full || !piece.is_last && piece.moments.iter().all(is_over) {
            return;
        }
        if piece.part == 0 && piece.is_last {
            self.consider(piece, query);
        } else if let Some(history) = self.pieces.take(piece.clone()) {
            self.consider(&history, query);
        }
    }

    fn end_name(&mut self, query: &Query) {
        for history in self.pieces.drain() {
            self.consider(&history, query);
        }
    }

    fn consider(&mut self, history: &History, query: &Query) {
        let findings = history.findings.iter().filter(|it| {
            it.kind != FindingKind::Denied && query.overlaps(it.started_at, it.ended_at)
        });
        let changes = history
            .changes
            .iter()
            .filter(|change| query.in_period(change.request.at));
        let interest = (findings.count(), changes.count());
        let place = self.chosen.partition_point(|(kept, _)| *kept >= interest);
        let is_shown = (!history.noise || query.shows_noise())
            && history
                .moments
                .iter()
                .any(|it| query.in_period(it.evidence.at));
        if place < MAX_PLOTS && is_shown && history.moments.len() <= MAX_PLOTTED_MOMENTS {
            self.chosen.insert(place, (interest, history.clone()));
            self.chosen.truncate(MAX_PLOTS);
        }
    }

    pub fn figures(mut self, query: &Query, surroundings: &Surroundings) -> Vec<String> {
        self.end_name(query);
        let plot = |(_, history): &(_, History)| {
            let blind = surroundings.blind_to(&history.subject, &history.findings);
            let to = query.to.map(|to| to.min(history.as_of));
            Plot::of(history, query.from, to, query.zone, &blind, "")
        };
        self.chosen
            .iter()
            .filter_map(plot)
            .filter(|plot| plot.lines.is_some() || self.chosen.len() == 1)
            .map(|plot| plot.to_string())
            .collect()
    }
}

/// One field's values over time.
#[derive(Default)]
struct Series {
    points: Vec<Point>,
    /// Each amount that was asked, with its spelling.
    labels: Vec<(f64, String)>,
    /// The `x` and the value of each status that does not count.
    claims: Vec<(f64, f64)>,
}

impl Series {
    fn of(frame: &Frame, moments: &[Moment], field: &str) -> Series {
        // Updated copies are measured only while they are fewer than those that are ready.
        let whole = field.strip_prefix(&Measure::updated("")).unwrap_or(field);
        let is_plotted = |it: &&Moment| {
            it.field == field
                || it.field == whole
                || it.field == Measure::EXISTENCE && it.observed == Measure::GONE
        };
        let by_record = moments
            .chunk_by(|a, b| (a.evidence.seq, a.is_request) == (b.evidence.seq, b.is_request));
        let plotted = by_record.filter_map(|moments| moments.iter().rfind(is_plotted));
        let mut series = Series::default();
        for moment in plotted.take_while(|moment| moment.evidence.when <= frame.to) {
            let x = frame.x(moment.evidence.when);
            if moment.counts {
                series.add(x, moment);
            } else if frame.holds(moment.evidence.when) {
                series
                    .claims
                    .extend(number(&moment.observed).map(|it| (x, it)));
            }
        }
        series
    }

    fn add(&mut self, x: f64, moment: &Moment) {
        let points = &mut self.points;
        let asked = number(&moment.requested);
        let got = if moment.is_request {
            points.last().and_then(|last| last.got)
        } else {
            number(&moment.observed)
        };
        if let Some(asked) = asked {
            self.labels.push((asked, moment.requested.clone()));
        }
        if points.last().map(|last| (last.asked, last.got)) != Some((asked, got)) {
            // Three values at one place are enough to show that the amount moved there.
            if points.len() >= 3 && points[points.len() - 3].x == x || x == 0.0 {
                points.pop();
            }
            points.push(Point { x, asked, got });
        }
    }
}

impl Lines {
    /// In pixels.
    fn label_width(&self) -> usize {
        14 + 7 * self
            .levels
            .iter()
            .map(|(_, label)| label.chars().count())
            .max()
            .unwrap_or(0)
    }

    fn of(frame: &Frame, history: &History, field: &str) -> Lines {
        let (known_until, asked_until) = (frame.x(history.evidence_until), frame.x(history.as_of));
        let Series {
            points,
            mut labels,
            claims,
        } = Series::of(frame, &history.moments, field);
        let values = points.iter().flat_map(|it| [it.asked, it.got]).flatten();
        let values = values.chain(claims.iter().map(|(_, got)| *got));
        let top = values.fold(f64::MIN_POSITIVE, f64::max);
        let y = |value: f64| rounded(97.0 - 89.0 * value / top);
        let mut lines = Lines {
            field: field.into(),
            levels: vec![(y(0.0), "0".into())],
            claims: claims.iter().map(|&(x, got)| (x, y(got))).collect(),
            ..Lines::default()
        };
        let mut before = Point::default();
        for (place, &point) in points.iter().enumerate() {
            let x = point.x;
            let next = points.get(place + 1).map(|next| next.x);
            let end = next.unwrap_or(known_until).max(x);
            let step = |value: Option<f64>, previous: Option<f64>, end: f64| match (
                value.map(y),
                previous,
            ) {
                (Some(y), Some(_)) => format!("V{y}H{end}"),
                (Some(y), None) => format!("M{x} {y}H{end}"),
                (None, _) => String::new(),
            };
            lines.asked += &step(
                point.asked,
                before.asked,
                next.unwrap_or(asked_until).max(end),
            );
            lines.got += &step(point.got, before.got, end);
            if let (Some(asked), Some(got)) = (point.asked, point.got)
                && asked != got
                && end > x
            {
                lines.gap += &format!("M{x} {}H{end}V{}H{x}Z", y(asked), y(got));
            }
            before = point;
        }
        labels.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (value, label) in labels {
            let has_room = lines.levels.iter().all(|it| (it.0 - y(value)).abs() > 8.0);
            if value <= top && has_room && lines.levels.len() < MAX_LEVELS {
                lines
                    .levels
                    .push((y(value), shortened(&label, MAX_LABEL_CHARS).into()));
            }
        }
        lines
    }
}

/// The amounts that were observed: first the one that still differs from what was asked, then by how often they did. A
/// version such as 2.4 is not an amount.
fn amounts(moments: &[Moment]) -> Vec<String> {
    let mut interest: BTreeMap<&str, (bool, usize, usize)> = BTreeMap::new();
    for moment in moments
        .iter()
        .filter(|it| !it.is_request && !it.field.to_lowercase().contains("version"))
    {
        if let Some((asked, got)) = number(&moment.requested).zip(number(&moment.observed)) {
            let (differs, differed, observed) = interest.entry(&moment.field).or_default();
            *differs = asked != got;
            *differed += usize::from(*differs);
            *observed += 1;
        }
    }
    let mut fields: Vec<&str> = interest.keys().copied().collect();
    fields.sort_by_key(|it| {
        (
            it.starts_with(&Measure::updated("")),
            std::cmp::Reverse(interest[it]),
        )
    });
    fields.into_iter().map(String::from).collect()
}
