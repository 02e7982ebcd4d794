//! Admits a pipeline by the token that its platform signed for it.

use std::sync::Arc;

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Header, Validation};
use serde_json::Value;

use crate::record::body::{Admits, Trust};
use crate::record::{Delivery, json};
use crate::server::caller::Caller;
use crate::server::problem::Problem;
use crate::server::service::Service;
use crate::server::tokens::{Grant, Tokens};
use crate::server::trust;
use crate::text::shortened;

const CLOCK_SKEW_SECONDS: u64 = 30;

pub fn is_signed_token(token: &str) -> bool {
    token.starts_with("ey") && token.split('.').count() == 3
}

fn refused(why: impl std::fmt::Display) -> Problem {
    Problem::unauthorized(format!("the signed token is refused: {why}"))
}

/// The rules that the claims fit, though nothing vouches for the claims yet. The rule that asks most comes first, and
/// of two such the newer.
fn fitting<'a>(tokens: &'a Tokens, claims: &Value) -> Result<Vec<(&'a Grant, &'a Trust)>, Problem> {
    let shown = |name: &str| shortened(&json::plain(&claims[name]), 200).into_owned();
    let mut rules = Vec::new();
    for (grant, admits) in tokens.rules() {
        if let Admits::Pipeline(trust) = admits
            && claims["iss"] == trust.issuer
        {
            rules.push((grant, trust));
        }
    }
    if rules.is_empty() {
        return Err(refused(format!(
            "no rule trusts its issuer, {}",
            shown("iss")
        )));
    }
    rules.retain(|(_, trust)| {
        claims["aud"] == trust.audience
            || json::items(&claims["aud"])
                .iter()
                .any(|it| *it == trust.audience)
    });
    if rules.is_empty() {
        return Err(refused(format!(
            "no rule for its issuer names its audience, {}",
            shown("aud")
        )));
    }
    rules.retain(|(_, trust)| trust::fits(trust, claims));
    if rules.is_empty() {
        return Err(refused(format!(
            "its claims fit no rule; its subject is {}",
            shown("sub")
        )));
    }
    rules.sort_by_key(|(grant, trust)| std::cmp::Reverse((trust.claims.len(), grant.seq)));
    Ok(rules)
}

pub async fn grant(service: &Service, token: &str) -> Result<Arc<Grant>, Problem> {
    let header = jsonwebtoken::decode_header(token)
        .ok()
        .filter(|it| it.alg.family() != AlgorithmFamily::Hmac);
    let header =
        header.ok_or_else(|| refused("its algorithm must be one of RSA, ECDSA or EdDSA"))?;
    let claims: Value = jsonwebtoken::dangerous::insecure_decode_claims(token)
        .map_err(|_| refused("its claims cannot be read"))?;
    let mut state = service.monitor.state();
    if fitting(&state.control.tokens, &claims).is_err() {
        state = service.monitor.refresh().await;
        super::require_database(&state)?;
    }
    let (grant, trust) = fitting(&state.control.tokens, &claims)?[0];
    verify(service, token, &header, trust).await?;
    let delivery = Delivery::Pipeline {
        rule: grant.name().into(),
        workload: Box::new(trust::workload(&claims)),
    };
    let caller = Caller {
        name: delivery.stamp(),
        credential: "pipeline",
        delivery,
        ..(*grant.caller).clone()
    };
    Ok(Arc::new(Grant {
        caller: Arc::new(caller),
        ..grant.clone()
    }))
}

async fn verify(
    service: &Service,
    token: &str,
    header: &Header,
    trust: &Trust,
) -> Result<(), Problem> {
    let keys = service.issuers.keys(trust, header.kid.as_deref()).await;
    let keys = keys.map_err(|why| {
        Problem::unavailable(format!(
            "cannot get the keys of the token's issuer, {}: {why}",
            trust.issuer
        ))
    })?;
    let mut validation = Validation::new(header.alg);
    validation.set_issuer(&[&trust.issuer]);
    validation.set_audience(&[&trust.audience]);
    validation.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
    (validation.leeway, validation.validate_nbf) = (CLOCK_SKEW_SECONDS, true);
    let mut why = "it is not signed by a key of its issuer".to_owned();
    // A key that names its algorithm serves no other.
    let suits = |key: &&jsonwebtoken::jwk::Jwk| {
        key.common
            .key_algorithm
            .is_none_or(|it| it.to_string().parse().ok() == Some(header.alg))
    };
    for key in keys.iter().filter(suits).flat_map(DecodingKey::from_jwk) {
        match jsonwebtoken::decode::<Value>(token, &key, &validation).map_err(|it| it.into_kind()) {
            Ok(_) => return Ok(()),
            Err(ErrorKind::ExpiredSignature) => why = "it has expired".into(),
            Err(ErrorKind::ImmatureSignature) => why = "it is not valid yet".into(),
            Err(ErrorKind::MissingRequiredClaim(name)) => {
                why = format!("it lacks the claim `{name}`")
            }
            Err(_) => {}
        }
    }
    Err(refused(why))
}
