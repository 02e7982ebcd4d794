//! Audit events: which of them are writes to record, and who made them. `history` decides what is a change.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::event::{Event, ObjectRef, Status, Text, User};
use super::vocabulary::VOCABULARY;
use super::write::Write;
use crate::record::{Attribution, Author, Resource, Time, json};
use crate::sources::{Feed, Found, Sender};
use crate::text::shortened;

const MAX_GROUPS: usize = 50;
const MAX_AGENT_CHARS: usize = 200;
const WRITE_VERBS: [&str; 5] = ["create", "update", "patch", "delete", "deletecollection"];
const NO_RESOURCE: &str = "requests for no resource";

/// The events in what the API server's webhook sends: an `EventList`.
pub fn split_list(text: &str) -> Result<Option<Vec<&str>>, String> {
    json::items_up_to(text, Some("items"), Feed::MAX_ITEMS)
        .map_err(|error| format!("not an EventList: {}", json::explain(&error)))
}

pub fn read(event: &Event, sender: &Sender, found: &mut Found) -> Result<(), String> {
    if event.verb.is_empty() || event.stage.is_empty() {
        return Err("an audit event needs a `verb` and a `stage`".into());
    }
    let Ok(at) = event.stage_timestamp.parse::<Time>() else {
        return Err("`stageTimestamp` is missing or is not a time".into());
    };
    found.hear(at);
    let unstated = Status::default();
    let status = event.response_status.as_ref().unwrap_or(&unstated);
    let target = match target(event) {
        Ok(target) => target,
        // Only a resource takes these verbs, so an export has lost the name.
        Err(NO_RESOURCE) if WRITE_VERBS.contains(&&*event.verb) && status.code < 300 => {
            let why = "`objectRef.resource` is missing, so it is not known what was written";
            return Err(why.into());
        }
        Err(reason) => {
            found.skip(reason);
            return Ok(());
        }
    };
    let code = if event.stage == "Panic" {
        500
    } else {
        status.code
    };
    if code == 0 {
        let why =
            "`responseStatus.code` is missing, so it is not known whether the write was accepted";
        return Err(why.into());
    }
    let author = author(event, sender);
    let name = &author.name;
    if code == 409 && name.starts_with("system:") && !VOCABULARY.system_people.contains(name) {
        found.skip("controllers' retries");
        return Ok(());
    }
    let write = Write {
        event,
        target,
        status,
        code,
        at,
        author,
        source: &sender.source,
    };
    let drafts = write.drafts();
    if drafts.is_empty() {
        found.skip("deletes that matched nothing");
    }
    found.drafts.extend(drafts);
    Ok(())
}

/// What the event wrote to, or the reason to skip the event.
fn target<'e>(event: &'e Event) -> Result<&'e ObjectRef<'e>, &'static str> {
    if !matches!(&*event.stage, "ResponseComplete" | "Panic") {
        return Err("earlier stages of a request");
    }
    if matches!(&*event.verb, "get" | "list" | "watch" | "head" | "options") {
        return Err("reads");
    }
    let target = event.object_ref.as_ref().ok_or(NO_RESOURCE)?;
    Err(
        match (&*target.api_group, &*target.resource, &*target.subresource) {
            (_, "", _) => NO_RESOURCE,
            ("" | "events.k8s.io", "events", _) => "Events",
            ("coordination.k8s.io", _, _) => "Leases",
            ("", "serviceaccounts", "token") => "token requests",
            ("authentication.k8s.io" | "authorization.k8s.io", _, _) => "access reviews",
            // OpenShift names its access tokens after their digest, and its reviews are not stored.
            ("oauth.openshift.io", name, _) if name.ends_with("tokens") => "token requests",
            ("authorization.openshift.io", name, _) if name.ends_with("reviews") => {
                "access reviews"
            }
            ("", _, "exec" | "attach" | "portforward" | "proxy") => {
                "exec, attach and proxy sessions"
            }
            _ if !WRITE_VERBS.contains(&&*event.verb) => "other verbs",
            _ if is_dry_run(event, target) => "dry runs",
            _ => return Ok(target),
        },
    )
}

fn is_dry_run(event: &Event, target: &ObjectRef) -> bool {
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Options {
        dry_run: Option<Vec<IgnoredAny>>,
        delete_options: Option<Box<Options>>,
    }
    let asks = |options: Options| options.dry_run.is_some_and(|stages| !stages.is_empty());
    let body = || serde_json::from_str::<Options>(event.request_object?.get()).ok();
    // A DELETE that has a body takes its options from there alone, whatever its URI says.
    if event.verb.starts_with("delete")
        && let Some(options) = body()
    {
        return asks(options);
    }
    let (_, query) = event.request_uri.split_once('?').unwrap_or_default();
    let decode = |pair| serde_urlencoded::from_str::<Vec<_>>(pair).unwrap_or_default();
    let mut pairs = query.split('&').flat_map(decode);
    let is_dry = |(name, value): (String, String)| name == "dryRun" && !value.is_empty();
    let is_dry_eviction = || {
        body()
            .and_then(|it| it.delete_options)
            .is_some_and(|it| asks(*it))
    };
    pairs.any(is_dry) || target.subresource == "eviction" && is_dry_eviction()
}

fn author(event: &Event, sender: &Sender) -> Author {
    let tamed = |text: &Text| Resource::tamed(text);
    let nobody = User::default();
    let user = event.user.as_ref().unwrap_or(&nobody);
    let name = tamed(&user.username);
    let groups = user.groups.iter().flatten().take(MAX_GROUPS);
    let session = user.extra.as_ref().and_then(|it| it.session_name.first());
    // Earlier addresses come from headers, which the client chooses.
    let address = event.source_ips.iter().flatten().next_back();
    Author {
        attribution: if name.is_empty() {
            Attribution::Unknown
        } else {
            Attribution::Relayed
        },
        name,
        email: String::new(),
        acting_as: tamed(&event.impersonated_user.as_ref().unwrap_or(&nobody).username),
        session: session.map(tamed).unwrap_or_default(),
        groups: groups.map(tamed).collect(),
        address: address.map(tamed).unwrap_or_default(),
        agent: shortened(&event.user_agent, MAX_AGENT_CHARS).into_owned(),
        workload: None,
        delivered_by: sender.delivery.stamp(),
    }
}
