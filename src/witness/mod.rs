//! C2SP `tlog-witness`: a witness cosigns a ledger's checkpoint only if it extends the last one that it saw.
//!
//! `client` is the ledger's side. The rest is the witness: `state` decides, `folder` keeps, and `serve` listens.

mod client;
mod folder;
mod protocol;
mod serve;
mod state;

pub use client::{Refusal, Witness};
pub use folder::Folder;
pub use serve::serve;
