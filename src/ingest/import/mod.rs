//! Imports one file: reads and seals it in parallel, and commits what it holds in batches.

mod consistency;
mod held_back;
mod pipeline;
mod spool;
mod summary;
mod target;

use std::io::Read;
use std::path::PathBuf;

use self::consistency::OneDateOrder;
use self::held_back::HeldBack;
use self::pipeline::Input;
pub use self::pipeline::Settings;
pub use self::summary::Summary;
pub use self::target::Target;
use self::target::{Batch, Deliverer};
use super::files;
use crate::record::Resource;
use crate::recorder::Recorder;
use crate::sources::Clue;
use crate::sources::{self, Sender, Source};
use crate::text::joined;
use crate::{Error, Result};

pub const ONLY_OTHER_LOGS: &str =
    "nothing in it was understood; it holds only the logs of other programs";
/// A file that starts with this many unreadable documents and nothing else is not read to its end.
const MAX_UNRECOGNISED: u64 = 100_000;

/// Why an import ended early.
enum Stop {
    /// For the faults that the summary holds. The text is a remark on them.
    Refused(&'static str),
    Interrupted(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Stop {
        Stop::Interrupted(error)
    }
}

/// Imports a file that is in memory, with nothing but its sender to go by.
pub async fn from_bytes(
    recorder: &Recorder,
    name: &str,
    bytes: &'static [u8],
    sender: Sender,
) -> Result<Summary> {
    let target = Target::Ledger(recorder.clone());
    import(name, bytes, &Settings::new(sender), &target).await
}

/// An error names the file, and says how much of it was recorded.
pub async fn import(
    name: &str,
    input: impl Read + Send + 'static,
    settings: &Settings,
    target: &Target,
) -> Result<Summary> {
    import_input(name, Input::File(Box::new(input)), settings, target).await
}

/// The source whose bundle the paths are, and how sure that is.
pub fn find_bundle(paths: &[PathBuf]) -> Option<(&'static dyn Source, Clue)> {
    sources::ALL
        .iter()
        .find_map(|it| Some((*it, it.finds_bundle(paths, files::open)?)))
}

pub async fn import_bundle(
    source: &'static dyn Source,
    paths: &[PathBuf],
    settings: &Settings,
    target: &Target,
) -> Result<Summary> {
    let (runtime, ledger) = (tokio::runtime::Handle::current(), target.clone());
    let recorded = move |record_type: &str| {
        runtime
            .block_on(ledger.records_of(record_type))
            .map_err(|it| it.to_string())
    };
    let name = joined(paths.iter().map(|it| it.display()), ", ");
    import_input(
        &name,
        Input::Bundle(source, paths.to_vec(), Box::new(recorded)),
        settings,
        target,
    )
    .await
}

async fn import_input(
    name: &str,
    input: Input,
    settings: &Settings,
    target: &Target,
) -> Result<Summary> {
    let sender = &settings.reader.sender;
    Resource::check_name("source", &sender.source).map_err(Error::Input)?;
    let mut summary = Summary::new(name, &sender.source);
    match read_and_deliver(input, settings, target, &mut summary).await {
        Ok(()) => Ok(summary),
        Err(Stop::Refused(remark)) => Err(summary.refusal(remark)),
        Err(Stop::Interrupted(error)) => Err(summary.interruption(error)),
    }
}

async fn read_and_deliver(
    input: Input,
    settings: &Settings,
    target: &Target,
    summary: &mut Summary,
) -> Result<(), Stop> {
    const UNCHECKED: &str = "The rest was not checked. ";
    let sealer = target.sealer().await?;
    let (mut chunks, file_end) =
        pipeline::start(input, settings.clone(), sealer.clone(), target.is_remote());
    let mut deliverer = Deliverer::new(target, &settings.reader.sender);
    let mut batch = Batch::default();
    let mut held_back = HeldBack::default();
    let mut date_order = OneDateOrder::default();
    // The first document that has a source decides the file's.
    let mut source: Option<&dyn Source> = None;
    while let Some(chunk) = chunks.recv().await {
        let mut to_hold_back = Vec::new();
        for document in chunk {
            if let Some(claimant) = document.source {
                let claimed = sources::claim(&mut source, claimant);
                if let Err(cause) =
                    claimed.and_then(|()| date_order.check(&document.found, document.line))
                {
                    summary.unreadable(document.line, &cause);
                    continue;
                }
                if let Err(cause) = settings.cluster.check(&document.found) {
                    return Err(Error::Input(format!("line {}: {cause}", document.line)).into());
                }
            }
            summary.has_understood |= !document.entries.is_empty();
            summary.count(document.line, &document.found);
            if source.is_some_and(Source::is_all_or_nothing) {
                to_hold_back.push(document);
            } else {
                batch.add(document);
            }
        }
        held_back.add(to_hold_back, target, summary).await?;
        let is_hopeless = match source {
            Some(source) => source.is_all_or_nothing() && summary.has_enough_faults(),
            None => summary.record.unreadable >= MAX_UNRECOGNISED,
        };
        if is_hopeless {
            return Err(Stop::Refused(UNCHECKED));
        }
        if batch.is_full() {
            let full = std::mem::take(&mut batch);
            deliverer.deliver(full, &mut summary.record).await?;
        }
    }
    let file_end = file_end
        .await
        .map_err(|_| Error::Failed("the reading stopped".into()))?
        .map_err(|error| Error::Input(error.to_string()))?;
    summary.chosen_encoding = file_end.chosen_encoding;
    if let Some(sha256) = file_end.sha256.filter(|_| !target.is_remote()) {
        let sha256 = sha256.to_string();
        summary.record.digest = Some(sealer.key().digest("file", &[&sha256]));
    }
    if summary.is_only_other_logs() {
        if settings.passes_over_other_logs {
            return Ok(());
        }
        return Err(Error::Input(ONLY_OTHER_LOGS.into()).into());
    }
    if let Some(source) = source
        && source.is_all_or_nothing()
        && let Some(line) = summary.first_other_log
    {
        let name = source.input_name();
        summary.unreadable(
            line,
            &format!("{name} and lines of other logs cannot share a file"),
        );
    }
    if source.is_none_or(Source::is_all_or_nothing) {
        held_back.check_ids(summary)?;
        if summary.record.unreadable > 0 {
            return Err(Stop::Refused(""));
        }
    }
    deliverer.deliver(batch, &mut summary.record).await?;
    held_back
        .deliver(&mut deliverer, &mut summary.record)
        .await?;
    Ok(deliverer.finish(summary, source).await?)
}
