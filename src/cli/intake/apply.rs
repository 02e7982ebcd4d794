//! `askgot apply`.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use clap::Args;

use super::remote::Destination;
use crate::cli::output::say;
use crate::cli::{Context, Exit};
use crate::error::Explain;
use crate::ingest::client::Client;
use crate::ingest::import::{Settings, Target, find_bundle, import_bundle};
use crate::record::Resource;
use crate::record::repository::is_hash_prefix;
use crate::sources::{self, RunFlags};
use crate::text::{joined, printable};
use crate::{Error, Result};

pub const EXAMPLES: &str = "Examples:
  askgot apply --source aws --namespace production --ticket CHG-1042 -- tofu apply run.tfplan
  askgot apply --source aws --namespace staging -- terraform -chdir=infra apply -auto-approve";

#[derive(Args)]
pub struct Apply {
    /// The workspace, as reports are to name it
    #[arg(long, value_name = "WORKSPACE")]
    namespace: String,
    /// Who makes the run [default: your account, or the token]
    #[arg(long, env = "ASKGOT_AUTHOR")]
    author: Option<String>,
    #[command(flatten)]
    run: RunFlags,
    /// Where the run's files wait until they are recorded [default: the folder for temporary files]
    #[arg(long, value_name = "FOLDER")]
    keep_in: Option<PathBuf>,
    /// Exit with 3 if the apply succeeded and could not be recorded
    #[arg(long)]
    must_record: bool,
    /// The `apply` or `destroy` to run
    #[arg(last = true, required = true)]
    command: Vec<String>,
    #[command(flatten)]
    destination: Destination,
}

impl Apply {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        Resource::check_name("namespace", &self.namespace).map_err(Error::Input)?;
        if self.namespace.trim().is_empty() {
            return Err(Error::Input("--namespace must name the workspace".into()));
        }
        if self
            .run
            .commit
            .as_ref()
            .is_some_and(|it| !is_hash_prefix(&it.trim().to_ascii_lowercase()))
        {
            eprintln!(
                "askgot: warning: --commit is not a commit's hash, so no pull request will be found for this run"
            );
        }
        let client = match self.destination.client(context) {
            Err(error) if self.must_record => return Err(error),
            Err(error) => {
                eprintln!(
                    "askgot: warning: this run will not be recorded: {}",
                    printable(&error.to_string())
                );
                Err(error)
            }
            client => client,
        };
        let parent = self.keep_in.clone().unwrap_or_else(std::env::temp_dir);
        let mut builder = tempfile::Builder::new();
        builder
            .prefix("askgot-run-")
            .permissions(PermissionsExt::from_mode(0o700));
        let folder = std::fs::create_dir_all(&parent)
            .and_then(|()| builder.tempdir_in(std::path::absolute(&parent)?));
        let folder = folder.or_input(format!("cannot make a folder in {}", parent.display()))?;

        let code = sources::apply(&self.command, folder.path()).await?;
        let Err(error) = self.record(folder.path(), client, context).await else {
            return Ok(Exit::OfChild(code));
        };
        let folder = folder.keep();
        eprintln!(
            "askgot: the run was NOT recorded: {}",
            joined(error.to_string().lines().map(printable), "\n")
        );
        eprintln!(
            "askgot: its files, which hold secrets in clear, are kept. Record them, then delete them:"
        );
        eprintln!("  {}", printable(&self.import_command(&folder, context)));
        Ok(Exit::OfChild(if code == 0 && self.must_record {
            3
        } else {
            code
        }))
    }

    async fn record(
        &self,
        folder: &Path,
        client: Result<Option<Client>>,
        context: &Context,
    ) -> Result<()> {
        let paths = [folder.to_owned()];
        let Some((source, _)) = find_bundle(&paths) else {
            eprintln!("askgot: no apply was started, so there is nothing to record");
            return Ok(());
        };
        let (client, author) = (client?, self.author(context));
        let mut settings =
            Settings::new(self.destination.sender(context, author, client.is_some()));
        settings
            .reader
            .defaults
            .insert("namespace".into(), self.namespace.as_str().into());
        settings.bundle.run = self.run.clone();
        let target = match client {
            Some(client) => Target::Service(client),
            None => Target::Ledger(self.destination.recorder(context).await?),
        };
        let summary = import_bundle(source, &paths, &settings, &target).await?;
        // The run is recorded, whether or not anybody still reads this.
        let _ = say(summary
            .sentence(false)
            .replace(&summary.record.file, "askgot"));
        Ok(())
    }

    /// `None` leaves it to the service, which names the token.
    fn author(&self, context: &Context) -> Option<String> {
        let account = || context.delivery().as_author().name;
        self.author
            .clone()
            .or_else(|| (!self.destination.is_remote(context)).then(account))
    }

    fn import_command(&self, folder: &Path, context: &Context) -> String {
        let quoted = |text: &str| format!("'{}'", text.replace('\'', r"'\''"));
        let mut command = format!("askgot import {}", quoted(&folder.to_string_lossy()));
        let mut flags = self.destination.flags(context);
        for (flag, value) in [
            ("namespace", Some(self.namespace.clone())),
            ("author", self.author(context)),
            ("ticket", self.run.ticket.clone()),
            ("commit", self.run.commit.clone()),
            ("on-behalf-of", self.run.on_behalf_of.clone()),
        ] {
            flags.extend(value.map(|it| (flag, it)));
        }
        for (flag, value) in flags {
            command += &format!(" --{flag} {}", quoted(&value));
        }
        command
    }
}
