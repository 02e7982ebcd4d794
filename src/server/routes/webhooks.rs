//! Deliveries from systems that prove themselves with a shared secret, on the routes that the sources declare.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::routing::post;
use utoipa::ToSchema;
use utoipa::openapi::path::{HttpMethod, OperationBuilder};
use utoipa::openapi::request_body::RequestBodyBuilder;
use utoipa::openapi::security::SecurityRequirement;
use utoipa::openapi::{Content, Object, Paths, Ref, ResponseBuilder};
use utoipa_axum::router::OpenApiRouter;

use super::relay::Tally;
use crate::record::Delivery;
use crate::server::body::Body;
use crate::server::problem::Problem;
use crate::server::service::{Service, Shared};
use crate::sources::{self, Found, Sender, Webhook};

/// The body is read before anyone is known to have sent it. A delivery about a pull request has some 30 KB.
const MAX_BYTES: usize = 4 << 20;

pub fn routes(secret: Option<&str>) -> OpenApiRouter<Shared> {
    let mut router = OpenApiRouter::default();
    for webhook in sources::ALL.iter().filter_map(|source| source.webhook()) {
        let secret: Option<Arc<str>> = secret.map(Arc::from);
        let handler = move |State(service), request| record(webhook, secret, service, request);
        router = router.routes((Vec::new(), openapi(webhook), post(handler)));
    }
    router
}

fn openapi(webhook: &Webhook) -> Paths {
    let body =
        RequestBodyBuilder::new().content("application/json", Content::new(Some(Object::new())));
    let tally = Content::new(Some(Ref::from_schema_name(Tally::name())));
    let operation = OperationBuilder::new()
        .tag("write")
        .operation_id(Some(webhook.operation_id))
        .summary(Some(webhook.summary))
        .description(Some(webhook.description))
        .security(SecurityRequirement::default())
        .request_body(Some(body.build()))
        .response(
            "200",
            ResponseBuilder::new()
                .description("Recorded")
                .content("application/json", tally),
        );
    let mut paths = Paths::new();
    paths.add_path_operation(webhook.path, vec![HttpMethod::Post], operation);
    paths
}

async fn record(
    webhook: &'static Webhook,
    secret: Option<Arc<str>>,
    service: Shared,
    request: Request,
) -> Result<Json<Tally>, Problem> {
    let secret = secret.ok_or_else(|| {
        Problem::not_found("this service takes no webhooks; start it with --webhook-secret-file")
    })?;
    let headers = request.headers().clone();
    let body = Body::read(request, MAX_BYTES, &service.body_budget).await?;
    let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.to_owned());
    (webhook.check)(&header, body.as_sent(), &secret)
        .map_err(|why| Problem::new(StatusCode::FORBIDDEN, why))?;
    if let Some(error) = &service.monitor.state().error {
        return Err(error.clone().into());
    }
    let read = move |service: &Service, text: &str| {
        let mut found = Found::default();
        (webhook.read)(text, &Sender::new(Delivery::Webhook), &mut found)
            .map_err(Problem::bad_request)?;
        let entries = found.seal(|draft| service.seal(draft));
        match found.unreadable.pop() {
            Some(why) => Err(Problem::bad_request(why)),
            None => Ok((entries, found)),
        }
    };
    let (read, _body) = service.parse(body, read).await?;
    let (entries, found) = read?;
    let (total, mut added) = (entries.len(), 0);
    if total > 0 {
        added = service
            .append(entries)
            .await?
            .iter()
            .filter(|it| it.added)
            .count();
    }
    Ok(Json(Tally::new(added, total, found)))
}
