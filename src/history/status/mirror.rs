//! Status fields that have the name of a spec field.

use std::sync::LazyLock;

use serde_json::Value;

use super::{Question, Reading, WORDS};
use crate::history::diff::{self, Edit, Path, Segment};
use crate::history::quantity::{amount, is_same, is_same_text};
use crate::history::{Measure, RuleName, Shortfall};
use crate::record::{is_same_content, json};
use crate::text::shortened;

/// Git shortens a commit to no fewer digits.
const MIN_COMMIT_DIGITS: usize = 7;

/// Each leaf of the spec, and what the status has in its place.
fn pairs<'a>(question: &Question<'a>) -> Vec<(Path, Value, Option<&'a Value>)> {
    let is_asked = |path: &Path| {
        !path.is_under("stages")
            && !question
                .rules
                .settings
                .ignores(std::iter::once("spec").chain(path.names()))
    };
    let leaves = diff::diff(None, &question.desired["spec"])
        .into_iter()
        .filter(|leaf| is_asked(&leaf.path));
    leaves
        .map(|leaf| {
            (
                mirrored(&leaf.path, question.status)
                    .or_else(|| lacks_item(&leaf.path, question.status)),
                leaf,
            )
        })
        .map(|(seen, leaf)| (leaf.path, leaf.to.unwrap_or_default(), seen))
        .collect()
}

static ABSENT: LazyLock<Value> = LazyLock::new(|| "(none)".into());

/// A list of named items that the status repeats, less the item that this path leads into.
fn lacks_item(path: &Path, status: &Value) -> Option<&'static Value> {
    let lacks = |place: usize| {
        let Segment::Item(name) = &path.0[place] else {
            return None;
        };
        let list = mirrored(&Path(path.0[..place].to_vec()), status)?.as_array()?;
        list.iter()
            .all(|item| item["name"].as_str().is_some_and(|it| it != name))
            .then_some(&*ABSENT)
    };
    (1..path.0.len()).find_map(lacks)
}

/// `size` is also mirrored by `Size`, `observedSize`, `current_size` and the like.
fn mirrored<'a>(path: &Path, status: &'a Value) -> Option<&'a Value> {
    let prefixed = || {
        let (Segment::Key(first), rest) = path.0.split_first()? else {
            return None;
        };
        let is_it = |key: &str| {
            WORDS
                .actuals
                .iter()
                .any(|prefix| letters(key).eq(letters(prefix).chain(letters(first))))
        };
        however_spelled(
            rest,
            status.as_object()?.iter().find(|(key, _)| is_it(key))?.1,
        )
    };
    let renamed = || {
        let (Segment::Key(first), rest) = path.0.split_first()? else {
            return None;
        };
        however_spelled(rest, status.get(WORDS.mirrored_blocks.get(first)?)?)
    };
    let commit = || match &path.0[..] {
        [Segment::Key(key)] if names_commit(key) => commit_field(status),
        _ => None,
    };
    prefixed()
        .or_else(|| however_spelled(&path.0, status))
        .or_else(renamed)
        .or_else(commit)
}

fn names_commit(key: &str) -> bool {
    WORDS.commits.is_in(key) && !WORDS.other_commits.is_in(key)
}

/// The commit that a status names, as `sha`, `gitCommit` or the like. A `revision` may be a mere number.
fn commit_field(status: &Value) -> Option<&Value> {
    let is_hash = |text: &str| {
        text.len() >= MIN_COMMIT_DIGITS && text.bytes().all(|it| it.is_ascii_hexdigit())
    };
    let is_commit = |(key, value): &(&String, &Value)| {
        let text = json::text(value);
        !text.is_empty() && names_commit(key) || *key == "revision" && is_hash(text)
    };
    json::fields(status).find(is_commit).map(|(_, value)| value)
}

fn letters(key: &str) -> impl Iterator<Item = u8> {
    key.bytes()
        .filter(|byte| *byte != b'_')
        .map(|byte| byte.to_ascii_lowercase())
}

