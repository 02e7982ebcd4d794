//! The queries by which reports find resources. Each is answered from an index.

use futures_util::TryStreamExt;

use super::Snapshot;
use super::engine::Param;
use super::period::UNNAMED;
use crate::Result;
use crate::history::MarkPattern;
use crate::record::{Record, Time};
use crate::text::joined;
use futures_util::Stream;

/// A source and a namespace: the most that judging one resource reads.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Scope {
    pub source: String,
    pub namespace: String,
}

/// The records of a scope that have one name and one owner.
pub struct Named {
    pub name: String,
    pub owner: String,
    pub seqs: Vec<u64>,
}

impl Scope {
    pub(super) fn params(&self, more: impl IntoIterator<Item = Param>) -> Vec<Param> {
        [self.source.as_str().into(), self.namespace.as_str().into()]
            .into_iter()
            .chain(more)
            .collect()
    }
}

impl Snapshot {
    /// The distinct values of a column, by one jump in an index each.
    async fn distinct(
        &mut self,
        column: &str,
        within: &str,
        params: Vec<Param>,
    ) -> Result<Vec<String>> {
        let sql = format!(
            "WITH RECURSIVE found(value) AS (SELECT min({column}) FROM records WHERE {within} UNION ALL \
             SELECT (SELECT min({column}) FROM records WHERE {within} AND {column} > value) FROM found WHERE value IS NOT NULL) \
             SELECT value FROM found WHERE value IS NOT NULL"
        );
        self.tx
            .all(&sql, params)
            .await?
            .iter()
            .map(|row| Ok(row.text(0)?.to_owned()))
            .collect()
    }

    async fn first_time(&mut self, sql: &str, params: Vec<Param>) -> Result<Option<Time>> {
        let row = self.tx.first(sql, params).await?;
        row.map_or(Ok(None), |row| Ok(Time::from_stored(row.text(0)?)))
    }

    pub async fn sources(&mut self) -> Result<Vec<String>> {
        let mut sources = self.distinct("source", "1 = 1", vec![]).await?;
        sources.retain(|source| !source.is_empty());
        Ok(sources)
    }

    pub async fn namespaces(&mut self, source: &str) -> Result<Vec<String>> {
        self.distinct("namespace", "source = $1", vec![source.into()])
            .await
    }

