//! `report releases`: each release with one outcome, and the commits that wait for one.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::table::{Rows, columns, row};
use super::{Layout, Query, Table, Tabulator};
use crate::Result;
use crate::history::{
    Actor, Change, Context, Evidence, History, Link, Outcome, ReleaseName, Subject, Test, ToolState,
};
use crate::record::Time;
use crate::store::Snapshot;
use crate::text::{counted, joined};
use crate::verdicts::{Consumer, Needs, judge};

const MAX_GAPS_NAMED: usize = 3;

pub static LAYOUT: Layout = Layout {
    name: "releases",
    title: "Releases",
    columns: columns! {
        release_id: Text = "Names the release; the column `release` of its changes has it too.",
        SOURCE,
        namespace: Text = "The namespace of the Helm release, Kustomization or Application, or the workspace.",
        name: Text = "Its name.",
        revision: Text = "Helm's number, the commit, or the id of a run.",
        tool: Text = "What made the release.",
        started_at: Time = "When the tool began; for commits that wait, when the first was committed.",
        author: Text = "Who signed in to make it.",
        on_behalf_of: Text = "Who set it off, and the people behind its commits.",
        outcome: Word = "failed if any of its changes did or the tool says so; achieved only if both show success.",
        tool_says: Text = "The tool's own word: running, succeeded, failed or unknown. Empty for commits that wait.",
        tool_ended_at: Time = "When the tool said so.",
        changes: Integer = "How many changes it made.",
        gap: Text = "What is missing, and why.",
        commits: Text = "The commits that it brought.",
        pull_requests: Text = "Their pull requests.",
        authorisation: Word = "The worst among its changes: pass, unknown or fail. Empty if none is tested.",
        approved_by: Text = "Those whose approval of any of its changes stands.",
        seq: Integer = "The record of its start.",
        WHAT_IF,
    },
    display: &[
        ("Started", &["started_at"]),
        ("Release", &["tool", "name", "release_id"]),
        ("Revision", &["revision"]),
        ("Author", &["author", "on_behalf_of"]),
        ("Changes", &["changes"]),
        ("Outcome", &["outcome"]),
        ("Authorisation", &["authorisation"]),
        ("Gap", &["gap"]),
    ],
};

/// What a release's changes and commits add up to.
#[derive(Default, Clone)]
struct Tally {
    count: u64,
    outcomes: Vec<Outcome>,
    /// Some change is in a namespace that the query admits.
    is_in_scope: bool,
    unmet: u64,
    /// The first few, failures first, each with its obstacle.
    gaps: BTreeMap<(bool, String), [String; 2]>,
    authorisation: Option<Test>,
    approvers: BTreeSet<String>,
    people: BTreeSet<String>,
    commits: BTreeSet<String>,
    merges: BTreeSet<String>,
    pull_requests: BTreeSet<String>,
}

impl Tally {
    fn add_link(&mut self, link: &Link) {
        self.people.extend(link.people().cloned());
        self.pull_requests.extend(link.pull_requests().cloned());
        for part in &link.contributions {
            self.commits.extend(part.commits.iter().cloned());
            self.merges.insert(part.landed.clone());
        }
    }

    fn add_change(&mut self, subject: &Subject, change: &Change, query: &Query) {
        let (outcome, is_in_scope) = (change.outcome(), query.admits_namespace(&subject.namespace));
        self.count += 1;
        self.is_in_scope |= is_in_scope;
        self.unmet += u64::from(!outcome.is_met());
        self.authorisation = self.authorisation.max(change.authorisation.overall());
        if !self.outcomes.contains(&outcome) {
            self.outcomes.push(outcome);
        }
        if query.limited && !is_in_scope {
            return;
        }
        self.add_link(&change.link);
        self.approvers
            .extend(change.authorisation.approved_by.iter().cloned());
        self.people
            .extend(change.on_behalf_of().into_iter().cloned());
        self.commits.extend(change.commits().into_iter().cloned());
        if !outcome.is_met() {
            let gap = format!(
                "{} ({}): {}",
                subject.kind_and_name(),
                outcome.word(),
                change.gap
            );
            self.gaps.insert(
                (outcome != Outcome::Failed, change.id.clone()),
                [gap, change.obstacle.to_string()],
            );
            if self.gaps.len() > MAX_GAPS_NAMED {
                self.gaps.pop_last();
            }
        }
    }
}

