//! The fields that the pages' forms can have.

use crate::history::{FindingKind, Outcome};

#[derive(Clone, Copy)]
pub enum Input {
    /// With an example, or what an empty field means.
    Text(&'static str),
    /// Text, with a date picker beside it.
    Time(&'static str),
    /// Each value and its label. The first is the default.
    Choice(fn() -> Vec<(&'static str, &'static str)>),
    Tick,
}

#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    pub label: &'static str,
    pub input: Input,
}

const fn field(name: &'static str, label: &'static str, input: Input) -> Field {
    Field { name, label, input }
}

pub const TIMES: [&str; 3] = ["from", "to", "at"];

pub static ALL: &[Field] = &[
    field(
        "q",
        "Search",
        Input::Text("a name, author, image, ticket or error"),
    ),
    field("from", "From", Input::Time("04:42, a date, or 2h")),
    field("to", "Until (not included)", Input::Time("now")),
    field("at", "As things stood at", Input::Time("now")),
    field("tz", "Time zone", Input::Text("UTC")),
    field("source", "Source", Input::Text("any")),
    field("namespace", "Namespace", Input::Text("any")),
    field("kind", "Kind", Input::Text("any")),
    field("name", "Name", Input::Text("any")),
    field("author", "Author", Input::Text("any")),
    field("ticket", "Ticket", Input::Text("any")),
    field("commit", "Commit", Input::Text("any")),
    field("release", "Release", Input::Text("any")),
    field("change", "Change", Input::Text("any")),
    field("around", "An hour around", Input::Text("")),
    field(
        "stuck_after",
        "What if stuck meant",
        Input::Text("as in the policy"),
    ),
    field("outcome", "Outcome", Input::Choice(outcomes)),
    field(
        "authorisation",
        "Authorisation",
        Input::Choice(|| {
            vec![
                ("", "any"),
                ("fail", "not authorised"),
                ("unknown", "authorisation unknown"),
                ("pass", "authorised"),
            ]
        }),
    ),
    field("finding", "Finding", Input::Choice(finding_kinds)),
    field(
        "severity",
        "Severity",
        Input::Choice(|| {
            vec![
                ("", "any"),
                ("high", "high"),
                ("medium", "medium"),
                ("low", "low"),
            ]
        }),
    ),
    field(
        "exception",
        "Status",
        Input::Choice(|| {
            vec![
                ("", "any"),
                ("open", "open"),
                ("asked", "open, question asked"),
                ("answered", "answered"),
                ("accepted", "accepted"),
                ("to-be-mended", "to be fixed"),
            ]
        }),
    ),
    field("sample", "Sample size", Input::Text("no sample")),
    field(
        "seed",
        "Seed for the sample",
        Input::Text("any words you choose"),
    ),
    field("anonymous", "Hide people's names", Input::Tick),
    field("by_release", "Group by release", Input::Tick),
    field("all", "Include automatic changes", Input::Tick),
    field("tables_only", "Tables only, no records", Input::Tick),
    field("compact", "Leave out earlier records", Input::Tick),
];

fn outcomes() -> Vec<(&'static str, &'static str)> {
    let of_changes = Outcome::ALL.iter().filter(|it| **it != Outcome::Degraded);
    [("", "any")]
        .into_iter()
        .chain(of_changes.map(|it| (it.word(), it.word())))
        .collect()
}

fn finding_kinds() -> Vec<(&'static str, &'static str)> {
    let mut kinds: Vec<_> = FindingKind::ALL
        .iter()
        .map(|it| (it.word(), it.about().title.as_str()))
        .collect();
    kinds.sort_by_key(|(_, title)| *title);
    kinds.insert(0, ("", "any"));
    kinds
}

fn choice(name: &str, value: &str) -> Option<&'static str> {
    let Input::Choice(choices) = ALL.iter().find(|it| it.name == name)?.input else {
        return None;
    };
    choices()
        .into_iter()
        .find(|it| it.0 == value)
        .map(|it| it.1)
}

pub fn is_choice(name: &str, value: &str) -> bool {
    choice(name, value).is_some()
}

/// What a choice is called, or else the value itself.
pub fn label<'a>(name: &str, value: &'a str) -> &'a str {
    choice(name, value).unwrap_or(value)
}
