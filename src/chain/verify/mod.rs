//! Checks a stream of records against checkpoints and keys, in constant memory, and goes on past damage.

mod attestations;
mod finish;

use std::collections::BTreeMap;

use super::{
    Checkpoint, Fault, Head, Note, Roots, SignedCheckpoint, Subtree, Timestamp, Tree, Verification,
    VerifierKey, WitnessKey,
};
use crate::record::{FORMAT_VERSION, Hash, Ranges, Record, Time, body, types};

const MAX_FAULTS: usize = 10;

/// What the reader got from somewhere other than the ledger's operators.
#[derive(Default, Clone)]
pub struct Outside {
    pub checkpoints: Vec<SignedCheckpoint>,
    pub witnesses: Vec<WitnessKey>,
    pub roots: Option<Roots>,
}

impl Outside {
    pub fn of(checkpoint: Option<SignedCheckpoint>) -> Outside {
        Outside {
            checkpoints: Vec::from_iter(checkpoint),
            ..Outside::default()
        }
    }

    pub fn is_empty(&self) -> bool {
        self.checkpoints.is_empty() && self.witnesses.is_empty() && self.roots.is_none()
    }
}

/// What the records are held against.
#[derive(Default)]
pub struct Claims {
    /// `None` if it is missing or unreadable, which the caller reports with `fault`.
    pub newest: Option<SignedCheckpoint>,
    /// Older checkpoints that the ledger keeps.
    pub kept: Vec<SignedCheckpoint>,
    pub outside: Outside,
    /// The cosigned checkpoints and the timestamps that the ledger or pack offers.
    pub cosigned: Vec<SignedCheckpoint>,
    pub timestamps: Vec<Timestamp>,
    /// Keys from outside the ledger. The ledger must name one of them.
    pub trusted: Vec<VerifierKey>,
    /// The records are a pack's, so the ledger may have grown since.
    pub of_pack: bool,
    /// The pack is compact, and so may withhold any content but a key's.
    pub is_compact: bool,
}

/// A row that is no record.
#[derive(Debug)]
pub struct Unreadable {
    pub seq: u64,
    pub why: String,
}

/// The last row seen. Its leaf hash is settled when the next row names it.
struct LastRow {
    seq: u64,
    /// Set if header and stored hash agree.
    agreed: Option<Hash>,
    stored: Hash,
}

#[derive(Default)]
struct PartRanges {
    authors: Ranges,
    bodies: Ranges,
}

pub struct Verifier {
    claims: Claims,
    found: Verification,
    tree: Tree,
    last: Option<LastRow>,
    last_recorded_at: Time,
    control: Hash,
    /// The root at each size that a checkpoint claims, once reached.
    roots: BTreeMap<u64, Option<Hash>>,
    /// Each key, and the `seq` from which it signs.
    keys: Vec<(u64, VerifierKey)>,
    restores: Vec<(u64, body::Restore)>,
    absent: PartRanges,
    erased: PartRanges,
    /// Content that a pack leaves out on purpose.
    withheld: Ranges,
    /// Records for which a compact pack has only nodes of the tree.
    skipped: Ranges,
    completed: Vec<(Subtree, Hash)>,
}

impl Verifier {
    pub fn new(claims: Claims) -> Verifier {
        let all = claims
            .newest
            .iter()
            .chain(&claims.kept)
            .chain(&claims.outside.checkpoints)
            .chain(&claims.cosigned)
            .chain(claims.timestamps.iter().map(|it| &it.checkpoint));
        let size = claims.newest.as_ref().map_or(0, |newest| newest.claim.size);
        Verifier {
            roots: all
                .map(|checkpoint| (checkpoint.claim.size, None))
                .collect(),
            found: Verification {
                size,
                key_from_outside: !claims.trusted.is_empty(),
                held_to_checkpoint: !claims.outside.checkpoints.is_empty(),
                ..Verification::default()
            },
            claims,
            tree: Tree::default(),
            last: None,
            last_recorded_at: Time::MIN,
            control: Hash::ZERO,
            keys: Vec::new(),
            restores: Vec::new(),
            absent: PartRanges::default(),
            erased: PartRanges::default(),
            withheld: Ranges::default(),
            skipped: Ranges::default(),
            completed: Vec::new(),
        }
    }

    /// Reports damage that is not in a record.
    pub fn fault(&mut self, how: impl Into<String>) {
        self.found.faults.push(Fault {
            seq: None,
            how: how.into(),
        });
    }

