//! The socket, TLS, and the way from start to a drained stop.

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum_server::tls_rustls::{RustlsAcceptor, RustlsConfig};
use axum_server::{AddrListener, Handle, Server};

use super::auth::{Provider, ProviderOptions};
use super::connections::{Listener, Peer};
use super::service::{Service, WRITE_TIMEOUT};
use super::{background, routes, web};
use crate::error::Explain;
use crate::notify::read_receivers;
use crate::record::Span;
use crate::store::{KeyFile, Ledger};
use crate::text::read_secret;
use crate::timestamping::Authority;
use crate::witness::Witness;
use crate::{Error, Result};

const HEADERS_TIMEOUT: Duration = Duration::from_secs(10);
/// Longer than the 90 seconds for which Go's clients keep an idle connection, so that they are the ones to close it.
const IDLE_TIMEOUT: Duration = Duration::from_secs(120);
/// Of a request's line and headers, which anyone may send on every connection.
const MAX_HEAD_BYTES: usize = 128 << 10;
const LAST_GAPS_TIMEOUT: Duration = Duration::from_secs(2);
const RELOAD_CERTIFICATE_EVERY: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct Options {
    /// The address to listen on; port 0 takes a free one
    #[arg(
        long,
        env = "ASKGOT_LISTEN",
        default_value = "127.0.0.1:8420",
        value_name = "ADDR"
    )]
    listen: String,
    /// The certificate chain, in PEM; it is read anew every 30 seconds
    #[arg(
        long,
        env = "ASKGOT_TLS_CERT",
        requires = "tls_key",
        value_name = "FILE"
    )]
    tls_cert: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(
        long,
        env = "ASKGOT_TLS_KEY",
        requires = "tls_cert",
        value_name = "FILE"
    )]
    tls_key: Option<PathBuf>,
    /// Listen beyond loopback without TLS, behind a proxy that provides it
    #[arg(long, env = "ASKGOT_PLAIN_HTTP", conflicts_with = "tls_cert")]
    plain_http: bool,
    /// Serve /metrics without a token beyond loopback too; they name the sources
    #[arg(long, env = "ASKGOT_PUBLIC_METRICS")]
    public_metrics: bool,
    /// How often to verify the whole ledger; 0s never does
    #[arg(
        long,
        env = "ASKGOT_VERIFY_EVERY",
        default_value = "6h",
        value_name = "DURATION"
    )]
    pub(super) verify_every: Span,
    /// How often to look for findings, for notifications, their feed and /metrics; 0s never does
    #[arg(
        long,
        env = "ASKGOT_FINDINGS_EVERY",
        default_value = "1m",
        value_name = "DURATION"
    )]
    pub(super) findings_every: Span,
    /// Get RFC 3161 timestamps of the checkpoint from this authority, and record them
    #[arg(long, env = "ASKGOT_TSA", hide_env_values = true, value_name = "URL")]
    pub(super) tsa: Option<Authority>,
    /// How often to get one, unless nothing was recorded since the last
    #[arg(
        long,
        env = "ASKGOT_TIMESTAMP_EVERY",
        default_value = "1h",
        value_name = "DURATION"
    )]
    pub(super) timestamp_every: Span,
    /// Take pull requests and reviews by webhook, if they are signed with the secret in this file
    #[arg(long, env = "ASKGOT_WEBHOOK_SECRET_FILE", value_name = "FILE")]
    webhook_secret_file: Option<PathBuf>,
    /// The address by which people reach the service, for links and for signing in [default: the one that it listens on]
    #[arg(long, env = "ASKGOT_PUBLIC_URL", value_name = "URL", value_parser = site)]
    public_url: Option<String>,
    /// Tell the webhooks and Slack channels in this file of findings and of damage
    #[arg(long, env = "ASKGOT_NOTIFY", value_name = "FILE")]
    notify: Option<PathBuf>,
    /// Have this witness cosign the ledger, and record that; repeat for several
    #[arg(
        long,
        env = "ASKGOT_WITNESS",
        hide_env_values = true,
        value_delimiter = ',',
        value_name = "KEY=URL"
    )]
    pub(super) witness: Vec<Witness>,
    /// How often to ask each witness
    #[arg(
        long,
        env = "ASKGOT_WITNESS_EVERY",
        default_value = "10m",
        value_name = "DURATION"
    )]
    pub(super) witness_every: Span,
    /// Serve no web interface
    #[arg(long, env = "ASKGOT_NO_PAGES")]
    pub(super) no_pages: bool,
    #[command(flatten)]
    provider: ProviderOptions,
    #[arg(skip)]
    quiet: bool,
}

fn site(text: &str) -> Result<String, &'static str> {
    let url = crate::http::url(text).filter(|it| it.path() == "/" && it.query().is_none());
    url.map(|it| crate::http::origin(&it))
        .ok_or("it must look like https://askgot.example.com, with no path")
}

pub fn start_log() {
    // A log that cannot be written, as on a full disk, must not stop the service.
    let log = tracing_subscriber::fmt()
        .json()
        .flatten_event(true)
        .with_target(false)
        .log_internal_errors(false);
    let _ = log.with_writer(std::io::stderr).try_init();
}

