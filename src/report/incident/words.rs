//! The sentences of an incident timeline.

use std::collections::BTreeSet;

use super::window::Window;
use crate::history::{
    Action, Failure, Finding, FindingKind, Outcome, ReleaseName, ShownEdit, Subject, ToolState,
};
use crate::record::{Span, Time};
use crate::report::Query;
use crate::report::digest::{Digest, Line};
use crate::report::render::display::{local_time, resource};
use crate::sources;
use crate::text::{counted, joined, shortened};

const ROUTINE_NAMED: usize = 4;

/// The short name of an identity that belongs to a source, and so to no person.
pub fn system_name(identity: &str) -> Option<&str> {
    sources::ALL.iter().find_map(|it| it.system_name(identity))
}

pub fn who(name: &str) -> &str {
    if name.is_empty() {
        return "Someone unknown";
    }
    system_name(name).unwrap_or(name)
}

fn what(subject: &Subject) -> String {
    resource(
        &subject.source,
        &subject.kind,
        &subject.namespace,
        &subject.name,
    )
}

/// The time of day, with the date where it is not that of `since`.
fn when(window: &Window, time: Time, since: Time) -> String {
    let (full, other) = (
        local_time(time, window.zone),
        local_time(since, window.zone),
    );
    full.split_once(' ')
        .filter(|(date, _)| other.starts_with(date))
        .map_or(full.clone(), |(_, clock)| clock.into())
}

/// Gaps and obstacles, each cut to its first sentence.
fn why(texts: &[&str]) -> String {
    let parts = texts
        .iter()
        .flat_map(|text| text.split("; "))
        .filter(|part| !part.is_empty());
    let first_sentence = |part: &str| {
        shortened(
            part.split(". ")
                .next()
                .unwrap_or(part)
                .trim_end_matches('.'),
            140,
        )
        .into_owned()
    };
    parts.map(first_sentence).collect::<Vec<_>>().join("; ")
}

/// Whether the row of a change tells this finding too.
pub fn is_told_with(finding: &Finding, line: &Line) -> bool {
    use FindingKind::*;
    *line.id == finding.change_id
        && (matches!(finding.kind, Stuck | IntentLowered)
            || finding.kind == StaleStatus && finding.started_at == line.at)
}

/// A summary's edits, each as `show` gives it.
fn edits(line: &Line, show: fn(&ShownEdit) -> String) -> String {
    let mut parts: Vec<String> = line.summary.edits.iter().map(show).collect();
    parts.push(line.summary.rest.to_string());
    parts.retain(|part| !part.is_empty());
    parts.join("; ")
}

fn has_structure(edit: &ShownEdit) -> bool {
    edit.old
        .iter()
        .chain([&edit.new])
        .any(|value| value.contains(['[', '{']))
}

/// An edit without the folder or registry that its old and new value share.
fn without_shared_path(edit: &ShownEdit) -> String {
    if !has_structure(edit)
        && let Some((folder, old)) = edit.old.as_ref().and_then(|old| old.rsplit_once('/'))
        && let Some(new) = edit.new.strip_prefix(&format!("{folder}/"))
    {
        return format!("{}: …/{old} → …/{new}", edit.field);
    }
    edit.to_string()
}

/// The start of a long list or block says nothing, so only its field is named.
fn without_structure(edit: &ShownEdit) -> String {
    if has_structure(edit) {
        edit.field.to_string()
    } else {
        without_shared_path(edit)
    }
}

pub fn change(
    window: &Window,
    subject: &Subject,
    line: &Line,
    findings: &[&Finding],
    is_lowered: bool,
) -> String {
    let verb = match line.action {
        Action::Create | Action::Baseline => "created",
        Action::Delete => "deleted",
        Action::Replace => "replaced",
        Action::Update if line.rollback => "rolled back",
        Action::Update => "changed",
    };
    let edits = edits(line, without_shared_path);
    let mut text = format!("{} {verb} {}", who(&line.author), what(subject));
    text += &if edits.is_empty() {
        ".".into()
    } else {
        format!(" ({edits}).")
    };
    let found = |kind| findings.iter().find(|it| it.kind == kind);
    if is_lowered {
        text += " That lowered the request, and did not meet it.";
    }
    let reasons = why(&[&line.gap, &line.obstacle]);
    let ended = line
        .ended_at
        .map(|end| when(window, end, line.at))
        .unwrap_or_default();
    let stuck = found(FindingKind::Stuck)
        .map(|stuck| format!(" Stuck from {}.", when(window, stuck.started_at, line.at)));
    text += &stuck.unwrap_or_default();
    for failure in &line.failures {
        let at = when(window, failure.at, line.at);
        let has_row = window.holds(failure.at) && !window.is_one_row(line.at, failure.at);
        text += &if has_row {
            format!(" Failed at {at}.")
        } else {
            format!(" Failed at {at}: {}.", failure_reasons(line, failure))
        };
    }
    text + &match line.outcome {
        Outcome::Failed if !line.failures.is_empty() => String::new(),
        Outcome::Achieved => format!(" Took effect at {ended}."),
        Outcome::Applied => String::new(),
        Outcome::Partial => format!(" Took effect in part at {ended}; {reasons}."),
        Outcome::Failed => format!(" Failed at {ended}: {reasons}."),
        Outcome::Superseded => format!(" Replaced at {ended}, never achieved: {reasons}."),
        Outcome::Pending | Outcome::Degraded => format!(" Not achieved: {reasons}."),
        Outcome::Unverified => format!(" Unverified: {reasons}."),
    }
}

