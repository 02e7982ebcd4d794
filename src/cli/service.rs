//! Commands for running the service: `serve`, `token`, `restore` and `copy`.

mod token;

use clap::Subcommand;

pub use self::token::unlimited_token;
use super::intake::remote::Remote;
use super::output::{advance, ended, progress_bar, say};
use super::{Context, Exit};
use crate::chain::{Outside, SignedCheckpoint};
use crate::store::{Appender, Location, Storage};
use crate::text::counted;
use crate::{Error, Result, server};

#[derive(Subcommand)]
pub enum Command {
    /// Run the HTTP service
    #[command(
        after_help = "Example:\n  askgot serve --listen 0.0.0.0:8420 --tls-cert tls.crt --tls-key tls.key"
    )]
    Serve {
        #[command(flatten)]
        options: Box<server::Options>,
        /// Make the ledger first, unless it is there
        #[arg(long)]
        init: bool,
    },
    /// Say who may use the service: make, list and revoke tokens, and rules for people and pipelines
    #[command(after_help = "Example:\n  askgot token create ci --role spec --expires 90d")]
    Token {
        #[command(subcommand)]
        command: Box<token::Command>,
        #[command(flatten)]
        remote: Remote,
    },
    /// Deal with a database that was restored from a backup
    #[command(
        subcommand,
        after_help = "Example:\n  askgot restore accept --reason 'disk lost, INC-204'"
    )]
    Restore(Restore),
    /// Copy the ledger into an empty database, on either engine, with every hash unchanged
    #[command(
        after_help = "Example:\n  askgot copy --db askgot.db postgres://askgot@db.example.com/askgot"
    )]
    Copy {
        /// A file path or a postgres:// URL
        target: String,
        /// Store the copy's authors and bodies compressed [default: as this ledger does]
        #[arg(long)]
        compress: bool,
        /// Store them as text
        #[arg(long, conflicts_with = "compress")]
        plain: bool,
    },
}

#[derive(Subcommand)]
pub enum Restore {
    /// Record that the restore lost what the checkpoint file shows, so that appending goes on
    #[command(after_help = "Example:\n  askgot restore accept --reason 'disk lost, INC-204'")]
    Accept {
        /// Why the database was restored; it stays in the ledger for good
        #[arg(long)]
        reason: String,
    },
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Command::Serve { options, init } => {
                if init {
                    context.init().await?;
                }
                // The service is of use also when nobody reads its output.
                let listening = |url: &str| drop(say(format!("Listening on {url}")));
                let ledger = context.ledger().await?;
                server::serve(ledger, context.key_file()?, *options, listening).await?;
            }
            Command::Token { command, remote } => {
                command
                    .run(context, remote.client_unless_local(context)?)
                    .await?
            }
            Command::Restore(Restore::Accept { reason }) => {
                accept_restore(context, &reason).await?
            }
            Command::Copy {
                target,
                compress,
                plain,
            } => {
                let storage = compress
                    .then_some(Storage::Compressed)
                    .or(plain.then_some(Storage::Plain));
                return copy(context, &Location::parse(&target)?, storage).await;
            }
        }
        Ok(Exit::Fine)
    }
}

async fn accept_restore(context: &Context, reason: &str) -> Result<()> {
    if reason.trim().is_empty() {
        return Err(Error::Input(
            "--reason is empty; say why the database was restored".into(),
        ));
    }
    let mut appender = Appender::new(&context.ledger().await?, &context.key_file()?)?;
    let file = appender.checkpoint_file().path().to_owned();
    if !file.exists() {
        let file = file.display();
        return Err(Error::Input(format!(
            "there is no checkpoint file at {file}; name it with --checkpoint-file"
        )));
    }
    let author = context.delivery().as_author();
    let Some((receipt, restore)) = appender.accept_restore(author, reason).await? else {
        return say(format!(
            "The database has lost nothing that {} shows. Nothing was recorded.",
            file.display()
        ));
    };
    let abandoned = restore.abandoned.parse::<SignedCheckpoint>();
    let last = abandoned.map_or(0, |it| it.claim.size);
    let lost = match restore.lost_from {
        Some(first) => format!("{first} to {last}"),
        None => format!("up to {last}"),
    };
    say(format!(
        "Record {} accepts the restore. Records {lost} of the earlier chain are lost, and reports show a coverage gap.\n\
         Whatever was done in them is undone: revoke tokens, set the policy and erase content again, and import \
         the sources' logs for that time.",
        receipt.seq
    ))
}

async fn copy(context: &Context, target: &Location, storage: Option<Storage>) -> Result<Exit> {
    let ledger = context.ledger().await?;
    let key_file = context.key_file()?;
    let keys = key_file.read()?;
    let mut snapshot = ledger.snapshot().await?;
    if let Some(keys) = &keys {
        snapshot.authenticate(keys)?;
    }
    let checkpoint = snapshot.checkpoint.clone();
    let bar = progress_bar("Copying");
    let copy = snapshot
        .copy_to(target, storage.unwrap_or(ledger.storage()), advance(&bar))
        .await?;
    drop(snapshot);
    bar.set_message("Verifying the copy");
    let verdict = copy
        .verify(
            None,
            keys.as_ref(),
            Outside::of(Some(checkpoint.clone())),
            advance(&bar),
        )
        .await;
    copy.close().await;
    bar.finish_and_clear();
    let verdict = verdict?;
    if !verdict.is_intact() {
        let printed = say(format!(
            "The copy in {target} does not verify. Do not use it.\n{verdict}"
        ));
        return ended(printed, Exit::CheckFailed);
    }
    let advice = if ledger.snapshot().await?.checkpoint == checkpoint {
        let key_file = match keys {
            Some(_) => format!("--key-file {}", key_file.0.display()),
            None => "the original's key file".into(),
        };
        &format!("Use it with {key_file}, and write to only one of the two.")
    } else {
        "More were recorded meanwhile, so it serves as a backup. To move, stop all writers and copy anew."
    };
    let copied = counted(checkpoint.claim.size, "record");
    say(format!(
        "Copied {copied} to {target}, and verified them there.\n{advice}"
    ))?;
    Ok(Exit::Fine)
}
