//! `askgot erase`.

use chrono_tz::Tz;
use clap::{ArgGroup, Args};

use super::output::{advance, ended, progress_bar, say};
use super::{Context, Exit};

use crate::erase::{Choice, Chosen, Part};
use crate::error::Explain;
use crate::record::{Ranges, Time};
use crate::retention::holds::Held;
use crate::store::{Appender, HeaderFilter};
use crate::text::{counted, joined};
use crate::{Error, Result};

#[derive(Args)]
#[command(
    group(ArgGroup::new("choice").required(true).multiple(true)),
    after_help = "A record must meet every condition. Without --yes, nothing is erased and the choice is shown.\n\n\
                  Examples:\n  askgot erase author --by pat@example.com --reason 'privacy request PRV-12' --yes\n  \
                  askgot erase body --containing - --reason 'leaked token, INC-88' --yes < token.txt\n\n\
    For retention, use `askgot expire`, which keeps the verdicts."
)]
pub struct Command {
    /// What the chosen records lose; their headers stay
    part: Part,
    /// These records, as in 41,50-60
    #[arg(long, group = "choice", value_delimiter = ',', value_parser = range)]
    seq: Vec<(u64, u64)>,
    /// Records whose author has this name, or assumed it
    #[arg(long, group = "choice", value_name = "AUTHOR")]
    by: Option<String>,
    /// Only parts that hold this text; - reads it from standard input, which keeps it out of the shell's history
    #[arg(long, group = "choice", value_name = "TEXT")]
    containing: Option<String>,
    /// Records of what happened before this date (UTC) or time
    #[arg(long, group = "choice", value_name = "TIME")]
    before: Option<String>,
    /// Records of this source
    #[arg(long, group = "choice")]
    source: Option<String>,
    /// Records of this namespace
    #[arg(long, short = 'n', group = "choice")]
    namespace: Option<String>,
    /// Records of resources that have this name
    #[arg(long, group = "choice")]
    name: Option<String>,
    /// Why; it stays in the ledger and in every pack for good
    #[arg(long)]
    reason: String,
    /// Do it. It cannot be undone
    #[arg(long)]
    yes: bool,
}

fn range(text: &str) -> Result<(u64, u64), &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let range = first.trim().parse().ok().zip(last.trim().parse().ok());
    range
        .filter(|(first, last)| (1..=*last).contains(first))
        .ok_or("write a seq, or a range such as 50-60")
}

pub fn before(text: &str) -> Result<Time> {
    let wrong = "--before takes a date such as 2024-01-01, a time, or how long ago, such as 3years";
    Time::typed(text, Tz::UTC, Time::now()).map_err(|_| Error::Input(wrong.into()))
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        let ledger = context.ledger().await?;
        let choice = self.choice()?;
        let bar = progress_bar("Searching");
        let mut appender = Appender::new(&ledger, &context.key_file()?)?;
        let mut snapshot = context.snapshot().await?;
        let held = Held::read(&mut snapshot).await?;
        let chosen = choice
            .find(&mut snapshot, |it| held.hold_on(it), advance(&bar))
            .await?;
        drop(snapshot);
        bar.finish_and_clear();
        if !chosen.spared.is_empty() {
            let spared = &chosen.spared;
            eprintln!(
                "Key, policy, token, restore, erasure, expiry and hold records cannot be erased, so these stay: {spared}."
            );
        }
        if !self.yes {
            return ended(preview(&chosen), Exit::BadInput);
        }
        let made = chosen
            .erase(
                &mut appender,
                &context.delivery().as_author(),
                &self.reason,
                None,
            )
            .await?;
        // Scrub even when nothing was chosen, so that a second run completes an interrupted erasure.
        let advice = scrub(context).await?;
        if chosen.is_empty() && chosen.any_gone {
            return say("What matches is erased already.").map(|()| Exit::Fine);
        } else if chosen.is_empty() {
            let searches = self.by.is_some() || self.containing.is_some();
            let repeated = if searches {
                ". A name or text that was erased earlier can no longer match"
            } else {
                ""
            };
            return Err(Error::Input(format!(
                "nothing was erased: no record that can be erased matches{repeated}"
            )));
        }
        say(format!(
            "Erased {}. It is on the record, at seq {made}.",
            describe(&chosen)
        ))?;
        say(advice).map(|()| Exit::Fine)
    }

    fn choice(&self) -> Result<Choice> {
        let containing = match self.containing.as_deref() {
            Some("-") => {
                let text = std::io::read_to_string(std::io::stdin())
                    .or_input("cannot read standard input")?;
                Some(
                    text.trim_start_matches('\u{feff}')
                        .trim_end_matches(['\r', '\n'])
                        .to_owned(),
                )
            }
            text => text.map(String::from),
        };
        let texts = [
            ("--reason", Some(&self.reason)),
            ("--by", self.by.as_ref()),
            ("--containing", containing.as_ref()),
            ("--source", self.source.as_ref()),
            ("--namespace", self.namespace.as_ref()),
            ("--name", self.name.as_ref()),
        ];
        // An unset shell variable must not choose every record.
        for (flag, text) in texts {
            if text.is_some_and(|it| it.trim().is_empty()) {
                return Err(Error::Input(format!("{flag} is empty")));
            }
        }
        let mut to_erase = self.by.iter().chain(&containing);
        if to_erase.any(|text| self.reason.contains(text)) {
            return Err(Error::Input(
                "--reason repeats what is to be erased, and can itself never be erased".into(),
            ));
        }
        let only = |value: &Option<String>| value.clone().map(|value| vec![value]);

        Ok(Choice {
            part: self.part,
            headers: HeaderFilter {
                sources: only(&self.source),
                namespaces: only(&self.namespace),
                names: only(&self.name),
                ..HeaderFilter::default()
            },
            seqs: Ranges::of(&self.seq),
            by: self.by.clone(),
            containing,
            before: self.before.as_deref().map(before).transpose()?,
        })
    }
}

/// Clears the copies of erased content that the ledger has, and frees their space. Gives a word on the others.
pub async fn scrub(context: &Context) -> Result<String> {
    let ledger = context.ledger().await?;
    let unfinished =
        "the content is erased, but copies stay in the database until you run this again";
    crate::verdicts::purge(&ledger, &context.key_file()?.require()?)
        .await
        .or_failed(unfinished)?;
    ledger.forget_notice_words().await.or_failed(unfinished)?;
    let mut advice = String::new();
    if !ledger.vacuum().await.or_failed(unfinished)? {
        advice += "Postgres keeps old rows on disk until the tables' owner runs VACUUM FULL records, verdicts, verdict_keys, notices, and in its WAL.\n";
    }
    Ok(
        advice
            + "Backups, copies, packs already given out and the sources' own logs still hold it.",
    )
}

fn preview(chosen: &Chosen) -> Result<()> {
    say(format!("This would erase {}.", describe(chosen)))?;
    if !chosen.is_empty() {
        say(
            "Reports are judged from what is left: erasing an author or a body can turn outcomes to `unverified`, and \
             findings to `erased`.",
        )?;
    }
    say("Nothing was erased. Add --yes to do it.")
}

fn describe(chosen: &Chosen) -> String {
    if chosen.is_empty() {
        return "nothing".into();
    }
    let parts = [("author", &chosen.authors), ("body", &chosen.bodies)];
    let parts = parts.into_iter().filter(|(_, seqs)| !seqs.is_empty());
    let parts = parts
        .map(|(part, seqs)| format!("the {part} of {} ({seqs})", counted(seqs.count(), "record")));
    joined(parts, " and ")
}
