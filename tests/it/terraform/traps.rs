//! What the recorded providers cannot do, in the documented formats.

use serde_json::{Value, json};

use super::{assert_not_kept, import};
use crate::support::{Home, cells};

const ADDRESS: &str = "aws_instance.web";

fn at(day: u32, second: usize) -> String {
    format!("2026-03-{day:02}T10:00:{second:02}+01:00")
}

fn entry(actions: &[&str], before: Value, after: Value) -> Value {
    json!({"address": ADDRESS, "mode": "managed", "type": "aws_instance", "name": "web", "change": {"actions": actions, "before": before, "after": after}})
}

fn plan(day: u32, changes: &[Value], drift: &[Value]) -> Value {
    json!({"format_version": "1.2", "terraform_version": "1.15.5", "timestamp": at(day, 0), "resource_changes": changes, "resource_drift": drift})
}

/// Each step is a type of line and an action.
fn lines(steps: &[(&str, &str)]) -> Vec<Value> {
    let line = |(sort, action): &(&str, &str)| {
        let key = if *sort == "planned_change" {
            "change"
        } else {
            "hook"
        };
        json!({"type": sort, key: {"resource": {"addr": ADDRESS, "resource_type": "aws_instance"}, "action": action}})
    };
    steps.iter().map(line).collect()
}

fn done(action: &str) -> Vec<Value> {
    let steps = lines(&[
        ("planned_change", action),
        ("apply_start", action),
        ("apply_complete", action),
    ]);
    [
        steps,
        vec![json!({"type": "change_summary", "changes": {"operation": "apply"}})],
    ]
    .concat()
}

fn error(address: &str, detail: &str) -> Value {
    json!({"type": "diagnostic", "diagnostic": {"severity": "error", "summary": "It failed", "detail": detail, "address": address}})
}

fn record(home: &Home, day: u32, plan: &Value, log: &[Value], state: Option<Value>) -> String {
    let mut files = vec!["plan.json"];
    home.write("plan.json", serde_json::to_string_pretty(plan).unwrap());
    if !log.is_empty() {
        let all = [&[json!({"type": "version", "ui": "1.3"})], log].concat();
        let stamped = all.into_iter().enumerate().map(|(second, mut line)| {
            (line["@module"], line["@timestamp"]) =
                ("terraform.ui".into(), at(day, second + 1).into());
            format!("{line}\n")
        });
        home.write("apply.log", stamped.collect::<String>());
        files.push("apply.log");
    }
    if let Some(instances) = state {
        let resource = json!({"mode": "managed", "type": "aws_instance", "name": "web", "instances": instances});
        home.write(
            "terraform.tfstate",
            json!({"version": 4, "serial": 1, "lineage": "a", "resources": [resource]}).to_string(),
        );
        files.push("terraform.tfstate");
    }
    let ran = import(home, &files);
    assert_eq!(ran.code, 0, "{ran:?}");
    ran.out
}

#[test]
fn drift_that_is_an_update_is_one_finding_for_each_episode() {
    let home = Home::new();
    let (small, large) = (
        json!({"size": "small", "tags": null}),
        json!({"size": "large", "tags": {}}),
    );
    let drift = [entry(&["update"], small.clone(), large.clone())];
    let state = |day| cells(&home.report("state", &["--at", &at(day, 59)]), "state");
    record(
        &home,
        1,
        &plan(1, &[entry(&["create"], Value::Null, small.clone())], &[]),
        &done("create"),
        None,
    );
    // An empty map in place of none is no drift.
    let said = record(
        &home,
        2,
        &plan(
            2,
            &[],
            &[entry(
                &["update"],
                small.clone(),
                json!({"size": "small", "tags": {}}),
            )],
        ),
        &[],
        None,
    );
    assert!(said.contains("added 1 record,"), "{said}");
    record(&home, 3, &plan(3, &[], &[]), &[], None);
    record(&home, 6, &plan(6, &[], &drift), &[], None);
    record(&home, 7, &plan(7, &[], &drift), &[], None);
    record(
        &home,
        8,
        &plan(8, &[entry(&["update"], large, small)], &drift),
        &done("update"),
        None,
    );
    record(&home, 9, &plan(9, &[], &drift), &[], None);
    assert_eq!(
        [4, 5, 7, 8].map(state).concat(),
        ["achieved", "unverified", "degraded", "achieved"]
    );
    assert_eq!(
        cells(
            &home.report("findings", &[]),
            "finding started_at ended_at detail"
        ),
        [
            "drift|2026-03-06T09:00:00.000000Z|2026-03-08T09:00:04.000000Z|a refresh found it altered: size",
            "drift|2026-03-09T09:00:00.000000Z||a refresh found it altered: size"
        ]
    );
}

#[test]
fn half_a_replacement_fails_and_the_deposed_object_has_its_own_change() {
    let home = Home::new();
    let replace = entry(
        &["create", "delete"],
        json!({"size": 1}),
        json!({"size": 2}),
    );
    let steps = [
        ("planned_change", "replace"),
        ("apply_start", "create"),
        ("apply_complete", "create"),
        ("apply_start", "delete"),
        ("apply_errored", "delete"),
    ];
    record(
        &home,
        1,
        &plan(1, &[replace], &[]),
        &[lines(&steps), vec![error(ADDRESS, "in use")]].concat(),
        None,
    );
    let mut deposed = entry(&["delete"], json!({"size": 1}), Value::Null);
    deposed["deposed"] = "0a1b2c3d".into();
    let kept = entry(&["no-op"], json!({"size": 2}), json!({"size": 2}));
    record(
        &home,
        2,
        &plan(2, &[kept, deposed], &[]),
        &done("delete"),
        Some(json!([{"attributes": {"size": 2}}])),
    );
    assert_eq!(
        cells(
            &home.report("changes", &[]),
            "action group outcome obstacle"
        ),
        [
            "replace||failed|It failed: in use",
            "delete|deposed|achieved|"
        ]
    );
    assert_eq!(
        cells(&home.report("state", &[]), "group presence"),
        ["|present", "deposed|gone"]
    );
}

