//! The routes, and the OpenAPI document that is built with them.

mod evidence;
mod findings;
mod manage;
mod operations;
mod relay;
mod reports;
mod schemas;
mod unanswered;
mod webhooks;
mod write;

use axum::Router;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use tower_http::catch_panic::CatchPanicLayer;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Ref, ResponseBuilder};
use utoipa::{Modify, OpenApi};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub use self::evidence::give_checkpoint;
pub use self::write::record_remark;
use super::observe::observe;
use super::problem::{self, Problem};
use super::service::Shared;

#[derive(OpenApi)]
#[openapi(
    info(title = "Askgot", description = "Records what was asked of a system and what it got."),
    components(schemas(problem::Document)),
    security(("token" = []))
)]
struct Api;

/// Adds what holds for every route: bearer tokens, and problems for errors.
struct Common;

impl Modify for Common {
    fn modify(&self, api: &mut utoipa::openapi::OpenApi) {
        let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
        api.components
            .get_or_insert_default()
            .add_security_scheme("token", bearer);
        let content = Content::new(Some(Ref::from_schema_name("Problem")));
        let problem = ResponseBuilder::new()
            .description("A problem")
            .content(problem::MEDIA_TYPE, content)
            .build();
        let operations = api.paths.paths.values_mut().flat_map(|path| {
            [
                &mut path.get,
                &mut path.put,
                &mut path.post,
                &mut path.delete,
            ]
        });
        for operation in operations.flatten() {
            operation
                .responses
                .responses
                .insert("default".into(), problem.clone().into());
        }
    }
}

pub async fn wrong_method() -> Problem {
    Problem::new(
        StatusCode::METHOD_NOT_ALLOWED,
        "this address does not take this method; see the header `Allow`",
    )
}

/// `add_pages` gets the API's routes, and may add others.
pub fn router(
    service: &Shared,
    add_pages: impl FnOnce(Router<Shared>) -> Router<Shared>,
    webhook_secret: Option<&str>,
) -> Router {
    let (router, mut api) = OpenApiRouter::with_openapi(Api::openapi())
        .routes(routes!(write::put_spec))
        .routes(routes!(write::put_status))
        .routes(routes!(write::post_records, evidence::get_records))
        .merge(relay::routes())
        .merge(webhooks::routes(webhook_secret))
        .routes(routes!(reports::get_report))
        .routes(routes!(reports::post_pack))
        .routes(routes!(findings::get_findings))
        .routes(routes!(manage::post_token))
        .routes(routes!(manage::delete_token))
        .routes(routes!(manage::post_policy))
        .routes(routes!(evidence::get_checkpoint))
        .routes(routes!(evidence::get_keys))
        .routes(routes!(evidence::get_inclusion))
        .routes(routes!(evidence::get_consistency))
        .routes(routes!(operations::get_token))
        .routes(routes!(operations::get_health))
        .routes(routes!(operations::get_readiness))
        .routes(routes!(operations::get_metrics))
        .split_for_parts();
    Common.modify(&mut api);
    let document = (
        [(header::CONTENT_TYPE, "application/json")],
        api.to_pretty_json().unwrap_or_default(),
    );
    let on_panic = |_| {
        Problem::new(StatusCode::INTERNAL_SERVER_ERROR, "a fault in the service").into_response()
    };
    let router = router
        .route("/openapi.json", get(document))
        .fallback(async || Problem::not_found("no such route; /openapi.json lists them"))
        .method_not_allowed_fallback(wrong_method);
    add_pages(router)
        .layer(CatchPanicLayer::custom(on_panic))
        .layer(axum::middleware::from_fn_with_state(
            service.clone(),
            observe,
        ))
        .with_state(service.clone())
}
