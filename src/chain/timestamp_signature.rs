//! Checks an authority's signature on a timestamp: CMS signed data (RFC 5652), by a certificate for time stamping.

use std::time::Duration;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, TrustAnchor, UnixTime};
use sha2::{Digest, Sha256, Sha384, Sha512};
use webpki::{ALL_VERIFICATION_ALGS, EndEntityCert, KeyUsage};
use yasna::Tag;
use yasna::models::TaggedDerValue;

use super::Timestamp;
use super::timestamp::{values, within};

// Object identifiers, in DER.
const TIME_STAMPING: &[u8] = &[0x2b, 6, 1, 5, 5, 7, 3, 8];
const MESSAGE_DIGEST: &[u8] = &[0x2a, 0x86, 0x48, 0x86, 0xf7, 0x0d, 1, 9, 4];

/// The root certificates of the authorities that the reader trusts.
#[derive(Clone)]
pub struct Roots(Vec<TrustAnchor<'static>>);

struct SignedData {
    content: Vec<u8>,
    certificates: Vec<CertificateDer<'static>>,
    /// In DER, as they were signed. They hold the content's digest.
    attributes: Vec<u8>,
    digest: Vec<u8>,
    signature: Vec<u8>,
}

fn der(value: &TaggedDerValue) -> Vec<u8> {
    yasna::construct_der(|to| to.write_tagged_der(value))
}

impl SignedData {
    fn read(response: &[u8]) -> Option<SignedData> {
        // TimeStampResp, timeStampToken, content, SignedData.
        let signed_data = within(response, &[0, 1, 1, 0])?;
        let fields = values(&signed_data)?;
        let first_optional = |fields: &[TaggedDerValue], from: usize| {
            fields
                .get(from..)?
                .iter()
                .find(|it| it.tag() == Tag::context(0))
                .cloned()
        };
        let certificates = values(first_optional(&fields, 3)?.value())?;
        let signer = values(&within(fields.last()?.value(), &[0])?)?;
        let attributes = first_optional(&signer, 3)?;
        let is_digest =
            |it: &TaggedDerValue| within(it.value(), &[0]).as_deref() == Some(MESSAGE_DIGEST);
        let digest = values(attributes.value())?.into_iter().find(is_digest)?;
        Some(SignedData {
            content: within(&signed_data, &[2, 1, 0])?,
            certificates: certificates.iter().map(|it| der(it).into()).collect(),
            attributes: der(&TaggedDerValue::from_tag_pc_and_bytes(
                yasna::tags::TAG_SET,
                yasna::PCBit::Constructed,
                attributes.value().to_vec(),
            )),
            digest: within(digest.value(), &[1, 0])?,
            signature: signer.get(5)?.value().to_vec(),
        })
    }

    fn digest_fits(&self) -> bool {
        let content = &self.content;
        [
            &Sha256::digest(content)[..],
            &Sha384::digest(content),
            &Sha512::digest(content),
        ]
        .contains(&&self.digest[..])
    }

    fn signer(&self) -> Option<EndEntityCert<'_>> {
        let mut certificates = self.certificates.iter().flat_map(EndEntityCert::try_from);
        certificates.find(|it| {
            ALL_VERIFICATION_ALGS.iter().any(|algorithm| {
                it.verify_signature(*algorithm, &self.attributes, &self.signature)
                    .is_ok()
            })
        })
    }
}

impl Roots {
    pub fn from_pem(pem: &str) -> Result<Roots, &'static str> {
        let read = |found: Result<CertificateDer, _>| {
            Some(
                webpki::anchor_from_trusted_cert(&found.ok()?)
                    .ok()?
                    .to_owned(),
            )
        };
        let roots: Option<Vec<_>> = CertificateDer::pem_slice_iter(pem.as_bytes())
            .map(read)
            .collect();
        roots
            .filter(|it| !it.is_empty())
            .map(Roots)
            .ok_or("it is not a list of certificates in PEM form")
    }

    /// The certificates must have been valid at the timestamp's time. Revocation is not checked.
    pub fn check(&self, timestamp: &Timestamp) -> Result<(), String> {
        let data = SignedData::read(&timestamp.response)
            .ok_or("it holds no signature with a certificate")?;
        let signer = data
            .signer()
            .filter(|_| data.digest_fits())
            .ok_or("its signature is wrong")?;
        let then = UnixTime::since_unix_epoch(Duration::from_secs(
            timestamp.time.utc().timestamp().try_into().unwrap_or(0),
        ));
        let usage = KeyUsage::required(TIME_STAMPING);
        match signer.verify_for_usage(
            ALL_VERIFICATION_ALGS,
            &self.0,
            &data.certificates,
            then,
            usage,
            None,
            None,
        ) {
            Ok(_) => Ok(()),
            Err(why) => Err(format!(
                "the root that you gave does not vouch for its signer as a time-stamping authority ({why})"
            )),
        }
    }
}
