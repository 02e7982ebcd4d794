//! The checkers for those who cannot install Askgot, and a BagIt validator that is not ours.

use std::process::Command;

use serde_json::{Value, json};

use super::forging::unsafe_zips;
use super::{compact, pack, spec, two_namespaces};
use crate::service::server::eventually;
use crate::support::browser::Browser;
use crate::support::{Home, left_out, program};

const RECORDS: &str = "data/records.jsonl";

struct Case {
    zip: Vec<u8>,
    /// The file of the checkpoint that the auditor holds.
    held: Option<&'static str>,
    intact: bool,
    words: &'static str,
}

/// On a ledger with a rotated key, an erasure, and a record that is longer than any buffer.
fn cases() -> (Home, Vec<Case>) {
    let home = two_namespaces();
    home.write(
        "held",
        format!(
            "\u{feff}{}",
            home.ok(&["checkpoint"]).replace('\n', " \r\n")
        ),
    );
    let other = Home::empty("askgot.db");
    for name in ["askgot.db", "askgot.key"] {
        std::fs::copy(home.path(name), other.path(name)).unwrap();
    }
    other.ok(&[
        "record",
        "note",
        "--text",
        "another history",
        "--author",
        "ann",
    ]);
    home.write("forked", other.ok(&["checkpoint"]));
    let tricky =
        json!({"long": "é😀\u{2028}".repeat(20_000), "a": 1, "body_salt": "00", "hash": "}"});
    home.import(&[spec("shop", "a \"b\" \\", "11-01T09", tricky)]);
    home.ok(&["key", "rotate"]);
    let unerased = pack(&home, &["-n", "shop"]);
    home.ok(&[
        "erase", "author", "--seq", "3,7", "--reason", "asked", "--yes",
    ]);
    let (tables, bag) = (
        pack(&home, &["--tables-only"]),
        pack(&home, &["-n", "shop"]),
    );

    let last = std::fs::read(home.path("pack.zip")).unwrap();
    let what_if = pack(&home, &["--stuck-after", "90s"]);
    home.write("newer", home.ok(&["checkpoint"]));

    let good = |zip, held, words| Case {
        zip,
        held,
        intact: true,
        words,
    };
    let bad = |zip, held, words| Case {
        zip,
        held,
        intact: false,
        words,
    };
    let forged = |bag: super::bag::Bag, words| bad(bag.signed_again(&home).zipped(), None, words);
    let edited = bag.replacing("data/changes.csv", "pending", "achieved");
    let mut cases = vec![
        good(last, None, "the 18 records are unbroken"),
        good(
            bag.zipped(),
            Some("held"),
            "Records 1 to 12 are unchanged since",
        ),
        good(tables.zipped(), None, "a weaker verdict"),
        // Only recomputing finds this, and they say so.
        good(
            edited.signed_again(&home).zipped(),
            None,
            "Not checked: that the tables",
        ),
        bad(bag.zipped(), Some("forked"), "history was rewritten"),
        good(what_if.zipped(), None, "This is a what-if"),
        good(
            what_if
                .without("data/cautions.txt")
                .signed_again(&home)
                .zipped(),
            None,
            "This is a what-if",
        ),
        bad(
            bag.zipped(),
            Some("newer"),
            "your checkpoint is newer than the pack",
        ),
        bad(tables.zipped(), Some("held"), "holds no records"),
        bad(edited.zipped(), None, "data/changes.csv was changed"),
        bad(
            edited.listed_anew().zipped(),
            None,
            "not the signature of these manifests",
        ),
        bad(
            edited.signed_again(&other).zipped(),
            None,
            "signature.txt is not signed",
        ),
        bad(
            bag.without("data/findings.csv").zipped(),
            None,
            "data/findings.csv is missing",
        ),
        bad(
            bag.with("data/more.csv", "").zipped(),
            None,
            "data/more.csv was added",
        ),
        bad(
            pack(&two_namespaces(), &[]).zipped(),
            None,
            "not signed by the key that was given",
        ),
        forged(bag.withholding(9), "record 9 lacks content"),
        forged(
            bag.replacing(RECORDS, bag.line(RECORDS, 3), unerased.line(RECORDS, 3)),
            "record 3 lacks content",
        ),
        forged(
            bag.replacing(RECORDS, bag.line(RECORDS, 9), ""),
            "record 9 is missing",
        ),
        forged(
            bag.replacing(RECORDS, bag.line(RECORDS, 18), ""),
            "not those that the checkpoint signs",
        ),
        forged(
            bag.replacing(RECORDS, "\"size\":5", "\"size\":3"),
            "the body of record 8",
        ),
        forged(
            bag.replacing(RECORDS, "\"vault\"", "\"vaulx\""),
            "record 7 does not match its hash",
        ),
        forged(
            bag.stating(|it| it["keys"][1]["endorsement"] = Value::from("a\n\n")),
            "a change of key is not signed",
        ),
    ];
    // The right key's id, and a signature that it did not make.
    let (old, new) = (bag.line("signature.txt", 5), edited.signed_again(&home));
    cases.push(bad(
        new.replacing("signature.txt", new.line("signature.txt", 5), old)
            .zipped(),
        None,
        "is not signed",
    ));
    cases.extend(
        unsafe_zips(&bag)
            .into_iter()
            .map(|(zip, words)| bad(zip, None, words)),
    );
    (home, cases)
}

