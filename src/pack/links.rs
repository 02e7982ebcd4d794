//! The records from outside a pack's namespaces that tell of the releases of its changes.
//!
//! A reconciler often keeps its own objects in a namespace apart. Their content goes into files of its own, so that
//! `records.jsonl` holds just what the scope says.

use std::collections::{BTreeMap, BTreeSet};

use super::archive::Reader;
use super::bagit::Checksums;
use super::scope::Placement;
use super::tables::MAX_UPLOAD_BYTES;
use crate::record::{Header, Record};
use crate::report::Query;
use crate::store::Snapshot;
use crate::{Error, Result, sources};

const PATH_START: &str = "data/links-";

#[derive(Default, Clone)]
pub struct Linked(BTreeMap<u64, Record>);

pub fn is_links_file(path: &str) -> bool {
    path.starts_with(PATH_START) && path.ends_with(".jsonl")
}

fn belongs(header: &Header, query: &Query) -> bool {
    Placement::of(header, query) == Placement::OtherNamespace && sources::may_mark_release(header)
}

impl Linked {
    pub async fn among(
        snapshot: &mut Snapshot,
        query: &Query,
        cited: &BTreeSet<u64>,
    ) -> Result<Linked> {
        let mut linked = Linked::default();
        for seqs in Vec::from_iter(cited.iter().copied()).chunks(1000) {
            let records = snapshot.by_seq(seqs).await?.into_iter();
            linked.0.extend(
                records
                    .filter(|it| belongs(&it.header, query))
                    .map(|it| (it.header.seq, it)),
            );
        }
        Ok(linked)
    }

    /// Each file's path and text.
    pub fn files(&self) -> Vec<(String, String)> {
        let mut files: Vec<(String, String)> = Vec::new();
        for line in self.0.values().map(|it| it.line() + "\n") {
            match files.last_mut() {
                Some((_, text)) if text.len() + line.len() <= MAX_UPLOAD_BYTES => {
                    text.push_str(&line)
                }
                _ => files.push((format!("{PATH_START}{}.jsonl", files.len() + 1), line)),
            }
        }
        files
    }

    pub fn read(pack: &mut Reader, files: &Checksums, query: &Query) -> Result<Linked> {
        let mut linked = Linked::default();
        for path in files.keys().filter(|it| is_links_file(it)) {
            for line in pack.text(path)?.lines() {
                let record = Record::from_line(line)
                    .map_err(|why| Error::Damaged(format!("{path} is wrong: {why}")))?;
                let seq = record.header.seq;
                if !belongs(&record.header, query) || linked.0.insert(seq, record).is_some() {
                    return Err(Error::Damaged(format!(
                        "record {seq} has no place in {path}"
                    )));
                }
            }
        }
        Ok(linked)
    }

    /// Gives a record of the chain its content, if that is here.
    pub fn fill(&mut self, record: &mut Record) -> Result<()> {
        let Some(whole) = self.0.remove(&record.header.seq) else {
            return Ok(());
        };
        if whole.header != record.header
            || whole.hash != record.hash
            || !whole.content_matches_header()
        {
            return Err(Error::Damaged(format!(
                "record {} among the links is not the one in the chain",
                record.header.seq
            )));
        }
        *record = whole;
        Ok(())
    }

    pub fn require_all_used(&self) -> Result<()> {
        match self.0.keys().next() {
            Some(seq) => Err(Error::Damaged(format!(
                "record {seq} is among the links, and not in the chain"
            ))),
            None => Ok(()),
        }
    }
}
