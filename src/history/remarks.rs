//! Approvals and notes, which are ledger-wide and name what they are about.

use std::collections::{HashMap, HashSet};

use super::ticket_decisions::TicketDecisions;
use super::{
    Actor, ActorType, Change, Decision, Evidence, Finding, History, Note, Subject, record_id_prefix,
};
use crate::record::{Record, Time, body, types};

#[derive(Default)]
pub struct Remarks {
    pub decisions: Vec<Decision>,
    /// Indices into `decisions`.
    by_change: HashMap<String, Vec<usize>>,
    by_ticket: HashMap<String, TicketDecisions>,
    known: HashSet<u64>,
    /// The records that have lost author or body.
    pub erased: Vec<u64>,
    /// The times, in order, of the approvals whose bodies were erased, and whose subjects with them.
    pub erased_decisions: Vec<Time>,
    /// By the id of a change or of a finding. The key is empty for notes on neither.
    notes: HashMap<String, Vec<Note>>,
    /// The notes that name a ticket and no id.
    notes_by_ticket: HashMap<String, Vec<Note>>,
}

pub fn ticket_key(ticket: &str) -> String {
    ticket.trim().to_lowercase()
}

/// Oldest first. Within one instant a rejection has the last word.
pub(super) fn sort_decisions(decisions: &mut [Decision]) {
    decisions.sort_by_cached_key(|it| {
        (
            it.evidence.when,
            !it.approves,
            it.approver.name.clone(),
            it.evidence.seq,
        )
    });
}

impl Remarks {
    /// What every question looks up: notes on findings, whose ids are known only at the end, and erased remarks.
    pub const ALWAYS_NEEDED: &str = "always";

    /// The types among which `is_remark` chooses.
    pub const TYPES: [&str; 4] = [
        types::NOTE,
        types::APPROVAL,
        types::PULL_REQUEST,
        types::REVIEW,
    ];

    /// What a forge said counts as an erased approval once its body is gone: it may have spoken against a change.
    pub fn is_remark(record: &Record) -> bool {
        let is_of_forge = record.is(types::PULL_REQUEST) || record.is(types::REVIEW);
        record.is(types::NOTE) || record.is(types::APPROVAL) || is_of_forge && record.body.is_none()
    }

    /// What a note or an approval is looked up by.
    pub fn key_of(record: &Record) -> String {
        match record.read_body::<body::Remark>() {
            Some(it) if record.is_whole() && it.finding.is_empty() => {
                let names_change = record_id_prefix(&it.change).is_some() || it.ticket.is_empty();
                ticket_key(if names_change { &it.change } else { &it.ticket })
            }
            _ => Remarks::ALWAYS_NEEDED.into(),
        }
    }

    /// The keys of the remarks that may be about a change.
    pub fn keys_about(change: &Change) -> impl Iterator<Item = String> {
        let ticket = Some(ticket_key(&change.justification.ticket));
        change
            .ids()
            .cloned()
            .chain(ticket.filter(|it| !it.is_empty()))
    }

    pub fn has(&self, seq: u64) -> bool {
        self.known.contains(&seq)
    }

    /// False for a record that it has already.
    pub(super) fn add(&mut self, record: &Record, as_of: Option<Time>) -> bool {
        let (evidence, is_note) = (Evidence::of(record), record.is(types::NOTE));
        if !Remarks::is_remark(record) || !self.known.insert(evidence.seq) {
            return false;
        }
        if !record.is_whole() {
            self.erased.push(evidence.seq);
        }
        let actor = Actor::of(record, |_| ActorType::Unknown);
        match record.read_body() {
            _ if as_of.is_some_and(|at| evidence.when > at) => {}
            Some(remark) if is_note => self.add_note(remark, evidence, actor),
            Some(remark) => self.add_decision(remark, evidence, actor),
            None if is_note => {}
            None => {
                let place = self
                    .erased_decisions
                    .partition_point(|at| *at <= evidence.when);
                self.erased_decisions.insert(place, evidence.when);
            }
        }
        true
    }

    /// A note that names a finding says nothing of the other findings on its change.
    fn add_note(&mut self, remark: body::Remark, evidence: Evidence, author: Actor) {
        let (about, step) = if remark.finding.is_empty() {
            (remark.change, None)
        } else {
            (remark.finding, remark.step.or(Some(body::Step::Answered)))
        };
        let note = Note {
            evidence,
            author: author.name,
            text: remark.text,
            step,
            owner: remark.owner,
        };
        if about.is_empty() && !remark.ticket.is_empty() {
            let notes = self.notes_by_ticket.entry(ticket_key(&remark.ticket));
            notes.or_default().push(note.clone());
        }
        self.notes.entry(about).or_default().push(note);
    }

