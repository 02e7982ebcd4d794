//! The options that every command shares, and the ledger that they name.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Once;

use clap::parser::ValueSource;
use clap::{ArgMatches, Args};
use tokio::sync::OnceCell;

use super::output::{advance, progress_bar};
use crate::chain::Keys;
use crate::record::{Delivery, Time};
use crate::recorder::{Recorder, local_delivery};
use crate::store::{KeyFile, Ledger, Location, Snapshot, Storage};
use crate::text::printable;
use crate::{Error, Result, policy, verdicts};

#[derive(Args)]
#[command(next_help_heading = "Ledger")]
pub struct Context {
    /// The ledger: a file path or a postgres:// URL
    #[arg(
        long,
        global = true,
        env = "ASKGOT_DB",
        hide_env_values = true,
        default_value = "askgot.db"
    )]
    db: String,
    /// The ledger's private keys [default: beside the database file, ending in .key; for Postgres, askgot.key]
    #[arg(long, global = true, env = "ASKGOT_KEY_FILE", value_name = "FILE")]
    key_file: Option<PathBuf>,
    /// Where `serve` keeps the newest checkpoint, by which a restore is noticed [default: beside the key file, ending in .newest]
    #[arg(
        long,
        global = true,
        env = "ASKGOT_CHECKPOINT_FILE",
        value_name = "FILE"
    )]
    checkpoint_file: Option<PathBuf>,
    #[arg(skip)]
    opened: OnceCell<Ledger>,
    #[arg(skip)]
    pub typed: Typed,
}

/// Which of `--db` and `--url` stand on the command line, where they count for more than the environment.
#[derive(Clone, Copy, Default)]
pub struct Typed {
    pub db: bool,
    pub url: bool,
}

impl Typed {
    pub fn of(matches: &ArgMatches) -> Typed {
        // Global options reach down to the innermost command.
        let levels = std::iter::successors(Some(matches), |it| Some(it.subcommand()?.1));
        let command = levels.last().unwrap_or(matches);
        let is_typed = |name: &str| {
            command.ids().any(|id| id == name)
                && command.value_source(name) == Some(ValueSource::CommandLine)
        };
        Typed {
            db: is_typed("db"),
            url: is_typed("url"),
        }
    }
}

impl Context {
    /// A ledger in the file `db`, with the defaults for its other files, whatever the environment says.
    pub fn of_file(db: &Path) -> Context {
        Context {
            db: db.to_string_lossy().into(),
            key_file: None,
            checkpoint_file: None,
            opened: OnceCell::new(),
            typed: Typed {
                db: true,
                url: false,
            },
        }
    }

    pub fn location(&self) -> Result<Location> {
        Location::parse(&self.db)
    }

    pub fn key_file(&self) -> Result<KeyFile> {
        let default = self.location()?.default_key_file();
        Ok(KeyFile(self.key_file.clone().unwrap_or(default)))
    }

    /// Refuses a file to write that belongs to this ledger, or is a database or key file of another. Call this
    /// before the ledger is opened, since closing a file drops SQLite's locks on it.
    pub fn check_output(&self, path: &Path) -> Result<()> {
        let key_file = self.key_file()?;
        let default = key_file.default_checkpoint_file();
        let mut own = vec![self.checkpoint_file.clone().unwrap_or(default), key_file.0];
        if let Location::File(db) = self.location()? {
            let name = resolved(&db).into_os_string();
            for ending in ["", "-wal", "-shm", "-journal"] {
                own.push([&*name, ending.as_ref()].join("".as_ref()).into());
            }
        }
        if own.iter().any(|it| resolved(it) == resolved(path)) || is_database_or_keys(path) {
            let why = format!(
                "{} is a ledger's own file; write to another",
                path.display()
            );
            return Err(Error::Input(why));
        }
        Ok(())
    }

    /// Whoever runs this command.
    pub fn delivery(&self) -> Delivery {
        local_delivery()
    }

