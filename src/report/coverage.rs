//! `report coverage`: for each source, when it was heard, when we were blind, and how much we know of its changes.
//!
//! The report reads only the histories in scope, the ledger-wide records and each source's clock, so that a pack for one
//! namespace can recompute it.

use std::collections::BTreeMap;

use super::changes::is_selected;
use super::table::{Rows, columns, decimal, optional, row, subject_key};
use super::{Layout, Query, Table, Tabulator};
use crate::Result;
use crate::history::coverage::{Feed, Heard};
use crate::history::{
    Change, Context, Detail, Finding, FindingKind, History, Missed, Subject, ledger_wide_findings,
};
use crate::record::{Attribution, Span, Time};
use crate::text::counted;
use crate::verdicts::{Consumer, Needs};

/// One log file ends a little before the next begins. Longer silences are shown.
const MAX_HIDDEN_SILENCE: Span = Span::seconds(300);
const HOUR_MICROS: i64 = 3_600_000_000;

pub static LAYOUT: Layout = Layout {
    name: "coverage",
    title: "Coverage",
    columns: columns! {
        SOURCE,
        coverage: Word = "total, once for each source; heard; blind, where something is known to \
            have been missed; unheard, where no import or collector covers the time.",
        feed: Text = "How it was heard: import, collector, or direct (the webhook, the API, \
            `record`).",
        started_at: Time = "When it began, or the period did. For a total, when first heard.",
        ended_at: Time = "When it ended, or the period did; empty while a blind time goes on.",
        seconds: Decimal = "From started_at to ended_at.",
        detail: Text = "The file, what was watched, or why we were blind.",
        changes: Integer = "For a total: the rows of `changes` under the same filters.",
        known_author: Integer = "Those with one author, who is authenticated, relayed or \
            asserted.",
        known_content: Integer = "Those of which we know what was asked.",
        known_author_percent: Decimal = "known_author as a share of changes, rounded down.",
        known_content_percent: Decimal = "known_content as a share of changes, rounded down.",
        kind: Text = "The kind of resource, where we were blind to only one.",
        NAMESPACE, NAME,
        seq: Integer = "The record that it rests on, or the first of them.",
        WHAT_IF,
    },
    display: &[
        ("Resource", &["resource"]),
        ("Coverage", &["coverage"]),
        ("From", &["started_at"]),
        ("Until", &["ended_at"]),
        ("Feed", &["feed"]),
        ("Detail", &["detail"]),
    ],
};

#[derive(Default)]
struct Tally {
    changes: u64,
    known_author: u64,
    known_content: u64,
    /// For each hour, the first and last request that came with an author, and so from no collector.
    authored: BTreeMap<i64, (Time, Time)>,
    blind_times: u64,
}

/// What a row says of its stretch of time.
#[derive(Clone, Copy, Default, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Hearing {
    #[default]
    Total,
    Heard,
    Blind,
    Unheard,
}

#[derive(Default)]
struct Line {
    subject: Subject,
    coverage: Hearing,
    feed: Option<Feed>,
    from: Option<Time>,
    until: Option<Time>,
    detail: String,
    counts: [String; 5],
    seq: Option<u64>,
}

pub struct Coverage {
    query: Query,
    sources: BTreeMap<String, Tally>,
    rows: Rows,
    unheard: Unheard,
}

/// For each source, the times that no feed speaks of, in order and not overlapping.
pub type Unheard = BTreeMap<String, Vec<(Time, Time)>>;

impl Coverage {
    pub fn new(query: &Query) -> Coverage {
        Coverage {
            query: query.clone(),
            sources: BTreeMap::new(),
            rows: Rows::default(),
            unheard: Unheard::new(),
        }
    }

    /// The times of the report's `unheard` rows. Call this after the last history.
    pub fn into_unheard(mut self, context: &Context) -> Result<Unheard> {
        self.add_sources(context)?;
        Ok(self.unheard)
    }

    fn add(&mut self, line: Line) -> Result<()> {
        let (query, subject) = (&self.query, &line.subject);
        let from = line.from.map(|it| it.max(query.from.unwrap_or(it)));
        let until = line.until.map(|it| it.min(query.to.unwrap_or(it)));
        let length = from.zip(until).map(|(from, until)| until - from);
        if matches!(line.coverage, Hearing::Unheard) {
            let times = self.unheard.entry(subject.source.clone()).or_default();
            times.push((from.unwrap_or(Time::MIN), until.unwrap_or(Time::MAX)));
        }
        // A source's total sorts before its other rows.
        let order = match line.coverage {
            Hearing::Total => String::new(),
            _ => optional(from),
        };
        let key = format!("{}\0{order}\0{}", subject.source, subject_key(subject));
        let row = row![
            &subject.source,
            line.coverage.to_string(),
            line.feed.map(<&str>::from),
            from,
            until,
            length.map(|it| decimal(it.as_seconds())),
            line.detail,
            line.counts,
            [&subject.kind, &subject.namespace, &subject.name],
            line.seq,
            query.is_what_if()
        ];
        self.rows.add(key, row)
    }

