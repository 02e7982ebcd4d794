//! The background tasks that keep notices and deliver them.

use std::time::Duration;

use tokio::sync::Mutex;
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::background::{Complaints, rest};
use super::service::{Service, Shared, own_delivery};
use crate::Result;
use crate::notify::{Event, Message, Outbox, Receiver, Scanner};
use crate::record::Time;
use crate::sources::Sender;

const DELIVER_EVERY: Duration = Duration::from_millis(500);
const COUNT_EVERY: Duration = Duration::from_secs(2);

pub fn start(tasks: &mut JoinSet<()>, service: &Shared, receivers: &[Receiver], every: Duration) {
    for receiver in receivers {
        tasks.spawn(tell_of_damage(service.clone(), receiver.clone()));
    }
    if !every.is_zero() {
        tasks.spawn(keep_notices(service.clone(), receivers.to_vec(), every));
    }
}

async fn keep_notices(service: Shared, receivers: Vec<Receiver>, every: Duration) {
    let mut complaints = Complaints::new("keep notices, so nobody is notified of findings");
    let cursors: Vec<String> = receivers.iter().flat_map(Outbox::cursors).collect();
    while !complaints.note(service.ledger.prepare_notices(&cursors).await) {
        sleep(every).await;
    }
    let mut deliveries = JoinSet::new();
    for receiver in &receivers {
        deliveries.spawn(deliver(service.clone(), receiver.clone()));
    }
    let outcomes = receivers
        .iter()
        .flat_map(Receiver::outcomes)
        .copied()
        .collect();
    let scanner = std::sync::Arc::new(Mutex::new(Scanner::new(outcomes)));
    loop {
        let (began, scanner) = (tokio::time::Instant::now(), scanner.clone());
        let done = service
            .on_own_thread(async move |service| scan(service, &mut *scanner.lock().await).await);
        complaints.note(done.await.flatten());
        sleep(rest(began).max(every)).await;
    }
}

async fn scan(service: &Service, scanner: &mut Scanner) -> Result<()> {
    if service.monitor.state().error.is_some() {
        return Ok(());
    }
    let now = Time::now();
    for source in scanner.overdue_sources(now) {
        let sender = Sender {
            source,
            ..Sender::new(own_delivery())
        };
        service
            .append(vec![service.seal(sender.heartbeat(now, String::new()))?])
            .await?;
    }
    for notice in scanner
        .scan(&service.ledger, service.monitor.snapshot().await?)
        .await?
    {
        if let Some(kind) = notice
            .finding
            .filter(|_| notice.event == Event::New && !notice.is_history)
        {
            service.metrics.count_finding(kind);
        }
    }
    Ok(())
}

async fn deliver(service: Shared, receiver: Receiver) {
    let outbox = Outbox::new(
        receiver,
        service.ledger.clone(),
        service.monitor.state().keys.origin(),
        &service.site,
    );
    let delivering = async {
        let mut complaints = Complaints::new("read what is to be delivered");
        loop {
            complaints.note(outbox.deliver().await);
            sleep(DELIVER_EVERY).await;
        }
    };
    let counting = async {
        loop {
            if let Ok(count) = outbox.waiting().await {
                service.metrics.set_waiting(outbox.receiver.name(), count);
            }
            sleep(COUNT_EVERY).await;
        }
    };
    tokio::join!(delivering, counting);
}

/// This goes past the database, which cannot be trusted. After a kill, the damage is found again.
async fn tell_of_damage(service: Shared, receiver: Receiver) {
    let mut damage = service.damage.subscribe();
    damage.mark_changed();
    let mut is_told = false;
    while damage.changed().await.is_ok() {
        let why = damage.borrow_and_update().clone();
        let was_told = std::mem::replace(&mut is_told, why.is_some());
        let Some(why) = why.filter(|_| !was_told) else {
            continue;
        };
        let origin = service.monitor.state().keys.origin().to_owned();
        let why = why.lines().next().unwrap_or_default();
        receiver
            .deliver(&Message::alarm(
                "ledger.damaged",
                "The ledger is damaged",
                why,
                &origin,
                &format!("{}/", service.site),
            ))
            .await;
    }
}
