//! The printable cover: what a pack is, what it counts, and which controls it supports.

use std::collections::BTreeMap;

use askama::Template;

use super::description::Description;
use super::sample::Sampled;
use super::scope::RecordCounts;
use super::tables::WrittenTable;
use super::wording::describe;

use crate::chain::{SignedCheckpoint, Timestamp};

use crate::external_sort::Row;
use crate::policy::Policy;
use crate::reconcile::Reconciliation;
use crate::record::{Ranges, Record, Time, body, types};
use crate::report::{Layout, Query, Report};
use crate::text::{joined, words};

/// Each framework's controls, and the evidence that supports them.
const CONTROLS: [(&[&str], &str); 4] = [
    (
        &[
            "SOC 2 CC8.1",
            "ISO 27001:2022 A.8.32",
            "PCI DSS v4 6.5.1",
            "NIST 800-53 CM-3",
            "SOX 404, IT general controls: program changes",
        ],
        "Change management. The changes are the population: each with its author, ticket, approval, tests, edits and outcome.",
    ),
    (
        &["SOC 2 CC7.1", "ISO 27001:2022 A.8.9"],
        "Configuration is monitored. State and history set requested beside observed, and findings list the departures.",
    ),
    (
        &[
            "ISO 27001:2022 A.8.15",
            "PCI DSS v4 10.2.2",
            "NIST 800-53 AU-3",
        ],
        "What logs hold. Each record says who, what, when, on which resource, and with what result. \
         Coverage says when evidence is missing.",
    ),
    (
        &[
            "ISO 27001:2022 A.8.15",
            "PCI DSS v4 10.3",
            "NIST 800-53 AU-9",
        ],
        "Logs are protected. The records are chained and signed, so that an alteration shows.",
    ),
];

/// Whether a control is of the framework, however a policy spells that: `SOC2`, `iso-27001` or `PCI`.
fn is_of_framework(control: &str, framework: &str) -> bool {
    let framework = words(framework).concat();
    !framework.is_empty() && words(control).concat().starts_with(&framework)
}

#[derive(Template)]
#[template(path = "pack/cover.html")]
pub struct Cover<'a> {
    pub description: &'a Description,
    pub query: &'a Query,
    pub cautions: &'a [String],
    pub reconciled: Vec<(&'a Record, Reconciliation)>,
    /// The one in force.
    pub policy: &'a Policy,
    pub tally: &'a RecordCounts,
    pub tables: &'a [WrittenTable],
    pub books: Vec<String>,
    pub counts: RowCounts,
    pub sampled: Vec<Sampled>,
    pub timestamps: Vec<Timestamp>,
    pub checkpoint: &'a SignedCheckpoint,
    pub last_recorded_at: Time,
    pub control: Vec<Record>,
}

/// How many rows have each value of the columns that the cover sums up.
#[derive(Default)]
pub struct RowCounts {
    outcomes: BTreeMap<String, u64>,
    authorisations: BTreeMap<String, u64>,
    findings: BTreeMap<String, u64>,
    tested: BTreeMap<String, u64>,
    exceptions: BTreeMap<String, u64>,
}

impl RowCounts {
    pub fn add(&mut self, report: Report, layout: &Layout, row: &Row) {
        let count = |counts: &mut BTreeMap<String, u64>, column: &str| {
            let word = match layout.cell(row, column) {
                "" => "not tested",
                word => word,
            };
            *counts.entry(word.into()).or_default() += 1;
        };
        if report == Report::Changes {
            count(&mut self.outcomes, "outcome");
            count(&mut self.authorisations, "authorisation");
            count(&mut self.tested, "test_tested");
        } else if report == Report::Findings {
            count(&mut self.findings, "finding");
            count(&mut self.exceptions, "exception");
        }
    }
}

/// A control record, in words.
struct ControlEntry {
    seq: u64,
    at: String,
    by: String,
    text: String,
}

