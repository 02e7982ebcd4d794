//! Holds the stored verdicts against a fresh judging, for whoever lacks the key that seals them.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::folding::Judging;

use super::view::View;
use super::{Query, afresh, row};
use crate::Result;
use crate::history::Remarks;

use crate::store::{PartFilter, PartRow, Scope, Snapshot};

/// Fails unless every stored part that a question could use is what the records give. False if none is in use.
pub async fn check(snapshot: &mut Snapshot, mut progress: impl FnMut(u64, u64)) -> Result<bool> {
    let everything = Query::default();
    let mut judging = Judging::open(snapshot, &everything).await?;
    let Some(view) = View::open(&mut judging, &everything).await? else {
        return Ok(false);
    };
    let mut done = 0;
    for source in judging.snapshot.sources().await? {
        for namespace in judging.snapshot.namespaces(&source).await? {
            let scope = Scope {
                source: source.clone(),
                namespace,
            };
            done += check_scope(&mut judging, &view, &scope).await?;
            progress(done, judging.snapshot.size());
        }
    }
    let mut remarks = judging.snapshot.ledger_wide(&Remarks::TYPES).await?;
    judging.learn_expiries(&remarks).await?;
    remarks.retain(|it| Remarks::is_remark(it) && !judging.context.expired.is_removed(it));
    let mut keys: Vec<(i64, u64)> = remarks
        .iter()
        .map(|it| (row::remark_key(&Remarks::key_of(it)), it.header.seq))
        .collect();
    for (key, seqs) in super::links::index(judging.snapshot, false).await? {
        keys.extend(seqs.into_iter().map(|seq| (row::link_key(&key), seq)));
    }
    check_keys(judging.snapshot, &view, keys)
        .await
        .map(|()| true)
}

/// Gives the number of records judged.
async fn check_scope(judging: &mut Judging<'_>, view: &View, scope: &Scope) -> Result<u64> {
    let listed = view
        .parts(judging.snapshot, scope, &PartFilter::default())
        .await?;
    let (mut parts, mut records) = (0, 0);
    let mut folding = afresh::jobs(judging, scope, None).await?;
    while let Some(batch) = folding.next(judging, scope).await? {
        parts += batch.len();
        records += batch
            .iter()
            .map(|(_, it)| it.part.records.len() as u64)
            .sum::<u64>();
        let (context, builders) = (&judging.context, &judging.builders);
        let write = |(name, new)| row::write(context, builders, scope, name, &new);
        let (fresh, keys): (Vec<PartRow>, Vec<_>) = batch.into_par_iter().map(write).unzip();
        let stored = view
            .read(
                judging.snapshot,
                fresh.iter().map(|it| it.id).collect::<Vec<_>>(),
            )
            .await?;
        if !fresh
            .into_par_iter()
            .all(|it| row::agrees(&stored[&it.id], it))
        {
            return Err(PartRow::edited());
        }
        check_keys(judging.snapshot, view, keys.concat()).await?;
    }
    if parts == listed.len() {
        Ok(records)
    } else {
        Err(PartRow::edited())
    }
}

/// A key too many only has a record looked at in vain.
async fn check_keys(snapshot: &mut Snapshot, view: &View, keys: Vec<(i64, u64)>) -> Result<()> {
    let stored: BTreeSet<(i64, u64)> = view
        .keyed(snapshot, keys.iter().map(|(key, _)| *key).collect())
        .await?
        .into_iter()
        .collect();
    if keys.iter().all(|it| stored.contains(it)) {
        Ok(())
    } else {
        Err(PartRow::edited())
    }
}
