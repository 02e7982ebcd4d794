//! `askgot demo`: a recorded day of a real cluster, from its audit log to a report.

mod release;

use std::collections::BTreeMap;

use std::path::PathBuf;

use clap::Args;
use comfy_table::{ColumnConstraint, ContentArrangement, presets};

use super::output::{say, write_to};
use super::{Context, Exit, service};
use crate::error::Explain;
use crate::history::{FindingKind, Outcome};
use crate::ingest::import;
use crate::report::digest::{Digest, Digests};
use crate::report::incident::{Event, Incident, Sort, Surroundings};
use crate::report::render::html;
use crate::report::{self, Query, Report};
use crate::sources::{SAMPLE_LOG, SAMPLE_SYSTEM, Sender};
use crate::store::Snapshot;
use crate::text::counted;
use crate::{Error, Result, server};

const POLICY: &str = "# The sample day lasts three minutes.\nstuck_after: 15s\nresources:\n  - namespace: storefront\n    approvals: 1\n";
const MAX_WIDTH_CHARACTERS: u16 = 110;

#[derive(Args)]
#[command(after_help = "Examples:\n  askgot demo\n  askgot demo --serve")]
pub struct Command {
    /// Write the report to this file
    #[arg(long, short, value_name = "FILE", default_value = "askgot-demo.html")]
    output: PathBuf,
    /// Then serve the web interface on it, until Ctrl-C
    #[arg(long)]
    serve: bool,
    /// The address to serve on
    #[arg(
        long,
        value_name = "ADDR",
        default_value = "127.0.0.1:8420",
        requires = "serve"
    )]
    listen: String,
    /// Keep the ledger in this new file, to try other commands on it
    #[arg(long, value_name = "FILE")]
    keep: Option<PathBuf>,
}

impl Command {
    pub async fn run(self, usual: &Context) -> Result<Exit> {
        let scratch = tempfile::tempdir().or_failed("cannot make a scratch folder")?;
        let file = self.keep.clone().unwrap_or(scratch.path().join("demo.db"));
        if file.exists() {
            return Err(Error::Input(format!(
                "{} is there already; --keep takes a new file",
                file.display()
            )));
        }
        let context = Context::of_file(&file);
        usual.check_output(&self.output)?;
        context.check_output(&self.output)?;
        let ended = self.play(&context).await;
        context.close().await;
        ended.map(|()| Exit::Fine)
    }

    async fn play(&self, context: &Context) -> Result<()> {
        context
            .init_with(None, POLICY, crate::store::Storage::Plain)
            .await?;
        let sender = Sender::new(context.delivery());
        let summary = import::from_bytes(
            &context.recorder().await?,
            "audit.log.gz",
            SAMPLE_LOG,
            sender,
        )
        .await?;
        let mut snapshot = context.snapshot().await?;
        let everything = Query::default();
        let (digests, judged_in) =
            crate::verdicts::judge(&mut snapshot, &everything, Digests::new(false), |_, _| {})
                .await?;
        let events = Incident::of(&everything, &digests.found)
            .tell(&Surroundings::of(&judged_in))
            .events;
        self.write_report(&mut snapshot).await?;
        drop(snapshot);

        let changes: usize = digests.found.iter().map(|it| it.changes.len()).sum();
        say(format!(
            "Askgot has read three minutes of {SAMPLE_SYSTEM}'s audit log into a ledger of {}.\n\
             It found {}, and for each compared what was asked with what was got.\n\n{}\n\n\
             What went wrong, in UTC. So short a day calls a request stuck after 15 seconds, not the usual 10 minutes.\n\n{}\n\n\
             On another day, changes came by pull request. This is one of them, from end to end.\n\n{}\n\n\
             The report of the bad day, with charts: {}",
            counted(summary.record.added, "record"),
            counted(changes as u64, "change"),
            outcome_table(digests.found.iter().map(|digest| &**digest)),
            trouble_table(&events),
            columns(release::steps(context).await?),
            self.output.display()
        ))?;
        if let Some(file) = &self.keep {
            say(format!(
                "The ledger is kept. Try: askgot report changes --db {}",
                file.display()
            ))?;
        }
        if !self.serve {
            return say(
                "To browse it: askgot demo --serve\nYour own log: askgot import --init audit.log",
            );
        }
        let token = service::unlimited_token(
            context,
            "demo",
            &[server::tokens::Role::Comment, server::tokens::Role::Approve],
        )
        .await?;
        let invitation = format!("and sign in with this token. Ctrl-C ends it.\n{token}");
        let listening = |url: &str| drop(say(format!("\nOpen {url} {invitation}")));
        let options = server::Options::quiet(&self.listen);
        let ledger = context.ledger().await?;
        server::serve(ledger, context.key_file()?, options, listening).await
    }

