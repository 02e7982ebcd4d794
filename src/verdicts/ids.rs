//! Whether the change or finding that a note or an approval names exists.

use std::collections::HashSet;

use super::{Consumer, Needs, Query, judge};
use crate::Result;
use crate::history::{History, ledger_wide_erasures, ledger_wide_findings};
use crate::record::body::Remark;
use crate::store::Snapshot;

pub struct KnownIds {
    scope: Query,
    /// A finding's id does not tell its resource, so the whole scope is judged, once.
    findings: Option<HashSet<String>>,
}

#[derive(Default)]
struct Ids(HashSet<String>);

impl Consumer for Ids {
    fn needs(&self) -> Needs {
        Needs {
            troubles: true,
            ..Needs::default()
        }
    }

    fn take(&mut self, history: &History) -> Result<()> {
        for change in &history.changes {
            self.0.extend(change.ids().cloned());
        }
        let findings = history.findings.iter();
        self.0
            .extend(findings.flat_map(|it| it.ids(&history.subject)));
        Ok(())
    }
}

pub fn unknown_id_warning(field: &str) -> String {
    format!("there is no such {field}, so this record shows nowhere unless one with that id comes")
}

impl KnownIds {
    pub fn within(scope: Query) -> KnownIds {
        KnownIds {
            scope,
            findings: None,
        }
    }

    /// The field of the remark, `change` or `finding`, that names nothing in the scope.
    pub async fn unknown_in(
        &mut self,
        snapshot: &mut Snapshot,
        remark: &Remark,
    ) -> Result<Option<&'static str>> {
        if !remark.change.is_empty() {
            let query = Query {
                changes: vec![remark.change.clone()],
                ..self.scope.clone()
            };
            let (Ids(ids), _) = judge(snapshot, &query, Ids::default(), |_, _| {}).await?;
            if !ids.contains(&remark.change) {
                return Ok(Some("change"));
            }
        }
        if remark.finding.is_empty() {
            return Ok(None);
        }
        if self.findings.is_none() {
            self.findings = Some(self.finding_ids(snapshot).await?);
        }
        let is_known = self
            .findings
            .iter()
            .any(|ids| ids.contains(&remark.finding));
        Ok((!is_known).then_some("finding"))
    }

    async fn finding_ids(&self, snapshot: &mut Snapshot) -> Result<HashSet<String>> {
        let (Ids(mut ids), context) =
            judge(snapshot, &self.scope, Ids::default(), |_, _| {}).await?;
        let mut others = ledger_wide_findings(&context);
        others.extend(ledger_wide_erasures(&context).map(|it| (Default::default(), it)));
        others.retain(|(subject, _)| self.scope.admits(subject));
        ids.extend(others.iter().map(|(subject, it)| it.id(subject)));
        Ok(ids)
    }
}