/// One row, but for its tally.
struct Entry<'a> {
    source: &'a str,
    name: ReleaseName,
    started: Evidence,
    /// `None` for commits that wait.
    actor: Option<&'a Actor>,
    ended_at: Option<Time>,
    outcome: Outcome,
    gap: String,
}

pub struct Releases {
    query: Query,
    tallies: HashMap<String, Tally>,
}

/// A release has one outcome, so all its changes are read, whatever their namespace and however late.
pub async fn build(
    snapshot: &mut Snapshot,
    query: &Query,
    progress: impl FnMut(u64, u64),
) -> Result<Table> {
    let whole = Query {
        to: None,
        namespaces: Vec::new(),
        names: Vec::new(),
        authors: Vec::new(),
        outcomes: Vec::new(),
        authorisations: Vec::new(),
        releases: Vec::new(),
        commits: Vec::new(),
        ..query.clone()
    };
    let (releases, context) = judge(snapshot, &whole, Releases::new(query), progress).await?;
    Ok(Box::new(releases).table(&context)?.headed(
        query,
        &snapshot.checkpoint.claim.origin,
        snapshot.size(),
    ))
}

impl Consumer for Releases {
    fn needs(&self) -> Needs {
        Needs {
            requests: true,
            releases: true,
            ..Needs::default()
        }
    }

    fn take(&mut self, history: &History) -> Result<()> {
        for change in &history.changes {
            if let Some(release) = &change.link.release {
                self.tallies
                    .entry(release.id.clone())
                    .or_default()
                    .add_change(&history.subject, change, &self.query);
            }
        }
        Ok(())
    }
}

impl Tabulator for Releases {
    fn table(mut self: Box<Self>, context: &Context) -> Result<Table> {
        let mut rows = Rows::default();
        for release in context.links.releases() {
            let (name, started) = (release.name(), release.started());
            let mut tally = self.tallies.remove(&name.id).unwrap_or_default();
            if !self.query.in_period(started.when)
                || tally.count == 0 && context.expired.is_of_expired_period(&started)
            {
                continue;
            }
            if self.shows_all_of(&name) {
                tally.add_link(
                    &context
                        .links
                        .brought_by(context.policies.at(started.seq), release.delivered()),
                );
            }
            tally
                .people
                .extend(Some(release.on_behalf_of().to_owned()).filter(|it| !it.is_empty()));
            let gap = match &name.state {
                ToolState::Failed(words) if self.shows_all_of(&name) && !words.is_empty() => {
                    format!("{} says: {words}", name.manager.tool)
                }
                ToolState::Failed(_) => format!("{} says that it failed", name.manager.tool),
                ToolState::Running => format!("{} has not finished", name.manager.tool),
                ToolState::Unknown | ToolState::Removed => {
                    format!("nothing shows that {} finished", name.manager.tool)
                }
                ToolState::Succeeded => String::new(),
            };
            let outcome = name.state.outcome(&tally.outcomes);
            let entry = Entry {
                source: release.source,
                name,
                started,
                actor: Some(release.actor()),
                ended_at: release.ended_at,
                outcome,
                gap,
            };
            self.add(&entry, &tally, &mut rows)?;
        }
        for waiting in context.links.unreleased(&context.branches) {
            let mut tally = Tally::default();
            let started = waiting.evidence;
            tally.add_link(
                &context
                    .links
                    .brought_by(context.policies.at(started.seq), &[waiting.delivered]),
            );
            let (outcome, gap) = if context.clock(&waiting.source) > started.when {
                (
                    Outcome::Pending,
                    "it is on the branch, and has not reached the cluster",
                )
            } else {
                (
                    Outcome::Unverified,
                    "it is on the branch, and the source has not been heard since",
                )
            };
            let entry = Entry {
                source: &waiting.source,
                name: waiting.name,
                started,
                actor: None,
                ended_at: None,
                outcome,
                gap: gap.into(),
            };
            // It goes on waiting, so it belongs to every later period.
            if self.query.overlaps(started.when, None) {
                self.add(&entry, &tally, &mut rows)?;
            }
        }
        rows.table(&LAYOUT)
    }
}

