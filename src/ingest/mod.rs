//! Brings records in: splits a file into documents for the sources' readers, and delivers to a ledger or a service.

pub mod client;
mod credential;
mod files;
pub mod import;
mod sink;

pub use files::table::{DecimalMark, List};
pub use files::{parse_encoding, single_document};
