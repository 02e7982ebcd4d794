//! The files in `deploy/`.

use std::process::Command;

use serde_json::{Value, json};

use super::events::*;
use super::lab::{ADMIN, Collector, Lab, in_project, output, until};
use super::{told, wrappers};
use crate::service::server::{Server, token};
use crate::service::{receiver::Receiver, witnesses::Witness};
use crate::support::{Home, left_out, program};

fn tool(name: &str) -> Option<Command> {
    let found = program(name).map(Command::new);
    if found.is_none() {
        left_out(name);
    }
    found
}

/// `helm VERB` on the chart, with an image and these values.
fn helm(home: &Home, verb: &str, values: &str) -> Command {
    let mut command = Command::new("helm");
    command
        .args(verb.split(' '))
        .arg(in_project("deploy/helm/askgot"));
    command.args([
        "--set",
        &format!("image.repository=registry.example/askgot,{values}"),
    ]);
    command
        .env("HOME", home.path("helm"))
        .env("KUBECONFIG", home.path("no-cluster"));
    command
}

const SQLITE: &str =
    "service.plainHttp=true,collector.source=production,collector.customGroups={example.com}";
const POSTGRES: &str = "service.tlsSecret=tls,service.postgresSecret=db,service.keySecret=key,service.replicas=2,\
                        service.env.ASKGOT_VERIFY_EVERY=1h,collector.namespaces={default},collector.secrets=true";
const COMPANY: &str = "service.plainHttp=true,service.publicUrl=https://askgot.example.com,service.publishClusterKeys=true,\
    service.oidc.issuer=https://127.0.0.1:1,service.oidc.clientId=askgot,service.oidc.clientSecret=oidc,\
    service.notifySecret=notify,service.webhookSecret=forge,collector.audience=askgot";
const COLLECTOR_ALONE: &str = "service.enabled=false,collector.url=https://askgot.example.com:8420";

#[test]
fn the_chart_passes_lint_and_refuses_values_that_cannot_work() {
    let (home, Some(_)) = (Home::empty(""), tool("helm")) else {
        return;
    };
    for values in [SQLITE, POSTGRES, COLLECTOR_ALONE, COMPANY] {
        output(&mut helm(&home, "lint --strict", values), "");
    }
    for (values, cause) in [
        ("service.replicas=1", "set either service.tlsSecret"),
        (
            "service.plainHttp=true,service.replicas=2",
            "more than one replica needs",
        ),
        ("service.enabled=false", "set collector.url"),
        (
            "service.plainHttp=true,service.notifySecret=a",
            "need service.publicUrl",
        ),
    ] {
        let said = helm(&home, "template", values).output().unwrap().stderr;
        assert!(String::from_utf8_lossy(&said).contains(cause), "{values}");
    }
}

/// The binary, with the arguments and variables of a StatefulSet's container, and the home for its root folder.
fn as_in_pod(lab: &Lab, home: &Home, name: &str) -> Command {
    let set: Value = serde_json::from_str(&lab.kubectl(
        ADMIN,
        &format!("get -n askgot statefulset/{name} -o json"),
        "",
    ))
    .unwrap();
    let container = &set["spec"]["template"]["spec"]["containers"][0];
    let each = |field: &str| container[field].as_array().unwrap().iter();
    each("volumeMounts").for_each(|it| {
        std::fs::create_dir_all(home.path(&it["mountPath"].as_str().unwrap()[1..])).unwrap()
    });
    let rooted = |text: &Value| {
        text.as_str()
            .unwrap()
            .trim_start_matches('/')
            .replace("=/", "=")
    };
    let mut command = home.command(&[]);
    command
        .args(each("args").map(rooted))
        .envs(each("env").map(|it| (rooted(&it["name"]), rooted(&it["value"]))));
    command
}

