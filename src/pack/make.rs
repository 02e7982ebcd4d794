//! Makes a pack from a snapshot of the ledger.

use std::collections::BTreeMap;
use std::io::{self, Seek, Write};

use futures_util::TryStreamExt;
use serde::Serialize;

use super::archive::{self, WRITING, Writer};
use super::bagit::{self, SIGNATURE, TAG_MANIFEST};
use super::contents::derive_contents;
use super::description::{COMPACT_FORMAT, Description, PACK_FORMAT, Sample, Versions};
use super::links::Linked;
use super::scope::{Placement, RecordCounts};
use super::wording::row_counts;
use super::{CHECKPOINT, DESCRIPTION, Progress, RECORDS, compact};
use crate::chain::{Claims, Keys, SignedCheckpoint, Timestamp, Verifier};
use crate::error::Explain;
use crate::record::{Author, Draft, Hash, Time, body, types};
use crate::report::Query;
use crate::report::hints::unknown_scope;
use crate::store::{HeaderFilter, Snapshot};
use crate::verdicts::cited_by_links;
use crate::{Error, Result};

#[derive(Debug, Clone, Default)]
pub struct Request {
    pub query: Query,
    /// Leaves out the records, whose headers name resources beyond the scope.
    pub tables_only: bool,
    /// Holds only the earlier records that the period's verdicts rest on.
    pub is_compact: bool,
    pub sample: Option<Sample>,
    pub author: Author,
    /// The address of the service that is asked.
    pub site: Option<String>,
}

impl Request {
    /// A mistyped scope would give a signed pack which says that nothing changed.
    pub async fn check(&self, snapshot: &mut Snapshot) -> Result<()> {
        if let Some(sample) = &self.sample {
            sample.check().map_err(Error::Input)?;
        }
        if self.query.by_release && self.sample.is_none() {
            return Err(Error::Input(
                "--by-release says how the sample is drawn, so it needs --sample".into(),
            ));
        }
        self.query.refuse_anonymous()?;
        let hints = unknown_scope(snapshot, &self.query).await?;
        if !hints.is_empty() {
            let hints = hints.join(" ");
            return Err(Error::Input(format!("no pack was made. {hints}")));
        }
        Ok(())
    }

    pub(super) async fn description(&self, snapshot: &mut Snapshot) -> Result<Description> {
        let keys = snapshot
            .control_records()
            .await?
            .into_iter()
            .filter(|record| record.is(types::KEY));
        Ok(Description {
            format: if self.is_compact {
                COMPACT_FORMAT
            } else {
                PACK_FORMAT
            },
            compact: None,
            askgot: env!("CARGO_PKG_VERSION").into(),
            versions: Versions::OURS,
            made_at: Time::now(),
            made_by: self.author.name.clone(),
            site: self.site.clone(),
            tables_only: self.tables_only,
            parameters: self.query.clone(),
            sample: self.sample.clone(),
            keys: keys.filter_map(|record| record.read_body()).collect(),
            timestamps: timestamps(snapshot, &self.query).await?,
            cosignatures: cosignatures(snapshot, &self.query).await?,
        })
    }
}

pub struct Made {
    /// The pack gives this checkpoint out, so the caller has the ledger keep it.
    pub checkpoint: SignedCheckpoint,
    /// The caller appends this record before it hands the pack over.
    pub record: Draft,
    /// Each table's name and number of rows, in words.
    pub row_counts: String,
}

/// The body of a `pack` record.
#[derive(Serialize)]
struct Issued<'a> {
    size: u64,
    tag_manifest: Hash,
    tables_only: bool,
    parameters: &'a Query,
    sample: &'a Option<Sample>,
}

