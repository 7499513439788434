//! Draws solutions uniformly: independently, or without replacement.

mod distinct;
mod drawer;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc;

use self::distinct::{memory_for_distinct, send_distinct};
use self::drawer::{ChargedDrawer, Drawer, memory_for_draws};
use super::limits::CallLimits;
use super::sending::{Batch, BatchSender, Chunk, Listing};
use crate::board::Matrix;
use crate::server::answers::{Answered, Answers, Cache, Computed, Leader, Question};
use crate::server::runs::{Compute, Sweep, load_of};
use crate::server::values::provenance::computed_now;
use crate::server::values::{Caller, CountQuery, Entry, Error, Key, Kind, MAX_STORED_BOARD_BYTES};
use crate::solver::{Sampler, Tally, Weights};

/// The releases in which a seed gave other boards, each with the least n for which it may have.
const OTHER_DRAWS: [(&str, usize); 2] = [("0.1.0", 0), ("0.2.0", 18)];

#[derive(Clone)]
pub struct SampleQuery {
    matrix: Matrix,
    key: Key,
    size: u64,
    is_distinct: bool,
    /// The most boards in a batch.
    batch_size: usize,
}

impl SampleQuery {
    /// `size` is at least 1.
    pub fn new(matrix: Matrix, size: u64, seed: u64, is_distinct: bool, batch_size: usize) -> Self {
        let key = Key { kind: Kind::Sample, problem: matrix.to_bytes(), seed };
        Self { matrix, key, size, is_distinct, batch_size }
    }

    fn storable_size(&self) -> Option<u64> {
        let bytes = self.size.saturating_mul(self.matrix.n().max(1) as u64);
        (bytes <= MAX_STORED_BOARD_BYTES as u64 && !self.is_distinct).then_some(self.size)
    }

    /// The bytes that its draws take, beside the weights.
    fn memory(&self) -> usize {
        let n = self.matrix.n();
        if self.is_distinct {
            memory_for_distinct(n, self.size)
        } else {
            memory_for_draws(n, self.size)
        }
    }
}

impl Question for SampleQuery {
    type Answer = Listing<Arc<Weights>>;
    type Update = Vec<Chunk>;
    /// Its `storable_size`. Larger samples share only the weights.
    type Variant = Option<u64>;

    fn key(&self) -> &Key {
        &self.key
    }

    /// A smaller sample is the start of a larger one, if both were drawn the same way.
    fn is_served_by(&self, stored: &Entry) -> bool {
        let drew_others =
            |&(version, n)| stored.provenance.program_version == version && self.matrix.n() >= n;
        stored.count >= self.size.into()
            && !self.is_distinct
            && !OTHER_DRAWS.iter().any(drew_others)
    }

    fn answer(&self, entry: Entry) -> Result<Self::Answer, Error> {
        Ok(Listing::Whole(Chunk { packed: entry.boards.into(), count: self.size as usize }))
    }
}

#[derive(Clone)]
pub struct Samples {
    answers: Answers<SampleQuery>,
    compute: Compute,
    limits: CallLimits,
}

impl Samples {
    pub fn new(cache: &Cache, compute: &Compute, limits: &CallLimits) -> Self {
        let answers = Answers::new(cache, &limits.shutdown);
        Self { answers, compute: compute.clone(), limits: limits.clone() }
    }

    /// Sends at least one batch.
    pub async fn sample(
        &self,
        caller: &Caller,
        query: SampleQuery,
        batches: &mpsc::Sender<Batch>,
    ) -> Result<(), Error> {
        let mut sender = BatchSender::new(batches, query.matrix.n(), query.batch_size);
        let cache = &self.answers.cache;
        if let Some(hit) = cache.look_up(&query).await {
            sender.send_answer(hit?).await?;
        } else if let Some(Ok(known)) =
            cache.peek(&CountQuery::new(&query.matrix, Tally::All)).await
            && known.answer.count == 0
        {
            let answer = Listing::<()>::Whole(Chunk::default());
            sender.send_answer(Answered::hit(answer)).await?;
        } else {
            self.send_new(caller, &query, &mut sender).await?;
        }
        sender.finish().await
    }

