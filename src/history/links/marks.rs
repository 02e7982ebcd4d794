//! What one record says of a release. A source reads the mark; `releases` puts the marks together.

use std::collections::BTreeMap;

use super::{DAY, Links, day_key};
use crate::history::{Actor, Evidence, Interpreter, Manager, ToolState};
use crate::record::{Header, Id, Record, Time};

#[derive(Debug, Clone, PartialEq)]
pub struct Mark {
    pub manager: Manager,
    /// Tells the manager's releases apart. Empty, with `ToolState::Removed`, for the manager itself.
    pub run: String,
    /// A later release may have the same `run`.
    pub is_run_reused: bool,
    /// Empty while the tool has not said.
    pub revision: String,
    pub state: ToolState,
    pub actor: Actor,
    /// Who set the release off, if the tool says.
    pub on_behalf_of: String,
    /// Empty for a release that comes from no repository.
    pub delivered: Vec<Delivered>,
}

/// What a release takes from one repository.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Delivered {
    pub commit: String,
    /// The commit of the last release that succeeded. Empty if there was none.
    pub since: String,
    /// The branch or tag that is followed. Empty for the repository's default.
    pub branch: String,
    /// The folders and files that are built. The empty path is the whole repository.
    pub paths: Vec<String>,
}

/// The headers of the records that may hold a source's marks.
pub struct MarkPattern {
    pub types: &'static [&'static str],
    pub group: &'static str,
    pub name_prefix: &'static str,
}

impl MarkPattern {
    pub fn matches(&self, header: &Header) -> bool {
        header.resource.group == self.group
            && header.resource.name.starts_with(self.name_prefix)
            && self.types.contains(&header.record_type.as_str())
    }
}

pub(super) fn of_record(source: &dyn Interpreter, record: &Record) -> Vec<Mark> {
    if source.may_mark_release(&record.header) {
        source.release_marks(record)
    } else {
        Vec::new()
    }
}

/// Whether a mark says nothing new. Each day's first is kept, so that days can be looked up alone.
fn repeats(earlier: (Time, &[Mark]), later: (Time, &[Mark])) -> bool {
    let is_told = later.1.iter().all(|it| it.state != ToolState::Unknown);
    is_told && earlier.1 == later.1 && day_key(earlier.0) == day_key(later.0)
}

/// The keys of those records of one name that say something new. Each comes with whether to file it, in order of time.
pub fn telling_marks<'r>(
    source: &dyn Interpreter,
    records: impl Iterator<Item = (&'r Record, bool)>,
) -> Vec<(String, u64)> {
    let mut keys = Vec::new();
    let mut last = (Time::MIN, Vec::new());
    for (record, is_to_file) in records {
        let (when, marks) = (Evidence::of(record).when, of_record(source, record));
        if marks.is_empty() || repeats((last.0, &last.1), (when, &marks)) {
            continue;
        }
        if is_to_file {
            keys.extend(Links::keys_of_mark(record).map(|key| (key, record.header.seq)));
        }
        last = (when, marks);
    }
    keys
}

pub(super) struct Marked {
    pub evidence: Evidence,
    pub mark: Mark,
}

/// One manager's marks, in order of time.
#[derive(Default)]
pub(super) struct Marks(BTreeMap<(Time, Id, String), Marked>);

impl Marks {
    pub fn add(&mut self, record: &Record, mark: Mark) {
        let evidence = Evidence::of(record);
        self.0.insert(
            (evidence.when, evidence.id, mark.run.clone()),
            Marked { evidence, mark },
        );
    }

    pub fn all(&self) -> impl DoubleEndedIterator<Item = &Marked> {
        self.0.values()
    }

    /// Those of the day of `time`, and of the days before and after.
    pub fn around(&self, time: Time) -> impl Iterator<Item = &Marked> {
        let day_micros = DAY.duration().as_micros() as i64;
        let midnight = Time::from_micros(time.micros() - time.micros().rem_euclid(day_micros));
        let [from, to] =
            [midnight - DAY, midnight + DAY + DAY].map(|it| (it, Id::ZERO, String::new()));
        self.0.range(from..to).map(|(_, marked)| marked)
    }
}

impl Links {
    /// The records of all the marks that say something new.
    pub fn telling_records(&self) -> Vec<u64> {
        let mut seqs = Vec::new();
        for marks in self.marks.values() {
            let mut last: (Time, &[Mark]) = (Time::MIN, &[]);
            for marked in marks.all() {
                let this = (marked.evidence.when, std::slice::from_ref(&marked.mark));
                if !repeats(last, this) {
                    seqs.push(marked.evidence.seq);
                }
                last = this;
            }
        }
        seqs
    }
}
