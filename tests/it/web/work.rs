//! An audit and a post-mortem, each from sign-in to its end, on a phone in dark mode and then on a desk in light.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::service::postgres::on_both_engines;
use crate::service::provider::Provider;
use crate::service::server::{Server, eventually};
use crate::support::browser::Browser;
use crate::support::{Home, cells, data, npm_package, words};

struct Desk<'a> {
    home: &'a Home,
    browser: Browser,
    provider: Provider,
    server: Server,
    axe: PathBuf,
}

impl Desk<'_> {
    fn at(home: &Home) -> Option<Desk<'_>> {
        let (browser, axe) = (Browser::start(&home.path(""))?, npm_package("axe-core")?);
        let (provider, server) = Provider::with_service(home)?;
        let (width, scheme) = if home.db.starts_with("postgres") {
            (1280, "light")
        } else {
            (320, "dark")
        };
        browser.resize(width);
        browser.prefer(scheme);
        Some(Desk {
            home,
            browser,
            provider,
            server,
            axe,
        })
    }

    fn sign_in(&self, login: &str, path: &str) {
        self.provider
            .sign_in(&self.browser, &format!("{}{path}", self.server.url), login);
        self.browser.errors();
        self.browser.assert_accessible(&self.axe);
    }

    #[track_caller]
    fn follow(&self, selector: &str) {
        self.browser.follow(selector);
        self.browser.assert_accessible(&self.axe);
    }

    #[track_caller]
    fn shows(&self, selector: &str, said: &str) {
        let text = self.browser.text(selector);
        assert!(text.contains(said), "no {said:?} in {text}");
    }

    /// Clicks, and gives the path of the file that comes.
    fn save(&self, selector: &str, name: &str) -> String {
        self.browser.click(selector);
        eventually(&format!("{name} came"), || self.home.path(name).exists());
        self.home.path(name).to_str().unwrap().into()
    }
}

fn release(name: &str, day: &str, ticket: &str) -> [Value; 2] {
    [("spec", "dev@example.com", "10:00"), ("status", "agent", "10:05")].map(|(side, author, time)| {
        json!({"type": side, "kind": "Release", "namespace": "shop", "name": name, "author": author, "ticket": ticket, "at": format!("2026-{day}T{time}:00Z"), side: {"version": day}})
    })
}

#[test]
fn an_auditor_questions_a_finding_and_leaves_with_a_verified_pack() {
    on_both_engines(|home| {
        home.write(
            "policy.yaml",
            "{fresh_for: forever, resources: [{kind: Release, approvals: 1}]}",
        );
        for line in [
            "policy apply policy.yaml",
            "token allow auditors --group audit --role comment",
            "token allow leads --group leads --role read,approve",
        ] {
            home.ok(&words(line));
        }
        home.import(&[json!({"type": "approval", "ticket": "CHG-1", "decision": "approved", "author": "lead@example.com", "at": "2026-08-01T09:00:00Z"})]);
        home.import(
            &[
                release("api", "08-03", "CHG-1"),
                release("web", "09-30", "CHG-2"),
                release("later", "10-02", "CHG-1"),
            ]
            .concat(),
        );
        let Some(desk) = Desk::at(home) else { return };
        let browser = &desk.browser;
        browser.open(&format!("{}/login", desk.server.url));
        browser.assert_accessible(&desk.axe);

        desk.sign_in("kim:audit", "/");
        desk.shows("a.tile[href^='/findings'] b", "1");
        desk.follow("nav a[href='/changes']");
        browser.type_into("[name=authorisation]", "not authorised");
        desk.follow("#filters button.main");
        desk.shows("tbody .word.fail", "not authorised");
        desk.shows("tbody", "ticket CHG-2 has no approval");
        desk.follow("tbody .change_id a");
        assert_eq!(browser.count("button[value=approved]"), 0);
        desk.follow(".steps a[href^='/findings/']");
        desk.shows(".facts", "dev@example.com");
        let finding = browser.evaluate("location.pathname + location.search");
        let step = |step: &str, text: &str| {
            browser.type_into("[name=text]", text);
            desk.follow(&format!("button[value={step}]"));
        };
        browser.type_into("[name=owner]", "lead@example.com");
        step("asked", "Who allowed this?");
        desk.shows("h1", "open, question asked");

        desk.sign_in("lead:leads", finding.as_str().unwrap());
        step("answered", "I did, by phone.");
        step("to-be-mended", "We will gate it.");
        desk.follow(".facts .change_id a");
        desk.follow("button[value=rejected]");
        desk.shows(".error", "Write a few words");
        browser.type_into("[name=text]", "Too late to approve.");
        desk.follow("button[value=rejected]");
        desk.shows(
            ".steps",
            "by lead@example.com (authenticated) Too late to approve.",
        );

        desk.sign_in("kim:audit", finding.as_str().unwrap());
        step("accepted", "Noted.");
        desk.follow("nav a[href='/findings']");
        browser.type_into("[name=exception]", "open");
        desk.follow("#filters button.main");
        desk.shows("main", "No finding fits");
        assert_eq!(
            cells(&home.report("findings", &[]), "exception owner"),
            ["accepted|lead@example.com"]
        );

        // What is typed and not yet submitted counts.
        desk.follow("nav a[href='/changes']");
        browser.type_into("[name=from]", " 2026-07-01 ");
        browser.type_into("[name=to]", "2026-09-30");
        browser.type_into("[name=namespace]", "SHOP");
        browser.type_into("[name=q]", "api");
        desk.follow("button[formaction='/pack']");
        desk.shows("main", "Your search for “api” is not part of the pack");
        desk.shows("#preview", "1 change,");
        desk.shows("main", "All of 2026-09-30 is left out");
        desk.follow(".notice a");
        desk.shows("#preview", "2 changes,");
        let today = chrono::Utc::now().date_naive();
        let checkpoint = desk.save(
            "a[href='/download/checkpoint.txt']",
            &format!("askgot-checkpoint-{today}.txt"),
        );
        browser.type_into("[name=sample]", "1");
        browser.type_into("[name=seed]", "my own");
        desk.follow("#make");
        desk.shows("main", "No pack was made yet");
        desk.shows("main", "The sample: 1 change");
        let pack = desk.save("#make", "askgot-pack-shop-2026-07-01-to-2026-09-30.zip");
        let (key, page) = (
            desk.save("a[href='/download/askgot.pub']", "askgot.pub"),
            desk.save("a[href='/download/verify.html']", "verify.html"),
        );
        let said = home.ok(&["verify", &pack, "--key", &key, "--checkpoint", &checkpoint]);
        assert!(
            said.contains("changes 2,")
                && said.contains("so the last day is 2026-09-30")
                && said.contains("Sample: 1"),
            "{said}"
        );

        browser.open(&format!("file://{page}"));
        for (field, path) in [
            ("#checkpoint", &checkpoint),
            ("#key-file", &key),
            ("#pack", &pack),
        ] {
            browser.type_into(field, path);
        }
        eventually("the page gave its verdict", || {
            browser.count("#verdict.intact") == 1
        });
        desk.shows("#verdict", "unchanged since your checkpoint");
        browser.assert_accessible(&desk.axe);
        zip::ZipArchive::new(std::fs::File::open(&pack).unwrap())
            .unwrap()
            .extract(home.path(""))
            .unwrap();
        browser.open(&format!(
            "file://{}",
            home.path("askgot-pack/data/cover.html").display()
        ));
        desk.follow("a[href$='/pack#check']");
        desk.shows("#check", "Check a pack");
    });
}

