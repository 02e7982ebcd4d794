//! GitLab's merge requests and approvals.

use serde_json::Value;

use super::{Reader, address, hash, required_hash, time, title};
use crate::record::repository::{PullRequest, PullRole, Review, ReviewVerdict};
use crate::record::{json, types};

/// A request that is merged by moving the branch forward has neither a merge commit nor a squashed one.
fn pull_of(request: &Value, url: String, head: String) -> PullRequest {
    let landed = [
        hash(&request["merge_commit_sha"]),
        hash(&request["squash_commit_sha"]),
        head.clone(),
    ];
    let merge_commit = landed
        .into_iter()
        .find(|it| !it.is_empty() && request["state"] == "merged");
    PullRequest {
        url,
        title: title(request),
        role: PullRole::None,
        head,
        merge_commit: merge_commit.unwrap_or_default(),
        merge_base: hash(&request["diff_refs"]["base_sha"]),
    }
}

pub fn read_request(request: &Value, into: &mut Reader) -> Result<(), String> {
    if request.get("web_url").is_none() {
        return Err("these approvals do not name their merge request; add `approved_by` to the merge request's own JSON".into());
    }
    let pull = pull_of(
        request,
        address(request, "web_url")?,
        required_hash(&request["sha"], "sha")?,
    );
    let at = time(request, &["merged_at", "created_at"])?;
    into.add_pull(&pull, PullRole::Opened, &request["author"], at);
    let approvals = request
        .get("approved_by")
        .unwrap_or(&request["approvals"]["approved_by"]);
    for approval in json::items(approvals) {
        // An approval that is taken back just leaves the list, so the list is final only once merged.
        if pull.merge_commit.is_empty() {
            into.skip("approvals of merge requests that are not merged")?;
            continue;
        }
        // The list does not say what was approved, unless each push empties it.
        let commit = if request["reset_approvals_on_push"] == true {
            pull.head.clone()
        } else {
            String::new()
        };
        let review = Review {
            url: pull.url.clone(),
            id: String::new(),
            verdict: ReviewVerdict::Approved,
            commit,
        };
        into.add(
            types::REVIEW,
            &approval["user"],
            Some(time(approval, &["approved_at"]).unwrap_or(at)),
            review,
        );
    }
    Ok(())
}

pub fn read_event(event: &Value, into: &mut Reader) -> Result<(), String> {
    let (request, user) = (&event["object_attributes"], &event["user"]);
    let head = required_hash(&request["last_commit"]["id"], "last_commit.id")?;
    let pull = pull_of(request, address(request, "url")?, head);
    let at = time(request, &["updated_at"])?;
    let verdict = match json::text(&request["action"]) {
        "approval" | "approved" => ReviewVerdict::Approved,
        // GitLab's own reset after a push names whoever pushed, and the push has made the approvals stale.
        "unapproval" | "unapproved" if request["system"] != true => ReviewVerdict::Dismissed,
        action => {
            match action {
                "update" if request["oldrev"].is_string() => {
                    into.add_pull(&pull, PullRole::Pushed, user, at)
                }
                "open" | "merge" if user["id"] == request["author_id"] => {
                    into.add_pull(&pull, PullRole::Opened, user, at)
                }
                "open" | "merge" => into.add_pull(&pull, PullRole::None, &Value::Null, at),
                _ => into.skip("other events")?,
            }
            return Ok(());
        }
    };
    // An approval need not move `updated_at`, so without its own time it counts from when it is recorded.
    let at = time(request, &["actioned_at"]).ok();
    into.add(
        types::REVIEW,
        user,
        at,
        Review {
            url: pull.url,
            id: String::new(),
            verdict,
            commit: pull.head,
        },
    );
    Ok(())
}
