//! Asks a witness to cosign a ledger's newest checkpoint.

use std::str::FromStr;
use std::time::Duration;

use reqwest::{StatusCode, Url};

use super::protocol::Submission;
use crate::chain::{SignedCheckpoint, WitnessKey};
use crate::record::{body, types};
use crate::store::Snapshot;
use crate::text::shortened;
use crate::{Error, Result, http};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);
/// One to learn the witness's size, one to hand over keys, and some for replicas that come between.
const MAX_ATTEMPTS: usize = 5;

#[derive(Clone)]
pub struct Witness {
    pub key: WitnessKey,
    url: Url,
    /// The size of the last checkpoint that it cosigned, as far as we know.
    size: u64,
}

pub enum Refusal {
    /// The ledger does not extend what the witness has cosigned.
    Inconsistent(String),
    Other(String),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Refusal {
        Refusal::Other(error.to_string())
    }
}

impl FromStr for Witness {
    type Err = String;

    fn from_str(text: &str) -> Result<Witness, String> {
        let form = "it must be KEY=URL, as in audit.example+ID+BASE64=https://witness.example.com";
        let (key, url) = text.split_at(text.find("=http").ok_or(form)?);
        Ok(Witness {
            key: key.parse()?,
            url: http::url(&url[1..]).ok_or(form)?,
            size: 0,
        })
    }
}

impl Witness {
    /// Gives the checkpoint with the cosignature. No snapshot is held while the witness answers.
    pub async fn cosign<F: Future<Output = Result<Snapshot>>>(
        &mut self,
        snapshot: impl Fn() -> F,
    ) -> Result<SignedCheckpoint, Refusal> {
        let mut has_offered_keys = false;
        for _ in 0..MAX_ATTEMPTS {
            let submission = self.submission(snapshot().await?).await?;
            let (status, text) = self.post("add-checkpoint", submission.to_string()).await?;
            let said = format!("it answered {status}: {}", shortened(text.trim(), 300));
            match status {
                StatusCode::OK => {
                    let cosigned =
                        self.read_answer(&submission.checkpoint, &text)
                            .ok_or(Refusal::Other(
                                "its answer is no cosignature under the key that was given for it"
                                    .into(),
                            ))?;
                    self.size = cosigned.claim.size;
                    return Ok(cosigned);
                }
                StatusCode::CONFLICT => {
                    self.size = text.trim().parse().map_err(|_| Refusal::Other(said))?
                }
                StatusCode::FORBIDDEN if !std::mem::replace(&mut has_offered_keys, true) => {
                    self.offer_keys(snapshot().await?).await?
                }
                StatusCode::UNPROCESSABLE_ENTITY | StatusCode::BAD_REQUEST => {
                    // Its owner may accept a restore before the next try.
                    self.size = 0;
                    return Err(Refusal::Inconsistent(said));
                }
                _ => return Err(Refusal::Other(said)),
            }
        }
        Err(Refusal::Other("its size keeps changing".into()))
    }

    /// A ledger that is shorter than the witness knows it is sent all the same, so that the witness learns of it.
    async fn submission(&self, mut snapshot: Snapshot) -> Result<Submission> {
        let mut proof = Vec::new();
        if (1..snapshot.size()).contains(&self.size) {
            proof = snapshot.consistency_proof(self.size).await?.1;
        }
        Ok(Submission {
            old: self.size,
            proof,
            checkpoint: snapshot.checkpoint.clone(),
        })
    }

    fn read_answer(&self, checkpoint: &SignedCheckpoint, lines: &str) -> Option<SignedCheckpoint> {
        let answered: SignedCheckpoint = format!("{checkpoint}{lines}").parse().ok()?;
        self.key.saw(&answered)?;
        format!(
            "{checkpoint}{}",
            answered.note.only_by(&self.key).signature_lines()
        )
        .parse()
        .ok()
    }

    /// Only our own witness knows this route. Another must be given the new key by its owner.
    async fn offer_keys(&self, mut snapshot: Snapshot) -> Result<(), Refusal> {
        let keys = snapshot.ledger_wide(&[types::KEY]).await?;
        drop(snapshot);
        for handover in keys
            .iter()
            .filter_map(|it| it.read_body::<body::Key>()?.endorsement)
        {
            self.post("add-key", handover).await?;
        }
        Ok(())
    }

    async fn post(&self, route: &str, body: String) -> Result<(StatusCode, String), Refusal> {
        let url = format!("{}/{route}", self.url.as_str().trim_end_matches('/'));
        let request = http::client(&self.url, REQUEST_TIMEOUT, None)?
            .post(url)
            .body(body);
        let (status, body) = http::exchange(request).await.map_err(Refusal::Other)?;
        Ok((status, String::from_utf8_lossy(&body).into()))
    }
}
