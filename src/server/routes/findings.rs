//! The feed of findings, for a SIEM.

use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};

use crate::notify::Notice;
use crate::record::Resource;
use crate::server::auth::Reader;
use crate::server::problem::Problem;
use crate::server::query::Params;
use crate::server::service::Shared;

const PAGE_NOTICES: u64 = 1000;

/// Follow the findings
///
/// Needs the role `read`. A line each time that a finding is new, ends or is cleared, in the order in which that was
/// noticed, so evidence that comes late is not missed. The header `Link` always names the next page. An empty one means
/// that there is nothing more for now.
#[utoipa::path(get, path = "/v1/findings", tag = "read",
    params(("after" = Option<u64>, Query, description = "The `cursor` of the last line that was read")),
    responses((status = 200, description = "JSON Lines", content_type = "application/x-ndjson")))]
pub async fn get_findings(
    State(service): State<Shared>,
    Reader(caller): Reader,
    params: Params,
) -> Result<Response, Problem> {
    params.allow(&["after"])?;
    let mut after = params.number("after")?.unwrap_or(0);
    let page = service.read(async move |service| {
        let mut snapshot = service.monitor.snapshot().await?;
        let mut lines = String::new();
        while lines.is_empty() {
            let rows = snapshot.notices_after(after, PAGE_NOTICES).await?;
            let Some(last) = rows.last() else { break };
            after = last.number;
            for row in &rows {
                let notice = Notice::read(row)?;
                let place = Resource {
                    source: notice.subject.source.clone(),
                    namespace: notice.subject.namespace.clone(),
                    ..Resource::default()
                };
                if notice.finding.is_some() && caller.require_scope(&place).is_ok() {
                    lines += &format!("{}\n", notice.data(&service.site));
                }
            }
        }
        Ok((lines, after))
    });
    let (lines, after) = page.await?;
    let link = format!("</v1/findings?after={after}>; rel=\"next\"");
    Ok((
        [
            (header::CONTENT_TYPE, "application/x-ndjson"),
            (header::LINK, &link),
        ],
        lines,
    )
        .into_response())
}
