//! The service's background tasks: following the ledger, verifying it, timestamping it, recording losses as gaps,
//! keeping the stored verdicts, retention and the metrics.

use std::collections::BTreeMap;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use super::Options;
use super::service::{LastVerification, Service, Shared, own_delivery, own_draft};
use super::witnessing::keep_cosigned;
use crate::chain::{Outside, Timestamp};
use crate::history::{Finding, FindingKind, History, ledger_wide_findings};
use crate::notify::Receiver;
use crate::record::{Time, types};
use crate::report::Query;
use crate::store::Snapshot;
use crate::timestamping::Authority;
use crate::verdicts::{self, Consumer, Needs};
use crate::{Error, Result, retention};

/// A revocation or a new policy counts within about this long.
const FOLLOW_EVERY: Duration = Duration::from_millis(250);
const GAPS_EVERY: Duration = Duration::from_secs(1);
const SOURCES_EVERY: Duration = Duration::from_secs(2);
const VERDICTS_EVERY: Duration = Duration::from_secs(2);
/// Keeps the backlog short enough for readers to fold.
const MAX_VERDICTS_PAUSE: Duration = Duration::from_secs(10);
const RETENTION_EVERY: Duration = Duration::from_secs(24 * 3600);
/// Each source is a time series.
const MAX_SOURCES: usize = 1000;
const MAX_ATTESTATIONS_IN_A_ROW: u64 = 32;
/// A task rests this many times as long as it worked, so that a large ledger does not keep a core busy.
const REST_FACTOR: u32 = 9;

/// The tasks end when the set is dropped.
pub fn start(service: &Shared, options: &Options, receivers: &[Receiver]) -> JoinSet<()> {
    let mut tasks = JoinSet::new();
    let follower = service.clone();
    tasks.spawn(async move {
        let mut was_fatal = false;
        loop {
            let is_fatal = follower.monitor.state().fatal_error().is_some();
            // So the verdict follows a restore, and its acceptance, at once.
            if std::mem::replace(&mut was_fatal, is_fatal) != is_fatal {
                follower.verify_now.notify_one();
            }
            sleep(FOLLOW_EVERY).await;
            follower.monitor.refresh().await;
        }
    });
    let recorder = service.clone();
    tasks.spawn(async move {
        loop {
            // A gap that cannot be written stays due, and `/readyz` names the cause.
            let _ = recorder.record_gaps(recorder.losses.due()).await;
            sleep(GAPS_EVERY).await;
        }
    });
    tasks.spawn(repeat(
        service.clone(),
        "hear the sources",
        SOURCES_EVERY,
        update_source_clocks,
    ));
    let every = options.verify_every.duration();
    if !every.is_zero() {
        tasks.spawn(keep_verified(service.clone(), every));
    }
    tasks.spawn(keep_verdicts(service.clone()));
    tasks.spawn(repeat(
        service.clone(),
        "apply the policy's retention",
        RETENTION_EVERY,
        expire,
    ));
    let every = options.findings_every.duration();
    tasks.spawn(repeat(
        service.clone(),
        "count the open findings",
        every,
        count_findings,
    ));
    super::notifying::start(&mut tasks, service, receivers, every);
    for witness in &options.witness {
        tasks.spawn(keep_cosigned(
            service.clone(),
            witness.clone(),
            options.witness_every.duration().max(FOLLOW_EVERY),
        ));
    }
    if let Some(authority) = options.tsa.clone() {
        let stamp = async move |service: &Service| timestamp(service, &authority).await;
        let every = options.timestamp_every.duration();
        tasks.spawn(repeat(service.clone(), "get a timestamp", every, stamp));
    }
    tasks
}

async fn repeat(
    service: Shared,
    what: &'static str,
    every: Duration,
    task: impl AsyncFn(&Service) -> Result<()> + Clone + Send + 'static,
) {
    while !every.is_zero() {
        let began = Instant::now();
        let task = task.clone();
        let done = service.on_own_thread(async move |service| task(service).await);
        // The monitor logs an error that concerns the whole ledger, once.
        if let Err(why) = done.await.flatten()
            && service.monitor.state().error.is_none()
        {
            tracing::warn!(%why, "cannot {what}");
        }
        sleep(every.max(rest(began))).await;
    }
}

pub fn rest(began: Instant) -> Duration {
    began.elapsed() * REST_FACTOR
}

/// Says why a task fails only when the reason is new, as a role without the grants fails every time.
pub struct Complaints {
    what: String,
    last: Option<Error>,
}

impl Complaints {
    pub fn new(what: impl Into<String>) -> Complaints {
        Complaints {
            what: what.into(),
            last: None,
        }
    }

    /// Says whether the work succeeded.
    pub fn note(&mut self, done: Result<()>) -> bool {
        let error = done.err();
        if let Some(why) = error.as_ref().filter(|_| error != self.last) {
            tracing::warn!(%why, "cannot {}", self.what);
        }
        self.last = error;
        self.last.is_none()
    }
}

async fn keep_verified(service: Shared, every: Duration) {
    let mut complaints = Complaints::new("verify the ledger");
    loop {
        let began = Instant::now();
        let is_done = complaints.note(service.on_own_thread(verify).await.flatten());
        let pause = if is_done {
            every
        } else {
            every.min(MAX_VERDICTS_PAUSE)
        };
        sleep(began.elapsed()).await;
        let _ = tokio::time::timeout(pause.max(rest(began)), service.verify_now.notified()).await;
    }
}

