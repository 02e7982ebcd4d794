//! Notifications, and the feed of findings.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use serde_json::{Value, json};

use super::postgres::{Postgres, on_both_engines};
use super::receiver::{Receiver, SECRET};
use super::server::{Server, eventually, token};
use crate::intake::lab::output;
use crate::support::{Home, npm_package, words};

const FLAGS: [&str; 4] = ["--notify", "receivers.yaml", "--findings-every", "100ms"];

fn with_approvals(home: &Home) {
    home.write(
        "policy.yaml",
        "{stuck_after: 1s, fresh_for: forever, resources: [{kind: Release, approvals: 1}]}",
    );
    home.ok(&["policy", "apply", "policy.yaml"]);
}

/// A release that nobody approved goes live.
fn release(name: &str, at: Option<&str>) -> [Value; 2] {
    [("spec", "dev@example.com"), ("status", "agent")].map(|(side, author)| json!({"type": side, "kind": "Release", "namespace": "shop", "name": name, "author": author, "at": at, side: {"version": 1}}))
}

fn releases(range: std::ops::Range<u32>, at: Option<&str>) -> Vec<Value> {
    range
        .flat_map(|it| release(&format!("app-{it}"), at))
        .collect()
}

fn feed(server: &Server, token: &str, path: &mut String) -> Vec<Value> {
    let page = server.get(path, token).expect(200);
    *path = page.headers["link"]
        .to_str()
        .unwrap()
        .split(['<', '>'])
        .nth(1)
        .unwrap()
        .into();
    page.text
        .lines()
        .map(|it| serde_json::from_str(it).unwrap())
        .collect()
}

/// Each finding must have come, and always under one id.
fn assert_all_came(home: &Home, receiver: &Receiver, count: usize) {
    let expected: BTreeSet<String> = home
        .report("findings", &["--finding", "unapproved"])
        .iter()
        .map(|it| it["finding_id"].clone())
        .collect();
    assert_eq!(expected.len(), count);
    let mut ids: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    eventually("every finding was delivered", || {
        for it in receiver
            .accepted()
            .iter()
            .filter(|_| receiver.count() >= count)
        {
            ids.entry(it["data"]["finding_id"].as_str().unwrap().into())
                .or_default()
                .insert(it["headers"]["webhook-id"].to_string());
        }
        ids.len() >= count
    });
    assert!(ids.keys().eq(&expected) && ids.values().all(|it| it.len() == 1));
    eprintln!("{count} findings came in {} messages", receiver.count());
}

#[test]
fn a_thousand_findings_come_through_twenty_kills_and_a_failing_receiver() {
    let (home, receiver) = (Home::new(), Receiver::start());
    with_approvals(&home);
    home.write("receivers.yaml", receiver.file("findings: [unapproved]"));
    let mut dice = fastrand::Rng::with_seed(20);
    for round in 0..20 {
        receiver.fail(if round % 5 == 1 { 100 } else { 20 });
        let server = Server::with(&home, &FLAGS);
        home.import(&releases(round * 50..(round + 1) * 50, None));
        std::thread::sleep(std::time::Duration::from_millis(dice.u64(100..1200)));
        drop(server);
        // Spares the wait for the dead replica's lease, but for the last.
        if round < 19 {
            drop(home.sql("UPDATE notice_cursors SET held_at = 0 WHERE name <> ''"));
        }
    }
    receiver.fail(5);
    let _server = Server::with(&home, &FLAGS);
    assert_all_came(&home, &receiver, 1000);
}

#[test]
fn replicas_share_the_work_and_one_takes_over() {
    let Some(postgres) = Postgres::start() else {
        return;
    };
    let (home, receiver) = (Home::on(&postgres.database("askgot")), Receiver::start());
    with_approvals(&home);
    home.write("receivers.yaml", receiver.file("findings: [unapproved]"));
    let first = Server::with(&home, &FLAGS);
    home.import(&releases(0..1, None));
    receiver.wait_for(|_| true);
    let _second = Server::with(&home, &FLAGS);
    home.import(&releases(1..100, None));
    assert_all_came(&home, &receiver, 100);
    assert_eq!(receiver.count(), 100);
    drop(first);
    home.import(&releases(100..150, None));
    assert_all_came(&home, &receiver, 150);
}

