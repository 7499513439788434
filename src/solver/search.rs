//! Backtracking that always branches on the row or column with the fewest open squares.
//!
//! A node holds the open squares twice, by row and by column. Placing a queen is one pass over that
//! array with the queen's row of a table, and the same pass finds the next line to branch on.

use std::ops::ControlFlow;

use super::kernel::portable::Portable;
use super::kernel::{Kernel, Vectors, dispatch};
use super::random::Random;
use super::residue::Residue;
use super::{Pace, Stopped};
use crate::board::{Square, Symmetry, lines};

const TICK_EVERY: u32 = 1 << 11;
const LANES: usize = 8;

/// The open squares of eight rows, or of eight columns.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Lines([u64; LANES]);

/// The queens chosen on the way to a node, as squares of the residue.
pub type Path = Vec<Square>;

pub struct Search {
    size: usize,
    /// `Lines` to an axis. A node has the rows and then the columns.
    width: usize,
    root: Vec<Lines>,
    /// For each open square, a node of the squares that its queen attacks.
    attacks: Vec<Lines>,
    /// By row and column, where a square's attacks start.
    attacks_at: Vec<u32>,
    /// Breaks ties between lines, and names them in its low byte.
    preference: Vec<Lines>,
    /// Only the solutions that this rotation maps to themselves.
    turn: Symmetry,
    /// By depth, where in a line to start trying.
    first_choices: [u32; 65],
}

/// A node whose children are being tried.
#[derive(Clone, Copy, Default)]
struct Frame {
    /// The rows and the columns without a queen.
    free: [u64; 2],
    line: usize,
    untried: u64,
}

impl Search {
    pub fn new(residue: &Residue) -> Self {
        Self::turning(residue, Symmetry::IDENTITY)
    }

    /// Finds only the solutions that `turn` fixes. It maps the residue onto itself.
    pub fn turning(residue: &Residue, turn: Symmetry) -> Self {
        let size = residue.size();
        let width = size.div_ceil(LANES).max(1);
        let add = |node: &mut [Lines], Square { row, column }: Square| {
            let (row, column) = (row as usize, column as usize);
            node[row / LANES].0[row % LANES] |= 1 << column;
            node[width + column / LANES].0[column % LANES] |= 1 << row;
        };
        let squares: Vec<Square> = residue.open.squares().collect();
        let mut root = vec![Lines::default(); 2 * width];
        squares.iter().for_each(|&square| add(&mut root, square));

        let mut attacks = vec![Lines::default(); squares.len() * 2 * width];
        let mut attacks_at = vec![0; size * size];
        let mut on_lines = Vec::with_capacity(4 * squares.len());
        for (at, &square) in squares.iter().enumerate() {
            attacks_at[square.row as usize * size + square.column as usize] =
                (at * 2 * width) as u32;
            let Square { row, column } = residue.locate(square);
            let lines = [row, column, row + column, row.wrapping_sub(column)];
            on_lines.extend((0u32..).zip(lines).map(|(kind, line)| (line << 2 | kind, at as u32)));
        }
        on_lines.sort_unstable();
        let mut line = vec![Lines::default(); 2 * width];
        for members in on_lines.chunk_by(|a, b| a.0 == b.0).filter(|members| members.len() > 1) {
            line.fill(Lines::default());
            members.iter().for_each(|&(_, at)| add(&mut line, squares[at as usize]));
            for &(_, at) in members {
                for (attacked, line) in attacks[at as usize * 2 * width..].iter_mut().zip(&line) {
                    attacked.0 = std::array::from_fn(|lane| attacked.0[lane] | line.0[lane]);
                }
            }
        }

        // A central queen has the longest diagonals, and so closes the most squares.
        let prefer = |line: usize| ((2 * (line % 64) + 1).abs_diff(size) << 8 | line) as u64;
        let preference = (0..2 * width)
            .map(|at| {
                Lines(std::array::from_fn(|lane| {
                    prefer(at / width * 64 + at % width * LANES + lane)
                }))
            })
            .collect();
        Self { size, width, root, attacks, attacks_at, preference, turn, first_choices: [0; _] }
    }

    /// Tries the squares of each line in an order of `random`'s choosing.
    pub fn shuffle(&mut self, random: &mut Random) {
        self.first_choices.fill_with(|| random.below(self.size.max(1)) as u32);
    }

    /// Writes `node` less what `queen` attacks to `next`, and returns the line to branch on there.
    #[inline(always)]
    fn narrow<K: Vectors>(
        &self,
        kernel: K,
        node: &[Lines],
        attacks: &[Lines],
        free: [u64; 2],
        next: &mut [Lines],
    ) -> usize {
        let width = self.width;
        let (node, attacks, next) =
            (&node[..2 * width], &attacks[..2 * width], &mut next[..2 * width]);
        let preference = &self.preference[..2 * width];
        let mut best = [kernel.splat(u64::from(u32::MAX)); 2];
        for group in 0..width {
            for (axis, best) in best.iter_mut().enumerate() {
                let at = axis * width + group;
                for lane in (0..LANES).step_by(K::lanes::<u64>()) {
                    let open = kernel.without(
                        kernel.load(&node[at].0[lane..]),
                        kernel.load(&attacks[at].0[lane..]),
                    );
                    kernel.store(open, &mut next[at].0[lane..]);
                    let free = (free[axis] >> (LANES * group + lane)) as u32;
                    *best = kernel.min_keys(
                        *best,
                        kernel.size_keys(open, kernel.load(&preference[at].0[lane..]), free),
                    );
                }
            }
        }
        kernel.least_key(kernel.min_keys(best[0], best[1])) as usize % 128
    }

