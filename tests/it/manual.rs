//! The README and the manual say what is so.

use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::support::{Home, data};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Runs the shell blocks of each page in turn, in the home. `prelude` comes first.
fn run_blocks(home: &Home, prelude: &str, pages: &[&str]) -> String {
    let text: String = pages
        .iter()
        .map(|page| std::fs::read_to_string(Path::new(ROOT).join(page)).unwrap())
        .collect();
    let script: String = text
        .split("```sh\n")
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap())
        .collect();
    let folder = Path::new(env!("CARGO_BIN_EXE_askgot")).parent().unwrap();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let output = Command::new("sh")
        .args(["-exc", &format!("{prelude}\n{script}")])
        .current_dir(home.path(""))
        .env_clear()
        .env("PATH", path)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_commands_of_the_readme_and_of_the_reviewers_guide_run() {
    let home = Home::empty("askgot.db");
    std::fs::copy(data("bad-day/audit.log.gz"), home.path("audit.log.gz")).unwrap();
    let said = run_blocks(
        &home,
        "",
        &["README.md", "docs/incidents.md", "docs/reports.md"],
    );
    for words in [
        "rolled back Deployment shop/checkout",
        "size: 500 requested, 100 observed",
        "Wrote q4.zip",
        "Person 1",
    ] {
        assert!(said.contains(words), "no {words} in {said}");
    }
}

#[test]
fn the_tutorial_ends_in_a_verified_pack() {
    let said = run_blocks(&Home::empty("askgot.db"), "", &["docs/tutorial.md"]);
    let mut rest = said.as_str();
    for words in [
        "pending",
        "achieved",
        "unapproved",
        "OK: the pack is as signed",
        "unchanged since the checkpoint",
    ] {
        rest = rest
            .split_once(words)
            .unwrap_or_else(|| panic!("no {words} in {said}"))
            .1;
    }
}

#[test]
fn the_commands_of_the_auditors_guide_run() {
    let home = Home::new();
    home.write("policy.yaml", "resources: [{kind: Release, approvals: 1}]");
    home.ok(&["policy", "apply", "policy.yaml"]);
    let (kind, name, source) = ("Release", "api", "production");
    home.import(&[json!({"type": "spec", "source": source, "kind": kind, "name": name, "author": "dev@example.com",
                         "at": "2026-08-03T10:00:00Z", "spec": {"version": "2.4"}})]);
    home.write("deployments.csv", "Service,Version\napi,2.4\n");
    let id = &home.report("findings", &["--finding", "unapproved"])[0]["finding_id"];
    let said = run_blocks(&home, &format!("FINDING={id}"), &["docs/auditing.md"]);
    assert!(
        said.contains("sample 1") && said.contains("unchanged since"),
        "{said}"
    );
    let (_, last_verdict) = said.rsplit_once("OK: ").unwrap();
    assert!(!last_verdict.contains("reconciliation"), "{said}");
    assert_eq!(
        home.report("findings", &["--finding", "unapproved"])[0]["exception"],
        "accepted"
    );
}

#[test]
fn every_link_in_the_manual_leads_to_a_page_and_a_heading() {
    let pages = Path::new(ROOT)
        .join("docs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    for page in pages
        .chain([Path::new(ROOT).join("README.md")])
        .filter(|it| it.extension().is_some_and(|it| it == "md"))
    {
        let text = std::fs::read_to_string(&page).unwrap();
        let prose: String = text.split('`').step_by(2).collect();
        let links = prose
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                page.clone()
            } else {
                page.parent().unwrap().join(file)
            };
            assert!(target.exists(), "{} links to {link}", page.display());
            let slug = |heading: &str| {
                heading
                    .trim_start_matches(['#', ' '])
                    .to_lowercase()
                    .replace(' ', "-")
                    .replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
            };
            let has_heading = || {
                std::fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && slug(line) == anchor)
            };
            assert!(
                anchor.is_empty() || has_heading(),
                "{} links to {link}",
                page.display()
            );
        }
    }
}

#[test]
fn completions_name_the_commands() {
    let home = Home::empty("askgot.db");
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(
            home.ok(&["completions", shell]).contains("tables-only"),
            "{shell}"
        );
    }
}
