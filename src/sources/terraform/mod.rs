//! Terraform and OpenTofu. A plan is a request, the apply and the state are what was got, and a refresh shows drift.
//!
//! ```text
//! files ─▶ plan, log, state ─▶ secrets ─▶ run (with values and progress) ─▶ records ─▶ timeline
//! ```

mod body;
mod files;
mod log;
mod plan;
mod progress;
mod rules;
mod run;
mod secrets;
mod state;
mod timeline;
mod values;
#[cfg(unix)]
pub mod wrapper;

use std::path::PathBuf;

use self::body::types;
use self::files::Files;
use self::run::Recording;
use super::drafts::{self, Accepted, has_shape};
use super::{Bundle, Clue, Document, Feed, JsonObject, Open, Recognised, RunFlags, Source};
use crate::record;

pub struct Terraform;

const ACCEPTED: [Accepted; 8] = [
    (types::CHANGE, has_shape::<body::Change>),
    (types::RESULT, has_shape::<body::Result>),
    (types::DRIFT, has_shape::<body::Drift>),
    (types::RUN, has_shape::<body::Run>),
    (types::KEPT, has_shape::<body::Kept>),
    (types::LEFT, serde_json::Value::is_object),
    (record::types::REFRESH, has_shape::<record::body::Refresh>),
    drafts::GAPS,
];

static FEEDS: [Feed; 1] = [drafts::feed(
    "/v1/terraform/{source}/runs",
    |line, sender, found| drafts::read(line, &ACCEPTED, sender, found),
    "post_runs",
    "Record a Terraform or OpenTofu run, from which the client has removed the secrets",
)];

impl Source for Terraform {
    fn input_name(&self) -> &'static str {
        "Terraform or OpenTofu runs"
    }

    fn document_names(&self) -> &'static [&'static str] {
        &[]
    }

    fn is_all_or_nothing(&self) -> bool {
        true
    }

    /// Only what is piped in comes this way. A plan or a state can be read alone, and a line of a log cannot.
    fn read(&self, object: &JsonObject, clue: Clue, into: &mut Document) -> Recognised {
        if clue != Clue::Marker {
            return None;
        }
        if object.has("@module") && log::starts_log(object.text) {
            return Some(Err("it starts a Terraform or OpenTofu log: save the log beside its plan, and import their folder".into()));
        }
        files::is_plan_or_state(object).then(|| read_piped(object, into))
    }

    fn finds_bundle(&self, paths: &[PathBuf], open: Open) -> Option<Clue> {
        files::are_of_a_run(paths, open).then_some(Clue::Marker)
    }

    fn read_bundle(&self, bundle: &mut Bundle) -> Result<(), String> {
        if bundle.flags.branch.is_some() {
            return Err("--branch is for a clone, and this is a run".into());
        }
        let files = Files::read(bundle.paths, bundle.open)?;
        Recording::new(
            bundle.sender,
            bundle.namespace,
            &bundle.flags.run,
            bundle.emit,
        )?
        .record(&files)
    }

    fn feeds(&self) -> &'static [Feed] {
        &FEEDS
    }
}

fn read_piped(object: &JsonObject, into: &mut Document) -> Result<(), String> {
    into.claim(&Terraform)?;
    let mut files = Files::default();
    files.add_document("it", object.text.to_owned())?;
    let (settings, flags) = (into.settings, RunFlags::default());
    let workspace = settings
        .defaults
        .get("namespace")
        .and_then(|it| it.as_str());
    let mut emit = |found| into.take(&Terraform, found);
    Recording::new(&settings.sender, workspace, &flags, &mut emit)?.record(&files.checked()?)
}
