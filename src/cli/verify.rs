//! `askgot verify`, of a ledger or of a pack.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use clap::Args;

use super::output::{advance, ended, progress_bar, say};
use super::pack::{by_stage, return_memory_at_once};
use super::{Context, Exit};
use crate::chain::{Fault, Outside, Roots, SignedCheckpoint, VerifierKey};
use crate::error::Explain;
use crate::pack::{self, Conclusion};
use crate::text::{printable, read_file};
use crate::{Error, Result};

#[derive(Args)]
#[command(
    after_help = "Examples:\n  askgot verify --key askgot.pub --checkpoint 2026-09-30.checkpoint\n  \
                        askgot verify q3.zip --key askgot.pub --witness witness.pub"
)]
pub struct Verify {
    /// An evidence pack, which needs no database [default: check the ledger]
    pack: Option<PathBuf>,
    /// A checkpoint from earlier, or a folder of them, which the ledger or pack must extend; repeat for several [default: for the ledger, the one that `serve` keeps]
    #[arg(long, value_name = "FILE")]
    checkpoint: Vec<PathBuf>,
    /// The key of a witness that must have cosigned, as text or as a file; repeat for several
    #[arg(long, value_name = "KEY")]
    witness: Vec<String>,
    /// The root certificate of the time-stamping authority, in PEM, against which timestamps are checked
    #[arg(long, value_name = "FILE")]
    tsa_root: Option<PathBuf>,
    /// The verifier key, as text or as a file [default: the key file's, or for a pack its own, which proves less]
    #[arg(long)]
    key: Option<String>,
    /// The database is a backup or a standby, so it may be behind the checkpoint that `serve` keeps
    #[arg(long, conflicts_with = "pack")]
    backup: bool,
}

impl Verify {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        let mut outside = Outside::default();
        for path in &self.checkpoint {
            outside.checkpoints.extend(read_checkpoints(path)?);
        }
        for key in &self.witness {
            outside.witnesses.push(read_key("--witness", key)?);
        }
        if let Some(path) = &self.tsa_root {
            outside.roots = Some(Roots::from_pem(&read_file(path)?).or_input(path.display())?);
        }
        let key = self
            .key
            .as_deref()
            .map(|it| read_key("--key", it))
            .transpose()?;
        match self.pack {
            Some(pack) => verify_pack(&pack, key, outside).await,
            None => verify_ledger(context, key, outside, self.backup).await,
        }
    }
}

async fn verify_pack(path: &Path, key: Option<VerifierKey>, outside: Outside) -> Result<Exit> {
    return_memory_at_once();
    let bar = progress_bar("");
    let verdict = pack::check(path, key, outside, by_stage(&bar)).await?;
    bar.finish_and_clear();
    let exit = match verdict.conclusion() {
        Conclusion::Sound => Exit::Fine,
        Conclusion::JudgedDifferently => Exit::JudgedDifferently,
        Conclusion::Failed => Exit::CheckFailed,
    };
    ended(verdict.print(|line| say(line)), exit)
}

async fn verify_ledger(
    context: &Context,
    key: Option<VerifierKey>,
    outside: Outside,
    is_backup: bool,
) -> Result<Exit> {
    let keys = if key.is_some() {
        None
    } else {
        context.key_file()?.read()?
    };
    let ledger = context.ledger().await?;
    let bar = progress_bar("Verifying");
    let mut verdict = ledger
        .verify(key, keys.as_ref(), outside, advance(&bar))
        .await?;
    if verdict.has_unchecked_verdicts {
        match crate::verdicts::check(&mut ledger.snapshot().await?, advance(&bar)).await {
            Err(Error::Damaged(how)) => verdict.faults.push(Fault { seq: None, how }),
            other => _ = other?,
        }
    }
    bar.finish_and_clear();
    if verdict.is_intact() && !verdict.held_to_checkpoint && !is_backup {
        match ledger.unaccepted_loss(&context.key_file()?).await {
            Ok(None) => {}
            Ok(Some(loss)) => {
                verdict.faults.push(Fault {
                    seq: None,
                    how: format!("{loss}. To check a backup, add --backup"),
                });
                verdict.held_to_checkpoint = true;
            }
            // An unreadable file, or another ledger's, says nothing against this one.
            Err(error) => eprintln!(
                "The checkpoint file was not used: {}.",
                printable(&error.to_string())
            ),
        }
    }
    let exit = if verdict.is_intact() {
        Exit::Fine
    } else {
        Exit::CheckFailed
    };
    ended(say(&verdict), exit)
}

pub fn read_checkpoint(path: &Path) -> Result<SignedCheckpoint> {
    SignedCheckpoint::from_saved(&read_file(path)?).or_input(path.display())
}

fn read_checkpoints(path: &Path) -> Result<Vec<SignedCheckpoint>> {
    if !path.is_dir() {
        return Ok(vec![read_checkpoint(path)?]);
    }
    let mut found = Vec::new();
    for entry in std::fs::read_dir(path).or_input(path.display())? {
        let entry = entry.or_input(path.display())?;
        // Desktops leave hidden files in folders.
        if !entry.file_name().to_string_lossy().starts_with('.') {
            found.push(read_checkpoint(&entry.path())?);
        }
    }
    if found.is_empty() {
        return Err(Error::Input(format!(
            "{} holds no checkpoint",
            path.display()
        )));
    }
    Ok(found)
}

pub fn read_key<K: FromStr<Err = String>>(flag: &str, text_or_path: &str) -> Result<K> {
    let path = Path::new(text_or_path);
    if path.is_file() {
        return read_file(path)?.parse().or_input(path.display());
    }
    text_or_path
        .parse()
        .or_input(format!("{flag} names no file, and is"))
}
