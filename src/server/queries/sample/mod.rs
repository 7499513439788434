//! Draws solutions uniformly: independently, or without replacement.

mod distinct;
mod drawer;
mod query;

use std::sync::Arc;

use tokio::sync::mpsc;

use self::distinct::send_distinct;
use self::drawer::{ChargedDrawer, Drawer};
use super::limits::CallLimits;
use super::sending::{Batch, BatchSender, Chunk, Listing};
use crate::board::Matrix;
use crate::server::answers::{Answered, Answers, Cache, Computed, Leader};
use crate::server::runs::{Compute, Sweep, Timed, load_of};
use crate::server::values::provenance::computed_now;
use crate::server::values::{Caller, CountQuery, Entry, Error};
use crate::solver::{Sampler, Tally, Weights};
pub use query::SampleQuery;

/// Answers calls for samples.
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

    /// Sends the sample that `query` names, in at least one batch.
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
            // The cache knows that there is no solution to draw.
            let answer = Listing::<()>::Whole(Chunk::default());
            sender.send_answer(Answered::hit(answer)).await?;
        } else {
            self.send_new(caller, &query, &mut sender).await?;
        }
        sender.finish().await
    }

    /// Draws a sample that the cache lacks. A flight weighs the shards, and draws the sample too if
    /// that can be stored. Otherwise each caller draws its own from the weights.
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
        // A sample that is stored is drawn whole at once, whether or not anyone reads it. Any other
        // takes memory for its draws only as they are read.
        let is_stored = query.storable_size().is_some();
        let mut for_flight = self.compute.pool.reservation(caller);
        let mut for_stream = self.compute.pool.reservation(caller);
        let reserving =
            if is_stored { for_flight.resize(at_most) } else { for_stream.resize(for_weights) };
        self.limits.in_time(reserving).await?;

        let compute = |leader| {
            let computed = self.clone().compute(caller.clone(), query.clone(), sampler, leader);
            async move {
                // The flight holds this memory, since it may outlive the caller who began it.
                let _memory = for_flight;
                computed.await
            }
        };
        let waiter = self.answers.join(query, query.storable_size(), compute);
        let Some(weights) = sender.relay(waiter).await? else { return Ok(()) };
        let drawer = self.drawer(caller, query, weights);
        let mut charged = ChargedDrawer { drawer, memory: for_stream, for_weights };
        if query.is_distinct {
            return send_distinct(charged, query.size, sender).await;
        }
        while charged.drawer.drawn < query.size {
            let left = query.size - charged.drawer.drawn;
            for chunk in charged.draw(left, |_| 0).await? {
                sender.send(chunk).await?;
            }
        }
        Ok(())
    }

    /// The work of a flight.
    async fn compute(
        self,
        caller: Caller,
        query: SampleQuery,
        sampler: Sampler,
        leader: Leader<Vec<Chunk>>,
    ) -> Result<Computed<Listing<Arc<Weights>>>, Error> {
        let Timed { value: weights, cpu } =
            self.limits.in_time(self.weigh(&caller, &query.matrix, sampler)).await?;
        if weights.total() == 0 {
            return Ok(Computed::Unstored(Listing::Whole(Chunk::default())));
        }
        if query.storable_size().is_none() {
            return Ok(Computed::Unstored(Listing::Begun(weights)));
        }
        let mut drawer = self.drawer(&caller, &query, weights);
        let mut boards = Vec::new();
        while drawer.drawn < query.size {
            let chunks = drawer.draw(query.size - drawer.drawn).await?;
            for chunk in &chunks {
                boards.extend_from_slice(&chunk.packed);
            }
            leader.updates.send_modify(|all| all.extend(chunks));
        }
        let provenance = computed_now("sample", self.compute.solver.kernel(), cpu + drawer.cpu);
        Ok(Computed::Entry {
            entry: Entry::of_boards(query.size.into(), boards, provenance),
            supersedes: None,
        })
    }

    /// Counts every shard. That is a count of the problem too, so it goes into the cache.
    async fn weigh(
        &self,
        caller: &Caller,
        matrix: &Matrix,
        sampler: Sampler,
    ) -> Result<Timed<Arc<Weights>>, Error> {
        let solver = self.compute.solver;
        let share = self.compute.pool.share(caller);
        let sampler = Arc::new(sampler);
        let plan = sampler.plan();
        let weighed = sampler.clone();
        self.compute.computations.inc();
        let sweep = Sweep::new(&share, load_of(plan), 0..plan.units().into(), move |unit, pace| {
            solver.weigh(&weighed, unit as u32, pace)
        });
        let Timed { value: units, cpu } = sweep.collect().await?;
        self.compute.units.inc_by(units.len() as u64);
        let provenance = computed_now(plan.method(), solver.kernel(), cpu);
        let weights = Arc::into_inner(sampler).expect("the sweep has ended").into_weights(units);
        let key = CountQuery::new(matrix, Tally::All).key;
        let count = weights.total();
        self.answers.cache.store_count(&key, Entry::of_count(count, provenance)).await?;
        Ok(Timed { value: Arc::new(weights), cpu })
    }

    fn drawer(&self, caller: &Caller, query: &SampleQuery, weights: Arc<Weights>) -> Drawer {
        Drawer::new(&self.compute, &self.limits, caller, weights, query.matrix.n(), query.key.seed)
    }
}
