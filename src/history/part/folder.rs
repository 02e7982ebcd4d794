//! Cuts one name's records into parts, and folds each.

use std::collections::{BTreeSet, HashSet};

use super::builders::{Builders, of_source};
use super::extent::RecordSpan;
use super::split::Split;
use super::{NewPart, Part, when};
use crate::history::Context;
use crate::history::links::telling_marks;
use crate::record::{Id, Record, Time};

/// A part has at least this many records, unless it is the last.
const PART_RECORDS: usize = 64;
/// How many records on each side of a part the source sees too. Two accounts of one write lie closer than that.
const OVERLAP: usize = 16;

/// Takes one name's records, a slice of time after another.
#[derive(Clone)]
pub struct Folder {
    previous: Option<Part>,
    carried: Vec<Record>,
    pending: Vec<Record>,
    may_cut: bool,
}

impl Folder {
    pub fn new(may_cut: bool) -> Folder {
        Folder {
            previous: None,
            carried: Vec::new(),
            pending: Vec::new(),
            may_cut,
        }
    }

    /// `carried` are the records that the part names so.
    pub fn after(previous: Part, mut carried: Vec<Record>) -> Folder {
        carried.sort_by_key(|it| (when(it), it.header.id));
        Folder {
            previous: Some(previous),
            carried,
            ..Folder::new(true)
        }
    }

    /// The records that the source has yet to see, or will see again.
    pub fn held(&self) -> impl Iterator<Item = &Record> {
        self.carried.iter().chain(&self.pending)
    }

    /// Takes records that are all later than those before, and gives the parts that they complete.
    pub fn take(
        &mut self,
        context: &Context,
        builders: &Builders,
        mut records: Vec<Record>,
        is_end: bool,
    ) -> Vec<NewPart> {
        records.sort_by_cached_key(|it| (when(it), it.header.id));
        self.may_cut &= !records
            .iter()
            .any(|it| builders.is_timeless(&it.header.record_type));
        self.pending.append(&mut records);
        let mut parts = Vec::new();
        while let Some(count) = self.next_cut() {
            parts.push(self.fold(context, builders, count));
        }
        if is_end && !self.pending.is_empty() {
            parts.push(self.fold(context, builders, self.pending.len()));
        }
        parts
    }

    /// Records of one instant stay together, as only the source knows their order.
    fn next_cut(&self) -> Option<usize> {
        let records = &self.pending;
        let latest = records
            .len()
            .checked_sub(OVERLAP)
            .filter(|_| self.may_cut)?;
        (PART_RECORDS..=latest).find(|count| when(&records[count - 1]) < when(&records[*count]))
    }

    /// Makes a part of the first `count` pending records.
    fn fold(&mut self, context: &Context, builders: &Builders, count: usize) -> NewPart {
        let is_last = count == self.pending.len();
        let (own, rest) = self.pending.split_at(count);
        let ahead = &rest[..rest.len().min(OVERLAP)];
        let mut part = self
            .previous
            .take()
            .map_or_else(Part::default, Part::into_next);
        part.is_last = is_last;
        let mut split = Split::new(
            &self.carried,
            std::mem::take(&mut part.deferred),
            own,
            ahead,
        );

        let seen = || self.carried.iter().chain(own).chain(ahead);
        let is_expired = |record: &Record| context.expired.is_detail(record);
        let expired: Vec<&Record> = own.iter().filter(|it| is_expired(it)).collect();
        let mut marks = Vec::new();
        for (index, (source, builder)) in builders.0.iter().enumerate() {
            let records = of_source(*source, seen().filter(|it| !is_expired(it)));
            let to_file = records.iter().map(|it| (*it, split.is_own(it)));
            marks.extend(telling_marks(*source, to_file));
            for timeline in builder.timelines(context, &records) {
                part.take(
                    context,
                    (index, *source),
                    &timeline,
                    &mut split,
                    &expired,
                    None,
                );
            }
            for record in records {
                if split.is_own(record)
                    && let Some(timeline) = builder.unnamed_timeline(context, record)
                {
                    part.take(
                        context,
                        (index, *source),
                        &timeline,
                        &mut split,
                        &[],
                        Some(record.header.id),
                    );
                }
            }
        }
        part.id = own[0].header.seq;
        part.records = own.iter().map(|it| it.header.seq).collect();
        let mut definitions: BTreeSet<String> = builders.definitions_of(seen());
        definitions.remove(&own[0].header.resource.namespace);
        let span = RecordSpan {
            count,
            first_at: when(&own[0]),
            seen_until: seen().map(when).fold(Time::MIN, Time::max),
            dated_until: seen().map(|it| it.header.at).fold(Time::MIN, Time::max),
            is_sighted: seen().any(|it| builders.is_sighting(&it.header.record_type)),
            definitions,
        };
        let new = NewPart {
            part,
            marks,
            ahead: ahead.iter().map(|it| it.header.seq).collect(),
            span,
        };
        let (needed, deferred) = split.finish();
        self.carry(context, new, needed, deferred)
    }

    fn carry(
        &mut self,
        context: &Context,
        mut new: NewPart,
        mut needed: HashSet<Id>,
        deferred: Vec<Id>,
    ) -> NewPart {
        self.carried.extend(self.pending.drain(..new.span.count));
        if new.part.is_last {
            return new;
        }
        self.carried.retain(|it| !context.expired.is_detail(it));
        needed.extend(
            self.carried
                .iter()
                .rev()
                .take(OVERLAP)
                .map(|it| it.header.id),
        );
        self.carried.retain(|it| needed.contains(&it.header.id));
        new.part.carried = self.carried.iter().map(|it| it.header.seq).collect();
        new.part.deferred = deferred;
        self.previous = Some(new.part.clone());
        new
    }
}
