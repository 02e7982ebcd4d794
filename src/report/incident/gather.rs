//! Chooses what gets a row of its own, and folds the rest.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::event::{Event, Sort};
use super::window::Window;
use super::words;
use crate::history::{
    Action, ActorType, Finding, FindingKind, Note, Outcome, ReleaseName, Subject,
};
use crate::record::{Span, Time};
use crate::report::Query;
use crate::report::digest::{Digest, Line};

/// Up to this many uneventful changes each keep a row.
const ROUTINE_UNFOLDED: usize = 8;
const MAX_ALREADY_OPEN: usize = 8;
const FLAPPING_FROM: usize = 3;
const SILENCE: Span = Span::seconds(600);
const NEAREST_NAMED: usize = 2;

pub fn gather(
    window: &Window,
    query: &Query,
    involved: &[Arc<Digest>],
    gaps: &[(Subject, Finding)],
    notes: &[(String, Note)],
) -> Vec<Event> {
    let mut changes: Vec<(&Subject, &Line)> = involved
        .iter()
        .flat_map(|it| it.changes.iter().map(|line| (&it.subject, line)))
        .collect();
    changes.retain(|(_, line)| window.holds(line.at));
    changes.sort_by_key(|(subject, line)| (line.at, *subject));

    let (mut events, mut routine) = (Vec::new(), Vec::new());
    for digest in involved.iter().filter(|digest| window.is_active(digest)) {
        tell_changes(window, query, digest, &mut events, &mut routine);
        tell_losses(window, query, digest, &changes, &mut events);
        tell_failures(window, query, digest, &mut events);
        let has_row = |finding: &Finding| {
            digest
                .changes
                .iter()
                .any(|line| window.holds(line.at) && words::is_told_with(finding, line))
        };
        for finding in digest.findings.iter().filter(|it| {
            window.holds(it.started_at) && it.kind != FindingKind::Regressed && !has_row(it)
        }) {
            events.push(Event::of_finding(
                Sort::Finding(finding.kind),
                &digest.subject,
                finding,
                words::finding(window, &digest.subject, finding),
            ));
        }
    }
    for (subject, gap) in gaps
        .iter()
        .filter(|(_, it)| it.kind == FindingKind::CoverageGap)
    {
        let overlaps =
            gap.started_at < window.to && gap.ended_at.is_none_or(|end| end >= window.lead_in);
        if overlaps {
            events.push(Event::of_finding(
                Sort::Finding(gap.kind),
                subject,
                gap,
                words::finding(window, subject, gap),
            ));
        }
    }
    let noted = noted_ids(window, involved);
    for (about, note) in notes {
        let concerns = noted.get(about.as_str());
        // A note belongs to no namespace, so a token with limits sees only those on what it may see.
        if concerns.is_some() || window.holds(note.evidence.when) && !query.limited {
            let (subject, change_id) = concerns
                .map(|(subject, id)| ((*subject).clone(), id.to_string()))
                .unwrap_or_default();
            let (actor, text) = (
                note.author.clone(),
                format!("{} noted: {}", words::who(&note.author), note.text),
            );
            events.push(Event {
                subject,
                actor,
                change_id,
                seq: note.evidence.seq,
                ..Event::new(note.evidence.when, Sort::Note, text)
            });
        }
    }
    if query.by_release {
        routine.retain(|(_, line)| line.release.is_none());
        tell_releases(window, query, &changes, &mut events);
    }
    events.extend(unheard(window, involved));
    let by_time = |a: &Event, b: &Event| a.place().cmp(&b.place());
    events.sort_by(by_time);
    routine.sort_by_key(|(subject, line): &(&Subject, &Line)| (line.at, *subject));
    events.extend(fold_routine(window, &routine, &events, query.all));
    events.sort_by(by_time);
    already_open(window, query, involved)
        .into_iter()
        .chain(events)
        .collect()
}

/// The ids by which a note may name what the window tells of, each with its resource and change.
fn noted_ids<'a>(
    window: &Window,
    involved: &'a [Arc<Digest>],
) -> BTreeMap<String, (&'a Subject, &'a str)> {
    let mut ids = BTreeMap::new();
    for digest in involved {
        let is_told =
            |it: &&Line| window.holds(it.at) || it.failures.iter().any(|it| window.holds(it.at));
        for line in digest.changes.iter().filter(is_told) {
            ids.extend(
                line.ids()
                    .map(|id| (id.to_owned(), (&digest.subject, &*line.id))),
            );
        }
        for finding in digest
            .findings
            .iter()
            .filter(|it| window.holds(it.started_at) && !it.notes.is_empty())
        {
            ids.insert(
                finding.id(&digest.subject),
                (&digest.subject, finding.change_id.as_str()),
            );
        }
    }
    ids
}

