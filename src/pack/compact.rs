//! Writes the records of a compact pack: all from the period's start on, a few earlier ones, and nodes for the rest.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{Seek, Write};
use std::ops::Range;

use futures_util::TryStreamExt;

use super::description::{Compact, Description};
use super::links::Linked;
use super::records::{self, Loaded, Node};
use super::scope::{Placement, RecordCounts};
use super::staging::scratch_file;
use super::{Progress, TEMPORARY, cautions, stand_in};
use crate::chain::{Claims, Keys, Subtree, Tree};
use crate::error::Explain;
use crate::excerpt::{Excerpt, Fingerprints};
use crate::history::LEDGER_WIDE_TYPES;
use crate::record::{Hash, MAX_CLOCK_SKEW, Record, Time, body, types};
use crate::report::Query;
use crate::store::Snapshot;
use crate::verdicts::{Purpose, dated_types};
use crate::{Error, Result};

/// More records than this, recorded since the period began and all dated before it, are taken for imported history.
const MAX_LATE_RECORDS: u64 = 1000;
/// How many earlier checkpoints a reader can hold the pack to.
const EARLIER_CHECKPOINTS: u64 = 32;
const LEAVES_AT_ONCE: u64 = 1 << Subtree::STORED_FROM;

/// The records as a file, and as they are read back from it.
pub struct Written {
    pub file: File,
    pub linked: Linked,
    pub tally: RecordCounts,
    pub snapshot: Snapshot,
}

/// Tries more and more earlier records, until they give the verdicts that the whole ledger gives.
pub async fn write(
    snapshot: &mut Snapshot,
    keys: &Keys,
    description: &mut Description,
    progress: &mut impl Progress,
) -> Result<Written> {
    let asked = &description.parameters;
    let query = Query {
        from: asked.from,
        to: asked.to,
        at: asked.at,
        sources: asked.sources.clone(),
        namespaces: asked.namespaces.clone(),
        policy: asked.policy.clone(),
        stuck_after: asked.stuck_after,
        all: asked.shows_noise(),
        purpose: Purpose::CompactPack,
        ..Query::default()
    };
    progress("Choosing the earlier records", 0, 1);
    let (mut excerpt, fingerprints) = Excerpt::new(snapshot, &query).await?;
    let mut first_seq = first_seq(snapshot, query.from.unwrap_or(Time::MIN)).await?;
    let mut boundaries = snapshot.kept_sizes(first_seq, EARLIER_CHECKPOINTS).await?;
    boundaries.extend(
        description
            .read_timestamps()
            .map_err(Error::Damaged)?
            .iter()
            .map(|it| it.checkpoint.claim.size),
    );
    let cosigned = description.read_cosigned().map_err(Error::Damaged)?;
    boundaries.extend(cosigned.iter().map(|it| it.claim.size));
    let linked = Linked::among(snapshot, &query, &excerpt.cited).await?;
    loop {
        let mut earlier = excerpt.records(snapshot).await?;
        earlier.split_off(&first_seq);
        add_surroundings(snapshot, &query, first_seq, &mut earlier).await?;
        let mut writer = Writer {
            out: scratch_file()?,
            query: &query,
            excerpt: &excerpt,
            stand_ins: Vec::new(),
            block: (0, Vec::new()),
        };
        writer
            .write(snapshot, &earlier, &boundaries, first_seq)
            .await?;
        description.compact = Some(Compact {
            first_seq,
            stand_ins: writer.stand_ins,
        });

        let mut file = writer.out.into_inner().or_failed(TEMPORARY)?;
        file.rewind().or_failed(TEMPORARY)?;
        let claims = Claims {
            trusted: keys.public(),
            ..Claims::default()
        };
        let Loaded {
            chain,
            tally,
            snapshot: loaded,
        } = records::load(
            &file,
            linked.clone(),
            description,
            &snapshot.checkpoint,
            claims,
            progress,
        )
        .await?;
        let Some(mut loaded) = loaded else {
            return Err(Error::Damaged(format!(
                "no pack is made of a damaged ledger: {}; run `askgot verify`",
                chain.faults[0]
            )));
        };
        let differing =
            fingerprints.differing(&Fingerprints::of_period(&mut loaded, &query).await?);
        let Some(first) = differing.first().cloned() else {
            file.rewind().or_failed(TEMPORARY)?;
            return Ok(Written {
                file,
                linked,
                tally,
                snapshot: loaded,
            });
        };
        if !excerpt.widen(differing) && std::mem::replace(&mut first_seq, 1) == 1 {
            return Err(Error::Failed(format!(
                "no compact pack would judge {} as the ledger does. Run `askgot verify`, or leave out --compact",
                first.1
            )));
        }
    }
}

