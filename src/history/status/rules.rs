//! Which rules hold for one resource under each policy.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashMap;

use serde_json::Value;

use super::{Question, Reading, phases};
use crate::history::diff::Edit;

use crate::history::Statuses;
use crate::history::{Conventions, Interpreter, Subject};
use crate::policy::{Policies, Rule, Settings};
use crate::record::{Id, Record, Span};

/// For a source that does not tell of every change.
const DEFAULT_FRESH_FOR: Span = Span::seconds(24 * 3600);
/// Lets a nightly refresh run late.
const RESULT_FRESH_FOR: Span = Span::seconds(36 * 3600);

/// Reads a status of one kind. `None` if the status says nothing.
pub type KindRule = fn(&Question) -> Option<Reading>;

/// What a source knows of one kind of resource. A policy can overrule each part.
#[derive(Clone, Copy)]
pub struct KindRules {
    pub read: Option<KindRule>,
    /// The written rule for a known operator's kind.
    pub written: Option<Rule<'static>>,
    /// The operator only stores this kind, though its status may still complain.
    pub is_applied: bool,
    /// Whether storing this desired state is its whole effect. `None` stands for unknown content.
    pub needs_no_status: fn(&Subject, Option<&Value>) -> bool,
    /// Whether no status answers these edits, though one answers the resource's creation.
    pub leaves_unanswered: fn(&Subject, Option<&[Edit]>) -> bool,
    /// The resource runs to completion, and is never ready.
    pub is_job: bool,
}

impl Default for KindRules {
    fn default() -> KindRules {
        KindRules {
            read: None,
            written: None,
            is_applied: false,
            needs_no_status: |_, _| false,
            leaves_unanswered: |_, _| false,
            is_job: false,
        }
    }
}

/// A resource's rules under each policy, worked out when they are first needed.
pub struct RuleCache<'a> {
    pub subject: &'a Subject,
    pub conventions: Conventions,
    pub kind: KindRules,
    policies: &'a Policies,
    by_policy: Vec<OnceCell<Rules<'a>>>,
    records: &'a [&'a Record],
    seqs: OnceCell<HashMap<Id, u64>>,
}

impl<'a> RuleCache<'a> {
    pub fn new(
        source: &dyn Interpreter,
        subject: &'a Subject,
        records: &'a [&'a Record],
        policies: &'a Policies,
    ) -> RuleCache<'a> {
        RuleCache {
            subject,
            conventions: source.conventions(),
            kind: source.kind_rules(subject),
            policies,
            by_policy: (0..=policies.place(u64::MAX))
                .map(|_| OnceCell::new())
                .collect(),
            records,
            seqs: OnceCell::new(),
        }
    }

    /// Under the policy that was in force when this record was recorded.
    pub fn at(&self, seq: u64) -> &Rules<'a> {
        self.by_policy[self.policies.place(seq)].get_or_init(|| {
            let settings = self.policies.at(seq).settings(&self.subject.target());
            Rules {
                subject: self.subject,
                conventions: self.conventions,
                kind: self.kind,
                policy_seq: self.policies.record_at(seq),
                written: settings.rule.or(self.kind.written),
                settings,
            }
        })
    }

    /// The earliest of a request's records.
    pub fn first_seq_of(&self, seq: u64, aliases: &[Id]) -> u64 {
        let index = || {
            self.records
                .iter()
                .map(|it| (it.header.id, it.header.seq))
                .collect()
        };
        let others = aliases
            .iter()
            .filter_map(|id| self.seqs.get_or_init(index).get(id));
        others.copied().fold(seq, u64::min)
    }
}

pub struct Rules<'a> {
    pub subject: &'a Subject,
    pub conventions: Conventions,
    pub settings: Settings<'a>,
    pub policy_seq: u64,
    pub(super) kind: KindRules,
    /// The policy's rule, or else that for a known operator.
    pub(super) written: Option<Rule<'a>>,
}

impl Rules<'_> {
    /// Whether storing this is its whole effect. `desired` is `None` where the content is not known.
    pub fn needs_no_status(&self, desired: Option<&Value>) -> bool {
        let by_source =
            || self.kind.is_applied || (self.kind.needs_no_status)(self.subject, desired);
        self.settings.applied.unwrap_or_else(by_source)
    }

    /// Whether the status of something that is merely stored can still show that it is not working.
    pub fn watches_stored(&self) -> bool {
        self.settings.applied.unwrap_or(self.kind.is_applied) || self.kind.read.is_some()
    }

    pub fn leaves_unanswered(&self, edits: Option<&[Edit]>) -> bool {
        self.settings.applied.is_none() && (self.kind.leaves_unanswered)(self.subject, edits)
    }

    /// How long a status stays fresh; `None` for ever.
    pub fn fresh_for(&self) -> Option<Span> {
        match self.settings.fresh_for {
            Some(freshness) => freshness.0,
            None if self.conventions.reports_every_change => None,
            None if self.conventions.statuses == Statuses::Results => Some(RESULT_FRESH_FOR),
            None => Some(DEFAULT_FRESH_FOR),
        }
    }

    /// The status less the fields that the policy, or the operator's rule, tells the general rules to
    /// ignore.
    pub fn visible<'s>(&self, status: &'s Value) -> Cow<'s, Value> {
        let of_rule = self.written.iter().flat_map(|rule| rule.ignore);
        let mut visible = Cow::Borrowed(status);
        for path in self.settings.ignore.iter().copied().chain(of_rule) {
            if path.is_in_status() {
                path.remove_from_status(visible.to_mut());
            }
        }
        visible
    }

    /// Whether a rule of the source's own decides, which compares the status with the spec.
    pub fn has_kind_rule(&self) -> bool {
        self.written.is_none() && self.kind.read.is_some()
    }

    /// The first of the status's phase words that the policy does not allow.
    pub fn undefined_state<'s>(&self, status: &'s Value) -> Option<&'s str> {
        let allowed = self.settings.states?;
        let mut words = phases::words(status).map(|(_, word)| word);
        words.find(|word| !allowed.matches_any_case(word))
    }
}