impl Releases {
    pub fn new(query: &Query) -> Releases {
        Releases {
            query: query.clone(),
            tallies: HashMap::new(),
        }
    }

    /// A token for some namespaces sees of another's release only what bears on its own.
    fn shows_all_of(&self, release: &ReleaseName) -> bool {
        !self.query.limited || self.query.admits_namespace(&release.manager.namespace)
    }

    fn admits(&self, entry: &Entry, tally: &Tally) -> bool {
        let (query, name) = (&self.query, &entry.name);
        let names = entry
            .actor
            .into_iter()
            .flat_map(Actor::names)
            .chain(&tally.people);
        let hashes = || {
            tally
                .commits
                .iter()
                .chain(&tally.merges)
                .chain([&name.revision])
        };
        query.admits_source(entry.source)
            && (tally.is_in_scope || query.admits_namespace(&name.manager.namespace))
            && (query.names.is_empty() || query.names.contains(&name.manager.name))
            && (query.releases.is_empty() || query.releases.contains(&name.id))
            && (query.commits.is_empty()
                || query
                    .commits
                    .iter()
                    .any(|start| hashes().any(|it| it.starts_with(start))))
            && (query.authors.is_empty() || query.admits_any_author(names))
            && query.admits_outcome(entry.outcome)
            && query.admits_controls("", tally.authorisation, &[])
    }

    fn add(&self, entry: &Entry, tally: &Tally, rows: &mut Rows) -> Result<()> {
        if !self.admits(entry, tally) {
            return Ok(());
        }
        let mut gaps: Vec<String> = Vec::new();
        for [gap, obstacle] in tally.gaps.values() {
            // One error often stops many changes.
            let is_new = !obstacle.is_empty() && !gaps.iter().any(|it| it.ends_with(obstacle));
            gaps.push(if is_new {
                format!("{gap}: {obstacle}")
            } else {
                gap.clone()
            });
        }
        if let more @ 1.. = tally.unmet - gaps.len() as u64 {
            gaps.push(format!(
                "{} did not take effect",
                counted(more, "other change")
            ));
        }
        // A tool often repeats the error of a change.
        if !entry.gap.is_empty() && !gaps.iter().any(|it| matches!(&entry.name.state, ToolState::Failed(words) if !words.is_empty() && it.contains(words))) {
            gaps.push(entry.gap.clone());
        }
        let ReleaseName {
            id,
            manager,
            revision,
            state,
        } = &entry.name;
        let row = row![
            id,
            entry.source,
            &manager.namespace,
            &manager.name,
            revision,
            &manager.tool,
            entry.started.when,
            entry.actor.map(|it| &it.name),
            joined(&tally.people, ", "),
            entry.outcome.word(),
            entry.actor.map(|_| state.word()),
            entry.ended_at,
            tally.count,
            gaps.join("; "),
            joined(&tally.commits, " "),
            joined(&tally.pull_requests, " "),
            tally.authorisation.map(Test::word),
            joined(&tally.approvers, ", "),
            entry.started.seq,
            self.query.is_what_if()
        ];
        rows.add(format!("{}{id}", entry.started.when), row)
    }
}
