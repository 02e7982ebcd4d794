//! Cases that are often called done, and are not.

use serde_json::json;

use super::cluster::{Life, conditions, merged};
use super::{column, last, raises};

fn widget() -> Life {
    Life::of("example.com/v1", "Widget", json!({"size": 1}))
}

fn workload(kind: &str, more: serde_json::Value) -> Life {
    Life::of(
        "apps/v1",
        kind,
        merged(json!({"replicas": 3, "image": "a"}), more),
    )
    .counts(1, 3, 3, 3)
}

#[test]
fn an_ordinary_rollout_raises_nothing() {
    let rolled = workload("Deployment", json!({})).ask(5, json!({"image": "b"}));
    let rolled = rolled
        .counts(6, 4, 3, 1)
        .counts(7, 4, 3, 2)
        .counts(8, 4, 3, 3)
        .counts(9, 3, 3, 3);
    assert_eq!(
        column(&raises("", &rolled.until(300), ""), "changes", "outcome"),
        "achieved achieved"
    );
}

#[test]
fn ready_from_the_generation_before_says_nothing() {
    let flux_style =
        "resources: [{kind: Widget, current: \"status.conditions.exists(c, c.status == 'True')\"}]";
    for policy in ["", flux_style] {
        for ready in [
            merged(conditions("Ready=True"), json!({"observedGeneration": 1})),
            conditions("Ready=True@1"),
            conditions("Ready=True Synced=True@1"),
        ] {
            let restated = merged(ready.clone(), json!({"polled": 2}));
            let life = widget()
                .told(1, ready)
                .ask(2, json!({"size": 2}))
                .told(3, restated);
            assert_eq!(
                column(
                    &raises(policy, &life.until(60), "stale-status"),
                    "changes",
                    "outcome"
                ),
                "achieved unverified"
            );
        }
    }
}

#[test]
fn an_on_delete_stateful_set_still_runs_old_pods() {
    let life = workload(
        "StatefulSet",
        json!({"updateStrategy": {"type": "OnDelete"}}),
    );
    let change = last(
        &raises(
            "",
            &life
                .ask(2, json!({"image": "b"}))
                .counts(3, 3, 3, 0)
                .until(60),
            "stuck",
        ),
        "changes",
    );
    assert_eq!(
        [&change["outcome"], &change["gap"]],
        ["pending", "replicas: 3 requested, 0 updated"]
    );
    assert!(change["obstacle"].starts_with("OnDelete"));
}

#[test]
fn a_stateful_set_that_crash_loops_is_stuck_once() {
    let life = workload("StatefulSet", json!({})).ask(2, json!({"image": "b"}));
    let life = (3..50).fold(life, |life, minute| {
        life.counts(minute, 3, 2 + minute % 2, 1)
    });
    let change = last(&raises("", &life.until(60), "stuck"), "changes");
    assert_eq!([&change["outcome"], &change["trend"]], ["pending", "stuck"]);
}

#[test]
fn three_ready_of_three_with_one_updated_is_pending() {
    let life = workload("Deployment", json!({}))
        .ask(2, json!({"image": "b"}))
        .counts(3, 3, 3, 1);
    let change = last(&raises("", &life.until(4), ""), "changes");
    assert_eq!(
        [&change["outcome"], &change["gap"]],
        ["pending", "replicas: 3 requested, 1 updated"]
    );
    assert!(
        change["rule"] == "Deployment" && change["rule_fields"].contains("status.updatedReplicas")
    );
}

#[test]
fn a_claim_that_is_bound_at_its_old_size_is_pending() {
    let size = |size| json!({"resources": {"requests": {"storage": size}}});
    let bound = |size| json!({"phase": "Bound", "capacity": {"storage": size}});
    let life = Life::of("v1", "PersistentVolumeClaim", size("1Gi"))
        .told(1, bound("1Gi"))
        .ask(2, size("5Gi"));
    let life = life.told(3, merged(bound("1Gi"), conditions("Resizing=True")));
    let change = last(&raises("", &life.log, ""), "changes");
    assert_eq!(
        [&change["outcome"], &change["gap"]],
        ["pending", "storage: 5Gi requested, 1Gi bound"]
    );
    assert_eq!(
        column(
            &raises("", &life.told(4, bound("5Gi")).log, ""),
            "changes",
            "outcome"
        ),
        "achieved achieved"
    );
}

