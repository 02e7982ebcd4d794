//! Importing, recording and collecting.

mod audit_facts;
mod bad_input;
mod coverage;
mod days;
mod deploy;
mod encodings;
mod events;
mod formats;
pub mod lab;
mod limits;
mod live;
mod shippers;
mod slips;
mod surroundings;
pub mod watch_facts;
mod workbooks;
mod wrappers;

use std::io::Write;

use serde_json::Value;

use crate::support::{Home, Row, gunzip};

fn jsonl<'a>(values: impl IntoIterator<Item = &'a Value>) -> String {
    values
        .into_iter()
        .map(|value| format!("{value}\n"))
        .collect()
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}

/// Each row as these columns, with spaces between them and `-` for an empty one.
fn told(rows: &[Row], columns: &str) -> Vec<String> {
    let cell = |row: &Row, column: &str| {
        if row[column].is_empty() {
            "-".into()
        } else {
            row[column].clone()
        }
    };
    rows.iter()
        .map(|row| {
            columns
                .split(' ')
                .map(|column| cell(row, column))
                .collect::<Vec<_>>()
                .join(" ")
        })
        .collect()
}

impl Home {
    fn changes_told(&self, columns: &str) -> Vec<String> {
        told(&self.report("changes", &[]), columns)
    }

    /// The records about resources, less what differs from one ledger to the next.
    fn facts(&self) -> Vec<String> {
        let fact = |record: Value| {
            let header = ["type", "source", "kind", "namespace", "name", "at"]
                .map(|field| &record["header"][field]);
            header[1]
                .is_string()
                .then(|| format!("{header:?} {} {}", record["author"]["name"], record["body"]))
        };
        self.log().into_iter().filter_map(fact).collect()
    }

    /// Whether any of the ledger's own files holds the text.
    fn keeps(&self, text: &str) -> bool {
        let files = std::fs::read_dir(self.path(""))
            .unwrap()
            .map(|entry| entry.unwrap());
        let ours = files.filter(|entry| entry.file_name().to_string_lossy().starts_with("askgot"));
        let mut held = ours.filter_map(|entry| std::fs::read(entry.path()).ok());
        held.any(|bytes| memchr::memmem::find(&bytes, text.as_bytes()).is_some())
            || self.ok(&["log"]).contains(text)
    }
}
