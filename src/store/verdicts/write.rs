//! Writes stored verdicts. Any number of processes may try at once: the head lets one through.

use super::seal::{self, Sum};
use super::{COLUMNS, VerdictHead, VerdictUpdate, has_tables};
use crate::record::DigestKey;
use crate::store::Ledger;
use crate::store::engine::Param;
use crate::{Error, Result};

impl Ledger {
    /// Migrates the ledger if need be, and fails unless this process may write verdicts.
    pub async fn prepare_verdicts(&self) -> Result<()> {
        self.migrate().await?;
        let mut tx = self.pool.begin_write().await?;
        if !has_tables(&mut tx).await? {
            return Err(Error::Failed("this role has no tables for them; run `askgot init` as the database's owner, and see the grants in docs/operating.md".into()));
        }
        tx.run("DELETE FROM verdict_head WHERE only_row = 0", vec![])
            .await?;
        tx.commit().await
    }

    pub async fn drop_verdicts(&self) -> Result<()> {
        let mut tx = self.pool.begin_write().await?;
        if has_tables(&mut tx).await? {
            tx.script("DELETE FROM verdict_head; DELETE FROM verdicts; DELETE FROM verdict_keys")
                .await?;
        }
        tx.commit().await
    }

    /// `seen` is the size of the ledger from which the update was made. Gives false, having changed nothing, if the head
    /// is no longer `from` or content has been erased since.
    pub async fn save_verdicts(
        &self,
        key: &DigestKey,
        from: Option<&VerdictHead>,
        to: VerdictHead,
        update: VerdictUpdate,
        seen: u64,
    ) -> Result<bool> {
        let mut tx = self.pool.begin_write().await?;
        let taken = match from {
            Some(from) => {
                let state = serde_json::to_string(from).expect("a head is plain values");
                tx.first("UPDATE verdict_head SET seal = '' WHERE state = $1 RETURNING 1", vec![Param::Text(state)]).await?
            }
            None => tx.first("INSERT INTO verdict_head VALUES (1, '', '') ON CONFLICT DO NOTHING RETURNING 1", vec![]).await?,
        };
        let erased =
            "SELECT 1 FROM records WHERE source = '' AND type = 'erasure' AND seq + 0 > $1";
        if taken.is_none() || tx.first(erased, vec![seen.into()]).await?.is_some() {
            return Ok(false);
        }

        let mut sum = Sum::of(key, from);
        let sql = "DELETE FROM verdicts WHERE id = ANY(($1)) RETURNING seal";
        for row in tx.all(sql, vec![Param::seqs(&update.removed)]).await? {
            sum.toggle_part(row.bytes(0)?);
        }
        let rows = update.added.into_iter().map(|part| {
            let seal = seal::of_part(key, &part);
            sum.toggle_part(&seal);
            let mut values = part.values();
            values.extend([seal, part.content].map(Param::Bytes));
            values
        });
        tx.with_values(&format!("INSERT INTO verdicts ({COLUMNS})"), rows, "")
            .await?;

        let mut toggled = Vec::new();
        if !update.unkeyed.is_empty() {
            let sql = "DELETE FROM verdict_keys WHERE seq = ANY(($1)) RETURNING key, seq";
            toggled = tx.all(sql, vec![Param::seqs(&update.unkeyed)]).await?;
        }
        let keys = update
            .keys
            .into_iter()
            .map(|(key, seq)| vec![Param::Int(key), seq.into()]);
        toggled.extend(
            tx.with_values(
                "INSERT INTO verdict_keys",
                keys,
                "ON CONFLICT DO NOTHING RETURNING key, seq",
            )
            .await?,
        );
        for row in toggled {
            sum.toggle_key(row.int(0)?, row.int(1)?);
        }

        let (state, seal) = sum.into_head(to);
        tx.run(
            "UPDATE verdict_head SET state = $1, seal = $2",
            vec![Param::Text(state), Param::Text(seal)],
        )
        .await?;
        tx.commit().await.map(|()| true)
    }
}
