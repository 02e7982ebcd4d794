//! Chooses what an erasure removes, and has it removed.

use futures_util::TryStreamExt;

use crate::record::{Author, Draft, Ranges, Record, Time, body, types};
use crate::store::{Appender, HeaderFilter, Snapshot};
use crate::{Error, Result};

/// Keep an erasure record small, and the write lock short.
const MAX_RANGES_PER_COMMIT: usize = 5000;
const MAX_RECORDS_PER_COMMIT: u64 = 20_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Part {
    /// Name, assumed identity, groups, address and client
    Author,
    /// The spec, status, object or text
    Body,
    /// Author and body
    Both,
}

/// A record is chosen if it meets every condition that is set.
pub struct Choice {
    pub part: Part,
    pub headers: HeaderFilter,
    pub seqs: Ranges,
    pub by: Option<String>,
    /// Only a part that holds this text is erased.
    pub containing: Option<String>,
    pub before: Option<Time>,
}

#[derive(Debug, Default)]
pub struct Chosen {
    pub authors: Ranges,
    pub bodies: Ranges,
    /// Records that were chosen, and cannot be erased as they govern the ledger.
    pub spared: Ranges,
    /// Whether a record was chosen that has lost the part already.
    pub any_gone: bool,
    /// The size of the ledger in which they were chosen.
    pub size: u64,
    pub expires: Option<body::Expires>,
}

impl Choice {
    /// Reads every record that the headers admit. `hold_on` gives the legal hold on a record. `progress` gets the `seq`
    /// reached, and the last.
    pub async fn find(
        mut self,
        snapshot: &mut Snapshot,
        hold_on: impl Fn(&Record) -> Option<u64>,
        mut progress: impl FnMut(u64, u64),
    ) -> Result<Chosen> {
        // Content is JSON text, and so is searched for as JSON spells it.
        let spelled = self
            .containing
            .as_ref()
            .map(|text| serde_json::Value::from(text.as_str()).to_string());
        let spelled = spelled
            .as_deref()
            .map(|quoted| &quoted[1..quoted.len() - 1]);
        let size = snapshot.size();
        let mut chosen = Chosen {
            size,
            ..Chosen::default()
        };
        let mut records = snapshot.page(0, u64::MAX, std::mem::take(&mut self.headers));
        while let Some(record) = records.try_next().await? {
            let header = &record.header;
            let seq = header.seq;
            if seq % 4096 == 0 {
                progress(seq, size);
            }
            if !self.admits(&record) {
                continue;
            }
            let parts = [
                (Part::Author, &record.author, &mut chosen.authors),
                (Part::Body, &record.body, &mut chosen.bodies),
            ];
            for (part, content, ranges) in parts {
                if self.part != part && self.part != Part::Both {
                    continue;
                }
                match content {
                    None => chosen.any_gone |= spelled.is_none(),
                    Some(content) if spelled.is_some_and(|text| !content.text.contains(text)) => {}
                    Some(_)
                        if header.is_control()
                            || record.is(types::HOLD)
                            || record.is(types::EXPIRY) =>
                    {
                        chosen.spared.add(seq, seq)
                    }
                    Some(_) => {
                        if let Some(hold) = hold_on(&record) {
                            return Err(Error::Input(format!(
                                "nothing was erased: record {seq} is under the legal hold {hold}. Narrow the choice, or see `askgot hold list`"
                            )));
                        }
                        require_untouched(&record)?;
                        ranges.add(seq, seq);
                    }
                }
            }
        }
        Ok(chosen)
    }

    fn admits(&self, record: &Record) -> bool {
        let is_by = |name: &String| {
            record
                .read_author()
                .is_some_and(|it| [it.name, it.email, it.acting_as, it.session].contains(name))
        };
        (self.seqs.is_empty() || self.seqs.contains(record.header.seq))
            && self.before.is_none_or(|before| record.header.at < before)
            && self.by.as_ref().is_none_or(is_by)
    }
}

pub fn require_untouched(record: &Record) -> Result<()> {
    if record.content_matches_header() {
        return Ok(());
    }
    let seq = record.header.seq;
    Err(Error::Damaged(format!(
        "record {seq} was tampered with, and erasing it would hide that; run `askgot verify`"
    )))
}

/// Oldest first.
fn by_commit(ranges: &Ranges) -> impl Iterator<Item = Ranges> {
    let mut seqs = ranges.iter().peekable();
    std::iter::from_fn(move || {
        let (mut some, mut count) = (Ranges::default(), 0);
        while let Some(seq) = seqs.next_if(|_| {
            count < MAX_RECORDS_PER_COMMIT && some.pairs().len() < MAX_RANGES_PER_COMMIT
        }) {
            some.add(seq, seq);
            count += 1;
        }
        (count > 0).then_some(some)
    })
}

impl Chosen {
    pub fn is_empty(&self) -> bool {
        self.authors.is_empty() && self.bodies.is_empty()
    }

    /// Gives the erasure records that it made. `notice` is recorded together with the first.
    pub async fn erase(
        &self,
        appender: &mut Appender,
        author: &Author,
        reason: &str,
        mut notice: Option<Draft>,
    ) -> Result<Ranges> {
        let (mut authors, mut bodies) = (by_commit(&self.authors), by_commit(&self.bodies));
        let mut made = Ranges::default();
        loop {
            let [authors, bodies] =
                [authors.next(), bodies.next()].map(|it| it.unwrap_or_default().pairs().to_vec());
            if authors.is_empty() && bodies.is_empty() {
                return Ok(made);
            }
            let erasure = body::Erasure {
                authors,
                bodies,
                reason: reason.into(),
                expires: self.expires,
            };
            let erased = appender
                .erase(author.clone(), &erasure, notice.take(), self.size)
                .await;
            let receipt = erased.map_err(|error| match error {
                Error::Failed(why) if why.contains("permission denied") => Error::Input(format!(
                    "this database role may not erase ({why}); connect as the eraser's role that docs/operating.md describes"
                )),
                other => other,
            })?;
            made.add(receipt.seq, receipt.seq);
        }
    }
}
