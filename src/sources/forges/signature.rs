//! Whether a delivery comes from a forge that knows the secret.

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::record::Hash;

fn mac(key: &[u8], parts: &[&[u8]]) -> Hmac<Sha256> {
    let mut mac = Hmac::new_from_slice(key).expect("HMAC takes a key of any length");
    for part in parts {
        Mac::update(&mut mac, part);
    }
    mac
}

pub fn check(
    header: crate::sources::feed::Headers,
    body: &[u8],
    secret: &str,
) -> Result<(), String> {
    let key = secret.as_bytes();
    let is_right =
        if let Some(signature) = header("x-gitea-signature").or(header("x-hub-signature-256")) {
            let signature = Hash::from_hex(signature.trim_start_matches("sha256="));
            signature.is_some_and(|it| mac(key, &[body]).verify_slice(&it.0).is_ok())
        } else if let Some(token) = header("x-gitlab-token") {
            // Digests are compared, which takes the same time wherever two secrets differ.
            mac(key, &[key])
                .verify(&mac(key, &[token.as_bytes()]).finalize().into_bytes())
                .is_ok()
        } else if let Some(signatures) = header("webhook-signature") {
            let decoded = secret
                .strip_prefix("whsec_")
                .and_then(|it| BASE64_STANDARD.decode(it).ok());
            let [id, time] =
                ["webhook-id", "webhook-timestamp"].map(|it| header(it).unwrap_or_default());
            let signed = mac(
                decoded.as_deref().unwrap_or(key),
                &[format!("{id}.{time}.").as_bytes(), body],
            );
            let mut given = signatures
                .split(' ')
                .filter_map(|it| BASE64_STANDARD.decode(it.strip_prefix("v1,")?).ok());
            given.any(|it| signed.clone().verify_slice(&it).is_ok())
        } else {
            return Err("the delivery is not signed; give the webhook its secret".into());
        };
    if is_right {
        Ok(())
    } else {
        Err("the signature is not that of the secret which `serve` was given".into())
    }
}
