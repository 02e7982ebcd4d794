//! Runs an apply, shows its progress without its secrets, and leaves the run's files in a folder.

mod arguments;
mod child;

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::Stdio;

use self::arguments::Arguments;
use self::child::{Signals, exit_code};
use super::log::{self, Diagnostic, Line};
use super::plan::Plan;
use super::rules::RULES;
use super::run::secrets_of;
use super::secrets::Secrets;
use super::state::State;
use crate::error::Explain;
use crate::text::printable;
use crate::{Error, Result};

const PLAN: &str = "plan.json";
const LOG: &str = "apply.jsonl";
const STATE: &str = "state.json";

struct Wrapper<'a> {
    arguments: Arguments,
    folder: &'a Path,
    signals: Signals,
}

/// A reader that has left must not stop an apply.
fn show(mut out: impl Write, text: &str) {
    for line in text.lines() {
        let _ = writeln!(out, "{}", printable(&line.replace('\t', "    ")));
    }
}

fn warn(text: &str) {
    show(io::stderr(), &format!("askgot: warning: {text}"));
}

/// Gives the command's exit code. An error means that nothing was applied.
pub async fn apply(command: &[String], folder: &Path) -> Result<u8> {
    let arguments = Arguments::parse(command).map_err(Error::Input)?;
    if arguments.saved_plan.is_none() && !arguments.is_approved() && !io::stdin().is_terminal() {
        return Err(Error::Input(
            "nobody is there to approve the plan; give a saved plan, or -auto-approve".into(),
        ));
    }
    let signals = Signals::catch().or_failed("cannot catch signals")?;
    let mut wrapper = Wrapper {
        arguments,
        folder,
        signals,
    };
    wrapper
        .plan_and_apply()
        .await
        .or_input(format!("cannot run {}", command[0]))
}

