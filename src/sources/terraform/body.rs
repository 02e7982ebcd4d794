//! The records of a run. Each has the workspace as its namespace, and those of an apply have the run's id as `uid`.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::record::body::is_default;

pub mod types {
    pub const CHANGE: &str = "tf.change";
    pub const RESULT: &str = "tf.result";
    pub const DRIFT: &str = "tf.drift";
    pub const RUN: &str = "tf.run";
    pub const KEPT: &str = "tf.kept";
    /// The address was moved away from, or forgotten. Nothing was destroyed.
    pub const LEFT: &str = "tf.left";
}

/// The group of an old object that a failed replacement left behind. It shares its address with the resource.
pub const DEPOSED: &str = "deposed";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Create,
    Update,
    Replace,
    Delete,
}

/// What a run asks of one resource, at the time when the apply starts.
#[derive(Debug, Serialize, Deserialize)]
pub struct Change {
    pub action: Action,
    /// The attributes that differ, without their secrets. `None` for a log that came without its plan.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<Value>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reason: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub ticket: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub commit: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub on_behalf_of: String,
}

/// How far a change got. Of two accounts of one run, the later variant counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Progress {
    NotBegun,
    UnderWay,
    /// One half of a replacement completed, and the other was not begun.
    HalfDone,
    Complete,
    /// It completed, and an error that names no address may be about it.
    Disputed,
    /// It completed, and the state does not show it.
    NotInState,
    Errored,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RunState {
    Started,
    Succeeded,
    Failed,
    /// The log just stops.
    Cut,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Result {
    pub progress: Progress,
    pub run: RunState,
    #[serde(default, skip_serializing_if = "is_default")]
    pub error: String,
    /// Most of the error's text was left out, as it may quote a secret that the files do not mark.
    #[serde(default, skip_serializing_if = "is_default")]
    pub withheld: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Drift {
    /// The attributes that a refresh found altered. With none, it found the resource gone.
    pub altered: Vec<String>,
}

/// The start or the end of an apply. The record is named after the workspace.
#[derive(Debug, Serialize, Deserialize)]
pub struct Run {
    pub state: RunState,
    pub program: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub commit: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub on_behalf_of: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub error: String,
}

/// The workspace holds a resource that no change made.
#[derive(Debug, Serialize, Deserialize)]
pub struct Kept {
    pub how: KeptBy,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum KeptBy {
    Move,
    Import,
    /// A state that came alone, and so has no time.
    State,
}
