//! `askgot expire` and `askgot hold`.

use clap::builder::NonEmptyStringValueParser;
use clap::{ArgGroup, Args, Subcommand};

use super::erase::{before, scrub};
use super::output::{advance, ended, progress_bar, say};
use super::{Context, Exit};
use crate::record::body::{self, Expires, Reach};
use crate::record::{Draft, Time, types};
use crate::report::{Query, hints};
use crate::retention::{self, Plan, holds};
use crate::text::{counted, joined};
use crate::{Error, Result};

#[derive(Args)]
#[command(
    after_help = "Without --yes, nothing is removed and the choice is shown.\n\n\
    Examples:\n  askgot expire details --before 400days\n  askgot expire all --before 2019-01-01 --yes"
)]
pub struct Expire {
    /// What goes; every header stays
    what: Expires,
    /// Of what happened before this date (UTC) or time [default: by the policy's retention]
    #[arg(long, value_name = "TIME")]
    before: Option<String>,
    /// Do it. It cannot be undone
    #[arg(long)]
    yes: bool,
}

#[derive(Subcommand)]
pub enum Hold {
    /// Keep these resources' records, with their approvals and notes, from expiry and erasure
    #[command(
        group(ArgGroup::new("reach").required(true).multiple(true)),
        after_help = "Example:\n  askgot hold add --namespace payments --reason 'litigation LIT-7'"
    )]
    Add {
        /// Resources of this source
        #[arg(long, group = "reach", value_parser = NonEmptyStringValueParser::new())]
        source: Option<String>,
        /// Resources of this namespace
        #[arg(long, short = 'n', group = "reach", value_parser = NonEmptyStringValueParser::new())]
        namespace: Option<String>,
        /// Resources that have this name
        #[arg(long, group = "reach", value_parser = NonEmptyStringValueParser::new())]
        name: Option<String>,
        /// The whole ledger
        #[arg(long, group = "reach", conflicts_with_all = ["source", "namespace", "name"])]
        all: bool,
        /// Why; it stays in the ledger for good
        #[arg(long, value_parser = NonEmptyStringValueParser::new())]
        reason: String,
    },
    /// End a hold
    #[command(after_help = "Example:\n  askgot hold release 1204 --reason 'LIT-7 is settled'")]
    Release {
        /// The hold's number, as `hold list` shows it
        number: u64,
        /// Why; it stays in the ledger for good
        #[arg(long, value_parser = NonEmptyStringValueParser::new())]
        reason: String,
    },
    /// Show the holds in force
    #[command(after_help = "Example:\n  askgot hold list")]
    List,
}

impl Expire {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        let (ledger, key_file) = (context.ledger().await?, context.key_file()?);
        let given = self.before.as_deref().map(before).transpose()?;
        let mut snapshot = context.snapshot_to_judge().await?;
        let before = given.or(retention::scheduled(&mut snapshot, self.what, Time::now()).await?);
        let before = before.ok_or_else(|| {
            Error::Input(format!(
                "give --before, or set `retention.{}` in the policy",
                self.what
            ))
        })?;
        let bar = progress_bar("Trying it out");
        let plan = retention::plan(&mut snapshot, self.what, before, advance(&bar)).await?;

        drop((snapshot, bar));

        for reach in &plan.expiry.spared {
            say(format!("A legal hold keeps {}.", describe(reach)))?;
        }
        if !self.yes {
            let preview = format!(
                "This would remove {}, of {} in the ledger.\n{}\nNothing was removed. Add --yes to do it.",
                removed(&plan),
                plan.size,
                effect(&plan)
            );
            return ended(say(preview), Exit::BadInput);
        }
        let made = plan
            .carry_out(&ledger, &key_file, &context.delivery().as_author())
            .await?;
        let advice = scrub(context).await?;
        if made.is_empty() {
            say(format!("Nothing from before {before} is left to remove."))?;
        } else {
            say(format!(
                "Removed {}. It is on the record, at seq {made}.\n{}\n{advice}",
                removed(&plan),
                effect(&plan)
            ))?;
        }
        Ok(Exit::Fine)
    }
}

fn removed(plan: &Plan) -> String {
    let parts = if plan.expiry.expires == Expires::All {
        "author and body"
    } else {
        "body"
    };
    format!(
        "the {parts} of {} from before {}",
        counted(plan.records.count(), "record"),
        plan.expiry.before
    )
}

fn effect(plan: &Plan) -> String {
    match plan.expiry.expires {
        Expires::Details => {
            "Every change, finding and state stays as it is. `report history` loses these statuses."
                .into()
        }
        Expires::All => {
            format!(
                "Reports lose the changes and findings of that time. Later ones stay as they are, which keeps {} of that time.",
                counted(plan.staying, "record")
            )
        }
    }
}

fn describe(reach: &Reach) -> String {
    let parts = [
        ("source", &reach.source),
        ("namespace", &reach.namespace),
        ("name", &reach.name),
    ];
    match joined(
        parts
            .iter()
            .filter_map(|(what, only)| Some(format!("{what} {}", only.as_ref()?))),
        ", ",
    ) {
        all if all.is_empty() => "the whole ledger".into(),
        some => some,
    }
}

impl Hold {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        let in_force = holds::in_force(&mut context.snapshot().await?).await?;
        match self {
            Hold::Add {
                source,
                namespace,
                name,
                reason,
                ..
            } => {
                let query = Query {
                    sources: Vec::from_iter(source.clone()),
                    namespaces: Vec::from_iter(namespace.clone()),
                    ..Query::default()
                };
                // A mistyped hold would protect nothing.
                let mut snapshot = context.snapshot().await?;
                let mut hints = hints::unknown_scope(&mut snapshot, &query).await?;
                let reach = Reach {
                    source,
                    namespace,
                    name,
                };
                if let Some(name) = &reach.name
                    && hints.is_empty()
                    && !snapshot.has_named(&reach, name).await?
                {
                    hints.push(format!("No resource is named “{name}” there."));
                }
                drop(snapshot);
                if !hints.is_empty() {
                    return Err(Error::Input(format!(
                        "no hold was added. {}",
                        hints.join(" ")
                    )));
                }
                let number = record(
                    context,
                    body::Hold {
                        reach: reach.clone(),
                        reason,
                        releases: None,
                    },
                )
                .await?;
                say(format!(
                    "Hold {number} keeps {} from expiry and erasure, until it is released.",
                    describe(&reach)
                ))?;
            }
            Hold::Release { number, reason } => {
                if in_force.iter().all(|it| it.seq != number) {
                    return Err(Error::Input(format!(
                        "no hold {number} is in force; see `askgot hold list`"
                    )));
                }
                let seq = record(
                    context,
                    body::Hold {
                        reason,
                        releases: Some(number),
                        ..body::Hold::default()
                    },
                )
                .await?;
                say(format!(
                    "Hold {number} is released. It is on the record, at seq {seq}."
                ))?;
            }
            Hold::List if in_force.is_empty() => say("No hold is in force.")?,
            Hold::List => {
                for it in in_force {
                    say(format!(
                        "Hold {}: {}, since {}, by {}: {}",
                        it.seq,
                        describe(&it.reach),
                        it.at,
                        it.author,
                        it.reason.replace('\n', " ")
                    ))?;
                }
            }
        }
        Ok(Exit::Fine)
    }
}

async fn record(context: &Context, hold: body::Hold) -> Result<u64> {
    let draft = Draft::ledger_wide(types::HOLD, context.delivery().as_author(), hold);
    Ok(context.recorder().await?.record(vec![draft]).await?[0].seq)
}
