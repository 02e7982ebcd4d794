//! Finds a run's files by their content.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::log::{self, Log};
use super::rules::RULES;
use crate::sources::{JsonObject, Open};

const HEAD_BYTES: u64 = 64 << 10;
/// A file is held in memory as text.
const MAX_FILE_BYTES: u64 = 512 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    PlanOrState,
    Log,
    BinaryPlan,
}

#[derive(Default)]
pub struct Files {
    pub plan: Option<String>,
    pub logs: Vec<Log>,
    pub states: Vec<String>,
    /// The names of the files that were not read.
    pub others: Vec<String>,
    binary_plan: Option<String>,
    encrypted: Option<String>,
}

fn head(input: std::io::Result<impl Read>) -> Vec<u8> {
    let mut head = Vec::new();
    // What cannot be read is no file of a run, and whoever reads it next says why.
    let _ = input.and_then(|it| it.take(HEAD_BYTES).read_to_end(&mut head));
    head
}

fn sort_of(path: &Path, open: Open) -> Option<Sort> {
    // Looking into a pipe would use it up.
    if !path.is_file() {
        return None;
    }
    let raw = head(File::open(path));
    if raw.starts_with(b"PK\x03\x04") {
        // The name of a zip's first member stands here.
        return raw
            .get(30..)?
            .starts_with(b"tfplan")
            .then_some(Sort::BinaryPlan);
    }
    let head = head(open(path));
    let text = String::from_utf8_lossy(&head);
    if starts_plan_or_state(&text) {
        return Some(Sort::PlanOrState);
    }
    text.lines()
        .take(100)
        .any(log::starts_log)
        .then_some(Sort::Log)
}

fn starts_plan_or_state(head: &str) -> bool {
    let first_key = head
        .trim_start()
        .strip_prefix('{')
        .and_then(|it| it.trim_start().strip_prefix('"')?.split('"').next());
    let has = |key: &str| head.contains(&format!("\"{key}\""));
    let is_empty_state = first_key == Some("format_version") && head.matches('"').count() == 4;
    first_key.is_some_and(|key| RULES.first_keys.iter().any(|it| it == key))
        && (is_empty_state
            || [
                "terraform_version",
                "root_module",
                "provider_config",
                "encrypted_data",
            ]
            .into_iter()
            .any(has)
            || has("lineage") && has("serial"))
}

pub fn is_plan_or_state(object: &JsonObject) -> bool {
    object.has("terraform_version") && (object.has("format_version") || object.has("lineage"))
        || object.has("encrypted_data") && object.has("encryption_version")
}

/// The files themselves, or those that lie directly in the one folder.
fn listed(paths: &[PathBuf]) -> Result<Vec<PathBuf>, String> {
    let ([folder], true) = (paths, paths[0].is_dir()) else {
        return Ok(paths.to_vec());
    };
    let entries = folder
        .read_dir()
        .and_then(Iterator::collect::<Result<Vec<_>, _>>)
        .map_err(|error| error.to_string())?;
    let visible = entries
        .iter()
        .filter(|it| !it.file_name().to_string_lossy().starts_with('.'));
    let mut files: Vec<PathBuf> = visible.map(|it| it.path()).collect();
    files.sort();
    Ok(files)
}

/// A clone is not taken for a run, though a state may have been committed to it.
pub fn are_of_a_run(paths: &[PathBuf], open: Open) -> bool {
    !paths[0].join(".git").exists()
        && listed(paths).is_ok_and(|files| files.iter().any(|it| sort_of(it, open).is_some()))
}

fn whole(path: &Path, open: Open) -> Result<Vec<u8>, String> {
    let size = path.metadata().map_or(0, |it| it.len());
    let too_large = || {
        format!(
            "it is larger than the limit of {} MiB",
            MAX_FILE_BYTES >> 20
        )
    };
    if size > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    let read = open(path).and_then(|it| it.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| format!("it cannot be read: {error}"))? as u64 > MAX_FILE_BYTES {
        return Err(too_large());
    }
    Ok(bytes)
}

impl Files {
    pub fn read(paths: &[PathBuf], open: Open) -> Result<Files, String> {
        let mut files = Files::default();
        for path in listed(paths)? {
            let name = path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            files
                .add(&path, &name, open)
                .map_err(|cause| format!("{name}: {cause}"))?;
        }
        files.checked()
    }

    fn add(&mut self, path: &Path, name: &str, open: Open) -> Result<(), String> {
        match sort_of(path, open) {
            Some(Sort::Log) => self
                .logs
                .extend(log::parse(&String::from_utf8_lossy(&whole(path, open)?))?),
            Some(Sort::PlanOrState) => {
                let text =
                    String::from_utf8(whole(path, open)?).map_err(|_| "it is not valid UTF-8")?;
                self.add_document(name, text)?;
            }
            Some(Sort::BinaryPlan) => self.binary_plan = Some(name.into()),
            None => self.others.push(name.into()),
        }
        Ok(())
    }

    pub fn add_document(&mut self, name: &str, text: String) -> Result<(), String> {
        let object = JsonObject::scan(text.trim())?;
        if object.has("encrypted_data") {
            self.encrypted = Some(name.into());
            return Ok(());
        }
        let is_known_version = match object.string("format_version") {
            Some(version) => version.split('.').next() == Some("1"),
            None => object.raw("version") == Some("4"),
        };
        if !is_known_version {
            return Err("its format version is not one that this release reads (1.x from `show -json`, or a state of version 4); upgrade Askgot, or write it with Terraform or OpenTofu 1.x".into());
        }
        if ![
            "planned_values",
            "resource_changes",
            "configuration",
            "timestamp",
        ]
        .iter()
        .any(|it| object.has(it))
        {
            self.states.push(text);
        } else if self.plan.replace(text).is_some() {
            return Err("it is a second plan, and a run has one; import each run by itself".into());
        }
        Ok(())
    }

    /// What cannot be read is passed over only beside a readable copy.
    pub fn checked(mut self) -> Result<Files, String> {
        if let (Some(name), None) = (&self.binary_plan, &self.plan) {
            return Err(format!(
                "{name} is a binary plan; import what `tofu show -json {name}` or `terraform show -json {name}` prints"
            ));
        }
        if let (Some(name), []) = (&self.encrypted, &self.states[..]) {
            return Err(format!(
                "{name} is encrypted; import what `tofu show -json` prints, which is in clear"
            ));
        }
        self.others.extend(
            self.binary_plan
                .take()
                .into_iter()
                .chain(self.encrypted.take()),
        );
        Ok(self)
    }
}
