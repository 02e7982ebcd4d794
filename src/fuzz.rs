//! What must hold of our parsers on any bytes. The targets in `fuzz/` call these functions, and the tests run them on
//! `fuzz/seeds`. Each function panics if a rule is broken, and returns whether the parser accepted the input.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};
use std::sync::LazyLock;

use chrono_tz::Tz;
use zip::write::SimpleFileOptions;

use crate::chain::{Note, SignedCheckpoint, VerifierKey};
use crate::pack::Conclusion;
use crate::record::{DateOrder, Hash, Record, Span, Time, TimeHints};

const KEY: &str = include_str!("../tests/data/releases/0.1.0/askgot.pub");
const CHECKPOINT: &str = include_str!("../tests/data/releases/0.1.0/earlier.checkpoint");
const PACK: &[u8] = include_bytes!("../tests/data/releases/0.1.0/pack.zip");

/// A note has one spelling, and no text but the signed one passes the key's check.
pub fn note(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    if let Ok(key) = text.parse::<VerifierKey>() {
        assert_eq!(key.to_string().parse(), Ok(key));
    }
    if let Ok(checkpoint) = SignedCheckpoint::from_saved(&text) {
        assert_eq!(checkpoint.to_string().parse(), Ok(checkpoint));
    }
    let Ok(note) = text.parse::<Note>() else {
        return false;
    };
    assert_eq!(note.to_string(), text);
    if note.check(&KEY.parse().unwrap()).is_ok() {
        assert_eq!(note.text(), CHECKPOINT.parse::<Note>().unwrap().text());
    }
    true
}

/// A line has one spelling, and a general reader of JSON finds in it the header that we find.
pub fn record_line(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let Ok(record) = Record::from_line(&text) else {
        return false;
    };
    assert_eq!(record.line(), text);
    let parts: BTreeMap<String, &serde_json::value::RawValue> =
        serde_json::from_str(&text).unwrap();
    let header: serde_json::Value = serde_json::from_str(parts["header"].get()).unwrap();
    assert_eq!(header["seq"], record.header.seq);
    assert_eq!(header["type"], record.header.record_type);
    let name = header["name"].as_str().unwrap_or_default();
    assert_eq!(name, record.header.resource.name);
    let body = record.body.as_ref().map(|body| body.text.as_str());
    assert_eq!(parts.get("body").map(|body| body.get()), body);
    true
}

/// Any time that is read can be stored and read back, and a hint never alters a time that needed none.
pub fn time(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    if let Some(stored) = Time::from_stored(&text) {
        assert_eq!(stored.to_string(), text);
    }
    if let Ok(span) = text.parse::<Span>() {
        let written = serde_json::to_string(&span).unwrap();
        assert_eq!(serde_json::from_str::<Span>(&written).unwrap(), span);
    }
    let hints = TimeHints {
        zone: Some(Tz::Europe__Paris),
        order: Some(DateOrder::Dmy),
        now: None,
    };
    let hinted = Time::exported(&text, hints);
    if let Ok(unhinted) = Time::exported(&text, TimeHints::default()) {
        assert_eq!(hinted, Ok(unhinted));
    }
    let typed = Time::typed(&text, Tz::Europe__Paris, Time::default());
    let times: Vec<Time> = [text.parse(), hinted, typed]
        .into_iter()
        .flatten()
        .collect();
    for &time in &times {
        assert_eq!(Time::from_stored(&time.to_string()), Some(time));
        assert_eq!(time.to_string().parse(), Ok(time));
    }
    !times.is_empty()
}

/// An amount is finite, since infinities would all be equal, and written out in digits it is the same amount.
pub fn quantity(input: &[u8]) -> bool {
    use crate::history::quantity::Quantity;
    let read = |text: &str| Quantity::of(&text.into());
    let text = String::from_utf8_lossy(input);
    let (first, second) = text.split_once('\n').unwrap_or((&text, "1Gi"));
    let Some(a) = read(first) else { return false };
    assert!(a.as_f64().is_finite(), "{text}");
    let Some(b) = read(second) else { return true };
    assert_eq!(a.cmp(&b), b.cmp(&a).reverse(), "{text}");
    assert_eq!(a.cmp(&b).is_eq(), a == b, "{text}");
    // Floats agree with the exact order wherever rounding cannot account for their difference.
    let (x, y) = (a.as_f64(), b.as_f64());
    if (x - y).abs() > 1e-9 * x.abs().max(y.abs()) {
        assert_eq!(x.partial_cmp(&y), Some(a.cmp(&b)), "{text}");
    }
    true
}

