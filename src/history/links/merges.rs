//! Finds the pull request that a commit came by, after a merge, a squash or a rebase.

use std::collections::BTreeSet;

use super::commits::KnownCommit;
use super::pull::{ONE_GO, Pull};
use super::{Links, pull_key};
use crate::history::{Actor, Contribution, Link, LinkNote};
use crate::policy::Policy;
use crate::record::repository::{PullRequest, Review};
use crate::record::{Record, types};

fn author_of(commit: &KnownCommit) -> String {
    commit.author.clone().unwrap_or(Actor::ERASED.into())
}

/// Whether a forge made `earlier` in the same rebase as `last`: one committer, at one time, of work from before.
fn is_rebased_with(earlier: &KnownCommit, last: &KnownCommit) -> bool {
    let was_rebased =
        |it: &KnownCommit| it.body.parents.len() == 1 && it.body.authored_at < it.evidence.at;
    was_rebased(earlier)
        && was_rebased(last)
        && earlier.body.committer == last.body.committer
        && (last.evidence.at - ONE_GO..=last.evidence.at).contains(&earlier.evidence.at)
}

impl Links {
    pub(super) fn add_to_pull(&mut self, record: &Record) -> Vec<String> {
        if record.is(types::REVIEW) {
            if let Some(body) = record.read_body::<Review>() {
                self.pulls
                    .entry(pull_key(&body.url))
                    .or_default()
                    .add_review(record, body);
            }
            return Vec::new();
        }
        let Some(body) = record.read_body::<PullRequest>() else {
            return Vec::new();
        };
        let key = pull_key(&body.url);
        for hash in [&body.head, &body.merge_commit]
            .into_iter()
            .filter(|it| !it.is_empty())
        {
            self.pulls_by_commit
                .entry(hash.clone())
                .or_default()
                .insert(key.clone());
        }
        self.pulls
            .entry(key.clone())
            .or_default()
            .add_account(record, body);
        vec![key]
    }

    fn pulls_naming(&self, hash: &str) -> impl Iterator<Item = &Pull> {
        self.pulls_by_commit
            .get(hash)
            .into_iter()
            .flatten()
            .map(|key| &self.pulls[key])
    }

    /// The pull requests whose merging ended in this commit.
    fn merged_as(&self, hash: &str) -> Vec<(&Pull, &PullRequest)> {
        let merged = self
            .pulls_naming(hash)
            .filter_map(|pull| Some((pull, pull.merged()?)));
        let mut found: Vec<_> = merged.filter(|(_, it)| it.merge_commit == hash).collect();
        // Merging one pull request also closes those that it contains.
        if found.len() > 1
            && let Some(commit) = self.commits.get(hash)
        {
            let is_its_own =
                |(_, it): &(&Pull, &PullRequest)| commit.body.parents.last() == Some(&it.head);
            if found.iter().any(is_its_own) {
                found.retain(is_its_own);
            }
        }
        found
    }

    /// How many commits, from the first of `line` on, the merging put on the branch.
    fn landed_count(&self, line: &[&KnownCommit], merged: &PullRequest) -> usize {
        let is_before = |it: &&KnownCommit| {
            it.body.commit == merged.merge_base || !self.merged_as(&it.body.commit).is_empty()
        };
        let earlier = line[1..].iter().take_while(|it| !is_before(it));
        if merged.merge_commit != merged.head {
            return 1 + earlier
                .take_while(|it| is_rebased_with(it, line[0]))
                .count();
        }
        // The branch was moved forward to the head, so all since the base was in the pull request.
        let count = 1 + earlier.count();
        let reaches_base = line[count - 1].body.parents.first() == Some(&merged.merge_base);
        if reaches_base { count } else { 1 }
    }

