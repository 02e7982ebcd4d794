//! Kustomize's overlays: which folder's build takes in which file, and what an edit of an overlay sets.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::record::json;
use crate::record::repository::Touch;

const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// Each file or folder that an overlay names, with the overlay's folder.
#[derive(Clone, Default)]
pub struct Overlays(BTreeSet<(String, String)>);

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn is_overlay(path: &str) -> bool {
    FILE_NAMES.contains(&path.rsplit('/').next().unwrap_or_default())
}

/// A path from the repository's root, with no `.`, `..` or slash at either end.
pub fn resolve(folder: &str, path: &str) -> String {
    let mut steps = Vec::new();
    for step in folder.split('/').chain(path.split('/')) {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}

/// Every text in an overlay that could be a path. One that is none matches no file, and is never kept.
pub fn named_by(folder: &str, overlay: &Value) -> BTreeSet<String> {
    let mut named = BTreeSet::new();
    let fields =
        json::fields(overlay).filter(|(key, _)| !["images", "replicas"].contains(&key.as_str()));
    let mut left: Vec<&Value> = fields
        .map(|(_, value)| value)
        .filter(|it| it.is_array())
        .collect();
    while let Some(value) = left.pop() {
        left.extend(
            json::items(value)
                .iter()
                .chain(json::fields(value).map(|(_, it)| it)),
        );
        // A generator's file may have a key in front.
        let path = json::text(value).rsplit('=').next().unwrap_or_default();
        if !path.is_empty() && !path.contains(['\n', ':']) {
            named.insert(resolve(folder, path));
        }
    }
    named
}

impl Overlays {
    pub fn replace(&mut self, folder: &str, old: BTreeSet<String>, new: BTreeSet<String>) {
        for target in old {
            self.0.remove(&(target, folder.into()));
        }
        self.0
            .extend(new.into_iter().map(|target| (target, folder.into())));
    }

    /// The folders that take the file in, directly or through others, less those that it lies in.
    pub fn including(&self, file: &str) -> BTreeSet<String> {
        let mut found = BTreeSet::new();
        let mut next = vec![if is_overlay(file) {
            folder_of(file)
        } else {
            file
        }];
        while let Some(target) = next.pop() {
            let naming = self
                .0
                .range((target.to_owned(), String::new())..)
                .take_while(|(it, _)| it == target);
            for (_, folder) in naming {
                if found.insert(folder.clone()) {
                    next.push(folder);
                }
            }
        }
        found.retain(|folder| !folder.is_empty() && !file.starts_with(&format!("{folder}/")));
        found
    }
}

/// What an edit of an overlay sets: images, numbers of copies, and with a blank touch anything else.
pub fn touches(old: &Value, new: &Value) -> Vec<Touch> {
    let changed = |list: &'static str| {
        json::items(&new[list])
            .iter()
            .filter(move |it| !json::items(&old[list]).contains(it))
    };
    let is_dropped = |list: &str, entry: &Value| {
        json::items(&new[list])
            .iter()
            .all(|it| it["name"] != entry["name"])
    };
    let mut touches = Vec::new();
    let images: Vec<String> = changed("images").map(image).collect();
    if !images.is_empty() {
        touches.push(Touch {
            images,
            ..Touch::default()
        });
    }
    for entry in changed("replicas") {
        touches.push(Touch {
            name: json::plain(&entry["name"]),
            fields: vec!["spec.replicas".into()],
            ..Touch::default()
        });
    }
    let differs = |key: &String| match key.as_str() {
        list @ ("images" | "replicas") => json::items(&old[list])
            .iter()
            .any(|it| is_dropped(list, it)),
        _ => old[key] != new[key],
    };
    if json::fields(old)
        .chain(json::fields(new))
        .any(|(key, _)| differs(key))
    {
        touches.push(Touch::default());
    }
    touches
}

fn image(entry: &Value) -> String {
    let mut image = json::plain(entry.get("newName").unwrap_or(&entry["name"]));
    for (sign, field) in [(':', "newTag"), ('@', "digest")] {
        if let Some(value) = entry.get(field) {
            image += &format!("{sign}{}", json::plain(value));
        }
    }
    image
}
