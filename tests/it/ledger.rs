//! What an administrator of the database can do to the ledger, and what `verify` then says.

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::support::{Home, Ran};

const COLUMNS: [&str; 22] = [
    "seq",
    "v",
    "prev",
    "type",
    "source",
    "api_group",
    "kind",
    "plural",
    "namespace",
    "name",
    "uid",
    "owner",
    "at",
    "recorded_at",
    "id",
    "author_hash",
    "body_hash",
    "hash",
    "author_salt",
    "author",
    "body_salt",
    "body",
];
const NOTE: [&str; 6] = ["record", "note", "--text", "later", "--author", "ann"];

/// A key, a policy, specs as records 3 to `2 + specs`, and the import; with the triggers dropped.
fn exposed(specs: usize) -> Home {
    let home = Home::new();
    let spec =
        |n| json!({"type": "spec", "kind": "App", "name": "a", "author": "ann", "spec": {"n": n}});
    home.import(&(0..specs).map(spec).collect::<Vec<_>>());
    home.drop_triggers();
    home
}

fn copy_of(home: &Home) -> Home {
    let copy = Home::empty("askgot.db");
    for name in ["askgot.db", "askgot.key"] {
        std::fs::copy(home.path(name), copy.path(name)).unwrap();
    }
    copy
}

/// The verdict after an edit, which a later append must not change.
fn verdict_after(home: &Home, sql: &str) -> String {
    let home = copy_of(home);
    home.sql(sql).unwrap();
    let Ran { code, out, .. } = home.run(&["verify"]);
    assert_eq!(code, 1, "{sql}: {out}");
    home.run(&NOTE);
    assert_eq!(home.run(&["verify"]).code, 1, "an append hid {sql}");
    out
}

/// An edit that leaves the value well formed.
fn edit_of(column: &str) -> String {
    match column {
        "seq" => "seq + 100".into(),
        "v" => "2".into(),
        "at" | "recorded_at" => format!("'2001' || substr({column}, 5)"),
        "author" | "body" => format!("'{{\"x\":1,' || substr({column}, 2)"),
        "prev" | "id" | "hash" | "author_hash" | "body_hash" | "author_salt" | "body_salt" => {
            format!("iif(substr({column}, 1, 1) = 'a', 'b', 'a') || substr({column}, 2)")
        }
        _ => format!("{column} || 'x'"),
    }
}

#[test]
fn an_edit_to_any_column_of_any_row_is_found_and_placed() {
    let home = exposed(2);
    home.sql(&format!(
        "CREATE TABLE every_column AS SELECT * FROM records EXCEPT SELECT {} FROM records",
        COLUMNS.join(",")
    ))
    .unwrap();
    for (column, seq) in COLUMNS
        .into_iter()
        .flat_map(|column| [1, 3, 5].map(|seq| (column, seq)))
    {
        let verdict = verdict_after(
            &home,
            &format!(
                "UPDATE records SET {column} = {} WHERE seq = {seq}",
                edit_of(column)
            ),
        );
        assert!(
            verdict.contains(&format!("the first bad record is {seq}:")),
            "{column} of {seq}: {verdict}"
        );
    }
}

#[test]
fn a_value_that_is_respelled_or_taken_away_is_found() {
    let home = exposed(2);
    for set in [
        "hash = upper(hash)",
        "at = replace(at, 'Z', '+00:00')",
        "body = body || ' '",
        "body = NULL",
        "author_salt = NULL",
        "body = NULL, body_salt = NULL",
    ] {
        let verdict = verdict_after(&home, &format!("UPDATE records SET {set} WHERE seq = 3"));
        assert!(
            verdict.contains("the first bad record is 3:"),
            "{set}: {verdict}"
        );
    }
}

#[test]
fn the_verdict_says_how_far_the_damage_reaches() {
    let home = exposed(6);
    let verdict = verdict_after(
        &home,
        "UPDATE records SET name = 'b' WHERE seq = 4; DELETE FROM records WHERE seq = 7",
    );
    assert!(
        verdict.contains("2 records bad or missing (4, 7). All other records up to 9 are as"),
        "{verdict}"
    );
    assert!(verdict.contains("record 7: it is missing"), "{verdict}");
}

#[test]
fn deleted_swapped_and_added_rows_and_a_cut_tail_are_found() {
    let home = exposed(4);
    let swap = "UPDATE records SET seq = 99 WHERE seq = 4; UPDATE records SET seq = 4 WHERE seq = 5; UPDATE records SET seq = 5 WHERE seq = 99";
    let again = |seq: i32| {
        format!(
            "CREATE TABLE t AS SELECT * FROM records WHERE seq = 4; UPDATE t SET seq = {seq}, id = hex(zeroblob(16)); INSERT INTO records SELECT * FROM t"
        )
    };
    for (sql, told) in [
        ("DELETE FROM records WHERE seq = 1", "is 1: it is missing"),
        (
            "DELETE FROM records WHERE seq IN (3, 4)",
            "records 3 to 4 are missing",
        ),
        (swap, "the first bad record is 4"),
        ("DELETE FROM records WHERE seq > 5", "the tail was cut"),
        ("DELETE FROM records", "the tail was cut"),
        (&again(8), "the first bad record is 8"),
        (&again(0), "the first bad record is 0"),
        (&again(-1), "not a positive number"),
    ] {
        let verdict = verdict_after(&home, sql);
        assert!(verdict.contains(told), "{sql}: {verdict}");
    }
}

