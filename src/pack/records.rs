//! Reads a pack's records: verifies them while it puts them where they can be judged.

use std::io::{BufRead, BufReader, Read};

use serde::Deserialize;

use super::archive::unreadable;
use super::description::{Compact, Description};
use super::links::Linked;
use super::scope::{Placement, RecordCounts};
use super::{Progress, RECORDS, stand_in};
use crate::chain::{self, Claims, SignedCheckpoint, Subtree, Unreadable, Verifier};
use crate::record::{Hash, Ranges, Record, body, types};
use crate::report::Query;
use crate::store::{Scratch, Snapshot};
use crate::{Error, Result};

/// Well above the largest record.
const MAX_LINE_BYTES: u64 = 32 << 20;

/// Stands for `2^height` records in a compact pack.
#[derive(Deserialize)]
pub struct Node {
    #[serde(rename = "node")]
    pub hash: Hash,
    pub height: u32,
}

impl Node {
    pub fn line(&self) -> String {
        format!(r#"{{"node":"{}","height":{}}}"#, self.hash, self.height)
    }

    fn from_line(line: &str) -> Option<Node> {
        let node: Node =
            serde_json::from_str(Some(line).filter(|it| it.starts_with(r#"{"node""#))?).ok()?;
        (node.line() == line).then_some(node)
    }
}

pub struct Loaded {
    pub chain: chain::Verification,
    pub tally: RecordCounts,
    /// Only an intact chain gives one.
    pub snapshot: Option<Snapshot>,
}

struct Loader<'a> {
    query: &'a Query,
    compact: Option<&'a Compact>,
    linked: Linked,
    verifier: Verifier,
    tally: RecordCounts,
    scratch: Scratch,
    nodes: Vec<(Subtree, Hash)>,
    /// Ledger-wide records with no content. Those that were erased bear on verdicts, and those that are withheld do not.
    empty: Vec<Record>,
    erased_bodies: Ranges,
}

pub async fn load(
    file: impl Read,
    linked: Linked,
    description: &Description,
    checkpoint: &SignedCheckpoint,
    claims: Claims,
    progress: &mut impl Progress,
) -> Result<Loaded> {
    let compact = description.compact.as_ref();
    if compact.is_some_and(|it| it.first_seq > checkpoint.claim.size + 1) {
        return Err(Error::Damaged(
            "the pack says that its period begins after its checkpoint".into(),
        ));
    }
    let mut loader = Loader {
        query: &description.parameters,
        compact,
        linked,
        verifier: Verifier::new(Claims {
            newest: Some(checkpoint.clone()),
            of_pack: true,
            is_compact: compact.is_some(),
            ..claims
        }),
        tally: RecordCounts::default(),
        scratch: Scratch::new().await?,
        nodes: Vec::new(),
        empty: Vec::new(),
        erased_bodies: Ranges::default(),
    };
    let mut lines = BufReader::with_capacity(1 << 18, file);
    let mut line = Vec::new();
    for number in 1.. {
        line.clear();
        let read = lines
            .by_ref()
            .take(MAX_LINE_BYTES)
            .read_until(b'\n', &mut line);
        if read.map_err(|why| unreadable(RECORDS, why))? == 0 {
            break;
        }
        let Some(text) = line.strip_suffix(b"\n") else {
            return Err(Error::Damaged(format!(
                "line {number} of {RECORDS} is cut, or longer than any record"
            )));
        };
        let seq = number + loader.tally.left_out - loader.nodes.len() as u64;
        loader.take_line(seq, text).await?;
        if number % 4096 == 0 {
            progress("Checking the chain", seq, checkpoint.claim.size);
        }
    }
    loader.finish(checkpoint).await
}

impl Loader<'_> {
    async fn take_line(&mut self, seq: u64, line: &[u8]) -> Result<()> {
        let text = str::from_utf8(line).map_err(|why| why.to_string());
        if let Some((compact, node)) = self
            .compact
            .zip(text.as_deref().ok().and_then(Node::from_line))
        {
            return self.take_node(compact, node);
        }
        match text.and_then(Record::from_line) {
            Ok(record) => self.take_record(record).await?,
            Err(why) => self.verifier.push(Err(Unreadable {
                seq,
                why: format!("its line cannot be read: {why}"),
            })),
        }
        Ok(())
    }

    fn take_node(&mut self, compact: &Compact, node: Node) -> Result<()> {
        let Some(subtree) = self.verifier.push_node(node.height, node.hash) else {
            return Ok(());
        };
        // The record before the first shows when the others were recorded.
        if subtree.leaves().end + 1 >= compact.first_seq {
            return Err(Error::Damaged(format!(
                "a node stands in the place of record {}, which the pack must have",
                subtree.leaves().end
            )));
        }
        self.tally.left_out += 1 << node.height;
        self.nodes.push((subtree, node.hash));
        Ok(())
    }

    async fn take_record(&mut self, mut record: Record) -> Result<()> {
        let seq = record.header.seq;
        let is_empty = record.author.is_none() && record.body.is_none();
        let placement = match self.compact {
            Some(_) => Placement::in_compact(&record, self.query),
            None => Placement::of(&record.header, self.query),
        };
        if self.compact.is_some_and(|it| it.first_seq == seq + 1) {
            self.tally.last_earlier = Some(record.header.recorded_at);
        }
        if placement.is_included() {
            self.verifier.push(Ok(&record));
        } else if is_empty {
            self.verifier.push_withheld(&record);
        } else {
            return Err(Error::Damaged(format!(
                "record {seq} is outside the pack's scope, yet its content is there"
            )));
        }
        self.tally.add(&record, placement);
        self.linked.fill(&mut record)?;

        let stand_ins = self.compact.map_or(&[][..], |it| &it.stand_ins);
        if placement == Placement::Withheld
            && let Some((_, body)) = stand_ins.iter().find(|(it, _)| *it == seq)
        {
            stand_in::put(&mut record, body.clone());
        }
        if record.is(types::ERASURE)
            && let Some(erasure) = record.read_body::<body::Erasure>()
        {
            self.verifier.account_for(seq, &erasure);
            for (first, last) in erasure.bodies {
                self.erased_bodies.add(first, last);
            }
        }
        if placement == Placement::Withheld && record.body.is_none() {
            self.empty.push(record);
        } else if self.verifier.is_sound() {
            self.scratch.push(record).await?;
        }
        Ok(())
    }

    async fn finish(mut self, checkpoint: &SignedCheckpoint) -> Result<Loaded> {
        let head = self.verifier.close();
        self.nodes.extend(self.verifier.take_subtrees());
        let (chain, tally) = (self.verifier.finish(), self.tally);
        if !chain.is_intact() {
            return Ok(Loaded {
                chain,
                tally,
                snapshot: None,
            });
        }
        self.linked.require_all_used()?;
        for record in self.empty {
            if self.erased_bodies.contains(record.header.seq) {
                self.scratch.push(record).await?;
            } else {
                self.nodes.push((
                    Subtree {
                        height: 0,
                        index: record.header.seq - 1,
                    },
                    record.hash,
                ));
            }
        }
        let snapshot = self
            .scratch
            .snapshot(checkpoint.clone(), head, &self.nodes)
            .await?;
        Ok(Loaded {
            chain,
            tally,
            snapshot: Some(snapshot),
        })
    }
}
