//! Evidence packs, erasure and timestamps.

mod asking;
pub mod bag;
mod compact;
mod erasing;
mod forging;
mod making;
mod offline;
mod restoring;
mod spreadsheets;
mod timestamps;

use serde_json::{Value, json};

use crate::support::{Home, Ran};

fn spec(namespace: &str, name: &str, at: &str, spec: Value) -> Value {
    json!({"type": "spec", "kind": "App", "namespace": namespace, "name": name, "author": "ann@example.com",
           "at": format!("2025-{at}:00:00Z"), "spec": spec, "ticket": format!("CHG-{namespace}-{at}")})
}

fn status(namespace: &str, name: &str, at: &str, status: Value) -> Value {
    json!({"type": "status", "kind": "App", "namespace": namespace, "name": name, "author": "deployer",
           "at": format!("2025-{at}:00:00Z"), "status": status})
}

const THIRD_QUARTER: [&str; 4] = ["--from", "2025-07-01", "--to", "2025-10-01"];

/// Records 3 to 11, with changes before, in and after the third quarter; the verifier key is in `key.pub`.
fn two_namespaces() -> Home {
    let home = Home::new();
    home.import(&[
        spec("shop", "api", "06-01T09", json!({"size": 1})),
        status("shop", "api", "06-01T10", json!({"size": 1})),
        spec("shop", "api", "07-10T09", json!({"size": 2})),
        status("shop", "api", "07-10T10", json!({"size": 2})),
        spec("bank", "vault", "08-01T09", json!({"plan": "kept-from-the-shop"})),
        spec("shop", "café", "09-30T09", json!({"size": 5})),
        status("shop", "café", "09-30T10", json!({"size": 3})),
        spec("shop", "api", "10-05T09", json!({"size": 3})),
        json!({"type": "approval", "ticket": "CHG-shop-07-10T09", "decision": "approved", "author": "bob@example.com"}),
    ]);
    save_key(&home);
    home
}

fn save_key(home: &Home) {
    home.write("key.pub", home.ok(&["key", "public"]));
}

/// Makes `pack.zip`.
fn pack(home: &Home, flags: &[&str]) -> bag::Bag {
    home.ok(&[&["pack", "-o", "pack.zip"], flags].concat());
    bag::Bag::read(&home.path("pack.zip"))
}

/// With `key.pub`, and with no ledger within reach.
fn verify(home: &Home, zip: &str, flags: &[&str]) -> Ran {
    home.run(
        &[
            &[
                "verify",
                zip,
                "--key",
                "key.pub",
                "--db",
                "none.db",
                "--key-file",
                "none.key",
            ],
            flags,
        ]
        .concat(),
    )
}

#[track_caller]
fn assert_says(ran: &Ran, code: i32, words: &str) {
    assert!(
        ran.code == code && (ran.out.contains(words) || ran.err.contains(words)),
        "{code}, {words:?}: {ran:#?}"
    );
}