/// Blocks on `out` and on temporary files. After an error, what was written is no pack.
pub async fn make(
    snapshot: &mut Snapshot,
    keys: &Keys,
    request: &Request,
    out: impl Write + Seek,
    mut progress: impl Progress,
) -> Result<Made> {
    request.check(snapshot).await?;
    snapshot.authenticate(keys)?;
    let checkpoint = snapshot.checkpoint.clone();
    let query = &request.query;
    let signer = keys
        .signer_of(&checkpoint.note)
        .ok_or("no key of ours signed the checkpoint")
        .or_failed(WRITING)?;
    let mut description = request.description(snapshot).await?;
    let mut zip = Writer::new(out, description.made_at);
    let mut excerpt = None;
    let mut linked = Linked::default();
    let tally = if request.is_compact {
        let written = compact::write(snapshot, keys, &mut description, &mut progress).await?;
        zip.add(RECORDS, written.file)?;
        excerpt = Some(written.snapshot);
        linked = written.linked;
        written.tally
    } else if request.tables_only {
        export(snapshot, keys, query, &mut io::sink(), &mut progress).await?
    } else {
        let mut file = zip.start(RECORDS)?;
        let tally = export(snapshot, keys, query, &mut file, &mut progress).await?;
        let checksum = archive::end(file)?;
        zip.files.insert(RECORDS.into(), checksum);
        if !query.namespaces.is_empty() {
            let cited = cited_by_links(snapshot, query).await?;
            linked = Linked::among(snapshot, query, &cited).await?;
        }
        tally
    };
    for (path, text) in linked.files() {
        zip.add(&path, text.as_bytes())?;
    }
    let mut contents = derive_contents(
        excerpt.as_mut().unwrap_or(snapshot),
        &description,
        &tally,
        &mut progress,
    )
    .await?;
    let paths = contents.files.paths();
    for (done, path) in (0..).zip(&paths) {
        progress("Packing", done, paths.len() as u64);
        zip.add(path, contents.files.read(path)?)?;
    }
    zip.add(CHECKPOINT, checkpoint.to_string().as_bytes())?;
    let json = serde_json::to_string_pretty(&description).or_failed(WRITING)? + "\n";
    zip.add(DESCRIPTION, json.as_bytes())?;
    for (path, text) in bagit::tag_files(&zip.files, &description) {
        zip.add(path, text.as_bytes())?;
    }
    let tag_manifest = zip.files[TAG_MANIFEST].hash;
    let signature = signer.sign(&bagit::signed_text(keys.origin(), tag_manifest));
    zip.add(SIGNATURE, signature.to_string().as_bytes())?;
    zip.finish()?;

    let issued = Issued {
        size: checkpoint.claim.size,
        tag_manifest,
        tables_only: request.tables_only,
        parameters: query,
        sample: &request.sample,
    };
    Ok(Made {
        checkpoint,
        record: Draft::ledger_wide(types::PACK, request.author.clone(), issued),
        row_counts: row_counts(&contents.row_counts()),
    })
}

/// Writes the records, and verifies them on the way, so that no tampering gets our signature.
async fn export(
    snapshot: &mut Snapshot,
    keys: &Keys,
    query: &Query,
    out: &mut impl Write,
    progress: &mut impl Progress,
) -> Result<RecordCounts> {
    let claims = Claims {
        newest: Some(snapshot.checkpoint.clone()),
        trusted: keys.public(),
        ..Claims::default()
    };
    let mut verifier = Verifier::new(claims);
    let mut tally = RecordCounts::default();
    let total = snapshot.size();
    let mut records = snapshot.records_after(0);
    while let Some(mut record) = records.try_next().await? {
        verifier.push(Ok(&record));
        let placement = Placement::of(&record.header, query);
        tally.add(&record, placement);
        if !placement.is_included() {
            (record.author, record.body) = (None, None);
        }
        writeln!(out, "{}", record.line()).or_failed(WRITING)?;
        if record.header.seq % 4096 == 0 {
            progress("Reading the records", record.header.seq, total);
        }
    }
    verifier.close();
    let verdict = verifier.finish();
    match verdict.faults.first() {
        None => Ok(tally),
        Some(fault) => Err(Error::Damaged(format!(
            "no pack is made of a damaged ledger: {fault}; run `askgot verify`"
        ))),
    }
}

/// The first timestamp of a checkpoint from after the period, and the newest. The others travel among the records.
async fn timestamps(snapshot: &mut Snapshot, query: &Query) -> Result<Vec<body::Timestamp>> {
    let only = HeaderFilter {
        types: Some(vec![types::TIMESTAMP.into()]),
        sources: Some(vec![String::new()]),
        ..HeaderFilter::default()
    };
    let (mut closing, mut newest) = (None, None);
    let mut records = snapshot.page(0, u64::MAX, only);
    while let Some(record) = records.try_next().await? {
        let Some(Ok(timestamp)) = record.read_body().map(|body| Timestamp::read(&body)) else {
            continue;
        };
        if closing.is_none() && query.to.is_some_and(|to| timestamp.time >= to) {
            closing = Some(timestamp);
        } else {
            newest = Some(timestamp);
        }
    }
    let size = |timestamp: &Option<Timestamp>| Some(timestamp.as_ref()?.checkpoint.claim.size);
    if size(&newest) <= size(&closing) {
        newest = None;
    }
    Ok(closing.iter().chain(&newest).map(Timestamp::body).collect())
}

/// Of each witness, the first cosignature from after the period, and the newest.
async fn cosignatures(snapshot: &mut Snapshot, query: &Query) -> Result<Vec<body::Cosignature>> {
    let (mut closing, mut newest) = (BTreeMap::new(), BTreeMap::new());
    let mut records = std::pin::pin!(snapshot.ledger_wide_of_type(types::COSIGNATURE));
    while let Some(record) = records.try_next().await? {
        let Some(body) = record.read_body::<body::Cosignature>() else {
            continue;
        };
        let Ok(cosigned) = body.checkpoint.parse::<SignedCheckpoint>() else {
            continue;
        };
        let witness = cosigned
            .note
            .signers()
            .last()
            .unwrap_or_default()
            .to_owned();
        let is_closing = query.to.is_some_and(|to| record.header.recorded_at >= to)
            && !closing.contains_key(&witness);
        if is_closing {
            newest.remove(&witness);
            closing.insert(witness, body);
        } else {
            newest.insert(witness, body);
        }
    }
    Ok(closing.into_values().chain(newest.into_values()).collect())
}
