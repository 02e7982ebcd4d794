//! Ties a finished change to its release, to the commits that made it, and to their reviews.
//!
//! ```text
//! change ──its manager, its time──▶ release ──revisions──▶ commits ──the fields edited──▶ commit ─▶ pull request
//!    └───────────────────────the commit that it names─────────────────────────────────────┘           └─▶ reviews
//! ```
//!
//! [`Links`] holds only the records that a question needs. Each is filed under keys, which the caller looks up.
//! A step that the evidence does not settle ends the link there.

mod commits;
mod marks;
mod merges;
mod pull;
mod releases;
mod touches;
mod unreleased;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use self::commits::KnownCommit;
pub use self::commits::MAX_RELEASE_COMMITS;
use self::marks::Marks;
pub use self::marks::{Delivered, Mark, MarkPattern, telling_marks};
use self::pull::Pull;

use super::{Change, Evidence, Interpreter, Link, LinkNote, Manager, Subject};
use crate::policy::Policy;
use crate::record::repository::{self, MIN_HASH_DIGITS};
use crate::record::{Record, Span, Time, types};

const DAY: Span = Span::seconds(24 * 3600);

#[derive(Default)]
pub struct Links {
    /// The keys that have been looked up.
    pub looked_up: HashSet<String>,
    /// The records that some link rests on.
    cited: BTreeSet<u64>,
    known: HashSet<u64>,
    /// By source and manager.
    marks: BTreeMap<(String, Manager), Marks>,
    commits: BTreeMap<String, KnownCommit>,
    /// By address.
    pulls: HashMap<String, Pull>,
    /// The addresses of the pull requests that name a commit.
    pulls_by_commit: BTreeMap<String, BTreeSet<String>>,
}

fn day_key(time: Time) -> String {
    format!("releases on {}", time.utc().date_naive())
}

fn pull_key(url: &str) -> String {
    format!("pull {}", url.to_lowercase())
}

impl Links {
    pub const ALL_RELEASES: &str = "releases";

    pub fn commit_key(hash: &str) -> String {
        format!("commit {}", hash.get(..MIN_HASH_DIGITS).unwrap_or(hash))
    }

    /// What a record that tells of a release is filed under.
    pub fn keys_of_mark(record: &Record) -> [String; 2] {
        [
            day_key(Evidence::of(record).when),
            Links::ALL_RELEASES.into(),
        ]
    }

    /// What a commit, a pull request or a review is filed under.
    pub fn keys_of(record: &Record) -> Vec<String> {
        let keys = match record.header.record_type.as_str() {
            types::COMMIT => record
                .read_body()
                .map(|it: repository::Commit| vec![Links::commit_key(&it.commit)]),
            types::REVIEW => record
                .read_body()
                .map(|it: repository::Review| vec![pull_key(&it.url)]),
            types::PULL_REQUEST => record.read_body().map(|it: repository::PullRequest| {
                let hashes = [&it.head, &it.merge_commit]
                    .into_iter()
                    .filter(|it| !it.is_empty());
                hashes
                    .map(|it| Links::commit_key(it))
                    .chain([pull_key(&it.url)])
                    .collect()
            }),
            _ => None,
        };
        keys.unwrap_or_default()
    }

    /// The keys to look up first for a change. `delivery_of` then says which commits it needs.
    pub fn keys_about(change: &Change) -> Vec<String> {
        let mut keys = Vec::new();
        if change.managed.is_some() {
            let when = change.request.when;
            keys.extend([when - DAY, when, when + DAY].map(day_key));
        }
        keys.extend(asserted_commit(change).map(|it| Links::commit_key(&it)));
        keys
    }

    /// The records that the links so far rest on. A mark that only repeats another is left out.
    pub fn cited(&self) -> BTreeSet<u64> {
        let telling = BTreeSet::from_iter(self.telling_records());
        let marks = self
            .marks
            .values()
            .flat_map(Marks::all)
            .map(|it| it.evidence.seq);
        let repeats: BTreeSet<u64> = marks.filter(|it| !telling.contains(it)).collect();
        &self.cited - &repeats
    }

    pub fn has(&self, seq: u64) -> bool {
        self.known.contains(&seq)
    }

    /// Gives the keys of what the record leads to.
    pub fn add<'s>(
        &mut self,
        record: &Record,
        sources: impl Iterator<Item = &'s dyn Interpreter>,
    ) -> Vec<String> {
        if !self.known.insert(record.header.seq) {
            return Vec::new();
        }
        if !record.header.resource.source.is_empty() {
            for mark in sources.flat_map(|it| marks::of_record(it, record)) {
                let key = (record.header.resource.source.clone(), mark.manager.clone());
                self.marks.entry(key).or_default().add(record, mark);
            }
            return Vec::new();
        }
        self.cited.insert(record.header.seq);
        if record.is(types::COMMIT) {
            self.add_commit(record)
        } else {
            self.add_to_pull(record)
        }
    }

    pub(super) fn link(&self, policy: &Policy, subject: &Subject, change: &Change) -> Link {
        let mut link = Link::default();
        if change.is_repair {
            link.basis.push(LinkNote::Repair);
            return link;
        }
        let release = self.release_of(subject, change);
        if let Some((release, note)) = &release {
            link.release = Some(release.name());
            link.basis.push(note.clone());
        }
        match (&release, asserted_commit(change)) {
            (Some((release, _)), _) if !release.delivered().is_empty() => {
                self.link_commits(policy, release.delivered(), subject, change, &mut link);
            }
            (_, Some(hash)) => match change.author.workload.as_ref().map(|it| &it.commit) {
                Some(signed)
                    if !signed.is_empty() && !signed.to_ascii_lowercase().starts_with(&hash) =>
                {
                    link.basis
                        .push(LinkNote::NotTheSignedCommit(signed.clone()));
                }
                _ => self.link_asserted(policy, &hash, &mut link),
            },
            (None, _) if change.managed.as_ref().is_some_and(|it| it.is_reconciled) => {
                link.basis.push(LinkNote::NoReleaseOnRecord);
            }
            _ => {}
        }
        link
    }
}

fn asserted_commit(change: &Change) -> Option<String> {
    let hash = change.justification.commit.trim().to_ascii_lowercase();
    (!change.noise && repository::is_hash_prefix(&hash)).then_some(hash)
}