/// The first record that was recorded in the period or is dated in it.
async fn first_seq(snapshot: &mut Snapshot, from: Time) -> Result<u64> {
    let end = snapshot.size() + 1;
    let (mut recorded, mut high) = (1, end);
    while recorded < high {
        let middle = recorded.midpoint(high);
        if snapshot
            .by_seq(&[middle])
            .await?
            .iter()
            .any(|it| it.header.recorded_at < from)
        {
            recorded = middle + 1;
        } else {
            high = middle;
        }
    }
    let dated = snapshot.first_dated_from(from).await?.unwrap_or(end);
    let is_imported = dated.saturating_sub(recorded) > MAX_LATE_RECORDS.max(end - dated);
    Ok(if is_imported {
        dated
    } else {
        dated.min(recorded)
    })
}

/// Adds the earlier records that govern the ledger, or say when a source was heard.
async fn add_surroundings(
    snapshot: &mut Snapshot,
    query: &Query,
    first_seq: u64,
    earlier: &mut BTreeSet<u64>,
) -> Result<()> {
    let from = query.from.unwrap_or(Time::MIN);
    earlier.insert(first_seq - 1);
    for source in snapshot
        .sources()
        .await?
        .iter()
        .filter(|it| query.admits_source(it))
    {
        for types in [&dated_types()[..], &[types::HEARTBEAT]] {
            earlier.extend(
                snapshot
                    .newest_before(source, types, from)
                    .await?
                    .map(|it| it.header.seq),
            );
        }
    }
    let (mut times, mut emptied) = (BTreeSet::new(), BTreeSet::new());
    for seqs in Vec::from_iter(earlier.iter().copied()).chunks(1000) {
        for record in snapshot.by_seq(seqs).await? {
            times.insert(record.header.at);
            emptied.extend((!record.is_whole()).then_some(record.header.seq));
        }
    }
    let mut others = vec![
        types::KEY,
        types::POLICY,
        types::CLOCK,
        types::RECONCILIATION,
    ];
    others.extend(LEDGER_WIDE_TYPES);
    for record in snapshot.ledger_wide(&others).await? {
        let import = record
            .read_body::<body::Import>()
            .filter(|_| record.is(types::IMPORT));
        let is_needed = match import.map(|it| it.heard_from.zip(it.heard_until)) {
            // A request that no import explains would be taken to show a direct feed.
            Some(Some((start, end))) => {
                end >= from - MAX_CLOCK_SKEW
                    || times.range(start..).next().is_some_and(|at| *at <= end)
            }
            Some(None) => false,
            None => !record.is(types::RECONCILIATION) || is_of_scope(&record, query),
        };
        if is_needed {
            earlier.insert(record.header.seq);
            emptied.extend((!record.is_whole()).then_some(record.header.seq));
        }
    }
    if !emptied.is_empty() {
        for record in snapshot.erasures().await? {
            let erasure: body::Erasure = record.read_body().unwrap_or_default();
            if erasure
                .authors
                .iter()
                .chain(&erasure.bodies)
                .any(|&(first, last)| emptied.range(first..=last).next().is_some())
            {
                earlier.insert(record.header.seq);
            }
        }
    }
    earlier.retain(|seq| (1..first_seq).contains(seq));
    Ok(())
}