impl Wrapper<'_> {
    async fn plan_and_apply(&mut self) -> io::Result<u8> {
        let own_plan = self
            .folder
            .join(".run.tfplan")
            .to_string_lossy()
            .into_owned();
        let saved_plan = self.arguments.saved_plan.clone();
        let (mut code, mut text) = (0, Vec::new());
        if saved_plan.is_none() {
            let mut plan = self.arguments.command(&[
                "plan",
                "-input=false",
                "-no-color",
                &format!("-out={own_plan}"),
            ]);
            plan.args(self.arguments.is_destroy.then_some("-destroy"));
            plan.args(
                self.arguments
                    .flags(|it| !RULES.flags_of_apply_alone.contains(it)),
            );
            code = self
                .signals
                .run(&mut plan, |line| text.extend(line.iter().chain(b"\n")))
                .await?;
        }
        let plan = saved_plan.as_ref().unwrap_or(&own_plan);
        if (saved_plan.is_some() || Path::new(plan).exists())
            && !self.save(&["show", "-json", plan], PLAN).await?
        {
            warn("the plan could not be shown as JSON, so its changes are recorded without a diff");
        }
        let (secrets, needs_variables) = self.secrets();
        // The text for people shows copies of secrets, so it waits until they are known.
        if let Some(secrets) = &secrets {
            show(
                io::stdout(),
                &secrets.hide_in(&String::from_utf8_lossy(&text)),
            );
        }
        if code == 0 && saved_plan.is_none() && !self.arguments.is_approved() && !self.ask().await {
            show(io::stdout(), "Apply cancelled.");
            code = 1;
        }
        match self.signals.received {
            _ if code != 0 => return Ok(code),
            Some(signal) => return Ok(exit_code(signal)),
            None => {}
        }
        let mut apply = self.arguments.command(&["apply", "-json"]);
        let is_for_apply = |name: &String| {
            saved_plan.is_some()
                || RULES.flags_of_apply.contains(name)
                || needs_variables && name.starts_with("var")
        };
        apply.args(self.arguments.flags(is_for_apply)).arg(plan);
        self.apply(&mut apply, secrets).await
    }

    async fn apply(
        &mut self,
        command: &mut std::process::Command,
        secrets: Option<Secrets>,
    ) -> io::Result<u8> {
        let mut file = File::create(self.folder.join(LOG))?;
        let (mut diagnostics, mut written) = (Vec::new(), Ok(()));
        let take = |bytes: &[u8]| {
            if written.is_ok() {
                written = file.write_all(&[bytes, b"\n"].concat());
            }
            let text = String::from_utf8_lossy(bytes);
            let message = match log::parse_line(&text) {
                Some(Ok(Line {
                    diagnostic: Some(it),
                    ..
                })) => return diagnostics.push(it),
                Some(Ok(line)) => progress(line),
                _ => text.into_owned(),
            };
            if let Some(secrets) = &secrets {
                show(io::stdout(), &secrets.hide_in(&message));
            }
        };
        let code = self.signals.run(command, take).await?;
        if let Err(error) = written {
            warn(&format!("the log could not be saved whole: {error}"));
        }
        if !self.save(&["show", "-json"], STATE).await.unwrap_or(false) {
            warn("the state could not be read, so the run is recorded without it");
        }
        // Errors may quote what the apply has only just made.
        if let Some(secrets) = self.secrets().0.or(secrets) {
            for diagnostic in &diagnostics {
                show(io::stderr(), &secrets.hide_in(&for_people(diagnostic)));
            }
        }
        Ok(code)
    }

    /// Saves a command's output as a file of the run, and says whether the command succeeded.
    async fn save(&mut self, words: &[&str], name: &str) -> io::Result<bool> {
        let mut text = Vec::new();
        let mut command = self.arguments.command(words);
        let code = self
            .signals
            .run(command.stderr(Stdio::null()), |line| {
                text.extend(line.iter().chain(b"\n"))
            })
            .await?;
        if code == 0 {
            fs::write(self.folder.join(name), text)?;
        }
        Ok(code == 0)
    }

    /// The secrets in the files so far, and whether the apply needs the variables again.
    fn secrets(&self) -> (Option<Secrets>, bool) {
        let [plan, state] =
            [PLAN, STATE].map(|name| fs::read_to_string(self.folder.join(name)).ok());
        let read = || {
            let plan = plan.as_deref().map(Plan::parse).transpose()?;
            let state = state.as_deref().map(State::parse).transpose()?;
            let needs_variables = plan.as_ref().is_some_and(Plan::has_ephemeral_variables);
            Ok((
                Some(secrets_of(plan.as_ref(), state.as_slice())?),
                needs_variables,
            ))
        };
        read().unwrap_or_else(|cause: String| {
            warn(&format!(
                "progress is not shown, as the run's secrets are not known: {cause}"
            ));
            (None, false)
        })
    }

    async fn ask(&mut self) -> bool {
        show(io::stdout(), "\nApply this plan? Only 'yes' is accepted.");
        let (send, answer) = tokio::sync::oneshot::channel();
        std::thread::spawn(move || send.send(io::stdin().lines().next()));
        tokio::select! {
            answer = answer => matches!(answer, Ok(Some(Ok(word))) if word.trim() == "yes"),
            _ = self.signals.next() => false,
        }
    }
}

/// A line's message, without the id: that may hold a secret which is not yet known.
fn progress(line: Line) -> String {
    let id_key = line.hook.map(|it| it.id_key).unwrap_or_default();
    match line.message.split_once(&format!(" [{id_key}=")) {
        Some((before, _)) => before.into(),
        None => line.message,
    }
}

fn for_people(diagnostic: &Diagnostic) -> String {
    let Diagnostic {
        severity,
        summary,
        detail,
        address,
        range,
        ..
    } = diagnostic;
    let mut text = format!(
        "\n{}: {summary}\n",
        if severity == "error" {
            "Error"
        } else {
            "Warning"
        }
    );
    if !address.is_empty() {
        text += &format!("  with {address}\n");
    }
    if let Some(range) = range {
        text += &format!("  on {} line {}\n", range.filename, range.start.line);
    }
    text + detail
}
