//! A ledger's service, and `askgot witness` in another's hands.

use std::process::Command;

use serde_json::json;

use super::receiver::Receiver;
use super::server::{Server, eventually, token};
use crate::pack::bag::Bag;
use crate::support::browser::Browser;
use crate::support::{Home, Ran, words};

const PROVEN: &str = "are beyond the operators' reach: the witness audit.example/w saw them at";

pub struct Witness {
    home: Home,
    server: Server,
    key: String,
    owner: Receiver,
}

impl Witness {
    pub fn following(ledger: &Home) -> Witness {
        Witness::with(ledger, "")
    }

    fn with(ledger: &Home, flags: &str) -> Witness {
        let (home, owner) = (Home::empty("none"), Receiver::start());
        let key = home
            .ok(&words("witness init audit.example/w"))
            .trim()
            .to_owned();
        home.ok(&["witness", "follow", ledger.ok(&["key", "public"]).trim()]);
        home.write("receivers.yaml", owner.file(""));
        let server = Server::spawn(
            &home,
            home.command(&words(&format!(
                "witness serve --listen 127.0.0.1:0 --notify receivers.yaml {flags}"
            ))),
        );
        Witness {
            home,
            server,
            key,
            owner,
        }
    }

    pub fn flag(&self) -> String {
        format!("{}={}", self.key, self.server.url)
    }

    fn serve(&self, ledger: &Home) -> Server {
        Server::with(
            ledger,
            &["--witness", &self.flag(), "--witness-every", "250ms"],
        )
    }

    fn checkpoint(&self) -> String {
        self.home.run(&["witness", "checkpoint"]).out
    }

    pub fn has_cosigned(&self, size: usize) {
        eventually("the witness cosigned", || {
            self.checkpoint()
                .lines()
                .nth(1)
                .is_some_and(|it| it.parse::<usize>().unwrap() >= size)
        });
    }

    /// Serves the ledger until its last record is cosigned, and that is recorded.
    fn cosign(&self, ledger: &Home) {
        let size = ledger.log().len();
        let _server = self.serve(ledger);
        self.has_cosigned(size + 1);
    }
}

fn note(home: &Home, text: &str) {
    home.ok(&["record", "note", "--author", "kim", "--text", text]);
}

/// What the key's holder has, less the file by which a restore is noticed.
fn stolen(home: &Home) -> Home {
    let copy = Home::empty("askgot.db");
    home.ok(&["copy", copy.path("askgot.db").to_str().unwrap()]);
    std::fs::copy(home.path("askgot.key"), copy.path("askgot.key")).unwrap();
    copy
}

#[track_caller]
fn assert_says(ran: &Ran, code: i32, said: &str) {
    assert!(
        ran.code == code && ran.out.contains(said),
        "{said}: {ran:#?}"
    );
}

#[test]
fn a_key_holder_who_rewrites_a_witnessed_record_is_refused_and_fails_verification() {
    let home = Home::new();
    let (witness, forged) = (Witness::following(&home), stolen(&home));
    note(&home, "the truth");
    witness.cosign(&home);
    assert_says(
        &home.run(&["verify", "--witness", &witness.key]),
        0,
        &format!("Records 1 to 3 {PROVEN}"),
    );

    for _ in 0..3 {
        note(&forged, "a lie");
    }
    assert_says(&forged.run(&["verify"]), 0, "OK");
    let server = witness.serve(&forged);
    witness.owner.wait_for(|it| it["type"] == "witness.fork");
    eventually("the service knew", || {
        server.metric("askgot_witness_refuses{witness=\"audit.example/w\"}") == Some(1.0)
    });
    let status = witness.home.run(&["witness", "status"]);
    assert_says(&status, 1, "OPEN alarm 1, fork");
    assert!(!status.out.contains("larm 2"));
    let kept = witness.home.path("askgot-witness/alarm-1-held.checkpoint");
    assert_says(
        &forged.run(&["verify", "--checkpoint", kept.to_str().unwrap()]),
        1,
        "history was rewritten",
    );
    assert_says(
        &forged.run(&["verify", "--witness", &witness.key]),
        1,
        "no checkpoint has a cosignature",
    );

    // Nor does it help to put the true cosignature into a pack of the forgery.
    forged.ok(&words("pack -o pack.zip"));
    let cosignatures = json!([home.log()[3]["body"]]);
    forged.write(
        "pack.zip",
        Bag::read(&forged.path("pack.zip"))
            .stating(|it| it["cosignatures"] = cosignatures)
            .signed_again(&forged)
            .zipped(),
    );
    assert_says(
        &forged.run(&["verify", "pack.zip", "--witness", &witness.key]),
        1,
        "history was rewritten",
    );
    for said in offline(&forged, &witness.key, &[]) {
        assert!(
            said.starts_with("FAILED") && said.contains("history was rewritten"),
            "{said}"
        );
    }
}

