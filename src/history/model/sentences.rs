//! The words in which gaps, obstacles and findings are shown. Nothing reads these back.

use std::collections::BTreeSet;
use std::fmt::{Display, Formatter, Result};

use super::*;
use crate::text::{counted, shortened};

const MAX_DIFF_VALUE_CHARS: usize = 1000;

fn joined<T: ToString>(parts: impl IntoIterator<Item = T>, separator: &str) -> String {
    let parts: Vec<String> = parts.into_iter().map(|part| part.to_string()).collect();
    parts.join(separator)
}

/// The text after a separator, or nothing if the text is empty.
fn after(separator: &str, text: impl ToString) -> String {
    let text = text.to_string();
    if text.is_empty() {
        text
    } else {
        format!("{separator}{text}")
    }
}

fn cited(seqs: &[u64]) -> String {
    joined(seqs.iter().map(|seq| format!("record {seq}")), ", ")
}

fn found_altered(fields: &[String]) -> String {
    if fields.is_empty() {
        return "a refresh found it gone, or its provider no longer knows it".into();
    }
    format!("a refresh found it altered: {}", fields.join(", "))
}

/// Twelve digits of a commit's hash; any other revision whole.
pub fn short_revision(revision: &str) -> &str {
    if crate::record::repository::is_hash(revision) {
        &revision[..12]
    } else {
        revision
    }
}

impl Display for Manager {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let Manager {
            name,
            namespace,
            tool,
        } = self;
        if namespace.is_empty() || namespace == name {
            write!(f, "{tool} {name}")
        } else {
            write!(f, "{tool} {namespace}/{name}")
        }
    }
}

impl Display for ReleaseName {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(
            f,
            "{}{}",
            self.manager,
            after(", revision ", short_revision(&self.revision))
        )
    }
}

impl ToolState {
    pub fn word(&self) -> &'static str {
        match self {
            ToolState::Running => "running",
            ToolState::Succeeded => "succeeded",
            ToolState::Failed(_) => "failed",
            ToolState::Unknown | ToolState::Removed => "unknown",
        }
    }
}

impl Display for Link {
    fn fmt(&self, f: &mut Formatter) -> Result {
        use LinkNote::*;
        let release = joined(&self.release, "");
        let sentence = |note: &LinkNote| match note {
            ReleaseByRun => format!("made by {release}"),
            ReleaseByLabels => {
                format!("made while {release} ran, which the object names as its manager")
            }
            ReleaseByTime => format!("made while {release} ran, and by the same identity"),
            CommitByFields => "the commit is the last of that release to edit these fields".into(),
            CommitByElimination => {
                "the commit is the only one of that release that could have made it".into()
            }
            CommitAsAsserted => "the request itself names the commit".into(),
            PullByHash => "the pull request names the commit or its merge".into(),
            PullByRebase => {
                "the commit was rebased in one go with the one that the pull request names".into()
            }
            NoPull => {
                "no pull request is on record for the commit, so nothing confirms its author".into()
            }
            Repair => "it only puts back what was edited by hand".into(),
            NotTheSignedCommit(hash) => format!(
                "it names another commit than {hash}, which its pipeline's signed token gives"
            ),
            NotMerged => "the pull request is not on record as merged".into(),
            NoReleaseOnRecord => {
                "the object names a manager, and no release of it is on record for that time".into()
            }
            CommitsNotOnRecord(hash) => format!(
                "the commits that lead to {} are not all on record",
                short_revision(hash)
            ),
            NoCommitEditsIt => "no commit of that release edits it".into(),
            SeveralCommits => "several commits of that release could have made it".into(),
            SeveralPulls => "several pull requests claim the commit".into(),
        };
        f.write_str(&joined(self.basis.iter().map(sentence), "; "))
    }
}

impl Outcome {
    /// For someone who meets the word for the first time.
    pub fn meaning(self) -> &'static str {
        match self {
            Outcome::Achieved => "A trusted status shows that it took effect.",
            Outcome::Partial => "Some of its edits took effect, and the rest were overwritten.",
            Outcome::Superseded => "It was replaced before it took effect.",
            Outcome::Failed => "The platform gave up on it.",
            Outcome::Pending => {
                "It is under way: what was reported still differs from what was requested."
            }
            Outcome::Unverified => "No trusted status says whether it took effect.",
            Outcome::Applied => "It was stored, and nothing more has to happen for it.",
            Outcome::Degraded => "It had taken effect, and that was lost.",
        }
    }
}

