//! A policy without what it says of other scopes and other people, for a pack's reader.

use serde_json::Value;

use super::{Patterns, Policy};

/// Whether patterns admit any of the wanted names. No names stand for all.
fn reaches(patterns: &Option<Patterns>, wanted: &[String]) -> bool {
    wanted.is_empty()
        || wanted
            .iter()
            .any(|name| super::patterns::admits(patterns, name))
}

/// Cuts a list of patterns down to the wanted names that it admits. Says whether that changed it.
fn shorten(written: Option<&mut Value>, patterns: &Option<Patterns>, wanted: &[String]) -> bool {
    let Some(Value::Array(list)) = written.filter(|_| !wanted.is_empty()) else {
        return false;
    };
    let admitted = wanted
        .iter()
        .filter(|name| super::patterns::admits(patterns, name));
    let admitted: Vec<Value> = admitted.map(|name| name.as_str().into()).collect();
    let has_others = list.iter().any(|it| !admitted.contains(it));
    *list = admitted;
    has_others
}

/// Gives the narrower policy in YAML's flow style; `None` if there is nothing to leave out. Each entry stays on its
/// line, by which the column `rule` names it.
pub fn narrowed<'a>(
    yaml: &str,
    sources: &[String],
    namespaces: &[String],
    identities: impl Iterator<Item = &'a String>,
) -> Result<Option<String>, String> {
    let policy = Policy::parse_shape(yaml)?;
    let Value::Object(mut fields) = serde_saphyr::from_str(yaml).map_err(|why| why.to_string())?
    else {
        return Ok(None);
    };
    let mut is_narrower = false;
    let mut lists: Vec<(&str, Vec<(u64, Value)>)> = Vec::new();
    for (name, entries) in [
        ("resources", &policy.resources),
        ("healthCheckExprs", &policy.health_checks),
    ] {
        let Some(Value::Array(values)) = fields.remove(name) else {
            continue;
        };
        let mut kept = Vec::new();
        for (entry, mut value) in entries.iter().zip(values) {
            if reaches(&entry.value.source, sources) && reaches(&entry.value.namespace, namespaces)
            {
                is_narrower |= shorten(value.get_mut("source"), &entry.value.source, sources);
                is_narrower |= shorten(
                    value.get_mut("namespace"),
                    &entry.value.namespace,
                    namespaces,
                );
                kept.push((entry.referenced.line(), value));
            }
        }
        is_narrower |= kept.len() < entries.len();
        lists.push((name, kept));
    }
    if let Some(Value::Array(values)) = fields.get_mut("freezes") {
        let mut freezes = policy.freezes.iter().map(|it| &it.value);
        values.retain_mut(|value| {
            freezes.next().is_some_and(|it| {
                is_narrower |= shorten(value.get_mut("source"), &it.source, sources);
                is_narrower |= shorten(value.get_mut("namespace"), &it.namespace, namespaces);
                reaches(&it.source, sources) && reaches(&it.namespace, namespaces)
            })
        });
        is_narrower |= values.len() < policy.freezes.len();
    }
    if let Some(Value::Object(people)) = fields.get_mut("people") {
        let concerned: Vec<&String> = identities
            .filter_map(|it| policy.listed_person(it))
            .collect();
        people.retain(|person, _| concerned.contains(&person));
        is_narrower |= people.len() < policy.people.len();
    }
    if !is_narrower {
        return Ok(None);
    }

    lists.sort_by_key(|(_, entries)| entries.first().map(|(line, _)| *line));
    let (mut text, mut line) = (String::from("{"), 1);
    for (name, entries) in lists {
        text += &format!("\"{name}\": [");
        for (wanted, entry) in entries {
            text += &"\n ".repeat(wanted.saturating_sub(line) as usize);
            text += &format!("{entry},");
            line = line.max(wanted);
        }
        text += "],";
    }
    text.extend(
        fields
            .into_iter()
            .map(|(name, value)| format!("\n \"{name}\": {value},")),
    );
    Ok(Some(text + "\n}\n"))
}
