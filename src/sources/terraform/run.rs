//! Turns a run's files into records.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::Serialize;
use serde_json::json;

use super::body::{self, Action, DEPOSED, KeptBy, RunState, types};
use super::files::Files;
use super::log::Log;
use super::plan::Plan;
use super::progress::{Asked, Evidence};
use super::secrets::{Gathered, Secrets};
use super::state::{State, value_of};
use super::values;
use crate::record::body::{Gap, Refresh};
use crate::record::{self, Attribution, Author, Delivery, Draft, MAX_CLOCK_SKEW, Resource, Time};
use crate::sources::{RunFlags, Sender, Yield};
use crate::text::{composed, counted, joined};

/// With more, a refresh does not say which resources match their configuration.
const MAX_DIFFERING: usize = 200;
const NO_WORKSPACE: &str = "the files of a run do not name its workspace; give it with --namespace";

pub struct Recording<'a> {
    sender: &'a Sender,
    workspace: String,
    flags: &'a RunFlags,
    emit: &'a mut dyn FnMut(Yield) -> Result<(), String>,
}

pub fn secrets_of(plan: Option<&Plan>, states: &[State]) -> Result<Secrets, String> {
    let mut gathered = Gathered::default();
    gathered.is_incomplete = plan.is_none();
    if let Some(plan) = plan {
        plan.gather_secrets(newest(states)?, &mut gathered)?;
    }
    for state in states {
        state.gather_secrets(&mut gathered)?;
    }
    gathered.finish()
}

/// A working folder has a stored state and its backup, and perhaps what `show -json` printed.
fn newest<'s, 'a>(states: &'s [State<'a>]) -> Result<Option<&'s State<'a>>, String> {
    if states.iter().filter(|it| it.serial.is_none()).count() > 1 {
        return Err("there are several states, and nothing says which the apply left; name the run's own files".into());
    }
    Ok(states.iter().max_by_key(|it| it.serial.unwrap_or(u64::MAX)))
}

fn apply_among(logs: &[Log]) -> Result<Option<&Log>, String> {
    let mut applies: Vec<&Log> = logs.iter().filter(|it| it.is_of_apply()).collect();
    // The log of `init` tells of nothing, like that of an apply which was killed at once.
    if applies.len() > 1 {
        applies.retain(|it| it.state != RunState::Cut || !it.planned.is_empty());
    }
    match applies[..] {
        [] => Ok(None),
        [log] => Ok(Some(log)),
        _ => Err(
            "there are the logs of several applies, and a run has one; import each run by itself"
                .into(),
        ),
    }
}

fn asked_by_plan<'a>(plan: &'a Plan) -> Result<Vec<Asked<'a>>, String> {
    let mut all = Vec::new();
    for entry in &plan.resource_changes {
        if let Some(action) = entry.action()? {
            all.push(Asked {
                address: &entry.address,
                kind: &entry.kind,
                action,
                deposed: entry.deposed.clone(),
                entry: Some(entry),
            });
        }
    }
    Ok(all)
}

/// A log shows no key. A delete is a deposed object's if its address has another change.
fn asked_by_log(log: &Log) -> Vec<Asked<'_>> {
    let mut all: Vec<Asked> = Vec::new();
    for it in &log.planned {
        all.extend(it.action.map(|action| Asked {
            address: &it.address,
            kind: &it.kind,
            action,
            deposed: None,
            entry: None,
        }));
    }
    all.sort_by_key(|it| (it.address, it.action));
    for index in 1..all.len() {
        if all[index - 1].address == all[index].address {
            all[index].deposed = Some(String::new());
        }
    }
    all
}

