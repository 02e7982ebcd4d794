//! The bodies of the records about repositories. They are ledger-wide, as one repository may feed many clusters.

use serde::{Deserialize, Serialize};

use super::Time;
use super::body::is_default;

/// The shortest abbreviation of a commit's hash that is looked up.
pub const MIN_HASH_DIGITS: usize = 7;

pub fn is_hash_prefix(text: &str) -> bool {
    (MIN_HASH_DIGITS..=64).contains(&text.len())
        && text
            .bytes()
            .all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'))
}

/// A whole SHA-1 or SHA-256.
pub fn is_hash(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && is_hash_prefix(text)
}

/// `commit`. The record's author and time are the commit's author and the time of committing.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Commit {
    pub commit: String,
    pub parents: Vec<String>,
    pub title: String,
    pub authored_at: Time,
    pub committer: String,
    #[serde(skip_serializing_if = "is_default")]
    pub co_authors: Vec<String>,
    /// The commit carries a signature, which nobody has checked.
    pub signed: bool,
    /// What a merge brings in beside its first parent's history, newest first. `None` if that is not known.
    pub merges: Option<Vec<String>>,
    /// What differs from the first parent. `None` if that is not known.
    pub touches: Option<Vec<Touch>>,
}

/// One object that a commit edits. With neither a kind, a name nor images, files that may bear on any object.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Touch {
    /// A file, or with a closing slash the folder of several.
    pub path: String,
    /// The folders, other than those above the file, whose overlays take the file in.
    #[serde(skip_serializing_if = "is_default")]
    pub included_by: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub how: Touched,
    #[serde(skip_serializing_if = "is_default")]
    pub kind: String,
    #[serde(skip_serializing_if = "is_default")]
    pub namespace: String,
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// The paths of the fields that differ, without their values.
    #[serde(skip_serializing_if = "is_default")]
    pub fields: Vec<String>,
    /// The container images that are set.
    #[serde(skip_serializing_if = "is_default")]
    pub images: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Touched {
    #[default]
    Changed,
    Added,
    Removed,
}

/// `branch`: where a branch stood in a clone. The record has the time of that commit.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Branch {
    pub source: String,
    pub repository: String,
    pub branch: String,
    pub commit: String,
    /// A commit that the branch once stood at, and no longer contains.
    #[serde(skip_serializing_if = "is_default")]
    pub lost: String,
}

/// `pull_request`: one account of a pull request. Several add up.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PullRequest {
    pub url: String,
    pub title: String,
    /// What the record's author did.
    pub role: PullRole,
    pub head: String,
    /// The last commit that merging put on the target branch. Empty until it is merged.
    #[serde(skip_serializing_if = "is_default")]
    pub merge_commit: String,
    #[serde(skip_serializing_if = "is_default")]
    pub merge_base: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PullRole {
    Opened,
    Pushed,
    /// The forge names them as an author of one of its commits.
    Wrote,
    /// The record has no author.
    #[default]
    None,
}

/// `review`: one account of a review. The record's author is the reviewer.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Review {
    pub url: String,
    /// The forge's id for the review, where it gives one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub id: String,
    pub verdict: ReviewVerdict,
    /// The commit that was reviewed, where the forge says.
    #[serde(default, skip_serializing_if = "is_default")]
    pub commit: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ReviewVerdict {
    Approved,
    Rejected,
    /// The review with this id no longer counts. With no id, none of the reviewer's earlier ones does.
    Dismissed,
}
