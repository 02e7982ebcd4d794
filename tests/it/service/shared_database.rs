//! A database's URL, and a ledger among other programs' tables.

use super::postgres::Postgres;
use crate::support::own_form::spec;
use crate::support::{Home, data, non_empty};

const LARAVEL: &str = "CREATE TABLE migrations (id SERIAL PRIMARY KEY, migration TEXT, batch INT); \
                       INSERT INTO migrations VALUES (1, 'create_users', 1)";
const PARTIAL_INDEXES: &str =
    "SELECT count(*) FROM pg_indexes WHERE indexname ~ '^records_(of|dated)_'";

#[test]
fn what_the_driver_would_ignore_in_a_url_is_refused() {
    let Some(postgres) = Postgres::start() else {
        return;
    };
    let url = postgres.database("askgot");
    for (ending, words) in [
        ("?sslmod=require", "unknown parameter \"sslmod\""),
        (
            "?sslmode=disable&SSLMODE=require",
            "unknown parameter \"SSLMODE\"",
        ),
        ("?pasword=hunter2", "unknown parameter \"pasword\""),
        ("?options[search_path=a", "unknown parameter"),
        ("#sslmode=require", "%23"),
        ("?sslmode=requir", "requir"),
    ] {
        let ran = Home::empty(&format!("{url}{ending}")).run(&["init"]);
        assert!(
            ran.code == 2 && ran.err.contains(words),
            "{ending}: {ran:?}"
        );
        assert!(!ran.err.contains("hunter2"));
    }
    let home = Home::empty(&url);
    let ran = home
        .command(&["init"])
        .env("PGSSLMODE", "requir")
        .output()
        .unwrap();
    assert!(
        String::from_utf8_lossy(&ran.stderr).contains("PGSSLMODE"),
        "{ran:?}"
    );
    Home::on(&format!("{url}?sslmode=disable&application_name=a"));
}

#[test]
fn a_ledger_works_beside_another_programs_migrations() {
    let Some(postgres) = Postgres::start() else {
        return;
    };
    let home = Home::empty(&postgres.database("first"));
    postgres.sql("first", LARAVEL).unwrap();
    assert!(home.run(&["verify"]).err.contains("there is no ledger"));
    home.ok(&["init"]);
    home.import(&[spec(0, serde_json::json!({"v": 1}))]);
    home.ok(&["verify"]);
    assert_eq!(
        postgres.sql("first", "TABLE migrations").unwrap(),
        "1|create_users|1"
    );

    let home = Home::on(&postgres.database("later"));
    postgres.sql("later", LARAVEL).unwrap();
    home.ok(&["verify"]);
}

#[test]
fn another_clash_is_named_and_a_schema_avoids_it() {
    let Some(postgres) = Postgres::start() else {
        return;
    };
    let url = postgres.database("askgot");
    postgres
        .sql(
            "askgot",
            "CREATE TABLE checkpoints (thread TEXT); CREATE SCHEMA ledger",
        )
        .unwrap();
    let ran = Home::empty(&url).run(&["init"]);
    assert!(
        ran.code == 2 && ran.err.contains("checkpoints") && ran.err.contains("search_path"),
        "{ran:?}"
    );
    Home::on(&format!("{url}?options[search_path]=ledger")).ok(&["verify"]);
}

#[test]
fn the_first_releases_schema_serves_every_role_with_and_without_the_newer_indexes() {
    let Some(postgres) = Postgres::start() else {
        return;
    };
    let mut home = Home::on(&postgres.database("askgot"));
    home.ok(&["import", &data("bad-day/watch.json.gz")]);
    let changes = non_empty(home.report("changes", &[]));
    let before_import = [
        "--from",
        "2020-01-01",
        "--to",
        &changes[changes.len() / 2]["requested_at"],
    ];
    let in_period = non_empty(home.report("changes", &before_import));
    let as_first_released = "ALTER TABLE askgot_migrations RENAME TO migrations; DROP TABLE notices, notice_cursors, verdicts, verdict_keys, verdict_head; \
                             DROP INDEX records_of_k8s_seen, records_of_k8s_saved, records_dated_ahead";
    postgres.sql("askgot", as_first_released).unwrap();
    let grants = super::documented("Grants")
        .lines()
        .filter(|it| !it.contains("verdict") && !it.contains("notice"));
    let grants = Vec::from_iter(grants)
        .join("\n")
        .replace("askgot_migrations", "migrations");
    postgres.sql("askgot", &grants).unwrap();

    let owner = home.db.clone();
    for (initialiser, indexes) in [("askgot_service@", "0"), ("postgres@", "3")] {
        home.db = owner.replace("postgres@", initialiser);
        assert!(home.ok(&["init"]).contains("already"));
        assert_eq!(postgres.sql("askgot", PARTIAL_INDEXES).unwrap(), indexes);
        home.db = owner.replace("postgres@", "askgot_auditor@");
        home.ok(&["verify"]);
        assert_eq!(home.report("changes", &before_import), in_period);
    }
}