    async fn write_report(&self, snapshot: &mut Snapshot) -> Result<()> {
        let reports = [Report::Incident, Report::Findings, Report::Changes];
        let mut tables =
            report::build_all(snapshot, &reports, &Query::default(), |_, _| {}).await?;
        let history =
            report::build(snapshot, Report::History, &Query::default(), |_, _| {}).await?;
        tables[0]
            .figures
            .extend(history.figures.into_iter().take(3));
        let lead = &format!(
            "Three minutes of {SAMPLE_SYSTEM}, in which much went wrong. \
                    Each request stands beside what came of it."
        );
        write_to(Some(&self.output), |out| {
            html::write("A bad day", lead, tables, out)
        })
    }
}

/// Two columns, of which the second is wrapped.
fn columns(rows: impl IntoIterator<Item = [String; 2]>) -> String {
    let mut table = comfy_table::Table::new();
    table
        .load_style(presets::NOTHING)
        .set_content_arrangement(ContentArrangement::Dynamic)
        .add_rows(rows);
    let width = table.width().unwrap_or(u16::MAX);
    table.set_width(width.min(MAX_WIDTH_CHARACTERS));
    table.set_constraints([ColumnConstraint::ContentWidth]);
    table.trim_fmt()
}

fn outcome_table<'a>(digests: impl Iterator<Item = &'a Digest>) -> String {
    let mut counts: BTreeMap<Outcome, u64> = BTreeMap::new();
    for change in digests.flat_map(|digest| &digest.changes) {
        *counts.entry(change.outcome).or_default() += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(outcome, _)| !outcome.is_met());
    columns(counts.into_iter().map(|(outcome, count)| {
        let counted = format!("{count:>2} {}", outcome.word());
        [counted, outcome.meaning().into()]
    }))
}

fn trouble_table(events: &[Event]) -> String {
    let row = |event: &Event| {
        let time = event.at.utc().format("%H:%M:%S").to_string();
        Some([time, format!("{}\n{}\n", headline(event)?, event.text)])
    };
    columns(events.iter().filter_map(row)).trim_end().into()
}

/// `None` for what went well.
fn headline(event: &Event) -> Option<&'static str> {
    Some(match event.sort {
        Sort::Change(Outcome::Failed) => "A REQUEST FAILED",
        Sort::Change(Outcome::Pending) => "ASKED FOR, AND NOT GOT",
        Sort::Change(Outcome::Superseded) => "ASKED FOR, NEVER GOT, THEN REPLACED",
        Sort::Change(Outcome::Partial) => "ONLY PART OF A REQUEST TOOK EFFECT",
        Sort::Change(Outcome::Unverified) => "NOTHING CONFIRMS THAT A REQUEST TOOK EFFECT",
        Sort::Lowered => "THE REQUEST WAS LOWERED, NOT MET",
        Sort::Rollback => "A CHANGE WAS UNDONE",
        Sort::Lost | Sort::Flapping => "IT BROKE, THOUGH NOBODY CHANGED IT",
        Sort::Finding(FindingKind::ForeignStatus) => "SOMEONE EDITED THE STATUS BY HAND",
        Sort::Finding(FindingKind::Denied) => "SOMEONE TRIED WHAT THEY MAY NOT DO",
        Sort::Finding(_) => "SOMETHING DESERVES A LOOK",
        _ => return None,
    })
}