/// A release's row stands for its changes, except those that went wrong or undid something.
fn tell_releases(
    window: &Window,
    query: &Query,
    changes: &[(&Subject, &Line)],
    events: &mut Vec<Event>,
) {
    let mut releases: BTreeMap<&str, (&ReleaseName, Vec<_>)> = BTreeMap::new();
    let mut folded = BTreeSet::new();
    for &(subject, line) in changes
        .iter()
        .filter(|(_, line)| query.admits_any_author(line.author_names()))
    {
        if let Some(release) = &line.release {
            releases
                .entry(&release.id)
                .or_insert((release, Vec::new()))
                .1
                .push((subject, line));
            folded.insert(&*line.id);
        }
    }
    events.retain(|it| {
        !matches!(it.sort, Sort::Change(outcome) if outcome.is_met())
            || !folded.contains(it.change_id.as_str())
    });
    for (release, run) in releases.into_values() {
        let (subject, first) = run[0];
        events.push(Event {
            ended_at: run
                .iter()
                .map(|(_, line)| line.ended_at)
                .try_fold(first.at, |last, end| Some(last.max(end?))),
            folded: each_alone(window, &run),
            ..Event::of_change(
                Sort::Release,
                &Subject::of_source(&subject.source),
                first,
                words::release(release, &run),
            )
        });
    }
}

/// Each source that fell silent well before the window's end.
fn unheard(window: &Window, involved: &[Arc<Digest>]) -> Vec<Event> {
    let mut sources: BTreeMap<&str, &Digest> = BTreeMap::new();
    for digest in involved
        .iter()
        .filter(|digest| digest.heard_until > Time::MIN && window.to < Time::MAX)
    {
        let newest = sources.entry(&digest.subject.source).or_insert(digest);
        *newest = std::cmp::max_by_key(*newest, &**digest, |it| it.heard_until);
    }
    let silent = sources
        .into_iter()
        .filter(|(_, it)| it.heard_until + SILENCE < window.to.min(it.as_of));
    let event = |(source, digest): (&str, &Digest)| {
        let text = format!("The source {source} was last heard. Nothing later is known of it.");
        Event {
            subject: Subject::of_source(source),
            ..Event::new(digest.heard_until, Sort::Unheard, text)
        }
    };
    silent.map(event).collect()
}

fn tell_changes<'a>(
    window: &Window,
    query: &Query,
    digest: &'a Digest,
    events: &mut Vec<Event>,
    routine: &mut Vec<(&'a Subject, &'a Line)>,
) {
    let (subject, mut scalings) = (&digest.subject, Vec::new());
    for (place, line) in
        digest.changes.iter().enumerate().filter(|(_, line)| {
            window.holds(line.at) && query.admits_any_author(line.author_names())
        })
    {
        let findings: Vec<&Finding> = digest
            .findings
            .iter()
            .filter(|it| words::is_told_with(it, line))
            .collect();
        let before = digest.state_before(line.at).map(|(_, outcome)| outcome);
        // However briefly the change was held up: the finding waits for `stuck_after`, and people in an outage do not.
        let held_up = digest.changes[..place]
            .last()
            .filter(|it| it.outcome == Outcome::Superseded && !it.obstacle.is_empty());
        let is_lowered = findings
            .iter()
            .any(|it| it.kind == FindingKind::IntentLowered)
            || !line.rollback
                && held_up
                    .and_then(|it| it.scales_to.zip(line.scales_to))
                    .is_some_and(|(old, new)| new < old);
        let follows_trouble = matches!(before, Some(Outcome::Failed | Outcome::Degraded))
            || held_up.is_some()
            || digest.changes.iter().any(|it| {
                it.at < line.at && it.outcome == Outcome::Partial && it.ended_at == line.ended_at
            })
            || digest.findings.iter().any(|it| {
                it.kind == FindingKind::Stuck
                    && it.started_at < line.at
                    && it.ended_at.is_none_or(|end| end >= line.at)
            });
        let is_routine = line.outcome.is_met()
            && line.failures.is_empty()
            && findings.is_empty()
            && !follows_trouble
            && !line.rollback
            && line.action != Action::Delete;
        let by_machine = matches!(
            line.actor_type,
            ActorType::ControlPlane | ActorType::Service
        );
        if line.scales_to.is_some() && by_machine && findings.is_empty() && !query.all {
            scalings.push((line, is_routine));
        } else if is_routine {
            routine.push((subject, line));
        } else {
            let sort = if is_lowered {
                Sort::Lowered
            } else if line.rollback {
                Sort::Rollback
            } else {
                Sort::Change(line.outcome)
            };
            events.push(Event::of_change(
                sort,
                subject,
                line,
                words::change(window, subject, line, &findings, is_lowered),
            ));
        }
    }
    match scalings[..] {
        [] => {}
        [(line, true)] => routine.push((subject, line)),
        [(line, false)] => events.push(Event::of_change(
            Sort::Change(line.outcome),
            subject,
            line,
            words::change(window, subject, line, &[], false),
        )),
        [(first, _), .., (last, _)] => {
            let lines: Vec<&Line> = scalings.iter().map(|(line, _)| *line).collect();
            events.push(Event {
                ended_at: Some(last.at),
                folded: each_alone(
                    window,
                    &Vec::from_iter(lines.iter().map(|it| (subject, *it))),
                ),
                ..Event::of_change(
                    Sort::Scaling,
                    subject,
                    first,
                    words::scaling(window, subject, &lines),
                )
            });
        }
    }
}

