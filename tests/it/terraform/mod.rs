//! Terraform and OpenTofu.

mod day;
mod traps;
#[cfg(unix)]
mod wrapper;

use crate::support::{Home, Ran};

/// Imports the files of one run into the workspace `production`.
fn import(home: &Home, words: &[&str]) -> Ran {
    home.run(
        &[
            &["import", "--namespace", "production", "--author", "ann"],
            words,
        ]
        .concat(),
    )
}

/// Nothing that the ledger holds or that was said has the text.
#[track_caller]
fn assert_not_kept(home: &Home, said: &str, secret: &str) {
    assert!(!said.contains(secret), "{said}");
    assert_eq!(
        home.ok(&["log"]).lines().find(|it| it.contains(secret)),
        None
    );
}