fn however_spelled<'a>(path: &[Segment], root: &'a Value) -> Option<&'a Value> {
    path.iter().try_fold(root, |value, segment| {
        segment.find(value).or_else(|| {
            let Segment::Key(wanted) = segment else {
                return None;
            };
            value
                .as_object()?
                .iter()
                .find(|(key, _)| letters(key).eq(letters(wanted)))
                .map(|(_, found)| found)
        })
    })
}

/// A version is no amount, even where it is written as a number: 1.1 is not 1.10.
fn agree(path: &Path, asked: &Value, seen: &Value) -> bool {
    let names_run = || {
        path.keys()
            .next_back()
            .is_some_and(|key| WORDS.runs.is_in(key))
    };
    let is_same_whole = || {
        json::integer(asked).is_some()
            && asked.is_number()
            && json::integer(asked) == json::integer(seen)
    };
    if path.keys().next_back().is_some_and(names_commit)
        && let (Some(asked), Some(seen)) = (asked.as_str(), seen.as_str())
    {
        return is_same_commit(asked, seen);
    }
    is_same_text(asked, seen)
        || is_same_content(asked, seen)
        || is_same(asked, seen) && (is_same_whole() || !names_run())
}

fn seen_of<'a>(edit: &Edit, status: &'a Value) -> Option<&'a Value> {
    mirrored(&Path(edit.path.0.iter().skip(1).cloned().collect()), status)
}

/// The gap, if the status still shows what this edit took away.
pub fn still_shows(status: &Value, edit: &Edit) -> Option<Shortfall> {
    if edit.to.is_some() || !agree(&edit.path, edit.from.as_ref()?, seen_of(edit, status)?) {
        return None;
    }
    let measure = Measure::new(&edit.path.short(), "(none)", edit.old_value(200));
    Some(Shortfall::Differs(measure, "observed"))
}

/// How the versions, images and commits that a status names relate to those of a request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RunMatch {
    Unnamed,
    Same,
    Other,
}

/// `commit` is the one that the request names beside its spec.
pub fn run_match(question: &Question, commit: &str) -> RunMatch {
    let named = pairs(question)
        .into_iter()
        .filter(|(path, ..)| path.keys().any(|key| WORDS.runs.is_in(key)));
    let in_spec = named.filter_map(|(path, asked, seen)| Some(agree(&path, &asked, seen?)));
    let by_commit = commit_of(question.status, commit).map(|seen| is_same_commit(commit, seen));
    let matches = in_spec.chain(by_commit).map(|is_same| {
        if is_same {
            RunMatch::Same
        } else {
            RunMatch::Other
        }
    });
    matches.max().unwrap_or(RunMatch::Unnamed)
}

/// The commit that a status names, if the request names one too.
fn commit_of<'a>(status: &'a Value, asked: &str) -> Option<&'a str> {
    if asked.is_empty() {
        return None;
    }
    commit_field(status)?.as_str()
}

fn is_same_commit(a: &str, b: &str) -> bool {
    let shared = a.len().min(b.len());
    (a.len() == b.len() || shared >= MIN_COMMIT_DIGITS)
        && a.as_bytes()[..shared].eq_ignore_ascii_case(&b.as_bytes()[..shared])
}

/// The gap, if the status names another commit than the request.
pub fn other_commit(status: &Value, asked: &str) -> Option<Shortfall> {
    let seen = commit_of(status, asked).filter(|seen| !is_same_commit(asked, seen))?;
    Some(Shortfall::Differs(
        Measure::new("commit", asked, shortened(seen, 200)),
        "observed",
    ))
}

/// What a status says is running, as in `version 2.4`.
pub fn run_name(status: &Value) -> String {
    let named =
        json::fields(status).filter(|(key, value)| WORDS.runs.is_in(key) && !value.is_object());
    let names: Vec<String> = named
        .map(|(key, value)| format!("{key} {}", shortened(&json::plain(value), 200)))
        .collect();
    if names.is_empty() {
        "another version".into()
    } else {
        names.join(", ")
    }
}

