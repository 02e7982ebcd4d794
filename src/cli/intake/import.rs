//! `askgot import`.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use chrono_tz::Tz;
use clap::Args;
use encoding_rs::Encoding;

use super::inputs::{self, Input};
use super::remote::Destination;
use crate::cli::output::{ended, progress_bar, say};
use crate::cli::{Context, Exit};
use crate::error::Explain;
use crate::ingest::client::Client;
use crate::ingest::import::{ONLY_OTHER_LOGS, Settings, Summary, Target, import, import_bundle};
use crate::ingest::{DecimalMark, parse_encoding};
use crate::record::{DateOrder, Entry, json, parse_zone};
use crate::sources::{BundleFlags, own};
use crate::text::{counted, printable};
use crate::{Error, Result};

pub const EXAMPLES: &str = "Examples:
  askgot import audit.log.gz --source production
  kubectl get deployments -A -o yaml | askgot import - --source production
  askgot import ./clone pulls.json --source production
  askgot import run-folder --source aws --namespace production --author dev@example.com
  askgot import releases.csv --tz Europe/Berlin --date-order dmy --dry-run
  askgot import approvals.csv --column at=Updated --tz UTC";

#[derive(Args)]
pub struct Import {
    /// Files (plain, gzip or zstd), folders, a clone, or the folder of a run; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The author of records that name none; for a snapshot or a watch, who supplied it
    #[arg(long, env = "ASKGOT_AUTHOR")]
    author: Option<String>,
    /// Show what would be recorded, and record nothing
    #[arg(long)]
    dry_run: bool,
    /// The type of records that name none
    #[arg(long = "type", value_name = "TYPE", value_parser = own::TYPES)]
    record_type: Option<String>,
    /// The kind of records that name none, and of a document with a `declared` block
    #[arg(long)]
    kind: Option<String>,
    /// Likewise the name
    #[arg(long)]
    name: Option<String>,
    /// Likewise the namespace; for a run, its workspace
    #[arg(long)]
    namespace: Option<String>,
    /// The zone of times that name none, such as UTC or Europe/Berlin
    #[arg(long, value_name = "ZONE", value_parser = parse_zone)]
    tz: Option<Tz>,
    /// How to read a date such as 03/04/2026 or 26-09-19
    #[arg(long, value_name = "ORDER")]
    date_order: Option<DateOrder>,
    /// How to read a number such as 1,400 in a CSV file
    #[arg(long, value_name = "MARK")]
    decimal_mark: Option<DecimalMark>,
    /// The encoding of files without a byte-order mark, such as windows-1251
    #[arg(long, value_name = "NAME", value_parser = parse_encoding)]
    encoding: Option<&'static Encoding>,
    /// Take a field from the CSV column with this header; may be repeated
    #[arg(long, value_name = "FIELD=HEADER", value_parser = column)]
    column: Vec<(String, String)>,
    /// Pass over the CSV column with this header; may be repeated
    #[arg(long, value_name = "HEADER")]
    ignore_column: Vec<String>,
    #[command(flatten)]
    bundle: BundleFlags,
    #[command(flatten)]
    destination: Destination,
}

