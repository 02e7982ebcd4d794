//! YAML as JSON. The value is built from the parser's events so that `2.10` and large integers keep their digits.

use std::collections::HashMap;

use serde_json::{Map, Value};
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, StrInput};

use super::{MAX_MEMBERS, too_many_members};
use crate::record::json::{self, MAX_DEPTH, MAX_VALUES};
use crate::text::shortened;

/// How much anchors and aliases may copy, in rough bytes of memory.
const MAX_COPIED_BYTES: usize = 64 << 20;
const NODE_BYTES: usize = 64;

/// The documents of a text, or the members of one that is a sequence, as JSON, each with its line.
pub fn documents(text: &str) -> Result<Vec<(u64, String)>, (u64, String)> {
    let mut builder = Builder {
        parser: Parser::new_from_str(text),
        anchors: HashMap::new(),
        line: 1,
        size: 0,
        copied: 0,
        values: 0,
    };
    builder.documents().map_err(|cause| (builder.line, cause))
}

struct Builder<'a> {
    parser: Parser<'a, StrInput<'a>>,
    /// The value and size of each anchor.
    anchors: HashMap<usize, (Value, usize)>,
    line: u64,
    /// Rough bytes of memory: of all nodes so far, and of the copies among them.
    size: usize,
    copied: usize,
    /// How many values the current document has so far.
    values: usize,
}

impl<'a> Builder<'a> {
    fn documents(&mut self) -> Result<Vec<(u64, String)>, String> {
        let mut found = Vec::new();
        loop {
            match self.next()? {
                Event::StreamEnd { .. } => return Ok(found),
                event @ (Event::MappingStart { .. }
                | Event::Scalar { .. }
                | Event::Alias { .. }) => {
                    let line = self.line;
                    if found.len() == MAX_MEMBERS {
                        return Err(too_many_members());
                    }
                    self.values = 0;
                    let value = self.node(event, 0)?;
                    if !value.is_null() {
                        found.push((line, value.to_string()));
                    }
                }
                _ => {}
            }
        }
    }

    fn next(&mut self) -> Result<Event<'a>, String> {
        loop {
            let read = self.parser.next_event().ok_or("the YAML is cut short")?;
            let (event, span) = read.map_err(|error| {
                self.line = error.marker().line() as u64;
                format!("not valid YAML: {}", error.info())
            })?;
            self.line = span.start.line() as u64;
            if event.is_node()
                || matches!(
                    event,
                    Event::SequenceEnd { .. } | Event::MappingEnd { .. } | Event::StreamEnd { .. }
                )
            {
                return Ok(event);
            }
        }
    }

    fn node(&mut self, event: Event<'a>, depth: usize) -> Result<Value, String> {
        if depth >= MAX_DEPTH {
            return Err(format!(
                "nesting is deeper than the limit of {MAX_DEPTH} levels"
            ));
        }
        self.values += 1;
        if self.values > MAX_VALUES {
            return Err(json::too_many_values());
        }
        let anchor = event.anchor_id();
        let size_before = self.size;
        self.size += NODE_BYTES;
        let value = match event {
            Event::Scalar {
                value, style, tag, ..
            } => {
                self.size += value.len();
                let is_text = !matches!(style, ScalarStyle::Plain { .. })
                    || tag.is_some_and(|tag| tag.to_string().ends_with("str"));
                if is_text {
                    value.as_ref().into()
                } else {
                    plain_scalar(&value)
                }
            }
            Event::Alias { anchor_id, .. } => {
                let anchored = self.anchors.get(&anchor_id);
                let &(_, size) = anchored.ok_or("an alias is used inside its own anchor")?;
                self.copy(size)?;
                self.size += size;
                // Written out and read again, so that the limit on nesting holds for chains of aliases too.
                json::parse(&self.anchors[&anchor_id].0.to_string())?
            }
            Event::MappingStart { .. } => self.mapping(depth)?,
            Event::SequenceStart { .. } => {
                let mut items = Vec::new();
                loop {
                    match self.next()? {
                        Event::SequenceEnd { .. } => break items.into(),
                        event => items.push(self.node(event, depth + 1)?),
                    }
                }
            }
            _ => return Err("not valid YAML: a value is missing".into()),
        };
        if let Some(anchor) = anchor {
            let size = self.size - size_before;
            self.copy(size)?;
            self.anchors.insert(anchor, (value.clone(), size));
        }
        Ok(value)
    }

    fn copy(&mut self, size: usize) -> Result<(), String> {
        self.copied += size;
        if self.copied > MAX_COPIED_BYTES {
            return Err("its aliases expand past the limit".into());
        }
        Ok(())
    }

    fn mapping(&mut self, depth: usize) -> Result<Value, String> {
        let mut fields = Map::new();
        let mut merged = Vec::new();
        loop {
            let event = self.next()?;
            let (key, merges) = match &event {
                Event::MappingEnd { .. } => break,
                Event::Scalar { value, style, .. } => (
                    value.to_string(),
                    matches!(style, ScalarStyle::Plain { .. }) && value == "<<",
                ),
                _ => return Err("a key must be text".into()),
            };
            if fields.contains_key(&key) {
                return Err(format!("duplicate key {:?}", shortened(&key, 60)));
            }
            let event = self.next()?;
            match self.node(event, depth + 1)? {
                Value::Array(sources) if merges => merged.extend(sources),
                source if merges => merged.push(source),
                value => drop(fields.insert(key, value)),
            }
        }
        for source in merged {
            let Value::Object(source) = source else {
                return Err("`<<` merges only mappings".into());
            };
            for (key, value) in source {
                fields.entry(key).or_insert(value);
            }
        }
        Ok(fields.into())
    }
}

/// YAML 1.2's words, and numbers as JSON spells them. Anything else, such as `007` or `no`, is text.
pub fn plain_scalar(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        // A commit such as `12e45` is no number, though it is spelled like one.
        _ if text.contains(['e', 'E']) && !text.contains(['+', '-', '.']) => text.into(),
        _ => text.parse().map_or_else(|_| text.into(), Value::Number),
    }
}
