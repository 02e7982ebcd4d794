//! The word lists by which statuses and edits are read.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::text::words;

/// In order of precedence: of the words in a name, the last sort here decides.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sense {
    /// A step on the way, which must be taken and proves little.
    Step,
    Up,
    /// Success after which no further status is due.
    Finished,
    UnderWay,
    Gone,
    Bad,
    GaveUp,
}

/// `reports/rules/words.yaml`, which explains each list.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Words {
    pub senses: HashMap<Sense, WordList>,
    pub work_kinds: WordList,
    pub phase_fields: WordList,
    pub other_times: WordList,
    pub configured: WordList,
    pub not_yet: WordList,
    pub stage_passed: WordList,
    pub summary_conditions: WordList,
    pub fatal_conditions: WordList,
    pub unwanted_reasons: WordList,
    pub ready_flags: WordList,
    pub mirrored_blocks: HashMap<String, String>,
    pub negations: WordList,
    pub fillers: WordList,
    pub chores: WordList,
    pub busy: WordList,
    pub undoing: WordList,
    pub past_prefixes: WordList,
    pub descriptions: WordList,
    pub activities: WordList,
    pub demands: WordList,
    pub state_suffixes: WordList,
    pub state_collections: WordList,
    pub advice: WordList,
    pub not_done: WordList,
    pub off_switches: WordList,
    pub on_switches: WordList,
    pub power_fields: WordList,
    pub idle_states: WordList,
    pub good_flags: WordList,
    pub good_flag_endings: WordList,
    pub settings: WordList,
    pub actuals: WordList,
    pub inventories: WordList,
    pub targets: WordList,
    pub generations: WordList,
    pub run_ids: WordList,
    pub clock_readings: WordList,

    pub message_fields: WordList,
    pub errors: WordList,
    pub past_errors: WordList,
    pub past_parts: WordList,
    pub copies: WordList,
    pub copies_up: WordList,
    pub runs: WordList,
    pub commits: WordList,
    pub other_commits: WordList,
    pub rehearsals: WordList,
    pub mild: WordList,
    pub link_fields: WordList,
    pub amounts: WordList,
    pub telling_fields: WordList,
    pub assigned_fields: WordList,
}

pub static WORDS: LazyLock<Words> = LazyLock::new(|| {
    let yaml = include_str!("../../reports/rules/words.yaml");
    serde_saphyr::from_str(yaml).expect("words.yaml is valid")
});

#[derive(Deserialize)]
pub struct WordList(Vec<String>);

impl WordList {
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn has(&self, word: &str) -> bool {
        self.iter().any(|listed| listed == word)
    }

    /// Whether any word of a name such as `lastError` is on the list.
    pub fn is_in(&self, name: &str) -> bool {
        words(name).iter().any(|word| self.has(word))
    }
}
