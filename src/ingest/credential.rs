//! The token that a command shows to a service: one that was given, or one that a pipeline's platform signs.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use reqwest::Url;
use tokio::sync::Mutex;

use crate::record::json;
use crate::text::read_secret;
use crate::{Error, Result, http};

/// Where a pod's projected service account token is looked for. Its default token is for the API server, and is never sent.
const PROJECTED_TOKEN: &str = "/var/run/secrets/askgot/token";
const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);
/// Such a token lasts five minutes.
const FETCHED_TOKEN_KEPT_FOR: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub enum Credential {
    Given(String),
    /// Read for each request, as a platform replaces it.
    File(PathBuf),
    /// Asked of a workflow's runner, with the secret that the runner gave the job.
    Runner {
        url: Url,
        secret: String,
        last: Arc<Mutex<Option<(Instant, String)>>>,
    },
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .map(|it| it.trim().to_owned())
        .filter(|it| !it.is_empty())
}

impl Credential {
    pub fn find(file: Option<&Path>, service: &Url) -> Result<Credential> {
        if let Some(path) = file {
            // The error for a missing file would print the token.
            if !path.exists()
                && ["askgot_", "eyJ"]
                    .iter()
                    .any(|it| path.to_string_lossy().starts_with(it))
            {
                return Err(Error::Input(
                    "--token-file takes the name of a file; put the token itself in ASKGOT_TOKEN"
                        .into(),
                ));
            }
            return read_secret(path).map(|_| Credential::File(path.into()));
        }
        if let Some(token) = variable("ASKGOT_TOKEN") {
            return Ok(Credential::Given(token));
        }
        let runner = variable("ACTIONS_ID_TOKEN_REQUEST_URL").and_then(|it| http::url(&it));
        if let Some((mut url, secret)) = runner.zip(variable("ACTIONS_ID_TOKEN_REQUEST_TOKEN")) {
            url.query_pairs_mut().append_pair(
                "audience",
                &variable("ASKGOT_AUDIENCE").unwrap_or(http::origin(service)),
            );
            return Ok(Credential::Runner {
                url,
                secret,
                last: Arc::default(),
            });
        }
        if Path::new(PROJECTED_TOKEN).exists() {
            return Ok(Credential::File(PROJECTED_TOKEN.into()));
        }
        Err(Error::Input("--url needs a token, in ASKGOT_TOKEN or --token-file. A workflow that has the permission `id-token: write` needs neither".into()))
    }

    pub async fn token(&self) -> Result<String> {
        let (url, secret, last) = match self {
            Credential::Given(token) => return Ok(token.clone()),
            Credential::File(path) => return read_secret(path),
            Credential::Runner { url, secret, last } => (url, secret, last),
        };
        let mut last = last.lock().await;
        if let Some((_, token)) = last
            .as_ref()
            .filter(|(at, _)| at.elapsed() < FETCHED_TOKEN_KEPT_FOR)
        {
            return Ok(token.clone());
        }
        let answer = http::fetch_json(
            http::client(url, REQUEST_TIMEOUT, None)?
                .get(url.clone())
                .bearer_auth(secret),
        )
        .await;
        let answer = answer.map_err(|why| {
            Error::Unavailable(format!("the workflow's runner gave no signed token: {why}"))
        })?;
        Ok(last
            .insert((Instant::now(), json::text(&answer["value"]).into()))
            .1
            .clone())
    }
}
