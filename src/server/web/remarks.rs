//! The forms for a note, an approval, and a step in the life of a finding.

use std::sync::Arc;

use axum::extract::rejection::StringRejection;
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use serde_json::{Value, json};

use super::page::{Page, sentence};
use super::view::View;
use crate::history::Subject;
use crate::record::{Bytes, Resource};
use crate::server::caller::{Caller, Role};
use crate::server::problem::Problem;
use crate::server::query::Params;
use crate::server::routes::record_remark;
use crate::server::service::Service;

const MAX_TEXT_CHARS: usize = 10_000;
const NOTING: [Role; 4] = [Role::Approve, Role::Spec, Role::Status, Role::Comment];

/// The form, if the request posts one.
pub struct Sent(pub Option<Params>);

impl<S: Sync + Send> FromRequest<S> for Sent {
    type Rejection = StringRejection;

    async fn from_request(request: Request, state: &S) -> Result<Sent, StringRejection> {
        if request.method().is_safe() {
            return Ok(Sent(None));
        }
        let body = String::from_request(request, state).await?;
        Ok(Sent(Some(Params::of_form(&body))))
    }
}

/// What the visitor may add to a page, and what they last tried to.
pub struct Remarks {
    noter: Option<Arc<Caller>>,
    approver: Option<Arc<Caller>>,
    /// Makes a second click harmless.
    pub id: String,
    pub text: String,
    pub owner: String,
    pub error: String,
    status: StatusCode,
}

impl Remarks {
    /// Nothing is added to a view of the past, or to a what-if.
    pub fn new(caller: &Arc<Caller>, subject: &Subject, view: &View) -> Remarks {
        let resource = Resource {
            source: subject.source.clone(),
            namespace: subject.namespace.clone(),
            ..Resource::default()
        };
        let acting = |roles: &[Role]| {
            caller
                .acting_as(roles, &resource)
                .filter(|_| view.is_present())
        };
        Remarks {
            noter: acting(&NOTING),
            approver: acting(&[Role::Approve]),
            id: Bytes::<12>::random().to_string(),
            text: String::new(),
            owner: String::new(),
            error: String::new(),
            status: StatusCode::OK,
        }
    }

    pub fn may_note(&self) -> bool {
        self.noter.is_some()
    }

    pub fn may_approve(&self) -> bool {
        self.approver.is_some()
    }

    /// Records what was sent about a `change` or a `finding`, and leads back to the page. Otherwise it keeps what was
    /// typed, and the error, for the page to show.
    pub async fn record(
        &mut self,
        service: &Service,
        sent: &Params,
        about: (&str, &str),
        page: &str,
    ) -> Option<Response> {
        let field = |name| {
            sent.get(name)
                .unwrap_or_default()
                .trim()
                .replace("\r\n", "\n")
        };
        (self.text, self.owner) = (field("text"), field("owner"));
        let mut remark = match sent.get("decision") {
            Some(decision) => {
                json!({"type": "approval", "decision": decision, "reason": self.text})
            }
            None => {
                json!({"type": "note", "text": self.text, "step": sent.get("step"), "owner": self.owner})
            }
        };
        remark[about.0] = about.1.into();
        remark["id"] = json!(sent.get("id").map(|it| {
            format!(
                "{it} {}",
                service
                    .monitor
                    .state()
                    .keys
                    .digest()
                    .digest("form", &[&remark.to_string()])
            )
        }));
        let Err(problem) = self.send(service, remark).await else {
            return Some(Redirect::to(page).into_response());
        };
        (self.error, self.status) = (sentence(&problem.detail), problem.status);
        None
    }

    async fn send(&self, service: &Service, remark: Value) -> Result<(), Problem> {
        let (caller, role) = if remark["type"] == "approval" {
            (&self.approver, "approve")
        } else {
            (&self.noter, "comment")
        };
        let caller = caller.as_ref().ok_or_else(|| {
            Problem::forbidden(format!("that needs the role `{role}` for this resource"))
        })?;
        if self.text.chars().count() > MAX_TEXT_CHARS {
            return Err(Problem::bad_request(format!(
                "the text is longer than {MAX_TEXT_CHARS} characters"
            )));
        }
        if self.text.is_empty() && remark["decision"] != "approved" {
            return Err(Problem::bad_request("write a few words first"));
        }
        record_remark(service, caller, remark).await
    }

    pub fn page(&self, page: Page, view: View) -> Response {
        Page {
            status: self.status,
            view,
            ..page
        }
        .into_response()
    }
}
