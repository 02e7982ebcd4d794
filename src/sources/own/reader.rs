//! Checks the fields of a record in our own form, and makes a draft of it.

use serde_json::{Map, Value};

use super::vocabulary::VOCABULARY;
use crate::record::body::{Own, Remark, Step};
use crate::record::{
    Attribution, Author, Delivery, Draft, Resource, Time, WrittenTime, json, types,
};
use crate::sources::Sender;
use crate::text::{composed, shortened, words};

pub const TYPES: [&str; 4] = [types::SPEC, types::STATUS, types::NOTE, types::APPROVAL];
pub const FIELDS: [&str; 26] = [
    "type",
    "kind",
    "name",
    "author",
    "source",
    "group",
    "namespace",
    "uid",
    "at",
    "id",
    "generation",
    "observed_generation",
    "ticket",
    "reason",
    "commit",
    "on_behalf_of",
    "deleted",
    "spec",
    "status",
    "text",
    "change",
    "finding",
    "decision",
    "day_only",
    "step",
    "owner",
];
pub const NOT_A_RECORD: &str = "a record must be an object with a `type`";

/// Errors name fields and never quote a value, which may be a secret.
pub fn draft(record: Value, sender: &Sender) -> Result<Draft, String> {
    let Value::Object(fields) = record else {
        return Err(NOT_A_RECORD.into());
    };
    if let Some(unknown) = fields.keys().find(|key| !is_field(key)) {
        let unknown = shortened(unknown, 60);
        let known = FIELDS.join(", ");
        return Err(format!("unknown field `{unknown}`; the fields are {known}"));
    }
    let mut fields = Fields(fields);
    let record_type = type_named(&fields.required("type")?);
    let record_type = record_type.ok_or("`type` must be spec, status, note or approval")?;
    let author = author(fields.name("author")?, sender)?;
    let at = fields.time("at")?;
    let client_id = non_empty(fields.name_as_written("id")?);
    let (resource, body) = match record_type {
        types::SPEC | types::STATUS => (
            fields.resource(sender)?,
            fields.spec_or_status(record_type)?,
        ),
        _ => (Resource::default(), fields.remark(record_type)?),
    };
    match fields.0.iter().find(|(_, value)| !value.is_null()) {
        Some((left, _)) => Err(format!(
            "`{left}` does not belong in a record of type {record_type}"
        )),
        None => Ok(Draft {
            record_type,
            resource,
            at,
            client_id,
            is_unique: false,
            author,
            body,
        }),
    }
}

pub fn is_field(name: &str) -> bool {
    FIELDS.contains(&name)
}

/// Whether a `type` is that of a note or an approval, which name no resource.
pub fn is_remark(word: &str) -> bool {
    matches!(type_named(word), Some(types::NOTE | types::APPROVAL))
}

pub fn is_type(word: &str) -> bool {
    type_named(word).is_some()
}

fn type_named(word: &str) -> Option<&'static str> {
    let mut known = TYPES.into_iter();
    known.find(|known| known.eq_ignore_ascii_case(word.trim()))
}

fn author(stated: String, sender: &Sender) -> Result<Author, String> {
    let stated = non_empty(stated).or_else(|| sender.author.clone().map(composed));
    let delivery = &sender.delivery;
    let own = delivery.as_author();
    match (stated, delivery) {
        (None, Delivery::Local { .. }) => {
            Err("`author` is missing; give it in the record or with --author".into())
        }
        (None, _) => Ok(own),
        (Some(stated), _)
            if own.attribution == Attribution::Authenticated
                && stated == composed(own.name.clone()) =>
        {
            Ok(own)
        }
        (Some(stated), _) if sender.may_state_authors => {
            Ok(delivery.author(&stated, Attribution::Asserted))
        }
        (Some(_), _) => Err(
            "this token writes only as itself; stating another `author` needs the role relay"
                .into(),
        ),
    }
}

fn non_empty(text: String) -> Option<String> {
    (!text.is_empty()).then_some(text)
}

/// The fields that have not been taken yet. Null counts as absent.
struct Fields(Map<String, Value>);

impl Fields {
    fn take(&mut self, field: &str) -> Option<Value> {
        self.0.remove(field).filter(|value| !value.is_null())
    }

    fn text(&mut self, field: &str) -> Result<String, String> {
        match self.take(field) {
            None => Ok(String::new()),
            Some(Value::String(text)) => Ok(text),
            Some(value @ (Value::Number(_) | Value::Bool(_))) => Ok(value.to_string()),
            Some(_) => Err(format!("`{field}` must be text")),
        }
    }

    fn name(&mut self, field: &str) -> Result<String, String> {
        self.name_as_written(field).map(composed)
    }

    fn name_as_written(&mut self, field: &str) -> Result<String, String> {
        let name = self.text(field)?;
        // Spaces around a name cannot be seen, and would make it another name.
        Resource::check_name(field, &name).map(|()| name.trim().to_owned())
    }

    fn required(&mut self, field: &str) -> Result<String, String> {
        non_empty(self.name(field)?).ok_or_else(|| format!("`{field}` is missing"))
    }

