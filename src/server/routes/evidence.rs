//! Routes that give out the ledger itself: records, the checkpoint, keys and proofs.

use std::time::Duration;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::header;
use axum::response::{AppendHeaders, IntoResponse, Response};
use futures_util::TryStreamExt;
use serde::Serialize;
use utoipa::ToSchema;

use crate::record::Hash;
use crate::server::auth::Reader;
use crate::server::problem::Problem;
use crate::server::query::{Params, number};
use crate::server::service::Shared;
use crate::store::{HeaderFilter, Snapshot};

const DEFAULT_PAGE_RECORDS: u64 = 1000;
const MAX_PAGE_RECORDS: u64 = 10_000;
const MAX_PAGE_BYTES: usize = 16 << 20;
/// A reader that polls must not fill the table of kept checkpoints.
const KEEP_CHECKPOINT_EVERY: Duration = Duration::from_secs(60);

/// An RFC 6962 proof. Hashes are in hex.
#[derive(Serialize, ToSchema)]
pub struct Proof {
    /// Of an inclusion proof: the record.
    #[serde(skip_serializing_if = "Option::is_none")]
    seq: Option<u64>,
    /// Of an inclusion proof: the record's hash.
    #[serde(skip_serializing_if = "Option::is_none")]
    hash: Option<String>,
    /// Of a consistency proof: the earlier size.
    #[serde(skip_serializing_if = "Option::is_none")]
    old_size: Option<u64>,
    /// Of a consistency proof: the root at that size.
    #[serde(skip_serializing_if = "Option::is_none")]
    old_root: Option<String>,
    /// The nodes of the proof, lowest first.
    proof: Vec<String>,
    size: u64,
    root: String,
    /// The signed checkpoint of that size and root.
    checkpoint: String,
}

impl Proof {
    fn to(snapshot: &Snapshot, nodes: &[Hash]) -> Proof {
        Proof {
            seq: None,
            hash: None,
            old_size: None,
            old_root: None,
            proof: nodes.iter().map(Hash::to_string).collect(),
            size: snapshot.size(),
            root: snapshot.checkpoint.claim.root.to_string(),
            checkpoint: snapshot.checkpoint.to_string(),
        }
    }
}

/// Read records, exactly as hashed
///
/// Needs the role `read`. One record a line, in order. Where there may be more, the header `Link` names the next page.
#[utoipa::path(
    get, path = "/v1/records", tag = "read",
    params(
        ("after" = Option<u64>, Query, description = "Start after this seq"),
        ("limit" = Option<u64>, Query, minimum = 1, maximum = 10000, description = "1000 unless given"),
        ("type" = Option<String>, Query), ("source" = Option<String>, Query), ("namespace" = Option<String>, Query),
        ("kind" = Option<String>, Query), ("name" = Option<String>, Query),
    ),
    responses((status = 200, description = "JSON Lines", content_type = "application/x-ndjson"))
)]
pub async fn get_records(
    State(service): State<Shared>,
    Reader(caller): Reader,
    params: Params,
) -> Result<Response, Problem> {
    params.allow(&[
        "after",
        "limit",
        "type",
        "source",
        "namespace",
        "kind",
        "name",
    ])?;
    let after = params.number("after")?.unwrap_or(0);
    let limit = params.number("limit")?.unwrap_or(DEFAULT_PAGE_RECORDS);
    if !(1..=MAX_PAGE_RECORDS).contains(&limit) {
        return Err(Problem::bad_request(format!(
            "`limit` is from 1 to {MAX_PAGE_RECORDS}"
        )));
    }
    if let Some(source) = params.get("source") {
        caller.require_source(source).map_err(Problem::forbidden)?;
    }
    if let Some(namespace) = params.get("namespace") {
        caller
            .require_namespace(namespace)
            .map_err(Problem::forbidden)?;
    }
    let asked = |name| params.get(name).map(|value| vec![value.to_owned()]);
    let only = HeaderFilter {
        types: asked("type"),
        sources: asked("source").or_else(|| caller.source_limit().map(Vec::from)),
        namespaces: asked("namespace").or_else(|| caller.namespace_limit().map(Vec::from)),
        kinds: asked("kind"),
        names: asked("name"),
    };
    let page = service.read(async move |service| {
        let mut snapshot = service.monitor.snapshot().await?;
        let mut records = snapshot.page(after, limit, only);
        let mut lines = String::new();
        let mut count = 0;
        while let Some(record) = records.try_next().await? {
            lines.extend([&record.line(), "\n"]);
            count += 1;
            if count == limit || lines.len() >= MAX_PAGE_BYTES {
                return Ok((lines, Some(record.header.seq)));
            }
        }
        Ok((lines, None))
    });
    let (lines, last) = page.await?;
    let link = last.map(|last| {
        let mut pairs = params.0;
        pairs.retain(|(name, _)| name != "after");
        pairs.push(("after".into(), last.to_string()));
        let query = serde_urlencoded::to_string(pairs).unwrap_or_default();
        (header::LINK, format!("</v1/records?{query}>; rel=\"next\""))
    });
    let media_type = [(header::CONTENT_TYPE, "application/x-ndjson")];
    Ok((media_type, AppendHeaders(link), lines).into_response())
}