/// Only a failure that still stands is explained by the troubles of what the resource owns.
fn failure_reasons(line: &Line, failure: &Failure) -> String {
    if line.outcome == Outcome::Failed && line.ended_at == Some(failure.at) {
        why(&[&line.gap, &line.obstacle])
    } else {
        why(&[&failure.gap.to_string(), &failure.obstacle])
    }
}

pub fn failure(window: &Window, subject: &Subject, line: &Line, failure: &Failure) -> String {
    format!(
        "{} failed: {}. The request was made by {} at {}.",
        what(subject),
        failure_reasons(line, failure),
        who(&line.author),
        when(window, line.at, failure.at)
    )
}

pub fn recovery(window: &Window, subject: &Subject, from: Time, until: Time) -> String {
    format!(
        "{} recovered. It had been failing for {}, since {}.",
        what(subject),
        until - from,
        when(window, from, until)
    )
}

/// Names the latest changes, which are nearest to what follows.
pub fn routine(window: &Window, run: &[(&Subject, &Line)]) -> String {
    let (first, last) = (run[0].1, run[run.len() - 1].1);
    let are_new = run.iter().all(|(_, line)| line.action == Action::Create);
    let one = |(subject, line): &(&Subject, &Line)| {
        let name = subject.kind_and_name();
        if are_new {
            name
        } else {
            format!(
                "{name} ({})",
                shortened(&edits(line, without_structure), 70)
            )
        }
    };
    let mut all: Vec<String> = run.iter().map(one).collect();
    let mut seen = std::collections::HashSet::new();
    all.retain(|text| seen.insert(text.clone()));
    let earlier = all.len().saturating_sub(ROUTINE_NAMED);
    let named = all[earlier..].join(", ");
    let authors: BTreeSet<&str> = run.iter().map(|(_, line)| who(&line.author)).collect();
    let mut by = joined(authors.iter().take(ROUTINE_NAMED), ", ");
    if authors.len() > ROUTINE_NAMED {
        by += &format!(" and {} more", authors.len() - ROUTINE_NAMED);
    }
    let count = counted(
        run.len() as u64,
        if are_new {
            "routine creation"
        } else {
            "routine change"
        },
    );
    format!(
        "{count} until {}, by {by}{} {named}.",
        when(window, last.at, first.at),
        if earlier > 0 { ". The last:" } else { ":" }
    )
}

pub fn release(release: &ReleaseName, run: &[(&Subject, &Line)]) -> String {
    let people: BTreeSet<&str> = run
        .iter()
        .flat_map(|(_, line)| line.on_behalf_of.iter().map(|it| &**it))
        .collect();
    let mut text = format!("{} released {release}", who(&run[0].1.author));
    if !people.is_empty() {
        text += &format!(", for {}", joined(people, ", "));
    }
    let named = joined(
        run.iter()
            .take(ROUTINE_NAMED)
            .map(|(subject, _)| subject.kind_and_name()),
        ", ",
    );
    let more = if run.len() > ROUTINE_NAMED {
        " and more"
    } else {
        ""
    };
    text += &format!(
        ". {} in this window: {named}{more}.",
        counted(run.len() as u64, "change")
    );
    if let unmet @ 1.. = run
        .iter()
        .filter(|(_, line)| !line.outcome.is_met())
        .count()
    {
        text += &format!(" {unmet} did not take effect.");
    }
    if let ToolState::Failed(words) = &release.state {
        text += &format!(
            " {} says that it failed{}",
            release.manager.tool,
            if words.is_empty() {
                ".".into()
            } else {
                format!(": {}.", why(&[words]))
            }
        );
    }
    text
}

pub fn scaling(window: &Window, subject: &Subject, lines: &[&Line]) -> String {
    let (counts, last) = (
        || lines.iter().filter_map(|line| line.scales_to),
        lines[lines.len() - 1],
    );
    let (least, most) = (counts().min().unwrap_or(0), counts().max().unwrap_or(0));
    let unmet = if last.outcome.is_met() {
        String::new()
    } else {
        format!(
            " The last is {}: {}.",
            last.outcome.word(),
            why(&[&last.gap, &last.obstacle])
        )
    };
    let (times, until) = (lines.len(), when(window, last.at, lines[0].at));
    format!(
        "{} scaled {} {times} times until {until}, between {least} and {most} copies.{unmet}",
        who(&last.author),
        what(subject)
    )
}

