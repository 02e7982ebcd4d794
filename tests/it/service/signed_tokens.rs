//! Pipelines that store no secret, with an issuer on loopback whose claims are those of GitHub Actions and GitLab CI.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::extract::Query;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::get;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use ed25519_dalek::{Signer, SigningKey};
use serde_json::{Value, json};

use super::server::{Server, token};
use crate::support::own_form::with;
use crate::support::{Home, Mock, cells, words};

const SPEC: &str = "/v1/resources/Release/api/spec";
const COMMIT: &str = "9fceb02d0ae598e95dc970b74767f19372d61af8";

struct Issuer {
    server: Mock,
    /// The seed of its key, which is also the key's id. It is down while that is 0.
    key: Arc<Mutex<u8>>,
}

fn key_set(seed: u8) -> Value {
    let x = BASE64.encode(SigningKey::from_bytes(&[seed; 32]).verifying_key());
    json!({"keys": [{"kty": "unheard-of"}, {"kty": "OKP", "crv": "Ed25519", "kid": seed.to_string(), "x": x}]})
}

fn signed(algorithm: &str, id: u8, seed: u8, claims: &Value) -> String {
    let text = [
        json!({"alg": algorithm, "kid": id.to_string()}),
        claims.clone(),
    ]
    .map(|it| BASE64.encode(it.to_string()))
    .join(".");
    format!(
        "{text}.{}",
        BASE64.encode(
            SigningKey::from_bytes(&[seed; 32])
                .sign(text.as_bytes())
                .to_bytes()
        )
    )
}

fn now() -> i64 {
    chrono::Utc::now().timestamp()
}

fn claims(issuer: &str, audience: &str) -> Value {
    json!({"iss": issuer, "aud": audience, "exp": now() + 300, "sub": "repo:acme/shop:ref:refs/heads/main", "repository": "acme/shop",
        "ref": "refs/heads/main", "sha": COMMIT, "run_id": "77", "actor": "kim"})
}

impl Issuer {
    fn start() -> Issuer {
        let key = Arc::new(Mutex::new(1));
        let url = |headers: &HeaderMap| format!("http://{}", headers["host"].to_str().unwrap());
        let current = key.clone();
        let routes = axum::Router::new()
            .route("/.well-known/openid-configuration", get(move |headers: HeaderMap| async move { json!({"issuer": url(&headers), "jwks_uri": url(&headers) + "/keys"}).to_string() }))
            .route("/keys", get(move || { let seed = *current.lock().unwrap(); async move { (seed > 0).then(|| key_set(seed).to_string()).ok_or(StatusCode::BAD_GATEWAY) } }))
            .route("/runner", get(move |headers: HeaderMap, Query(query): Query<HashMap<String, String>>| async move {
                assert_eq!((headers["authorization"].to_str().unwrap(), query["api-version"].as_str()), ("Bearer of-the-job", "2"));
                json!({"value": signed("EdDSA", 1, 1, &claims(&url(&headers), &query["audience"]))}).to_string()
            }));
        Issuer {
            server: Mock::start(routes),
            key,
        }
    }

    fn trusted_by(&self, home: &Home, more: &str) {
        home.ok(&words(&format!(
            "token trust {more} --issuer {}",
            self.server.url
        )));
    }
}

