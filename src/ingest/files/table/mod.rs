//! CSV: our own form, a ticket system's approvals, and exports of a source's logs.

mod approvals;
mod header;
mod list;
mod numbers;
mod quotes;

use std::io::{self, BufRead, Read};

use csv::ByteRecord;
use serde_json::{Map, Value};

pub use self::header::{Columns, Header};
use self::header::{FieldPath, Layout, csv_reader};
pub use self::list::List;
pub use self::numbers::DecimalMark;
use self::quotes::{MAX_DELIMITERS, Recording};
use super::piece::{Emit, MAX_PIECE_BYTES, Piece, endless_cause, text};

use crate::record::{json, types};
use crate::sources::own::{self, VOCABULARY};

const OPEN_QUOTE: &str = "a quote in this row is not closed, so it would take in the rows after it; \
                          close it, or write it twice";

pub fn split(
    input: impl BufRead,
    header: &Header,
    columns: &Columns,
    emit: Emit,
) -> io::Result<()> {
    let paths = header.paths(columns).map_err(io::Error::other)?;
    for_each_row(input, header, |line, cells| {
        match cells.and_then(|cells| read_row(cells, &paths, header, columns)) {
            Ok(pieces) => pieces.into_iter().try_for_each(|piece| emit(line, piece)),
            Err(cause) => emit(line, Piece::Unreadable(cause)),
        }
    })
}

/// Gives `take` the line of each row of data, and its cells or why they cannot be read.
fn for_each_row(
    input: impl BufRead,
    header: &Header,
    mut take: impl FnMut(u64, Result<Vec<String>, String>) -> io::Result<()>,
) -> io::Result<()> {
    let mut reader = csv_reader(
        Recording::new(input, header.delimiter).take(0),
        header.delimiter,
    );
    let mut cells = ByteRecord::new();
    for index in 0.. {
        // An unclosed quote would otherwise take the rest of the file into memory.
        reader.get_mut().set_limit(MAX_PIECE_BYTES as u64);
        if !reader.read_byte_record(&mut cells)? {
            break;
        }
        // The reader's position is past a bare LF, but before the LF of a CRLF.
        let end = reader.position().clone();
        let breaks = memchr::memchr_iter(b'\n', cells.as_slice()).count() as u64;
        let line = end
            .line()
            .saturating_sub(breaks + u64::from(!header.has_crlf));
        let line = line.max(cells.position().map_or(1, csv::Position::line));
        if reader.get_ref().limit() == 0 {
            return take(line, Err(endless_cause()));
        }
        if reader.get_ref().get_ref().is_overfull() {
            let cause = format!(
                "the row has more delimiters than the limit of {MAX_DELIMITERS}, and the rest of the file was not read"
            );
            return take(line, Err(cause));
        }
        let header_cells = header.cells.iter().map(String::as_bytes);
        let repeats_header = cells.iter().map(<[u8]>::trim_ascii).eq(header_cells);
        let is_blank = cells.as_slice().trim_ascii().is_empty();
        let raw_row = reader.get_mut().get_mut().take_until(end.byte());
        let row = if quotes::is_left_open(raw_row, header.delimiter) {
            Err(OPEN_QUOTE.into())
        } else if index < header.rows_above && is_data(&cells, header) {
            Err("this row of data stands above the header; move it below".into())
        } else if index > header.rows_above && !repeats_header && !is_blank {
            cell_texts(&cells, header.cells.len())
        } else {
            continue;
        };
        take(line, row)?;
    }
    Ok(())
}

/// Tells a row of data from a title: data fills most columns, or holds what only a record does.
fn is_data(cells: &ByteRecord, header: &Header) -> bool {
    let filled: Vec<_> = cells
        .iter()
        .map(|cell| String::from_utf8_lossy(cell.trim_ascii()))
        .filter(|cell| !cell.is_empty())
        .collect();
    let is_of_record = |cell: &str| match header.layout {
        Layout::Own => own::is_type(cell) && filled.len() > 2,
        Layout::Approvals => VOCABULARY.decision(cell).is_some() && filled.len() > 2,
        Layout::Export(_) => cell.starts_with('{'),
        Layout::List => false,
    };
    let width = header.cells.len();
    let is_full = cells.len() >= width && filled.len() > (width / 2).max(2);
    (is_full || filled.iter().any(|cell| is_of_record(cell))) && !filled[0].starts_with('#')
}

fn cell_texts(cells: &ByteRecord, width: usize) -> Result<Vec<String>, String> {
    let mut surplus = cells.iter().skip(width);
    if surplus.any(|cell| !cell.trim_ascii().is_empty()) {
        let count = cells.len();
        return Err(format!(
            "the row has {count} cells, and the header {width}; is a quote missing?"
        ));
    }
    let texts = cells.iter().take(width).map(text);
    texts
        .map(|cell| Ok(cell?.trim().replace("\r\n", "\n")))
        .collect()
}

fn read_row(
    cells: Vec<String>,
    paths: &[FieldPath],
    header: &Header,
    columns: &Columns,
) -> Result<Vec<Piece>, String> {
    if header.layout == Layout::Approvals {
        return approvals::read_row(cells, paths);
    }
    let mut record = Value::Object(Map::new());
    for (cell, path) in cells.into_iter().zip(paths) {
        let Some(field) = path.first() else { continue };
        let is_content =
            header.layout == Layout::Own && [types::SPEC, types::STATUS].contains(&field.as_str());
        let value = match cell.as_bytes() {
            [] => continue,
            _ if !is_content => cell.into(),
            [b'{', ..] if path.len() == 1 => {
                json::parse(&cell).map_err(|why| format!("in `{field}`: {why}"))?
            }
            [b'{' | b'[' | b'"', ..] => {
                json::check_values(&cell)
                    .map_err(|why| format!("in `{}`: {why}", path.join(".")))?;
                json::parse(&cell).unwrap_or_else(|_| cell.into())
            }
            _ => numbers::parse(&cell, columns.decimal_mark, header.delimiter != b',')
                .map_err(|why| format!("`{}` {why}", path.join(".")))?
                .unwrap_or_else(|| crate::sources::yaml::plain_scalar(&cell)),
        };
        if !insert(&mut record, path, value) {
            return Err(format!("`{}` is given twice", path.join(".")));
        }
    }
    Ok(vec![match header.layout {
        Layout::Export(_) => Piece::Json(record.to_string().into()),
        _ => Piece::Record(record),
    }])
}

/// Merges `value` in at `path`. False if another value is in the way.
fn insert(within: &mut Value, path: &[String], value: Value) -> bool {
    match (path, value) {
        ([], value) if within.is_null() => {
            *within = value;
            true
        }
        ([], Value::Object(fields)) => fields
            .into_iter()
            .all(|(key, value)| insert(within, &[key], value)),
        ([key, rest @ ..], value) if within.is_object() || within.is_null() => {
            insert(&mut within[key], rest, value)
        }
        _ => false,
    }
}
