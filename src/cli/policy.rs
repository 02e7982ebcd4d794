//! `askgot policy` and `askgot wait`.

mod check;
mod gate;
mod poll;
mod wait;

use clap::Subcommand;
use reqwest::Method;

use self::check::check;
use super::intake::remote::Remote;
use super::output::say;
use super::{Context, Exit};
use crate::ingest::client::Client;
use crate::record::{Draft, Record, body, types};
use crate::report::policy_text;
use crate::{Error, Result};

#[derive(Subcommand)]
pub enum Command {
    /// Check, record and show the rules by which changes are judged
    #[command(
        after_help = "Example:\n  askgot policy show > policy.yaml\n  askgot policy apply policy.yaml"
    )]
    Policy {
        #[command(subcommand)]
        command: Policy,
        #[command(flatten)]
        remote: Remote,
    },
    /// Before a deployment: exit 0 only once a request may go ahead
    Gate(gate::Gate),
    /// After a deployment: exit 0 only once a change is achieved
    Wait(wait::Wait),
}

#[derive(Subcommand)]
pub enum Policy {
    /// Say by line what is wrong with a policy file and, if there is a ledger, what it would judge differently
    #[command(after_help = "Example:\n  askgot policy check policy.yaml")]
    Check {
        file: String,
        /// Check the file alone, and read no ledger
        #[arg(long)]
        syntax_only: bool,
    },
    /// Record a policy. It holds for what is recorded from now on
    #[command(after_help = "Example:\n  askgot policy apply policy.yaml")]
    Apply { file: String },
    /// Print the policy in force, or an earlier one
    #[command(after_help = "Examples:\n  askgot policy show\n  askgot policy show --seq 2")]
    Show {
        /// The policy that was in force when this record was recorded
        #[arg(long)]
        seq: Option<u64>,
    },
    /// List every policy that was recorded, with its time and author
    #[command(after_help = "Example:\n  askgot policy list")]
    List,
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        match self {
            Command::Gate(gate) => gate.run(context).await,
            Command::Wait(wait) => wait.run(context).await,
            Command::Policy { command, remote } => {
                command.run(context, &remote).await.map(|()| Exit::Fine)
            }
        }
    }
}

impl Policy {
    async fn run(self, context: &Context, remote: &Remote) -> Result<()> {
        let client = || remote.client_unless_local(context);
        match self {
            Policy::Check { file, syntax_only } => {
                check(context, &file, syntax_only || context.typed.url).await?;
                if context.typed.url && !syntax_only {
                    say("It was not tried on any records, which needs the ledger itself.")?;
                }
            }
            Policy::Apply { file } => apply(context, client()?, &file).await?,
            Policy::Show { seq } => {
                let mut all = recorded(context, client()?.as_ref()).await?;
                all.retain(|(record, _)| seq.is_none_or(|seq| record.header.seq <= seq));
                let Some((_, yaml)) = all.pop() else {
                    return Err(Error::Input("no policy had been recorded by then".into()));
                };
                say(yaml)?;
            }
            Policy::List => {
                for (record, _) in recorded(context, client()?.as_ref()).await? {
                    let author = record.read_author().unwrap_or_default().name;
                    let (seq, at) = (record.header.seq, record.header.recorded_at);
                    say(format!("record {seq}, at {at}, by {author}"))?;
                }
            }
        }
        Ok(())
    }
}

/// Each policy's record and text, oldest first.
async fn recorded(context: &Context, client: Option<&Client>) -> Result<Vec<(Record, String)>> {
    let mut policies = Vec::new();
    let records = match client {
        Some(client) => client.control_records(types::POLICY).await?,
        None => context.snapshot().await?.control_records().await?,
    };
    for record in records {
        if record.is(types::POLICY)
            && let Some(body::Policy { yaml }) = record.read_body()
        {
            policies.push((record, yaml));
        }
    }
    Ok(policies)
}

async fn apply(context: &Context, client: Option<Client>, file: &str) -> Result<()> {
    let yaml = policy_text(file).map_err(Error::Input)?;
    if let Some((record, in_force)) = recorded(context, client.as_ref()).await?.pop()
        && in_force == yaml
    {
        return say(format!(
            "This policy is in force already, as record {}. Nothing was recorded.",
            record.header.seq
        ));
    }
    let seq = match client {
        Some(client) => client
            .change(Method::POST, &["v1", "policy"], &[], yaml)
            .await?["seqs"][0]
            .to_string(),
        None => {
            let draft = Draft::ledger_wide(
                types::POLICY,
                context.delivery().as_author(),
                body::Policy { yaml },
            );
            context.recorder().await?.record(vec![draft]).await?[0]
                .seq
                .to_string()
        }
    };
    say(format!(
        "Recorded as record {seq}. It holds for what is recorded from now on."
    ))?;
    say("To see the past by it, give --policy to `askgot report`.")
}
