//! `report changes`: every request, oldest first.

use super::table::{Rows, columns, decimal, row, subject_cells, subject_key};
use super::{Layout, Query, Table, Tabulator};
use crate::Result;
use crate::external_sort::Row;
use crate::history::{Change, Context, History, Subject, Test, Trend};
use crate::text::joined;
use crate::verdicts::{Consumer, Needs};

pub static LAYOUT: Layout = Layout {
    name: "changes",
    title: "Changes",
    columns: columns! {
        change_id: Text = "Names this change for good.",
        SOURCE, KIND, NAMESPACE, NAME,
        action: Text = "create, update, replace or delete; baseline for what existed when first seen.",
        author: Text = "Who asked. Under impersonation, who signed in.",
        actor_type: Text = "person, service, control-plane or unknown.",
        attribution: Text = "How the author is known: authenticated, relayed, asserted, inferred \
            or unknown.",
        requested_at: Time = "When the source says that the request was accepted.",
        recorded_at: Time = "When Askgot recorded it.",
        summary: Text = "The most telling edits.",
        outcome: Word = "achieved, partial, superseded, failed, pending, unverified or applied, by \
            all the evidence.",
        achieved_at: Time = "When a trusted status first showed it achieved, wholly or in part.",
        seconds_to_achieve: Decimal = "From requested_at to achieved_at.",
        observed_by: Text = "Who reported the status that the outcome rests on.",
        gap: Text = "What is or was still missing.",
        obstacle: Text = "Why, in the platform's own words.",
        ticket: Text = "The ticket that the request named.",
        spec_seq: Integer = "The record of the request.",
        status_seq: Integer = "The record of the status that the outcome rests on.",
        outcome_at_period_end: Word = "The outcome by what had happened when the period ended.",
        trend: Text = "closing while the gap shrinks, else stuck.",
        rule: Text = "The rule that read the status.",
        rollback: Boolean = "Whether it returns to a spec that had been achieved before.",
        self_reported: Boolean = "Whether that status came from the change's own author.",
        reason: Text = "The reason that the request gave.",
        acting_as: Text = "The identity that the author assumed, or their session in a shared \
            role.",
        other_candidates: Text = "Others whose identical request, at the same moment, may have \
            made the change.",
        GROUP,
        uid: Text = "Tells apart resources that had the same name.",
        generation: Integer = "The generation that the request made.",
        diff: Text = "Every edit, as path: old → new. Values are cut at 1,000 characters; the \
            record has them whole.",
        RULE_FIELDS,
        policy_seq: Integer = "The record of the policy that it is judged by; empty in a \
            what-if.",
        commit: Text = "The commits that made it, or the one that the request named.",
        on_behalf_of: Text = "The people behind its commits, or whom a bot named as being behind it.",
        asserted: Text = "Where ticket, reason, commit and on_behalf_of come from. Only a pipeline's signed token vouches for them.",
        authorisation: Word = "The worst of the four tests: pass, unknown or fail. Empty if none \
            applies.",
        test_approved: Word = "Whether it has the approvals that the policy asks for.",
        test_independent: Word = "Whether they come from people other than its author.",
        test_in_time: Word = "Whether they came in time.",
        test_outside_freeze: Word = "Whether it was made outside every freeze.",
        approved_by: Text = "Those whose approval stands.",
        approval_seqs: Text = "The records of all decisions on it or on its ticket.",
        authorisation_detail: Text = "Why a test did not pass, or that it passed only by a date \
            that its source gave.",
        notes: Text = "The notes that name it or its ticket, each with its author.",
        WHAT_IF,
        test_tested: Word = "Whether each stage before the one that takes effect had passed by \
            then, for this version or commit.",
        stages: Text = "Each stage with its result, time, reporter, record and link.",
        took_effect_at: Time = "When it went live, even if it is not achieved because a test \
            failed or was skipped.",
        approved_at: Time = "When the last of the approvals that stand was given.",
        emergency: Boolean = "Whether its ticket makes it an emergency.",
        exempt: Boolean = "Whether the policy exempts its author from approvals and freezes.",
        pull_request: Text = "The address of each pull request that its commits came by.",
        release: Text = "The release that it is part of, as the report `releases` names it.",
        link: Text = "How its release, commit and pull request are known, or why they are not.",
        repository: Text = "The repository of the pipeline that made it, by its signed token.",
        run: Text = "That pipeline's run, job or pod, by its signed token.",
    },
    display: &[
        ("Requested", &["requested_at"]),
        ("Resource", &["resource"]),
        ("Author", &["author", "on_behalf_of"]),
        ("Change", &["summary", "change_id"]),
        ("Outcome", &["outcome"]),
        ("Seconds", &["seconds_to_achieve"]),
        ("Gap and obstacle", &["gap", "obstacle"]),
    ],
};

