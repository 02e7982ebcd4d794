//! The recorded day of Flux and Helm.

use std::process::Command;

use crate::intake::lab::output;
use crate::pack::bag::Bag;
use crate::service::server::{Server, token};
use crate::support::{Home, Row, cells, csv_rows, data};

fn day() -> Option<Home> {
    let home = super::governed()?;
    let mut git = Command::new("git");
    output(
        git.args([
            "clone",
            "--quiet",
            "--branch",
            "main",
            &data("release-day/repo.bundle"),
        ])
        .arg(home.path("clone")),
        "",
    );
    home.ok(&[
        "import",
        &data("release-day/pulls.json.gz"),
        &data("release-day/audit.log.gz"),
        "clone",
    ]);
    Some(home)
}

fn expected(name: &str) -> Vec<Row> {
    csv_rows(&std::fs::read_to_string(data(&format!("release-day/expected-{name}.csv"))).unwrap())
}

fn changes(home: &Home) -> Vec<Row> {
    home.report("changes", &["-n", "storefront", "-n", "billing"])
}

#[test]
fn each_change_and_release_is_as_it_was_played() {
    let Some(home) = day() else { return };
    let (mut got, mut want) = (changes(&home), expected("changes"));
    for rows in [&mut got, &mut want] {
        rows.sort_by_key(|it| cells(std::slice::from_ref(it), "namespace kind name"));
    }
    assert_eq!(
        cells(&got, "kind name action author outcome"),
        cells(&want, "kind name action author outcome")
    );
    for (got, want) in got.iter().zip(&want) {
        let fits = |column: &str, value: &str| want[column].split('|').any(|it| it == value);
        let people = |column: &str| {
            let mut names: Vec<&str> = got[column]
                .split(", ")
                .map(|it| it.trim_end_matches("@example.com"))
                .collect();
            names.sort_unstable();
            names.join(" ")
        };
        assert!(
            got["commit"].split(' ').all(|it| fits("commit", it))
                && fits("on_behalf_of", &people("on_behalf_of"))
                && fits("approved_by", &people("approved_by"))
                && fits(
                    "pull_request",
                    got["pull_request"].rsplit('/').next().unwrap()
                )
                && fits("authorisation", &got["authorisation"])
                && got["release"].is_empty() == want["release"].is_empty(),
            "{got:#?} {want:#?}"
        );
    }
    let (got, want) = (home.report("releases", &[]), expected("releases"));
    assert_eq!(cells(&got, "name changes"), cells(&want, "name changes"));
    for (got, want) in got.iter().zip(&want) {
        assert!(
            want["outcome"] == "any" || want["outcome"].split('|').any(|it| it == got["outcome"]),
            "{got:#?}"
        );
    }
    assert_eq!(
        cells(
            &home.report("findings", &["--finding", "drift"]),
            "name actor"
        ),
        ["cart|dev-b@example.com"]
    );
    assert!(!home.ok(&["log"]).contains("canary"));
}

#[test]
fn the_demos_commits_are_those_of_the_clone() {
    let Some(home) = day() else { return };
    let told = home.ok(&["demo", "--keep", "demo.db"]);
    assert!(
        told.contains("dev-b opened the pull request")
            && told.contains("lead-a approved it")
            && told.contains("running and ready"),
        "{told}"
    );
    let of_demo = csv_rows(&home.ok(&[
        "report",
        "changes",
        "-n",
        "storefront",
        "-f",
        "csv",
        "--db",
        "demo.db",
        "--key-file",
        "demo.key",
    ]));
    let columns = "commit on_behalf_of link authorisation";
    assert_eq!(
        cells(&of_demo, columns),
        cells(&home.report("changes", &["-n", "storefront"]), columns)
    );
}

