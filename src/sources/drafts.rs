//! Records that a client has read itself, on their way to a service. The files that they come from never travel.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Feed, Found, Route, Sender};
use crate::record::{Attribution, Draft, Resource, Time, body, json, types};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    #[serde(rename = "type")]
    record_type: String,
    resource: Resource,
    at: Option<Time>,
    /// `None` for the sender.
    author: Option<String>,
    email: String,
    body: Value,
}

/// A type of record that a feed takes, and the check of its body.
pub type Accepted = (&'static str, fn(&Value) -> bool);

pub fn has_shape<T: DeserializeOwned>(body: &Value) -> bool {
    serde_json::from_str::<T>(&body.to_string()).is_ok()
}

pub const GAPS: Accepted = (types::GAP, has_shape::<body::Gap>);

pub const fn feed(
    path: &'static str,
    read: fn(&str, &Sender, &mut Found) -> Result<(), String>,
    operation_id: &'static str,
    summary: &'static str,
) -> Feed {
    Feed {
        route: Route::json_lines(path),
        split: |body| Ok(Feed::lines(body)),
        read,
        place: "line",
        item: "record",
        fails_only_with_500: false,
        operation_id,
        summary,
        description: "Needs the role `relay`. The body is JSON Lines, as `askgot import --url` sends them.",
        source_description: "The name that `--source` gives",
        example: || json!({}),
    }
}

pub fn line(draft: &Draft) -> String {
    let is_sender = draft.author.attribution == Attribution::Authenticated;
    let line = Line {
        record_type: draft.record_type.into(),
        resource: draft.resource.clone(),
        at: draft.at,
        author: (!is_sender).then(|| draft.author.name.clone()),
        email: draft.author.email.clone(),
        body: draft.body.clone(),
    };
    serde_json::to_string(&line).expect("a record has text keys")
}

pub fn read(
    text: &str,
    accepted: &[Accepted],
    sender: &Sender,
    found: &mut Found,
) -> Result<(), String> {
    json::check_values(text)?;
    let mut line: Line = serde_json::from_str(text).map_err(|error| json::explain(&error))?;
    let known = accepted
        .iter()
        .find(|(name, fits)| *name == line.record_type && fits(&line.body));
    let Some(&(record_type, _)) = known else {
        return Err("it is no record that this route takes".into());
    };
    // The path names the source, and the caller's limits were checked against that.
    let is_ledger_wide = !record_type.contains('.');
    if is_ledger_wide {
        line.resource = Resource::default();
    } else {
        line.resource.source.clone_from(&sender.source);
    }
    if [types::GAP, types::BRANCH, types::REFRESH].contains(&record_type) && line.body.is_object() {
        line.body["source"] = sender.source.as_str().into();
    }
    let mut author = match line.author.as_deref() {
        None => sender.delivery.as_author(),
        Some("") => sender.delivery.author("", Attribution::Unknown),
        Some(name) => sender.delivery.author(name, Attribution::Asserted),
    };
    author.email = Resource::tamed(&line.email);
    found.drafts.push(Draft {
        record_type,
        resource: line.resource,
        at: line.at,
        client_id: None,
        is_unique: true,
        author,
        body: line.body,
    });
    Ok(())
}
