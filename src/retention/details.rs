//! Chooses the statuses whose content can go with every verdict staying as it is.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use crate::Result;
use crate::erase::require_untouched;
use crate::excerpt::{Fingerprints, Name};
use crate::history::{History, Moment, Outcome, Subject};
use crate::record::body::Expiry;
use crate::record::{Ranges, Time};
use crate::store::Snapshot;
use crate::verdicts::{Consumer, Needs, Purpose, Query, Trial, judge, release_records};

/// For each name, what to try: every status that left the state as it was, and failing that those that only repeat.
type Candidates = BTreeMap<Name, [Vec<u64>; 2]>;

struct Survey {
    before: Time,
    fingerprints: Fingerprints,
    candidates: Candidates,
    /// The records that something rests on.
    cited: BTreeSet<u64>,
    /// The moments of each unfinished resource's last record.
    last: HashMap<Subject, Vec<Moment>>,
}

fn says_the_same(a: &Moment, b: &Moment) -> bool {
    (&a.field, &a.requested, &a.observed, &a.remark, &a.author)
        == (&b.field, &b.requested, &b.observed, &b.remark, &b.author)
}

impl Consumer for Survey {
    fn needs(&self) -> Needs {
        Needs {
            moments: true,
            ..self.fingerprints.needs()
        }
    }

    fn take(&mut self, history: &History) -> Result<()> {
        self.fingerprints.take(history)?;
        self.cited.extend(
            history
                .changes
                .iter()
                .flat_map(|it| it.records())
                .map(|it| it.seq),
        );
        self.cited.extend(
            history
                .findings
                .iter()
                .chain(&history.losses)
                .map(|it| it.seq),
        );
        self.cited.extend(
            history
                .state
                .iter()
                .flat_map(|it| &it.observed)
                .map(|(status, _)| status.seq),
        );

        self.cited.extend(&history.in_mind);

        let earlier = self.last.remove(&history.subject).unwrap_or_default();
        let mut last = earlier.as_slice();
        let [uneventful, repeats] = self
            .candidates
            .entry(Name::of(&history.subject))
            .or_default();
        for moments in history
            .moments
            .chunk_by(|a, b| a.evidence.seq == b.evidence.seq)
        {
            let (seq, is_old) = (
                moments[0].evidence.seq,
                moments[0].evidence.at < self.before,
            );
            let state = last.last().map(|it| it.state);
            if moments
                .iter()
                .any(|it| it.is_request || Some(it.state) != state)
            {
                self.cited.insert(seq);
            } else if is_old && state != Some(Outcome::Unverified) {
                uneventful.push(seq);
                if moments.len() == last.len()
                    && moments.iter().zip(last).all(|(a, b)| says_the_same(a, b))
                {
                    repeats.push(seq);
                }
            }
            last = moments;
        }
        if !history.is_last {
            self.last.insert(history.subject.clone(), last.to_vec());
        }
        Ok(())
    }
}

pub async fn choose(
    snapshot: &mut Snapshot,
    expiry: &Expiry,
    mut progress: impl FnMut(u64, u64),
) -> Result<Ranges> {
    let mut scopes = Vec::new();
    for source in snapshot.sources().await? {
        let namespaces = snapshot.namespaces(&source).await?;
        scopes.extend(
            namespaces
                .into_iter()
                .map(|namespace| (source.clone(), namespace)),
        );
    }
    // A status that changes no verdict of its own resource may still tell of a release.
    let of_releases = BTreeSet::from_iter(release_records(snapshot).await?);
    let mut chosen = Vec::new();
    for (done, (source, namespace)) in (0..).zip(&scopes) {
        progress(done, scopes.len() as u64);
        let query = Query {
            sources: vec![source.clone()],
            namespaces: vec![namespace.clone()],
            all: true,
            ..Query::default()
        };
        chosen.extend(
            choose_in(snapshot, expiry, query, &of_releases)
                .await?
                .pairs(),
        );
    }
    Ok(Ranges::of(&chosen))
}

async fn choose_in(
    snapshot: &mut Snapshot,
    expiry: &Expiry,
    mut query: Query,
    spared: &BTreeSet<u64>,
) -> Result<Ranges> {
    let trial = |records| {
        Purpose::Trial(Arc::new(Trial {
            expiry: expiry.clone(),
            records,
        }))
    };
    query.purpose = trial(Ranges::default());
    let fingerprints = Fingerprints::new(&query, false);
    let survey = Survey {
        before: expiry.before,
        fingerprints,
        candidates: Candidates::new(),
        cited: BTreeSet::new(),
        last: HashMap::new(),
    };
    let (
        Survey {
            fingerprints,
            mut candidates,
            cited,
            ..
        },
        _,
    ) = judge(snapshot, &query, survey, |_, _| {}).await?;
    candidates.retain(|Name(scope, name), _| !expiry.spares(&scope.source, &scope.namespace, name));
    loop {
        let next = candidates.values().flat_map(|[next, _]| next);
        let records: Ranges = next
            .copied()
            .filter(|seq| !cited.contains(seq) && !spared.contains(seq))
            .collect();
        if records.is_empty() {
            return Ok(records);
        }
        query.purpose = trial(records.clone());
        let (tried, _) = judge(
            snapshot,
            &query,
            Fingerprints::new(&query, false),
            |_, _| {},
        )
        .await?;
        let mut differing = fingerprints.differing(&tried);
        if differing.is_empty() {
            for seqs in Vec::from_iter(records.iter()).chunks(1000) {
                snapshot
                    .by_seq(seqs)
                    .await?
                    .iter()
                    .try_for_each(require_untouched)?;
            }
            return Ok(records);
        }
        differing.retain(|name| {
            candidates
                .get(name)
                .is_some_and(|[next, _]| !next.is_empty())
        });
        // What still differs with all its own records rests on another resource's.
        if differing.is_empty() {
            differing = candidates.keys().cloned().collect();
        }
        for name in differing {
            let [next, after] = candidates.entry(name).or_default();
            *next = std::mem::take(after);
        }
    }
}
