//! `askgot witness`.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::Exit;
use super::output::{ended, say};
use super::verify::{read_checkpoint, read_key};
use crate::error::Explain;
use crate::notify::read_receivers;
use crate::record::{Span, Time};
use crate::text::counted;
use crate::witness::{self, Folder};
use crate::{Error, Result, server};

#[derive(Args)]
#[command(
    after_help = "Example:\n  askgot witness init audit.example.com/witness > witness.pub\n  askgot witness follow askgot.pub\n  askgot witness serve --listen 0.0.0.0:8421"
)]
pub struct Command {
    /// The folder of the witness's key and state. Keep it where the ledger's operators cannot reach it
    #[arg(
        long,
        global = true,
        env = "ASKGOT_WITNESS_DIR",
        default_value = "askgot-witness"
    )]
    dir: PathBuf,
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Make a witness and print its key; harmless when repeated
    #[command(
        after_help = "Example:\n  askgot witness init audit.example.com/witness > witness.pub"
    )]
    Init { name: String },
    /// Print the witness's key, which `serve --witness` and `verify --witness` take
    #[command(after_help = "Example:\n  askgot witness key > witness.pub")]
    Key,
    /// Cosign the ledger that has this verifier key
    #[command(after_help = "Example:\n  askgot witness follow askgot.pub")]
    Follow {
        /// As text or as a file
        key: String,
    },
    /// Answer ledgers over HTTP
    #[command(
        after_help = "Example:\n  askgot witness serve --listen 0.0.0.0:8421 --notify receivers.yaml"
    )]
    Serve {
        #[arg(long, default_value = "127.0.0.1:8421", value_name = "ADDR")]
        listen: String,
        /// Tell the receivers in this file of each alarm
        #[arg(long, value_name = "FILE")]
        notify: Option<PathBuf>,
        /// Raise an alarm when a ledger has sent nothing new for this long; 0s never does
        #[arg(long, default_value = "3d", value_name = "DURATION")]
        silence: Span,
    },
    /// Show each ledger and each alarm; exit 1 if an alarm is open
    #[command(after_help = "Example:\n  askgot witness status")]
    Status,
    /// Print the newest checkpoint that was cosigned, for `verify --checkpoint`
    #[command(after_help = "Example:\n  askgot witness checkpoint > newest.checkpoint")]
    Checkpoint {
        /// The ledger, if the witness follows several
        origin: Option<String>,
    },
    /// Go on from a checkpoint that does not extend the last, as after a restore; the old one is kept
    #[command(
        after_help = "Example:\n  askgot witness accept restored.checkpoint --reason 'disk lost, INC-204'"
    )]
    Accept {
        checkpoint: PathBuf,
        /// Why you believe the operators
        #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
        reason: String,
    },
}

impl Command {
    pub async fn run(self) -> Result<Exit> {
        let folder = match &self.action {
            Action::Init { name } => Folder::init(&self.dir, name)?,
            _ => Folder::open(&self.dir)?,
        };
        match self.action {
            Action::Init { .. } | Action::Key => say(folder.cosigner.public())?,
            Action::Follow { key } => {
                let key = read_key("KEY", &key)?;
                folder.change(|state, _| state.follow(&key, Time::now()))?;
                say(format!("This witness now cosigns {}.", key.name()))?;
            }
            Action::Serve {
                listen,
                notify,
                silence,
            } => serve(folder, &listen, notify, silence).await?,
            Action::Status => return status(&folder),
            Action::Checkpoint { origin } => checkpoint(&folder, origin)?,
            Action::Accept {
                checkpoint: path,
                reason,
            } => {
                let checkpoint = read_checkpoint(&path)?;
                folder
                    .change(|state, cosigner| {
                        state.accept(&checkpoint, &reason, cosigner, Time::now())
                    })?
                    .or_input(path.display())?;
                say(format!(
                    "This witness goes on from record {}. It keeps the checkpoint that it held before.",
                    checkpoint.claim.size
                ))?;
            }
        }
        Ok(Exit::Fine)
    }
}

async fn serve(folder: Folder, listen: &str, notify: Option<PathBuf>, silence: Span) -> Result<()> {
    let receivers = notify
        .as_deref()
        .map(read_receivers)
        .transpose()?
        .unwrap_or_default();
    folder.read()?;
    server::start_log();
    let doing = format!("cannot listen on {listen}");
    let listener = tokio::net::TcpListener::bind(listen)
        .await
        .or_failed(&doing)?;
    let stop = server::stop_signal().or_failed("cannot watch for signals")?;
    say(format!(
        "Listening on http://{}",
        listener.local_addr().or_failed(&doing)?
    ))?;
    tokio::select! {
        served = witness::serve(folder, listener, &receivers, silence) => served,
        () = stop => Ok(()),
    }
}

fn status(folder: &Folder) -> Result<Exit> {
    let state = folder.read()?;
    let mut lines = Vec::new();
    if state.ledgers.is_empty() {
        lines.push(
            "This witness follows no ledger. Give it one with `askgot witness follow KEY`.".into(),
        );
    }
    for (origin, followed) in &state.ledgers {
        lines.push(match followed.held() {
            Some(held) => format!(
                "{origin}: cosigned {}, first seen at {}.",
                counted(held.claim.size, "record"),
                followed.heard_at.plain()
            ),
            None => format!("{origin}: no checkpoint has come yet."),
        });
    }
    for (number, alarm) in (1..).zip(&state.alarms) {
        let open = if alarm.is_open { "OPEN alarm" } else { "Alarm" };
        lines.push(format!(
            "{open} {number}, {}, at {}: {}: {}.",
            alarm.sort,
            alarm.at.plain(),
            alarm.origin,
            alarm.detail
        ));
        if alarm.proof.is_some() {
            let [held, offered] = folder.proof_files(number);
            lines.push(format!(
                "  The proof is in {} and {}.",
                held.display(),
                offered.display()
            ));
        }
    }
    let is_open = state.alarms.iter().any(|it| it.is_open);
    ended(
        say(lines.join("\n")),
        if is_open {
            Exit::CheckFailed
        } else {
            Exit::Fine
        },
    )
}

fn checkpoint(folder: &Folder, origin: Option<String>) -> Result<()> {
    let mut ledgers = folder.read()?.ledgers;
    ledgers.retain(|name, _| origin.as_ref().is_none_or(|it| it == name));
    if ledgers.len() != 1 {
        return Err(Error::Input(
            "name one of the ledgers that `askgot witness status` lists".into(),
        ));
    }
    let held = ledgers.into_values().find_map(|it| it.checkpoint);
    say(held.ok_or_else(|| Error::Input("no checkpoint has come yet".into()))?)
}
