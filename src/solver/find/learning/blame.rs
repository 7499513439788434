//! Chooses where to branch: on the square that has had most to do with recent dead ends, for the
//! number of squares that are left beside it.

use super::assignment::Assignment;
use crate::solver::matching::{COLUMNS, Graph, ROWS};
use crate::solver::runtime::random::Random;

/// Each dead end counts this much more than the one before.
const GROWTH: f32 = 1.02;
/// All blame is scaled down when the weight passes this, so that none overflows.
const RESCALE_AT: f32 = 1e15;

/// How much each square has had to do with dead ends, with the recent ones counting most.
pub struct Blame {
    by_square: Vec<f32>,
    /// What the next dead end adds.
    weight: f32,
}

impl Blame {
    /// Starts with nearly equal blame, so that `random` chooses the first branches.
    pub fn new(graph: &Graph, random: &mut Random) -> Self {
        let first = |_| 1.0 + random.below(1024) as f32 / 8192.0;
        Self { by_square: (0..graph.square_count()).map(first).collect(), weight: 1.0 }
    }

    /// Notes a dead end that involved `squares`.
    pub fn add(&mut self, squares: &[u32]) {
        squares.iter().for_each(|&square| self.by_square[square as usize] += self.weight);
        self.weight *= GROWTH;
        if self.weight > RESCALE_AT {
            let all = self.by_square.iter_mut().chain([&mut self.weight]);
            all.for_each(|blame| *blame = (*blame / RESCALE_AT).max(1.0 / RESCALE_AT));
        }
    }

    /// The square to try a queen on, or None if every row has its queen. It adds the squares that
    /// it looks at to `looks`.
    pub fn choose(&self, assignment: &Assignment, looks: &mut usize) -> Option<u32> {
        let graph = assignment.graph;
        let mut best = None;
        let mut best_urgency = 0.0;
        for row in graph.family(ROWS).filter(|&row| assignment.open_count(row) > 1) {
            *looks += graph.squares_of(row).len();
            for square in assignment.open_squares(row) {
                let column = graph.lines_of(square)[COLUMNS];
                let choices = assignment.open_count(row).min(assignment.open_count(column));
                let urgency = self.by_square[square as usize] / choices as f32;
                if urgency > best_urgency {
                    best = Some(square);
                    best_urgency = urgency;
                }
            }
        }
        best
    }
}
