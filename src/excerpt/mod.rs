//! Chooses the earlier records on which a period's verdicts rest, for a compact pack and for `expire all`.
//!
//! No rule could say for certain which those are. So the caller tries a few, compares the [`Fingerprints`] that they give
//! with those of all the records, and widens the choice wherever they differ.

mod fingerprints;

use std::collections::{BTreeMap, BTreeSet};

pub use self::fingerprints::Fingerprints;
use crate::history::{Change, Context, History, Subject, ledger_wide_findings};
use crate::record::Time;
use crate::report::{self, Query, findings};
use crate::store::{Scope, Snapshot};
use crate::verdicts::{Consumer, Needs, judge};
use crate::{Result, sources};

const FEW_CHANGES: usize = 3;
const FEW_RECORDS: usize = 4;

/// The unit that is judged together: all resources of one name in one scope.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name(pub Scope, pub String);

impl Name {
    pub fn of(it: &Subject) -> Name {
        Name(
            Scope {
                source: it.source.clone(),
                namespace: it.namespace.clone(),
            },
            it.name.clone(),
        )
    }
}

/// How much is kept for a name's sake.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, strum::FromRepr)]
enum Depth {
    /// Its last few changes and records.
    #[default]
    Few,
    /// Every change that its fold remembers, and all of what it owns that was an obstacle.
    Remembered,
    LastPart,
    /// All its records, the last parts of the rest of its namespace, and the definitions.
    Name,
    Namespace,
}

#[derive(Default)]
pub struct Excerpt {
    /// For each name that existed when the period began.
    recent: BTreeMap<Name, Past>,
    depths: BTreeMap<Name, Depth>,
    /// The records that the period's rows cite, with their approvals and notes.
    pub cited: BTreeSet<u64>,
    erased: Vec<u64>,
    /// Who stands in those rows.
    pub identities: BTreeSet<String>,
}

#[derive(Default)]
struct Past {
    few: Vec<u64>,
    remembered: Vec<u64>,
    last_part: Vec<u64>,
    explaining: BTreeSet<String>,
}

struct Recent(Time, BTreeMap<Name, Past>);

impl Consumer for Recent {
    fn needs(&self) -> Needs {
        Needs {
            current: true,
            noise: true,
            ..Needs::default()
        }
    }

    fn take(&mut self, history: &History) -> Result<()> {
        if history.state.is_some() && !history.was_gone_before(self.0) {
            let Past {
                few,
                remembered,
                last_part,
                explaining,
            } = self.1.entry(Name::of(&history.subject)).or_default();
            explaining.extend(history.explaining_names().cloned());
            few.extend(history.remembered.iter().rev().take(FEW_CHANGES).flatten());
            few.extend(history.last_records.iter().rev().take(FEW_RECORDS));
            few.extend(&history.in_mind);
            few.extend(
                history
                    .state
                    .iter()
                    .flat_map(|it| &it.observed)
                    .map(|(status, _)| status.seq),
            );
            remembered.extend(history.remembered.iter().flatten());
            last_part.extend(&history.last_records);
        }
        Ok(())
    }
}

/// Gathers what the rows of a period cite.
pub struct Cited {
    query: Query,
    pub records: BTreeSet<u64>,
    /// Approvals and notes that have lost a part. Any change may be judged by their absence, but not by what is left.
    pub erased: Vec<u64>,
    identities: BTreeSet<String>,
    tickets: BTreeSet<String>,
}

impl Cited {
    pub async fn by(snapshot: &mut Snapshot, query: &Query) -> Result<Cited> {
        let (cited, context) = judge(snapshot, query, Cited::new(query), |_, _| {}).await?;
        Ok(cited.finish(&context))
    }

    fn new(query: &Query) -> Cited {
        Cited {
            query: query.clone(),
            records: BTreeSet::new(),
            erased: Vec::new(),
            identities: BTreeSet::new(),
            tickets: BTreeSet::new(),
        }
    }

    fn finish(mut self, context: &Context) -> Cited {
        for ticket in &self.tickets {
            // Which of a standing ticket's decisions bear on a change depends on all the others.
            self.records.extend(context.remarks.on_ticket(ticket));
            self.records.extend(
                context
                    .ticket_uses
                    .first(ticket)
                    .into_iter()
                    .flat_map(|(.., records)| records),
            );
        }
        for (subject, finding) in ledger_wide_findings(context) {
            if findings::is_of_period(&finding, &self.query)
                && (subject.source.is_empty() || self.query.admits_source(&subject.source))
            {
                self.records
                    .extend(finding.notes.iter().map(|it| it.evidence.seq));
            }
        }
        self.records.extend(context.links.cited());
        self.erased.clone_from(&context.remarks.erased);
        self
    }

    fn add(&mut self, change: &Change) {
        let decisions = &change.authorisation.decisions;
        self.records.extend(change.records().map(|it| it.seq));
        self.records
            .extend(decisions.iter().map(|it| it.evidence.seq));
        self.records
            .extend(change.notes.iter().map(|it| it.evidence.seq));
        let approvers = decisions.iter().map(|it| &it.approver.name);
        let reporter = change.status.iter().map(|(_, reporter)| reporter);
        self.identities.extend(
            change
                .author_names()
                .chain([&change.author.session])
                .chain(
                    change
                        .link
                        .contributions
                        .iter()
                        .flat_map(|it| &it.contributors),
                )
                .chain(approvers)
                .chain(reporter)
                .cloned(),
        );
        self.tickets.insert(change.justification.ticket.clone());
    }
}

