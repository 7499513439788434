//! Counts the solutions that have a queen on each square.

use std::collections::HashMap;
use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};

use super::{CacheMode, Client, CountQuery, Engine, Error, Reason};
use crate::board::{Matrix, Square};
use crate::pool::{Load, Turn};
use crate::solver::Tally;

/// Enough counts at once to hide their planning and their writes.
const AT_ONCE: usize = 8;

pub struct HeatMap {
    /// Row by row.
    pub counts: Vec<u128>,
    pub total: u128,
    pub cached: bool,
}

impl Engine {
    pub async fn heat_map(
        self: &Arc<Self>,
        client: Client,
        matrix: Matrix,
    ) -> Result<HeatMap, Error> {
        // Without a place in the queue, the cache may still have it all.
        let place = self.queue.take(client);
        let cache_mode = if place.is_ok() { CacheMode::Use } else { CacheMode::Only };
        match (self.in_time(self.count_squares(client, matrix, cache_mode)).await, place) {
            (Err(miss), Err(overload)) if miss.reason == Reason::NotCached => Err(overload),
            (map, _) => map,
        }
    }

    async fn count_squares(
        self: &Arc<Self>,
        client: Client,
        matrix: Matrix,
        cache_mode: CacheMode,
    ) -> Result<HeatMap, Error> {
        let n = matrix.n();
        let query = |matrix: &Matrix| CountQuery::new(matrix, Tally::All).with(cache_mode, false);
        let whole = self.count_step(client, query(&matrix)).await?;
        let mut map = HeatMap { counts: vec![0; n * n], total: whole.count, cached: whole.cached };
        if map.total == 0 {
            return Ok(map);
        }
        let classes = move |_: &Turn| classes(&matrix);
        let classes = self.pool.share(client).spawn(Load::Light, classes).await?;
        let count = |(matrix, squares): (Matrix, Vec<Square>)| async move {
            let counted = self.count_step(client, query(&matrix)).await?;
            Ok::<_, Error>((squares, counted))
        };
        let mut counts = stream::iter(classes).map(count).buffer_unordered(AT_ONCE);
        while let Some((squares, counted)) = counts.try_next().await? {
            map.cached &= counted.cached;
            for Square { row, column } in squares {
                map.counts[row as usize * n + column as usize] = counted.count;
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
