//! Flux: a Kustomization applies one folder of one revision.

use serde_json::Value;

use super::{Written, delivered, manager};
use crate::history::{Manager, Mark, ToolState};
use crate::record::json;
use crate::record::repository::is_hash;

pub const GROUP: &str = "kustomize.toolkit.fluxcd.io";
pub const TOOL: &str = "Flux";

pub fn manager_of(metadata: &Value) -> Option<Manager> {
    let label = |key: &str| metadata["labels"][format!("{GROUP}/{key}")].as_str();
    Some(manager(
        TOOL,
        label("namespace").unwrap_or_default(),
        label("name")?,
    ))
}

/// The branch and the hash in `main@sha1:HASH`, `sha1:HASH`, or the older `main/HASH`.
fn split(revision: &str) -> (&str, &str) {
    match revision.rsplit_once("sha1:") {
        Some((branch, hash)) => (branch.trim_end_matches('@'), hash),
        None => revision.rsplit_once('/').unwrap_or(("", revision)),
    }
}

/// While objects are written, `lastAttemptedRevision` is theirs, and `lastAppliedRevision` is the one before.
pub fn mark(written: &Written) -> Option<Mark> {
    let (spec, status) = (&written.object["spec"], &written.object["status"]);
    let attempted = status["lastAttemptedRevision"].as_str()?;
    let applied = json::text(&status["lastAppliedRevision"]);
    let ready = json::items(&status["conditions"])
        .iter()
        .find(|it| it["type"] == "Ready");
    let state = match ready {
        _ if attempted == applied => ToolState::Succeeded,
        Some(ready) if ready["status"] == "False" => {
            ToolState::Failed(json::text(&ready["message"]).trim().into())
        }
        _ => ToolState::Running,
    };
    let (branch, hash) = split(attempted);
    let is_commit = is_hash(hash) && spec["sourceRef"]["kind"] == "GitRepository";
    let revision = if is_commit { hash } else { attempted };
    let mut mark = written.mark(TOOL, revision, state);
    mark.revision = revision.into();
    if is_commit {
        let path = json::text(&spec["path"]);
        let components = json::items(&spec["components"])
            .iter()
            .map(|it| format!("{path}/{}", json::text(it)));
        // A Kustomization that follows one commit follows no branch, so nothing waits for it.
        let branch = if branch.is_empty() { hash } else { branch };
        mark.delivered.push(delivered(
            hash,
            split(applied).1,
            branch,
            components.chain([path.into()]),
        ));
    }
    Some(mark)
}
