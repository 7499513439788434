//! Finds the board at an offset by counting the solutions under each prefix, and descending.

use crate::board::{Matrix, Square, lines};
use crate::server::answers::Cache;
use crate::server::queries::count::Counts;
use crate::server::queries::limits::CallLimits;
use crate::server::runs::Compute;
use crate::server::values::{CacheMode, Caller, CountQuery, Error, Reason};
use crate::solver::{Plan, PlanVersion, Tally};

/// So few boards are listed faster than they are counted.
const FEW_BOARDS: u64 = 20_000;
/// A generous price for listing one board. A subtree that costs more to count than the remaining
/// offset costs to list probably holds the board, so it is entered without being counted.
const SECONDS_PER_BOARD: f64 = 2e-7;

/// Where to start listing: from the first board at or after `prefix`, less the first `skip`.
pub struct Start {
    pub prefix: Vec<u8>,
    pub skip: u64,
}

/// The solutions that begin with one prefix.
struct Subtree {
    /// The column of the queen in each of the first rows.
    prefix: Vec<u8>,
    /// The problem with those queens placed.
    matrix: Matrix,
}

/// What one call needs to count its way to an offset.
pub struct Seeker<'a> {
    pub cache: &'a Cache,
    pub counts: &'a Counts,
    pub compute: &'a Compute,
    pub limits: &'a CallLimits,
    pub caller: &'a Caller,
    pub cache_mode: CacheMode,
}

impl Seeker<'_> {
    /// Gets close to the board at `offset`. None if it finds that there are no more than `offset`
    /// solutions.
    pub async fn seek(
        &self,
        matrix: &Matrix,
        tally: Tally,
        offset: u64,
    ) -> Result<Option<Start>, Error> {
        // Counts under a prefix say nothing of which boards are the least of their classes.
        if tally == Tally::Unique && matrix.symmetries().len() > 1 {
            return Ok(Some(Start { prefix: Vec::new(), skip: offset }));
        }
        let mut skip = offset;
        // The subtrees that are still to come, the nearest last.
        let mut ahead = vec![Subtree { prefix: Vec::new(), matrix: matrix.clone() }];
        while let Some(Subtree { prefix, matrix: subtree }) = ahead.pop() {
            if skip < FEW_BOARDS {
                return Ok(Some(Start { prefix, skip }));
            }
            let query =
                CountQuery { cache_mode: self.cache_mode, ..CountQuery::new(&subtree, Tally::All) };
            let row = prefix.len();
            let count = match self.cache.peek(&query).await {
                Some(Ok(known)) => Some(known.answer.count),
                _ if row < matrix.n() && self.is_dear(&subtree, skip).await? => None,
                _ => Some(self.counts.count_step(self.caller, query).await?.answer.count),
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
            for column in columns.into_iter().rev() {
                ahead.push(Subtree {
                    prefix: [&prefix[..], &[column as u8]].concat(),
                    matrix: subtree.with_queen(Square::new(row as u32, column as u32)),
                });
            }
        }
        Ok(None)
    }

    /// Whether `subtree` may not be counted, or costs more to count than `skip` boards cost to
    /// list.
    async fn is_dear(&self, subtree: &Matrix, skip: u64) -> Result<bool, Error> {
        if self.limits.admit_size(subtree).is_err() {
            return Ok(true);
        }
        let subtree = subtree.clone();
        let price = move || Plan::new(&subtree, Tally::All, PlanVersion::NEWEST).rough_seconds();
        let seconds = self.compute.briefly(self.caller, price).await?;
        Ok(seconds > (skip as f64 * SECONDS_PER_BOARD).max(0.05))
    }
}
