//! The recorded day of OpenTofu.

use std::io::Write;
use std::process::Stdio;

use super::{assert_not_kept, import};
use crate::service::server::{Server, token};
use crate::support::{Home, Row, cells, csv_rows, data, gunzip};

fn table(name: &str) -> Vec<Row> {
    csv_rows(&std::fs::read_to_string(data(&format!("infra-day/{name}.csv"))).unwrap())
}

fn file(name: &str) -> String {
    data(&format!("infra-day/{name}"))
}

fn play(home: &Home, runs: impl Iterator<Item = Row>, flags: &[&str]) -> String {
    let import = |run: Row| {
        home.ok(&[
            &[
                "import",
                &file(&run["run"]),
                "--namespace",
                &run["workspace"],
                "--author",
                &run["author"],
            ],
            flags,
        ]
        .concat())
    };
    runs.map(import).collect()
}

fn check(home: &Home, said: &str) {
    let (mut got, mut want) = (home.report("changes", &[]), table("expected-changes"));
    got.sort_by_key(|it| (it["namespace"].clone(), it["name"].clone()));
    want.sort_by_key(|it| (it["workspace"].clone(), it["address"].clone()));
    assert_eq!(
        cells(&got, "namespace name action author"),
        cells(&want, "workspace address action author")
    );
    for (got, want) in got.iter().zip(&want) {
        assert!(
            want["outcome"].split('|').any(|it| it == got["outcome"])
                && got["obstacle"].contains(&want["obstacle_has"]),
            "{got:#?}"
        );
    }
    let findings = home.report("findings", &[]);
    assert_eq!(
        cells(&findings, "finding name"),
        cells(&table("expected-findings"), "finding address")
    );
    assert!(
        findings[0]["ended_at"].starts_with("2026-12-25T15:18:48"),
        "the repair ends the drift"
    );
    assert_eq!(
        cells(&home.report("releases", &[]), "outcome").join(" "),
        "achieved achieved achieved achieved failed failed achieved achieved applied applied unverified achieved"
    );
    for canary in table("canaries") {
        assert_not_kept(home, said, &canary["value"]);
    }
    // The digest of a sensitive file's content.
    assert_not_kept(home, said, "1vuGMGq4NR8inB0M");
}

#[test]
fn the_day_is_as_it_was_played_and_a_second_import_adds_nothing() {
    let home = Home::new();
    check(&home, &play(&home, table("runs").into_iter(), &[]));
    let again = play(&home, table("runs").into_iter(), &[]);
    assert_eq!(
        again.matches("added 0 records").count(),
        table("runs").len()
    );
    home.ok(&[
        "pack",
        "-o",
        "pack.zip",
        "-n",
        "production",
        "--compact",
        "--from",
        "2026-12-25T15:18:45Z",
    ]);
    home.ok(&["verify", "pack.zip"]);
}

#[test]
fn a_service_gets_the_same_in_any_order_and_no_secret() {
    let home = Home::new();
    home.write("token", token(&home, "ci --role relay"));
    home.write(
        "limited",
        token(&home, "other --role relay --namespace staging"),
    );
    let server = Server::start(&home);
    check(
        &home,
        &play(
            &home,
            table("runs").into_iter().rev(),
            &["--url", &server.url, "--token-file", "token"],
        ),
    );
    let refused = import(
        &home,
        &[
            &file("05-proposal"),
            "--url",
            &server.url,
            "--token-file",
            "limited",
        ],
    );
    assert!(
        refused.code != 0 && refused.err.contains("staging"),
        "{refused:?}"
    );
}