impl Change {
    /// Every edit, with its whole path.
    pub fn diff(&self) -> String {
        let edits = self.edits.iter().flatten().map(|edit| {
            let values = edit.values(!self.action.edits_existing(), MAX_DIFF_VALUE_CHARS);
            format!(
                "{}: {}",
                edit.path,
                shortened(&values, 2 * MAX_DIFF_VALUE_CHARS)
            )
        });
        joined(edits, "; ")
    }
}

impl Justification {
    pub fn origins(&self) -> String {
        let origins = self.origins.iter().map(|(field, origin)| match origin {
            Origin::Record => format!("{field} in the record"),
            Origin::Reason => format!("{field} in the reason"),
            Origin::Token => format!("{field} authenticated by the pipeline's signed token"),
            Origin::Tag(key) => format!("{field} in {key}"),
        });
        joined(origins, "; ")
    }
}

impl Display for StageRun {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let StageRun {
            stage,
            result,
            evidence,
            reporter,
            link,
            ..
        } = self;
        write!(
            f,
            "{stage} {result} at {} by {reporter}, record {}{}",
            evidence.when,
            evidence.seq,
            after(", ", link)
        )
    }
}

impl Display for ShownEdit {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match &self.old {
            Some(old) => write!(f, "{}: {old} → {}", self.field, self.new),
            None => write!(f, "{}: {}", self.field, self.new),
        }
    }
}

impl Display for Rest {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Rest::Nothing => Ok(()),
            Rest::MoreEdits(count) => write!(f, "and {count} more"),
            Rest::UnknownBefore => f.write_str("the state before it is unknown"),
            Rest::UnknownContent => f.write_str("content unknown"),
        }
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let (edits, rest) = (joined(&self.edits, "; "), after("; ", self.rest));
        let is_unknown = matches!(self.rest, Rest::UnknownBefore | Rest::UnknownContent);
        if self.action != Action::Update || is_unknown {
            write!(f, "{}{}{rest}", self.action.word(), after(": ", edits))
        } else if self.rollback {
            write!(f, "rollback: {edits}{rest}")
        } else {
            write!(f, "{edits}{rest}")
        }
    }
}

impl Display for RuleName {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(match self {
            RuleName::Operator(project) => return write!(f, "built-in rule for {project}"),
            RuleName::PolicyLine(line) => return write!(f, "policy line {line}"),
            RuleName::None => "",
            RuleName::Kind(kind) => kind,
            RuleName::Stages => "stages",
            RuleName::Conditions => "conditions",
            RuleName::PhaseWord => "phase word",
            RuleName::Flag => "flag",
            RuleName::ReplicaCounts => "replica counts",
            RuleName::MirroredFields => "mirrored fields",
            RuleName::Gone => "gone",
        })
    }
}

impl Display for Idleness {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(match self {
            Idleness::Paused => "paused",
            Idleness::Suspended => "suspended",
            Idleness::Off => "switched off",
            Idleness::AtZero => "at zero copies",
        })
    }
}

impl Display for Staleness {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let Staleness { last, fresh_for } = self;
        write!(
            f,
            "the last status was from {last}, and may be no older than {fresh_for}"
        )
    }
}

impl Display for Gap {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(&joined(self.0.iter().map(Shortfall::sentence), "; "))
    }
}

