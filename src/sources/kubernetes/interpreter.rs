//! What judging needs to know of Kubernetes.

use super::timeline::{self, identities, kinds};
use super::{Kubernetes, status};
use crate::history::status::KindRules;
use crate::history::{
    Actor, ActorType, Conventions, Interpreter, Statuses, Subject, TimelineBuilder,
};
use crate::history::{Mark, MarkPattern};
use crate::record::Record;
use crate::record::Resource;
use crate::sources::kubernetes::body::types;

impl Interpreter for Kubernetes {
    fn record_types(&self) -> &'static [&'static str] {
        &[types::WRITE, types::REFUSED, types::SEEN, types::SAVED]
    }

    fn types_not_advancing_clock(&self) -> &'static [&'static str] {
        &[types::SAVED]
    }

    /// A saved object has no time of its own, and a collector's list shows what was created while it was down.
    fn retrospective_types(&self) -> &'static [&'static str] {
        &[types::SEEN, types::SAVED]
    }

    fn conventions(&self) -> Conventions {
        Conventions {
            statuses: Statuses::Stored,
            reports_every_change: true,
            confirms_deletions: true,
            may_omit_content: true,
            reason_annotation: Some("kubernetes.io/change-cause"),
        }
    }

    fn timeline_builder(&self) -> Box<dyn TimelineBuilder> {
        Box::new(timeline::Builder::default())
    }

    fn kind_rules(&self, subject: &Subject) -> KindRules {
        status::kind_rules(subject)
    }

    fn could_report(&self, actor: &Actor) -> bool {
        !actor.is_known() || actor.actor_type != ActorType::Person
    }

    /// The definition gives a custom kind's name, and the namespace says when all in it is to go.
    fn definitions_of(&self, resource: &Resource) -> Vec<String> {
        let mut names = Vec::new();
        if resource.kind.is_empty() && !kinds::is_built_in(&resource.group) {
            names.push(kinds::definition_name(resource));
        }
        if !resource.namespace.is_empty() {
            names.push(resource.namespace.clone());
        }
        names
    }

    fn is_definition(&self, resource: &Resource) -> bool {
        resource.group == kinds::DEFINITIONS_GROUP
    }

    fn as_namespace<'r>(&self, resource: &'r Resource) -> Option<&'r str> {
        kinds::is_namespace(resource).then_some(&resource.name)
    }

    fn mark_patterns(&self) -> &'static [MarkPattern] {
        &super::releases::PATTERNS
    }

    fn release_marks(&self, record: &Record) -> Vec<Mark> {
        super::releases::marks(record)
    }

    fn system_name<'n>(&self, identity: &'n str) -> Option<&'n str> {
        identities::system_name(identity)
    }
}