#[test]
fn wait_and_the_incident_go_by_release() {
    let Some(home) = day() else { return };
    let failed = &home.report("releases", &["--outcome", "failed"])[0];
    let ran = home.run(&["wait", &failed["release_id"]]);
    assert!(
        ran.code == 1 && ran.out.contains("ImagePullBackOff") && failed["tool_says"] == "succeeded",
        "{ran:?}"
    );
    assert_eq!(
        cells(
            &home.report("changes", &["--release", &failed["release_id"]]),
            "name outcome"
        ),
        ["web|failed"]
    );
    // A commit that was merged, and is not itself a revision.
    home.ok(&["wait", "8639c98", "--authorised"]);
    home.refuses(
        &["wait", &format!("rel-{}", "0".repeat(20))],
        "there is no release",
    );
    let told = home.report("incident", &["--by-release", "-n", "billing"]);
    assert_eq!(
        cells(&told, "sort").join(" "),
        "release release release change release rollback release rollback release"
    );
    // A period that ends within a release does not hide its failure.
    let early = home.report(
        "releases",
        &[
            "--from",
            &failed["started_at"],
            "--to",
            &failed["tool_ended_at"],
            "-n",
            "flux-system",
        ],
    );
    assert_eq!(cells(&early, "outcome changes"), ["failed|1"]);
}

#[test]
fn a_pack_of_one_namespace_holds_what_its_links_rest_on() {
    let Some(home) = day() else { return };
    home.write("key.pub", home.ok(&["key", "public"]));
    let columns = "commit on_behalf_of pull_request release link authorisation";
    let later = ["--from", "2026-12-25T15:36:00Z"];
    for (flags, period) in [
        (
            &["--sample", "3", "--seed", "1", "--by-release"][..],
            &[][..],
        ),
        (&["--compact"], &later),
    ] {
        home.ok(&[
            &["pack", "-o", "pack.zip", "-n", "storefront"],
            flags,
            period,
        ]
        .concat());
        home.ok(&["verify", "pack.zip", "--key", "key.pub", "--db", "none.db"]);
        let bag = Bag::read(&home.path("pack.zip"));

        assert_eq!(
            cells(&bag.table("changes"), columns),
            cells(
                &home.report("changes", &[&["-n", "storefront"], period].concat()),
                columns
            )
        );
        assert!(
            bag.text("data/links-1.jsonl").contains("main@sha1")
                && !bag.text("data/records.jsonl").contains("main@sha1")
        );
        home.write(
            "forged.zip",
            bag.replacing("data/links-1.jsonl", "main@sha1", "work@sha1")
                .signed_again(&home)
                .zipped(),
        );
        assert!(
            home.run(&["verify", "forged.zip"])
                .out
                .contains("is not the one in the chain")
        );
        for row in if period.is_empty() {
            bag.table("sample")
        } else {
            Vec::new()
        } {
            let drawn = bag
                .table("sample")
                .iter()
                .filter(|it| it["sample"] == row["sample"])
                .count();
            assert!(
                row["release"].is_empty()
                    || drawn
                        == home
                            .report("changes", &["--release", &row["release"]])
                            .len()
            );
        }
    }
}

#[test]
fn an_expiry_of_details_leaves_links_and_releases_as_they_were() {
    let Some(home) = day() else { return };
    let before = (changes(&home), home.report("releases", &[]));
    let log = home.ok(&["log"]);
    home.ok(&["expire", "details", "--before", "2026-12-26", "--yes"]);
    assert!(home.ok(&["log"]).len() < log.len());
    assert_eq!((changes(&home), home.report("releases", &[])), before);
}

#[test]
fn the_pages_lead_from_a_release_to_its_reviews_and_keep_to_a_tokens_limits() {
    let Some(home) = day() else { return };
    let (all, billing) = (
        token(&home, "all --role read"),
        token(&home, "billing --role read --namespace billing"),
    );
    let server = Server::start(&home);
    let release = &home.report("releases", &["--commit", "d3ceb49"])[0]["release_id"];
    let link = format!("/changes?release={release}");
    assert!(
        server
            .get("/releases", &all)
            .expect(200)
            .text
            .contains(&link)
    );
    let change = &home.report("changes", &["--release", release])[0]["change_id"];
    let list = server.get(&link, &all).expect(200).text;
    assert!(
        list.contains(change) && list.contains("1 change,"),
        "{list}"
    );
    let page = server
        .get(&format!("/changes/{change}"), &all)
        .expect(200)
        .text;
    assert!(
        page.contains("pulls/4") && page.contains("It does not count"),
        "{page}"
    );
    let limited = server.get("/releases", &billing).expect(200).text;
    assert!(
        limited.contains("invoices") && !limited.contains("storefront"),
        "{limited}"
    );
}
