//! What the paths of an import stand for.

use std::fs::File;
use std::path::{Path, PathBuf};

use crate::error::Explain;
use crate::ingest::import::{Settings, Target, find_bundle, import};
use crate::sources::{Clue, Source};
use crate::text::printable;
use crate::{Error, Result};

/// What operating systems leave in folders, and CloudWatch in the bucket that it exports to.
const LITTER: [&str; 4] = [
    "Thumbs.db",
    "desktop.ini",
    "__MACOSX",
    "aws-logs-write-test",
];

pub enum Input {
    File(PathBuf),
    Bundle(&'static dyn Source, Vec<PathBuf>),
}

/// Each named path with its inputs. The named files of one source's bundle are one input, in the place of the first.
pub async fn find<'a>(
    named: &'a [PathBuf],
    settings: &Settings,
) -> Result<Vec<(&'a PathBuf, Vec<Input>)>> {
    let mut all: Vec<(&PathBuf, Vec<Input>)> = Vec::new();
    let mut loose: Option<usize> = None;
    for path in named {
        let found = find_bundle(std::slice::from_ref(path));
        let inputs = match found {
            Some((source, _)) if !path.is_dir() => {
                if let Some([Input::Bundle(_, paths)]) = loose.map(|it| &mut all[it].1[..]) {
                    paths.push(path.clone());
                    continue;
                }
                loose = Some(all.len());
                vec![Input::Bundle(source, vec![path.clone()])]
            }
            Some((source, clue))
                if clue == Clue::Marker || !is_folder_of_files(path, settings).await =>
            {
                vec![Input::Bundle(source, vec![path.clone()])]
            }
            _ => single_files(path)?,
        };
        all.push((path, inputs));
    }
    let has_bundle = all
        .iter()
        .flat_map(|it| &it.1)
        .any(|it| matches!(it, Input::Bundle(..)));
    if !has_bundle && (settings.bundle.branch.is_some() || !settings.bundle.run.is_empty()) {
        let why = "--branch is for a clone, and --ticket, --commit and --on-behalf-of for the files of a run; this is neither";
        return Err(Error::Input(why.into()));
    }
    Ok(all)
}

/// Whether a folder that may be a bundle holds only files that can be imported, as it then always has been.
async fn is_folder_of_files(folder: &Path, settings: &Settings) -> bool {
    let (None, Ok(files)) = (&settings.bundle.branch, files_in(folder)) else {
        return false;
    };
    let target = Target::DryRun {
        recorder: None,
        show: |_| Ok(()),
    };
    for path in files {
        let Ok(file) = File::open(path) else {
            return false;
        };
        if !import("", file, settings, &target)
            .await
            .is_ok_and(|it| it.record.unreadable == 0)
        {
            return false;
        }
    }
    let folder = folder.to_string_lossy();
    eprintln!(
        "askgot: note: the files in {} are read; to record its commits, name a --branch",
        printable(&folder)
    );
    true
}

fn single_files(path: &Path) -> Result<Vec<Input>> {
    let files = files_in(path)?;
    // Runs in subfolders may be of different workspaces, and only their folders say which files belong together.
    if let Some(inner) = files
        .iter()
        .find(|it| find_bundle(std::slice::from_ref(it)).is_some())
    {
        return Err(Error::Input(format!(
            "{} is part of a run; import each run's folder by itself",
            inner.display()
        )));
    }
    Ok(files.into_iter().map(Input::File).collect())
}

/// A file itself, or the files of a folder and its subfolders, by name. Hidden files and links to folders are left out.
fn files_in(path: &Path) -> Result<Vec<PathBuf>> {
    let cannot_read = |path: &Path| format!("cannot read {}", path.display());
    if path == Path::new("-") || !path.metadata().or_input(cannot_read(path))?.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut files = Vec::new();
    let mut folders = vec![path.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in folder.read_dir().or_input(cannot_read(&folder))? {
            let entry = entry.or_input(cannot_read(path))?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with('.') || LITTER.contains(&name.as_str()) {
                continue;
            }
            if entry.file_type().or_input(cannot_read(path))?.is_dir() {
                folders.push(entry.path());
            } else if entry.path().is_file() {
                files.push(entry.path());
            }
        }
    }
    if files.is_empty() {
        let folder = path.display();
        return Err(Error::Input(format!("there are no files in {folder}")));
    }
    files.sort();
    Ok(files)
}
