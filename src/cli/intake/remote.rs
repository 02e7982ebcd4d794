//! The options by which a command works against a running service.

use std::path::PathBuf;

use clap::Args;

use crate::cli::context::Context;

use crate::ingest::client::Client;
use crate::record::{Delivery, Resource};
use crate::recorder::Recorder;
use crate::sources::Sender;
use crate::store::Location;
use crate::{Error, Result};

#[derive(Args)]
#[command(next_help_heading = "Service")]
pub struct Remote {
    /// Work against this running service, not a database; the token is read from ASKGOT_TOKEN, or is the pipeline's own
    #[arg(long, global = true, env = "ASKGOT_URL", hide_env_values = true)]
    url: Option<String>,
    /// Read the token from this file
    #[arg(long, global = true, env = "ASKGOT_TOKEN_FILE", value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Trust only the certificates in this PEM file for the service
    #[arg(long, global = true, env = "ASKGOT_CA_FILE", value_name = "FILE")]
    ca_file: Option<PathBuf>,
}

impl Remote {
    /// For the commands that 0.1.0 ran on the local ledger whatever ASKGOT_URL said. They still do, if there is one.
    pub fn client_unless_local(&self, context: &Context) -> Result<Option<Client>> {
        let has_ledger = || {
            Ok::<_, Error>(!matches!(context.location()?, Location::File(path) if !path.exists()))
        };
        if !context.typed.url && has_ledger()? {
            return Ok(None);
        }
        self.client(context)
    }

    /// `None` without a URL, or where `--db` overrides the one in the environment.
    pub fn client(&self, context: &Context) -> Result<Option<Client>> {
        let Some(url) = self.url.as_deref().filter(|url| !url.is_empty()) else {
            return Ok(None);
        };
        if context.typed.db && context.typed.url {
            return Err(Error::Input("give --db or --url, not both".into()));
        }
        if context.typed.db {
            return Ok(None);
        }
        let client = Client::new(url, self.token_file.as_deref(), self.ca_file.as_deref())?;
        if client.is_exposed() {
            eprintln!(
                "askgot: warning: over http, the token and unredacted records travel unencrypted"
            );
        }
        Ok(Some(client))
    }
}

/// Where records go, and under which source.
#[derive(Args)]
pub struct Destination {
    /// The cluster, account or pipeline system that the records are about
    #[arg(long, env = "ASKGOT_SOURCE", default_value = "default", value_parser = source)]
    pub source: String,
    /// Make the ledger first, if it is not there
    #[arg(long)]
    init: bool,
    #[command(flatten)]
    remote: Remote,
}

impl Destination {
    /// The flags that send a later command to the same place. An address that may hold a password is left out.
    pub fn flags(&self, context: &Context) -> Vec<(&'static str, String)> {
        let path = |it: &PathBuf| {
            std::path::absolute(it)
                .unwrap_or(it.clone())
                .display()
                .to_string()
        };
        let mut flags = vec![("source", self.source.clone())];
        if self.is_remote(context) {
            let Remote {
                url,
                token_file,
                ca_file,
            } = &self.remote;
            flags.extend(
                url.clone()
                    .filter(|it| !it.contains('@'))
                    .map(|it| ("url", it)),
            );
            flags.extend(
                token_file
                    .as_ref()
                    .filter(|it| it.exists())
                    .map(|it| ("token-file", path(it))),
            );
            flags.extend(ca_file.as_ref().map(|it| ("ca-file", path(it))));
        } else if let Ok(Location::File(file)) = context.location()
            && context.typed.db
        {
            flags.push(("db", path(&file)));
        }
        flags
    }

    pub fn is_remote(&self, context: &Context) -> bool {
        !context.typed.db && self.remote.url.as_ref().is_some_and(|it| !it.is_empty())
    }

    pub fn client(&self, context: &Context) -> Result<Option<Client>> {
        match self.remote.client(context)? {
            Some(_) if self.init => Err(Error::Input(
                "--init makes a ledger, but --url or ASKGOT_URL names a service; name the ledger with --db, or leave \
                 --init out"
                    .into(),
            )),
            client => Ok(client),
        }
    }

    pub async fn recorder(&self, context: &Context) -> Result<Recorder> {
        if self.init {
            context.init().await?;
        }
        context.recorder().await
    }

    /// For a service the sender is only a stand-in: the service knows the token's name, and what it may do.
    pub fn sender(&self, context: &Context, author: Option<String>, is_remote: bool) -> Sender {
        let delivery = if is_remote {
            Delivery::Token {
                name: "(the token)".into(),
            }
        } else {
            context.delivery()
        };
        Sender {
            source: self.source.clone(),
            author,
            delivery,
            may_state_authors: true,
        }
    }
}

fn source(name: &str) -> Result<String, String> {
    Resource::check_name("source", name)?;
    if name.trim().is_empty() {
        return Err("it must not be empty".into());
    }
    Ok(crate::text::composed(name.into()))
}
