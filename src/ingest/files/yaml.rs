//! Cuts YAML into pieces that can be read alone.

use std::io::{self, BufRead};

use super::piece::{Emit, MAX_PIECE_BYTES, MAX_SKIPPED_BYTES, Piece, endless, read_line};

pub fn is_format_of(sample: &str) -> bool {
    let mut lines = sample.lines().map(str::trim);
    let Some(first) = lines.find(|line| !line.is_empty() && !line.starts_with('#')) else {
        return false;
    };
    let fits_key = |c: char| c.is_alphanumeric() || "_-.@'\" \t".contains(c);
    let has_key = first.split_once(':').is_some_and(|(key, rest)| {
        key.chars().all(fits_key) && !rest.starts_with(char::is_alphanumeric)
    });
    let marks = ["---", "%YAML", "- "];
    has_key || first == "-" || marks.iter().any(|mark| first.starts_with(mark))
}

/// Where a line stands in the list that `kubectl get -o yaml` prints.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Outside,
    InItems,
    /// The list's own `kind` and `metadata`, which are dropped.
    AfterItems,
}

/// A piece for each document, and for each item of a list, so that a long list is never held whole.
pub fn split(mut input: impl BufRead, emit: Emit) -> io::Result<()> {
    let mut flush = |line: u64, bytes: Vec<u8>| match Piece::Yaml(bytes).within_limit() {
        Piece::Yaml(bytes) if bytes.trim_ascii().is_empty() => Ok(()),
        piece => emit(line, piece),
    };
    let mut piece = Vec::new();
    let mut first_line = 1;
    // Counts what is dropped too.
    let mut read_bytes = 0;
    let mut place = Place::Outside;
    for line in 1.. {
        let Some(text) = read_line(&mut input)? else {
            break;
        };
        let starts = |mark: &[u8]| {
            text.strip_prefix(mark)
                .is_some_and(|rest| rest.first().is_none_or(u8::is_ascii_whitespace))
        };
        let is_outdented = !text[0].is_ascii_whitespace() && text[0] != b'#';
        if starts(b"---") && !piece.starts_with(b"%")
            || place == Place::InItems && is_outdented
            || place == Place::AfterItems && starts(b"apiVersion:")
        {
            flush(first_line, std::mem::take(&mut piece))?;
            first_line = line;
            read_bytes = 0;
            place = match place {
                Place::InItems if starts(b"-") => Place::InItems,
                Place::InItems if !starts(b"---") => Place::AfterItems,
                _ => Place::Outside,
            };
        } else if starts(b"-") && is_list_head(&piece) {
            piece.clear();
            first_line = line;
            place = Place::InItems;
        }
        read_bytes += text.len();
        if read_bytes >= MAX_SKIPPED_BYTES {
            return emit(first_line, endless());
        }
        if place != Place::AfterItems && piece.len() <= MAX_PIECE_BYTES {
            piece.extend_from_slice(&text);
        }
    }
    flush(first_line, piece)
}

/// `kubectl` writes no anchors, so its items stand alone.
fn is_list_head(piece: &[u8]) -> bool {
    let words = piece
        .split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty() && *word != b"---");
    words.eq([&b"apiVersion:"[..], b"v1", b"items:"])
}
