//! `expire` and `hold`.

use serde_json::{Value, json};

use super::{POLICY, apply, minute, story};
use crate::service::postgres::on_both_engines;
use crate::service::server::{Server, eventually};
use crate::support::own_form::with;
use crate::support::{Home, Row, data, non_empty};

fn fill(home: &Home) {
    apply(home, POLICY);
    home.import(&story(7, 8));
}

fn bodies(home: &Home, namespace: &str) -> usize {
    let log = home.log();
    log.iter()
        .filter(|it| it["header"]["namespace"] == namespace && it.get("body").is_some())
        .count()
}

fn verdicts(home: &Home, reports: &[&str], flags: &[&str]) -> Vec<Vec<Row>> {
    let rows = |report: &&str| {
        non_empty(home.report(report, &[&["--at", &minute(9 * 1440)], flags].concat()))
    };
    reports.iter().map(rows).collect()
}

#[test]
fn expiring_details_keeps_every_verdict() {
    on_both_engines(|home| {
        fill(home);
        let reports = ["changes", "findings", "state", "summary", "approvals"];
        let (before, had) = (verdicts(home, &reports, &[]), bodies(home, "shop"));
        let words = ["expire", "details", "--before", &minute(7 * 1440)];
        let shown = home.run(&words);
        assert!(
            shown.code == 2
                && shown.out.contains("This would remove the body of")
                && bodies(home, "shop") == had
        );
        home.ok(&[&words[..], &["--yes"]].concat());
        assert!(bodies(home, "shop") < had * 3 / 4);
        assert_eq!(verdicts(home, &reports, &[]), before);
        home.ok(&["verify"]);
        home.ok(&["pack", "-o", "pack.zip"]);
        home.ok(&["verify", "pack.zip"]);
    });
}

#[test]
fn expiring_a_clusters_details_keeps_every_verdict() {
    let home = Home::new();
    apply(&home, "stuck_after: 15s");
    home.ok(&["import", &data("bad-day/audit.log.gz")]);
    let verdicts =
        || ["changes", "findings", "incident"].map(|it| non_empty(home.report(it, &["--all"])));
    let (before, had) = (verdicts(), bodies(&home, "shop"));
    home.ok(&["expire", "details", "--before", "0s", "--yes"]);
    assert!(bodies(&home, "shop") < had);
    assert_eq!(verdicts(), before);
}

#[test]
fn expiring_a_period_keeps_what_came_after_and_accuses_nobody() {
    on_both_engines(|home| {
        fill(home);
        let end = minute(5 * 1440);
        let reports = ["changes", "findings", "history", "approvals"];
        let (mut later, had) = (
            verdicts(home, &reports, &["--from", &end]),
            bodies(home, "shop"),
        );
        // A late approval of a change that expires is neither shown with it nor called unused.
        later[3].retain(|it| it["outcome"] == "unused" || it["requested_at"][..16] >= end[..16]);
        home.ok(&["expire", "all", "--before", &end, "--yes"]);
        assert!(bodies(home, "shop") < had);
        assert_eq!(verdicts(home, &reports, &["--from", &end]), later);
        assert_eq!(verdicts(home, &reports[..2], &[]), later[..2]);
        assert!(home.run(&["report", "changes"]).err.contains("has expired"));
        home.ok(&["pack", "-o", "pack.zip"]);
        assert!(home.ok(&["verify", "pack.zip"]).contains("has expired"));
        let coverage = home.report("coverage", &["--to", &end]);
        assert!(
            coverage
                .iter()
                .any(|it| it["coverage"] == "blind" && it["detail"].contains("expired"))
        );
        home.ok(&["verify"]);
    });
}

/// Where tickets are limited, the first change under each recent one stays as well.
#[test]
fn expiring_a_period_removes_most_of_it() {
    let home = Home::new();
    apply(&home, &POLICY.replace("one-resource", "any"));
    home.import(&story(7, 8));
    let had = bodies(&home, "shop");
    home.ok(&["expire", "all", "--before", &minute(5 * 1440), "--yes"]);
    assert!(bodies(&home, "shop") < had / 2);
}

#[test]
fn a_hold_stops_expiry_and_erasure_until_it_is_released() {
    let home = Home::new();
    fill(&home);
    let mistyped = home.run(&["hold", "add", "-n", "bnak", "--reason", "litigation"]);
    assert!(mistyped.code == 2 && mistyped.err.contains("Known: bank"));
    home.ok(&["hold", "add", "-n", "bank", "--reason", "litigation"]);
    let hold = home.log().len().to_string();
    assert!(
        home.ok(&["hold", "list"])
            .contains(&format!("Hold {hold}: namespace bank"))
    );
    let reports = ["changes", "findings", "history", "approvals"];
    let (before, had) = (
        verdicts(&home, &reports, &["-n", "bank"]),
        bodies(&home, "bank"),
    );

    for erased in [
        ["body", "-n", "bank"],
        ["author", "--by", "lead@example.com"],
    ] {
        let ran = home.run(&[&["erase"], &erased[..], &["--reason", "asked", "--yes"]].concat());
        assert!(
            ran.code == 2 && ran.err.contains(&format!("legal hold {hold}")),
            "{ran:?}"
        );
    }
    assert_eq!(
        home.run(&[
            "erase", "body", "--seq", &hold, "--reason", "asked", "--yes"
        ])
        .code,
        2
    );
    for what in ["details", "all"] {
        home.ok(&["expire", what, "--before", &minute(6 * 1440), "--yes"]);
    }
    assert_eq!(
        (
            verdicts(&home, &reports, &["-n", "bank"]),
            bodies(&home, "bank")
        ),
        (before, had)
    );

    home.ok(&["hold", "release", &hold, "--reason", "settled"]);
    assert_eq!(
        home.run(&["hold", "release", &hold, "--reason", "again"])
            .code,
        2
    );
    home.ok(&["expire", "all", "--before", &minute(6 * 1440), "--yes"]);
    assert!(bodies(&home, "bank") < had);
    assert_eq!(home.report("changes", &["--to", &minute(6 * 1440)]), []);
}