impl Shortfall {
    fn sentence(&self) -> String {
        use Shortfall::*;
        match self {
            Differs(it, word) => {
                let observed = format!("{}{}", it.observed, after(" ", word));
                format!("{}: {} requested, {observed}", it.field, it.requested)
            }
            Replicas {
                requested,
                count,
                word,
                updated,
            } => {
                let updated = updated
                    .map(|count| format!(", {count} updated"))
                    .unwrap_or_default();
                format!("replicas: {requested} requested, {count} {word}{updated}")
            }
            Condition(name, value) => format!("{name} is {value}"),
            Field(field, value) => format!("{field}: {value}"),
            Fraction(field, count, total) => format!("{field}: {count} of {total}"),
            StagesLeft(stages) => format!("stages left: {}", stages.join(", ")),
            LiveAnyway(stage) => format!("it went live all the same, as {stage} passed"),
            Drifted(running) => format!("{running} went live, which no request in force asks for"),
            WholeFailed(word) => format!("every stage passed, and the whole is {word}"),
            RuleNotMet(fields) => {
                let fields = fields
                    .iter()
                    .map(|(field, value)| format!("{field} is {value}"));
                let sentence = format!("the rule is not met: {}", joined(fields, ", "));
                sentence.trim_end_matches([':', ' ']).into()
            }
            RuleError(part, why) => format!("`{part}` gives no answer: {why}"),
            UnknownWord(field, word) => format!("{field}: {word:?} is not a word that we know"),
            UndefinedState(word) => format!("{word:?} is not a state that the policy allows"),
            OlderCondition(name) => format!("{name} is about an earlier generation"),
            OlderGenerationField(field) => format!("{field} is an earlier generation"),
            OfKind(words) => words.to_string(),
            UnreadableAmount(field, value) => {
                format!("{field}: {value:?} cannot be read as an amount")
            }
            NoSignOfSuccess => "the status shows no sign of success".into(),
            OldFailure => "the status still shows a failure from before the change".into(),
            NoRule => "no rule can read the status".into(),
            NoListOfStages => "stages are reported, and no list says which are needed".into(),
            NoStageReported => "no status names a stage".into(),
            NoSpec => "no spec is on record".into(),
            NoStatus => "no status has been reported for it".into(),
            UnknownSpec => "its content is not known".into(),
            UnknownStatus => "a status was reported, and its content is not known".into(),
            Erased => "erased content could have decided it".into(),
            Stale(staleness) => staleness.to_string(),
            Untried(idle) => format!("not tried yet, as it is {idle}"),
            NeverTookEffect(idle, change) => {
                format!("it is {idle}, and this never took effect: {change}")
            }
            LeftOver => "the status says what it said before the change".into(),
            Unordered => {
                "another spec has the same time, and the status does not show which is in force"
                    .into()
            }
            Overwritten(fields) => {
                format!("overwritten before it took effect: {}", fields.join(", "))
            }
            NameTaken => "another has taken its name, and no status says that it is gone".into(),
            GoneByUntrustedWord => "it was reported gone by someone who is not its reporter".into(),
            GoneUnconfirmed => "no trusted status says that it is gone".into(),
            GoneUnasked => "it is gone, and no deletion was asked".into(),
            FoundAltered(fields) => found_altered(fields),
        }
    }
}

impl Display for Obstacle {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(&self.words)?;
        let mut separator = if self.words.is_empty() { "" } else { "; " };
        for OwnedObstacle {
            resource,
            others,
            words,
            ..
        } in &self.owned
        {
            match others {
                0 => write!(f, "{separator}{resource}: {words}")?,
                _ => write!(f, "{separator}{resource} and {others} more: {words}")?,
            }
            separator = "; ";
        }
        Ok(())
    }
}

impl Detail {
    /// For a regression, what was lost and why.
    pub fn loss(&self) -> Option<String> {
        let Detail::Regressed { gap, words, owned } = self else {
            return None;
        };
        let own = format!("{}; {}", gap.to_string().trim(), words.trim());
        Some(format!(
            "{}{}",
            own.trim_end_matches([';', ' ']),
            after("; ", owned)
        ))
    }