fn loss_reasons(loss: &Finding) -> String {
    why(&[&loss.detail.loss().unwrap_or_default()])
}

pub fn loss(window: &Window, subject: &Subject, loss: &Finding, ended_by_request: bool) -> String {
    let end = match loss
        .ended_at
        .map(|end| (when(window, end, loss.started_at), end - loss.started_at))
    {
        Some((end, lasted)) if ended_by_request => {
            format!("Still lost {lasted} later, when it was next changed at {end}.")
        }
        Some((end, lasted)) => format!("Lost for {lasted}, until {end}."),
        None => "It has not come back.".into(),
    };
    format!(
        "{} lost what it had achieved, with no new request: {}. {end}",
        what(subject),
        loss_reasons(loss)
    )
}

pub fn flapping(window: &Window, subject: &Subject, losses: &[&Finding]) -> String {
    let (first, last) = (losses[0], losses[losses.len() - 1]);
    let lost = losses
        .iter()
        .filter_map(|it| Some(it.ended_at? - it.started_at))
        .fold(Span::ZERO, |sum, one| sum + one);
    let end = last.ended_at.map_or("and has not come back".into(), |end| {
        format!("until {}", when(window, end, first.started_at))
    });
    format!(
        "{} lost what it had achieved {} times, for {lost} in all, {end}: {}.",
        what(subject),
        losses.len(),
        loss_reasons(last)
    )
}

pub fn nearest(
    query: &Query,
    subject: &Subject,
    loss: &Finding,
    changes: &[(&Subject, &Line)],
) -> String {
    let one = |(it, line): &(&Subject, &Line)| {
        let name = if it.namespace == subject.namespace {
            format!("{} {}", it.kind, it.name)
        } else {
            what(it)
        };
        format!("{name}, {} before", loss.started_at - line.at)
    };
    let is_narrowed = [&query.namespaces, &query.kinds, &query.names]
        .iter()
        .any(|only| !only.is_empty());
    let scope = if is_narrowed {
        " that the filters admit"
    } else {
        " in its source"
    };
    match changes {
        [] => format!(" No other change{scope} came shortly before."),
        _ => format!(
            " Nearest other changes{}: {}.",
            if is_narrowed { scope } else { "" },
            changes.iter().map(one).collect::<Vec<_>>().join("; ")
        ),
    }
}

pub fn finding(window: &Window, subject: &Subject, finding: &Finding) -> String {
    let (actor, what) = (who(&finding.actor), what(subject));
    let detail = finding.detail.to_string();
    let detail = detail.trim_end_matches('.');
    let until = finding
        .ended_at
        .filter(|end| *end > finding.started_at)
        .map(|end| format!(" until {}", when(window, end, finding.started_at)));
    match finding.kind {
        FindingKind::Denied | FindingKind::ForeignStatus => format!("On {what}, {actor} {detail}."),
        FindingKind::CoverageGap => {
            format!(
                "Evidence is missing for {}{}: {detail}.",
                if what.is_empty() {
                    "every source"
                } else {
                    &what
                },
                until.unwrap_or_default()
            )
        }
        kind => format!(
            "{what}{}, {}{}: {}.",
            if finding.actor.is_empty() {
                String::new()
            } else {
                format!(", changed by {actor}")
            },
            kind.word(),
            until.unwrap_or_default(),
            why(&[detail])
        ),
    }
}

pub fn already_open(
    window: &Window,
    digest: &Digest,
    (since, outcome): (Time, Outcome),
    line: Option<&Line>,
    loss: Option<&Finding>,
    end: Option<Time>,
) -> String {
    // The last change may have been achieved, while an earlier one keeps the state open.
    let of_state = digest
        .state
        .as_ref()
        .filter(|it| it.since == since)
        .map(|it| why(&[&it.gap.to_string(), &it.obstacle.to_string()]));
    let of_line = line.map(|line| why(&[&line.gap, &line.obstacle]));
    let reasons = [loss.map(loss_reasons), of_line, of_state]
        .into_iter()
        .flatten()
        .find(|it| !it.is_empty());
    let (subject, was) = (
        &digest.subject,
        if outcome == Outcome::Failed {
            "had"
        } else {
            "was"
        },
    );
    let until = end
        .map(|end| format!(", until {}", when(window, end, window.from)))
        .unwrap_or_default();
    format!(
        "Already open: {} {was} {}{until}{}.",
        what(subject),
        outcome.word(),
        reasons.map(|it| format!(": {it}")).unwrap_or_default()
    )
}
