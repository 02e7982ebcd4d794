//! The pages for signing in and out.

use std::sync::Arc;

use askama::Template;
use axum::Form;
use axum::extract::rejection::FormRejection;
use axum::extract::{FromRequestParts, State};
use axum::http::request::Parts;
use axum::http::{Extensions, HeaderMap, header};
use axum::response::{IntoResponse, Redirect, Response};
use serde::Deserialize;

use super::page::{ErrorPage, Page, address, is_here, sentence};
use crate::server::auth::{self, session};
use crate::server::caller::Caller;
use crate::server::problem::Problem;
use crate::server::query::Params;
use crate::server::service::{Service, Shared};

/// The page to come back to travels in a cookie.
const MAX_NEXT_BYTES: usize = 2000;

/// A caller with the role `read`; anyone else is sent to sign in. The page has yet to keep to the scope.
pub struct Visitor(pub Arc<Caller>);

impl FromRequestParts<Shared> for Visitor {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, service: &Shared) -> Result<Visitor, Response> {
        match auth::page_reader(parts, service).await {
            Ok(Some(caller)) => Ok(Visitor(caller)),
            Ok(None) => {
                let wanted = parts.uri.path_and_query().map_or("/", |it| it.as_str());
                let next = (parts.method.is_safe() && wanted != "/").then_some(("next", wanted));
                Err(Redirect::to(&address("/login", next)).into_response())
            }
            Err(problem) => Err(ErrorPage::from(problem).into_response()),
        }
    }
}

#[derive(Template)]
#[template(path = "web/login.html")]
struct Login<'a> {
    next: &'a str,
    error: String,
    has_provider: bool,
}

#[derive(Deserialize)]
pub struct LoginForm {
    token: String,
    #[serde(default)]
    next: String,
}

fn page(service: &Service, next: &str, problem: Option<Problem>) -> Response {
    let error = problem
        .as_ref()
        .map_or(String::new(), |it| sentence(&it.detail));
    let mut page = Page::new(
        "Sign in",
        &Login {
            next,
            error,
            has_provider: service.provider.is_some(),
        },
    );
    page.status = problem.map_or(page.status, |it| it.status);
    page.into_response()
}

pub async fn show(State(service): State<Shared>, params: Params) -> Response {
    page(&service, params.get("next").unwrap_or_default(), None)
}

pub async fn sign_in(
    State(service): State<Shared>,
    headers: HeaderMap,
    extensions: Extensions,
    form: Result<Form<LoginForm>, FormRejection>,
) -> Result<Response, ErrorPage> {
    let Form(form) = form.map_err(|_| Problem::bad_request("the form has no field `token`"))?;
    Ok(
        match session::start_with_token(&service, &form.token, &headers, &extensions).await {
            Ok(cookie) => redirect(&form.next, cookie),
            Err(problem) => page(&service, &form.next, Some(problem)),
        },
    )
}

pub async fn go_to_provider(
    State(service): State<Shared>,
    headers: HeaderMap,
    params: Params,
) -> Response {
    let next = params
        .get("next")
        .filter(|it| it.len() <= MAX_NEXT_BYTES)
        .unwrap_or_default();
    match session::go_to_provider(&service, next, &headers).await {
        Ok((url, cookie)) => ([(header::SET_COOKIE, cookie)], Redirect::to(&url)).into_response(),
        Err(problem) => page(&service, next, Some(problem)),
    }
}

pub async fn back_from_provider(
    State(service): State<Shared>,
    headers: HeaderMap,
    extensions: Extensions,
    params: Params,
) -> Response {
    match session::back_from_provider(&service, &params, &headers, &extensions).await {
        Ok((next, cookie)) => redirect(&next, cookie),
        Err(problem) => page(&service, "", Some(problem)),
    }
}

pub async fn sign_out(
    State(service): State<Shared>,
    headers: HeaderMap,
) -> Result<Response, ErrorPage> {
    let cookie = session::end(&service, &headers)
        .await
        .map_err(|it| Problem {
            detail: format!("you are still signed in, as {}", it.detail),
            ..it
        })?;
    Ok(redirect("/login", cookie))
}

/// Sets the cookie and goes on to `next`, but never to another site.
fn redirect(next: &str, cookie: String) -> Response {
    let redirect = Redirect::to(if is_here(next) { next } else { "/" });
    ([(header::SET_COOKIE, cookie)], redirect).into_response()
}