#[test]
fn a_paused_deployment_achieves_only_the_pause() {
    let life = workload("Deployment", json!({}))
        .ask(2, json!({"paused": true}))
        .counts(3, 3, 3, 3);
    let home = raises(
        "",
        &life
            .ask(4, json!({"image": "b"}))
            .counts(5, 3, 3, 0)
            .until(60),
        "",
    );
    assert_eq!(
        column(&home, "changes", "outcome"),
        "achieved achieved pending"
    );
    assert_eq!(
        last(&home, "state")["gap"],
        "not tried yet, as it is paused"
    );
}

#[test]
fn a_status_about_a_generation_that_we_never_saw_achieves_nothing() {
    let life = workload("Deployment", json!({}))
        .ask(2, json!({"image": "b"}))
        .ask(3, json!({"image": "c"}));
    let mut log = life.counts(4, 3, 3, 3).ask(5, json!({"image": "d"})).log;
    let mut late = log.remove(4);
    late["responseObject"] = log[4]["responseObject"].clone();
    late["responseObject"]["metadata"]["resourceVersion"] = "7".into();
    log.remove(3);
    log.push(late);
    assert_eq!(
        column(&raises("", &log, "coverage-gap"), "changes", "outcome"),
        "achieved superseded unverified"
    );
}

#[test]
fn a_pod_is_not_achieved_on_an_image_that_cannot_be_compared() {
    let asked = |image| json!({"containers": [{"name": "a", "image": image}]});
    let running = |image, id| {
        let containers = json!([{"name": "a", "image": image, "imageID": id}]);
        merged(
            conditions("Ready=True"),
            json!({"phase": "Running", "containerStatuses": containers}),
        )
    };
    for (image, status, outcome) in [
        (
            "app@sha256:22",
            running("app:1", "app@sha256:11"),
            "unverified",
        ),
        (
            "app@sha256:22",
            running("sha256:ff", "docker.io/app@sha256:22"),
            "achieved",
        ),
        ("app:2", running("sha256:ff", "app@sha256:11"), "unverified"),
    ] {
        let life = Life::of("v1", "Pod", asked("app:1"))
            .ask(1, asked(image))
            .told(2, status);
        let unedited = Life::of("v1", "Pod", asked(image))
            .told(2, life.log[2]["responseObject"]["status"].clone());
        for (mut log, outcome) in [(life.log, outcome), (unedited.log, "achieved")] {
            assert_eq!(
                last(&raises("", &log, ""), "changes")["outcome"],
                outcome,
                "{image}"
            );
            log.iter_mut()
                .for_each(|event| event["responseObject"]["metadata"]["generation"] = json!(null));
            assert_eq!(
                last(&raises("", &log, ""), "changes")["outcome"],
                outcome,
                "{image}, with no generation"
            );
        }
    }
}

#[test]
fn an_edit_that_no_status_answers_is_applied() {
    let address = json!({"loadBalancer": {"ingress": [{"ip": "192.0.2.1"}]}});
    let service =
        Life::of("v1", "Service", json!({"type": "LoadBalancer", "port": 80})).told(1, address);
    let service = service
        .ask(2, json!({"port": 81}))
        .ask(3, json!({"loadBalancerIP": "192.0.2.9"}));
    assert_eq!(
        column(&raises("", &service.log, ""), "changes", "outcome"),
        "achieved applied unverified"
    );

    let node = Life::of("v1", "Node", json!({}))
        .told(1, conditions("Ready=True"))
        .ask(2, json!({"unschedulable": true}));
    let home = raises(
        "",
        &node.told(3, conditions("Ready=Unknown")).until(60),
        "regressed",
    );
    assert_eq!(column(&home, "changes", "outcome"), "achieved applied");
}
