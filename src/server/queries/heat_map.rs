//! Counts the solutions that have a queen on each square. Each is a count like any other, so it is
//! cached by itself. On a large board, one pass by colours first fills the cache with them all.

use std::collections::HashMap;
use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};

use super::count::Counts;
use super::limits::CallLimits;
use crate::board::{Matrix, Square};
use crate::server::answers::{Cache, Flights, Leader};
use crate::server::runs::{Compute, Sweep, load_of};
use crate::server::values::provenance::computed_now;
use crate::server::values::{CacheMode, Caller, CountQuery, Entry, Error, Key, Reason};
use crate::solver::{SquarePlan, Tally};

/// Enough counts at once to hide their planning and their writes.
const AT_ONCE: usize = 8;

pub struct HeatMap {
    /// Row by row.
    pub counts: Vec<u128>,
    pub total: u128,
    pub cached: bool,
}

#[derive(Clone)]
pub struct HeatMaps {
    cache: Cache,
    counts: Counts,
    compute: Compute,
    limits: CallLimits,
    /// The passes in progress, by the canonical form of their boards.
    passes: Flights<Matrix, (), Option<SquareCounts>>,
}

/// The count of each square, by the key of the problem with a queen there.
type SquareCounts = Arc<HashMap<Key, u128>>;

impl HeatMaps {
    pub fn new(cache: &Cache, counts: &Counts, compute: &Compute, limits: &CallLimits) -> Self {
        let passes = Flights::new(&limits.shutdown);
        Self {
            cache: cache.clone(),
            counts: counts.clone(),
            compute: compute.clone(),
            limits: limits.clone(),
            passes,
        }
    }

    pub async fn heat_map(&self, caller: &Caller, matrix: Matrix) -> Result<HeatMap, Error> {
        // Without a permit in the queue, the cache may still have it all.
        let permit = self.limits.queue.take(caller.client);
        let cache_mode = if permit.is_ok() { CacheMode::Use } else { CacheMode::Only };
        match (self.limits.in_time(self.count_squares(caller, matrix, cache_mode)).await, permit) {
            (Err(miss), Err(overload)) if miss.reason == Reason::NotCached => Err(overload),
            (map, _) => map,
        }
    }

    async fn count_squares(
        &self,
        caller: &Caller,
        matrix: Matrix,
        cache_mode: CacheMode,
    ) -> Result<HeatMap, Error> {
        let n = matrix.n();
        let query =
            |matrix: &Matrix| CountQuery { cache_mode, ..CountQuery::new(matrix, Tally::All) };
        let whole = self.counts.count_step(caller, query(&matrix)).await?;
        let mut map =
            HeatMap { counts: vec![0; n * n], total: whole.answer.count, cached: whole.cached };
        if map.total == 0 {
            return Ok(map);
        }
        let cache = self.cache.clone();
        let canonical = matrix.canonical();
        let (classes, missing) = self
            .compute
            .briefly(caller, move || {
                let classes = classes(&matrix);
                let is_missing =
                    |matrix: &&Matrix| !cache.may_have(&CountQuery::new(matrix, Tally::All).key);
                let missing = classes.keys().filter(is_missing).count();
                (classes, missing)
            })
            .await?;
        let mut passed = None;
        if cache_mode == CacheMode::Use && missing > classes.len() / 4 {
            let pass = |leader: Leader<()>| {
                let pass = self.clone().pass(caller.clone(), canonical.clone(), map.total);
                async move {
                    leader.stop.run_until_cancelled(pass).await.ok_or_else(Error::shutting_down)?
                }
            };
            passed = self.passes.join(canonical.clone(), pass).answer().await?;
        }
        let passed = &passed;
        let count = |(matrix, squares): (Matrix, Vec<Square>)| async move {
            let query = query(&matrix);
            if let Some(&count) = passed.as_ref().and_then(|counts| counts.get(&query.key)) {
                return Ok((squares, count, false));
            }
            let counted = self.counts.count_step(caller, query).await?;
            Ok::<_, Error>((squares, counted.answer.count, counted.cached))
        };
        let mut counts = stream::iter(classes).map(count).buffer_unordered(AT_ONCE);
        while let Some((squares, count, cached)) = counts.try_next().await? {
            map.cached &= cached;
            for Square { row, column } in squares {
                map.counts[row as usize * n + column as usize] = count;
            }
        }
        if lines_sum_to(map.total, n, &map.counts) { Ok(map) } else { Err(wrong_sums()) }
    }

