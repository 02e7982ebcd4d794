//! Who is told what, by the file that `--notify` names, and the sending itself.

use std::path::Path;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use hmac::{Hmac, KeyInit, Mac};
use reqwest::Url;
use serde::Deserialize;
use sha2::Sha256;

use super::{Message, Notice};
use crate::error::Explain;
use crate::history::{FindingKind, Outcome, Severity};
use crate::record::Time;
use crate::retry::backoff;
use crate::text::read_file;
use crate::{Error, Result, http};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(15);
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const MAX_PAUSE: Duration = Duration::from_secs(300);
/// As Standard Webhooks asks.
const MIN_SECRET_BYTES: usize = 24;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    receivers: Vec<Entry>,
}

#[derive(Deserialize, Clone)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    webhook: Option<String>,
    secret: Option<String>,
    slack: Option<String>,
    /// All kinds unless given.
    findings: Option<Vec<FindingKind>>,
    /// The least that a finding must have.
    severity: Option<Severity>,
    #[serde(default)]
    outcomes: Vec<Outcome>,
    #[serde(default)]
    sources: Vec<String>,
    #[serde(default)]
    namespaces: Vec<String>,
}

#[derive(Clone)]
pub struct Receiver {
    entry: Entry,
    url: Url,
    /// Set for a signed webhook.
    key: Option<Vec<u8>>,
    client: reqwest::Client,
}

/// Errors quote no address and no secret.
pub fn read_receivers(path: &Path) -> Result<Vec<Receiver>> {
    let file: File = serde_saphyr::from_str(&read_file(path)?).map_err(|error| {
        let line = error.location().map_or(1, |it| it.line());
        Error::Input(format!("{}, line {line}: `receivers` must list entries with a name, and with webhook and secret or with slack. \
             They may have severity (low, medium or high), and lists of sources, namespaces, and findings and outcomes as reports spell them", path.display()))
    })?;
    let mut receivers: Vec<Receiver> = Vec::new();
    for entry in file.receivers {
        let place = format!("{}: the receiver `{}`", path.display(), entry.name);
        if entry.name.trim().is_empty() || receivers.iter().any(|it| it.name() == entry.name) {
            return Err(Error::Input(format!("{place} needs a name of its own")));
        }
        receivers.push(Receiver::new(entry).or_input(place)?);
    }
    Ok(receivers)
}

impl Receiver {
    fn new(entry: Entry) -> Result<Receiver, String> {
        if entry
            .sources
            .iter()
            .chain(&entry.namespaces)
            .any(|it| it.contains('*'))
        {
            return Err("its `sources` and `namespaces` are whole names, and take no `*`".into());
        }
        let (url, key) = match (&entry.webhook, &entry.secret, &entry.slack) {
            (Some(url), Some(secret), None) => {
                let key = BASE64
                    .decode(secret.trim().trim_start_matches("whsec_"))
                    .ok()
                    .filter(|it| it.len() >= MIN_SECRET_BYTES);
                (url, Some(key.ok_or("its secret must be whsec_ and 24 bytes or more in base64; `openssl rand -base64 32` makes such bytes")?))
            }
            (None, None, Some(url)) => (url, None),
            _ => return Err("it needs either `webhook` and `secret`, or `slack`".into()),
        };
        if entry
            .outcomes
            .iter()
            .any(|it| it.is_waiting() || *it == Outcome::Degraded)
        {
            return Err("its `outcomes` may be achieved, partial, superseded, failed and applied; the others are told as the findings stuck, stale-status and regressed".into());
        }
        let url = http::url(url.trim()).ok_or("its address must start with https:// or http://")?;
        let client = http::client(&url, REQUEST_TIMEOUT, None).map_err(|it| it.to_string())?;
        Ok(Receiver {
            entry,
            url,
            key,
            client,
        })
    }

    pub fn name(&self) -> &str {
        &self.entry.name
    }

    pub fn outcomes(&self) -> &[Outcome] {
        &self.entry.outcomes
    }

    pub fn wants(&self, notice: &Notice) -> bool {
        let (entry, subject) = (&self.entry, &notice.subject);
        let admits = |only: &[String], value: &String| only.is_empty() || only.contains(value);
        let is_chosen = match notice.finding {
            Some(kind) => {
                entry.findings.as_ref().is_none_or(|it| it.contains(&kind))
                    && Some(notice.severity) >= entry.severity
            }
            None => notice
                .outcome
                .is_some_and(|it| entry.outcomes.contains(&it)),
        };
        // A finding on a whole source, or on all, bears on each of its namespaces.
        is_chosen
            && (subject.source.is_empty() || admits(&entry.sources, &subject.source))
            && (subject.name.is_empty() || admits(&entry.namespaces, &subject.namespace))
    }

    /// Ends only once the receiver has taken the message.
    pub async fn deliver(&self, message: &Message) {
        for pause in backoff(FIRST_PAUSE, MAX_PAUSE, Duration::MAX) {
            let Err(why) = self.send(message).await else {
                return;
            };
            tracing::warn!(
                receiver = self.name(),
                id = message.id,
                why,
                "cannot deliver a notification; it will be sent again"
            );
            tokio::time::sleep(pause).await;
        }
    }

    async fn send(&self, message: &Message) -> Result<(), String> {
        let request = self
            .client
            .post(self.url.clone())
            .header("content-type", "application/json");
        let Some(key) = &self.key else {
            return http::fetch(request.body(message.for_slack()))
                .await
                .map(drop);
        };
        let (body, seconds) = (message.for_webhook(), Time::now().utc().timestamp());
        let mut mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
        mac.update(format!("{}.{seconds}.{body}", message.id).as_bytes());
        let signature = format!("v1,{}", BASE64.encode(mac.finalize().into_bytes()));
        let request = request
            .header("webhook-id", &message.id)
            .header("webhook-timestamp", seconds)
            .header("webhook-signature", signature);
        http::fetch(request.body(body)).await.map(drop)
    }
}
