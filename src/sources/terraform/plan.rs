//! A plan, as `show -json` prints it. Values stay text until one resource's are needed.

use std::collections::{BTreeMap, HashSet};

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::body::Action;
use super::secrets::Gathered;
use super::state::{Shown, State, value_of};
use crate::record::{Time, json};

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct Plan<'a> {
    pub timestamp: Option<Time>,
    pub errored: bool,
    /// Only Terraform says.
    complete: Option<bool>,
    pub resource_changes: Vec<Entry<'a>>,
    pub resource_drift: Vec<Entry<'a>>,
    output_changes: BTreeMap<String, Values<'a>>,
    variables: BTreeMap<String, Given<'a>>,
    prior_state: Shown<'a>,
    configuration: Configuration<'a>,
}

#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
pub struct Entry<'a> {
    pub address: String,
    pub previous_address: Option<String>,
    mode: String,
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default)]
    pub name: String,
    pub deposed: Option<String>,
    #[serde(default)]
    pub action_reason: String,
    pub change: Values<'a>,
}

#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
pub struct Values<'a> {
    pub actions: Vec<String>,
    pub before: Option<&'a RawValue>,
    pub after: Option<&'a RawValue>,
    pub after_unknown: Option<&'a RawValue>,
    pub before_sensitive: Option<&'a RawValue>,
    pub after_sensitive: Option<&'a RawValue>,
    pub replace_paths: Option<&'a RawValue>,
    pub importing: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Given<'a> {
    #[serde(alias = "constant_value")]
    value: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Configuration<'a> {
    root_module: Module<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Module<'a> {
    variables: BTreeMap<String, Declared<'a>>,
    outputs: BTreeMap<String, Declared<'a>>,
    module_calls: BTreeMap<String, Call<'a>>,
    resources: Vec<Block>,
}

/// A variable or an output.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Declared<'a> {
    sensitive: bool,
    ephemeral: bool,
    default: Option<&'a RawValue>,
    expression: Given<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Call<'a> {
    expressions: BTreeMap<String, Given<'a>>,
    module: Module<'a>,
}

#[derive(Deserialize)]
struct Block {
    mode: String,
}

impl Entry<'_> {
    pub fn is_managed(&self) -> bool {
        self.mode == "managed"
    }

    pub fn does(&self, action: &str) -> bool {
        self.change.actions.iter().any(|it| it == action)
    }

    /// `None` for what is no change.
    pub fn action(&self) -> Result<Option<Action>, String> {
        let words: Vec<&str> = self.change.actions.iter().map(String::as_str).collect();
        Ok(match words[..] {
            _ if !self.is_managed() => None,
            ["no-op" | "read" | "forget"] => None,
            ["create"] => Some(Action::Create),
            ["update"] => Some(Action::Update),
            ["delete"] => Some(Action::Delete),
            ["create", "delete" | "forget"] | ["delete" | "forget", "create"] => {
                Some(Action::Replace)
            }
            _ => {
                return Err(format!(
                    "the plan has an action on a {} that this release does not know; upgrade Askgot",
                    self.kind
                ));
            }
        })
    }
}

impl<'a> Plan<'a> {
    pub fn parse(text: &'a str) -> Result<Plan<'a>, String> {
        serde_json::from_str(text).map_err(|error| format!("the plan: {}", json::explain(&error)))
    }

    /// An ordinary plan lists every resource, and a refresh-only plan none.
    pub fn is_refresh_only(&self) -> bool {
        self.resource_changes.is_empty()
    }

    /// False for a plan that failed, or was aimed at some resources.
    pub fn covers_workspace(&self) -> bool {
        let listed: HashSet<&String> = self
            .resource_changes
            .iter()
            .flat_map(|it| it.previous_address.iter().chain([&it.address]))
            .collect();
        let prior = State::of_shown(&self.prior_state);
        let lists_all =
            self.is_refresh_only() || prior.managed().all(|it| listed.contains(&it.address));
        !self.errored && self.complete != Some(false) && lists_all
    }

    /// Ephemeral values are in no file.
    pub fn has_ephemeral_variables(&self) -> bool {
        let mut declared = self.configuration.root_module.variables.iter();
        declared.any(|(name, it)| it.ephemeral || !self.variables.contains_key(name))
    }

    /// `after` is the state that the apply left, which has what the plan could not know.
    pub fn gather_secrets(&self, after: Option<&State>, into: &mut Gathered) -> Result<(), String> {
        let entries = self.resource_changes.iter().chain(&self.resource_drift);
        let of_resources = entries.map(|it| (&it.change, Some(&it.address)));
        for (values, address) in
            of_resources.chain(self.output_changes.values().map(|it| (it, None)))
        {
            let mask = value_of(values.after_sensitive)?;
            into.add_marked(values.before, &value_of(values.before_sensitive)?)?;
            into.add_marked(values.after, &mask)?;
            // An older raw state does not list what a provider's schema marks.
            let saved = after
                .zip(address)
                .and_then(|(state, address)| state.find(address, None));
            into.add_marked(saved.and_then(|it| it.values), &mask)?;
            into.is_incomplete |=
                after.is_none() && overlap(&mask, &value_of(values.after_unknown)?);
        }
        State::of_shown(&self.prior_state).gather_secrets(into)?;
        into.is_incomplete |= self.has_ephemeral_variables();
        self.configuration
            .root_module
            .gather_secrets(&self.variables, into)
    }
}

/// Whether some value lies under both masks.
fn overlap(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Bool(true), other) | (other, Value::Bool(true)) => super::secrets::marks_any(other),
        (Value::Array(a), Value::Array(b)) => a.iter().zip(b).any(|(a, b)| overlap(a, b)),
        _ => json::fields(a).any(|(key, a)| overlap(a, &b[key])),
    }
}

impl Module<'_> {
    fn gather_secrets(
        &self,
        given: &BTreeMap<String, Given>,
        into: &mut Gathered,
    ) -> Result<(), String> {
        for (name, variable) in self
            .variables
            .iter()
            .filter(|(_, it)| it.sensitive || it.ephemeral)
        {
            into.add_whole(variable.default)?;
            into.add_whole(given.get(name).and_then(|it| it.value))?;
        }
        for output in self.outputs.values().filter(|it| it.sensitive) {
            into.add_whole(output.expression.value)?;
        }
        into.is_incomplete |= self.resources.iter().any(|it| it.mode == "ephemeral");
        self.module_calls
            .values()
            .try_for_each(|call| call.module.gather_secrets(&call.expressions, into))
    }
}
