//! From what a reader found to what the writer appends: redacted, identified and salted.

use serde::Serialize;
use serde_json::Value;

use super::redact::{Redacted, may_be_same_content, redact};
use super::{
    Author, Bytes, Content, DigestKey, Hash, Header, Id, Record, Resource, Time, json, types,
};
use crate::{Error, Result};

/// Above the 3 MiB that the Kubernetes API server accepts.
pub const MAX_BODY_BYTES: usize = 8 << 20;
/// Leaves room for the fields that a reader puts around a document.
const MAX_BODY_VALUES: usize = json::MAX_VALUES + 1000;

/// A record as it was reported. It may hold secrets, so the store does not take it.
#[derive(Debug, Clone)]
pub struct Draft {
    pub record_type: &'static str,
    pub resource: Resource,
    pub at: Option<Time>,
    /// The client's own `id`.
    pub client_id: Option<String>,
    /// The content cannot happen twice, so it tells a repeat even where there is no time.
    pub is_unique: bool,
    pub author: Author,
    pub body: Value,
}

impl Draft {
    /// A record about the ledger as a whole, made now.
    pub fn ledger_wide(record_type: &'static str, author: Author, body: impl Serialize) -> Draft {
        let body = serde_json::to_value(body).expect("record bodies have text keys");
        Draft {
            record_type,
            resource: Resource::default(),
            at: None,
            client_id: None,
            // A gap names its bounds.
            is_unique: record_type == types::GAP,
            author,
            body,
        }
    }
}

/// How a second delivery of a record is recognised.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Repeat {
    ByClientId,
    ByContent,
    Never,
}

/// A record that lacks only its place in the chain.
#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub record_type: String,
    pub resource: Resource,
    pub at: Option<Time>,
    pub id: Id,
    pub repeat: Repeat,
    pub author: Content,
    pub body: Content,
    pub author_hash: Hash,
    pub body_hash: Hash,
}

impl Entry {
    pub fn header(&self, seq: u64, prev: Hash, recorded_at: Time) -> Header {
        Header {
            version: super::FORMAT_VERSION,
            seq,
            prev,
            record_type: self.record_type.clone(),
            resource: self.resource.clone(),
            at: self.at.unwrap_or(recorded_at),
            recorded_at,
            id: self.id,
            author_hash: self.author_hash,
            body_hash: self.body_hash,
        }
    }

    /// Whether a record with this entry's id says something else. Erased content cannot be compared.
    pub fn contradicts(&self, earlier: &Record) -> bool {
        let differs = |ours: &Content, theirs: &Option<Content>| {
            theirs.as_ref().is_some_and(|it| it.text != ours.text)
        };
        // An earlier release may have redacted the same body in another way.
        let is_redacted_anew = || {
            let theirs = earlier.body.as_ref().map(|it| json::parse(&it.text));
            let (Some(Ok(theirs)), Ok(ours)) = (theirs, json::parse(&self.body.text)) else {
                return false;
            };
            may_be_same_content(&theirs, &ours)
        };
        self.repeat == Repeat::ByClientId
            && (self.record_type != earlier.header.record_type
                || self.resource != earlier.header.resource
                || self.at.is_some_and(|at| at != earlier.header.at)
                || differs(&self.author, &earlier.author)
                || differs(&self.body, &earlier.body) && !is_redacted_anew())
    }

    pub fn size_bytes(&self) -> usize {
        512 + self.author.text.len() + self.body.text.len()
    }
}

#[derive(Clone)]
pub struct Sealer {
    key: DigestKey,
    /// Field names that the policy adds to the secret ones.
    also_secret: Vec<String>,
}

impl Sealer {
    pub fn new(key: DigestKey, also_secret: Vec<String>) -> Sealer {
        Sealer { key, also_secret }
    }

    pub fn key(&self) -> &DigestKey {
        &self.key
    }

    pub fn seal(&self, draft: Draft, now: Time) -> Result<Entry> {
        let Draft {
            record_type,
            resource,
            at,
            client_id,
            is_unique,
            author,
            body,
        } = draft;
        for (field, value) in resource.fields() {
            Resource::check_name(field, value).map_err(Error::Input)?;
        }
        Resource::check_name("author", &author.name).map_err(Error::Input)?;
        let mut size = Size::default();
        size.add(&body);
        size.check()?;
        // What the recorder writes about itself holds keys and digests that only look like secrets.
        let body = if !types::CONTROL.contains(&record_type)
            && !types::ATTESTATIONS.contains(&record_type)
            && record_type != types::IMPORT
        {
            redact(&self.key, &resource, &self.also_secret, body)
        } else {
            Redacted::unchanged(&body)
        };

        size.bytes = body.stored.len();
        size.check()?;
        let Bytes(random) = Bytes::<48>::random();
        let piece = |index: usize| Bytes(std::array::from_fn(|byte| random[16 * index + byte]));
        let (id, repeat) = match (client_id, at) {
            (Some(id), _) => {
                let parts = [&resource.source, author.writer(), &id];
                let id = self.key.digest("client id", &parts).prefix();
                (id, Repeat::ByClientId)
            }
            (None, Some(at)) => {
                let time = at.micros().to_string();
                let mut parts = vec![record_type, &time, &author.name, body.text_for_id()];
                parts.extend(resource.fields().map(|(_, value)| value));
                let id = self.key.digest("content id", &parts).prefix();
                (timed_id(at, id), Repeat::ByContent)
            }
            (None, None) if is_unique => {
                let mut parts = vec![record_type, body.text_for_id()];
                parts.extend(resource.fields().map(|(_, value)| value));
                let id = self.key.digest("timeless id", &parts).prefix();
                (id, Repeat::ByContent)
            }
            (None, None) => (timed_id(now, piece(0)), Repeat::Never),
        };
        let author = Content {
            salt: piece(1),
            text: serde_json::to_string(&author).expect("an author is plain text"),
        };
        let body = Content {
            salt: piece(2),
            text: body.stored,
        };
        Ok(Entry {
            record_type: record_type.into(),
            resource,
            at,
            id,
            repeat,
            author_hash: author.commitment(),
            body_hash: body.commitment(),
            author,
            body,
        })
    }
}

/// A body's values, and the least that its text can take. Both are known before the work of redacting.
#[derive(Default)]
struct Size {
    values: usize,
    bytes: usize,
}

impl Size {
    fn add(&mut self, value: &Value) {
        self.values += 1;
        self.bytes += json::text(value).len();
        for item in json::items(value) {
            self.add(item);
        }
        for (key, field) in json::fields(value) {
            self.bytes += key.len();
            self.add(field);
        }
    }

    fn check(&self) -> Result<()> {
        if self.bytes > MAX_BODY_BYTES {
            return Err(Error::Input(format!(
                "the record is larger than the limit of {} MiB",
                MAX_BODY_BYTES >> 20
            )));
        }
        if self.values > MAX_BODY_VALUES {
            let cause = json::too_many_values();
            return Err(Error::Input(format!("the record: {cause}")));
        }
        Ok(())
    }
}

/// Ids start with the second that they belong to, so that their index grows at its end.
fn timed_id(at: Time, mut id: Id) -> Id {
    id.0[..4].copy_from_slice(&(at.micros().div_euclid(1_000_000) as u32).to_be_bytes());
    id
}
