//! Who sees which page.

use serde_json::json;

use crate::service::server::{Answer, Server, eventually, token};
use crate::support::Home;

fn sign_in(server: &Server, token: &str, next: &str, headers: &[(&str, &str)]) -> Answer {
    let request = server
        .request("POST", "/login", "")
        .header("content-type", "application/x-www-form-urlencoded");
    let request = headers.iter().fold(request, |request, (name, value)| {
        request.header(*name, *value)
    });
    Answer::to(
        request.body(serde_urlencoded::to_string([("token", token), ("next", next)]).unwrap()),
    )
}

fn cookie(answer: &Answer) -> String {
    answer.headers["set-cookie"]
        .to_str()
        .unwrap()
        .split(';')
        .next()
        .unwrap()
        .into()
}

fn visit(server: &Server, path: &str, cookie: &str) -> Answer {
    Answer::to(server.request("GET", path, "").header("cookie", cookie))
}

#[test]
fn a_cookie_opens_pages_alone_and_ends_with_its_token() {
    let home = Home::new();
    let (reader, writer, server) = (
        token(&home, "reader --role read"),
        token(&home, "ci --role spec"),
        Server::start(&home),
    );
    for path in [
        "/changes?q=a",
        "/changes/chg-0",
        "/resource",
        "/incident",
        "/download/changes.csv",
    ] {
        let location = server.get(path, "").expect(303).headers["location"]
            .to_str()
            .unwrap()
            .to_owned();
        assert_eq!(
            location,
            format!(
                "/login?{}",
                serde_urlencoded::to_string([("next", path)]).unwrap()
            )
        );
        server.get(path, &writer).expect(403);
    }
    assert!(
        sign_in(&server, "guess", "", &[])
            .expect(401)
            .text
            .contains("knows no such token")
    );
    assert!(
        sign_in(&server, &writer, "", &[])
            .expect(403)
            .text
            .contains("lacks the role")
    );

    let signed_in = sign_in(&server, &reader, "/incident", &[]).expect(303);
    let (line, cookie) = (
        signed_in.headers["set-cookie"].to_str().unwrap(),
        cookie(&signed_in),
    );
    assert!(
        line.ends_with("HttpOnly; SameSite=Lax") && !line.contains(&reader[7..]),
        "{line}"
    );
    assert_eq!(signed_in.headers["location"], "/incident");
    let page = visit(&server, "/", &cookie).expect(200);
    assert!(
        page.headers["content-security-policy"]
            .to_str()
            .unwrap()
            .starts_with("default-src 'none'; style-src 'self';")
    );
    visit(&server, "/v1/records", &cookie).expect(401);
    visit(&server, "/", &cookie.replacen("=W", "=X", 1)).expect(303);

    home.ok(&["token", "revoke", "reader"]);
    eventually("the cookie stopped working", || {
        visit(&server, "/", &cookie).status == 303
    });
}

#[test]
fn forms_come_from_our_own_pages_and_lead_back_to_them() {
    let home = Home::new();
    let (reader, server) = (token(&home, "reader --role read"), Server::start(&home));
    for header in [
        ("sec-fetch-site", "cross-site"),
        ("sec-fetch-site", "same-site"),
        ("origin", "http://other.example"),
        ("origin", "null"),
    ] {
        assert!(
            !sign_in(&server, &reader, "", &[header])
                .expect(403)
                .headers
                .contains_key("set-cookie")
        );
        for path in ["/logout", "/pack"] {
            Answer::to(
                server
                    .request("POST", path, &reader)
                    .header(header.0, header.1),
            )
            .expect(403);
        }
    }
    sign_in(&server, &reader, "", &[("origin", &server.url)]).expect(303);
    let behind_a_proxy = sign_in(
        &server,
        &reader,
        "",
        &[
            ("sec-fetch-site", "same-origin"),
            ("origin", "https://audit.example"),
        ],
    );
    assert!(
        behind_a_proxy.headers["set-cookie"]
            .to_str()
            .unwrap()
            .ends_with("; Secure")
    );
    for next in [
        "//other.example",
        "https://other.example",
        "/\\other.example",
        "/\t/other.example",
        "/a\nb",
    ] {
        assert_eq!(
            sign_in(&server, &reader, next, &[]).headers["location"],
            "/",
            "{next}"
        );
    }
}

#[test]
fn a_tokens_limits_hold_on_every_page() {
    let home = Home::new();
    for (source, namespace, name) in [
        ("east", "shop", "cart"),
        ("east", "private-ns", "private-1"),
        ("private-source", "shop", "private-2"),
    ] {
        let of = |more: serde_json::Value| {
            let mut record = json!({"source": source, "kind": "App", "namespace": namespace, "name": name, "author": "kim"});
            record
                .as_object_mut()
                .unwrap()
                .extend(more.as_object().unwrap().clone());
            record
        };
        home.import(&[
            of(json!({"type": "spec", "spec": {"replicas": 2}, "at": "2026-09-19T11:00:00Z"})),
            of(json!({"type": "status", "status": {"readyReplicas": 1}, "at": "2026-09-19T11:01:00Z"})),
            of(json!({"type": "status", "status": {"readyReplicas": 1}, "at": "2026-09-19T11:30:00Z"})),
        ]);
    }
    home.import(&[json!({"type": "note", "text": "private remark", "author": "kim", "at": "2026-09-19T11:00:30Z"})]);
    let (all, limited) = (
        token(&home, "all --role read"),
        token(&home, "shop --role read --source east --namespace shop"),
    );
    let server = Server::start(&home);
    let downloads = [
        "changes.csv",
        "findings.csv",
        "state.csv",
        "history.csv",
        "incident.md",
        "incident.html",
        "difference.csv",
    ];
    for path in ["/", "/changes", "/incident"]
        .map(String::from)
        .into_iter()
        .chain(downloads.map(|it| format!("/download/{it}")))
    {
        assert!(
            server.get(&path, &all).expect(200).text.contains("private"),
            "{path}"
        );
        let page = server.get(&path, &limited).expect(200).text;
        assert!(
            page.contains("cart") && !page.contains("private"),
            "{path}: {page}"
        );
    }
    assert!(
        !server
            .get("/changes?kind=Typo", &limited)
            .expect(200)
            .text
            .contains("private")
    );
    for path in [
        "/changes?namespace=private-ns",
        "/incident?source=private-source",
        "/resource?namespace=private-ns&name=private-1",
    ] {
        server.get(path, &limited).expect(403);
    }
    for name in ["private-1", "private-2"] {
        let change = format!(
            "/changes/{}",
            home.report("changes", &["--name", name])[0]["change_id"]
        );
        for path in [change, format!("/resource?name={name}")] {
            server.get(&path, &all).expect(200);
            server.get(&path, &limited).expect(404);
        }
    }
}

#[test]
fn pages_can_be_turned_off() {
    let home = Home::new();
    let server = Server::with(&home, &["--no-pages"]);
    server.get("/login", "").problem(404, "no such route");
    eventually("findings were counted", || {
        server
            .metric("askgot_open_findings_timestamp_seconds{}")
            .or(server.metric("askgot_open_findings_timestamp_seconds"))
            .is_some()
    });
}