#[test]
fn the_chart_installs_on_a_real_api_server_and_its_commands_work_with_its_rights() {
    if tool("helm").is_none() || !Lab::is_at_hand() {
        return;
    }
    let (lab, home) = (Lab::start(&[]), Home::empty("data/askgot.db"));
    lab.kubectl(ADMIN, "create namespace askgot", "");
    lab.kubectl(
        ADMIN,
        "label namespace askgot pod-security.kubernetes.io/enforce=restricted",
        "",
    );
    for (release, values) in [
        ("askgot", SQLITE),
        ("large", POSTGRES),
        ("edge", COLLECTOR_ALONE),
    ] {
        output(
            helm(&home, &format!("install -n askgot {release}"), values)
                .env("KUBECONFIG", lab.kubeconfig()),
            "",
        );
    }
    let pods = || lab.kubectl(ADMIN, "get pods -n askgot -o name", "");
    until("every pod is admitted", pods, |pods| {
        pods.lines().count() == 6
    });

    let server = Server::spawn(&home, as_in_pod(&lab, &home, "askgot"));
    let flags = ["--key-file", "keys/askgot.key"];
    let relay = home.ok(&[
        &[
            "token",
            "create",
            "collector",
            "--role",
            "relay",
            "--source",
            "production",
        ],
        &flags[..],
    ]
    .concat());
    let mut command = as_in_pod(&lab, &home, "askgot-collector");
    home.write("token/token", relay);
    home.write(
        "kubeconfig",
        lab.kubeconfig_of("askgot", "askgot-collector"),
    );
    let collector = Collector::spawn(&home, command.env("ASKGOT_URL", &server.url));
    let positions = || {
        std::fs::read_to_string(home.path("state/watch.json"))
            .unwrap_or_default()
            .matches("\"version\":\"")
            .count()
    };
    until("all twenty kinds are listed", positions, |count| {
        *count == 20
    });
    collector.stop();
    assert_eq!(
        told(&home.report("coverage", &[]), "source coverage"),
        ["production total", "production heard"]
    );
    assert_eq!(
        told(
            &home.report("state", &["--name", "large", "--kind", "StatefulSet"]),
            "state"
        ),
        ["pending"]
    );
}

#[test]
fn the_chart_sets_up_a_company_and_a_pods_own_token_is_taken() {
    if tool("helm").is_none() || !Lab::is_at_hand() {
        return;
    }
    let (lab, home) = (Lab::start(&[]), Home::empty("data/askgot.db"));
    for folder in ["data", "oidc", "notify", "webhook"] {
        std::fs::create_dir(home.path(folder)).unwrap();
    }
    home.ok(&["init"]);
    let (receiver, witness) = (Receiver::start(), Witness::following(&home));
    lab.kubectl(ADMIN, "create namespace askgot", "");
    output(
        helm(&home, "install -n askgot askgot", COMPANY)
            .args([
                "--set-json",
                &format!("service.witnesses={}", json!([witness.flag()])),
            ])
            .env("KUBECONFIG", lab.kubeconfig()),
        "",
    );
    home.write("oidc/secret", "a secret");
    home.write("webhook/secret", "a secret");
    home.write("notify/receivers.yaml", receiver.file(""));
    let mut command = as_in_pod(&lab, &home, "askgot");
    std::fs::copy(home.path("askgot.key"), home.path("keys/askgot.key")).unwrap();
    command.env("ASKGOT_FINDINGS_EVERY", "200ms");
    let server = Server::spawn(&home, command);
    assert!(server.get("/login", "").text.contains("company account"));
    server
        .post("/v1/webhooks/pull-requests", "", "{}")
        .expect(403);
    witness.has_cosigned(2);

    let config: Value = serde_json::from_slice(&std::fs::read(lab.kubeconfig()).unwrap()).unwrap();
    let cluster = |field: &str| config["clusters"][0]["cluster"][field].as_str().unwrap();
    let rule = format!(
        "token trust pod --role spec --issuer https://kubernetes.default.svc --audience askgot --keys-url {}/openid/v1/jwks --issuer-ca-file {} --claim sub=system:serviceaccount:askgot:askgot-collector",
        cluster("server"),
        cluster("certificate-authority")
    );
    home.ok(&Vec::from_iter(rule.split(' ')));
    until(
        "the pod is there",
        || lab.kubectl(ADMIN, "get pods -n askgot -o name", ""),
        |pods| pods.contains("collector-0"),
    );
    let of_pod = |more: &str| {
        lab.kubectl(ADMIN, &format!("create token -n askgot askgot-collector --bound-object-kind Pod --bound-object-name askgot-collector-0{more}"), "")
    };
    let spec = "/v1/resources/Db/a/spec";
    server
        .put(spec, of_pod("").trim(), "{}")
        .problem(401, "names its audience");
    server
        .put(
            spec,
            lab.kubectl(ADMIN, "create token default --audience askgot", "")
                .trim(),
            "{}",
        )
        .problem(401, "fit no rule");
    home.write("pod-token", of_pod(" --audience askgot"));
    let by_pod = |words: &str| {
        home.run(
            &[
                &Vec::from_iter(words.split(' '))[..],
                &[
                    "--kind",
                    "Db",
                    "--name",
                    "a",
                    "--url",
                    &server.url,
                    "--token-file",
                    "pod-token",
                ],
            ]
            .concat(),
        )
    };
    assert_eq!(by_pod("record spec --spec {}").code, 0);
    assert_eq!(
        told(&home.report("changes", &[]), "author attribution run"),
        ["pipeline:pod authenticated askgot-collector-0"]
    );
    assert_eq!(by_pod("record status --status {}").code, 2);
    let denied = receiver.wait_for(|it| it["data"]["finding"] == "denied");
    assert!(
        denied["data"]["url"]
            .as_str()
            .unwrap()
            .starts_with("https://askgot.example.com/findings/fnd-")
    );
}

