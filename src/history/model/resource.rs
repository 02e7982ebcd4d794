//! All that is known of one resource.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Basis, Change, Evidence, Finding, Gap, Obstacle, Outcome, Presence, Subject, Trend};
use crate::record::Time;

/// As much of a resource's history as a question needs, or one piece of that.
#[derive(Debug, Clone)]
pub struct History {
    pub subject: Subject,
    /// The number of the newest part that it has.
    pub part: u64,
    /// Whether it has the end of the history.
    pub is_last: bool,
    /// The time that the question is about.
    pub as_of: Time,
    pub hearing: Hearing,
    /// How far the state is known: while the source is heard, or until a status grows stale.
    pub observed_until: Time,
    /// The end of the evidence itself, without the time for which a policy trusts the last status.
    pub evidence_until: Time,
    /// A controller made and keeps the resource, with no change by anyone else.
    pub noise: bool,
    pub changes: Vec<Change>,
    pub findings: Vec<Finding>,
    /// Every loss of what had been achieved, however short. The long ones are findings too.
    pub losses: Vec<Finding>,
    /// `None` for a resource known only from refusals, and where the last piece is lacking.
    pub state: Option<State>,
    /// Each state that the resource has had, and from when; `None` while it did not exist.
    pub states: Vec<(Time, Option<Outcome>)>,
    /// Empty unless the context asks for moments.
    pub moments: Vec<Moment>,
    /// For each of the last changes, oldest first, the records that it rests on.
    pub remembered: Vec<Vec<u64>>,
    /// The records of the last part, in order of time.
    pub last_records: Vec<u64>,
    /// The statuses that a record yet to come can be judged by: each reporter's last, and runs of other versions.
    pub in_mind: Vec<u64>,
    /// Changes that have expired, and whose records stay for the sake of later verdicts.
    pub hidden: Vec<Change>,
}

impl History {
    /// Adds a later piece of the same resource.
    pub fn append(&mut self, mut later: History) {
        std::mem::swap(self, &mut later);
        let (earlier, later) = (later, self);
        prepend(earlier.changes, &mut later.changes);
        // A change that stayed open comes in a later piece than the next.
        later.changes.sort_by_key(|it| it.place);
        prepend(earlier.findings, &mut later.findings);
        prepend(earlier.hidden, &mut later.hidden);
        prepend(earlier.losses, &mut later.losses);
        prepend(earlier.moments, &mut later.moments);
        // Two pieces share the state at which they were cut.
        let mut states = earlier.states;
        states.pop_if(|last| later.states.first() == Some(last));
        prepend(states, &mut later.states);
    }

    /// The names of the owned resources whose troubles are given as obstacles.
    pub fn explaining_names(&self) -> impl Iterator<Item = &String> {
        let of_findings = self
            .findings
            .iter()
            .chain(&self.losses)
            .filter_map(|it| it.detail.obstacle());
        let of_changes = self.changes.iter().map(|it| &it.obstacle);
        let obstacles = of_findings
            .chain(of_changes)
            .chain(self.state.iter().map(|it| &it.obstacle));
        obstacles.flat_map(|it| &it.owned).flat_map(|it| &it.names)
    }

    /// The change that keeps the resource from being as requested. The spec in force may have been set by a later one,
    /// which was achieved.
    pub fn unmet_change_id(&self) -> &str {
        let Some(state) = &self.state else { return "" };
        let is_cause =
            |it: &&Change| it.outcome() == state.outcome && !it.is_overwritten && !it.noise;
        self.changes
            .iter()
            .rfind(is_cause)
            .map_or(&state.change_id, |it| &it.id)
    }

    pub fn was_gone_before(&self, time: Time) -> bool {
        matches!(self.states.last(), Some((since, None)) if *since < time)
    }
}

fn prepend<T>(mut earlier: Vec<T>, later: &mut Vec<T>) {
    earlier.append(later);
    *later = earlier;
}

/// When a source was heard.
#[derive(Debug, Clone)]
pub struct Hearing {
    /// How far time has run for the source.
    pub until: Time,
    /// The source's gaps in coverage.
    pub blind: Arc<[(Time, Time)]>,
}

/// How a resource stands against the spec in force.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct State {
    pub outcome: Outcome,
    pub since: Time,
    pub presence: Presence,
    pub gap: Gap,
    pub obstacle: Obstacle,
    pub basis: Basis,
    /// The newest trusted status, and who reported it.
    pub observed: Option<(Evidence, String)>,
    /// The newest status told of work that has ended, so no further status is due.
    pub finished: bool,
    /// The change that set the spec in force.
    pub change_id: String,
}

/// One field, requested beside observed, at one record.
#[derive(Debug, Clone)]
pub struct Moment {
    pub evidence: Evidence,
    pub is_request: bool,
    pub author: String,
    pub change_id: String,
    pub field: String,
    pub requested: String,
    pub observed: String,
    pub state: Outcome,
    pub trend: Option<Trend>,
    pub remark: String,
    /// False for a status that is shown and counts for nothing.
    pub counts: bool,
}
