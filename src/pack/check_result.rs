//! What checking a pack found, and the words for it.

use std::collections::BTreeSet;

use super::compare::Differences;
use super::description::{Description, Sample, Versions};
use super::sample;
use super::scope::RecordCounts;
use super::wording::{describe, row_counts};
use crate::Result;
use crate::chain::{self, SignedCheckpoint, Timestamp, VerifierKey};
use crate::record::Time;
use crate::text::{counted, joined, printable};

/// Bounds the rows listed for a forgery. Where other rules are the stated cause, every row is listed, so that none can hide among many.
const MAX_ROWS_SHOWN: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Conclusion {
    Sound,
    /// The records are intact, the pack states other versions than ours, and its files are not those that we derive.
    JudgedDifferently,
    Failed,
}

pub enum CheckResult {
    /// The zip, its files or its signature are wrong.
    Refused(String),
    /// The chain of its records is broken.
    Broken(Box<chain::Verification>),
    /// With its cautions, which are the signer's word.
    TablesOnly(Box<Signed>, Vec<String>),
    Recomputed(Box<Recomputed>),
}

/// What a pack states under a good signature.
pub struct Signed {
    pub description: Description,
    pub checkpoint: SignedCheckpoint,
    pub timestamps: Vec<Timestamp>,
    pub key: VerifierKey,
    pub key_from_outside: bool,
}

pub struct Recomputed {
    pub signed: Signed,
    pub chain: chain::Verification,
    pub tally: RecordCounts,
    pub last_recorded_at: Time,
    pub tables: Vec<(&'static str, u64)>,
    pub cautions: Vec<String>,
    pub differences: Differences,
}

impl CheckResult {
    pub fn conclusion(&self) -> Conclusion {
        match self {
            CheckResult::Refused(_) | CheckResult::Broken(_) => Conclusion::Failed,
            CheckResult::TablesOnly(..) => Conclusion::Sound,
            CheckResult::Recomputed(recomputed) => recomputed.conclusion(),
        }
    }

    /// Gives `say` one line at a time. A pack's own text cannot start a line.
    pub fn print(self, mut say: impl FnMut(&str) -> Result<()>) -> Result<()> {
        let mut say = |line: String| say(&printable(&line));
        let (lines, differences) = match self {
            CheckResult::Refused(why) => (vec![format!("FAILED: {why}.")], None),
            CheckResult::Broken(chain) => {
                (chain.to_string().lines().map(String::from).collect(), None)
            }
            CheckResult::TablesOnly(signed, cautions) => (signed.tables_only(&cautions), None),
            CheckResult::Recomputed(it) => {
                (it.lines(), Some((it.conclusion(), it.differences.rows)))
            }
        };
        for line in lines {
            say(line)?;
        }
        let Some((conclusion, rows)) = differences else {
            return Ok(());
        };
        let max_rows = match conclusion {
            Conclusion::Failed => MAX_ROWS_SHOWN,
            _ => usize::MAX,
        };
        for row in rows.lines.rows()?.take(max_rows) {
            say(format!("  {}", row?.concat()))?;
        }
        match rows.count.saturating_sub(max_rows as u64) {
            0 => Ok(()),
            more => say(format!("  and {more} more.")),
        }
    }
}

impl Signed {
    fn covers(&self, cautions: &[String]) -> Vec<String> {
        let mut lines = vec!["It covers:".into()];
        let query = &self.description.parameters;
        for (name, value) in describe(query) {
            lines.push(format!("  {name}: {value}"));
        }
        if let Some(Sample { size, seed }) = &self.description.sample {
            lines.push(format!("  Sample: {size}, with the seed “{seed}”"));
        }
        for caution in cautions {
            lines.push(format!("Note: {caution}"));
        }
        lines
    }

