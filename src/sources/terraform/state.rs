//! A state, as `show -json` prints it or as it is stored.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::secrets::Gathered;
use crate::record::json;

pub fn value_of(raw: Option<&RawValue>) -> Result<Value, String> {
    raw.map_or(Ok(Value::Null), |it| json::parse(it.get()))
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct Shown<'a> {
    values: ShownValues<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct ShownValues<'a> {
    outputs: BTreeMap<String, Output<'a>>,
    root_module: Module<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Module<'a> {
    resources: Vec<Object<'a>>,
    child_modules: Vec<Module<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Output<'a> {
    sensitive: bool,
    value: Option<&'a RawValue>,
}

#[derive(Default, Clone, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct Object<'a> {
    pub address: String,
    mode: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub tainted: bool,
    pub deposed_key: Option<String>,
    pub values: Option<&'a RawValue>,
    sensitive_values: Option<&'a RawValue>,
    /// A stored state has these in place of a mask.
    #[serde(skip)]
    sensitive_paths: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Stored<'a> {
    serial: Option<u64>,
    outputs: BTreeMap<String, Output<'a>>,
    resources: Vec<StoredResource<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct StoredResource<'a> {
    module: String,
    mode: String,
    #[serde(rename = "type")]
    kind: String,
    name: String,
    instances: Vec<Instance<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Instance<'a> {
    index_key: Option<&'a RawValue>,
    status: String,
    deposed: Option<String>,
    attributes: Option<&'a RawValue>,
    sensitive_attributes: Option<&'a RawValue>,
}

#[derive(Default)]
pub struct State<'a> {
    /// `None` for what `show -json` printed.
    pub serial: Option<u64>,
    /// By address, with any deposed objects.
    objects: BTreeMap<String, Vec<Object<'a>>>,
    sensitive_outputs: Vec<&'a RawValue>,
}

impl StoredResource<'_> {
    fn address(&self, instance: &Instance) -> Result<String, String> {
        let mode = if self.mode == "managed" {
            ""
        } else {
            &self.mode
        };
        let mut parts = vec![self.module.as_str(), mode, &self.kind, &self.name];
        parts.retain(|it| !it.is_empty());
        let key = match value_of(instance.index_key)? {
            Value::Null => String::new(),
            key => format!("[{key}]").replace("${", "$${").replace("%{", "%%{"),
        };
        Ok(parts.join(".") + &key)
    }
}

impl<'a> State<'a> {
    pub fn parse(text: &'a str) -> Result<State<'a>, String> {
        let explain = |error| format!("the state: {}", json::explain(&error));
        let stored: Stored = serde_json::from_str(text).map_err(explain)?;
        if stored.serial.is_none() {
            return Ok(State::of_shown(
                &serde_json::from_str(text).map_err(explain)?,
            ));
        }
        let mut state = State::with_outputs(&stored.outputs);
        state.serial = stored.serial;
        for resource in &stored.resources {
            for instance in &resource.instances {
                state.add(Object {
                    address: resource.address(instance)?,
                    mode: resource.mode.clone(),
                    kind: resource.kind.clone(),
                    tainted: instance.status == "tainted",
                    deposed_key: instance.deposed.clone(),
                    values: instance.attributes,
                    sensitive_values: None,
                    sensitive_paths: instance.sensitive_attributes,
                });
            }
        }
        Ok(state)
    }

    pub fn of_shown(shown: &Shown<'a>) -> State<'a> {
        let mut state = State::with_outputs(&shown.values.outputs);
        let mut modules = vec![&shown.values.root_module];
        while let Some(module) = modules.pop() {
            modules.extend(&module.child_modules);
            for object in &module.resources {
                state.add(object.clone());
            }
        }
        state
    }

    fn with_outputs(outputs: &BTreeMap<String, Output<'a>>) -> State<'a> {
        let sensitive_outputs = outputs
            .values()
            .filter(|it| it.sensitive)
            .filter_map(|it| it.value)
            .collect();
        State {
            sensitive_outputs,
            ..State::default()
        }
    }

    fn add(&mut self, object: Object<'a>) {
        self.objects
            .entry(object.address.clone())
            .or_insert_with(|| Vec::with_capacity(1))
            .push(object);
    }

    pub fn find(&self, address: &str, deposed: Option<&str>) -> Option<&Object<'a>> {
        self.objects
            .get(address)?
            .iter()
            .find(|it| it.deposed_key.as_deref() == deposed)
    }

    pub fn managed(&self) -> impl Iterator<Item = &Object<'a>> {
        self.objects
            .values()
            .flatten()
            .filter(|it| it.mode == "managed")
    }

    pub fn gather_secrets(&self, into: &mut Gathered) -> Result<(), String> {
        for output in &self.sensitive_outputs {
            into.add_whole(Some(output))?;
        }
        for object in self.objects.values().flatten() {
            into.add_marked(object.values, &value_of(object.sensitive_values)?)?;
            if let Value::Array(paths) = value_of(object.sensitive_paths)? {
                let values = value_of(object.values)?;
                for path in &paths {
                    into.add(at_path(&values, json::items(path)));
                }
            }
        }
        Ok(())
    }
}

/// A step that cannot be followed, such as one into a set, stands for all below it.
fn at_path<'v>(mut value: &'v Value, steps: &[Value]) -> &'v Value {
    for step in steps {
        // The values of a dynamic attribute are stored beside their type.
        if value.get("type").is_some() && json::fields(value).count() == 2 {
            value = value.get("value").unwrap_or(value);
        }
        let key = step["value"].get("value").unwrap_or(&step["value"]);
        let inner = match key.as_u64() {
            Some(index) => value.get(index as usize),
            None => value.get(json::text(key)),
        };
        let Some(inner) = inner else { break };
        value = inner;
    }
    value
}
