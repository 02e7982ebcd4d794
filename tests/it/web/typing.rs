//! Fields take what people type, and addresses what other programs make of them.

use serde_json::json;

use super::pages::serve;
use crate::reports::bad_day;
use crate::service::server::{Answer, Server, token};
use crate::support::Home;
use crate::support::own_form::{spec, with};

#[test]
fn a_time_or_a_name_is_understood_however_it_is_typed() {
    let home = bad_day();
    let get = serve(&home);
    let rows = |pairs: &[(&str, &str)]| {
        let page = get(
            &format!("/changes?{}", serde_urlencoded::to_string(pairs).unwrap()),
            200,
        );
        page.matches("href=\"/changes/chg-").count()
    };
    let since = rows(&[("from", "2026-12-25T04:42:00Z")]);
    assert!((1..rows(&[])).contains(&since));
    for typed in [
        "04:42",
        "4:42",
        " 04:42:00  utc ",
        "05:42 +01:00",
        "05:42+01:00",
        "05:42 GMT+1",
        "2026-12-25 04:42 UTC",
        "2026-12-25t04:42z",
        "2026-12-25  05:42 +01:00",
    ] {
        assert_eq!(rows(&[("from", typed)]), since, "{typed}");
    }
    for zone in ["+01:00", " europe/paris ", "UTC+1"] {
        assert_eq!(rows(&[("from", "05:42"), ("tz", zone)]), since, "{zone}");
    }
    assert_eq!(
        rows(&[("from", "04:42"), ("from_day", "2026-12-25")]),
        since
    );
    let named = rows(&[("name", "orders-api"), ("kind", "Deployment")]);
    assert!(named > 0);
    for typed in [
        "Deployment shop/orders-api",
        " deployment SHOP/Orders-API (default) ",
    ] {
        assert_eq!(
            rows(&[("name", typed), ("utm_source", "mail")]),
            named,
            "{typed}"
        );
    }
    assert_eq!(
        rows(&[
            ("q", "shop/orders-api"),
            ("kind", "deployment"),
            ("author", "")
        ]),
        named
    );
    assert_eq!(
        rows(&[("author", "ONCALL@example.com")]),
        rows(&[("author", "oncall@example.com")])
    );
}

#[test]
fn a_browser_gets_a_page_with_the_menu_whatever_it_asks_for() {
    let home = Home::new();
    home.import(&[with(spec(0, json!({})), "kind", "Queue, FIFO")]);
    let (reader, server) = (token(&home, "reader --role read"), Server::start(&home));
    let open = |path: &str| {
        Answer::to(
            server
                .request("GET", path, &reader)
                .header("accept", "text/html,*/*"),
        )
    };
    for (path, status) in [
        ("/nowhere", 404),
        ("/logout", 405),
        ("/changes/%ff", 400),
        ("/changes?q=%ff", 400),
        ("/v1/reports/none", 404),
        ("/findings/fnd-1", 404),
        ("/pack?sample=2", 400),
        ("/?tz=nowhere", 400),
    ] {
        let page = open(path).expect(status).text;
        assert!(
            page.starts_with("<!doctype html>")
                && page.contains("Sign out")
                && page.contains("role=\"alert\""),
            "{path}: {page}"
        );
    }
    assert!(
        open("/resource?name=nobody&from=2h")
            .expect(404)
            .text
            .contains("value=\"2h\"")
    );
    assert_eq!(
        open("/changes/?q=a").expect(308).headers["location"],
        "/changes?q=a"
    );
    open("//other.example/").expect(404);
    open("/resource?source=default&kind=Queue%2C+FIFO&name=a").expect(200);
}
