//! `drift`: a version runs that nobody asked for, or a refresh finds the resource altered.

use serde::{Deserialize, Serialize};

use crate::history::event::Event;
use crate::history::{Detail, Finding, FindingKind};
use crate::record::Time;

/// What runs, and its finding.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Drift(Option<(String, usize)>);

impl Drift {
    pub fn finding_mut(&mut self) -> Option<&mut usize> {
        self.0.as_mut().map(|(_, index)| index)
    }

    pub fn hear(&mut self, event: &Event, running: String, now: Time, findings: &mut Vec<Finding>) {
        if self.0.as_ref().is_some_and(|(known, _)| *known == running) {
            return;
        }
        self.end(now, findings);
        self.0 = Some((running.clone(), findings.len()));
        let finding = Finding::new(FindingKind::Drift, &event.evidence, Detail::Drift(running));
        findings.push(
            finding
                .during(event.evidence.when, None)
                .about(&event.actor.name, ""),
        );
    }

    pub fn is_open(&self) -> bool {
        self.0.is_some()
    }

    /// Each refresh sees a drift again until it is repaired, and all of that is one finding.
    pub fn hear_refresh(
        &mut self,
        event: &Event,
        fields: &[String],
        change_id: &str,
        findings: &mut Vec<Finding>,
    ) {
        if self.is_open() {
            return;
        }
        self.0 = Some((String::new(), findings.len()));
        let finding = Finding::new(
            FindingKind::Drift,
            &event.evidence,
            Detail::FoundAltered(fields.to_vec()),
        );
        findings.push(
            finding
                .during(event.evidence.when, None)
                .about("", change_id),
        );
    }

    pub fn end(&mut self, now: Time, findings: &mut [Finding]) {
        if let Some((_, index)) = self.0.take() {
            findings[index].ended_at = Some(now);
        }
    }
}
