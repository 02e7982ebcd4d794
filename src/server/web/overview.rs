//! The first page: what is not as requested, open findings, the sources, and the last verification.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use askama::Template;
use axum::extract::State as With;

use super::findings::is_open;
use super::form::{Form, Layout};
use super::list::{self, Cells, PAGE_ROWS, Paging, Visit, newest_rows};
use super::login::Visitor;
use super::page::{ErrorPage, Page};
use super::view::View;
use crate::history::{History, Outcome, Presence, State, Subject};
use crate::record::Time;
use crate::report::Tabulator;
use crate::report::findings::Findings;
use crate::server::query::Params;
use crate::server::service::LastVerification;
use crate::server::service::Shared;
use crate::text::counted;
use crate::verdicts::{Consumer, Needs, Query, judge, last_heard};

const MAX_FINDINGS: usize = 10;

static FORM: Layout = Layout {
    path: "/",
    title: "Overview",
    fields: &["at", "tz", "source", "namespace"],
    more_fields: &[],
    own: &["page"],
    button: "Show",
};

#[derive(Template)]
#[template(path = "web/overview.html")]
struct Overview<'a> {
    view: View,
    form: &'a Form,
    resources: usize,
    unverified: usize,
    unmet: Vec<(Subject, State)>,
    paging: Paging,
    /// The newest of the open findings, how many there are, and how many of those have not ended.
    findings: Vec<Cells>,
    open_findings: usize,
    ongoing_findings: usize,
    sources: Vec<Source>,
    verification: Option<LastVerification>,
    is_damaged: bool,
    now: Time,
}

struct Source {
    name: String,
    heard: Option<Time>,
    resources: usize,
}

/// What is not as it should be, and how many resources each source has.
struct Standing {
    resources: BTreeMap<String, usize>,
    unmet: Vec<(Subject, State)>,
    findings: Findings,
}

impl Consumer for Standing {
    fn needs(&self) -> Needs {
        self.findings.needs()
    }

    fn take(&mut self, history: &History) -> crate::Result<()> {
        if let Some(state) = history.state.as_ref().filter(|_| !history.noise) {
            self.pass_over(
                history.subject.clone(),
                state.presence != Presence::Gone || !state.outcome.is_met(),
            );
            if !state.outcome.is_met() {
                self.unmet.push((
                    history.subject.clone(),
                    State {
                        change_id: history.unmet_change_id().into(),
                        ..state.clone()
                    },
                ));
            }
        }
        self.findings.take(history)
    }

    fn pass_over(&mut self, subject: Subject, exists: bool) {
        *self.resources.entry(subject.source).or_default() += usize::from(exists);
    }
}

impl Overview<'_> {
    fn longest_silent(&self) -> Option<Time> {
        self.sources.iter().filter_map(|source| source.heard).min()
    }

    fn open_findings_link(&self) -> String {
        let filters = self.form.pairs().filter(|it| it.0 != "page");
        super::page::address("/findings", filters.chain([("exception", "open")]))
    }

    /// The time since, in its largest unit alone.
    fn ago(&self, time: &Time) -> String {
        let seconds = (self.now - *time).as_seconds().max(0.0) as u64;
        let units = [(86400, "day"), (3600, "hour"), (60, "minute")];
        let (size, unit) = units
            .into_iter()
            .find(|(size, _)| seconds >= 2 * size)
            .unwrap_or((1, "second"));
        counted(seconds / size, unit)
            + if self.view.at.is_some() {
                " before"
            } else {
                " ago"
            }
    }
}

/// A caller limited to some namespaces learns only of the sources that hold them.
async fn sources(
    visit: &mut Visit,
    resources: &BTreeMap<String, usize>,
    now: Time,
) -> crate::Result<Vec<Source>> {
    let mut sources = Vec::new();
    for name in visit.snapshot.sources().await? {
        let resources = resources.get(&name).copied().unwrap_or(0);
        if visit.query.admits_source(&name) && (resources > 0 || visit.query.namespaces.is_empty())
        {
            sources.push(Source {
                heard: last_heard(&mut visit.snapshot, &name, now).await?,
                name,
                resources,
            });
        }
    }
    Ok(sources)
}

pub async fn show(
    With(service): With<Shared>,
    Visitor(caller): Visitor,
    params: Params,
) -> Result<Page, ErrorPage> {
    list::show(&service, caller, params, &FORM, async |service, visit| {
        let query = Query {
            from: None,
            to: None,
            ..visit.query.clone()
        };
        let standing = Standing {
            resources: BTreeMap::new(),
            unmet: Vec::new(),
            findings: Findings::new(&query),
        };
        let (
            Standing {
                resources,
                mut unmet,
                findings,
            },
            context,
        ) = judge(&mut visit.snapshot, &query, standing, |_, _| {}).await?;
        let gravity = |outcome| {
            [Outcome::Pending, Outcome::Failed, Outcome::Degraded]
                .iter()
                .position(|it| *it == outcome)
        };
        unmet.sort_by_cached_key(|(subject, state)| {
            (
                Reverse((gravity(state.outcome), state.since)),
                subject.clone(),
            )
        });
        let mut ongoing_findings = 0;
        let (findings, open_findings) =
            newest_rows(Box::new(findings).table(&context)?, MAX_FINDINGS, |it| {
                let is_open = is_open(it.get("exception"));
                ongoing_findings += usize::from(is_open && it.get("ended_at").is_empty());
                is_open
            })?;
        let now = query.at.unwrap_or_else(Time::now);
        let paging = Paging::new(&visit.form, PAGE_ROWS, unmet.len())?;
        let overview = Overview {
            sources: sources(visit, &resources, now).await?,
            view: visit.view,
            form: &visit.form,
            resources: resources.values().sum(),
            unverified: unmet
                .iter()
                .filter(|(_, it)| it.outcome == Outcome::Unverified)
                .count(),
            unmet: paging.of(unmet),
            paging,
            findings: findings.into(),
            open_findings,
            ongoing_findings,
            verification: *service.last_verification.borrow(),
            is_damaged: service.require_undamaged().is_err(),
            now,
        };
        Ok(Page::new(FORM.title, &overview))
    })
    .await
}