    fn sentence(&self) -> String {
        use Detail::*;
        match self {
            Stuck {
                after: span,
                gap,
                obstacle,
            } => format!(
                "no progress for {span} or more: {gap}{}",
                after("; ", obstacle)
            ),
            Unanswered {
                after: span,
                obstacle,
            } => {
                let obstacle = after("; ", obstacle);
                format!("no status about this change came within {span}{obstacle}")
            }
            Stale(staleness) => staleness.to_string(),
            Regressed { .. } => {
                let loss = self.loss().unwrap_or_default();
                format!("was achieved, then lost with no new request: {loss}")
            }
            IntentLowered {
                edit,
                unmet_id,
                had_failed,
                gap,
            } => {
                let fate = if *had_failed {
                    "had failed"
                } else {
                    "was stuck"
                };
                format!("asked for less ({edit}) while {unmet_id} {fate} ({gap})")
            }
            ForeignStatus {
                by_author,
                claims_success,
            } => {
                let how = if *by_author {
                    "of their own change, which the policy forbids"
                } else {
                    "without being its reporter"
                };
                let claim = if *claims_success {
                    ", claiming success"
                } else {
                    ""
                };
                format!("wrote the status {how}{claim}; it was not counted")
            }
            Denied(Denial::ByPlatform { verb, target }) => {
                format!("was not allowed to {verb} {target}")
            }
            Denied(Denial::ByRecorder { attempted, cause }) => {
                format!("was refused a write ({attempted}): {cause}")
            }
            Denied(Denial::Erased) => "a write was refused".into(),
            Missed(missed) => missed.sentence(),
            HeadAhead {
                recorded_at,
                first_seq,
            } => format!(
                "the ledger had reached {recorded_at}, ahead of the recorder's clock, so one of two clocks was \
                 wrong; from record {first_seq} on, recorded_at does not show when a record was written"
            ),
            ClockSkew { records, first_seq } => format!(
                "{}, from record {first_seq} on, came dated in the future; \
                 the time of recording is used for order",
                counted(*records, "record")
            ),
            Erased {
                records,
                first_seq,
                ledger_wide,
            } => {
                let among = if *ledger_wide {
                    "among notes, approvals and records of coverage, "
                } else {
                    ""
                };
                let records = counted(*records, "record");
                format!(
                    "{among}{records}, from record {first_seq} on, lost author or body to an erasure"
                )
            }
            Conflict {
                achieved_by,
                disputed_by,
            } => format!("{achieved_by} reports it achieved, and {disputed_by} does not"),
            HollowReady {
                resource,
                relation,
                after,
            } => {
                let relation = match relation {
                    Relation::Owns => "owns",
                    Relation::DependsOn => "depends on",
                };
                format!(
                    "reports ready while {resource}, which it {relation}, has not been for {after} or more"
                )
            }
            UndefinedState(word) => {
                let word = shortened(word, 80);
                format!("reported the state {word:?}, which the policy does not allow")
            }
            Control(note) => note.to_string(),
            Drift(running) => format!("{running} is running, which no request in force asks for"),
            EditedByHand(manager, summary) => {
                format!("edited by hand, though {manager} manages it from a repository: {summary}")
            }
            FoundAltered(fields) => found_altered(fields),
            Rewritten {
                repository,
                branch,
                lost,
            } => format!(
                "the branch {branch} of {repository} was rewritten: it no longer contains {lost}"
            ),
            Cleared { was, detail, by } => format!(
                "was {} ({detail}) until record {}, which is dated {} and was recorded at {}",
                was.word(),
                by.seq,
                by.at,
                by.recorded_at
            ),
        }
    }
}

impl Display for Detail {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(&self.sentence())
    }
}

impl Missed {
    pub fn sentence(&self) -> String {
        use Missed::*;
        match self {
            Recorded(cause) => cause.clone(),
            ErasedCause => "its cause was erased".into(),
            Restored { lost_from, reason } => {
                let lost = lost_from.map(|seq| format!(" from seq {seq} on")).unwrap_or_default();
                format!("the database was restored, and records{lost} were lost: {reason}")
            }
            CollectorStateLost { had_stopped: true } => "the collector was not running, and started again without its state".into(),
            CollectorStateLost { had_stopped: false } => "the collector was not running for part of this time, and lost the state that says which".into(),
            UnknownUid => "a status names a uid of which no spec is on record".into(),
            GenerationAhead { named, known } => format!("a status reports on generation {named}, and the last spec on record is {known}"),
            GenerationWithoutSpec(named) => format!("a status reports on generation {named}, whose spec is not on record"),
            GenerationsSkipped { now, before } => format!("generations were skipped: {now} follows {before}"),
            UnrecordedWrite => "the spec changed, and the write is not on record".into(),
            UnrecordedDeletion => "it was deleted, and the request is not on record".into(),
            Withheld => "the details are withheld from a token with limits".into(),
        }
    }
}

