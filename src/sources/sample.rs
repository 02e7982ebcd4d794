//! The recorded days that `askgot demo` shows.

use super::{Found, Sender, git};
use crate::record::Draft;

pub const SAMPLE_LOG: &[u8] = include_bytes!("../../tests/data/bad-day/audit.log.gz");
pub const SAMPLE_SYSTEM: &str = "a real Kubernetes cluster";

/// A day of releases: its audit log and its pull requests.
pub const SAMPLE_FILES: [(&str, &[u8]); 2] = [
    (
        "audit.log.gz",
        include_bytes!("../../tests/data/release-day/audit.log.gz"),
    ),
    (
        "pulls.json.gz",
        include_bytes!("../../tests/data/release-day/pulls.json.gz"),
    ),
];

/// That day's commits. They have been read already, so that the demo needs no `git`.
pub fn sample_commits(sender: &Sender) -> Result<Vec<Draft>, String> {
    let mut found = Found::default();
    for line in include_str!("../../tests/data/release-day/commits.jsonl").lines() {
        (git::FEEDS[0].read)(line, sender, &mut found)?;
    }
    Ok(found.drafts)
}
