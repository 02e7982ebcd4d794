//! Which commit made which change.

use serde_json::json;

use super::world::{World, settings};
use crate::support::{Row, cells};

fn updates(world: &World) -> Vec<Row> {
    world.import();
    let mut rows = world.home.report("changes", &["-n", "shop"]);
    rows.retain(|it| it["action"] == "update");
    rows
}

#[test]
fn an_edit_in_a_base_is_linked_and_one_in_another_overlay_is_not() {
    let Some(mut world) = World::new() else {
        return;
    };
    let [one, two] = [1, 2].map(|it| settings("web", json!({"size": it.to_string()})));
    let overlay = json!({"resources": ["../base"]});
    let first = world.commit(
        "ann",
        &[
            ("base/web.yaml", &one),
            (
                "base/kustomization.yaml",
                &json!({"resources": ["web.yaml"]}),
            ),
            ("production/kustomization.yaml", &overlay),
        ],
    );
    world.flux(&first, &[&one]);
    let edit = world.commit("bob", &[("base/web.yaml", &two)]);
    world.merged("bob", &"a".repeat(40), &edit, "lead");
    let tip = world.commit("cat", &[("staging/web.yaml", &two)]);
    world.flux(&tip, &[&two]);
    assert_eq!(
        cells(
            &updates(&world),
            "commit on_behalf_of approved_by authorisation"
        ),
        [format!("{edit}|bob|lead|pass")]
    );
}

#[test]
fn a_change_that_two_pull_requests_made_needs_the_approval_of_both() {
    let Some(mut world) = World::new() else {
        return;
    };
    let [start, half, whole] =
        [["1", "1"], ["2", "1"], ["2", "2"]].map(|[a, b]| settings("web", json!({"a": a, "b": b})));
    let first = world.commit("ann", &[("production/web.yaml", &start)]);
    world.flux(&first, &[&start]);
    let direct = world.commit("bob", &[("production/web.yaml", &half)]);
    let approved = world.commit("ann", &[("production/web.yaml", &whole)]);
    world.merged("ann", &"a".repeat(40), &approved, "lead");
    world.flux(&approved, &[&whole]);
    assert_eq!(
        cells(&updates(&world), "commit authorisation"),
        [format!("{direct} {approved}|fail")]
    );
}

#[test]
fn a_rebase_covers_its_own_commits_and_not_the_direct_push_before_them() {
    let Some(mut world) = World::new() else {
        return;
    };
    let version = |size: &str| ["a", "b", "c"].map(|name| settings(name, json!({"size": size})));
    let ([a, b, c], [new_a, new_b, new_c]) = (version("1"), version("2"));
    let first = world.commit(
        "ann",
        &[
            ("production/a.yaml", &a),
            ("production/b.yaml", &b),
            ("production/c.yaml", &c),
        ],
    );
    world.flux(&first, &[&a, &b, &c]);
    world.git("ann", "checkout --quiet -b work");
    world.commit("ann", &[("production/a.yaml", &new_a)]);
    let head = world.commit("ann", &[("production/b.yaml", &new_b)]);
    world.git("bob", "checkout --quiet main");
    world.commit("bob", &[("production/c.yaml", &new_c)]);
    world.tick();
    world.git("lead", "cherry-pick main..work");
    let tip = world.git("lead", "rev-parse HEAD");
    world.merged("ann", &head, &tip, "lead");
    world.flux(&tip, &[&new_a, &new_b, &new_c]);
    assert_eq!(
        cells(&updates(&world), "name on_behalf_of authorisation"),
        ["a|ann|pass", "b|ann|pass", "c|bob@example.com|fail"]
    );
}

#[test]
fn where_two_commits_could_have_made_a_change_nobody_is_named() {
    let Some(mut world) = World::new() else {
        return;
    };
    let [one, two] = [1, 2].map(|it| settings("web", json!({"size": it.to_string()})));
    let first = world.commit("ann", &[("production/values.txt", &json!(1))]);
    world.flux(&first, &[&one]);
    world.commit("ann", &[("production/values.txt", &json!(2))]);
    let tip = world.commit("bob", &[("production/template.txt", &json!(2))]);
    world.merged("bob", &"a".repeat(40), &tip, "lead");
    world.flux(&tip, &[&two]);
    let rows = updates(&world);
    assert_eq!(
        cells(&rows, "commit on_behalf_of authorisation"),
        ["||unknown"]
    );
    assert!(rows[0]["link"].contains("several commits"), "{rows:?}");
}

#[test]
fn each_sync_of_argo_cd_is_a_release() {
    let Some(mut world) = World::new() else {
        return;
    };
    let [one, two] = [1, 2].map(|it| settings("web", json!({"size": it.to_string()})));
    let first = world.commit("ann", &[("production/web.yaml", &one)]);
    world.argo(&first, "", "Succeeded", &[&one]);
    let second = world.commit("bob", &[("production/web.yaml", &two)]);
    world.merged("bob", &"a".repeat(40), &second, "lead");
    world.argo(&second, "cat", "Failed", &[&two]);
    assert_eq!(
        cells(&updates(&world), "commit on_behalf_of authorisation"),
        [format!("{second}|bob|pass")]
    );
    assert_eq!(
        cells(
            &world.home.report("releases", &[]),
            "tool revision outcome changes on_behalf_of gap"
        ),
        [
            format!("Argo CD|{first}|applied|1|ann@example.com|"),
            format!("Argo CD|{second}|failed|1|bob, cat|Argo CD says: a hook failed")
        ]
    );
}

#[test]
fn a_merged_commit_that_never_reached_the_cluster_is_not_achieved() {
    let Some(mut world) = World::new() else {
        return;
    };
    let [one, two] = [1, 2].map(|it| settings("web", json!({"size": it.to_string()})));
    let first = world.commit("ann", &[("production/web.yaml", &one)]);
    world.flux(&first, &[&one]);
    let waiting = world.commit("bob", &[("production/web.yaml", &two)]);
    world.commit("cat", &[("README.md", &json!(""))]);
    world.import();
    let outcome = |world: &World| {
        cells(
            &world.home.report("releases", &["--commit", &waiting]),
            "outcome changes on_behalf_of",
        )
    };
    assert_eq!(outcome(&world), ["unverified|0|bob@example.com"]);
    world.write("ann@example.com", "other", "", one);
    world.import();
    assert_eq!(outcome(&world), ["pending|0|bob@example.com"]);
    let ran = world
        .home
        .run(&["wait", &waiting[..9], "--timeout", "0s", "--or-applied"]);
    assert!(
        ran.code == 1 && ran.out.contains("has not reached the cluster"),
        "{ran:?}"
    );
    world.flux(&waiting, &[&two]);
    world.import();
    world
        .home
        .ok(&["wait", &waiting[..9], "--timeout", "0s", "--or-applied"]);
    assert_eq!(
        world
            .home
            .run(&[
                "wait",
                &waiting,
                "--timeout",
                "0s",
                "--or-applied",
                "--source",
                "other"
            ])
            .code,
        1
    );
    assert_eq!(
        world
            .home
            .run(&[
                "wait",
                &waiting,
                "--timeout",
                "0s",
                "--or-applied",
                "--authorised"
            ])
            .code,
        1
    );
}
