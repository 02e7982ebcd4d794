//! Finds what has become of findings and changes since the last scan, and keeps a notice of each.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Event, Notice};
use crate::Result;
use crate::history::{
    Change, Context, FindingKind, History, Outcome, Subject, ledger_wide_erasures,
    ledger_wide_findings,
};
use crate::record::{MAX_CLOCK_SKEW, Span, Time, types};
use crate::store::{Cursor, Ledger, Snapshot};
use crate::verdicts::{Consumer, Needs, Query, judge};

/// What happened longer ago than this, and was recorded later than this, is history.
const NEWS_FOR: Span = Span::seconds(3600);
/// A scan judges from this long before the earliest of the new records.
const REACH: Span = Span::seconds(24 * 3600);
/// What else a record changes in the past is caught by judging all time this often.
const ALL_TIME_EVERY: Span = Span::seconds(3600);
/// These may settle a change of any age.
const REACH_BACK: [&str; 5] = [
    types::APPROVAL,
    types::REVIEW,
    types::PULL_REQUEST,
    types::COMMIT,
    types::ERASURE,
];
/// Bounds how long a commit of notices keeps the writer waiting.
const BATCH: usize = 1000;

pub struct Scanner {
    outcomes: Vec<Outcome>,
    /// The ledger's size when this process last judged it, and when it last judged all time.
    judged: Option<(u64, Time)>,
    /// For each source, when its live requests will have waited too long.
    deadlines: BTreeMap<String, BTreeSet<Time>>,
}

struct Gatherer<'a> {
    outcomes: &'a [Outcome],
    scanned: u64,
    found: BTreeMap<String, Notice>,
    /// The live requests that wait, each with its last record's time.
    waiting: Vec<(Subject, u64, Time)>,
}

impl Gatherer<'_> {
    fn add(&mut self, notice: Notice) {
        self.found.insert(notice.key().into(), notice);
    }

    /// Outcomes are many, so those that were reached before anyone chose to hear of them get no notice.
    fn is_chosen(&self, change: &Change) -> bool {
        let is_new = self.scanned > 0 && change.records().any(|it| it.seq > self.scanned);
        self.outcomes.contains(&change.outcome())
            && (is_new || change.ended_at() > Some(Time::now() - NEWS_FOR))
    }
}

impl Consumer for Gatherer<'_> {
    fn needs(&self) -> Needs {
        Needs {
            troubles: true,
            requests: true,
            ..Needs::default()
        }
    }

    fn take(&mut self, history: &History) -> Result<()> {
        for finding in &history.findings {
            self.add(Notice::of_finding(&history.subject, finding));
        }
        for change in history.changes.iter().filter(|it| !it.noise) {
            if self.is_chosen(change) {
                self.add(Notice::of_change(&history.subject, change));
            }
            let request = change.request;
            if change.outcome().is_waiting()
                && request.recorded_at - request.when <= MAX_CLOCK_SKEW
                && !change.findings.contains(&FindingKind::Stuck)
            {
                let last = change
                    .records()
                    .map(|it| it.when)
                    .max()
                    .unwrap_or(request.when);
                self.waiting
                    .push((history.subject.clone(), request.seq, last));
            }
        }
        Ok(())
    }
}

impl Scanner {
    /// `outcomes` are those that some receiver has chosen.
    pub fn new(outcomes: Vec<Outcome>) -> Scanner {
        Scanner {
            outcomes,
            judged: None,
            deadlines: BTreeMap::new(),
        }
    }

    /// The sources that have been quiet past a deadline. Time runs only as far as a source was heard, so the service
    /// must record that it was listening.
    pub fn overdue_sources(&self, now: Time) -> Vec<String> {
        let overdue = self
            .deadlines
            .iter()
            .filter(|(_, times)| times.first().is_some_and(|it| *it < now));
        overdue.map(|(source, _)| source.clone()).collect()
    }

    /// Gives the notices that it kept.
    pub async fn scan(&mut self, ledger: &Ledger, mut snapshot: Snapshot) -> Result<Vec<Notice>> {
        let (now, size) = (Time::now(), snapshot.size());
        let cursor = snapshot.scan_cursor().await?;
        if self.judged.is_some_and(|(judged, _)| judged == size) && cursor.reached == size {
            drop(snapshot);
            ledger.save_notices(&cursor, size, Vec::new()).await?;
            return Ok(Vec::new());
        }
        let (mut from, mut all_time_at) = (None, now);
        if let Some((judged, at)) = self.judged.filter(|(_, at)| now - *at < ALL_TIME_EVERY)
            && let (earliest, false) = snapshot
                .news_after(cursor.reached.min(judged), &REACH_BACK)
                .await?
        {
            (from, all_time_at) = (Some(earliest.unwrap_or(now).min(now) - REACH), at);
        }

        let gatherer = Gatherer {
            outcomes: &self.outcomes,
            scanned: cursor.reached,
            found: BTreeMap::new(),
            waiting: Vec::new(),
        };
        let query = Query {
            from,
            ..Query::default()
        };
        let (mut gatherer, context) = judge(&mut snapshot, &query, gatherer, |_, _| {}).await?;
        let erasures = ledger_wide_erasures(&context).map(|it| (Subject::default(), it));
        for (subject, finding) in ledger_wide_findings(&context).into_iter().chain(erasures) {
            gatherer.add(Notice::of_finding(&subject, &finding));
        }
        self.deadlines = deadlines(&mut snapshot, &context, &gatherer.waiting).await?;
        let mut due = differences(&mut snapshot, gatherer.found, from.unwrap_or(Time::MIN)).await?;
        mark_history(&mut snapshot, &mut due, cursor.reached == 0).await?;
        drop(snapshot);

        let kept = save(ledger, cursor, size, &due).await?;
        if kept == due.len() {
            self.judged = Some((size, all_time_at));
        }
        due.truncate(kept);
        Ok(due)
    }
}

