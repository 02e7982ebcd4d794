//! The table of notices, and the cursors by which replicas share the work on it.

use futures_util::TryStreamExt;

use super::engine::{Param, Row, Tx};
use super::{Ledger, Snapshot};
use crate::record::{Bytes, Span, Time};
use crate::{Error, Result};

const COLUMNS: &str = "number, key, state, until_at, facts, words";
/// The name of the scan's cursor.
const SCAN: &str = "";

#[derive(Debug, Clone)]
pub struct NoticeRow {
    /// Rises in the order of commit. It follows the clock, so that it goes on rising after a restore.
    pub number: u64,
    pub key: String,
    pub state: String,
    pub until: Time,
    pub facts: String,
    pub words: String,
}

/// For the scan: the ledger's size, a mark that each scan changes, and when it last ran. For a receiver: the last
/// notice delivered, the replica that delivers, and when that last showed life.
#[derive(Debug, Clone)]
pub struct Cursor {
    pub reached: u64,
    pub holder: String,
    pub held_at: Time,
}

fn read_notice(row: &Row) -> Result<NoticeRow> {
    Ok(NoticeRow {
        number: row.count(0)?,
        key: row.text(1)?.into(),
        state: row.text(2)?.into(),
        until: Time::from_micros(row.int(3)?),
        facts: row.text(4)?.into(),
        words: row.text(5)?.into(),
    })
}

async fn has_tables(tx: &mut Tx) -> Result<bool> {
    let sql = if tx.is_postgres() {
        "SELECT 1 WHERE has_table_privilege(to_regclass('notices'), 'UPDATE') AND has_table_privilege(to_regclass('notice_cursors'), 'UPDATE')"
    } else {
        "SELECT 1 FROM sqlite_schema WHERE name = 'notices'"
    };
    Ok(tx.first(sql, vec![]).await?.is_some())
}

async fn last_number(tx: &mut Tx) -> Result<u64> {
    let newest = tx
        .first(
            "SELECT number FROM notices ORDER BY number DESC LIMIT 1",
            vec![],
        )
        .await?;
    newest.map_or(Ok(0), |row| row.count(0))
}

fn new_mark() -> String {
    Bytes::<8>::random().to_string()
}

impl Snapshot {
    pub async fn scan_cursor(&mut self) -> Result<Cursor> {
        self.cursor(SCAN).await
    }

    pub async fn cursor(&mut self, name: &str) -> Result<Cursor> {
        let sql = "SELECT reached, holder, held_at FROM notice_cursors WHERE name = $1";
        let row = self.tx.first(sql, vec![name.into()]).await?;
        let row = row.ok_or_else(|| {
            Error::Failed(format!(
                "the table `notice_cursors` has lost its row `{name}`"
            ))
        })?;
        Ok(Cursor {
            reached: row.count(0)?,
            holder: row.text(1)?.into(),
            held_at: Time::from_micros(row.int(2)?),
        })
    }

    pub async fn notices_after(&mut self, number: u64, limit: u64) -> Result<Vec<NoticeRow>> {
        let sql =
            format!("SELECT {COLUMNS} FROM notices WHERE number > $1 ORDER BY number LIMIT $2");
        self.tx
            .all(&sql, vec![number.into(), limit.into()])
            .await?
            .iter()
            .map(read_notice)
            .collect()
    }

    pub async fn count_notices_after(&mut self, number: u64) -> Result<u64> {
        let row = self
            .tx
            .first(
                "SELECT count(*) FROM notices WHERE number > $1",
                vec![number.into()],
            )
            .await?;
        row.map_or(Ok(0), |row| row.count(0))
    }

    /// The key and state of the newest notice of all that had not ended by `from`.
    pub async fn states_since(&mut self, from: Time) -> Result<Vec<(String, String)>> {
        let sql = "SELECT key, state FROM notices WHERE is_last = 1 AND until_at >= $1";
        let rows = self.tx.stream(sql, vec![Param::Int(from.micros())]);
        rows.and_then(async |row| Ok((row.text(0)?.into(), row.text(1)?.into())))
            .try_collect()
            .await
    }

    pub async fn last_notices_of(&mut self, keys: Vec<String>) -> Result<Vec<NoticeRow>> {
        let sql = format!("SELECT {COLUMNS} FROM notices WHERE is_last = 1 AND key = ANY(($1))");
        self.tx
            .all(&sql, vec![Param::Texts(keys)])
            .await?
            .iter()
            .map(read_notice)
            .collect()
    }

