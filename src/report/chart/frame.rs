//! The time axis. Positions are percentages of the width.

use std::collections::HashSet;

use chrono::Offset;
use chrono_tz::Tz;

use crate::history::Outcome;
use crate::record::{Span, Time, zone_name};
use crate::report::digest::Digest;
use crate::report::render::display::local_time;

const MAX_TICKS: i64 = 6;
const TICK_SECONDS: [i64; 19] = [
    1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 10_800, 21_600, 43_200, DAY, 172_800,
    604_800,
];
const DAY: i64 = 86400;
/// In percent. Keeps the shortest loss visible.
const MIN_BAR_WIDTH: f64 = 0.25;

#[derive(Debug, Clone, Copy)]
pub struct Frame {
    pub from: Time,
    pub to: Time,
    pub zone: Tz,
}

pub struct Tick {
    pub x: f64,
    pub label: String,
}

pub struct Bar {
    pub x: f64,
    pub width: f64,
    pub class: &'static str,
    pub title: String,
}

pub fn rounded(position: f64) -> f64 {
    (position * 100.0).round() / 100.0
}

impl Frame {
    /// Holds all the times, with a margin.
    pub fn around(times: impl Iterator<Item = Time>, zone: Tz) -> Option<Frame> {
        let times: Vec<Time> = times.collect();
        let (first, last) = (*times.iter().min()?, *times.iter().max()?);
        let margin = if first == last {
            60_000_000
        } else {
            ((last.micros() - first.micros()) / 25).max(1_000_000)
        };
        Some(Frame {
            from: Time::from_micros(first.micros() - margin),
            to: Time::from_micros(last.micros() + margin),
            zone,
        })
    }

    pub fn holds(&self, time: Time) -> bool {
        (self.from..=self.to).contains(&time)
    }

    pub fn x(&self, time: Time) -> f64 {
        let offset = time.clamp(self.from, self.to) - self.from;
        let length = (self.to - self.from).max(Span::TICK);
        rounded(100.0 * offset.as_seconds() / length.as_seconds())
    }

    pub fn caption(&self) -> String {
        let [from, to] = [self.from, self.to].map(|time| local_time(time, self.zone));
        format!("{from} to {to} {}", zone_name(self.zone))
    }

    pub fn ticks(&self) -> Vec<Tick> {
        let [from, to] = [self.from, self.to].map(|time| time.micros().div_euclid(1_000_000));
        let local = |time: Time| time.utc().with_timezone(&self.zone);
        let step = TICK_SECONDS
            .into_iter()
            .find(|step| (to - from) / step < MAX_TICKS)
            .unwrap_or((to - from) / MAX_TICKS / DAY * DAY + DAY);
        let offset = i64::from(local(self.from).offset().fix().local_minus_utc());
        let spelling = match step {
            ..60 => "%H:%M:%S",
            60..DAY => "%H:%M",
            _ => "%b %-d",
        };
        let seconds = ((from + offset).div_euclid(step) + 1..)
            .map(|count| count * step - offset)
            .take_while(|second| *second <= to);
        let tick = |time: Time| Tick {
            x: self.x(time),
            label: local(time).format(spelling).to_string(),
        };
        seconds
            .map(|second| tick(Time::from_micros(second * 1_000_000)))
            .filter(|tick| (3.0..97.0).contains(&tick.x))
            .collect()
    }

    fn bar(&self, from: Time, to: Time, class: &'static str) -> Option<Bar> {
        let what = if class == "blind" {
            "no evidence"
        } else {
            class
        };
        let title = format!("{what} from {}", local_time(from, self.zone));
        (from <= self.to && to >= self.from).then(|| Bar {
            x: self.x(from),
            width: rounded(self.x(to) - self.x(from)).max(MIN_BAR_WIDTH),
            class,
            title,
        })
    }

    pub fn blind(&self, times: &[(Time, Time)]) -> Vec<Bar> {
        times
            .iter()
            .filter_map(|(from, to)| self.bar(*from, *to, "blind"))
            .collect()
    }

    /// A bar for each state, the worst drawn last. Of bars too thin to tell apart, one is kept. Success ends with the
    /// evidence, and trouble stands until something shows its end.
    pub fn states(&self, digest: &Digest) -> Vec<Bar> {
        const DRAWN_LAST: [Outcome; 3] = [Outcome::Pending, Outcome::Failed, Outcome::Degraded];
        let mut drawn = HashSet::new();
        let mut bars = Vec::new();
        for (place, &(from, state)) in digest.states.iter().enumerate() {
            let end = if state.is_some_and(Outcome::is_met) {
                digest.evidence_until
            } else {
                Time::MAX
            };
            let to = digest
                .states
                .get(place + 1)
                .map_or(end.max(from), |(next, _)| *next);
            if let Some(state) = state
                && let Some(bar) = self.bar(from, to, state.word())
                && drawn.insert((
                    bar.class,
                    [bar.x, bar.width].map(|it| (it / MIN_BAR_WIDTH) as i64),
                ))
            {
                bars.push((state, bar));
            }
        }
        bars.sort_by_key(|(state, _)| DRAWN_LAST.iter().position(|it| it == state));
        bars.into_iter().map(|(_, bar)| bar).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_fall_on_round_local_times() {
        let time = |text: &str| text.parse::<Time>().unwrap();
        let frame = Frame {
            from: time("2026-07-01T09:50:00Z"),
            to: time("2026-07-01T13:50:00Z"),
            zone: Tz::Asia__Kolkata,
        };
        let labels: Vec<_> = frame.ticks().into_iter().map(|it| it.label).collect();
        assert_eq!(labels, ["16:00", "17:00", "18:00", "19:00"]);
        let all_time = Frame {
            from: Time::MIN,
            to: Time::MAX,
            ..frame
        };
        assert!(all_time.ticks().len() <= 6);
    }
}
