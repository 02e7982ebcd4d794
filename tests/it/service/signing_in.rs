//! Single sign-on, in a real browser and against a real provider.

use serde_json::json;

use super::provider::Provider;
use super::server::{Answer, Server, eventually, token};
use crate::support::browser::Browser;
use crate::support::{Home, cells, words};

#[test]
fn people_sign_in_with_the_rights_of_their_groups_and_signing_out_ends_the_session() {
    let home = Home::new();
    let (Some(browser), Some((provider, server))) = (
        Browser::start(&home.path("")),
        Provider::with_service(&home),
    ) else {
        return;
    };
    home.import(&["shop", "bank", "private"].map(|it| json!({"type": "spec", "kind": "App", "namespace": it, "name": format!("{it}-app"), "author": "dev", "spec": {}})));
    for rule in [
        "shop --group shop --role read,approve --namespace shop",
        "bank --group bank --role read --namespace bank",
        "guest --person Guest@example.com --role comment",
    ] {
        home.ok(&words(&format!("token allow {rule}")));
    }
    let changes = format!("{}/changes?kind=App", server.url);
    for (login, said) in [
        (
            "eve:other",
            "no rule lets you read this ledger. Your groups: other",
        ),
        ("unverified:shop", "is not verified"),
    ] {
        provider.sign_in(&browser, &changes, login);
        assert!(
            browser.text("main").contains(said),
            "{}",
            browser.text("main")
        );
    }
    provider.sign_in(&browser, &changes, "guest");
    assert_eq!(browser.count("tbody tr"), 3);

    provider.sign_in(&browser, &changes, "kim:bank,shop,other");
    assert_eq!(
        (browser.evaluate("location.href"), browser.count("tbody tr")),
        (json!(changes), 2)
    );
    let page = |name: &str| {
        format!(
            "/changes/{}",
            home.report("changes", &["--name", name])[0]["change_id"]
        )
    };
    browser.open(&format!("{}{}", server.url, page("shop-app")));
    browser.follow("button[value=approved]");
    assert_eq!(
        cells(&home.report("approvals", &[]), "approver attribution"),
        ["kim@example.com|authenticated"]
    );
    // The role of one rule does not reach into the namespace of another.
    let cookie = browser.cookie("askgot_session");
    let send = |server: &Server, method: &str, path: &str| {
        Answer::to(
            server
                .request(method, path, "")
                .header("cookie", &cookie)
                .header("content-type", "application/x-www-form-urlencoded")
                .body("decision=approved"),
        )
    };
    send(&server, "POST", &page("bank-app")).expect(403);
    send(&server, "GET", "/v1/records").expect(401);
    home.ok(&words("token revoke bank"));
    eventually("the rule ended", || {
        send(&server, "GET", &page("bank-app")).status == 404
    });

    let replica = Server::start(&home);
    send(&replica, "GET", "/").expect(200);
    browser.follow("nav button");
    for server in [&server, &replica] {
        send(server, "GET", "/").expect(303);
    }
    let log = server.log();
    assert_eq!(log.matches("write not accepted").count(), 1, "{log}");
    assert!(log.contains("signed in") && !log.contains("code="), "{log}");

    assert!(
        server
            .get("/login/callback?code=a&state=b", "")
            .expect(401)
            .text
            .contains("begun in another browser")
    );
    drop(provider);
    assert!(
        server
            .get("/login/start", "")
            .expect(503)
            .text
            .contains("Cannot reach the identity provider")
    );
    browser.type_into("[name=token]", &token(&home, "plain --role read"));
    browser.follow("main button");
    assert_eq!(browser.text("h1"), "Overview");
}
