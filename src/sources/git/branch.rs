//! Which branch is read, and whether it still contains what it did at the last import.

use std::collections::HashMap;

use super::graph::Graph;
use super::program::Repository;
use crate::record::repository::{Branch, Commit};
use crate::record::{Time, types};
use crate::sources::Bundle;

/// The branch's name, unless none is checked out, and its tip.
pub fn chosen(
    repository: &Repository,
    asked: Option<&str>,
) -> Result<(Option<String>, String), String> {
    repository.run(&["rev-parse", "--git-dir"])?;
    let tip_of = |name: &str| {
        repository.run(&[
            "rev-parse",
            "--verify",
            "--end-of-options",
            &format!("{name}^{{commit}}"),
        ])
    };
    let Some(name) = asked else {
        let tip = tip_of("HEAD").map_err(
            |_| "the branch that is checked out has no commits; name another with --branch",
        )?;
        return Ok((
            repository.run(&["symbolic-ref", "--short", "HEAD"]).ok(),
            tip,
        ));
    };
    // The remote's copy is what was merged. A local branch may have more, or less.
    let name = name.trim_start_matches("origin/");
    let tip = tip_of(&format!("refs/remotes/origin/{name}"))
        .or_else(|_| tip_of(&format!("refs/heads/{name}")));
    Ok((
        Some(name.into()),
        tip.map_err(|_| format!("the clone has no branch {name}"))?,
    ))
}

pub fn add(
    repository: &Repository,
    graph: &Graph,
    name: String,
    at: Time,
    is_shallow: bool,
    bundle: &mut Bundle,
) -> Result<(), String> {
    let mut branch = Branch {
        source: bundle.sender.source.clone(),
        repository: repository.name(),
        branch: name,
        commit: graph
            .nodes
            .last()
            .map(|it| it.hash.clone())
            .unwrap_or_default(),
        lost: String::new(),
    };
    match lost_tip(&branch, graph, bundle) {
        Ok(Some(_)) if is_shallow => {}
        Ok(Some(lost)) => {
            bundle.remark(format!(
                "the branch {} was rewritten, and no longer contains {lost}; that is a finding",
                branch.branch
            ))?;
            branch.lost = lost;
        }
        Ok(None) => {}
        Err(why) => bundle.remark(format!(
            "it is not known whether the branch was rewritten: {why}"
        ))?,
    }
    bundle.add(bundle.sender.draft(types::BRANCH, Some(at), branch))
}

/// A tip on record that the branch does not contain, and that no finding names yet.
fn lost_tip(now: &Branch, graph: &Graph, bundle: &Bundle) -> Result<Option<String>, String> {
    let mut earlier: Vec<Branch> = (bundle.recorded)(types::BRANCH)?
        .iter()
        .filter_map(|it| it.read_body())
        .collect();
    earlier.retain(|it| it.repository == now.repository && it.branch == now.branch);
    if let Some(same) = earlier.iter().find(|it| it.commit == now.commit) {
        // The record is made as it was the first time, so that it is not added again.
        return Ok(Some(same.lost.clone()).filter(|it| !it.is_empty()));
    }
    let since_rewrite = earlier
        .iter()
        .rposition(|it| !it.lost.is_empty())
        .unwrap_or(0);
    let Some(lost) = earlier[since_rewrite..]
        .iter()
        .rfind(|it| !graph.contains(&it.commit))
    else {
        return Ok(None);
    };
    // A clone that is merely older lacks the later tips too.
    let commits = (bundle.recorded)(types::COMMIT)?
        .into_iter()
        .filter_map(|it| it.read_body::<Commit>());
    let mut parents: HashMap<String, Vec<String>> =
        commits.map(|it| (it.commit, it.parents)).collect();
    let mut next: Vec<String> = earlier.iter().map(|it| it.commit.clone()).collect();
    while let Some(hash) = next.pop() {
        if hash == now.commit {
            return Ok(None);
        }
        next.extend(parents.remove(&hash).unwrap_or_default());
    }
    Ok(Some(lost.commit.clone()))
}
