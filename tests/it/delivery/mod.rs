//! From a commit to the cluster: clones, pull requests, links and releases.

mod clones;
mod day;
mod links;
mod live;
mod reviews;
mod world;

use crate::support::{Home, left_out, program};

/// A ledger whose policy asks for one approval in the namespaces `shop` and `storefront`. `None` without Git.
fn governed() -> Option<Home> {
    if program("git").is_none() {
        left_out("git");
        return None;
    }
    let home = Home::new();
    home.write(
        "policy.yaml",
        "resources: [{namespace: [shop, storefront], approvals: 1}]",
    );
    home.ok(&["policy", "apply", "policy.yaml"]);
    Some(home)
}
