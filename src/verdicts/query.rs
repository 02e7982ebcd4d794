//! What a question asks for, and what that admits.

use std::sync::Arc;

use chrono_tz::Tz;
use serde::{Deserialize, Serialize};

use crate::error::Explain;
use crate::history::{Change, Expired, FindingKind, Outcome, Subject, Test, ticket_key};
use crate::policy::{Policies, Policy};
use crate::record::body::{Expires, Expiry};
use crate::record::{Hash, Ranges, Record, Span, Time};
use crate::{Error, Result};

mod zone_by_name {
    use chrono_tz::Tz;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(zone: &Tz, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(zone.name())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Tz, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(serde::de::Error::custom)
    }
}

/// An empty list admits everything.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Query {
    pub from: Option<Time>,
    pub to: Option<Time>,
    pub at: Option<Time>,
    #[serde(with = "zone_by_name")]
    pub zone: Tz,
    pub sources: Vec<String>,
    pub namespaces: Vec<String>,
    pub kinds: Vec<String>,
    pub names: Vec<String>,
    pub authors: Vec<String>,
    pub outcomes: Vec<Outcome>,
    pub changes: Vec<String>,
    // Left out when empty, so that 0.1.0 can read the parameters of a pack that has none of them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tickets: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub authorisations: Vec<Test>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<FindingKind>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub releases: Vec<String>,
    /// Hashes, or their starts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commits: Vec<String>,
    /// An incident is told, and a sample is drawn, a release at a time.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub by_release: bool,
    /// The text of a what-if policy.
    pub policy: Option<String>,
    pub stuck_after: Option<Span>,
    pub all: bool,
    pub anonymous: bool,
    /// The question comes with a token that may not read everything.
    pub limited: bool,
    #[serde(skip)]
    pub purpose: Purpose,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Purpose {
    #[default]
    Report,
    /// The answer must follow from the records that a pack of this scope holds.
    Pack,
    /// The same, for a pack that has little from before its period.
    CompactPack,
    Trial(Arc<Trial>),
}

/// An expiry that has not been carried out.
#[derive(Debug, PartialEq)]
pub struct Trial {
    pub expiry: Expiry,
    pub records: Ranges,
}

impl Trial {
    pub(super) fn apply(&self, expired: &mut Expired) {
        if self.expiry.expires == Expires::Details {
            expired.tried_details = self.records.clone();
        } else {
            expired.tried_removed = self.records.clone();
            expired.periods.push((u64::MAX, self.expiry.clone()));
        }
    }
}

fn admits(wanted: &[String], value: &str) -> bool {
    wanted.is_empty() || wanted.iter().any(|it| it == value)
}

impl Query {
    /// Narrows the query to what a token may read, and says whether anything is left. An empty list sets no limit.
    pub fn limit_to(&mut self, sources: &[String], namespaces: &[String]) -> bool {
        self.limited |= !sources.is_empty() || !namespaces.is_empty();
        [
            (&mut self.sources, sources),
            (&mut self.namespaces, namespaces),
        ]
        .into_iter()
        .all(|(asked, allowed)| {
            if asked.is_empty() {
                asked.extend_from_slice(allowed);
            }
            asked.iter().all(|it| admits(allowed, it))
        })
    }

    /// Only an incident hides names. Any other report would show them to someone who believes them hidden.
    pub fn refuse_anonymous(&self) -> Result<()> {
        if self.anonymous {
            let why = "only the report `incident` can be anonymous; this would show names";
            return Err(Error::Input(why.into()));
        }
        Ok(())
    }

    /// The same question of every resource that its answer may rest on.
    pub(super) fn widest(&self) -> Query {
        let mut widest = Query {
            at: self.at,
            policy: self.policy.clone(),
            stuck_after: self.stuck_after,
            purpose: self.purpose.clone(),
            ..Query::default()
        };
        if matches!(self.purpose, Purpose::Pack | Purpose::CompactPack) {
            widest.sources.clone_from(&self.sources);
            widest.namespaces.clone_from(&self.namespaces);
        }
        widest
    }

    /// A compact pack's tables are made from its own records. Stored verdicts only help to choose those.
    pub fn may_use_stored(&self) -> bool {
        !self.is_what_if() && matches!(self.purpose, Purpose::Report | Purpose::CompactPack)
    }

    pub fn has_period(&self) -> bool {
        self.from.is_some() || self.to.is_some()
    }

    pub fn in_period(&self, time: Time) -> bool {
        self.overlaps(time, Some(time))
    }

    pub fn overlaps(&self, start: Time, end: Option<Time>) -> bool {
        self.to.is_none_or(|to| start < to)
            && self.from.zip(end).is_none_or(|(from, end)| end >= from)
    }

    pub fn admits_source(&self, source: &str) -> bool {
        admits(&self.sources, source)
    }

    /// Whether to tell when a source was heard. A token for some namespaces learns only of the sources that are named,
    /// and of those that hold a resource which the query admits.
    pub fn tells_of_source(&self, source: &str, holds_any: bool) -> bool {
        self.admits_source(source)
            && (holds_any || !self.sources.is_empty() || !self.sees_part_of_sources())
    }

    /// For such a query, a source's files, collectors and causes of blindness are withheld, as they may name other namespaces.
    pub fn sees_part_of_sources(&self) -> bool {
        self.limited && !self.namespaces.is_empty()
    }

    pub fn admits_namespace(&self, namespace: &str) -> bool {
        admits(&self.namespaces, namespace)
    }

