//! Takes a document out of its arrays and envelopes, and finds the source that reads it.

use serde_json::{Map, Value};

use super::drafts;
use super::{
    ALL, Clue, Found, JsonObject, Outgoing, Recognised, Route, Sender, Source, Yield, members, own,
};
use crate::record::{DateOrder, TimeHints};
use crate::record::{Draft, types};

const MAX_WRAPPERS: usize = 6;

/// What holds for every document of an import.
#[derive(Debug, Clone)]
pub struct ReaderSettings {
    pub sender: Sender,
    /// Fields of our own form, for records that lack them.
    pub defaults: Map<String, Value>,
    pub time_hints: TimeHints,
}

/// What one document of a file has given so far.
pub struct Document<'a> {
    pub settings: &'a ReaderSettings,
    pub source: Option<&'static dyn Source>,
    pub found: Found,
    /// What was found, as a service is sent it. `None` where there is no service.
    pub outgoing: Option<Vec<Outgoing>>,
    /// How many wrappers are around the JSON that is being read.
    depth: usize,
}

impl<'a> Document<'a> {
    pub fn new(settings: &'a ReaderSettings, is_for_service: bool) -> Document<'a> {
        Document {
            settings,
            source: None,
            found: Found::default(),
            outgoing: is_for_service.then(Vec::new),
            depth: 0,
        }
    }

    pub fn read_json(&mut self, text: &str) -> Result<(), String> {
        if let Some(read) = ALL.iter().find_map(|it| it.read_by_start(text, self)) {
            return read;
        }
        if self.depth > MAX_WRAPPERS {
            return Err("it is wrapped in too many lists".into());
        }
        if text.starts_with('[') {
            let read = self.read_members(text, |into, member| into.read_wrapped(member));
            return read.or_else(|cause| self.read_log_line(text, cause));
        }
        let object = match JsonObject::scan(text) {
            Ok(object) => object,
            Err(cause) => return self.read_log_line(text, cause),
        };
        if let Some(read) = self.offer(&object, Clue::Marker) {
            return read;
        }
        if object.is_envelope() {
            return object.lists().try_for_each(|list| self.read_json(list));
        }
        self.offer(&object, Clue::Shape)
            .or_else(|| self.offer(&object, Clue::Hint))
            .unwrap_or_else(|| Err(unrecognised()))
    }

    /// `cause` says why the text is not JSON.
    fn read_log_line(&mut self, text: &str, cause: String) -> Result<(), String> {
        let read = ALL.iter().find_map(|it| it.read_log_line(text, self));
        read.unwrap_or(Err(cause))
    }

    fn offer(&mut self, object: &JsonObject, clue: Clue) -> Recognised {
        ALL.iter().find_map(|it| it.read(object, clue, self))
    }

    /// Reads JSON that was taken out of a wrapper.
    pub(super) fn read_wrapped(&mut self, text: &str) -> Result<(), String> {
        self.depth += 1;
        let read = self.read_json(text);
        self.depth -= 1;
        read
    }

    /// A member that cannot be read never stops the others.
    pub(super) fn read_members(
        &mut self,
        list: &str,
        read: impl Fn(&mut Self, &str) -> Result<(), String>,
    ) -> Result<(), String> {
        for (member, number) in members(list)?.into_iter().zip(1..) {
            if let Err(cause) = read(self, member) {
                let cause = format!("item {number}: {cause}");
                self.found.unreadable.push(cause);
            }
        }
        Ok(())
    }

    pub(super) fn claim(&mut self, source: &'static dyn Source) -> Result<(), String> {
        super::claim(&mut self.source, source)
    }

    pub fn skip(&mut self, reason: &'static str) -> Result<(), String> {
        self.found.skip(reason);
        Ok(())
    }

    /// Takes a record that is sent to a service as it is, on the source's first feed.
    pub fn add_draft(&mut self, source: &'static dyn Source, draft: Draft) -> Result<(), String> {
        self.claim(source)?;
        if let Some(feed) = source.feeds().first() {
            self.send(&feed.route, || drafts::line(&draft));
        }
        if let Some(at) = draft
            .at
            .filter(|_| !draft.resource.source.is_empty() || draft.record_type == types::REFRESH)
        {
            self.found.hear(at);
        }
        self.found.drafts.push(draft);
        Ok(())
    }

    pub fn take(&mut self, source: &'static dyn Source, found: Yield) -> Result<(), String> {
        match found {
            Yield::Record(draft) => return self.add_draft(source, *draft),
            Yield::Skipped(reason) => self.found.skip(reason),
            Yield::Remark(text) => self.found.remarks.push(text),
        }
        Ok(())
    }

    /// Skips what another program wrote.
    pub(super) fn skip_other_log(&mut self, reason: &'static str) -> Result<(), String> {
        self.found.other_logs += 1;
        self.skip(reason)
    }

    /// Notes the order in which the date in `time` was read, which must be the same throughout a file.
    pub(super) fn note_date_order(&mut self, time: &str) {
        if self.settings.time_hints.order.is_none() {
            self.found.date_orders.extend(DateOrder::shown_by(time));
        }
    }

    /// Does nothing where there is no service.
    pub(super) fn send(&mut self, route: &'static Route, text: impl FnOnce() -> String) {
        if let Some(outgoing) = &mut self.outgoing {
            outgoing.push((route, text()));
        }
    }
}

impl JsonObject<'_> {
    /// Whether the object is nothing but the members of its lists.
    pub fn is_envelope(&self) -> bool {
        self.lists().next().is_some()
            && self.string("kind").is_none_or(|it| it.ends_with("List"))
            && !own::may_be_record(self)
    }

    /// Whether the object is an envelope whose members say for themselves what they are.
    pub fn may_be_split(&self) -> bool {
        self.is_envelope() && !ALL.iter().any(|source| source.needs_envelope(self))
    }
}

fn unrecognised() -> String {
    let names = ALL.iter().flat_map(|source| source.document_names());
    let mut names: Vec<&str> = names.copied().collect();
    let last = names.pop().unwrap_or_default();
    format!("it is not {} or {last}", names.join(", "))
}