async fn keep_verdicts(service: Shared) {
    let mut complaints = Complaints::new("store verdicts, so pages and reports are slower");
    loop {
        let began = Instant::now();
        let done = service.on_own_thread(async |service| {
            let state = service.monitor.state();
            if state.error.is_none() {
                verdicts::update(&service.ledger, &state.keys, |_, _| {}).await?;
            }
            Ok(())
        });
        complaints.note(done.await.flatten());
        sleep(rest(began).clamp(VERDICTS_EVERY, MAX_VERDICTS_PAUSE)).await;
    }
}

async fn expire(service: &Service) -> Result<()> {
    let due = retention::due(&mut service.monitor.snapshot().await?, Time::now()).await?;
    for (expires, before) in due {
        let plan = retention::plan(
            &mut service.monitor.snapshot().await?,
            expires,
            before,
            |_, _| {},
        )
        .await?;
        let records = plan.records.count();
        plan.carry_out(
            &service.ledger,
            &service.key_file,
            &own_delivery().as_author(),
        )
        .await?;
        tracing::info!(records, %expires, %before, "expired as the policy says");
    }
    Ok(())
}

async fn update_source_clocks(service: &Service) -> Result<()> {
    let mut snapshot = service.ledger.snapshot().await?;
    let mut heard = Vec::new();
    for source in snapshot.sources().await?.into_iter().take(MAX_SOURCES) {
        if let Some(at) = verdicts::last_heard(&mut snapshot, &source, Time::now()).await? {
            heard.push((source, at));
        }
    }
    service.metrics.set_heard(heard);
    Ok(())
}

/// Findings that have not ended, by kind.
struct OpenFindings(BTreeMap<&'static str, u64>);

impl OpenFindings {
    fn count<'a>(&mut self, findings: impl IntoIterator<Item = &'a Finding>) {
        for finding in findings {
            *self.0.entry(finding.kind.word()).or_default() +=
                u64::from(finding.ended_at.is_none());
        }
    }
}

impl Consumer for OpenFindings {
    fn needs(&self) -> Needs {
        Needs {
            troubles: true,
            ..Needs::default()
        }
    }

    fn take(&mut self, history: &History) -> Result<()> {
        self.count(&history.findings);
        Ok(())
    }
}

async fn count_findings(service: &Service) -> Result<()> {
    let none = OpenFindings(
        FindingKind::ALL
            .iter()
            .map(|kind| (kind.word(), 0))
            .collect(),
    );
    let ongoing = Query {
        from: Some(Time::MAX),
        ..Query::default()
    };
    let (mut open, context) = verdicts::judge(
        &mut service.monitor.snapshot().await?,
        &ongoing,
        none,
        |_, _| {},
    )
    .await?;
    open.count(
        ledger_wide_findings(&context)
            .iter()
            .map(|(_, finding)| finding),
    );
    service.metrics.set_open_findings(
        open.0
            .into_iter()
            .map(|(kind, count)| (kind.to_owned(), count)),
    );
    Ok(())
}

/// Whether anything but timestamps and cosignatures follows a record. Those need none of their own.
pub async fn has_news_after(snapshot: &mut Snapshot, seq: u64) -> Result<bool> {
    if snapshot.size().saturating_sub(seq) > MAX_ATTESTATIONS_IN_A_ROW {
        return Ok(true);
    }
    let later = snapshot
        .by_seq(&Vec::from_iter(seq + 1..=snapshot.size()))
        .await?;
    Ok(later.iter().any(|it| {
        !types::ATTESTATIONS
            .iter()
            .any(|attestation| it.is(attestation))
    }))
}

async fn timestamp(service: &Service, authority: &Authority) -> Result<()> {
    let mut snapshot = service.monitor.snapshot().await?;
    let checkpoint = snapshot.checkpoint.clone();
    let recent = snapshot
        .by_seq(&Vec::from_iter(
            snapshot.size().saturating_sub(MAX_ATTESTATIONS_IN_A_ROW)..=snapshot.size(),
        ))
        .await?;
    let last = recent.iter().rfind(|it| it.is(types::TIMESTAMP));
    // Records that came while the authority was answering lie before its timestamp, and are not covered by it.
    if let Some(stamped) = last.and_then(|it| Timestamp::read(&it.read_body()?).ok())
        && !has_news_after(&mut snapshot, stamped.checkpoint.claim.size).await?
    {
        return Ok(());
    }
    drop(snapshot);
    let body = authority.stamp(checkpoint).await?.body();
    let draft = own_draft(types::TIMESTAMP, body);
    service.append(vec![service.seal(draft)?]).await.map(drop)
}

async fn verify(service: &Service) -> Result<()> {
    let state = service.monitor.state();
    let verified = service
        .ledger
        .verify(None, Some(&state.keys), Outside::default(), |_, _| {});
    let damage = match verified.await {
        // A rollback leaves a ledger that verifies by itself.
        Ok(verification) if verification.is_intact() => state.fatal_error().map(Error::to_string),
        Ok(verification) => Some(verification.to_string()),
        Err(Error::Damaged(why)) => Some(why),
        Err(error) => return Err(error),
    };
    let last = LastVerification {
        at: Time::now(),
        size: state.size,
        is_intact: damage.is_none(),
    };
    service.metrics.set_verified(last.is_intact);
    service.last_verification.send_replace(Some(last));
    service.damage.send_replace(damage.clone());
    match damage {
        None => tracing::info!(records = state.size, "the ledger verifies"),
        Some(verdict) => tracing::error!(verdict, "the ledger does not verify"),
    }
    Ok(())
}
