//! `askgot wait`.

use std::collections::BTreeMap;

use clap::Args;

use super::poll::{Answer, Poll, Reports, Row};
use crate::cli::{Context, Exit};
use crate::history::{FindingKind, Outcome, Test, is_release_id, record_id_prefix, short_revision};
use crate::record::repository::is_hash_prefix;
use crate::{Error, Result};

#[derive(Args)]
#[command(
    after_help = "Examples:\n  askgot wait chg-1f0c6a52e9b3477d80a1 --timeout 15m\n  askgot wait 8639c98 --source production\n\n\
    Exits 1 as soon as the change or release has failed, or is superseded or partial, and when time runs out."
)]
pub struct Wait {
    /// The id of a change or of a release, or a commit's hash
    #[arg(value_parser = awaited)]
    change: String,
    /// For a commit, wait for its release in this source; may be repeated
    #[arg(long)]
    source: Vec<String>,

    #[command(flatten)]
    poll: Poll,
    /// Also pass a change that is applied, as no status will ever answer it
    #[arg(long)]
    or_applied: bool,
    /// Pass only if the policy tests its authorisation, and every test passes
    #[arg(long)]
    authorised: bool,
}

impl Wait {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        let mut first_status = None;
        self.poll
            .run(context, async |reports| {
                if record_id_prefix(&self.change).is_some() {
                    self.look(reports, &mut first_status).await
                } else {
                    self.look_at_releases(reports).await
                }
            })
            .await
    }

    /// `first_status` is the record that the outcome rested on at the first look.
    async fn look(
        &self,
        reports: &Reports<'_>,
        first_status: &mut Option<String>,
    ) -> Result<Answer> {
        let change = reports.change(&self.change).await?;
        let is = |outcome: Outcome| change.cell("outcome") == outcome.word();
        let is_repeat = change.cell("change_id") != self.change;
        let status_seq = change.cell("status_seq");
        // A pipeline that is run again repeats its spec, and the first run's failure is not its own.
        let is_old_failure = is_repeat
            && is(Outcome::Failed)
            && first_status.get_or_insert(status_seq.into()) == status_seq;
        let is_met = is(Outcome::Achieved) || self.or_applied && is(Outcome::Applied);

        let authorisation = change.cell("authorisation");
        let is_allowed = !self.authorised
            || authorisation == Test::Pass.word()
            || change.cell("exempt") == "true";
        let mut reasons = vec![
            change.cell("gap").to_owned(),
            change.cell("obstacle").to_owned(),
        ];
        if !is_allowed {
            let reason = format!(
                "but {}: {}",
                not_authorised(authorisation),
                change.cell("authorisation_detail")
            );
            reasons.push(reason.trim_end_matches([':', ' ']).into());
        }
        let doubt = if is_met {
            doubt(reports, &change, is_repeat).await?
        } else {
            None
        };
        reasons.extend(doubt.clone());
        let status = self.describe(&change, reasons);

        let may_yet_be_met =
            is_met || is(Outcome::Pending) || is(Outcome::Unverified) || is_old_failure;
        Ok(if is_met && is_allowed && doubt.is_none() {
            Answer::Yes(status)
        } else if may_yet_be_met && (is_allowed || authorisation == Test::Unknown.word()) {
            Answer::NotYet(status)
        } else {
            Answer::No(status)
        })
    }

    /// A commit is waited for in each tool that is known to deliver it, by that tool's last release of it.
    async fn look_at_releases(&self, reports: &Reports<'_>) -> Result<Answer> {
        let is_release = is_release_id(&self.change);
        let mut filters = vec![(
            if is_release { "release" } else { "commit" },
            self.change.as_str(),
        )];
        filters.extend(self.source.iter().map(|it| ("source", it.as_str())));
        let rows = reports.rows("releases", &filters).await?;
        if is_release && rows.is_empty() {
            return Err(Error::Input(format!("there is no release {}", self.change)));
        }
        let last: BTreeMap<_, &Row> = rows
            .iter()
            .map(|row| {
                (
                    ["source", "tool", "namespace", "name"].map(|it| row.cell(it)),
                    row,
                )
            })
            .collect();
        let (mut is_met, mut may_yet_be_met, mut lines) = (true, true, Vec::new());
        for ([source, tool, _, name], row) in &last {
            let is = |outcome: Outcome| row.cell("outcome") == outcome.word();
            let took_effect = is(Outcome::Achieved) || self.or_applied && is(Outcome::Applied);
            let authorisation = row.cell("authorisation");
            let is_allowed = !self.authorised || authorisation == Test::Pass.word();
            let is_open = is(Outcome::Pending) || is(Outcome::Unverified);
            is_met &= took_effect && is_allowed;
            may_yet_be_met &= (took_effect || is_open)
                && (is_allowed
                    || authorisation == Test::Unknown.word()
                    || is_open && authorisation.is_empty());
            let mut line = format!(
                "{tool} {name} {} in {source} is {}",
                short_revision(row.cell("revision")),
                row.cell("outcome")
            );
            if !row.cell("gap").is_empty() {
                line += &format!(": {}", row.cell("gap"));
            } else if is(Outcome::Applied) && !took_effect {
                line += ", and no status will confirm it (--or-applied passes that)";
            }
            if !is_allowed {
                line += &format!(", but {}", not_authorised(authorisation));
            }
            lines.push(line);
        }
        let missing = self
            .source
            .iter()
            .find(|source| last.keys().all(|key| key[0] != *source));
        if last.is_empty() || missing.is_some() {
            is_met = false;
            lines.push(format!(
                "No release{} has brought {}",
                missing.map_or(String::new(), |it| format!(" in {it}")),
                self.change
            ));
        }
        let status = lines.join(". ");
        Ok(match (is_met, may_yet_be_met) {
            (true, _) => Answer::Yes(status),
            (false, true) => Answer::NotYet(status),
            (false, false) => Answer::No(status),
        })
    }

    fn describe(&self, change: &Row, mut reasons: Vec<String>) -> String {
        reasons.retain(|reason| !reason.is_empty());
        let mut subject = self.change.clone();
        if change.cell("change_id") != subject {
            subject += &format!(
                " repeats the spec that was set by {}, which",
                change.cell("change_id")
            );
        }
        let mut status = format!("{subject} is {}", change.cell("outcome"));
        for (place, reason) in reasons.iter().enumerate() {
            let joint = if reason.starts_with("but ") {
                ", "
            } else if place == 0 {
                ": "
            } else {
                "; "
            };
            status.extend([joint, reason]);
        }
        status
    }
}

