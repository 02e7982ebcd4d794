//! Tells people and systems what was found.
//!
//! ```text
//! verdicts ─▶ scan ─▶ the table of notices ─┬─▶ outbox ─▶ receiver: a signed webhook, or Slack
//!                                           └─▶ the feed of findings
//! ```
//!
//! A scan compares the findings with what was last noticed of each, so it also catches what late evidence changes.

mod message;
mod notice;
mod outbox;
mod receiver;
mod scan;

pub use message::Message;
pub use notice::{Event, Notice};
pub use outbox::Outbox;
pub use receiver::{Receiver, read_receivers};
pub use scan::Scanner;
