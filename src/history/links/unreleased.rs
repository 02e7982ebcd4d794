//! The commits that a release was to bring, and those that wait for one.

use std::collections::BTreeMap;

use super::Links;
use super::commits::KnownCommit;
use super::marks::Delivered;
use super::releases::release_id;
use crate::history::{Evidence, Link, Manager, ReleaseName, ToolState};
use crate::policy::Policy;
use crate::record::repository::Branch;

/// Commits on a manager's branch that touch what it builds, and that it has not tried to release.
pub struct Unreleased {
    pub source: String,
    pub name: ReleaseName,
    /// The oldest of the commits.
    pub evidence: Evidence,
    pub delivered: Delivered,
}

impl Links {
    /// For each manager, the stretch from its last revision to the tip of each branch that it may follow.
    pub fn ahead_of_managers(
        &self,
        branches: &[(Evidence, Branch)],
    ) -> Vec<(&String, &Manager, Delivered)> {
        let mut tips: BTreeMap<(&str, &str), &(Evidence, Branch)> = BTreeMap::new();
        for seen in branches {
            let newest = tips
                .entry((&seen.1.repository, &seen.1.branch))
                .or_insert(seen);
            *newest = std::cmp::max_by_key(*newest, seen, |(it, branch)| {
                (it.when, !branch.lost.is_empty(), it.seq)
            });
        }
        let mut stretches = Vec::new();
        for ((source, manager), marks) in &self.marks {
            for last in marks
                .all()
                .next_back()
                .iter()
                .flat_map(|it| &it.mark.delivered)
            {
                let may_follow = |name: &str| last.branch.is_empty() || last.branch == name;
                for (_, tip) in tips
                    .values()
                    .filter(|(_, it)| may_follow(&it.branch) && it.commit != last.commit)
                {
                    let (commit, since) = (tip.commit.clone(), last.commit.clone());
                    stretches.push((
                        source,
                        manager,
                        Delivered {
                            commit,
                            since,
                            ..last.clone()
                        },
                    ));
                }
            }
        }
        stretches
    }

    pub fn unreleased(&self, branches: &[(Evidence, Branch)]) -> Vec<Unreleased> {
        let mut found = Vec::new();
        for (source, manager, delivered) in self.ahead_of_managers(branches) {
            let line = self.line(&delivered);
            let mut waiting = line
                .commits
                .iter()
                .filter(|it| line.is_whole && it.is_built_by(&delivered));
            let Some(newest) = waiting.next() else {
                continue;
            };
            let (
                Manager {
                    name,
                    namespace,
                    tool,
                },
                revision,
            ) = (manager, &newest.body.commit);
            found.push(Unreleased {
                source: source.clone(),
                name: ReleaseName {
                    id: release_id(&[source, tool, namespace, name, revision, ""]),
                    manager: manager.clone(),
                    revision: revision.clone(),
                    state: ToolState::Unknown,
                },
                evidence: waiting.next_back().unwrap_or(newest).evidence,
                delivered,
            });
        }
        found
    }

    /// The commits of a release that touch what it builds, oldest first, each with its pull request.
    pub fn brought_by(&self, policy: &Policy, delivered: &[Delivered]) -> Link {
        let mut link = Link::default();
        for delivered in delivered {
            let line = self.line(delivered);
            for index in (0..line.commits.len()).rev() {
                let landed = line.commits[index];
                if line.is_whole && landed.is_built_by(delivered) {
                    let is_work = |it: &&KnownCommit| it.body.parents.len() < 2;
                    let makers: Vec<&KnownCommit> =
                        self.merged_by(landed).filter(is_work).collect();
                    self.contribute(policy, &line.commits, index, &makers, &mut link);
                }
            }
        }
        link
    }
}
