//! What all our requests over HTTP have in common.

use std::path::Path;
use std::time::Duration;

use reqwest::{Certificate, Client, RequestBuilder, StatusCode, Url};

use crate::error::{Explain, innermost};
use crate::{Error, Result};

/// Keys, timestamps and cosignatures have a few kilobytes.
const MAX_ANSWER_BYTES: usize = 1 << 20;

pub fn url(text: &str) -> Option<Url> {
    Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// The client follows no redirect. With `trusted`, no other certificates count.
pub fn client(url: &Url, timeout: Duration, trusted: Option<Vec<Certificate>>) -> Result<Client> {
    let mut builder = Client::builder()
        .user_agent(concat!("askgot/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(Duration::from_secs(10))
        .timeout(timeout);
    // Plain HTTP must work on a machine that has no trust store.
    if let Some(trusted) = trusted.or_else(|| (url.scheme() == "http").then(Vec::new)) {
        builder = builder.tls_certs_only(trusted);
    }
    builder
        .build()
        .map_err(|error| Error::Failed(format!("cannot set up TLS: {}", innermost(&error))))
}

/// Whether nobody on the way can read or alter what travels to this address.
pub fn is_private(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    url.scheme() == "https" || ["localhost", "127.0.0.1", "[::1]"].contains(&host)
}

/// An address for a message. The rest of a URL may hold a password.
pub fn origin(url: &Url) -> String {
    url.origin().ascii_serialization()
}

pub fn certificates(pem: &[u8]) -> Result<Vec<Certificate>, &'static str> {
    let found = Certificate::from_pem_bundle(pem).unwrap_or_default();
    if found.is_empty() {
        return Err("it holds none in PEM form");
    }
    Ok(found)
}

pub fn certificates_in(path: &Path) -> Result<Vec<Certificate>> {
    let doing = format!("cannot read certificates from {}", path.display());
    certificates(&std::fs::read(path).or_input(&doing)?).or_input(&doing)
}

/// Sends a request whose answer is small. An error does not quote the address.
pub async fn exchange(request: RequestBuilder) -> Result<(StatusCode, Vec<u8>), String> {
    let unreached = |error: reqwest::Error| innermost(&error.without_url());
    let mut answer = request.send().await.map_err(unreached)?;
    let mut body = Vec::new();
    while let Some(chunk) = answer.chunk().await.map_err(unreached)? {
        body.extend(chunk);
        if body.len() > MAX_ANSWER_BYTES {
            return Err(format!("its answer is over {} MiB", MAX_ANSWER_BYTES >> 20));
        }
    }
    Ok((answer.status(), body))
}

/// Like `exchange`, where only success will do.
pub async fn fetch(request: RequestBuilder) -> Result<Vec<u8>, String> {
    match exchange(request).await? {
        (status, body) if status.is_success() => Ok(body),
        (status, _) => Err(format!("it answered {status}")),
    }
}

pub async fn fetch_json(request: RequestBuilder) -> Result<serde_json::Value, String> {
    serde_json::from_slice(&fetch(request).await?).map_err(|_| "its answer is not JSON".into())
}
