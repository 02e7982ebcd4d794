//! Writes down requested beside observed at each event, for the reports that show it.

use crate::history::event::Event;
use crate::history::{Action, Change, Measure, Moment, State, Trend};
use crate::record::json;

/// How far back a request looks for the last observation of a field.
const MAX_LOOK_BACK: usize = 64;

#[derive(Clone, Default)]
pub struct Moments {
    pub are_wanted: bool,
    list: Vec<Moment>,
    /// How many at the start of `list` have been taken, and stay only to be looked back at.
    taken: usize,
}

impl Moments {
    pub fn take(&mut self) -> Vec<Moment> {
        // Only the newest part's stay, so that folding one part earlier gives the same moments.
        let first_kept = self
            .list
            .len()
            .saturating_sub(MAX_LOOK_BACK)
            .max(self.taken);
        let last = self.list[first_kept..].to_vec();
        let new = std::mem::replace(&mut self.list, last).split_off(self.taken);
        self.taken = self.list.len();
        new
    }

    /// A moment for each edit, beside what was last observed of its field.
    pub fn add_request(&mut self, event: &Event, change: &Change, state: &State) {
        if !self.are_wanted {
            return;
        }
        let look_back = if change.action.edits_existing() {
            MAX_LOOK_BACK
        } else {
            0
        };
        let mut measures = Vec::new();
        for edit in change.edits.iter().flatten() {
            let field = edit.path.short();
            let mut earlier = self.list.iter().rev().take(look_back);
            let last = earlier.find(|it| !it.is_request && it.counts && it.field == field);
            let requested = edit.to.as_ref().map_or("(none)".into(), json::plain);
            measures.push(Measure::new(
                &field,
                requested,
                last.map_or("", |it| &it.observed),
            ));
        }
        if measures.is_empty() && change.action == Action::Delete {
            measures.push(Measure::new(Measure::EXISTENCE, Measure::GONE, ""));
        }
        for moment in self.add(event, state, &measures, change.action.word()) {
            moment.is_request = true;
            moment.change_id = change.cited_id().into();
        }
    }

    pub fn add_status(
        &mut self,
        event: &Event,
        state: &State,
        measures: &[Measure],
        trend: Option<Trend>,
        remark: &str,
    ) {
        for moment in self.add(event, state, measures, remark) {
            moment.trend = trend;
        }
    }

    /// For a status that is shown and counts for nothing.
    pub fn add_ignored(&mut self, event: &Event, state: &State, measures: &[Measure], why: &str) {
        for moment in self.add(event, state, measures, why) {
            moment.counts = false;
        }
    }

    /// Gives the moments that were added: at least one, if moments are wanted.
    fn add(
        &mut self,
        event: &Event,
        state: &State,
        measures: &[Measure],
        remark: &str,
    ) -> &mut [Moment] {
        if !self.are_wanted {
            return &mut [];
        }
        let moments = &mut self.list;
        let start = moments.len();
        let blank = [Measure::default()];
        for measure in if measures.is_empty() {
            &blank
        } else {
            measures
        } {
            moments.push(Moment {
                evidence: event.evidence,
                is_request: false,
                author: event.actor.name.clone(),
                change_id: state.change_id.clone(),
                field: measure.field.clone(),
                requested: measure.requested.clone(),
                observed: measure.observed.clone(),
                state: state.outcome,
                trend: None,
                remark: remark.into(),
                counts: true,
            });
        }
        &mut moments[start..]
    }
}
