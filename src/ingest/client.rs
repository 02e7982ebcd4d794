//! Talks to a running `askgot serve`. What is sent is not redacted yet: the service holds the keys.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::Path;
use std::time::Duration;

use reqwest::{Method, RequestBuilder, Response, StatusCode, Url};
use serde_json::Value;

use super::credential::Credential;
use crate::error::{Explain, innermost};
use crate::record::{Record, json};
use crate::retry::{backoff, retry};
use crate::sources::Route;
use crate::text::shortened;
use crate::{Error, Result, http};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(120);
/// The service gives up on a report or a pack after ten minutes.
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(3600);
/// Long enough for the service to restart.
const RETRY_TIMEOUT: Duration = Duration::from_secs(20);
const MAX_PAUSE: Duration = Duration::from_secs(4);

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    base: Url,
    credential: Credential,
}

impl Client {
    /// With `authority`, a PEM file, only its certificates are trusted.
    pub fn new(url: &str, token_file: Option<&Path>, authority: Option<&Path>) -> Result<Client> {
        let base = http::url(url).ok_or_else(|| {
            Error::Input("--url must look like https://askgot.example.com:8443".into())
        })?;
        if !base.username().is_empty() || base.password().is_some() {
            return Err(Error::Input(
                "--url must not hold a user or password; the token goes in ASKGOT_TOKEN".into(),
            ));
        }
        let trusted = authority.map(http::certificates_in).transpose()?;
        let http = http::client(&base, REQUEST_TIMEOUT, trusted)?;
        Ok(Client {
            http,
            credential: Credential::find(token_file, &base)?,
            base,
        })
    }

    pub fn address(&self) -> String {
        self.base.to_string()
    }

    /// Whether the token and unredacted records would cross a network unencrypted.
    pub fn is_exposed(&self) -> bool {
        !http::is_private(&self.base)
    }

    /// The body of the answer to a GET of a path such as `["v1", "checkpoint"]`.
    pub async fn get(&self, path: &[&str], query: &[(&str, &str)]) -> Result<String> {
        self.call(|| self.http.get(self.url(path)).query(query))
            .await
    }

    /// Sends documents in one request, which is safe to repeat, and gives the service's answer.
    pub async fn send(&self, route: &Route, source: &str, documents: &[String]) -> Result<Value> {
        let segments = route.path.split('/').skip(1);
        let path: Vec<&str> = segments
            .map(|it| if it == "{source}" { source } else { it })
            .collect();
        let request = || {
            let post = self.http.post(self.url(&path));
            post.header("content-type", route.media_type)
                .body((route.wrap)(documents))
        };
        match json::parse(&self.call(request).await?) {
            Ok(answer) if answer["added"].is_u64() => Ok(answer),
            _ => Err(Error::Failed(format!(
                "{} did not answer as Askgot does; check --url",
                self.base
            ))),
        }
    }

    /// Sends a request that is not safe to repeat, and gives the service's answer.
    pub async fn change(
        &self,
        method: Method,
        path: &[&str],
        query: &[(&str, String)],
        body: String,
    ) -> Result<Value> {
        let answer = self
            .attempt(
                self.http
                    .request(method, self.url(path))
                    .query(query)
                    .body(body),
            )
            .await?;
        json::parse(&answer.text().await.map_err(|it| self.unreached(it))?)
            .or_failed(format!("{} did not answer as Askgot does", self.base))
    }

    /// Gives a large answer whole, in a temporary file.
    pub async fn download(
        &self,
        method: Method,
        path: &[&str],
        query: &[(&str, String)],
    ) -> Result<File> {
        const KEEPING: &str = "cannot keep the answer in a temporary file";
        let mut answer = self
            .attempt(
                self.http
                    .request(method, self.url(path))
                    .query(query)
                    .timeout(DOWNLOAD_TIMEOUT),
            )
            .await?;
        let mut file = tempfile::tempfile().or_failed(KEEPING)?;
        while let Some(chunk) = answer.chunk().await.map_err(|it| self.unreached(it))? {
            file.write_all(&chunk).or_failed(KEEPING)?;
        }
        file.rewind().or_failed(KEEPING)?;
        Ok(file)
    }

    /// All the records of a type that governs the ledger.
    pub async fn control_records(&self, record_type: &str) -> Result<Vec<Record>> {
        let own = json::parse(&self.get(&["v1", "token"], &[]).await?).unwrap_or_default();
        if json::items(&own["sources"]).len() + json::items(&own["namespaces"]).len() > 0 {
            return Err(Error::Input(format!(
                "a token that is limited to sources or namespaces cannot read `{record_type}` records"
            )));
        }
        self.records_of_type(record_type).await
    }

    /// Those that the token may read.
    pub async fn records_of_type(&self, record_type: &str) -> Result<Vec<Record>> {
        let mut records: Vec<Record> = Vec::new();
        loop {
            let after = records.last().map_or(0, |it| it.header.seq).to_string();
            let page = self
                .get(
                    &["v1", "records"],
                    &[("type", record_type), ("after", &after)],
                )
                .await?;
            if page.is_empty() {
                return Ok(records);
            }
            for line in page.lines() {
                records
                    .push(Record::from_line(line).or_failed("cannot read the service's answer")?);
            }
        }
    }

    fn url(&self, path: &[&str]) -> Url {
        let mut url = self.base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        url
    }

    async fn call(&self, request: impl Fn() -> RequestBuilder) -> Result<String> {
        let pauses = backoff(Duration::from_millis(200), MAX_PAUSE, RETRY_TIMEOUT);
        let attempt = async || {
            self.attempt(request())
                .await?
                .text()
                .await
                .map_err(|it| self.unreached(it))
        };
        retry(pauses, Error::is_unavailable, attempt).await
    }

    fn unreached(&self, error: reqwest::Error) -> Error {
        match innermost(&error) {
            _ if error.is_builder() => {
                Error::Input("the token holds characters that no token has".into())
            }
            why if why.contains("certificate") => Error::Failed(format!(
                "cannot trust {}: {why}; name its authority with --ca-file",
                self.base
            )),
            why => Error::Unavailable(format!("cannot reach {}: {why}", self.base)),
        }
    }

    /// Gives an answer only if it is a success.
    async fn attempt(&self, request: RequestBuilder) -> Result<Response> {
        let answer = request
            .bearer_auth(self.credential.token().await?)
            .send()
            .await;
        let answer = answer.map_err(|it| self.unreached(it))?;
        let status = answer.status();
        if status.is_success() {
            return Ok(answer);
        }
        let text = answer.text().await.map_err(|it| self.unreached(it))?;
        let problem = json::parse(&text).unwrap_or_default();
        let mut said = format!("the service answered {status}");
        if let Some(detail) = problem["detail"].as_str() {
            said += &format!(": {}", shortened(detail, 1000));
        }
        Err(match status {
            StatusCode::CONFLICT => Error::Conflict(said),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::REQUEST_TIMEOUT => Error::Unavailable(said),
            _ if status.is_server_error() => Error::Unavailable(said),
            _ => Error::Input(said),
        })
    }
}
