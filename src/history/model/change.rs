//! One request, and what came of it.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Action, Actor, Basis, ControlNote, Decision, Evidence, FindingKind, Gap, GateAnswer, Link,
    Managed, Note, Obstacle, Outcome, Shortfall, Test, Trend,
};
use crate::history::diff::Edit;
use crate::record::{Attribution, Bytes, Id, Span, Time};

const CHANGE_ID_PREFIX: &str = "chg-";
const MAX_SUMMARY_EDITS: usize = 3;
const MAX_SUMMARY_VALUE_CHARS: usize = 80;

pub fn change_id(record_id: Id) -> String {
    format!("{CHANGE_ID_PREFIX}{}", record_id.prefix::<10>())
}

/// The digits with which the id of a change's record starts. The change id's last two digits are
/// left out, as they may tell apart two changes of one record.
pub fn record_id_prefix(change_id: &str) -> Option<&str> {
    let digits = change_id.strip_prefix(CHANGE_ID_PREFIX)?;
    Bytes::<10>::from_hex(digits).and(digits.get(..18))
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Change {
    pub id: String,
    /// The ids that the change had before later evidence joined them, and the ids of specs that
    /// repeat it.
    pub other_ids: BTreeSet<String>,
    /// Counts the resource's changes from 0.
    pub place: u64,
    pub action: Action,
    pub request: Evidence,
    pub author: Actor,
    pub uid: String,
    pub generation: Option<i64>,
    /// `None` where the content, or the state before it, is not known.
    pub edits: Option<Vec<Edit>>,
    /// Whether what was asked is known, even if what came before is not.
    pub content_known: bool,
    /// All that is asked once the change is made. Stored verdicts lack it.
    #[serde(skip)]
    pub desired: Option<Arc<Value>>,
    pub justification: Justification,
    pub managed: Option<Managed>,
    /// The change only puts back what a person had edited by hand.
    pub is_repair: bool,
    #[serde(skip)]
    pub link: Link,
    #[serde(skip)]
    pub authorisation: Authorisation,
    #[serde(skip)]
    pub notes: Vec<Note>,
    /// The kinds of the findings that concern the change.
    #[serde(skip)]
    pub findings: Vec<FindingKind>,
    /// The record of the policy that judges the change; 0 if that policy is in no record.
    pub policy_seq: u64,
    /// The change returns to a spec that had been achieved before.
    pub rollback: bool,
    /// A controller's own doing, or a baseline: shown only on request.
    pub noise: bool,
    /// Each outcome that the change has had, and from when. Never empty.
    pub outcomes: Vec<(Time, Outcome)>,
    /// What was reported each time that the outcome became `Failed`. A later success does not wipe it.
    pub failures: Vec<Failure>,
    /// The status that the outcome rests on, and who reported it.
    pub status: Option<(Evidence, String)>,
    pub basis: Basis,
    pub gap: Gap,
    pub trend: Option<Trend>,
    pub obstacle: Obstacle,
    /// A later request has overwritten all of the change.
    pub is_overwritten: bool,
    /// `None` unless the change goes through a pipeline.
    pub plan: Option<StagePlan>,
    /// The last run of each stage before the change went live, and the last after.
    pub stages: Vec<StageRun>,
    /// When the stage that takes effect first passed.
    pub live_at: Option<Time>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Failure {
    pub at: Time,
    pub seq: u64,
    pub gap: Gap,
    pub obstacle: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StagePlan {
    /// The stages that must pass before `takes_effect`.
    pub before: Vec<String>,
    pub takes_effect: String,
}

/// One report of a pipeline's stage.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StageRun {
    pub stage: String,
    pub result: String,
    pub passed: bool,
    pub failed: bool,
    pub evidence: Evidence,
    pub reporter: String,
    pub link: String,
}

/// Whether a request may go ahead, and why not.
#[derive(Debug, Clone)]
pub struct Gate {
    pub answer: GateAnswer,
    pub reasons: Vec<ControlNote>,
}

/// What a change says of itself. Only what comes from a signed token is vouched for.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Justification {
    pub ticket: String,
    pub reason: String,
    pub commit: String,
    /// The person behind a bot.
    pub on_behalf_of: String,
    /// Each of the fields above that is set, and where it was found.
    pub origins: Vec<(Cow<'static, str>, Origin)>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Origin {
    Record,
    Reason,
    /// The label or annotation with this key.
    Tag(String),
    /// The signed token of the pipeline that made the change.
    Token,
}

/// A test is `None` where the policy does not ask for it, or there is no approval to test.
#[derive(Debug, Clone, Default)]
pub struct Authorisation {
    pub approved: Option<Test>,
    pub independent: Option<Test>,
    pub in_time: Option<Test>,
    pub outside_freeze: Option<Test>,
    /// No part of `overall`, which is about who allowed the change.
    pub tested: Option<Test>,
    /// Set only where the context asks for it.
    pub gate: Option<Gate>,
    pub approved_by: Vec<String>,
    /// When the last of their approvals was given.
    pub approved_at: Option<Time>,
    pub is_emergency: bool,
    /// Every decision on the change or on its ticket, oldest first.
    pub decisions: Vec<Decision>,
    pub details: Vec<ControlNote>,
}

impl Authorisation {
    pub fn is_exempt(&self) -> bool {
        self.details
            .iter()
            .any(|it| matches!(it, ControlNote::Exempt))
    }

    pub fn overall(&self) -> Option<Test> {
        let tests = [
            self.approved,
            self.independent,
            self.in_time,
            self.outside_freeze,
        ];
        tests.into_iter().flatten().max()
    }
}

/// A change in one line: its action and its most telling edits.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Summary {
    pub action: Action,
    pub rollback: bool,
    pub edits: Box<[ShownEdit]>,
    pub rest: Rest,
}

/// What a summary's edits leave out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Rest {
    Nothing,
    MoreEdits(u32),
    UnknownBefore,
    UnknownContent,
}

