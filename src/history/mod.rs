//! Requests and observations in; changes, outcomes, findings and state out. No I/O and no clock.
//!
//! A source's [`Interpreter`] turns one resource's records into a timeline of events. `fold` takes
//! the events in order, a `part` at a time, and asks `status` what each status says. `finish` adds what depends on the
//! question's time and on other resources. `links` ties each change to its release, commits and reviews.
//! `docs/judging.md` gives the rules in words.

mod clock_skew;
mod context;
mod controls;
pub mod coverage;
pub mod diff;
pub mod event;
mod exact;
mod expired;
mod finish;
mod fold;
mod interpreter;
mod links;
mod model;
mod order;
mod part;
pub mod quantity;
mod record_faults;
mod refreshes;
mod remarks;
mod scope;
pub mod status;
mod ticket_decisions;
mod words;

pub use clock_skew::ClockSkew;
pub use context::{Context, LEDGER_WIDE_TYPES};
pub use controls::TicketUses;
pub use expired::Expired;
pub use finish::{ledger_wide_erasures, ledger_wide_findings};
pub use interpreter::{Conventions, Interpreter, Statuses, TimelineBuilder};
pub use links::{Delivered, Links, MAX_RELEASE_COMMITS, Mark, MarkPattern};
pub use model::*;
pub use order::owned_first;
pub use part::{Builders, Extent, Folder, MAX_REACH, NewPart, Part};
pub use quantity::amount;
pub use remarks::{Remarks, ticket_key};
pub use scope::ScopeJudge;

/// Raised whenever the same records could be judged differently than before.
pub const RULES_VERSION: u32 = 2;
