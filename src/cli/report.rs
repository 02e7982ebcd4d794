//! `askgot report`.

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use reqwest::Method;

use super::intake::remote::Remote;
use super::output::{advance, copy_to, progress_bar, write_to};
use super::{Context, Exit};

use crate::record::Time;
use crate::report::{self, Filters, Format, Report, Table};
use crate::text::printable;
use crate::{Error, Result};

#[derive(Args)]
#[command(
    after_help = "Examples:\n  askgot report changes --from 2026-07-01 --to 2026-10-01 -o q3.csv\n  \
                        askgot report history --namespace shop --name orders-api\n  \
                        askgot report incident --around '2026-09-19 11:30' --format md"
)]
pub struct Command {
    #[arg(value_name = "NAME")]
    report: Report,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    remote: Remote,
}

/// Where a table goes, and in which format.
#[derive(Args)]
pub struct Destination {
    /// [default: by the output file's ending, or else table]
    #[arg(long, short)]
    format: Option<Format>,
    /// Write to this file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Destination {
    /// Call this before the ledger is opened. It refuses what could not be written.
    pub fn format(&self, context: &Context) -> Result<Format> {
        if let Some(path) = &self.output {
            context.check_output(path)?;
        }
        let format = self.named_format()?;
        if format == Format::Xlsx && self.output.is_none() && std::io::stdout().is_terminal() {
            return Err(Error::Input(
                "a workbook is not for a terminal; name a file with -o".into(),
            ));
        }
        Ok(format)
    }

    pub fn write(&self, table: Table, format: Format) -> Result<()> {
        write_to(self.output.as_deref(), |out| {
            report::render(table, format, out)
        })
    }

    fn named_format(&self) -> Result<Format> {
        let has_ending = |path: &&PathBuf| {
            path.extension()
                .is_some_and(|it| !it.eq_ignore_ascii_case("txt"))
        };
        match (self.format, self.output.as_ref().filter(has_ending)) {
            (Some(format), _) => Ok(format),
            (None, None) => Ok(Format::Table),
            (None, Some(path)) => Format::of_file(path).ok_or_else(|| {
                Error::Input(format!(
                    "no format goes with the ending of {}; use .txt, .csv, .json, .md, .html (which prints) or .xlsx, \
                     or give --format",
                    path.display()
                ))
            }),
        }
    }
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        let query = self.filters.query(Time::now())?;
        self.report.check_filters(&query)?;
        let format = self.destination.format(context)?;
        if let Some(client) = self.remote.client_unless_local(context)? {
            let mut pairs = self.filters.to_pairs()?;
            pairs.push(("format", word(&format)));
            let file = client
                .download(Method::GET, &["v1", "reports", &word(&self.report)], &pairs)
                .await?;
            return copy_to(self.destination.output.as_deref(), file).map(|()| Exit::Fine);
        }
        let mut snapshot = context.snapshot_to_judge().await?;
        let mut hints = report::hints::unknown_scope(&mut snapshot, &query).await?;
        hints.extend(report::hints::expired(&mut snapshot, &query).await?);
        for hint in hints {
            eprintln!("{}", printable(&hint));
        }
        let bar = progress_bar("Judging");
        let table = report::build(&mut snapshot, self.report, &query, advance(&bar)).await?;
        bar.finish_and_clear();
        drop(snapshot);
        self.destination.write(table, format)?;
        Ok(Exit::Fine)
    }
}

fn word(value: &impl ValueEnum) -> String {
    value
        .to_possible_value()
        .map_or(String::new(), |it| it.get_name().into())
}