/// Get the signed checkpoint
///
/// Needs the role `read`. Keep it where the ledger's operators cannot reach it, for `askgot verify --checkpoint`.
#[utoipa::path(
    get, path = "/v1/checkpoint", tag = "read",
    responses((status = 200, description = "A C2SP checkpoint in a signed note", body = String))
)]
pub async fn get_checkpoint(
    State(service): State<Shared>,
    _: Reader,
    params: Params,
) -> Result<String, Problem> {
    params.allow(&[])?;
    give_checkpoint(&service).await
}

pub async fn give_checkpoint(service: &Shared) -> Result<String, Problem> {
    let given = service.read(async |service| {
        let checkpoint = service.monitor.snapshot().await?.checkpoint.clone();
        if service
            .throttle
            .allows("checkpoint", "", 10, KEEP_CHECKPOINT_EVERY)
            && let Err(why) = service.ledger.keep_checkpoint(&checkpoint).await
        {
            tracing::warn!(%why, "cannot keep a checkpoint that was given out");
        }
        Ok(checkpoint.to_string())
    });
    given.await
}

/// Get the verifier keys
///
/// Needs the role `read`. One key a line, oldest first: the first vouches for all, and the last is in force.
#[utoipa::path(get, path = "/v1/keys", tag = "read", responses((status = 200, description = "The keys", body = String)))]
pub async fn get_keys(
    State(service): State<Shared>,
    _: Reader,
    params: Params,
) -> Result<String, Problem> {
    params.allow(&[])?;
    let keys = service
        .read(async |service| Ok(service.monitor.snapshot().await?.verifier_keys().await?))
        .await?;
    Ok(keys.iter().map(|key| format!("{key}\n")).collect())
}

/// Prove that a record is in the newest checkpoint
///
/// Needs the role `read`.
#[utoipa::path(
    get, path = "/v1/proofs/inclusion/{seq}", tag = "read",
    params(("seq" = u64, Path, minimum = 1, example = 1)),
    responses((status = 200, description = "The proof", body = Proof))
)]
pub async fn get_inclusion(
    State(service): State<Shared>,
    _: Reader,
    Path(seq): Path<String>,
    params: Params,
) -> Result<Json<Proof>, Problem> {
    params.allow(&[])?;
    let seq = number("seq", &seq)?;
    let proof = service.read(async move |service| {
        let mut snapshot = service.monitor.snapshot().await?;
        let (hash, nodes) = snapshot.inclusion_proof(seq).await?;
        Ok(Proof {
            seq: Some(seq),
            hash: Some(hash.to_string()),
            ..Proof::to(&snapshot, &nodes)
        })
    });
    proof.await.map(Json)
}

/// Prove that the newest checkpoint extends an earlier one
///
/// Needs the role `read`.
#[utoipa::path(
    get, path = "/v1/proofs/consistency/{old_size}", tag = "read",
    params(("old_size" = u64, Path, minimum = 1, example = 1)),
    responses((status = 200, description = "The proof", body = Proof))
)]
pub async fn get_consistency(
    State(service): State<Shared>,
    _: Reader,
    Path(old_size): Path<String>,
    params: Params,
) -> Result<Json<Proof>, Problem> {
    params.allow(&[])?;
    let old_size = number("old_size", &old_size)?;
    let proof = service.read(async move |service| {
        let mut snapshot = service.monitor.snapshot().await?;
        let (root, nodes) = snapshot.consistency_proof(old_size).await?;
        Ok(Proof {
            old_size: Some(old_size),
            old_root: Some(root.to_string()),
            ..Proof::to(&snapshot, &nodes)
        })
    });
    proof.await.map(Json)
}
