//! The library's public face. It takes and gives the formats that the manual fixes, so it can outlive any inner type.

use std::io::{Read, Write};
use std::path::Path;

use crate::chain::SignedCheckpoint;
use crate::error::Explain;
use crate::ingest::import::{Settings, Target, import};
use crate::record::Time;
use crate::recorder::{Recorder, local_delivery};
use crate::report::{self, Filters, Report};
use crate::sources::Sender;
use crate::store::{self, KeyFile, Location, Snapshot};
use crate::{Error, Result, policy};

/// A ledger, open for writing and reading. It needs a multi-threaded Tokio runtime.
///
/// ```
/// # #[tokio::main] async fn main() -> askgot::Result<()> {
/// # let folder = tempfile::tempdir().unwrap();
/// # let (db, key_file) = (folder.path().join("askgot.db"), folder.path().join("askgot.key"));
/// # let db = db.to_str().unwrap();
/// let ledger = askgot::Ledger::init(db, &key_file).await?;
/// let records = r#"
///     {"type":"spec","kind":"Release","name":"api","author":"ci","spec":{"version":"2.4"}}
///     {"type":"status","kind":"Release","name":"api","author":"deployer","status":{"version":"2.4"}}"#;
/// assert_eq!(ledger.import("release.jsonl", "pipeline", records.as_bytes()).await?.added, 2);
///
/// let mut csv = Vec::new();
/// ledger.report("changes", "csv", &[("outcome", "achieved")], &mut csv).await?;
/// assert!(String::from_utf8_lossy(&csv).contains("pipeline,Release,,api,create,ci"));
///
/// let checkpoint = ledger.checkpoint().await?;
/// ledger.close().await;
/// askgot::Ledger::open(db, &key_file).await?.verify(Some(&checkpoint)).await
/// # }
/// ```
pub struct Ledger {
    recorder: Recorder,
    key_file: KeyFile,
}

/// What an import did.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Imported {
    /// Records that are new.
    pub added: u64,
    /// Records that the ledger had already.
    pub already_had: u64,
    /// Events that are no evidence of a change, such as reads.
    pub skipped: u64,
    /// Lines of an audit log that could not be read, and are recorded as a coverage gap.
    pub unreadable: u64,
}

impl Ledger {
    /// Opens the ledger in `db`, a file path or a `postgres://` URL. It never creates one.
    pub async fn open(db: &str, key_file: &Path) -> Result<Ledger> {
        let key_file = KeyFile(key_file.into());
        let recorder =
            Recorder::open(store::Ledger::open(&Location::parse(db)?).await?, &key_file).await?;
        Ok(Ledger { recorder, key_file })
    }

    /// Opens the ledger in `db`, and first makes it, its keys and the default policy unless it is there.
    pub async fn init(db: &str, key_file: &Path) -> Result<Ledger> {
        let key_file = KeyFile(key_file.into());
        let author = local_delivery().as_author();
        let location = Location::parse(db)?;
        let (ledger, _) = store::Ledger::init(
            &location,
            &key_file,
            None,
            author,
            policy::DEFAULT_YAML,
            store::Storage::Plain,
        )
        .await?;
        Ok(Ledger {
            recorder: Recorder::open(ledger, &key_file).await?,
            key_file,
        })
    }

    /// Records anything that `askgot import` reads; it is durable once this returns. `name` is the file's, for the
    /// record of the import and for errors. `source` holds for records that name none.
    pub async fn import(
        &self,
        name: &str,
        source: &str,
        input: impl Read + Send + 'static,
    ) -> Result<Imported> {
        let settings = Settings::new(Sender {
            source: source.into(),
            ..Sender::new(local_delivery())
        });
        let done = import(
            name,
            input,
            &settings,
            &Target::Ledger(self.recorder.clone()),
        )
        .await?
        .record;
        let skipped = done.skipped.values().sum();
        Ok(Imported {
            added: done.added,
            already_had: done.already_had,
            skipped,
            unreadable: done.unreadable,
        })
    }

    /// Writes a report. Names, formats and filters are those of `GET /v1/reports/{name}`.
    pub async fn report(
        &self,
        name: &str,
        format: &str,
        filters: &[(&str, &str)],
        out: &mut (impl Write + Send),
    ) -> Result<()> {
        let name: Report = name.parse().map_err(Error::Input)?;
        let format = format.parse().map_err(Error::Input)?;
        let filters = Filters::from_pairs(
            filters
                .iter()
                .map(|(name, value)| ((*name).into(), (*value).into())),
        )?;
        let query = filters.query(Time::now())?;
        name.check_filters(&query)?;
        // A report is only slower where verdicts cannot be stored, and itself meets any other fault.
        let _ =
            crate::verdicts::catch_up(&self.recorder.ledger, &self.key_file.require()?, |_, _| {})
                .await;
        let table = report::build(&mut self.snapshot().await?, name, &query, |_, _| {}).await?;
        report::render(table, format, out)
    }

    /// The signed checkpoint, to be kept where the ledger's operators cannot reach it.
    pub async fn checkpoint(&self) -> Result<String> {
        let checkpoint = self.snapshot().await?.checkpoint;
        self.recorder.ledger.keep_checkpoint(&checkpoint).await?;
        Ok(checkpoint.to_string())
    }

    /// Fails with [`Error::Damaged`] unless the ledger is whole, as signed, and extends the `earlier` checkpoint.
    /// Without one, a rollback to an older signed state goes unnoticed.
    pub async fn verify(&self, earlier: Option<&str>) -> Result<()> {
        let earlier = earlier
            .map(SignedCheckpoint::from_saved)
            .transpose()
            .or_input("the earlier checkpoint")?;
        let verification = self
            .recorder
            .ledger
            .verify(
                None,
                Some(&self.key_file.require()?),
                crate::chain::Outside::of(earlier),
                |_, _| {},
            )
            .await?;
        if verification.is_intact() {
            Ok(())
        } else {
            Err(Error::Damaged(verification.to_string()))
        }
    }

    /// Closes its connections, which leaves a SQLite ledger as one file.
    pub async fn close(self) {
        self.recorder.ledger.close().await;
    }

    async fn snapshot(&self) -> Result<Snapshot> {
        let snapshot = self.recorder.ledger.snapshot().await?;
        snapshot.authenticate(&self.key_file.require()?)?;
        Ok(snapshot)
    }
}
