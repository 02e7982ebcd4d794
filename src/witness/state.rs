//! What a witness knows, and what it answers. No I/O.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::protocol::Submission;
use crate::chain::proof::check_consistency;
use crate::chain::{Cosigner, Note, SignedCheckpoint, VerifierKey, next_key};
use crate::record::{Span, Time};

#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct State {
    /// By origin.
    pub ledgers: BTreeMap<String, Followed>,
    /// Oldest first. None is ever removed.
    pub alarms: Vec<Alarm>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Followed {
    /// Oldest first. Only the last may sign.
    pub keys: Vec<String>,
    /// The newest checkpoint, with our cosignature.
    pub checkpoint: Option<String>,
    pub heard_at: Time,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Sort {
    Fork,
    Rollback,
    Silence,
    NewKey,
    Accepted,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Alarm {
    pub origin: String,
    pub sort: Sort,
    pub at: Time,
    pub detail: String,
    /// The checkpoint that was held, and what came against it. Both carry the ledger's signature.
    pub proof: Option<(String, String)>,
    pub is_open: bool,
    pub is_told: bool,
}

/// Why a request gets no cosignature.
#[derive(Debug, PartialEq)]
pub enum Refused {
    Malformed(String),
    UnknownLedger,
    WrongKey,
    /// The size of the checkpoint that the witness holds.
    OtherSize(u64),
    Inconsistent(String),
}

impl Followed {
    pub fn held(&self) -> Option<SignedCheckpoint> {
        self.checkpoint.as_ref()?.parse().ok()
    }

    fn key(&self) -> Option<VerifierKey> {
        self.keys.last()?.parse().ok()
    }
}

impl State {
    pub fn follow(&mut self, key: &VerifierKey, now: Time) {
        let followed = self.ledgers.entry(key.name().into()).or_insert(Followed {
            keys: Vec::new(),
            checkpoint: None,
            heard_at: now,
        });
        if !followed.keys.contains(&key.to_string()) {
            followed.keys.push(key.to_string());
        }
    }

    /// Gives the cosignature's line.
    pub fn add_checkpoint(
        &mut self,
        submission: &Submission,
        cosigner: &Cosigner,
        now: Time,
    ) -> Result<String, Refused> {
        let (old, new) = (submission.old, &submission.checkpoint.claim);
        let followed = self
            .ledgers
            .get(&new.origin)
            .ok_or(Refused::UnknownLedger)?;
        let key = followed
            .key()
            .filter(|it| submission.checkpoint.note.check(it).is_ok())
            .ok_or(Refused::WrongKey)?;
        let held = followed.held();
        let size = held.as_ref().map_or(0, |it| it.claim.size);
        let proof = followed
            .checkpoint
            .clone()
            .map(|held| (held, submission.to_string()));
        if old > new.size {
            let detail = format!(
                "the ledger has {} records, and had {old}: it was rolled back or restored",
                new.size
            );
            if old == size {
                self.raise(&new.origin, Sort::Rollback, &detail, proof, now);
            }
            return Err(Refused::Malformed(detail));
        }
        if old != size {
            return Err(Refused::OtherSize(size));
        }
        match &held {
            None if !submission.proof.is_empty() => {
                return Err(Refused::Inconsistent(
                    "there is nothing to prove against".into(),
                ));
            }
            Some(held)
                if size > 0
                    && !check_consistency(
                        size,
                        held.claim.root,
                        new.size,
                        new.root,
                        &submission.proof,
                    ) =>
            {
                let detail = format!(
                    "the ledger's checkpoint of {} records does not extend the {size} that were cosigned: history was rewritten, or restored",
                    new.size
                );
                self.raise(&new.origin, Sort::Fork, &detail, proof, now);
                return Err(Refused::Inconsistent(detail));
            }
            _ => {}
        }
        let cosigned = self.hold(&submission.checkpoint, &key, cosigner, now);
        // Whoever replays a checkpoint cannot hide a silence.
        if let Some(followed) = self
            .ledgers
            .get_mut(&new.origin)
            .filter(|_| new.size > size)
        {
            followed.heard_at = now;
            self.close(&new.origin, &[Sort::Silence]);
        }
        Ok(cosigned.note.only_by(cosigner.public()).signature_lines())
    }

    fn hold(
        &mut self,
        checkpoint: &SignedCheckpoint,
        key: &VerifierKey,
        cosigner: &Cosigner,
        now: Time,
    ) -> SignedCheckpoint {
        let mut cosigned = SignedCheckpoint {
            note: checkpoint.note.only_by(key),
            claim: checkpoint.claim.clone(),
        };
        cosigner.cosign(&mut cosigned, now);
        if let Some(followed) = self.ledgers.get_mut(key.name()) {
            followed.checkpoint = Some(cosigned.to_string());
        }
        cosigned
    }

    /// Takes the note in which a ledger's key in force hands over to the next.
    pub fn add_key(&mut self, handover: &Note, now: Time) -> Result<(), Refused> {
        let next = next_key(handover).ok_or(Refused::Malformed(
            "the body is no handover to a key".into(),
        ))?;
        let followed = self
            .ledgers
            .get(next.name())
            .ok_or(Refused::UnknownLedger)?;
        if followed.keys.contains(&next.to_string()) {
            return Ok(());
        }
        followed
            .key()
            .filter(|it| handover.check(it).is_ok())
            .ok_or(Refused::WrongKey)?;
        self.follow(&next, now);
        let detail = format!(
            "the ledger's key was rotated to {next}. If its operators did not do that, the key is stolen"
        );
        self.raise(next.name(), Sort::NewKey, &detail, None, now);
        Ok(())
    }

    /// The owner gives up what was held, and goes on from this checkpoint.
    pub fn accept(
        &mut self,
        checkpoint: &SignedCheckpoint,
        reason: &str,
        cosigner: &Cosigner,
        now: Time,
    ) -> Result<(), &'static str> {
        let origin = &checkpoint.claim.origin;
        let followed = self
            .ledgers
            .get_mut(origin)
            .ok_or("this witness does not follow that ledger")?;
        let signed = |key: &String| {
            key.parse()
                .ok()
                .filter(|it| checkpoint.note.check(it).is_ok())
        };
        let key: VerifierKey = followed.keys.iter().find_map(signed).ok_or(
            "none of the ledger's keys signed it; give its new key to `askgot witness follow`",
        )?;
        // A backup may be older than a rotation.
        followed.keys.retain(|it| *it != key.to_string());
        followed.keys.push(key.to_string());
        followed.heard_at = now;
        let proof = followed
            .checkpoint
            .clone()
            .map(|held| (held, checkpoint.to_string()));
        self.hold(checkpoint, &key, cosigner, now);
        self.close(origin, &[Sort::Fork, Sort::Rollback, Sort::Silence]);
        let detail = format!(
            "the witness's owner accepted a checkpoint of {} records: {reason}",
            checkpoint.claim.size
        );
        self.raise(origin, Sort::Accepted, &detail, proof, now);
        Ok(())
    }

    /// Operators who rewrite history would rather stop asking than be refused.
    pub fn notice_silence(&mut self, after: Span, now: Time) {
        for (origin, followed) in self.ledgers.clone() {
            if now - followed.heard_at > after {
                self.raise(
                    &origin,
                    Sort::Silence,
                    &format!(
                        "no newer checkpoint has come since {}",
                        followed.heard_at.plain()
                    ),
                    None,
                    now,
                );
            }
        }
    }

    /// A ledger that keeps asking raises an alarm once.
    fn raise(
        &mut self,
        origin: &str,
        sort: Sort,
        detail: &str,
        proof: Option<(String, String)>,
        at: Time,
    ) {
        let held = |proof: &Option<(String, String)>| {
            proof
                .as_ref()
                .and_then(|it| it.0.parse::<SignedCheckpoint>().ok())
                .map(|it| it.claim)
        };
        if self.alarms.iter().any(|it| {
            it.is_open && it.origin == origin && it.sort == sort && held(&it.proof) == held(&proof)
        }) {
            return;
        }
        let is_open = !matches!(sort, Sort::NewKey | Sort::Accepted);
        self.alarms.push(Alarm {
            origin: origin.into(),
            sort,
            at,
            detail: detail.into(),
            proof,
            is_open,
            is_told: false,
        });
    }

    fn close(&mut self, origin: &str, sorts: &[Sort]) {
        for alarm in &mut self.alarms {
            alarm.is_open &= alarm.origin != origin || !sorts.contains(&alarm.sort);
        }
    }
}
