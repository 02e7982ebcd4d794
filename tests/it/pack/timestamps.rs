//! RFC 3161 timestamps, from an authority on loopback that answers with `openssl ts`.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Arc;

use axum::body::Bytes;
use axum::http::StatusCode;
use axum::routing::post;
use serde_json::json;

use super::{assert_says, pack, two_namespaces, verify};
use crate::service::server::{Server, eventually};
use crate::support::{Mock, left_out, program};

const CONFIGURATION: &str = "
[tsa]
default_tsa = ours
[ours]
serial = serial
signer_cert = tsa.pem
signer_key = tsa.key
signer_digest = sha256
default_policy = 1.2.3.4
digests = sha256
accuracy = secs:1
ordering = yes
tsa_name = yes
clock_precision_digits = 3
[choosy]
serial = serial
signer_cert = tsa.pem
signer_key = tsa.key
signer_digest = sha256
default_policy = 1.2.3.4
digests = sha512
";

/// It stops when dropped.
struct Authority {
    url: String,
    folder: Arc<tempfile::TempDir>,
    _server: Mock,
}

fn openssl(folder: &Path, words: &str) -> Output {
    Command::new("openssl")
        .args(words.split(' '))
        .current_dir(folder)
        .output()
        .unwrap()
}

impl Authority {
    fn start() -> Option<Authority> {
        if program("openssl").is_none() {
            left_out("openssl");
            return None;
        }
        let folder = Arc::new(tempfile::tempdir().unwrap());
        std::fs::write(folder.path().join("tsa.cnf"), CONFIGURATION).unwrap();
        for certify in [
            "req -x509 -newkey rsa:2048 -nodes -subj /CN=root -keyout root.key -out root.pem",
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=tsa -keyout tsa.key -out tsa.pem -CA root.pem \
             -CAkey root.key -addext basicConstraints=CA:FALSE -addext extendedKeyUsage=critical,timeStamping",
        ] {
            assert!(openssl(folder.path(), certify).status.success());
        }
        // `alter` may change the request before this section of the configuration answers it.
        let answering = |section: &'static str, alter: fn(&mut [u8])| {
            let folder = folder.clone();
            post(move |query: Bytes| async move {
                let mut query = query.to_vec();
                alter(&mut query);
                std::fs::write(folder.path().join("query"), query).unwrap();
                openssl(
                    folder.path(),
                    &format!("ts -reply -config tsa.cnf -section {section} -queryfile query"),
                )
                .stdout
            })
        };
        let routes = axum::Router::new()
            .route("/", answering("ours", |_| {}))
            .route("/choosy", answering("choosy", |_| {}))
            .route("/other-hash", answering("ours", |query| query[30] ^= 1))
            .route(
                "/other-nonce",
                answering("ours", |query| query[query.len() - 4] ^= 1),
            )
            .route("/portal", post(async || "<html>"))
            .route("/down", post(async || StatusCode::SERVICE_UNAVAILABLE));
        let server = Mock::start(routes);
        Some(Authority {
            url: server.url.clone(),
            folder,
            _server: server,
        })
    }

    fn certificate(&self) -> PathBuf {
        self.folder.path().join("root.pem")
    }
}

#[test]
fn a_pack_carries_timestamps_that_openssl_verifies() {
    let Some(authority) = Authority::start() else {
        return;
    };
    let home = two_namespaces();
    let stamped = home.ok(&["checkpoint", "--tsa", &authority.url]);
    home.ok(&["checkpoint", "--tsa", &authority.url]);
    let bag = pack(&home, &["--to", "2025-10-01", "--tsa", &authority.url]);
    let files: Vec<_> = bag
        .0
        .keys()
        .filter_map(|path| path.strip_prefix("data/timestamps/"))
        .collect();
    assert_eq!(
        files,
        ["12.checkpoint", "12.tsr", "14.checkpoint", "14.tsr"]
    );
    assert_eq!(bag.text("data/timestamps/12.checkpoint"), stamped);
    assert_says(
        &verify(&home, "pack.zip", &[]),
        0,
        "that records 1 to 12 existed at",
    );

    files
        .iter()
        .for_each(|name| home.write(name, &bag.0[&format!("data/timestamps/{name}")]));
    std::fs::copy(authority.certificate(), home.path("tsa.pem")).unwrap();
    let holds = |data: &str| {
        openssl(
            &home.path(""),
            &format!("ts -verify -data {data} -in 12.tsr -CAfile tsa.pem"),
        )
    };
    assert!(holds("12.checkpoint").status.success() && !holds("14.checkpoint").status.success());

    let later = json!(bag.text("data/checkpoint.txt"));
    home.write(
        "forged.zip",
        bag.stating(|it| it["timestamps"][0]["checkpoint"] = later)
            .signed_again(&home)
            .zipped(),
    );
    assert_says(
        &verify(&home, "forged.zip", &[]),
        1,
        "a timestamp of something else",
    );
}