impl Case {
    #[track_caller]
    fn assert(&self, said: &str) {
        let start = if self.intact { "OK" } else { "FAILED" };
        assert!(
            said.starts_with(start) && said.contains(self.words),
            "{start}, {:?}: {said}",
            self.words
        );
    }
}

/// Of one namespace, on a ledger with an erasure that the pack tells of only by a stand-in.
fn compact_cases() -> (Home, Vec<Case>) {
    let home = Home::new();
    home.write("early", home.ok(&["checkpoint"]));
    let from = compact::fill(&home);
    home.ok(&[
        "erase", "author", "--name", "api", "--reason", "asked", "--yes",
    ]);
    let bag = pack(&home, &["--compact", "--from", &from, "-n", "shop"]);
    let good = |held, words| Case {
        zip: bag.zipped(),
        held,
        intact: true,
        words,
    };
    let mut cases = vec![
        good(None, "leaves to an earlier pack"),
        good(None, "is dated in the period"),
        good(Some("early"), "Records 1 to 2 are unchanged since"),
    ];
    let forged = compact::forgeries(&home, &bag).into_iter();
    cases.extend(forged.map(|(zip, words)| Case {
        zip,
        held: None,
        intact: false,
        words,
    }));
    (home, cases)
}

#[test]
fn the_script_tells_good_packs_from_bad() {
    run_script(cases());
    run_script(compact_cases());
}

fn run_script((home, cases): (Home, Vec<Case>)) {
    let Some(python) = program("python3") else {
        return left_out("python3");
    };
    home.write("verify.py", home.ok(&["verifier", "script"]));
    for case in cases {
        home.write("case.zip", &case.zip);
        let mut command = Command::new(&python);
        // With no site packages, only the standard library can be imported.
        command
            .args(["-I", "-S", "verify.py", "case.zip", "--key", "key.pub"])
            .current_dir(home.path(""));
        let output = command
            .args(case.held.iter().flat_map(|held| ["--checkpoint", held]))
            .output()
            .unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        case.assert(&String::from_utf8_lossy(&output.stdout));
        assert_eq!(output.status.code(), Some(i32::from(!case.intact)));
    }
    let mut command = Command::new(&python);
    let output = command
        .args(["verify.py", ".", "--key", "key.pub"])
        .current_dir(home.path(""))
        .output()
        .unwrap();
    assert!(
        output.status.code() == Some(2)
            && String::from_utf8_lossy(&output.stderr).contains("is a folder")
    );
}

fn verdict(browser: &Browser) -> String {
    eventually("the page gave a verdict", || {
        browser.count("#verdict:is(.intact, .weaker, .failed)") == 1
    });
    browser.text("#verdict")
}

fn run_page(browser: &Browser, home: &Home, cases: &[Case]) {
    home.write("verify.html", home.ok(&["verifier", "page"]));
    let path = |name: &str| home.path(name).to_str().unwrap().to_owned();
    for (number, case) in cases.iter().enumerate() {
        home.write(&format!("{number}.zip"), &case.zip);
        browser.open(&format!("file://{}", path("verify.html")));
        if let Some(held) = case.held {
            browser.type_into("#checkpoint", &path(held));
        }
        browser.type_into("#pack", &path(&format!("{number}.zip")));
        browser.type_into("#key-file", &path("key.pub"));
        case.assert(&verdict(browser));
    }
}

