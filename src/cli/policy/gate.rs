//! `askgot gate`.

use clap::Args;

use super::poll::{Answer, Poll, Reports, change_id};
use crate::Result;
use crate::cli::{Context, Exit};
use crate::history::GateAnswer;

#[derive(Args)]
#[command(
    after_help = "Example:\n  askgot gate chg-1f0c6a52e9b3477d80a1 --timeout 4h && ./deploy\n\n\
    Waits for approvals and earlier stages. Exits 1 at once on a rejection, a freeze or a failed\n\
    stage, where the policy tests nothing, and when time runs out."
)]
pub struct Gate {
    /// The change's id, as `record spec` and `report changes` give it
    #[arg(value_parser = change_id)]
    change: String,

    #[command(flatten)]
    poll: Poll,
}

impl Gate {
    pub async fn run(self, context: &Context) -> Result<Exit> {
        self.poll
            .run(context, async |reports| look(reports, &self.change).await)
            .await
    }
}

async fn look(reports: &Reports<'_>, id: &str) -> Result<Answer> {
    let Some(row) = reports.row_of("gate", id).await? else {
        reports.change(id).await?;
        return Ok(Answer::No(format!(
            "{id} must not go ahead: the policy does not test such a change"
        )));
    };
    let say = |verdict: &str| match row.cell("reason") {
        "" => format!("{id} {verdict}"),
        reason => format!("{id} {verdict}: {reason}"),
    };
    Ok(match row.cell("gate") {
        word if word == GateAnswer::Go.word() => Answer::Yes(say("may go ahead")),
        word if word == GateAnswer::Wait.word() => Answer::NotYet(say("must wait")),
        _ => Answer::No(say("must not go ahead")),
    })
}