/// Nothing ties a log to its plan but addresses, actions and times.
fn check_match(plan: &Plan, all: &[Asked], log: &Log, secrets: &Secrets) -> Result<(), String> {
    let refuse = |why: String| {
        Err(format!(
            "the log is not of this plan: {why}. Import each by itself, or the plan that was applied"
        ))
    };
    if plan
        .timestamp
        .is_some_and(|at| at > log.ended_at + MAX_CLOCK_SKEW)
    {
        return refuse("the plan was made after the log ends".into());
    }
    let planned: HashSet<(&str, &str)> = all.iter().map(|it| (it.address, it.kind)).collect();
    let steps: BTreeSet<(&str, Action)> = all
        .iter()
        .flat_map(|it| it.steps().iter().map(|step| (it.address, *step)))
        .collect();
    let actions: BTreeSet<(&str, Action)> = all.iter().map(|it| (it.address, it.action)).collect();
    let logged = log
        .planned
        .iter()
        .filter_map(|it| Some((it.address.as_str(), it.action?)));
    let mut strange = logged
        .filter(|it| !actions.contains(it) && !steps.contains(it))
        .map(|it| it.0);
    let mut worked = log.tallies.keys().map(|it| it.0.as_str());
    let addresses: HashSet<&str> = planned.iter().map(|it| it.0).collect();
    if let Some(address) = strange
        .next()
        .or_else(|| worked.find(|it| !addresses.contains(it)))
    {
        return refuse(format!(
            "the plan does not have its change of {}",
            secrets.name(address)
        ));
    }
    let told: HashSet<&str> = log
        .planned
        .iter()
        .map(|it| it.address.as_str())
        .chain(log.tallies.keys().map(|it| it.0.as_str()))
        .collect();
    let is_list_whole =
        log.state == RunState::Succeeded || !log.planned.is_empty() && !log.tallies.is_empty();
    match all
        .iter()
        .find(|it| is_list_whole && !told.contains(it.address))
    {
        Some(missing) => refuse(format!(
            "it does not tell of {}",
            secrets.name(missing.address)
        )),
        None => Ok(()),
    }
}