#[test]
fn a_wrong_issuer_audience_algorithm_key_expiry_or_claim_is_refused() {
    let (home, issuer, stranger) = (Home::new(), Issuer::start(), Issuer::start());
    let server = Server::start(&home);
    issuer.trusted_by(&home, "deploy --role spec --audience askgot --claim repository=acme/* --claim ref=refs/heads/main");
    let good = claims(&issuer.server.url, "askgot");
    let stating =
        |name: &str, value: Value| signed("EdDSA", 1, 1, &with(good.clone(), name, value));
    for (token, said) in [
        (
            stating("iss", json!(stranger.server.url)),
            "no rule trusts its issuer",
        ),
        (stating("aud", json!(["another"])), "names its audience"),
        (signed("none", 1, 1, &good), "its algorithm"),
        (signed("HS256", 1, 1, &good), "its algorithm"),
        (
            signed("RS256", 1, 1, &good),
            "not signed by a key of its issuer",
        ),
        (
            signed("EdDSA", 1, 9, &good),
            "not signed by a key of its issuer",
        ),
        (
            signed("EdDSA", 9, 9, &good),
            "not signed by a key of its issuer",
        ),
        (stating("exp", json!(now() - 60)), "it has expired"),
        (stating("exp", Value::Null), "refused"),
        (stating("nbf", json!(now() + 600)), "not valid yet"),
        (
            stating("repository", json!("acme-rival/shop")),
            "fit no rule",
        ),
        (stating("ref", Value::Null), "fit no rule"),
    ] {
        server.put(SPEC, &token, "{}").problem(401, said);
    }
    assert_eq!(home.log().len(), 3);
    let token = signed("EdDSA", 1, 1, &good);
    server.put(SPEC, &token, "{}").expect(201);
    server
        .get("/v1/records", &token)
        .problem(403, "the pipeline `pipeline:deploy` lacks the role");
    assert!(!server.log().contains(token.rsplit('.').next().unwrap()));
    home.ok(&words("token revoke deploy"));
    super::server::eventually("the rule ended", || {
        server.get("/v1/token", &token).status == 401
    });
}

#[test]
fn the_command_line_fetches_its_token_and_the_claims_are_authenticated() {
    let (home, issuer) = (Home::new(), Issuer::start());
    let server = Server::start(&home);
    home.write("policy.yaml", "resources: [{kind: Release, approvals: 1}]");
    home.ok(&words("policy apply policy.yaml"));
    issuer.trusted_by(
        &home,
        &format!(
            "deploy --role spec --audience {} --claim repository=acme/shop",
            server.url
        ),
    );
    let mut command = home.command(&words(&format!("record spec --kind Release --name api --spec {{}} --ticket CHG-1 --on-behalf-of lee --url {}", server.url)));
    command
        .env(
            "ACTIONS_ID_TOKEN_REQUEST_URL",
            format!("{}/runner?api-version=2", issuer.server.url),
        )
        .env("ACTIONS_ID_TOKEN_REQUEST_TOKEN", "of-the-job");
    crate::intake::lab::output(&mut command, "");
    // Naming someone else does not let the person who started the run approve it.
    home.import(&[
        json!({"type": "approval", "ticket": "CHG-1", "decision": "approved", "author": "kim"}),
    ]);

    home.write("keys.json", key_set(5).to_string());
    home.ok(&words("token trust other --role spec --issuer https://gitlab.example --audience askgot --claim project_id=7 --keys-file keys.json"));
    let job = json!({"iss": "https://gitlab.example", "aud": "askgot", "exp": now() + 60, "sub": "project_path:acme/web:ref_type:branch:ref:main", "project_id": "7", "project_path": "acme/web", "pipeline_id": "5", "user_login": "ana", "sha": "1"});
    for commit in ["aaaaaaa", "bbbbbbb"] {
        server
            .put(
                "/v1/resources/App/web/spec",
                &signed("EdDSA", 5, 5, &with(job.clone(), "sha", commit)),
                "{}",
            )
            .expect(201);
    }
    let rows = home.report("changes", &[]);
    assert_eq!(
        cells(
            &rows,
            "author attribution repository commit run on_behalf_of test_independent"
        ),
        [
            format!("pipeline:deploy|authenticated|acme/shop|{COMMIT}|77|lee, kim|fail"),
            "pipeline:other|authenticated|acme/web|aaaaaaa|5|ana|".into(),
            "pipeline:other|authenticated|acme/web|bbbbbbb|5|ana|".into()
        ]
    );
    assert_eq!(
        rows[0]["asserted"],
        "ticket in the record; commit authenticated by the pipeline's signed token; on_behalf_of in the record"
    );
}

