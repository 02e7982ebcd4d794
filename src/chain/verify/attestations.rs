//! Checks what witnesses and time-stamping authorities have signed against the records.

use super::{Claims, Verifier};
use crate::chain::{Attested, SignedCheckpoint};
use crate::record::Time;

impl Verifier {
    pub(super) fn check_attestations(&mut self, claims: &Claims) {
        for witness in &claims.outside.witnesses {
            let by = format!("the witness {}", witness.name());
            let all = claims.cosigned.iter().chain(&claims.outside.checkpoints);
            let mut named = all.filter(|it| witness.is_named_in(it)).peekable();
            if named.peek().is_none() {
                self.fault(format!(
                    "no checkpoint has a cosignature by {by}, under the key that you gave"
                ));
            }
            for checkpoint in named {
                self.check_attested(
                    &by,
                    checkpoint,
                    witness.saw(checkpoint).ok_or("it is forged".into()),
                );
            }
        }
        let Some(roots) = &claims.outside.roots else {
            return;
        };
        if claims.timestamps.is_empty() {
            self.fault("you gave an authority's root, and there is no timestamp to check");
        }
        for timestamp in &claims.timestamps {
            let time = roots.check(timestamp).map(|()| timestamp.time);
            self.check_attested("the time-stamping authority", &timestamp.checkpoint, time);
        }
    }

    fn check_attested(
        &mut self,
        by: &str,
        checkpoint: &SignedCheckpoint,
        time: Result<Time, String>,
    ) {
        let size = checkpoint.claim.size;
        match time {
            Err(why) => self.fault(format!("what {by} is said to have signed for records 1 to {size} cannot be trusted: {why}")),
            Ok(time) if self.check_signature(checkpoint).is_ok() && self.matches(checkpoint) => {
                let attested = Attested { size, time, by: by.into() };
                if !self.found.attested.contains(&attested) { self.found.attested.push(attested); }
            }
            Ok(time) => self.fault(format!("the first {size} records are not those that {by} saw at {}: history was rewritten or rolled back", time.plain())),
        }
    }
}
