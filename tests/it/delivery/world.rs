//! A real repository, and the audit log that a reconciler would leave.

use std::process::Command;

use serde_json::{Value, json};

use crate::intake::lab::output;
use crate::support::Home;

pub const FLUX: &str = "system:serviceaccount:flux-system:kustomize-controller";
pub const ARGO: &str = "system:serviceaccount:argocd:argocd-application-controller";

pub struct World {
    pub home: Home,
    minutes: u32,
    events: Vec<Value>,
    pub pulls: Vec<Value>,
    applied: String,
}

pub fn settings(name: &str, data: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data})
}

impl World {
    pub fn new() -> Option<World> {
        let world = World {
            home: super::governed()?,
            minutes: 0,
            events: Vec::new(),
            pulls: Vec::new(),
            applied: String::new(),
        };
        std::fs::create_dir(world.home.path("clone")).unwrap();
        world.git("lead", "init --quiet --initial-branch=main");
        Some(world)
    }

    pub fn now(&self) -> String {
        format!(
            "2026-03-02T{:02}:{:02}:00Z",
            8 + self.minutes / 60,
            self.minutes % 60
        )
    }

    pub fn tick(&mut self) -> String {
        self.minutes += 1;
        self.now()
    }

    /// `words` are split at spaces.
    pub fn git(&self, login: &str, words: &str) -> String {
        let mut git = Command::new("git");
        git.current_dir(self.home.path("clone"))
            .env("HOME", self.home.path(""))
            .env("GIT_CONFIG_NOSYSTEM", "1");
        git.env("GIT_AUTHOR_DATE", self.now())
            .env("GIT_COMMITTER_DATE", self.now());
        git.args([
            "-c",
            &format!("user.name={login}"),
            "-c",
            &format!("user.email={login}@example.com"),
        ]);
        output(git.args(words.split(' ')), "").trim().into()
    }

    pub fn commit(&mut self, login: &str, files: &[(&str, &Value)]) -> String {
        self.tick();
        for (path, content) in files {
            let path = self.home.path("clone").join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, content.to_string()).unwrap();
        }
        self.git(login, "add --all");
        self.git(login, "commit --quiet --allow-empty -m Edit");
        self.git(login, "rev-parse HEAD")
    }

    /// A merged pull request as GitHub's API gives it, approved at its head by `approver`.
    pub fn merged(&mut self, opener: &str, head: &str, landed: &str, approver: &str) {
        let (number, at) = (self.pulls.len() + 1, self.now());
        let review = json!({"id": number, "user": {"login": approver}, "state": "APPROVED", "commit_id": head, "submitted_at": at});
        self.pulls.push(json!({"number": number, "html_url": format!("https://git.example.com/pull/{number}"), "title": "Edit",
            "user": {"login": opener}, "head": {"sha": head}, "base": {}, "merged_at": at, "merge_commit_sha": landed, "reviews": [review]}));
    }

    pub fn write(&mut self, user: &str, namespace: &str, subresource: &str, mut object: Value) {
        let at = self.tick();
        let (name, plural) = (
            object["metadata"]["name"].clone(),
            format!("{}s", object["kind"].as_str().unwrap().to_lowercase()),
        );
        let group = object["apiVersion"]
            .as_str()
            .unwrap()
            .rsplit_once('/')
            .unwrap_or_default()
            .0
            .to_owned();
        let is_new = self
            .events
            .iter()
            .all(|it| it["objectRef"]["name"] != name || it["objectRef"]["namespace"] != namespace);
        object["metadata"]["namespace"] = namespace.into();
        object["metadata"]["uid"] = format!("{namespace}-{}", name.as_str().unwrap()).into();
        object["metadata"]["resourceVersion"] = self.minutes.to_string().into();
        self.events.push(json!({"kind": "Event", "apiVersion": "audit.k8s.io/v1", "level": "RequestResponse",
            "auditID": self.minutes.to_string(), "stage": "ResponseComplete", "verb": "patch", "requestURI": "/", "user": {"username": user},
            "objectRef": {"resource": plural, "namespace": namespace, "name": name, "apiGroup": group, "subresource": subresource},
            "responseStatus": {"code": if is_new { 201 } else { 200 }}, "responseObject": object,
            "requestReceivedTimestamp": at, "stageTimestamp": at}));
    }

    /// One pass of the Kustomization `shop`, which builds the folder `production`.
    pub fn flux(&mut self, commit: &str, objects: &[&Value]) {
        let revision = format!("main@sha1:{commit}");
        let status = |applied: &str| {
            json!({"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization",
            "metadata": {"name": "shop", "generation": 1}, "spec": {"path": "./production", "sourceRef": {"kind": "GitRepository"}},
            "status": {"lastAttemptedRevision": revision, "lastAppliedRevision": applied}})
        };
        self.write(FLUX, "flux-system", "status", status(&self.applied));
        for object in objects {
            let mut object = (*object).clone();
            object["metadata"]["labels"] = json!({"kustomize.toolkit.fluxcd.io/name": "shop", "kustomize.toolkit.fluxcd.io/namespace": "flux-system"});
            self.write(FLUX, "shop", "", object);
        }
        self.write(FLUX, "flux-system", "status", status(&revision));
        self.applied = revision;
    }

    /// One sync of the Application `shop`, which `starter` asks for by a branch's name.
    pub fn argo(&mut self, commit: &str, starter: &str, phase: &str, objects: &[&Value]) {
        let started = self.tick();
        let history = Vec::from_iter(
            (!self.applied.is_empty())
                .then(|| json!({"revision": self.applied, "deployedAt": "2026-03-02T08:00:00Z"})),
        );
        let status = |phase: &str, result: Value| {
            json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application",
            "metadata": {"name": "shop"}, "spec": {"source": {"path": "production", "targetRevision": "main"}},
            "status": {"history": history, "operationState": {"phase": phase, "startedAt": started, "message": "a hook failed", "syncResult": result,
                "operation": {"initiatedBy": {"username": starter}, "sync": {"revision": "main"}}}}})
        };
        self.write(ARGO, "argocd", "", status("Running", Value::Null));
        for object in objects {
            let mut object = (*object).clone();
            let id = format!(
                "shop:/ConfigMap:shop/{}",
                object["metadata"]["name"].as_str().unwrap()
            );
            object["metadata"]["annotations"] = json!({"argocd.argoproj.io/tracking-id": id});
            self.write(ARGO, "shop", "", object);
        }
        self.write(
            ARGO,
            "argocd",
            "",
            status(phase, json!({"revision": commit})),
        );
        self.applied = commit.into();
    }

    pub fn import(&self) {
        self.home.import(&self.events);
        self.home.ok(&["import", "clone", "--branch", "main"]);
        if !self.pulls.is_empty() {
            self.home.import(&self.pulls);
        }
    }
}