impl<'a> Recording<'a> {
    pub fn new(
        sender: &'a Sender,
        workspace: Option<&str>,
        flags: &'a RunFlags,
        emit: &'a mut dyn FnMut(Yield) -> Result<(), String>,
    ) -> Result<Recording<'a>, String> {
        let workspace = workspace
            .map(str::trim)
            .filter(|it| !it.is_empty())
            .ok_or(NO_WORKSPACE)?;
        Resource::check_name("namespace", workspace)?;
        Ok(Recording {
            sender,
            workspace: composed(workspace.into()),
            flags,
            emit,
        })
    }

    pub fn record(&mut self, files: &Files) -> Result<(), String> {
        let plan = files.plan.as_deref().map(Plan::parse).transpose()?;
        let states = files
            .states
            .iter()
            .map(|it| State::parse(it))
            .collect::<Result<Vec<_>, _>>()?;
        let (state, log) = (newest(&states)?, apply_among(&files.logs)?);
        let secrets = &secrets_of(plan.as_ref(), &states)?;
        if let Some(plan) = &plan {
            self.add_refresh(plan, log, secrets)?;
        } else {
            for log in &files.logs {
                for (address, kind, is_gone) in &log.drifted {
                    let altered = Vec::from_iter((!is_gone).then(|| "its attributes".into()));
                    self.add(
                        types::DRIFT,
                        self.resource(kind, address, secrets),
                        Some(log.started_at),
                        body::Drift { altered },
                    )?;
                }
            }
        }
        match (log, &plan, state) {
            (Some(log), ..) => self.add_apply(log, plan.as_ref(), state, secrets)?,
            (None, Some(plan), _) => {
                let count = asked_by_plan(plan)?.len() as u64;
                if count > 0 {
                    self.remark(format!(
                        "the plan proposes {}; without the log of its apply, none is recorded",
                        counted(count, "change")
                    ))?;
                }
            }
            (None, None, Some(state)) => {
                for object in state.managed().filter(|it| it.deposed_key.is_none()) {
                    self.add(
                        types::KEPT,
                        self.resource(&object.kind, &object.address, secrets),
                        None,
                        body::Kept { how: KeptBy::State },
                    )?;
                }
                self.remark("a state alone shows which resources there are, and no change")?;
            }
            (None, None, None) => self.remark("the log is of a plan, and nothing was applied")?,
        }
        for _ in 0..files.logs.iter().map(|it| it.other_lines).sum() {
            (self.emit)(Yield::Skipped("not a line of the log"))?;
        }
        if !files.others.is_empty() {
            self.remark(format!(
                "not read, as no part of the run: {}",
                joined(&files.others, ", ")
            ))?;
        }
        Ok(())
    }

    fn remark(&mut self, text: impl Into<String>) -> Result<(), String> {
        (self.emit)(Yield::Remark(text.into()))
    }

    fn author(&self) -> Author {
        let delivery = &self.sender.delivery;
        self.sender.author.as_ref().map_or_else(
            || delivery.as_author(),
            |name| delivery.author(name, Attribution::Asserted),
        )
    }

    fn resource(&self, kind: &str, address: &str, secrets: &Secrets) -> Resource {
        Resource {
            source: self.sender.source.clone(),
            namespace: self.workspace.clone(),
            kind: kind.into(),
            name: secrets.name(address),
            ..Resource::default()
        }
    }

    fn add(
        &mut self,
        record_type: &'static str,
        resource: Resource,
        at: Option<Time>,
        body: impl Serialize,
    ) -> Result<(), String> {
        let draft = Draft {
            resource,
            at,
            is_unique: true,
            ..Draft::ledger_wide(record_type, self.author(), body)
        };
        (self.emit)(Yield::Record(Box::new(draft)))
    }

    /// The drift that a plan saw, and one record for all that it found unaltered.
    fn add_refresh(
        &mut self,
        plan: &Plan,
        log: Option<&Log>,
        secrets: &Secrets,
    ) -> Result<(), String> {
        let started_at = log.map(|it| it.started_at);
        // The machine that planned may have a clock that runs ahead.
        let at = plan.timestamp.into_iter().chain(started_at).min();
        let at = Some(at.ok_or(
            "the plan has no time, as before Terraform 1.5; import it with the log of its apply",
        )?);
        let mut differing: BTreeSet<String> = asked_by_plan(plan)?
            .iter()
            .filter(|it| it.deposed.is_none())
            .map(|it| secrets.name(it.address))
            .collect();
        for entry in plan
            .resource_drift
            .iter()
            .filter(|it| it.is_managed() && it.deposed.is_none())
        {
            let mut altered = Vec::new();
            if entry.does("update") {
                altered.extend(values::differing(
                    &value_of(entry.change.before)?,
                    &value_of(entry.change.after)?,
                ));
            }
            if entry.does("delete") || !altered.is_empty() {
                let resource = self.resource(&entry.kind, &entry.address, secrets);
                differing.insert(resource.name.clone());
                self.add(types::DRIFT, resource, at, body::Drift { altered })?;
            }
        }
        if !plan.covers_workspace() {
            return self.remark("the plan failed or was aimed at some resources, so it does not keep the state fresh");
        }
        let refresh = Refresh {
            source: self.sender.source.clone(),
            namespace: self.workspace.clone(),
            differing: (!plan.is_refresh_only() && differing.len() <= MAX_DIFFERING)
                .then_some(differing),
        };
        self.add(record::types::REFRESH, Resource::default(), at, refresh)
    }

    fn add_apply(
        &mut self,
        log: &Log,
        plan: Option<&Plan>,
        state: Option<&State>,
        secrets: &Secrets,
    ) -> Result<(), String> {
        if self.sender.author.is_none() && matches!(self.sender.delivery, Delivery::Local { .. }) {
            return Err(
                "the files of a run do not say who made it; give that with --author".into(),
            );
        }
        let all = match plan {
            _ if log.is_refused() => Vec::new(),
            Some(plan) => asked_by_plan(plan)?,
            None => asked_by_log(log),
        };
        if log.is_refused() {
            self.remark("the apply failed before it began, so it is recorded as a failed run with no change")?;
        } else if let Some(plan) = plan {
            check_match(plan, &all, log, secrets)?;
        } else if all.is_empty() && !log.tallies.is_empty() {
            return Err(
                "the log does not list its planned changes; import it with its plan".into(),
            );
        } else if !all.is_empty() {
            self.remark("without the plan, the changes have no diff and errors are cut to a few words; import both together to add them")?;
        }
        let evidence = Evidence::new(log, plan, state, &all, secrets);
        self.add_run(log, &evidence.failure)?;
        let mut deposed: BTreeMap<&str, usize> = BTreeMap::new();
        for asked in &all {
            let mut resource = self.resource(asked.kind, asked.address, secrets);
            resource.uid.clone_from(&log.id);
            if asked.deposed.is_some() {
                let count = *deposed
                    .entry(asked.address)
                    .and_modify(|it| *it += 1)
                    .or_insert(1);
                resource.group = if count == 1 {
                    DEPOSED.into()
                } else {
                    format!("{DEPOSED}-{count}")
                };
            }
            let (result, at) = evidence.result(asked)?;
            self.add(
                types::CHANGE,
                resource.clone(),
                Some(log.started_at),
                self.change(asked, secrets)?,
            )?;
            self.add(types::RESULT, resource, Some(at), result)?;
        }
        if log.state == RunState::Succeeded
            || log.state == RunState::Failed && !log.tallies.is_empty()
        {
            self.add_bookkeeping(log, plan, secrets)?;
        }
        Ok(())
    }

    fn change(&self, asked: &Asked, secrets: &Secrets) -> Result<body::Change, String> {
        let (before, after) = asked
            .entry
            .map(|it| values::edited(&it.change, asked.action, secrets))
            .transpose()?
            .unzip();
        let why = asked.entry.map_or("", |it| &it.action_reason);
        // The other reasons only repeat the diff.
        let is_telling = why.starts_with("replace_by") || why == "replace_because_tainted";
        Ok(body::Change {
            action: asked.action,
            before,
            after,
            reason: if is_telling {
                why.replace('_', " ")
            } else {
                String::new()
            },
            ticket: self.flags.ticket.clone().unwrap_or_default(),
            commit: self.flags.commit.clone().unwrap_or_default(),
            on_behalf_of: self.flags.on_behalf_of.clone().unwrap_or_default(),
        })
    }

    fn add_run(&mut self, log: &Log, (failure, _): &(String, bool)) -> Result<(), String> {
        let resource = Resource {
            source: self.sender.source.clone(),
            namespace: self.workspace.clone(),
            name: self.workspace.clone(),
            uid: log.id.clone(),
            ..Resource::default()
        };
        for (state, at, error) in [
            (RunState::Started, log.started_at, ""),
            (log.state, log.ended_at, failure),
        ] {
            let run = body::Run {
                state,
                program: log.program.into(),
                commit: self.flags.commit.clone().unwrap_or_default(),
                on_behalf_of: self.flags.on_behalf_of.clone().unwrap_or_default(),
                error: error.into(),
            };
            self.add(types::RUN, resource.clone(), Some(at), run)?;
        }
        if log.state != RunState::Cut {
            return Ok(());
        }
        let cause = format!(
            "the log of an apply in {} stops before its end, so what it did afterwards is not known",
            self.workspace
        );
        self.remark(format!("{cause}; a coverage gap is recorded"))?;
        let gap = Gap {
            source: self.sender.source.clone(),
            from: Some(log.ended_at),
            until: Some(log.ended_at),
            cause,
            ..Gap::default()
        };
        self.add(record::types::GAP, Resource::default(), None, gap)
    }

    /// Moves, imports and forgets, which alter only the state.
    fn add_bookkeeping(
        &mut self,
        log: &Log,
        plan: Option<&Plan>,
        secrets: &Secrets,
    ) -> Result<(), String> {
        let mut left: Vec<(&str, &str)> = Vec::new();
        let mut kept = Vec::new();
        let has_succeeded = log.state == RunState::Succeeded;
        for it in &log.planned {
            left.extend(
                it.previous_address
                    .iter()
                    .map(|old| (it.kind.as_str(), old.as_str())),
            );
            if it.is_forgotten && has_succeeded {
                left.push((&it.kind, &it.address));
            }
        }
        if let Some(plan) = plan {
            for it in plan
                .resource_changes
                .iter()
                .filter(|it| it.is_managed() && it.deposed.is_none())
            {
                left.extend(
                    it.previous_address
                        .iter()
                        .map(|old| (it.kind.as_str(), old.as_str())),
                );
                if it.does("no-op") && it.previous_address.is_some() {
                    kept.push((it, KeptBy::Move));
                } else if it.does("no-op") && it.change.importing.is_some() && has_succeeded {
                    kept.push((it, KeptBy::Import));
                }
            }
            // What was found gone, and is no longer wanted either.
            let listed: HashSet<&String> =
                plan.resource_changes.iter().map(|it| &it.address).collect();
            let gone = plan
                .resource_drift
                .iter()
                .filter(|it| it.is_managed() && it.does("delete") && !listed.contains(&it.address));
            if has_succeeded && !plan.is_refresh_only() && plan.covers_workspace() {
                left.extend(gone.map(|it| (it.kind.as_str(), it.address.as_str())));
            }
        }
        for (kind, address) in BTreeSet::from_iter(left) {
            self.add(
                types::LEFT,
                self.resource(kind, address, secrets),
                Some(log.started_at),
                json!({}),
            )?;
        }
        for (entry, how) in kept {
            self.add(
                types::KEPT,
                self.resource(&entry.kind, &entry.address, secrets),
                Some(log.started_at),
                body::Kept { how },
            )?;
        }
        Ok(())
    }
}
