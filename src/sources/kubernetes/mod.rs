//! Kubernetes: audit logs, watches and snapshots, from files, from the API server's webhook, and live.

mod audit;
mod body;
mod clouds;
pub mod collector;
mod documents;
mod event;
mod feeds;
mod interpreter;
mod messages;
mod object;
mod releases;
mod status;
mod timeline;
mod vocabulary;
mod wrapped;
mod write;

use self::messages::Message;
use super::{Clue, Document, Feed, JsonObject, Recognised, Route, Source};
use crate::record::Time;
use crate::record::body::{Gap, Import};

pub struct Kubernetes;

impl Source for Kubernetes {
    fn input_name(&self) -> &'static str {
        "Kubernetes data"
    }

    fn document_names(&self) -> &'static [&'static str] {
        &["an audit event", "a Kubernetes object"]
    }

    fn is_all_or_nothing(&self) -> bool {
        false
    }

    fn read_by_start(&self, json: &str, into: &mut Document) -> Recognised {
        documents::read_by_start(json, into)
    }

    fn read(&self, object: &JsonObject, clue: Clue, into: &mut Document) -> Recognised {
        match clue {
            Clue::Marker => documents::read_by_marker(object, into),
            Clue::Shape => documents::read_by_shape(object, into),
            Clue::Hint => None,
        }
    }

    fn needs_envelope(&self, envelope: &JsonObject) -> bool {
        documents::needs_envelope(envelope)
    }

    fn is_log_line(&self, line: &str) -> bool {
        documents::is_log_line(line)
    }

    fn read_log_line(&self, line: &str, into: &mut Document) -> Recognised {
        documents::is_log_line(line).then(|| documents::read_log_line(line, into))
    }

    fn export_fields(&self, headers: &[String]) -> Option<Vec<&'static str>> {
        clouds::export_fields(headers)
    }

    fn feeds(&self) -> &'static [Feed] {
        &feeds::FEEDS
    }

    fn import_report(&self, import: &Import, gaps: Vec<Gap>) -> Option<(&Route, Vec<String>)> {
        let mut lines: Vec<String> = gaps.into_iter().map(|it| Message::Gap(it).line()).collect();
        lines.push(Message::Import(Time::now(), import.clone()).line());
        Some((&feeds::WATCH.route, lines))
    }
}