    fn bad_range(&mut self, first: u64, last: u64, how: impl Into<String>) {
        let faults = &mut self.found.faults;
        if !self.found.bad_records.contains(first) {
            let place = faults.partition_point(|fault| fault.seq.is_some_and(|seq| seq < first));
            if place < MAX_FAULTS {
                faults.insert(
                    place,
                    Fault {
                        seq: Some(first),
                        how: how.into(),
                    },
                );
            }
        }
        self.found.bad_records.add(first, last);
    }

    fn bad(&mut self, seq: u64, how: impl Into<String>) {
        self.bad_range(seq, seq, how);
    }

    /// Rows come in order of `seq`.
    pub fn push(&mut self, row: Result<&Record, Unreadable>) {
        match row {
            Ok(record) if record.header.seq == 0 => self.bad(0, "no record can have this seq"),
            Ok(record) => self.push_record(record, false),
            Err(Unreadable { seq, why }) => {
                if seq > self.last_seq() {
                    self.settle_last(seq, None);
                    self.last = Some(LastRow {
                        seq,
                        agreed: None,
                        stored: Hash::ZERO,
                    });
                }
                self.bad(seq, why);
            }
        }
    }

    /// For a record whose content a pack may leave out.
    pub fn push_withheld(&mut self, record: &Record) {
        let may_withhold =
            !record.header.is_control() || self.claims.is_compact && !record.is(types::KEY);
        self.push_record(record, may_withhold);
    }

    /// Takes the root of a subtree in place of its records, and gives the subtree if one of that height starts here.
    pub fn push_node(&mut self, height: u32, root: Hash) -> Option<Subtree> {
        let first = self.last_seq() + 1;
        self.settle_last(first, None);
        let fits = self.tree.size() + 1 == first && self.tree.push_subtree(height, root);
        let seq = if fits { self.tree.size() } else { first };
        self.last = Some(LastRow {
            seq,
            agreed: None,
            stored: Hash::ZERO,
        });
        if !fits || first == 1 {
            self.bad(first, "a node stands in its place that does not fit there");
            return None;
        }
        self.skipped.add(first, seq);
        self.note_root();
        Some(Subtree {
            height,
            index: (first - 1) >> height,
        })
    }

    /// Takes the erasure in record `seq`.
    pub fn account_for(&mut self, seq: u64, erasure: &body::Erasure) {
        for &(first, last) in &erasure.authors {
            self.erased.authors.add(first, last.min(seq - 1));
        }
        for &(first, last) in &erasure.bodies {
            self.erased.bodies.add(first, last.min(seq - 1));
        }
    }

    /// Whether nothing has been found wrong so far.
    pub fn is_sound(&self) -> bool {
        self.found.is_intact()
    }

    fn last_seq(&self) -> u64 {
        self.last.as_ref().map_or(0, |last| last.seq)
    }

    fn push_record(&mut self, record: &Record, withheld: bool) {
        let header = &record.header;
        let seq = header.seq;
        if seq <= self.last_seq() {
            return self.bad(seq, "it appears twice, or out of order");
        }
        let agreed = Some(record.hash).filter(|stored| *stored == header.hash());
        self.settle_last(seq, Some((header.prev, agreed.is_some())));
        self.last = Some(LastRow {
            seq,
            agreed,
            stored: record.hash,
        });
        if agreed.is_none() {
            let how =
                "its header does not match its hash, so a column was edited or the row was moved";
            self.bad(seq, how);
        } else if header.version != FORMAT_VERSION {
            let version = header.version;
            let how = format!("it has format version {version}, which this release does not know");
            self.bad(seq, how);
        } else if header.recorded_at < self.last_recorded_at {
            self.bad(seq, "it was recorded before the record that precedes it");
        } else {
            self.last_recorded_at = header.recorded_at;
        }
        let size = self.found.size;
        if self.claims.newest.is_some() && seq > size {
            let how = format!("it lies past the newest checkpoint, which signs {size} records");
            self.bad(seq, how);
        }
        if withheld {
            self.withheld.add(seq, seq);
        }
        self.check_content(record, withheld);
        if header.is_control() {
            self.control = Head::next_control(self.control, record.hash);
            self.follow_control(record);
        } else if seq == 1 {
            self.bad(1, "the first record does not name the ledger's key");
        }
    }