/// Whether a ledger-wide record that is no approval or note bears on the query's scope.
fn is_of_scope(record: &Record, query: &Query) -> bool {
    #[derive(serde::Deserialize)]
    struct OfSource {
        source: String,
    }
    match record.header.record_type.as_str() {
        types::REFRESH => record.read_body().is_none_or(|it: body::Refresh| {
            query.admits_source(&it.source) && query.admits_namespace(&it.namespace)
        }),
        types::GAP | types::IMPORT | types::COLLECTOR | types::BRANCH => record
            .read_body()
            .is_none_or(|OfSource { source }| source.is_empty() || query.admits_source(&source)),
        types::RECONCILIATION => {
            !cautions::bearing_on(query, std::slice::from_ref(record)).is_empty()
        }
        types::KEY
        | types::POLICY
        | types::ERASURE
        | types::RESTORE
        | types::EXPIRY
        | types::CLOCK
        | types::COSIGNATURE
        | types::TIMESTAMP => true,
        _ => false,
    }
}

struct Writer<'a, W> {
    out: W,
    query: &'a Query,
    excerpt: &'a Excerpt,
    stand_ins: Vec<(u64, String)>,
    /// The leaves that were read last, and the place of the first.
    block: (u64, Vec<Hash>),
}

impl<W: Write> Writer<'_, W> {
    async fn write(
        &mut self,
        snapshot: &mut Snapshot,
        earlier: &BTreeSet<u64>,
        boundaries: &[u64],
        first_seq: u64,
    ) -> Result<()> {
        let boundaries: BTreeSet<u64> = boundaries.iter().copied().collect();
        let mut written = 0;
        for seqs in Vec::from_iter(earlier.iter().copied()).chunks(1000) {
            for record in snapshot.by_seq(seqs).await? {
                let before = record.header.seq - 1;
                for end in boundaries.range(written..before).copied().chain([before]) {
                    self.write_nodes(snapshot, written..end).await?;
                    written = end;
                }
                self.write_record(record)?;
                written += 1;
            }
        }
        let mut records = snapshot.records_after(first_seq - 1);
        while let Some(record) = records.try_next().await? {
            self.write_record(record)?;
        }
        Ok(())
    }

    async fn write_nodes(&mut self, snapshot: &mut Snapshot, leaves: Range<u64>) -> Result<()> {
        for subtree in Subtree::covering(leaves) {
            let Range { start, end } = subtree.leaves();
            let hash = if subtree.height >= Subtree::STORED_FROM {
                snapshot.node(start..end).await?
            } else {
                let first = start - start % LEAVES_AT_ONCE;
                if self.block.0 != first || self.block.1.is_empty() {
                    self.block = (first, snapshot.leaves(first..first + LEAVES_AT_ONCE).await?);
                }
                Tree::root_of(
                    self.block
                        .1
                        .iter()
                        .copied()
                        .skip((start - first) as usize)
                        .take((end - start) as usize),
                )
            };
            writeln!(
                self.out,
                "{}",
                Node {
                    hash,
                    height: subtree.height
                }
                .line()
            )
            .or_failed(TEMPORARY)?;
        }
        Ok(())
    }

    fn write_record(&mut self, mut record: Record) -> Result<()> {
        let seq = record.header.seq;
        let mut is_shown = Placement::in_compact(&record, self.query).is_included();
        if stand_in::is_scoped(self.query) && record.header.resource.source.is_empty() {
            is_shown = self.excerpt.cited.contains(&seq) || is_of_scope(&record, self.query);
        }
        if let Some(body) = stand_in::body_for(&record, self.query, &self.excerpt.identities)? {
            self.stand_ins.push((seq, body));
            is_shown = false;
        }
        if !is_shown {
            (record.author, record.body) = (None, None);
        }
        writeln!(self.out, "{}", record.line()).or_failed(TEMPORARY)
    }
}
