//! What judging gives: values, of which only `sentences` makes words.

mod change;
mod evidence;
mod finding;
mod finding_kinds;
mod gap;
mod link;
mod resource;
mod sentences;

pub use change::*;
pub use evidence::*;
pub use finding::*;
pub use gap::*;
pub use link::*;
pub use resource::*;
pub use sentences::short_revision;

/// Defines an enum, with the words that reports use for its variants.
macro_rules! worded {
    ($(#[$doc:meta])* $name:ident { $($variant:ident),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, strum::IntoStaticStr)]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        pub enum $name { $($variant),* }

        impl $name {
            #[allow(dead_code, reason = "only some of these enums are filters")]
            pub const ALL: &[$name] = &[$($name::$variant),*];

            pub fn word(self) -> &'static str {
                self.into()
            }
        }
    };
}

worded! {
    /// How a change, or the spec now in force, came out. Only the spec in force can be `Degraded`.
    Outcome { Achieved, Partial, Superseded, Failed, Pending, Unverified, Applied, Degraded }
}
worded! { Action { Create, Update, Delete, Baseline, Replace } }
worded! {
    /// The result of a test of authorisation, from best to worst.
    Test { Pass, Unknown, Fail }
}
worded! {
    /// Whether a request may go ahead, from best to worst.
    GateAnswer { Go, Wait, Stop }
}
worded! { Severity { Low, Medium, High } }
worded! { Trend { Closing, Stuck } }
worded! { Presence { Present, Deleting, Gone } }
worded! { ActorType { Person, Service, ControlPlane, Unknown } }
worded! {
    FindingKind {
        Stuck, Regressed, StaleStatus, IntentLowered, ForeignStatus, Denied, CoverageGap, ClockSkew,
        Erased, ConflictingStatus, HollowReady, UndefinedState, Unapproved, SelfApproved,
        LateApproval, FreezeBreach, Untested, TicketReused, Drift, Cleared, Rewritten,
    }
}

impl Action {
    /// Whether its edits have old values.
    pub fn edits_existing(self) -> bool {
        matches!(self, Action::Update | Action::Replace)
    }
}

impl Outcome {
    /// Whether things are as requested.
    pub fn is_met(self) -> bool {
        matches!(self, Outcome::Achieved | Outcome::Applied)
    }

    /// Whether a status showed the change in effect, wholly or in part.
    pub fn took_effect(self) -> bool {
        matches!(self, Outcome::Achieved | Outcome::Partial)
    }

    pub fn is_waiting(self) -> bool {
        matches!(self, Outcome::Pending | Outcome::Unverified)
    }

    /// Whether things are known not to be as requested.
    pub fn is_unmet(self) -> bool {
        matches!(self, Outcome::Pending | Outcome::Failed | Outcome::Degraded)
    }
}