    fn add_blind(&mut self, subject: &Subject, gap: &Finding) -> Result<()> {
        if gap.kind != FindingKind::CoverageGap
            || !self.query.overlaps(gap.started_at, gap.ended_at)
        {
            return Ok(());
        }
        let tally = self.sources.entry(subject.source.clone()).or_default();
        tally.blind_times += 1;
        self.add(Line {
            subject: subject.clone(),
            coverage: Hearing::Blind,
            from: Some(gap.started_at),
            until: gap.ended_at,
            detail: gap.detail.to_string(),
            seq: Some(gap.seq),
            ..Line::default()
        })
    }

    /// `heard` is in order of its starts. No time after `now` counts as unheard.
    fn add_source(
        &mut self,
        source: &str,
        tally: &Tally,
        heard: Vec<Heard>,
        end: Option<Time>,
        now: Time,
    ) -> Result<()> {
        let subject = Subject {
            source: source.into(),
            ..Subject::default()
        };
        let line = |coverage, from, until| Line {
            subject: subject.clone(),
            coverage,
            from,
            until,
            ..Line::default()
        };
        let unheard = |from, until| Line {
            detail: "no import or collector covers this time".into(),
            ..line(Hearing::Unheard, from, until)
        };
        let first = heard.first().map(|it| it.from);
        let mut last = None;
        for it in heard {
            let silent_since = last.or(self.query.from);
            if silent_since.is_some_and(|since| it.from - since > MAX_HIDDEN_SILENCE) {
                self.add(unheard(silent_since, Some(it.from)))?;
            }
            last = last.max(Some(it.until));
            self.add(Line {
                feed: Some(it.feed),
                detail: it.detail,
                seq: (it.feed != Feed::Direct).then_some(it.seq),
                ..line(Hearing::Heard, Some(it.from), Some(it.until))
            })?;
        }
        match (last, end) {
            (Some(last), Some(end)) if end - last > MAX_HIDDEN_SILENCE => {
                self.add(unheard(Some(last), Some(end)))?
            }
            (None, _)
                if self.query.has_period() && self.query.from.is_none_or(|from| from < now) =>
            {
                self.add(unheard(self.query.from, end))?
            }
            _ => {}
        }
        self.add(Line {
            detail: tally.describe(),
            counts: tally.cells(),
            ..line(Hearing::Total, first, last)
        })
    }
}

impl Consumer for Coverage {
    fn needs(&self) -> Needs {
        // A request of any time may show that the source is heard directly.
        Needs {
            everything: true,
            noise: true,
            ..Needs::default()
        }
    }

    fn take(&mut self, history: &History) -> Result<()> {
        let source = history.subject.source.clone();
        let tally = self.sources.entry(source).or_default();
        for change in &history.changes {
            tally.count(change, &self.query);
        }
        for finding in &history.findings {
            self.add_blind(&history.subject, finding)?;
        }
        Ok(())
    }
}

impl Tabulator for Coverage {
    fn table(mut self: Box<Self>, context: &Context) -> Result<Table> {
        self.add_sources(context)?;
        self.rows.table(&LAYOUT)
    }
}

impl Coverage {
    /// A period that has expired must not pass for one in which nothing happened.
    fn add_expiries(&mut self, context: &Context) -> Result<()> {
        let newest = context
            .expired
            .periods
            .iter()
            .max_by_key(|(_, it)| it.before);
        let Some((seq, expiry)) = newest.filter(|(_, it)| self.query.from < Some(it.before)) else {
            return Ok(());
        };
        self.sources.entry(String::new()).or_default().blind_times += 1;
        self.add(Line {
            coverage: Hearing::Blind,
            from: self.query.from,
            until: Some(expiry.before),
            detail: "the records of this time have expired, except under a legal hold".into(),
            seq: Some(*seq),
            ..Line::default()
        })
    }

