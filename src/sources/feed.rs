//! How a source's evidence travels to a service over HTTP.

use futures_util::future::BoxFuture;

use super::found::{Found, Sender};
use crate::Result;

/// Where and how a client posts a batch of documents.
pub struct Route {
    /// `{source}` stands for the name of the cluster, account or pipeline system.
    pub path: &'static str,
    pub media_type: &'static str,
    /// Makes one body of a batch.
    pub wrap: fn(&[String]) -> String,
}

impl Route {
    /// About as much as one request carries.
    pub const BATCH_BYTES: usize = 2 << 20;

    pub const fn json_lines(path: &'static str) -> Route {
        Route {
            path,
            media_type: "application/x-ndjson",
            wrap: |lines| lines.join("\n"),
        }
    }
}

/// A document as a service is sent it.
pub type Outgoing = (&'static Route, String);

/// Cuts a body into its items, or gives `None` for more than `Feed::MAX_ITEMS`. An error is about the body as a whole.
type Split = fn(&str) -> Result<Option<Vec<&str>>, String>;

/// A route on which the service takes evidence from a token with the role `relay`.
pub struct Feed {
    pub route: Route,
    pub split: Split,
    /// Reads one item. An item that cannot be read never stops the others.
    pub read: fn(&str, &Sender, &mut Found) -> Result<(), String>,
    /// What an error calls an item's place in its batch, as in "line 3".
    pub place: &'static str,
    /// What a batch is made of, in the singular.
    pub item: &'static str,
    /// Whether the route answers 500 in place of 503, as it has since its release.
    pub fails_only_with_500: bool,
    // For OpenAPI.
    pub operation_id: &'static str,
    pub summary: &'static str,
    pub description: &'static str,
    pub source_description: &'static str,
    pub example: fn() -> serde_json::Value,
}

impl Feed {
    /// In one batch.
    pub const MAX_ITEMS: usize = 100_000;

    pub fn lines(body: &str) -> Option<Vec<&str>> {
        let lines: Vec<&str> = body.lines().take(Feed::MAX_ITEMS + 1).collect();
        (lines.len() <= Feed::MAX_ITEMS).then_some(lines)
    }
}

/// Gives the value of a request's header.
pub type Headers<'a> = &'a dyn Fn(&str) -> Option<String>;

/// A route on which the service hears a system that proves itself with a shared secret.
pub struct Webhook {
    pub path: &'static str,
    /// Takes the headers, the body as it was sent, and the secret.
    pub check: fn(Headers, &[u8], &str) -> Result<(), String>,
    pub read: fn(&str, &Sender, &mut Found) -> Result<(), String>,
    /// For OpenAPI.
    pub operation_id: &'static str,
    pub summary: &'static str,
    pub description: &'static str,
}

/// Where a live collector delivers: a ledger or a service.
pub trait Sink: Send + Sync {
    /// Ends once the items are durable, and is safe to repeat. Gives the cause of each gap that stands for an item.
    fn deliver<'a>(
        &'a self,
        feed: &'a Feed,
        sender: &'a Sender,
        items: &'a [String],
    ) -> BoxFuture<'a, Result<Vec<String>>>;
}
