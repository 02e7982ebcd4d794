//! `report incident`: what changed, broke and was mended in a window, on about a page.

mod anonymous;
mod event;
mod gather;
mod window;
mod words;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use self::event::{Event, Sort};
use self::window::Window;

use super::chart::{Frame, Lanes};
use super::coverage::gaps_for;
use super::digest::Digest;
use super::table::{Rows, row, subject_cells};
use super::{Layout, Query, Table, Tabulator, columns};
use crate::Result;
use crate::history::{Context, Finding, FindingKind, History, Note, Subject, ledger_wide_findings};
use crate::record::{Span, Time};
use crate::store::Snapshot;
use crate::verdicts::{Consumer, Needs, judge};

/// How long before the window a change still counts as shortly before it.
const LEAD_IN: Span = Span::seconds(15 * 60);

/// Resources where nothing went wrong get a lane only up to this many in all.
const MIN_LANES: usize = 12;
const MAX_LANES: usize = 40;

pub const METHOD: &str = "Rows are in order of time, from 15 minutes before the window. Beside each loss stand the changes \
                          nearest to it: first by ownership (the same resource, then its namespace, then its source), then \
                          by time. Nearness is no claim of cause.";

const NOTHING: &str = "Nothing is on record for this window, which need not mean that nothing happened. Check the time and \
                       its zone; the report `coverage` says when each source was heard.";

pub static LAYOUT: Layout = Layout {
    name: "incident",
    title: "Incident timeline",
    columns: columns! {
        at: Time = "When it happened, or began.",
        sort: Word = "already-open, change, rollback, lowered, routine, release, scaling, lost, flapping, failed, recovered, note, unheard, \
                      or a kind of finding.",
        SOURCE, KIND, NAMESPACE, NAME,
        actor: Text = "Who did it.",
        event: Text = "What happened, in a sentence or two.",
        ended_at: Time = "When it took effect, failed or ended.",
        change_id: Text = "The change that it concerns.",
        seq: Integer = "The record that it rests on.",
        evidence: Text = "The change, or else the record, to look up.",
        GROUP, WHAT_IF,
    },
    display: &[
        ("Time", &["at"]),
        ("Event", &["event"]),
        ("Evidence", &["evidence"]),
    ],
};

/// What bears on an incident from outside any one resource.
#[derive(Debug, Clone, Default)]
pub struct Surroundings {
    /// Each with the id of what it is about, if anything.
    pub notes: Vec<(String, Note)>,
    /// Findings on a source; on all of them, where it names none.
    pub findings: Vec<(Subject, Finding)>,
    /// The sources that hold a namespace which the query admits.
    pub holding: BTreeSet<String>,
}

impl Surroundings {
    pub fn of(context: &Context) -> Surroundings {
        Surroundings {
            notes: context.remarks.all_notes(),
            findings: ledger_wide_findings(context),
            holding: context.holding.clone(),
        }
    }

    /// The times in which we were blind to a resource.
    pub fn blind_to(&self, subject: &Subject, own: &[Finding]) -> Vec<(Time, Time)> {
        let of_source = self
            .findings
            .iter()
            .filter(|(it, _)| it.source.is_empty() || it.source == subject.source);
        let gaps = of_source
            .map(|(_, gap)| gap)
            .chain(own)
            .filter(|it| it.kind == FindingKind::CoverageGap);
        gaps.map(|gap| (gap.started_at, gap.ended_at.unwrap_or(Time::MAX)))
            .collect()
    }
}

pub struct Incident {
    query: Query,
    window: Window,
    /// The resources that were touched in the window or its lead-in, or were not as requested when it began.
    involved: Vec<Arc<Digest>>,
}

/// A finished incident.
pub struct Timeline {
    pub events: Vec<Event>,
    /// The resources that deserve a lane, the most eventful first, and how many more were involved.
    pub lanes: Vec<Arc<Digest>>,
    pub other_resources: usize,
    /// The part of the window in which something happened.
    pub frame: Option<Frame>,
    query: Query,
}

impl Incident {
    pub fn new(query: &Query) -> Incident {
        let (from, to) = (
            query.from.unwrap_or(Time::MIN),
            query.to.unwrap_or(Time::MAX),
        );
        Incident {
            query: query.clone(),
            window: Window {
                lead_in: from - LEAD_IN,
                from,
                to,
                zone: query.zone,
            },
            involved: Vec::new(),
        }
    }

    pub fn of(query: &Query, digests: &[Arc<Digest>]) -> Incident {
        let mut incident = Incident::new(query);
        for digest in digests {
            incident.consider(digest);
        }
        incident
    }

    fn consider(&mut self, digest: &Arc<Digest>) {
        if !self.query.admits(&digest.subject) {
            return;
        }

        if self.window.involves(digest) {
            self.involved.push(digest.clone());
        }
    }

