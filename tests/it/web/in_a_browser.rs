//! What a visitor does, in headless Chromium.

use serde_json::json;

use crate::reports::{HOSTILE, bad_day, hostile_home};
use crate::service::server::{Server, eventually, token};
use crate::support::browser::Browser;
use crate::support::csv_rows;

fn sign_in(browser: &Browser, url: &str, token: &str) {
    browser.open(url);
    browser.type_into("[name=token]", token);
    browser.follow("button.main");
}

#[test]
fn a_visitor_signs_in_filters_opens_a_change_and_downloads() {
    let home = bad_day();
    let Some(browser) = Browser::start(&home.path("")) else {
        return;
    };
    let (reader, server) = (token(&home, "reader --role read"), Server::start(&home));
    sign_in(
        &browser,
        &format!("{}/changes?namespace=shop", server.url),
        &reader,
    );
    assert_eq!(
        browser.evaluate("location.pathname + location.search"),
        "/changes?namespace=shop"
    );
    assert_eq!(browser.evaluate("document.cookie"), "");
    assert_eq!(
        browser.count("tbody tr"),
        home.report("changes", &["-n", "shop"]).len() as u64
    );

    browser.type_into("[name=q]", "CHECKOUT image");
    browser.type_into("[name=outcome]", "failed");
    browser.follow("button.main");
    assert!(
        browser
            .evaluate("location.search")
            .as_str()
            .unwrap()
            .contains("outcome=failed")
    );
    assert_eq!(browser.count("tbody tr"), 1);

    browser.click("a[href^='/download/changes.csv']");
    eventually("the download ended", || {
        home.path("askgot-changes-shop-filtered.csv").exists()
    });
    let saved =
        csv_rows(&std::fs::read_to_string(home.path("askgot-changes-shop-filtered.csv")).unwrap());
    assert_eq!(
        saved,
        home.report("changes", &["--name", "checkout", "--outcome", "failed"])
    );

    browser.follow("tbody .change_id a");
    assert_eq!(
        browser.evaluate("location.pathname"),
        format!("/changes/{}", saved[0]["change_id"])
    );
    let story = browser.text("main");
    for words in [
        "checkout:2.1-missing",
        "ImagePullBackOff",
        "ci:deployer",
        "in the signed checkpoint",
    ] {
        assert!(story.contains(words), "no {words} in {story}");
    }
    browser.follow("h1 a");
    assert_eq!(
        [
            browser.count("path.asked"),
            browser.count("path.got"),
            browser.count("article")
        ],
        [1, 1, 5]
    );

    for width in [1280, 1000, 380] {
        browser.resize(width);
        let change = format!("/changes/{}", saved[0]["change_id"]);
        for path in [
            "/",
            "/changes",
            &change,
            "/resource?name=orders-api",
            "/incident",
        ] {
            browser.open(&format!("{}{path}", server.url));
            assert_eq!(
                browser.evaluate("document.documentElement.scrollWidth <= innerWidth"),
                true,
                "{path} at {width}"
            );
        }
    }
    assert_eq!(browser.errors(), json!([]));

    browser.follow("nav button");
    browser.open(&server.url);
    assert_eq!(browser.text("h1"), "Sign in");
}

#[test]
fn markup_in_records_stays_text_on_every_page_and_in_every_report() {
    let home = hostile_home();
    let Some(browser) = Browser::start(&home.path("")) else {
        return;
    };
    let (reader, server) = (token(&home, "reader --role read"), Server::start(&home));
    sign_in(&browser, &server.url, &reader);
    let typed = serde_urlencoded::to_string([("name", HOSTILE)]).unwrap();
    let change = format!("/changes/{}", home.report("changes", &[])[1]["change_id"]);
    let paths = [
        "/",
        "/changes",
        &change,
        "/incident",
        "/findings",
        &format!("/resource?{typed}"),
        &format!("/changes?{typed}&kind=x"),
    ];
    let mut urls: Vec<String> = paths
        .iter()
        .map(|path| format!("{}{path}", server.url))
        .collect();
    for report in [
        "changes",
        "findings",
        "state",
        "history",
        "incident",
        "difference",
    ] {
        home.ok(&["report", report, "-o", &format!("{report}.html")]);
        urls.push(format!(
            "file://{}",
            home.path(&format!("{report}.html")).display()
        ));
    }
    for url in urls {
        browser.open(&url);
        let shown = browser.evaluate(
            "document.body.innerText + [...document.querySelectorAll('input')].map(it => it.value)",
        );
        let shown = shown.as_str().unwrap();
        assert!(
            shown.contains(HOSTILE) && !shown.contains(['\x1b', '\u{202e}']),
            "{url}: {shown}"
        );
        assert_eq!(browser.count("marquee, script, [onclick]"), 0, "{url}");
    }
    assert_eq!(browser.errors(), json!([]));
}
