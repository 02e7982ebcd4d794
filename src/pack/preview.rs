//! What a pack would hold, for someone to see before it is signed and recorded.

use super::Request;
use super::cautions::Weaknesses;
use super::sample::{SHEET_COLUMNS, Sampler};
use super::scope::RecordCounts;
use super::wording::describe;
use crate::Result;
use crate::record::types;
use crate::report::render::display::resource;
use crate::report::{self, Report};
use crate::store::Snapshot;

const TABLES: [(&str, Report); 3] = [
    ("change", Report::Changes),
    ("finding", Report::Findings),
    ("approval", Report::Approvals),
];

pub struct Preview {
    pub scope: Vec<(&'static str, String)>,
    /// What is counted, in the singular, and how many there are.
    pub counts: Vec<(&'static str, u64)>,
    pub cautions: Vec<String>,
    /// Each change that is drawn: its id, resource and summary.
    pub sample: Vec<[String; 3]>,
}

impl Preview {
    pub fn has_no_changes(&self) -> bool {
        self.counts[0].1 == 0
    }
}

/// It reads no content that the tables do not need, so it lacks the cautions on erased and withheld records.
pub async fn preview(snapshot: &mut Snapshot, request: &Request) -> Result<Preview> {
    request.check(snapshot).await?;
    let query = &request.query;
    let reports: Vec<Report> = TABLES
        .iter()
        .map(|it| it.1)
        .chain([Report::Coverage])
        .collect();
    let tables = report::build_all(snapshot, &reports, query, |_, _| {}).await?;
    let counts = TABLES
        .iter()
        .zip(&tables)
        .map(|((noun, _), table)| (*noun, table.count))
        .collect();
    let (mut weaknesses, mut sampler) = (
        Weaknesses::default(),
        Sampler::new(request.sample.as_ref(), query.by_release),
    );
    for (report, table) in reports.into_iter().zip(tables) {
        for row in table.rows {
            let row = row?;
            weaknesses.add(report, table.layout, &row);
            if report == Report::Changes {
                sampler.offer(&row);
            }
        }
    }
    let (description, reconciled) = (
        request.description(snapshot).await?,
        snapshot.ledger_wide(&[types::RECONCILIATION]).await?,
    );
    let mut cautions = Vec::from_iter(report::hints::expired(snapshot, query).await?);
    cautions.extend(weaknesses.cautions(
        &description,
        &RecordCounts::default(),
        snapshot.head.last_recorded_at,
        &reconciled,
    ));
    if request.is_compact {
        cautions.retain(|it| it != super::cautions::OTHER_SCOPES);
        cautions.push("This pack is compact. It leaves most records from before the period to an earlier pack.".into());
    }
    let drawn = |row: Vec<String>| {
        let cell = |name: &str| {
            SHEET_COLUMNS
                .iter()
                .position(|it| it.name == name)
                .map_or("", |place| &row[place])
        };
        [
            cell("change_id").into(),
            resource(
                cell("source"),
                cell("kind"),
                cell("namespace"),
                cell("name"),
            ),
            cell("summary").into(),
        ]
    };
    Ok(Preview {
        scope: describe(query),
        counts,
        cautions,
        sample: sampler.sheet_rows().map(drawn).collect(),
    })
}
