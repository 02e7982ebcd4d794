//! Instants and spans, in whole microseconds.

mod clock;
mod exported;
mod written;

use std::fmt;
use std::ops::{Add, Sub};
use std::str::FromStr;
use std::time::Duration;

use chrono::{DateTime, Datelike, NaiveDate, Timelike, Utc};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use self::clock::{CLOCK_RECORD_INTERVAL, MAX_CLOCK_SKEW};
pub use self::exported::{DateOrder, TimeHints};
pub use self::written::{WrittenTime, parse_zone, zone_name};
use crate::text::shortened;

const SHAPE: &[u8; 27] = b"0000-00-00T00:00:00.000000Z";

/// An instant in UTC, between the years 1 and 9999.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct Time(i64);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub struct Span(i64);

impl Time {
    pub const MIN: Time = Time(-62_135_596_800_000_000);
    pub const MAX: Time = Time(253_402_300_799_999_999);

    /// Reads the clock, so it is for the edges of the program only.
    pub fn now() -> Time {
        clock::now()
    }

    pub fn from_micros(micros: i64) -> Time {
        Time(micros).clamp(Time::MIN, Time::MAX)
    }

    pub fn micros(self) -> i64 {
        self.0
    }

    /// To the second, in UTC, for people.
    pub fn plain(self) -> String {
        self.utc().format("%Y-%m-%d %H:%M:%S UTC").to_string()
    }

    pub fn utc(self) -> DateTime<Utc> {
        DateTime::from_timestamp_micros(self.0).unwrap_or_default()
    }

    /// Accepts only the one spelling that `Display` writes, so that no stored time can be respelled unnoticed.
    pub fn from_stored(text: &str) -> Option<Time> {
        let fits = |(got, want): (u8, &u8)| {
            if *want == b'0' {
                got.is_ascii_digit()
            } else {
                got == *want
            }
        };
        if text.len() != SHAPE.len() || !text.bytes().zip(SHAPE).all(fits) {
            return None;
        }
        let part = |from: usize, to: usize| {
            text[from..to]
                .bytes()
                .fold(0, |sum, d| sum * 10 + u32::from(d - b'0'))
        };
        let date = NaiveDate::from_ymd_opt(part(0, 4) as i32, part(5, 7), part(8, 10))?;
        let moment =
            date.and_hms_micro_opt(part(11, 13), part(14, 16), part(17, 19), part(20, 26))?;
        Some(Time(moment.and_utc().timestamp_micros()))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // By hand for speed: a record's two times are written whenever the record is hashed or stored.
        let moment = self.utc().naive_utc();
        let mut text = *SHAPE;
        let mut put = |place: std::ops::Range<usize>, mut number: u32| {
            for digit in text[place].iter_mut().rev() {
                *digit = b'0' + (number % 10) as u8;
                number /= 10;
            }
        };
        put(0..4, moment.year() as u32);
        put(5..7, moment.month());
        put(8..10, moment.day());
        put(11..13, moment.hour());
        put(14..16, moment.minute());
        put(17..19, moment.second());
        put(20..26, moment.nanosecond() / 1000);
        f.write_str(std::str::from_utf8(&text).unwrap_or_default())
    }
}

impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> Result<Time, String> {
        let moment = DateTime::parse_from_rfc3339(text).map(|moment| moment.to_utc());
        match moment {
            Ok(moment) if (1..=9999).contains(&moment.year()) => {
                Ok(Time::from_micros(moment.timestamp_micros()))
            }
            _ => Err(format!(
                "{:?} is not a time with a zone, such as 2026-09-19T11:00:00Z",
                shortened(text, 60)
            )),
        }
    }
}

impl Span {
    pub const ZERO: Span = Span(0);
    pub const TICK: Span = Span(1);

    pub const fn seconds(seconds: i64) -> Span {
        Span(seconds * 1_000_000)
    }

    pub const fn millis(millis: i64) -> Span {
        Span(millis * 1000)
    }

    pub fn as_seconds(self) -> f64 {
        self.0 as f64 / 1e6
    }

    pub fn duration(self) -> Duration {
        Duration::from_micros(self.0.max(0) as u64)
    }
}

/// Whole seconds, as in `2m 5s`; milliseconds below one second.
impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let exact = self.duration();
        let rounded = match exact.as_secs() {
            0 => Duration::from_millis(exact.as_millis() as u64),
            seconds => Duration::from_secs(seconds),
        };
        let text = humantime::format_duration(rounded).to_string();
        f.write_str(
            &text
                .replace("day", " day")
                .replace("month", " month")
                .replace("year", " year"),
        )
    }
}

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Span, String> {
        let micros = humantime::parse_duration(text)
            .ok()
            .and_then(|span| i64::try_from(span.as_micros()).ok());
        micros.map(Span).ok_or_else(|| {
            format!(
                "{:?} is not a duration such as 15s, 10m or 24h",
                shortened(text, 60)
            )
        })
    }
}

impl Add<Span> for Time {
    type Output = Time;

    fn add(self, span: Span) -> Time {
        Time::from_micros(self.0.saturating_add(span.0))
    }
}

impl Sub<Span> for Time {
    type Output = Time;

    fn sub(self, span: Span) -> Time {
        Time::from_micros(self.0.saturating_sub(span.0))
    }
}

impl Sub for Time {
    type Output = Span;

    fn sub(self, earlier: Time) -> Span {
        Span(self.0 - earlier.0)
    }
}

impl Add for Span {
    type Output = Span;

    fn add(self, other: Span) -> Span {
        Span(self.0.saturating_add(other.0))
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            return serializer.serialize_i64(self.0);
        }
        serializer.collect_str(self)
    }
}

impl Serialize for Span {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            return serializer.serialize_i64(self.0);
        }
        serializer.collect_str(&humantime::format_duration(self.duration()))
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Time, D::Error> {
        if !deserializer.is_human_readable() {
            return i64::deserialize(deserializer).map(Time::from_micros);
        }
        String::deserialize(deserializer)?
            .parse()
            .map_err(serde::de::Error::custom)
    }
}

impl<'de> Deserialize<'de> for Span {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Span, D::Error> {
        if !deserializer.is_human_readable() {
            return i64::deserialize(deserializer).map(Span);
        }
        String::deserialize(deserializer)?
            .parse()
            .map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_time_has_one_spelling() {
        let time: Time = "2026-09-19T13:00:00.5+02:00".parse().unwrap();
        assert_eq!(time.to_string(), "2026-09-19T11:00:00.500000Z");
        for time in [time, Time::MIN, Time::MAX] {
            assert_eq!(Time::from_stored(&time.to_string()), Some(time));
        }
        for other in [
            "2026-09-19T11:00:00.5Z",
            "2026-09-19t11:00:00.500000Z",
            "2026-09-19T10:59:60.500000Z",
        ] {
            assert_eq!(Time::from_stored(other), None, "{other}");
        }
    }

    #[test]
    fn arithmetic_stays_within_the_calendar() {
        assert_eq!(Time::MAX + "200000years".parse().unwrap(), Time::MAX);
        assert!("0001-01-01T00:00:00+10:00".parse::<Time>().is_err());
    }
}
