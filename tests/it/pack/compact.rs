//! `pack --compact`.

use serde_json::json;

use super::bag::Bag;
use super::{assert_says, pack, save_key, verify};
use crate::service::postgres::on_both_engines;
use crate::stored::{POLICY, apply, minute, story};
use crate::support::{Home, data, non_empty};

const RECORDS: &str = "data/records.jsonl";

/// Enough imported history that a pack from the day that this gives leaves most of it out.
pub fn fill(home: &Home) -> String {
    apply(home, POLICY);
    home.import(&story(3, 14));
    save_key(home);
    minute(13 * 1440)
}

#[track_caller]
fn assert_same_tables(compact: &Bag, full: &Bag) {
    for table in ["changes", "history", "findings", "approvals"] {
        assert_eq!(compact.table(table), full.table(table), "{table}");
    }
    non_empty(full.table("changes"));
    for table in ["state-at-start", "state-at-end"] {
        let [compact, full] = [compact, full].map(|bag| {
            let mut rows = non_empty(bag.table(table));
            rows.iter_mut().for_each(|row| {
                row.retain(|column, _| {
                    !["since", "observation_age_seconds"].contains(&column.as_str())
                })
            });
            rows
        });
        assert_eq!(compact, full, "{table}");
    }
}

#[test]
fn it_has_the_tables_of_a_full_pack_and_few_of_its_records() {
    on_both_engines(|home| {
        let from = fill(home);
        home.ok(&["key", "rotate"]);
        home.write("held", home.ok(&["checkpoint"]));
        let flags = [
            "--from",
            &from,
            "--to",
            &minute(14 * 1440),
            "--sample",
            "3",
            "--seed",
            "s",
        ];
        let full = pack(home, &flags);
        let compact = pack(home, &[&flags[..], &["--compact"]].concat());
        assert_same_tables(&compact, &full);
        assert!(compact.text(RECORDS).len() < full.text(RECORDS).len() / 3);
        let ran = verify(home, "pack.zip", &["--checkpoint", "held"]);
        for words in [
            "This pack is compact",
            "as imported history is",
            "are unchanged since",
        ] {
            assert_says(&ran, 0, words);
        }
        assert!(!ran.out.contains("Complete for the period"));
    });
}

