//! Delivers notices to one receiver, in order and at least once. One replica at a time holds the receiver's cursor.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use super::{Event, Message, Notice, Receiver};
use crate::Result;
use crate::record::{Bytes, Span};
use crate::store::Ledger;

const BATCH: u64 = 500;
/// A replica that has shown no life for this long is taken for dead.
const LEASE: Span = Span::seconds(5);
/// What was delivered within this time before a kill is sent again.
const SAVE_EVERY: Duration = Duration::from_millis(500);

pub struct Outbox {
    pub receiver: Receiver,
    ledger: Ledger,
    origin: String,
    site: String,
    holder: String,
}

impl Outbox {
    pub fn new(receiver: Receiver, ledger: Ledger, origin: &str, site: &str) -> Outbox {
        Outbox {
            receiver,
            ledger,
            origin: origin.into(),
            site: site.into(),
            holder: Bytes::<8>::random().to_string(),
        }
    }

    /// News and imported history each have a cursor, so that news never waits for an import to end.
    pub fn cursors(receiver: &Receiver) -> [String; 2] {
        ["news", "history"].map(|lane| format!("{lane} to {}", receiver.name()))
    }

    /// How many notices it has yet to go through.
    pub async fn waiting(&self) -> Result<u64> {
        let [news, _] = Outbox::cursors(&self.receiver);
        let mut snapshot = self.ledger.snapshot().await?;
        let reached = snapshot.cursor(&news).await?.reached;
        snapshot.count_notices_after(reached).await
    }

    /// Ends when nothing is due, or another replica is at work.
    pub async fn deliver(&self) -> Result<()> {
        let [news, history] = Outbox::cursors(&self.receiver);
        loop {
            let reached = self.ledger.snapshot().await?.cursor(&news).await?.reached;
            let notices = self.notices_after(reached).await?;
            let Some(last) = notices.last() else { break };
            let wanted = notices
                .iter()
                .filter(|it| !it.is_history && self.receiver.wants(it));
            let messages = wanted
                .map(|it| (it.number, Message::of_notice(it, &self.origin, &self.site)))
                .collect();
            if !self.send(&news, reached, messages, last.number).await? {
                return Ok(());
            }
        }
        self.summarise_history(&history).await
    }

    /// Waits for a scan that finds no more history, as an import may outlast several.
    async fn summarise_history(&self, cursor: &str) -> Result<()> {
        let mut snapshot = self.ledger.snapshot().await?;
        let (reached, scanned_at) = (
            snapshot.cursor(cursor).await?.reached,
            snapshot.scan_cursor().await?.held_at,
        );
        drop(snapshot);
        let (mut counts, mut first, mut last) = (BTreeMap::new(), None, reached);
        loop {
            let notices = self.notices_after(last).await?;
            let Some(newest) = notices.last() else { break };
            last = newest.number;
            for notice in notices
                .into_iter()
                .filter(|it| it.is_history && self.receiver.wants(it))
            {
                if notice.noticed_at() >= scanned_at {
                    return Ok(());
                }
                let word = notice
                    .finding
                    .filter(|_| notice.event == Event::New)
                    .map_or(notice.state(), |it| it.word());
                *counts.entry(word).or_default() += 1;
                first.get_or_insert(notice);
            }
        }
        if last > reached {
            let summary = first.map(|first| {
                (
                    last,
                    Message::of_history(&counts, &first, &self.origin, &self.site),
                )
            });
            self.send(cursor, reached, Vec::from_iter(summary), last)
                .await?;
        }
        Ok(())
    }

    async fn notices_after(&self, number: u64) -> Result<Vec<Notice>> {
        let rows = self
            .ledger
            .snapshot()
            .await?
            .notices_after(number, BATCH)
            .await?;
        rows.iter().map(Notice::read).collect()
    }

    /// Moves the cursor from `reached` through the messages to `last`. Gives false if another replica has it.
    async fn send(
        &self,
        cursor: &str,
        reached: u64,
        messages: Vec<(u64, Message)>,
        last: u64,
    ) -> Result<bool> {
        let hold = |reached| {
            self.ledger
                .hold_cursor(cursor, &self.holder, reached, LEASE)
        };
        if hold(reached).await? != Some(reached) {
            return Ok(false);
        }
        let delivered = AtomicU64::new(reached);
        let mut sending = std::pin::pin!(async {
            for (number, message) in &messages {
                self.receiver.deliver(message).await;
                delivered.store(*number, Ordering::Relaxed);
            }
        });
        while tokio::time::timeout(SAVE_EVERY, &mut sending)
            .await
            .is_err()
        {
            if hold(delivered.load(Ordering::Relaxed)).await?.is_none() {
                return Ok(false);
            }
        }
        Ok(hold(last).await?.is_some())
    }
}
