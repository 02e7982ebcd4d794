//! Askgot records what was asked of a system and what it got, in a log that nobody can alter unnoticed, and says for
//! every request whether and when it took effect.
//!
//! [`Ledger`] records, reports and verifies from a Rust program. [`main`] is the whole command line.

#![warn(missing_docs)]

mod atomic_file;
mod chain;
mod cli;
mod erase;
mod error;
mod excerpt;
mod external_sort;
#[cfg(fuzzing)]
pub mod fuzz;
#[cfg(all(test, not(fuzzing)))]
mod fuzz;
mod history;
mod http;
mod ingest;
mod library;
mod notify;
mod pack;
mod policy;
mod reconcile;
mod record;
mod recorder;
mod report;
mod retention;
mod retry;
mod server;
mod sources;
mod store;
mod text;
mod timestamping;
mod verdicts;
mod witness;

pub use cli::main;
pub use error::{Error, Result};
pub use library::{Imported, Ledger};
