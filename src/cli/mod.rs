//! The command line: parse, call the library, print.

mod context;
mod demo;
mod erase;
mod evidence;
mod intake;
mod ledger;
mod output;
mod pack;
mod policy;
mod reconcile;
mod report;
mod retention;
mod service;
mod verdicts;
mod verify;
mod witness;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::context::{Context, Typed};

use crate::text::{joined, printable};
use crate::{Error, Result};

/// Records what was asked of a system and what it got, and reports requested against achieved.
#[derive(Parser)]
#[command(
    name = "askgot",
    version,
    after_help = "Start with:\n  askgot demo\n\nExit codes: 0 fine, 1 a check failed, 2 bad usage or input, 3 anything else,\n4 a pack is intact and newer rules judge it differently."
)]
struct Cli {
    #[command(flatten)]
    context: Context,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// See it work, on a recorded day of a real cluster
    Demo(demo::Command),
    #[command(flatten)]
    Intake(intake::Command),
    /// Report requested against achieved
    Report(report::Command),
    /// Hold the changes against an outside list, such as a deploy tool's export
    Reconcile(reconcile::Command),
    #[command(flatten)]
    Policy(policy::Command),
    #[command(flatten)]
    Ledger(ledger::Command),
    #[command(flatten)]
    Service(service::Command),
    /// Run a witness, which cosigns a ledger's checkpoints so that its operators cannot rewrite them
    Witness(witness::Command),
    /// Print the completions for a shell
    #[command(
        after_help = "Example:\n  askgot completions bash > ~/.local/share/bash-completion/completions/askgot"
    )]
    Completions { shell: clap_complete::Shell },
}

/// The exit code of a command that ran to its end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    Fine,
    CheckFailed,
    BadInput,
    /// A pack is intact, and this release judges some of its rows differently.
    JudgedDifferently,
    /// That of a program which the command wraps.
    OfChild(u8),
}

async fn run(command: Command, context: &Context) -> Result<Exit> {
    match command {
        Command::Demo(command) => command.run(context).await,
        Command::Intake(command) => command.run(context).await,
        Command::Report(command) => command.run(context).await,
        Command::Reconcile(command) => command.run(context).await,
        Command::Policy(command) => command.run(context).await,
        Command::Ledger(command) => command.run(context).await,
        Command::Service(command) => command.run(context).await,
        Command::Witness(command) => command.run().await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "askgot", &mut script);
            let written = std::io::stdout().write_all(&script);
            written.map_err(output::write_error).map(|()| Exit::Fine)
        }
    }
}

/// Runs the `askgot` command line on this process's arguments.
pub fn main() -> ExitCode {
    let matches = Cli::command().get_matches();
    let mut cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    cli.context.typed = Typed::of(&matches);
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but it is the one provider that all our TLS users share"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let print_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !crate::report::render::xlsx::becomes_error(panic) {
            print_panic(panic);
        }
    }));
    let ended = match tokio::runtime::Runtime::new() {
        Ok(runtime) => runtime.block_on(async {
            let ended = run(cli.command, &cli.context).await;
            cli.context.close().await;
            ended
        }),
        Err(error) => Err(Error::Failed(format!("cannot start: {error}"))),
    };
    ExitCode::from(match ended {
        Ok(Exit::Fine) => 0,
        Ok(Exit::CheckFailed) => 1,
        Ok(Exit::BadInput) => 2,
        Ok(Exit::JudgedDifferently) => 4,
        Ok(Exit::OfChild(code)) => code,
        Err(Error::OutputClosed) => 0,
        Err(error) => {
            let message = joined(error.to_string().lines().map(printable), "\n");
            // Standard error may be on the disk that is full, and `eprintln!` would panic.
            let _ = writeln!(std::io::stderr(), "askgot: {message}");
            match error {
                Error::Damaged(_) => 1,
                Error::Input(_) | Error::Conflict(_) => 2,
                _ => 3,
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_an_example() {
        let mut commands: Vec<clap::Command> = Cli::command().get_subcommands().cloned().collect();
        while let Some(command) = commands.pop() {
            let help = command
                .get_after_help()
                .map(ToString::to_string)
                .unwrap_or_default();
            assert!(
                help.contains("Example") && help.contains("askgot "),
                "{} has no example",
                command.get_name()
            );
            commands.extend(command.get_subcommands().cloned());
        }
    }
}
