//! Folds the records of one name a part at a time, so that neither memory nor the cost of a new record grows with the
//! length of a history.
//!
//! ```text
//! records, in order of time   … ──────── part 4 ────────┼──────── part 5 ────────┼── last part ──
//! the source sees, for part 5        ▪     ▪      carried │          own           │ ahead
//! ```
//!
//! A source builds its timeline from the part's own records, some that are carried over, and a few ahead. The fold
//! goes on from where the part before left it, and takes the events of the own records alone. Where parts are cut
//! depends only on the records, so stored parts and a fresh judging are the same by construction.

mod builders;
mod extent;
mod folder;
mod split;

use serde::{Deserialize, Serialize};

pub use self::builders::{Builders, MAX_REACH};
pub use self::extent::Extent;
use self::extent::RecordSpan;
pub use self::folder::Folder;
use self::split::Split;
use super::Statuses;
use super::event::{Event, Owner, Timeline};
use super::fold::{Fold, FoldContext, PausedFold};
use super::record_faults::RecordFaults;
use super::status::RuleCache;
use super::{Context, Evidence, Interpreter, Subject};
use crate::record::{Id, Record, Time};

/// A name's resources as they stand after some of its records.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Part {
    /// The `seq` of its first record.
    pub id: u64,
    previous: Option<u64>,
    pub number: u64,
    pub is_last: bool,
    /// Its own records, in order of time.
    #[serde(skip)]
    pub records: Vec<u64>,
    pub(super) resources: Vec<Progress>,
    /// The records that the next part's source sees again.
    pub carried: Vec<u64>,
    /// Those among them whose events had to wait for the next part.
    deferred: Vec<Id>,
    /// The records that name no resource, and are about one of these.
    pub(super) claimed: Vec<Id>,
}

/// One resource within a part.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Progress {
    pub subject: Subject,
    /// Its place among the sources.
    pub source: usize,
    pub owner: Option<Owner>,
    pub is_controller_managed: bool,
    pub first_seq: u64,
    /// Set where the resource stands for one record that names none.
    pub unnamed: Option<Id>,
    pub faults: RecordFaults,
    pub fold: PausedFold,
}

/// A part that has just been folded, and what it was folded from.
pub struct NewPart {
    pub part: Part,
    /// The later records that the source saw too.
    pub ahead: Vec<u64>,
    /// The keys of its records that say something new of a release.
    pub marks: Vec<(String, u64)>,
    span: RecordSpan,
}

impl Part {
    fn into_next(mut self) -> Part {
        self.resources.retain(|it| it.unnamed.is_none());
        for resource in &mut self.resources {
            resource.fold.settle();
        }
        Part {
            number: self.number + 1,
            previous: Some(self.id),
            resources: self.resources,
            deferred: self.deferred,
            ..Part::default()
        }
    }

    fn take(
        &mut self,
        context: &Context,
        (index, source): (usize, &dyn Interpreter),
        timeline: &Timeline,
        split: &mut Split,
        expired: &[&Record],
        unnamed: Option<Id>,
    ) {
        let (old, new) = split.events(timeline);
        let own: Vec<&Record> = timeline
            .records
            .iter()
            .copied()
            .filter(|it| split.is_own(it))
            .collect();
        let is_it = |it: &Progress| {
            unnamed.is_none()
                && it.unnamed.is_none()
                && it.source == index
                && it.subject == timeline.subject
        };
        let place = match self.resources.iter().position(is_it) {
            Some(place) => place,
            None if new.is_empty() && own.is_empty() => return,
            None => {
                self.resources.push(Progress {
                    subject: timeline.subject.clone(),
                    source: index,
                    owner: None,
                    is_controller_managed: timeline.is_controller_managed(),
                    first_seq: timeline.events.first().map_or(0, |it| it.evidence.seq),
                    unnamed,
                    faults: RecordFaults::default(),
                    fold: PausedFold::default(),
                });
                self.resources.len() - 1
            }
        };
        self.claimed.extend(&timeline.claimed);
        let resource = &mut self.resources[place];
        resource.owner = timeline.owner.clone().or(resource.owner.take());
        resource.is_controller_managed &=
            new.iter().filter_map(|it| it.request()).all(|it| it.noise);
        resource.faults.add(own.into_iter());

        let paused = std::mem::take(&mut resource.fold);
        let fold_context = resource.fold_context(context, source, &timeline.records);
        let mut fold = Fold::resume(paused, &fold_context);
        old.into_iter().for_each(|event| fold.take_aliases(event));
        take_in_order(&mut fold, &new, expired, timeline);
        resource.fold = fold.pause();
    }
}

fn take_in_order(fold: &mut Fold, events: &[&Event], expired: &[&Record], timeline: &Timeline) {
    let is_its = |record: &&&Record| {
        let it = &record.header.resource;
        let mut others = timeline.records.iter().map(|other| &other.header.resource);
        others.any(|other| {
            (&other.kind, &other.plural, &other.group) == (&it.kind, &it.plural, &it.group)
        })
    };
    let mut expired = expired.iter().filter(is_its).map(|it| when(it)).peekable();
    for event in events {
        while let Some(at) = expired.next_if(|at| *at < event.evidence.when) {
            fold.take_expired(at);
        }
        fold.take(event);
    }
    expired.for_each(|at| fold.take_expired(at));
}

impl Progress {
    pub fn fold_context<'a>(
        &'a self,
        context: &'a Context,
        source: &'a dyn Interpreter,
        records: &'a [&'a Record],
    ) -> FoldContext<'a> {
        FoldContext {
            rules: RuleCache::new(source, &self.subject, records, &context.policies),
            source,
            owner: self.owner.as_ref(),
            is_controller_managed: self.is_controller_managed,
            first_seq: self.first_seq,
            with_moments: context.with_moments,
            refreshes: match source.conventions().statuses {
                Statuses::Results => context.refreshes.of(&self.subject),
                _ => &[],
            },
        }
    }
}

fn when(record: &Record) -> Time {
    Evidence::of(record).when
}
