//! Record types, their bytes and redaction. No I/O. `docs/format.md` is the specification.

mod author;
pub mod body;
mod bytes;
mod header;
pub mod json;

mod line;
mod ranges;
mod redact;
pub mod repository;
mod seal;
mod time;

pub use author::{Attribution, Author, Delivery, Workload};
pub use bytes::{Bytes, DigestKey, Hash, Id, Salt};
pub use header::{FORMAT_VERSION, Header, Resource, types};
pub use ranges::Ranges;
pub use redact::{is_redacted, is_same_content, may_be_same_content};
pub use seal::{Draft, Entry, Repeat, Sealer};
pub use time::{
    CLOCK_RECORD_INTERVAL, DateOrder, MAX_CLOCK_SKEW, Span, Time, TimeHints, WrittenTime,
    parse_zone, zone_name,
};

use serde::Deserialize;

/// One row of the ledger.
#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    pub header: Header,
    /// As stored. Only verification says whether it is the header's hash.
    pub hash: Hash,
    /// `None` once erased, or where a pack withholds it.
    pub author: Option<Content>,
    pub body: Option<Content>,
}

/// An author or a body: JSON text, and the salt that hides it in the header.
#[derive(Debug, Clone, PartialEq)]
pub struct Content {
    pub salt: Salt,
    pub text: String,
}

impl Content {
    pub fn commitment(&self) -> Hash {
        Hash::of(&[&self.salt.0, self.text.as_bytes()])
    }
}

impl Record {
    /// `None` if erased or unreadable.
    pub fn read_author(&self) -> Option<Author> {
        serde_json::from_str(&self.author.as_ref()?.text).ok()
    }

    /// `None` if erased, or not of that shape.
    pub fn read_body<'a, T: Deserialize<'a>>(&'a self) -> Option<T> {
        serde_json::from_str(&self.body.as_ref()?.text).ok()
    }

    /// Whether the author and the body are those that the header commits to. An absent one passes.
    pub fn content_matches_header(&self) -> bool {
        let matches = |content: &Option<Content>, hash| {
            content.as_ref().is_none_or(|it| it.commitment() == hash)
        };
        matches(&self.author, self.header.author_hash) && matches(&self.body, self.header.body_hash)
    }

    pub fn is_whole(&self) -> bool {
        self.author.is_some() && self.body.is_some()
    }

    /// Roughly, for bounding a batch.
    pub fn size_bytes(&self) -> usize {
        let parts = self.author.iter().chain(&self.body);
        1024 + parts.map(|part| part.text.len()).sum::<usize>()
    }

    pub fn is(&self, record_type: &str) -> bool {
        self.header.record_type == record_type
    }
}
