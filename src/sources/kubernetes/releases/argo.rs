//! Argo CD: each sync of an Application is a release.

use serde_json::Value;

use super::super::timeline::identities::is_argo_cd;
use super::{Written, delivered, manager};
use crate::history::{Actor, Manager, Mark, Subject, ToolState};
use crate::record::json;
use crate::record::repository::is_hash;

pub const GROUP: &str = "argoproj.io";
pub const TOOL: &str = "Argo CD";

pub fn manager_of(subject: &Subject, metadata: &Value, writer: &Actor) -> Option<Manager> {
    let application = match metadata["annotations"]["argocd.argoproj.io/tracking-id"].as_str() {
        // Controllers copy annotations to what they make, so the id must be the object's own.
        Some(id) => {
            let (application, object) = id.split_once(':')?;
            let is_own = object.contains(&format!("/{}:", subject.kind))
                && object.ends_with(&format!("/{}", subject.name));
            is_own.then_some(application)?
        }
        // Charts set this label too.
        None if is_argo_cd(&writer.name) => {
            metadata["labels"]["app.kubernetes.io/instance"].as_str()?
        }
        None => return None,
    };
    let (namespace, name) = application.split_once('_').unwrap_or(("", application));
    Some(manager(TOOL, namespace, name))
}

/// The list in the plural field, or else the one value in the singular field.
fn each<'a>(holder: &'a Value, singular: &str) -> Vec<&'a Value> {
    match json::items(&holder[format!("{singular}s")]) {
        [] => vec![&holder[singular]],
        several => several.iter().collect(),
    }
}

/// The folder that a source builds, and the files of values that any source takes from it.
fn paths(source: &Value, sources: &[&Value]) -> Vec<String> {
    let value_files = |it: &'_ Value| {
        Vec::from_iter(
            json::items(&it["helm"]["valueFiles"])
                .iter()
                .map(json::plain),
        )
    };
    let mut paths = Vec::new();
    if let Some(folder) = source["path"].as_str() {
        let own = value_files(source)
            .into_iter()
            .filter(|it| !it.starts_with('$'));
        paths.extend(own.map(|it| {
            if it.starts_with('/') {
                it
            } else {
                format!("{folder}/{it}")
            }
        }));
        paths.push(folder.into());
    }
    if let Some(name) = source["ref"].as_str() {
        let prefix = format!("${name}/");
        let all = sources.iter().flat_map(|it| value_files(it));
        paths.extend(all.filter_map(|it| it.strip_prefix(&prefix).map(String::from)));
    }
    paths
}

pub fn mark(written: &Written) -> Option<Mark> {
    let (spec, status) = (&written.object["spec"], &written.object["status"]);
    let operation = &status["operationState"];
    let (asked, result) = (&operation["operation"], &operation["syncResult"]);
    let started_at = operation["startedAt"].as_str()?;
    // A self-heal only puts back what is declared.
    if json::integer(&asked["sync"]["autoHealAttemptsCount"]) > Some(0)
        || asked["sync"]["dryRun"] == true
    {
        return None;
    }
    let state = match json::text(&operation["phase"]) {
        "Running" | "Terminating" => ToolState::Running,
        "Succeeded" => ToolState::Succeeded,
        "Failed" | "Error" => ToolState::Failed(json::text(&operation["message"]).into()),
        _ => return None,
    };
    let mut mark = written.mark(TOOL, started_at, state);
    mark.on_behalf_of = json::text(&asked["initiatedBy"]["username"]).into();

    // What was asked may be a branch, which only the result resolves.
    let mut revisions: Vec<&str> = each(result, "revision")
        .into_iter()
        .map(json::text)
        .collect();
    if revisions.contains(&"") {
        revisions = each(&asked["sync"], "revision")
            .into_iter()
            .map(json::text)
            .collect();
        if !revisions.iter().all(|it| is_hash(it)) {
            return Some(mark);
        }
    }
    mark.revision = revisions.join(" ");
    let is_earlier = |it: &&Value| {
        it["deployStartedAt"] != started_at && json::text(&it["deployedAt"]) <= started_at
    };
    let before = json::items(&status["history"]).iter().rfind(is_earlier);
    let before = before.map_or(Vec::new(), |it| each(it, "revision"));
    let sources = each(spec, "source");
    for (place, (source, revision)) in sources.iter().zip(revisions).enumerate() {
        if is_hash(revision) {
            let since = before.get(place).map_or("", |it| json::text(it));
            let branch = Some(json::text(&source["targetRevision"])).filter(|it| *it != "HEAD");
            mark.delivered.push(delivered(
                revision,
                since,
                branch.unwrap_or_default(),
                paths(source, &sources).into_iter(),
            ));
        }
    }
    Some(mark)
}
