//! The bodies of the record types that are not special to a platform. Readers ignore fields that they do not know.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Hash, Time};

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// `spec` and `status`. `T` is a parsed value when written and raw text when read.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Own<T> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spec: Option<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generation: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub deleted: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub ticket: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reason: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub commit: String,
    /// The person behind a bot, as the record asserts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub on_behalf_of: String,
}

/// `note` and `approval`.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Remark {
    #[serde(skip_serializing_if = "is_default")]
    pub text: String,
    #[serde(skip_serializing_if = "is_default")]
    pub change: String,
    /// The id of the finding that a note explains.
    #[serde(skip_serializing_if = "is_default")]
    pub finding: String,
    #[serde(skip_serializing_if = "is_default")]
    pub ticket: String,
    /// `approved` or `rejected`.
    #[serde(skip_serializing_if = "is_default")]
    pub decision: String,
    /// The decision was dated by its day alone, which starts at the record's `at`.
    #[serde(skip_serializing_if = "is_default")]
    pub day_only: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub step: Option<Step>,
    /// Who is to answer for the finding.
    #[serde(skip_serializing_if = "is_default")]
    pub owner: String,
    #[serde(skip_serializing_if = "is_default")]
    pub reason: String,
}

impl Remark {
    pub fn names_an_id(&self) -> bool {
        !self.change.is_empty() || !self.finding.is_empty()
    }
}

/// A step in the life of an exception, which is a finding that people deal with.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Step {
    Asked,
    Answered,
    Accepted,
    ToBeMended,
}

/// `gap`: a time in which a source could not be heard, or not all of it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Gap {
    pub source: String,
    pub from: Option<Time>,
    /// Absent, with a `from`, while it goes on. A later record with the same start and cause ends it.
    pub until: Option<Time>,
    pub cause: String,
    /// The one sort of resource that could not be heard, if the others could, or `*.GROUP` for a group of them.
    #[serde(skip_serializing_if = "is_default")]
    pub plural: String,
}

impl Gap {
    /// The cause of a collector's own downtime.
    pub const NOT_RUNNING: &str = "the collector was not running";
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Import {
    pub file: String,
    /// Keyed, as a plain digest of a small file would let a reader test guesses at its secrets.
    pub digest: Option<Hash>,
    pub source: String,
    pub added: u64,
    pub already_had: u64,
    pub skipped: BTreeMap<String, u64>,
    pub unreadable: u64,
    /// The times of the first and last event in the file, recorded or skipped.
    pub heard_from: Option<Time>,
    pub heard_until: Option<Time>,
}

/// `refresh`: every resource of a namespace was read anew. One that was found altered has a record of its own.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Refresh {
    pub source: String,
    pub namespace: String,
    /// Set if the resources were also held against their configuration: the names of those that differ from it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub differing: Option<BTreeSet<String>>,
}

/// `collector`: a collector `started` or `stopped`. Its `heartbeat` records have as `uid` the `at` of its start.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Collector {
    pub source: String,
    pub event: String,
    /// What it was told to watch; empty for its defaults and for all namespaces.
    pub kinds: Vec<String>,
    pub namespaces: Vec<String>,
    /// It knew when it had last listened, and recorded the time since as a gap.
    #[serde(skip_serializing_if = "is_default")]
    pub resumed: bool,
}

impl Collector {
    pub const STARTED: &str = "started";
    pub const STOPPED: &str = "stopped";
}

/// `refusal`: a known token tried what it may not.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Refusal {
    pub attempted: String,
    pub cause: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Key {
    /// The verifier key that signs from this record on.
    pub key: String,
    /// The note in which the key before it signs for it. The first key has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub endorsement: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Policy {
    pub yaml: String,
}

/// `token`: a grant, or with `revoked` the end of the grant with that digest.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Token {
    pub name: String,
    pub digest: Hash,
    #[serde(default, skip_serializing_if = "is_default")]
    pub roles: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub sources: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub namespaces: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub expires_at: Option<Time>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub revoked: bool,
    /// Set where the grant is a rule and no secret. Its digest is then random.
    #[serde(default, skip_serializing_if = "is_default")]
    pub admits: Option<Admits>,
}

/// Whom a rule admits.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Admits {
    /// Those who sign in, and whom the identity provider lists in this group.
    Group(String),
    Person(String),
    Pipeline(Trust),
}

/// The signed tokens that a rule admits.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trust {
    pub issuer: String,
    pub audience: String,
    /// The value that each claim must have. A closing `*` stands for any text.
    pub claims: BTreeMap<String, String>,
    /// Where the issuer's keys are, unless its discovery document says.
    #[serde(default, skip_serializing_if = "is_default")]
    pub keys_url: Option<String>,
    /// In PEM: the only certificates that are trusted for the issuer.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ca: Option<String>,
    /// A JSON Web Key Set, for an issuer that the service cannot reach.
    #[serde(default, skip_serializing_if = "is_default")]
    pub keys: Option<String>,
}

/// `restore`: an administrator accepted that the database no longer holds what was once signed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Restore {
    /// The signed checkpoint that the ledger no longer extends.
    pub abandoned: String,
    /// The first `seq` lost, where it is known. The last is the abandoned checkpoint's size.
    pub lost_from: Option<u64>,
    /// When the newest surviving record was recorded.
    pub since: Option<Time>,
    pub reason: String,
}

/// `timestamp`: a signed checkpoint, and in base64 an authority's RFC 3161 response for its SHA-256.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Timestamp {
    pub checkpoint: String,
    pub response: String,
}

/// `cosignature`: a signed checkpoint, with a witness's signature under the ledger's.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Cosignature {
    pub checkpoint: String,
}

/// `erasure`: the records, as inclusive ranges of `seq`, that lose their author and those that lose their body.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Erasure {
    pub authors: Vec<(u64, u64)>,
    pub bodies: Vec<(u64, u64)>,
    pub reason: String,
    /// Set where the erasure carries out an expiry.
    #[serde(skip_serializing_if = "is_default")]
    pub expires: Option<Expires>,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Expires {
    /// Only content on which no change or finding rests; every verdict stays
    Details,
    /// The whole period, but for what later verdicts need
    All,
}

/// `expiry`: content from before a time is being removed, by the erasures that follow.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Expiry {
    pub expires: Expires,
    pub before: Time,
    /// The holds that were in force.
    #[serde(default, skip_serializing_if = "is_default")]
    pub spared: Vec<Reach>,
}

impl Expiry {
    pub fn spares(&self, source: &str, namespace: &str, name: &str) -> bool {
        self.spared
            .iter()
            .any(|it| it.covers(source, namespace, name))
    }
}

/// The resources that a hold covers. What is not set admits all.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reach {
    #[serde(skip_serializing_if = "is_default")]
    pub source: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub namespace: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
}

impl Reach {
    pub fn covers(&self, source: &str, namespace: &str, name: &str) -> bool {
        let admits =
            |only: &Option<String>, value: &str| only.as_deref().is_none_or(|it| it == value);
        // A record that names no resource may be about any in its namespace.
        admits(&self.source, source)
            && admits(&self.namespace, namespace)
            && (admits(&self.name, name) || name.is_empty())
    }
}

/// `hold`: a legal hold, or with `releases` the end of the hold in that record.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Hold {
    #[serde(flatten)]
    pub reach: Reach,
    pub reason: String,
    #[serde(skip_serializing_if = "is_default")]
    pub releases: Option<u64>,
}
