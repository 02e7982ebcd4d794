//! What all requests share: the ledger, its writer, and the bounds on work.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use tokio::sync::{Notify, Semaphore, oneshot, watch};
use tokio::time::timeout;

use super::auth::{Issuers, Provider};
use super::body::{self, Body};
use super::caller::Caller;

use super::losses::{DueGap, Losses};
use super::metrics::Metrics;
use super::monitor::Monitor;
use super::problem::Problem;
use super::throttle::Throttle;
use crate::error::Explain;
use crate::record::body::Refusal;
use crate::record::{Delivery, Draft, Entry, Resource, Time, types};
use crate::retry::with_timeout;
use crate::store::{Appender, KeyFile, Ledger, Receipt, Writer};
use crate::{Error, Result};

/// How long a write waits for its commit, through a restart or failover of the database.
pub const WRITE_TIMEOUT: Duration = Duration::from_secs(25);
/// Fewer than the database's connections, so that readers cannot starve the writer.
const MAX_READERS: usize = 6;
const READ_QUEUE_TIMEOUT: Duration = Duration::from_secs(10);
const READ_TIMEOUT: Duration = Duration::from_secs(600);
const REFUSALS_AT_ONCE: u32 = 20;
const REFUSAL_EVERY: Duration = Duration::from_secs(60);

pub type Shared = Arc<Service>;

pub struct Service {
    pub ledger: Ledger,
    pub monitor: Monitor,
    pub writer: Writer,
    pub key_file: KeyFile,
    pub metrics: Metrics,
    pub public_metrics: bool,
    /// The service's address for people, with no closing slash.
    pub site: String,
    pub provider: Option<Provider>,
    pub issuers: Issuers,
    /// What is wrong with the ledger, from when anything meets it until a verification passes.
    pub damage: watch::Sender<Option<String>>,
    /// Asks for a verification before it is due.
    pub verify_now: Notify,
    pub body_budget: Arc<Semaphore>,
    pub throttle: Throttle,
    pub losses: Losses,
    /// Why the last commit failed, where waiting will not mend it.
    pub write_error: watch::Sender<Option<(Instant, Error)>>,
    pub last_verification: watch::Sender<Option<LastVerification>>,
    readers: Arc<Semaphore>,
    parsers: Arc<Semaphore>,
}

/// The outcome of the service's last check of its whole ledger.
#[derive(Clone, Copy)]
pub struct LastVerification {
    pub at: Time,
    pub size: u64,
    pub is_intact: bool,
}

/// A record that the service makes of its own accord.
pub fn own_draft(record_type: &'static str, body: impl serde::Serialize) -> Draft {
    Draft::ledger_wide(record_type, own_delivery().as_author(), body)
}

pub fn own_delivery() -> Delivery {
    Delivery::Local {
        account: "askgot serve".into(),
    }
}

impl Service {
    pub async fn open(
        ledger: Ledger,
        key_file: KeyFile,
        public_metrics: bool,
        site: String,
        provider: Option<Provider>,
    ) -> Result<Service> {
        let appender = Appender::new(&ledger, &key_file)?;
        appender.checkpoint_file().create()?;
        Ok(Service {
            monitor: Monitor::load(
                ledger.clone(),
                key_file.clone(),
                appender.checkpoint_file().clone(),
            )
            .await?,
            losses: Losses::open(appender.checkpoint_file().path()),
            writer: Writer::start(appender, WRITE_TIMEOUT),
            ledger,
            key_file,
            last_verification: watch::Sender::new(None),
            metrics: Metrics::new(),
            public_metrics,
            site,
            provider,
            issuers: Issuers::default(),
            damage: watch::Sender::new(None),
            verify_now: Notify::new(),
            body_budget: Arc::new(Semaphore::new(body::MAX_BYTES_IN_FLIGHT)),
            throttle: Throttle::default(),
            write_error: watch::Sender::new(None),
            readers: Arc::new(Semaphore::new(MAX_READERS)),
            parsers: Arc::new(Semaphore::new(
                std::thread::available_parallelism().map_or(1, usize::from),
            )),
        })
    }

    pub fn note_damage(&self, why: &str) {
        if self.damage.borrow().is_none() {
            self.damage.send_replace(Some(why.into()));
            self.verify_now.notify_one();
        }
    }

    /// Nothing that could pass for evidence leaves a ledger that is known to be damaged.
    pub fn require_undamaged(&self) -> Result<(), Problem> {
        match &*self.damage.borrow() {
            Some(_) => Err(Problem::unavailable(
                "the ledger is damaged, so no report or pack is given out; `askgot verify` names the first bad record",
            )),
            None => Ok(()),
        }
    }

