//! What verification found, and its wording.

use std::fmt;

use super::VerifierKey;
use crate::record::{Ranges, Time};
use crate::text::counted;

pub const UNKNOWN_SIGNER: &str = "who signed. The key came with what it signs, so anyone could have made it all. \
                                  Give the verifier key with --key.";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    /// `None` for a fault in a checkpoint or key.
    pub seq: Option<u64>,
    pub how: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(seq) = self.seq {
            write!(f, "record {seq}: ")?;
        }
        f.write_str(&self.how)
    }
}

/// A checkpoint from outside that the ledger was shown to extend.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Anchor {
    pub size: u64,
}

/// An outsider whom the reader trusts saw the first `size` records at this time.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Attested {
    pub size: u64,
    pub time: Time,
    pub by: String,
}

#[derive(Debug, Clone, Default)]
pub struct Verification {
    /// The size that the newest checkpoint claims.
    pub size: u64,
    /// The first few, records first and in order.
    pub faults: Vec<Fault>,
    pub bad_records: Ranges,
    /// The largest size at which a good checkpoint matches, so that records up to it are as signed unless listed as bad.
    pub vouched_through: u64,
    /// The key in force at the end.
    pub key: Option<VerifierKey>,
    pub key_from_outside: bool,
    /// Whether the ledger was compared with a checkpoint from outside, with whatever result.
    pub held_to_checkpoint: bool,
    pub anchor: Option<Anchor>,
    pub attested: Vec<Attested>,
    pub erased: Ranges,
    /// Each accepted restore, in words.
    pub restores: Vec<String>,
    /// Verdicts are stored, and the key that seals them was not at hand.
    pub has_unchecked_verdicts: bool,
}

impl Verification {
    pub fn is_intact(&self) -> bool {
        self.faults.is_empty()
    }

    /// What an intact ledger still leaves open.
    pub fn not_proven(&self) -> Vec<String> {
        let mut open = Vec::new();
        if !self.key_from_outside {
            open.push(UNKNOWN_SIGNER.into());
        }

        let seen = self
            .attested
            .iter()
            .map(|it| it.size)
            .chain(self.anchor.map(|it| it.size));
        match seen.max() {
None if self.held_to_checkpoint => {}
None => open.push("that this is the newest state. A rollback to an older signed state, or a rewrite by the key's holder, \
                 shows only against a checkpoint kept elsewhere. Give one with --checkpoint, or a witness's key with --witness.".into()),
Some(size) if size < self.size => open.push(format!("that nothing after record {size} was rolled back or rewritten by the key's holder: \
                 the evidence from outside ends there.")),
Some(_) => {} }
        if self.anchor.is_none() && !self.attested.is_empty() {
            open.push("that no later cosignature or timestamp was withheld. If the times above are older than you expect, \
                 ask the witness for its newest checkpoint, and give it with --checkpoint.".into());
        }
        open
    }

    /// The lines that follow the conclusion.
    pub fn details(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if self.is_intact() {
            lines.extend(self.key.iter().map(|key| format!("Key: {key}")));
            lines.extend(self.anchor.map(|Anchor { size }| {
                format!("Records 1 to {size} are unchanged since the checkpoint that you gave.")
            }));
            lines.extend(self.attested.iter().map(|Attested { size, time, by }| {
                format!(
                    "Records 1 to {size} are beyond the operators' reach: {by} saw them at {}.",
                    time.plain()
                )
            }));
        }
        if !self.erased.is_empty() {
            let records = counted(self.erased.count(), "record");
            lines.push(format!(
                "Erased, on the record: content of {records} ({}).",
                self.erased
            ));
        }
        for restore in &self.restores {
            lines.push(format!("Restored, on the record: {restore}."));
        }
        for open in self.not_proven() {
            lines.push(format!("Not proven: {open}"));
        }
        lines
    }

    fn write_damage(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, fault) in self.faults.iter().enumerate() {
            match (index, fault.seq) {
                (0, Some(seq)) => {
                    writeln!(f, "FAILED: the first bad record is {seq}: {}.", fault.how)?
                }
                (0, None) => writeln!(f, "FAILED: {}.", fault.how)?,
                (_, Some(seq)) => writeln!(f, "  Also record {seq}: {}.", fault.how)?,
                (_, None) => writeln!(f, "  Also: {}.", fault.how)?,
            }
        }
        if !self.bad_records.is_empty() || self.vouched_through < self.size {
            write!(f, "How far the damage reaches: ")?;
        }
        if !self.bad_records.is_empty() {
            write!(
                f,
                "{} bad or missing ({}). ",
                counted(self.bad_records.count(), "record"),
                self.bad_records
            )?;
        }
        let others = if self.bad_records.is_empty() {
            ""
        } else {
            "other "
        };
        match self.vouched_through {
            0 => writeln!(f, "No checkpoint vouches for any {others}record."),
            all if all >= self.size => {
                writeln!(
                    f,
                    "All {others}records up to {all} are as the newest checkpoint signed them."
                )
            }
            some => {
                writeln!(
                    f,
                    "All {others}records up to {some} are as signed; no checkpoint vouches for those after."
                )
            }
        }
    }
}

impl fmt::Display for Verification {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_intact() {
            let weaker = if self.key_from_outside {
                ""
            } else {
                " (a weaker verdict: see below)"
            };
            writeln!(
                f,
                "OK{weaker}: {}, unbroken and as signed.",
                counted(self.size, "record")
            )?;
        } else {
            self.write_damage(f)?;
        }
        for line in self.details() {
            writeln!(f, "{line}")?;
        }
        Ok(())
    }
}
