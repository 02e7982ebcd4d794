//! One small watcher for each kind of finding. The fold tells a watcher what happened, and only the
//! watcher changes its own state. A watcher knows an ongoing finding by its index among the fold's.

mod conflict;
mod drift;
mod foreign;
mod freshness;
mod hand_edits;
mod lowered;
mod readiness;
mod regression;
mod troubles;
mod undefined_state;
mod wait;

use serde::{Deserialize, Serialize};

pub use lowered::intent_lowered;
pub use readiness::ReadyClaim;
pub use troubles::Trouble;
pub use wait::Wait;

/// The watchers of a resource. Each open change also has a [`Wait`].
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Watchers {
    pub conflict: conflict::Conflict,
    pub drift: drift::Drift,
    pub foreign: foreign::Foreign,
    pub freshness: freshness::Freshness,
    pub hand_edits: hand_edits::HandEdits,
    pub readiness: readiness::Readiness,
    pub regression: regression::Regression,
    pub troubles: troubles::Troubles,
    pub undefined_state: undefined_state::UndefinedState,
}

impl Watchers {
    /// The indices by which watchers know their findings.
    pub fn findings_mut(&mut self) -> impl Iterator<Item = &mut usize> {
        let indices = [
            self.drift.finding_mut(),
            self.foreign.finding_mut(),
            self.freshness.finding_mut(),
            self.undefined_state.finding_mut(),
        ];
        indices
            .into_iter()
            .flatten()
            .chain(self.hand_edits.findings_mut())
    }
}