    async fn send_new(
        &self,
        caller: &Caller,
        query: &SampleQuery,
        sender: &mut BatchSender<'_>,
    ) -> Result<(), Error> {
        self.limits.admit_size(&query.matrix)?;
        let matrix = query.matrix.clone();
        let sampler = self.compute.briefly(caller, move || Sampler::new(&matrix)).await?;
        self.limits.admit(sampler.plan().rough_seconds())?;
        let for_weights = sampler.memory();
        let at_most = for_weights.saturating_add(query.memory());
        self.limits.admit_memory(at_most)?;
        // A sample that is stored is drawn whole at once, whether or not anyone reads it. Any other takes
        // memory for its draws only as they are read.
        let is_stored = query.storable_size().is_some();
        let mut for_flight = self.compute.pool.reservation(caller);
        let mut for_stream = self.compute.pool.reservation(caller);
        let first =
            if is_stored { for_flight.resize(at_most) } else { for_stream.resize(for_weights) };
        self.limits.in_time(first).await?;

        let compute = |leader| {
            let computed = self.clone().compute(caller.clone(), query.clone(), sampler, leader);
            async move {
                let _memory = for_flight;
                computed.await
            }
        };
        let waiter = self.answers.join(query, query.storable_size(), compute);
        let Some(weights) = sender.relay(waiter).await? else { return Ok(()) };
        let drawer = Drawer::new(&self.compute, &self.limits, caller, query, weights);
        let mut drawer = ChargedDrawer { drawer, memory: for_stream, for_weights };
        if query.is_distinct {
            return send_distinct(drawer, query.size, sender).await;
        }
        while let left @ 1.. = query.size - drawer.drawer.drawn {
            for chunk in drawer.draw(left, |_| 0).await? {
                sender.send(chunk).await?;
            }
        }
        Ok(())
    }

    async fn compute(
        self,
        caller: Caller,
        query: SampleQuery,
        sampler: Sampler,
        leader: Leader<Vec<Chunk>>,
    ) -> Result<Computed<Listing<Arc<Weights>>>, Error> {
        let (weights, cpu) =
            self.limits.in_time(self.weigh(&caller, &query.matrix, sampler)).await?;
        if weights.total() == 0 {
            return Ok(Computed::Unstored(Listing::Whole(Chunk::default())));
        } else if query.storable_size().is_none() {
            return Ok(Computed::Unstored(Listing::Begun(weights)));
        }
        let mut drawer = Drawer::new(&self.compute, &self.limits, &caller, &query, weights);
        let mut boards = Vec::new();
        while drawer.drawn < query.size {
            let chunks = drawer.draw(query.size - drawer.drawn).await?;
            chunks.iter().for_each(|chunk| boards.extend_from_slice(&chunk.packed));
            leader.updates.send_modify(|all| all.extend(chunks));
        }
        let provenance = computed_now("sample", self.compute.solver.cpu_kernel(), cpu + drawer.cpu);
        Ok(Computed::Entry(Entry::of_boards(query.size.into(), boards, provenance), None))
    }

    /// Counts every shard. That is a count of the problem too, so it goes into the cache.
    async fn weigh(
        &self,
        caller: &Caller,
        matrix: &Matrix,
        sampler: Sampler,
    ) -> Result<(Arc<Weights>, Duration), Error> {
        let solver = self.compute.solver;
        let share = self.compute.pool.share(caller);
        let sampler = Arc::new(sampler);
        let plan = sampler.plan();
        let weighed = sampler.clone();
        self.compute.computations.inc();
        let units = Sweep::new(&share, load_of(plan), 0..plan.units().into(), move |unit, pace| {
            solver.weigh(&weighed, unit as u32, pace)
        });
        let (units, cpu) = units.collect().await?;
        self.compute.units.inc_by(units.len() as u64);
        let provenance = computed_now(plan.method(), solver.cpu_kernel(), cpu);
        let weights = Arc::into_inner(sampler).expect("the sweep has ended").into_weights(units);
        let key = CountQuery::new(matrix, Tally::All).key;
        let count = weights.total();
        self.answers.cache.store_count(&key, Entry::of_count(count, provenance)).await?;
        Ok((Arc::new(weights), cpu))
    }
}
