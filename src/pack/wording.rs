//! Words that the cover, the sampled pages and `verify` share.

use crate::record::Time;
use crate::report::Query;
use crate::report::render::local_time;
use crate::text::joined;

/// To the second, in UTC.
/// Period, scope and filters in words. Unlike a report's head, also says what is not limited.
pub fn describe(query: &Query) -> Vec<(&'static str, String)> {
    let zone = crate::record::zone_name(query.zone);
    let time = |time: Option<Time>, otherwise: &str| match time {
        Some(time) => format!("{} {zone}", local_time(time, query.zone)),
        None => otherwise.into(),
    };
    // Names are quoted, so that the empty one shows and one called `all` cannot pass for all.
    let scope = |names: &[String]| match names {
        [] => "all".into(),
        _ => format!("only “{}”", names.join("”, “")),
    };
    let mut lines = vec![
        ("From", time(query.from, "the beginning")),
        ("Until", query.until().unwrap_or("the last record".into())),
        ("Time zone", zone.clone()),
        ("Source", scope(&query.sources)),
        ("Namespace", scope(&query.namespaces)),
    ];
    let other_filters = Query {
        from: None,
        to: None,
        sources: Vec::new(),
        namespaces: Vec::new(),
        ..query.clone()
    };
    lines.extend(other_filters.describe());
    let controllers = if query.all {
        "listed"
    } else {
        "left out: what controllers do by themselves, and what existed when first seen"
    };
    lines.push(("Automatic changes", controllers.into()));
    lines
}

/// `changes 12, history 40`.
pub fn row_counts(tables: &[(&str, u64)]) -> String {
    let counts = tables.iter().map(|(name, rows)| format!("{name} {rows}"));
    joined(counts, ", ")
}
