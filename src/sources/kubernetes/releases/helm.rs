//! Helm: each revision is a Secret or a ConfigMap of Helm's own. Its name and labels say all that is needed.

use serde_json::Value;

use super::{Written, manager};
use crate::history::{Managed, Mark, Subject, ToolState};
use crate::record::json;

pub const PREFIX: &str = "sh.helm.release.v1.";
const TOOL: &str = "Helm";
/// Stands for the revision that an uninstall does not make.
const UNINSTALL: &str = "uninstall";

/// The release and the revision in `sh.helm.release.v1.NAME.v7`.
fn split(name: &str) -> Option<(&str, &str)> {
    let (release, revision) = name.strip_prefix(PREFIX)?.rsplit_once(".v")?;
    revision
        .parse::<u32>()
        .is_ok()
        .then_some((release, revision))
}

/// Whether this is Helm's own account of a revision. Anyone can choose the name, so the content must agree.
pub fn is_release_record(subject: &Subject, desired: Option<&Value>) -> bool {
    let is_helms = |it: &Value| {
        it["metadata"]["labels"]["owner"] == "helm"
            && json::fields(&it["data"]).all(|(key, _)| key == "release")
    };
    matches!(subject.kind.as_str(), "Secret" | "ConfigMap")
        && split(&subject.name).is_some()
        && desired.is_none_or(is_helms)
}

pub fn managed(subject: &Subject, metadata: &Value) -> Option<Managed> {
    let annotations = &metadata["annotations"];
    let by = match annotations["meta.helm.sh/release-name"].as_str() {
        Some(name) => manager(
            TOOL,
            json::text(&annotations["meta.helm.sh/release-namespace"]),
            name,
        ),
        // A hook does not name its release.
        None if annotations["helm.sh/hook"].is_string() => manager(TOOL, &subject.namespace, ""),
        None => return None,
    };
    Some(Managed {
        by,
        ..Managed::default()
    })
}

pub fn marks(written: &Written) -> Vec<Mark> {
    let Some((name, revision)) = split(&written.resource.name) else {
        return Vec::new();
    };
    let mark = |revision: &str, state| Mark {
        manager: manager(TOOL, &written.resource.namespace, name),
        // A release that is installed again counts from 1.
        is_run_reused: true,
        revision: revision.into(),
        ..written.mark(TOOL, revision, state)
    };
    if written.is_deleted {
        return vec![
            mark(revision, ToolState::Removed),
            mark(UNINSTALL, ToolState::Succeeded),
        ];
    }
    vec![
        match json::text(&written.object["metadata"]["labels"]["status"]) {
            "" if written.is_created => mark(revision, ToolState::Running),
            "" => mark(revision, ToolState::Unknown),
            "pending-install" | "pending-upgrade" | "pending-rollback" => {
                mark(revision, ToolState::Running)
            }
            "deployed" => mark(revision, ToolState::Succeeded),
            "failed" => mark(revision, ToolState::Failed(String::new())),
            "uninstalling" => mark(UNINSTALL, ToolState::Running),
            "uninstalled" => mark(UNINSTALL, ToolState::Succeeded),
            // `superseded` says nothing of success.
            _ => return Vec::new(),
        },
    ]
}
