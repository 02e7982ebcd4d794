//! The background task that has a witness cosign the ledger, and records that.

use std::time::Duration;

use super::background::{Complaints, has_news_after};
use super::service::{Service, Shared, own_draft};
use crate::chain::SignedCheckpoint;
use crate::record::{Time, body, types};
use crate::witness::{Refusal, Witness};
use crate::{Error, Result};

pub async fn keep_cosigned(service: Shared, mut witness: Witness, every: Duration) {
    let name = witness.key.name().to_owned();
    let mut complaints = Complaints::new(format!("get a cosignature from the witness {name}"));
    let (mut cosigned_at, mut refuses, mut recorded) = (Time::now(), false, 0);
    loop {
        service.metrics.set_witness(&name, cosigned_at, refuses);
        let done = match witness.cosign(|| service.monitor.snapshot()).await {
            Ok(cosigned) => {
                (cosigned_at, refuses) = (Time::now(), false);
                record(&service, &cosigned, &mut recorded).await
            }
            Err(Refusal::Inconsistent(why)) => {
                refuses = true;
                Err(Error::Damaged(why))
            }
            Err(Refusal::Other(why)) => Err(Error::Unavailable(why)),
        };
        complaints.note(done);
        service.metrics.set_witness(&name, cosigned_at, refuses);
        tokio::time::sleep(every).await;
    }
}

/// `recorded` is the size of the last checkpoint whose cosignature was recorded.
async fn record(service: &Service, cosigned: &SignedCheckpoint, recorded: &mut u64) -> Result<()> {
    if has_news_after(&mut service.monitor.snapshot().await?, *recorded).await? {
        let body = body::Cosignature {
            checkpoint: cosigned.to_string(),
        };
        service
            .append(vec![service.seal(own_draft(types::COSIGNATURE, body))?])
            .await?;
        *recorded = cosigned.claim.size;
    }
    Ok(())
}
