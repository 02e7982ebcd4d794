//! Draws changes reproducibly, and gives each a printable page.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use askama::Template;

use super::Progress;
use super::archive::WRITING;
use super::cautions;
use super::description::Sample;
use super::sample_page::{Approval, Observations, Page, change_cell, proofs};
use super::staging::Staging;
use crate::Result;
use crate::error::Explain;
use crate::external_sort::Row;
use crate::record::Hash;
use crate::report::{self, Column, ColumnType, Query, Report, changes, history};
use crate::store::Snapshot;

pub const FOLDER: &str = "data/sample/";
/// The sheet has all the changes of a release that is drawn. So many of them get a page.
const PAGES_OF_RELEASE: usize = 15;

/// The sheet's own column, and then those that it takes from `changes`.
pub static SHEET_COLUMNS: LazyLock<Vec<Column>> = LazyLock::new(|| {
    let names = "change_id source kind namespace name summary author on_behalf_of ticket commit requested_at \
        approved_by approved_at emergency took_effect_at outcome test_approved test_independent test_in_time \
        test_outside_freeze test_tested authorisation_detail stages notes pull_request release";
    let indices = names.split(' ').map(|name| {
        changes::LAYOUT
            .index(name)
            .expect("`changes` has the column")
    });
    let place = Column::new(
        "sample",
        ColumnType::Integer,
        "The place of the change, or of its release, in the draw; and the number of its page.",
    );
    let columns = indices.map(|index| changes::LAYOUT.columns[index]);
    std::iter::once(place).chain(columns).collect()
});

/// Is offered every row of the changes, and keeps the rows of the lowest rank.
pub struct Sampler<'a> {
    sample: Option<&'a Sample>,
    by_release: bool,
    lowest: BTreeMap<Hash, Vec<Row>>,
}

/// A line of the cover.
pub struct Sampled {
    pub path: String,
    pub change_id: String,
    pub resource: String,
    pub outcome: String,
}

impl<'a> Sampler<'a> {
    pub fn new(sample: Option<&'a Sample>, by_release: bool) -> Sampler<'a> {
        Sampler {
            sample,
            by_release,
            lowest: BTreeMap::new(),
        }
    }

    /// The rank leaves the checkpoint out, so that adding records cannot steer the draw.
    pub fn offer(&mut self, change: &Row) {
        let Some(Sample { size, seed }) = self.sample else {
            return;
        };
        let id = match change_cell(change, "release") {
            release if self.by_release && !release.is_empty() => release,
            _ => change_cell(change, "change_id"),
        };
        let rank = Hash::of(&[seed.as_bytes(), b"\n", id.as_bytes()]);
        self.lowest.entry(rank).or_default().push(change.clone());
        if self.lowest.len() > *size {
            self.lowest.pop_last();
        }
    }

    /// Up to so many changes of each draw, with its place and rank.
    fn drawn(&self, limit: usize) -> impl Iterator<Item = (usize, &Hash, &Row)> {
        (1..)
            .zip(&self.lowest)
            .flat_map(move |(place, (rank, changes))| {
                changes.iter().take(limit).map(move |it| (place, rank, it))
            })
    }

    pub fn sheet_rows(&self) -> impl Iterator<Item = Row> {
        self.drawn(usize::MAX).map(|(place, _, change)| {
            let cells = SHEET_COLUMNS[1..]
                .iter()
                .map(|it| change_cell(change, it.name).to_owned());
            std::iter::once(place.to_string()).chain(cells).collect()
        })
    }

    pub async fn pages(
        &self,
        snapshot: &mut Snapshot,
        query: &Query,
        files: &mut Staging,
        progress: &mut impl Progress,
    ) -> Result<Vec<Sampled>> {
        let sample = match self.sample {
            Some(sample) if !self.lowest.is_empty() => sample,
            _ => return Ok(Vec::new()),
        };
        let observations = self.observations(snapshot, query, progress).await?;
        let checkpoint = snapshot.checkpoint.clone();
        let mut lines = Vec::new();
        for ((place, rank, change), observations) in self.drawn(PAGES_OF_RELEASE).zip(observations)
        {
            let decisions: Vec<u64> = change_cell(change, "approval_seqs")
                .split(' ')
                .flat_map(str::parse)
                .collect();
            let decisions = snapshot.by_seq(&decisions).await?;
            let page = Page {
                place: format!("{place} of {}", self.lowest.len()),
                seed: &sample.seed,
                rank: rank.prefix(),
                change,
                cautions: cautions::of_query(query),
                approvals: decisions.iter().map(Approval::of).collect(),
                observations,
                proofs: proofs(snapshot, change).await?,
                checkpoint: &checkpoint,
            };
            let (change_id, outcome) = (page.get("change_id"), page.get("outcome"));
            let path = format!("{FOLDER}{place:04}-{change_id}.html");
            files.put(&path, page.render().or_failed(WRITING)?.as_bytes())?;
            lines.push(Sampled {
                path,
                change_id,
                resource: page.resource(),
                outcome,
            });
        }
        Ok(lines)
    }

    /// A change's observations count whoever made them and whenever, so period and filters are lifted.
    async fn observations(
        &self,
        snapshot: &mut Snapshot,
        query: &Query,
        progress: &mut impl Progress,
    ) -> Result<Vec<Observations>> {
        let cells = |column| {
            self.drawn(PAGES_OF_RELEASE)
                .map(move |(.., it)| change_cell(it, column))
        };
        let distinct =
            |column| Vec::from_iter(BTreeSet::from_iter(cells(column).map(String::from)));
        let query = Query {
            sources: distinct("source"),
            namespaces: distinct("namespace"),
            names: distinct("name"),
            from: None,
            to: None,
            authors: Vec::new(),
            outcomes: Vec::new(),
            changes: Vec::new(),
            tickets: Vec::new(),
            authorisations: Vec::new(),
            findings: Vec::new(),
            releases: Vec::new(),
            commits: Vec::new(),
            all: true,
            ..query.clone()
        };
        let sampling = |done, all| progress("Sampling", done, all);
        let table = report::build(snapshot, Report::History, &query, sampling).await?;
        let wanted: Vec<_> = cells("change_id").zip(cells("status_seq")).collect();
        let mut found: Vec<_> = wanted.iter().map(|_| Observations::default()).collect();
        for row in table.rows {
            let row = row?;
            let cell = |column| history::LAYOUT.cell(&row, column);
            if cell("type") != history::STATUS {
                continue;
            }
            let (change_id, seq) = (cell("change_id"), cell("seq"));
            for (observations, &(wanted_id, deciding_seq)) in found.iter_mut().zip(&wanted) {
                if change_id == wanted_id || seq == deciding_seq {
                    observations.push(&row, seq == deciding_seq);
                }
            }
        }
        Ok(found)
    }
}
