//! Ways in which a page could leave its reader with a false belief.

use serde_json::{Value, json};

use super::pages::serve;
use crate::pack::bag::{Bag, unzip};
use crate::reports::bad_day;
use crate::service::server::{Server, eventually, token};
use crate::support::own_form::{spec, status, with};
use crate::support::{Home, words};

/// The text between two others.
fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    text.split_once(start).unwrap().1.split_once(end).unwrap().0
}

fn number(text: &str) -> f64 {
    text.parse().unwrap()
}

fn of(steps: &[Value]) -> Home {
    let home = Home::new();
    home.write("policy.yaml", "fresh_for: forever");
    home.ok(&words("policy apply policy.yaml"));
    home.import(steps);
    home
}

#[test]
fn a_chart_draws_the_field_that_falls_short_and_ends_with_the_evidence() {
    let (asked, got) = (
        json!({"cpu": 4, "memory": 64_000_000_000_u64}),
        json!({"cpu": 4, "memory": 16}),
    );
    let home = of(&[spec(0, asked), status(10, got)]);
    let get = serve(&home);
    let page = get("/resource?name=a", 200);
    assert!(
        page.contains("App a: memory</b>")
            && number(between(
                &page,
                "class=\"levels\" height=\"190\" width=\"",
                "\""
            )) > 77.0,
        "{page}"
    );
    let page = get(
        "/resource?name=a&field=cpu&from=2026-01-05T00:00Z&to=2026-01-05T01:40Z",
        200,
    );
    assert!(
        page.contains("App a: cpu</b>")
            && between(&page, "class=\"got\" d=\"", "\"").ends_with("H10"),
        "{page}"
    );
    assert!(page.contains("no evidence from 2026-01-05 00:10:00"));
}

#[test]
fn success_is_not_drawn_into_the_future_and_an_outage_is_drawn_as_long_as_it_is() {
    let ready = |count| json!({"readyReplicas": count});
    let other = |step| with(step, "name", "b");
    let home = of(&[
        spec(0, json!({"replicas": 2})),
        status(1, ready(2)),
        status(2, ready(0)),
        other(spec(0, json!({"replicas": 1}))),
        other(status(1, ready(1))),
        other(status(120, ready(1))),
    ]);
    let get = serve(&home);
    let width = |page: &str, state: &str| {
        number(between(
            page.split_once(&format!("class=\"state {state}\""))
                .unwrap()
                .1,
            "width=\"",
            "%",
        ))
    };
    for path in [
        "/resource?name=a",
        "/incident?from=2026-01-05&to=2026-01-05T02:00",
    ] {
        assert!(width(&get(path, 200), "degraded") > 85.0, "{path}");
    }
    assert!(
        width(
            &get("/resource?name=b&from=2026-01-05&to=2026-01-05T08:00", 200),
            "achieved"
        ) < 25.0
    );
}

#[test]
fn ready_copies_are_drawn_as_ready_while_an_update_fails() {
    let home = bad_day();
    let page = serve(&home)(
        "/resource?name=shop/checkout&from=2026-12-25T04:42&to=2026-12-25T04:45",
        200,
    );
    let zero = "V97H";
    assert!(
        page.contains("checkout: replicas</b>")
            && !between(&page, "class=\"got\" d=\"", "\"").contains(zero),
        "{page}"
    );
}

#[test]
fn a_pending_row_links_to_the_change_that_is_pending() {
    let home = of(&[
        spec(0, json!({"size": 500})),
        status(1, json!({"phase": "active", "size": 100})),
        spec(2, json!({"size": 500, "tier": "gold"})),
        status(3, json!({"phase": "active", "size": 100, "tier": "gold"})),
    ]);
    let page = serve(&home)("/", 200);
    let linked = between(
        between(&page, "id=\"unmet\"", "</table>"),
        "href=\"/changes/",
        "\"",
    );
    assert_eq!(
        home.report("changes", &["--change", linked])[0]["outcome"],
        "pending"
    );
}

#[test]
fn once_a_page_has_met_a_forged_record_every_page_says_so_and_nothing_is_given_out() {
    let home = of(&[spec(0, json!({"size": 1}))]);
    let id = home.report("changes", &[])[0]["change_id"].clone();
    let (reader, server) = (token(&home, "reader --role read"), Server::start(&home));
    eventually("it was verified", || {
        server.get("/", &reader).text.contains("Intact")
    });
    home.drop_triggers();
    home.sql("UPDATE records SET author = replace(author, 'spec', 'lee') WHERE type = 'spec'")
        .unwrap();
    server.get(&format!("/changes/{id}"), &reader).expect(200);
    for path in [
        "/",
        "/changes",
        "/findings",
        "/releases",
        "/incident",
        "/pack",
        "/resource?name=a",
        "/changes?page=x",
    ] {
        let page = server.get(path, &reader).text;
        assert!(
            page.contains("The ledger is damaged.") && !page.contains("Intact"),
            "{path}"
        );
    }
    for path in [
        "/download/changes.csv",
        "/download/checkpoint.txt",
        "/v1/reports/changes",
    ] {
        server.get(path, &reader).expect(503);
    }
    server.post("/pack", &reader, "").expect(503);
}

