//! What `wait` and `gate` share: asking a ledger or a service until there is an answer.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use clap::Args;
use serde_json::Value;

use crate::cli::intake::remote::Remote;
use crate::cli::output::{ended, say};
use crate::cli::{Context, Exit};
use crate::history::record_id_prefix;
use crate::ingest::client::Client;
use crate::record::{Span, Time, json};
use crate::report::{self, Filters};
use crate::retry::backoff;
use crate::{Error, Result};

const MIN_PAUSE: Duration = Duration::from_millis(100);
const MAX_PAUSE: Duration = Duration::from_secs(2);
/// With no new record, only the clock can change the answer, as when a freeze begins.
const MAX_IDLE: Duration = Duration::from_secs(30);

#[derive(Args)]
pub struct Poll {
    /// How long to wait; 0s looks once
    #[arg(long, default_value = "10m", value_name = "DURATION")]
    timeout: Span,
    #[command(flatten)]
    remote: Remote,
}

/// Each has a sentence for the user.
pub enum Answer {
    Yes(String),
    No(String),
    NotYet(String),
}

/// A row of a report. Its words stay text, since a newer service may send words that this release lacks.
pub struct Row(HashMap<String, String>);

impl Row {
    pub fn cell(&self, column: &str) -> &str {
        self.0.get(column).map_or("", String::as_str)
    }
}

/// The reports of a ledger, or of a service.
pub struct Reports<'a> {
    context: &'a Context,
    client: Option<Client>,
}

impl Poll {
    pub async fn run(
        &self,
        context: &Context,
        mut look: impl AsyncFnMut(&Reports) -> Result<Answer>,
    ) -> Result<Exit> {
        let reports = Reports {
            context,
            client: self.remote.client(context)?,
        };
        let mut pauses = backoff(MIN_PAUSE, MAX_PAUSE, self.timeout.duration());
        let mut last_status = String::new();
        let mut last_look: Option<(Instant, u64)> = None;
        loop {
            // `None` once time is up, which makes this look the last.
            let pause = pauses.next();
            let size = reports.size().await;
            let is_same =
                last_look.is_some_and(|(at, seen)| Some(seen) == size && at.elapsed() < MAX_IDLE);
            if let Some(pause) = pause.filter(|_| is_same) {
                tokio::time::sleep(pause).await;
                continue;
            }
            last_look = size.map(|size| (Instant::now(), size));
            match (look(&reports).await, pause) {
                (Ok(Answer::Yes(status)), _) => return say(status).map(|()| Exit::Fine),
                (Ok(Answer::No(status)), _) => return ended(say(status), Exit::CheckFailed),
                (Ok(Answer::NotYet(status)), None) => {
                    let printed = say(format!("Timed out after {}. {status}", self.timeout));
                    return ended(printed, Exit::CheckFailed);
                }
                (Ok(Answer::NotYet(status)), Some(_)) if status != last_status => {
                    eprintln!("{}", crate::text::printable(&status));
                    last_status = status;
                }
                // A gate outlasts a restart of the service or the database.
                (Ok(Answer::NotYet(_)) | Err(Error::Unavailable(_) | Error::Busy), Some(_)) => {}
                (Err(error), _) => return Err(error),
            }
            tokio::time::sleep(pause.unwrap_or_default()).await;
        }
    }
}

impl Reports<'_> {
    /// The size of a local ledger, if it can be read.
    async fn size(&self) -> Option<u64> {
        if self.client.is_some() {
            return None;
        }
        Some(self.context.snapshot().await.ok()?.size())
    }

    pub async fn rows(&self, name: &str, filters: &[(&str, &str)]) -> Result<Vec<Row>> {
        if let Some(client) = &self.client {
            let answer = client.get(&["v1", "reports", name], filters).await?;
            let Ok(Value::Array(rows)) = json::parse_recorded(&answer) else {
                return Err(Error::Failed(
                    "the service did not answer as Askgot does".into(),
                ));
            };
            let read = |row| {
                Row(json::fields(row)
                    .map(|(column, cell)| (column.clone(), json::plain(cell)))
                    .collect())
            };
            return Ok(rows.iter().map(read).collect());
        }
        let pairs = filters
            .iter()
            .map(|(name, value)| (name.to_string(), value.to_string()));
        let query = Filters::from_pairs(pairs)?.query(Time::now())?;
        let mut snapshot = self.context.snapshot_to_judge().await?;
        let table = report::build(
            &mut snapshot,
            name.parse().map_err(Error::Input)?,
            &query,
            |_, _| {},
        )
        .await?;
        let columns = || table.layout.columns.iter().map(|it| it.name.to_owned());
        table
            .rows
            .map(|row| Ok(Row(columns().zip(row?).collect())))
            .collect()
    }

    /// The row of the change that answers to this id.
    pub async fn row_of(&self, name: &str, id: &str) -> Result<Option<Row>> {
        let mut found = self.rows(name, &[("change", id)]).await?;
        // A gate never picks one of several by chance.
        match found.iter().position(|it| it.cell("change_id") == id) {
            Some(index) => Ok(Some(found.swap_remove(index))),
            None if found.len() <= 1 => Ok(found.pop()),
            None => Err(Error::Failed(format!("several changes answer to {id}"))),
        }
    }

    pub async fn change(&self, id: &str) -> Result<Row> {
        let row = self.row_of("changes", id).await?;
        row.ok_or_else(|| Error::Input(format!("there is no change {id}")))
    }
}

pub fn change_id(text: &str) -> Result<String, &'static str> {
    record_id_prefix(text)
        .map(|_| text.into())
        .ok_or("it is not a change id, which is chg- and 20 hex digits")
}
