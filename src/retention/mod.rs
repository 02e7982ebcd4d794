//! Retention. An expiry is an erasure that was first tried out, and left the verdicts that remain as they were.

mod all;
mod details;
pub mod holds;

use self::holds::Held;
use crate::erase::Chosen;
use crate::policy::Policies;
use crate::record::body::{Expires, Expiry};
use crate::record::{Author, Draft, Ranges, Span, Time, types};
use crate::store::{Appender, KeyFile, Ledger, Snapshot};
use crate::{Error, Result, verdicts};

/// How often the policy's retention is applied at the most. Each expiry has its resources judged again from then on.
const MIN_INTERVAL: Span = Span::seconds(7 * 24 * 3600);

pub struct Plan {
    pub expiry: Expiry,
    pub records: Ranges,
    /// How many records of a wholly expired period stay for the sake of later verdicts.
    pub staying: u64,
    /// The size of the ledger that it was made from.
    pub size: u64,
}

/// Reads the whole ledger, and changes nothing. `progress` gets the work done, and its total.
pub async fn plan(
    snapshot: &mut Snapshot,
    expires: Expires,
    before: Time,
    progress: impl FnMut(u64, u64),
) -> Result<Plan> {
    if before > Time::now() {
        return Err(Error::Input(format!(
            "{before} is in the future; only the past can expire"
        )));
    }
    let mut holds = holds::in_force(snapshot).await?;
    if expires == Expires::All {
        let policies = policies(snapshot).await?;
        holds.extend(holds::on_neighbours(snapshot, &policies, &holds).await?);
    }
    let spared = holds.iter().map(|it| it.reach.clone()).collect();
    let expiry = Expiry {
        expires,
        before,
        spared,
    };
    let (records, staying) = match expires {
        Expires::Details => (details::choose(snapshot, &expiry, progress).await?, 0),
        Expires::All => {
            let held = Held::by(snapshot, holds).await?;
            all::choose(snapshot, &expiry, &held, progress).await?
        }
    };
    Ok(Plan {
        expiry,
        records,
        staying,
        size: snapshot.size(),
    })
}

async fn policies(snapshot: &mut Snapshot) -> Result<Policies> {
    Policies::from_records(&snapshot.control_records().await?).map_err(Error::Failed)
}

/// The time before which the policy in force has such content expire.
pub async fn scheduled(
    snapshot: &mut Snapshot,
    expires: Expires,
    now: Time,
) -> Result<Option<Time>> {
    let retention = policies(snapshot).await?.newest().retention;
    let age = if expires == Expires::Details {
        retention.details
    } else {
        retention.all
    };
    // A clock that is fast must not expire what is young.
    Ok(age.map(|it| now.min(snapshot.head.last_recorded_at) - it.0))
}

/// What the policy has expire, of each sort that has not been expired lately.
pub async fn due(snapshot: &mut Snapshot, now: Time) -> Result<Vec<(Expires, Time)>> {
    let lately = snapshot
        .ledger_wide_between(&[types::EXPIRY], now - MIN_INTERVAL, Time::MAX)
        .await?;
    let mut due = Vec::new();
    for expires in [Expires::All, Expires::Details] {
        let is_done = lately
            .iter()
            .filter_map(|it| it.read_body::<Expiry>())
            .any(|it| it.expires == expires);
        if !is_done && let Some(before) = scheduled(snapshot, expires, now).await? {
            due.push((expires, before));
        }
    }
    Ok(due)
}

impl Plan {
    /// Gives the erasure records that it made. The oldest content goes first, so an expiry that is cut short has only
    /// kept more.
    pub async fn carry_out(
        &self,
        ledger: &Ledger,
        key_file: &KeyFile,
        author: &Author,
    ) -> Result<Ranges> {
        if self.records.is_empty() {
            return Ok(Ranges::default());
        }
        let expires = self.expiry.expires;
        let authors = if expires == Expires::All {
            self.records.clone()
        } else {
            Ranges::default()
        };
        let chosen = Chosen {
            authors,
            bodies: self.records.clone(),
            size: self.size,
            expires: Some(expires),
            ..Chosen::default()
        };
        let mut appender = Appender::new(ledger, key_file)?;
        let reason = format!("retention: {expires} before {}", self.expiry.before);
        let draft = Draft::ledger_wide(types::EXPIRY, author.clone(), &self.expiry);
        let made = chosen
            .erase(&mut appender, author, &reason, Some(draft))
            .await?;
        verdicts::purge(ledger, appender.keys()).await?;
        if expires == Expires::All {
            ledger.forget_notice_words().await?;
        }
        Ok(made)
    }
}
