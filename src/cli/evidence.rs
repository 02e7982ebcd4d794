//! Commands that give and check evidence: `checkpoint`, `pack`, `verify` and `verifier`.

use clap::{Subcommand, ValueEnum};

use super::intake::remote::Remote;
use super::output::say;
use super::pack::{Pack, REMOTE_TIMESTAMPS, timestamp};
use super::verify::Verify;
use super::{Context, Exit};
use crate::timestamping::Authority;
use crate::{Error, Result, pack};

#[derive(Subcommand)]
pub enum Command {
    /// Print the signed checkpoint, to be kept where the ledger's operators cannot reach it
    #[command(
        after_help = "Examples:\n  askgot checkpoint > 2026-09-30.checkpoint\n  \
                            askgot checkpoint --tsa https://tsa.example.com/tsr"
    )]
    Checkpoint {
        /// Get an RFC 3161 timestamp of it from this authority, and record that
        #[arg(long, value_name = "URL")]
        tsa: Option<Authority>,
        #[command(flatten)]
        remote: Remote,
    },
    /// Make an evidence pack, which an auditor can check offline
    Pack(Box<Pack>),
    /// Check that the ledger is whole and as signed, or that a pack's tables follow from its records
    Verify(Verify),
    /// Print a checker of packs for those who can install nothing
    #[command(
        after_help = "Examples:\n  askgot verifier page > verify.html\n  askgot verifier script > verify.py"
    )]
    Verifier { form: VerifierForm },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum VerifierForm {
    /// One HTML page, which works offline
    Page,
    /// A Python script that needs only the standard library
    Script,
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Command::Checkpoint { tsa, remote } => {
                match (remote.client_unless_local(context)?, tsa) {
                    (None, None) => checkpoint(context).await?,
                    (None, Some(tsa)) => say(timestamp(context, &tsa).await?)?,
                    (Some(client), None) => say(client.get(&["v1", "checkpoint"], &[]).await?)?,
                    (Some(_), Some(_)) => return Err(Error::Input(REMOTE_TIMESTAMPS.into())),
                }
            }
            Command::Pack(pack) => pack.run(context).await?,
            Command::Verify(verify) => return verify.run(context).await,
            Command::Verifier { form } => say(match form {
                VerifierForm::Page => pack::VERIFIER_PAGE,
                VerifierForm::Script => pack::VERIFIER_SCRIPT,
            })?,
        }
        Ok(Exit::Fine)
    }
}

async fn checkpoint(context: &Context) -> Result<()> {
    let ledger = context.ledger().await?;
    let checkpoint = context.snapshot().await?.checkpoint;
    if let Err(error) = ledger.keep_checkpoint(&checkpoint).await {
        eprintln!("The ledger could not keep a copy of this checkpoint: {error}");
    }
    say(checkpoint)
}