    /// Adds the rows that concern whole sources.
    fn add_sources(&mut self, context: &Context) -> Result<()> {
        let holding = &context.holding;
        let mut gaps = ledger_wide_findings(context);
        gaps.retain(|(_, it)| it.kind != FindingKind::Rewritten);
        for (subject, gap) in gaps_for(&self.query, &gaps, |source| holding.contains(source)) {
            self.add_blind(&subject, &gap)?;
        }
        self.add_expiries(context)?;
        let mut heard: BTreeMap<String, Vec<Heard>> = BTreeMap::new();
        for it in context.coverage.heard() {
            let holds_any = holding.contains(&it.source);
            if self.query.tells_of_source(&it.source, holds_any) {
                self.sources.entry(it.source.clone()).or_default();
                heard.entry(it.source.clone()).or_default().push(it);
            }
        }
        let mut sources = std::mem::take(&mut self.sources);
        let blind_to_all = sources.remove("").map_or(0, |tally| tally.blind_times);
        let as_of = context.as_of.unwrap_or(Time::MAX);
        let period_end = self.query.to.map(|to| to.min(context.now));
        let end = period_end.or(context.as_of);
        for (source, mut tally) in sources {
            let mut heard = merge_imports(heard.remove(&source).unwrap_or_default());
            if self.query.sees_part_of_sources() {
                for it in &mut heard {
                    it.detail = Missed::Withheld.sentence();
                }
            }
            heard.extend(tally.direct(&source, &heard, context.clock(&source)));
            heard.retain(|it| {
                it.from <= as_of && self.query.overlaps(it.from, Some(it.until.min(as_of)))
            });
            for it in &mut heard {
                it.until = it.until.min(as_of);
            }
            heard.sort_by_key(|it| (it.from, it.feed));
            tally.blind_times += blind_to_all;
            self.add_source(&source, &tally, heard, end, context.now)?;
        }
        Ok(())
    }
}

/// What a query is told of the gaps of sources and of the ledger. `holds_any` says whether a source has a resource
/// that the query admits.
pub fn gaps_for(
    query: &Query,
    gaps: &[(Subject, Finding)],
    holds_any: impl Fn(&str) -> bool,
) -> Vec<(Subject, Finding)> {
    let mut visible = gaps.to_vec();
    visible.retain(|(it, _)| {
        it.source.is_empty() || query.tells_of_source(&it.source, holds_any(&it.source))
    });
    for (subject, gap) in &mut visible {
        if !subject.source.is_empty() && query.sees_part_of_sources() {
            gap.detail = Detail::Missed(Missed::Withheld);
            gap.notes.clear();
        }
    }
    visible
}

/// Makes one stretch of imports that overlap or follow each other closely.
fn merge_imports(mut heard: Vec<Heard>) -> Vec<Heard> {
    heard.sort_by_key(|it| (it.feed, it.from, it.seq));
    let mut merged: Vec<(Heard, u64)> = Vec::new();
    for next in heard {
        match merged.last_mut() {
            Some((last, more))
                if next.feed == Feed::Import && next.from - last.until <= MAX_HIDDEN_SILENCE =>
            {
                last.until = last.until.max(next.until);
                *more += 1;
            }
            _ => merged.push((next, 0)),
        }
    }
    for (first, more) in &mut merged {
        if *more > 0 {
            first.detail += &format!(" and {}", counted(*more, "more import"));
        }
    }
    merged.into_iter().map(|(it, _)| it).collect()
}

impl Tally {
    fn count(&mut self, change: &Change, query: &Query) {
        let has_author = !matches!(
            change.author.attribution,
            Attribution::Inferred | Attribution::Unknown
        );
        if has_author {
            let when = change.request.when;
            let hour = when.micros().div_euclid(HOUR_MICROS);
            let (first, last) = self.authored.entry(hour).or_insert((when, when));
            *first = when.min(*first);
            *last = when.max(*last);
        }
        if is_selected(change, query) {
            self.changes += 1;
            self.known_author += u64::from(has_author && change.author.alternatives.is_empty());
            self.known_content += u64::from(change.content_known);
        }
    }

    /// From the first request that no import explains to the last, or to newer evidence that no feed explains.
    fn direct(&self, source: &str, heard: &[Heard], clock: Time) -> Option<Heard> {
        let spans = |it: &Heard, time: &Time| (it.from..=it.until).contains(time);
        let authored = self
            .authored
            .values()
            .flat_map(|(first, last)| [*first, *last]);
        let imports = || heard.iter().filter(|it| it.feed == Feed::Import);
        let mut direct = authored.filter(|time| !imports().any(|it| spans(it, time)));
        let from = direct.next()?;
        let newest = (!heard.iter().any(|it| spans(it, &clock))).then_some(clock);
        let until = direct.chain(newest).fold(from, Time::max);
        let detail =
            "sent as it happened; a time in which the sender was silent does not show".into();
        Some(Heard {
            source: source.into(),
            feed: Feed::Direct,
            from,
            until,
            detail,
            seq: 0,
        })
    }

    /// Rounded down, so that 100.0 means all.
    fn percent(&self, part: u64) -> String {
        let tenths = (1000 * part).checked_div(self.changes);
        optional(tenths.map(|it| format!("{}.{}", it / 10, it % 10)))
    }

    fn cells(&self) -> [String; 5] {
        [
            self.changes.to_string(),
            self.known_author.to_string(),
            self.known_content.to_string(),
            self.percent(self.known_author),
            self.percent(self.known_content),
        ]
    }

    fn describe(&self) -> String {
        let mut text = counted(self.changes, "change");
        if self.changes > 0 {
            let [.., author, content] = self.cells();
            text += &format!(", {author}% with a known author and {content}% with known content");
        }
        format!("{text}; {}", counted(self.blind_times, "blind time"))
    }
}
