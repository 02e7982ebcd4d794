//! What an import added, skipped and could not read.

use encoding_rs::Encoding;

use crate::Error;
use crate::record::body::{Gap, Import};
use crate::record::{Resource, Time};
use crate::sources::Found;
use crate::text::counted;

const MAX_FAULTS_NAMED: usize = 20;
/// Further stretches of unreadable lines widen the last gap.
const MAX_GAPS: usize = 50;

#[derive(Debug, Default)]
pub struct Summary {
    pub record: Import,
    pub chosen_encoding: Option<&'static Encoding>,
    remarks: Vec<String>,
    /// The first line that was skipped as another program's.
    pub(super) first_other_log: Option<u64>,
    /// Whether anything but other programs' lines was skipped or found.
    pub(super) has_understood: bool,
    /// The first faults, each with its line.
    faults: Vec<(u64, String)>,
    stretches: Vec<Stretch>,
    last_heard: Option<Time>,
}

/// Unreadable lines with no event between them, and the times of the events on either side.
#[derive(Debug)]
struct Stretch {
    first_line: u64,
    last_line: u64,
    cause: String,
    before: Option<Time>,
    after: Option<Time>,
}

impl Summary {
    pub(super) fn new(file: &str, source: &str) -> Summary {
        let mut summary = Summary::default();
        summary.record.file = Resource::tamed(file);
        summary.record.source = source.into();
        summary
    }

    pub(super) fn count(&mut self, line: u64, found: &Found) {
        for (reason, count) in &found.skipped {
            *self.record.skipped.entry((*reason).into()).or_default() += count;
        }
        self.remarks.extend(found.remarks.iter().cloned());
        if found.other_logs > 0 {
            self.first_other_log.get_or_insert(line);
        }
        self.has_understood |= found.skipped.values().sum::<u64>() > found.other_logs;
        for cause in &found.unreadable {
            self.unreadable(line, cause);
        }
        if let Some((from, until)) = found.heard {
            self.record.heard_from = Some(self.record.heard_from.unwrap_or(from).min(from));
            self.record.heard_until = self.record.heard_until.max(Some(until));
            self.last_heard = Some(until);
            if let Some(stretch) = self.stretches.last_mut() {
                stretch.after.get_or_insert(until);
            }
        }
    }

    pub(super) fn unreadable(&mut self, line: u64, cause: &str) {
        self.record.unreadable += 1;
        if !self.has_enough_faults() {
            self.faults.push((line, cause.into()));
        }
        let is_full = self.stretches.len() == MAX_GAPS;
        match self.stretches.last_mut() {
            Some(last) if last.after.is_none() || is_full => {
                last.last_line = line;
                last.after = None;
            }
            _ => self.stretches.push(Stretch {
                first_line: line,
                last_line: line,
                cause: cause.into(),
                before: self.last_heard,
                after: None,
            }),
        }
    }

    pub fn is_only_other_logs(&self) -> bool {
        self.first_other_log.is_some() && !self.has_understood && self.record.unreadable == 0
    }

    pub(super) fn has_enough_faults(&self) -> bool {
        self.faults.len() == MAX_FAULTS_NAMED
    }

    pub(super) fn gaps(&self) -> Vec<Gap> {
        // The folder is left out, so that the same file imported from elsewhere gives the same gap.
        let path = &self.record.file;
        let file = path.rsplit(['/', '\\']).next().unwrap_or_default();
        let gap = |stretch: &Stretch| {
            let lines = match (stretch.first_line, stretch.last_line) {
                (first, last) if first == last => format!("line {first}"),
                (first, last) => format!("lines {first} to {last}"),
            };
            let times = || stretch.before.into_iter().chain(stretch.after);
            Gap {
                source: self.record.source.clone(),
                from: times().min(),
                until: times().max(),
                cause: format!("{lines} of {file} could not be read: {}", stretch.cause),
                ..Gap::default()
            }
        };
        self.stretches.iter().map(gap).collect()
    }

    /// A line for each fault, as compilers write them.
    pub fn fault_lines(&self) -> Vec<String> {
        let mut faults: Vec<_> = self.faults.iter().collect();
        faults.sort_by_key(|(line, _)| *line);
        let mut lines = Vec::new();
        for (line, cause) in faults {
            lines.push(format!("{}, line {line}: {cause}", self.record.file));
        }
        let more = self.record.unreadable - self.faults.len() as u64;
        if more > 0 {
            lines.push(format!("and {more} more"));
        }
        lines
    }

    /// The error of a file that is refused. `remark` goes between the faults and the verdict.
    pub(super) fn refusal(&self, remark: &str) -> Error {
        let faults = self.fault_lines().join("\n");
        Error::Input(format!("{faults}\n{remark}{}", self.recorded_so_far()))
    }

    /// `error`, with what the import had recorded when it stopped.
    pub(super) fn interruption(&self, error: Error) -> Error {
        let file = &self.record.file;
        let so_far = self.recorded_so_far();
        let told = |cause: &str| format!("{file}: {cause}\n{so_far}");
        let resumable =
            |cause: &str| told(cause) + " Once that is mended, import it again to finish.";
        match error {
            Error::Input(cause) => Error::Input(told(&cause)),
            Error::Conflict(cause) => Error::Conflict(told(&cause)),
            Error::Damaged(cause) => Error::Damaged(told(&cause)),
            Error::Unavailable(cause) => Error::Unavailable(resumable(&cause)),
            Error::OutputClosed => Error::OutputClosed,
            other => Error::Failed(resumable(&other.to_string())),
        }
    }

    fn recorded_so_far(&self) -> String {
        let Import { file, added, .. } = &self.record;
        match added {
            0 => format!("Nothing from {file} was recorded."),
            _ => format!("Before that, {added} of its records were added."),
        }
    }

    /// The counts, which for a dry run are in the conditional.
    pub fn sentence(&self, is_dry_run: bool) -> String {
        let import = &self.record;
        let added = if is_dry_run { "would add" } else { "added" };
        let records = counted(import.added, "record");
        let mut text = format!(
            "{}: {added} {records}, already had {}",
            import.file, import.already_had
        );
        if !import.skipped.is_empty() {
            let mut reasons: Vec<_> = import.skipped.iter().collect();
            reasons.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
            let reasons: Vec<_> = reasons.iter().map(|(it, n)| format!("{it}: {n}")).collect();
            let events = counted(import.skipped.values().sum(), "event");
            text += &format!(", skipped {events} ({})", reasons.join("; "));
        }
        if let count @ 1.. = import.unreadable {
            let is = if is_dry_run { "would be" } else { "is" };
            text += &format!(", could not read {count}; a coverage gap {is} recorded");
        }
        if let Some(encoding) = self.chosen_encoding {
            let name = encoding.name();
            text += &format!("; its text was taken to be {name} (--encoding names another)");
        }
        for remark in &self.remarks {
            text += &format!("\n{}: {remark}", import.file);
        }
        text
    }
}
