//! Masks do not follow copies. So the marked values of a whole run are gathered, and removed wherever they occur.

use std::collections::BTreeMap;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use serde_json::Value;
use serde_json::value::RawValue;

use super::log::Diagnostic;
use super::rules::RULES;
use super::state::value_of;
use crate::record::{Hash, Resource, json};
use crate::text::{joined, shortened};

pub const HIDDEN: &str = "(sensitive)";
/// A secret is found by this much of its start, which bounds the memory that the search takes.
const START_BYTES: usize = 32;
/// A shorter secret is hidden only as a whole word.
const MIN_INSIDE_BYTES: usize = 4;
/// The least length of a secret's part that is looked for alone, and of a secret in base64 or in an address.
const MIN_PART_BYTES: usize = 8;
const MAX_ERROR_CHARS: usize = 2000;
/// How base64 of gzip starts.
const PACKED: &str = "H4sI";

#[derive(Default)]
pub struct Gathered {
    /// The start of each spelling, and the greatest length of one that starts so.
    starts: BTreeMap<String, usize>,
    /// The run has secrets that its files do not show.
    pub is_incomplete: bool,
}

pub struct Secrets {
    search: AhoCorasick,
    lengths: Vec<usize>,
    is_incomplete: bool,
}

pub fn marks_any(mask: &Value) -> bool {
    *mask == true
        || json::items(mask).iter().any(marks_any)
        || json::fields(mask).any(|(_, it)| marks_any(it))
}

impl Gathered {
    pub fn add_whole(&mut self, value: Option<&RawValue>) -> Result<(), String> {
        self.add(&value_of(value)?);
        Ok(())
    }

    pub fn add_marked(&mut self, value: Option<&RawValue>, mask: &Value) -> Result<(), String> {
        if marks_any(mask) {
            self.add_under(&value_of(value)?, mask);
        }
        Ok(())
    }

    fn add_under(&mut self, value: &Value, mask: &Value) {
        if *mask == true {
            self.add(value);
        }
        for (index, mask) in json::items(mask).iter().enumerate() {
            self.add_under(&value[index], mask);
        }
        for (key, mask) in json::fields(mask) {
            self.add_under(&value[key], mask);
        }
    }

    pub fn add(&mut self, value: &Value) {
        self.add_leaves(value, 1);
    }

    fn add_leaves(&mut self, value: &Value, min_bytes: usize) {
        for inner in json::items(value)
            .iter()
            .chain(json::fields(value).map(|(_, it)| it))
        {
            self.add_leaves(inner, min_bytes);
        }
        if !value.is_string() && !value.is_number() {
            return;
        }
        let whole = json::plain(value);
        let text = whole.trim();
        if text.len() < min_bytes {
            return;
        }
        self.add_spellings(text);
        for line in text
            .lines()
            .map(str::trim)
            .filter(|it| (MIN_PART_BYTES..text.len()).contains(&it.len()))
        {
            self.add_spellings(line);
        }
        // Secret stores hold documents, whose fields are then used one by one.
        if text.starts_with(['{', '['])
            && let Ok(document) = json::parse(text)
        {
            self.add_leaves(&document, MIN_PART_BYTES);
        }
    }

    /// As it is, in a quoted string, as Go writes JSON, and in an address.
    fn add_spellings(&mut self, text: &str) {
        let quoted = Value::from(text).to_string();
        let escaped = &quoted[1..quoted.len() - 1];
        let as_go = escaped
            .replace('<', "\\u003c")
            .replace('>', "\\u003e")
            .replace('&', "\\u0026");
        let in_query = serde_urlencoded::to_string([("", text)])
            .unwrap_or_default()
            .split_off(1);
        for spelling in [
            text,
            escaped,
            &as_go,
            &in_query,
            &in_query.replace('+', "%20"),
        ] {
            let start = &spelling[..spelling.floor_char_boundary(START_BYTES)];
            let length = self.starts.entry(start.into()).or_default();
            *length = spelling.len().max(*length);
        }
    }

    pub fn finish(self) -> Result<Secrets, String> {
        let search = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .build(self.starts.keys());
        Ok(Secrets {
            search: search
                .map_err(|_| "the run has more sensitive values than can be searched for")?,
            lengths: self.starts.into_values().collect(),
            is_incomplete: self.is_incomplete,
        })
    }
}