#[test]
fn the_service_expires_what_the_policy_says() {
    let home = Home::new();
    fill(&home);
    assert!(
        home.run(&["expire", "details"])
            .err
            .contains("retention.details")
    );
    home.write("slip.yaml", "retention: {all: 7m}");
    assert!(
        home.run(&["policy", "apply", "slip.yaml"])
            .err
            .contains("30 days or more")
    );
    apply(&home, "retention: {details: 30days, all: 100years}");
    let had = bodies(&home, "shop");
    let _server = Server::start(&home);
    eventually("the details have expired", || bodies(&home, "shop") < had);
    non_empty(home.report("changes", &["--to", &minute(1440)]));
}

fn of(name: &str, day: &str, side: &str, body: Value) -> Value {
    let (author, time) = if side == "spec" {
        ("dev@example.com", "09:00")
    } else {
        ("operator", "09:01")
    };
    json!({"type": side, "kind": "App", "namespace": "shop", "name": name, "author": author, "at": format!("{day}T{time}:00Z"), side: body})
}

/// A request and the status that achieves it.
fn resize(name: &str, day: &str, size: u32, ticket: &str) -> Vec<Value> {
    let spec = with(
        of(name, day, "spec", json!({"size": size})),
        "ticket",
        ticket,
    );
    vec![
        spec,
        of(
            name,
            day,
            "status",
            json!({"phase": "active", "size": size}),
        ),
    ]
}

/// Half a year of changes, which is more than an expiry keeps.
fn past(name: &str) -> Vec<Value> {
    (1..=6)
        .flat_map(|it| resize(name, &format!("2024-0{it}-01"), it, &format!("{name}-{it}")))
        .collect()
}

fn decision(day: &str, author: &str, decision: &str) -> Vec<Value> {
    vec![
        json!({"type": "approval", "at": format!("{day}T08:00:00Z"), "ticket": "T1", "author": author, "decision": decision}),
    ]
}

/// Requires that records which come after an expiry are judged as without it. Gives the findings since.
fn findings_after_expiry(
    what: &str,
    policy: &str,
    earlier: &[Vec<Value>],
    later: &[Value],
) -> Vec<String> {
    let [expired, whole] = [true, false].map(|expires| {
        let home = Home::new();
        apply(
            &home,
            &format!("{{fresh_for: forever, resources: [{{kind: App, {policy}}}]}}"),
        );
        home.import(&earlier.concat());
        if expires {
            let had = bodies(&home, "shop");
            home.ok(&["expire", what, "--before", "2025-01-01", "--yes"]);
            assert!(bodies(&home, "shop") < had);
        }
        home.import(later);
        ["changes", "findings"].map(|it| {
            let mut rows = home.report(it, &["--from", "2025-01-01", "--at", "2025-02-01"]);
            for row in &mut rows {
                row.retain(|column, _| {
                    [
                        "name",
                        "outcome",
                        "finding",
                        "authorisation",
                        "test_approved",
                        "test_tested",
                    ]
                    .contains(&column.as_str())
                });
            }
            rows
        })
    });
    assert_eq!(expired, whole);
    assert_ne!(whole.concat(), []);
    whole[1].iter().map(|it| it["finding"].clone()).collect()
}

#[test]
fn a_ticket_that_stays_keeps_its_rejections_and_its_first_use() {
    let approval = decision("2024-12-20", "lead@example.com", "approved");
    let rejection = decision("2024-03-01", "security@example.com", "rejected");
    let later = resize("api", "2025-01-05", 9, "T1");
    let earlier = [past("api"), rejection, approval.clone()];
    assert_ne!(
        findings_after_expiry("all", "approvals: 1", &earlier, &later),
        [""; 0]
    );

    let busy = (2..9)
        .flat_map(|it| resize("db", &format!("2024-12-2{it}"), it, ""))
        .collect();
    let earlier = [
        past("api"),
        approval,
        resize("db", "2024-12-21", 1, "T1"),
        busy,
    ];
    assert_eq!(
        findings_after_expiry("all", "approvals: 1, ticket_covers: any", &earlier, &later),
        [""; 0]
    );
    assert_eq!(
        findings_after_expiry(
            "all",
            "approvals: 1, ticket_covers: one-resource",
            &earlier,
            &later
        ),
        ["ticket-reused"]
    );
}

