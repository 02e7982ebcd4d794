//! The public keys of the issuers that rules name. Each issuer is fetched by itself, so one that is down holds up no other.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use jsonwebtoken::jwk::Jwk;
use tokio::sync::watch;
use tokio::time::Instant;

use crate::http;
use crate::record::body::Trust;
use crate::record::json;
use crate::server::trust::{key_source, read_keys};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(5);
/// However many unknown keys are named, an issuer is asked no more often than this.
const MIN_INTERVAL: Duration = Duration::from_secs(1);
/// Older keys are used while newer ones are fetched. A withdrawn key stops working after about this long.
const FRESH_FOR: Duration = Duration::from_secs(300);
/// While an issuer is down, the keys that it last gave count for this long.
const KEPT_FOR: Duration = Duration::from_secs(24 * 3600);

/// An issuer's name, the address of its keys, and the certificates that are trusted for it.
type Place = (String, Option<String>, Option<String>);

#[derive(Default)]
pub struct Issuers(Mutex<HashMap<Place, Arc<Issuer>>>);

#[derive(Default)]
struct Issuer {
    keys: watch::Sender<Option<(Instant, Vec<Jwk>)>>,
    /// When the last fetch began, and how it ended. The lock is held during a fetch.
    last_fetch: tokio::sync::Mutex<Option<(Instant, Result<(), String>)>>,
}

/// A token need not name its key.
fn with_id(keys: &[Jwk], id: Option<&str>) -> Vec<Jwk> {
    keys.iter()
        .filter(|it| id.is_none() || it.common.key_id.as_deref() == id)
        .cloned()
        .collect()
}

impl Issuers {
    /// The issuer's keys with this id. An error says why the issuer cannot be asked.
    pub async fn keys(&self, trust: &Trust, id: Option<&str>) -> Result<Vec<Jwk>, String> {
        if let Some(recorded) = &trust.keys {
            return Ok(with_id(&read_keys(&json::parse(recorded)?), id));
        }
        let place = (
            trust.issuer.clone(),
            trust.keys_url.clone(),
            trust.ca.clone(),
        );
        let issuer = self
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(place)
            .or_default()
            .clone();
        let fresh = issuer.known(id, FRESH_FOR);
        if !fresh.is_empty() {
            return Ok(fresh);
        }
        let kept = issuer.known(id, KEPT_FOR);
        let (fetching, trust, asked_at) = (issuer.clone(), trust.clone(), Instant::now());
        let refresh = tokio::spawn(async move { fetching.refresh(&trust, asked_at).await });
        // An issuer that answers at once can withdraw a key at once.
        let patience = if kept.is_empty() {
            Duration::MAX
        } else {
            MIN_INTERVAL
        };
        match tokio::time::timeout(patience, refresh).await {
            Ok(Ok(Ok(()))) => Ok(issuer.known(id, KEPT_FOR)),
            Ok(Ok(Err(why))) if kept.is_empty() => Err(why),
            _ => Ok(kept),
        }
    }
}

impl Issuer {
    fn known(&self, id: Option<&str>, max_age: Duration) -> Vec<Jwk> {
        let keys = self.keys.borrow();
        keys.as_ref()
            .filter(|(at, _)| at.elapsed() < max_age)
            .map_or(Vec::new(), |(_, keys)| with_id(keys, id))
    }

    /// Calls that wait together share one fetch.
    async fn refresh(&self, trust: &Trust, asked_at: Instant) -> Result<(), String> {
        let mut last_fetch = self.last_fetch.lock().await;
        match &*last_fetch {
            Some((began, ended)) if *began >= asked_at => return ended.clone(),
            Some((began, _)) => tokio::time::sleep_until(*began + MIN_INTERVAL).await,
            None => {}
        }
        let began = Instant::now();
        let ended = fetch(trust)
            .await
            .map(|keys| drop(self.keys.send_replace(Some((began, keys)))));
        if let Err(why) = &ended
            && !matches!(&*last_fetch, Some((_, before)) if *before == ended)
        {
            tracing::warn!(issuer = trust.issuer, why, "cannot get an issuer's keys");
        }
        *last_fetch = Some((began, ended.clone()));
        ended
    }
}

async fn fetch(trust: &Trust) -> Result<Vec<Jwk>, String> {
    let url = match &trust.keys_url {
        Some(url) => url.clone(),
        None => {
            let found = get(
                trust,
                &format!(
                    "{}/.well-known/openid-configuration",
                    trust.issuer.trim_end_matches('/')
                ),
            )
            .await?;
            if found["issuer"] != trust.issuer {
                return Err("its discovery document names another issuer".into());
            }
            json::text(&found["jwks_uri"]).into()
        }
    };
    let keys = read_keys(&get(trust, &url).await?);
    if keys.is_empty() {
        return Err("it lists no key".into());
    }
    Ok(keys)
}

async fn get(trust: &Trust, url: &str) -> Result<serde_json::Value, String> {
    let url = key_source(url)?;
    let trusted = trust
        .ca
        .as_ref()
        .map(|it| http::certificates(it.as_bytes()))
        .transpose()?;
    let client = http::client(&url, REQUEST_TIMEOUT, trusted).map_err(|it| it.to_string())?;
    http::fetch_json(client.get(url)).await
}
