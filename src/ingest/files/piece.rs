//! A part of a file that can be read alone, and so in parallel with the others.

use std::io::{self, BufRead, Read};

use serde_json::Value;

use crate::sources::{Source, Yield};

/// The most that one line, document or row may hold.
pub const MAX_PIECE_BYTES: usize = 32 << 20;
/// A piece that is too large costs only itself if it ends within this size. Otherwise the reading stops.
pub const MAX_SKIPPED_BYTES: usize = 2 * MAX_PIECE_BYTES;

pub enum Piece {
    Json(Vec<u8>),
    Yaml(Vec<u8>),
    /// A row of a table, as the record that it stands for.
    Record(Value),
    OfBundle(&'static dyn Source, Yield),
    Skipped(&'static str),
    Unreadable(String),
}

/// Takes the line on which a piece starts, and the piece. An error stops the reading.
pub type Emit<'a> = &'a mut dyn FnMut(u64, Piece) -> io::Result<()>;

impl Piece {
    pub fn size_bytes(&self) -> usize {
        match self {
            Piece::Json(bytes) | Piece::Yaml(bytes) => bytes.len(),
            Piece::OfBundle(..) => 16 << 10,
            _ => 1024,
        }
    }

    pub fn within_limit(self) -> Piece {
        if self.size_bytes() > MAX_PIECE_BYTES {
            return Piece::Unreadable(too_large());
        }
        self
    }
}

pub fn too_large() -> String {
    let limit = MAX_PIECE_BYTES >> 20;
    format!("it is larger than the limit of {limit} MiB")
}

/// Stands for a piece that did not end, and for all that may follow it.
pub fn endless() -> Piece {
    Piece::Unreadable(endless_cause())
}

pub fn endless_cause() -> String {
    format!("{}, and the rest of the file was not read", too_large())
}

pub fn text(bytes: &[u8]) -> Result<&str, String> {
    let cause = "its bytes are damaged, or not in the file's encoding; --encoding names another";
    str::from_utf8(bytes).map_err(|_| cause.into())
}

/// The next line with its end, or `None` at the end of the input. A line is cut at [`MAX_SKIPPED_BYTES`].
pub fn read_line(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    Read::take(input, MAX_SKIPPED_BYTES as u64).read_until(b'\n', &mut line)?;
    Ok((!line.is_empty()).then_some(line))
}
