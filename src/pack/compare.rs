//! Compares a pack's files with those that its records give.

use std::collections::BTreeSet;
use std::io::{Cursor, Read, Seek};

use zip::ZipArchive;

use super::archive::Reader;
use super::bagit::{self, Checksum, Checksums};
use super::contents::Contents;
use super::links::is_links_file;
use super::row_diff::RowDifferences;

use super::{CHECKPOINT, DESCRIPTION, Progress, RECORDS, TEMPORARY};
use crate::Result;
use crate::error::Explain;

pub struct Differences {
    /// The paths of the files that are not what the records give.
    pub files: BTreeSet<String>,
    pub rows: RowDifferences,
}

pub fn compare(
    pack: &mut Reader,
    found: &Checksums,
    mut contents: Contents,
    progress: &mut impl Progress,
) -> Result<Differences> {
    let is_derived = |path: &&String| {
        bagit::is_payload(path)
            && ![DESCRIPTION, CHECKPOINT, RECORDS].contains(&&***path)
            && !is_links_file(path)
    };
    let mut files: BTreeSet<String> = found.keys().filter(is_derived).cloned().collect();
    let ours = &mut contents.files;
    let paths = ours.paths();
    for (done, path) in (0..).zip(&paths) {
        progress("Comparing", done, paths.len() as u64);
        let same = match found.get(path) {
            None => false,
            Some(theirs) if *theirs == Checksum::of(ours.read(path)?).or_failed(TEMPORARY)? => true,
            Some(_) => {
                path.ends_with(".xlsx")
                    && same_parts(Cursor::new(pack.bytes(path)?), ours.read(path)?).is_some()
            }
        };
        if same {
            files.remove(path);
        } else {
            files.insert(path.clone());
        }
    }
    let mut rows = RowDifferences::new()?;
    for table in &contents.tables {
        if files.iter().any(|path| table.is_named_by(path)) {
            let theirs: Vec<&String> = found.keys().filter(|it| table.is_named_by(it)).collect();
            rows.compare(table, pack, &theirs, ours)?;
        }
    }
    Ok(Differences { files, rows })
}

/// A workbook is a zip, whose bytes vary with the compressor. Its parts must be equal.
fn same_parts(theirs: impl Read + Seek, ours: impl Read + Seek) -> Option<()> {
    let (mut theirs, mut ours) = (ZipArchive::new(theirs).ok()?, ZipArchive::new(ours).ok()?);
    theirs.validate_header_consistency().ok()?;
    if theirs.len() != ours.len() || theirs.offset() != 0 {
        return None;
    }
    for index in 0..ours.len() {
        let part = ours.by_index(index).ok()?;
        let other = theirs.get_by_raw_name(part.name_raw()).ok()?;
        let other = other.take(part.size() + 1);
        if Checksum::of(other).ok()? != Checksum::of(part).ok()? {
            return None;
        }
    }
    Some(())
}
