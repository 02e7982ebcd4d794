//! From the files that a commit alters to the objects and fields that it touches.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde_json::{Value, json};

use super::overlays::{self, Overlays, folder_of, is_overlay};
use super::program::{Difference, Objects};
use crate::history::diff::{Path, Segment, diff};
use crate::record::repository::{Touch, Touched};
use crate::record::{Resource, json};
use crate::sources::yaml;
use crate::text::decoded;

/// What a commit with more touches touched counts as unknown.
const MAX_TOUCHES: usize = 5000;
/// With more fields than this, their paths are cut short.
const MAX_FIELDS: usize = 100;
const MANIFEST_ENDINGS: [&str; 3] = [".yaml", ".yml", ".json"];
/// Files that no build reads, unless an overlay names them.
const PROSE_ENDINGS: [&str; 6] = [
    ".md",
    ".rst",
    ".adoc",
    "LICENSE",
    "CODEOWNERS",
    ".gitignore",
];

/// A kind, a namespace and a name.
type Identity = [String; 3];
/// The objects in the files that differ, by file.
type Declared = BTreeMap<(Identity, String), Value>;

/// The documents of a file. `None` if it is no YAML or JSON, as a template is not.
fn documents(blob: &Option<String>, objects: &mut Objects) -> Result<Option<Vec<Value>>, String> {
    let Some(hash) = blob else {
        return Ok(Some(Vec::new()));
    };
    let text = objects
        .read(hash)?
        .and_then(|it| std::io::read_to_string(decoded(&it[..], None)).ok());
    let documents = text.and_then(|it| yaml::documents(&it).ok());
    Ok(documents.and_then(|all| all.iter().map(|(_, it)| json::parse(it).ok()).collect()))
}

/// The objects among documents. `None` if there is anything else.
fn objects_in(documents: Vec<Value>) -> Option<Vec<(Identity, Value)>> {
    let mut found = Vec::new();
    for mut document in documents {
        if json::text(&document["kind"]).ends_with("List")
            && let Value::Array(items) = document.get_mut("items")?.take()
        {
            found.extend(objects_in(items)?);
            continue;
        }
        let metadata = &document["metadata"];
        let identity = [
            document["kind"].as_str()?,
            json::text(&metadata["namespace"]),
            metadata["name"].as_str()?,
        ];
        let identity = identity.map(Resource::tamed);
        let fields = document.as_object_mut()?;
        // The cluster shows a Secret's `stringData` as `data`.
        if let Some(Value::Object(plain)) = fields.remove("stringData")
            && let Value::Object(data) = fields.entry("data").or_insert(json!({}))
        {
            data.extend(plain);
        }
        found.push((identity, document));
    }
    Some(found)
}

