//! C2SP checkpoints: a ledger's origin, size and root, signed.

use std::fmt;
use std::str::FromStr;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;

use super::{Note, SignerKey, VerifierKey};
use crate::record::{Bytes, Hash, body};

const HANDOVER_START: &str = "askgot next key\n";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checkpoint {
    pub origin: String,
    pub size: u64,
    pub root: Hash,
}

impl Checkpoint {
    fn text(&self) -> String {
        let root = BASE64.encode(self.root.0);
        format!("{}\n{}\n{root}\n", self.origin, self.size)
    }

    pub fn sign(self, key: &SignerKey) -> SignedCheckpoint {
        SignedCheckpoint {
            note: key.sign(&self.text()),
            claim: self,
        }
    }

    /// What the key in force signs to hand over to `next`. An origin has no space, so this is no checkpoint.
    pub fn handover_text(&self, next: &VerifierKey) -> String {
        format!("{HANDOVER_START}{}{next}\n", self.text())
    }
}

/// Whether the note's text is a handover to this key, on whichever records.
pub fn hands_over_to(note: &Note, next: &VerifierKey) -> bool {
    next_key(note).as_ref() == Some(next)
}

/// The key that the note's text hands over to, if it is a handover.
pub fn next_key(note: &Note) -> Option<VerifierKey> {
    note.text()
        .strip_prefix(HANDOVER_START)?
        .lines()
        .last()?
        .parse()
        .ok()
}

/// The size of the checkpoint that a restore gave up.
pub fn abandoned_size(restore: &body::Restore) -> Option<u64> {
    let abandoned: SignedCheckpoint = restore.abandoned.parse().ok()?;
    Some(abandoned.claim.size)
}

/// A checkpoint and its note. Whether the signature is good is for `note.check` to say.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SignedCheckpoint {
    pub claim: Checkpoint,
    pub note: Note,
}

impl SignedCheckpoint {
    /// Reads a checkpoint that went through mail or an editor, which change its line ends and pad its lines.
    pub fn from_saved(text: &str) -> Result<Self, String> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        text.trim()
            .split(['\r', '\n'])
            .map(|line| format!("{}\n", line.trim()))
            .collect::<String>()
            .parse()
    }
}

impl fmt::Display for SignedCheckpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.note.fmt(f)
    }
}

impl FromStr for SignedCheckpoint {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let note: Note = text.parse()?;
        let mut lines = note.text().lines();
        let mut read = || {
            let origin = lines.next()?.to_owned();
            let size = lines.next()?.parse().ok()?;
            let root = Bytes(BASE64.decode(lines.next()?).ok()?.try_into().ok()?);
            Some(Checkpoint { origin, size, root })
                .filter(|claim| note.text().starts_with(&claim.text()))
        };
        let claim = read().ok_or("not a checkpoint: origin, size and root, a line each")?;
        Ok(SignedCheckpoint { claim, note })
    }
}
