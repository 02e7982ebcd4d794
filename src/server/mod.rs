//! The HTTP service: parse a request, find out who is calling, call the library, answer.

mod auth;
mod background;
mod body;
mod caller;
mod connections;

mod listen;
mod loss_file;
mod losses;
mod metrics;
mod monitor;
mod notifying;
mod observe;
mod packing;
mod problem;
mod query;
mod routes;
mod service;
mod spool;
mod throttle;
pub mod tokens;
mod trust;
mod web;
mod witnessing;

pub use listen::{Options, serve, start_log, stop_signal};
