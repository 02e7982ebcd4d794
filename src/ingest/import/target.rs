//! Where an import's records go: into a ledger, to a service, or only onto the screen.

use std::collections::HashSet;

use super::pipeline::SealedDocument;
use super::summary::Summary;
use crate::ingest::client::Client;
use crate::record::body::Import;
use crate::record::{Bytes, DigestKey, Entry, Id, Record, Sealer, Time, types};
use crate::recorder::Recorder;
use crate::sources::{Outgoing, Route, Sender, Source};
use crate::{Error, Result};

/// Large enough to make a commit's fixed cost small, and small enough that other writers barely wait.
const MAX_BATCH_BYTES: usize = 8 << 20;

#[derive(Clone)]
pub enum Target {
    Ledger(Recorder),
    Service(Client),
    /// Shows each record that would be added. With a ledger, what it has already is left out.
    DryRun {
        recorder: Option<Recorder>,
        show: fn(&Entry) -> Result<()>,
    },
}

impl Target {
    pub fn is_remote(&self) -> bool {
        matches!(self, Target::Service(_))
    }

    pub(super) fn recorder(&self) -> Option<&Recorder> {
        match self {
            Target::Ledger(recorder) => Some(recorder),
            Target::Service(_) => None,
            Target::DryRun { recorder, .. } => recorder.as_ref(),
        }
    }

    /// The records with these ids that the ledger holds, if there is a ledger.
    pub(super) async fn records_with(&self, ids: &[Id]) -> Result<Vec<Record>> {
        match self.recorder() {
            Some(it) if !ids.is_empty() => it.ledger.snapshot().await?.by_id(ids).await,
            _ => Ok(Vec::new()),
        }
    }

    /// The ledger-wide records of a type that the ledger or the service holds.
    pub(super) async fn records_of(&self, record_type: &str) -> Result<Vec<Record>> {
        let Target::Service(client) = self else {
            let Some(recorder) = self.recorder() else {
                return Ok(Vec::new());
            };
            return recorder
                .ledger
                .snapshot()
                .await?
                .ledger_wide(&[record_type])
                .await;
        };
        client.records_of_type(record_type).await
    }

    /// Without a ledger, records are sealed under a key that is thrown away, only to check them.
    pub(super) async fn sealer(&self) -> Result<Sealer> {
        match self.recorder() {
            Some(recorder) => recorder.sealer().await,
            None => Ok(Sealer::new(DigestKey::new(&Bytes::random()), vec![])),
        }
    }
}

#[derive(Default)]
pub struct Batch {
    entries: Vec<Entry>,
    pub outgoing: Vec<Outgoing>,
    bytes: usize,
}

impl Batch {
    pub fn add(&mut self, document: SealedDocument) {
        for entry in document.entries {
            self.push(entry);
        }
        self.outgoing.extend(document.outgoing);
    }

    pub fn push(&mut self, entry: Entry) {
        self.bytes += entry.size_bytes();
        self.entries.push(entry);
    }

    pub fn is_full(&self) -> bool {
        self.bytes >= MAX_BATCH_BYTES
    }
}

pub struct Deliverer<'a> {
    pub target: &'a Target,
    sender: &'a Sender,
    /// In a dry run, the ids of what has been shown.
    shown: HashSet<Id>,
}

impl<'a> Deliverer<'a> {
    pub fn new(target: &'a Target, sender: &'a Sender) -> Self {
        Deliverer {
            target,
            sender,
            shown: HashSet::new(),
        }
    }

    /// Counts in `import` what was added, and what the ledger had already.
    pub async fn deliver(&mut self, batch: Batch, import: &mut Import) -> Result<()> {
        let total = batch.entries.len() as u64;
        let mut added = 0;
        match self.target {
            Target::Service(_) if total > 0 && batch.outgoing.is_empty() => {
                return Err(Error::Input(
                    "the service has no route for this format: import the file with --ledger"
                        .into(),
                ));
            }
            Target::Service(client) => return self.send(client, batch.outgoing, import).await,
            _ if total == 0 => {}
            Target::Ledger(recorder) => {
                let receipts = recorder.writer.append(batch.entries).await?;
                added = receipts.iter().filter(|it| it.added).count() as u64;
            }
            Target::DryRun { show, .. } => {
                let ids: Vec<Id> = batch.entries.iter().map(|entry| entry.id).collect();
                let recorded = self.target.records_with(&ids).await?;
                self.shown.extend(recorded.iter().map(|it| it.header.id));
                for entry in &batch.entries {
                    if self.shown.insert(entry.id) {
                        show(entry)?;
                        added += 1;
                    }
                }
            }
        }
        import.added += added;
        import.already_had += total - added;
        Ok(())
    }

    async fn send(
        &self,
        client: &Client,
        documents: Vec<Outgoing>,
        import: &mut Import,
    ) -> Result<()> {
        let mut documents = documents.into_iter().peekable();
        while let Some((route, first)) = documents.next() {
            let mut bytes = first.len();
            let mut request = vec![first];
            while let Some((_, next)) = documents.next_if(|(to, next)| {
                to.path == route.path && bytes + next.len() < Route::BATCH_BYTES
            }) {
                bytes += next.len();
                request.push(next);
            }
            let answer = client.send(route, &self.sender.source, &request).await;
            let answer = answer.map_err(|error| match error {
                Error::Input(cause) | Error::Conflict(cause) => Error::Input(cause),
                other => Error::Failed(other.to_string()),
            })?;
            import.added += answer["added"].as_u64().unwrap_or_default();
            import.already_had += answer["already_had"].as_u64().unwrap_or_default();
        }
        Ok(())
    }

    /// Records the import itself, and its gaps. A service hears of them only if the file's source has a feed.
    pub async fn finish(&self, summary: &Summary, source: Option<&dyn Source>) -> Result<()> {
        let sender = self.sender;
        let import = &summary.record;
        if let Target::Ledger(recorder) = self.target {
            let gaps = summary.gaps().into_iter();
            let mut drafts: Vec<_> = gaps.map(|it| sender.draft(types::GAP, None, it)).collect();
            drafts.push(sender.draft(types::IMPORT, Some(Time::now()), import));
            recorder.record(drafts).await?;
        } else if let Target::Service(client) = self.target
            && let Some(source) = source
            && let Some((route, lines)) = source.import_report(import, summary.gaps())
        {
            client.send(route, &sender.source, &lines).await?;
        }
        Ok(())
    }
}
