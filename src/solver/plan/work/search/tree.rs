//! The search's nodes, and the step from one to the next.
//!
//! A node holds the open squares twice, by row and by column. Placing a queen is one pass over that
//! array with the queen's row of a table, and the same pass finds the next line to branch on.

use crate::board::{Square, Symmetry};
use crate::solver::kernel::Vectors;
use crate::solver::kernel::portable::Portable;
use crate::solver::residue::Residue;

const LANES: usize = 8;
/// How far one dead end moves a line ahead in the preference.
const BLAME: u64 = 4 << 7;

/// The open squares of eight rows, or of eight columns.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Lines([u64; LANES]);

pub struct Tree {
    pub size: usize,
    /// `Lines` to an axis. A node has the rows and then the columns.
    width: usize,
    root: Vec<Lines>,
    /// For each open square, a node of the squares that its queen attacks.
    attacks: Vec<Lines>,
    /// By row and column, where a square's attacks start.
    attacks_at: Vec<u32>,
    /// Breaks ties between lines at the start of a walk: nine bits of rank above seven that name the line.
    pub preference: Vec<Lines>,
    /// Only the solutions that this rotation maps to themselves.
    pub turn: Symmetry,
}

/// A node whose children are being tried.
#[derive(Clone, Copy, Default)]
pub struct Frame {
    /// The rows and the columns without a queen.
    pub free: [u64; 2],
    pub line: usize,
    pub untried: u64,
}

impl Tree {
    pub fn new(residue: &Residue, turn: Symmetry) -> Self {
        let size = residue.size();
        let width = size.div_ceil(LANES).max(1);
        let add = |node: &mut [Lines], Square { row, column }: Square| {
            let row = row as usize;
            let column = column as usize;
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
        let prefer =
            |line: usize| ((384 + (2 * (line % 64) + 1).abs_diff(size)) << 7 | line) as u64;
        let preference = (0..2 * width)
            .map(|at| {
                Lines(std::array::from_fn(|lane| {
                    prefer(at / width * 64 + at % width * LANES + lane)
                }))
            })
            .collect();
        Self { size, width, root, attacks, attacks_at, preference, turn }
    }

    /// Turns round the order in which lines are preferred at first.
    pub fn prefer_edges(&mut self) {
        for key in self.preference.iter_mut().flat_map(|lines| &mut lines.0) {
            // Ranks run from 384 at the centre to at most 511.
            *key = (384 + 511 - (*key >> 7)) << 7 | (*key % 128);
        }
    }

    /// Writes `node` less what `queen` attacks to `next`, and returns the line to branch on there.
    #[inline(always)]
    fn narrow<K: Vectors>(
        &self,
        kernel: K,
        preference: &[Lines],
        node: &[Lines],
        attacks: &[Lines],
        free: [u64; 2],
        next: &mut [Lines],
    ) -> usize {
        let width = self.width;
        let node = &node[..2 * width];
        let attacks = &attacks[..2 * width];
        let next = &mut next[..2 * width];
        let preference = &preference[..2 * width];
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
        preference: &[Lines],
        node: &[Lines],
        [rows, columns]: [u64; 2],
        queen: Square,
        next: &mut [Lines],
    ) -> Frame {
        let at = self.attacks_at[queen.row as usize * self.size + queen.column as usize] as usize;
        let free = [rows & !(1 << queen.row), columns & !(1 << queen.column)];
        let line = self.narrow(kernel, preference, node, &self.attacks[at..], free, next);
        Frame { free, line, untried: if free[0] == 0 { 0 } else { self.open(next, line) } }
    }

    /// Places `queen` and its images under the turn. None if they attack each other.
    #[inline(always)]
    fn place<K: Vectors>(
        &self,
        kernel: K,
        preference: &[Lines],
        node: &[Lines],
        free: [u64; 2],
        queen: Square,
        next: &mut [Lines],
    ) -> Option<Frame> {
        let mut frame = self.place_one(kernel, preference, node, free, queen, next);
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
            frame = self.place_one(kernel, preference, &before, frame.free, image, next);
            image = self.turn.square(self.size as u32, image);
        }
        Some(frame)
    }

    /// Moves `line`, which has just run out of squares, ahead in `preference`.
    #[inline(always)]
    pub fn blame(&self, preference: &mut [Lines], line: usize) {
        let key = &mut preference[line / 64 * self.width + line % 64 / LANES].0[line % LANES];
        if *key >= BLAME {
            *key -= BLAME;
            return;
        }
        // Old failures fade.
        for key in preference.iter_mut().flat_map(|lines| &mut lines.0) {
            *key = ((256 + (*key >> 8)) << 7) | (*key % 128);
        }
    }

    /// Room for a node at every depth, with the root first, and the root's frame.
    pub fn start(&self) -> (Vec<Lines>, Frame) {
        let mut nodes = vec![Lines::default(); (self.size + 2) * self.root.len()];
        let all = u64::MAX.checked_shr(64 - self.size as u32).unwrap_or(0);
        let (root, no_attacks) = nodes.split_at_mut(self.root.len());
        let line = self.narrow(Portable, &self.preference, &self.root, no_attacks, [all; 2], root);
        let untried = if all == 0 { 0 } else { self.open(root, line) };
        (nodes, Frame { free: [all; 2], line, untried })
    }

    /// Places `queen` in the node at `depth`, which gives the node below it.
    #[inline(always)]
    pub fn step<K: Vectors>(
        &self,
        kernel: K,
        preference: &[Lines],
        nodes: &mut [Lines],
        depth: usize,
        free: [u64; 2],
        queen: Square,
    ) -> Option<Frame> {
        let (node, next) = nodes[depth * self.root.len()..].split_at_mut(self.root.len());
        self.place(kernel, preference, node, free, queen, &mut next[..self.root.len()])
    }
}
