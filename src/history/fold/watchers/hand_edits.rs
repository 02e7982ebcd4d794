//! `drift`: a person edits what a tool keeps as a repository declares it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::history::diff::{Edit, diff};
use crate::history::event::Request;
use crate::history::words::WORDS;
use crate::history::{Action, Change, Detail, Finding, FindingKind, Manager};

#[derive(Default, Clone, Serialize, Deserialize)]
pub struct HandEdits {
    manager: Option<Manager>,
    /// What was asked before the first of the edits that still stand.
    #[serde(with = "crate::history::exact::optional_content")]
    declared: Option<Arc<Value>>,
    /// The finding and the edits of each. A deletion has no edits, nor has a request of unknown content.
    standing: Vec<(usize, Vec<Edit>)>,
}

impl HandEdits {
    pub fn findings_mut(&mut self) -> impl Iterator<Item = &mut usize> {
        self.standing.iter_mut().map(|(index, _)| index)
    }

    /// `before` is what was asked until now. Marks a change that is a repair.
    pub fn hear(
        &mut self,
        request: &Request,
        change: &mut Change,
        before: Option<&Arc<Value>>,
        findings: &mut Vec<Finding>,
    ) {
        let named = request
            .managed
            .as_ref()
            .filter(|it| it.is_reconciled)
            .map(|it| it.by.clone());
        let manager = self.manager.clone().or(named.clone());
        let is_relabelled =
            change.action == Action::Create || change.edits.iter().flatten().any(Edit::is_metadata);
        if named.is_some() || is_relabelled && request.desired.is_some() {
            self.manager = named;
        }
        if change.noise {
            return;
        }
        let restores = self.is_restored_by(change);
        change.is_repair = restores && !request.is_by_hand && self.manager.is_some();
        self.end_overwritten(request, change, findings);
        let is_edit = change.action != Action::Create && !restores;
        let Some(manager) = manager.filter(|_| request.is_by_hand && is_edit) else {
            if self.standing.is_empty() {
                self.declared = None;
            }
            return;
        };
        if self.declared.is_none() {
            self.declared = before.cloned();
        }
        self.standing
            .push((findings.len(), change.edits.clone().unwrap_or_default()));
        let finding = Finding::new(
            FindingKind::Drift,
            &change.request,
            Detail::EditedByHand(manager, change.summary()),
        );
        findings.push(
            finding
                .during(change.request.when, None)
                .about(&change.author.name, &change.id),
        );
    }

    fn is_restored_by(&self, change: &Change) -> bool {
        let (Some(declared), Some(desired)) = (&self.declared, &change.desired) else {
            return false;
        };
        if change.action == Action::Create {
            let is_assigned =
                |edit: &Edit| edit.path.keys().any(|key| WORDS.assigned_fields.has(key));
            return diff(Some(declared), desired).iter().all(is_assigned);
        }
        change
            .edits
            .as_ref()
            .is_some_and(|edits| edits.iter().all(|it| it.is_in_place(declared)))
    }

    fn end_overwritten(&mut self, request: &Request, change: &Change, findings: &mut [Finding]) {
        self.standing.retain(|(index, edits)| {
            let stands = match &request.desired {
                _ if change.action != Action::Update => false,
                Some(desired) if !edits.is_empty() => {
                    edits.iter().any(|it| it.is_in_place(desired))
                }
                _ => request.is_by_hand,
            };
            if !stands {
                findings[*index].ended_at = Some(change.request.when);
            }
            stands
        });
    }
}
