//! Git: the commits of one branch of a clone. No file's content is kept, only which objects and fields differ.

mod branch;
mod commit;
mod graph;
mod manifests;
mod overlays;
mod program;

use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

use self::graph::Graph;
use self::overlays::Overlays;
pub(super) use self::overlays::resolve;
use self::program::Repository;
use super::drafts::{self, Accepted, has_shape};
use super::{Bundle, Clue, Feed, Open, Source};
use crate::history::Interpreter;
use crate::record::body::Gap;
use crate::record::repository::{Branch, Commit};
use crate::record::{Attribution, Draft, Resource, Time, types};

pub struct Git;

const ACCEPTED: [Accepted; 3] = [
    (types::COMMIT, has_shape::<Commit>),
    (types::BRANCH, has_shape::<Branch>),
    drafts::GAPS,
];

pub(super) static FEEDS: [Feed; 1] = [drafts::feed(
    "/v1/git/{source}/commits",
    |line, sender, found| drafts::read(line, &ACCEPTED, sender, found),
    "post_commits",
    "Record the commits of a clone",
)];

impl Interpreter for Git {}

impl Source for Git {
    fn input_name(&self) -> &'static str {
        "commits"
    }

    fn document_names(&self) -> &'static [&'static str] {
        &[]
    }

    fn is_all_or_nothing(&self) -> bool {
        true
    }

    /// A work tree may also be a folder of files to import, so it is only a hint.
    fn finds_bundle(&self, paths: &[PathBuf], _: Open) -> Option<Clue> {
        let [folder] = paths else { return None };
        if folder.join("HEAD").is_file() && folder.join("objects").is_dir() {
            return Some(Clue::Marker);
        }
        folder.join(".git").exists().then_some(Clue::Hint)
    }

    fn read_bundle(&self, bundle: &mut Bundle) -> Result<(), String> {
        if !bundle.flags.run.is_empty() {
            return Err(
                "--ticket, --commit and --on-behalf-of are for a run, and this is a clone".into(),
            );
        }
        let repository = Repository::at(&bundle.paths[0]);
        let (name, tip) = branch::chosen(&repository, bundle.flags.branch.as_deref())?;
        let graph = Graph::of(&repository, &tip)?;
        let (tip_time, cut_at) = add_commits(&repository, &graph, bundle)?;
        if let Some(at) = cut_at {
            let cause = format!(
                "the clone of {} is shallow, so its earlier commits were not read",
                repository.name()
            );
            bundle.remark(format!(
                "{cause}; a coverage gap is recorded (`git fetch --unshallow` gets them)"
            ))?;
            let gap = Gap {
                source: bundle.sender.source.clone(),
                until: Some(at),
                cause,
                ..Gap::default()
            };
            bundle.add(bundle.sender.draft(types::GAP, None, gap))?;
        }
        match name {
            Some(name) => branch::add(&repository, &graph, name, tip_time, cut_at.is_some(), bundle),
            None => bundle.remark("no branch is checked out, so a rewrite or an unreleased commit cannot show; name one with --branch"),
        }
    }

    fn feeds(&self) -> &'static [Feed] {
        &FEEDS
    }
}

/// Gives the time of the tip, and of the newest commit at which a shallow clone ends.
fn add_commits(
    repository: &Repository,
    graph: &Graph,
    bundle: &mut Bundle,
) -> Result<(Time, Option<Time>), String> {
    let (mut objects, mut differences) = (repository.objects()?, repository.differences()?);
    // The overlays at each commit whose children are still to come.
    let mut overlays_at: HashMap<usize, Rc<Overlays>> = HashMap::new();
    let (mut last_time, mut cut_at) = (Time::MIN, None);
    for (place, node) in graph.nodes.iter().enumerate() {
        let (author, at, mut body) =
            commit::parse(&node.hash, &objects.read(&node.hash)?.unwrap_or_default())?;
        let first_parent = node.parents.first().copied();
        let mut overlays = match first_parent {
            Some(parent) if graph.nodes[parent].last_child == place => overlays_at.remove(&parent),
            Some(parent) => overlays_at.get(&parent).cloned(),
            None => None,
        }
        .unwrap_or_default();
        let files = differences.between(
            &node.hash,
            first_parent.map(|it| graph.nodes[it].hash.as_str()),
        )?;
        let touches = manifests::touches(&files, &mut overlays, &mut objects)?;
        if node.last_child > place {
            overlays_at.insert(place, overlays);
        }
        if body.parents.len() == node.parents.len() {
            (body.touches, body.merges) = (touches, graph.merged_by(place));
        } else {
            cut_at = cut_at.max(Some(at));
        }
        last_time = at;
        let author = bundle
            .sender
            .delivery
            .author(&Resource::tamed(&author), Attribution::Asserted);
        bundle.add(Draft {
            at: Some(at),
            ..Draft::ledger_wide(types::COMMIT, author, body)
        })?;
    }
    Ok((last_time, cut_at))
}
