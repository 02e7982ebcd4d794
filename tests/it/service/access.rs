//! Who may do what.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::postgres::on_both_engines;
use super::server::{Answer, Server, eventually, token};
use crate::support::Home;

const SPEC: &str = "/v1/resources/Db/a/spec";
const ROLES: [&str; 7] = [
    "spec", "status", "approve", "relay", "read", "admin", "manage",
];
const ANYONE: &str = "anyone";
const ANY_TOKEN: &str = "spec status approve relay read";

/// The route as OpenAPI names it; a request in the source `a`; the roles that may send it; and whether a
/// token that is limited to another source may.
const TABLE: &[(&str, &str, &str, &str, bool)] = &[
    (
        "PUT /v1/resources/{kind}/{name}/spec",
        "/v1/resources/Db/a/spec?source=a",
        "{}",
        "spec relay",
        false,
    ),
    (
        "PUT /v1/resources/{kind}/{name}/spec",
        "/v1/resources/Db/a/spec?source=a&author=kim",
        "{}",
        "relay",
        false,
    ),
    (
        "PUT /v1/resources/{kind}/{name}/status",
        "/v1/resources/Db/a/status?source=a",
        "{}",
        "status relay",
        false,
    ),
    (
        "POST /v1/records",
        "/v1/records",
        r#"{"type":"spec","source":"a","kind":"D","name":"a","spec":{}}"#,
        "spec relay",
        false,
    ),
    (
        "POST /v1/records",
        "/v1/records",
        r#"{"type":"status","source":"a","kind":"D","name":"a","status":{}}"#,
        "status relay",
        false,
    ),
    (
        "POST /v1/records",
        "/v1/records",
        r#"{"type":"approval","ticket":"T-1","decision":"approved"}"#,
        "approve relay",
        false,
    ),
    (
        "POST /v1/records",
        "/v1/records",
        r#"{"type":"note","text":"hello"}"#,
        "spec status approve relay",
        true,
    ),
    (
        "POST /v1/kubernetes/{source}/audit",
        "/v1/kubernetes/a/audit",
        r#"{"items":[]}"#,
        "relay",
        false,
    ),
    (
        "POST /v1/kubernetes/{source}/watch",
        "/v1/kubernetes/a/watch",
        r#"{"heartbeat":{"at":"2026-09-19T11:00:00Z","started":"2026-09-19T08:00:00Z"}}"#,
        "relay",
        false,
    ),
    (
        "POST /v1/git/{source}/commits",
        "/v1/git/a/commits",
        "",
        "relay",
        false,
    ),
    (
        "POST /v1/git/{source}/pull-requests",
        "/v1/git/a/pull-requests",
        "",
        "relay",
        false,
    ),
    (
        "POST /v1/terraform/{source}/runs",
        "/v1/terraform/a/runs",
        "",
        "relay",
        false,
    ),
    ("GET /v1/records", "/v1/records?source=a", "", "read", false),
    (
        "GET /v1/reports/{name}",
        "/v1/reports/changes?source=a",
        "",
        "read",
        false,
    ),
    ("GET /v1/findings", "/v1/findings", "", "read", true),
    (
        "POST /v1/packs",
        "/v1/packs?source=a&tables_only=true",
        "",
        "read",
        false,
    ),
    (
        "POST /v1/tokens",
        "/v1/tokens",
        r#"{"name":"new","roles":["read"]}"#,
        "manage",
        false,
    ),
    (
        "DELETE /v1/tokens/{name}",
        "/v1/tokens/new",
        "",
        "manage",
        false,
    ),
    (
        "POST /v1/policy",
        "/v1/policy",
        "stuck_after: 5m",
        "manage",
        false,
    ),
    ("GET /v1/checkpoint", "/v1/checkpoint", "", "read", true),
    ("GET /v1/keys", "/v1/keys", "", "read", true),
    (
        "GET /v1/proofs/inclusion/{seq}",
        "/v1/proofs/inclusion/1",
        "",
        "read",
        true,
    ),
    (
        "GET /v1/proofs/consistency/{old_size}",
        "/v1/proofs/consistency/1",
        "",
        "read",
        true,
    ),
    ("GET /v1/token", "/v1/token", "", ANY_TOKEN, true),
    ("GET /healthz", "/healthz", "", ANYONE, true),
    ("GET /readyz", "/readyz", "", ANYONE, true),
    ("GET /metrics", "/metrics", "", ANYONE, true),
];

