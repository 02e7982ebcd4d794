//! Feeds a whole ledger to the verifier, and checks the tables that are kept for speed.

use futures_util::TryStreamExt;
use tokio::sync::mpsc;

use super::engine::{Param, Row, Tx};
use super::rows::{self, COLUMNS, Decoded};
use super::{Ledger, verdicts};
use crate::chain::{
    Claims, Fault, Keys, Outside, SignedCheckpoint, Subtree, Timestamp, Verification, Verifier,
    VerifierKey,
};
use crate::error::Explain;
use crate::record::{Hash, Record, body, types};
use crate::{Error, Result};

const MAX_BATCH_BYTES: usize = 512 << 10;
const STOPPED: &str = "the hashing stopped";

impl Ledger {
    /// `key` takes precedence over `keys`, with which the head's seal is checked too. `progress` gets records done
    /// and their total.
    pub async fn verify(
        &self,
        key: Option<VerifierKey>,
        keys: Option<&Keys>,
        outside: Outside,
        mut progress: impl FnMut(u64, u64),
    ) -> Result<Verification> {
        let mut tx = self.pool.begin_read().await?;
        let stored = match rows::head(&mut tx, false).await {
            Err(Error::Damaged(_)) => None,
            other => other?,
        };
        let newest: Option<SignedCheckpoint> = stored
            .as_ref()
            .and_then(|stored| stored.checkpoint.parse().ok());
        let total = newest.as_ref().map_or(0, |newest| newest.claim.size);
        let (kept, all_kept_are_readable) = kept_checkpoints(&mut tx).await?;
        let keys = if key.is_some() { None } else { keys };
        let trusted = key
            .map(|key| vec![key])
            .or(keys.map(Keys::public))
            .unwrap_or_default();
        let mut claims = Claims {
            newest,
            kept,
            outside,
            trusted,
            ..Claims::default()
        };
        add_attestations(&mut tx, &mut claims).await?;
        let verifier = Verifier::new(claims);
        let mut verifier = feed(verifier, &mut tx, |done| progress(done, total)).await?;
        let head = verifier.close();

        if !all_kept_are_readable {
            verifier.fault("a kept checkpoint is unreadable, or filed under the wrong size");
        }
        let read = stored
            .as_ref()
            .map_or(Err("the newest checkpoint is gone".into()), |stored| {
                stored.read()
            });
        if let Err(how) = &read {
            verifier.fault(how);
        }
        let subtrees_agree = are_stored(verifier.take_subtrees(), &mut tx).await?;

        // Damaged records change all that follows from them, so these are faults only where the records are sound.
        let mut verification = verifier.finish();
        let sealed = keys
            .zip(stored)
            .is_none_or(|(keys, stored)| stored.is_sealed_by(keys));
        if verification.is_intact() && !(sealed && read.is_ok_and(|(_, claimed)| claimed == head)) {
            verification.faults.push(Fault {
                seq: None,
                how: "the table `head` was edited".into(),
            });
        } else if verification.is_intact() && !subtrees_agree {
            verification.faults.push(Fault {
                seq: None,
                how: "the table `subtrees`, kept for proofs, was edited".into(),
            });
        } else if verification.is_intact() {
            match verdicts::check(&mut tx, keys.map(Keys::digest)).await {
                Ok(are_checked) => verification.has_unchecked_verdicts = !are_checked,
                Err(Error::Damaged(how)) => verification.faults.push(Fault { seq: None, how }),
                Err(other) => return Err(other),
            }
        }
        Ok(verification)
    }
}

/// Finds the newest cosignature of each witness that the reader named, and the newest timestamp. Each covers all before it.
async fn add_attestations(tx: &mut Tx, claims: &mut Claims) -> Result<()> {
    let mut wanted = claims.outside.witnesses.clone();
    let mut wants_timestamp = claims.outside.roots.is_some();
    let sql = format!(
        "SELECT {COLUMNS} FROM records WHERE source = '' AND type = ANY(($1)) ORDER BY seq DESC"
    );
    let mut rows = rows::stream(
        tx,
        &sql,
        vec![Param::Texts(types::ATTESTATIONS.map(String::from).into())],
    );
    while (wants_timestamp || !wanted.is_empty())
        && let Some(row) = rows.try_next().await?
    {
        // The verifier reports a row that is no record.
        let Ok(record) = row else { continue };
        if wants_timestamp
            && let Some(Ok(timestamp)) = record.read_body().map(|it| Timestamp::read(&it))
        {
            claims.timestamps.push(timestamp);
            wants_timestamp = false;
        } else if let Some(Ok(cosigned)) = record
            .read_body()
            .map(|it: body::Cosignature| it.checkpoint.parse())
            && let Some(place) = wanted.iter().position(|it| it.is_named_in(&cosigned))
        {
            claims.cosigned.push(cosigned);
            wanted.remove(place);
        }
    }
    Ok(())
}

/// One thread reads the rows while another hashes them.
async fn feed(
    mut verifier: Verifier,
    tx: &mut Tx,
    mut progress: impl FnMut(u64),
) -> Result<Verifier> {
    let (batches, mut queue) = mpsc::channel::<Vec<Decoded>>(2);
    let hashing = tokio::task::spawn_blocking(move || {
        for row in std::iter::from_fn(|| queue.blocking_recv()).flatten() {
            match row {
                Ok(record) => verifier.push(Ok(&record)),
                Err(unreadable) => verifier.push(Err(unreadable)),
            }
        }
        verifier
    });
    let sql = format!("SELECT {COLUMNS} FROM records ORDER BY seq");
    let mut rows = rows::stream(tx, &sql, vec![]);
    let mut batch = Vec::new();
    let mut bytes = 0;
    let mut done = 0;
    while let Some(row) = rows.try_next().await? {
        bytes += row.as_ref().map_or(1024, Record::size_bytes);
        batch.push(row);
        if bytes >= MAX_BATCH_BYTES {
            done += batch.len() as u64;
            bytes = 0;
            batches
                .send(std::mem::take(&mut batch))
                .await
                .or_failed(STOPPED)?;
            progress(done);
        }
    }
    batches.send(batch).await.or_failed(STOPPED)?;
    drop(batches);
    hashing.await.or_failed(STOPPED)
}

/// Whether the table holds these subtrees and no others.
async fn are_stored(mut subtrees: Vec<(Subtree, Hash)>, tx: &mut Tx) -> Result<bool> {
    subtrees.sort_unstable();
    let sql = "SELECT height, place, hash FROM subtrees ORDER BY height, place";
    let mut rows = tx.stream(sql, vec![]);
    for (at, hash) in subtrees {
        let read = |row: Row| Some((row.count(0).ok()?, row.count(1).ok()?, row.hash(2)?));
        if rows.try_next().await?.and_then(read) != Some((at.height.into(), at.index, hash)) {
            return Ok(false);
        }
    }
    Ok(rows.try_next().await?.is_none())
}

pub(super) async fn kept_checkpoints(tx: &mut Tx) -> Result<(Vec<SignedCheckpoint>, bool)> {
    let sql = "SELECT size, checkpoint FROM checkpoints ORDER BY size";
    let rows = tx.all(sql, vec![]).await?;
    let read = |row: &Row| {
        let checkpoint: SignedCheckpoint = row.text(1).ok()?.parse().ok()?;
        (row.count(0) == Ok(checkpoint.claim.size)).then_some(checkpoint)
    };
    let kept: Vec<_> = rows.iter().filter_map(read).collect();
    let all = kept.len() == rows.len();
    Ok((kept, all))
}
