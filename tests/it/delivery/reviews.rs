//! Pull requests and reviews, in each forge's format and by webhook.

use serde_json::{Value, json};

use super::world::World;
use crate::service::server::{Answer, Server};
use crate::support::{Home, data, gunzip};

const WEBHOOK: &str = "/v1/webhooks/pull-requests";

#[test]
fn each_case_gets_its_authorisation() {
    let Some(mut world) = World::new() else {
        return;
    };
    let text = std::fs::read_to_string(data("reviews.yaml")).unwrap();
    let all: Value = serde_saphyr::from_str(&text).unwrap();
    let (mut documents, mut specs, mut expected) = (Vec::new(), Vec::new(), Vec::new());
    for (number, case) in all["cases"].as_array().unwrap().iter().enumerate() {
        let merge = world.commit("ann", &[]);
        let mut text = case["documents"]
            .to_string()
            .replace("s/1", &format!("s/{number}"))
            .replace("l/1", &format!("l/{number}"));
        for (word, value) in [
            ("HEAD", format!("{number:a>40}")),
            ("OLD", "b".repeat(40)),
            ("MERGE", merge.clone()),
            ("AT", world.now()),
        ] {
            text = text.replace(&format!("\"{word}\""), &format!("\"{value}\""));
        }
        documents.push(serde_json::from_str(&text).unwrap());
        specs.push(json!({"type": "spec", "kind": "App", "namespace": "shop", "name": case["about"], "author": "ann", "at": world.tick(), "commit": merge, "spec": {}}));
        expected.push(format!(
            "{}|{}",
            case["about"].as_str().unwrap(),
            case["expect"].as_str().unwrap()
        ));
    }
    world.home.ok(&["import", "clone", "--branch", "main"]);
    world.home.import(&documents);
    world.home.import(&specs);
    assert_eq!(
        crate::support::cells(&world.home.report("changes", &[]), "name authorisation"),
        expected
    );
}

#[test]
fn a_page_that_is_cut_short_or_of_another_forge_records_nothing() {
    let home = Home::new();
    let pulls = gunzip(&data("release-day/pulls.json.gz"));
    home.write("cut.json", &pulls[..pulls.len() / 2]);
    home.refuses(
        &["import", "cut.json"],
        "Nothing from cut.json was recorded",
    );
    home.write(
        "other.json",
        json!({"values": [{"id": 1, "state": "MERGED", "fromRef": {}}]}).to_string(),
    );
    home.refuses(
        &["import", "other.json"],
        "a pull request of GitHub, GitLab or Gitea",
    );
    home.write(
        "few.json",
        json!([{"number": 1, "headRefName": "work"}]).to_string(),
    );
    home.refuses(&["import", "few.json"], "--json number,url");
}

#[test]
fn a_delivery_counts_only_with_the_forges_signature() {
    let home = Home::new();
    Server::start(&home)
        .post(WEBHOOK, "", "{}")
        .problem(404, "--webhook-secret-file");
    home.write("secret", "lab-webhook-key\n");
    let server = Server::with(&home, &["--webhook-secret-file", "secret"]);
    let send = |header: &str, proof: &str, body: &str| {
        Answer::to(
            server
                .request("POST", WEBHOOK, "")
                .header(header, proof)
                .body(body.to_owned()),
        )
    };
    let reviews = || {
        Vec::from_iter(
            home.ok(&["log"])
                .lines()
                .filter(|it| it.contains("verdict"))
                .map(String::from),
        )
    };
    for line in gunzip(&data("release-day/webhooks.jsonl.gz")).lines() {
        let delivery: Value = serde_json::from_str(line).unwrap();
        let body = delivery["body"].as_str().unwrap();
        let proof = |header: &str| delivery["headers"][header].as_str().unwrap();
        send(
            "X-Gitea-Signature",
            proof("X-Gitea-Signature"),
            &format!("{body} "),
        )
        .problem(403, "signature");
        send("X-Gitlab-Token", "another", body).problem(403, "signature");
        server.post(WEBHOOK, "", body).problem(403, "not signed");
        send("X-Gitea-Signature", proof("X-Gitea-Signature"), body).expect(200);
        for (header, proof) in [
            ("X-Hub-Signature-256", proof("X-Hub-Signature-256")),
            ("X-Gitlab-Token", "lab-webhook-key"),
        ] {
            assert_eq!(send(header, proof, body).expect(200).json()["added"], 0);
        }
    }
    assert_eq!(reviews().len(), 10);
    assert!(reviews().iter().all(|it| it.contains("relayed")));
}
