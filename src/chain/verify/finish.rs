//! The checks that need every record to have been seen: erasures, keys and checkpoints.

use super::{Claims, MAX_FAULTS, Verifier};
use crate::chain::note::SignatureError;
use crate::chain::{Anchor, SignedCheckpoint, Verification, abandoned_size, older_than_rotation};
use crate::record::body;

impl Verifier {
    /// Call `close` first.
    pub fn finish(mut self) -> Verification {
        self.check_erasures();
        let claims = std::mem::take(&mut self.claims);
        let key_record_is_sound = !self.found.bad_records.contains(1);
        let trusted = claims.trusted.is_empty()
            || self
                .keys
                .iter()
                .any(|(_, key)| claims.trusted.contains(key));
        if !trusted && key_record_is_sound {
            let last = self.keys.last().map(|(_, key)| key);
            let cause = match last
                .filter(|last| claims.trusted.iter().any(|key| key.name() == last.name()))
            {
                Some(last) => format!("they are a forgery, or {}", older_than_rotation(last.id())),
                None => "this is another ledger, or a forgery".into(),
            };
            self.fault(format!(
                "the records were not signed by the key that was given: {cause}"
            ));
        }
        // With the first record damaged, the caller's key is the only one to go by.
        if !key_record_is_sound && let Some(key) = claims.trusted.first() {
            self.keys.insert(0, (1, key.clone()));
        }
        if trusted || !key_record_is_sound {
            self.check_own_checkpoints(&claims);
        }
        for outside in &claims.outside.checkpoints {
            self.check_outside(outside, claims.of_pack);
        }
        self.check_attestations(&claims);
        self.found.restores = self
            .restores
            .iter()
            .map(|(seq, restore)| describe_restore(*seq, restore))
            .collect();
        self.found.key = self.keys.pop().map(|(_, key)| key);
        self.found
            .faults
            .sort_by_key(|fault| fault.seq.unwrap_or(u64::MAX));
        self.found.faults.truncate(2 * MAX_FAULTS);
        self.found
    }

    fn check_own_checkpoints(&mut self, claims: &Claims) {
        let kept = claims.kept.iter().map(|it| ("a kept", it));
        let newest = claims.newest.iter().map(|it| ("the newest", it));
        let mut mismatch_reported = !self.found.bad_records.is_empty();
        for (which, checkpoint) in kept.chain(newest) {
            let size = checkpoint.claim.size;
            if let Err(how) = self.check_signature(checkpoint) {
                self.fault(format!(
                    "{which} checkpoint, of {size} records, is not to be trusted: {how}"
                ));
            } else if self.matches(checkpoint) {
                self.found.vouched_through = self.found.vouched_through.max(size);
            } else if size > self.found.size {
                self.fault(format!(
                    "{which} checkpoint signs {size} records: the ledger was rolled back"
                ));
            } else if !mismatch_reported {
                mismatch_reported = true;
                let first = self.found.vouched_through + 1;
                self.fault(format!(
                    "records {first} to {size} are not those that {which} checkpoint signed: some were replaced and chained anew"
                ));
            }
        }
    }

    fn check_erasures(&mut self) {
        let absent = std::mem::take(&mut self.absent);
        let erased = std::mem::take(&mut self.erased);
        let size = self.tree.size();
        for (part, absent, erased) in [
            ("author", absent.authors, erased.authors),
            ("body", absent.bodies, erased.bodies),
        ] {
            for seq in absent.iter().filter(|seq| !erased.contains(*seq)) {
                self.bad(
                    seq,
                    format!("its {part} is gone, and no erasure record accounts for that"),
                );
            }
            for seq in erased.iter().take_while(|seq| *seq <= size) {
                if self.skipped.contains(seq) {
                    continue;
                }
                if absent.contains(seq) || self.withheld.contains(seq) {
                    self.found.erased.add(seq, seq);
                } else {
                    self.bad(seq, format!("its {part} was erased, and has been put back"));
                }
            }
        }
    }

    pub(super) fn matches(&self, checkpoint: &SignedCheckpoint) -> bool {
        self.roots.get(&checkpoint.claim.size) == Some(&Some(checkpoint.claim.root))
    }

    pub(super) fn check_signature(
        &self,
        checkpoint: &SignedCheckpoint,
    ) -> Result<(), SignatureError> {
        let claim = &checkpoint.claim;
        match self.keys.iter().rfind(|(from, _)| *from <= claim.size) {
            None => Err(SignatureError::NoKey),
            Some((_, key)) if key.name() != claim.origin => Err(SignatureError::OtherLedger),
            Some((_, key)) => checkpoint.note.check(key),
        }
    }

    fn check_outside(&mut self, outside: &SignedCheckpoint, of_pack: bool) {
        let size = outside.claim.size;
        let is_newer_than_pack = of_pack && size > self.found.size;
        let lost_it = |(_, restore): &&(u64, body::Restore)| {
            restore.lost_from.is_none_or(|first| first <= size)
                && abandoned_size(restore).is_some_and(|last| size <= last || !is_newer_than_pack)
        };
        let restore = self
            .restores
            .iter()
            .find(lost_it)
            .map(|(seq, restore)| describe_restore(*seq, restore));
        let how = match (self.check_signature(outside), restore) {
            (Ok(()), _) if self.matches(outside) => {
                self.found.anchor = self.found.anchor.max(Some(Anchor { size }));
                return;
            }
            (Ok(()), _) if self.roots.get(&size) == Some(&None) && self.skipped.contains(size) => {
                format!(
                    "the checkpoint that you gave ends at record {size}, which this compact pack leaves to an earlier one. Use a later checkpoint"
                )
            }
            (Ok(()), Some(restore)) => {
                format!(
                    "the ledger does not extend the checkpoint that you gave, because {restore}"
                )
            }
            (Err(how), _) if size <= self.found.size || how == SignatureError::OtherLedger => {
                format!("the checkpoint that you gave is not of this ledger and key: {how}")
            }
            _ if is_newer_than_pack => format!(
                "the checkpoint that you gave is newer than the pack: it signs {size} records, and the pack has {}. \
                 Use one from before the pack was made, or ask for a new pack. If you had it before the pack was \
                 made, the ledger was rolled back",
                self.found.size
            ),
            _ if size > self.found.size => format!(
                "the checkpoint that you gave signs {size} records and the ledger has {}: it was rolled back, and records {} to {size} are lost",
                self.found.size,
                self.found.size + 1
            ),
            _ => {
                format!(
                    "the first {size} records are not those of the checkpoint that you gave: history was rewritten"
                )
            }
        };
        self.fault(how);
    }
}

fn describe_restore(seq: u64, restore: &body::Restore) -> String {
    let last = abandoned_size(restore).unwrap_or(0);
    let lost = match restore.lost_from {
        Some(first) => format!("records {first} to {last}"),
        None => format!("records up to {last}"),
    };
    format!("record {seq} accepts a restore that lost {lost} of the earlier chain")
}
