//! `askgot pack`.

use std::path::PathBuf;

use clap::Args;
use indicatif::ProgressBar;
use reqwest::Method;
use tempfile::NamedTempFile;

use super::Context;
use super::intake::remote::Remote;
use super::output::{Output, advance, copy_to, flushed, progress_bar, say};
use crate::atomic_file::folder_of;
use crate::chain::{SignedCheckpoint, Timestamp};
use crate::error::Explain;
use crate::ingest::client::Client;
use crate::pack::{self, Request, Sample};
use crate::record::{Draft, Time, types};
use crate::report::Filters;
use crate::text::counted;
use crate::timestamping::Authority;
use crate::{Error, Result};

pub const REMOTE_TIMESTAMPS: &str =
    "--tsa needs the ledger itself; a service gets its own timestamps with `serve --tsa`";

#[derive(Args)]
#[command(
    after_help = "Examples:\n  askgot pack -o q3.zip --from 2026-07-01 --to 2026-10-01\n  \
                        askgot pack -o shop.zip --namespace shop --sample 25 --seed 'chosen by the auditor'"
)]
#[command(mut_arg("anonymous", |it| it.hide(true)))]
pub struct Pack {
    /// The zip to write
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// Leave out the records, whose headers name every resource; the tables then cannot be recomputed
    #[arg(long)]
    tables_only: bool,
    /// Leave to an earlier pack the records from before --from that the tables do not rest on
    #[arg(long, requires = "from", conflicts_with = "tables_only")]
    compact: bool,
    /// Draw so many changes, and add a printable page for each
    #[arg(long, requires = "seed", value_name = "COUNT")]
    sample: Option<usize>,
    /// Decides the draw; let the auditor choose it
    #[arg(long, requires = "sample", value_name = "TEXT")]
    seed: Option<String>,
    /// First get an RFC 3161 timestamp from this authority
    #[arg(long, value_name = "URL")]
    tsa: Option<Authority>,
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    remote: Remote,
}

impl Pack {
    pub async fn run(self, context: &Context) -> Result<()> {
        let sample = self.sample.zip(self.seed.clone());
        let request = Request {
            query: self.filters.query(Time::now())?,
            tables_only: self.tables_only,
            is_compact: self.compact,
            sample: sample.map(|(size, seed)| Sample { size, seed }),
            author: context.delivery().as_author(),
            site: None,
        };
        let name = self.output.display();
        let ending = self.output.extension().unwrap_or_default();
        if !ending.eq_ignore_ascii_case("zip") {
            return Err(Error::Input(format!(
                "a pack is a zip, so its name must end in .zip, unlike {name}"
            )));
        }
        context.check_output(&self.output)?;
        if let Some(client) = self.remote.client_unless_local(context)? {
            return self.download(&client).await;
        }
        let staged = NamedTempFile::with_prefix_in("unfinished-pack-", folder_of(&self.output))
            .or_input(format!("cannot create {name}"))?;
        let recorder = context.recorder().await?;
        let keys = context.key_file()?.require()?;
        if let Some(tsa) = &self.tsa {
            request.check(&mut context.snapshot().await?).await?;
            timestamp(context, tsa).await?;
        }

        return_memory_at_once();
        let mut snapshot = if self.compact {
            context.snapshot_to_judge().await?
        } else {
            context.snapshot().await?
        };
        let bar = progress_bar("");
        let writing = format!("cannot write {name}");
        let mut out = Output::buffered(staged.as_file());
        let made = pack::make(&mut snapshot, &keys, &request, &mut out, by_stage(&bar)).await;
        let made = flushed(out, &writing, made)?;
        let public_keys = snapshot.verifier_keys().await?;
        let first_key = public_keys
            .first()
            .map_or(String::new(), |it| it.to_string());
        drop((snapshot, bar));
        staged.as_file().sync_all().or_failed(&writing)?;
        recorder.record(vec![made.record]).await?;
        recorder.ledger.keep_checkpoint(&made.checkpoint).await?;
        staged.persist(&self.output).or_failed(&writing)?;

        let records = counted(made.checkpoint.claim.size, "record");
        say(format!("Wrote {name}, from a checkpoint of {records}."))?;
        say(format!("Rows: {}.", made.row_counts))?;
        if !request.tables_only && request.query.sources.len() + request.query.namespaces.len() > 0
        {
            say(
                "It shows the names of resources outside its scope, but not their content. --tables-only would not.",
            )?;
            if !request.is_compact {
                say(
                    "It also shows other scopes' notes, approvals, people, freezes and erasure reasons. --compact would not.",
                )?;
            }
        }
        say(format!(
            "Give the auditor the key some other way. They check the pack with:\n  askgot verify {name} --key {first_key}"
        ))
    }

    async fn download(&self, client: &Client) -> Result<()> {
        if self.tsa.is_some() {
            return Err(Error::Input(REMOTE_TIMESTAMPS.into()));
        }
        let mut pairs = self.filters.to_pairs()?;
        pairs.extend([
            ("tables_only", self.tables_only.to_string()),
            ("compact", self.compact.to_string()),
        ]);
        pairs.extend(self.sample.map(|it| ("sample", it.to_string())));
        pairs.extend(self.seed.clone().map(|it| ("seed", it)));
        copy_to(
            Some(&self.output),
            client
                .download(Method::POST, &["v1", "packs"], &pairs)
                .await?,
        )?;
        let name = self.output.display();
        say(format!(
            "Wrote {name}, which {} made. Check it with a key that you got some other way:\n  askgot verify {name} --key KEY",
            client.address()
        ))
    }
}

/// Restarts the bar for each stage of the work.
pub fn by_stage(bar: &ProgressBar) -> impl FnMut(&'static str, u64, u64) + use<> {
    let mut advance = advance(bar);
    let bar = bar.clone();
    move |stage, done, total| {
        if bar.message() != stage {
            bar.reset();
            bar.set_message(stage);
        }
        advance(done, total);
    }
}

/// Gives the checkpoint that got the timestamp.
pub async fn timestamp(context: &Context, authority: &Authority) -> Result<SignedCheckpoint> {
    let recorder = context.recorder().await?;
    let checkpoint = context.snapshot().await?.checkpoint;
    let timestamp = authority.stamp(checkpoint).await?;
    let author = context.delivery().as_author();
    let draft = Draft::ledger_wide(types::TIMESTAMP, author, timestamp.body());
    recorder.record(vec![draft]).await?;
    let Timestamp {
        checkpoint, time, ..
    } = timestamp;
    recorder.ledger.keep_checkpoint(&checkpoint).await?;
    let size = checkpoint.claim.size;
    eprintln!("Recorded a timestamp of records 1 to {size}: {time}.");
    Ok(checkpoint)
}

/// Freed memory that the allocator keeps for a second is a third of a large pack's peak. This costs some speed.
pub fn return_memory_at_once() {
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
}