    /// Adds the commit at `index` of a line. `makers` are the merged commits that wrote the change, if any did.
    pub(super) fn contribute(
        &self,
        policy: &Policy,
        line: &[&KnownCommit],
        index: usize,
        makers: &[&KnownCommit],
        link: &mut Link,
    ) {
        let landed = line[index];
        let is_own_work = makers.is_empty();
        let makers = if is_own_work {
            &line[index..=index]
        } else {
            makers
        };
        let mut contribution = Contribution {
            landed: landed.body.commit.clone(),
            commits: makers.iter().map(|it| it.body.commit.clone()).collect(),
            title: makers[makers.len() - 1].body.title.clone(),
            ..Contribution::default()
        };
        // Whoever merges is not behind what is merged.
        if landed.body.parents.len() < 2 || !is_own_work {
            contribution.people =
                Vec::from_iter(BTreeSet::from_iter(makers.iter().map(|it| author_of(it))));
        }
        let claims = |last: &usize| !self.merged_as(&line[*last].body.commit).is_empty();
        let last = (0..=index).rev().find(claims).unwrap_or(index);
        let mut note = LinkNote::NoPull;
        let mut work = vec![landed];
        let mut found = None;
        match self.merged_as(&line[last].body.commit)[..] {
            [(pull, merged)] if index - last < self.landed_count(&line[last..], merged) => {
                work = line[last..last + self.landed_count(&line[last..], merged)].to_vec();
                let is_rebased = last < index && merged.merge_commit != merged.head;
                note = if is_rebased {
                    LinkNote::PullByRebase
                } else {
                    LinkNote::PullByHash
                };
                found = Some((pull, merged));
            }
            [_, _, ..] if last == index => note = LinkNote::SeveralPulls,
            _ => {}
        }
        let is_branch_known = self.add_contributors(
            &work,
            found.map_or("", |(_, it)| &it.head),
            &mut contribution,
        );
        if let Some((pull, merged)) = found {
            pull.complete(policy, &merged.head, is_branch_known, &mut contribution);
        }
        if !link.basis.contains(&note) {
            link.basis.push(note);
        }
        let is_same = |it: &&mut Contribution| {
            !it.pull_request.is_empty() && it.pull_request == contribution.pull_request
        };
        match link.contributions.iter_mut().find(is_same) {
            Some(earlier) => {
                earlier.commits.append(&mut contribution.commits);
                contribution
                    .people
                    .retain(|it| !earlier.people.contains(it));
                earlier.people.append(&mut contribution.people);
            }
            None => link.contributions.push(contribution),
        }
    }

    /// Adds who wrote the commits that landed, or that they merged. Says whether all of those are on record.
    fn add_contributors(
        &self,
        landed: &[&KnownCommit],
        head: &str,
        contribution: &mut Contribution,
    ) -> bool {
        let mut is_known = true;
        let mut work = Vec::new();
        for commit in landed {
            let count = self.merged_by(commit).count();
            is_known &= commit
                .body
                .merges
                .as_ref()
                .is_some_and(|it| it.len() == count);
            if count == 0 {
                work.push(*commit);
            }
            work.extend(self.merged_by(commit));
        }
        // The committer of what a forge squashed or rebased is whoever merged.
        let is_as_pushed = work.iter().any(|it| it.body.commit == head);
        for commit in work {
            contribution.contributors.push(author_of(commit));
            contribution
                .contributors
                .extend(commit.body.co_authors.iter().cloned());
            if is_as_pushed {
                contribution
                    .contributors
                    .push(commit.body.committer.clone());
            }
        }
        is_known
    }

    /// Links the commit that a request names: what a merge put on the branch, or the head of a pull request.
    pub(super) fn link_asserted(&self, policy: &Policy, prefix: &str, link: &mut Link) {
        let Some(hash) = self.complete_hash(prefix) else {
            return;
        };
        link.basis.push(LinkNote::CommitAsAsserted);
        let commit = self.commits.get(hash);
        let mut pulls: Vec<(&Pull, &str)> = self
            .merged_as(hash)
            .into_iter()
            .map(|(pull, it)| (pull, it.head.as_str()))
            .collect();
        if pulls.is_empty() {
            pulls.extend(self.pulls_naming(hash).map(|pull| (pull, hash.as_str())));
        }
        let mut contribution = Contribution {
            landed: hash.clone(),
            commits: vec![hash.clone()],
            ..Contribution::default()
        };
        let head = pulls.first().map_or("", |(_, head)| head);
        let is_branch_known = self.add_contributors(commit.as_slice(), head, &mut contribution);
        link.basis.push(match pulls[..] {
            [] => LinkNote::NoPull,
            [(pull, _)] => {
                pull.complete(policy, head, is_branch_known, &mut contribution);
                LinkNote::PullByHash
            }
            _ => LinkNote::SeveralPulls,
        });
        if matches!(pulls[..], [(pull, _)] if pull.merged().is_none()) {
            link.basis.push(LinkNote::NotMerged);
        }
        link.contributions.push(contribution);
    }
}
