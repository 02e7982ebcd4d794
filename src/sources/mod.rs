//! The systems that records come from. All that is special to one is in its folder, behind [`Source`].

mod bundle;
mod document;
mod drafts;
mod feed;
mod forges;
mod found;
mod git;
mod json_object;
mod kubernetes;
pub mod own;
mod sample;
mod terraform;
pub mod yaml;

pub use bundle::{Bundle, BundleFlags, Open, RunFlags, Yield};
pub use document::{Document, ReaderSettings};
pub use feed::{Feed, Outgoing, Route, Sink, Webhook};
pub use found::{ClusterNames, Found, Sender};
pub use json_object::{JsonObject, LIST_FIELDS, MAX_MEMBERS, members, too_many_members};
/// What `askgot watch` runs.
pub use kubernetes::collector::CollectorFlags;
/// What `askgot demo` shows.
pub use sample::{SAMPLE_FILES, SAMPLE_LOG, SAMPLE_SYSTEM, sample_commits};
/// What `askgot apply` runs.
#[cfg(unix)]
pub use terraform::wrapper::apply;

use std::path::PathBuf;

use crate::history::Interpreter;
use crate::record::Header;
use crate::record::body::{Gap, Import};

/// Of two sources that would read a document on the same [`Clue`], the earlier one does.
pub static ALL: &[&dyn Source] = &[
    &own::Own,
    &terraform::Terraform,
    &forges::PullRequests,
    &kubernetes::Kubernetes,
    &git::Git,
];

/// `None` for a document that is not the source's. An error never quotes the input, which may be a secret.
pub type Recognised = Option<Result<(), String>>;

/// How a document shows whose it is. Every source is asked about the stronger clue first.
#[derive(Clone, Copy, PartialEq)]
pub enum Clue {
    /// A field that only this source writes. A document without one may be an envelope.
    Marker,
    /// Fields that are typical of the source.
    Shape,
    /// Enough for the source's reader to say what is wrong with the document.
    Hint,
}

/// What `ingest`, the server and the client may ask of a source, beside what `history` may.
pub trait Source: Interpreter {
    /// What messages call the source's input as a whole. No two sources share it.
    fn input_name(&self) -> &'static str;

    /// What messages call each sort of document that the source reads.
    fn document_names(&self) -> &'static [&'static str];

    /// Whether one fault refuses a whole file. Otherwise the rest is kept, and the fault is recorded as a gap.
    fn is_all_or_nothing(&self) -> bool;

    /// Reads JSON that is known by how it starts, which spares the bulk of an import a second scan.
    fn read_by_start(&self, _json: &str, _into: &mut Document) -> Recognised {
        None
    }

    fn read(&self, _object: &JsonObject, _clue: Clue, _into: &mut Document) -> Recognised {
        None
    }

    /// How a folder, or the files that an import names, show that they are one bundle of the source's.
    fn finds_bundle(&self, _paths: &[PathBuf], _open: Open) -> Option<Clue> {
        None
    }

    fn read_bundle(&self, _bundle: &mut Bundle) -> Result<(), String> {
        Err(format!("{} come in files of their own", self.input_name()))
    }

    fn webhook(&self) -> Option<&'static Webhook> {
        None
    }

    /// Whether the members of this envelope cannot be read without it.
    fn needs_envelope(&self, _envelope: &JsonObject) -> bool {
        false
    }

    /// Whether a line of text holds one of the source's documents, or is of a log that is exported with them.
    fn is_log_line(&self, _line: &str) -> bool {
        false
    }

    /// Reads a line that is not JSON, or is JSON only in part.
    fn read_log_line(&self, _line: &str, _into: &mut Document) -> Recognised {
        None
    }

    /// If a table with these headers, in snake case, is an export of the source: the fields that its columns may
    /// stand for. Each row is then read as a JSON object of those fields.
    fn export_fields(&self, _headers: &[String]) -> Option<Vec<&'static str>> {
        None
    }

    /// The routes on which the service takes the source's evidence from a relay.
    fn feeds(&self) -> &'static [Feed] {
        &[]
    }

    /// The request that tells a service of a finished import and its gaps.
    fn import_report(&self, _import: &Import, _gaps: Vec<Gap>) -> Option<(&Route, Vec<String>)> {
        None
    }
}

/// Whether a record may tell of a release.
pub fn may_mark_release(header: &Header) -> bool {
    ALL.iter().any(|it| it.may_mark_release(header))
}

/// Makes `source` the source of a file or document, unless `slot` holds another.
pub fn claim(
    slot: &mut Option<&'static dyn Source>,
    source: &'static dyn Source,
) -> Result<(), String> {
    let pair = [*slot.get_or_insert(source), source].map(Source::input_name);
    if pair[0] == pair[1] {
        return Ok(());
    }
    let names = ALL.iter().map(|source| source.input_name());
    let names: Vec<&str> = names.filter(|name| pair.contains(name)).collect();
    Err(format!("{} cannot share a file", names.join(" and ")))
}
