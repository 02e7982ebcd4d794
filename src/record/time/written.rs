//! Times as people type them. [`WrittenTime`] is what a text says, before a zone makes an instant of it.

use chrono::{DateTime, NaiveDate, NaiveDateTime, TimeZone};
use chrono_tz::Tz;

use super::{Span, Time};
use crate::text::shortened;

const LOCAL_FORMATS: [&str; 4] = [
    "%Y-%m-%dT%H:%M:%S%.f",
    "%Y-%m-%d %H:%M:%S%.f",
    "%Y-%m-%dT%H:%M",
    "%Y-%m-%d %H:%M",
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum WrittenTime {
    Instant(Time),
    /// A date and a time of day, without a zone.
    Local(NaiveDateTime),
    /// Stands for the start of the day.
    Date(NaiveDate),
}

impl WrittenTime {
    /// Reads `2026-09-19T11:00:00Z`, `2026-09-19 11:00 +01:00`, `2026-09-19 11:00` or `2026-09-19`.
    pub fn iso(text: &str) -> Option<WrittenTime> {
        if let Ok(time) = text.parse() {
            return Some(WrittenTime::Instant(time));
        }
        // `chrono` would take 26-09-19 for a day in the year 26.
        if text.find('-') != Some(4) {
            return None;
        }
        let with_offset = text.replace("UTC", "Z");
        for format in LOCAL_FORMATS {
            if let Ok(time) = DateTime::parse_from_str(&with_offset, &format!("{format} %#z")) {
                return Some(WrittenTime::Instant(Time::from_micros(
                    time.timestamp_micros(),
                )));
            }
        }
        if let Ok(date) = text.parse() {
            return Some(WrittenTime::Date(date));
        }
        LOCAL_FORMATS
            .iter()
            .find_map(|format| NaiveDateTime::parse_from_str(text, format).ok())
            .map(WrittenTime::Local)
    }

    /// `None` for a local time that a change of the clocks skips or repeats.
    pub fn in_zone(self, zone: impl TimeZone) -> Option<Time> {
        let placed = match self {
            WrittenTime::Instant(time) => return Some(time),
            WrittenTime::Local(local) => zone.from_local_datetime(&local).single(),
            // Where clocks jump over midnight, the day starts after the jump.
            WrittenTime::Date(date) => (0..24).find_map(|hour| {
                zone.from_local_datetime(&date.and_hms_opt(hour, 0, 0)?)
                    .earliest()
            }),
        };
        Some(Time::from_micros(placed?.timestamp_micros()))
    }
}

impl Time {
    /// With single spaces. A date or a time is in upper case, and a duration in lower case.
    pub fn tidied(text: &str) -> String {
        let text = crate::text::joined(text.split_whitespace(), " ");
        if !text.contains(':') && text.find('-') != Some(4) {
            return text.to_lowercase();
        }
        let text = text.to_uppercase().replace("GMT", "UTC");
        match text
            .split_once("UTC")
            .filter(|(_, offset)| offset.starts_with(['+', '-']))
        {
            Some((time, offset)) => match offset.parse::<i8>() {
                Ok(hours) => format!("{time}{hours:+03}:00"),
                Err(_) => format!("{time}{offset}"),
            },
            None => text,
        }
    }

    /// Such as `04:42` or `4:42:10 +01:00`.
    pub fn is_time_of_day(text: &str) -> bool {
        matches!(text.find(':'), Some(1 | 2))
    }

    /// Reads a time in a flag or a query: ISO 8601, the last such time of day, `now`, or how long before `now`.
    /// `zone` is for a time that names none.
    pub fn typed(text: &str, zone: Tz, now: Time) -> Result<Time, String> {
        let text = &Time::tidied(text);
        if text == "now" {
            return Ok(now);
        }
        if Time::is_time_of_day(text) {
            let on = |day: Time| {
                Time::typed(
                    &format!("{} {text}", day.utc().with_timezone(&zone).date_naive()),
                    zone,
                    now,
                )
            };
            let today = on(now)?;
            return if today <= now {
                Ok(today)
            } else {
                on(now - Span::seconds(24 * 3600))
            };
        }
        let (written, zone) = match text.strip_suffix('Z').and_then(WrittenTime::iso) {
            None | Some(WrittenTime::Instant(_)) => (WrittenTime::iso(text), zone),
            in_utc => (in_utc, Tz::UTC),
        };
        if let Some(written) = written {
            return written.in_zone(zone).ok_or_else(|| {
                format!("{text} is skipped or comes twice in {zone}; give its offset, as in +01:00")
            });
        }
        let ago = text.strip_suffix("ago").unwrap_or(text).trim();
        match ago.trim_start_matches('-').parse::<Span>() {
            Ok(ago) => Ok(now - ago),
            Err(_) => Err(format!(
                "{:?} is not a time; write 2026-09-19, 2026-09-19 11:00, 11:00 +01:00, or 2h for two hours ago",
                shortened(text, 40)
            )),
        }
    }
}

/// Reads the name of a zone in any case, or an offset of whole hours.
pub fn parse_zone(name: &str) -> Result<Tz, String> {
    let name = name.trim();
    let offset = name.to_uppercase();
    let offset = offset
        .trim_start_matches("UTC")
        .trim_start_matches("GMT")
        .trim();
    let hours = offset
        .strip_suffix(":00")
        .unwrap_or(offset)
        .parse::<i8>()
        .ok();
    // The names of fixed zones have the sign the other way round.
    let wanted = hours.map_or(name.into(), |hours| {
        format!("Etc/GMT{:+}", -i16::from(hours))
    });
    let known = chrono_tz::TZ_VARIANTS
        .into_iter()
        .find(|zone| zone.name().eq_ignore_ascii_case(&wanted));
    known.ok_or_else(|| {
        let name = shortened(name, 40);
        format!("{name:?} is not a time zone such as UTC, Europe/Paris or +01:00")
    })
}

/// A name that `parse_zone` reads back.
pub fn zone_name(zone: Tz) -> String {
    match zone
        .name()
        .strip_prefix("Etc/GMT")
        .and_then(|it| it.parse::<i8>().ok())
    {
        Some(hours) => format!("UTC{:+03}:00", -hours),
        None => zone.name().into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_as_people_type_them() {
        let now: Time = "2026-07-01T12:00:00Z".parse().unwrap();
        let read = |text| Time::typed(text, Tz::Europe__Paris, now);
        for (text, meant) in [
            ("2026-07-01", "2026-06-30T22:00:00Z"),
            ("2026-07-01 09:30", "2026-07-01T07:30:00Z"),
            ("2026-07-01T09:30Z", "2026-07-01T09:30:00Z"),
            ("2026-07-01T09:30:00+01:00", "2026-07-01T08:30:00Z"),
            ("2026-07-01 09:30+01:00", "2026-07-01T08:30:00Z"),
            ("2026-07-01 09:30 -0100", "2026-07-01T10:30:00Z"),
            ("2026-07-01 09:30 UTC", "2026-07-01T09:30:00Z"),
            ("2h", "2026-07-01T10:00:00Z"),
        ] {
            assert_eq!(read(text), meant.parse(), "{text}");
        }
        for (text, cause) in [
            ("2026-10-25 02:30", "comes twice"),
            ("03/04/2026", "not a time"),
            ("26-09-19", "not a time"),
        ] {
            assert!(read(text).unwrap_err().contains(cause), "{text}");
        }
    }
}
