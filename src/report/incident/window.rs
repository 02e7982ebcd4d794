//! The time that an incident report covers, and which resources have a part in it.

use chrono_tz::Tz;

use crate::history::{Finding, FindingKind, Outcome};
use crate::record::{Span, Time};
use crate::report::digest::Digest;

const ONE_ROW: Span = Span::seconds(60);

pub struct Window {
    pub lead_in: Time,
    pub from: Time,
    pub to: Time,
    pub zone: Tz,
}

impl Window {
    pub fn holds(&self, time: Time) -> bool {
        (self.lead_in..self.to).contains(&time)
    }

    /// What was not as requested from before the lead-in until the window began.
    pub fn already_open(&self, digest: &Digest) -> Option<(Time, Outcome)> {
        let (since, outcome) = digest
            .state_before(self.from)
            .filter(|(since, _)| *since < self.lead_in && !digest.noise)?;
        let goes_on = |it: &Finding| {
            it.kind == FindingKind::StaleStatus
                && it.started_at < self.from
                && it.ended_at.is_none_or(|end| end > self.from)
        };
        (!outcome.is_met()
            && (outcome != Outcome::Unverified || digest.findings.iter().any(goes_on)))
        .then_some((since, outcome))
    }

    /// The outages that end in the window. A short one is told in the row of its start.
    pub fn recoveries(&self, digest: &Digest) -> impl Iterator<Item = (Time, Time)> {
        let outages = if digest.noise {
            Vec::new()
        } else {
            digest.outages()
        };
        outages
            .into_iter()
            .filter(|(from, until)| self.holds(*until) && !self.is_one_row(*from, *until))
    }

    /// Whether what happened at `then` is told in the row of what happened at `first`.
    pub fn is_one_row(&self, first: Time, then: Time) -> bool {
        self.holds(first) && then - first <= ONE_ROW
    }

    pub fn is_active(&self, digest: &Digest) -> bool {
        digest
            .changes
            .iter()
            .any(|line| self.holds(line.at) || line.failures.iter().any(|it| self.holds(it.at)))
            || self.recoveries(digest).next().is_some()
            || digest
                .findings
                .iter()
                .chain(&digest.losses)
                .any(|it| self.holds(it.started_at))
    }

    pub fn involves(&self, digest: &Digest) -> bool {
        self.is_active(digest) || self.already_open(digest).is_some()
    }
}