#[test]
fn every_metric_in_the_alerts_is_one_that_the_service_exposes() {
    let home = logged(&[
        write(0.0, "ann", "create", WEB, web(1, 1, 2)),
        reported(
            1.0,
            web(2, 1, 2).with(json!({"status": {"observedGeneration": 1}})),
        ),
    ]);
    let (relay, reader) = (
        token(&home, "cluster --role relay"),
        token(&home, "auditor --role read"),
    );
    let (receiver, witness) = (Receiver::start(), Witness::following(&home));
    home.write("receivers.yaml", receiver.file(""));
    let server = Server::with(
        &home,
        &[
            "--findings-every",
            "1s",
            "--notify",
            "receivers.yaml",
            "--witness",
            &witness.flag(),
        ],
    );
    let batch =
        wrappers::event_list(&[bodiless(5000.0, "ann", "create", FLAGS), json!({"verb": 5})]);
    server
        .post("/v1/kubernetes/default/audit", &relay, &batch)
        .expect(200);
    server
        .post("/v1/kubernetes/default/audit", &reader, &batch)
        .expect(403);
    server
        .post(
            "/v1/kubernetes/default/watch",
            &relay,
            super::watch_facts::gap(0.0, None, "away"),
        )
        .expect(200);

    let alerts = std::fs::read_to_string(in_project("deploy/prometheus/alerts.yaml")).unwrap();
    let series = regex::Regex::new(r#"(?-u)askgot_[a-z_]+(\{[a-z]+="[a-z-]+"\})?"#).unwrap();
    let wanted: Vec<&str> = series
        .find_iter(&alerts)
        .map(|found| found.as_str())
        .collect();
    let lacking = || {
        let text = server.get("/metrics", "").text;
        let is_exposed = |name: &str| {
            text.lines().any(|line| {
                line.strip_prefix(name)
                    .is_some_and(|rest| rest.starts_with([' ', '{']))
            })
        };
        wanted
            .iter()
            .filter(|name| !is_exposed(name))
            .collect::<Vec<_>>()
    };
    assert!(wanted.len() >= 10);
    until("all are exposed", lacking, Vec::is_empty);
}

#[test]
fn the_alerts_fire_when_they_should() {
    let Some(mut promtool) = tool("promtool") else {
        return;
    };
    output(
        promtool.args(["test", "rules", &in_project("tests/data/alerts.yaml")]),
        "",
    );
}

#[test]
fn systemd_accepts_the_unit() {
    let (home, Some(mut analyze)) = (Home::empty(""), tool("systemd-analyze")) else {
        return;
    };
    let unit = std::fs::read_to_string(in_project("deploy/systemd/askgot.service")).unwrap();
    home.write(
        "askgot.service",
        unit.replace("/usr/local/bin/askgot", env!("CARGO_BIN_EXE_askgot")),
    );
    let verdict = analyze
        .arg("verify")
        .arg(home.path("askgot.service"))
        .output()
        .unwrap();
    assert!(
        verdict.status.success() && !String::from_utf8_lossy(&verdict.stderr).contains("askgot"),
        "{verdict:?}"
    );
}
