//! Finds, among the commits that a release brought, those that made one change.

use std::collections::BTreeSet;

use super::Links;
use super::marks::Delivered;
use super::touches::{Fit, Wanted};
use crate::history::{Action, Change, Evidence, Link, LinkNote, Subject};
use crate::policy::Policy;
use crate::record::Record;
use crate::record::repository::{Commit, Touch};

/// How far back a release is followed along its branch.
pub const MAX_RELEASE_COMMITS: usize = 1000;

pub struct KnownCommit {
    pub(super) evidence: Evidence,
    /// `None` once erased.
    pub(super) author: Option<String>,
    pub(super) body: Commit,
}

/// The commits on the branch itself that a release brought, newest first.
pub(super) struct Line<'a> {
    pub commits: Vec<&'a KnownCommit>,
    /// Whether they reach back to the release before, or to the first commit.
    pub is_whole: bool,
}

impl KnownCommit {
    /// The best fit of the touches that count. A commit of unknown content may explain anything.
    fn fit(&self, wanted: Wanted, counts: impl Fn(&Touch) -> bool) -> Fit {
        let Some(touches) = &self.body.touches else {
            return Fit::Possible;
        };
        let fits = touches
            .iter()
            .filter(|it| counts(it))
            .map(|it| wanted.fit(it));
        fits.max().unwrap_or(Fit::No)
    }

    pub(super) fn is_built_by(&self, delivered: &Delivered) -> bool {
        let touches = self.body.touches.as_ref();
        touches.is_none_or(|all| all.iter().any(|it| delivered.builds(it)))
    }
}

/// What has to be explained of a change: each edit, and for a creation or a deletion the act itself.
fn all_wanted<'a>(subject: &'a Subject, change: &'a Change) -> Vec<Wanted<'a>> {
    let mut edits: Vec<_> = change.edits.iter().flatten().map(Some).collect();
    if edits.is_empty() || change.action != Action::Update {
        edits.push(None);
    }
    let wanted = |edit| Wanted {
        subject,
        action: change.action,
        edit,
    };
    edits.into_iter().map(wanted).collect()
}

impl Links {
    pub(super) fn add_commit(&mut self, record: &Record) -> Vec<String> {
        let Some(body) = record.read_body::<Commit>() else {
            return Vec::new();
        };
        let keys = body
            .merges
            .iter()
            .flatten()
            .map(|it| Links::commit_key(it))
            .collect();
        let commit = KnownCommit {
            evidence: Evidence::of(record),
            author: record.read_author().map(|it| it.name),
            body,
        };
        // A shallow clone knows less of a commit than a whole one.
        let rank = |it: &KnownCommit| {
            (
                it.body.touches.is_some(),
                it.body.merges.is_some(),
                it.evidence.id,
            )
        };
        if self
            .commits
            .get(&commit.body.commit)
            .is_none_or(|known| rank(known) < rank(&commit))
        {
            self.commits.insert(commit.body.commit.clone(), commit);
        }
        keys
    }

    pub fn first_parent(&self, hash: &str) -> Option<String> {
        self.commits.get(hash)?.body.parents.first().cloned()
    }