    fn time(&mut self, field: &str) -> Result<Option<Time>, String> {
        let Some(value) = self.take(field) else {
            return Ok(None);
        };
        let text = json::text(&value);
        Err(match WrittenTime::iso(text.trim()) {
            Some(WrittenTime::Instant(time)) => return Ok(Some(time)),
            Some(WrittenTime::Local(time)) => format!(
                "`{field}` lacks its zone; write {time:?}Z for UTC, or an offset such as +01:00 for the Z"
            ),
            _ => format!("`{field}` must be a time with a zone, such as 2026-09-19T11:00:00Z"),
        })
    }

    /// A mistyped id would be on record for good, and name nothing.
    fn report_id(&mut self, field: &str, prefix: &str) -> Result<String, String> {
        let id = self.name(field)?;
        let digits = id.strip_prefix(prefix).unwrap_or_default();
        let is_hex = digits.chars().all(|it| matches!(it, '0'..='9' | 'a'..='f'));
        if id.is_empty() || digits.len() == 20 && is_hex {
            return Ok(id);
        }
        Err(format!(
            "`{field}` must be a {field}_id as reports give it: {prefix} and 20 hex digits, in lower case"
        ))
    }

    fn count(&mut self, field: &str) -> Result<Option<i64>, String> {
        // A column with empty cells comes back from a data frame as 7.0.
        let parse = |value| {
            let text = json::plain(&value);
            text.strip_suffix(".0").unwrap_or(&text).parse()
        };
        let count = self.take(field).map(parse).transpose();
        count.map_err(|_| format!("`{field}` must be a whole number that fits 64 bits"))
    }

    fn flag(&mut self, field: &str) -> Result<bool, String> {
        match self
            .text(field)
            .map(|it| it.to_ascii_lowercase())
            .as_deref()
        {
            Ok("true" | "yes" | "1") => Ok(true),
            Ok("false" | "no" | "0" | "") => Ok(false),
            _ => Err(format!("`{field}` must be true or false")),
        }
    }

    fn step(&mut self) -> Result<Option<Step>, String> {
        let word = non_empty(words(&self.text("step")?).join("-"));
        let step = word.map(|word| word.parse()).transpose();
        step.map_err(|_| "`step` must be asked, answered, accepted or to-be-mended".into())
    }

    fn resource(&mut self, sender: &Sender) -> Result<Resource, String> {
        Ok(Resource {
            source: non_empty(self.name("source")?).unwrap_or_else(|| sender.source.clone()),
            group: self.name("group")?,
            kind: self.required("kind")?,
            namespace: self.name("namespace")?,
            name: self.required("name")?,
            uid: self.name("uid")?,
            ..Resource::default()
        })
    }

    fn spec_or_status(&mut self, record_type: &str) -> Result<Value, String> {
        let content = self.take(record_type);
        let deleted = self.flag("deleted")?;
        if content.is_none() && !deleted {
            return Err(format!(
                "`{record_type}` is missing, and `deleted` is not true"
            ));
        }
        if content.as_ref().is_some_and(|content| !content.is_object()) {
            return Err(format!("`{record_type}` must be an object"));
        }
        let mut own = Own::<()> {
            deleted,
            ..Own::default()
        };
        if record_type == types::SPEC {
            own.generation = self.count("generation")?;
        } else {
            own.observed_generation = self.count("observed_generation")?;
        }
        own.ticket = composed(self.text("ticket")?);
        own.reason = self.text("reason")?;
        if record_type == types::SPEC {
            own.commit = self.text("commit")?;
            own.on_behalf_of = self.name("on_behalf_of")?;
        }
        // The content is moved in afterwards, as serialising would copy it.
        let mut body = serde_json::to_value(own).map_err(|error| error.to_string())?;
        if let Some(content) = content {
            body[record_type] = content;
        }
        Ok(body)
    }

    fn remark(&mut self, record_type: &str) -> Result<Value, String> {
        // Remarks are ledger-wide, so a source that came along with other records says nothing.
        self.take("source");
        let mut remark = Remark {
            text: self.text("text")?,
            change: self.report_id("change", "chg-")?,
            ticket: composed(self.text("ticket")?).trim().to_owned(),
            reason: self.text("reason")?,
            ..Remark::default()
        };
        if record_type == types::APPROVAL {
            if remark.ticket.is_empty() && remark.change.is_empty() {
                return Err("an approval needs a `ticket` or a `change`".into());
            }
            let decision = VOCABULARY.decision(&self.required("decision")?);
            let decision = decision.ok_or("`decision` must be approved or rejected")?;
            remark.decision = decision.into();
            remark.day_only = self.flag("day_only")?;
        } else if remark.text.trim().is_empty() {
            return Err("`text` is missing".into());
        } else {
            remark.finding = self.report_id("finding", "fnd-")?;
            remark.step = self.step()?;
            remark.owner = self.name("owner")?;
            if remark.finding.is_empty() && (remark.step.is_some() || !remark.owner.is_empty()) {
                return Err("a `step` or an `owner` needs the `finding` that it is about".into());
            }
        }
        serde_json::to_value(remark).map_err(|error| error.to_string())
    }
}
