//! One pull request: who worked on it, and which of its reviews count.

use std::collections::BTreeSet;

use crate::history::{Actor, ActorType, Contribution, Decision, Evidence, VoidDecision};
use crate::policy::Policy;
use crate::record::repository::{PullRequest, PullRole, Review, ReviewVerdict};
use crate::record::{Attribution, Record, Span};

/// A forge rebases all of a pull request's commits within this time, and dates its accounts of one review as closely.
pub(super) const ONE_GO: Span = Span::seconds(2);

/// One record about a pull request.
struct Account<T> {
    evidence: Evidence,
    actor: Actor,
    email: String,
    body: T,
}

#[derive(Default)]
pub(super) struct Pull {
    accounts: Vec<Account<PullRequest>>,
    reviews: Vec<Account<Review>>,
}

impl<T> Account<T> {
    fn of(record: &Record, body: T) -> Account<T> {
        Account {
            evidence: Evidence::of(record),
            actor: Actor::of(record, |_| ActorType::Unknown),
            email: record.read_author().unwrap_or_default().email,
            body,
        }
    }

    /// What the forge itself sent comes last.
    fn rank(&self) -> impl Ord + use<T> {
        (
            self.actor.attribution == Attribution::Relayed,
            self.evidence.when,
            self.evidence.id,
        )
    }

    /// Whether a commit's address is this person's: the forge says so, or the address starts with their login.
    fn owns(&self, address: &str) -> bool {
        let local = address.split('@').next().unwrap_or_default();
        let login = local.rsplit('+').next().unwrap_or_default();
        !address.is_empty()
            && (address.eq_ignore_ascii_case(&self.email)
                || login.eq_ignore_ascii_case(&self.actor.name))
    }
}

impl Pull {
    pub(super) fn add_account(&mut self, record: &Record, body: PullRequest) {
        self.accounts.push(Account::of(record, body));
    }

    pub(super) fn add_review(&mut self, record: &Record, body: Review) {
        self.reviews.push(Account::of(record, body));
    }

    pub(super) fn merged(&self) -> Option<&PullRequest> {
        let merged = self
            .accounts
            .iter()
            .filter(|it| !it.body.merge_commit.is_empty());
        merged.max_by_key(|it| it.rank()).map(|it| &it.body)
    }

    fn with_role(&self, role: PullRole) -> impl Iterator<Item = &Account<PullRequest>> {
        self.accounts.iter().filter(move |it| it.body.role == role)
    }

    /// The login that stands for a commit's address, or else the address.
    fn login_of(&self, address: &str) -> String {
        let workers = self
            .accounts
            .iter()
            .filter(|it| it.owns(address))
            .map(|it| &it.actor.name);
        let reviewers = self
            .reviews
            .iter()
            .filter(|it| it.owns(address))
            .map(|it| &it.actor.name);
        workers
            .chain(reviewers)
            .min()
            .map_or(address, |it| it)
            .to_owned()
    }

    fn why_void(&self, review: &Account<Review>, head: &str) -> Option<VoidDecision> {
        let seq = review.evidence.seq;
        let dismisses = |other: &Account<Review>| {
            let is_same = if other.body.id.is_empty() || review.body.id.is_empty() {
                let slack = if other.body.id == review.body.id {
                    Span::ZERO
                } else {
                    ONE_GO
                };
                let is_same_person =
                    other.actor.name == review.actor.name || !other.actor.is_known();
                is_same_person && review.evidence.when <= other.evidence.when + slack
            } else {
                other.body.id == review.body.id
            };
            other.body.verdict == ReviewVerdict::Dismissed && is_same
        };
        if self.reviews.iter().any(dismisses) {
            Some(VoidDecision::Dismissed { seq })
        } else if review.body.verdict != ReviewVerdict::Approved || review.body.commit == head {
            None
        } else if review.body.commit.is_empty() {
            Some(VoidDecision::OfUnknownCommit { seq })
        } else {
            Some(VoidDecision::Stale { seq })
        }
    }

    /// `head` is the commit that an approval must be of. `has_strangers`: some author has no login that is known.
    fn decisions(&self, policy: &Policy, head: &str, has_strangers: bool) -> Vec<Decision> {
        let has_address = |login: &str| {
            self.reviews
                .iter()
                .any(|it| it.actor.name == login && !it.email.is_empty())
        };
        let has_erased = self
            .accounts
            .iter()
            .any(|it| it.actor.name == Actor::ERASED);
        let decision = |review: &Account<Review>| {
            let login = &review.actor.name;
            Decision {
                evidence: review.evidence,
                approver: review.actor.clone(),
                approves: review.body.verdict == ReviewVerdict::Approved,
                ticket: String::new(),
                change_id: String::new(),
                reason: review.body.url.clone(),
                day_only: false,
                void: self.why_void(review, head),
                may_be_contributor: has_erased
                    || has_strangers && !has_address(login) && !policy.lists(login),
            }
        };
        let is_lone = |it: &Account<Review>| {
            self.reviews.iter().all(|other| {
                other.actor.name != it.actor.name || other.body.verdict == ReviewVerdict::Dismissed
            })
        };
        let shown = self
            .reviews
            .iter()
            .filter(|it| it.body.verdict != ReviewVerdict::Dismissed || is_lone(it));
        shown.map(decision).collect()
    }

    /// Fills in what the pull request adds to a contribution whose people are still the commits' addresses.
    pub(super) fn complete(
        &self,
        policy: &Policy,
        head: &str,
        is_branch_known: bool,
        contribution: &mut Contribution,
    ) {
        let opened = self.with_role(PullRole::Opened).max_by_key(|it| it.rank());
        let opener = opened.map(|it| it.actor.name.clone());
        let logins: BTreeSet<&String> = self
            .accounts
            .iter()
            .filter(|it| it.actor.is_known())
            .map(|it| &it.actor.name)
            .collect();
        let mut contributors: BTreeSet<String> = contribution
            .contributors
            .iter()
            .map(|it| self.login_of(it))
            .collect();
        let is_stranger = |name: &&String| {
            policy.is_person(name) && !logins.iter().any(|it| policy.may_be_one_person(it, name))
        };
        let strangers = contributors.iter().filter(is_stranger).count();
        // Where none of the addresses is known to be the opener's, one is taken to be.
        let is_opener = |name: &String| {
            opener
                .as_ref()
                .is_some_and(|it| policy.may_be_one_person(it, name))
        };
        let spare = usize::from(!contributors.iter().any(is_opener));
        let has_strangers = strangers > spare && self.with_role(PullRole::Wrote).next().is_none();

        let makers = contribution.people.iter().map(|it| self.login_of(it));
        let others = makers.filter(|it| {
            !is_opener(it) && (strangers > spare || !is_stranger(&it) || opener.is_none())
        });
        contribution.people = opener
            .iter()
            .cloned()
            .chain(BTreeSet::from_iter(others))
            .collect();
        contribution.reviews = self.decisions(policy, head, has_strangers);
        if !is_branch_known || contributors.contains(Actor::ERASED) {
            contribution
                .reviews
                .iter_mut()
                .for_each(|it| it.may_be_contributor = true);
        }
        contributors.extend(logins.into_iter().cloned());
        contribution.contributors = Vec::from_iter(contributors);
        if let Some(newest) = self.accounts.iter().max_by_key(|it| it.rank()) {
            contribution.pull_request.clone_from(&newest.body.url);
            contribution.title.clone_from(&newest.body.title);
        }
    }
}