/// A failure and a recovery each have a row at their own time, however old the request is.
fn tell_failures(window: &Window, query: &Query, digest: &Digest, events: &mut Vec<Event>) {
    let subject = &digest.subject;
    for line in digest
        .changes
        .iter()
        .filter(|it| query.admits_any_author(it.author_names()))
    {
        for failure in line
            .failures
            .iter()
            .filter(|it| window.holds(it.at) && !window.is_one_row(line.at, it.at))
        {
            let text = words::failure(window, subject, line, failure);
            events.push(Event {
                at: failure.at,
                ended_at: None,
                seq: failure.seq,
                ..Event::of_change(Sort::Failed, subject, line, text)
            });
        }
    }
    let mut recoveries: Vec<_> = window.recoveries(digest).collect();
    if recoveries.len() >= FLAPPING_FROM {
        recoveries.drain(..recoveries.len() - 1);
    }
    for (from, until) in recoveries {
        let line = digest.changes.iter().rfind(|it| it.at <= until);
        let loss = digest.losses.iter().find(|it| it.started_at == from);
        events.push(Event {
            subject: subject.clone(),
            change_id: line.map(|it| it.id.to_string()).unwrap_or_default(),
            seq: line
                .map(|it| it.seq)
                .or(loss.map(|it| it.seq))
                .unwrap_or_default(),
            ..Event::new(
                until,
                Sort::Recovered,
                words::recovery(window, subject, from, until),
            )
        });
    }
}

fn each_alone(window: &Window, run: &[(&Subject, &Line)]) -> Vec<Event> {
    let alone = |(subject, line): &(&Subject, &Line)| {
        Event::of_change(
            Sort::Change(line.outcome),
            subject,
            line,
            words::change(window, subject, line, &[], false),
        )
    };
    run.iter().map(alone).collect()
}

fn tell_losses(
    window: &Window,
    query: &Query,
    digest: &Digest,
    changes: &[(&Subject, &Line)],
    events: &mut Vec<Event>,
) {
    let subject = &digest.subject;
    let losses: Vec<&Finding> = digest
        .losses
        .iter()
        .filter(|loss| window.holds(loss.started_at) && !digest.noise)
        .collect();
    let nearest = |loss: &Finding| {
        let earlier = changes[..changes.partition_point(|(_, line)| line.at <= loss.started_at)]
            .iter()
            .rev();
        // The change that was achieved, and then lost, is no new request.
        let mut near: Vec<_> = earlier
            .filter(|(it, line)| it.source == subject.source && *line.id != loss.change_id)
            .take(1000)
            .collect();
        near.sort_by_key(|(it, _)| (*it != subject, it.namespace != subject.namespace));
        let mut named = BTreeSet::new();
        near.into_iter()
            .filter(|(it, _)| named.insert(*it))
            .take(NEAREST_NAMED)
            .copied()
            .collect::<Vec<_>>()
    };
    match losses[..] {
        [first, .., last] if losses.len() >= FLAPPING_FROM => {
            let text = words::flapping(window, subject, &losses)
                + &words::nearest(query, subject, first, &nearest(first));
            events.push(Event {
                ended_at: last.ended_at,
                ..Event::of_finding(Sort::Flapping, subject, first, text)
            });
        }
        _ => events.extend(losses.iter().map(|loss| {
            let ended_by_request = digest
                .changes
                .iter()
                .any(|line| Some(line.at) == loss.ended_at);
            let text = words::loss(window, subject, loss, ended_by_request)
                + &words::nearest(query, subject, loss, &nearest(loss));
            Event::of_finding(Sort::Lost, subject, loss, text)
        })),
    }
}

