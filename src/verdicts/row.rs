//! A part as a row, both ways.

use crate::Result;
use crate::history::{Builders, Context, Extent, NewPart, Part, ticket_key};
use crate::record::{Hash, Span};
use crate::store::{PartRow, Scope};

const ZSTD_LEVEL: i32 = 1;
/// How much later than one of its records a change can be dated, where two writers' clocks differ.
pub const MAX_POSTPONEMENT: Span = Span::seconds(15 * 60);

/// A stored part, as far as it is known without reading it.
#[derive(Clone)]
pub struct Listed {
    pub id: u64,
    pub namespace: String,
    pub name: String,
    pub extent: Extent,
}

impl Listed {
    pub fn all(rows: Vec<(u64, String, String, Vec<u8>)>) -> Result<Vec<Listed>> {
        let read = |(id, namespace, name, extent): (_, _, _, Vec<u8>)| {
            Ok(Listed {
                id,
                namespace,
                name,
                extent: parse(&extent)?,
            })
        };
        rows.into_iter().map(read).collect()
    }

    pub fn of(row: &PartRow) -> Result<Listed> {
        Ok(Listed {
            id: row.id,
            namespace: row.scope.namespace.clone(),
            name: row.name.clone(),
            extent: parse(&row.extent)?,
        })
    }
}

fn parse<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(|_| PartRow::edited())
}

fn bytes(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("a part holds only what can be stored")
}

/// What a note or an approval is filed under.
pub fn remark_key(key: &str) -> i64 {
    i64::from_be_bytes(Hash::of(&[b"remark ", key.as_bytes()]).prefix::<8>().0)
}

/// What a record that links are made from is filed under.
pub fn link_key(key: &str) -> i64 {
    i64::from_be_bytes(Hash::of(&[b"link ", key.as_bytes()]).prefix::<8>().0)
}

/// What a request is filed under.
pub fn request_key(ticket: &str) -> i64 {
    i64::from_be_bytes(
        Hash::of(&[b"request ", ticket_key(ticket).as_bytes()])
            .prefix::<8>()
            .0,
    )
}

/// Also gives the keys of the part's requests and marks.
pub fn write(
    context: &Context,
    builders: &Builders,
    scope: &Scope,
    name: String,
    new: &NewPart,
) -> (PartRow, Vec<(i64, u64)>) {
    let (extent, tickets) = new.extent(context, builders);
    // Most names are of what a controller made and soon removed. Few questions want them, and those fold again.
    let content = if extent.is_listed || extent.explains() {
        zstd::bulk::compress(&bytes(&new.part), ZSTD_LEVEL)
            .expect("there is room for the worst case")
    } else {
        Vec::new()
    };
    let row = PartRow {
        id: new.part.id,
        scope: scope.clone(),
        name,
        is_last: extent.is_last,
        is_listed: extent.is_listed,
        from: extent.from,
        seen_until: extent
            .records
            .seen_until
            .max(extent.records.dated_until)
            .max(extent.asked_until),
        until: extent.until,
        trouble: extent.trouble,
        is_defined: !extent.records.definitions.is_empty(),
        extent: bytes(&extent),
        records: bytes(&(&new.part.records, &new.ahead)),
        content,
    };
    (
        row,
        tickets
            .iter()
            .map(|(ticket, seq)| (request_key(ticket), *seq))
            .chain(new.marks.iter().map(|(key, seq)| (link_key(key), *seq)))
            .collect(),
    )
}

/// A shorter trouble of something owned can be no finding of its owner's.
pub fn least_trouble(context: &Context) -> i64 {
    (context.policies.least_stuck_after().duration().as_micros() as i64).max(1)
}

/// The part's own records, and those ahead that it saw.
pub fn records(row: &PartRow) -> Result<(Vec<u64>, Vec<u64>)> {
    parse(&row.records)
}

fn decompressed(row: &PartRow) -> Option<Vec<u8>> {
    let length = zstd::zstd_safe::get_frame_content_size(&row.content).ok()??;
    zstd::bulk::decompress(&row.content, u32::try_from(length).ok()? as usize).ok()
}

pub fn read(row: &PartRow) -> Result<Part> {
    let bytes = decompressed(row).ok_or_else(PartRow::edited)?;
    let mut part: Part = parse(&bytes)?;
    part.records = records(row)?.0;
    Ok(part)
}

/// Whether a stored row says what a fresh one does. Its content may be left out, or compressed in another way.
pub fn agrees(stored: &PartRow, fresh: PartRow) -> bool {
    let has_same_content = stored.content.is_empty()
        || stored.content == fresh.content
        || decompressed(stored) == decompressed(&fresh);
    has_same_content
        && *stored
            == PartRow {
                content: stored.content.clone(),
                ..fresh
            }
}