impl Consumer for Cited {
    fn needs(&self) -> Needs {
        Needs {
            troubles: true,
            remarks: true,
            decided: true,
            ..Needs::default()
        }
    }

    fn take(&mut self, history: &History) -> Result<()> {
        let mut concerned = BTreeSet::new();
        for finding in history
            .findings
            .iter()
            .filter(|it| findings::is_of_period(it, &self.query))
        {
            self.records.insert(finding.seq);
            self.records
                .extend(finding.notes.iter().map(|it| it.evidence.seq));
            self.identities.insert(finding.actor.clone());
            concerned.insert(&finding.change_id);
        }
        for change in &history.changes {
            if fingerprints::is_of_period(change, &self.query) || concerned.contains(&change.id) {
                self.add(change);
            }
        }
        Ok(())
    }
}

impl Excerpt {
    /// `query` has the scope, and a period with a start. Also gives what `Fingerprints::of_period` would.
    pub async fn new(snapshot: &mut Snapshot, query: &Query) -> Result<(Excerpt, Fingerprints)> {
        let both = (Cited::new(query), Fingerprints::new(query, true));
        let ((cited, fingerprints), context) = judge(snapshot, query, both, |_, _| {}).await?;
        let fingerprints = fingerprints.with_first_uses(&context);
        let Cited {
            records,
            erased,
            identities,
            ..
        } = cited.finish(&context);

        let from = query.from.unwrap_or(Time::MIN);
        let then = report::just_before(from, query, snapshot);
        let both = (Recent(from, BTreeMap::new()), fingerprints.of_states());
        let ((Recent(_, recent), fingerprints), _) =
            judge(snapshot, &then, both, |_, _| {}).await?;
        let excerpt = Excerpt {
            recent,
            depths: BTreeMap::new(),
            cited: records,
            erased,
            identities,
        };
        Ok((
            excerpt,
            fingerprints.with_states_before(snapshot, query.to).await?,
        ))
    }

    /// The records to keep. Some may be of the period, or of another scope.
    pub async fn records(&self, snapshot: &mut Snapshot) -> Result<BTreeSet<u64>> {
        let mut kept = self.cited.clone();
        kept.extend(&self.erased);
        let mut deepest: BTreeMap<&Scope, Depth> = BTreeMap::new();
        for (Name(scope, name), &depth) in &self.depths {
            deepest
                .entry(scope)
                .and_modify(|it| *it = depth.max(*it))
                .or_insert(depth);
            if depth == Depth::Name {
                kept.extend(
                    snapshot
                        .names(scope, Some(vec![name.clone()]))
                        .await?
                        .into_iter()
                        .flat_map(|it| it.seqs),
                );
            }
        }
        for (name, past) in &self.recent {
            let of_scope = (deepest.get(&name.0) >= Some(&Depth::Name)).then_some(Depth::LastPart);
            let depth = self
                .depths
                .get(name)
                .copied()
                .max(of_scope)
                .unwrap_or_default();
            kept.extend(&past.few);
            if depth >= Depth::Remembered {
                kept.extend(&past.remembered);
                kept.extend(with_owners(snapshot, name, &past.explaining).await?);
            }
            if depth >= Depth::LastPart {
                kept.extend(&past.last_part);
            }
        }
        for (scope, depth) in deepest {
            if depth == Depth::Namespace {
                kept.extend(
                    snapshot
                        .names(scope, None)
                        .await?
                        .into_iter()
                        .flat_map(|it| it.seqs),
                );
            }
            if depth >= Depth::Name {
                kept.extend(definitions(snapshot, scope).await?);
            }
        }
        Ok(kept)
    }

    /// Keeps more for these names. False if that cannot help.
    pub fn widen(&mut self, names: Vec<Name>) -> bool {
        for name in names {
            let depth = self.depths.entry(name).or_default();
            match Depth::from_repr(*depth as usize + 1) {
                Some(deeper) => *depth = deeper,
                None => return false,
            }
        }
        true
    }
}

/// The records of these names, and of all between them and their owner `top`.
async fn with_owners(
    snapshot: &mut Snapshot,
    Name(scope, top): &Name,
    names: &BTreeSet<String>,
) -> Result<Vec<u64>> {
    let (mut seen, mut seqs) = (BTreeSet::from([top.clone()]), Vec::new());
    let mut next: Vec<String> = names.iter().filter(|it| *it != top).cloned().collect();
    while !next.is_empty() {
        for named in snapshot
            .names(scope, Some(std::mem::take(&mut next)))
            .await?
        {
            seqs.extend(named.seqs);
            if !named.owner.is_empty() && seen.insert(named.owner.clone()) {
                next.push(named.owner);
            }
        }
    }
    Ok(seqs)
}

/// The records in no namespace that bear on a scope.
async fn definitions(snapshot: &mut Snapshot, scope: &Scope) -> Result<Vec<u64>> {
    let everywhere = Scope {
        source: scope.source.clone(),
        namespace: String::new(),
    };
    let mut found = Vec::new();
    for named in snapshot.names(&everywhere, None).await? {
        let is_definition = match snapshot.by_seq(&named.seqs[..1]).await?.pop() {
            Some(record) => sources::ALL
                .iter()
                .any(|it| it.is_definition(&record.header.resource)),
            None => false,
        };
        if is_definition || named.name == scope.namespace {
            found.extend(named.seqs);
        }
    }
    Ok(found)
}
