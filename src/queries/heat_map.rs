//! Counts the solutions that have a queen on each square. Each is a count like any other, so it is
//! cached and shared in flight by itself.

use std::collections::HashMap;

use futures::{StreamExt, TryStreamExt, stream};

use super::count::Counts;
use super::limits::CallLimits;
use crate::board::{Matrix, Square};
use crate::runs::Compute;
use crate::solver::Tally;
use crate::values::{CacheMode, Caller, CountQuery, Error, Reason};

/// Enough counts at once to hide their planning and their writes.
const AT_ONCE: usize = 8;

pub struct HeatMap {
    /// Row by row.
    pub counts: Vec<u128>,
    pub total: u128,
    pub cached: bool,
}

pub struct HeatMaps {
    counts: Counts,
    compute: Compute,
    limits: CallLimits,
}

impl HeatMaps {
    pub fn new(counts: &Counts, compute: &Compute, limits: &CallLimits) -> Self {
        Self { counts: counts.clone(), compute: compute.clone(), limits: limits.clone() }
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
        let classes = self.compute.briefly(caller, move || classes(&matrix)).await?;
        let count = |(matrix, squares): (Matrix, Vec<Square>)| async move {
            let counted = self.counts.count_step(caller, query(&matrix)).await?;
            Ok::<_, Error>((squares, counted))
        };
        let mut counts = stream::iter(classes).map(count).buffer_unordered(AT_ONCE);
        while let Some((squares, counted)) = counts.try_next().await? {
            map.cached &= counted.cached;
            for Square { row, column } in squares {
                map.counts[row as usize * n + column as usize] = counted.answer.count;
            }
        }
        let sums_to_total = |first: usize, step: usize| {
            let mut line = map.counts[first..].iter().step_by(step).take(n);
            line.try_fold(0, |sum, &count| count.checked_add(sum)) == Some(map.total)
        };
        if (0..n).all(|line| sums_to_total(line * n, 1) && sums_to_total(line, n)) {
            return Ok(map);
        }
        let message =
            "a row or column of the heat map does not sum to the count, so a count is wrong";
        Err(Reason::CheckFailed.because(message))
    }
}

/// The open squares, by the canonical form of the problem with a queen there.
fn classes(matrix: &Matrix) -> HashMap<Matrix, Vec<Square>> {
    let mut classes = HashMap::<_, Vec<_>>::new();
    for square in matrix.squares() {
        classes.entry(matrix.with_queen(square).canonical()).or_default().push(square);
    }
    classes
}
