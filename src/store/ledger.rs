//! Opening a ledger, and making a new one.

use std::path::PathBuf;

use super::batch::Batch;
use super::checkpoint_file::KnownCheckpoint;
use super::engine::Pool;
use super::{CheckpointFile, KeyFile, Location, Snapshot, Storage, rows, schema, storage};
use crate::chain::{Head, Keys, SignedCheckpoint};
use crate::record::{Author, Bytes, Draft, Sealer, Time, body, types};
use crate::{Error, Result};

/// An open database that holds a ledger. Clones share its connections.
#[derive(Clone)]
pub struct Ledger {
    pub(super) pool: Pool,
    pub(super) storage: Storage,
    location: Location,
    checkpoint_path: Option<PathBuf>,
    /// Which file was opened.
    inode: Option<u64>,
}

impl Ledger {
    pub(super) fn over(pool: Pool, location: &Location, storage: Storage) -> Ledger {
        Ledger {
            pool,
            storage,
            location: location.clone(),
            checkpoint_path: None,
            inode: location.inode(),
        }
    }

    /// SQLite would go on writing to a file that was deleted or replaced, and nobody would see those records again.
    pub(super) fn require_in_place(&self) -> Result<()> {
        if self.location.inode() != self.inode {
            return Err(Error::Damaged(format!(
                "{} was moved, deleted or replaced while in use; restart this process",
                self.location
            )));
        }
        Ok(())
    }

    /// Names the file by which writers notice a restore. By default it lies beside the key file.
    pub fn with_checkpoint_file(self, checkpoint_path: Option<PathBuf>) -> Ledger {
        Ledger {
            checkpoint_path,
            ..self
        }
    }

    pub(super) fn checkpoint_file(&self, key_file: &KeyFile) -> CheckpointFile {
        let path = self.checkpoint_path.clone();
        CheckpointFile::at(path.unwrap_or_else(|| key_file.default_checkpoint_file()))
    }

    /// Never creates, so that a mistyped path does not start a second chain.
    pub async fn open(location: &Location) -> Result<Ledger> {
        let missing = || {
            Error::Input(format!(
                "there is no ledger at {location}; check --db, or make one with `askgot init`"
            ))
        };
        if matches!(location, Location::File(path) if !path.is_file()) {
            return Err(missing());
        }
        let pool = location.connect(false).await?;
        // Later versions only add tables of what follows from the records, so an older ledger is migrated when those are first written.
        let mut tx = pool.begin_read().await?;
        if schema::version(&mut tx).await? == 0 {
            return Err(missing());
        }
        let storage = storage::of(&mut tx).await?;
        Ok(Ledger::over(pool, location, storage))
    }

    /// Makes the ledger, its keys and its first policy, unless they are there. Says whether it made them.
    pub async fn init(
        location: &Location,
        key_file: &KeyFile,
        origin: Option<&str>,
        author: Author,
        policy: &str,
        storage: Storage,
    ) -> Result<(Ledger, bool)> {
        let origin =
            origin.map_or_else(|| format!("askgot/{}", Bytes::<8>::random()), str::to_owned);
        let fresh = Keys::generate(&origin).map_err(Error::Input)?;
        let pool = location.connect(true).await?;
        let mut tx = schema::migrate(&pool, storage).await?;
        let ledger = Ledger::over(pool, location, storage::of(&mut tx).await?);
        if rows::any(&mut tx).await? {
            tx.commit().await?;
            ledger
                .snapshot()
                .await?
                .authenticate(&key_file.require()?)?;
            return Ok((ledger, false));
        }
        // Two chains under one origin and key would each be proof that the other is forged.
        let keys = key_file.create(&fresh)?;
        if keys.public() != fresh.public() {
            return Err(Error::Input(format!(
                "{} holds the keys of the ledger {}, and {location} is empty. Restore that ledger, or name a new --key-file",
                key_file.0.display(),
                keys.origin()
            )));
        }
        let sealer = Sealer::new(keys.digest().clone(), vec![]);
        let key = body::Key {
            key: keys.oldest().public().to_string(),
            endorsement: None,
        };
        let policy = body::Policy {
            yaml: policy.into(),
        };
        let first = [
            Draft::ledger_wide(types::KEY, author.clone(), key),
            Draft::ledger_wide(types::POLICY, author, policy),
        ];
        let mut batch = Batch::on(Head::empty());
        for draft in first {
            batch.link(&sealer.seal(draft, Time::now())?);
        }
        batch
            .save(&mut tx, keys.oldest(), &keys, ledger.storage)
            .await?;
        tx.commit().await?;
        Ok((ledger, true))
    }

    /// Brings the schema up to date, if this role may.
    pub(super) async fn migrate(&self) -> Result<()> {
        self.require_in_place()?;
        if schema::is_current(&mut self.pool.begin_read().await?).await? {
            return Ok(());
        }
        schema::migrate(&self.pool, self.storage)
            .await?
            .commit()
            .await
    }

    pub fn storage(&self) -> Storage {
        self.storage
    }

    pub fn location(&self) -> &Location {
        &self.location
    }

    /// The ledger as of its newest checkpoint.
    pub async fn snapshot(&self) -> Result<Snapshot> {
        Snapshot::take(self.pool.begin_read().await?).await
    }

    /// A snapshot that was signed with our keys and extends the checkpoint file, which then advances to it.
    /// `keys` are read anew from the file if another process has rotated them.
    pub async fn trusted_snapshot(
        &self,
        keys: &mut Keys,
        key_file: &KeyFile,
        checkpoint_file: &CheckpointFile,
    ) -> Result<Snapshot> {
        self.require_in_place()?;
        let known = checkpoint_file.known()?;
        let mut snapshot = self.snapshot().await?;
        snapshot.require_primary().await?;
        if snapshot.authenticate(keys).is_err() {
            *keys = key_file.require()?;
            snapshot.authenticate(keys)?;
        }
        checkpoint_file.check(&known, &mut snapshot).await?;
        checkpoint_file.advance(
            KnownCheckpoint::of(&snapshot.checkpoint, &snapshot.head),
            &known,
        );
        Ok(snapshot)
    }

    /// The loss that the checkpoint file shows and no restore accepts, in words. It writes nothing.
    pub async fn unaccepted_loss(&self, key_file: &KeyFile) -> Result<Option<String>> {
        let checkpoint_file = self.checkpoint_file(key_file);
        let known = checkpoint_file.known()?;
        let mut snapshot = self.snapshot().await?;
        let lost = checkpoint_file.lost(&known, &mut snapshot).await?;
        Ok(lost.map(|lost| checkpoint_file.describe_loss(lost, snapshot.size())))
    }

    /// Keeps a checkpoint that is being given out, so that `verify` holds the ledger to it from now on.
    pub async fn keep_checkpoint(&self, checkpoint: &SignedCheckpoint) -> Result<()> {
        let mut tx = self.pool.begin_write().await?;
        rows::keep_checkpoint(&mut tx, checkpoint).await?;
        tx.commit().await
    }

    /// Lets SQLite fold its write-ahead log into the file, so that the file alone is the ledger.
    pub async fn close(&self) {
        self.pool.close().await;
    }
}
