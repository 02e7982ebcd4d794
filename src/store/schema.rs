//! Migrations. They run under the database's write lock, which sqlx's own migrator does not take on SQLite.

use super::engine::{Pool, Tx};
use super::period;
use super::storage::{self, Storage};
use crate::{Error, Result};

/// For SQLite and for Postgres. A released migration is never edited.
const MIGRATIONS: [(&str, &str); 3] = [
    (
        include_str!("../../migrations/sqlite/0001_ledger.sql"),
        include_str!("../../migrations/postgres/0001_ledger.sql"),
    ),
    (
        include_str!("../../migrations/sqlite/0002_verdicts.sql"),
        include_str!("../../migrations/postgres/0002_verdicts.sql"),
    ),
    (
        include_str!("../../migrations/sqlite/0003_notices.sql"),
        include_str!("../../migrations/postgres/0003_notices.sql"),
    ),
];

const CURRENT: usize = MIGRATIONS.len();

/// Whether the table is there, and has this column.
async fn has_column(tx: &mut Tx, table: &str, column: &str) -> Result<bool> {
    let sql = if tx.is_postgres() {
        "SELECT 1 FROM pg_attribute WHERE attrelid = to_regclass($1) AND attname::text = $2"
    } else {
        "SELECT 1 FROM pragma_table_info($1) WHERE name = $2"
    };
    Ok(tx
        .first(sql, vec![table.into(), column.into()])
        .await?
        .is_some())
}

/// 0 where there is no ledger.
pub async fn version(tx: &mut Tx) -> Result<usize> {
    if !has_column(tx, "askgot_migrations", "version").await? {
        // Release 0.1.0 noted its one version in `migrations`, but other programs have a table of that name too.
        let is_ledger = has_column(tx, "records", "author_salt").await?
            || has_column(tx, "head", "only_row").await?;
        return Ok(usize::from(is_ledger));
    }
    let sql = "SELECT version FROM askgot_migrations ORDER BY version DESC LIMIT 1";
    let newest = tx.first(sql, vec![]).await?;
    match newest.map_or(Ok(0), |row| row.count(0))? as usize {
        version if version > CURRENT => Err(Error::Input(format!(
            "the ledger has schema version {version}, from a newer release than this one"
        ))),
        version => Ok(version),
    }
}

pub async fn is_current(tx: &mut Tx) -> Result<bool> {
    Ok(version(tx).await? == CURRENT)
}

/// Brings the schema up to date, in a transaction that the caller commits. `storage` holds for a new ledger.
pub async fn migrate(pool: &Pool, storage: Storage) -> Result<Tx> {
    let mut tx = pool.begin_write().await?;
    if tx.is_postgres() {
        tx.script("SELECT pg_advisory_xact_lock(hashtext('askgot migrations'))")
            .await?;
        let other = "SELECT current_setting('server_encoding') WHERE current_setting('server_encoding') <> 'UTF8'";
        if let Some(row) = tx.first(other, vec![]).await? {
            return Err(Error::Input(format!(
                "the database's encoding is {}; a ledger needs UTF8",
                row.text(0)?
            )));
        }
    }
    let done = version(&mut tx).await?;
    // A ledger works at any version, and the service's role may start with `--init`.
    let may_alter = "SELECT 1 FROM pg_class WHERE oid = to_regclass('records') \
        AND pg_has_role(relowner, 'USAGE') AND has_schema_privilege(relnamespace, 'CREATE')";
    if done > 0 && tx.is_postgres() && tx.first(may_alter, vec![]).await?.is_none() {
        return Ok(tx);
    }
    for (index, (sqlite, postgres)) in MIGRATIONS.into_iter().enumerate().skip(done) {
        tx.script("CREATE TABLE IF NOT EXISTS askgot_migrations (version BIGINT PRIMARY KEY)")
            .await?;
        let mut sql = if tx.is_postgres() { postgres } else { sqlite }.to_owned();
        if index == 0 && storage == Storage::Compressed {
            sql = storage::with_binary_columns(&sql, tx.is_postgres());
        }
        tx.script(&sql).await?;
        let version = vec![(index as u64 + 1).into()];
        tx.run("INSERT INTO askgot_migrations VALUES ($1)", version)
            .await?;
    }

    period::add_indexes(&mut tx).await?;
    Ok(tx)
}
