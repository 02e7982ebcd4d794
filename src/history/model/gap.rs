//! Why a request is not achieved: what is missing, what stands in the way, and which rule said so.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::Summary;
use crate::history::exact::{Word, word};
use crate::record::{Span, Time};

/// All that is missing between a request and what was got. Empty when nothing is.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Gap(pub Vec<Shortfall>);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Shortfall {
    /// A field is not as requested. The word says how it was observed: `bound`, `assigned`.
    Differs(Measure, #[serde(deserialize_with = "word")] Word),
    /// Copies requested, and those that are `word`. `updated` is set where fewer still are updated.
    Replicas {
        requested: i64,
        count: i64,
        #[serde(deserialize_with = "word")]
        word: Word,
        updated: Option<i64>,
    },
    /// A condition or flag, and its value.
    Condition(String, String),
    /// A field that tells of trouble, and its value.
    Field(String, String),
    /// A field's count, and the total that the status itself gives.
    Fraction(String, i64, i64),
    StagesLeft(Vec<String>),
    /// This stage put the change live, though others are left.
    LiveAnyway(String),
    /// This is running in place of what was asked.
    Drifted(String),
    /// Every stage passed, and the whole has this word.
    WholeFailed(String),
    /// The fields that a written rule read, with their values.
    RuleNotMet(Vec<(String, String)>),
    /// A part of a written rule could not be evaluated, and why.
    RuleError(#[serde(deserialize_with = "word")] Word, String),
    /// A field holds a word that is on no list.
    UnknownWord(String, String),
    /// The policy does not allow this state.
    UndefinedState(String),
    OlderCondition(String),
    OlderGenerationField(String),
    /// What only one source's rule can find, in that rule's words.
    OfKind(Cow<'static, str>),
    /// The field holds no amount that can be compared.
    UnreadableAmount(String, String),
    /// The rule found nothing against success, and nothing for it.
    NoSignOfSuccess,
    /// The status tells of a failure that came before the change.
    OldFailure,
    NoRule,
    NoListOfStages,
    NoStageReported,
    NoSpec,
    NoStatus,
    UnknownSpec,
    UnknownStatus,
    Erased,
    Stale(Staleness),
    /// The resource is idle, so the change has not been put to the test.
    Untried(Idleness),
    /// The resource is idle, and the summarised change had not taken effect before.
    NeverTookEffect(Idleness, Summary),
    /// The status is a success that was earned before the change.
    LeftOver,
    /// Two specs have one time, and the status does not tell them apart.
    Unordered,
    /// These fields were changed again before they took effect.
    Overwritten(Vec<String>),
    /// A deletion is not confirmed, and another resource has the name.
    NameTaken,
    GoneByUntrustedWord,
    GoneUnconfirmed,
    GoneUnasked,
    /// As for `Detail::FoundAltered`.
    FoundAltered(Vec<String>),
}

impl Gap {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl From<Shortfall> for Gap {
    fn from(shortfall: Shortfall) -> Gap {
        Gap(vec![shortfall])
    }
}

/// One field, as requested and as observed.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Measure {
    pub field: String,
    pub requested: String,
    pub observed: String,
}

impl Measure {
    /// The field that stands for the resource itself, and its value once the resource has gone.
    pub const EXISTENCE: &str = "existence";
    pub const GONE: &str = "gone";

    /// The field for the copies that are also of the new version.
    pub fn updated(field: &str) -> String {
        format!("updated {field}")
    }

    pub fn new(field: &str, requested: impl ToString, observed: impl ToString) -> Measure {
        Measure {
            field: field.into(),
            requested: requested.to_string(),
            observed: observed.to_string(),
        }
    }
}

/// The time of the last status, which is older than `fresh_for`.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Staleness {
    pub last: Time,
    pub fresh_for: Span,
}

/// How a resource is asked to do nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Idleness {
    Paused,
    Suspended,
    AtZero,
    Off,
}

/// What stands in a resource's way.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Obstacle {
    /// The platform's own words about the resource.
    pub words: String,
    pub owned: Vec<OwnedObstacle>,
    /// Set by `fold`, for `finish` to fill in `owned`: a fold knows no other resource.
    pub(in crate::history) period: Option<Box<Period>>,
}

/// The platform's words about an owned resource, which it also said of `others` more.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct OwnedObstacle {
    pub resource: String,
    pub others: usize,
    /// The names of all of them.
    pub names: Vec<String>,
    pub words: String,
}

/// A time within one lifetime of a resource. An empty `uid` stands for any lifetime.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(in crate::history) struct Period {
    pub uid: String,
    pub from: Time,
    pub until: Time,
}

impl Obstacle {
    pub fn new(words: &str) -> Obstacle {
        Obstacle {
            words: words.into(),
            ..Obstacle::default()
        }
    }

    /// These words, and whatever held up the resources that it owned in a period.
    pub(in crate::history) fn during(words: &str, uid: &str, from: Time, until: Time) -> Obstacle {
        let uid = uid.into();
        Obstacle {
            period: Some(Box::new(Period { uid, from, until })),
            ..Obstacle::new(words)
        }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty() && self.owned.is_empty()
    }
}

/// The rule that read a status, and the fields that decided.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Basis {
    pub rule: RuleName,
    pub fields: Vec<Cow<'static, str>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum RuleName {
    #[default]
    None,
    /// A source's rule for this kind.
    Kind(#[serde(deserialize_with = "word")] Word),
    /// The built-in file for this project.
    Operator(#[serde(deserialize_with = "word")] Word),
    PolicyLine(u64),
    Stages,
    Conditions,
    PhaseWord,
    Flag,
    ReplicaCounts,
    MirroredFields,
    Gone,
}
