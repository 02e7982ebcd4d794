//! What ties a change to its release, its commits and their reviews.

use serde::{Deserialize, Serialize};

use super::{Decision, Outcome};

pub const RELEASE_ID_PREFIX: &str = "rel-";

pub fn is_release_id(text: &str) -> bool {
    text.strip_prefix(RELEASE_ID_PREFIX)
        .and_then(crate::record::Bytes::<10>::from_hex)
        .is_some()
}

/// What makes releases: one installation of a chart, one folder that a tool keeps applied, one workspace.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Manager {
    pub name: String,
    pub namespace: String,
    pub tool: String,
}

/// What a request says of its manager.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Managed {
    /// A field that is empty admits any.
    pub by: Manager,
    /// The run that made the request, where the request says.
    pub run: String,
    /// The manager keeps the resource as a repository declares it.
    pub is_reconciled: bool,
}

/// How far a release is, by its tool's own word.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum ToolState {
    Running,
    Succeeded,
    Failed(String),
    /// The tool wrote of the release, and it is not known what.
    #[default]
    Unknown,
    /// The tool no longer keeps the release.
    Removed,
}

#[derive(Debug, Clone, Default)]
pub struct Link {
    pub release: Option<ReleaseName>,
    /// The commits that made the change, by the way in which each reached the branch.
    pub contributions: Vec<Contribution>,
    pub basis: Vec<LinkNote>,
}

#[derive(Debug, Clone)]
pub struct ReleaseName {
    pub id: String,
    pub manager: Manager,
    pub revision: String,
    pub state: ToolState,
}

/// One pull request, or one commit that came without any.
#[derive(Debug, Clone, Default)]
pub struct Contribution {
    /// The commit on the branch itself, which may be a merge.
    pub landed: String,
    pub commits: Vec<String>,
    pub title: String,
    pub people: Vec<String>,
    /// Its address. Empty where none is on record.
    pub pull_request: String,
    /// Everyone who wrote or pushed any of it.
    pub contributors: Vec<String>,
    pub reviews: Vec<Decision>,
}

/// How a link is known, or why there is none.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LinkNote {
    ReleaseByRun,
    ReleaseByLabels,
    ReleaseByTime,
    CommitByFields,
    CommitByElimination,
    CommitAsAsserted,
    PullByHash,
    PullByRebase,
    NoPull,
    Repair,
    NoReleaseOnRecord,
    CommitsNotOnRecord(String),
    NoCommitEditsIt,
    SeveralCommits,
    SeveralPulls,
    /// The commit of the pipeline's signed token.
    NotTheSignedCommit(String),
    NotMerged,
}

impl Link {
    /// Whether a commit and its reviews may stand behind the change, though none is linked.
    pub fn is_unsettled(&self) -> bool {
        use LinkNote::*;
        let is_doubt = |it: &LinkNote| {
            matches!(
                it,
                CommitsNotOnRecord(_) | SeveralCommits | SeveralPulls | NotTheSignedCommit(_)
            )
        };
        self.basis.iter().any(is_doubt)
    }

    pub fn people(&self) -> impl Iterator<Item = &String> {
        self.contributions.iter().flat_map(|it| &it.people)
    }

    pub fn pull_requests(&self) -> impl Iterator<Item = &String> {
        let all = self.contributions.iter().map(|it| &it.pull_request);
        all.filter(|it| !it.is_empty())
    }

    pub fn release_id(&self) -> &str {
        self.release.as_ref().map_or("", |it| &it.id)
    }
}

impl ToolState {
    /// The outcome of a release in this state whose changes came out so. Success needs both to show it.
    pub fn outcome(&self, of_changes: &[Outcome]) -> Outcome {
        let any = |outcome| of_changes.contains(&outcome);
        if any(Outcome::Failed) || matches!(self, ToolState::Failed(_)) {
            Outcome::Failed
        } else if any(Outcome::Pending) || *self == ToolState::Running {
            Outcome::Pending
        } else if any(Outcome::Unverified) || *self != ToolState::Succeeded {
            Outcome::Unverified
        } else if any(Outcome::Partial) || any(Outcome::Superseded) && any(Outcome::Achieved) {
            Outcome::Partial
        } else if any(Outcome::Superseded) {
            Outcome::Superseded
        } else if any(Outcome::Achieved) {
            Outcome::Achieved
        } else {
            Outcome::Applied
        }
    }
}