#[test]
fn a_live_request_is_told_as_stuck_then_ended_then_achieved() {
    on_both_engines(|home| {
        with_approvals(home);
        let (receiver, writer) = (Receiver::start(), token(home, "ci --role relay"));
        home.write("receivers.yaml", receiver.file("outcomes: [achieved]"));
        let server = Server::with(home, &FLAGS);
        server
            .put("/v1/resources/Db/a/spec", &writer, r#"{"replicas": 2}"#)
            .expect(201);
        server
            .put(
                "/v1/resources/Db/a/status?author=agent",
                &writer,
                r#"{"readyReplicas": 1}"#,
            )
            .expect(201);
        let stuck = receiver.wait_for(|it| it["data"]["finding"] == "stuck");
        assert_eq!(
            [
                &stuck["type"],
                &stuck["data"]["severity"],
                &stuck["data"]["actor"]
            ],
            ["finding.new", "medium", "ci"]
        );
        assert_eq!(
            server.metric("askgot_findings_total{finding=\"stuck\"}"),
            Some(1.0)
        );
        let page = stuck["data"]["url"]
            .as_str()
            .unwrap()
            .strip_prefix(&server.url)
            .unwrap();
        assert!(
            server
                .get(page, &token(home, "reader --role read"))
                .expect(200)
                .text
                .contains("Stuck")
        );

        server
            .put(
                "/v1/resources/Db/a/status?author=agent",
                &writer,
                r#"{"readyReplicas": 2}"#,
            )
            .expect(201);
        assert_eq!(
            receiver.wait_for(|it| it["type"] == "finding.ended")["data"]["finding_id"],
            stuck["data"]["finding_id"]
        );
        assert_eq!(
            receiver.wait_for(|it| it["type"] == "change.outcome")["data"]["outcome"],
            "achieved"
        );

        if let Some(library) = npm_package("standardwebhooks") {
            let check = format!(
                "const it = {stuck}; new (require({library:?}).Webhook)('{SECRET}').verify(it.text_as_sent, it.headers)"
            );
            output(Command::new("node").args(["-e", &check]), "");
        }
    });
}

#[test]
fn old_history_is_one_message_and_the_feed_misses_nothing_that_comes_late() {
    on_both_engines(|home| {
        with_approvals(home);
        let receiver = Receiver::start();
        let (reader, outsider) = (
            token(home, "siem --role read"),
            token(home, "bank --role read --namespace bank"),
        );
        home.write("receivers.yaml", receiver.file(""));
        let server = Server::with(home, &FLAGS);
        let (mut next, mut lines) = ("/v1/findings".to_owned(), Vec::new());
        let mut read_until = |count: usize| {
            eventually("the feed had it", || {
                lines.extend(feed(&server, &reader, &mut next));
                lines.len() >= count
            });
            assert_eq!(lines.len(), count);
            lines[count - 1].clone()
        };
        home.import(&release("today", None));
        assert_eq!(read_until(1)["is_history"], false);
        home.import(&releases(0..300, Some("2025-03-01T10:00:00Z")));
        assert_eq!(read_until(301)["severity"], "high");
        let summary = receiver.wait_for(|it| it["type"] == "history.imported");
        assert_eq!(summary["data"]["counts"], json!({"unapproved": 300}));
        assert_eq!(receiver.count(), 2);

        let change = &home.report("changes", &["--name", "today"])[0]["change_id"];
        home.import(&[json!({"type": "approval", "change": change, "decision": "approved", "author": "lead@example.com", "at": "2025-03-01T10:00:00Z"})]);
        assert_eq!(read_until(302)["type"], "finding.cleared");
        receiver.wait_for(|it| it["type"] == "finding.cleared");
        assert_eq!(server.get("/v1/findings", &outsider).expect(200).text, "");

        assert!(
            server
                .get("/v1/findings", &reader)
                .text
                .contains("dev@example.com")
        );
        home.ok(&words(
            "erase author --by dev@example.com --reason asked --yes",
        ));
        assert!(
            !server
                .get("/v1/findings", &reader)
                .expect(200)
                .text
                .contains("dev@example.com")
        );
    });
}

#[test]
fn slack_hears_of_findings_and_of_damage_and_users_text_stays_text() {
    let (home, receiver) = (Home::new(), Receiver::start());
    with_approvals(&home);
    home.write(
        "receivers.yaml",
        format!(
            "receivers: [{{name: chat, slack: '{}/T0/hush', severity: high}}]",
            receiver.server.url
        ),
    );
    receiver.fail(100);
    let server = Server::with(&home, &[&FLAGS[..], &["--verify-every", "200ms"]].concat());
    home.import(&release("<!channel> https://evil.example", None));
    eventually("it waits", || {
        server.metric("askgot_notifications_waiting{receiver=\"chat\"}") == Some(1.0)
            && server.log().contains("503")
    });
    assert!(!server.log().contains("hush"));
    receiver.fail(0);
    let text = receiver.wait_for(|_| true)["text"]
        .as_str()
        .unwrap()
        .to_owned();
    assert!(
        text.starts_with("*Not approved*")
            && text.contains(&format!("<{}/findings/fnd-", server.url)),
        "{text}"
    );
    assert!(
        !text.contains("<!") && !text.contains("https://evil"),
        "{text}"
    );

    home.drop_triggers();
    home.sql("UPDATE records SET author = replace(author, 'dev', 'eve') WHERE type = 'spec'")
        .unwrap();
    receiver.wait_for(|it| {
        it["text"]
            .as_str()
            .unwrap()
            .starts_with("*The ledger is damaged*")
    });
}

#[test]
fn a_wrong_file_of_receivers_is_refused_without_its_secrets() {
    let home = Home::new();
    for (file, said) in [
        (
            "receivers: [{name: a, slak: 'https://a.example/hush'}]",
            "line 1",
        ),
        (
            "receivers: [{name: a, webhook: 'https://a.example/hush'}]",
            "either `webhook` and `secret`",
        ),
        (
            "receivers: [{name: a, webhook: 'https://a.example', secret: hush}]",
            "24 bytes",
        ),
        (
            "receivers: [{name: a, slack: hush}]",
            "must start with https://",
        ),
        (
            "receivers: [{name: a, slack: 'https://a.example', findings: [hush]}]",
            "line 1",
        ),
        (
            "receivers: [{name: a, slack: 'https://a.example'}, {name: a, slack: 'https://a.example'}]",
            "a name of its own",
        ),
    ] {
        home.write("receivers.yaml", file);
        let ran = home.run(&words("serve --listen 127.0.0.1:0 --notify receivers.yaml"));
        assert!(
            ran.code == 2 && ran.err.contains(said) && !ran.err.contains("hush"),
            "{file}: {ran:?}"
        );
    }
}
