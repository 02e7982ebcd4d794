//! A real Gitea's webhooks, and real Helm on a real control plane.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::intake::lab::{ADMIN, Lab, in_project, output, until};
use crate::service::server::Server;
use crate::support::{Home, cells, left_out, program};

#[test]
fn giteas_webhooks_give_approvals_that_are_known() {
    let Some(home) = super::governed() else {
        return;
    };
    if program("gitea").is_none() {
        return left_out("gitea");
    }
    home.write("secret", "lab-webhook-key");
    let server = Server::with(&home, &["--webhook-secret-file", "secret"]);
    let mut python = Command::new("python3");
    python
        .args([
            "-B",
            &in_project("tests/lab/reviews.py"),
            &format!("{}/v1/webhooks/pull-requests", server.url),
        ])
        .arg(home.path("clone"));
    let mut forge = python
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut line = String::new();
    BufReader::new(forge.stdout.take().unwrap())
        .read_line(&mut line)
        .unwrap();
    let landed: BTreeMap<String, String> = serde_json::from_str(&line).unwrap();
    home.ok(&["import", "clone"]);
    let spec = |(story, commit)| json!({"type": "spec", "kind": "App", "namespace": "shop", "name": story, "author": "dev-a", "commit": commit, "spec": {}});
    home.import(&landed.iter().map(spec).collect::<Vec<Value>>());
    let expected = [
        "direct|fail|",
        "merge|pass|pass",
        "rebase|pass|pass",
        "shared|fail|fail",
        "squash|pass|pass",
        "stale|fail|",
    ];
    let changes = || home.report("changes", &[]);
    until("the last webhook has come", changes, |it| {
        cells(it, "name authorisation test_independent") == expected
    });
    assert!(
        home.ok(&["log"])
            .lines()
            .any(|it| it.contains("lead-a") && it.contains("relayed"))
    );
    drop(forge.stdin.take());
    assert!(forge.wait().unwrap().success());
}

#[test]
fn a_helm_release_has_failed_if_its_pods_have_whatever_helm_says() {
    if program("helm").is_none() {
        return left_out("helm");
    } else if !Lab::is_at_hand() {
        return;
    }
    let (lab, home) = (Lab::start(&[]), Home::new());
    lab.kubectl(ADMIN, "create namespace billing", "");
    let helm = |words: &str| {
        let mut helm = Command::new("helm");
        helm.env("KUBECONFIG", lab.kubeconfig())
            .env("HOME", home.path(""))
            .current_dir(in_project("tests/lab"));
        output(
            helm.args(["--kube-context", ADMIN, "-n", "billing"])
                .args(words.split(' ')),
            "",
        );
    };
    let outcomes = || {
        home.write(
            "audit.log",
            std::fs::read_to_string(lab.audit_log())
                .unwrap()
                .rsplit_once('\n')
                .unwrap()
                .0,
        );
        home.ok(&["import", "audit.log"]);
        cells(
            &home.report("releases", &[]),
            "revision outcome tool_says author",
        )
    };
    helm("install invoices ./chart --wait --set tag=1.0,password=canary-of-helm,deadline=60");
    helm("upgrade invoices ./chart --reuse-values --set tag=1.1-missing,deadline=5");
    let expected = [
        format!("1|achieved|succeeded|{ADMIN}"),
        format!("2|failed|succeeded|{ADMIN}"),
    ];
    until("the second revision has failed", outcomes, |it| {
        *it == expected
    });
    let changes = home.report("changes", &["-n", "billing"]);
    assert_eq!(cells(&changes, "name"), ["invoices"; 5]);
    assert!(!home.ok(&["log"]).contains("canary"));
}