    /// Puts the rows before `seq` into the tree. `link` is the `prev` of row `seq`, and whether that row is sound.
    fn settle_last(&mut self, seq: u64, link: Option<(Hash, bool)>) {
        let last = self.last.take();
        let after = last.as_ref().map_or(1, |last| last.seq + 1);
        // The hash that a sound row gives for the row just before it.
        let named = match link {
            Some((prev, true)) if seq == after => Some(prev),
            _ => None,
        };
        if let Some(last) = last {
            if last
                .agreed
                .zip(named)
                .is_some_and(|(own, named)| own != named)
            {
                let how = "it is not the record that the next one follows, so one of the two was replaced";
                self.bad(last.seq, how);
            }
            if last.seq == self.tree.size() + 1 {
                self.add_leaf(named.or(last.agreed).unwrap_or(last.stored));
            }
        } else if named.is_some_and(|prev| prev != Hash::ZERO) {
            self.bad(1, "it names a record before the first");
        }
        if seq > after {
            let how = if seq == after + 1 {
                "it is missing".into()
            } else {
                format!("records {after} to {} are missing", seq - 1)
            };
            self.bad_range(after, seq - 1, how);
            if let Some((prev, _)) = link
                && self.tree.size() + 2 == seq
            {
                self.add_leaf(prev);
            }
        }
    }

    fn add_leaf(&mut self, leaf: Hash) {
        self.tree
            .push(leaf, |subtree, hash| self.completed.push((subtree, hash)));
        self.note_root();
    }

    fn note_root(&mut self) {
        if let Some(root) = self.roots.get_mut(&self.tree.size()) {
            *root = Some(self.tree.root());
        }
    }

    fn check_content(&mut self, record: &Record, withheld: bool) {
        let header = &record.header;
        let seq = header.seq;
        for (part, content, committed) in [
            ("author", &record.author, header.author_hash),
            ("body", &record.body, header.body_hash),
        ] {
            match content {
                Some(content) if content.commitment() == committed => {}
                Some(_) => self.bad(
                    seq,
                    format!("its {part} is not the one that its header commits to"),
                ),
                None if header.is_control() && !withheld => {
                    self.bad(seq, format!("its {part} is gone, and can never be erased"))
                }
                None if withheld => {}
                None if part == "author" => self.absent.authors.add(seq, seq),
                None => self.absent.bodies.add(seq, seq),
            }
        }
    }

    fn follow_control(&mut self, record: &Record) {
        let seq = record.header.seq;
        if record.is(types::KEY) || seq == 1 {
            match self.next_key(record) {
                Ok(key) => self.keys.push((seq, key)),
                Err(how) => self.bad(seq, how),
            }
        } else if record.is(types::ERASURE)
            && let Some(erasure) = record.read_body::<body::Erasure>()
        {
            self.account_for(seq, &erasure);
        } else if record.is(types::RESTORE)
            && let Some(restore) = record.read_body()
        {
            self.restores.push((seq, restore));
        }
    }

    fn next_key(&self, record: &Record) -> Result<VerifierKey, &'static str> {
        let no_key = "it does not name a key";
        if !record.is(types::KEY) {
            return Err(no_key);
        }
        let named: body::Key = record.read_body().ok_or(no_key)?;
        let key: VerifierKey = named.key.parse().map_err(|_| no_key)?;
        if record.header.seq == 1 {
            return Ok(key);
        }
        let before = Checkpoint {
            origin: key.name().into(),
            size: record.header.seq - 1,
            root: self.tree.root(),
        };
        let note = named.endorsement.and_then(|text| text.parse::<Note>().ok());
        match (note, self.keys.last()) {
            (Some(note), Some((_, old)))
                if note.check(old).is_ok() && note.text() == before.handover_text(&key) =>
            {
                Ok(key)
            }
            _ => {
                Err("it brings in a key that the key before it did not sign for, on these records")
            }
        }
    }

    /// The subtrees completed since the last call, for comparing with stored ones.
    pub fn take_subtrees(&mut self) -> Vec<(Subtree, Hash)> {
        std::mem::take(&mut self.completed)
    }

    /// Ends the stream. Gives the head that the records lead to.
    pub fn close(&mut self) -> Head {
        let last_hash = self.last.as_ref().map_or(Hash::ZERO, |last| last.stored);
        let seen = self.last_seq();
        self.settle_last(seen + 1, None);
        if seen < self.found.size {
            let how = format!(
                "the records end at {seen}, but the checkpoint signs {}: the tail was cut",
                self.found.size
            );
            self.bad_range(seen + 1, self.found.size, how);
        }
        Head {
            tree: self.tree.clone(),
            last_hash,
            last_recorded_at: self.last_recorded_at,
            control: self.control,
        }
    }
}
