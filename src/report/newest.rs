//! The newest changes, found by looking further back until there are enough.

use super::Query;
use super::digest::Line;
use crate::Result;
use crate::history::{History, Subject};
use crate::record::{Span, Time};
use crate::store::Snapshot;
use crate::verdicts::{Consumer, Needs, judge, last_heard};

/// Up to this size, all is read at once, so that the changes can be counted.
const MAX_COUNTED_RECORDS: u64 = 20_000;
const FIRST_LOOK_SECONDS: i64 = 3600;
const WIDENING: i64 = 4;

pub struct Newest<'a> {
    query: Query,
    is_wanted: &'a (dyn Fn(&Subject, &Line) -> bool + Sync),
    limit: usize,
    /// Newest first.
    pub lines: Vec<(Subject, Line)>,
    pub count: usize,
    /// Whether `count` is of all the changes, and not only of as many as it took.
    pub is_complete: bool,
    /// The newest loss, failure or recovery, among those in the time that was looked at.
    pub last_trouble: Option<Time>,
}

impl Newest<'_> {
    fn trim(&mut self) {
        self.lines
            .sort_unstable_by_key(|(_, line)| std::cmp::Reverse((line.at, line.seq)));
        self.lines.truncate(self.limit);
    }
}

impl Consumer for Newest<'_> {
    fn needs(&self) -> Needs {
        Needs {
            requests: true,
            troubles: self.limit == 1,
            ..Needs::default()
        }
    }

    fn take(&mut self, history: &History) -> Result<()> {
        for change in history
            .changes
            .iter()
            .filter(|it| super::changes::is_selected(it, &self.query))
        {
            let line = Line::of(change);
            if (self.is_wanted)(&history.subject, &line) {
                self.count += 1;
                self.lines.push((history.subject.clone(), line));
            }
        }
        if self.lines.len() > 2 * self.limit {
            self.trim();
        }
        let losses = history.losses.iter().filter(|_| !history.noise);
        let failed = history
            .changes
            .iter()
            .filter(|it| !it.noise && !it.failures.is_empty());
        let times = losses
            .flat_map(|it| [Some(it.started_at), it.ended_at])
            .chain(failed.map(|it| it.ended_at()));
        self.last_trouble = self.last_trouble.max(times.max().flatten());
        Ok(())
    }
}

/// Gives up to `limit` changes. With a limit of one, it also finds the last trouble.
pub async fn newest<'a>(
    snapshot: &mut Snapshot,
    query: &Query,
    limit: usize,
    is_wanted: &'a (dyn Fn(&Subject, &Line) -> bool + Sync),
) -> Result<Newest<'a>> {
    let limit_time = [query.to, query.at]
        .into_iter()
        .flatten()
        .fold(snapshot.head.last_recorded_at, Time::min);
    let mut end = Time::MIN;
    for source in snapshot
        .sources()
        .await?
        .iter()
        .filter(|it| query.admits_source(it))
    {
        end = end.max(
            last_heard(snapshot, source, limit_time)
                .await?
                .unwrap_or(end),
        );
    }
    let is_at_once = snapshot.size() <= MAX_COUNTED_RECORDS
        || !query.changes.is_empty()
        || snapshot.verdict_head().await?.is_none();
    let mut look_back = FIRST_LOOK_SECONDS;
    loop {
        let from = end - Span::seconds(look_back);
        let mut is_complete = true;
        for source in snapshot
            .sources()
            .await?
            .iter()
            .filter(|it| query.admits_source(it))
        {
            is_complete &= snapshot.time_back(source, from, 0).await?.is_none();
        }
        is_complete |= is_at_once || query.from >= Some(from);
        let query = Query {
            from: if is_complete { query.from } else { Some(from) },
            ..query.clone()
        };
        let newest = Newest {
            query: query.clone(),
            is_wanted,
            limit,
            lines: Vec::new(),
            count: 0,
            is_complete,
            last_trouble: None,
        };
        let (mut newest, _) = judge(snapshot, &query, newest, |_, _| {}).await?;
        if is_complete || newest.count >= limit {
            newest.trim();
            return Ok(newest);
        }
        look_back *= WIDENING;
    }
}
