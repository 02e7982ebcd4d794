//! Reports and packs, with the command line's filters and formats.

use axum::extract::{Path, State};
use axum::response::Response;
use clap::{ArgAction, Args, ValueEnum};
use utoipa::IntoParams;
use utoipa::openapi::path::{Parameter, ParameterBuilder, ParameterIn};
use utoipa::openapi::{ArrayBuilder, ObjectBuilder, RefOr, Required, Schema, Type};

use crate::report::{self, Filters, Format, Report};
use crate::server::auth::Reader;
use crate::server::packing;
use crate::server::problem::Problem;
use crate::server::query::{Params, report_query};
use crate::server::service::Shared;
use crate::server::spool::Spool;

/// Describes the parameters from the command line's own definitions, so that the two cannot part.
struct ReportParams;

impl IntoParams for ReportParams {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        let name = ParameterBuilder::new()
            .name("name")
            .parameter_in(ParameterIn::Path)
            .required(Required::True);
        let mut all = vec![
            name.schema(Some(of(Type::String).enum_values(Some(words::<Report>()))))
                .build(),
            query("format")
                .schema(Some(
                    of(Type::String)
                        .enum_values(Some(words::<Format>()))
                        .default(Some("json".into())),
                ))
                .build(),
        ];
        all.extend(filters());
        all
    }
}

struct PackParams;

impl IntoParams for PackParams {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        let kinds = [Type::Boolean, Type::Boolean, Type::Integer, Type::String];
        let options = packing::OPTIONS.into_iter().zip(kinds);
        options
            .map(|(name, kind)| query(name).schema(Some(of(kind))).build())
            .chain(filters())
            .collect()
    }
}

fn of(kind: Type) -> ObjectBuilder {
    ObjectBuilder::new().schema_type(kind)
}

fn query(name: &str) -> ParameterBuilder {
    ParameterBuilder::new()
        .name(name)
        .parameter_in(ParameterIn::Query)
        .required(Required::False)
}

fn filters() -> Vec<Parameter> {
    let mut all = Vec::new();
    for flag in Filters::augment_args(clap::Command::new("report")).get_arguments() {
        let name = flag.get_id().as_str();
        // Some flags, such as those that name a file, are for the command line alone.
        if Filters::from_pairs([(name.to_owned(), "true".to_owned())]).is_err() {
            continue;
        }
        let schema: RefOr<Schema> = match flag.get_action() {
            ArgAction::SetTrue => of(Type::Boolean).into(),
            ArgAction::Append => ArrayBuilder::new().items(of(Type::String)).into(),
            _ => of(Type::String).into(),
        };
        all.push(
            query(name)
                .description(flag.get_help().map(ToString::to_string))
                .schema(Some(schema))
                .build(),
        );
    }
    all
}

fn words<T: ValueEnum>() -> Vec<String> {
    T::value_variants()
        .iter()
        .filter_map(|it| Some(it.to_possible_value()?.get_name().to_owned()))
        .collect()
}

/// Get a report
///
/// Needs the role `read`. A token with limits sees only its own sources and namespaces.
#[utoipa::path(
    get, path = "/v1/reports/{name}", tag = "read", params(ReportParams),
    responses((status = 200, description = "The report, in the format asked for", content(("*/*"))))
)]
pub async fn get_report(
    State(service): State<Shared>,
    Reader(caller): Reader,
    Path(name): Path<String>,
    params: Params,
) -> Result<Response, Problem> {
    service.require_undamaged()?;
    let report: Report = name.parse().map_err(Problem::not_found)?;
    params.refuse_repeats(&["format"])?;
    let format: Format = params
        .get("format")
        .unwrap_or("json")
        .parse()
        .map_err(Problem::bad_request)?;
    let query = report_query(
        params.0.into_iter().filter(|(name, _)| name != "format"),
        &caller,
    )?;
    report.check_filters(&query)?;
    let spool = service.read(async move |service| {
        let mut snapshot = service.monitor.snapshot().await?;
        let table = report::build(&mut snapshot, report, &query, |_, _| {}).await?;
        Ok(Spool::of(async |out| report::render(table, format, out)).await?)
    });
    Ok(spool.await?.answer(format.media_type()))
}

/// Make an evidence pack
///
/// Needs the role `read`. The pack is recorded. A token with limits gets the tables alone.
#[utoipa::path(post, path = "/v1/packs", tag = "read", params(PackParams), responses((status = 200, description = "The pack", content_type = "application/zip")))]
pub async fn post_pack(
    State(service): State<Shared>,
    Reader(caller): Reader,
    params: Params,
) -> Result<Response, Problem> {
    let request = packing::request(&service, &params, &caller)?;
    Ok(packing::make(&service, &caller, request)
        .await?
        .answer("application/zip"))
}