fn not_authorised(result: &str) -> &'static str {
    match result {
        "" => "the policy does not test its authorisation",
        "fail" => "it is not authorised",
        _ => "it is not known to be authorised",
    }
}

/// Why a change that was achieved does not show that the resource is as asked now.
async fn doubt(reports: &Reports<'_>, change: &Row, is_repeat: bool) -> Result<Option<String>> {
    let filters = ["source", "namespace", "name"].map(|column| (column, change.cell(column)));
    let is_its = |row: &Row| {
        ["kind", "group"]
            .iter()
            .all(|column| row.cell(column) == change.cell(column))
    };
    for finding in reports.rows("findings", &filters).await? {
        let is_conflict = finding.cell("finding") == FindingKind::ConflictingStatus.word();
        if is_its(&finding) && is_conflict && finding.cell("ended_at").is_empty() {
            return Ok(Some(format!(
                "but its reporters conflict: {}",
                finding.cell("detail")
            )));
        }
    }
    if !is_repeat {
        return Ok(None);
    }
    let states = reports.rows("state", &filters).await?;
    let is_unmet = |row: &&Row| {
        Outcome::ALL
            .iter()
            .any(|it| it.is_unmet() && it.word() == row.cell("state"))
    };
    let unmet = states.iter().filter(|row| is_its(row)).find(is_unmet);
    Ok(unmet.map(|row| {
        format!(
            "but the resource is now {}: {}",
            row.cell("state"),
            row.cell("gap")
        )
    }))
}

fn awaited(text: &str) -> Result<String, &'static str> {
    let text = text.to_ascii_lowercase();
    if record_id_prefix(&text).is_some() || is_release_id(&text) || is_hash_prefix(&text) {
        return Ok(text);
    }
    Err(
        "it is not a change id (chg- and 20 hex digits), a release id (rel- and 20) or a commit (7 or more)",
    )
}