    #[inline(always)]
    fn open(&self, node: &[Lines], line: usize) -> u64 {
        node[line / 64 * self.width + line % 64 / LANES].0[line % LANES]
    }

    #[inline(always)]
    fn place_one<K: Vectors>(
        &self,
        kernel: K,
        node: &[Lines],
        [rows, columns]: [u64; 2],
        queen: Square,
        next: &mut [Lines],
    ) -> Frame {
        let at = self.attacks_at[queen.row as usize * self.size + queen.column as usize] as usize;
        let free = [rows & !(1 << queen.row), columns & !(1 << queen.column)];
        let line = self.narrow(kernel, node, &self.attacks[at..], free, next);
        Frame { free, line, untried: if free[0] == 0 { 0 } else { self.open(next, line) } }
    }

    /// Places `queen` and its images under the turn. None if they attack each other.
    #[inline(always)]
    fn place<K: Vectors>(
        &self,
        kernel: K,
        node: &[Lines],
        free: [u64; 2],
        queen: Square,
        next: &mut [Lines],
    ) -> Option<Frame> {
        let mut frame = self.place_one(kernel, node, free, queen, next);
        if self.turn == Symmetry::IDENTITY {
            return Some(frame);
        }
        let mut image = self.turn.square(self.size as u32, queen);
        while image != queen {
            let is_free = frame.free[0] >> image.row & 1 == 1;
            if !is_free || self.open(next, image.row as usize) >> image.column & 1 == 0 {
                return None;
            }
            let mut before = [Lines::default(); 128 / LANES];
            before[..next.len()].copy_from_slice(next);
            frame = self.place_one(kernel, &before, frame.free, image, next);
            image = self.turn.square(self.size as u32, image);
        }
        Some(frame)
    }

    /// Room for a node at every depth, with the root first, and the root's frame.
    fn start(&self) -> (Vec<Lines>, Frame) {
        let mut nodes = vec![Lines::default(); (self.size + 2) * self.root.len()];
        let all = u64::MAX.checked_shr(64 - self.size as u32).unwrap_or(0);
        let (root, no_attacks) = nodes.split_at_mut(self.root.len());
        let line = self.narrow(Portable, &self.root, no_attacks, [all; 2], root);
        let untried = if all == 0 { 0 } else { self.open(root, line) };
        (nodes, Frame { free: [all; 2], line, untried })
    }

    #[inline(always)]
    fn step<K: Vectors>(
        &self,
        kernel: K,
        nodes: &mut [Lines],
        depth: usize,
        free: [u64; 2],
        queen: Square,
    ) -> Option<Frame> {
        let (node, next) = nodes[depth * self.root.len()..].split_at_mut(self.root.len());
        self.place(kernel, node, free, queen, &mut next[..self.root.len()])
    }

    /// Visits, in a fixed order, the solutions below `from`, and the nodes at `max_depth` that may
    /// still have one. Returns whether `visit` broke off.
    fn walk(
        &self,
        kernel: Kernel,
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
        let (mut nodes, mut frame) = self.start();
        let mut path = [Square::new(0, 0); 64];
        for (depth, &queen) in from.iter().enumerate() {
            frame = self
                .step(kernel, &mut nodes, depth, frame.free, queen)
                .expect("a path that was walked");
            path[depth] = queen;
        }
        if frame.free[0] == 0 {
            return Ok(visit(from));
        }
        let (mut depth, mut steps) = (from.len(), 0u32);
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
            let Some(child) = self.step(kernel, &mut nodes, depth, frame.free, path[depth]) else {
                continue;
            };
            if child.free[0] == 0 || (depth + 1 == max_depth && child.untried != 0) {
                if visit(&path[..=depth]).is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            } else if child.untried != 0 {
                frames[depth] = frame;
                (depth, frame) = (depth + 1, child);
            }
        }
    }

    /// Visits the solutions below `from` in a fixed order. Returns whether `visit` broke off.
    pub fn solutions(
        &self,
        kernel: Kernel,
        from: &[Square],
        pace: &dyn Pace,
        mut visit: impl FnMut(&[Square]) -> ControlFlow<()>,
    ) -> Result<bool, Stopped> {
        Ok(self.walk(kernel, from, usize::MAX, pace, &mut visit)?.is_break())
    }

    /// The solution below `from` that follows `skip` others.
    pub fn nth(
        &self,
        kernel: Kernel,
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

    pub fn count(&self, kernel: Kernel, from: &[Square], pace: &dyn Pace) -> Result<u128, Stopped> {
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
        for depth in 1..=self.size {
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
                |path: &Path| self.walk(Kernel::Portable, path, depth, &(), &mut collect);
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
        let (mut nodes, root) = self.start();
        let mut sum = 0.0;
        for _ in 0..descents {
            let (mut frame, mut breadth) = (root, 1.0);
            for depth in 0.. {
                let Some(across) = random.line(frame.untried) else { break };
                breadth *= lines(frame.untried).count() as f64;
                sum += breadth;
                let queen = crossing(frame.line, across as u32);
                let Some(child) = self.step(Portable, &mut nodes, depth, frame.free, queen) else {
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
