//! npm's `oidc-provider`, and a service that signs people in through it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use super::server::Server;
use crate::intake::lab::in_project;
use crate::support::browser::Browser;
use crate::support::{Home, npm_package};

pub struct Provider {
    child: Child,
}

impl Provider {
    /// `None`, said aloud, on a machine that lacks it.
    pub fn with_service(home: &Home) -> Option<(Provider, Server)> {
        npm_package("oidc-provider")?;
        let mut child = Command::new("node")
            .arg(in_project("tests/lab/provider.cjs"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap())
            .lines()
            .map_while(Result::ok);
        let issuer = lines.find(|it| it.starts_with("http")).unwrap();
        home.write("client-secret", "the secret\n");
        let server = Server::with(
            home,
            &[
                "--oidc-issuer",
                &issuer,
                "--oidc-client-id",
                "askgot",
                "--oidc-secret-file",
                "client-secret",
            ],
        );
        writeln!(child.stdin.as_mut().unwrap(), "{}", server.url).unwrap();
        lines.find(|it| it == "ready").unwrap();
        std::thread::spawn(|| lines.count());
        Some((Provider { child }, server))
    }

    /// From a page that needs a session. `login` is a name and its groups, as in `kim:a,b`.
    pub fn sign_in(&self, browser: &Browser, url: &str, login: &str) {
        browser.forget_cookies();
        browser.open(url);
        browser.follow("a[href^='/login/start']");
        browser.type_into("[name=login]", login);
        browser.type_into("[name=password]", "any");
        browser.follow("button[type=submit]");
        browser.follow("button[type=submit]");
    }
}

impl Drop for Provider {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