    pub(super) fn line(&self, delivered: &Delivered) -> Line<'_> {
        let mut commits: Vec<&KnownCommit> = Vec::new();
        let mut next = Some(&delivered.commit);
        while let Some(hash) = next.filter(|it| **it != delivered.since) {
            let Some(commit) = self
                .commits
                .get(hash)
                .filter(|_| commits.len() < MAX_RELEASE_COMMITS)
            else {
                return Line {
                    commits,
                    is_whole: false,
                };
            };
            commits.push(commit);
            // After a merge of the branch into a developer's copy, the last release is on the merged side.
            if commit
                .body
                .merges
                .iter()
                .flatten()
                .any(|it| *it == delivered.since)
            {
                return Line {
                    commits,
                    is_whole: false,
                };
            }
            next = commit.body.parents.first();
        }
        Line {
            commits,
            is_whole: next.is_some() || delivered.since.is_empty(),
        }
    }

    pub(super) fn link_commits(
        &self,
        policy: &Policy,
        delivered: &[Delivered],
        subject: &Subject,
        change: &Change,
        link: &mut Link,
    ) {
        let lines: Vec<Line> = delivered.iter().map(|it| self.line(it)).collect();
        if let Some(place) = lines.iter().position(|it| !it.is_whole) {
            return link.basis.push(LinkNote::CommitsNotOnRecord(
                delivered[place].commit.clone(),
            ));
        }
        // A place is that of a repository, and of a commit in its line.
        let (mut exact, mut possible) = (BTreeSet::new(), BTreeSet::new());
        let all_wanted = all_wanted(subject, change);
        for wanted in &all_wanted {
            let mut fits = Vec::new();
            for (repository, line) in lines.iter().enumerate() {
                let builds = |touch: &Touch| delivered[repository].builds(touch);
                let of_line = line.commits.iter().enumerate();
                fits.extend(
                    of_line
                        .map(|(index, commit)| ((repository, index), commit.fit(*wanted, builds))),
                );
            }
            match fits.iter().find(|(_, fit)| *fit == Fit::Exact) {
                Some((place, _)) => drop(exact.insert(*place)),
                // Most fields of a new object are defaults, which nobody wrote.
                None if change.action == Action::Create && wanted.edit.is_some() => {}
                None => possible.extend(
                    fits.iter()
                        .filter(|(_, fit)| *fit == Fit::Possible)
                        .map(|(place, _)| *place),
                ),
            }
        }
        let (chosen, note) = match (exact.len(), possible.len()) {
            (0, 0) => return link.basis.push(LinkNote::NoCommitEditsIt),
            (0, 1) => (possible, LinkNote::CommitByElimination),
            (1.., _) if possible.is_subset(&exact) => (exact, LinkNote::CommitByFields),
            _ => return link.basis.push(LinkNote::SeveralCommits),
        };
        link.basis.push(note);
        for (repository, index) in chosen.into_iter().rev() {
            let line = &lines[repository].commits;
            let makers = self.makers(line[index], &delivered[repository], &all_wanted);
            self.contribute(policy, line, index, &makers, link);
        }
    }

    /// The merged commits that last wrote what is wanted. Empty where the commit that landed did so itself.
    fn makers(
        &self,
        landed: &KnownCommit,
        delivered: &Delivered,
        all_wanted: &[Wanted],
    ) -> Vec<&KnownCommit> {
        let touches = landed.body.touches.iter().flatten();
        let built: BTreeSet<&String> = touches
            .filter(|it| delivered.builds(it))
            .map(|it| &it.path)
            .collect();
        let counts = |touch: &Touch| built.contains(&touch.path);
        let mut merged: Vec<&KnownCommit> = self.merged_by(landed).collect();
        merged.retain(|it| it.body.parents.len() < 2);
        for least in [Fit::Exact, Fit::Possible] {
            let mut places = BTreeSet::new();
            for wanted in all_wanted
                .iter()
                .filter(|it| landed.fit(**it, counts) >= least)
            {
                let fitting =
                    (0..merged.len()).filter(|place| merged[*place].fit(*wanted, counts) >= least);
                places.extend(fitting.take(if least == Fit::Exact { 1 } else { usize::MAX }));
            }
            if !places.is_empty() {
                return places
                    .into_iter()
                    .rev()
                    .map(|place| merged[place])
                    .collect();
            }
        }
        Vec::new()
    }

    pub(super) fn merged_by(&self, landed: &KnownCommit) -> impl Iterator<Item = &KnownCommit> {
        landed
            .body
            .merges
            .iter()
            .flatten()
            .filter_map(|it| self.commits.get(it))
    }

    /// The one commit, on record or named by a pull request, whose hash starts so.
    pub(super) fn complete_hash(&self, prefix: &str) -> Option<&String> {
        let start = prefix.to_owned();
        let is_it = |hash: &&String| hash.starts_with(prefix);
        let recorded = self
            .commits
            .range(start.clone()..)
            .map(|(hash, _)| hash)
            .take_while(is_it);
        let named = self
            .pulls_by_commit
            .range(start..)
            .map(|(hash, _)| hash)
            .take_while(is_it);
        let mut all: BTreeSet<&String> = recorded.chain(named).collect();
        all.pop_first().filter(|_| all.is_empty())
    }
}