    pub async fn ledger(&self) -> Result<Ledger> {
        let open = async || {
            let ledger = Ledger::open(&self.location()?).await?;
            if !self.typed.db && std::env::var_os("ASKGOT_URL").is_some_and(|it| !it.is_empty()) {
                eprintln!(
                    "askgot: note: this uses the ledger in {}, not the service that ASKGOT_URL names. Choose with --db, or with --url where the command has it.",
                    ledger.location()
                );
            }
            Ok(ledger.with_checkpoint_file(self.checkpoint_file.clone()))
        };
        self.opened.get_or_try_init(open).await.cloned()
    }

    /// A snapshot to read. Where the key file is at hand, a forged head is refused, and with it a forged policy.
    pub async fn snapshot(&self) -> Result<Snapshot> {
        let snapshot = self.ledger().await?.snapshot().await?;
        warn_of_clock(&snapshot);
        if let Ok(Some(keys)) = self.key_file()?.read() {
            snapshot.authenticate(&keys)?;
        }
        Ok(snapshot)
    }

    /// A snapshot whose stored verdicts are recent, if this process may write them.
    pub async fn snapshot_to_judge(&self) -> Result<Snapshot> {
        static WARNED: Once = Once::new();
        let mut caught_up = Ok(());
        if let Ok(Some(keys)) = self.key_file()?.read() {
            let bar = progress_bar("Storing verdicts");
            caught_up = verdicts::catch_up(&self.ledger().await?, &keys, advance(&bar)).await;
        }
        let snapshot = self.snapshot().await?;
        match caught_up {
            Ok(()) => {}
            Err(damage @ Error::Damaged(_)) => return Err(damage),
            Err(why) => WARNED.call_once(|| {
                eprintln!(
                    "askgot: note: this takes longer, as no verdicts can be stored: {}.",
                    printable(&why.to_string())
                )
            }),
        }
        Ok(snapshot)
    }

    pub async fn recorder(&self) -> Result<Recorder> {
        let ledger = self.ledger().await?;
        warn_of_clock(&ledger.snapshot().await?);
        Recorder::open(ledger, &self.key_file()?).await
    }

    /// Makes the ledger unless it is there, and says whether it did.
    pub async fn init(&self) -> Result<bool> {
        self.init_with(None, policy::DEFAULT_YAML, Storage::Plain)
            .await
    }

    pub async fn init_with(
        &self,
        origin: Option<&str>,
        policy: &str,
        storage: Storage,
    ) -> Result<bool> {
        let author = self.delivery().as_author();
        let (ledger, made) = Ledger::init(
            &self.location()?,
            &self.key_file()?,
            origin,
            author,
            policy,
            storage,
        )
        .await?;
        self.opened
            .get_or_init(async || ledger.with_checkpoint_file(self.checkpoint_file.clone()))
            .await;
        Ok(made)
    }

    pub async fn close(&self) {
        if let Some(ledger) = self.opened.get() {
            ledger.close().await;
        }
    }
}

fn warn_of_clock(snapshot: &Snapshot) {
    static WARNED: Once = Once::new();
    if let Some(warning) = snapshot.head.clock_warning(Time::now()) {
        WARNED.call_once(|| eprintln!("askgot: warning: {warning}."));
    }
}

/// The path with its links resolved, also for a file that does not exist yet.
fn resolved(path: &Path) -> PathBuf {
    let in_folder = || {
        let folder = std::path::absolute(path).ok()?.parent()?.canonicalize();
        Some(folder.ok()?.join(path.file_name()?))
    };
    let resolved = path.canonicalize().ok().or_else(in_folder);
    resolved.unwrap_or_else(|| path.into())
}

fn is_database_or_keys(path: &Path) -> bool {
    let mut start = Vec::new();
    // Reading a pipe or a terminal would block.
    path.is_file()
        && File::open(path)
            .and_then(|file| file.take(1 << 14).read_to_end(&mut start))
            .is_ok()
        && (start.starts_with(b"SQLite format 3\0")
            || Keys::from_text(&String::from_utf8_lossy(&start)).is_ok())
}
