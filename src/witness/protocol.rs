//! The body of a request to `add-checkpoint`. No I/O.

use std::fmt;
use std::str::FromStr;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;

use crate::chain::SignedCheckpoint;
use crate::record::{Bytes, Hash};

const MAX_PROOF_NODES: usize = 63;

pub struct Submission {
    /// The size of the last checkpoint that the witness cosigned, as the sender believes.
    pub old: u64,
    pub proof: Vec<Hash>,
    pub checkpoint: SignedCheckpoint,
}

impl fmt::Display for Submission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "old {}", self.old)?;
        for node in &self.proof {
            writeln!(f, "{}", BASE64.encode(node.0))?;
        }
        write!(f, "\n{}", self.checkpoint)
    }
}

impl FromStr for Submission {
    type Err = String;

    fn from_str(text: &str) -> Result<Submission, String> {
        let malformed = "the body is `old SIZE`, a line for each hash of the proof, an empty line, and a checkpoint";
        let (head, checkpoint) = text.split_once("\n\n").ok_or(malformed)?;
        let mut lines = head.split('\n');
        let old = lines
            .next()
            .and_then(|it| it.strip_prefix("old ")?.parse().ok());
        let proof: Option<Vec<Hash>> = lines
            .map(|it| Some(Bytes(BASE64.decode(it).ok()?.try_into().ok()?)))
            .collect();
        Ok(Submission {
            old: old.ok_or(malformed)?,
            proof: proof
                .filter(|it| it.len() <= MAX_PROOF_NODES)
                .ok_or(malformed)?,
            checkpoint: checkpoint.parse()?,
        })
    }
}
