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

/// How many squares are counted at once, which is enough to hide their planning and their writes.
const AT_ONCE: usize = 8;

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
    /// The passes in progress, by the canonical form of their boards.
    passes: Flights<Matrix, (), Option<CountsByKey>>,
}

/// The count of each square, by the key of the problem with a queen there.
type CountsByKey = Arc<HashMap<Key, u128>>;

/// The open squares, by the canonical form of the problem with a queen there. The squares of a
/// class have one count.
type Classes = HashMap<Matrix, Vec<Square>>;

/// The classes of a board, and how many of their counts the cache surely lacks.
struct Sorted {
    classes: Classes,
    missing: usize,
}

/// The count that each square of one class has.
struct ClassCount {
    squares: Vec<Square>,
    count: u128,
    cached: bool,
}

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
        let map = self.limits.in_time(self.count_squares(caller, matrix, cache_mode)).await;
        match (map, permit) {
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
        let whole = self.counts.count_step(caller, query_of(&matrix, cache_mode)).await?;
        let mut map =
            HeatMap { counts: vec![0; n * n], total: whole.answer.count, cached: whole.cached };
        if map.total == 0 {
            return Ok(map);
        }
        let canonical = matrix.canonical();
        let cache = self.cache.clone();
        let sorting = self.compute.briefly(caller, move || sort_squares(&matrix, &cache));
        let Sorted { classes, missing } = sorting.await?;
        let mut passed = None;
        if cache_mode == CacheMode::Use && missing > classes.len() / 4 {
            passed = self.share_pass(caller, canonical, map.total).await?;
        }
        let passed = passed.as_ref();
        let mut counts = stream::iter(classes)
            .map(|(matrix, squares)| self.count_class(caller, matrix, squares, cache_mode, passed))
            .buffer_unordered(AT_ONCE);
        while let Some(ClassCount { squares, count, cached }) = counts.try_next().await? {
            map.cached &= cached;
            for Square { row, column } in squares {
                map.counts[row as usize * n + column as usize] = count;
            }
        }
        if lines_sum_to(map.total, n, &map.counts) { Ok(map) } else { Err(wrong_sums()) }
    }

    /// Counts the class of `squares`, whose problem is `matrix`, unless a pass has counted it.
    async fn count_class(
        &self,
        caller: &Caller,
        matrix: Matrix,
        squares: Vec<Square>,
        cache_mode: CacheMode,
        passed: Option<&CountsByKey>,
    ) -> Result<ClassCount, Error> {
        let query = query_of(&matrix, cache_mode);
        if let Some(&count) = passed.and_then(|counts| counts.get(&query.key)) {
            return Ok(ClassCount { squares, count, cached: false });
        }
        let counted = self.counts.count_step(caller, query).await?;
        Ok(ClassCount { squares, count: counted.answer.count, cached: counted.cached })
    }

    /// Waits for the flight that makes a pass over `canonical`, and starts it if there is none.
    async fn share_pass(
        &self,
        caller: &Caller,
        canonical: Matrix,
        total: u128,
    ) -> Result<Option<CountsByKey>, Error> {
        let start = |leader: Leader<()>| {
            let pass = self.clone().pass(caller.clone(), canonical.clone(), total);
            async move {
                let passed = leader.stop.run_until_cancelled(pass).await;
                passed.ok_or_else(Error::shutting_down)?
            }
        };
        self.passes.join(canonical.clone(), start).answer().await
    }

    /// Counts and stores every square at once. None unless colours suit the board, and there is
    /// time.
    async fn pass(
        self,
        caller: Caller,
        matrix: Matrix,
        total: u128,
    ) -> Result<Option<CountsByKey>, Error> {
        let n = matrix.n();
        let board = matrix.clone();
        let plan = self.compute.briefly(&caller, move || SquarePlan::new(&board)).await?;
        let Some(plan) = plan.map(Arc::new) else { return Ok(None) };
        // A pass that ran out of time would lose all, where counts of single squares keep their
        // work.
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
                for (sum, more) in sums.iter_mut().zip(more) {
                    *sum += more;
                }
            }
        }
        let counts = plan.counts(&sums, total).filter(|counts| lines_sum_to(total, n, counts));
        let counts = counts.ok_or_else(wrong_sums)?;
        let by_key = self.compute.briefly(&caller, move || key_counts(&matrix, &counts)).await?;

        let cpu = sweep.cpu() / by_key.len() as u32;
        let provenance = computed_now(plan.plan().method(), solver.cpu_kernel(), cpu);
        let mut entries = Vec::with_capacity(by_key.len());
        for (key, &count) in &by_key {
            entries.push((key.clone(), Entry::of_count(count, provenance.clone())));
        }
        for standing in self.cache.store_all(entries, None).await {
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

fn query_of(matrix: &Matrix, cache_mode: CacheMode) -> CountQuery {
    CountQuery { cache_mode, ..CountQuery::new(matrix, Tally::All) }
}

fn key_of(matrix: &Matrix) -> Key {
    CountQuery::new(matrix, Tally::All).key
}

fn sort_squares(matrix: &Matrix, cache: &Cache) -> Sorted {
    let classes = classes(matrix);
    let missing = classes.keys().filter(|class| !cache.may_have(&key_of(class))).count();
    Sorted { classes, missing }
}

/// Turns the `counts` of the squares of `matrix`, row by row, into one count for each class.
fn key_counts(matrix: &Matrix, counts: &[u128]) -> HashMap<Key, u128> {
    let mut by_key = HashMap::new();
    for (class, squares) in classes(matrix) {
        let Square { row, column } = squares[0];
        by_key.insert(key_of(&class), counts[row as usize * matrix.n() + column as usize]);
    }
    by_key
}

fn classes(matrix: &Matrix) -> Classes {
    let mut classes = Classes::new();
    for square in matrix.squares() {
        classes.entry(matrix.with_queen(square).canonical()).or_default().push(square);
    }
    classes
}
