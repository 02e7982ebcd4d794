//! `pack.json`: what a pack's signer states. All else in a pack follows from this and the records.

use serde::{Deserialize, Serialize};

use crate::chain::{Note, SignedCheckpoint, Timestamp, VerifierKey, hands_over_to};
use crate::history::RULES_VERSION;
use crate::record::{Time, body};
use crate::report::{LAYOUT_VERSION, Query};

pub const PACK_FORMAT: u32 = 1;
pub const COMPACT_FORMAT: u32 = 2;
const MAX_SAMPLES: usize = 1000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Description {
    pub format: u32,
    /// The release that made the pack.
    pub askgot: String,
    #[serde(flatten)]
    pub versions: Versions,
    pub made_at: Time,
    pub made_by: String,
    /// The address of the service that made the pack.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub site: Option<String>,
    pub tables_only: bool,
    pub parameters: Query,
    pub sample: Option<Sample>,
    /// The bodies of the `key` records, by which even a pack with no records leads from an old key to its signer.
    pub keys: Vec<body::Key>,
    pub timestamps: Vec<body::Timestamp>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cosignatures: Vec<body::Cosignature>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub compact: Option<Compact>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Compact {
    /// Every header from this record on is in the pack.
    pub first_seq: u64,
    /// For policies and erasures whose content is withheld: the `seq`, and a body that says as much as bears on the scope.
    pub stand_ins: Vec<(u64, String)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Versions {
    pub rules_version: u32,
    pub layout_version: u32,
}

impl Versions {
    pub const OURS: Versions = Versions {
        rules_version: RULES_VERSION,
        layout_version: LAYOUT_VERSION,
    };
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Sample {
    pub size: usize,
    pub seed: String,
}

impl Sample {
    pub fn check(&self) -> Result<(), String> {
        if (1..=MAX_SAMPLES).contains(&self.size) && !self.seed.trim().is_empty() {
            return Ok(());
        }
        Err(format!(
            "a sample is of 1 to {MAX_SAMPLES} changes, and needs a seed"
        ))
    }
}

impl Description {
    /// Oldest first. Fails unless each key was signed for by the one before it.
    pub fn verifier_keys(&self) -> Result<Vec<VerifierKey>, String> {
        let mut keys: Vec<VerifierKey> = Vec::new();
        for named in &self.keys {
            let key: VerifierKey = named.key.parse()?;
            let endorsement = named.endorsement.as_deref().map(str::parse::<Note>);
            let hands_over = |old: &VerifierKey| match &endorsement {
                Some(Ok(note)) => note.check(old).is_ok() && hands_over_to(note, &key),
                _ => false,
            };
            if !keys.last().is_none_or(hands_over) {
                return Err("it brings in a key that the key before it did not sign for".into());
            }
            keys.push(key);
        }
        Ok(keys)
    }

    pub fn read_cosigned(&self) -> Result<Vec<SignedCheckpoint>, String> {
        self.cosignatures
            .iter()
            .map(|it| it.checkpoint.parse())
            .collect()
    }

    pub fn read_timestamps(&self) -> Result<Vec<Timestamp>, String> {
        self.timestamps.iter().map(Timestamp::read).collect()
    }
}