/// The input is an edit of a sound pack. Unless the edit leaves every file as it was, the pack must fail.
///
/// The first byte chooses a file, or else the zip itself. The next three are an offset, the fifth is how many bytes to
/// remove there, and the rest is inserted.
pub fn pack(input: &[u8]) -> bool {
    let Some((&[place, high, middle, low, removed], inserted)) = input.split_first_chunk() else {
        return false;
    };
    let edit = |bytes: &[u8]| {
        let start = u32::from_be_bytes([0, high, middle, low]) as usize % (bytes.len() + 1);
        let end = bytes.len().min(start + usize::from(removed));
        [&bytes[..start], inserted, &bytes[end..]].concat()
    };
    static SOUND: LazyLock<Files> = LazyLock::new(|| unzip(PACK));
    let sound = &*SOUND;
    let edited = match sound.iter().nth(usize::from(place) % (2 * sound.len())) {
        Some((path, bytes)) => zip(&with_file(sound.clone(), path, edit(bytes))),
        None => edit(PACK),
    };
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(&edited).unwrap();
    let checking = crate::pack::check(
        file.path(),
        Some(KEY.parse().unwrap()),
        Default::default(),
        |_, _, _| {},
    );
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let checked = runtime.enable_all().build().unwrap().block_on(checking);
    let is_accepted = checked.unwrap().conclusion() != Conclusion::Failed;
    assert!(
        !is_accepted || unzip(&edited) == *sound,
        "an edited pack passed"
    );
    is_accepted
}

type Files = BTreeMap<String, Vec<u8>>;

/// Also lists the file anew in the manifests, so that the check goes on to parse it.
fn with_file(mut files: Files, path: &str, bytes: Vec<u8>) -> Files {
    let new = Hash::of(&[&bytes]).to_string();
    let old = Hash::of(&[&files.insert(path.into(), bytes).unwrap()]).to_string();
    let manifest = files.iter().find_map(|(path, bytes)| {
        let text = String::from_utf8_lossy(bytes);
        let lists_file = path.ends_with("manifest-sha256.txt") && text.contains(&old);
        lists_file.then(|| (path.clone(), text.replace(&old, &new)))
    });
    match manifest {
        Some((path, text)) if old != new => with_file(files, &path, text.into_bytes()),
        _ => files,
    }
}

fn unzip(bytes: &[u8]) -> Files {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let mut files = Files::new();
    for index in 0..archive.len() {
        let mut file = archive.by_index(index).unwrap();
        let path = String::from_utf8_lossy(file.name_raw()).into_owned();
        file.read_to_end(files.entry(path).or_default()).unwrap();
    }
    files
}

fn zip(files: &Files) -> Vec<u8> {
    let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        writer.start_file(path, options).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    /// A seed is accepted unless its name starts with `refused`.
    fn run_seeds(name: &str, target: fn(&[u8]) -> bool) {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/seeds");
        let seeds: Vec<_> = folder.join(name).read_dir().unwrap().collect();
        assert!(!seeds.is_empty(), "{name} has no seeds");
        for seed in seeds.into_iter().map(Result::unwrap) {
            let is_good = !seed.file_name().to_string_lossy().starts_with("refused");
            let input = std::fs::read(seed.path()).unwrap();
            assert_eq!(target(&input), is_good, "{seed:?}");
        }
    }

    #[test]
    fn the_rules_hold_on_every_seed() {
        run_seeds("note", super::note);
        run_seeds("record_line", super::record_line);
        run_seeds("time", super::time);
        run_seeds("quantity", super::quantity);
        run_seeds("pack", super::pack);
    }
}