/// `None` if there are too many. Brings `overlays` up to the commit.
pub fn touches(
    files: &[Difference],
    overlays: &mut Rc<Overlays>,
    objects: &mut Objects,
) -> Result<Option<Vec<Touch>>, String> {
    // A file that the commit removes is named only by the overlays before it.
    let mut included_by: BTreeMap<&str, BTreeSet<String>> = files
        .iter()
        .map(|it| (it.path.as_str(), overlays.including(&it.path)))
        .collect();
    let (mut touches, mut old, mut new) = (Vec::new(), Declared::new(), Declared::new());
    for file in files {
        let path = &file.path;
        let is_manifest =
            MANIFEST_ENDINGS.iter().any(|it| path.ends_with(it)) && files.len() <= MAX_TOUCHES;
        let mut sides = None;
        if (is_manifest || is_overlay(path)) && (file.old.is_some() || file.new.is_some()) {
            sides = documents(&file.old, objects)?.zip(documents(&file.new, objects)?);
        }
        match sides {
            Some((before, after)) if is_overlay(path) => {
                let [before, after] = [before, after].map(|mut it| it.pop().unwrap_or_default());
                let [was, is] = [&before, &after].map(|it| overlays::named_by(folder_of(path), it));
                if was != is {
                    Rc::make_mut(overlays).replace(folder_of(path), was, is);
                }
                touches.extend(
                    overlays::touches(&before, &after)
                        .into_iter()
                        .map(|it| Touch {
                            path: path.clone(),
                            ..it
                        }),
                );
            }
            _ => {
                match sides.and_then(|(before, after)| objects_in(before).zip(objects_in(after))) {
                    Some((before, after)) => {
                        old.extend(
                            before
                                .into_iter()
                                .map(|(identity, it)| ((identity, path.clone()), it)),
                        );
                        new.extend(
                            after
                                .into_iter()
                                .map(|(identity, it)| ((identity, path.clone()), it)),
                        );
                    }
                    None => touches.push(Touch {
                        path: path.clone(),
                        ..Touch::default()
                    }),
                }
            }
        }
    }
    touches.extend(of_objects(old, new));
    for (path, folders) in &mut included_by {
        folders.extend(overlays.including(path));
    }
    let mut all = BTreeSet::new();
    for mut touch in touches {
        touch.included_by = Vec::from_iter(included_by[touch.path.as_str()].iter().cloned());
        let has_ending = |endings: &[&str]| endings.iter().any(|it| touch.path.ends_with(it));
        if has_ending(&PROSE_ENDINGS) && touch.included_by.is_empty() {
            continue;
        }
        if !has_ending(&MANIFEST_ENDINGS) && !is_overlay(&touch.path) {
            touch.path = format!("{}/", folder_of(&touch.path));
        }
        all.insert(touch);
    }
    Ok((all.len() <= MAX_TOUCHES).then(|| Vec::from_iter(all)))
}

fn of_objects(mut old: Declared, new: Declared) -> Vec<Touch> {
    let (mut touches, mut added) = (Vec::new(), Vec::new());
    for (key, after) in new {
        match old.remove(&key) {
            Some(before) if before == after => {}
            Some(before) => touches.push(touch(key, Touched::Changed, &before, &after)),
            None => added.push((key, after)),
        }
    }
    // An object that is moved to another file has only those fields touched that differ.
    let mut moved = BTreeSet::new();
    let nothing = json!({});
    for (key, after) in added {
        let namesakes = old
            .range((key.0.clone(), String::new())..)
            .take_while(|(it, _)| it.0 == key.0);
        let before = namesakes.max_by_key(|(_, before)| **before == after);
        moved.extend(before.map(|(key, _)| key.clone()));
        touches.push(touch(
            key,
            Touched::Added,
            before.map_or(&nothing, |(_, it)| it),
            &after,
        ));
    }
    for (key, before) in old {
        let after = if moved.contains(&key) {
            &before
        } else {
            &nothing
        };
        touches.push(touch(key, Touched::Removed, &before, after));
    }
    touches
}

fn touch(
    ([kind, namespace, name], path): (Identity, String),
    how: Touched,
    before: &Value,
    after: &Value,
) -> Touch {
    let edits = diff(Some(before), after);
    let is_image = |path: &Path| path.is_under("spec") && path.keys().next_back() == Some("image");
    let images = edits
        .iter()
        .filter(|it| is_image(&it.path))
        .filter_map(|it| it.to.as_ref()?.as_str());
    let cut = |depth: usize| {
        let shorten = |path: &[Segment]| Path(path[..path.len().min(depth)].to_vec()).to_string();
        BTreeSet::from_iter(edits.iter().map(|it| shorten(&it.path.0)))
    };
    let fields = [usize::MAX, 5, 2]
        .into_iter()
        .map(cut)
        .find(|it| it.len() <= MAX_FIELDS);
    Touch {
        path,
        included_by: Vec::new(),
        how,
        kind,
        namespace,
        name,
        fields: Vec::from_iter(fields.unwrap_or_else(|| cut(1))),
        images: images.take(MAX_FIELDS).map(Resource::tamed).collect(),
    }
}
