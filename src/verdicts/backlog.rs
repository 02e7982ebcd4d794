//! Which stored parts are out of date, and from when.
//!
//! A part rests on its name's records, on definitions, on refreshes, and where it has sightings on coverage and unnamed records. A new
//! policy undoes nothing, as a record is judged by the policy of its own time. Nor do approvals and notes.

use std::collections::{BTreeMap, BTreeSet};

use super::Query;
use super::folding::{BATCH_RECORDS, Judging, builders};
use super::row::link_key;
use super::row::{Listed, remark_key};
use crate::history::Links;
use crate::history::coverage::Stretch;
use crate::history::{Evidence, MAX_REACH, Remarks};
use crate::record::body::Erasure;
use crate::record::body::Refresh;
use crate::record::{Ranges, Record, Resource, Time, types};
use crate::store::{PartFilter, PartRow, Scope, VerdictHead};
use crate::{Result, sources};

/// What has come to one name.
pub struct Touch {
    /// Every part that has seen a record from this time on is undone, and so is the last.
    pub from: Time,
    pub new_records: Vec<u64>,
}

pub struct Backlog<'q> {
    /// Scopes that this query does not admit are passed over.
    reach: &'q Query,
    /// The size that the stored verdicts rest on.
    stored: u64,
    pub touched: BTreeMap<Scope, BTreeMap<String, Touch>>,
    pub keys: Vec<(i64, u64)>,
    pub unkeyed: Vec<u64>,
    /// The time of each scope's earliest new or erased record that names no resource.
    unnamed: BTreeMap<Scope, Time>,
    /// Likewise for refreshes. An erased one has no scope.
    refreshed: BTreeMap<Option<Scope>, Time>,
    /// By source and name: the definitions that have such records, and whether content was erased.
    definitions: BTreeMap<(String, String), (Resource, bool)>,
}