/// An edit with its path and values cut short. A new resource's edits have no `old`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ShownEdit {
    pub field: Box<str>,
    pub old: Option<Box<str>>,
    pub new: Box<str>,
}

impl ShownEdit {
    pub fn of(edit: &Edit, action: Action) -> ShownEdit {
        let (old, new) = if action.edits_existing() {
            let (old, new) = edit.old_and_new(MAX_SUMMARY_VALUE_CHARS);
            (Some(old.into()), new)
        } else {
            (None, edit.new_value(MAX_SUMMARY_VALUE_CHARS))
        };
        ShownEdit {
            field: edit.path.short().into(),
            old,
            new: new.into(),
        }
    }
}

impl Change {
    pub fn ids(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.id).chain(&self.other_ids)
    }

    /// The request, the status that decided, and the stages.
    pub fn records(&self) -> impl Iterator<Item = &Evidence> {
        let status = self.status.iter().map(|(status, _)| status);
        let stages = self.stages.iter().map(|run| &run.evidence);
        std::iter::once(&self.request).chain(status).chain(stages)
    }

    /// Every name under which the change may be looked for.
    pub fn author_names(&self) -> impl Iterator<Item = &String> {
        self.author
            .names()
            .chain([&self.justification.on_behalf_of])
            .chain(self.author.starter())
            .chain(self.link.people())
    }

    /// The commits that made the change, or else the one that it names.
    pub fn commits(&self) -> Vec<&String> {
        let linked = self.link.contributions.iter().flat_map(|it| &it.commits);
        let mut commits: Vec<&String> = linked.collect();
        if commits.is_empty() && !self.justification.commit.is_empty() {
            commits.push(&self.justification.commit);
        }
        commits
    }

    /// Whether a hash, or the start of one, is of a commit that made the change or merged it.
    pub fn has_commit(&self, hash: &str) -> bool {
        let landed = self.link.contributions.iter().map(|it| &it.landed);
        landed.chain(self.commits()).any(|it| it.starts_with(hash))
    }

    /// The person whom the request names, and those behind its commits.
    pub fn on_behalf_of(&self) -> Vec<&String> {
        let mut people = Vec::new();
        for name in [&self.justification.on_behalf_of]
            .into_iter()
            .chain(self.author.starter())
            .chain(self.link.people())
        {
            if !name.is_empty() && !people.contains(&name) {
                people.push(name);
            }
        }
        people
    }

    pub fn answers_to(&self, id: &str) -> bool {
        self.id == id || self.other_ids.contains(id)
    }

    /// The id for a finding or a state to cite. Empty for a baseline, which nobody asked for.
    pub(in crate::history) fn cited_id(&self) -> &str {
        if self.action == Action::Baseline {
            ""
        } else {
            &self.id
        }
    }

    pub fn outcome(&self) -> Outcome {
        self.outcomes
            .last()
            .map_or(Outcome::Unverified, |(_, outcome)| *outcome)
    }

    /// The outcome by what had happened before `end`.
    pub fn outcome_before(&self, end: Time) -> Outcome {
        let last = self.outcomes.iter().rfind(|(from, _)| *from < end);
        last.map_or(Outcome::Unverified, |(_, outcome)| *outcome)
    }

    /// When the change reached its outcome, unless it still waits.
    pub fn ended_at(&self) -> Option<Time> {
        let (at, outcome) = self.outcomes.last()?;
        (!outcome.is_waiting()).then_some(*at)
    }

    pub fn achieved_at(&self) -> Option<Time> {
        let (at, outcome) = self.outcomes.last()?;
        outcome.took_effect().then_some(*at)
    }

    /// When the change went live, which may be before it was achieved, or though it never was.
    pub fn took_effect_at(&self) -> Option<Time> {
        let in_effect = self
            .outcomes
            .iter()
            .find(|(_, it)| it.took_effect() || *it == Outcome::Applied);
        self.live_at.or(in_effect.map(|(at, _)| *at))
    }

    /// When the change took effect, or else when something that tried to bring that about was reported.
    pub(in crate::history) fn attempted_at(&self) -> Option<Time> {
        let tried = match &self.plan {
            Some(plan) => self
                .stages
                .iter()
                .find(|run| run.stage == plan.takes_effect && run.failed)
                .map(|run| run.evidence.when),
            None => self
                .outcomes
                .iter()
                .find(|(_, it)| *it == Outcome::Failed)
                .map(|(at, _)| *at),
        };
        self.took_effect_at().or(tried)
    }

    /// Says whether this run put the change live.
    pub(in crate::history) fn add_stage(&mut self, run: StageRun) -> bool {
        let is_after = |it: &StageRun| self.live_at.is_some_and(|at| it.evidence.when > at);
        let is_replaced = |it: &StageRun| it.stage == run.stage && is_after(it) == is_after(&run);
        if let Some(index) = self.stages.iter().position(is_replaced) {
            self.stages.remove(index);
        }
        let goes_live = self.live_at.is_none()
            && run.passed
            && self
                .plan
                .as_ref()
                .is_some_and(|it| it.takes_effect == run.stage);
        if goes_live {
            self.live_at = Some(run.evidence.when);
        }
        self.stages.push(run);
        goes_live
    }

    pub fn time_to_achieve(&self) -> Option<Span> {
        Some((self.achieved_at()? - self.request.when).max(Span::ZERO))
    }

    pub fn has_rule_error(&self) -> bool {
        self.outcome() == Outcome::Unverified
            && matches!(self.gap.0[..], [Shortfall::RuleError(..)])
    }

    pub fn is_self_reported(&self) -> bool {
        let Some((status, reporter)) = &self.status else {
            return false;
        };
        self.author.attribution != Attribution::Unknown
            && status.seq != self.request.seq
            && *reporter == self.author.name
    }

    pub fn summary(&self) -> Summary {
        let mut shown: Vec<&Edit> = Vec::new();
        let mut rest = Rest::Nothing;
        match &self.edits {
            _ if self.action == Action::Delete => {}
            None if self.content_known => rest = Rest::UnknownBefore,
            None => rest = Rest::UnknownContent,
            Some(edits) => {
                shown.extend(edits);
                shown.sort_by_key(|edit| !edit.is_telling());
                if edits.len() > MAX_SUMMARY_EDITS && self.action.edits_existing() {
                    rest = Rest::MoreEdits((edits.len() - MAX_SUMMARY_EDITS) as u32);
                } else if edits.len() > MAX_SUMMARY_EDITS {
                    // Most of a new resource is defaults.
                    shown.retain(|edit| edit.is_telling());
                }
            }
        }
        let shown = shown.into_iter().take(MAX_SUMMARY_EDITS);
        Summary {
            action: self.action,
            rollback: self.rollback,
            edits: shown.map(|edit| ShownEdit::of(edit, self.action)).collect(),
            rest,
        }
    }
}