    pub fn tell(self, surroundings: &Surroundings) -> Timeline {
        let Incident {
            query,
            window,
            involved,
        } = self;
        let gaps = gaps_for(&query, &surroundings.findings, |source| {
            surroundings.holding.contains(source)
        });
        let mut events = gather::gather(&window, &query, &involved, &gaps, &surroundings.notes);
        let notable = events
            .iter()
            .filter(|event| !matches!(event.sort, Sort::Routine | Sort::AlreadyOpen));
        let eventful: BTreeSet<&Subject> = notable.map(|event| &event.subject).collect();
        let open: BTreeSet<&Subject> = events
            .iter()
            .filter(|event| event.sort == Sort::AlreadyOpen)
            .map(|event| &event.subject)
            .collect();
        let mut lanes: Vec<Arc<Digest>> = involved
            .iter()
            .filter(|it| window.is_active(it) || open.contains(&it.subject))
            .cloned()
            .collect();
        lanes.retain(|it| !it.states.is_empty());
        let first_event = |digest: &Digest| {
            digest
                .changes
                .iter()
                .map(|line| line.at)
                .find(|at| *at >= window.lead_in)
        };
        lanes.sort_by_cached_key(|it| {
            (
                !eventful.contains(&it.subject),
                first_event(it),
                it.subject.clone(),
            )
        });
        let shown = lanes
            .partition_point(|it| eventful.contains(&it.subject))
            .clamp(MIN_LANES, MAX_LANES);
        let other_resources = lanes.len().saturating_sub(shown);
        lanes.truncate(shown);

        let inside = events
            .iter()
            .filter(|event| !matches!(event.sort, Sort::AlreadyOpen | Sort::Unheard))
            .flat_map(|event| [Some(event.at), event.ended_at]);
        let shifts = lanes
            .iter()
            .flat_map(|it| &it.states)
            .map(|(at, _)| *at)
            .filter(|at| (window.lead_in..window.to).contains(at));
        // Trouble that goes on is drawn for as long as its source was heard. If it is the source's last word, that would be no time.
        let ongoing = lanes.iter().filter_map(|it| {
            let (since, _) = it
                .state_before(window.to)
                .filter(|(_, state)| state.is_unmet())?;
            Some(
                query
                    .to
                    .filter(|_| since == it.heard_until)
                    .unwrap_or(it.heard_until),
            )
        });
        let frame = Frame::around(
            inside
                .flatten()
                .chain(shifts)
                .chain(ongoing)
                .map(|time| time.clamp(window.lead_in, window.to)),
            query.zone,
        );
        if query.anonymous {
            anonymous::replace_names(&mut events, &mut lanes, &involved, &surroundings.notes);
        }
        Timeline {
            events,
            lanes,
            other_resources,
            frame,
            query,
        }
    }
}

impl Consumer for Incident {
    fn needs(&self) -> Needs {
        Needs {
            troubles: true,
            remarks: true,
            merged: true,
            ..Needs::default()
        }
    }

    fn take(&mut self, history: &History) -> Result<()> {
        if let Some(digest) = Digest::of(history, false) {
            self.consider(&Arc::new(digest));
        }
        Ok(())
    }
}

pub async fn examine(
    snapshot: &mut Snapshot,
    query: &Query,
    progress: impl FnMut(u64, u64),
) -> Result<(Timeline, Surroundings)> {
    let with_lead_in = Query {
        from: query.from.map(|it| it - LEAD_IN),
        ..query.clone()
    };
    let (incident, context) =
        judge(snapshot, &with_lead_in, Incident::new(query), progress).await?;
    let surroundings = Surroundings::of(&context);
    Ok((incident.tell(&surroundings), surroundings))
}

pub async fn build(
    snapshot: &mut Snapshot,
    query: &Query,
    progress: impl FnMut(u64, u64),
) -> Result<Table> {
    let (timeline, surroundings) = examine(snapshot, query, progress).await?;
    Ok(timeline.table(&surroundings)?.headed(
        query,
        &snapshot.checkpoint.claim.origin,
        snapshot.size(),
    ))
}

impl Tabulator for Incident {
    fn table(self: Box<Self>, context: &Context) -> Result<Table> {
        let surroundings = Surroundings::of(context);
        self.tell(&surroundings).table(&surroundings)
    }
}

impl Timeline {
    /// `link` gives a resource's address, where there is one.
    pub fn lanes(
        &self,
        surroundings: &Surroundings,
        link: impl Fn(&Subject) -> Option<String>,
    ) -> Option<Lanes> {
        let mut lanes = Lanes::new(self.frame?, self.other_resources);
        for digest in &self.lanes {
            lanes.add(
                digest,
                link(&digest.subject),
                &surroundings.blind_to(&digest.subject, &digest.findings),
            );
        }
        Some(lanes)
    }

    pub fn table(self, surroundings: &Surroundings) -> Result<Table> {
        let figures = self
            .lanes(surroundings, |_| None)
            .iter()
            .map(ToString::to_string)
            .collect();
        let mut rows = Rows::default();
        let lead = if self.events.is_empty() {
            NOTHING
        } else {
            METHOD
        };

        for (place, event) in self.events.into_iter().enumerate() {
            let row = row![
                event.at,
                event.sort.word(),
                subject_cells(&event.subject),
                &event.actor,
                &event.text,
                event.ended_at,
                &event.change_id,
                (event.seq > 0).then_some(event.seq),
                event.evidence(),
                &event.subject.group,
                self.query.is_what_if()
            ];
            rows.add(format!("{place:010}"), row)?;
        }
        Ok(Table {
            figures,
            lead: lead.into(),
            ..rows.table(&LAYOUT)?
        })
    }
}
