//! Whether the approvals come from known people other than the change's author.

use super::Tester;
use crate::history::{ActorType, ControlNote, Decision, FindingKind, Test};

impl Tester<'_> {
    /// Gives the approvals that count: other people's, if there are enough of those.
    pub(super) fn test_independence<'d>(
        &mut self,
        approving: &[&'d Decision],
    ) -> Vec<&'d Decision> {
        let (author, policy) = (&self.change.author, self.settings.policy);
        let identities = [
            &author.name,
            &author.acting_as,
            &author.session,
            &self.change.justification.on_behalf_of,
        ];
        let authors: Vec<&String> = identities
            .into_iter()
            .chain(&author.alternatives)
            .chain(author.starter())
            .chain(self.contribution.iter().flat_map(|it| &it.contributors))
            .filter(|it| !it.is_empty())
            .collect();

        let (mut own, mut others): (Vec<&Decision>, Vec<&Decision>) = (Vec::new(), Vec::new());
        let mut doubtful = Vec::new();
        for &decision in approving {
            let approver = &decision.approver.name;
            let mut counted = others
                .iter()
                .map(|it| &it.approver.name)
                .chain(authors.iter().copied());
            if authors
                .iter()
                .any(|it| policy.person(it) == policy.person(approver))
            {
                own.push(decision);
            } else if !policy.is_person(approver)
                || decision.may_be_contributor
                || counted.any(|it| policy.may_be_one_person(it, approver))
            {
                doubtful.push(decision.evidence.seq);
            } else {
                others.push(decision);
            }
        }
        let are_enough = others.len() >= self.needed();
        let independent = if !author.is_known() {
            self.note(Test::Unknown, ControlNote::AuthorUnknown)
        } else if are_enough && self.has_known_person() {
            Test::Pass
        } else if are_enough {
            self.note(Test::Unknown, ControlNote::NobodyBehindAuthor)
        } else if others.len() + doubtful.len() >= self.needed() {
            self.note(Test::Unknown, ControlNote::ApproverNotDistinct(doubtful))
        } else if !author.alternatives.is_empty() {
            self.note(Test::Unknown, ControlNote::ApproverMayBeAuthor)
        } else {
            let note = ControlNote::SelfApproved(own.iter().map(|it| it.evidence.seq).collect());
            self.raise(Test::Fail, FindingKind::SelfApproved, note)
        };
        self.result.independent = Some(independent);
        if are_enough {
            others
        } else {
            approving.to_vec()
        }
    }

    /// Whether the change names one person as being behind it.
    pub(super) fn has_known_person(&self) -> bool {
        let (author, policy) = (&self.change.author, self.settings.policy);
        let is_service = matches!(
            author.actor_type,
            ActorType::Service | ActorType::ControlPlane
        );
        // A name beside a session is that of a role, which several people share.
        let may_be_personal =
            !is_service && (author.session.is_empty() || author.name.contains('@'));
        let is_personal =
            policy.lists(&author.name) || may_be_personal && policy.is_person(&author.name);
        author.is_known()
            && (is_personal
                || policy.is_person(&author.session)
                || self
                    .change
                    .on_behalf_of()
                    .iter()
                    .any(|it| policy.is_person(it)))
    }
}
