//! The tools that release to a cluster: whose an object is, and what their own objects say of each release.

mod argo;
mod flux;
mod helm;

use serde_json::Value;

use super::body::{Sighted, types};
use super::timeline::identities::actor_type;
use crate::history::{
    Actor, ActorType, Delivered, Managed, Manager, Mark, MarkPattern, Subject, ToolState,
};
use crate::record::{Record, Resource, json};

pub use helm::is_release_record;

/// A saved object has no time, and so cannot say when a release ran.
const DATED: &[&str] = &[types::WRITE, types::SEEN];

pub static PATTERNS: [MarkPattern; 3] = [
    MarkPattern {
        types: DATED,
        group: flux::GROUP,
        name_prefix: "",
    },
    MarkPattern {
        types: DATED,
        group: argo::GROUP,
        name_prefix: "",
    },
    MarkPattern {
        types: DATED,
        group: "",
        name_prefix: helm::PREFIX,
    },
];

/// One record of a tool's own object.
struct Written<'a> {
    resource: &'a Resource,
    /// Null where the record has none.
    object: &'a Value,
    is_created: bool,
    is_deleted: bool,
    actor: Actor,
}

impl Written<'_> {
    fn is(&self, kind: &str, plural: &str) -> bool {
        self.resource.kind == kind || self.resource.plural == plural
    }

    fn mark(&self, tool: &str, run: &str, state: ToolState) -> Mark {
        Mark {
            manager: manager(tool, &self.resource.namespace, &self.resource.name),
            run: run.into(),
            is_run_reused: false,
            revision: String::new(),
            state,
            actor: self.actor.clone(),
            on_behalf_of: String::new(),
            delivered: Vec::new(),
        }
    }

    /// The mark that `read` finds in a reconciler's status. What a person writes there counts for nothing.
    fn of_reconciler(&self, tool: &str, read: fn(&Written) -> Option<Mark>) -> Option<Mark> {
        if self.is_deleted {
            return Some(self.mark(tool, "", ToolState::Removed));
        }
        if self.actor.actor_type == ActorType::Person {
            return None;
        }
        read(self)
    }
}

fn manager(tool: &str, namespace: &str, name: &str) -> Manager {
    Manager {
        tool: tool.into(),
        namespace: namespace.into(),
        name: name.into(),
    }
}

fn delivered(
    commit: &str,
    since: &str,
    branch: &str,
    paths: impl Iterator<Item = String>,
) -> Delivered {
    Delivered {
        commit: commit.into(),
        since: since.into(),
        branch: branch.trim_start_matches("refs/heads/").into(),
        paths: paths
            .map(|it| crate::sources::git::resolve("", &it))
            .collect(),
    }
}

pub fn marks(record: &Record) -> Vec<Mark> {
    let resource = &record.header.resource;
    let is_of_tool = resource.group != argo::GROUP
        || resource.kind == "Application"
        || resource.plural == "applications";
    let Some(Ok(body)) = record
        .body
        .as_ref()
        .filter(|_| is_of_tool)
        .map(|it| json::parse_recorded(&it.text))
    else {
        return Vec::new();
    };
    let how: Option<Sighted> = serde_json::from_value(body["how"].clone()).ok();
    let written = Written {
        resource,
        object: &body["object"],
        is_created: body["verb"] == "create",
        is_deleted: body["verb"] == "delete"
            || matches!(how, Some(Sighted::Deleted | Sighted::Missing)),
        actor: if record.is(types::WRITE) {
            Actor::of(record, actor_type)
        } else {
            Actor::unknown()
        },
    };
    match resource.group.as_str() {
        flux::GROUP if written.is("Kustomization", "kustomizations") => {
            Vec::from_iter(written.of_reconciler(flux::TOOL, flux::mark))
        }
        argo::GROUP => Vec::from_iter(written.of_reconciler(argo::TOOL, argo::mark)),
        "" => helm::marks(&written),
        _ => Vec::new(),
    }
}

/// The manager that an object's labels and annotations name. `writer` is who made the request.
pub fn managed(resource: &Subject, metadata: &Value, writer: &Actor) -> Option<Managed> {
    let reconciled = |by| Managed {
        by,
        run: String::new(),
        is_reconciled: true,
    };
    flux::manager_of(metadata)
        .or_else(|| argo::manager_of(resource, metadata, writer))
        .map(reconciled)
        .or_else(|| helm::managed(resource, metadata))
}
