//! Asks a time-stamping authority to vouch for a checkpoint.

use std::time::Duration;

use reqwest::Url;

use crate::chain::{SignedCheckpoint, Timestamp};
use crate::error::Explain;
use crate::record::Bytes;
use crate::{Error, Result, http};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);

/// An RFC 3161 service. It learns a hash and nothing else.
#[derive(Clone)]
pub struct Authority(Url);

impl std::str::FromStr for Authority {
    type Err = &'static str;

    fn from_str(url: &str) -> Result<Authority, &'static str> {
        http::url(url)
            .map(Authority)
            .ok_or("it must look like https://tsa.example.com/tsr")
    }
}

impl Authority {
    pub async fn stamp(&self, checkpoint: SignedCheckpoint) -> Result<Timestamp> {
        let doing = format!("no timestamp from {}", http::origin(&self.0));
        let nonce = u64::from_be_bytes(Bytes::random().0);
        let request = http::client(&self.0, REQUEST_TIMEOUT, None)?.post(self.0.clone());
        let request = request.header("content-type", "application/timestamp-query");
        let response = http::fetch(request.body(Timestamp::request(&checkpoint, nonce))).await;
        let response = response.map_err(|why| Error::Unavailable(format!("{doing}: {why}")))?;
        Timestamp::answered(checkpoint, nonce, response).or_failed(doing)
    }
}
