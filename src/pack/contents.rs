//! Every file that follows from a pack's description and records. No clock is read.
//!
//! Whatever changes a byte of these files for the same rows needs a new `LAYOUT_VERSION`.

use std::collections::BTreeSet;

use askama::Template;

use super::archive::WRITING;
use super::cautions::{Weaknesses, bearing_on};
use super::cover::{Cover, RowCounts};
use super::description::Description;
use super::sample::{SHEET_COLUMNS, Sampler};
use super::scope::RecordCounts;
use super::staging::Staging;
use super::tables::{MAX_UPLOAD_BYTES, TableWriter, WrittenTable};
use super::wording::describe;
use super::{CAUTIONS, Progress, stand_in};
use crate::error::Explain;
use crate::policy::Policies;
use crate::record::{Record, Time, types};
use crate::report::render::xlsx::{DICTIONARY, dictionary_row};
use crate::report::{self, Query, Report, Table};
use crate::store::Snapshot;
use crate::verdicts::Purpose;
use crate::{Error, Result};

pub struct Contents {
    pub tables: Vec<WrittenTable>,
    pub files: Staging,
    pub cautions: Vec<String>,
}

impl Contents {
    /// Each table's name and number of rows.
    pub fn row_counts(&self) -> Vec<(&'static str, u64)> {
        self.tables.iter().map(|it| (it.name, it.rows)).collect()
    }
}

/// The tables of a pack, in order: the name of each, and the report that gives it.
const TABLES: [(&str, Report); 7] = [
    ("changes", Report::Changes),
    ("history", Report::History),
    ("findings", Report::Findings),
    ("approvals", Report::Approvals),
    ("coverage", Report::Coverage),
    ("state-at-start", Report::State),
    ("state-at-end", Report::State),
];

pub async fn derive_contents(
    snapshot: &mut Snapshot,
    description: &Description,
    tally: &RecordCounts,
    progress: &mut impl Progress,
) -> Result<Contents> {
    let query = &Query {
        purpose: if description.compact.is_some() {
            Purpose::CompactPack
        } else {
            Purpose::Pack
        },
        ..description.parameters.clone()
    };
    let judged = judge(snapshot, query, progress).await?;
    let total = judged.iter().map(|table| table.count).sum();
    let checkpoint = snapshot.checkpoint.clone();
    let mut about = describe(query);
    about.push(report::ledger_line(
        &checkpoint.claim.origin,
        snapshot.size(),
    ));
    let mut tables = TableWriter::new(about, MAX_UPLOAD_BYTES)?;
    let mut sampler = Sampler::new(description.sample.as_ref(), query.by_release);
    let mut counts = RowCounts::default();
    let mut weaknesses = Weaknesses::default();
    let mut written = Vec::new();
    let mut done = 0;
    for ((name, report), table) in TABLES.into_iter().zip(judged) {
        let rows = table.rows.inspect(|row| {
            done += 1;
            if done % 1024 == 0 {
                progress("Writing the tables", done, total);
            }
            let Ok(row) = row else { return };
            counts.add(report, table.layout, row);
            weaknesses.add(report, table.layout, row);
            if report == Report::Changes {
                sampler.offer(row);
            }
        });
        written.push(tables.write(name, table.layout.columns, rows)?);
    }
    if description.sample.is_some() {
        written.push(tables.write("sample", &SHEET_COLUMNS, sampler.sheet_rows().map(Ok))?);
    }
    let mut dictionary = Vec::new();
    for table in &written {
        for column in table.columns {
            dictionary.push(Ok(dictionary_row(table.name, column)
                .map(String::from)
                .into()));
        }
    }
    written.push(tables.write("dictionary", DICTIONARY, dictionary.into_iter())?);
    let (mut files, books) = tables.finish()?;

    let timestamps = description.read_timestamps().map_err(Error::Damaged)?;
    for timestamp in &timestamps {
        let stem = format!("data/timestamps/{}", timestamp.checkpoint.claim.size);
        let stamped = timestamp.checkpoint.to_string();
        files.put(&format!("{stem}.checkpoint"), stamped.as_bytes())?;
        files.put(&format!("{stem}.tsr"), timestamp.response.as_slice())?;
    }
    let sampled = sampler.pages(snapshot, query, &mut files, progress).await?;
    let reconciled = snapshot.ledger_wide(&[types::RECONCILIATION]).await?;
    let last_recorded_at = snapshot.head.last_recorded_at;
    let mut cautions = Vec::from_iter(report::hints::expired(snapshot, query).await?);
    cautions.extend(weaknesses.cautions(description, tally, last_recorded_at, &reconciled));
    let lines: String = cautions.iter().flat_map(|it| [it, "\n"]).collect();
    files.put(CAUTIONS, lines.as_bytes())?;
    let control = shown_on_cover(snapshot, description).await?;
    let policies = Policies::from_records(&control).map_err(Error::Failed)?;
    let cover = Cover {
        cautions: &cautions,
        reconciled: bearing_on(query, &reconciled),
        policy: policies.newest(),
        description,
        query,
        tally,
        tables: &written,
        books,
        counts,
        sampled,
        timestamps,
        checkpoint: &checkpoint,
        last_recorded_at,
        control,
    };
    let cover = cover.render().or_failed(WRITING)?;
    files.put("data/cover.html", cover.as_bytes())?;
    Ok(Contents {
        tables: written,
        files,
        cautions,
    })
}

/// The records that govern the ledger. A pack of tables only may be for a reader who must see no other scope.
async fn shown_on_cover(snapshot: &mut Snapshot, description: &Description) -> Result<Vec<Record>> {
    let mut records = snapshot.control_records().await?;
    records.retain(|it| !it.is(types::ERASURE));
    records.extend(snapshot.erasures().await?);
    records.extend(snapshot.ledger_wide(&[types::EXPIRY]).await?);
    for record in records.iter_mut().filter(|_| description.tables_only) {
        if let Some(body) = stand_in::body_for(record, &description.parameters, &BTreeSet::new())? {
            stand_in::put(record, body);
        }
    }
    Ok(records)
}

/// A table for each of `TABLES`.
async fn judge(
    snapshot: &mut Snapshot,
    query: &Query,
    progress: &mut impl Progress,
) -> Result<Vec<Table>> {
    let mut reports = TABLES.map(|(_, report)| report).to_vec();
    reports.retain(|report| *report != Report::State);
    // With no end to the period, the last state comes from the same pass as the other tables.
    if query.to.is_none() {
        reports.push(Report::State);
    }
    let judging = |done, all| progress("Judging", done, all);
    let mut tables = report::build_all(snapshot, &reports, query, judging).await?;
    let mut state_before = async |stage: &'static str, time: Time| {
        let query = report::just_before(time, query, snapshot);
        let judging = |done, all| progress(stage, done, all);
        report::build(snapshot, Report::State, &query, judging).await
    };
    if let Some(to) = query.to {
        tables.push(state_before("Judging the period's end", to).await?);
    }
    let from = query.from.unwrap_or(Time::MIN);
    let start = state_before("Judging the period's start", from).await?;
    tables.insert(tables.len() - 1, start);
    Ok(tables)
}
