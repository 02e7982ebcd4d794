//! From the bytes of a file, as people save it, to pieces.

mod decompress;
mod encoding;
mod json_lines;
mod json_stream;
mod piece;
pub mod table;
mod workbook;
mod yaml;

use std::io::{self, BufReader, Read};

use encoding_rs::Encoding;
use serde_json::Value;

use self::decompress::{UntilError, unpacked};
use self::encoding::Decoder;
pub use self::encoding::parse_encoding;
pub use self::piece::Piece;
use self::piece::{Emit, MAX_PIECE_BYTES, text, too_large};
use self::table::{Columns, Header};
use crate::record::json;
use crate::sources::{self, Document, ReaderSettings, own};

/// How much of a file's start is looked at to tell its format.
const SAMPLE_BYTES: u64 = 1 << 20;

/// Finds the compression, encoding and format, and gives the encoding if it had to be chosen.
/// An error is about the file as a whole, or comes from `emit`.
pub fn split(
    raw: impl Read,
    encoding: Option<&'static Encoding>,
    settings: &ReaderSettings,
    columns: &Columns,
    emit: Emit,
) -> io::Result<Option<&'static Encoding>> {
    let find_header = |sample: &str| Header::find(sample, columns, &settings.defaults);
    let mut bytes = UntilError::new(unpacked(raw, |it| find_header(it).is_some())?);
    let mut input = Decoder::new(&mut bytes, encoding)?;
    let mut start = Vec::new();
    input.by_ref().take(SAMPLE_BYTES).read_to_end(&mut start)?;
    // The last piece is held back, because a cut row or YAML document can look whole.
    let mut last = None;
    let hold: Emit = &mut |line, piece| match last.replace((line, piece)) {
        Some((line, piece)) => emit(line, piece),
        None => Ok(()),
    };
    let text = BufReader::with_capacity(1 << 18, start.as_slice().chain(&mut input));
    let sample = String::from_utf8_lossy(&start);
    let mut is_known_format = true;
    if sample.trim().is_empty() || json_lines::is_format_of(&sample) {
        json_lines::split(text, hold)?;
    } else if json_stream::is_format_of(&sample) {
        json_stream::split(text, hold)?;
    } else if let Some(header) = find_header(&sample) {
        table::split(text, &header, columns, hold)?;
    } else if yaml::is_format_of(&sample) {
        yaml::split(text, hold)?;
    } else if json_lines::has_log_line(&sample) {
        json_lines::split(text, hold)?;
    } else {
        is_known_format = false;
    }
    let chosen = input.chosen;
    drop(input);
    if !is_known_format && bytes.error.is_none() {
        return Err(io::Error::other(
            "this is not a format that can be imported: JSON, JSON Lines, YAML, or CSV or .xlsx whose header \
             names columns such as type, kind and name (--column maps others)",
        ));
    }
    let Some(error) = bytes.error else {
        if let Some((line, piece)) = last {
            emit(line, piece)?;
        }
        return Ok(chosen);
    };
    let damaged_line = match last {
        Some((line, Piece::Json(bytes))) if json_lines::is_json(&bytes) => {
            emit(line, Piece::Json(bytes))?;
            line + 1
        }
        Some((line, _)) => line,
        None => 1,
    };
    let cause = format!("the file is cut short or damaged here ({error})");
    emit(damaged_line, Piece::Unreadable(cause))?;
    Ok(chosen)
}

impl Piece {
    /// The piece as pieces of one document each, with their lines. Only YAML can give several.
    pub fn documents(self, first_line: u64) -> Vec<(u64, Piece)> {
        let Piece::Yaml(bytes) = &self else {
            return vec![(first_line, self)];
        };
        let in_file = |line: u64| first_line + line.saturating_sub(1);
        let text = text(bytes).map_err(|cause| (1, cause));
        match text.and_then(sources::yaml::documents) {
            Ok(documents) => documents
                .into_iter()
                .map(|(line, json)| (in_file(line), Piece::Json(json.into())))
                .collect(),
            Err((line, cause)) => vec![(in_file(line), Piece::Unreadable(cause))],
        }
    }

    /// Hands one of [`Piece::documents`] to its source's reader.
    pub fn read(self, into: &mut Document) -> Result<(), String> {
        match self {
            Piece::Json(bytes) | Piece::Yaml(bytes) => into.read_json(text(&bytes)?),
            Piece::Record(record) => own::read_record(record, into),
            Piece::Skipped(reason) => into.skip(reason),
            Piece::OfBundle(source, found) => into.take(source, found),
            Piece::Unreadable(cause) => Err(cause),
        }
    }
}

/// A file's text, for a source that reads whole files.
pub fn open(path: &std::path::Path) -> io::Result<Box<dyn Read>> {
    let bytes = unpacked(std::fs::File::open(path)?, |_| false)?;
    Ok(Box::new(crate::text::decoded(bytes, None)))
}

/// The one JSON or YAML document that the input holds, and its encoding if that had to be chosen.
pub fn single_document(raw: impl Read) -> Result<(Value, Option<&'static Encoding>), String> {
    let input = unpacked(raw, |_| false).and_then(|bytes| Decoder::new(bytes, None));
    let mut input = input.map_err(|error| error.to_string())?;
    let mut bytes = Vec::new();
    let limit = MAX_PIECE_BYTES as u64 + 1;
    let read = input.by_ref().take(limit).read_to_end(&mut bytes);
    if read.map_err(|error| error.to_string())? > MAX_PIECE_BYTES {
        return Err(too_large());
    }
    let text = str::from_utf8(&bytes).map_err(|_| "it is not valid UTF-8")?;
    if text.trim_start().starts_with(['{', '[']) {
        return Ok((json::parse(text)?, input.chosen));
    }
    let documents =
        sources::yaml::documents(text).map_err(|(line, cause)| format!("line {line}: {cause}"))?;
    match &documents[..] {
        [(_, only)] if only.starts_with('{') && !text.starts_with("- ") => {
            Ok((json::parse(only)?, input.chosen))
        }
        _ => Err("it must be one JSON or YAML object, or @FILE to read one".into()),
    }
}
