//! Backtracking that always branches on the row or column with the fewest open squares.

use std::ops::ControlFlow;

use crate::board::{Square, Symmetry, lines};
use crate::solver::kernel::portable::Portable;
use crate::solver::kernel::{CpuKernel, Vectors, dispatch};
use crate::solver::plan::work::search::tree::{Frame, Tree};
use crate::solver::residue::Residue;
use crate::solver::runtime::pace::{Pace, Stopped};
use crate::solver::runtime::random::Random;

const TICK_EVERY: u32 = 1 << 11;

/// The queens chosen on the way to a node, as squares of the residue.
pub type Path = Vec<Square>;

pub struct Search {
    tree: Tree,
    /// By depth, where in a line to start trying.
    first_choices: [u32; 65],
}

impl Search {
    pub fn new(residue: &Residue) -> Self {
        Self::turning(residue, Symmetry::IDENTITY)
    }

    /// Finds only the solutions that `turn` fixes. It maps the residue onto itself.
    pub fn turning(residue: &Residue, turn: Symmetry) -> Self {
        Self { tree: Tree::new(residue, turn), first_choices: [0; _] }
    }

    /// The search of the transposed `residue`, which is this one's. It has tables of its own, and
    /// breaks ties the other way, so it walks another tree even where the board is symmetric.
    pub fn transposed(&self, Residue { rows, columns, open }: &Residue) -> Self {
        let open = open.transformed(Symmetry::TRANSPOSE);
        let residue = Residue { rows: columns.clone(), columns: rows.clone(), open };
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
    fn walk(
        &self,
        kernel: CpuKernel,
        from: &[Square],
        max_depth: usize,
        pace: &dyn Pace,
        visit: &mut dyn FnMut(&[Square]) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>, Stopped> {
        dispatch!(kernel, |kernel| kernel.vectorize(
            #[inline(always)]
            || self.walk_inlined(kernel, from, max_depth, pace, visit)
        ))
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
            if steps % TICK_EVERY == 0 {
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
                (depth, frame) = (depth + 1, child);
            } else {
                self.tree.blame(&mut preference, child.line);
            }
        }
    }

    /// Visits the solutions below `from` in a fixed order. Returns whether `visit` broke off.
    pub fn solutions(
        &self,
        kernel: CpuKernel,
        from: &[Square],
        pace: &dyn Pace,
        mut visit: impl FnMut(&[Square]) -> ControlFlow<()>,
    ) -> Result<bool, Stopped> {
        Ok(self.walk(kernel, from, usize::MAX, pace, &mut visit)?.is_break())
    }

    /// The solution below `from` that follows `skip` others.
    pub fn nth(
        &self,
        kernel: CpuKernel,
        from: &[Square],
        mut skip: u128,
        pace: &dyn Pace,
    ) -> Result<Option<Path>, Stopped> {
        let mut found = None;
        self.solutions(kernel, from, pace, |queens| {
            if skip > 0 {
                skip -= 1;
                return ControlFlow::Continue(());
            }
            found = Some(queens.to_vec());
            ControlFlow::Break(())
        })?;
        Ok(found)
    }

    pub fn count(
        &self,
        kernel: CpuKernel,
        from: &[Square],
        pace: &dyn Pace,
    ) -> Result<u128, Stopped> {
        let mut count = 0;
        self.solutions(kernel, from, pace, |_| {
            count += 1;
            ControlFlow::Continue(())
        })?;
        Ok(count)
    }

    /// Shares the solutions out among about `target` subtrees or more, in the order of the search.
    pub fn subtrees(&self, target: usize) -> Vec<Path> {
        let mut paths = vec![Path::new()];
        for depth in 1..=self.tree.size {
            if paths.is_empty() || paths.len() >= target {
                break;
            }
            let mut deeper = Vec::new();
            let mut collect = |path: &[Square]| {
                deeper.push(path.to_vec());
                if deeper.len() > 4 * target.max(64) {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            };
            let mut walk =
                |path: &Path| self.walk(CpuKernel::Portable, path, depth, &(), &mut collect);
            if paths.iter().any(|path| walk(path) != Ok(ControlFlow::Continue(()))) {
                break;
            }
            paths = deeper;
        }
        paths
    }

    /// Knuth's estimate of the nodes in the tree, from random descents.
    pub fn estimate_nodes(&self, descents: usize) -> f64 {
        let mut random = Random::new(0, 0);
        let (mut nodes, root) = self.tree.start();
        let mut sum = 0.0;
        for _ in 0..descents {
            let mut frame = root;
            let mut breadth = 1.0;
            for depth in 0.. {
                let Some(across) = random.line(frame.untried) else { break };
                breadth *= lines(frame.untried).count() as f64;
                sum += breadth;
                let queen = crossing(frame.line, across as u32);
                let Some(child) = self.tree.step(
                    Portable,
                    &self.tree.preference,
                    &mut nodes,
                    depth,
                    frame.free,
                    queen,
                ) else {
                    break;
                };
                frame = child;
            }
        }
        sum / descents as f64
    }
}

/// The square where `line`, a row below 64 and else a column, meets the line `across` it.
#[inline(always)]
fn crossing(line: usize, across: u32) -> Square {
    let line = line as u32;
    if line < 64 { Square::new(line, across) } else { Square::new(across, line - 64) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::Matrix;

    #[test]
    fn the_transposed_search_walks_another_tree_to_as_many_solutions() {
        let residue = Residue::whole(&Matrix::full(9));
        let first = Search::new(&residue);
        let second = first.transposed(&residue);
        // The lines that each branches on, from the centre, which no symmetry changes.
        let distances = |search: &Search| {
            let distance = |line: u32| line.abs_diff(4);
            let roots = search.subtrees(2).concat();
            [
                roots.iter().map(|it| distance(it.row)).max(),
                roots.iter().map(|it| distance(it.column)).max(),
            ]
            .into_iter()
            .min()
        };
        assert_ne!(distances(&first), distances(&second));
        let counts = [first, second].map(|search| search.count(CpuKernel::Portable, &[], &()));
        assert_eq!(counts, [Ok(352), Ok(352)]);
    }
}
