//! Who keeps stored verdicts, and that nobody can edit them unnoticed.

use std::path::Path;

use serde_json::json;

use super::{POLICY, apply, assert_as_afresh, minute, story};
use crate::service::documented;
use crate::service::postgres::Postgres;
use crate::service::server::{Server, eventually, token};
use crate::support::{Home, data, non_empty};

fn filled(home: Home) -> Home {
    apply(&home, POLICY);
    home.import(&story(1, 4));
    home
}

fn are_stored(home: &Home) -> bool {
    home.ok(&["verdicts", "check"]).starts_with("OK")
}

#[test]
fn any_edit_is_noticed_with_the_key_file_and_without() {
    let home = filled(Home::new());
    let key = home.ok(&["key", "public"]);
    let expected = non_empty(home.report("changes", &[]));
    let one = "WHERE id = (SELECT min(id) FROM verdicts WHERE name = 'busy')";
    for edit in [
        format!("DELETE FROM verdicts {one}"),
        format!(
            "UPDATE verdicts SET content = (SELECT content FROM verdicts WHERE name = 'quiet') {one}"
        ),
        format!("UPDATE verdicts SET until_at = 0 {one}"),
        format!("UPDATE verdicts SET is_listed = 0 {one}"),
        format!(
            "UPDATE verdicts SET extent = (SELECT extent FROM verdicts WHERE name = 'quiet') {one}"
        ),
        "DELETE FROM verdict_keys WHERE seq = (SELECT max(seq) FROM verdict_keys)".into(),
        "DELETE FROM verdict_head".into(),
    ] {
        home.ok(&["verdicts", "update"]);
        home.sql(&edit).unwrap();
        for flags in [&[][..], &["--key", key.trim()]] {
            let ran = home.run(&[&["verify"], flags].concat());
            assert!(
                ran.code == 1 && ran.out.contains("stored verdicts were edited"),
                "{edit}: {ran:?}"
            );
        }
        if edit.contains("SET content") {
            assert_eq!(home.run(&["report", "changes"]).code, 1);
        }
        home.ok(&["verdicts", "drop"]);
        home.ok(&["verify"]);
    }
    assert_eq!(home.report("changes", &[]), expected);
}

#[test]
fn an_erasure_leaves_nothing_of_what_it_took() {
    let home = filled(Home::new());
    home.import(&[json!({"type": "spec", "kind": "App", "namespace": "shop", "name": "busy", "author": "canary", "at": minute(300), "spec": {"a": "canary"}})]);
    home.ok(&["verdicts", "update"]);
    let holds_canary = || {
        let bytes = std::fs::read(home.path("askgot.db")).unwrap();
        let frames =
            (0..bytes.len()).filter(|at| bytes[*at..].starts_with(&[0x28, 0xb5, 0x2f, 0xfd]));
        let mut texts = frames.map(|at| {
            let mut text = Vec::new();
            let _ = std::io::copy(
                &mut zstd::Decoder::new(&bytes[at..]).unwrap().single_frame(),
                &mut text,
            );
            text
        });
        texts.any(|text| String::from_utf8_lossy(&text).contains("canary"))
    };
    assert!(holds_canary());
    home.ok(&[
        "erase",
        "both",
        "--containing",
        "canary",
        "--reason",
        "asked",
        "--yes",
    ]);
    assert!(!holds_canary() && are_stored(&home));
}

#[test]
fn a_ledger_of_the_first_release_gains_them() {
    let home = Home::copy_of(Path::new(&data("releases/0.1.0")));
    let log = home.ok(&["log"]);
    assert!(!are_stored(&home));
    home.ok(&["verdicts", "update"]);
    assert_as_afresh(&home, &[&[], &["--all"]]);
    assert_eq!(home.ok(&["log"]), log);
    home.ok(&["verify"]);
}

#[test]
fn a_long_backlog_is_stored_by_the_first_report() {
    let home = filled(Home::new());
    home.report("state", &[]);
    assert!(!are_stored(&home));
    home.import(&story(2, 8));
    home.report("state", &[]);
    assert!(are_stored(&home));
}

#[test]
fn replicas_keep_them_under_the_documented_grants_and_a_reader_needs_no_more() {
    let Some(postgres) = Postgres::start() else {
        return;
    };
    let mut home = filled(Home::on(&postgres.database("askgot")));
    postgres.sql("askgot", documented("Grants")).unwrap();
    let (owner, read) = (home.db.clone(), token(&home, "reader --role read"));
    let as_role = |role: &str| owner.replace("postgres@", &format!("askgot_{role}@"));

    home.db = as_role("auditor");
    home.ok(&["verdicts", "check"]);
    assert_eq!(home.run(&["verdicts", "update"]).code, 3);
    home.db = as_role("service");
    let replicas = [Server::start(&home), Server::start(&home)];
    home.import(&story(2, 8));
    let is_current =
        "SELECT (state::json->>'size')::bigint = (SELECT max(seq) FROM records) FROM verdict_head";
    eventually("the verdicts are stored", || {
        postgres.sql("askgot", is_current).unwrap() == "t"
    });
    let expected = home.ok(&["report", "findings", "--format", "csv"]);
    for replica in replicas {
        assert_eq!(
            replica
                .get("/v1/reports/findings?format=csv", &read)
                .expect(200)
                .text,
            expected
        );
    }

    home.import(&story(3, 2));
    home.db = as_role("auditor");
    assert_as_afresh(&home, &[&["--from", &minute(1440)]]);
    home.ok(&["verify"]);
}

#[test]
fn the_migration_passes_on_the_grants_of_the_first_release() {
    let Some(postgres) = Postgres::start() else {
        return;
    };
    let mut home = filled(Home::on(&postgres.database("askgot")));
    let first_schema = "DROP TABLE notices, notice_cursors, verdicts, verdict_keys, verdict_head, askgot_migrations; CREATE ROLE old LOGIN; \
        GRANT SELECT, INSERT ON records, subtrees, checkpoints TO old; GRANT SELECT, INSERT, UPDATE ON head TO old";
    postgres.sql("askgot", first_schema).unwrap();
    let owner = home.db.clone();
    home.db = owner.replace("postgres@", "old@");
    let expected = non_empty(home.report("changes", &[]));
    assert!(
        home.run(&["verdicts", "update"])
            .err
            .contains("as the database's owner")
    );
    home.ok(&["init", "--db", &owner]);
    home.ok(&["verdicts", "update"]);
    assert!(are_stored(&home));
    assert_eq!(home.report("changes", &[]), expected);
}