#[test]
fn a_change_that_completed_is_not_achieved_if_its_check_or_the_state_says_otherwise() {
    let update = [entry(&["update"], json!({"size": 1}), json!({"size": 2}))];
    let mut check = error("", "too small");
    check["diagnostic"]["snippet"] = json!({"context": "resource \"aws_instance\" \"web\""});
    let checked = [&done("update")[..3], &[check]].concat();
    for (log, state, outcome) in [
        (
            done("update"),
            json!([{"attributes": {"size": 2}}]),
            "achieved",
        ),
        (
            done("update"),
            json!([{"attributes": {"size": 1}}]),
            "unverified",
        ),
        (
            done("update"),
            json!([{"attributes": {"size": 2}, "status": "tainted"}]),
            "unverified",
        ),
        (checked, json!([{"attributes": {"size": 2}}]), "failed"),
    ] {
        let home = Home::new();
        record(&home, 1, &plan(1, &update, &[]), &log, Some(state));
        assert_eq!(cells(&home.report("changes", &[]), "outcome"), [outcome]);
    }
}

#[test]
fn a_stale_plan_is_a_failed_run_with_no_change() {
    let home = Home::new();
    record(
        &home,
        1,
        &plan(1, &[entry(&["create"], Value::Null, json!({}))], &[]),
        &[error("", "the plan is stale")],
        None,
    );
    assert_eq!(home.report("changes", &[]), []);
    assert_eq!(
        cells(&home.report("releases", &[]), "outcome gap"),
        ["failed|Terraform says: It failed: the plan is stale"]
    );
}

#[test]
fn a_marked_value_is_removed_in_every_spelling() {
    let home = Home::new();
    let after = json!({
        "login": [{"word": "canary <one> \"&\" 1"}],
        "lines": "the first line\ncanary-of-line-two",
        "document": r#"{"inner": "canary-in-a-document"}"#,
        "pin": 918273,
        "copies": {"canary-of-line-two": "x", "quoted": r#"{"a":"canary \u003cone\u003e \"\u0026\" 1"}"#, "number": 918273,
            "query": "https://example.com/?w=canary+%3Cone%3E+%22%26%22+1", "encoded": "eGNhbmFyeS1vZi1saW5lLXR3bw==", "plain": "kept"},
    });
    let mut create = entry(&["create"], Value::Null, after);
    create["change"]["after_sensitive"] =
        json!({"login": [{"word": true}], "lines": true, "document": true, "pin": true});
    let log = [
        lines(&[
            ("planned_change", "create"),
            ("apply_start", "create"),
            ("apply_errored", "create"),
        ]),
        vec![error(
            ADDRESS,
            "no canary-in-a-document or canary-of-the-state here",
        )],
    ]
    .concat();
    let state = json!([{"attributes": {"made": ["canary-of-the-state"]}, "status": "tainted", "sensitive_attributes": [[{"type": "get_attr", "value": "made"}]]}]);
    let said = record(&home, 1, &plan(1, &[create], &[]), &log, Some(state));
    for secret in ["canary", "918273", "NhbmFye"] {
        assert_not_kept(&home, &said, secret);
    }
    let change = &home.report("changes", &[])[0];
    assert!(
        change["diff"].contains("plain: kept")
            && change["obstacle"] == "It failed: no (sensitive) or (sensitive) here",
        "{change:#?}"
    );
}

#[test]
fn an_error_is_cut_to_safe_words_where_a_secret_is_in_no_file() {
    let home = Home::new();
    let mut plan = plan(1, &[entry(&["create"], Value::Null, json!({}))], &[]);
    plan["configuration"] = json!({"root_module": {"variables": {"word": {"ephemeral": true}}}});
    let failed = lines(&[
        ("planned_change", "create"),
        ("apply_start", "create"),
        ("apply_errored", "create"),
    ]);
    let said = record(
        &home,
        1,
        &plan,
        &[
            failed,
            vec![error(ADDRESS, "login canary-1: exit status 7")],
        ]
        .concat(),
        None,
    );
    assert_not_kept(&home, &said, "canary");
    assert!(home.report("changes", &[])[0]["obstacle"].starts_with("It failed: exit status 7 ("));
}

#[test]
fn an_approval_of_the_ticket_covers_the_run() {
    let home = Home::new();
    home.write(
        "policy.yaml",
        "resources: [{namespace: production, approvals: 1}]",
    );
    home.ok(&["policy", "apply", "policy.yaml"]);
    home.import(&[json!({"type": "approval", "decision": "approved", "ticket": "CHG-1", "author": "bob", "at": at(1, 0)})]);
    record(
        &home,
        1,
        &plan(1, &[entry(&["create"], Value::Null, json!({}))], &[]),
        &done("create"),
        None,
    );
    let authorisation = || cells(&home.report("releases", &[]), "authorisation");
    assert_eq!(authorisation(), ["fail"]);
    import(&home, &["plan.json", "apply.log", "--ticket", "CHG-1"]);
    assert_eq!(authorisation(), ["pass"]);
    // A second account of the run cannot hide the first author.
    home.ok(&[
        "import",
        "plan.json",
        "apply.log",
        "--namespace",
        "production",
        "--author",
        "bob",
    ]);
    assert_ne!(authorisation(), ["pass"]);
}
