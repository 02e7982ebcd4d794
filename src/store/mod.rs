//! All SQL, and the one batching writer, on SQLite and Postgres.

mod append;
mod batch;
mod checkpoint_file;
mod connect;
mod copy;
mod engine;
mod insert;
mod key_file;
mod ledger;
mod notices;
mod period;
mod proofs;
mod rows;
mod schema;
mod scratch;
mod select;
mod snapshot;
mod sqlite_ffi;
mod storage;
mod vacuum;
mod verdicts;
mod verify;
mod writer;

pub use append::Appender;
pub use batch::Receipt;
pub use checkpoint_file::CheckpointFile;
pub use connect::Location;
pub use key_file::KeyFile;
pub use ledger::Ledger;
pub use notices::{Cursor, NoticeRow};
pub use scratch::Scratch;
pub use select::Scope;
pub use snapshot::{HeaderFilter, Snapshot};
pub use storage::Storage;
pub use verdicts::{PartFilter, PartRow, VerdictHead, VerdictUpdate};
pub use writer::Writer;
