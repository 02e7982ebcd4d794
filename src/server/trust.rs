//! Rules for pipelines: which may be recorded, which tokens fit one, and what a token says of its run. No I/O.

use std::sync::LazyLock;

use jsonwebtoken::jwk::Jwk;
use serde::Deserialize;
use serde_json::Value;

use crate::http;
use crate::record::body::Trust;
use crate::record::{Resource, Workload, json};

/// `reports/rules/issuers.yaml`, which explains each list.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Claims {
    owners: Vec<String>,
    subject_starts: Vec<String>,
    repository: Vec<String>,
    commit: Vec<String>,
    run: Vec<String>,
    actor: Vec<String>,
}

static CLAIMS: LazyLock<Claims> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("../../reports/rules/issuers.yaml"))
        .expect("issuers.yaml is valid")
});

pub fn check(trust: &Trust) -> Result<(), String> {
    if trust.audience.trim().is_empty() || trust.issuer.trim().is_empty() {
        return Err("a rule needs an issuer and an audience".into());
    }
    if let Some(keys) = &trust.keys {
        let has_private_part = |key: &Value| !key["d"].is_null() || !key["k"].is_null();
        let set = json::parse(keys).unwrap_or_default();
        if read_keys(&set).is_empty() || json::items(&set["keys"]).iter().any(has_private_part) {
            return Err("--keys-file must hold a JSON Web Key Set of public keys".into());
        }
    } else {
        key_source(trust.keys_url.as_ref().unwrap_or(&trust.issuer))?;
    }
    if let Some(ca) = &trust.ca {
        http::certificates(ca.as_bytes())
            .map_err(|why| format!("--issuer-ca-file has no certificates: {why}"))?;
        if ca.contains("PRIVATE KEY") {
            return Err(
                "--issuer-ca-file holds a private key, which would stay in the ledger for good"
                    .into(),
            );
        }
    }
    if let Some((name, _)) = trust
        .claims
        .iter()
        .find(|(_, it)| it.is_empty() || it.strip_suffix('*').unwrap_or(it).contains('*'))
    {
        return Err(format!(
            "the claim `{name}` needs a value, in which `*` may only be the last character"
        ));
    }
    if !trust
        .claims
        .iter()
        .any(|(name, pattern)| names_owner(name, pattern))
    {
        return Err(format!(
            "this rule would admit anyone who can get a token from {}. Add a --claim that names you, such as \
             repository=acme/shop, project_path=acme/* or sub=system:serviceaccount:ci:deployer",
            trust.issuer
        ));
    }
    Ok(())
}

/// Whoever could alter the keys on their way could sign any token.
pub fn key_source(url: &str) -> Result<reqwest::Url, String> {
    let url = http::url(url).filter(|it| http::is_private(it) && it.password().is_none());
    url.ok_or("an issuer's keys must come from an https:// address with no password in it".into())
}

fn names_owner(name: &str, pattern: &str) -> bool {
    if name != "sub" && !CLAIMS.owners.iter().any(|it| it == name) {
        return false;
    }
    let Some(mut start) = pattern.strip_suffix('*') else {
        return true;
    };
    if name == "sub" {
        start = CLAIMS
            .subject_starts
            .iter()
            .find_map(|it| start.strip_prefix(it))
            .unwrap_or_default();
    }
    // `acme*` would admit `acme-rival`.
    start.find(['/', ':']).is_some_and(|at| at > 0)
}

/// Keys of a sort that we do not know are left out.
pub fn read_keys(set: &Value) -> Vec<Jwk> {
    json::items(&set["keys"])
        .iter()
        .flat_map(Jwk::deserialize)
        .collect()
}

pub fn fits(trust: &Trust, claims: &Value) -> bool {
    trust.claims.iter().all(|(name, pattern)| {
        let value = claims.get(name).filter(|it| !it.is_null()).map(json::plain);
        value.is_some_and(|value| {
            pattern
                .strip_suffix('*')
                .map_or(value == *pattern, |start| value.starts_with(start))
        })
    })
}

pub fn workload(claims: &Value) -> Workload {
    let text = |value: &Value| Resource::tamed(&json::plain(value));
    let first = |pointers: &[String]| {
        pointers
            .iter()
            .find_map(|it| claims.pointer(it).filter(|it| !it.is_null()))
            .map(text)
            .unwrap_or_default()
    };
    Workload {
        issuer: text(&claims["iss"]),
        subject: text(&claims["sub"]),
        repository: first(&CLAIMS.repository),
        commit: first(&CLAIMS.commit),
        run: first(&CLAIMS.run),
        actor: first(&CLAIMS.actor),
    }
}

#[cfg(test)]
mod tests {
    use super::names_owner;

    #[test]
    fn only_a_claim_that_names_an_owner_narrows_a_public_issuer() {
        let narrows = |claim: &str| {
            claim
                .split_once('=')
                .is_some_and(|(name, it)| names_owner(name, it))
        };
        for claim in [
            "repository=acme/shop",
            "repository=acme/*",
            "repository=acme/web-*",
            "project_id=7",
            "sub=repo:acme/*",
            "sub=system:serviceaccount:ci:*",
            "sub=anything",
        ] {
            assert!(narrows(claim), "{claim}");
        }
        for claim in [
            "repository=*",
            "repository=acme*",
            "repository=/*",
            "repository_id=1*",
            "ref=refs/heads/main",
            "actor=kim",
            "sub=*",
            "sub=repo:*",
            "sub=repo:acme*",
            "sub=project_path:*",
            "sub=system:*",
            "sub=system:serviceaccount:*",
        ] {
            assert!(!narrows(claim), "{claim}");
        }
    }
}
