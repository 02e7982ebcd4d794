//! C2SP cosignatures, by which a witness says that it saw a checkpoint at a time, and that it extends all before it.

use super::note::{COSIGNATURE_V1, PublicKey, SecretKey};
use super::{Note, SignedCheckpoint};
use crate::record::Time;

pub type WitnessKey = PublicKey<COSIGNATURE_V1>;
pub type Cosigner = SecretKey<COSIGNATURE_V1>;

fn message(seconds: u64, note: &Note) -> String {
    format!("cosignature/v1\ntime {seconds}\n{}", note.text())
}

impl Cosigner {
    pub fn cosign(&self, checkpoint: &mut SignedCheckpoint, now: Time) {
        let seconds = now.utc().timestamp().unsigned_abs();
        let message = message(seconds, &checkpoint.note);
        self.sign_onto(&mut checkpoint.note, &seconds.to_be_bytes(), &message);
    }
}

impl WitnessKey {
    /// Whether a line claims to be by this witness.
    pub fn is_named_in(&self, checkpoint: &SignedCheckpoint) -> bool {
        checkpoint.note.line_by(self).is_some()
    }

    /// When this witness saw the checkpoint, if its cosignature is there and is good.
    pub fn saw(&self, checkpoint: &SignedCheckpoint) -> Option<Time> {
        let (stated, signature) = checkpoint.note.line_by(self)?.split_first_chunk()?;
        let seconds = u64::from_be_bytes(*stated);
        let time = chrono::DateTime::from_timestamp(seconds.try_into().ok()?, 0)?;
        self.verifies(&message(seconds, &checkpoint.note), signature)
            .then(|| Time::from_micros(time.timestamp_micros()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Published by the log arche2025h1.staging.ct.transparency.dev, and cosigned by the public witness remora.n621.de.
    const PUBLISHED: &str = "arche2025h1.staging.ct.transparency.dev\n1432088532\nU7WM79jrzyhGZ5/GUBTpM7NzwdyfFx61t3RovgcC4Ro=\n\n\
        — remora.n621.de 2net5wAAAABqEiEgPlfF3V06o0Y+fHM+J5J9s27wgxxcOVSpZ/2g/KSiXCg9DEZI+aVCIobWX9sXTynk5XeU/zZ0WBxtqB0DrAWfBw==\n";
    const KEY: &str = "remora.n621.de+da77ade7+BOvN63jn/bLvkieywe8R6UYAtVtNbZpXh34x7onlmtw2";

    #[test]
    fn a_public_witness_is_understood() {
        let key: WitnessKey = KEY.parse().unwrap();
        assert_eq!(key.to_string(), KEY);
        let seen = key.saw(&PUBLISHED.parse().unwrap()).unwrap();
        assert_eq!(seen.utc().timestamp(), 0x6a12_2120);
        assert_eq!(
            key.saw(&PUBLISHED.replace("532", "533").parse().unwrap()),
            None
        );
        assert!(KEY.parse::<crate::chain::VerifierKey>().is_err());
    }
}
