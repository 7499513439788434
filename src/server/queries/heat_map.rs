//! Counts the solutions that have a queen on each square. Each is a count like any other, so it is
//! cached by itself. One pass fills the cache with them all, unless it lacks only a few.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};

use super::count::Counts;
use super::limits::CallLimits;
use crate::board::{Matrix, Square, Symmetry};
use crate::server::answers::{Cache, Flights, Leader};
use crate::server::runs::{Compute, Sweep, Timed, load_of};
use crate::server::values::provenance::computed_now;
use crate::server::values::{CacheMode, Caller, CountQuery, Entry, Error, Key, Reason};
use crate::solver::{Index, SquareCounts, SquarePlan, Tally};

/// How many squares are counted at once, which is enough to hide their planning and their writes.
const AT_ONCE: usize = 8;
/// A pass of up to so many rough CPU seconds gives the total too. Before a longer one the board is
/// counted, since a count keeps its work if it is stopped, and gives the pass a second opinion.
const BRIEF_PASS_SECONDS: f64 = 5.0;

/// How many of a problem's solutions have a queen on each square.
pub struct HeatMap {
    /// The count of each square, row by row.
    pub counts: Vec<u128>,
    /// The number of all solutions.
    pub total: u128,
    /// Whether every count came from the cache.
    pub cached: bool,
}

/// Answers calls for heat maps.
#[derive(Clone)]
pub struct HeatMaps {
    cache: Cache,
    counts: Counts,
    compute: Compute,
    limits: CallLimits,
    /// The maps in progress, by the query for their total.
    flights: Flights<CountQuery, (), Arc<CanonicalMap>>,
}

/// The heat map of a problem's canonical form.
struct CanonicalMap {
    counts: SquareCounts,
    cached: bool,
}

/// A heat map that has just been computed, by which method and in how much time.
struct Mapped {
    counts: SquareCounts,
    method: &'static str,
    cpu: Duration,
}

/// Open squares that give one problem, in its canonical form, when a queen stands on any of them.
/// So they have one count.
struct Class {
    query: CountQuery,
    squares: Vec<Square>,
}

/// The classes of a board, and the share of their counts that the cache surely lacks.
struct Sorted {
    classes: Vec<Class>,
    missing: f64,
}

impl HeatMaps {
    pub fn new(cache: &Cache, counts: &Counts, compute: &Compute, limits: &CallLimits) -> Self {
        let flights = Flights::new(&limits.shutdown);
        Self {
            cache: cache.clone(),
            counts: counts.clone(),
            compute: compute.clone(),
            limits: limits.clone(),
            flights,
        }
    }

    pub async fn heat_map(&self, caller: &Caller, matrix: Matrix) -> Result<HeatMap, Error> {
        // Without a permit in the queue, the cache may still have it all.
        let permit = self.limits.queue.take(caller.client);
        let cache_mode = if permit.is_ok() { CacheMode::Use } else { CacheMode::Only };
        let map = self.limits.in_time(self.count_squares(caller, matrix, cache_mode)).await;
        match (map, permit) {
            (Err(miss), Err(overload)) if miss.reason == Reason::NotCached => Err(overload),
            (map, _) => map,
        }
    }

    /// Waits for the flight that maps the canonical form of `matrix`, and starts it if there is
    /// none.
    async fn count_squares(
        &self,
        caller: &Caller,
        matrix: Matrix,
        cache_mode: CacheMode,
    ) -> Result<HeatMap, Error> {
        let whole = query_of(&matrix, cache_mode);
        let start = |leader: Leader<()>| {
            let map = self.clone().map(caller.clone(), whole.clone());
            async move {
                let map = leader.stop.run_until_cancelled(map).await;
                map.ok_or_else(Error::shutting_down)?.map(Arc::new)
            }
        };
        let map = self.flights.join(whole.clone(), start).answer().await?;

        let n = matrix.n() as u32;
        let to_canonical = Symmetry::ALL
            .into_iter()
            .find(|&symmetry| matrix.transformed(symmetry) == whole.matrix)
            .expect("the canonical form is an image");
        let count = |at| map.counts.get(to_canonical.square(n, Square::new(at / n, at % n)));
        let counts = (0..n * n).map(count).collect();
        Ok(HeatMap { counts, total: map.counts.total, cached: map.cached })
    }

