//! The pull requests and reviews of GitHub, GitLab and Gitea: as their APIs and `gh` print them, and by webhook.

mod github;
mod gitlab;
mod signature;

use serde_json::Value;

use super::drafts::{self, Accepted, has_shape};
use super::{Clue, Document, Feed, Found, JsonObject, Recognised, Sender, Source, Webhook};
use crate::history::Interpreter;
use crate::record::repository::{PullRequest, PullRole, Review, is_hash};
use crate::record::{Attribution, Delivery, Draft, Resource, Time, json, types};
use crate::text::shortened;

const MAX_TITLE_CHARS: usize = 200;

pub struct PullRequests;

const ACCEPTED: [Accepted; 2] = [
    (types::PULL_REQUEST, has_shape::<PullRequest>),
    (types::REVIEW, has_shape::<Review>),
];

static FEEDS: [Feed; 1] = [drafts::feed(
    "/v1/git/{source}/pull-requests",
    |line, sender, found| drafts::read(line, &ACCEPTED, sender, found),
    "post_pull_requests",
    "Record saved pull requests and reviews",
)];

static WEBHOOK: Webhook = Webhook {
    path: "/v1/webhooks/pull-requests",
    check: signature::check,
    read: read_delivery,
    operation_id: "post_pull_request_webhook",
    summary: "Record a webhook of GitHub, GitLab or Gitea",
    description: "Needs no token. The delivery must be signed with the secret that `serve` was given.",
};

type Read = fn(&Value, &mut Reader) -> Result<(), String>;

impl Interpreter for PullRequests {}

impl Source for PullRequests {
    fn input_name(&self) -> &'static str {
        "pull requests"
    }

    fn document_names(&self) -> &'static [&'static str] {
        &["a pull request of GitHub, GitLab or Gitea"]
    }

    fn is_all_or_nothing(&self) -> bool {
        true
    }

    fn read(&self, object: &JsonObject, clue: Clue, into: &mut Document) -> Recognised {
        let read = reader_for(object).filter(|_| clue == Clue::Marker)?;
        let mut found = Found::default();
        let sender = &into.settings.sender;
        let read = into.claim(&PullRequests).and_then(|()| {
            read(
                &object.parse()?,
                &mut Reader {
                    sender,
                    found: &mut found,
                },
            )
        });
        for reason in found
            .skipped
            .iter()
            .flat_map(|(reason, count)| (0..*count).map(|_| *reason))
        {
            into.found.skip(reason);
        }
        Some(read.and_then(|()| {
            found
                .drafts
                .into_iter()
                .try_for_each(|it| into.add_draft(&PullRequests, it))
        }))
    }

    fn feeds(&self) -> &'static [Feed] {
        &FEEDS
    }

    fn webhook(&self) -> Option<&'static Webhook> {
        Some(&WEBHOOK)
    }
}

fn reader_for(object: &JsonObject) -> Option<Read> {
    let has = |fields: &[&str]| fields.iter().all(|it| object.has(it));
    Some(if has(&["pull_request", "action", "sender"]) {
        github::read_event
    } else if has(&["number", "head", "base"]) {
        github::read_pull
    } else if has(&["pull_request_url", "state"]) {
        github::read_lone_review
    } else if has(&["number"])
        && ["headRefOid", "headRefName", "mergeCommit", "mergedAt"]
            .iter()
            .any(|it| object.has(it))
    {
        github::read_gh
    } else if has(&["object_attributes"]) && object.string("object_kind")? == "merge_request" {
        gitlab::read_event
    } else if has(&["iid", "source_branch"]) || has(&["approved_by", "approved"]) && !has(&["type"])
    {
        gitlab::read_request
    } else {
        return None;
    })
}

/// Headers are not signed, so the body alone says what happened.
fn read_delivery(body: &str, sender: &Sender, found: &mut Found) -> Result<(), String> {
    let object = JsonObject::scan(body)
        .map_err(|why| format!("{why}; set the webhook's content type to application/json"))?;
    let is_event = object.has("pull_request") || object.has("object_attributes");
    match reader_for(&object).filter(|_| is_event) {
        Some(read) => read(&object.parse()?, &mut Reader { sender, found }),
        None => {
            found.skip("other events");
            Ok(())
        }
    }
}

/// Makes the records of one document.
struct Reader<'a> {
    sender: &'a Sender,
    found: &'a mut Found,
}

impl Reader<'_> {
    /// `user` is a forge's account, or null.
    fn add(
        &mut self,
        record_type: &'static str,
        user: &Value,
        at: Option<Time>,
        body: impl serde::Serialize,
    ) {
        let login = user["login"]
            .as_str()
            .or(user["username"].as_str())
            .unwrap_or_default();
        let attribution = match self.sender.delivery {
            _ if login.is_empty() => Attribution::Unknown,
            Delivery::Webhook => Attribution::Relayed,
            _ => Attribution::Asserted,
        };
        let mut author = self
            .sender
            .delivery
            .author(&Resource::tamed(login), attribution);
        // A forge makes up an address for someone who keeps theirs private.
        let email = json::text(&user["email"]);
        if email.contains('@') && !email.contains("noreply") {
            author.email = Resource::tamed(email);
        }
        self.found.drafts.push(Draft {
            at,
            ..Draft::ledger_wide(record_type, author, body)
        });
    }

    fn add_pull(&mut self, pull: &PullRequest, role: PullRole, user: &Value, at: Time) {
        self.add(
            types::PULL_REQUEST,
            user,
            Some(at),
            PullRequest {
                role,
                ..pull.clone()
            },
        );
    }

    fn skip(&mut self, reason: &'static str) -> Result<(), String> {
        self.found.skip(reason);
        Ok(())
    }
}

/// The address of a pull request's page, which names it.
fn address(value: &Value, field: &str) -> Result<String, String> {
    let url = json::text(&value[field])
        .split('#')
        .next()
        .unwrap_or_default();
    if !url.starts_with("https://") && !url.starts_with("http://") {
        return Err(format!("`{field}` is missing, or is no address"));
    }
    Resource::check_name(field, url).map(|()| url.into())
}

fn title(value: &Value) -> String {
    shortened(json::text(&value["title"]), MAX_TITLE_CHARS).into()
}

/// Empty unless the value is a commit's hash.
fn hash(value: &Value) -> String {
    value
        .as_str()
        .filter(|it| is_hash(it))
        .unwrap_or_default()
        .into()
}

fn required_hash(value: &Value, field: &str) -> Result<String, String> {
    Some(hash(value))
        .filter(|it| !it.is_empty())
        .ok_or_else(|| format!("`{field}` is missing, or is no commit's hash"))
}

/// The first of these fields that holds a time. GitLab's webhooks may end theirs in `UTC`.
fn time(value: &Value, fields: &[&str]) -> Result<Time, String> {
    let read = |field: &&str| {
        json::text(&value[field])
            .replace(" UTC", "Z")
            .replacen(' ', "T", 1)
            .parse()
            .ok()
    };
    fields
        .iter()
        .find_map(read)
        .ok_or_else(|| format!("`{}` is missing, or is no time", fields[0]))
}
