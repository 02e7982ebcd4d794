//! The few columns that the terminal, Markdown and HTML show, spelled for people.

use chrono_tz::Tz;

use crate::history::{Subject, short_revision};
use crate::record::{Time, zone_name};
use crate::report::{ColumnType, Layout};

/// One value under a heading.
pub struct Part {
    pub column: &'static str,
    pub column_type: ColumnType,
    pub text: String,
}

pub fn local_time(time: Time, zone: Tz) -> String {
    time.utc()
        .with_timezone(&zone)
        .format("%Y-%m-%d %H:%M:%S")
        .to_string()
}

/// The first heading over a time names the zone.
pub fn headings(layout: &Layout, zone: Tz) -> Vec<String> {
    let mut headings: Vec<String> = layout.display.iter().map(|it| it.0.into()).collect();
    let is_time = |(_, columns): &(_, &[&str])| type_of(layout, columns[0]) == ColumnType::Time;
    if let Some(first) = layout.display.iter().position(is_time) {
        headings[first] += &format!(" ({})", zone_name(zone));
    }
    headings
}

fn type_of(layout: &Layout, column: &str) -> ColumnType {
    let index = layout.index(column);
    index.map_or(ColumnType::Text, |index| layout.columns[index].column_type)
}

/// For each heading, the values that are not empty.
pub fn cells(layout: &Layout, row: &[String], zone: Tz) -> Vec<Vec<Part>> {
    let cell = |column| layout.cell(row, column);
    let part = |&column: &&'static str| {
        let column_type = type_of(layout, column);
        let text = match column_type {
            _ if column == "resource" => resource(
                cell("source"),
                cell("kind"),
                cell("namespace"),
                cell("name"),
            ),
            _ if column == "revision" => short_revision(cell(column)).into(),
            _ if column == "on_behalf_of" && !cell(column).is_empty() => {
                format!("for {}", cell(column))
            }
            ColumnType::Time => local_time(Time::from_stored(cell(column))?, zone),
            ColumnType::Decimal => format!("{:.1}", cell(column).parse::<f64>().ok()?),
            _ => cell(column).into(),
        };
        (!text.is_empty()).then_some(Part {
            column,
            column_type,
            text,
        })
    };
    let columns = layout.display.iter().map(|(_, columns)| columns.iter());
    columns.map(|it| it.filter_map(part).collect()).collect()
}

/// `Deployment shop/search (lab)`.
pub fn resource(source: &str, kind: &str, namespace: &str, name: &str) -> String {
    let name = Subject::with_kind(kind, &qualified_name(namespace, name));
    match source {
        _ if kind.is_empty() => source.into(),
        "default" | "" => name,
        _ => format!("{name} ({source})"),
    }
}

/// `shop/search`, or `search` where there is no namespace.
pub fn qualified_name(namespace: &str, name: &str) -> String {
    let slash = if namespace.is_empty() { "" } else { "/" };
    format!("{namespace}{slash}{name}")
}