    /// A decision that names a change says nothing of the other changes under its ticket.
    fn add_decision(&mut self, remark: body::Remark, evidence: Evidence, approver: Actor) {
        let (index, approves) = (self.decisions.len(), remark.decision == "approved");
        // Ticket systems also call a ticket a change.
        let ticket = if remark.ticket.is_empty() {
            &remark.change
        } else {
            &remark.ticket
        };
        if record_id_prefix(&remark.change).is_some() {
            self.by_change
                .entry(remark.change.clone())
                .or_default()
                .push(index);
        } else if !ticket_key(ticket).is_empty() {
            let decisions = self.by_ticket.entry(ticket_key(ticket)).or_default();
            decisions.add(&approver.name, approves, evidence, index);
        }
        self.decisions.push(Decision {
            evidence,
            approver,
            approves,
            ticket: remark.ticket,
            change_id: remark.change,
            reason: remark.reason,
            day_only: remark.day_only,
            void: None,
            may_be_contributor: false,
        });
    }

    /// In the order of recording, each with the id of what it is about, if anything.
    pub fn all_notes(&self) -> Vec<(String, Note)> {
        let mut all = Vec::new();
        for (id, notes) in &self.notes {
            all.extend(notes.iter().map(|note| (id.clone(), note.clone())));
        }
        all.sort_by_key(|(_, note)| note.evidence.seq);
        all
    }

    pub fn is_standing(&self, ticket: &str) -> bool {
        self.by_ticket
            .get(&ticket_key(ticket))
            .is_some_and(TicketDecisions::is_standing)
    }

    /// The records of all the decisions on a ticket that have been added.
    pub fn on_ticket(&self, ticket: &str) -> impl Iterator<Item = u64> {
        let indices = self
            .by_ticket
            .get(&ticket_key(ticket))
            .into_iter()
            .flat_map(|it| &it.all);
        indices.map(|index| self.decisions[*index].evidence.seq)
    }

    /// Oldest first.
    pub fn decisions_on(&self, change: &Change) -> Vec<Decision> {
        if self.decisions.is_empty() {
            return Vec::new();
        }
        let by_id = change.ids().filter_map(|id| self.by_change.get(id));
        let ticket = self
            .by_ticket
            .get(&ticket_key(&change.justification.ticket));
        let by_ticket = ticket.map(|it| it.bearing_on(change.request.when, &self.decisions));
        let indices = by_id
            .flatten()
            .copied()
            .chain(by_ticket.into_iter().flatten());
        let mut found: Vec<Decision> = indices.map(|index| self.decisions[index].clone()).collect();
        sort_decisions(&mut found);
        found
    }

    /// The notes that name any of the ids, merged with `more`.
    fn notes_on<'a>(&self, ids: impl Iterator<Item = &'a String>, more: &[Note]) -> Vec<Note> {
        let named = ids.filter_map(|id| self.notes.get(id)).flatten();
        let mut notes: Vec<Note> = named.chain(more).cloned().collect();
        notes.sort_by(|a, b| (a.evidence.when, &a.text).cmp(&(b.evidence.when, &b.text)));
        notes
    }

    pub fn has_note_on(&self, id: &str) -> bool {
        self.notes.contains_key(id)
    }

    pub fn explain(&self, subject: &Subject, finding: &mut Finding, on_its_change: &[Note]) {
        finding.notes = self.notes_on(finding.ids(subject).iter(), on_its_change);
    }

    pub fn attach_notes(&self, histories: &mut [History]) {
        if self.notes.is_empty() {
            return;
        }
        for history in histories {
            let mut by_change: HashMap<&String, &[Note]> = HashMap::new();
            for change in history.changes.iter_mut().chain(&mut history.hidden) {
                let ticket = ticket_key(&change.justification.ticket);
                let on_its_ticket = self.notes_by_ticket.get(&ticket);
                change.notes = self.notes_on(change.ids(), on_its_ticket.map_or(&[], |it| it));
                by_change.insert(&change.id, &change.notes);
            }
            for finding in &mut history.findings {
                let on_its_change = by_change
                    .get(&finding.change_id)
                    .copied()
                    .unwrap_or_default();
                self.explain(&history.subject, finding, on_its_change);
            }
        }
    }
}
