//! A request for a sample, and how the cache and the flights know it.

use std::sync::Arc;

use super::distinct::memory_for_distinct;
use super::drawer::memory_for_draws;
use crate::board::Matrix;
use crate::server::answers::Question;
use crate::server::queries::sending::{Chunk, Listing};
use crate::server::values::{Entry, Error, Key, Kind, MAX_STORED_BOARD_BYTES};
use crate::solver::Weights;

/// Whether a seed may have given other boards of `matrix` in this `release` than it does now.
fn may_have_drawn_others(release: &str, matrix: &Matrix) -> bool {
    // A board needs this many free rows to go by colours.
    const LEAST_ROWS: usize = 17;
    let rows_with_a_choice = matrix.rows().iter().filter(|open| open.count_ones() > 1).count();
    match release {
        "0.1.0" => true,
        "0.2.0" => matrix.n() >= LEAST_ROWS,
        // It drew by colours only where a count takes seconds, as for empty boards from n = 20.
        "0.3.0" => rows_with_a_choice >= LEAST_ROWS && !(matrix.is_full() && matrix.n() >= 20),
        _ => false,
    }
}

/// A request for the first `size` boards of the endless sample that a seed names.
#[derive(Clone)]
pub struct SampleQuery {
    pub(super) matrix: Matrix,
    pub(super) key: Key,
    pub(super) size: u64,
    pub(super) is_distinct: bool,
    /// The most boards in a batch.
    pub(super) batch_size: usize,
}

impl SampleQuery {
    /// `size` is at least 1.
    pub fn new(matrix: Matrix, size: u64, seed: u64, is_distinct: bool, batch_size: usize) -> Self {
        let key = Key { kind: Kind::Sample, problem: matrix.to_bytes(), seed };
        Self { matrix, key, size, is_distinct, batch_size }
    }

    /// The size of the sample, if the cache may store it: it is small enough, and with replacement.
    pub(super) fn storable_size(&self) -> Option<u64> {
        let bytes = self.size.saturating_mul(self.matrix.n().max(1) as u64);
        (bytes <= MAX_STORED_BOARD_BYTES as u64 && !self.is_distinct).then_some(self.size)
    }

    /// The bytes that its draws take, beside the weights.
    pub(super) fn memory(&self) -> usize {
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
    /// The `storable_size`. So all samples that cannot be stored share one flight, which only
    /// weighs.
    type Variant = Option<u64>;

    fn key(&self) -> &Key {
        &self.key
    }

    /// A smaller sample is the start of a larger one, if both were drawn the same way.
    fn is_served_by(&self, stored: &Entry) -> bool {
        stored.count >= self.size.into()
            && !self.is_distinct
            && !may_have_drawn_others(&stored.provenance.program_version, &self.matrix)
    }

    fn answer(&self, entry: Entry) -> Result<Self::Answer, Error> {
        Ok(Listing::Whole(Chunk { packed: entry.boards.into(), count: self.size as usize }))
    }
}