#[test]
fn it_proves_a_period_complete_that_was_recorded_as_it_happened() {
    let home = Home::new();
    fill(&home);
    home.write("held", home.ok(&["checkpoint"]));
    let record = |size: u32| {
        home.ok(&[
            "record",
            "spec",
            "--kind",
            "App",
            "--namespace",
            "shop",
            "--name",
            "api",
            "--author",
            "dev-a",
            "--spec",
            &format!(r#"{{"size":{size}}}"#),
        ])
    };
    record(1);
    record(2);
    let log = home.log();
    let from = log[log.len() - 1]["header"]["at"].as_str().unwrap();
    assert_eq!(
        pack(&home, &["--compact", "--from", from])
            .table("changes")
            .len(),
        1
    );
    assert_says(
        &verify(&home, "pack.zip", &["--checkpoint", "held"]),
        0,
        "Complete for the period",
    );
}

#[test]
fn a_clusters_obstacles_and_findings_stay() {
    let home = Home::new();
    apply(&home, "stuck_after: 15s");
    for source in ["earlier", "other"] {
        home.ok(&["import", &data("bad-day/audit.log.gz"), "--source", source]);
    }
    home.ok(&["import", &data("odd-day/audit.log.gz"), "--source", "lab"]);
    save_key(&home);
    let changes = home.report("changes", &["--source", "lab"]);
    let from = ["--from", &changes[changes.len() * 7 / 8]["requested_at"]];
    let (full, compact) = (
        pack(&home, &from),
        pack(&home, &[&from[..], &["--compact"]].concat()),
    );
    assert_same_tables(&compact, &full);
    assert_says(&verify(&home, "pack.zip", &[]), 0, "This pack is compact");
}

#[test]
fn a_scoped_one_shows_nothing_of_other_scopes_and_a_full_one_says_that_it_does() {
    let home = Home::new();
    apply(
        &home,
        "people:\n  canary: [canary@example.com]\n  Lead: [lead@example.com]\nfreezes:\n- {reason: canary, namespace: bank, days: [sunday]}\n\
        resources:\n- {namespace: bank, approvers: canary@example.com}\n\n- namespace: shop\n  approvals: 1\n  current: status.replicas == spec.replicas\n",
    );
    home.import(&story(3, 14));
    let at = minute(13 * 1440 + 5);
    home.import(&[
        json!({"type": "spec", "kind": "App", "namespace": "bank", "name": "vault", "author": "canary@example.com", "at": at, "ticket": "BANK-1", "spec": {}}),
        json!({"type": "approval", "author": "canary@example.com", "at": at, "ticket": "BANK-1", "decision": "approved"}),
        json!({"type": "note", "author": "dev-a", "at": at, "ticket": "BANK-1", "text": "canary"}),
    ]);
    // Earlier decisions of another scope, one without its author and one without its body.
    for part in ["author", "body"] {
        home.import(&[json!({"type": "approval", "author": "canary@example.com", "at": minute(5), "ticket": format!("BANK-1-{part}"), "decision": "approved"})]);
        let log = home.log();
        let approval = log
            .iter()
            .rfind(|it| it["header"]["type"] == "approval")
            .unwrap();
        home.ok(&[
            "erase",
            part,
            "--seq",
            &approval["header"]["seq"].to_string(),
            "--reason",
            "asked",
            "--yes",
        ]);
    }
    home.ok(&["token", "create", "canary", "--role", "read"]);
    home.ok(&[
        "erase", "author", "--name", "quiet", "--reason", "canary", "--yes",
    ]);
    save_key(&home);

    let flags = ["--from", &minute(13 * 1440), "-n", "shop"];
    let full = pack(&home, &flags);
    assert!(full.holds("canary") && full.text("data/cautions.txt").contains("of other scopes"));
    assert!(!pack(&home, &[&flags[..], &["--tables-only"]].concat()).holds("canary"));
    let compact = pack(&home, &[&flags[..], &["--compact"]].concat());
    assert!(!compact.holds("canary") && !compact.holds("BANK-1"));
    assert_same_tables(&compact, &full);
    assert_says(&verify(&home, "pack.zip", &[]), 0, "only the signer's word");
}

/// Packs that the key's holder has made to hide a record, each with what every verifier must say.
pub fn forgeries(home: &Home, bag: &Bag) -> Vec<(Vec<u8>, &'static str)> {
    let lines: Vec<&str> = bag.text(RECORDS).lines().collect();
    let last = lines
        .iter()
        .rposition(|it| it.contains(r#""type":"status""#) && it.contains(r#""body""#))
        .unwrap();
    let record: serde_json::Value = serde_json::from_str(lines[last]).unwrap();
    let as_node = format!(r#"{{"node":{},"height":0}}"#, record["hash"]);
    let node = lines
        .iter()
        .find(|it| it.starts_with(r#"{"node""#))
        .unwrap();
    let other_node = format!(r#"{{"node":"{}{}"#, "0".repeat(64), &node[73..]);
    [
        (
            bag.replacing(RECORDS, lines[last], &as_node),
            "the pack must have",
        ),
        (
            bag.stating(|it| it["compact"]["first_seq"] = 1_000_000.into()),
            "begins after its checkpoint",
        ),
        (bag.withholding(last + 1), "eras"),
        (bag.replacing(RECORDS, node, &other_node), "checkpoint"),
    ]
    .map(|(bag, words)| (bag.signed_again(home).zipped(), words))
    .into()
}

#[test]
fn nothing_of_the_period_can_hide_in_a_node() {
    let home = Home::new();
    let from = fill(&home);
    for (zip, words) in forgeries(&home, &pack(&home, &["--compact", "--from", &from])) {
        home.write("forged.zip", zip);
        assert_says(&verify(&home, "forged.zip", &[]), 1, words);
    }
}