/// The layout once any change has a ticket or a test of its authorisation.
static WITH_AUTHORISATION: Layout = Layout {
    display: &[
        LAYOUT.display[0],
        LAYOUT.display[1],
        LAYOUT.display[2],
        LAYOUT.display[3],
        ("Ticket and authorisation", &["ticket", "authorisation"]),
        LAYOUT.display[4],
        LAYOUT.display[5],
        LAYOUT.display[6],
    ],
    ..LAYOUT
};

pub fn is_selected(change: &Change, query: &Query) -> bool {
    (query.all || !change.noise || !query.changes.is_empty())
        && query.in_period(change.request.at)
        && query.admits_change(change)
        && query.admits_any_author(change.author_names())
        && query.admits_outcome(change.outcome())
}

pub fn row(subject: &Subject, change: &Change, query: &Query) -> Row {
    let author = &change.author;
    let tests = &change.authorisation;
    let (status, reporter) = change.status.clone().unzip();
    let at_period_end = query
        .to
        .map_or(change.outcome(), |end| change.outcome_before(end));
    let acting_as = if author.acting_as.is_empty() {
        &author.session
    } else {
        &author.acting_as
    };
    let notes = change.notes.iter();
    row![
        &change.id,
        subject_cells(subject),
        change.action.word(),
        &author.name,
        author.actor_type.word(),
        author.attribution.word(),
        change.request.at,
        change.request.recorded_at,
        change.summary().to_string(),
        change.outcome().word(),
        change.achieved_at(),
        change.time_to_achieve().map(|it| decimal(it.as_seconds())),
        reporter,
        &change.gap,
        &change.obstacle,
        &change.justification.ticket,
        change.request.seq,
        status.map(|status| status.seq),
        at_period_end.word(),
        change.trend.map(Trend::word),
        &change.basis.rule,
        change.rollback,
        change.is_self_reported(),
        &change.justification.reason,
        acting_as,
        author.alternatives.join(", "),
        &subject.group,
        &change.uid,
        change.generation,
        change.diff(),
        change.basis.fields.join(", "),
        (change.policy_seq > 0).then_some(change.policy_seq),
        joined(change.commits(), " "),
        joined(change.on_behalf_of(), ", "),
        change.justification.origins(),
        tests.overall().map(Test::word),
        tests.approved.map(Test::word),
        tests.independent.map(Test::word),
        tests.in_time.map(Test::word),
        tests.outside_freeze.map(Test::word),
        tests.approved_by.join(", "),
        joined(tests.decisions.iter().map(|it| it.evidence.seq), " "),
        joined(tests.details.iter(), "; "),
        joined(notes.map(|it| format!("{}: {}", it.author, it.text)), "; "),
        query.is_what_if(),
        tests.tested.map(Test::word),
        joined(change.stages.iter(), "; "),
        change.took_effect_at(),
        tests.approved_at,
        tests.is_emergency,
        tests.is_exempt(),
        joined(change.link.pull_requests(), " "),
        change.link.release_id(),
        change.link.to_string(),
        author.workload.as_ref().map(|it| it.repository.clone()),
        author.workload.as_ref().map(|it| it.run.clone())
    ]
}

pub struct Changes(Query, Rows, &'static Layout);

impl Changes {
    pub fn new(query: &Query) -> Changes {
        Changes(query.clone(), Rows::default(), &LAYOUT)
    }
}

impl Consumer for Changes {
    fn needs(&self) -> Needs {
        Needs {
            requests: true,
            ..Needs::default()
        }
    }

    fn take(&mut self, history: &History) -> Result<()> {
        let Changes(query, rows, layout) = self;
        let subject = subject_key(&history.subject);
        for change in &history.changes {
            if !is_selected(change, query) {
                continue;
            }
            let key = format!("{}{subject}\0{:010}", change.request.at, change.place);
            rows.add(key, row(&history.subject, change, query))?;
            if !change.justification.ticket.is_empty() || change.authorisation.overall().is_some() {
                *layout = &WITH_AUTHORISATION;
            }
        }
        Ok(())
    }
}

impl Tabulator for Changes {
    fn table(self: Box<Self>, _: &Context) -> Result<Table> {
        let Changes(_, rows, layout) = *self;
        rows.table(layout)
    }
}
