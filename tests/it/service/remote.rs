//! `report`, `pack`, `checkpoint`, `policy` and `token`, from another machine.

use super::server::{Server, token};
use crate::reports::bad_day;
use crate::support::{Home, words};

#[test]
fn the_commands_work_against_a_service_as_they_do_on_its_ledger() {
    let (home, away) = (bad_day(), Home::empty("askgot.db"));
    let server = Server::start(&home);
    away.write("manager", token(&home, "manager --role manage"));
    away.write("admin", token(&home, "admin --role admin"));
    let run = |holder: &str, line: &str| {
        away.run(&words(&format!(
            "{line} --url {} --token-file {holder}",
            server.url
        )))
    };
    let ok = |line: &str| {
        let ran = run("manager", line);
        assert_eq!(ran.code, 0, "{line}: {ran:?}");
        ran.out
    };

    away.write("policy.yaml", "stuck_after: 15s\n");
    assert!(ok("policy apply policy.yaml").contains("Recorded as record"));
    assert!(ok("policy apply policy.yaml").contains("in force already"));
    away.write(
        "shop",
        ok("token create shop --role read --namespace shop --expires 1d"),
    );
    assert!(ok("token allow team --group team --role read").contains("admits the group team"));
    for line in [
        "policy show",
        "policy list",
        "token list",
        "checkpoint",
        "report changes -n shop --outcome failed,pending --tz Europe/Paris -f csv",
        "report incident --around 2026-12-25T04:42 --anonymous -f md",
    ] {
        assert_eq!(ok(line), home.ok(&words(line)), "{line}");
    }
    assert!(ok("policy list").contains("by manager"));
    ok("pack -o day.zip -n shop --sample 2 --seed a");
    assert!(
        away.ok(&[
            "verify",
            "day.zip",
            "--key",
            home.ok(&["key", "public"]).trim()
        ])
        .contains("Sample: 2")
    );

    for (holder, line, said) in [
        (
            "admin",
            "token create more --role admin",
            "lacks the role `manage`",
        ),
        (
            "admin",
            "policy apply other.yaml",
            "lacks the role `manage`",
        ),
        ("shop", "token list", "limited to sources or namespaces"),
        (
            "manager",
            "report changes --policy policy.yaml",
            "needs the ledger itself",
        ),
        (
            "manager",
            "token create x --role manage --namespace a",
            "cannot be limited",
        ),
        ("manager", "token revoke nobody", "no such token"),
    ] {
        away.write("other.yaml", "stuck_after: 1s");
        let ran = run(holder, line);
        assert!(ran.code == 2 && ran.err.contains(said), "{line}: {ran:?}");
    }
    assert!(ok("token revoke shop").contains("Revoked 1 token"));
    assert!(run("shop", "checkpoint").err.contains("was revoked"));
    assert!(!away.path("askgot.db").exists());
}

#[test]
fn with_the_url_in_the_environment_a_local_ledger_is_still_read_and_that_is_said() {
    let (served, local, bare) = (Home::new(), Home::new(), Home::empty("askgot.db"));
    let (reader, server) = (token(&served, "reader --role read"), Server::start(&served));
    for (home, read, is_noted) in [(&local, &local, true), (&bare, &served, false)] {
        let output = home
            .command(&["checkpoint"])
            .env("ASKGOT_URL", &server.url)
            .env("ASKGOT_TOKEN", &reader)
            .output()
            .unwrap();
        assert_eq!(
            String::from_utf8(output.stdout).unwrap(),
            read.ok(&["checkpoint"])
        );
        assert_eq!(
            String::from_utf8(output.stderr)
                .unwrap()
                .contains("not the service that ASKGOT_URL names"),
            is_noted
        );
    }
}
