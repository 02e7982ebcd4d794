//! A witness over HTTP. All that travels is signed and public, so it needs neither tokens nor TLS.

use std::time::Duration;

use axum::Router;
use axum::extract::{DefaultBodyLimit, State as With};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use tokio::net::TcpListener;
use tower_http::timeout::TimeoutLayer;

use super::Folder;
use super::state::{Refused, State};
use crate::Result;
use crate::chain::Cosigner;
use crate::error::Explain;
use crate::notify::{Message, Receiver};
use crate::record::{Span, Time};

const MAX_BODY_BYTES: usize = 16 << 10;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
const ALARMS_EVERY: Duration = Duration::from_millis(500);

/// Serves until the future is dropped. A `silence` of zero raises no alarm.
pub async fn serve(
    folder: Folder,
    listener: TcpListener,
    receivers: &[Receiver],
    silence: Span,
) -> Result<()> {
    let app = Router::new()
        .route("/add-checkpoint", post(add_checkpoint))
        .route("/add-key", post(add_key))
        .route("/healthz", get("ok\n"))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(TimeoutLayer::with_status_code(
            StatusCode::REQUEST_TIMEOUT,
            REQUEST_TIMEOUT,
        ))
        .with_state(folder.clone());
    tokio::select! {
        served = axum::serve(listener, app) => served.or_failed("cannot serve"),
        failed = tell_owner(&folder, receivers, silence) => failed,
    }
}

async fn tell_owner(folder: &Folder, receivers: &[Receiver], silence: Span) -> Result<()> {
    loop {
        if silence > Span::ZERO {
            folder.change(|state, _| state.notice_silence(silence, Time::now()))?;
        }
        for (place, alarm) in folder
            .read()?
            .alarms
            .iter()
            .enumerate()
            .filter(|(_, it)| !it.is_told)
        {
            tracing::error!(ledger = alarm.origin, alarm = %alarm.sort, "{}", alarm.detail);
            let (kind, title) = (
                format!("witness.{}", alarm.sort),
                format!("Witness's alarm {}: {}", place + 1, alarm.sort),
            );
            let message = Message::alarm(
                &kind,
                &title,
                &format!("{} ({})", alarm.detail, alarm.at.plain()),
                &alarm.origin,
                "",
            );
            futures_util::future::join_all(receivers.iter().map(|it| it.deliver(&message))).await;
            folder.change(|state, _| state.alarms[place].is_told = true)?;
        }
        tokio::time::sleep(ALARMS_EVERY).await;
    }
}

async fn add_checkpoint(With(folder): With<Folder>, body: String) -> Response {
    answer(folder, move |state, cosigner| {
        state.add_checkpoint(
            &body.parse().map_err(Refused::Malformed)?,
            cosigner,
            Time::now(),
        )
    })
    .await
}

async fn add_key(With(folder): With<Folder>, body: String) -> Response {
    answer(folder, move |state, _| {
        state
            .add_key(&body.parse().map_err(Refused::Malformed)?, Time::now())
            .map(|()| String::new())
    })
    .await
}

async fn answer(
    folder: Folder,
    work: impl FnOnce(&mut State, &Cosigner) -> Result<String, Refused> + Send + 'static,
) -> Response {
    let done = tokio::task::spawn_blocking(move || folder.change(work)).await;
    let (status, text) = match done.or_failed("a fault in the witness").flatten() {
        Ok(Ok(text)) => (StatusCode::OK, text),
        Ok(Err(Refused::OtherSize(size))) => {
            return (
                StatusCode::CONFLICT,
                [(header::CONTENT_TYPE, "text/x.tlog.size")],
                format!("{size}\n"),
            )
                .into_response();
        }
        Ok(Err(Refused::Malformed(why))) => (StatusCode::BAD_REQUEST, why),
        Ok(Err(Refused::UnknownLedger)) => (
            StatusCode::NOT_FOUND,
            "this witness does not follow that ledger".into(),
        ),
        Ok(Err(Refused::WrongKey)) => (
            StatusCode::FORBIDDEN,
            "it is not signed by the ledger's key in force".into(),
        ),
        Ok(Err(Refused::Inconsistent(why))) => (StatusCode::UNPROCESSABLE_ENTITY, why),
        Err(why) => {
            tracing::error!(%why, "cannot answer");
            (
                StatusCode::INTERNAL_SERVER_ERROR,
                "the witness cannot keep its state".into(),
            )
        }
    };
    (status, text).into_response()
}
