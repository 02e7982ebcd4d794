//! Builds and checks evidence packs. `docs/packs.md` is the specification.
//!
//! A pack holds three inputs: its description, a checkpoint and records. Every other file is derived from those by
//! `contents`, and checking a pack is deriving them again.

mod archive;
mod bagit;
mod cautions;
mod check;
mod check_result;
mod compact;
mod compare;
mod contents;
mod cover;
mod description;
mod framing;
mod links;
mod make;
mod preview;
mod records;
mod row_diff;
mod sample;
mod sample_page;
mod scope;
mod staging;
mod stand_in;
mod tables;
mod wording;

pub use check::check;
pub use check_result::Conclusion;
pub use description::Sample;
pub use make::{Request, make};
pub use preview::{Preview, preview};

// No pack holds the verifiers: a checker that came with a forged pack would be the forger's.
pub const VERIFIER_PAGE: &str = include_str!("../../reports/verifiers/verify.html");
pub const VERIFIER_SCRIPT: &str = include_str!("../../reports/verifiers/verify.py");

const DESCRIPTION: &str = "data/pack.json";
const CHECKPOINT: &str = "data/checkpoint.txt";
const RECORDS: &str = "data/records.jsonl";
const CAUTIONS: &str = "data/cautions.txt";

const TEMPORARY: &str = "cannot use a temporary file (TMPDIR says where they go)";

/// Gets the stage's name, the work done in that stage, and its total.
pub trait Progress: FnMut(&'static str, u64, u64) {}

impl<F: FnMut(&'static str, u64, u64)> Progress for F {}