    /// Of the records after `seq`: the earliest `at` of those about a resource, and whether any has one of these types.
    pub async fn news_after(&mut self, seq: u64, types: &[&str]) -> Result<(Option<Time>, bool)> {
        let sql = "SELECT min(CASE WHEN source <> '' THEN at END), count(CASE WHEN type = ANY(($2)) THEN 1 END) FROM records WHERE seq > $1";
        let types = Param::Texts(types.iter().map(|it| it.to_string()).collect());
        let rows = self.tx.all(sql, vec![seq.into(), types]).await?;
        Ok((
            rows[0].optional_text(0)?.and_then(Time::from_stored),
            rows[0].count(1)? > 0,
        ))
    }
}

impl Ledger {
    /// Migrates the ledger if need be. A cursor that is new starts at the newest notice.
    pub async fn prepare_notices(&self, cursors: &[String]) -> Result<()> {
        self.migrate().await?;
        let mut tx = self.pool.begin_write().await?;
        if !has_tables(&mut tx).await? {
            return Err(Error::Failed("this role has no tables for them; run `askgot init` as the database's owner, and see the grants in docs/operating.md".into()));
        }
        let newest = last_number(&mut tx).await?;
        let rows = Vec::from_iter(
            cursors
                .iter()
                .map(|name| vec![name.as_str().into(), newest.into(), "".into(), 0.into()]),
        );
        tx.with_values(
            "INSERT INTO notice_cursors",
            rows.into_iter(),
            "ON CONFLICT DO NOTHING",
        )
        .await?;
        tx.commit().await
    }

    /// Numbers and keeps what a scan of `size` records found. Gives `None`, having changed nothing, if another scan or an
    /// erasure has come since `from`.
    pub async fn save_notices(
        &self,
        from: &Cursor,
        size: u64,
        notices: Vec<NoticeRow>,
    ) -> Result<Option<Cursor>> {
        let mut tx = self.pool.begin_write().await?;
        let (now, mark) = (Time::now().max(from.held_at + Span::TICK), new_mark());
        let sql = "UPDATE notice_cursors SET reached = $1, holder = $2, held_at = $3 WHERE name = $4 AND holder = $5 RETURNING 1";
        let values = vec![
            size.into(),
            mark.as_str().into(),
            Param::Int(now.micros()),
            SCAN.into(),
            from.holder.as_str().into(),
        ];
        if tx.first(sql, values).await?.is_none() {
            return Ok(None);
        }
        let keys = Param::Texts(notices.iter().map(|it| it.key.clone()).collect());
        tx.run(
            "UPDATE notices SET is_last = 0 WHERE is_last = 1 AND key = ANY(($1))",
            vec![keys],
        )
        .await?;
        let first = now
            .micros()
            .unsigned_abs()
            .max(last_number(&mut tx).await? + 1);
        let rows = (first..).zip(notices).map(|(number, it)| {
            vec![
                number.into(),
                Param::Text(it.key),
                Param::Text(it.state),
                Param::Int(it.until.micros()),
                Param::Text(it.facts),
                Param::Text(it.words),
                1.into(),
            ]
        });
        tx.with_values(
            &format!("INSERT INTO notices ({COLUMNS}, is_last)"),
            rows,
            "",
        )
        .await?;
        tx.commit().await?;
        Ok(Some(Cursor {
            reached: size,
            holder: mark,
            held_at: now,
        }))
    }

    /// Takes or keeps a receiver's cursor, and moves it on to `reached`. Gives its place, unless another replica has
    /// shown life within `lease`.
    pub async fn hold_cursor(
        &self,
        name: &str,
        holder: &str,
        reached: u64,
        lease: Span,
    ) -> Result<Option<u64>> {
        let now = Time::now();
        let mut tx = self.pool.begin_write().await?;
        let sql = "UPDATE notice_cursors SET holder = $2, held_at = $3, reached = CASE WHEN reached < $4 THEN $4 ELSE reached END \
                   WHERE name = $1 AND (holder = $2 OR held_at < $5 OR held_at > $6) RETURNING reached";
        let [now, lapsed, ahead] =
            [now, now - lease, now + lease].map(|it| Param::Int(it.micros()));
        let held = tx
            .first(
                sql,
                vec![
                    name.into(),
                    holder.into(),
                    now,
                    reached.into(),
                    lapsed,
                    ahead,
                ],
            )
            .await?;
        tx.commit().await?;
        held.map(|row| row.count(0)).transpose()
    }

    /// After an erasure: no notice keeps a name or a detail.
    pub async fn forget_notice_words(&self) -> Result<()> {
        let mut tx = self.pool.begin_write().await?;
        if has_tables(&mut tx).await? {
            tx.run(
                "UPDATE notice_cursors SET holder = $1 WHERE name = $2",
                vec![Param::Text(new_mark()), SCAN.into()],
            )
            .await?;
            tx.run("UPDATE notices SET words = '' WHERE words <> ''", vec![])
                .await?;
        }
        tx.commit().await
    }
}
