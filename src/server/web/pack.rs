//! The page on which a pack is looked at, and then made. It also hands out what checks one.

use askama::Template;
use axum::extract::State;

use super::form::{Form, Layout};
use super::login::Visitor;
use super::page::{ErrorPage, Page};
use super::view::View;
use crate::server::query::Params;
use crate::server::service::Shared;
use axum::response::{IntoResponse, Response};

use super::downloads::{attachment, file_name};
use super::list::{self, Visit};
use crate::pack::{self, Preview};
use crate::record::Time;
use crate::server::packing;
use crate::server::problem::Problem;
use crate::server::service::Service;

pub static FORM: Layout = Layout {
    path: "/pack",
    title: "Evidence pack",
    fields: &["from", "to", "source", "namespace", "sample", "seed"],
    more_fields: &[
        "tz",
        "kind",
        "name",
        "author",
        "outcome",
        "authorisation",
        "tables_only",
        "compact",
        "by_release",
        "all",
    ],
    own: &packing::OPTIONS,
    button: "Update the preview",
};

#[derive(Template)]
#[template(path = "web/pack.html")]
struct Pack<'a> {
    view: View,
    form: &'a Form,
    preview: Preview,
    file_name: String,
    /// The search that the visitor came with.
    search: Option<String>,
    /// The form was changed after its last preview.
    is_changed: bool,
    is_limited: bool,
    key: String,
}

async fn preview(
    service: &Service,
    visit: &mut Visit,
    search: Option<String>,
    is_changed: bool,
) -> Result<Page, Problem> {
    // `2h` would mean another time when the pack is made.
    for (name, time) in [
        ("from", visit.query.from),
        ("to", visit.query.to),
        ("at", visit.query.at),
    ] {
        if let Some(time) = time.filter(|_| visit.form.value(name).find('-') != Some(4)) {
            visit.form.set_time(
                name,
                Time::from_micros(time.micros() / 1_000_000 * 1_000_000),
                &visit.query,
            );
        }
    }
    let request = packing::request(service, &visit.form.params, &visit.caller)?;
    let page = Pack {
        preview: pack::preview(&mut visit.snapshot, &request).await?,
        key: visit
            .snapshot
            .verifier_keys()
            .await?
            .first()
            .map(ToString::to_string)
            .unwrap_or_default(),
        view: visit.view,
        form: &visit.form,
        file_name: file_name("pack", &request.query, false, "zip"),
        search,
        is_changed,
        is_limited: visit.caller.is_limited(),
    };
    Ok(Page::new(FORM.title, &page))
}

pub async fn show(
    State(service): State<Shared>,
    Visitor(caller): Visitor,
    mut params: Params,
) -> Result<Page, ErrorPage> {
    let search = params.take("q");
    params.take("previewed");
    list::show(&service, caller, params, &FORM, async |service, visit| {
        preview(service, visit, search, false).await
    })
    .await
}

/// Signs only what was previewed. A client that sends no form has seen no preview, and gets what its address asks for.
pub async fn make(
    State(service): State<Shared>,
    Visitor(caller): Visitor,
    mut params: Params,
    body: String,
) -> Result<Response, ErrorPage> {
    params.0.extend(Params::of_form(&body).0);
    if params.take("q").is_some() {
        return Err(Problem::bad_request(
            "a pack cannot hold a search; leave it out, or use filters",
        )
        .into());
    }
    let previewed = params.take("previewed");
    let form = Form::new(Params(params.0.clone()), &FORM);
    if previewed.is_some_and(|it| it != form.fingerprint()) {
        let page = list::show(&service, caller, params, &FORM, async |service, visit| {
            preview(service, visit, None, true).await
        });
        return Ok(page.await?.into_response());
    }
    let request = packing::request(&service, &form.params, &caller)?;
    let name = file_name("pack", &request.query, false, "zip");
    Ok(attachment(
        &name,
        packing::make(&service, &caller, request)
            .await?
            .answer("application/zip"),
    ))
}