#[test]
fn keys_are_cached_and_rotated_and_an_issuer_that_is_down_locks_out_nobody_else() {
    let (home, first, second) = (Home::new(), Issuer::start(), Issuer::start());
    let server = Server::start(&home);
    for (name, issuer) in [("first", &first), ("second", &second)] {
        issuer.trusted_by(
            &home,
            &format!("{name} --role read --audience askgot --claim repository=acme/shop"),
        );
    }
    let ask = |issuer: &Issuer, key| {
        server.get(
            "/v1/token",
            &signed("EdDSA", key, key, &claims(&issuer.server.url, "askgot")),
        )
    };
    ask(&first, 1).expect(200);
    *first.key.lock().unwrap() = 0;
    ask(&first, 1).expect(200);
    ask(&first, 2).problem(503, "cannot get the keys of the token's issuer");
    ask(&second, 1).expect(200);
    server
        .get("/v1/token", &token(&home, "plain --role read"))
        .expect(200);
    *first.key.lock().unwrap() = 2;
    ask(&first, 2).expect(200);
    ask(&first, 1).expect(401);
}

#[test]
fn a_rule_that_would_admit_strangers_is_refused() {
    let home = Home::new();
    home.write(
        "private.json",
        r#"{"keys": [{"kty": "oct", "k": "aHVzaA"}]}"#,
    );
    for (flags, said) in [
        ("--issuer https://gitlab.com", "would admit anyone"),
        (
            "--issuer https://gitlab.com --claim ref=main --claim sub=project_path:*",
            "would admit anyone",
        ),
        (
            "--issuer https://gitlab.com --claim project_path=*/shop",
            "only be the last character",
        ),
        (
            "--issuer https://gitlab.com --claim project_id=1 --claim project_id=2",
            "each name once",
        ),
        (
            "--issuer http://gitlab.example --claim project_id=1",
            "https://",
        ),
        (
            "--issuer https://gitlab.example --claim project_id=1 --keys-file private.json",
            "public keys",
        ),
    ] {
        home.refuses(
            &words(&format!(
                "token trust ci --role spec --audience askgot {flags}"
            )),
            said,
        );
    }
}

#[test]
fn a_pipeline_cannot_borrow_the_review_of_another_commit_than_its_own() {
    let (home, issuer) = (Home::new(), Issuer::start());
    let server = Server::start(&home);
    home.write("policy.yaml", "resources: [{kind: Release, approvals: 1}]");
    home.ok(&words("policy apply policy.yaml"));
    issuer.trusted_by(
        &home,
        "deploy --role spec --audience askgot --claim repository=acme/shop",
    );
    let other = "b".repeat(40);
    let pull = |number: u8, head: &str| {
        json!({"number": number, "url": format!("https://github.example.com/acme/shop/pull/{number}"), "title": "t",
        "author": {"login": "kim"}, "headRefOid": head, "mergeCommit": null, "mergedAt": null, "createdAt": "2026-01-01T00:00:00Z",
        "commits": [{"oid": head, "authors": [{"login": "kim"}]}],
        "reviews": [{"id": number.to_string(), "author": {"login": "lee"}, "state": "APPROVED", "submittedAt": "2026-01-02T00:00:00Z", "commit": {"oid": head}}]})
    };
    home.write(
        "pulls.json",
        json!([pull(1, COMMIT), pull(2, &other)]).to_string(),
    );
    home.ok(&words("import pulls.json"));
    home.write(
        "token",
        signed("EdDSA", 1, 1, &claims(&issuer.server.url, "askgot")),
    );
    for (name, commit) in [("own", &COMMIT[..9]), ("other", &other)] {
        home.ok(&words(&format!("record spec --kind Release --name {name} --spec {{}} --commit {commit} --token-file token --url {}", server.url)));
    }
    let rows = home.report("changes", &[]);
    assert_eq!(
        cells(&rows, "name test_approved"),
        ["own|pass", "other|unknown"]
    );
    assert!(
        rows[0]["link"].contains("not on record as merged") && rows[1]["link"].contains(COMMIT)
    );
}
