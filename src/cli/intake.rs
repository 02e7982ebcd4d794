//! Commands that record: `import`, `record`, `apply` and `watch`.

#[cfg(unix)]
mod apply;
pub mod import;
mod inputs;
mod record;
pub mod remote;
mod watch;

use clap::Subcommand;

use super::{Context, Exit};
use crate::Result;

#[derive(Subcommand)]
pub enum Command {
    /// Record files: Kubernetes audit logs, watches and snapshots, clones, pull requests, Terraform runs, approvals, or Askgot's own form
    #[command(after_help = import::EXAMPLES)]
    Import(import::Import),
    /// Record one spec, status, note or approval, from a script
    #[command(subcommand, after_help = record::EXAMPLE_SPEC)]
    Record(record::Record),
    /// Run a Terraform or OpenTofu apply, and record it
    #[cfg(unix)]
    #[command(after_help = apply::EXAMPLES)]
    Apply(apply::Apply),
    /// Record a Kubernetes cluster live, with read-only rights
    #[command(after_help = watch::EXAMPLES)]
    Watch(watch::Watch),
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Command::Import(command) => command.run(context).await,
            Command::Record(command) => command.run(context).await,
            #[cfg(unix)]
            Command::Apply(command) => command.run(context).await,
            Command::Watch(command) => command.run(context).await,
        }
    }
}
