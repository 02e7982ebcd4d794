//! Tests of the built binary, as its users run it. One test binary keeps the build quick.

mod architecture;
mod delivery;
mod history;
mod intake;
mod ledger;
mod manual;
mod pack;
mod policy;
mod releases;
mod reports;
mod service;
mod snapshots;
mod stored;
mod support;
mod terraform;
mod web;