    /// Counts and stores every square at once. None unless colours suit the board.
    async fn pass(
        self,
        caller: Caller,
        matrix: Matrix,
        total: u128,
    ) -> Result<Option<SquareCounts>, Error> {
        let n = matrix.n();
        let board = matrix.clone();
        let plan = self.compute.briefly(&caller, move || SquarePlan::new(&board)).await?;
        let Some(plan) = plan.map(Arc::new) else { return Ok(None) };
        // A pass that ran out of time would lose all, where counts of single squares keep their work.
        let seconds = SquarePlan::COUNTS * plan.plan().rough_seconds();
        if !self.limits.has_time_for(seconds) {
            return Ok(None);
        }
        self.compute.computations.inc();
        let solver = self.compute.solver;
        let share = self.compute.pool.share(&caller);
        let planned = plan.clone();
        let mut sweep = Sweep::new(
            &share,
            load_of(plan.plan()),
            0..plan.plan().units().into(),
            move |unit, pace| solver.count_by_square(&planned, unit as u32, pace),
        );
        let mut sums = vec![0; n * n];
        while let Some(units) = sweep.next().await? {
            self.compute.units.inc_by(units.len() as u64);
            for (_, more) in units {
                sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
            }
        }
        let counts = plan.counts(&sums, total).filter(|counts| lines_sum_to(total, n, counts));
        let counts = counts.ok_or_else(wrong_sums)?;
        let of_class = move |(matrix, squares): (Matrix, Vec<Square>)| {
            let Square { row, column } = squares[0];
            (CountQuery::new(&matrix, Tally::All).key, counts[row as usize * n + column as usize])
        };
        let by_key = move || HashMap::from_iter(classes(&matrix).into_iter().map(of_class));
        let by_key: HashMap<_, _> = self.compute.briefly(&caller, by_key).await?;

        let cpu = sweep.cpu() / by_key.len() as u32;
        let provenance = computed_now(plan.plan().method(), solver.cpu_kernel(), cpu);
        let entry =
            |(key, &count): (&Key, _)| (key.clone(), Entry::of_count(count, provenance.clone()));
        for standing in self.cache.store_all(by_key.iter().map(entry).collect(), None).await {
            standing?;
        }
        Ok(Some(Arc::new(by_key)))
    }
}

/// Whether each row and each column of `counts` sums to `total`.
fn lines_sum_to(total: u128, n: usize, counts: &[u128]) -> bool {
    let sums_to_total = |first: usize, step: usize| {
        let mut line = counts[first..].iter().step_by(step).take(n);
        line.try_fold(0, |sum, &count| count.checked_add(sum)) == Some(total)
    };
    (0..n).all(|line| sums_to_total(line * n, 1) && sums_to_total(line, n))
}

fn wrong_sums() -> Error {
    let message = "a row or column of the heat map does not sum to the count, so a count is wrong";
    Reason::CheckFailed.because(message)
}

/// The open squares, by the canonical form of the problem with a queen there.
fn classes(matrix: &Matrix) -> HashMap<Matrix, Vec<Square>> {
    let mut classes = HashMap::<_, Vec<_>>::new();
    for square in matrix.squares() {
        classes.entry(matrix.with_queen(square).canonical()).or_default().push(square);
    }
    classes
}
