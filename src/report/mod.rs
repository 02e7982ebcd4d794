//! Typed tables, and one renderer per format.

mod approvals;
pub mod changes;
pub mod chart;
pub mod coverage;
mod difference;
pub mod digest;
mod filters;
pub mod findings;
mod gate;
pub mod hints;
pub mod history;
pub mod incident;
pub mod newest;

mod query;
pub mod releases;
pub mod render;
mod state;
mod summary;
mod table;

pub use filters::{Filters, policy_text};

pub use crate::verdicts::Query;
pub use render::{Format, WRITING, render};
pub(crate) use table::columns;
pub use table::{Column, ColumnType, Layout, Rows, Table, ledger_line};

use crate::record::{Span, Time};
use crate::store::Snapshot;
use crate::verdicts::{Consumer, judge};
use crate::{Error, Result};

/// Raised whenever a table gains a column, or writes a value differently.
pub const LAYOUT_VERSION: u32 = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Report {
    /// Every request, who made it, and whether and when it took effect
    Changes,
    /// What went wrong: stuck, regressed, denied and so on
    Findings,
    /// How each resource stands against the spec in force
    State,
    /// Requested beside observed, over time
    History,
    /// When each source was heard, when we were blind, and how much is known of its changes
    Coverage,
    /// What changed, broke and was mended in a window, on about a page
    Incident,
    /// How each resource differs between two moments, --from and --to
    Difference,
    /// Outcomes, time to achieve and time as requested, by namespace and kind
    Summary,
    /// Each approval and what came of it, including what was approved and never achieved
    Approvals,
    /// Whether each request that has not taken effect may go ahead now
    Gate,
    /// Each Helm revision, Flux revision, Argo CD sync and Terraform run, with one outcome
    Releases,
}

/// A consumer whose result is a table.
pub trait Tabulator: Consumer {
    fn table(self: Box<Self>, context: &crate::history::Context) -> Result<Table>;
}

impl Report {
    /// Refuses a filter that has no meaning in this report, whose rows would else pass for filtered ones.
    pub fn check_filters(self, query: &Query) -> Result<()> {
        use Report::{Difference, Findings, Incident, Releases, State};
        let refuse = |filter: &str| {
            let name = format!("{self:?}").to_lowercase();
            let why = format!("the report `{name}` has no filter `{filter}`; `changes` has");
            Err(Error::Input(why))
        };
        match self {
            Findings | Incident | Difference if !query.outcomes.is_empty() => refuse("outcome"),
            State | Incident | Difference if !query.changes.is_empty() => refuse("change"),
            State | Incident | Difference if !query.tickets.is_empty() => refuse("ticket"),
            State | Incident | Difference if !query.authorisations.is_empty() => {
                refuse("authorisation")
            }
            State | Incident | Difference if !query.findings.is_empty() => refuse("finding"),
            State | Incident | Difference if !query.releases.is_empty() => refuse("release"),
State | Incident | Difference if !query.commits.is_empty() => refuse("commit"),
Releases if !query.kinds.is_empty() => refuse("kind"),
Releases if !query.changes.is_empty() => refuse("change"),
Releases if !query.tickets.is_empty() => refuse("ticket"),
Releases if !query.findings.is_empty() => refuse("finding"),
Incident => Ok(()),
            _ if query.by_release => Err(Error::Input("only the report `incident` and a pack's sample go by release; see the report `releases`".into())),
_ => query.refuse_anonymous(),
        }
    }

    pub fn tabulator(self, query: &Query) -> Box<dyn Tabulator> {
        match self {
            Report::Changes => Box::new(changes::Changes::new(query)),
            Report::Findings => Box::new(findings::Findings::new(query)),
            Report::State => Box::new(state::States::new(query)),
            Report::History => Box::new(history::Moments::new(query)),
            Report::Coverage => Box::new(coverage::Coverage::new(query)),
            Report::Incident => Box::new(incident::Incident::new(query)),
            Report::Difference => Box::new(difference::Difference::new(query)),
            Report::Summary => Box::new(summary::Summary::new(query)),
            Report::Releases => Box::new(releases::Releases::new(query)),
            Report::Gate => Box::new(gate::Gates::new(query)),
            Report::Approvals => Box::new(approvals::Approvals::new(query)),
        }
    }
}

impl std::str::FromStr for Report {
    type Err = String;

    fn from_str(name: &str) -> Result<Report, String> {
        filters::one_of("report", name)
    }
}

/// Time stops at the last record: nothing is known of what comes later, not even that it was silent.
pub fn last_moment_before(end: Time, snapshot: &Snapshot) -> Time {
    (end - Span::TICK).min(snapshot.head.last_recorded_at)
}

/// `progress` gets the records judged so far, and their total.
pub async fn build(
    snapshot: &mut Snapshot,
    report: Report,
    query: &Query,
    progress: impl FnMut(u64, u64),
) -> Result<Table> {
    if report == Report::Incident {
        return incident::build(snapshot, query, progress).await;
    }
    if report == Report::Releases {
        return releases::build(snapshot, query, progress).await;
    }
    // The state at the end of a period is the state as of then.
    let mut query = query.clone();
    if matches!(report, Report::State | Report::Difference) && query.at.is_none() {
        query.at = query.to.map(|end| last_moment_before(end, snapshot));
    }
    // A freeze begins by the clock, whether or not anything is recorded.
    if report == Report::Gate && query.at.is_none() {
        query.at = Some(Time::now().max(snapshot.head.last_recorded_at));
    }
    let mut tables = build_all(snapshot, &[report], &query, progress).await?;
    Ok(tables.remove(0))
}

/// The query for the state just before a time.
pub fn just_before(time: Time, query: &Query, snapshot: &Snapshot) -> Query {
    let mut query = query.clone();
    query.at = Some(match query.at {
        Some(at) => at.min(time - Span::TICK),
        None => last_moment_before(time, snapshot),
    });
    // Nothing exists before the beginning, so no source need be read.
    if time == Time::MIN {
        query.sources = vec![String::new()];
    }
    query
}

/// A table for each report, from one pass over the records.
pub async fn build_all(
    snapshot: &mut Snapshot,
    reports: &[Report],
    query: &Query,
    progress: impl FnMut(u64, u64),
) -> Result<Vec<Table>> {
    let tabulators: Vec<_> = reports
        .iter()
        .map(|report| report.tabulator(query))
        .collect();
    let (tabulators, context) = judge(snapshot, query, tabulators, progress).await?;
    let (origin, size) = (&snapshot.checkpoint.claim.origin, snapshot.size());
    let finish =
        |tabulator: Box<dyn Tabulator>| Ok(tabulator.table(&context)?.headed(query, origin, size));
    tabulators.into_iter().map(finish).collect()
}
