//! Reads the records that links are made from, as far as a question's changes lead.

use std::collections::{BTreeSet, HashMap};

use futures_util::TryStreamExt;

use super::folding::{BATCH_RECORDS, Judging};
use super::row::link_key;
use super::view::View;
use super::{Query, judge};
use crate::history::{
    Change, Delivered, Evidence, Interpreter, Links, MAX_RELEASE_COMMITS, Subject,
};
use crate::record::types;
use crate::store::Snapshot;
use crate::{Result, sources};

/// The records under each key, where no stored verdicts say.
pub type Index = HashMap<String, Vec<u64>>;

/// Reads all that the links of these changes rest on.
pub async fn look_up(
    judging: &mut Judging<'_>,
    view: Option<&View>,
    changes: &[(&Subject, &Change)],
) -> Result<()> {
    let keys = changes
        .iter()
        .flat_map(|(_, change)| Links::keys_about(change));
    load(judging, view, keys.collect()).await?;
    let mut all = BTreeSet::new();
    for (subject, change) in changes {
        all.extend(judging.context.links.delivery_of(subject, change));
    }
    load_lines(judging, view, all).await
}

/// Reads every release, the commits of those in the query's period, and the commits that wait for one.
pub async fn look_up_releases(
    judging: &mut Judging<'_>,
    view: Option<&View>,
    query: &Query,
) -> Result<()> {
    load(judging, view, vec![Links::ALL_RELEASES.into()]).await?;
    let context = &judging.context;
    let mut all = BTreeSet::new();
    for release in context.links.releases() {
        if query.admits_source(release.source) && query.in_period(release.started().when) {
            all.extend(release.delivered().iter().cloned());
        }
    }
    let ahead = context.links.ahead_of_managers(&context.branches);
    all.extend(ahead.into_iter().map(|(.., delivered)| delivered));
    load_lines(judging, view, all).await
}

/// The records that say something new of a release.
pub async fn release_records(snapshot: &mut Snapshot) -> Result<Vec<u64>> {
    let everything = Query::default();
    let mut judging = Judging::open(snapshot, &everything).await?;
    let view = View::open(&mut judging, &everything).await?;
    load(
        &mut judging,
        view.as_ref(),
        vec![Links::ALL_RELEASES.into()],
    )
    .await?;
    Ok(judging.context.links.telling_records())
}

/// The records that the links in a scope rest on, whatever their time.
pub async fn cited_by_links(snapshot: &mut Snapshot, query: &Query) -> Result<BTreeSet<u64>> {
    let all_time = Query {
        sources: query.sources.clone(),
        namespaces: query.namespaces.clone(),
        at: query.at,
        all: true,
        ..Query::default()
    };
    let (_, context) = judge(snapshot, &all_time, AllRequests, |_, _| {}).await?;
    Ok(context.links.cited())
}

struct AllRequests;

impl super::Consumer for AllRequests {
    fn needs(&self) -> super::Needs {
        super::Needs {
            requests: true,
            ..Default::default()
        }
    }

    fn take(&mut self, _: &crate::history::History) -> Result<()> {
        Ok(())
    }
}

/// Follows each release back along its branch, all in step.
async fn load_lines(
    judging: &mut Judging<'_>,
    view: Option<&View>,
    all: BTreeSet<Delivered>,
) -> Result<()> {
    let mut stretches: BTreeSet<(String, String)> =
        all.into_iter().map(|it| (it.commit, it.since)).collect();
    for _ in 0..MAX_RELEASE_COMMITS {
        stretches.retain(|(next, since)| next != since);
        if stretches.is_empty() {
            break;
        }
        load(
            judging,
            view,
            stretches
                .iter()
                .map(|(next, _)| Links::commit_key(next))
                .collect(),
        )
        .await?;
        let links = &judging.context.links;
        let step = |(commit, since): (String, String)| Some((links.first_parent(&commit)?, since));
        stretches = stretches.into_iter().filter_map(step).collect();
    }
    Ok(())
}

/// Reads the records under these keys, and all that they lead to.
async fn load(judging: &mut Judging<'_>, view: Option<&View>, mut keys: Vec<String>) -> Result<()> {
    loop {
        keys.retain(|key| judging.context.links.looked_up.insert(key.clone()));
        if keys.is_empty() {
            return Ok(());
        }
        let mut seqs = filed_under(judging, view, std::mem::take(&mut keys)).await?;
        seqs.retain(|seq| !judging.context.links.has(*seq));
        for some in seqs.chunks(BATCH_RECORDS) {
            for record in judging.read(some).await? {
                if !judging.context.expired.is_detail(&record) {
                    let sources = sources::ALL.iter().map(|it| *it as &dyn Interpreter);
                    keys.extend(judging.context.links.add(&record, sources));
                }
            }
        }
    }
}

async fn filed_under(
    judging: &mut Judging<'_>,
    view: Option<&View>,
    keys: Vec<String>,
) -> Result<Vec<u64>> {
    if let Some(view) = view {
        let found = view
            .keyed(
                judging.snapshot,
                keys.iter().map(|it| link_key(it)).collect(),
            )
            .await?;
        return Ok(found.into_iter().map(|(_, seq)| seq).collect());
    }
    let mut seqs = Vec::new();
    for key in keys {
        // Finding the marks takes a scan of the ledger, which a question about commits alone is spared.
        let is_of_releases = key.starts_with(Links::ALL_RELEASES);
        let index = match &mut judging.link_indexes[usize::from(is_of_releases)] {
            Some(index) => index,
            none => none.insert(index(judging.snapshot, is_of_releases).await?),
        };
        seqs.extend(index.get(&key).into_iter().flatten());
    }
    Ok(seqs)
}

pub async fn index(snapshot: &mut Snapshot, of_releases: bool) -> Result<Index> {
    let mut index = Index::new();
    let mut file = |keys: Vec<String>, evidence: Evidence| {
        for key in keys {
            index.entry(key).or_default().push(evidence.seq);
        }
    };
    if of_releases {
        let mut records = snapshot.with_marks(&Vec::from_iter(
            sources::ALL.iter().flat_map(|it| it.mark_patterns()),
        ));
        while let Some(record) = records.try_next().await? {
            file(Links::keys_of_mark(&record).into(), Evidence::of(&record));
        }
    } else {
        for record_type in types::OF_REPOSITORIES {
            let mut records = snapshot.ledger_wide_of_type(record_type);
            while let Some(record) = records.try_next().await? {
                file(Links::keys_of(&record), Evidence::of(&record));
            }
        }
    }
    Ok(index)
}
