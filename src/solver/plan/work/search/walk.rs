//! Walks the search's tree, depth first and in a fixed order.
//!
//! The walk is written once for every kernel. It is a part of the work, since the order of its
//! nodes numbers the subtrees.

use std::ops::ControlFlow;

use super::tree::{Frame, Tree, crossing};
use crate::board::{Square, Symmetry};
use crate::solver::kernel::Vectors;
use crate::solver::residue::Residue;
use crate::solver::runtime::pace::{Pace, Stopped};
use crate::solver::runtime::random::Random;

/// The queens to try between two ticks.
const TICK_EVERY: u32 = 1 << 11;

/// The queens chosen on the way to a node, as squares of the residue.
pub type Path = Vec<Square>;

/// The tree of a residue, and the order in which to walk it.
pub struct Search {
    pub(super) tree: Tree,
    /// By depth, where in a line to start trying.
    first_choices: [u32; 65],
}

impl Search {
    pub fn new(residue: &Residue) -> Self {
        Self::turning(residue, Symmetry::IDENTITY)
    }

    /// A search for only those solutions that `turn` fixes. The turn maps the residue onto itself.
    pub fn turning(residue: &Residue, turn: Symmetry) -> Self {
        Self { tree: Tree::new(residue, turn), first_choices: [0; _] }
    }

    /// The search of the transpose of `residue`, which is the residue of this search. It has tables
    /// of its own, and breaks ties the other way, so it walks another tree even where the board is
    /// symmetric.
    pub fn transposed(&self, residue: &Residue) -> Self {
        let residue = Residue {
            rows: residue.columns.clone(),
            columns: residue.rows.clone(),
            open: residue.open.transformed(Symmetry::TRANSPOSE),
        };
        // Transposing reverses a turn, and a turn and its reverse fix the same solutions.
        let mut search = Self::turning(&residue, self.tree.turn);
        search.tree.prefer_edges();
        search
    }

    /// Tries the squares of each line in an order of `random`'s choosing.
    pub fn shuffle(&mut self, random: &mut Random) {
        self.first_choices.fill_with(|| random.below(self.tree.size.max(1)) as u32);
    }

    /// Visits, in a fixed order, the solutions below `from`, and the nodes at `max_depth` that may
    /// still have one. Returns whether `visit` broke off.
    pub fn walk<K: Vectors>(
        &self,
        kernel: K,
        from: &[Square],
        max_depth: usize,
        pace: &dyn Pace,
        visit: &mut dyn FnMut(&[Square]) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>, Stopped> {
        kernel.vectorize(
            #[inline(always)]
            || self.walk_inlined(kernel, from, max_depth, pace, visit),
        )
    }

    #[inline(always)]
    fn walk_inlined<K: Vectors>(
        &self,
        kernel: K,
        from: &[Square],
        max_depth: usize,
        pace: &dyn Pace,
        visit: &mut dyn FnMut(&[Square]) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>, Stopped> {
        let (mut nodes, mut frame) = self.tree.start();
        let mut preference = self.tree.preference.clone();
        let mut path = [Square::new(0, 0); 64];

        // Go down to the root of the subtree.
        for (depth, &queen) in from.iter().enumerate() {
            frame = self
                .tree
                .step(kernel, &preference, &mut nodes, depth, frame.free, queen)
                .expect("a path that was walked");
            path[depth] = queen;
        }
        if frame.free[0] == 0 {
            return Ok(visit(from));
        }

        let mut depth = from.len();
        let mut steps = 0u32;
        let mut frames = [Frame::default(); 64];
        loop {
            // Back up to the nearest node that has a square left to try.
            while frame.untried == 0 {
                if depth == from.len() {
                    return Ok(ControlFlow::Continue(()));
                }
                depth -= 1;
                frame = frames[depth];
            }
            let first = self.first_choices[depth];
            let across = (frame.untried.rotate_right(first).trailing_zeros() + first) % 64;
            frame.untried ^= 1 << across;
            path[depth] = crossing(frame.line, across);
            steps = steps.wrapping_add(1);
            if steps.is_multiple_of(TICK_EVERY) {
                pace.tick()?;
            }
            let Some(child) =
                self.tree.step(kernel, &preference, &mut nodes, depth, frame.free, path[depth])
            else {
                continue;
            };
            if child.free[0] == 0 || (depth + 1 == max_depth && child.untried != 0) {
                if visit(&path[..=depth]).is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            } else if child.untried != 0 {
                frames[depth] = frame;
                depth += 1;
                frame = child;
            } else {
                self.tree.blame(&mut preference, child.line);
            }
        }
    }
}