impl ControlEntry {
    fn of(record: &Record, text: String) -> ControlEntry {
        ControlEntry {
            seq: record.header.seq,
            at: record.header.recorded_at.plain(),
            by: record
                .read_author()
                .map_or("(withheld)".into(), |it| it.name),
            text,
        }
    }
}

impl Cover<'_> {
    /// The controls of the policy's frameworks, or of all if it names none.
    fn controls(&self) -> Vec<(String, &'static str)> {
        let named = &self.policy.frameworks;
        let is_wanted = |control: &&&str| {
            named.is_empty() || named.iter().any(|it| is_of_framework(control, it))
        };
        let mut controls: Vec<_> = CONTROLS
            .map(|(controls, how)| (joined(controls.iter().filter(is_wanted), "; "), how))
            .into();
        controls.retain(|(controls, _)| !controls.is_empty());
        controls
    }

    fn reconciliations(&self) -> Vec<ControlEntry> {
        let entry = |(record, it): &(&Record, Reconciliation)| {
            let filters = it
                .parameters
                .describe()
                .into_iter()
                .map(|(name, value)| format!("; {name}: {value}"));
            let counts = it.counts;
            let text = format!(
                "{} matched, {} only in the list, {} only in the ledger; {} failed, never took effect and were not \
                 looked for. The list is {}, with the SHA-256 {}. Compared: {}{}.",
                counts.matched,
                counts.only_in_list,
                counts.only_in_ledger,
                counts.never_ran,
                it.file,
                it.sha256,
                joined(&it.matches, ", "),
                joined(filters, "")
            );
            ControlEntry::of(record, text)
        };
        self.reconciled.iter().map(entry).collect()
    }

    fn entries(
        &self,
        record_type: &str,
        text: impl Fn(&Record) -> Option<String>,
    ) -> Vec<ControlEntry> {
        let entry = |record: &Record| ControlEntry::of(record, text(record).unwrap_or_default());
        let records = self.control.iter().filter(|it| it.is(record_type));
        records.map(entry).collect()
    }

    /// Newest first. A change is judged by the policy of its own time, so the older ones bear on the tables too.
    fn policies(&self) -> Vec<ControlEntry> {
        let yaml = |record: &Record| Some(record.read_body::<body::Policy>()?.yaml);
        let mut entries = self.entries(types::POLICY, yaml);
        entries.reverse();
        entries
    }

    fn losses(&self) -> Vec<ControlEntry> {
        let mut entries = self.entries(types::ERASURE, |record| {
            let erasure = record
                .read_body::<body::Erasure>()
                .filter(|it| it.expires.is_none())?;
            let parts = [("author", &erasure.authors), ("body", &erasure.bodies)].into_iter();
            let parts = parts.filter(|(_, pairs)| !pairs.is_empty());
            let parts =
                parts.map(|(part, pairs)| format!("the {part} of records {}", Ranges::of(pairs)));
            let parts = joined(parts, " and ");
            Some(format!("Erased {parts}: {}", erasure.reason))
        });
        // The many erasures of an expiry are told as one.
        entries.retain(|it| !it.text.is_empty());
        entries.extend(self.entries(types::EXPIRY, |record| {
            let body::Expiry {
                expires, before, ..
            } = record.read_body()?;
            let what = match expires {
                body::Expires::Details => "the statuses that decided nothing",
                body::Expires::All => "all that no later verdict needs",
            };
            Some(format!("Expired {what}, from before {}", before.plain()))
        }));
        entries.extend(self.entries(types::RESTORE, |record| {
            let reason = record.read_body::<body::Restore>()?.reason;
            Some(format!("Accepted a restore that lost records: {reason}"))
        }));
        entries.sort_by_key(|entry| entry.seq);
        entries
    }

    fn site(&self) -> Option<String> {
        self.description
            .site
            .as_deref()
            .and_then(crate::http::url)
            .map(|it| crate::http::origin(&it))
    }

    /// The link to a file from the cover, which lies in `data/`.
    fn beside(&self, path: &str) -> String {
        path.trim_start_matches("data/").into()
    }
}
