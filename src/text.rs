//! Text: from bytes, and for people to read.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use unicode_normalization::UnicodeNormalization;

use crate::error::Explain;

/// Gives `input` as UTF-8, without its byte-order mark. The mark names the encoding, or else `unmarked` does.
/// UTF-8 passes through unchecked, so that a reader of lines loses only the line that is damaged.
pub fn decoded<R: Read>(input: R, unmarked: Option<&'static Encoding>) -> impl Read + use<R> {
    DecodeReaderBytesBuilder::new()
        .encoding(unmarked.filter(|&encoding| encoding != UTF_8))
        .bom_override(true)
        .strip_bom(true)
        .utf8_passthru(true)
        .build(input)
}

/// Reads a small file, also as Windows saves it.
pub fn read_file(path: &Path) -> crate::Result<String> {
    let read =
        std::fs::File::open(path).and_then(|file| std::io::read_to_string(decoded(file, None)));
    read.or_input(format!("cannot read {}", path.display()))
}

/// The content of a file that holds one secret.
pub fn read_secret(path: &Path) -> crate::Result<String> {
    match read_file(path)?.trim() {
        "" => Err(crate::Error::Input(format!(
            "{} is empty, and must hold a secret",
            path.display()
        ))),
        secret => Ok(secret.into()),
    }
}

/// The one spelling (NFC) of text that Unicode can write in several, as it can `é` with one character or two.
pub fn composed(text: String) -> String {
    if text.is_ascii() {
        return text;
    }
    text.nfc().collect()
}

/// `1 record`, `2 records`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn joined(values: impl IntoIterator<Item = impl ToString>, between: &str) -> String {
    let texts: Vec<String> = values.into_iter().map(|it| it.to_string()).collect();
    texts.join(between)
}

/// At most `max_chars` characters, with an ellipsis where the text was cut.
pub fn shortened(text: &str, max_chars: usize) -> Cow<'_, str> {
    match text.char_indices().nth(max_chars) {
        Some(_) => Cow::Owned(
            text.chars()
                .take(max_chars.saturating_sub(1))
                .chain(['…'])
                .collect(),
        ),
        None => Cow::Borrowed(text),
    }
}

/// One line on which control and direction characters show as escapes, so that a terminal only prints it.
pub fn printable(text: &str) -> Cow<'_, str> {
    let acts =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if text
        .bytes()
        .fold(true, |plain, byte| plain & (b' '..=b'~').contains(&byte))
        || !text.contains(acts)
    {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if acts(c) {
            shown.extend(c.escape_default())
        } else {
            shown.push(c)
        }
    }
    Cow::Owned(shown)
}

/// The lower-case words of `camelCase`, `snake_case`, `kebab-case` and `HTTPServer` names.
pub fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut found = vec![String::new()];
    for (index, &letter) in letters.iter().enumerate() {
        let after_lower = index > 0 && !letters[index - 1].is_uppercase();
        let before_lower = letters
            .get(index + 1)
            .is_some_and(|next| next.is_lowercase());
        if !letter.is_alphanumeric() || letter.is_uppercase() && (after_lower || before_lower) {
            found.push(String::new());
        }
        if letter.is_alphanumeric()
            && let Some(word) = found.last_mut()
        {
            word.extend(letter.to_lowercase());
        }
    }
    found.retain(|word| !word.is_empty());
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_names_the_encoding() {
        for bytes in [
            &b"\xc3\xa9"[..],
            b"\xef\xbb\xbf\xc3\xa9",
            b"\xff\xfe\xe9\0",
            b"\xfe\xff\0\xe9",
        ] {
            assert_eq!(std::io::read_to_string(decoded(bytes, None)).unwrap(), "é");
        }
        assert!(std::io::read_to_string(decoded(&b"caf\xe9"[..], None)).is_err());
    }

    #[test]
    fn names_split_into_words() {
        assert_eq!(words("dbPassword"), ["db", "password"]);
        assert_eq!(
            words("AWS_SECRET_ACCESS_KEY"),
            ["aws", "secret", "access", "key"]
        );
        assert_eq!(words("--APIKey.v2"), ["api", "key", "v2"]);
    }

    #[test]
    fn escapes_do_not_reach_a_terminal() {
        assert_eq!(printable("a\x1b[2J\n\u{202e}é"), "a\\u{1b}[2J\\n\\u{202e}é");
    }

    #[test]
    fn long_text_is_cut_at_a_character() {
        assert_eq!(shortened("ééééé", 3), "éé…");
        assert_eq!(shortened("ééé", 3), "ééé");
    }
}
