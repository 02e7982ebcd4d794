//! `askgot apply` around real OpenTofu, whose built-in provider needs no registry.

use std::process::{Command, Stdio};

use super::assert_not_kept;
use crate::intake::lab::output;
use crate::service::server::{eventually, signal};
use crate::support::{Home, cells, left_out, program};

const CONFIGURATION: &str = r#"
variable "word" {
  sensitive = true
  default   = "canary-of-tofu"
}
variable "release" { default = "1.0" }
variable "script" { default = "true" }
resource "terraform_data" "release" { input = { word = var.word, version = var.release } }
resource "terraform_data" "migrate" {
  triggers_replace = [var.script]
  depends_on       = [terraform_data.release]
  provisioner "local-exec" { command = "${var.script} # ${terraform_data.release.output.word}" }
}
"#;

fn workspace() -> Option<Home> {
    if program("tofu").is_none() {
        left_out("tofu");
        return None;
    }
    let home = Home::new();
    home.write("main.tf", CONFIGURATION);
    tofu(&home, &["init"]);
    Some(home)
}

fn tofu(home: &Home, words: &[&str]) {
    output(
        Command::new("tofu").args(words).current_dir(home.path("")),
        "",
    );
}

fn wrapped<'a>(flags: &[&'a str], words: &[&'a str]) -> Vec<&'a str> {
    [
        &[
            "apply",
            "--namespace",
            "production",
            "--author",
            "ann",
            "--keep-in",
            "runs",
        ],
        flags,
        &["--", "tofu"],
        words,
    ]
    .concat()
}

#[test]
fn runs_are_shown_and_recorded_whether_or_not_they_fail() {
    let Some(home) = workspace() else { return };
    tofu(&home, &["plan", "-out=run.tfplan"]);
    let mut said = home.ok(&wrapped(&["--ticket", "CHG-1"], &["apply", "run.tfplan"]));
    assert!(
        said.contains("terraform_data.release: Creation complete")
            && said.contains("Apply complete!"),
        "{said}"
    );
    let failed = home.run(&wrapped(
        &[],
        &[
            "apply",
            "-auto-approve",
            "-var",
            "release=1.1",
            "-var=script=exit 3",
        ],
    ));
    assert!(
        failed.code == 1
            && failed.out.contains("will be updated in-place")
            && failed.err.contains("exit status 3"),
        "{failed:#?}"
    );
    said += &(failed.out + &failed.err);
    assert_eq!(
        home.run(&wrapped(&[], &["apply", "run.tfplan"])).code,
        1,
        "the plan is stale"
    );
    said += &home.ok(&wrapped(&[], &["destroy", "-auto-approve"]));
    let changes = home.report("changes", &[]);
    assert_eq!(
        cells(&changes, "action outcome ticket"),
        [
            "create|achieved|CHG-1",
            "create|achieved|CHG-1",
            "replace|failed|",
            "update|achieved|",
            "delete|achieved|",
            "delete|achieved|"
        ]
    );
    assert!(
        changes[2]["obstacle"].contains("exit status 3")
            && changes[3]["diff"].contains("1.0 → 1.1"),
        "{changes:#?}"
    );
    assert_eq!(
        cells(&home.report("releases", &[]), "outcome changes"),
        ["achieved|2", "failed|2", "failed|0", "achieved|2"]
    );
    assert_not_kept(&home, &said, "canary");
    assert_eq!(home.path("runs").read_dir().unwrap().count(), 0);
    home.refuses(&wrapped(&[], &["apply"]), "-auto-approve");
    home.refuses(&wrapped(&[], &["plan"]), "give the command to wrap");
}

#[test]
fn a_signal_is_passed_on_and_the_run_is_recorded() {
    let Some(home) = workspace() else { return };
    let words = wrapped(
        &[],
        &[
            "apply",
            "-auto-approve",
            "-var=script=touch begun && exec sleep 100",
        ],
    );
    let mut apply = home
        .command(&words)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    eventually("the script has begun", || home.path("begun").exists());
    signal(apply.id(), "INT");
    assert_eq!(apply.wait().unwrap().code(), Some(1));
    assert_eq!(
        cells(&home.report("changes", &[]), "name outcome"),
        [
            "terraform_data.migrate|failed",
            "terraform_data.release|achieved"
        ]
    );
}

#[test]
fn a_run_that_cannot_be_recorded_is_kept_for_later() {
    let Some(home) = workspace() else { return };
    let ran = home.run(&wrapped(&["--db", "none.db"], &["apply", "-auto-approve"]));
    assert!(
        ran.code == 0 && ran.err.contains("NOT recorded"),
        "{ran:#?}"
    );
    let advice = shlex::split(ran.err.lines().last().unwrap()).unwrap();
    std::fs::rename(home.path("askgot.db"), home.path("none.db")).unwrap();
    home.ok(&Vec::from_iter(advice[1..].iter().map(String::as_str)));
    assert_eq!(
        cells(
            &home.report("changes", &["--db", "none.db"]),
            "author outcome"
        ),
        ["ann|achieved"; 2]
    );
    let remote = [
        "--url",
        "http://127.0.0.1:1",
        "--token-file",
        "absent",
        "--must-record",
    ];
    let refused = home.run(&wrapped(&remote, &["apply", "-auto-approve"]));
    assert!(refused.code == 2 && refused.out.is_empty(), "{refused:#?}");
    let ran = home.run(&wrapped(&remote[..4], &["apply", "-auto-approve"]));
    assert!(
        ran.code == 0 && ran.err.contains("--url 'http://127.0.0.1:1'"),
        "{ran:#?}"
    );
    assert_eq!(
        home.run(&wrapped(
            &["--db", "other.db", "--must-record"],
            &["apply", "-auto-approve"]
        ))
        .code,
        3
    );
}
