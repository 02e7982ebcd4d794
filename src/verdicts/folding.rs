//! Reads records a batch at a time, and folds them into parts.

use std::collections::{BTreeSet, HashMap, VecDeque};

use rayon::prelude::*;

use super::context::read_context;
use super::{Purpose, Query};
use crate::history::{Builders, Context, Evidence, Folder, Interpreter, MAX_REACH, NewPart, Part};
use crate::record::{Record, Span, Time};
use crate::store::{Scope, Snapshot};
use crate::{Result, sources};

/// Bounds the records in memory.
pub const BATCH_RECORDS: usize = 2000;
/// Unnamed records are read in one query across a pause of up to this long.
const MAX_PAUSE: Span = Span::seconds(3600);

/// What lasts through one question.
pub struct Judging<'a> {
    pub snapshot: &'a mut Snapshot,
    pub context: Context,
    pub builders: Builders,
    /// The definitions that have been read, by source and name.
    defined: BTreeSet<(String, String)>,
    /// A pack of some namespaces lacks the other records that have none.
    lacks_namespaces: bool,
    has_read_erasures: bool,
    /// For commits and for releases, once either has been needed without stored verdicts.
    pub link_indexes: [Option<super::links::Index>; 2],
}

/// Records of one name, to be folded after a part or from the start.
pub struct Job {
    pub name: String,
    pub previous: Option<Part>,
    pub seqs: Vec<u64>,
    /// Whether the name has no later records.
    pub is_end: bool,
}

/// The jobs of one scope, in order.
pub struct Folding {
    jobs: VecDeque<Job>,
    long: Option<Box<LongJob>>,
}

/// A job of more than a batch.
struct LongJob {
    name: String,
    folder: Folder,
    carried: Vec<Record>,
    slices: VecDeque<Vec<u64>>,
    is_end: bool,
}

pub fn builders() -> Builders {
    Builders::new(sources::ALL.iter().map(|it| *it as &dyn Interpreter))
}

impl<'a> Judging<'a> {
    pub async fn open(snapshot: &'a mut Snapshot, query: &Query) -> Result<Judging<'a>> {
        let mut names = snapshot.sources().await?;
        let widest = query.widest();
        names.retain(|source| widest.admits_source(source));
        let mut context = read_context(snapshot, query, &names).await?;
        context.with_controls = false;
        if let Purpose::Trial(trial) = &query.purpose {
            trial.apply(&mut context.expired);
        }
        Ok(Judging {
            snapshot,
            context,
            builders: builders(),
            defined: BTreeSet::new(),
            lacks_namespaces: query.purpose == Purpose::Pack && !query.admits_namespace(""),
            has_read_erasures: false,
            link_indexes: [None, None],
        })
    }

    /// Tells expired content from erased content, once any is missing.
    pub async fn learn_expiries(&mut self, records: &[Record]) -> Result<()> {
        if !self.has_read_erasures && records.iter().any(|it| it.body.is_none()) {
            self.context.expired.learn(&self.snapshot.erasures().await?);
            self.has_read_erasures = true;
        }
        Ok(())
    }

    pub async fn add_remarks(&mut self, records: &[Record]) -> Result<()> {
        self.learn_expiries(records).await?;
        self.context.add_remarks(records);
        Ok(())
    }

    /// Leaves out what counts as if it had never been, or had not yet happened.
    async fn admit(&mut self, mut records: Vec<Record>) -> Result<Vec<Record>> {
        self.learn_expiries(&records).await?;
        let context = &self.context;
        records.retain_mut(|record| {
            context.clock_skew.redate(&mut record.header);
            !context.expired.is_removed(record)
                && context
                    .as_of
                    .is_none_or(|at| Evidence::of(record).when <= at)
        });
        Ok(records)
    }

    pub async fn read(&mut self, seqs: &[u64]) -> Result<Vec<Record>> {
        let records = self.snapshot.by_seq(seqs).await?;
        self.admit(records).await
    }

    /// Gives the sources the other records that bear on these.
    async fn prepare(&mut self, scope: &Scope, records: &[Record]) -> Result<()> {
        let mut names = self.builders.definitions_of(records.iter());
        names.retain(|name| self.defined.insert((scope.source.clone(), name.clone())));
        if !names.is_empty() {
            let everywhere = Scope {
                source: scope.source.clone(),
                namespace: String::new(),
            };
            let mut definitions = self
                .snapshot
                .records_named(&everywhere, Vec::from_iter(names))
                .await?;
            if self.lacks_namespaces {
                definitions.retain(|it| {
                    sources::ALL
                        .iter()
                        .any(|source| source.is_definition(&it.header.resource))
                });
            }
            self.learn_expiries(&definitions).await?;
            definitions.retain(|it| {
                !self.context.expired.is_removed(it) && !self.context.expired.is_detail(it)
            });
            self.builders.learn_definitions(&definitions);
        }

        let mut unnamed = Vec::new();
        if records
            .iter()
            .any(|it| self.builders.is_sighting(&it.header.record_type))
            && !self
                .snapshot
                .unnamed_between(scope, Time::MIN, Time::MAX, 1)
                .await?
                .is_empty()
        {
            let times = self.builders.times_to_explain(records);
            for run in times.chunk_by(|earlier, later| *later - *earlier <= MAX_PAUSE) {
                let (from, to) = (run[0] - MAX_REACH, run[run.len() - 1] + MAX_REACH);
                unnamed.extend(
                    self.snapshot
                        .unnamed_between(scope, from, to, u64::MAX)
                        .await?,
                );
            }
        }
        let unnamed = self.admit(unnamed).await?;
        self.builders.set_unnamed(&unnamed);
        Ok(())
    }
}

impl Job {
    fn carried(&self) -> &[u64] {
        self.previous.as_ref().map_or(&[], |it| &it.carried)
    }
}

impl Folding {
    pub fn new(jobs: Vec<Job>) -> Folding {
        Folding {
            jobs: jobs.into(),
            long: None,
        }
    }

