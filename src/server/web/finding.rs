//! One finding: what it means, who did it, and what people have said of it.

use askama::Template;
use axum::extract::{Path, State};
use axum::response::Response;

use super::fields;
use super::form::{Form, Layout};
use super::login::Visitor;
use super::page::{ErrorPage, Page};
use super::remarks::{Remarks, Sent};
use super::view::View;
use crate::history::{Finding, History, Subject, ledger_wide_erasures, ledger_wide_findings};
use crate::report::Query;
use crate::report::coverage::gaps_for;
use crate::server::problem::Problem;
use crate::server::query::Params;
use crate::server::service::Shared;
use crate::store::Snapshot;
use crate::verdicts::{Consumer, Needs, judge};

/// For a page that has filters in its address and no form for them.
pub static NO_FORM: Layout = Layout {
    path: "/",
    title: "",
    fields: &[],
    more_fields: &[],
    own: &[],
    button: "",
};

#[derive(Template)]
#[template(path = "web/finding.html")]
struct Story<'a> {
    view: View,
    id: &'a str,
    subject: &'a Subject,
    finding: &'a Finding,
    on_behalf_of: String,
    remarks: &'a Remarks,
}

impl Story<'_> {
    fn exception(&self) -> String {
        self.finding
            .step()
            .map_or("open".into(), |it| it.to_string())
    }
}

struct Search<'a> {
    id: &'a str,
    found: Option<(Subject, Finding)>,
    on_behalf_of: String,
}

impl Consumer for Search<'_> {
    fn needs(&self) -> Needs {
        Needs {
            troubles: true,
            ..Needs::default()
        }
    }

    fn take(&mut self, history: &History) -> crate::Result<()> {
        if let Some(finding) = history
            .findings
            .iter()
            .filter(|it| it.ids(&history.subject).iter().any(|id| id == self.id))
            .min_by_key(|it| it.id(&history.subject) != self.id)
        {
            self.found = Some((history.subject.clone(), finding.clone()));
            let change = history
                .changes
                .iter()
                .filter(|it| it.answers_to(&finding.change_id));
            self.on_behalf_of = crate::text::joined(change.flat_map(|it| it.on_behalf_of()), ", ");
        }
        Ok(())
    }
}

/// Also gives the people behind its change.
async fn find(
    snapshot: &mut Snapshot,
    query: &Query,
    id: &str,
) -> Result<(Subject, Finding, String), Problem> {
    let (search, context) = judge(
        snapshot,
        query,
        Search {
            id,
            found: None,
            on_behalf_of: String::new(),
        },
        |_, _| {},
    )
    .await?;
    let mut others = gaps_for(query, &ledger_wide_findings(&context), |it| {
        context.holding.contains(it)
    });
    others.extend(ledger_wide_erasures(&context).map(|it| (Subject::default(), it)));
    let found = search.found.or_else(|| {
        others
            .into_iter()
            .find(|(subject, it)| it.id(subject) == id)
    });
    found.map(|(subject, finding)| (subject, finding, search.on_behalf_of)).ok_or_else(|| Problem::not_found("the ledger has no such finding, or none that you may see. Later evidence can show that a finding never held"))
}

pub async fn show(
    State(service): State<Shared>,
    Visitor(caller): Visitor,
    Path(id): Path<String>,
    params: Params,
    Sent(sent): Sent,
) -> Result<Response, ErrorPage> {
    let query = Form::new(params, &NO_FORM).query(&caller)?;
    let (view, id) = (View::of(&query), id.trim().to_ascii_lowercase());
    let answer = service.read(async move |service| {
        let (subject, finding, on_behalf_of) =
            find(&mut service.monitor.snapshot().await?, &query, &id).await?;
        let mut remarks = Remarks::new(&caller, &subject, &view);
        if let Some(sent) = sent
            && let Some(done) = remarks
                .record(
                    service,
                    &sent,
                    ("finding", &id),
                    &view.finding_by_id(&subject, &id),
                )
                .await
        {
            return Ok(done);
        }
        let story = Story {
            view,
            id: &id,
            subject: &subject,
            finding: &finding,
            on_behalf_of,
            remarks: &remarks,
        };
        Ok(remarks.page(Page::new(&finding.kind.about().title, &story), view))
    });
    Ok(answer.await?)
}
