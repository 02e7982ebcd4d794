//! Checks a pack: files, signature, chain, and then every derived file against the records.

use std::fmt::Display;

use std::path::Path;

use super::archive::Reader;
use super::bagit::{self, Checksums, MANIFEST, SIGNATURE, TAG_MANIFEST};
use super::check_result::{CheckResult, Recomputed, Signed};
use super::compare::compare;
use super::contents::derive_contents;
use super::description::{COMPACT_FORMAT, Description, PACK_FORMAT};
use super::links::Linked;
use super::records::{Loaded, load};
use super::{CAUTIONS, CHECKPOINT, DESCRIPTION, Progress, RECORDS, cautions};
use crate::chain::{Claims, Note, Outside, SignedCheckpoint, VerifierKey};
use crate::record::Hash;

use crate::{Error, Result};

/// `key` and `outside` come from outside the pack. Errors are those that say nothing against the pack.
pub async fn check(
    path: &Path,
    key: Option<VerifierKey>,
    outside: Outside,
    mut progress: impl Progress,
) -> Result<CheckResult> {
    match check_contents(path, key, outside, &mut progress).await {
        Err(Error::Damaged(why)) => Ok(CheckResult::Refused(why)),
        other => other,
    }
}

async fn check_contents(
    path: &Path,
    key: Option<VerifierKey>,
    outside: Outside,
    progress: &mut impl Progress,
) -> Result<CheckResult> {
    let mut pack = Reader::open(path)?;
    let files = pack.checksums(progress)?;
    let signed = check_bag(&mut pack, &files, key.as_ref())?;
    if signed.description.tables_only && !outside.is_empty() {
        return fail(
            "the pack holds no records, so nothing shows that it extends your checkpoint, a cosignature or a timestamp. Give only the key to check its signature",
        );
    } else if signed.description.tables_only {
        // Packs of 0.1.0 state no cautions.
        let mut cautions = cautions::of_query(&signed.description.parameters);
        if files.contains_key(CAUTIONS) {
            let stated = pack.text(CAUTIONS)?;
            cautions.retain(|it| !stated.contains(it));
            cautions.extend(stated.lines().map(String::from));
        }
        return Ok(CheckResult::TablesOnly(Box::new(signed), cautions));
    }
    let kept = signed
        .timestamps
        .iter()
        .map(|it| it.checkpoint.clone())
        .collect();
    let claims = Claims {
        kept,
        outside,
        cosigned: signed
            .description
            .read_cosigned()
            .map_err(wrong(DESCRIPTION))?,
        timestamps: signed.timestamps.clone(),
        trusted: Vec::from_iter(key),
        ..Claims::default()
    };
    let linked = Linked::read(&mut pack, &files, &signed.description.parameters)?;
    let Loaded {
        chain,
        tally,
        snapshot,
    } = load(
        pack.file(RECORDS)?,
        linked,
        &signed.description,
        &signed.checkpoint,
        claims,
        progress,
    )
    .await?;
    let Some(mut snapshot) = snapshot else {
        return Ok(CheckResult::Broken(Box::new(chain)));
    };
    if chain.key.as_ref() != Some(&signed.key)
        || snapshot.verifier_keys().await?.len() != signed.description.keys.len()
    {
        return fail(format!(
            "the keys in {DESCRIPTION} are not those that the records name"
        ));
    }
    let contents = derive_contents(&mut snapshot, &signed.description, &tally, progress).await?;
    Ok(CheckResult::Recomputed(Box::new(Recomputed {
        signed,
        chain,
        tally,
        last_recorded_at: snapshot.head.last_recorded_at,
        tables: contents.row_counts(),
        cautions: contents.cautions.clone(),
        differences: compare(&mut pack, &files, contents, progress)?,
    })))
}

fn fail<T>(why: impl Into<String>) -> Result<T> {
    Err(Error::Damaged(why.into()))
}

fn wrong<E: Display>(path: &str) -> impl Fn(E) -> Error {
    move |why| Error::Damaged(format!("{path} is wrong: {why}"))
}

/// Fails unless the files are exactly those that were signed, by a key that `trusted` leads to.
fn check_bag(
    pack: &mut Reader,
    files: &Checksums,
    trusted: Option<&VerifierKey>,
) -> Result<Signed> {
    let manifests = pack.text(TAG_MANIFEST)? + &pack.text(MANIFEST)?;
    let mut unlisted = files.clone();
    for (path, hash) in bagit::listed(&manifests) {
        match unlisted.remove(path) {
            None => return fail(format!("{path} is missing")),
            Some(file) if Some(file.hash) != hash => {
                return fail(format!("{path} was changed after it was listed"));
            }
            Some(_) => {}
        }
    }
    unlisted.remove(TAG_MANIFEST);
    unlisted.remove(SIGNATURE);
    if let Some(path) = unlisted.keys().next() {
        return fail(format!("{path} was added: no manifest lists it"));
    }

    let description = read_description(&pack.text(DESCRIPTION)?).map_err(wrong(DESCRIPTION))?;
    let keys = description.verifier_keys().map_err(wrong(DESCRIPTION))?;
    let key = keys.last().cloned().ok_or("it names no key");
    let key = key.map_err(wrong(DESCRIPTION))?;
    if trusted.is_some_and(|trusted| !keys.contains(trusted)) {
        return fail(
            "the pack was not signed by the key that was given, nor by a successor of it: it is of another ledger, \
             a forgery, or older than that key (`askgot key public --first` prints the key that fits all packs)",
        );
    }
    let signature: Note = pack.text(SIGNATURE)?.parse().map_err(wrong(SIGNATURE))?;
    signature.check(&key).map_err(wrong(SIGNATURE))?;
    if signature.text() != bagit::signed_text(key.name(), files[TAG_MANIFEST].hash)
        || signature.signature_count() != 1
    {
        return fail(format!(
            "{SIGNATURE} is not the signature of these manifests: files were changed and listed anew"
        ));
    }

    for (path, text) in bagit::tag_files(files, &description) {
        if files.get(path).map(|it| it.hash) != Some(Hash::of(&[text.as_bytes()])) {
            return fail(format!("{path} is not as the format requires"));
        }
    }
    if description.tables_only && files.contains_key(RECORDS) {
        return fail("the pack says that it holds no records, and it does");
    }
    let checkpoint: SignedCheckpoint = pack.text(CHECKPOINT)?.parse().map_err(wrong(CHECKPOINT))?;
    checkpoint.note.check(&key).map_err(wrong(CHECKPOINT))?;
    let timestamps = description.read_timestamps().map_err(wrong(DESCRIPTION))?;
    Ok(Signed {
        description,
        checkpoint,
        timestamps,
        key,
        key_from_outside: trusted.is_some(),
    })
}

fn read_description(text: &str) -> Result<Description, String> {
    let description: Description = serde_json::from_str(text).map_err(|why| why.to_string())?;
    if let Some(sample) = &description.sample {
        sample.check()?;
    }
    let is_compact = description.compact.is_some();
    if is_compact && (description.tables_only || description.parameters.from.is_none()) {
        return Err("a compact pack has records, and a period with a start".into());
    }
    if description.format
        != if is_compact {
            COMPACT_FORMAT
        } else {
            PACK_FORMAT
        }
    {
        return Err(format!(
            "it states pack format {}, which this release does not know",
            description.format
        ));
    }
    if description.versions.rules_version == 0 || description.versions.layout_version == 0 {
        return Err("it states a version that no release has had".into());
    }
    Ok(description)
}