/// A webhook takes a signature, not a token.
const TESTED_ELSEWHERE: [&str; 1] = ["POST /v1/webhooks/pull-requests"];

fn refusals(home: &Home) -> Vec<Value> {
    home.log()
        .into_iter()
        .filter(|record| record["header"]["type"] == "refusal")
        .collect()
}

#[test]
fn every_route_answers_every_kind_of_caller_as_the_table_says() {
    on_both_engines(|home| {
        let (expired, revoked) = (
            token(home, "old --role admin --expires 1s"),
            token(home, "gone --role admin"),
        );
        home.ok(&["token", "revoke", "gone"]);
        let holders =
            ROLES.map(|role| (role, token(home, &format!("{role}-holder --role {role}"))));
        let outsiders = ["--source", "--namespace"]
            .map(|limit| token(home, &format!("x{limit} --role admin {limit} b")));
        let (server, unknown) = (Server::start(home), format!("askgot_{}", "0".repeat(48)));
        eventually("it expires", || {
            server.get("/v1/token", &expired).text.contains("expired")
        });

        for &(route, path, body, roles, beyond_scope) in TABLE {
            let check = |who: &str, token: &str, expected: u16| {
                let answer = Answer::to(
                    server
                        .request(route.split(' ').next().unwrap(), path, token)
                        .body(body),
                );
                assert_eq!(
                    if answer.status == 201 {
                        200
                    } else {
                        answer.status
                    },
                    expected,
                    "{who}: {path} {body}: {answer:?}"
                );
            };
            for (role, token) in &holders {
                let includes = |needed: &str| match *role {
                    "admin" => needed != "manage",
                    "manage" => ["manage", "read"].contains(&needed),
                    _ => needed == *role,
                };
                let may = roles == ANYONE || roles.split(' ').any(includes);
                check(role, token, if may { 200 } else { 403 });
            }
            for (who, token) in [
                ("none", ""),
                ("junk", "x"),
                ("unknown", &unknown),
                ("expired", &expired),
                ("revoked", &revoked),
            ] {
                check(who, token, if roles == ANYONE { 200 } else { 401 });
            }
            check(
                "another source",
                &outsiders[0],
                if beyond_scope { 200 } else { 403 },
            );
            if route.starts_with("PUT") || route == "POST /v1/records" {
                check(
                    "another namespace",
                    &outsiders[1],
                    if beyond_scope { 200 } else { 403 },
                );
            }
        }

        let api = server.get("/openapi.json", "").expect(200).json();
        let routes = api["paths"]
            .as_object()
            .unwrap()
            .iter()
            .flat_map(|(path, methods)| {
                methods
                    .as_object()
                    .unwrap()
                    .keys()
                    .map(move |method| format!("{} {path}", method.to_uppercase()))
            });
        assert_eq!(
            routes.collect::<BTreeSet<_>>(),
            TABLE
                .iter()
                .map(|row| row.0)
                .chain(TESTED_ELSEWHERE)
                .map(str::to_owned)
                .collect()
        );
    });
}

