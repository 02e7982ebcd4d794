//! Hashes, the Merkle tree, checkpoints, proofs and verification. No I/O.

mod checkpoint;
mod cosignature;
mod head;
mod keys;
mod note;
pub mod proof;

mod timestamp;
mod timestamp_signature;
mod tree;
mod verification;
mod verify;

pub use checkpoint::{Checkpoint, SignedCheckpoint, abandoned_size, hands_over_to, next_key};
pub use cosignature::{Cosigner, WitnessKey};
pub use head::{Head, StoredHead};
pub use keys::{Keys, older_than_rotation, retired_ending};
pub use note::{Note, SignerKey, VerifierKey};

pub use timestamp::Timestamp;
pub use timestamp_signature::Roots;
pub use tree::{Subtree, Tree};
pub use verification::{Anchor, Attested, Fault, UNKNOWN_SIGNER, Verification};
pub use verify::{Claims, Outside, Unreadable, Verifier};

#[cfg(test)]
mod tests;