/// Whether the status shows this edit to the spec in place.
pub fn mirrors(question: &Question, edit: &Edit) -> bool {
    // An operator names the image that it is about to roll out.
    if !question.is_reported() && edit.path.keys().any(|key| key.starts_with("image")) {
        return false;
    }
    let seen = seen_of(edit, question.status);
    edit.to
        .as_ref()
        .zip(seen)
        .is_some_and(|(asked, seen)| agree(&edit.path, asked, seen))
        || edit.is_scaling() && super::counts::counts_ready(question.status)
}

/// The gap, if the status mirrors an edited field and still has the value from before the edit, or
/// from the last spec that was `achieved`.
pub fn shows_old_value(
    question: &Question,
    edit: &Edit,
    achieved: Option<&Value>,
) -> Option<Shortfall> {
    if !edit.path.is_under("spec") {
        return None;
    }
    let visible = question.rules.visible(question.status);
    let (asked, seen) = (edit.to.as_ref()?, seen_of(edit, &visible)?);
    let mut older = edit
        .from
        .iter()
        .chain(achieved.and_then(|it| edit.path.find(it)));
    if agree(&edit.path, asked, seen) || !older.any(|old| agree(&edit.path, old, seen)) {
        return None;
    }
    let seen = shortened(&json::plain(seen), 200).into_owned();
    let measure = Measure::new(&edit.path.short(), edit.new_value(200), seen);
    Some(Shortfall::Differs(measure, "observed"))
}

/// Applies where every field is mirrored, or in a reported status where one is and differs. `veto`
/// then compares each.
pub fn read(question: &Question) -> Option<Reading> {
    let pairs = pairs(question);
    let differs = pairs
        .iter()
        .any(|(path, asked, seen)| seen.is_some_and(|seen| !agree(path, asked, seen)));
    let all = !pairs.is_empty() && pairs.iter().all(|(_, _, seen)| seen.is_some());
    let mut reading = Reading::by(RuleName::MirroredFields, &[]);
    reading.confirm();
    (all || differs && question.is_reported()).then_some(reading)
}

/// Another value for a field in a block such as `resources`. One that agrees shows nothing, as it may be an echo.
fn contradicted_in_block<'a>(
    question: &Question<'a>,
    path: &Path,
    asked: &Value,
) -> Option<&'a Value> {
    if !question.is_reported() {
        return None;
    }
    json::fields(question.status)
        .filter(|(key, _)| WORDS.inventories.is_in(key) || WORDS.actuals.is_in(key))
        .filter(|(key, _)| {
            !WORDS.targets.is_in(key) && !WORDS.past_parts.is_in(key) && !key.starts_with("last")
        })
        .filter_map(|(_, block)| however_spelled(&path.0, block))
        .find(|seen| !agree(path, asked, seen))
}

/// With `counted`, the replicas have been compared already.
pub fn veto(question: &Question, counted: bool, reading: &mut Reading) {
    for (path, asked, seen) in pairs(question) {
        let Some(seen) = seen.or_else(|| contradicted_in_block(question, &path, &asked)) else {
            continue;
        };
        if counted && path.is(&["replicas"]) {
            continue;
        }
        // Each field that differs counts 1, and up to 1 more by how far off it is.
        let off = amount(&asked).zip(amount(seen)).map_or(1.0, |(a, b)| {
            (a - b).abs() / (a.abs() + (a - b).abs() + 1.0)
        });
        let show = |value: &Value| shortened(&json::plain(value), 200).into_owned();
        let distance = 1.0 + if off.is_finite() { off } else { 1.0 };
        reading.rest_on(format!("spec.{path}"));
        reading.measure(
            Measure::new(&path.to_string(), show(&asked), show(seen)),
            agree(&path, &asked, seen),
            "observed",
            distance,
        );
    }
}
