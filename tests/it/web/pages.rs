//! What the pages say.

use serde_json::{Value, json};

use crate::reports::bad_day;
use crate::service::postgres::on_both_engines;
use crate::service::server::{Server, eventually, token};
use crate::support::{Home, non_empty};

pub fn serve(home: &Home) -> impl Fn(&str, u16) -> String {
    let (reader, server) = (token(home, "reader --role read"), Server::start(home));
    move |path, status| server.get(path, &reader).expect(status).text
}

fn spec(name: &str, second: usize) -> Value {
    let at = format!(
        "2026-09-19T{:02}:{:02}:{:02}Z",
        second / 3600,
        second / 60 % 60,
        second % 60
    );
    json!({"type": "spec", "kind": "App", "name": name, "author": "kim", "at": at, "spec": {"version": second}})
}

#[test]
fn an_empty_ledger_says_how_to_begin() {
    let home = Home::new();
    let get = serve(&home);
    for path in ["/", "/changes", "/incident"] {
        assert!(get(path, 200).contains("askgot import audit.log"), "{path}");
    }
}

#[test]
fn a_mistyped_filter_gets_a_helpful_page() {
    let home = bad_day();
    let get = serve(&home);
    for (path, status, words) in [
        (
            "/changes?namespace=shpo",
            200,
            "No namespace is named “shpo”. Known: shop",
        ),
        ("/changes?kind=Deploymnet", 200, "Known: Deployment,"),
        (
            "/changes?kind=Deploymnet,Jbo",
            200,
            "No kind is named “Jbo”",
        ),
        ("/changes?anonymous=true", 400, "would show names"),
        (
            "/download/changes.csv?anonymous=true",
            400,
            "would show names",
        ),
        (
            "/download/incident.html?anonymous=true&outcome=failed",
            200,
            "Person 1",
        ),
        ("/download/findings.html?outcome=failed", 200, "Findings"),
        ("/changes?outcome=faild", 400, "there are achieved, partial"),
        ("/changes?nmespace=shop", 400, "There is no filter"),
        ("/changes?page=two", 400, "whole number"),
        ("/changes?from=yesterday&name=kept", 400, "value=\"kept\""),
        ("/incident?tz=Paris", 400, "Europe/Paris"),
        (
            "/incident?from=2020-01-01&to=2020-01-02",
            200,
            "Nothing was changed",
        ),
        ("/resource", 400, "Name one resource"),
        ("/resource?name=nobody", 404, "no such resource"),
        ("/changes/chg-1", 404, "20 hex digits"),
        ("/download/changes.doc", 404, "There is no format"),
    ] {
        let page = get(path, status);
        assert!(
            page.starts_with("<!doctype html>") && page.contains(words),
            "{path}: {page}"
        );
    }
}

#[test]
fn every_change_of_the_bad_day_has_its_page_and_every_resource_too() {
    let home = bad_day();
    let get = serve(&home);
    for row in non_empty(home.report("changes", &[])) {
        let page = get(&format!("/changes/{}", row["change_id"]), 200);
        let heading = page
            .split_once("<h1>")
            .unwrap()
            .1
            .split_once("</h1>")
            .unwrap()
            .0;
        assert!(
            heading.ends_with(&format!(">{}</span>", row["outcome"])) && !page.contains("altered"),
            "{heading}"
        );
        let link = heading.split('"').nth(1).unwrap().replace("&#38;", "&");
        assert!(get(&link, 200).contains(&row["change_id"]), "{link}");
    }
}

#[test]
fn paging_shows_each_change_once() {
    on_both_engines(|home| {
        home.import(
            &(0..120)
                .map(|second| spec(&format!("app-{}", second % 7), second))
                .collect::<Vec<_>>(),
        );
        let get = serve(home);
        let ids = |page: &str| {
            get(&format!("/changes?kind=app&page={page}"), 200)
                .split("href=\"/changes/")
                .skip(1)
                .map(|rest| rest[..24].to_owned())
                .collect::<Vec<_>>()
        };
        let expected: Vec<String> = home
            .report("changes", &[])
            .into_iter()
            .rev()
            .map(|row| row["change_id"].clone())
            .collect();
        assert_eq!([ids("1"), ids("2"), ids("3")].concat(), expected);
        assert_eq!(ids("18446744073709551615"), ids("3"));
    });
}

#[test]
fn lists_follow_a_ledger_that_is_too_large_to_judge_for_each_page() {
    let home = Home::new();
    home.import(
        &(0..20_000)
            .map(|second| spec(&format!("app-{}", second % 2000), second))
            .collect::<Vec<_>>(),
    );
    let get = serve(&home);
    assert!(get("/changes", 200).contains("of 20000 changes"));
    let status = json!({"type": "status", "kind": "App", "name": "app-1999", "author": "robot", "status": {"version": 19_999}});
    home.import(&[spec("newcomer", 30_000), status]);
    assert!(get("/changes", 200).contains("of 20001 changes"));
    assert!(get("/changes?outcome=achieved", 200).contains("app-1999"));
}

#[test]
fn an_edited_record_is_told_on_its_page_and_on_the_overview() {
    let home = Home::new();
    home.import(&[spec("app", 1)]);
    let id = home.report("changes", &[])[0]["change_id"].clone();
    home.drop_triggers();
    home.sql("UPDATE records SET author = replace(author, 'kim', 'lee') WHERE type = 'spec'")
        .unwrap();
    let get = serve(&home);
    assert!(get(&format!("/changes/{id}"), 200).contains("is not as it was signed"));
    eventually("the damage showed", || get("/", 200).contains("✖ Damaged"));
}

#[test]
fn a_pack_made_on_a_page_verifies_and_keeps_to_the_tokens_limits() {
    let home = bad_day();
    let (all, limited) = (
        token(&home, "all --role read"),
        token(&home, "shop --role read --namespace shop"),
    );
    let server = Server::start(&home);
    for (token, has_records) in [(all, true), (limited, false)] {
        let answer = server
            .request("POST", "/pack?namespace=shop", &token)
            .send()
            .unwrap();
        assert_eq!(
            answer.headers()["content-disposition"],
            "attachment; filename=\"askgot-pack-shop.zip\""
        );
        home.write("pack.zip", answer.bytes().unwrap());
        home.ok(&[
            "verify",
            "pack.zip",
            "--key",
            home.ok(&["key", "public"]).trim(),
        ]);
        let zip =
            zip::ZipArchive::new(std::fs::File::open(home.path("pack.zip")).unwrap()).unwrap();
        assert_eq!(
            zip.file_names()
                .any(|name| name.unwrap().ends_with("records.jsonl")),
            has_records
        );
    }
    assert_eq!(
        home.log()
            .iter()
            .filter(|record| record["header"]["type"] == "pack")
            .count(),
        2
    );
}