#[test]
fn a_reviewer_follows_an_incident_and_leaves_with_a_blameless_timeline() {
    on_both_engines(|home| {
        home.ok(&["import", &data("bad-day/audit.log.gz")]);
        home.ok(&words("token allow oncall --group oncall --role comment"));
        let Some(desk) = Desk::at(home) else { return };
        let browser = &desk.browser;
        desk.sign_in("sam:oncall", "/incident/?utm_source=chat");
        browser.fill("[name=from]", "04:40");
        browser.fill("[name=to]", "05:50 +01:00");
        desk.follow("#filters button.main");
        let rows = browser.count("tbody tr");
        assert!(rows > 10 && browser.count(".lane a") > 5);
        browser.fill("[name=tz]", "asia/tokyo");
        desk.follow("#filters button.main");
        assert_eq!(
            (
                browser.evaluate("document.forms.filters.from.value"),
                browser.count("tbody tr")
            ),
            (json!("2026-12-25 13:40"), rows)
        );
        browser.click(".folded summary");
        desk.shows(".folded ol", "created");
        browser.assert_accessible(&desk.axe);

        browser.evaluate("[...document.querySelectorAll('tr:has(.word.failed)')].find(it => it.textContent.includes('checkout')).id = 'outage'");
        desk.follow("#outage .change_id a");
        desk.shows("h1", "checkout");
        browser.type_into("[name=text]", "developer pushed a tag that was never built");
        desk.follow("#note");
        desk.follow("#replacement");
        desk.shows("h1", "Rollback");
        desk.follow("h1 a");
        desk.shows("main", "never built by sam@example.com");
        desk.follow(".choice a:last-child");
        desk.shows("figcaption", "updated replicas");

        desk.follow("nav a[href^='/?']");
        browser.type_into("[name=at]", "13:42:30");
        desk.follow("#filters button.main");
        desk.follow("tbody .resource a");
        desk.shows(".unreal", "as they stood at 2026-12-25 13:42:30 Asia/Tokyo");
        desk.follow("article .change_id");
        assert_eq!(
            (browser.count(".unreal"), browser.count("form.remarks")),
            (1, 0)
        );
        desk.follow(".unreal a");
        desk.follow("nav a[href^='/releases']");

        desk.follow("nav a[href^='/incident']");
        browser.click("[name=anonymous]");
        desk.follow("#filters button.main");
        desk.shows("tbody", "pushed a tag that was never built");
        let saved = desk.save(
            "a[href^='/download/incident.md']",
            "askgot-incident-2026-12-25-to-2026-12-25.md",
        );
        for text in [
            std::fs::read_to_string(saved).unwrap(),
            browser
                .evaluate("document.querySelector('main').textContent")
                .to_string(),
        ] {
            assert!(
                text.contains("Person 1")
                    && !text.contains("developer")
                    && !text.contains("@example.com"),
                "{text}"
            );
        }
    });
}
