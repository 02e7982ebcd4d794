//! What judging needs to know beyond a resource's own records.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::coverage::Coverage;
use super::record_faults::RecordFaults;
use super::refreshes::Refreshes;
use super::remarks::Remarks;
use super::{Actor, Change, ClockSkew, Expired, Hearing, Subject, TicketUses};
use super::{Evidence, Links};
use crate::policy::Policies;
use crate::record::repository::Branch;
use crate::record::{Record, Time, types};

/// The ledger-wide records that judging reads in any case. Notes and approvals are added as they are needed.
pub const LEDGER_WIDE_TYPES: [&str; 7] = [
    types::GAP,
    types::RESTORE,
    types::IMPORT,
    types::COLLECTOR,
    types::EXPIRY,
    types::BRANCH,
    types::REFRESH,
];

pub struct Context {
    pub policies: Policies,
    /// If set, everything is judged as it stood at this time.
    pub as_of: Option<Time>,
    /// What freshness is measured to: `as_of`, or else when the last record was written.
    pub now: Time,
    /// Whether to keep each resource's moments, which only some reports show.
    pub with_moments: bool,
    /// Whether to say of each change if it may go ahead.
    pub with_gate: bool,
    /// Empty unless a policy limits what a ticket covers.
    pub ticket_uses: TicketUses,
    /// Whether to test each change's authorisation.
    pub with_controls: bool,
    /// Only a change that was requested or decided on in this time is tested.
    pub tested: RangeInclusive<Time>,

    pub expired: Expired,
    /// The sources that have a record in a namespace that the question admits.
    pub holding: BTreeSet<String>,
    pub(super) ledger_wide_faults: RecordFaults,
    pub remarks: Remarks,
    pub links: Links,
    /// Where each imported branch stood.
    pub branches: Vec<(Evidence, Branch)>,
    pub(super) refreshes: Refreshes,
    pub coverage: Coverage,
    pub clock_skew: ClockSkew,
    hearing: BTreeMap<String, Hearing>,
}

impl Context {
    pub fn new(
        policies: Policies,
        ledger_wide: &[Record],
        last_recorded_at: Time,
        as_of: Option<Time>,
    ) -> Context {
        let mut ledger_wide_faults = RecordFaults::default();
        ledger_wide_faults.add(ledger_wide.iter());
        let branch = |record: &Record| {
            let evidence = Evidence::of(record);
            if !record.is(types::BRANCH) || as_of.is_some_and(|at| evidence.when > at) {
                return None;
            }
            Some((evidence, record.read_body()?))
        };
        Context {
            policies,
            ledger_wide_faults,
            with_controls: true,
            tested: Time::MIN..=Time::MAX,
            holding: BTreeSet::new(),

            expired: Expired::read(ledger_wide),
            as_of,
            now: as_of.unwrap_or(last_recorded_at),
            with_moments: false,
            with_gate: false,
            ticket_uses: TicketUses::default(),
            clock_skew: ClockSkew::default(),
            remarks: Remarks::default(),
            links: Links::default(),
            branches: ledger_wide.iter().filter_map(branch).collect(),
            refreshes: Refreshes::read(ledger_wide, as_of),
            coverage: Coverage::read(ledger_wide),
            hearing: BTreeMap::new(),
        }
    }

    /// Takes notes and approvals. Those that it has already are passed over.
    pub fn add_remarks(&mut self, records: &[Record]) {
        for record in records {
            if !self.expired.is_removed(record) && self.remarks.add(record, self.as_of) {
                self.ledger_wide_faults.add([record].into_iter());
            }
        }
    }

    pub fn is_tested(&self, change: &Change) -> bool {
        [change.request.at, change.request.when]
            .iter()
            .any(|at| self.tested.contains(at))
            || self
                .remarks
                .decisions_on(change)
                .iter()
                .any(|it| self.tested.contains(&it.evidence.at))
    }

    /// `newest` is the source's newest `at` that is not in the future.
    pub fn set_clock(&mut self, source: &str, newest: Time) {
        // A file speaks of all the time that it covers, also where it held nothing to record.
        let heard = self.coverage.heard().filter(|it| it.source == source);
        let newest = heard
            .map(|it| it.until.min(self.now))
            .fold(newest, Time::max);
        let gaps = self
            .coverage
            .gaps(self.as_of)
            .filter(|gap| gap.concerns(source));
        let hearing = Hearing {
            until: self.as_of.unwrap_or(newest).min(newest),
            blind: gaps
                .map(|gap| (gap.from, gap.until.unwrap_or(Time::MAX)))
                .collect(),
        };
        self.hearing.insert(source.into(), hearing);
    }

    pub fn hearing(&self, source: &str) -> Hearing {
        let unheard = || Hearing {
            until: Time::MIN,
            blind: Arc::new([]),
        };
        self.hearing.get(source).cloned().unwrap_or_else(unheard)
    }

    /// How far time has run for a source.
    pub fn clock(&self, source: &str) -> Time {
        self.hearing(source).until
    }

    /// Whether the policy of the time let this actor report; `None` where it leaves that to the source.
    pub fn lets_report(&self, subject: &Subject, seq: u64, actor: &Actor) -> Option<bool> {
        self.policies
            .at(seq)
            .lets_report(&subject.target(), &actor.name)
    }
}
