//! The times at which all the resources of a namespace were read anew.

use std::collections::{BTreeMap, BTreeSet};

use super::{Actor, ActorType, Evidence, Subject};
use crate::record::{Record, Time, body, types};

pub struct Refresh {
    pub evidence: Evidence,
    pub actor: Actor,
    differing: Option<BTreeSet<String>>,
}

impl Refresh {
    /// Whether the resource was held against its configuration, and found to match.
    pub fn confirms(&self, subject: &Subject) -> bool {
        self.differing
            .as_ref()
            .is_some_and(|names| !names.contains(&subject.name))
    }
}

/// By source and namespace, in order of time.
#[derive(Default)]
pub struct Refreshes(BTreeMap<String, BTreeMap<String, Vec<Refresh>>>);

impl Refreshes {
    pub fn read(ledger_wide: &[Record], as_of: Option<Time>) -> Refreshes {
        let mut records: Vec<&Record> = ledger_wide
            .iter()
            .filter(|it| it.is(types::REFRESH))
            .collect();
        records.sort_by_key(|it| (Evidence::of(it).when, it.header.id));
        let mut all = Refreshes::default();
        for record in records {
            let evidence = Evidence::of(record);
            if let Some(body::Refresh {
                source,
                namespace,
                differing,
            }) = record.read_body()
                && as_of.is_none_or(|at| evidence.when <= at)
            {
                let actor = Actor::of(record, |_| ActorType::Unknown);
                all.0
                    .entry(source)
                    .or_default()
                    .entry(namespace)
                    .or_default()
                    .push(Refresh {
                        evidence,
                        actor,
                        differing,
                    });
            }
        }
        all
    }

    pub fn of(&self, subject: &Subject) -> &[Refresh] {
        let found = self
            .0
            .get(&subject.source)
            .and_then(|it| it.get(&subject.namespace));
        found.map_or(&[], Vec::as_slice)
    }
}