    pub fn admits(&self, subject: &Subject) -> bool {
        // A kind that holds a comma arrives as several.
        let parts = subject.kind.split(',').map(str::trim);
        let of_kind = self.kinds.is_empty()
            || parts.eq(self.kinds.iter().map(String::as_str))
            || self
                .kinds
                .iter()
                .any(|kind| kind.eq_ignore_ascii_case(&subject.kind));
        of_kind
            && self.admits_source(&subject.source)
            && self.admits_namespace(&subject.namespace)
            && admits(&self.names, &subject.name)
    }

    pub fn admits_author(&self, name: &str) -> bool {
        self.authors.is_empty() || self.authors.iter().any(|it| it.eq_ignore_ascii_case(name))
    }

    pub fn admits_any_author(&self, mut names: impl Iterator<Item = impl AsRef<str>>) -> bool {
        names.any(|name| self.admits_author(name.as_ref()))
    }

    pub fn admits_finding(&self, kind: FindingKind) -> bool {
        self.findings.is_empty() || self.findings.contains(&kind)
    }

    /// Whether a filter chooses changes by their id, ticket, authorisation, release or commit.
    pub fn names_changes(&self) -> bool {
        !self.changes.is_empty()
            || !self.tickets.is_empty()
            || !self.authorisations.is_empty()
            || !self.releases.is_empty()
            || !self.commits.is_empty()
    }

    /// Whether any filter leaves out some changes of a resource, whatever their time.
    pub fn picks_changes(&self) -> bool {
        self.names_changes()
            || !self.findings.is_empty()
            || !self.authors.is_empty()
            || !self.outcomes.is_empty()
    }

    /// Whether the tables are less than the whole population of the period and scope.
    pub fn is_filtered(&self) -> bool {
        self.picks_changes() || !self.kinds.is_empty() || !self.names.is_empty()
    }

    pub fn admits_change(&self, change: &Change) -> bool {
        let (ticket, authorisation) =
            (&change.justification.ticket, change.authorisation.overall());
        (self.changes.is_empty() || self.changes.iter().any(|id| change.answers_to(id)))
            && admits(&self.releases, change.link.release_id())
            && (self.commits.is_empty() || self.commits.iter().any(|it| change.has_commit(it)))
            && self.admits_controls(ticket, authorisation, &change.findings)
    }

    pub fn admits_controls(
        &self,
        ticket: &str,
        authorisation: Option<Test>,
        findings: &[FindingKind],
    ) -> bool {
        let is_ticket = |it: &String| ticket_key(it) == ticket_key(ticket);
        (self.tickets.is_empty() || self.tickets.iter().any(is_ticket))
            && (self.authorisations.is_empty()
                || authorisation.is_some_and(|it| self.authorisations.contains(&it)))
            && (self.findings.is_empty() || findings.iter().any(|it| self.findings.contains(it)))
    }

    /// A test for the `change_id` of a moment of the resource that has these changes.
    pub fn change_id_test<'a>(&self, changes: &'a [Change]) -> impl Fn(&str) -> bool + use<'a> {
        let is_any = !self.names_changes() && self.findings.is_empty();
        let asked: Vec<&Change> = changes
            .iter()
            .filter(|change| !is_any && self.admits_change(change))
            .collect();
        move |id| is_any || asked.iter().any(|change| change.answers_to(id))
    }

    /// Whether the query leaves out no resource, and so admits what concerns none in particular.
    pub fn is_ledger_wide(&self) -> bool {
        let of_resources = [&self.sources, &self.namespaces, &self.kinds, &self.names];
        of_resources.iter().all(|only| only.is_empty())
            && !self.names_changes()
            && self.findings.is_empty()
    }

    pub fn admits_outcome(&self, outcome: Outcome) -> bool {
        self.outcomes.is_empty() || self.outcomes.contains(&outcome)
    }

    /// What controllers keep is shown on request, or when it is asked for by kind or name.
    pub fn shows_noise(&self) -> bool {
        self.all || !self.kinds.is_empty() || !self.names.is_empty()
    }

    /// The recorded policies, or the what-if that stands in their place.
    pub fn policies(&self, control_records: &[Record]) -> Result<Policies> {
        let policies = match &self.policy {
            Some(yaml) => Policies::only(Policy::parse(yaml).or_input("the what-if policy")?),
            None => Policies::from_records(control_records).map_err(Error::Failed)?,
        };
        Ok(self
            .stuck_after
            .into_iter()
            .fold(policies, Policies::with_stuck_after))
    }

    pub fn is_what_if(&self) -> bool {
        self.policy.is_some() || self.stuck_after.is_some()
    }

    /// What judges in place of the recorded policies; empty if nothing.
    pub fn what_if(&self) -> String {
        let digest = |text: &String| Hash::of(&[text.as_bytes()]).prefix::<8>();
        let policy = self
            .policy
            .as_ref()
            .map(|text| format!("a policy that is not on record ({})", digest(text)));
        let stuck_after = self
            .stuck_after
            .map(|span| format!("stuck_after is {span}, in place of the policy's"));
        policy
            .into_iter()
            .chain(stuck_after)
            .collect::<Vec<_>>()
            .join("; ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limited_token_cannot_widen_its_query() {
        let allowed = ["shop".to_owned()];
        let mut query = Query::default();
        assert!(query.limit_to(&[], &allowed) && query.namespaces == allowed);
        assert!(
            !Query {
                namespaces: vec!["bank".into()],
                ..Query::default()
            }
            .limit_to(&[], &allowed)
        );
    }
}
