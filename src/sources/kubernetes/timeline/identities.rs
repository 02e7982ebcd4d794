//! Who is the control plane, whose status counts, and whose changes are noise. The names are in `identities.yaml`.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde::Deserialize;

use super::kinds::is_built_in;
use crate::history::{Actor, ActorType, Subject};
use crate::policy::Patterns;
use crate::record::Attribution;

static IDENTITIES: LazyLock<Identities> = LazyLock::new(|| {
    let text = include_str!("../../../../reports/rules/kubernetes/identities.yaml");
    serde_saphyr::from_str(text).expect("a test parses identities.yaml")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Identities {
    control_plane: NameSet,
    nobody: NameSet,
    people: NameSet,
    services: NameSet,
    never_noise: NameSet,
    control_plane_managers: NameSet,
    argo_cd: NameSet,
    reporters: Vec<Reporters>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Reporters {
    kinds: NameSet,
    identities: NameSet,
    #[serde(default)]
    except: NameSet,
    /// The parts of the status that the identities may set. With none, all of it.
    parts: Option<NameSet>,
    #[serde(default)]
    except_parts: NameSet,
    #[serde(default)]
    people_too: bool,
}

impl Reporters {
    fn admits(&self, subject: &Subject, actor: &Actor) -> bool {
        let is_eligible = actor.actor_type == ActorType::Service
            || self.people_too && actor.actor_type == ActorType::Person;
        is_eligible
            && self.kinds.contains(&subject.kind)
            && self.identities.contains(&actor.name)
            && !self.except.contains(&actor.name)
    }
}

/// Names and patterns. The names are kept in a set, because every write is looked up.
#[derive(Default, Deserialize)]
#[serde(from = "Vec<String>")]
struct NameSet(BTreeSet<String>, Patterns);

impl From<Vec<String>> for NameSet {
    fn from(entries: Vec<String>) -> NameSet {
        let (patterns, names): (Vec<_>, _) = entries.into_iter().partition(|it| it.contains('*'));
        NameSet(names.into_iter().collect(), Patterns(patterns))
    }
}

impl NameSet {
    fn contains(&self, name: &str) -> bool {
        self.0.contains(name) || self.1.matches(name)
    }
}

pub fn actor_type(name: &str) -> ActorType {
    let lists = [
        (&IDENTITIES.control_plane, ActorType::ControlPlane),
        (&IDENTITIES.nobody, ActorType::Unknown),
        (&IDENTITIES.people, ActorType::Person),
        (&IDENTITIES.services, ActorType::Service),
    ];
    let found = lists.into_iter().find(|(names, _)| names.contains(name));
    found.map_or(ActorType::Person, |(_, actor_type)| actor_type)
}

pub fn is_argo_cd(name: &str) -> bool {
    IDENTITIES.argo_cd.contains(name)
}

/// A service account goes by its namespace and name, and one of the control plane by its name alone.
pub fn system_name(identity: &str) -> Option<&str> {
    match identity.strip_prefix("system:serviceaccount:") {
        Some(account) => Some(account.strip_prefix("kube-system:").unwrap_or(account)),
        None => identity.starts_with("system:").then_some(identity),
    }
}

/// The actor that a name in `managedFields` suggests. Any client can choose that name, so it is only a guess.
pub fn field_manager(name: &str) -> Actor {
    let mut actor = Actor::unknown();
    actor.name = name.into();
    actor.attribution = Attribution::Inferred;
    if IDENTITIES.control_plane_managers.contains(name) {
        actor.actor_type = ActorType::ControlPlane;
    }
    actor
}

/// The candidates' actor if they all have the same one, and otherwise `unknown_among` them.
pub fn sole_actor(candidates: &[&Actor]) -> Actor {
    let unknown = unknown_among(candidates);
    if unknown.alternatives.len() == 1 {
        return candidates[0].clone();
    }
    unknown
}

/// An unknown actor, with the candidates as its alternatives.
pub fn unknown_among(candidates: &[&Actor]) -> Actor {
    let label = |actor: &&Actor| match actor.session.as_str() {
        "" => actor.name.clone(),
        session => format!("{} ({session})", actor.name),
    };
    let labels: BTreeSet<String> = candidates.iter().map(label).collect();
    Actor {
        alternatives: labels.into_iter().collect(),
        ..Actor::unknown()
    }
}

/// Whether the actor's status counts, where the policy names no reporters.
pub fn is_reporter(subject: &Subject, actor: &Actor) -> bool {
    let admits = |it: &Reporters| it.parts.is_none() && it.admits(subject, actor);
    match actor.actor_type {
        ActorType::ControlPlane => true,
        ActorType::Service => {
            !is_built_in(&subject.group) || IDENTITIES.reporters.iter().any(admits)
        }
        ActorType::Person | ActorType::Unknown => false,
    }
}

/// Whether an actor who is no reporter may set one part of the status: a field, or `conditions/TYPE`.
pub fn may_set(subject: &Subject, actor: &Actor, part: &str) -> bool {
    IDENTITIES.reporters.iter().any(|it| {
        it.parts.as_ref().is_some_and(|parts| parts.contains(part))
            && !it.except_parts.contains(part)
            && it.admits(subject, actor)
    })
}

/// Whether a change is routine work of a controller. `is_its_controller`: the actor made the object for an owner.
pub fn is_controller_managed(actor: &Actor, subresource: &str, is_its_controller: bool) -> bool {
    match actor.actor_type {
        ActorType::ControlPlane => {
            subresource != "scale" && !IDENTITIES.never_noise.contains(&actor.name)
        }
        ActorType::Service => is_its_controller,
        ActorType::Person | ActorType::Unknown => false,
    }
}

#[test]
fn identities_yaml_parses() {
    assert_eq!(actor_type("system:node:a"), ActorType::ControlPlane);
    assert_eq!(actor_type(""), ActorType::Unknown);
    assert_eq!(actor_type("system:admin"), ActorType::Person);
    assert_eq!(actor_type("a@b.gserviceaccount.com"), ActorType::Service);
}