#[test]
fn a_timestamp_counts_only_under_the_root_that_is_given() {
    let Some((authority, other)) = Authority::start().zip(Authority::start()) else {
        return;
    };
    let home = two_namespaces();
    let [root, other_root] =
        [&authority, &other].map(|it| it.certificate().to_str().unwrap().to_owned());
    assert_says(
        &home.run(&["verify", "--tsa-root", &root]),
        1,
        "no timestamp to check",
    );
    let bag = pack(&home, &["--tsa", &authority.url]);
    let proven =
        "Records 1 to 12 are beyond the operators' reach: the time-stamping authority saw them at";
    assert_says(&home.run(&["verify", "--tsa-root", &root]), 0, proven);
    assert_says(
        &verify(&home, "pack.zip", &["--tsa-root", &root]),
        0,
        proven,
    );
    assert_says(
        &verify(&home, "pack.zip", &["--tsa-root", &other_root]),
        1,
        "does not vouch for its signer",
    );
    assert_says(
        &home.run(&["verify", "--tsa-root", "askgot.key"]),
        2,
        "not a list of certificates",
    );

    // The key's holder backdates it by a thousand years.
    let mut response = bag.0["data/timestamps/12.tsr"].clone();
    let time = response
        .windows(4)
        .position(|it| it[0] == 0x18 && it[1] < 24 && &it[2..] == b"20")
        .unwrap();
    response[time + 2] = b'1';
    let response = base64::Engine::encode(&base64::engine::general_purpose::STANDARD, response);
    home.write(
        "forged.zip",
        bag.stating(|it| it["timestamps"][0]["response"] = json!(response))
            .signed_again(&home)
            .zipped(),
    );
    assert_says(
        &verify(&home, "forged.zip", &["--tsa-root", &root]),
        1,
        "its signature is wrong",
    );
}

#[test]
fn a_wrong_answer_is_not_recorded() {
    let Some(authority) = Authority::start() else {
        return;
    };
    let home = two_namespaces();
    for (path, words) in [
        (
            "choosy",
            "the authority refused: Message digest algorithm is not supported",
        ),
        ("other-hash", "a timestamp of something else"),
        ("other-nonce", "it answers another request"),
        ("portal", "not an RFC 3161 response"),
        ("down", "503"),
    ] {
        let url = format!("{}/{path}", authority.url.replace("//", "//user:hunter2@"));
        let ran = home.run(&["checkpoint", "--tsa", &url]);
        assert_says(&ran, 3, words);
        assert!(ran.out.is_empty() && !ran.err.contains("hunter2"));
    }
    assert_says(
        &home.run(&["checkpoint", "--tsa", "tsa.example.com"]),
        2,
        "must look like",
    );
    assert_eq!(home.log().len(), 12);
}

#[test]
fn the_service_stamps_each_new_state_once() {
    let Some(authority) = Authority::start() else {
        return;
    };
    let home = two_namespaces();
    let _server = Server::with(
        &home,
        &["--tsa", &authority.url, "--timestamp-every", "50ms"],
    );
    let types = || {
        home.log()[12..]
            .iter()
            .map(|it| it["header"]["type"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    eventually("the first state was stamped", || !types().is_empty());
    home.ok(&["record", "note", "--text", "later", "--author", "ann"]);
    eventually("the second state was stamped", || types().len() > 2);
    std::thread::sleep(std::time::Duration::from_secs(1));
    assert_eq!(types(), ["timestamp", "note", "timestamp"]);
}
