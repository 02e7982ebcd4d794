//! The patterns of `reports/rules/input/terraform.yaml`.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};
use serde::{Deserialize, Deserializer};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rules {
    pub first_keys: Vec<String>,
    pub flags_with_value: Vec<String>,
    pub flags_of_apply: Vec<String>,
    pub flags_of_apply_alone: Vec<String>,
    #[serde(deserialize_with = "any_of")]
    pub digests: Regex,
    #[serde(deserialize_with = "any_of")]
    pub safe_summaries: Regex,
    #[serde(deserialize_with = "any_of")]
    pub safe_phrases: Regex,
}

fn any_of<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Regex, D::Error> {
    let patterns = Vec::<String>::deserialize(deserializer)?.join("|");
    RegexBuilder::new(&patterns)
        .unicode(false)
        .build()
        .map_err(serde::de::Error::custom)
}

pub static RULES: LazyLock<Rules> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("../../../reports/rules/input/terraform.yaml"))
        .expect("the built-in rules are valid")
});
