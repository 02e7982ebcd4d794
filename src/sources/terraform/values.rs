//! What a plan says that a resource's attributes were and are to be, fit to be kept.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::body::Action;
use super::plan::Values;
use super::rules::RULES;
use super::secrets::{HIDDEN, Secrets};
use super::state::value_of;
use crate::record::json;

const UNKNOWN: &str = "(known after apply)";

/// Providers turn a missing value into an empty one, and back.
fn is_empty(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        _ => value.is_null() || value == "",
    }
}

fn differs(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Object(_), Value::Object(_)) => !differing(a, b).is_empty(),
        (Value::Array(a), Value::Array(b)) => {
            a.len() != b.len() || a.iter().zip(b).any(|(a, b)| differs(a, b))
        }
        _ => a != b && !(is_empty(a) && is_empty(b)),
    }
}

/// The names of the attributes that differ.
pub fn differing(before: &Value, after: &Value) -> BTreeSet<String> {
    let names = json::fields(before)
        .chain(json::fields(after))
        .map(|(name, _)| name);
    names
        .filter(|name| differs(&before[name], &after[name]))
        .cloned()
        .collect()
}

/// `after` leaves out what is unknown, which is not the same as removed.
fn fill_unknown(value: &mut Value, mask: &Value) {
    match (value, mask) {
        (value, Value::Bool(true)) => *value = UNKNOWN.into(),
        (Value::Array(items), Value::Array(masks)) => {
            for (item, mask) in items.iter_mut().zip(masks) {
                fill_unknown(item, mask);
            }
        }
        (Value::Object(fields), Value::Object(masks)) => {
            for (name, mask) in masks {
                if fields.contains_key(name) || *mask == true {
                    fill_unknown(fields.entry(name).or_insert(Value::Null), mask);
                }
            }
        }
        _ => {}
    }
}

fn holds_marked(value: &Value, mask: &Value) -> bool {
    *mask == true && !is_empty(value)
        || json::items(mask)
            .iter()
            .enumerate()
            .any(|(index, mask)| holds_marked(&value[index], mask))
        || json::fields(mask).any(|(name, mask)| holds_marked(&value[name], mask))
}

struct Hider<'a> {
    secrets: &'a Secrets,
    hides_digests: bool,
}

impl Hider<'_> {
    /// `other` is what the value was, if it is to say so where only hidden text differs.
    fn shown(&self, value: &Value, mask: &Value, other: Option<&Value>) -> Value {
        let text = match value {
            Value::Null => return Value::Null,
            _ if value == UNKNOWN => return value.clone(),
            _ if *mask == true => HIDDEN.into(),
            Value::Bool(_) => return value.clone(),
            Value::Array(items) => {
                let inner =
                    |(index, item)| self.shown(item, &mask[index], other.map(|it| &it[index]));
                return items.iter().enumerate().map(inner).collect();
            }
            Value::Object(fields) => {
                let inner = |(name, field): (&String, &Value)| {
                    (
                        self.key(name),
                        self.shown(field, &mask[name], other.map(|it| &it[name])),
                    )
                };
                return fields
                    .iter()
                    .filter(|(_, it)| !it.is_null())
                    .map(inner)
                    .collect();
            }
            Value::String(text)
                if self.hides_digests && RULES.digests.is_match(text.as_bytes()) =>
            {
                HIDDEN.into()
            }
            _ => self.secrets.hide_in(&json::plain(value)),
        };
        match other {
            _ if !text.contains(HIDDEN) => value.clone(),
            Some(old) if !old.is_null() && old != value && self.shown(old, mask, None) == text => {
                format!("{text} (changed)").into()
            }
            _ => text.into(),
        }
    }

    /// The key of a map may be a value too.
    fn key(&self, name: &str) -> String {
        let quoted = self.secrets.name(&format!("\"{name}\""));
        if quoted.contains(HIDDEN) {
            quoted.replace('"', "")
        } else {
            name.into()
        }
    }
}

/// The attributes that differ, before and after.
pub fn edited(
    values: &Values,
    action: Action,
    secrets: &Secrets,
) -> Result<(Value, Value), String> {
    let (mut old, mut new) = (Map::new(), Map::new());
    if action == Action::Delete {
        return Ok((old.into(), new.into()));
    }
    let (before, mut after) = (value_of(values.before)?, value_of(values.after)?);
    let (before_mask, after_mask) = (
        value_of(values.before_sensitive)?,
        value_of(values.after_sensitive)?,
    );
    fill_unknown(&mut after, &value_of(values.after_unknown)?);
    let forcing = value_of(values.replace_paths)?;
    let hider = Hider {
        secrets,
        hides_digests: holds_marked(&before, &before_mask) || holds_marked(&after, &after_mask),
    };
    let mask_of = |mask: &Value, name: &str| {
        if *mask == true {
            mask.clone()
        } else {
            mask[name].clone()
        }
    };
    for name in differing(&before, &after) {
        // All that a provider computes is unknown in a new object, and nobody asked for it.
        let is_forcing = json::items(&forcing).iter().any(|path| path[0] == name);
        if after[&name] == UNKNOWN && action != Action::Update && !is_forcing {
            continue;
        }
        let was = hider.shown(&before[&name], &mask_of(&before_mask, &name), None);
        let is = hider.shown(
            &after[&name],
            &mask_of(&after_mask, &name),
            Some(&before[&name]),
        );
        for (fields, value) in [(&mut old, was), (&mut new, is)] {
            if !value.is_null() {
                fields.insert(name.clone(), value);
            }
        }
    }
    Ok((old.into(), new.into()))
}
