//! GitHub's documents, and Gitea's, which follow them.

use serde_json::Value;

use super::{Reader, address, hash, required_hash, time, title};
use crate::record::repository::{PullRequest, PullRole, Review, ReviewVerdict};
use crate::record::{Time, json, types};

const GH_FIELDS: &str =
    "number,url,title,author,headRefOid,mergeCommit,mergedAt,createdAt,reviews,commits";
/// `gh` asks for the first so many reviews and commits, and does not say if there are more.
const GH_PAGE: usize = 100;

/// `None` for a review that decides nothing.
fn verdict(state: &str) -> Result<Option<ReviewVerdict>, String> {
    Ok(Some(
        match state
            .to_ascii_uppercase()
            .trim_start_matches("PULL_REQUEST_REVIEW_")
        {
            "APPROVED" => ReviewVerdict::Approved,
            "CHANGES_REQUESTED" | "REQUEST_CHANGES" | "REJECTED" => ReviewVerdict::Rejected,
            "DISMISSED" => ReviewVerdict::Dismissed,
            "COMMENT" | "COMMENTED" | "PENDING" | "REQUEST_REVIEW" => return Ok(None),
            _ => return Err("a review has a `state` that is not known".into()),
        },
    ))
}

fn pull_of(pull: &Value) -> Result<PullRequest, String> {
    let mut merge_commit = String::new();
    // Until it is merged, GitHub's hash is that of a test merge.
    if !pull["merged_at"].is_null() {
        let advice =
            |why| format!("{why}; ask GitHub for the API version 2022-11-28, or use `gh pr list`");
        merge_commit =
            required_hash(&pull["merge_commit_sha"], "merge_commit_sha").map_err(advice)?;
    }
    Ok(PullRequest {
        url: address(pull, "html_url")?,
        title: title(pull),
        role: PullRole::None,
        head: required_hash(&pull["head"]["sha"], "head.sha")?,
        merge_base: if merge_commit.is_empty() {
            String::new()
        } else {
            hash(&pull["merge_base"])
        },
        merge_commit,
    })
}

pub fn read_pull(document: &Value, into: &mut Reader) -> Result<(), String> {
    let pull = pull_of(document)?;
    let at = time(document, &["merged_at", "created_at"])?;
    into.add_pull(&pull, PullRole::Opened, &document["user"], at);
    add_writers(
        &pull,
        json::items(&document["commits"])
            .iter()
            .map(|it| &it["author"]),
        at,
        into,
    );
    json::items(&document["reviews"])
        .iter()
        .try_for_each(|it| read_review(&pull.url, it, into))
}

fn add_writers<'a>(
    pull: &PullRequest,
    users: impl Iterator<Item = &'a Value>,
    at: Time,
    into: &mut Reader,
) {
    let mut seen = Vec::new();
    for user in users.filter(|it| !json::text(&it["login"]).is_empty()) {
        if !seen.contains(&user) {
            seen.push(user);
            into.add_pull(pull, PullRole::Wrote, user, at);
        }
    }
}

pub fn read_lone_review(review: &Value, into: &mut Reader) -> Result<(), String> {
    if verdict(json::text(&review["state"]))?.is_none() {
        return into.skip("comments and requests for a review");
    }
    read_review(&address(review, "html_url")?, review, into)
}

fn read_review(url: &str, review: &Value, into: &mut Reader) -> Result<(), String> {
    let Some(verdict) = verdict(json::text(&review["state"]))? else {
        return into.skip("comments and requests for a review");
    };
    let at = Some(time(review, &["submitted_at", "submittedAt"])?);
    let user = review.get("user").unwrap_or(&review["author"]);
    let body = Review {
        url: url.into(),
        // `gh` gives only the id that the REST API calls `node_id`.
        id: json::plain(review.get("node_id").unwrap_or(&review["id"])),
        verdict,
        commit: hash(review.get("commit_id").unwrap_or(&review["commit"]["oid"])),
    };
    into.add(types::REVIEW, user, at, &body);
    // Gitea leaves the state of a dismissed review as it was.
    if review["dismissed"] == true {
        into.add(
            types::REVIEW,
            user,
            at,
            Review {
                verdict: ReviewVerdict::Dismissed,
                ..body
            },
        );
    }
    Ok(())
}

pub fn read_gh(document: &Value, into: &mut Reader) -> Result<(), String> {
    let advice = |why: String| format!("{why}; run `gh pr list` with --json {GH_FIELDS}");
    for field in ["author", "mergeCommit", "reviews"] {
        document
            .get(field)
            .ok_or_else(|| advice(format!("`{field}` is missing")))?;
    }
    for field in ["reviews", "commits"] {
        if json::items(&document[field]).len() == GH_PAGE {
            return Err(format!(
                "`gh` may have cut the {field} short at {GH_PAGE}; save this pull request with `gh api --paginate`"
            ));
        }
    }
    let pull = PullRequest {
        url: address(document, "url").map_err(advice)?,
        title: title(document),
        head: required_hash(&document["headRefOid"], "headRefOid").map_err(advice)?,
        merge_commit: hash(&document["mergeCommit"]["oid"]),
        ..PullRequest::default()
    };
    let at = time(document, &["mergedAt", "createdAt"]).map_err(advice)?;
    into.add_pull(&pull, PullRole::Opened, &document["author"], at);
    let authors = json::items(&document["commits"])
        .iter()
        .flat_map(|it| json::items(&it["authors"]));
    add_writers(&pull, authors, at, into);
    json::items(&document["reviews"])
        .iter()
        .try_for_each(|it| read_review(&pull.url, it, into))
}

pub fn read_event(event: &Value, into: &mut Reader) -> Result<(), String> {
    let (document, review) = (&event["pull_request"], &event["review"]);
    match json::text(&event["action"]) {
        "opened" | "reopened" | "closed" => read_pull(document, into),
        "synchronize" | "synchronized" => {
            into.add_pull(
                &pull_of(document)?,
                PullRole::Pushed,
                &event["sender"],
                time(document, &["updated_at"])?,
            );
            Ok(())
        }
        "submitted" | "dismissed" => read_review(&address(document, "html_url")?, review, into),
        // Gitea names neither the review nor its commit, which is the head of that moment.
        "reviewed" => {
            let Some(verdict) = verdict(json::text(&review["type"]))? else {
                return into.skip("comments and requests for a review");
            };
            let PullRequest { url, head, .. } = pull_of(document)?;
            let at = time(document, &["updated_at"])?;
            into.add(
                types::REVIEW,
                &event["sender"],
                Some(at),
                Review {
                    url,
                    id: String::new(),
                    verdict,
                    commit: head,
                },
            );
            Ok(())
        }
        _ => into.skip("other events"),
    }
}