/// Only requests in our own form have deadlines. Any other source that is quiet may be cut off.
async fn deadlines(
    snapshot: &mut Snapshot,
    context: &Context,
    waiting: &[(Subject, u64, Time)],
) -> Result<BTreeMap<String, BTreeSet<Time>>> {
    let mut deadlines: BTreeMap<String, BTreeSet<Time>> = BTreeMap::new();
    for (subject, seq, last) in waiting {
        let deadline = *last
            + context
                .policies
                .at(*seq)
                .settings(&subject.target())
                .stuck_after;
        if context.clock(&subject.source) < deadline
            && snapshot
                .by_seq(&[*seq])
                .await?
                .iter()
                .any(|it| it.is(types::SPEC))
        {
            deadlines
                .entry(subject.source.clone())
                .or_default()
                .insert(deadline);
        }
    }
    Ok(deadlines)
}

/// The notices for all that is not as it was last noticed, oldest first. `found` holds all that had not ended by `from`.
async fn differences(
    snapshot: &mut Snapshot,
    found: BTreeMap<String, Notice>,
    from: Time,
) -> Result<Vec<Notice>> {
    let mut known: HashMap<String, String> =
        snapshot.states_since(from).await?.into_iter().collect();
    let is_gone = |(key, state): &(&String, &String)| {
        ["open", "ended"].contains(&state.as_str()) && !found.contains_key(*key)
    };
    let gone = known
        .iter()
        .filter(is_gone)
        .map(|(key, _)| key.clone())
        .collect();
    let earlier = found
        .keys()
        .filter(|it| !known.contains_key(*it))
        .cloned()
        .collect();
    known.extend(
        snapshot
            .last_notices_of(earlier)
            .await?
            .into_iter()
            .map(|it| (it.key, it.state)),
    );

    let mut due = Vec::new();
    for (key, mut notice) in found {
        match (known.get(&key).map(String::as_str), notice.state()) {
            (Some(before), now) if before == now => continue,
            (Some("open"), "ended") => notice.event = Event::Ended,
            _ => {}
        }
        due.push(notice);
    }
    for row in snapshot.last_notices_of(gone).await? {
        let mut notice = Notice::read(&row)?;
        notice.event = Event::Cleared;
        notice.words.detail = "By the evidence that is now on record, it did not happen.".into();
        notice.is_history |= row.until < Time::now() - REACH;
        due.push(notice);
    }
    due.sort_by_key(|it| it.started_at);
    Ok(due)
}

async fn mark_history(
    snapshot: &mut Snapshot,
    notices: &mut [Notice],
    is_first_scan: bool,
) -> Result<()> {
    let long_ago = Time::now() - NEWS_FOR;
    for notices in notices.chunks_mut(BATCH) {
        let seqs: Vec<u64> = notices.iter().map(|it| it.seq).collect();
        let headers = snapshot
            .by_seq(&seqs)
            .await?
            .into_iter()
            .map(|it| it.header);
        // A gap names its own times, and is dated by its recording.
        let timely: BTreeSet<u64> = headers
            .filter(|it| it.recorded_at - it.at <= NEWS_FOR && it.record_type != types::GAP)
            .map(|it| it.seq)
            .collect();
        for notice in notices {
            let is_past = notice.ended_at.unwrap_or(notice.started_at) < long_ago;
            notice.is_history |= is_past && (is_first_scan || !timely.contains(&notice.seq));
        }
    }
    Ok(())
}

/// Gives how many were kept before another scan, or an erasure, came between.
async fn save(ledger: &Ledger, mut cursor: Cursor, size: u64, notices: &[Notice]) -> Result<usize> {
    let mut kept = 0;
    loop {
        let batch = &notices[kept..notices.len().min(kept + BATCH)];
        let reached = if kept + batch.len() == notices.len() {
            size
        } else {
            cursor.reached
        };
        let Some(moved) = ledger
            .save_notices(&cursor, reached, batch.iter().map(Notice::row).collect())
            .await?
        else {
            return Ok(kept);
        };
        (cursor, kept) = (moved, kept + batch.len());
        if kept == notices.len() {
            return Ok(kept);
        }
    }
}