#[test]
fn a_what_if_and_a_search_say_what_they_are() {
    let home = bad_day();
    let (reader, server) = (token(&home, "reader --role read"), Server::start(&home));
    let page = server.get("/findings?stuck_after=15s", &reader).text;
    assert!(
        page.contains("This is a what-if")
            && between(&page, "href=\"/findings/fnd-", "\"").ends_with("stuck_after=15s")
    );
    let book = server
        .request("GET", "/download/changes.xlsx?q=checkout", &reader)
        .send()
        .unwrap();
    assert_eq!(
        book.headers()["content-disposition"],
        "attachment; filename=\"askgot-changes-filtered.xlsx\""
    );
    assert!(
        unzip(&book.bytes().unwrap())
            .values()
            .any(|it| String::from_utf8_lossy(it).contains("Only rows with the words"))
    );
    server.post("/pack?q=checkout", &reader, "").expect(400);
    assert!(
        server
            .get("/pack?from=2020-01-01&to=2020-02-01", &reader)
            .expect(200)
            .text
            .contains("no change is on record")
    );
}

#[test]
fn a_limited_readers_pack_tells_nothing_of_other_namespaces_or_sources() {
    let home = Home::new();
    home.write("policy.yaml", "{resources: [{namespace: [shop, private-payroll], approvals: 1}], people: {private-person: [private@example.com]}, freezes: [{namespace: bank, from: '2026-01-01T00:00:00Z', to: '2026-02-01T00:00:00Z', reason: private merger}]}");
    home.ok(&words("policy apply policy.yaml"));
    let placed = |namespace, source| {
        with(
            with(spec(0, json!({})), "namespace", namespace),
            "source",
            source,
        )
    };
    home.import(&[placed("shop", "east"), placed("bank", "private-source")]);
    home.ok(&words(
        "erase body --namespace bank --name a --reason private-lawsuit --yes",
    ));
    let (reader, server) = (
        token(&home, "shop --role read --namespace shop"),
        Server::start(&home),
    );
    assert!(
        !server
            .get("/pack", &reader)
            .expect(200)
            .text
            .contains("private")
    );
    home.write(
        "pack.zip",
        server
            .request("POST", "/pack", &reader)
            .send()
            .unwrap()
            .bytes()
            .unwrap(),
    );
    let bag = Bag::read(&home.path("pack.zip"));
    assert!(bag.holds("east") && !bag.holds("private"));
}

#[test]
fn a_late_approval_keeps_the_finding_and_its_discussion() {
    let home = Home::new();
    home.write("policy.yaml", "resources: [{kind: App, approvals: 1}]");
    home.ok(&words("policy apply policy.yaml"));
    home.import(&[with(spec(0, json!({})), "author", "kim@example.com")]);
    let finding = &home.report("findings", &["--finding", "unapproved"])[0];
    let (id, change) = (&finding["finding_id"], &finding["change_id"]);
    home.ok(&words(&format!(
        "record note --finding {id} --author sam --text by-phone"
    )));
    home.ok(&words(&format!(
        "record approval --change {change} --author lee@example.com --decision approved"
    )));
    assert_eq!(
        home.report("findings", &["--finding", "late-approval"])[0]["explanation"],
        "by-phone"
    );
    let page = serve(&home)(&format!("/findings/{id}"), 200);
    assert!(page.contains("Approved late") && page.contains("by-phone"));
}

#[test]
fn a_field_that_falls_short_in_a_block_of_the_status_is_not_achieved() {
    for (block, disk, outcome) in [
        ("resources", 100, "pending"),
        ("current", 100, "pending"),
        ("resources", 500, "achieved"),
        ("usage", 100, "achieved"),
        ("previousConfig", 100, "achieved"),
    ] {
        let home = of(&[
            spec(0, json!({"disk": 500})),
            status(1, json!({"phase": "running", block: {"disk": disk}})),
        ]);
        assert_eq!(
            home.report("changes", &[])[0]["outcome"],
            outcome,
            "{block}"
        );
    }
}

#[test]
fn a_packs_days_stay_whole_in_another_zone_and_hidden_addresses_hide_in_any_case() {
    let home = of(&[
        with(spec(0, json!({})), "author", "kim@example.com"),
        json!({"type": "note", "author": "sam", "at": "2026-01-05T00:01:00Z", "text": "Called KIM@Example.com"}),
    ]);
    let get = serve(&home);
    let page = get(
        "/pack?from=2026-01-01&to=2026-02-01&tz=Europe/Paris&shown=UTC|2026-01-01|2026-02-01|",
        200,
    );
    assert!(page.contains("2026-01-01 00:00:00 Europe/Paris"), "{page}");
    let page = get(
        "/incident?from=2026-01-05&to=2026-01-06&anonymous=true",
        200,
    );
    assert!(page.contains("Called Person 1"), "{page}");
}
