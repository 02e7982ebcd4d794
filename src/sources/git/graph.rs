//! Which commit follows which.

use std::collections::{BTreeMap, HashMap};

use super::program::Repository;

/// Past either limit, what a merge brings in counts as unknown.
const MAX_MERGED: usize = 500;
const MAX_STEPS: usize = 20_000;

pub struct Node {
    pub hash: String,
    /// Places among the nodes. A shallow clone's first commits have none, whatever they name.
    pub parents: Vec<usize>,
    /// The place of the last commit whose first parent this is, or else 0.
    pub last_child: usize,
}

/// Parents come before their children.
pub struct Graph {
    pub nodes: Vec<Node>,
}

impl Graph {
    pub fn of(repository: &Repository, tip: &str) -> Result<Graph, String> {
        let listed = repository.run(&[
            "rev-list",
            "--date-order",
            "--reverse",
            "--parents",
            tip,
            "--",
        ])?;
        let mut places: HashMap<&str, usize> = HashMap::new();
        let mut nodes: Vec<Node> = Vec::new();
        for (place, line) in listed.lines().enumerate() {
            let mut hashes = line.split(' ');
            let hash = hashes.next().unwrap_or_default();
            let parents: Vec<usize> = hashes.filter_map(|it| places.get(it).copied()).collect();
            if let Some(first) = parents.first() {
                nodes[*first].last_child = place;
            }
            places.insert(hash, place);
            nodes.push(Node {
                hash: hash.into(),
                parents,
                last_child: 0,
            });
        }
        Ok(Graph { nodes })
    }

    pub fn contains(&self, hash: &str) -> bool {
        self.nodes.iter().any(|it| it.hash == hash)
    }

    /// The commits that the other parents lead to and the first does not, newest first.
    pub fn merged_by(&self, place: usize) -> Option<Vec<String>> {
        let Some((first, others)) = self.nodes[place].parents.split_first() else {
            return Some(Vec::new());
        };
        // For each commit that is still to visit: whether the first parent leads to it.
        let mut next: BTreeMap<usize, bool> = others.iter().map(|it| (*it, false)).collect();
        next.insert(*first, true);
        let mut merged = Vec::new();
        for _ in 0..MAX_STEPS {
            if next.values().all(|is_old| *is_old) {
                return (merged.len() <= MAX_MERGED).then_some(merged);
            }
            let (place, is_old) = next.pop_last()?;
            if !is_old {
                merged.push(self.nodes[place].hash.clone());
            }
            for parent in &self.nodes[place].parents {
                *next.entry(*parent).or_default() |= is_old;
            }
        }
        None
    }
}