/// What the script and the page say of `pack.zip`.
fn offline(home: &Home, witness: &str, checkpoints: &[&str]) -> Vec<String> {
    let key = home.ok(&words("key public --first"));
    let Some(browser) = Browser::start(&home.path("")) else {
        return Vec::new();
    };
    home.write("verify.py", home.ok(&["verifier", "script"]));
    home.write("verify.html", home.ok(&["verifier", "page"]));
    let mut script = Command::new("python3");
    script
        .args([
            "verify.py",
            "pack.zip",
            "--key",
            key.trim(),
            "--witness",
            witness,
        ])
        .args(checkpoints.iter().flat_map(|it| ["--checkpoint", it]));
    let said =
        String::from_utf8(script.current_dir(home.path("")).output().unwrap().stdout).unwrap();
    let path = |name: &str| home.path(name).to_str().unwrap().to_owned();
    browser.open(&format!("file://{}", path("verify.html")));
    browser.type_into("#key", key.trim());
    browser.type_into("#witness", witness);
    for name in checkpoints {
        browser.type_into("#checkpoint", &path(name));
    }
    browser.type_into("#pack", &path("pack.zip"));
    eventually("the page gave a verdict", || {
        browser.count("#verdict:is(.intact, .failed)") == 1
    });
    vec![said, browser.text("#verdict")]
}

#[test]
fn packs_carry_cosignatures_through_a_rotation_and_every_verifier_takes_many_checkpoints() {
    let home = Home::new();
    let witness = Witness::following(&home);
    std::fs::create_dir(home.path("kept")).unwrap();
    home.write("kept/first", home.ok(&["checkpoint"]));
    let thief = stolen(&home);
    witness.cosign(&home);
    home.ok(&["key", "rotate"]);
    home.write("kept/second", home.ok(&["checkpoint"]));
    witness.cosign(&home);
    witness.owner.wait_for(|it| it["type"] == "witness.new-key");
    witness
        .server
        .post(
            "/add-checkpoint",
            "",
            format!("old 0\n\n{}", thief.ok(&["checkpoint"])),
        )
        .expect(403);
    assert_says(
        &witness.home.run(&["witness", "status"]),
        0,
        "cosigned 5 records",
    );

    note(&home, "later");
    for flags in ["--compact --from 0s", ""] {
        home.ok(&words(&format!("pack -o pack.zip {flags}")));
        let ran = home.run(&[
            "verify",
            "pack.zip",
            "--witness",
            &witness.key,
            "--checkpoint",
            "kept",
        ]);
        assert_says(&ran, 0, &format!("Records 1 to 4 {PROVEN}"));
        assert_says(&ran, 0, "Not proven: that nothing after record 4");
    }
    assert_says(
        &home.run(&["verify", "pack.zip"]),
        0,
        "Not checked: the cosignature of the witness audit.example/w",
    );
    for said in offline(&home, &witness.key, &["kept/first", "kept/second"]) {
        assert!(
            said.starts_with("OK")
                && said.contains(PROVEN)
                && said.matches("unchanged since").count() == 2,
            "{said}"
        );
    }
    let impostor = Witness::following(&home).key;
    assert_says(
        &home.run(&["verify", "pack.zip", "--witness", &impostor]),
        1,
        "under the key that you gave",
    );
    note(&thief, "another history");
    home.write("kept/third", thief.ok(&["checkpoint"]));
    assert_says(
        &home.run(&words(
            "verify --checkpoint kept/third --checkpoint kept/second",
        )),
        1,
        "history was rewritten",
    );
}

#[test]
fn a_restore_is_refused_until_the_witnesss_owner_accepts_it() {
    let home = Home::new();
    let (witness, restored) = (Witness::following(&home), stolen(&home));
    for _ in 0..3 {
        note(&home, "lost");
    }
    witness.cosign(&home);
    let reader = token(&restored, "reader --role read");
    std::fs::copy(home.path("askgot.newest"), restored.path("askgot.newest")).unwrap();
    let server = witness.serve(&restored);
    eventually("the service knew", || {
        server
            .metric("askgot_verify_ok{}")
            .or(server.metric("askgot_verify_ok"))
            == Some(0.0)
    });
    restored.ok(&words("restore accept --reason disk"));
    eventually("the service stopped saying so", || {
        server.get("/", &reader).text.contains("Intact")
    });
    witness
        .owner
        .wait_for(|it| it["type"] == "witness.rollback");

    let size = restored.log().len();
    witness.home.write("restored", restored.ok(&["checkpoint"]));
    witness
        .home
        .ok(&words("witness accept restored --reason INC-204"));
    witness.has_cosigned(size + 1);
    assert_says(&witness.home.run(&["witness", "status"]), 0, "INC-204");
    assert_says(
        &restored.run(&["verify", "--witness", &witness.key]),
        0,
        PROVEN,
    );
}

#[test]
fn the_witness_answers_as_the_specification_says_and_notices_silence() {
    let home = Home::new();
    let witness = Witness::with(&home, "--silence 2s");
    let checkpoint = home.ok(&["checkpoint"]);
    let add = |head: &str, checkpoint: &str| {
        witness
            .server
            .post("/add-checkpoint", "", format!("{head}\n\n{checkpoint}"))
    };
    add("old 0", &Home::new().ok(&["checkpoint"])).expect(404);
    add("old 0", &checkpoint.replace("\n2\n", "\n3\n")).expect(403);
    add("old 3", &checkpoint).expect(400);
    add("new 0", &checkpoint).expect(400);
    add(&format!("old 0\n{}=", "A".repeat(43)), &checkpoint).expect(422);
    let line = add("old 0", &checkpoint).expect(200).text;
    assert!(
        line.starts_with("— audit.example/w ") && line.lines().count() == 1 && line.ends_with('\n')
    );
    let conflict = add("old 0", &checkpoint).expect(409);
    assert_eq!(
        (
            conflict.text.as_str(),
            conflict.headers["content-type"].to_str().unwrap()
        ),
        ("2\n", "text/x.tlog.size")
    );
    add("old 2", &checkpoint).expect(200);
    witness.owner.wait_for(|it| it["type"] == "witness.silence");
}