/// Where there are many uneventful changes, the creations share one row, and so do the edits between two other rows.
fn fold_routine(
    window: &Window,
    routine: &[(&Subject, &Line)],
    others: &[Event],
    unfolded: bool,
) -> Vec<Event> {
    let folds = !unfolded && routine.len() > ROUTINE_UNFOLDED;
    let (created, edited): (Vec<_>, Vec<_>) = routine
        .iter()
        .partition(|(_, line)| folds && line.action == Action::Create);
    let place = |line: &Line| others.partition_point(|event| event.at <= line.at);
    let runs = edited.chunk_by(|(_, a), (_, b)| folds && place(a) == place(b));
    let row = |run: &[(&Subject, &Line)]| match run {
        [] => None,
        [(subject, line)] => Some(Event::of_change(
            Sort::Routine,
            subject,
            line,
            words::change(window, subject, line, &[], false),
        )),
        [(_, first), .., (_, last)] => {
            let first = Event::of_change(
                Sort::Routine,
                &Subject::default(),
                first,
                words::routine(window, run),
            );
            Some(Event {
                actor: String::new(),
                folded: each_alone(window, run),
                ended_at: Some(last.at),
                ..first
            })
        }
    };
    runs.chain([&created[..]]).filter_map(row).collect()
}

/// The nearest few unmet resources: those in a namespace where something happened, and among them the newest.
fn already_open(window: &Window, query: &Query, involved: &[Arc<Digest>]) -> Vec<Event> {
    let place = |digest: &Digest| {
        (
            digest.subject.source.clone(),
            digest.subject.namespace.clone(),
        )
    };
    let active: BTreeSet<_> = involved
        .iter()
        .filter(|digest| window.is_active(digest))
        .map(|digest| place(digest))
        .collect();
    let mut open: Vec<_> = involved
        .iter()
        .filter_map(|digest| Some((digest, window.already_open(digest)?)))
        .collect();
    open.sort_by_cached_key(|(digest, (since, _))| {
        (
            !active.contains(&place(digest)),
            std::cmp::Reverse(*since),
            &digest.subject,
        )
    });
    let unnamed = if query.all {
        0
    } else {
        open.len().saturating_sub(MAX_ALREADY_OPEN)
    };
    open.truncate(open.len() - unnamed);
    open.sort_by_key(|(digest, (since, _))| (*since, &digest.subject));
    let mut events: Vec<Event> = open
        .into_iter()
        .map(|(digest, (since, outcome))| {
            let earlier = || digest.changes.iter().rev().filter(|line| line.at <= since);
            // The last change may have been achieved, while an earlier one keeps the state open.
            let was_open = |line: &&Line| {
                outcome != Outcome::Degraded
                    && (line.outcome == outcome || line.ended_at.is_none_or(|end| end > since))
            };
            let line = earlier().find(was_open).or(earlier().next());
            let loss = digest.losses.iter().rfind(|loss| loss.started_at == since);
            let ended_at = digest
                .states
                .iter()
                .map(|(from, _)| *from)
                .find(|from| *from >= window.from);
            Event {
                folded: Vec::new(),
                at: since,
                sort: Sort::AlreadyOpen,
                subject: digest.subject.clone(),
                actor: line.map(|line| line.author.to_string()).unwrap_or_default(),
                text: words::already_open(window, digest, (since, outcome), line, loss, ended_at),
                ended_at,
                change_id: line.map(|line| line.id.to_string()).unwrap_or_default(),
                seq: loss
                    .map(|loss| loss.seq)
                    .or(line.map(|line| line.seq))
                    .or(digest
                        .state
                        .as_ref()
                        .and_then(|it| Some(it.observed.as_ref()?.0.seq)))
                    .unwrap_or(1),
            }
        })
        .collect();
    if unnamed > 0
        && let Some(last) = events.last_mut()
    {
        last.text += &format!(" {unnamed} more were already open, further off; --all lists them.");
    }
    events
}