#[test]
fn the_tables_beside_the_records_are_checked_too() {
    let home = exposed(300);
    home.ok(&["checkpoint"]);
    for sql in [
        "DELETE FROM head",
        "UPDATE head SET checkpoint = replace(checkpoint, '303', '302')",
        "UPDATE head SET state = replace(state, 'T', 't')",
        "UPDATE head SET seal = 'x'",
        "UPDATE subtrees SET hash = lower(hex(zeroblob(32)))",
        "DELETE FROM subtrees",
        "UPDATE checkpoints SET size = 5",
    ] {
        verdict_after(&home, sql);
    }
}

#[test]
fn chaining_anew_without_the_key_is_found() {
    let home = exposed(3);
    let (mut sql, mut prev) = (
        String::from("UPDATE records SET name = 'b' WHERE seq = 4;"),
        None::<String>,
    );
    for line in home.ok(&["log", "--after", "3"]).lines() {
        let record: serde_json::Value = serde_json::from_str(line).unwrap();
        let (header, old_prev) = (
            &line[10..line.find(",\"hash\"").unwrap()],
            record["header"]["prev"].as_str().unwrap(),
        );
        let header = match &prev {
            None => header.replace("\"name\":\"a\"", "\"name\":\"b\""),
            Some(prev) => header.replace(old_prev, prev),
        };
        let hash = hex::encode(Sha256::digest([b"\0", header.as_bytes()].concat()));
        let link = prev.replace(hash.clone()).unwrap_or(old_prev.into());
        sql += &format!(
            "UPDATE records SET prev = '{link}', hash = '{hash}' WHERE seq = {};",
            record["header"]["seq"]
        );
    }
    assert!(verdict_after(&home, &sql).contains("replaced and chained anew"));
}

#[test]
fn a_whole_ledger_under_another_key_passes_only_a_weaker_check() {
    let (ours, forged) = (Home::empty("askgot.db"), Home::empty("askgot.db"));
    for home in [&ours, &forged] {
        home.ok(&["init", "--origin", "example.com/ledger"]);
    }
    std::fs::copy(ours.path("askgot.key"), forged.path("askgot.key")).unwrap();
    assert_eq!(forged.run(&["verify"]).code, 1);
    assert_eq!(forged.run(&NOTE).code, 1);
    std::fs::remove_file(forged.path("askgot.key")).unwrap();
    assert!(forged.ok(&["verify"]).contains("weaker verdict"));
    let with_our_key = forged.run(&["verify", "--key", ours.ok(&["key", "public"]).trim()]);
    assert!(
        with_our_key.code == 1 && with_our_key.out.contains("not signed by the key"),
        "{with_our_key:?}"
    );
}

#[test]
fn an_older_copy_fails_against_a_newer_checkpoint_also_after_it_has_grown() {
    let home = exposed(1);
    let older = copy_of(&home);
    home.ok(&NOTE);
    older.write("newer", home.ok(&["checkpoint"]));
    home.write("older", older.ok(&["checkpoint"]));
    assert!(
        home.ok(&["verify", "--checkpoint", "older"])
            .contains("Records 1 to 4 are unchanged since")
    );
    assert!(
        older
            .ok(&["verify"])
            .contains("Not proven: that this is the newest state")
    );
    for told in [
        "rolled back, and records 5 to 5 are lost",
        "history was rewritten",
        "history was rewritten",
    ] {
        let ran = older.run(&["verify", "--checkpoint", "newer"]);
        assert!(ran.code == 1 && ran.out.contains(told), "{ran:?}");
        older.ok(&NOTE);
    }
}

#[test]
fn triggers_refuse_edits() {
    let home = Home::new();
    home.ok(&NOTE);
    for sql in [
        "DELETE FROM records",
        "UPDATE records SET name = 'b'",
        "UPDATE records SET body = NULL, body_salt = NULL WHERE seq = 3",
        "INSERT OR REPLACE INTO records SELECT * FROM records WHERE seq = 3",
    ] {
        assert!(
            home.sql(sql)
                .unwrap_err()
                .to_string()
                .contains("append-only"),
            "{sql}"
        );
    }
}

#[test]
fn a_policy_edited_by_hand_is_not_used() {
    let home = exposed(1);
    home.sql("UPDATE records SET body = replace(body, '10m', '99d') WHERE type = 'policy'")
        .unwrap();
    let ran = home.run(&["report", "findings"]);
    assert!(ran.code == 1 && ran.err.contains("by hand"), "{ran:?}");
}

#[test]
fn only_init_makes_a_ledger_and_it_may_be_repeated() {
    let home = Home::empty("askgot.db");
    for words in [&["verify"][..], &["report", "changes"], &NOTE] {
        let ran = home.run(words);
        assert!(
            ran.code == 2 && ran.err.contains("askgot init") && !home.path("askgot.db").exists(),
            "{ran:?}"
        );
    }
    home.ok(&["init"]);
    let before = home.ok(&["log"]);
    home.ok(&["init"]);
    assert_eq!(home.ok(&["log"]), before);
    home.write(
        "junk.db",
        "not a database, though long enough to be taken for the start of one".repeat(9),
    );
    assert_eq!(home.run(&["verify", "--db", "junk.db"]).code, 2);
}