#[test]
fn refusals_name_the_role_and_are_recorded_within_bounds() {
    let home = Home::new();
    let (server, ci, agent) = (
        Server::start(&home),
        token(&home, "ci --role spec"),
        token(&home, "agent --role status"),
    );
    server
        .put(
            &format!("{SPEC}?namespace=shop"),
            &agent,
            r#"{"a":"private"}"#,
        )
        .problem(403, "lacks the role `spec`");
    server
        .put("/v1/resources/Db/a/status", &ci, "{}")
        .problem(403, "lacks the role `status`");
    let first = &refusals(&home)[0];
    assert_eq!(
        (&first["header"]["namespace"], &first["header"]["name"]),
        (&json!("shop"), &json!("a"))
    );
    assert_eq!(
        (&first["author"]["name"], &first["body"]["attempted"]),
        (&json!("agent"), &json!("spec"))
    );
    assert!(!first.to_string().contains("private"));
    let denied = &home.report("findings", &["--namespace", "shop"])[0];
    assert_eq!(
        (denied["finding"].as_str(), denied["actor"].as_str()),
        ("denied", "agent")
    );

    for _ in 0..30 {
        server.put(SPEC, &agent, "{}").expect(403);
        server.put(SPEC, "", "{}").problem(401, "Authorization");
    }
    assert_eq!(refusals(&home).len(), 20 + 1);
    assert_eq!(
        server.metric(r#"askgot_refusals_total{recorded="false"}"#),
        Some(11.0)
    );
    assert_eq!(server.metric("askgot_anonymous_failures_total"), Some(30.0));
}

#[test]
fn a_limited_token_reads_and_writes_only_its_own() {
    on_both_engines(|home| {
        let (server, admin) = (Server::start(home), token(home, "root --role admin"));
        let shop = token(home, "shop --role read,relay --source a --namespace shop");
        let spec = |source, namespace| json!({"type": "spec", "source": source, "namespace": namespace, "kind": "Db", "name": "a", "spec": {}});
        let all = json!([
            spec("a", "shop"),
            spec("a", "bank"),
            spec("b", "shop"),
            spec("a", "")
        ]);
        server.post("/v1/records", &shop, &all).problem(
            403,
            "record 2: the token `shop` is limited to the namespace `shop`",
        );
        let receipts = server.post("/v1/records", &admin, &all).expect(201).json();
        let change = |index: usize| &receipts["records"][index]["change_id"];
        let report = crate::support::csv_rows(
            &server
                .get("/v1/reports/changes?format=csv", &shop)
                .expect(200)
                .text,
        );
        assert!(
            report.len() == 1 && *change(0) == report[0]["change_id"],
            "{report:?}"
        );
        server
            .get("/v1/reports/state?namespace=shop&namespace=bank", &shop)
            .problem(403, "`bank`");
        let approve =
            |index| json!({"type": "approval", "change": change(index), "decision": "approved"});
        server.post("/v1/records", &shop, approve(0)).expect(201);
        server
            .post("/v1/records", &shop, approve(1))
            .problem(403, "no such `change`");
        let seen = server.get("/v1/records", &shop).json();
        assert_eq!(
            (&seen["header"]["source"], &seen["header"]["namespace"]),
            (&json!("a"), &json!("shop"))
        );
        server
            .get("/v1/records?namespace=bank", &shop)
            .problem(403, "`bank`");

        let events = |namespace| {
            json!({"items": [{"verb": "delete", "stage": "ResponseComplete", "stageTimestamp": "2026-09-19T11:00:00Z",
                "objectRef": {"resource": "pods", "namespace": namespace, "name": "p"}, "responseStatus": {"code": 200}}]})
        };
        server
            .post("/v1/kubernetes/a/audit", &shop, events("bank"))
            .problem(403, "`bank`");
        assert_eq!(
            server
                .post("/v1/kubernetes/a/audit", &shop, events("shop"))
                .json()["added"],
            1
        );
    });
}

#[test]
fn a_limited_token_explains_and_learns_nothing_beyond_its_namespace() {
    let home = Home::new();
    for (source, namespace) in [("ours", "shop"), ("ours", "bank"), ("theirs", "bank")] {
        let record = |side: &str, minute: u32, body: Value| {
            let at = format!("2026-09-19T11:{minute:02}:00Z");
            json!({"type": side, "kind": "App", "namespace": namespace, "name": "a", "author": side, "at": at, side: body})
        };
        let (asked, got) = (json!({"replicas": 2}), json!({"readyReplicas": 1}));
        home.write(
            "bank.json",
            json!([record("spec", 0, asked), record("status", 30, got)]).to_string(),
        );
        home.ok(&["import", "bank.json", "--source", source]);
    }
    let (server, admin) = (Server::start(&home), token(&home, "root --role admin"));
    let shop = token(&home, "shop --role read,spec --namespace shop");
    for source in ["ours", "theirs"] {
        let gap = json!({"gap": {"source": source, "from": "2026-09-19T11:40:00Z", "cause": "cannot watch bank"}});
        server
            .post(&format!("/v1/kubernetes/{source}/watch"), &admin, gap)
            .expect(200);
    }
    for path in [
        "/v1/reports/coverage",
        "/v1/reports/findings",
        "/v1/reports/incident",
        "/",
    ] {
        let [all, seen] = [&admin, &shop].map(|token| server.get(path, token).expect(200).text);
        assert!(
            all.contains("theirs") && all.contains("cannot watch bank"),
            "{all}"
        );
        assert!(
            seen.contains("withheld") && !seen.contains("theirs") && !seen.contains("bank"),
            "{seen}"
        );
    }
    let findings = home.report("findings", &[]);
    assert!(
        ["shop", "bank", ""]
            .iter()
            .all(|namespace| findings.iter().any(|row| row["namespace"] == *namespace))
    );
    for row in findings {
        let note = json!({"type": "note", "text": "expected", "finding": row["finding_id"]});
        server
            .post("/v1/records", &shop, note)
            .expect(if row["namespace"] == "shop" { 201 } else { 403 });
    }
}

#[test]
fn tokens_are_made_replaced_and_revoked_under_a_running_service() {
    let home = Home::new();
    let (server, old) = (Server::start(&home), token(&home, "ci --role spec"));
    assert_eq!(
        server.get("/v1/token", &old).json()["roles"],
        json!(["spec"])
    );
    assert!(
        home.run(&["token", "create", "ci", "--role", "spec"])
            .err
            .contains("--another")
    );
    assert!(
        home.run(&[
            "token",
            "create",
            "x",
            "--role",
            "spec",
            "--expires",
            "2001-01-01"
        ])
        .err
        .contains("future")
    );
    let new = token(&home, "ci --role spec --another");
    home.ok(&["token", "revoke", "ci", "--number", "3"]);
    eventually("it is revoked", || {
        server.get("/v1/token", &old).status == 401
    });
    server.put(SPEC, &old, "{}").problem(401, "revoked");
    server.put(SPEC, &new, "{}").expect(201);

    assert_eq!(refusals(&home)[0]["author"]["name"], "ci");
    let listed = home.ok(&["token", "list"]);
    assert!(
        listed.contains("revoked") && listed.contains("in force"),
        "{listed}"
    );
    assert!(!home.ok(&["log"]).contains(&new[7..]));
}

#[test]
fn no_edit_of_the_database_makes_or_revives_a_token() {
    const REVOCATION: &str = "(SELECT max(seq) FROM records WHERE type = 'token')";
    let edits = [
        format!("DELETE FROM records WHERE seq = {REVOCATION}"),
        format!("UPDATE records SET type = 'note' WHERE seq = {REVOCATION}"),
        format!("UPDATE records SET body = replace(body, 'revoked', 'ignored') WHERE seq = {REVOCATION}"),
        // The revoked token's own grant, slipped in anew past the head.
        "CREATE TEMP TABLE forged AS SELECT * FROM records WHERE seq = 3; \
         UPDATE forged SET seq = 7, id = lower(hex(randomblob(16))); INSERT INTO records SELECT * FROM forged"
            .into(),
    ];
    for edit in edits {
        let home = Home::new();
        let (gone, ci) = (
            token(&home, "gone --role admin"),
            token(&home, "ci --role spec"),
        );
        home.ok(&["token", "revoke", "gone"]);
        let server = Server::start(&home);
        server.put(SPEC, &ci, "{}").expect(201);
        home.drop_triggers();
        home.sql(&edit).unwrap();
        server.get("/readyz", "");
        server.get("/v1/records", &gone).problem(401, "revoked");
        drop(server);

        if edit.contains("forged") {
            let server = Server::start(&home);
            server.get("/v1/records", &gone).problem(401, "revoked");
            server.put(SPEC, &ci, "{}").problem(503, "askgot verify");
        } else {
            let start = home.run(&["serve", "--listen", "127.0.0.1:0"]);
            assert!(
                start.code == 1 && start.err.contains("by hand"),
                "{edit}: {start:?}"
            );
        }
    }
}
