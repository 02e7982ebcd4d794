//! `askgot import CLONE`.

use serde_json::json;

use super::world::{World, settings};
use crate::service::server::{Server, token};
use crate::support::cells;

fn with_two_commits() -> Option<World> {
    let mut world = World::new()?;
    world.commit("ann", &[("README.md", &json!("read me"))]);
    world.commit(
        "bob",
        &[(
            "web.yaml",
            &settings("web", json!({"colour": "canary-in-a-file"})),
        )],
    );
    Some(world)
}

#[test]
fn a_clone_gives_authors_and_objects_once_and_no_content() {
    let Some(mut world) = with_two_commits() else {
        return;
    };
    assert!(
        world
            .home
            .ok(&["import", "clone"])
            .contains("added 3 records")
    );
    let log = world.home.ok(&["log"]);
    assert!(
        log.contains("bob@example.com") && log.contains("ConfigMap") && !log.contains("canary"),
        "{log}"
    );
    assert!(
        world
            .home
            .ok(&["import", "clone"])
            .contains("added 0 records")
    );
    world.commit("ann", &[]);
    assert!(
        world
            .home
            .ok(&["import", "clone"])
            .contains("added 2 records")
    );
    assert_eq!(world.home.report("findings", &[]), []);
}

#[test]
fn a_rewritten_branch_is_one_finding_also_through_a_service() {
    let Some(mut world) = with_two_commits() else {
        return;
    };
    let token = token(&world.home, "ci --role relay --role read");
    world.home.write("token", token);
    let server = Server::start(&world.home);
    let import = [
        "import",
        "clone",
        "--url",
        &server.url,
        "--token-file",
        "token",
    ];
    world.home.ok(&import);
    let lost = world.git("bob", "rev-parse HEAD");
    world.git("bob", "reset --quiet --hard HEAD^");
    world.commit("bob", &[]);
    assert!(world.home.ok(&import).contains("was rewritten"));
    world.commit("bob", &[]);
    world.home.ok(&import);
    let findings = world.home.report("findings", &[]);
    assert_eq!(cells(&findings, "finding"), ["rewritten"]);
    assert!(findings[0]["detail"].contains(&lost));
}

#[test]
fn a_shallow_clone_is_a_gap() {
    let Some(world) = with_two_commits() else {
        return;
    };
    world.git("ann", "clone --quiet --depth=1 --no-local . ../shallow");
    assert!(
        world
            .home
            .ok(&["import", "shallow", "--branch", "main"])
            .contains("is shallow")
    );
    assert_eq!(
        cells(&world.home.report("findings", &[]), "finding"),
        ["coverage-gap"]
    );
}

#[test]
fn a_clone_of_nothing_but_records_is_still_a_folder_of_files() {
    let Some(mut world) = World::new() else {
        return;
    };
    world.commit("ann", &[("api.json", &json!({"type": "spec", "kind": "App", "name": "api", "author": "ann", "spec": {"size": 1}}))]);
    let ran = world.home.run(&["import", "clone"]);
    assert!(ran.code == 0 && ran.err.contains("--branch"), "{ran:?}");
    assert_eq!(cells(&world.home.report("changes", &[]), "name"), ["api"]);
}

#[test]
fn what_is_no_repository_or_no_branch_is_refused() {
    let Some(world) = with_two_commits() else {
        return;
    };
    let home = &world.home;
    home.refuses(
        &["import", "clone", "--branch", "none"],
        "has no branch none",
    );
    home.refuses(&["import", "clone", "--ticket", "CHG-1"], "this is a clone");
    home.refuses(
        &["import", "policy.yaml", "--branch", "main"],
        "--branch is for a clone",
    );
    std::fs::create_dir_all(home.path("broken/.git")).unwrap();
    home.refuses(&["import", "broken"], "not a git repository");
}
