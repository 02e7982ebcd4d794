//! Something that went wrong, and what is known of it.

use serde::{Deserialize, Serialize};

use super::{
    Evidence, FindingKind, Gap, Manager, Note, Obstacle, ShownEdit, Staleness, Subject, Summary,
};
use crate::record::body::Step;
use crate::record::{Hash, Span, Time};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub actor: String,
    pub started_at: Time,
    /// `None` while the finding goes on.
    pub ended_at: Option<Time>,
    pub detail: Detail,
    pub change_id: String,
    pub seq: u64,
    /// The notes that name the finding or its change.
    #[serde(skip)]
    pub notes: Vec<Note>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Detail {
    Stuck {
        after: Span,
        gap: Gap,
        obstacle: Obstacle,
    },
    Unanswered {
        after: Span,
        obstacle: Obstacle,
    },
    Stale(Staleness),
    /// `words` are the platform's on the resource, and `owned` tells of the resources that it owns.
    Regressed {
        gap: Gap,
        words: String,
        owned: Obstacle,
    },
    IntentLowered {
        edit: ShownEdit,
        unmet_id: String,
        had_failed: bool,
        gap: Gap,
    },
    ForeignStatus {
        by_author: bool,
        claims_success: bool,
    },
    Denied(Denial),
    Missed(Missed),
    /// The ledger's head was ahead of a writer's clock.
    HeadAhead {
        recorded_at: Time,
        first_seq: u64,
    },
    ClockSkew {
        records: u64,
        first_seq: u64,
    },
    Erased {
        records: u64,
        first_seq: u64,
        ledger_wide: bool,
    },
    Conflict {
        achieved_by: String,
        disputed_by: String,
    },
    HollowReady {
        resource: String,
        relation: Relation,
        after: Span,
    },
    UndefinedState(String),
    /// What runs, as its status names it.
    Drift(String),
    /// A person edited what this manager keeps as a repository declares it.
    EditedByHand(Manager, Summary),
    /// A refresh found these fields altered. With none, it found the resource gone.
    FoundAltered(Vec<String>),
    Rewritten {
        repository: String,
        branch: String,
        lost: String,
    },
    // No fold raises the last two, and those that are not stored must come last.
    #[serde(skip)]
    Control(ControlNote),
    /// A finding that stood until the record `by` came.
    #[serde(skip)]
    Cleared {
        was: FindingKind,
        detail: Box<Detail>,
        by: Evidence,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Denial {
    /// The platform did not allow this verb on this sort of resource.
    ByPlatform {
        verb: String,
        target: String,
    },
    /// Askgot refused a write.
    ByRecorder {
        attempted: String,
        cause: String,
    },
    Erased,
}

/// Why evidence is missing.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Missed {
    /// The cause that a record of a gap gives.
    Recorded(String),
    ErasedCause,
    Restored {
        lost_from: Option<u64>,
        reason: String,
    },
    /// A collector started again without its state, after a clean stop or after a kill.
    CollectorStateLost {
        had_stopped: bool,
    },
    UnknownUid,
    GenerationAhead {
        named: i64,
        known: i64,
    },
    GenerationWithoutSpec(i64),
    GenerationsSkipped {
        now: i64,
        before: i64,
    },
    UnrecordedWrite,
    UnrecordedDeletion,
    /// The reader may not see the cause.
    Withheld,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub enum Relation {
    Owns,
    DependsOn,
}

/// Why a test of authorisation came out as it did. A note cites records by `seq` and names nobody,
/// so that it can stand in an anonymous report.
#[derive(Debug, Clone)]
pub enum ControlNote {
    Exempt,
    Repair,
    Emergency,
    Rejected(Vec<u64>),
    MayHaveBeenRejected,
    TooFewApprovals {
        approvals: usize,
        needed: usize,
        ticket: String,
        /// Set for a change that a commit made: the pull request, or nothing where none is on record.
        pull_request: Option<String>,
        void: Vec<VoidDecision>,
        doubt: Option<ApprovalDoubt>,
    },
    AuthorUnknown,
    ApproverMayBeAuthor,
    NobodyBehindAuthor,
    /// These approvals name no one person, or one who may be the author or another approver.
    ApproverNotDistinct(Vec<u64>),
    /// The approval has only a day, and the deadline is on that day.
    OnlyADay {
        seq: u64,
    },
    TicketReused {
        ticket: String,
        first_id: String,
    },
    /// Each stage that had not passed, with its last result.
    Untested {
        stages: Vec<(String, Option<String>)>,
        is_live: bool,
    },
    HasNotRun,
    FreezeNotYetKnown,
    FrozenNow(String),
    NothingTested,
    Replaced,
    SelfApproved(Vec<u64>),
    Late {
        by: Span,
        seq: u64,
    },
    InTimeAsAsserted {
        recorded_at: Time,
    },
    EmergencyInFreeze,
    /// With the freeze's reason.
    InFreeze(String),
    OutsideFreezeAsAsserted {
        recorded_at: Time,
    },
}

/// Why a decision does not count.
#[derive(Debug, Clone)]
pub enum VoidDecision {
    ApproverErased,
    Placeholder {
        seq: u64,
    },
    NotAnApprover {
        seq: u64,
    },
    Lapsed {
        seq: u64,
        after: Span,
    },
    Stale {
        seq: u64,
    },
    Dismissed {
        seq: u64,
    },
    /// The forge does not say which commit was approved.
    OfUnknownCommit {
        seq: u64,
    },
}

/// Why a lack of approvals is not yet a failure.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ApprovalDoubt {
    DeadlineAhead,
    NeverRan,
    Erased,
    UnknownRequest,
    UnknownCommit,
}

impl Detail {
    pub fn obstacle(&self) -> Option<&Obstacle> {
        match self {
            Detail::Stuck { obstacle, .. }
            | Detail::Regressed {
                owned: obstacle, ..
            } => Some(obstacle),
            _ => None,
        }
    }

    pub(in crate::history) fn obstacle_mut(&mut self) -> Option<&mut Obstacle> {
        match self {
            Detail::Stuck { obstacle, .. } => Some(obstacle),
            Detail::Regressed { owned, .. } => Some(owned),
            _ => None,
        }
    }
}

impl Finding {
    /// A finding that is over as soon as it happens.
    pub fn new(kind: FindingKind, evidence: &Evidence, detail: Detail) -> Finding {
        Finding {
            kind,
            actor: String::new(),
            started_at: evidence.when,
            ended_at: Some(evidence.when),
            detail,
            change_id: String::new(),
            seq: evidence.seq,
            notes: Vec::new(),
        }
    }

    pub fn during(self, started_at: Time, ended_at: Option<Time>) -> Finding {
        Finding {
            started_at,
            ended_at,
            ..self
        }
    }

    pub fn about(self, actor: &str, change_id: &str) -> Finding {
        Finding {
            actor: actor.into(),
            change_id: change_id.into(),
            ..self
        }
    }

    /// The last step that anyone took about the finding; `None` if nobody has.
    pub fn step(&self) -> Option<Step> {
        self.notes.iter().rev().find_map(|note| note.step)
    }

    pub fn owner(&self) -> &str {
        let named = self.notes.iter().rfind(|note| !note.owner.is_empty());
        named.map_or("", |note| &note.owner)
    }

    /// For a cleared finding, the kind that it had.
    pub fn original_kind(&self) -> FindingKind {
        match self.detail {
            Detail::Cleared { was, .. } => was,
            _ => self.kind,
        }
    }

    /// The id by which a note names the finding. Released ids must go on resolving, so what is
    /// hashed here never changes.
    pub fn id(&self, subject: &Subject) -> String {
        self.id_as(self.original_kind(), subject)
    }

    /// Its id, and for a late approval also that of the `unapproved` which it was until the approval came.
    pub fn ids(&self, subject: &Subject) -> Vec<String> {
        let mut ids = vec![self.id(subject)];
        if self.original_kind() == FindingKind::LateApproval {
            ids.push(self.id_as(FindingKind::Unapproved, subject));
        }
        ids
    }

    fn id_as(&self, finding_kind: FindingKind, subject: &Subject) -> String {
        // A change has each of these only once, so their ids can outlast evidence that comes late.
        let is_once = matches!(
            self.detail,
            Detail::Stuck { .. } | Detail::Control(_) | Detail::Cleared { .. }
        );
        let start = if is_once && !self.change_id.is_empty() {
            String::new()
        } else {
            self.started_at.to_string()
        };
        // One claim of readiness can be hollow in several ways at once.
        let way = match &self.detail {
            Detail::HollowReady {
                resource,
                relation,
                after,
            } => {
                let relation = match relation {
                    Relation::Owns => "owns",
                    Relation::DependsOn => "depends on",
                };
                format!(
                    "reports ready while {resource}, which it {relation}, has not been for {after} or more"
                )
            }
            _ => String::new(),
        };
        let Subject {
            source,
            namespace,
            name,
            kind,
            group,
        } = subject;
        let (finding, change) = (finding_kind.word(), &self.change_id);
        let parts = format!(
            "{finding}\0{source}\0{namespace}\0{name}\0{kind}\0{group}\0{change}\0{start}\0{way}"
        );
        format!("fnd-{}", Hash::of(&[parts.as_bytes()]).prefix::<10>())
    }
}
