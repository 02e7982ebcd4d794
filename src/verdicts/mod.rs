//! Answers a question: finds the parts of histories that it needs, and has `history` finish them.
//!
//! ```text
//! stored parts ──┬─▶ view ─▶ selection ─▶ reading ──┐
//! newer records ─┴─▶ update ─▶ (keep: saves it)     ├─▶ answer ─▶ consumer
//! all records ─────────────────────────▶ afresh ────┘
//! ```
//!
//! Every way to a part goes through `folding`, so what is stored is what a fresh judging would give. What depends on
//! approvals, notes, other resources and the question's time is never stored, and is added in `answer`.

mod afresh;
mod answer;
mod backlog;
mod check;
mod consumer;
mod context;
mod folding;
mod ids;
mod keep;
mod links;
mod pins;
mod query;
mod reading;
mod row;
mod selection;
mod support;
mod tickets;
mod update;
mod view;

use std::collections::BTreeSet;

use self::answer::Answer;
pub use self::check::check;
pub use self::consumer::{Consumer, Merger, Needs};
pub use self::context::{dated_types, last_heard};
use self::folding::Judging;
pub use self::ids::{KnownIds, unknown_id_warning};
pub use self::keep::{catch_up, purge, update};
pub use self::links::{cited_by_links, release_records};
use self::pins::Pins;
pub use self::query::{Purpose, Query, Trial};
use self::view::View;
use crate::Result;
use crate::history::{Context, Remarks};
use crate::record::{Time, types};
use crate::store::{Scope, Snapshot};

/// Gives the consumer back, with the context in which all was judged. `progress` gets the number of
/// records judged, and the ledger's size.
pub async fn judge<C: Consumer>(
    snapshot: &mut Snapshot,
    query: &Query,
    mut consumer: C,
    mut progress: impl FnMut(u64, u64),
) -> Result<(C, Context)> {
    let needs = consumer.needs();
    let mut judging = Judging::open(snapshot, query).await?;
    let limits_tickets = judging.context.policies.limit_tickets();
    let mut view = None;
    if !needs.afresh && query.may_use_stored() {
        let reach = if limits_tickets {
            &query.widest()
        } else {
            query
        };
        view = View::open(&mut judging, reach).await?;
    }
    if limits_tickets {
        judging.context.ticket_uses =
            tickets::uses(&mut judging, view.as_ref(), query, needs).await?;
    }
    let pins = read_remarks(&mut judging, view.as_ref(), query, needs).await?;
    if needs.releases {
        links::look_up_releases(&mut judging, view.as_ref(), query).await?;
    }
    judging.context.with_controls = true;
    judging.context.tested = needs.tested(query);
    judging.context.with_moments = needs.moments;
    judging.context.with_gate = needs.gate;
    judging.context.holding = pass(
        &mut judging,
        view.as_ref(),
        query,
        &pins,
        &mut consumer,
        &mut progress,
    )
    .await?;
    Ok((consumer, judging.context))
}

/// Reads the approvals and notes that no change will lead to. Gives the requests that the period's approvals name.
async fn read_remarks(
    judging: &mut Judging<'_>,
    view: Option<&View>,
    query: &Query,
    needs: Needs,
) -> Result<Pins> {
    const REMARKS: [&str; 2] = [types::NOTE, types::APPROVAL];
    let Some(view) = view else {
        let all = judging.snapshot.ledger_wide(&Remarks::TYPES).await?;
        judging.add_remarks(&all).await?;
        return Ok(Pins::default());
    };
    view.look_up_remarks(judging, [Remarks::ALWAYS_NEEDED.to_owned()].into_iter())
        .await?;
    if !needs.remarks {
        return Ok(Pins::default());
    }
    let (from, to) = (
        query.from.unwrap_or(Time::MIN),
        query.to.unwrap_or(Time::MAX),
    );
    let mut remarks = judging
        .snapshot
        .ledger_wide_between(&REMARKS, from, to)
        .await?;
    judging.add_remarks(&remarks).await?;
    remarks.retain(|it| it.is(types::APPROVAL) && query.has_period() && needs.decided);
    let keys: Vec<String> = remarks.iter().map(Remarks::key_of).collect();
    Pins::of(judging.snapshot, view, &keys).await
}

/// By namespace and name.
type Names = BTreeSet<(String, String)>;

/// The names that had a record in the query's period, if no others matter.
async fn active_names(
    judging: &mut Judging<'_>,
    view: Option<&View>,
    source: &str,
    query: &Query,
    needs: Needs,
) -> Result<Option<Names>> {
    let needs_quiet_resources =
        needs.troubles || needs.states || needs.current || needs.everything || needs.decided;
    if needs_quiet_resources
        || !query.has_period()
        || !query.names.is_empty()
        || !query.changes.is_empty()
    {
        return Ok(None);
    }
    let (from, to) = (
        query.from.unwrap_or(Time::MIN),
        query.to.unwrap_or(Time::MAX),
    );
    let only_listed = !needs.noise && !query.shows_noise();
    Ok(Some(match view {
        Some(view) => {
            view.active_names(judging.snapshot, source, from, to, only_listed)
                .await?
        }
        None => afresh::active_names(judging, source, from, to).await?,
    }))
}

/// Takes one scope after another. Gives the sources that had one.
async fn pass(
    judging: &mut Judging<'_>,
    view: Option<&View>,
    query: &Query,
    pins: &Pins,
    consumer: &mut dyn Consumer,
    progress: &mut impl FnMut(u64, u64),
) -> Result<BTreeSet<String>> {
    let mut named = Pins::default();
    named.add_changes(judging.snapshot, &query.changes).await?;
    let pins = if query.changes.is_empty() {
        pins
    } else {
        &named
    };
    let (mut holding, mut done) = (BTreeSet::new(), 0);
    for source in judging.snapshot.sources().await? {
        if !query.admits_source(&source) {
            continue;
        }
        let active = active_names(judging, view, &source, query, consumer.needs()).await?;
        for namespace in judging.snapshot.namespaces(&source).await? {
            if !query.admits_namespace(&namespace) {
                continue;
            }
            holding.insert(source.clone());
            let scope = Scope {
                source: source.clone(),
                namespace,
            };
            let names = match &active {
                _ if !query.changes.is_empty() => Some(pins.names(&scope)),
                Some(active) => {
                    let later = active.range((scope.namespace.clone(), String::new())..);
                    Some(
                        later
                            .take_while(|it| it.0 == scope.namespace)
                            .map(|it| it.1.clone())
                            .collect(),
                    )
                }
                None => (!query.names.is_empty()).then(|| query.names.clone()),
            };
            if names.as_ref().is_some_and(Vec::is_empty) {
                continue;
            }
            let mut answer = Answer::new(query, view, consumer);
            answer.only = (!query.changes.is_empty()).then(|| pins.names(&scope));

            let mut parts = match view {
                Some(view) => {
                    let parts =
                        selection::select(judging, view, &scope, names, pins, &mut answer).await?;
                    reading::Parts::Stored(view, parts.into(), query.from.unwrap_or(Time::MIN))
                }
                None => reading::Parts::Afresh(afresh::jobs(judging, &scope, names).await?),
            };
            while let Some(batch) = parts.next(judging, &scope).await? {
                done += batch.iter().map(|it| it.records.len() as u64).sum::<u64>();
                progress(done, judging.snapshot.size());
                answer.take(judging, batch).await?;
            }
            answer.finish(&judging.context)?;
        }
    }
    Ok(holding)
}
