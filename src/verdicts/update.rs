//! Folds again the parts that a backlog has undone.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;

use super::Query;
use super::backlog::{Backlog, Touch};
use super::folding::{Folding, Job, Judging};
use super::row::{self, Listed};
use crate::Result;
use crate::history::RULES_VERSION;
use crate::store::{PartRow, Scope, VerdictHead, VerdictUpdate};

/// Raise the last two digits whenever a part is written differently, or folds differently under the same rules version.
pub const VERSION: u32 = RULES_VERSION * 100 + 3;
/// How many names' earlier parts are in memory at once.
const NAMES_AT_ONCE: usize = 64;

/// Whether stored verdicts can be built on. They cannot if they are another release's or another chain's.
pub async fn is_usable(judging: &mut Judging<'_>, head: &VerdictHead) -> Result<bool> {
    Ok(head.version == VERSION
        && judging
            .snapshot
            .leaves(head.size.saturating_sub(1)..head.size)
            .await?
            == [head.last_hash])
}

/// What takes the stored verdicts from `head` to `size` records, within `reach`.
pub async fn compute(
    judging: &mut Judging<'_>,
    head: Option<&VerdictHead>,
    size: u64,
    reach: &Query,
) -> Result<VerdictUpdate> {
    let backlog = Backlog::read(judging, head, size, reach).await?;
    let mut update = VerdictUpdate {
        keys: backlog.keys,
        unkeyed: backlog.unkeyed,
        ..VerdictUpdate::default()
    };
    for (scope, names) in backlog.touched {
        let mut names = Vec::from_iter(names);
        names.sort_by_key(|(_, touch)| touch.from);
        while !names.is_empty() {
            let some = names.split_off(names.len().saturating_sub(NAMES_AT_ONCE));
            let mut folding = Folding::new(jobs(judging, &scope, some, &mut update.removed).await?);
            while let Some(parts) = folding.next(judging, &scope).await? {
                let (context, builders) = (&judging.context, &judging.builders);
                let write = |(name, part)| row::write(context, builders, &scope, name, &part);
                for (row, keys) in parts.into_par_iter().map(write).collect::<Vec<_>>() {
                    update.added.push(row);
                    update.keys.extend(keys);
                }
            }
        }
    }
    update.keys.sort_unstable();
    update.keys.dedup();
    Ok(update)
}

/// `names` are in order of time. Adds the ids of the parts that are undone to `removed`.
async fn jobs(
    judging: &mut Judging<'_>,
    scope: &Scope,
    names: Vec<(String, Touch)>,
    removed: &mut Vec<u64>,
) -> Result<Vec<Job>> {
    let earliest = names[0].1.from;
    let mut touches: BTreeMap<String, Touch> = names.into_iter().collect();
    let mut undone = Listed::all(
        judging
            .snapshot
            .parts_undone(scope, touches.keys().cloned().collect(), earliest)
            .await?,
    )?;
    undone.retain(|it| it.extent.is_last || it.extent.records.seen_until >= touches[&it.name].from);
    undone.sort_by_key(|it| it.extent.number);
    removed.extend(undone.iter().map(|it| it.id));
    undone.retain(|it| {
        judging
            .context
            .as_of
            .is_none_or(|at| it.extent.records.first_at <= at)
    });

    let mut previous: HashMap<&str, Option<u64>> = HashMap::new();
    for part in &undone {
        previous.entry(&part.name).or_insert(part.extent.previous);
    }
    for some in undone.chunks(4 * NAMES_AT_ONCE) {
        let ids: Vec<u64> = some.iter().map(|it| it.id).collect();
        for row in judging.snapshot.read_parts(&ids).await? {
            let touch = touches.get_mut(&row.name).ok_or_else(PartRow::edited)?;
            touch.new_records.extend(row::records(&row)?.0);
        }
    }
    let ids: Vec<u64> = previous.into_values().flatten().collect();
    let rows = judging.snapshot.read_parts(&ids).await?;
    let read = rows
        .into_par_iter()
        .map(|it| Ok((it.name.clone(), row::read(&it)?)));
    let mut previous: HashMap<_, _> = read.collect::<Result<_>>()?;
    let job = |(name, touch): (String, Touch)| Job {
        previous: previous.remove(&name),
        name,
        seqs: touch.new_records,
        is_end: true,
    };
    Ok(touches.into_iter().map(job).collect())
}