impl<'q> Backlog<'q> {
    /// Takes the records after those of `head`, up to `size`.
    pub async fn read(
        judging: &mut Judging<'_>,
        head: Option<&VerdictHead>,
        size: u64,
        reach: &'q Query,
    ) -> Result<Backlog<'q>> {
        let stored = head.map_or(0, |it| it.size);
        let mut backlog = Backlog {
            reach,
            stored,
            touched: BTreeMap::new(),
            keys: Vec::new(),
            unkeyed: Vec::new(),
            unnamed: BTreeMap::new(),
            refreshed: BTreeMap::new(),
            definitions: BTreeMap::new(),
        };
        let erased = backlog
            .note_all(judging, &Ranges::of(&[(stored + 1, size)]))
            .await?;
        backlog.note_all(judging, &erased).await?;
        if let Some(head) = head {
            backlog.undo_defined(judging).await?;
            backlog.undo_refreshed(judging).await?;
            backlog.undo_sighted(judging, head).await?;
            backlog.undo_later(judging).await?;
        }
        Ok(backlog)
    }

    /// Gives the stored records that erasures among these name.
    async fn note_all(&mut self, judging: &mut Judging<'_>, seqs: &Ranges) -> Result<Ranges> {
        let mut erased = Vec::new();
        let mut seqs = seqs
            .pairs()
            .iter()
            .flat_map(|&(first, last)| first..=last)
            .collect::<Vec<u64>>();
        while !seqs.is_empty() {
            let some = seqs.split_off(seqs.len().saturating_sub(BATCH_RECORDS));
            let records = judging.snapshot.by_seq(&some).await?;
            judging.learn_expiries(&records).await?;
            for record in records {
                if record.is(types::ERASURE) {
                    let erasure: Erasure = record.read_body().unwrap_or_default();
                    erased.extend(
                        erasure
                            .authors
                            .iter()
                            .chain(&erasure.bodies)
                            .map(|&(first, last)| (first, last.min(self.stored))),
                    );
                }
                self.note(judging, &record);
            }
        }
        Ok(Ranges::of(&erased))
    }

    fn note(&mut self, judging: &Judging, record: &Record) {
        let (seq, resource) = (record.header.seq, &record.header.resource);
        let is_new = seq > self.stored;
        if !is_new {
            self.unkeyed.push(seq);
        }
        if Remarks::is_remark(record) && !judging.context.expired.is_removed(record) {
            self.keys.push((remark_key(&Remarks::key_of(record)), seq));
        }
        self.keys.extend(
            Links::keys_of(record)
                .iter()
                .map(|key| (link_key(key), seq)),
        );
        if record.is(types::REFRESH) {
            let scope = record.read_body().map(
                |Refresh {
                     source, namespace, ..
                 }| Scope { source, namespace },
            );
            let when = Evidence::of(record).when;
            let earliest = self.refreshed.entry(scope).or_insert(when);
            *earliest = when.min(*earliest);
        }
        if resource.source.is_empty() || record.is(types::HEARTBEAT) {
            return;
        }
        if sources::ALL
            .iter()
            .any(|it| it.is_definition(resource) || it.as_namespace(resource).is_some())
        {
            let key = (resource.source.clone(), resource.name.clone());
            self.definitions
                .entry(key)
                .or_insert_with(|| (resource.clone(), false))
                .1 |= !is_new;
        }
        let scope = Scope {
            source: resource.source.clone(),
            namespace: resource.namespace.clone(),
        };
        let when = Evidence::of(record).when;
        if resource.name.is_empty() {
            let earliest = self.unnamed.entry(scope.clone()).or_insert(when);
            *earliest = when.min(*earliest);
        }
        let from = if judging.builders.is_timeless(&record.header.record_type) {
            Time::MIN
        } else {
            when
        };
        // A release may be marked in one namespace, and make changes in another.
        if self.reaches(&scope) || sources::may_mark_release(&record.header) {
            let touch = self.touch(scope, &resource.name, from);
            touch.new_records.extend(is_new.then_some(seq));
        }
    }

    fn reaches(&self, scope: &Scope) -> bool {
        self.reach.admits_source(&scope.source) && self.reach.admits_namespace(&scope.namespace)
    }

    fn touch(&mut self, scope: Scope, name: &str, from: Time) -> &mut Touch {
        let names = self.touched.entry(scope).or_default();
        let touch = names.entry(name.into()).or_insert(Touch {
            from,
            new_records: Vec::new(),
        });
        touch.from = touch.from.min(from);
        touch
    }

    fn undo(&mut self, source: &str, part: Listed) {
        let scope = Scope {
            source: source.into(),
            namespace: part.namespace,
        };
        if self.reaches(&scope) {
            self.touch(scope, &part.name, part.extent.records.seen_until);
        }
    }

    /// A part has taken the refreshes from before its last record, so one that comes late undoes it.
    async fn undo_refreshed(&mut self, judging: &mut Judging<'_>) -> Result<()> {
        for (scope, from) in std::mem::take(&mut self.refreshed) {
            for source in judging.snapshot.sources().await? {
                if scope.as_ref().is_some_and(|it| it.source != source) {
                    continue;
                }
                for part in Listed::all(
                    judging
                        .snapshot
                        .parts_seeing(&source, from, Time::MAX)
                        .await?,
                )? {
                    if scope
                        .as_ref()
                        .is_none_or(|it| it.namespace == part.namespace)
                    {
                        self.undo(&source, part);
                    }
                }
            }
        }
        Ok(())
    }

    /// Most records of a definition teach nothing new, and undo nothing.
    async fn undo_defined(&mut self, judging: &mut Judging<'_>) -> Result<()> {
        let mut changed: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for ((source, name), (resource, was_erased)) in std::mem::take(&mut self.definitions) {
            let everywhere = Scope {
                source: source.clone(),
                namespace: String::new(),
            };
            let mut records = judging
                .snapshot
                .records_named(&everywhere, vec![name.clone()])
                .await?;
            let learnt = |records: &[Record]| {
                let mut builders = builders();
                builders.learn_definitions(records);
                builders.learnt()
            };
            let now = learnt(&records);
            records.retain(|it| it.header.seq <= self.stored);
            if !was_erased && learnt(&records) == now {
                continue;
            }
            let Some(namespace) = sources::ALL
                .iter()
                .find_map(|it| it.as_namespace(&resource))
            else {
                changed.entry(source).or_default().insert(name);
                continue;
            };
            let scope = Scope {
                source,
                namespace: namespace.into(),
            };
            for part in Listed::all(
                judging
                    .snapshot
                    .parts(&scope, &PartFilter::default())
                    .await?,
            )? {
                self.undo(&scope.source, part);
            }
        }
        for (source, names) in changed {
            for part in Listed::all(judging.snapshot.parts_defined(&source).await?)? {
                if !part.extent.records.definitions.is_disjoint(&names) {
                    self.undo(&source, part);
                }
            }
        }
        Ok(())
    }

    async fn undo_sighted(&mut self, judging: &mut Judging<'_>, head: &VerdictHead) -> Result<()> {
        let old: BTreeSet<Stretch> =
            serde_json::from_str(&head.coverage).map_err(|_| PartRow::edited())?;
        let new = judging.context.coverage.stretches();
        let differences = Stretch::differences(&old, &new);
        if differences.is_empty() && self.unnamed.is_empty() {
            return Ok(());
        }
        let unnamed = std::mem::take(&mut self.unnamed);
        for source in judging.snapshot.sources().await? {
            let of_source = differences
                .iter()
                .filter(|(it, _)| it.is_empty() || *it == source);
            let covered = of_source.map(|(_, from)| *from).fold(Time::MAX, Time::min);
            let of_source = unnamed.iter().filter(|(scope, _)| scope.source == source);
            let earliest = of_source.map(|(_, from)| *from).fold(covered, Time::min);
            for part in Listed::all(
                judging
                    .snapshot
                    .parts_seeing(&source, earliest - MAX_REACH, Time::MAX)
                    .await?,
            )? {
                let scope = Scope {
                    source: source.clone(),
                    namespace: part.namespace.clone(),
                };
                let from = unnamed.get(&scope).map_or(covered, |it| covered.min(*it));
                if part.extent.records.is_sighted
                    && part.extent.records.seen_until >= from - MAX_REACH
                {
                    self.undo(&source, part);
                }
            }
        }
        Ok(())
    }

    /// For a question about the past: the parts that began by then, and have seen something later.
    async fn undo_later(&mut self, judging: &mut Judging<'_>) -> Result<()> {
        let Some(at) = judging.context.as_of else {
            return Ok(());
        };
        for source in judging.snapshot.sources().await? {
            if !self.reach.admits_source(&source) {
                continue;
            }
            for part in Listed::all(
                judging
                    .snapshot
                    .parts_seeing(&source, at - MAX_REACH, at)
                    .await?,
            )? {
                let records = &part.extent.records;
                let reach = if records.is_sighted {
                    records.seen_until + MAX_REACH
                } else {
                    records.seen_until
                };
                if records.first_at <= at && reach > at {
                    self.undo(&source, part);
                }
            }
        }
        Ok(())
    }
}
