//! A stage of a schedule, and its pieces.

use std::collections::HashMap;

use super::bundles::Bundle;
use crate::solver::count::colours::classes::Opening;
use crate::solver::plan::work::Rows;

/// Some bundles of the heavy colour whose programs fit in memory together, and the light tables
/// that they need.
pub struct Stage<'a> {
    pub bundles: &'a [Bundle],
    /// The part of each colour's programs that this stage counts.
    pub openings: [Opening; 2],
    /// The number of the light table for each light row set of the stage's segments.
    pub tables: HashMap<Rows, usize>,
    /// For each light table, the last of `bundles` that wants it.
    pub last_uses: Vec<usize>,
    /// The bundles that count the light tables. A member's number is that of its table.
    pub light_bundles: Vec<Bundle>,
    /// A figure in proportion to the time that the light bundles take.
    pub light_cost: f64,
}

impl Stage<'_> {
    /// The bundle that counts light table `number`.
    pub fn light_bundle(&self, number: usize) -> &Bundle {
        let has_it = |bundle: &&Bundle| bundle.members.iter().any(|it| it.number == number);
        self.light_bundles.iter().find(has_it).expect("each table has a bundle")
    }

    /// The pieces of this stage on one block, in order. `stage_number` is its place in the
    /// schedule.
    pub fn pieces_on(&self, stage_number: usize, block: usize) -> impl Iterator<Item = Piece<'_>> {
        let piece = move |bundle_number| Piece { stage: self, stage_number, bundle_number, block };
        (0..self.bundles.len()).map(piece)
    }
}

/// One term of a unit: a bundle of segments on a block of listed cells, with all programmed cells.
pub struct Piece<'a> {
    pub stage: &'a Stage<'a>,
    pub stage_number: usize,
    /// The bundle's place in the stage.
    bundle_number: usize,
    /// The block's place in the schedule.
    pub block: usize,
}

impl<'a> Piece<'a> {
    pub fn bundle(&self) -> &'a Bundle {
        &self.stage.bundles[self.bundle_number]
    }

    /// Whether this piece, or a later one of its stage and block, uses light table `number`.
    pub fn still_wants(&self, number: usize) -> bool {
        self.stage.last_uses[number] >= self.bundle_number
    }
}
