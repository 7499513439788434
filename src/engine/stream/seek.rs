//! Finds the board at an offset by counting the solutions under each prefix, and descending.

use std::sync::Arc;

use crate::board::{Matrix, Square, lines};
use crate::engine::{CacheMode, Client, CountQuery, Engine, Error, Reason};
use crate::pool::{Load, Turn};
use crate::solver::{Plan, PlanVersion, Tally};

/// So few boards are listed faster than they are counted.
const FEW_BOARDS: u64 = 20_000;
/// A generous price for listing one board. A subtree that costs more to count than the remaining
/// offset costs to list probably holds the board, so it is entered without being counted.
const SECONDS_PER_BOARD: f64 = 2e-7;

/// List from the first board at or after `prefix`, and drop the first `skip`.
pub struct Start {
    pub prefix: Vec<u8>,
    pub skip: u64,
}

impl Engine {
    /// None if there are no more than `offset` solutions.
    pub(super) async fn seek(
        self: &Arc<Self>,
        client: Client,
        matrix: &Matrix,
        cache_mode: CacheMode,
        offset: u64,
    ) -> Result<Option<Start>, Error> {
        let mut skip = offset;
        // The subtrees that are still to come, the nearest last.
        let mut ahead = vec![(Vec::new(), matrix.clone())];
        while let Some((prefix, subtree)) = ahead.pop() {
            if skip < FEW_BOARDS {
                return Ok(Some(Start { prefix, skip }));
            }
            let query = CountQuery::new(&subtree, Tally::All).with(cache_mode, false);
            let row = prefix.len();
            let count = match self.known_count(&query) {
                Some(count) => Some(count),
                None if row < matrix.n() && self.is_dear(client, &subtree, skip).await? => None,
                None => Some(self.count_step(client, query).await?.count),
            };
            if let Some(count) = count.filter(|&count| count <= skip.into()) {
                skip -= count as u64;
                continue;
            }
            let Some(&open) = subtree.rows().get(row) else {
                let message = "the cache gives a full board more than one solution; recount it";
                return Err(Reason::CheckFailed.because(message));
            };
            let columns: Vec<_> = lines(open).collect();
            ahead.extend(columns.into_iter().rev().map(|column| {
                let queen = Square::new(row as u32, column as u32);
                ([&prefix[..], &[column as u8]].concat(), subtree.with_queen(queen))
            }));
        }
        Ok(None)
    }

    async fn is_dear(&self, client: Client, subtree: &Matrix, skip: u64) -> Result<bool, Error> {
        if self.admit_size(subtree).is_err() {
            return Ok(true);
        }
        let subtree = subtree.clone();
        let price =
            move |_: &Turn| Plan::new(&subtree, Tally::All, PlanVersion::NEWEST).rough_seconds();
        let seconds = self.pool.share(client).spawn(Load::Light, price).await?;
        Ok(seconds > (skip as f64 * SECONDS_PER_BOARD).max(0.05))
    }
}
