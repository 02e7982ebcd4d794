//! Prometheus metrics. `docs/operating.md` lists them.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use axum::http::StatusCode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::history::FindingKind;
use crate::record::Time;
use crate::store::Receipt;

type Label = [(&'static str, String); 1];
type Word = [(&'static str, &'static str); 1];
/// A gauge that is absent until it has a value.
type OptionalGauge = Family<[(&'static str, &'static str); 0], Gauge>;

pub struct Metrics {
    registry: Registry,
    requests: Family<[(&'static str, String); 2], Counter>,
    durations: Family<Label, Histogram>,
    records: Family<Word, Counter>,
    refusals: Family<Word, Counter>,
    skipped: Family<Word, Counter>,
    pub anonymous_failures: Counter,
    pub ready: Gauge,
    pub ledger_records: Gauge,
    pub queued_bytes: Gauge,
    open_findings: Family<Label, Gauge>,
    findings: Family<Word, Counter>,
    waiting: Family<Label, Gauge>,
    witnessed_at: Family<Label, Gauge>,
    witness_refuses: Family<Label, Gauge>,
    findings_at: OptionalGauge,
    silence: Family<Label, Gauge>,
    verify_ok: OptionalGauge,
    verify_at: OptionalGauge,
    /// Its lock also keeps a scrape from seeing a family half refilled.
    heard: Mutex<Vec<(String, Time)>>,
}

impl Metrics {
    pub fn new() -> Metrics {
        let mut registry = Registry::with_prefix("askgot");
        macro_rules! register {
            ($name:literal, $help:literal) => {
                register!($name, $help, Default::default())
            };
            ($name:literal, $help:literal, $metric:expr) => {{
                let metric = $metric;
                registry.register($name, $help, Clone::clone(&metric));
                metric
            }};
        }
        let timings: fn() -> Histogram = || Histogram::new(exponential_buckets(0.001, 4.0, 9));
        let metrics = Metrics {
            requests: register!("http_requests", "Requests answered, by route and status"),
            durations: register!(
                "http_request_seconds",
                "Time to answer",
                Family::new_with_constructor(timings)
            ),
            records: register!("records", "Records acknowledged, as added or as repeats"),
            refusals: register!(
                "refusals",
                "Writes by known tokens that were refused, recorded or not"
            ),
            skipped: register!(
                "audit_events_skipped",
                "Audit events that were not recorded, by reason"
            ),
            anonymous_failures: register!(
                "anonymous_failures",
                "Requests with no token or an unknown one"
            ),
            ready: register!("ready", "1 if /readyz says so"),
            ledger_records: register!("ledger_records", "The size of the newest checkpoint"),
            queued_bytes: register!("queued_bytes", "Records waiting for their commit"),
            open_findings: register!("open_findings", "Findings that have not ended, by kind"),
            findings: register!(
                "findings",
                "New findings, by kind, less those of imported history"
            ),
            waiting: register!(
                "notifications_waiting",
                "Notices that a receiver has yet to be told, or to pass over"
            ),
            witnessed_at: register!(
                "witness_timestamp_seconds",
                "When a witness last cosigned, or else when the service started"
            ),
            witness_refuses: register!(
                "witness_refuses",
                "1 if a witness says that the ledger does not extend what it cosigned"
            ),
            findings_at: register!(
                "open_findings_timestamp_seconds",
                "When the open findings were counted"
            ),
            silence: register!(
                "source_silence_seconds",
                "Time since the newest evidence from a source"
            ),
            verify_ok: register!(
                "verify_ok",
                "1 if the last self-verification passed, 0 if it found damage"
            ),
            verify_at: register!(
                "verify_timestamp_seconds",
                "When the last self-verification ended"
            ),
            heard: Mutex::default(),
            registry,
        };
        // An alert on an increase would miss a counter's first value.
        for kind in FindingKind::ALL {
            drop(metrics.findings.get_or_create(&[("finding", kind.word())]));
        }
        metrics
    }

    pub fn count_finding(&self, kind: FindingKind) {
        self.findings
            .get_or_create(&[("finding", kind.word())])
            .inc();
    }

    pub fn set_waiting(&self, receiver: &str, count: u64) {
        self.waiting
            .get_or_create(&[("receiver", receiver.into())])
            .set(count as i64);
    }

    pub fn set_witness(&self, name: &str, cosigned_at: Time, refuses: bool) {
        let label = [("witness", name.into())];
        self.witnessed_at
            .get_or_create(&label)
            .set(cosigned_at.utc().timestamp());
        self.witness_refuses
            .get_or_create(&label)
            .set(refuses.into());
    }

    pub fn count_request(&self, route: &str, status: StatusCode, took: Duration) {
        self.requests
            .get_or_create(&[("route", route.into()), ("status", status.as_str().into())])
            .inc();
        self.durations
            .get_or_create(&[("route", route.into())])
            .observe(took.as_secs_f64());
    }

    pub fn count_records(&self, receipts: &[Receipt]) {
        let added = receipts.iter().filter(|receipt| receipt.added).count();
        self.records
            .get_or_create(&[("result", "added")])
            .inc_by(added as u64);
        self.records
            .get_or_create(&[("result", "repeat")])
            .inc_by((receipts.len() - added) as u64);
    }

    pub fn count_refusal(&self, recorded: bool) {
        self.refusals
            .get_or_create(&[("recorded", if recorded { "true" } else { "false" })])
            .inc();
    }

    pub fn count_skipped(&self, reason: &'static str, events: u64) {
        self.skipped
            .get_or_create(&[("reason", reason)])
            .inc_by(events);
    }

    /// Replaces all the counts.
    pub fn set_open_findings(&self, counts: impl IntoIterator<Item = (String, u64)>) {
        let _whole = self.heard.lock();
        self.open_findings.clear();
        for (kind, count) in counts {
            self.open_findings
                .get_or_create(&[("finding", kind)])
                .set(count as i64);
        }
        self.findings_at
            .get_or_create(&[])
            .set(Time::now().utc().timestamp());
    }

    pub fn set_heard(&self, sources: Vec<(String, Time)>) {
        *self.heard.lock().unwrap_or_else(PoisonError::into_inner) = sources;
    }

    pub fn set_verified(&self, intact: bool) {
        self.verify_ok.get_or_create(&[]).set(intact.into());
        self.verify_at
            .get_or_create(&[])
            .set(Time::now().utc().timestamp());
    }

    pub fn text(&self) -> String {
        let heard = self.heard.lock().unwrap_or_else(PoisonError::into_inner);
        let now = Time::now();
        self.silence.clear();
        for (source, at) in heard.iter() {
            self.silence
                .get_or_create(&[("source", source.clone())])
                .set((now - *at).as_seconds() as i64);
        }
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}
