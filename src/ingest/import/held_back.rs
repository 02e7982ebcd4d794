//! The records of an all-or-nothing file, held back until the whole file is known to be good.

use std::collections::HashMap;

use super::pipeline::SealedDocument;
use super::spool;
use super::summary::Summary;
use super::target::{Batch, Deliverer, Target};
use crate::external_sort::{Row, Sorter, Spool};
use crate::record::body::Import;
use crate::record::{Entry, Hash, Id, Repeat, Sealer, Time, types};
use crate::{Error, Result};

/// What goes to a service is not redacted, so it waits in memory.
const MAX_OUTGOING_BYTES: usize = 128 << 20;

#[derive(Default)]
pub struct HeldBack {
    spool: Option<Spool>,
    /// For each record with a client's `id`: the id, the line, and a digest of the content.
    ids: Sorter,
    for_service: Batch,
    outgoing_bytes: usize,
}

impl HeldBack {
    pub async fn add(
        &mut self,
        documents: Vec<SealedDocument>,
        target: &Target,
        summary: &mut Summary,
    ) -> Result<()> {
        let mut with_ids = Vec::new();
        for document in &documents {
            for entry in &document.entries {
                if entry.repeat == Repeat::ByClientId {
                    let line = format!("{:020}", document.line);
                    let digest = content_digest(entry).prefix::<16>().to_string();
                    self.ids.push(vec![entry.id.to_string(), line, digest])?;
                    with_ids.push((document.line, entry));
                }
                if !target.is_remote() {
                    let file = match &mut self.spool {
                        Some(file) => file,
                        none => none.insert(Spool::new()?),
                    };
                    spool::push(file, entry)?;
                }
            }
        }
        check_ids_in_ledger(&with_ids, target, summary).await?;
        for outgoing in documents.into_iter().flat_map(|it| it.outgoing) {
            self.outgoing_bytes += outgoing.1.len();
            self.for_service.outgoing.push(outgoing);
        }
        if self.outgoing_bytes > MAX_OUTGOING_BYTES {
            let limit = MAX_OUTGOING_BYTES >> 20;
            return Err(Error::Input(format!(
                "with --url, what is recorded all or nothing may hold {limit} MiB; split it, or import it with --db"
            )));
        }
        Ok(())
    }

    /// Reports each `id` that the file itself uses for two contents.
    pub fn check_ids(&mut self, summary: &mut Summary) -> Result<()> {
        let mut first_use: Row = Vec::new();
        for row in std::mem::take(&mut self.ids).sorted()? {
            let row = row?;
            if first_use.first() != row.first() {
                first_use = row;
            } else if first_use[2] != row[2] {
                let line = first_use[1].trim_start_matches('0');
                let cause = format!("this `id` was used for other content on line {line}");
                summary.unreadable(row[1].parse().unwrap_or_default(), &cause);
            }
        }
        Ok(())
    }

    pub async fn deliver(self, deliverer: &mut Deliverer<'_>, import: &mut Import) -> Result<()> {
        let Some(file) = self.spool else {
            return deliverer.deliver(self.for_service, import).await;
        };
        let sealer = deliverer.target.sealer().await?;
        let import_id = import_id(deliverer.target, import).await?;
        let mut entries = spool::entries(file)?.zip(0..);
        let mut next_batch = move || {
            let mut batch = Batch::default();
            while !batch.is_full()
                && let Some((entry, index)) = entries.next()
            {
                let mut entry = entry?;
                if entry.repeat == Repeat::Never {
                    entry.id = resumable_id(&sealer, import_id, index, &entry);
                }
                batch.push(entry);
            }
            Ok(batch)
        };
        // The next batch is read back while this one is committed.
        let (batches, mut received) = tokio::sync::mpsc::channel(1);
        std::thread::spawn(move || {
            loop {
                let batch: Result<Batch> = next_batch();
                let is_last = !batch.as_ref().is_ok_and(Batch::is_full);
                if batches.blocking_send(batch).is_err() || is_last {
                    break;
                }
            }
        });
        while let Some(batch) = received.recv().await {
            deliverer.deliver(batch?, import).await?;
        }
        Ok(())
    }
}

/// Reports each entry, with its line, whose `id` the ledger holds for other content.
async fn check_ids_in_ledger(
    entries: &[(u64, &Entry)],
    target: &Target,
    summary: &mut Summary,
) -> Result<()> {
    let ids: Vec<Id> = entries.iter().map(|(_, entry)| entry.id).collect();
    let earlier = target.records_with(&ids).await?;
    let earlier: HashMap<Id, _> = earlier.iter().map(|it| (it.header.id, it)).collect();
    for (line, entry) in entries {
        if let Some(record) = earlier.get(&entry.id)
            && entry.contradicts(record)
        {
            let seq = record.header.seq;
            let cause = format!("this `id` was used for other content in record {seq}");
            summary.unreadable(*line, &cause);
        }
    }
    Ok(())
}

/// Names this import of this file. The name stays the same until an import of the file has been completed.
async fn import_id(target: &Target, import: &Import) -> Result<Hash> {
    let mut completed = 0u64;
    if let Some(recorder) = target.recorder() {
        let mut snapshot = recorder.ledger.snapshot().await?;
        for record in snapshot.ledger_wide(&[types::IMPORT]).await? {
            // An erased import may have been of this file.
            let earlier = record.read_body::<Import>();
            completed += u64::from(earlier.is_none_or(|it| it.digest == import.digest));
        }
    }
    let file = import.digest.unwrap_or(Hash::ZERO);
    Ok(Hash::of(&[&file.0, &completed.to_be_bytes()]))
}

/// For a record with neither `id` nor `at`: an interrupted import finds the record again, and a later import does not.
fn resumable_id(sealer: &Sealer, import_id: Hash, index: u64, entry: &Entry) -> Id {
    let content = content_digest(entry).to_string();
    let parts: [&str; 3] = [&import_id.to_string(), &index.to_string(), &content];
    let mut id: Id = sealer.key().digest("import id", &parts).prefix();
    // Neighbours start alike, so that they share pages of the index.
    let start = u32::from_be_bytes(import_id.prefix().0).wrapping_add((index / 64) as u32);
    id.0[..4].copy_from_slice(&start.to_be_bytes());
    id
}

fn content_digest(entry: &Entry) -> Hash {
    let at = entry.at.map_or(i64::MIN, Time::micros).to_be_bytes();
    let mut parts = vec![&at[..]];
    parts.extend([&entry.record_type, &entry.author.text, &entry.body.text].map(String::as_bytes));
    for (_, value) in entry.resource.fields() {
        parts.extend([b"\0", value.as_bytes()]);
    }
    Hash::of(&parts)
}