    /// The work of a flight: maps the problem whose count is `whole`.
    async fn map(self, caller: Caller, whole: CountQuery) -> Result<CanonicalMap, Error> {
        let may_compute = whole.cache_mode == CacheMode::Use;
        let mut plan = None;
        if may_compute && !self.cache.may_have(&whole.key) {
            self.limits.admit_size(&whole.matrix)?;
            plan = self.plan_pass(&caller, &whole.matrix).await?;
            let is_brief = |plan: &mut SquarePlan| {
                plan.has_own_total() && plan.rough_seconds() <= BRIEF_PASS_SECONDS
            };
            if let Some(plan) = plan.take_if(is_brief) {
                self.cache.misses.inc();
                return self.pass(&caller, &whole, plan, None).await;
            }
        }

        let counted = self.counts.count_step(&caller, whole.clone()).await?;
        let mut counts = SquareCounts::new(whole.matrix.n());
        counts.total = counted.answer.count;
        let map = CanonicalMap { counts, cached: counted.cached };
        if map.counts.total == 0 {
            return Ok(map);
        }
        let cache = self.cache.clone();
        let board = whole.clone();
        let sorting = self.compute.briefly(&caller, move || sort_squares(&board, &cache));
        let Sorted { classes, missing } = sorting.await?;
        if may_compute && missing > 0.0 {
            if plan.is_none() {
                plan = self.plan_pass(&caller, &whole.matrix).await?;
            }
            if let Some(plan) = plan.filter(|plan| plan.beats_counting(missing)) {
                return self.pass(&caller, &whole, plan, Some(map.counts.total)).await;
            }
        }
        self.count_classes(&caller, classes, map).await
    }

    /// Fills in the squares of `map` with a count for each class, from the cache if it is there.
    async fn count_classes(
        &self,
        caller: &Caller,
        classes: Vec<Class>,
        mut map: CanonicalMap,
    ) -> Result<CanonicalMap, Error> {
        let count = |Class { query, squares }| async move {
            Ok::<_, Error>((squares, self.counts.count_step(caller, query).await?))
        };
        let mut counts = stream::iter(classes).map(count).buffer_unordered(AT_ONCE);
        while let Some((squares, counted)) = counts.try_next().await? {
            map.cached &= counted.cached;
            for square in squares {
                map.counts.add(square, counted.answer.count);
            }
        }
        if map.counts.lines_sum_to_total() { Ok(map) } else { Err(wrong_sums()) }
    }

    /// Plans a pass over `matrix`. It gives None if that might run out of time. A pass would then
    /// lose all, where counts of single squares keep their work.
    async fn plan_pass(
        &self,
        caller: &Caller,
        matrix: &Matrix,
    ) -> Result<Option<SquarePlan>, Error> {
        let matrix = matrix.clone();
        let plan = self.compute.briefly(caller, move || SquarePlan::new(&matrix)).await?;
        Ok(self.limits.has_time_for(plan.rough_seconds()).then_some(plan))
    }

