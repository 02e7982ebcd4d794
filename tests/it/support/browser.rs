//! Headless Chromium, driven through its WebDriver.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use reqwest::blocking::Client;
use serde_json::{Value, json};

use super::{left_out, program};
use crate::service::server::{client, eventually};

const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";

pub struct Browser {
    driver: Child,
    client: Client,
    session: String,
}

impl Browser {
    /// `None`, said aloud, on a machine that has none. Downloads go to `folder`.
    pub fn start(folder: &Path) -> Option<Browser> {
        let Some((driver, chromium)) = program("chromedriver").zip(program("chromium")) else {
            left_out("chromium and chromedriver");
            return None;
        };
        let mut driver = Command::new(driver)
            .arg("--port=0")
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(driver.stdout.take().unwrap())
            .lines()
            .map_while(Result::ok);
        let port = lines.find_map(|line| {
            Some(
                line.split_once("successfully on port ")?
                    .1
                    .trim_end_matches('.')
                    .to_owned(),
            )
        });
        std::thread::spawn(|| lines.count());
        let session = format!(
            "http://127.0.0.1:{}/session",
            port.expect("chromedriver starts")
        );
        let mut browser = Browser {
            driver,
            client: client(vec![]),
            session,
        };

        let mut flags = vec![
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--no-proxy-server",
        ];
        flags.extend([
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
        ]);
        flags.extend(["--disable-dev-shm-usage", "--window-size=1280,900"]);
        // Chromium refuses to start as root with its sandbox on.
        flags.extend(
            (Command::new("id").arg("-u").output().unwrap().stdout == b"0\n")
                .then_some("--no-sandbox"),
        );
        let options = json!({"binary": chromium, "args": flags, "prefs": {"download.default_directory": folder}});
        let wanted = json!({"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "SEVERE"}, "timeouts": {"implicit": 60_000}});
        let made = browser.post("", json!({"capabilities": {"alwaysMatch": wanted}}));
        browser.session += &format!("/{}", made["sessionId"].as_str().unwrap());
        Some(browser)
    }

    fn post(&self, path: &str, body: Value) -> Value {
        let answer = self
            .client
            .post(format!("{}{path}", self.session))
            .body(body.to_string())
            .send()
            .unwrap();
        let (status, text) = (answer.status(), answer.text().unwrap());
        assert!(status.is_success(), "{path} {body}: {text}");
        serde_json::from_str::<Value>(&text).unwrap()["value"].take()
    }

    fn element(&self, selector: &str) -> String {
        let found = self.post(
            "/element",
            json!({"using": "css selector", "value": selector}),
        );
        format!("/element/{}", found[ELEMENT].as_str().unwrap())
    }

    pub fn open(&self, url: &str) {
        self.post("/url", json!({"url": url}));
    }

    pub fn click(&self, selector: &str) {
        self.post(&format!("{}/click", self.element(selector)), json!({}));
    }

    /// Clicks, and waits for the page that this leads to.
    pub fn follow(&self, selector: &str) {
        self.evaluate("window.isOld = true");
        self.click(selector);
        eventually("the next page came", || {
            self.evaluate("!window.isOld && document.readyState == 'complete'") == true
        });
    }

    /// Into a file field, it chooses the file of that path.
    pub fn type_into(&self, selector: &str, text: &str) {
        self.post(
            &format!("{}/value", self.element(selector)),
            json!({"text": text}),
        );
    }

    pub fn resize(&self, width: u32) {
        let params =
            json!({"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false});
        self.command("Emulation.setDeviceMetricsOverride", params);
    }

    fn command(&self, name: &str, params: Value) -> Value {
        self.post("/goog/cdp/execute", json!({"cmd": name, "params": params}))
    }

    pub fn prefer(&self, scheme: &str) {
        self.command(
            "Emulation.setEmulatedMedia",
            json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}),
        );
    }

    /// Replaces what a field holds.
    pub fn fill(&self, selector: &str, text: &str) {
        self.post(&format!("{}/clear", self.element(selector)), json!({}));
        self.type_into(selector, text);
    }

    /// Holds the page against WCAG 2.2 AA, with axe-core in this folder, and against the window's width.
    #[track_caller]
    pub fn assert_accessible(&self, axe: &Path) {
        let run = |script: &str| {
            self.command(
                "Runtime.evaluate",
                json!({"expression": script, "awaitPromise": true, "returnByValue": true}),
            )["result"]["value"]
                .take()
        };
        run(&std::fs::read_to_string(axe.join("axe.min.js")).unwrap());
        let faults = run(
            "axe.run({preload: false, runOnly: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa']})\
             .then(it => it.passes.length > 5 && it.violations.map(it => [it.id, it.nodes[0].html, it.nodes[0].failureSummary]))",
        );
        let page = self.evaluate("location.href");
        assert_eq!(faults, json!([]), "{page}");
        assert_eq!(
            self.evaluate("document.documentElement.scrollWidth <= innerWidth"),
            true,
            "{page} is too wide"
        );
    }

    pub fn forget_cookies(&self) {
        self.command("Network.clearBrowserCookies", json!({}));
    }

    /// As a `Cookie` header has it.
    pub fn cookie(&self, name: &str) -> String {
        let all = self.command("Network.getCookies", json!({}));
        let found = all["cookies"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["name"] == name)
            .unwrap();
        format!("{name}={}", found["value"].as_str().unwrap())
    }

    pub fn evaluate(&self, expression: &str) -> Value {
        self.post(
            "/execute/sync",
            json!({"script": format!("return {expression}"), "args": []}),
        )
    }

    pub fn text(&self, selector: &str) -> String {
        self.evaluate(&format!(
            "document.querySelector({}).innerText",
            json!(selector)
        ))
        .as_str()
        .unwrap()
        .into()
    }

    pub fn count(&self, selector: &str) -> u64 {
        self.evaluate(&format!(
            "document.querySelectorAll({}).length",
            json!(selector)
        ))
        .as_u64()
        .unwrap()
    }

    /// What the console has shown since the last call, such as a breach of the content security policy.
    pub fn errors(&self) -> Value {
        self.post("/se/log", json!({"type": "browser"}))
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.client.delete(&self.session).send();
        let _ = self.driver.kill();
        let _ = self.driver.wait();
    }
}