#[test]
fn the_page_tells_good_packs_from_bad() {
    let downloads = tempfile::tempdir().unwrap();
    let Some(browser) = Browser::start(downloads.path()) else {
        return;
    };
    let (home, compact) = compact_cases();
    run_page(&browser, &home, &compact);
    let (home, cases) = &cases();
    run_page(&browser, home, cases);
    let path = |name: &str| home.path(name).to_str().unwrap().to_owned();

    // Files that are dropped are told apart by what they hold. WebDriver can get them only through a field.
    browser.open(&format!("file://{}", path("verify.html")));
    browser.evaluate(
        "document.body.insertAdjacentHTML('beforeend', '<input id=desk type=file multiple>')",
    );
    browser.type_into("#desk", &["held", "key.pub", "0.zip"].map(path).join("\n"));
    browser.evaluate("document.dispatchEvent(Object.assign(new Event('drop'), {dataTransfer: {files: desk.files}}))");
    cases[1].assert(&verdict(&browser));
    assert_eq!(browser.errors(), json!([]));
}

#[test]
fn the_cover_and_every_verifier_give_the_same_cautions() {
    let downloads = tempfile::tempdir().unwrap();
    let (Some(python), Some(browser)) = (program("python3"), Browser::start(downloads.path()))
    else {
        return left_out("python3 and Chromium");
    };
    let home = two_namespaces();
    home.write(
        "policy.yaml",
        "{company: <Acme> AG, frameworks: [sox, SOC2]}",
    );
    home.ok(&["policy", "apply", "policy.yaml"]);
    home.write("verify.py", home.ok(&["verifier", "script"]));
    home.write("verify.html", home.ok(&["verifier", "page"]));
    let path = |name: &str| home.path(name).to_str().unwrap().to_owned();
    let notes = |said: &str| -> Vec<String> {
        let notes = said.lines().filter_map(|line| line.strip_prefix("Note: "));
        notes.map(String::from).collect()
    };
    for more in [&[][..], &["--tables-only"]] {
        pack(
            &home,
            &[&["--name", "api", "--from", "2025-01-01"], more].concat(),
        );
        let cautions = notes(&super::verify(&home, "pack.zip", &[]).out);
        for words in [
            "Filters were applied",
            "Changes that were recorded later than they are dated: 3, by up to",
            "Times with no evidence: 1. The longest lasted 152 days.",
            "was not authenticated: 3 of 3.",
            "asked for no approvals",
            "No recorded reconciliation",
        ] {
            assert!(
                cautions.iter().any(|it| it.contains(words)),
                "no {words:?} in {cautions:#?}"
            );
        }
        let mut script = Command::new(&python);
        script
            .args(["verify.py", "pack.zip", "--key", "key.pub"])
            .current_dir(home.path(""));
        assert_eq!(
            notes(&String::from_utf8_lossy(&script.output().unwrap().stdout)),
            cautions
        );

        browser.open(&format!("file://{}", path("verify.html")));
        browser.type_into("#pack", &path("pack.zip"));
        browser.type_into("#key-file", &path("key.pub"));
        eventually("the page gave a verdict", || {
            browser.count("#verdict:is(.intact, .weaker)") == 1
        });
        assert_eq!(notes(&browser.text("#verdict")), cautions);

        let zip = std::fs::File::open(home.path("pack.zip")).unwrap();
        zip::ZipArchive::new(zip)
            .unwrap()
            .extract(home.path(""))
            .unwrap();
        browser.open(&format!("file://{}", path("askgot-pack/data/cover.html")));
        assert_eq!(browser.text("ul.caution"), cautions.join("\n"));
        assert_eq!(browser.text("h1"), "Evidence pack: <Acme> AG");
        let cover = browser.text("body");
        assert!(
            cover.contains("SOC 2 CC8.1; SOX 404") && !cover.contains("PCI"),
            "{cover}"
        );
    }
}

#[test]
fn the_reference_validator_takes_the_bag() {
    let Some(bagit) = program("bagit.py") else {
        return left_out("bagit.py (pip install bagit)");
    };
    let home = two_namespaces();
    pack(&home, &["--sample", "2", "--seed", "x"]);
    zip::ZipArchive::new(std::fs::File::open(home.path("pack.zip")).unwrap())
        .unwrap()
        .extract(home.path(""))
        .unwrap();
    let validate = || {
        Command::new(&bagit)
            .arg("--validate")
            .arg(home.path("askgot-pack"))
            .output()
            .unwrap()
    };
    assert!(validate().status.success(), "{:?}", validate());
    home.write("askgot-pack/data/changes.csv", "");
    assert!(!validate().status.success());
}