    /// Redacts under the policy in force.
    pub fn seal(&self, draft: Draft) -> Result<Entry> {
        self.monitor.state().control.sealer.seal(draft, Time::now())
    }

    /// All or nothing, and durable once it returns.
    pub async fn append(&self, entries: Vec<Entry>) -> Result<Vec<Receipt>> {
        let too_slow = "the database did not commit in time";
        let answer = match with_timeout(WRITE_TIMEOUT, too_slow, self.writer.append(entries)).await
        {
            Err(Error::Unavailable(why)) => Err(Error::Unavailable(format!(
                "{why}. The records may or may not be stored; sent again with the same `id` or `at`, they are stored once"
            ))),
            answer => answer,
        };
        match &answer {
            Ok(receipts) => {
                self.metrics.count_records(receipts);
                self.write_error.send_replace(None);
            }
            Err(error @ Error::Failed(_)) => {
                self.write_error
                    .send_replace(Some((Instant::now(), error.clone())));
            }
            Err(_) => {}
        }
        answer
    }

    /// Records the gaps of lost batches. They stay owed if the ledger cannot be written.
    pub async fn record_gaps(&self, gaps: Vec<DueGap>) -> Result<()> {
        if gaps.is_empty() {
            return Ok(());
        }
        if let Some(error) = &self.monitor.state().error {
            return Err(error.clone());
        }
        let seal = |due: &DueGap| self.seal(own_draft(types::GAP, &due.gap));
        self.append(gaps.iter().map(seal).collect::<Result<_>>()?)
            .await?;
        self.losses.recorded(&gaps);
        Ok(())
    }

    /// Records that a caller tried something forbidden, unless they have done so too often of late.
    pub async fn record_refusal(
        &self,
        caller: &Caller,
        resource: Resource,
        attempted: &str,
        cause: &str,
    ) {
        let mut recorded =
            self.throttle
                .allows("refusal", &caller.name, REFUSALS_AT_ONCE, REFUSAL_EVERY);
        if recorded {
            let refusal = Refusal {
                attempted: attempted.into(),
                cause: cause.into(),
            };
            let draft = Draft {
                resource,
                ..Draft::ledger_wide(types::REFUSAL, caller.delivery().as_author(), refusal)
            };
            recorded = match self.seal(draft) {
                Ok(entry) => self.append(vec![entry]).await.is_ok(),
                Err(_) => false,
            };
        }
        self.metrics.count_refusal(recorded);
    }

    /// Runs `work` on a body's text, on another thread unless the body is small. The body comes back, to be held.
    pub async fn parse<T: Send + 'static>(
        self: &Shared,
        mut body: Body,
        work: impl FnOnce(&Service, &str) -> T + Send + 'static,
    ) -> Result<(T, Body), Problem> {
        let service = self.clone();
        let is_small = body.is_small();
        let run = move || {
            let done = work(&service, body.text()?);
            body.discard_text();
            Ok((done, body))
        };
        if is_small {
            return run();
        }
        let doing = "cannot read the body";
        let permit = self
            .parsers
            .clone()
            .acquire_owned()
            .await
            .or_failed(doing)?;
        let parsed = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            run()
        });
        parsed.await.or_failed(doing)?
    }

    /// Runs a read of the ledger in its turn, on a thread of its own, and for a limited time.
    pub async fn read<T: Send + 'static>(
        self: &Shared,
        work: impl AsyncFnOnce(&Service) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let permit = self.readers.clone().acquire_owned();
        let Ok(Ok(permit)) = timeout(READ_QUEUE_TIMEOUT, permit).await else {
            let busy = "too many reads are under way; try again shortly";
            return Err(Problem::new(StatusCode::TOO_MANY_REQUESTS, busy));
        };
        let done = self.on_own_thread(async move |service| {
            let _permit = permit;
            work(service).await.inspect_err(|it| {
                if it.is_damage {
                    service.note_damage(&it.detail)
                }
            })
        });
        let too_slow = "the read took more than 10 minutes; narrow it, or use the command line";
        with_timeout(READ_TIMEOUT, too_slow, done).await?
    }

    /// Keeps long work off the threads that answer requests. Dropping the future stops the work.
    pub async fn on_own_thread<T: Send + 'static>(
        self: &Shared,
        work: impl AsyncFnOnce(&Service) -> T + Send + 'static,
    ) -> Result<T> {
        let service = self.clone();
        let runtime = tokio::runtime::Handle::current();
        let (mut answer, answered) = oneshot::channel();
        tokio::task::spawn_blocking(move || {
            runtime.block_on(async {
                tokio::select! {
                    done = work(&service) => drop(answer.send(done)),
                    () = answer.closed() => {}
                }
            });
        });
        answered.await.or_failed("the work ended without an answer")
    }
}
