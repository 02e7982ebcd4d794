//! A resource's history, boiled down to what lists, timelines and lanes show.

use std::sync::Arc;

use crate::Result;
use crate::history::{
    Action, ActorType, Change, Failure, Finding, History, Outcome, ReleaseName, State, Subject,
    Summary, Test,
};
use crate::record::Time;
use crate::text::joined;
use crate::verdicts::{Consumer, Needs};

#[derive(Debug, Clone)]
pub struct Digest {
    pub subject: Subject,
    pub noise: bool,
    /// When the source was last heard, and the time that the question is about.
    pub heard_until: Time,
    pub as_of: Time,
    pub evidence_until: Time,
    pub changes: Vec<Line>,
    pub findings: Vec<Finding>,
    /// Every loss of achievement, however short.
    pub losses: Vec<Finding>,
    pub state: Option<State>,
    pub states: Vec<(Time, Option<Outcome>)>,
}

/// A change, without its diff.
#[derive(Debug, Clone)]
pub struct Line {
    pub id: Box<str>,
    /// Joined by spaces.
    other_ids: Box<str>,
    pub seq: u64,
    pub at: Time,

    pub action: Action,
    pub author: Box<str>,
    /// The identity that the author assumed, other candidates, and the person behind a bot.
    pub other_authors: Box<[Box<str>]>,
    pub on_behalf_of: Box<[Box<str>]>,
    pub release: Option<Box<ReleaseName>>,
    pub actor_type: ActorType,
    pub summary: Summary,
    pub ticket: Box<str>,

    pub outcome: Outcome,
    pub ended_at: Option<Time>,
    pub gap: Box<str>,
    pub obstacle: Box<str>,
    pub rollback: bool,
    pub authorisation: Option<Test>,
    /// Why its authorisation did not pass.
    pub not_authorised: Box<str>,
    pub failures: Box<[Failure]>,
    /// The number of copies, if the change edits nothing else.
    pub scales_to: Option<i64>,
}

impl Line {
    pub fn of(change: &Change) -> Line {
        let scales_to = match change.edits.as_deref() {
            Some([only]) if only.is_scaling() => only.to.as_ref().and_then(|count| count.as_i64()),
            _ => None,
        };
        let others = change.author_names().skip(1);
        Line {
            id: change.id.as_str().into(),
            other_ids: joined(change.other_ids.iter(), " ").into(),
            seq: change.request.seq,
            at: change.request.when,

            action: change.action,
            author: change.author.name.as_str().into(),
            other_authors: others
                .filter(|name| !name.is_empty())
                .map(|name| name.as_str().into())
                .collect(),
            on_behalf_of: change
                .on_behalf_of()
                .into_iter()
                .map(|it| it.as_str().into())
                .collect(),
            release: change.link.release.clone().map(Box::new),
            actor_type: change.author.actor_type,
            summary: change.summary(),
            ticket: change.justification.ticket.as_str().into(),

            outcome: change.outcome(),
            ended_at: change.ended_at(),
            gap: change.gap.to_string().into(),
            obstacle: change.obstacle.to_string().into(),
            rollback: change.rollback,
            authorisation: change.authorisation.overall(),
            not_authorised: match change.authorisation.overall() {
                Some(Test::Fail | Test::Unknown) => {
                    joined(&change.authorisation.details, "; ").into()
                }
                _ => "".into(),
            },
            failures: change.failures.as_slice().into(),
            scales_to,
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&*self.id).chain(self.other_ids.split_whitespace())
    }

    pub fn author_names(&self) -> impl Iterator<Item = &str> {
        let others = self.other_authors.iter().map(|name| &**name);
        std::iter::once(&*self.author).chain(others)
    }
}

impl Digest {
    /// `None` for what a controller keeps, unless there is a finding on it or `with_noise` is set.
    pub fn of(history: &History, with_noise: bool) -> Option<Digest> {
        (with_noise || !history.noise || !history.findings.is_empty()).then(|| Digest {
            subject: history.subject.clone(),
            noise: history.noise,
            heard_until: history.hearing.until,
            as_of: history.as_of,
            evidence_until: history.evidence_until,
            changes: history
                .changes
                .iter()
                .filter(|change| with_noise || !change.noise)
                .map(Line::of)
                .collect(),
            findings: history.findings.clone(),
            losses: history.losses.clone(),
            state: history.state.clone(),
            states: history.states.clone(),
        })
    }

    /// Each time that the resource had failed or was lost, and then came to be as requested: from when, and until when.
    pub fn outages(&self) -> Vec<(Time, Time)> {
        let (mut outages, mut began) = (Vec::new(), None);
        for &(at, state) in &self.states {
            match state {
                Some(Outcome::Failed | Outcome::Degraded) => _ = began.get_or_insert(at),
                Some(state) if state.is_met() => {
                    outages.extend(began.take().map(|from| (from, at)))
                }
                Some(_) => {}
                None => began = None,
            }
        }
        outages
    }

    /// The state just before `time`, and since when; `None` if it did not exist.
    pub fn state_before(&self, time: Time) -> Option<(Time, Outcome)> {
        let (since, outcome) =
            self.states[..self.states.partition_point(|(from, _)| *from < time)].last()?;
        Some((*since, (*outcome)?))
    }
}

/// Gathers the digest of each resource.
pub struct Digests {
    with_noise: bool,
    pub found: Vec<Arc<Digest>>,
}

impl Digests {
    pub fn new(with_noise: bool) -> Digests {
        Digests {
            with_noise,
            found: Vec::new(),
        }
    }
}

impl Consumer for Digests {
    fn needs(&self) -> Needs {
        Needs {
            everything: true,
            troubles: true,
            merged: true,
            remarks: true,
            noise: self.with_noise,
            ..Needs::default()
        }
    }

    fn take(&mut self, history: &History) -> Result<()> {
        self.found
            .extend(Digest::of(history, self.with_noise).map(Arc::new));
        Ok(())
    }
}