impl Secrets {
    /// Where secrets of at least this length stand, in order and apart.
    fn places(&self, text: &str, min_bytes: usize) -> Vec<Range<usize>> {
        let mut places = Vec::new();
        for found in self.search.find_overlapping_iter(text) {
            let length = self.lengths[found.pattern()];
            let place = found.start()..text.ceil_char_boundary(found.start() + length);
            let is_word = || {
                !text[..place.start].ends_with(char::is_alphanumeric)
                    && !text[place.end..].starts_with(char::is_alphanumeric)
            };
            if length >= min_bytes && (length >= MIN_INSIDE_BYTES || is_word()) {
                places.push(place);
            }
        }
        let mut start = 0;
        for run in text
            .as_bytes()
            .split(|it| !it.is_ascii_alphanumeric() && !b"+/".contains(it))
        {
            if run.len() > MIN_PART_BYTES && self.is_in_base64(run) {
                places.push(start..start + run.len());
            }
            start += run.len() + 1;
        }
        places.sort_by_key(|it| it.start);
        places.dedup_by(|later, earlier| {
            let joins = later.start <= earlier.end;
            if joins {
                earlier.end = earlier.end.max(later.end);
            }
            joins
        });
        places
    }

    /// The encoded text may start anywhere in the run of letters.
    fn is_in_base64(&self, run: &[u8]) -> bool {
        if self.lengths.is_empty() {
            return false;
        }
        run.starts_with(PACKED.as_bytes())
            || (0..4).any(|skipped| {
                let mut letters = run[skipped..].to_vec();
                letters.resize(letters.len().next_multiple_of(4), b'A');
                let bytes = STANDARD_NO_PAD.decode(letters).unwrap_or_default();
                self.search
                    .find_overlapping_iter(&bytes)
                    .any(|it| it.len() >= MIN_PART_BYTES)
            })
    }

    fn replaced(&self, text: &str, min_bytes: usize) -> String {
        let mut shown = String::new();
        let mut end = 0;
        for place in self.places(text, min_bytes) {
            shown.extend([&text[end..place.start], HIDDEN]);
            end = place.end;
        }
        shown + &text[end..]
    }

    pub fn hide_in(&self, text: &str) -> String {
        self.replaced(text, 0)
    }

    /// An address as a record's name. Where part of it has to go, a short digest keeps it apart from others.
    pub fn name(&self, address: &str) -> String {
        // Only keys come from values, and a key is in quotes.
        let mut parts: Vec<String> = Vec::new();
        if let (Some(start), Some(end)) = (address.find('"'), address.rfind('"')) {
            parts.extend([
                address[..start].into(),
                self.replaced(&address[start..end], MIN_PART_BYTES),
                address[end..].into(),
            ]);
        }
        let shown = if parts.is_empty() {
            address.into()
        } else {
            parts.concat()
        };
        if shown == address && Resource::check_name("", address).is_ok() {
            return shown;
        }
        format!(
            "{} #{}",
            shortened(&Resource::tamed(&shown), 120),
            Hash::of(&[address.as_bytes()]).prefix::<3>()
        )
    }

    /// The errors in one line, and whether text was withheld. `may_quote_more` is for secrets that no file shows.
    pub fn told(&self, errors: &[&Diagnostic], may_quote_more: bool) -> (String, bool) {
        let withholds = self.is_incomplete || may_quote_more;
        let mut texts: Vec<String> = Vec::new();
        for error in errors.iter().take(10) {
            let (summary, detail) = (self.hide_in(&error.summary), self.hide_in(&error.detail));
            let mut text = format!("{summary}: {detail}");
            if withholds {
                let phrases = RULES
                    .safe_phrases
                    .find_iter(text.as_bytes())
                    .map(|it| String::from_utf8_lossy(it.as_bytes()));
                let summary = if RULES.safe_summaries.is_match(summary.as_bytes()) {
                    &summary
                } else {
                    "An error"
                };
                text = format!("{summary}: {}", joined(phrases.take(5), ", "));
            }
            texts.push(joined(
                text.trim_end_matches([':', ' ']).split_whitespace(),
                " ",
            ));
        }
        texts.dedup();
        (
            shortened(&texts.join("; "), MAX_ERROR_CHARS).into_owned(),
            withholds && !errors.is_empty(),
        )
    }
}