#[test]
fn files_that_come_one_by_one_make_one_change_that_keeps_its_id() {
    let home = Home::new();
    let [plan, log, state] = ["plan.json", "apply.jsonl", "state.json"]
        .map(|it| file(&format!("06-half-failed/{it}.gz")));
    let said: String = [&plan, &log, &state]
        .map(|it| import(&home, &[it]).out)
        .concat();
    let alone = home.report("changes", &["--name", "local_file.export"]);
    assert_eq!(
        cells(&alone, "outcome diff obstacle"),
        [
            "failed||Create local file error: is a directory (the rest is left out, as it may quote a secret)"
        ]
    );
    assert_eq!(
        import(&home, &[&state, &log, &plan, "--ticket", "CHG-1"]).code,
        0
    );
    let whole = home.report("changes", &["--change", &alone[0]["change_id"]]);
    assert_eq!(cells(&whole, "outcome ticket"), ["failed|CHG-1"]);
    assert!(
        whole[0]["diff"].contains("filename")
            && whole[0]["obstacle"].contains("open (sensitive): is a directory"),
        "{whole:?}"
    );
    assert_eq!(home.report("changes", &[]).len(), 4);
    assert_eq!(
        cells(&home.report("releases", &[]), "outcome changes"),
        ["failed|4"]
    );
    assert_not_kept(&home, &said, "canary");
}

#[test]
fn a_log_that_was_imported_before_its_end_is_completed_later() {
    let home = Home::new();
    let log = gunzip(&file("03-update/apply.jsonl.gz"));
    home.write("apply.log", &log[..log.find("apply_complete").unwrap()]);
    assert_eq!(import(&home, &["apply.log"]).code, 0);
    assert_eq!(
        cells(&home.report("changes", &[]), "outcome"),
        ["unverified"; 2]
    );
    // As Terragrunt and HCP Terraform hand it on.
    home.write(
        "apply.log",
        format!(
            "\u{2}Preparing\n{}\u{3}",
            log.replace("{\"@level", "09:32:46.963 STDOUT tofu: {\"@level")
        ),
    );
    assert_eq!(import(&home, &["apply.log"]).code, 0);
    assert_eq!(
        cells(&home.report("changes", &[]), "outcome"),
        ["achieved"; 2]
    );
    assert_eq!(
        cells(&home.report("releases", &[]), "outcome"),
        ["achieved"]
    );
}

#[test]
fn a_plan_may_be_piped_in_and_a_log_may_not() {
    let home = Home::new();
    let pipe = |name: &str| {
        let mut command = home.command(&["import", "-", "--namespace", "production"]);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(gunzip(&file(name)).as_bytes())
            .unwrap();
        child.wait_with_output().unwrap()
    };
    assert!(pipe("09-drift-seen/plan.json.gz").status.success());
    assert_eq!(cells(&home.report("findings", &[]), "finding"), ["drift"]);
    let refused = pipe("03-update/apply.jsonl.gz");
    assert!(
        refused.status.code() == Some(2)
            && String::from_utf8_lossy(&refused.stderr).contains("save the log beside its plan"),
        "{refused:?}"
    );
}

#[test]
fn what_cannot_be_read_gets_an_error_that_says_what_to_do() {
    let home = Home::new();
    let refuses = |words: &[&str], said| {
        home.refuses(
            &[
                &["import", "--namespace", "production", "--author", "ann"],
                words,
            ]
            .concat(),
            said,
        )
    };
    let plan = gunzip(&file("03-update/plan.json.gz"));
    home.refuses(
        &["import", &file("03-update"), "--author", "ann"],
        "give it with --namespace",
    );
    home.refuses(
        &["import", &file("03-update"), "--namespace", "production"],
        "give that with --author",
    );
    home.write("newer.json", plan.replacen("\"1.2\"", "\"2.0\"", 1));
    refuses(&["newer.json"], "upgrade Askgot");
    home.write("cut.json", &plan[..plan.len() / 2]);
    refuses(&["cut.json"], "cut short");
    home.write(
        "run.tfplan",
        [&b"PK\x03\x04"[..], &[0; 26], b"tfplan"].concat(),
    );
    refuses(&["run.tfplan"], "tofu show -json run.tfplan");
    home.write(
        "terraform.tfstate",
        r#"{"serial":1,"lineage":"a","meta":{},"encrypted_data":"AA==","encryption_version":"v0"}"#,
    );
    refuses(&["terraform.tfstate"], "is encrypted");
    refuses(
        &[
            &file("03-update/plan.json.gz"),
            &file("04-replace/apply.jsonl.gz"),
        ],
        "the log is not of this plan",
    );
    refuses(
        &[
            &file("03-update/plan.json.gz"),
            &file("04-replace/plan.json.gz"),
        ],
        "a second plan",
    );
    refuses(&[&file("")], "import each run's folder by itself");
}
