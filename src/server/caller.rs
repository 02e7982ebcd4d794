//! Who is calling and what they may do, however they signed in. No I/O.

use std::fmt;
use std::sync::{Arc, OnceLock};

use axum::http::Extensions;
use strum::{EnumString, IntoStaticStr};

use crate::record::{Delivery, Resource, Time};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    /// Write specs and notes, as itself
    Spec,
    /// Write statuses and notes, as itself
    Status,
    /// Write approvals and notes, as itself
    Approve,
    /// Write any of these and Kubernetes evidence, and state other authors
    Relay,
    /// Read records, reports and proofs
    Read,
    /// Read, and write notes, as an auditor does
    Comment,
    /// All of the above
    Admin,
    /// Read, apply policies, and make and revoke tokens, which `admin` may not
    Manage,
}

impl Role {
    pub fn word(self) -> &'static str {
        self.into()
    }

    fn includes(self, other: Role) -> bool {
        match self {
            Role::Admin => other != Role::Manage,
            Role::Manage => matches!(other, Role::Manage | Role::Read),
            Role::Relay => matches!(
                other,
                Role::Relay | Role::Spec | Role::Status | Role::Approve
            ),
            Role::Comment => matches!(other, Role::Comment | Role::Read),
            _ => self == other,
        }
    }
}

/// All that routes and pages know of whoever sent a request. Only `auth` makes one.
#[derive(Debug, Clone)]
pub struct Caller {
    pub name: String,
    /// What messages call the proof of identity, as in "the token `ci` lacks the role".
    pub credential: &'static str,
    /// As granted. A role that this release does not know allows nothing.
    pub roles: Vec<String>,
    /// Empty means all.
    pub sources: Vec<String>,
    /// Empty means all.
    pub namespaces: Vec<String>,
    pub expires_at: Option<Time>,
    pub(super) delivery: Delivery,
    /// A person may have several rules, each with its own roles and limits. The fields above then say what they may read.
    pub(super) rules: Vec<Arc<Caller>>,
}

impl fmt::Display for Caller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} `{}`", self.credential, self.name)
    }
}

impl Caller {
    /// The person whom these rules admit, or `None` if no rule lets them read. The reach of two rules is joined only
    /// where that admits nothing more than they do.
    pub(super) fn person(name: &str, rules: &[&Caller]) -> Option<Caller> {
        let named = |rule: &&Caller| {
            Arc::new(Caller {
                name: name.into(),
                credential: "person",
                delivery: Delivery::Person { name: name.into() },
                ..(*rule).clone()
            })
        };
        let rules: Vec<Arc<Caller>> = rules.iter().map(named).collect();
        let mut reading: Vec<&Caller> = rules
            .iter()
            .map(|it| &**it)
            .filter(|it| it.has(Role::Read))
            .collect();
        reading.sort_by_key(|it| {
            usize::from(!it.sources.is_empty()) + usize::from(!it.namespaces.is_empty())
        });
        let mut person = Caller {
            roles: vec![Role::Read.word().into()],
            rules: rules.clone(),
            ..(*reading.first()?).clone()
        };
        for rule in reading {
            if rule.sources == person.sources {
                widen(&mut person.namespaces, &rule.namespaces);
            } else if rule.namespaces == person.namespaces {
                widen(&mut person.sources, &rule.sources);
            }
        }
        Some(person)
    }

    /// The caller under the first of their rules that has one of these roles for the resource.
    pub fn acting_as(
        self: &Arc<Caller>,
        roles: &[Role],
        resource: &Resource,
    ) -> Option<Arc<Caller>> {
        let rules = if self.rules.is_empty() {
            std::slice::from_ref(self)
        } else {
            &self.rules
        };
        let with = |role: &Role| {
            rules
                .iter()
                .find(|it| it.has(*role) && it.require_scope(resource).is_ok())
        };
        roles.iter().find_map(with).cloned()
    }

    /// How the caller's records are stamped.
    pub fn delivery(&self) -> Delivery {
        self.delivery.clone()
    }

    pub fn has(&self, role: Role) -> bool {
        let mut known = self.roles.iter().flat_map(|word| word.parse::<Role>());
        known.any(|held| held.includes(role))
    }

    pub fn require(&self, role: Role) -> Result<(), String> {
        if !self.has(role) {
            return Err(format!("{self} lacks the role `{}`", role.word()));
        }
        Ok(())
    }

    /// `None` allows every source.
    pub fn source_limit(&self) -> Option<&[String]> {
        (!self.sources.is_empty()).then_some(&self.sources)
    }

    /// `None` allows every namespace.
    pub fn namespace_limit(&self) -> Option<&[String]> {
        (!self.namespaces.is_empty()).then_some(&self.namespaces)
    }

    pub fn is_limited(&self) -> bool {
        !self.sources.is_empty() || !self.namespaces.is_empty()
    }

    pub fn require_source(&self, source: &str) -> Result<(), String> {
        self.require_among("source", &self.sources, source)
    }

    pub fn require_namespace(&self, namespace: &str) -> Result<(), String> {
        self.require_among("namespace", &self.namespaces, namespace)
    }

    pub fn require_scope(&self, resource: &Resource) -> Result<(), String> {
        self.require_source(&resource.source)?;
        self.require_namespace(&resource.namespace)
    }

    fn require_among(&self, what: &str, allowed: &[String], value: &str) -> Result<(), String> {
        if allowed.is_empty() || allowed.iter().any(|it| it == value) {
            return Ok(());
        }
        let asked = if value.is_empty() {
            format!("what has no {what}")
        } else {
            format!("`{}`", Resource::tamed(value))
        };
        let allowed = allowed.join("`, `");
        Err(format!(
            "{self} is limited to the {what} `{allowed}`, which excludes {asked}"
        ))
    }
}

/// An empty list admits all.
fn widen(limit: &mut Vec<String>, other: &[String]) {
    if other.is_empty() {
        limit.clear();
    } else if !limit.is_empty() {
        limit.extend_from_slice(other);
        limit.sort();
        limit.dedup();
    }
}

/// Holds a request's caller, once known.
pub type CallerSlot = Arc<OnceLock<Arc<Caller>>>;

/// Names the caller in the request's line in the log.
pub fn note_caller(extensions: &Extensions, caller: &Arc<Caller>) {
    if let Some(slot) = extensions.get::<CallerSlot>() {
        slot.get_or_init(|| caller.clone());
    }
}

/// The caller whose credential the request showed, even if it was then turned away.
pub fn noted_caller(extensions: &Extensions) -> Option<Arc<Caller>> {
    extensions.get::<CallerSlot>()?.get().cloned()
}