    fn tables_only(&self, cautions: &[String]) -> Vec<String> {
        let mut lines = vec![
            "OK (a weaker verdict: see below): the files are as signed. The pack holds no records."
                .into(),
            format!("Key: {}", self.key),
        ];
        lines.extend(self.covers(cautions));
        if !self.key_from_outside {
            lines.push(format!("Not proven: {}", chain::UNKNOWN_SIGNER));
        }
        lines.push(
            "Not proven: that the tables follow from the ledger, that they are complete, or that the ledger is whole. \
             The key's holder could have written anything. Ask for a pack with records."
                .into(),
        );
        lines
    }
}

impl Recomputed {
    /// The stated versions are the signer's word, so they never make a pack sound: only equal files do.
    fn conclusion(&self) -> Conclusion {
        let stated = self.signed.description.versions;
        let files = &self.differences.files;
        let other_layout = stated.layout_version != Versions::OURS.layout_version;
        // Rules decide rows and sampled pages. With the same rows, they cannot explain another cover or workbook.
        let rules_could_explain = self.differences.rows.count > 0
            || files.iter().all(|path| path.starts_with(sample::FOLDER));
        if files.is_empty() {
            Conclusion::Sound
        } else if other_layout || stated != Versions::OURS && rules_could_explain {
            Conclusion::JudgedDifferently
        } else {
            Conclusion::Failed
        }
    }

    fn lines(&self) -> Vec<String> {
        let conclusion = self.conclusion();
        let records = counted(self.chain.size - self.tally.left_out, "record");
        let files = joined(&self.differences.files, ", ");
        let mut lines = match conclusion {
            Conclusion::Failed => {
                return vec![
                    "FAILED: the pack is signed and its records are unbroken, but its files do not follow from them."
                        .into(),
                    format!("Not what the records give: {files}."),
                ];
            }
            Conclusion::Sound => {
                let weaker = if self.chain.key_from_outside {
                    ""
                } else {
                    " (a weaker verdict: see below)"
                };
                vec![format!(
                    "OK{weaker}: the pack is as signed, its {records} are unbroken, and every table follows from them."
                )]
            }
            Conclusion::JudgedDifferently => vec![format!(
                "JUDGED DIFFERENTLY: the pack is as signed and its {records} are unbroken, but this release does not \
                 derive the same files from them."
            )],
        };
        lines.extend(self.signed.covers(&self.cautions));
        lines.push(format!(
            "Records: {} included and {} excluded as out of scope; the last was recorded at {}.",
            self.tally.total(true),
            self.tally.total(false) - self.tally.left_out,
            self.last_recorded_at.plain()
        ));
        if self.signed.description.compact.is_some()
            && self.tally.last_earlier < self.signed.description.parameters.from
        {
            lines.push("Complete for the period: every record that was recorded since it began has its header here.".into());
        }
        let rows = row_counts(&self.tables);
        lines.push(format!("Rows, as recomputed: {rows}."));
        lines.extend(self.chain.details());
        let is_checked = |size: u64, time: Time| {
            self.chain
                .attested
                .iter()
                .any(|it| (it.size, it.time) == (size, time))
        };
        for timestamp in &self.signed.timestamps {
            let (size, time) = (timestamp.checkpoint.claim.size, timestamp.time);
            if !is_checked(size, time) {
                lines.push(format!("Not proven: that records 1 to {size} existed at {}. A timestamp of them says so; give its \
                 authority's root certificate with --tsa-root.", time.plain()));
            }
        }
        let cosigned = self.signed.description.read_cosigned().unwrap_or_default();
        let witnesses: BTreeSet<&str> = cosigned
            .iter()
            .filter_map(|it| it.note.signers().last())
            .collect();
        for name in witnesses {
            if !self
                .chain
                .attested
                .iter()
                .any(|it| it.by.ends_with(&format!(" {name}")))
            {
                lines.push(format!("Not checked: the cosignature of the witness {name}. Give its key with --witness."));
            }
        }
        if conclusion == Conclusion::JudgedDifferently {
            lines.extend([self.other_versions(), format!("Not confirmed: {files}.")]);
            lines.push(format!(
                "Differences in the tables: {}.",
                self.differences.rows.count
            ));
        }
        lines
    }

    fn other_versions(&self) -> String {
        let askgot = &self.signed.description.askgot;
        let stated = self.signed.description.versions;
        let ours = Versions::OURS;
        format!(
            "Not proven: that other rules are the cause. The pack states rules version {} and layout version {}, where \
             this release has {} and {}, and a forger could state the same. Rely on the files below only if Askgot \
             {askgot}, which the pack names as its maker, says OK.",
            stated.rules_version, stated.layout_version, ours.rules_version, ours.layout_version
        )
    }
}
