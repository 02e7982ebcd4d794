//! The printable page of one sampled change.

use askama::Template;

use crate::Result;
use crate::chain::SignedCheckpoint;
use crate::external_sort::Row;
use crate::record::repository::Review;
use crate::record::{Bytes, Hash, Record, Time, body, types};
use crate::report::render::display::qualified_name;
use crate::report::{changes, history};
use crate::store::Snapshot;
use crate::text::{printable, shortened};

/// A page shows the first so many rows of observations, those that decided the outcome, and the last so many.
const END_OBSERVATIONS: usize = 4;
const MAX_VALUE_CHARACTERS: usize = 200;
const OBSERVATION_COLUMNS: [&str; 8] = [
    "seq",
    "at",
    "author",
    "field",
    "requested",
    "observed",
    "state",
    "remark",
];

/// A cell of a row of the report `changes`.
pub fn change_cell<'a>(row: &'a Row, column: &str) -> &'a str {
    changes::LAYOUT.cell(row, column)
}

struct Observation {
    /// How many rows just before this one are not shown.
    left_out: u64,
    cells: [String; 8],
    stays: bool,
}

#[derive(Default)]
pub struct Observations(Vec<Observation>);

impl Observations {
    pub fn push(&mut self, row: &Row, decided: bool) {
        let cells = OBSERVATION_COLUMNS.map(|column| {
            let cell = history::LAYOUT.cell(row, column);
            readable(&shortened(cell, MAX_VALUE_CHARACTERS))
        });
        let shown = &mut self.0;
        shown.push(Observation {
            left_out: 0,
            cells,
            stays: decided || shown.len() < END_OBSERVATIONS,
        });
        if let Some(place) = shown.len().checked_sub(END_OBSERVATIONS + 1)
            && !shown[place].stays
        {
            shown[place].left_out += shown.remove(place).left_out + 1;
        }
    }
}

fn readable(cell: &str) -> String {
    Time::from_stored(cell).map_or_else(|| printable(cell).into(), |time| time.plain())
}

pub struct Approval {
    seq: u64,
    at: String,
    by: String,
    decision: String,
}

impl Approval {
    pub fn of(record: &Record) -> Approval {
        Approval {
            seq: record.header.seq,
            at: format!(
                "{} (recorded {})",
                record.header.at.plain(),
                record.header.recorded_at.plain()
            ),
            by: record.read_author().map_or("(erased)".into(), |it| {
                format!("{} ({})", it.name, it.attribution.word())
            }),
            decision: decision(record).unwrap_or("(erased)".into()),
        }
    }
}

fn decision(record: &Record) -> Option<String> {
    if !record.is(types::REVIEW) {
        return Some(record.read_body::<body::Remark>()?.decision);
    }
    let Review { verdict, url, .. } = record.read_body()?;
    Some(format!(
        "{} in {url}",
        format!("{verdict:?}").to_lowercase()
    ))
}

/// A record's inclusion proof.
pub struct Proof {
    role: &'static str,
    seq: u64,
    hash: Hash,
    path: Vec<Hash>,
}

pub async fn proofs(snapshot: &mut Snapshot, change: &Row) -> Result<Vec<Proof>> {
    let mut proofs = Vec::new();
    for (role, column) in [
        ("The request", "spec_seq"),
        ("The deciding status", "status_seq"),
    ] {
        if let Ok(seq) = change_cell(change, column).parse() {
            let (hash, path) = snapshot.inclusion_proof(seq).await?;
            proofs.push(Proof {
                role,
                seq,
                hash,
                path,
            });
        }
    }
    Ok(proofs)
}

#[derive(Template)]
#[template(path = "pack/sample.html")]
pub struct Page<'a> {
    pub place: String,
    pub seed: &'a str,
    /// The first digits of the change's rank.
    pub rank: Bytes<8>,
    pub change: &'a Row,
    pub cautions: Vec<String>,
    pub approvals: Vec<Approval>,
    pub observations: Observations,
    pub proofs: Vec<Proof>,
    pub checkpoint: &'a SignedCheckpoint,
}

impl Page<'_> {
    pub fn get(&self, column: &str) -> String {
        readable(change_cell(self.change, column))
    }

    pub fn resource(&self) -> String {
        let name = qualified_name(&self.get("namespace"), &self.get("name"));
        format!("{} {name}", self.get("kind"))
    }

    /// The label and value of each of `columns` (names with spaces between) that has a value.
    fn facts(&self, columns: &str) -> Vec<(String, String)> {
        let facts = columns
            .split(' ')
            .map(|column| (column.replace('_', " "), self.get(column)));
        facts
            .filter(|(_, value)| !["", "false"].contains(&value.as_str()))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_deciding_observation_is_shown_among_many() {
        let mut observations = Observations::default();
        for seq in 1..=100 {
            observations.push(&vec![seq.to_string()], seq == 50);
        }
        let shown: Vec<String> = observations
            .0
            .iter()
            .map(|it| format!("{}+{}", it.left_out, it.cells[0]))
            .collect();
        assert_eq!(
            shown,
            [
                "0+1", "0+2", "0+3", "0+4", "45+50", "46+97", "0+98", "0+99", "0+100"
            ]
        );
    }
}
