//! RFC 3161 timestamps of checkpoints. `timestamp_signature` checks the authority's signature.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use chrono::NaiveDateTime;
use yasna::models::{ObjectIdentifier, TaggedDerValue};
use yasna::tags::TAG_INTEGER;

use super::SignedCheckpoint;
use crate::record::{Hash, Time, body};

const SHA_256: &[u64] = &[2, 16, 840, 1, 101, 3, 4, 2, 1];
/// `granted` and `grantedWithMods`.
const GRANTED: [&[u8]; 2] = [&[0], &[1]];

/// An authority's answer, known to speak of this checkpoint.
#[derive(Debug, Clone)]
pub struct Timestamp {
    pub checkpoint: SignedCheckpoint,
    /// A `TimeStampResp`, as it came.
    pub response: Vec<u8>,
    pub time: Time,
    nonce: Option<u64>,
}

fn imprint(checkpoint: &SignedCheckpoint) -> Hash {
    Hash::of(&[checkpoint.to_string().as_bytes()])
}

/// The values that stand one after another in these bytes.
pub(super) fn values(bytes: &[u8]) -> Option<Vec<TaggedDerValue>> {
    // The reader wants one whole value, so they are wrapped in a sequence.
    let wrapped = yasna::construct_der(|it| it.write_sequence(|it| it.next().write_der(bytes)));
    yasna::parse_der(&wrapped, |it| {
        it.collect_sequence_of(|it| it.read_tagged_der())
    })
    .ok()
}

/// The content of the value that these places lead to, each within the last.
pub(super) fn within(bytes: &[u8], places: &[usize]) -> Option<Vec<u8>> {
    places.iter().try_fold(bytes.to_vec(), |bytes, place| {
        Some(values(&bytes)?.get(*place)?.value().to_vec())
    })
}

impl Timestamp {
    /// A `TimeStampReq` that asks for the authority's certificate too.
    pub fn request(checkpoint: &SignedCheckpoint, nonce: u64) -> Vec<u8> {
        yasna::construct_der(|request| {
            request.write_sequence(|request| {
                request.next().write_u8(1);
                request.next().write_sequence(|message| {
                    message.next().write_sequence(|algorithm| {
                        algorithm
                            .next()
                            .write_oid(&ObjectIdentifier::from_slice(SHA_256));
                        algorithm.next().write_null();
                    });
                    message.next().write_bytes(&imprint(checkpoint).0);
                });
                request.next().write_u64(nonce);
                request.next().write_bool(true);
            })
        })
    }

    /// Takes the answer to `request`.
    pub fn answered(
        checkpoint: SignedCheckpoint,
        nonce: u64,
        response: Vec<u8>,
    ) -> Result<Timestamp, String> {
        let timestamp = Timestamp::new(checkpoint, response)?;
        if timestamp.nonce == Some(nonce) {
            Ok(timestamp)
        } else {
            Err("it answers another request".into())
        }
    }

    pub fn read(body: &body::Timestamp) -> Result<Timestamp, String> {
        let read = || {
            Timestamp::new(
                body.checkpoint.parse()?,
                BASE64.decode(&body.response).map_err(|it| it.to_string())?,
            )
        };
        read().map_err(|why| format!("a timestamp cannot be used: {why}"))
    }

    pub fn body(&self) -> body::Timestamp {
        body::Timestamp {
            checkpoint: self.checkpoint.to_string(),
            response: BASE64.encode(&self.response),
        }
    }

    fn new(checkpoint: SignedCheckpoint, response: Vec<u8>) -> Result<Timestamp, String> {
        const MALFORMED: &str = "it is not an RFC 3161 response";
        let status = within(&response, &[0, 0, 0]).ok_or(MALFORMED)?;
        if !GRANTED.contains(&status.as_slice()) {
            let words =
                within(&response, &[0, 0, 1, 0]).and_then(|words| String::from_utf8(words).ok());
            return Err(format!(
                "the authority refused: {}",
                words.as_deref().unwrap_or("it gave no reason")
            ));
        }
        // TimeStampResp, timeStampToken, content, SignedData, encapContentInfo, eContent, its octets, TSTInfo.
        let info = within(&response, &[0, 1, 1, 0, 2, 1, 0, 0]).ok_or(MALFORMED)?;
        if within(&info, &[2, 1]).ok_or(MALFORMED)? != imprint(&checkpoint).0 {
            return Err("it is a timestamp of something else".into());
        }
        let fields = values(&info).ok_or(MALFORMED)?;
        let time = fields.get(4).and_then(|it| str::from_utf8(it.value()).ok());
        let time = time
            .and_then(|it| NaiveDateTime::parse_from_str(it, "%Y%m%d%H%M%S%.fZ").ok())
            .ok_or(MALFORMED)?;
        let nonce = fields[5..].iter().find(|field| field.tag() == TAG_INTEGER);
        let nonce = nonce.and_then(|it| {
            yasna::decode_der(&yasna::construct_der(|to| to.write_tagged_der(it))).ok()
        });
        Ok(Timestamp {
            checkpoint,
            response,
            time: Time::from_micros(time.and_utc().timestamp_micros()),
            nonce,
        })
    }
}