impl Import {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        let client = self.destination.client(context)?;
        let mut settings = self.settings(context, client.is_some());
        let inputs = inputs::find(&self.files, &settings).await?;
        let target = self.target(client, context).await?;
        let mut exit = Exit::Fine;
        let mut files_left: u64 = inputs.iter().map(|(_, files)| files.len() as u64).sum();
        // A reader of the counts that leaves early must not cut the import short.
        let mut said = Ok(());
        for (named, files) in inputs {
            // A cloud exports all of a cluster's logs to one folder.
            settings.passes_over_other_logs = named.is_dir();
            let mut is_only_other_logs = true;
            for input in files {
                let imported = match input {
                    Input::File(path) => self.import_file(&path, &settings, &target).await,
                    Input::Bundle(source, paths) => {
                        import_bundle(source, &paths, &settings, &target).await
                    }
                };
                files_left -= 1;
                is_only_other_logs &= imported.as_ref().is_ok_and(Summary::is_only_other_logs);
                let faults = match imported {
                    Ok(summary) => {
                        said = said.and_then(|()| say(summary.sentence(self.dry_run)));
                        summary.fault_lines()
                    }
                    Err(Error::Input(why) | Error::Conflict(why)) => {
                        why.lines().map(str::to_owned).collect()
                    }
                    Err(error @ Error::OutputClosed) => return ended(Err(error), exit),
                    Err(error) => {
                        if files_left > 0 {
                            let files = counted(files_left, "file");
                            eprintln!("askgot: the import stops, with {files} not yet read");
                        }
                        return Err(error);
                    }
                };
                for fault in faults {
                    exit = refuse(&fault);
                }
            }
            if is_only_other_logs {
                exit = refuse(&format!("{}: {ONLY_OTHER_LOGS}", named.display()));
            }
        }
        ended(said, exit)
    }

    async fn target(&self, client: Option<Client>, context: &Context) -> Result<Target> {
        let recorder = match (client, self.dry_run) {
            (Some(client), false) => return Ok(Target::Service(client)),
            (None, false) => return Ok(Target::Ledger(self.destination.recorder(context).await?)),
            (Some(_), true) => None,
            (None, true) => match context.recorder().await {
                // A dry run needs no ledger.
                Err(Error::Input(_)) => None,
                opened => Some(opened?),
            },
        };
        Ok(Target::DryRun { recorder, show })
    }

    fn settings(&self, context: &Context, is_remote: bool) -> Settings {
        let author = self.author.clone();
        let mut settings = Settings::new(self.destination.sender(context, author, is_remote));
        let defaults = &mut settings.reader.defaults;
        for (field, value) in [
            ("type", &self.record_type),
            ("kind", &self.kind),
            ("name", &self.name),
            ("namespace", &self.namespace),
        ] {
            if let Some(value) = value {
                defaults.insert(field.into(), value.as_str().into());
            }
        }
        settings.reader.time_hints.zone = self.tz;
        settings.reader.time_hints.order = self.date_order;
        settings.encoding = self.encoding;
        settings.bundle = self.bundle.clone();
        settings.columns.mapped = self.column.clone();
        settings.columns.decimal_mark = self.decimal_mark;
        settings.columns.ignored = self.ignore_column.clone();
        settings
    }

    async fn import_file(
        &self,
        path: &Path,
        settings: &Settings,
        target: &Target,
    ) -> Result<Summary> {
        let (name, input, size): (_, Box<dyn Read + Send>, _) = if path == Path::new("-") {
            ("standard input".into(), Box::new(std::io::stdin()), 0)
        } else {
            let file = File::open(path).or_input(format!("cannot read {}", path.display()))?;
            let size = file.metadata().map_or(0, |it| it.len());
            (path.display().to_string(), Box::new(file), size)
        };
        let bar = match size {
            _ if self.dry_run => indicatif::ProgressBar::hidden(),
            0 => indicatif::ProgressBar::new_spinner().with_message("Importing"),
            _ => progress_bar("Importing"),
        };
        bar.set_length(size);
        let imported = import(&name, bar.wrap_read(input), settings, target).await;
        bar.finish_and_clear();
        imported
    }
}

fn refuse(fault: &str) -> Exit {
    eprintln!("askgot: {}", printable(fault));
    Exit::BadInput
}

/// One line for a record: time, type, resource, author and the redacted body.
fn show(entry: &Entry) -> Result<()> {
    let resource = &entry.resource;
    let kind = match resource.kind.as_str() {
        "" => &resource.plural,
        kind => kind,
    };
    let mut steps: Vec<&str> = vec![&resource.source, kind, &resource.namespace, &resource.name];
    steps.retain(|step| !step.is_empty());
    let subject = steps.join("/");
    let at = entry
        .at
        .map_or("(when recorded)".into(), |at| at.to_string());
    let author = json::parse(&entry.author.text).unwrap_or_default();
    let author = author["name"].as_str().unwrap_or("unknown");
    say(format!(
        "{at}  {}  {subject}  by {author}  {}",
        entry.record_type, entry.body.text
    ))
}

fn column(pair: &str) -> Result<(String, String), String> {
    let Some((field, header)) = pair.split_once('=') else {
        return Err("write it as FIELD=HEADER, such as author=Approver".into());
    };
    if own::is_field(field) || field.starts_with("spec.") || field.starts_with("status.") {
        return Ok((field.into(), header.into()));
    }
    let fields = own::FIELDS.join(", ");
    Err(format!(
        "the fields are {fields}, and paths such as spec.replicas"
    ))
}
