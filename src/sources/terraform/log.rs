//! The log that `apply -json` writes.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::body::{Action, RunState};
use crate::record::{Hash, Time, json};

/// One line. What is not named here, such as an `id_value` or a snippet's code, is never read.
#[derive(Deserialize)]
pub struct Line {
    #[serde(rename = "@module")]
    module: String,
    #[serde(rename = "@timestamp")]
    at: Time,
    #[serde(rename = "@message", default)]
    pub message: String,
    #[serde(rename = "type", default)]
    pub sort: String,
    #[serde(default)]
    ui: String,
    #[serde(alias = "change")]
    pub hook: Option<Hook>,
    changes: Option<Summary>,
    pub diagnostic: Option<Diagnostic>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Hook {
    resource: Named,
    previous_resource: Option<Named>,
    action: String,
    output: String,
    pub id_key: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Named {
    addr: String,
    resource: String,
    resource_type: String,
}

#[derive(Deserialize)]
struct Summary {
    operation: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Diagnostic {
    pub severity: String,
    pub summary: String,
    pub detail: String,
    pub address: String,
    pub range: Option<Range>,
    snippet: Option<Snippet>,
}

#[derive(Deserialize)]
pub struct Range {
    pub filename: String,
    pub start: Position,
}

#[derive(Deserialize)]
pub struct Position {
    pub line: u64,
}

#[derive(Deserialize)]
struct Snippet {
    context: Option<String>,
}

impl Diagnostic {
    /// The type and name of the resource block in which the error arose.
    pub fn block(&self) -> Option<(&str, &str)> {
        let context = self.snippet.as_ref()?.context.as_ref()?;
        context
            .strip_prefix("resource \"")?
            .strip_suffix('"')?
            .split_once("\" \"")
    }
}

/// What the log says of one action at one address. A deposed object has the address of its resource.
#[derive(Default, Clone, Copy)]
pub struct Tally {
    pub started: usize,
    pub complete: usize,
    pub errored: usize,
    pub last_at: Option<Time>,
}

pub struct Planned {
    pub address: String,
    pub kind: String,
    /// `None` for a move, an import or a forget.
    pub action: Option<Action>,
    pub is_forgotten: bool,
    pub previous_address: Option<String>,
}

pub struct Log {
    /// A run has no name but its content. Its first line is the same whether the log is whole or not yet.
    pub id: String,
    pub program: &'static str,
    pub started_at: Time,
    pub ended_at: Time,
    pub state: RunState,
    pub planned: Vec<Planned>,
    pub tallies: BTreeMap<(String, Action), Tally>,
    /// The address and type of each resource that the log's own refresh found altered, and whether it is gone.
    pub drifted: Vec<(String, String, bool)>,
    pub errors: Vec<Diagnostic>,
    /// The addresses whose provisioners have a sensitive value in their configuration.
    pub suppressed: BTreeSet<String>,
    pub other_lines: u64,
    /// The log tells of planning, which the apply of a saved plan does not.
    has_planned: bool,
}

/// Wrappers put a prefix before a line, or the line into a JSON log of their own.
pub fn parse_line(text: &str) -> Option<Result<Line, String>> {
    #[derive(Deserialize)]
    struct Wrapped {
        msg: String,
    }
    let text =
        text[text.find('{')?..].trim_end_matches(|it: char| it.is_whitespace() || it.is_control());
    if let Ok(Wrapped { msg }) = serde_json::from_str(text) {
        return parse_line(&msg);
    }
    match serde_json::from_str::<Line>(text) {
        Ok(line) => ["tofu.ui", "terraform.ui"]
            .contains(&line.module.as_str())
            .then_some(Ok(line)),
        Err(error) => (text.starts_with("{\"@level\"")
            && (!error.is_data() || text.contains(".ui\"")))
        .then(|| Err(json::explain(&error))),
    }
}

pub fn starts_log(text: &str) -> bool {
    text.contains(".ui") && matches!(parse_line(text), Some(Ok(line)) if line.sort == "version")
}

/// A file may hold the logs of several commands, such as a plan's and then the apply's.
pub fn parse(text: &str) -> Result<Vec<Log>, String> {
    let mut logs: Vec<Log> = Vec::new();
    let mut lines = text
        .lines()
        .zip(1..)
        .filter(|(line, _)| !line.trim().is_empty())
        .peekable();
    while let Some((line, number)) = lines.next() {
        match (parse_line(line), logs.last_mut()) {
            (Some(Ok(line)), _) if line.sort == "version" => logs.push(Log::start(&line)?),
            (Some(Ok(line)), Some(log)) => log.take(line),
            (Some(Ok(_)), None) => {
                return Err(format!("line {number}: the start of its log is missing"));
            }
            // A kill can cut the last line.
            (Some(Err(cause)), _) if lines.peek().is_some() => {
                return Err(format!("line {number}: {cause}"));
            }
            (_, Some(log)) => log.other_lines += 1,
            (_, None) => {}
        }
    }
    Ok(logs)
}

fn action(word: &str) -> Option<Action> {
    serde_json::from_value(word.into()).ok()
}

impl Log {
    fn start(line: &Line) -> Result<Log, String> {
        if line.ui.split('.').next() != Some("1") {
            return Err(
                "its format version is not one that this release reads (`ui` 1.x); upgrade Askgot"
                    .into(),
            );
        }
        Ok(Log {
            id: Hash::of(&[line.at.to_string().as_bytes(), line.message.as_bytes()])
                .prefix::<6>()
                .to_string(),
            program: if line.module == "tofu.ui" {
                "OpenTofu"
            } else {
                "Terraform"
            },
            started_at: line.at,
            // The end must sort after the start.
            ended_at: Time::from_micros(line.at.micros() + 1),
            state: RunState::Cut,
            planned: Vec::new(),
            tallies: BTreeMap::new(),
            drifted: Vec::new(),
            errors: Vec::new(),
            suppressed: BTreeSet::new(),
            other_lines: 0,
            has_planned: false,
        })
    }

    fn take(&mut self, line: Line) {
        self.ended_at = self.ended_at.max(line.at);
        if let Some(Summary { operation }) = line.changes {
            self.has_planned |= operation == "plan";
            if ["apply", "destroy"].contains(&operation.as_str()) && self.errors.is_empty() {
                self.state = RunState::Succeeded;
            }
        } else if let Some(error) = line.diagnostic.filter(|it| it.severity == "error") {
            self.errors.push(error);
            self.state = RunState::Failed;
        } else if let Some(hook) = line
            .hook
            .filter(|it| !it.resource.resource.starts_with("data."))
        {
            self.take_hook(&line.sort, line.at, hook);
        }
    }

    fn take_hook(&mut self, sort: &str, at: Time, hook: Hook) {
        let Named {
            addr: address,
            resource_type: kind,
            ..
        } = hook.resource;
        match (sort, action(&hook.action)) {
            ("refresh_start", _) => self.has_planned = true,
            ("resource_drift", Some(action)) => {
                self.drifted.push((address, kind, action == Action::Delete))
            }
            ("planned_change", action) => self.planned.push(Planned {
                address,
                kind,
                action,
                is_forgotten: ["remove", "forget"].contains(&hook.action.as_str()),
                previous_address: hook.previous_resource.map(|it| it.addr),
            }),
            ("provision_progress", _) if hook.output.contains("output suppressed") => {
                self.suppressed.insert(address);
            }
            ("apply_start" | "apply_complete" | "apply_errored", Some(action)) => {
                let tally = self.tallies.entry((address, action)).or_default();
                tally.started += usize::from(sort == "apply_start");
                tally.complete += usize::from(sort == "apply_complete");
                tally.errored += usize::from(sort == "apply_errored");
                tally.last_at = Some(at.max(Time::from_micros(self.started_at.micros() + 1)));
                // Errors end a log only if no work follows them.
                self.state = RunState::Cut;
            }
            _ => {}
        }
    }

    /// False for the log of a plan, or of a command that failed while it planned.
    pub fn is_of_apply(&self) -> bool {
        !self.has_planned || !self.tallies.is_empty() || self.state == RunState::Succeeded
    }

    /// The program refused the plan as a whole, as it does one that is stale.
    pub fn is_refused(&self) -> bool {
        self.state == RunState::Failed && self.planned.is_empty() && self.tallies.is_empty()
    }
}