impl VoidDecision {
    pub fn sentence(&self) -> String {
        match self {
            VoidDecision::ApproverErased => "an approver's name was erased".into(),
            VoidDecision::Placeholder { seq } => {
                format!("record {seq} names nobody as its approver")
            }
            VoidDecision::NotAnApprover { seq } => format!("record {seq} is by no listed approver"),
            VoidDecision::Stale { seq } => {
                format!("the approval in record {seq} is of another commit than the last")
            }
            VoidDecision::Dismissed { seq } => format!("the review in record {seq} was dismissed"),
            VoidDecision::OfUnknownCommit { seq } => {
                format!("the approval in record {seq} does not say which commit it is of")
            }
            VoidDecision::Lapsed { seq, after } => {
                format!("the approval in record {seq} was older than {after}")
            }
        }
    }
}

impl Display for ControlNote {
    fn fmt(&self, f: &mut Formatter) -> Result {
        use ControlNote::*;
        let sentence = match self {
            Exempt => "the policy exempts its author".into(),
            Repair => "it only puts back what was edited by hand, so it needs no approval".into(),
            Emergency => "the ticket that it names makes it an emergency".into(),
            Rejected(seqs) => format!("rejected in {}", cited(seqs)),
            MayHaveBeenRejected => "an erased record may have rejected it".into(),
            TooFewApprovals {
                approvals,
                needed,
                ticket,
                pull_request,
                void,
                doubt,
            } => {
                let lack = match (approvals, ticket.as_str()) {
                    (0, "") if pull_request.as_deref() == Some("") => "its commit has no pull request on record, and so no approval".into(),
                    (0, "") if let Some(url) = pull_request => format!("{url} has no approval that counts"),
                    (0, "") => "it has no ticket and no approval".into(),
                    (0, _) => format!("ticket {ticket} has no approval that counts"),
                    _ => format!("approved by {approvals} of the {needed} who are needed"),
                };
                let void: BTreeSet<String> = void.iter().map(VoidDecision::sentence).collect();
                let doubt = doubt.map_or("", |doubt| match doubt {
                    ApprovalDoubt::DeadlineAhead => "; the deadline for approval has not passed yet",
                    ApprovalDoubt::NeverRan => ", and it never took effect",
                    ApprovalDoubt::UnknownCommit => "; it is in doubt, as the commit that was made or approved is not known",
ApprovalDoubt::Erased => {
                        "; it is in doubt, as erased content could have decided it"
                    }
                    ApprovalDoubt::UnknownRequest => {
                        "; it is in doubt, as the request's content is not known"
                    }
                });
                format!("{lack}{}{doubt}", after("; ", joined(void, "; ")))
            }
            AuthorUnknown => "its author is not known".into(),
            ApproverMayBeAuthor => "an approver may have made it".into(),
            NobodyBehindAuthor => "a service or a shared account made it, and named nobody as being behind it".into(),
ApproverNotDistinct(seqs) => format!("nothing shows that the approver in {} is another person", cited(seqs)),
OnlyADay { seq } => format!("the approval in record {seq} has only a day, and may have come after the change"),
TicketReused { ticket, first_id } => format!("ticket {ticket} had already been used by {first_id}"),
Untested { stages, is_live } => {
let stages = stages.iter().map(|(stage, result)| format!("{stage} ({})", result.as_deref().unwrap_or("not reported")));
let start = if *is_live { "it went live before these stages had passed" } else { "these stages have not passed" };
format!("{start}: {}", joined(stages, ", ")) }
HasNotRun => "nothing shows that it ran, so this is no finding".into(),
FreezeNotYetKnown => "it has not taken effect, inside a freeze or outside".into(),
FrozenNow(reason) => format!("a freeze is in force{}", after(": ", reason)),
NothingTested => "the policy asks for no approval, freeze or earlier stage here; check its namespace and kind".into(),
Replaced => "a later request has replaced it".into(),
            SelfApproved(seqs) => format!("approved by its own author, in {}", cited(seqs)),
            Late { by, seq } => format!("approved {by} too late, in record {seq}"),
            InTimeAsAsserted { recorded_at } => format!(
                "the approval is dated in time, but was not recorded until {recorded_at}, so that date is only its source's word"
            ),
            EmergencyInFreeze => "made during a freeze, which its emergency ticket allows".into(),
            InFreeze(reason) => {
                let sentence = format!("made during a freeze: {reason}");
                sentence.trim_end_matches([':', ' ']).into()
            }
            OutsideFreezeAsAsserted { recorded_at } => format!(
                "the change is dated outside a freeze, but was not recorded until {recorded_at}, so that date is only its source's word"
            ),
        };
        f.write_str(&sentence)
    }
}