#[test]
fn an_expiry_keeps_each_reporters_last_word_and_tests_that_came_early() {
    let active = |day: u32| {
        of(
            "api",
            &format!("2024-12-{day}"),
            "status",
            json!({"phase": "active", "size": 6}),
        )
    };
    let stage = |day: &str, stage: &str, version: &str| {
        of(
            "web",
            day,
            "status",
            json!({"stage": stage, "result": "success", "version": version}),
        )
    };
    for what in ["details", "all"] {
        let earlier = [
            past("api"),
            vec![with(active(10), "author", "probe")],
            (11..20).map(active).collect(),
        ];
        let failed = of(
            "api",
            "2025-01-05",
            "status",
            json!({"phase": "failed", "size": 6}),
        );
        assert!(
            findings_after_expiry(what, "approvals: 0", &earlier, &[failed])
                .contains(&"conflicting-status".into())
        );

        let release = vec![
            of("web", "2024-11-01", "spec", json!({"version": "1.0"})),
            stage("2024-11-01", "test", "1.0"),
            stage("2024-11-02", "deploy", "1.0"),
        ];
        let ahead = (0..8)
            .map(|it| stage(&format!("2024-12-1{it}"), "test", &format!("2.{it}")))
            .collect();
        let earlier = [earlier.concat(), release, ahead];
        let later = [
            of("web", "2025-01-05", "spec", json!({"version": "2.0"})),
            stage("2025-01-05", "deploy", "2.0"),
        ];
        assert_eq!(
            findings_after_expiry(what, "name: web, stages: [test, deploy]", &earlier, &later),
            [""; 0]
        );
    }
}

#[test]
fn a_deleted_resource_expires_whole() {
    let home = Home::new();
    home.import(&past("api"));
    home.import(&[("spec", "dev@example.com"), ("status", "operator")].map(|(side, author)| {
        json!({"type": side, "kind": "App", "namespace": "shop", "name": "api", "author": author, "at": "2024-08-01T00:00:00Z", "deleted": true})
    }));
    let said = home.ok(&["expire", "all", "--before", "2025-01-01", "--yes"]);
    assert!(said.contains("keeps 0 records"), "{said}");
    assert_eq!(bodies(&home, "shop"), 0);
}

#[test]
fn a_late_request_is_not_called_unanswered_for_statuses_that_expired() {
    let home = Home::new();
    apply(&home, "fresh_for: forever");
    home.import(&resize("api", "2024-01-01", 1, ""));
    let again = |it| {
        of(
            "api",
            &format!("2024-0{it}-01"),
            "status",
            json!({"phase": "active", "size": 1}),
        )
    };
    home.import(&Vec::from_iter((2..9).map(again)));
    home.ok(&["expire", "details", "--before", "2025-01-01", "--yes"]);
    home.import(&[of(
        "api",
        "2024-05-01",
        "spec",
        json!({"size": 1, "zone": "b"}),
    )]);
    let flags = ["--at", "2024-07-15"];
    assert_eq!(home.report("changes", &flags)[1]["outcome"], "unverified");
    assert_eq!(home.report("findings", &flags), []);
}

#[test]
fn a_hold_on_a_name_keeps_what_it_depends_on() {
    let home = Home::new();
    apply(
        &home,
        "{fresh_for: forever, resources: [{name: api, depends_on: [{kind: App, name: db}]}]}",
    );
    let outage = vec![of(
        "db",
        "2024-01-10",
        "status",
        json!({"phase": "failed", "size": 1}),
    )];
    home.import(&[past("api"), past("db"), outage].concat());
    let findings = || non_empty(home.report("findings", &["--name", "api"]));
    let before = findings();
    let mistyped = home.run(&["hold", "add", "--name", "aip", "--reason", "litigation"]);
    assert!(mistyped.code == 2 && mistyped.err.contains("No resource is named “aip”"));
    home.ok(&["hold", "add", "--name", "api", "--reason", "litigation"]);
    assert!(
        home.ok(&["expire", "all", "--before", "2025-01-01", "--yes"])
            .contains("namespace shop")
    );
    assert_eq!(findings(), before);
}

#[test]
fn a_finding_that_goes_on_keeps_the_notes_on_its_expired_change() {
    let home = Home::new();
    home.import(&past("api"));
    home.import(&[
        with(of("api", "2024-07-01", "spec", json!({"size": 7})), "ticket", "T1"),
        json!({"type": "note", "author": "lead@example.com", "at": "2024-07-02T00:00:00Z", "ticket": "T1", "text": "waits for quota"}),
of("api", "2024-07-01", "status", json!({"phase": "pending", "size": 6})),
of("api", "2025-02-01", "status", json!({"phase": "pending", "size": 6})),
    ]);
    home.ok(&["expire", "all", "--before", "2025-01-01", "--yes"]);
    assert!(
        home.ok(&["report", "findings", "--format", "csv"])
            .contains("waits for quota")
    );
}
