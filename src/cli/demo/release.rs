//! The second part of the demo: one change, from its pull request to its running pods.

use crate::cli::Context;
use crate::history::{Action, Change, History, Outcome, Subject, Test, short_revision};
use crate::ingest::import;
use crate::record::Time;
use crate::report::Query;
use crate::sources::{SAMPLE_FILES, Sender, sample_commits};
use crate::text::joined;
use crate::verdicts::judge;
use crate::{Error, Result};

const SOURCE: &str = "delivery";

/// Records a day of releases, and gives the steps of its first approved update, each with its time.
pub async fn steps(context: &Context) -> Result<Vec<[String; 2]>> {
    let recorder = context.recorder().await?;
    let sender = Sender {
        source: SOURCE.into(),
        ..Sender::new(context.delivery())
    };
    recorder
        .record(sample_commits(&sender).map_err(Error::Failed)?)
        .await?;
    for (name, bytes) in SAMPLE_FILES {
        import::from_bytes(&recorder, name, bytes, sender.clone()).await?;
    }
    let query = Query {
        sources: vec![SOURCE.into()],
        ..Query::default()
    };
    let (histories, _) = judge(
        &mut context.snapshot().await?,
        &query,
        Vec::<History>::new(),
        |_, _| {},
    )
    .await?;
    let changes = histories
        .iter()
        .flat_map(|it| it.changes.iter().map(|change| (&it.subject, change)));
    let is_exemplary = |it: &Change| {
        it.action == Action::Update
            && it.outcome() == Outcome::Achieved
            && it.authorisation.overall() == Some(Test::Pass)
    };
    let first = changes
        .filter(|(_, it)| is_exemplary(it))
        .min_by_key(|(_, it)| it.request.when);
    first
        .and_then(|(subject, change)| tell(subject, change))
        .ok_or_else(|| Error::Failed("the sample day has no approved release".into()))
}

fn tell(subject: &Subject, change: &Change) -> Option<Vec<[String; 2]>> {
    let clock = |time: Time| time.utc().format("%H:%M:%S").to_string();
    let (pull, release) = (
        change.link.contributions.first()?,
        change.link.release.as_ref()?,
    );
    let tests = &change.authorisation;
    Some(vec![
        [
            String::new(),
            format!(
                "{} opened the pull request “{}”: {}",
                joined(&pull.people, ", "),
                pull.title,
                pull.pull_request
            ),
        ],
        [
            clock(tests.approved_at?),
            format!(
                "{} approved it, and it was merged as {}.",
                tests.approved_by.join(", "),
                short_revision(&pull.landed)
            ),
        ],
        [
            clock(change.request.when),
            format!(
                "{} changed {} ({}).",
                release.manager.tool,
                subject.kind_and_name(),
                change.summary()
            ),
        ],
        [
            clock(change.achieved_at()?),
            "Its new pods were running and ready: achieved, and authorised.".into(),
        ],
    ])
}
