//! Neutral labels in place of people's names, for a blameless write-up.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use regex::{Captures, Regex, RegexBuilder};

use super::words::system_name;
use super::{Event, Sort};
use crate::history::{Actor, ActorType, Note, Subject};
use crate::report::digest::Digest;
use crate::report::render::display::qualified_name;

/// Replaces whole words, the longest first, and mail addresses in any letter case.
struct Replacer {
    pattern: Option<Regex>,
    replacements: BTreeMap<String, String>,
}

impl Replacer {
    fn new(mut replacements: BTreeMap<String, String>) -> Replacer {
        replacements.remove("");
        let mut words: Vec<&String> = replacements.keys().collect();
        words.sort_by_key(|word| std::cmp::Reverse(word.len()));
        let spelling = |word: &&String| match regex::escape(word) {
            address if word.contains('@') && word.is_ascii() => format!("(?i-u:{address})"),
            exact => exact,
        };
        let any = crate::text::joined(words.iter().map(spelling), "|");
        let pattern = format!(r"(?-u:\b{{start-half}})(?:{any})(?-u:\b{{end-half}})");
        let pattern = (!words.is_empty()).then(|| {
            RegexBuilder::new(&pattern)
                .size_limit(usize::MAX)
                .build()
                .expect("the words are escaped")
        });
        Replacer {
            pattern,
            replacements,
        }
    }

    fn apply(&self, text: &str) -> String {
        let replacement = |found: &Captures| {
            let in_other_case = || {
                self.replacements
                    .iter()
                    .find(|(word, _)| word.eq_ignore_ascii_case(&found[0]))
                    .map(|(_, it)| it)
            };
            self.replacements
                .get(&found[0])
                .or_else(in_other_case)
                .cloned()
                .unwrap_or_default()
        };
        self.pattern
            .as_ref()
            .map_or(text.into(), |it| it.replace_all(text, replacement).into())
    }
}

/// In order of first appearance.
fn people<'a>(
    events: &'a [Event],
    involved: &'a [Arc<Digest>],
    notes: &'a [(String, Note)],
) -> Vec<&'a str> {
    let lines = || involved.iter().flat_map(|digest| &digest.changes);
    let machines = lines().filter(|line| {
        matches!(
            line.actor_type,
            ActorType::Service | ActorType::ControlPlane
        )
    });
    let mut seen: BTreeSet<&str> = machines
        .map(|line| &*line.author)
        .chain(["", Actor::ERASED])
        .collect();
    let mut names: Vec<&str> = events.iter().map(|event| event.actor.as_str()).collect();
    names.extend(lines().map(|line| &*line.author));
    names.extend(notes.iter().map(|(_, note)| note.author.as_str()));
    names.extend(
        lines()
            .flat_map(|line| &line.other_authors)
            .map(|name| &**name),
    );
    names.retain(|name| system_name(name).is_none() && seen.insert(name));
    names
}

/// A resource keeps its name though an author is called by a part of it, unless that part is a whole mail address.
/// In notes, the part of a name before its `@` may stand alone.
pub fn replace_names(
    events: &mut [Event],
    lanes: &mut [Arc<Digest>],
    involved: &[Arc<Digest>],
    notes: &[(String, Note)],
) {
    let labels: BTreeMap<String, String> = (1..)
        .zip(people(events, involved, notes))
        .map(|(number, name)| (name.into(), format!("Person {number}")))
        .collect();
    let mut addresses = labels.clone();
    addresses.retain(|name, _| name.contains('@'));
    let logins: Vec<(String, String)> = addresses
        .iter()
        .filter_map(|(name, label)| Some((name.split_once('@')?.0.into(), label.clone())))
        .collect();
    let in_resources = Replacer::new(addresses);

    let with_resources = |mut words: BTreeMap<String, String>| {
        for Subject {
            kind,
            namespace,
            name,
            source,
            ..
        } in involved.iter().map(|it| &it.subject)
        {
            let whole = qualified_name(namespace, name);
            for spelling in [
                format!("{kind} {whole}"),
                format!("{kind} {name}"),
                format!("({source})"),
                whole,
                name.clone(),
            ] {
                let kept = in_resources.apply(&spelling);
                words.entry(spelling).or_insert(kept);
            }
        }
        Replacer::new(words)
    };
    let in_text = with_resources(labels.clone());
    let in_notes = with_resources(logins.into_iter().chain(labels.clone()).collect());

    let hide_subject = |subject: &mut Subject| {
        for part in [&mut subject.namespace, &mut subject.name] {
            *part = in_resources.apply(part);
        }
    };
    let hide = |event: &mut Event| {
        event.text = if event.sort == Sort::Note {
            &in_notes
        } else {
            &in_text
        }
        .apply(&event.text);
        event.actor = labels.get(&event.actor).unwrap_or(&event.actor).clone();
        hide_subject(&mut event.subject);
    };
    for event in events {
        hide(event);
        event.folded.iter_mut().for_each(hide);
    }
    for lane in lanes.iter_mut().map(Arc::make_mut) {
        hide_subject(&mut lane.subject);
        for edit in lane.changes.iter_mut().flat_map(|it| &mut it.summary.edits) {
            for text in [&mut edit.field, &mut edit.new]
                .into_iter()
                .chain(&mut edit.old)
            {
                *text = in_text.apply(text).into();
            }
        }
    }
}
