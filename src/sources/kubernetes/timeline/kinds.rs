//! Finds the kind of a record that gives only a plural, as audit events with no body do. Holds `kinds.yaml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::record::{Record, Resource, Time, json};
pub use crate::sources::kubernetes::body::is_built_in;

pub const DEFINITIONS_GROUP: &str = "apiextensions.k8s.io";

pub static KINDS: LazyLock<Kinds> = LazyLock::new(|| {
    let text = include_str!("../../../../reports/rules/kubernetes/kinds.yaml");
    serde_saphyr::from_str(text).expect("a test parses kinds.yaml")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Kinds {
    built_in: Vec<String>,
    pub built_in_owners: Vec<String>,
    pub stamped_prefixes: Vec<String>,
    pub prompts: Vec<String>,
    pub stored_when: Vec<StoredWhen>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredWhen {
    pub group: String,
    pub kind: String,
    pub field: String,
    pub value: String,
}

/// Groups records by kind and API group. Where no kind can be found, the plural stands for it.
pub fn group_by_kind<'a>(
    records: &[&'a Record],
    custom: &CustomKinds,
) -> BTreeMap<(String, &'a str), Vec<&'a Record>> {
    let mut stated: BTreeMap<(&str, &str), &str> = BTreeMap::new();
    for it in records.iter().map(|record| &record.header.resource) {
        if !it.kind.is_empty() {
            stated.insert((&it.group, &it.plural), &it.kind);
        }
    }
    let mut groups: BTreeMap<_, Vec<&Record>> = BTreeMap::new();
    for &record in records {
        let it = &record.header.resource;
        let mut kind = it.kind.as_str();
        if kind.is_empty() {
            let by_spelling = |(&(group, _), &kind): (&(&str, &str), &&'a str)| {
                (group == it.group && is_plural_of(&it.plural, kind)).then_some(kind)
            };
            kind = stated
                .get(&(it.group.as_str(), it.plural.as_str()))
                .copied()
                .or_else(|| custom.kind(it))
                .or_else(|| stated.iter().find_map(by_spelling))
                .unwrap_or(&it.plural);
        }
        let key = (kind.to_owned(), it.group.as_str());
        groups.entry(key).or_default().push(record);
    }
    groups
}

pub fn is_plural_of(plural: &str, kind: &str) -> bool {
    let ies = plural.strip_suffix("ies").map(|stem| format!("{stem}y"));
    let singulars = [
        Some(plural),
        plural.strip_suffix('s'),
        plural.strip_suffix("es"),
        ies.as_deref(),
    ];
    singulars
        .into_iter()
        .flatten()
        .any(|singular| singular.eq_ignore_ascii_case(kind))
}

/// The newest kind that each CustomResourceDefinition gave, by source and the definition's name.
#[derive(Default)]
pub struct CustomKinds(BTreeMap<(String, String), (Time, String)>);

pub fn is_namespace(it: &Resource) -> bool {
    it.group.is_empty() && (it.plural == "namespaces" || it.kind == "Namespace")
}

pub fn definition_name(resource: &Resource) -> String {
    format!("{}.{}", resource.plural, resource.group)
}

impl CustomKinds {
    pub fn kinds(&self) -> Vec<&String> {
        self.0.values().map(|(_, kind)| kind).collect()
    }

    pub fn learn(&mut self, records: &[Record]) {
        for record in records {
            let it = &record.header.resource;
            let (DEFINITIONS_GROUP, Some(body)) = (it.group.as_str(), &record.body) else {
                continue;
            };
            let body = json::parse_recorded(&body.text).unwrap_or_default();
            if let Some(kind) = body["object"]["spec"]["names"]["kind"].as_str() {
                let found = (record.header.at, kind.to_owned());
                let key = (it.source.clone(), it.name.clone());
                let newest = self.0.entry(key).or_insert_with(|| found.clone());
                *newest = found.max(newest.clone());
            }
        }
    }

    fn kind(&self, resource: &Resource) -> Option<&str> {
        if is_built_in(&resource.group) {
            let mut kinds = KINDS.built_in.iter().map(String::as_str);
            return kinds.find(|kind| is_plural_of(&resource.plural, kind));
        }
        let key = (resource.source.clone(), definition_name(resource));
        self.0.get(&key).map(|(_, kind)| kind.as_str())
    }
}

#[test]
fn kinds_yaml_parses() {
    assert!(KINDS.built_in.iter().any(|it| it == "Deployment"));
}
