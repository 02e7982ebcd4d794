//! Who takes the histories, and which pieces of them they need.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::Query;
use crate::Result;
use crate::history::{History, Subject};
use crate::record::Time;

/// A consumer gets at least the pieces that it needs, and may get others.
#[derive(Debug, Clone, Copy, Default)]
pub struct Needs {
    /// The changes that were requested in the query's period.
    pub requests: bool,
    /// The moments of the period.
    pub moments: bool,
    /// The findings, losses and unmet states that overlap the period.
    pub troubles: bool,
    /// Every state that overlaps the period.
    pub states: bool,
    /// How each resource stands at the end.
    pub current: bool,
    /// All pieces, whatever the period. Changes are tested only for one of the first three needs.
    pub everything: bool,
    /// With no period: the last few pieces will do.
    pub recent: bool,
    /// The period's approvals and notes.
    pub remarks: bool,
    /// The changes that the period's approvals cover.
    pub decided: bool,
    /// Also what controllers keep, whatever the query says.
    pub noise: bool,
    /// A resource's pieces as one history, with the piece before them and the last.
    pub merged: bool,
    /// Whether each change may go ahead.
    pub gate: bool,
    /// Every release, and the commits of those in the period.
    pub releases: bool,
    /// What is not stored, such as each change's whole spec.
    pub afresh: bool,
}

impl Needs {
    /// When the changes were made whose tests can show.
    pub(super) fn tested(self, query: &Query) -> RangeInclusive<Time> {
        let shows_tests = self.requests || self.troubles || self.moments;
        // A filter may choose a finding or a moment by the tests of an earlier change.
        if query.picks_changes() || shows_tests && self.everything {
            Time::MIN..=Time::MAX
        } else if shows_tests {
            query.from.unwrap_or(Time::MIN)..=query.to.unwrap_or(Time::MAX)
        } else {
            Time::MAX..=Time::MAX
        }
    }

    fn and(self, other: Needs) -> Needs {
        Needs {
            requests: self.requests || other.requests,
            moments: self.moments || other.moments,
            troubles: self.troubles || other.troubles,
            states: self.states || other.states,
            current: self.current || other.current,
            everything: self.everything || other.everything,
            recent: self.recent && other.recent,
            remarks: self.remarks || other.remarks,
            decided: self.decided || other.decided,
            noise: self.noise || other.noise,
            merged: self.merged || other.merged,
            gate: self.gate || other.gate,
            releases: self.releases || other.releases,
            afresh: self.afresh || other.afresh,
        }
    }
}

/// Takes each history that the query's scope, kinds and names admit. A long one comes in pieces, oldest first, and a
/// change comes in one piece with its findings.
pub trait Consumer: Send {
    fn needs(&self) -> Needs;

    fn take(&mut self, history: &History) -> Result<()>;

    /// Hears of a listed resource whose last piece was not needed, and whether that resource exists.
    fn pass_over(&mut self, _subject: Subject, _exists: bool) {}
}

impl<C: Consumer + ?Sized> Consumer for Vec<Box<C>> {
    fn needs(&self) -> Needs {
        self.iter()
            .map(|it| it.needs())
            .reduce(Needs::and)
            .unwrap_or_default()
    }

    fn take(&mut self, history: &History) -> Result<()> {
        self.iter_mut().try_for_each(|it| it.take(history))
    }
}

impl<A: Consumer, B: Consumer> Consumer for (A, B) {
    fn needs(&self) -> Needs {
        self.0.needs().and(self.1.needs())
    }

    fn take(&mut self, history: &History) -> Result<()> {
        self.0.take(history).and(self.1.take(history))
    }
}

/// For the page of a resource or of a change.
impl Consumer for Vec<History> {
    fn needs(&self) -> Needs {
        Needs {
            moments: true,
            troubles: true,
            states: true,
            recent: true,
            merged: true,
            ..Needs::default()
        }
    }

    fn take(&mut self, history: &History) -> Result<()> {
        self.push(history.clone());
        Ok(())
    }
}

/// Joins the pieces of each resource.
#[derive(Default)]
pub struct Merger(BTreeMap<Subject, History>);

impl Merger {
    /// Gives the history once it has its last piece.
    pub fn take(&mut self, mut piece: History) -> Option<History> {
        if let Some(mut earlier) = self.0.remove(&piece.subject) {
            earlier.append(piece);
            piece = earlier;
        }
        if piece.is_last {
            return Some(piece);
        }
        self.0.insert(piece.subject.clone(), piece);
        None
    }

    pub fn unfinished(&self) -> impl Iterator<Item = &History> {
        self.0.values()
    }

    /// Gives up waiting for last pieces.
    pub fn drain(&mut self) -> impl Iterator<Item = History> + use<> {
        std::mem::take(&mut self.0).into_values()
    }
}
