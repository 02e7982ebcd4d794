//! A receiver of notifications, which keeps what it accepts.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode};
use serde_json::{Value, json};

use super::server::eventually;
use crate::support::Mock;

pub const SECRET: &str = "whsec_MDEyMzQ1Njc4OTAxMjM0NTY3ODkwMTIzNDU2Nzg5MDE=";

pub struct Receiver {
    pub server: Mock,
    /// Each body, with its headers under `headers` and its text under `text_as_sent`.
    accepted: Arc<Mutex<Vec<Value>>>,
    /// Of a hundred requests, how many it fails.
    failures: Arc<AtomicU32>,
}

impl Receiver {
    pub fn start() -> Receiver {
        let (accepted, failures) = (
            Arc::new(Mutex::new(Vec::new())),
            Arc::new(AtomicU32::new(0)),
        );
        let (kept, failing, dice) = (
            accepted.clone(),
            failures.clone(),
            Arc::new(Mutex::new(fastrand::Rng::with_seed(17))),
        );
        let take = async move |headers: HeaderMap, text: String| {
            if dice.lock().unwrap().u32(..100) < failing.load(Ordering::SeqCst) {
                return StatusCode::SERVICE_UNAVAILABLE;
            }
            let mut body: Value = serde_json::from_str(&text).unwrap();
            body["headers"] = headers
                .iter()
                .map(|(name, value)| (name.as_str(), value.to_str().unwrap()))
                .collect();
            body["text_as_sent"] = json!(text);
            kept.lock().unwrap().push(body);
            StatusCode::NO_CONTENT
        };
        let routes = axum::Router::new().fallback(move |headers, text| {
            let take = take.clone();
            async move { take(headers, text).await }
        });
        Receiver {
            server: Mock::start(routes),
            accepted,
            failures,
        }
    }

    /// A file for `--notify`. `more` are further fields of the receiver.
    pub fn file(&self, more: &str) -> String {
        format!(
            "receivers: [{{name: siem, webhook: '{}/hook', secret: '{SECRET}', {more}}}]",
            self.server.url
        )
    }

    pub fn fail(&self, of_a_hundred: u32) {
        self.failures.store(of_a_hundred, Ordering::SeqCst);
    }

    pub fn accepted(&self) -> Vec<Value> {
        self.accepted.lock().unwrap().clone()
    }

    pub fn count(&self) -> usize {
        self.accepted.lock().unwrap().len()
    }

    pub fn wait_for(&self, is_it: impl Fn(&Value) -> bool) -> Value {
        eventually("the message came", || self.accepted().iter().any(&is_it));
        self.accepted().into_iter().find(is_it).unwrap()
    }
}