impl Options {
    /// For a person at a terminal: no log, and nothing taken from the environment.
    pub fn quiet(listen: &str) -> Options {
        let every = Span::seconds(60);
        Options {
            listen: listen.into(),
            tls_cert: None,
            tls_key: None,
            plain_http: false,
            public_metrics: false,
            verify_every: every,
            findings_every: every,
            tsa: None,
            timestamp_every: every,
            webhook_secret_file: None,
            public_url: None,
            notify: None,
            witness: Vec::new(),
            witness_every: every,
            provider: ProviderOptions::default(),
            no_pages: false,
            quiet: true,
        }
    }

    fn address(&self) -> Result<SocketAddr> {
        let listen = &self.listen;
        let Ok(Some(address)) = listen.to_socket_addrs().map(|mut all| all.next()) else {
            return Err(Error::Input(format!(
                "--listen takes a host and port such as 127.0.0.1:8420, not {listen}"
            )));
        };
        if address.ip().is_loopback() || self.tls_cert.is_some() || self.plain_http {
            return Ok(address);
        }
        Err(Error::Input(format!(
            "on {address} tokens would cross the network in the clear; give --tls-cert and --tls-key, \
             or --plain-http if a proxy provides TLS"
        )))
    }

    async fn tls(&self) -> Result<Option<RustlsConfig>> {
        let Some((cert, key)) = self.tls_cert.clone().zip(self.tls_key.clone()) else {
            return Ok(None);
        };
        let doing = format!(
            "cannot use the certificate {} with the key {}",
            cert.display(),
            key.display()
        );
        let config = RustlsConfig::from_pem_file(&cert, &key)
            .await
            .or_input(&doing)?;
        let renewed = config.clone();
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(RELOAD_CERTIFICATE_EVERY).await;
                if let Err(why) = renewed.reload_from_pem_file(&cert, &key).await {
                    tracing::warn!(%why, "{doing}; the one before stays in use");
                }
            }
        });
        Ok(Some(config))
    }
}

/// Serves until SIGTERM or Ctrl-C, then finishes what is under way. `listening` gets the service's URL.
pub async fn serve(
    ledger: Ledger,
    key_file: KeyFile,
    options: Options,
    listening: impl FnOnce(&str),
) -> Result<()> {
    if !options.quiet {
        start_log();
    }
    let address = options.address()?;
    let tls = options.tls().await?;
    let webhook_secret = options
        .webhook_secret_file
        .as_deref()
        .map(read_secret)
        .transpose()?;
    let receivers = options
        .notify
        .as_deref()
        .map(read_receivers)
        .transpose()?
        .unwrap_or_default();
    if !receivers.is_empty() && options.findings_every == Span::ZERO {
        return Err(Error::Input(
            "--notify needs a --findings-every of more than 0s".into(),
        ));
    }
    if key_file.is_exposed() {
        tracing::warn!(file = %key_file.0.display(), "other accounts can read the key file; run `chmod o-rwx` on it");
    }
    let public_metrics = options.public_metrics || address.ip().is_loopback();

    let listener = Listener::bind_to(address.into())
        .await
        .or_failed(format!("cannot listen on {address}"))?;
    let scheme = if tls.is_some() { "https" } else { "http" };
    let url = format!(
        "{scheme}://{}",
        listener
            .get_local_addr()
            .or_failed("cannot listen")?
            .address
    );

    let site = options.public_url.clone().unwrap_or(url.clone());
    let provider = Provider::new(&options.provider, &site)?;
    let service = Arc::new(Service::open(ledger, key_file, public_metrics, site, provider).await?);
    let handle = Handle::new();
    let asked_to_stop = stop_signal().or_failed("cannot watch for signals")?;
    let mut server = Server::<Peer>::from_listener(listener)
        .handle(handle.clone())
        .first_request_timeout(HEADERS_TIMEOUT);
    let http = server.http_builder();
    http.http1()
        .header_read_timeout(IDLE_TIMEOUT)
        .max_buf_size(MAX_HEAD_BYTES);
    http.http2().keep_alive_interval(IDLE_TIMEOUT);
    tokio::spawn(async move {
        asked_to_stop.await;
        tracing::info!("draining");
        handle.graceful_shutdown(Some(WRITE_TIMEOUT + Duration::from_secs(1)));
    });

    let mut tasks = background::start(&service, &options, &receivers);
    tracing::info!(url, ledger = %service.ledger.location(), "listening");
    listening(&url);
    let pages = |api| {
        if options.no_pages {
            api
        } else {
            web::add_pages(api, &service)
        }
    };
    let app = routes::router(&service, pages, webhook_secret.as_deref())
        .into_make_service_with_connect_info::<Peer>();
    let served = match tls {
        Some(config) => {
            server
                .acceptor(RustlsAcceptor::new(config))
                .serve(app)
                .await
        }
        None => server.serve(app).await,
    };
    tasks.shutdown().await;
    // Gaps that cannot be written now wait in their file for the next start.
    let last_gaps = service.record_gaps(service.losses.unrecorded());
    let _ = tokio::time::timeout(LAST_GAPS_TIMEOUT, last_gaps).await;
    tracing::info!("stopped");
    served.or_failed("cannot serve")
}

/// Starts to listen at once, so that no signal is missed between the start and the first poll.
#[cfg(unix)]
pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