    /// Whether any record lies within a hold's reach and has its name.
    pub async fn has_named(
        &mut self,
        reach: &crate::record::body::Reach,
        name: &str,
    ) -> Result<bool> {
        let sql =
            "SELECT at FROM records WHERE source = $1 AND namespace = $2 AND name = $3 LIMIT 1";
        for source in self.sources().await? {
            for namespace in self.namespaces(&source).await? {
                let params = vec![
                    source.as_str().into(),
                    namespace.as_str().into(),
                    name.into(),
                ];
                if reach.covers(&source, &namespace, name)
                    && self.first_time(sql, params).await?.is_some()
                {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// How far a source has given evidence: its newest `at` that is not after `limit`.
    pub async fn source_clock(
        &mut self,
        source: &str,
        types: &[&str],
        limit: Time,
    ) -> Result<Option<Time>> {
        let timed = format!("'{}'", types.join("', '"));
        let sql = format!(
            "SELECT at FROM records WHERE source = $1 AND at <= $2 AND type IN ({timed}) AND seq + 0 <= $3 ORDER BY at DESC LIMIT 1"
        );
        let params = vec![source.into(), limit.into(), self.size().into()];
        self.first_time(&sql, params).await
    }

    /// The `at` of the record that lies so many records of a source before a time, if there is one.
    pub async fn time_back(
        &mut self,
        source: &str,
        before: Time,
        records: u64,
    ) -> Result<Option<Time>> {
        let sql = "SELECT at FROM records WHERE source = $1 AND at < $2 ORDER BY at DESC LIMIT 1 OFFSET $3";
        let params = vec![source.into(), before.into(), records.into()];
        self.first_time(sql, params).await
    }

    /// The newest heartbeat, not after `limit`, of the collector that started at this time.
    pub async fn collector_clock(
        &mut self,
        source: &str,
        started: Time,
        limit: Time,
    ) -> Result<Option<Time>> {
        let sql = "SELECT at FROM records WHERE source = $1 AND at >= $2 AND at <= $3 AND type = 'heartbeat' \
                   AND uid = $2 AND seq + 0 <= $4 ORDER BY at DESC LIMIT 1";
        let params = vec![
            source.into(),
            started.into(),
            limit.into(),
            self.size().into(),
        ];
        self.first_time(sql, params).await
    }

    /// Every name in the scope, or only those among `names`. Heartbeats, of which a year has a million, are left out.
    pub async fn names(&mut self, scope: &Scope, names: Option<Vec<String>>) -> Result<Vec<Named>> {
        let only = if names.is_some() {
            "AND name = ANY(($3))"
        } else {
            ""
        };
        let sql = format!(
            "SELECT name, owner, string_agg(CAST(seq AS TEXT), ',') FROM records WHERE source = $1 AND namespace = $2 {only} \
             AND (name <> '' OR type <> 'heartbeat') GROUP BY name, owner"
        );
        let rows = self.tx.stream(&sql, scope.params(names.map(Param::Texts)));
        rows.and_then(async |row| {
            Ok(Named {
                name: row.text(0)?.into(),
                owner: row.text(1)?.into(),
                seqs: row.text(2)?.split(',').flat_map(str::parse).collect(),
            })
        })
        .try_collect()
        .await
    }

    pub async fn names_owned_by(
        &mut self,
        scope: &Scope,
        owners: Vec<String>,
    ) -> Result<Vec<String>> {
        let sql = "SELECT name FROM records WHERE source = $1 AND namespace = $2 AND owner <> '' AND owner = ANY(($3)) GROUP BY owner, name";
        let rows = self
            .tx
            .all(sql, scope.params([Param::Texts(owners)]))
            .await?;
        rows.iter().map(|row| Ok(row.text(0)?.to_owned())).collect()
    }

    /// The records of a scope that name no resource, and are dated in a period.
    pub async fn unnamed_between(
        &mut self,
        scope: &Scope,
        from: Time,
        to: Time,
        limit: u64,
    ) -> Result<Vec<Record>> {
        let condition =
            format!("source = $2 AND namespace = $3 AND at >= $4 AND at <= $5 AND {UNNAMED}");
        self.matching(
            &condition,
            "LIMIT $6",
            scope.params([from.into(), to.into(), limit.into()]),
        )
        .try_collect()
        .await
    }

    /// The least `seq` of the records that are dated from a time on, among resources' records, approvals and notes.
    pub async fn first_dated_from(&mut self, time: Time) -> Result<Option<u64>> {
        let mut first = None;
        for source in self.sources().await?.into_iter().chain([String::new()]) {
            let sql = "SELECT seq + 0 FROM records WHERE source = $1 AND at >= $2 \
            AND ($1 <> '' OR type IN ('approval', 'note')) ORDER BY seq + 0 LIMIT 1";
            if let Some(row) = self
                .tx
                .first(sql, vec![source.as_str().into(), time.into()])
                .await?
            {
                first = Some(row.count(0)?.min(first.unwrap_or(u64::MAX)));
            }
        }
        Ok(first)
    }

    /// The newest record of one of these types in a source, of those dated before a time.
    pub async fn newest_before(
        &mut self,
        source: &str,
        types: &[&str],
        time: Time,
    ) -> Result<Option<Record>> {
        let condition = format!(
            "source = $2 AND at < $3 AND type IN ('{}')",
            types.join("', '")
        );
        let found = self.matching(
            &condition,
            "ORDER BY at DESC LIMIT 1",
            vec![source.into(), time.into()],
        );
        Ok(found.try_collect::<Vec<_>>().await?.pop())
    }

    /// The records that may tell of a release. No index finds these, so the whole ledger is scanned.
    pub fn with_marks(
        &mut self,
        patterns: &[&MarkPattern],
    ) -> impl Stream<Item = Result<Record>> + use<'_> {
        let condition = |it: &MarkPattern| {
            let (types, group, prefix) = (it.types.join("', '"), it.group, it.name_prefix);
            format!(
                "api_group = '{group}' AND substr(name, 1, {}) = '{prefix}' AND type IN ('{types}')",
                prefix.len()
            )
        };
        self.matching(
            &format!(
                "({})",
                joined(patterns.iter().map(|it| condition(it)), " OR ")
            ),
            "",
            vec![],
        )
    }

    pub fn ledger_wide_of_type(
        &mut self,
        record_type: &str,
    ) -> impl Stream<Item = Result<Record>> + use<'_> {
        self.matching("source = '' AND type = $2", "", vec![record_type.into()])
    }

    /// In no particular order, and without heartbeats.
    pub async fn records_named(
        &mut self,
        scope: &Scope,
        names: Vec<String>,
    ) -> Result<Vec<Record>> {
        let condition =
            "source = $2 AND namespace = $3 AND name = ANY(($4)) AND type <> 'heartbeat'";
        self.matching(condition, "", scope.params([Param::Texts(names)]))
            .try_collect()
            .await
    }
}