    /// The next parts, each with its name.
    pub async fn next(
        &mut self,
        judging: &mut Judging<'_>,
        scope: &Scope,
    ) -> Result<Option<Vec<(String, NewPart)>>> {
        if self.long.is_none()
            && let Some(job) = self.jobs.pop_front_if(|it| it.seqs.len() > BATCH_RECORDS)
        {
            self.long = Some(Box::new(LongJob::start(judging, job).await?));
        }
        if let Some(mut long) = self.long.take() {
            let parts = long.next(judging, scope).await?;
            self.long = (!long.slices.is_empty()).then_some(long);
            return Ok(Some(parts));
        }

        let (mut jobs, mut seqs) = (Vec::new(), Vec::new());
        while let Some(job) = self
            .jobs
            .pop_front_if(|it| seqs.len() + it.seqs.len() <= BATCH_RECORDS)
        {
            seqs.extend(job.seqs.iter().chain(job.carried()));
            jobs.push(job);
        }
        if jobs.is_empty() {
            return Ok(None);
        }
        let records = judging.read(&seqs).await?;
        judging.prepare(scope, &records).await?;

        // Two jobs of one name may share a record.
        let mut uses: HashMap<u64, (usize, Option<Record>)> = HashMap::with_capacity(seqs.len());
        for seq in seqs {
            uses.entry(seq).or_default().0 += 1;
        }
        for record in records {
            let seq = record.header.seq;
            uses.entry(seq).or_default().1 = Some(record);
        }
        let mut take = |seq: &u64| {
            let (left, record) = uses.get_mut(seq)?;
            *left -= 1;
            if *left == 0 {
                record.take()
            } else {
                record.clone()
            }
        };
        let mut loaded = Vec::new();
        for job in jobs {
            let carried: Vec<Record> = job.carried().iter().filter_map(&mut take).collect();
            let own: Vec<Record> = job.seqs.iter().filter_map(&mut take).collect();
            loaded.push((job, carried, own));
        }
        let (context, builders) = (&judging.context, &judging.builders);
        let parts = loaded.into_par_iter().flat_map_iter(|(job, carried, own)| {
            let mut folder = job
                .previous
                .map_or(Folder::new(true), |it| Folder::after(it, carried));
            let parts = folder.take(context, builders, own, job.is_end);
            parts.into_iter().map(move |part| (job.name.clone(), part))
        });
        Ok(Some(parts.collect()))
    }
}

impl LongJob {
    /// Reads the records once to learn their order.
    async fn start(judging: &mut Judging<'_>, job: Job) -> Result<LongJob> {
        let (mut order, mut may_cut) = (Vec::new(), true);
        for seqs in job.seqs.chunks(BATCH_RECORDS) {
            for record in judging.read(seqs).await? {
                may_cut &= !judging.builders.is_timeless(&record.header.record_type);
                order.push((Evidence::of(&record).when, record.header.seq));
            }
        }
        order.sort_unstable();
        let mut slices = VecDeque::from([Vec::new()]);
        for instant in order.chunk_by(|a, b| a.0 == b.0) {
            if may_cut && slices[slices.len() - 1].len() >= BATCH_RECORDS {
                slices.push_back(Vec::new());
            }
            let last = slices.len() - 1;
            slices[last].extend(instant.iter().map(|(_, seq)| seq));
        }
        let carried = judging.read(job.carried()).await?;
        let folder = job.previous.map_or(Folder::new(may_cut), |it| {
            Folder::after(it, carried.clone())
        });
        Ok(LongJob {
            name: job.name,
            folder,
            carried,
            slices,
            is_end: job.is_end,
        })
    }

    async fn next(
        &mut self,
        judging: &mut Judging<'_>,
        scope: &Scope,
    ) -> Result<Vec<(String, NewPart)>> {
        let seqs = self.slices.pop_front().unwrap_or_default();
        let mut records = std::mem::take(&mut self.carried);
        let held = records.len();
        records.extend(judging.read(&seqs).await?);
        judging.prepare(scope, &records).await?;
        let is_end = self.is_end && self.slices.is_empty();
        let parts = self.folder.take(
            &judging.context,
            &judging.builders,
            records.split_off(held),
            is_end,
        );
        self.carried = self.folder.held().cloned().collect();
        Ok(parts
            .into_iter()
            .map(|part| (self.name.clone(), part))
            .collect())
    }
}
