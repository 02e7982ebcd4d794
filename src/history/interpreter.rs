//! What judging may ask of a source. `sources/` has the answers.

use super::event::Timeline;
use super::status::KindRules;
use super::{Actor, Context, Subject};
use super::{Mark, MarkPattern};
use crate::record::{Header, Record, Resource, Time};

pub trait Interpreter: Sync {
    /// The types of the records about this source's resources. A source with none needs nothing else here.
    fn record_types(&self) -> &'static [&'static str] {
        &[]
    }

    /// The types among `record_types` whose `at` does not show how far the source was heard.
    fn types_not_advancing_clock(&self) -> &'static [&'static str] {
        &[]
    }

    /// The types among `record_types` that can show a change from any time before their `at`.
    fn retrospective_types(&self) -> &'static [&'static str] {
        &[]
    }

    fn conventions(&self) -> Conventions {
        Conventions {
            statuses: Statuses::Reported,
            reports_every_change: false,
            confirms_deletions: false,
            may_omit_content: false,
            reason_annotation: None,
        }
    }

    fn timeline_builder(&self) -> Box<dyn TimelineBuilder> {
        Box::new(NoTimelines)
    }

    /// The source's built-in rules for a resource. With none, the general rules read its status.
    fn kind_rules(&self, _subject: &Subject) -> KindRules {
        KindRules::default()
    }

    /// Whether this actor could be a reporter where no policy names the reporters.
    fn could_report(&self, _actor: &Actor) -> bool {
        true
    }

    /// The names of the resources in no namespace whose records bear on this resource's.
    fn definitions_of(&self, _resource: &Resource) -> Vec<String> {
        Vec::new()
    }

    /// Whether a pack of any namespace holds this resource's records.
    fn is_definition(&self, _resource: &Resource) -> bool {
        false
    }

    /// The namespace that this resource stands for, if it is one.
    fn as_namespace<'r>(&self, _resource: &'r Resource) -> Option<&'r str> {
        None
    }

    /// The records among which `release_marks` finds any.
    fn mark_patterns(&self) -> &'static [MarkPattern] {
        &[]
    }

    fn may_mark_release(&self, header: &Header) -> bool {
        self.mark_patterns().iter().any(|it| it.matches(header))
    }

    /// What a record says of releases.
    fn release_marks(&self, _record: &Record) -> Vec<Mark> {
        Vec::new()
    }

    /// For an identity of the source's own, which is no person: its name in a narrative.
    fn system_name<'n>(&self, _identity: &'n str) -> Option<&'n str> {
        None
    }
}

/// How a source's evidence behaves.
#[derive(Debug, Clone, Copy)]
pub struct Conventions {
    pub statuses: Statuses,
    /// The source tells of every change, so a status holds for as long as the source is heard.
    /// Otherwise a status grows stale.
    pub reports_every_change: bool,
    /// The answer to a deletion is the platform's word, though its record names who asked.
    pub confirms_deletions: bool,
    /// A request can be recorded without its content. Otherwise only an erasure removes content.
    pub may_omit_content: bool,
    /// Where a change gives its reason, unless the policy names an annotation that is set.
    pub reason_annotation: Option<&'static str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Statuses {
    /// A resource has one status in its controller's vocabulary, and each write replaces it.
    Stored,
    /// Each status is one reporter's message. Messages may conflict, and their fields mirror the
    /// spec's.
    Reported,
    /// Each request is carried out once, and has one result that is about it alone.
    Results,
}

/// Turns one source's records into timelines. A builder lasts for one question, and sees one
/// namespace after another.
pub trait TimelineBuilder: Send + Sync {
    /// Takes the records of the resources that `Interpreter::definitions_of` named.
    fn learn_definitions(&mut self, _records: &[Record]) {}

    /// All that has been learnt from definitions, as text that differs if that does.
    fn learnt(&self) -> String {
        String::new()
    }

    /// The times at which a record that names no resource may have caused what this one shows.
    fn times_to_explain(&self, _record: &Record) -> Vec<Time> {
        Vec::new()
    }

    /// Takes the namespace's records that name no resource, from around those times.
    fn set_unnamed(&mut self, _unnamed: &[&Record]) {}

    /// Takes the records that bear one name, and gives a timeline for each kind among them. Of a long history it gets
    /// a part, with the records of the last two requests, of the last ending, and a few on either side.
    fn timelines<'a>(&'a self, context: &Context, records: &[&'a Record]) -> Vec<Timeline<'a>>;

    /// The timeline of a record that names no resource, for the case that none claims it.
    fn unnamed_timeline<'a>(
        &'a self,
        _context: &Context,
        _record: &'a Record,
    ) -> Option<Timeline<'a>> {
        None
    }
}

struct NoTimelines;

impl TimelineBuilder for NoTimelines {
    fn timelines<'a>(&'a self, _: &Context, _: &[&'a Record]) -> Vec<Timeline<'a>> {
        Vec::new()
    }
}
