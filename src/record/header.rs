//! The header: the part of a record that is hashed, and can never be erased.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use super::{Hash, Id, Time};
use crate::text::shortened;

pub const FORMAT_VERSION: u64 = 1;
const MAX_NAME_BYTES: usize = 512;

/// The record types that belong to no one source. The set is open: others are hashed and otherwise ignored.
pub mod types {
    pub const SPEC: &str = "spec";
    pub const STATUS: &str = "status";
    pub const HEARTBEAT: &str = "heartbeat";
    /// A write that the recorder itself refused.
    pub const REFUSAL: &str = "refusal";

    pub const NOTE: &str = "note";
    pub const APPROVAL: &str = "approval";
    pub const COMMIT: &str = "commit";
    pub const BRANCH: &str = "branch";
    pub const PULL_REQUEST: &str = "pull_request";
    pub const REVIEW: &str = "review";
    /// What links are made from.
    pub const OF_REPOSITORIES: [&str; 3] = [COMMIT, PULL_REQUEST, REVIEW];
    pub const REFRESH: &str = "refresh";
    pub const GAP: &str = "gap";
    pub const IMPORT: &str = "import";
    pub const PACK: &str = "pack";
    pub const EXPIRY: &str = "expiry";
    pub const HOLD: &str = "hold";
    pub const RECONCILIATION: &str = "reconciliation";
    pub const COLLECTOR: &str = "collector";
    pub const TIMESTAMP: &str = "timestamp";
    pub const COSIGNATURE: &str = "cosignature";
    /// What outsiders say of the ledger, which is no news to them.
    pub const ATTESTATIONS: [&str; 2] = [TIMESTAMP, COSIGNATURE];
    /// The end of a session on the pages.
    pub const SIGN_OUT: &str = "sign_out";
    /// A reading of the writer's clock, while the ledger's head is ahead of it.
    pub const CLOCK: &str = "clock";

    pub const KEY: &str = "key";
    pub const POLICY: &str = "policy";
    pub const TOKEN: &str = "token";
    pub const RESTORE: &str = "restore";
    pub const ERASURE: &str = "erasure";

    /// These govern the ledger itself and cannot be erased.
    pub const CONTROL: [&str; 5] = [KEY, POLICY, TOKEN, RESTORE, ERASURE];
}

/// A resource as it was reported; what was not reported is empty. Ledger-wide records have no source.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resource {
    pub source: String,
    pub group: String,
    pub kind: String,
    pub plural: String,
    pub namespace: String,
    pub name: String,
    pub uid: String,
    /// The name of its controlling owner, in the same namespace.
    pub owner: String,
}

impl Resource {
    /// In the order of the header.
    pub fn fields(&self) -> [(&'static str, &str); 8] {
        [
            ("source", &self.source),
            ("group", &self.group),
            ("kind", &self.kind),
            ("plural", &self.plural),
            ("namespace", &self.namespace),
            ("name", &self.name),
            ("uid", &self.uid),
            ("owner", &self.owner),
        ]
    }

    /// Postgres can neither store NUL in text nor index long values.
    pub fn check_name(field: &str, value: &str) -> Result<(), String> {
        if value.len() > MAX_NAME_BYTES {
            return Err(format!("`{field}` is longer than {MAX_NAME_BYTES} bytes"));
        }
        match value.chars().find(|c| c.is_control()) {
            Some('\0') => Err(format!("`{field}` holds a NUL character")),
            Some(c) => Err(format!(
                "`{field}` holds the control character U+{:04X}",
                u32::from(c)
            )),
            None => Ok(()),
        }
    }

    /// For names that nobody can mend, such as those of a refused request in an audit log.
    pub fn tamed(name: &str) -> String {
        match Resource::check_name("", name) {
            Ok(()) => name.to_owned(),
            Err(_) => shortened(
                &name.replace(char::is_control, "\u{fffd}"),
                MAX_NAME_BYTES / 4,
            )
            .into_owned(),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Header {
    pub version: u64,
    pub seq: u64,
    pub prev: Hash,
    pub record_type: String,
    pub resource: Resource,
    pub at: Time,
    pub recorded_at: Time,
    pub id: Id,
    pub author_hash: Hash,
    pub body_hash: Hash,
}

impl Header {
    /// The bytes that are hashed. They are written by hand so that no library's update can change them.
    pub fn text(&self) -> String {
        let mut text = String::with_capacity(640);
        let _ = write!(
            text,
            r#"{{"v":{},"seq":{},"prev":"{}""#,
            self.version, self.seq, self.prev
        );
        for (key, value) in [("type", self.record_type.as_str())]
            .into_iter()
            .chain(self.resource.fields())
        {
            if !value.is_empty() {
                text.extend([",\"", key, "\":\""]);
                push_escaped(&mut text, value);
                text.push('"');
            }
        }
        let _ = write!(
            text,
            r#","at":"{}","recorded_at":"{}","id":"{}","author_hash":"{}","body_hash":"{}"}}"#,
            self.at, self.recorded_at, self.id, self.author_hash, self.body_hash
        );
        text
    }

    /// The RFC 6962 leaf hash of the header.
    pub fn hash(&self) -> Hash {
        Hash::of(&[&[0], self.text().as_bytes()])
    }

    pub fn is_control(&self) -> bool {
        types::CONTROL.contains(&self.record_type.as_str())
    }
}

fn push_escaped(text: &mut String, value: &str) {
    if !value.bytes().any(|byte| byte == b'"' || byte == b'\\') {
        return text.push_str(value);
    }
    for c in value.chars() {
        if c == '"' || c == '\\' {
            text.push('\\');
        }
        text.push(c);
    }
}
