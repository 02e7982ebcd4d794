//! What every reader is told, and what it gives back.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::Result;
use crate::record::{DateOrder, Delivery, Draft, Entry, Time, types};

/// Who hands the input over, and what holds for records that do not say.
#[derive(Debug, Clone)]
pub struct Sender {
    pub source: String,
    pub author: Option<String>,
    pub delivery: Delivery,
    /// False for a token that writes only as itself.
    pub may_state_authors: bool,
}

impl Sender {
    /// A token writes as itself until `may_state_authors` is set.
    pub fn new(delivery: Delivery) -> Sender {
        let may_state_authors = matches!(delivery, Delivery::Local { .. });
        Sender {
            source: "default".into(),
            author: None,
            delivery,
            may_state_authors,
        }
    }

    /// A record by the sender itself that names no resource, such as a gap.
    pub fn draft(
        &self,
        record_type: &'static str,
        at: Option<Time>,
        body: impl Serialize,
    ) -> Draft {
        let mut draft = Draft::ledger_wide(record_type, self.delivery.as_author(), body);
        draft.at = at;
        draft
    }

    /// Says that the source was heard. `run` names the collector's run, and is empty for a feed.
    pub fn heartbeat(&self, at: Time, run: String) -> Draft {
        let mut draft = self.draft(types::HEARTBEAT, Some(at), serde_json::Map::new());
        draft.resource.source.clone_from(&self.source);
        draft.resource.uid = run;
        draft
    }
}

/// The fields by which an export says which cluster it is of, each with its value.
pub type ClusterNames = BTreeSet<(&'static str, String)>;

#[derive(Debug, Default)]
pub struct Found {
    pub drafts: Vec<Draft>,
    /// How many events were skipped, by reason.
    pub skipped: BTreeMap<&'static str, u64>,
    /// How many of the skipped were other programs' lines, and so not understood at all.
    pub other_logs: u64,
    /// A cause for each event that could not be read. None quotes the input.
    pub unreadable: Vec<String>,
    /// What whoever imports should know.
    pub remarks: Vec<String>,
    /// The times of the first and last event, recorded or skipped.
    pub heard: Option<(Time, Time)>,
    pub cluster_names: ClusterNames,
    /// The orders in which dates were read that fit only one.
    pub date_orders: BTreeSet<DateOrder>,
}

impl Found {
    pub fn skip(&mut self, reason: &'static str) {
        *self.skipped.entry(reason).or_default() += 1;
    }

    /// Takes the drafts. A draft that cannot be sealed counts as unreadable.
    pub fn seal(&mut self, seal: impl Fn(Draft) -> Result<Entry>) -> Vec<Entry> {
        let mut entries = Vec::with_capacity(self.drafts.len());
        for draft in std::mem::take(&mut self.drafts) {
            match seal(draft) {
                Ok(entry) => entries.push(entry),
                Err(error) => self.unreadable.push(error.to_string()),
            }
        }
        entries
    }

    pub fn hear(&mut self, at: Time) {
        let (from, until) = self.heard.unwrap_or((at, at));
        self.heard = Some((from.min(at), until.max(at)));
    }
}