    /// Counts and stores every square at once. The pass must agree with the `total`, if that is
    /// known, and otherwise its own total is stored.
    async fn pass(
        &self,
        caller: &Caller,
        whole: &CountQuery,
        plan: SquarePlan,
        total: Option<u128>,
    ) -> Result<CanonicalMap, Error> {
        let Mapped { counts, method, cpu } = self.map_squares(caller, whole, plan).await?;
        if total.is_some_and(|total| total != counts.total) {
            return Err(wrong_sums());
        }

        let entry = |count, cpu| {
            let kernel = self.compute.solver.kernel();
            Entry::of_count(count, computed_now(method, kernel, cpu))
        };
        let mut entries = Vec::new();
        if total.is_none() {
            entries.push((whole.key.clone(), entry(counts.total, cpu)));
        }
        // A total of 0 says all.
        if counts.total > 0 {
            let board = whole.clone();
            let mut classes = self.compute.briefly(caller, move || classes_of(&board)).await?;
            // A queen that is already placed gives the whole problem again.
            classes.retain(|class| class.query.key != whole.key);
            let cpu = cpu / classes.len().max(1) as u32;
            for Class { query, squares } in classes {
                entries.push((query.key, entry(counts.get(squares[0]), cpu)));
            }
        }
        for standing in self.cache.store_all(entries, None).await {
            standing?;
        }
        Ok(CanonicalMap { counts, cached: false })
    }

    /// Maps the problem whose count is `whole` by its index, where that pays, and else by `plan`.
    async fn map_squares(
        &self,
        caller: &Caller,
        whole: &CountQuery,
        plan: SquarePlan,
    ) -> Result<Mapped, Error> {
        let indexes = &self.counts.indexes;
        if let Some(by_index) = indexes.heat_map(caller, whole, plan.rough_seconds()).await? {
            let counts = Some(by_index.value).filter(SquareCounts::lines_sum_to_total);
            let counts = counts.ok_or_else(wrong_sums)?;
            return Ok(Mapped { counts, method: Index::METHOD, cpu: by_index.cpu });
        }
        let plan = Arc::new(plan);
        let Timed { value: sum, cpu } = self.sum_units(caller, whole.matrix.n(), &plan).await?;
        let counts = plan.heat_map(&sum).ok_or_else(wrong_sums)?;
        indexes.note_planned_count(whole, cpu);
        indexes.build_if_paid_for(caller, whole);
        Ok(Mapped { counts, method: plan.plan().method(), cpu })
    }

    /// Runs the units of a pass over a board of `n` rows on all threads, and adds them up.
    async fn sum_units(
        &self,
        caller: &Caller,
        n: usize,
        plan: &Arc<SquarePlan>,
    ) -> Result<Timed<SquareCounts>, Error> {
        self.compute.computations.inc();
        let solver = self.compute.solver;
        let planned = plan.clone();
        let mut sweep = Sweep::new(
            &self.compute.pool.share(caller),
            load_of(plan.plan()),
            0..plan.plan().units().into(),
            move |unit, pace| solver.count_by_square(&planned, unit as u32, pace),
        );
        let mut sum = SquareCounts::new(n);
        while let Some(units) = sweep.next().await? {
            self.compute.units.inc_by(units.len() as u64);
            for (_, counts) in units {
                sum.add_all(&counts);
            }
        }
        Ok(Timed { value: sum, cpu: sweep.cpu() })
    }
}

fn wrong_sums() -> Error {
    let message = "a row or column of the heat map does not sum to the count, so a count is wrong";
    Reason::CheckFailed.because(message)
}

fn query_of(matrix: &Matrix, cache_mode: CacheMode) -> CountQuery {
    CountQuery { cache_mode, ..CountQuery::new(matrix, Tally::All) }
}

fn sort_squares(whole: &CountQuery, cache: &Cache) -> Sorted {
    let classes = classes_of(whole);
    let missing = classes.iter().filter(|class| !cache.may_have(&class.query.key)).count();
    Sorted { missing: missing as f64 / classes.len().max(1) as f64, classes }
}

/// The classes of the problem whose count is `whole`. Their queries use the cache as it does.
fn classes_of(whole: &CountQuery) -> Vec<Class> {
    let mut classes: HashMap<Key, Class> = HashMap::new();
    for square in whole.matrix.squares() {
        let query = query_of(&whole.matrix.with_queen(square), whole.cache_mode);
        let class = classes.entry(query.key.clone());
        class.or_insert(Class { query, squares: Vec::new() }).squares.push(square);
    }
    classes.into_values().collect()
}
