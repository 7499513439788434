//! The search's nodes, and the step from one to the next.
//!
//! A node holds the open squares twice, by row and by column. Placing a queen is one pass over that
//! array with the queen's row of a table, and the same pass finds the next line to branch on.

use crate::board::{Square, Symmetry};
use crate::solver::kernel::Vectors;
use crate::solver::kernel::portable::Portable;
use crate::solver::residue::Residue;

/// The lines in a `LineGroup`.
const LANES: usize = 8;
/// How far one dead end moves a line ahead in the preference.
const BLAME: u64 = 4 << 7;

/// The open squares of eight rows, or of eight columns.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct LineGroup([u64; LANES]);

/// The root of a search, and the tables that lead from a node to its children.
///
/// A line is named by a number: a row by its own, and a column by its own plus 64.
pub struct Tree {
    /// The rows of the residue.
    pub size: usize,
    /// The groups of lines on each axis. A node has those of the rows, and then of the columns.
    width: usize,
    root: Vec<LineGroup>,
    /// For each open square, a node of the squares that its queen attacks.
    attacks: Vec<LineGroup>,
    /// By row and column, where a square's attacks start.
    attacks_at: Vec<u32>,
    /// Breaks ties between lines at the start of a walk. Each line has a key, with nine bits of
    /// rank above the seven that name the line, and the least key wins.
    pub preference: Vec<LineGroup>,
    /// The tree has only the solutions that this rotation maps to themselves.
    pub turn: Symmetry,
}

/// A node whose children are being tried.
#[derive(Clone, Copy, Default)]
pub struct Frame {
    /// The rows and the columns without a queen.
    pub free: [u64; 2],
    /// The line that the node branches on.
    pub line: usize,
    /// The open squares of that line that are still to be tried.
    pub untried: u64,
}

impl Tree {
    pub fn new(residue: &Residue, turn: Symmetry) -> Self {
        let size = residue.size();
        let width = size.div_ceil(LANES).max(1);
        let squares: Vec<Square> = residue.open.squares().collect();
        let mut root = vec![LineGroup::default(); 2 * width];
        let mut attacks_at = vec![0; size * size];
        for (at, &square) in squares.iter().enumerate() {
            add_square(&mut root, width, square);
            attacks_at[square.row as usize * size + square.column as usize] =
                (at * 2 * width) as u32;
        }
        let attacks = attacks_of(&squares, residue, width);
        let preference = central_lines_first(size, width);
        Self { size, width, root, attacks, attacks_at, preference, turn }
    }

    /// Turns round the order in which lines are preferred at first.
    pub fn prefer_edges(&mut self) {
        for key in self.preference.iter_mut().flat_map(|lines| &mut lines.0) {
            // Ranks run from 384 at the centre to at most 511.
            *key = (384 + 511 - (*key >> 7)) << 7 | (*key % 128);
        }
    }

    /// Writes `node` less `attacks` to `next`, and returns the `free` line to branch on there.
    #[inline(always)]
    fn narrow<K: Vectors>(
        &self,
        kernel: K,
        preference: &[LineGroup],
        node: &[LineGroup],
        attacks: &[LineGroup],
        free: [u64; 2],
        next: &mut [LineGroup],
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

    /// The open squares of `line` in `node`.
    #[inline(always)]
    fn open(&self, node: &[LineGroup], line: usize) -> u64 {
        node[line / 64 * self.width + line % 64 / LANES].0[line % LANES]
    }

    /// Places `queen` in `node`, writes the result to `next`, and returns its frame.
    #[inline(always)]
    fn place_one<K: Vectors>(
        &self,
        kernel: K,
        preference: &[LineGroup],
        node: &[LineGroup],
        free: [u64; 2],
        queen: Square,
        next: &mut [LineGroup],
    ) -> Frame {
        let at = self.attacks_at[queen.row as usize * self.size + queen.column as usize] as usize;
        let [rows, columns] = free;
        let free = [rows & !(1 << queen.row), columns & !(1 << queen.column)];
        let line = self.narrow(kernel, preference, node, &self.attacks[at..], free, next);
        Frame { free, line, untried: if free[0] == 0 { 0 } else { self.open(next, line) } }
    }

    /// Places `queen` and its images under the turn. Returns None if they attack each other.
    #[inline(always)]
    fn place<K: Vectors>(
        &self,
        kernel: K,
        preference: &[LineGroup],
        node: &[LineGroup],
        free: [u64; 2],
        queen: Square,
        next: &mut [LineGroup],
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
            let mut before = [LineGroup::default(); 128 / LANES];
            before[..next.len()].copy_from_slice(next);
            frame = self.place_one(kernel, preference, &before, frame.free, image, next);
            image = self.turn.square(self.size as u32, image);
        }
        Some(frame)
    }

    /// Moves `line`, which has just run out of squares, ahead in `preference`.
    #[inline(always)]
    pub fn blame(&self, preference: &mut [LineGroup], line: usize) {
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

    /// Returns room for a node at every depth, with the root first, and the root's frame.
    pub fn start(&self) -> (Vec<LineGroup>, Frame) {
        let mut nodes = vec![LineGroup::default(); (self.size + 2) * self.root.len()];
        let all = u64::MAX.checked_shr(64 - self.size as u32).unwrap_or(0);
        let (root, no_attacks) = nodes.split_at_mut(self.root.len());
        let line = self.narrow(Portable, &self.preference, &self.root, no_attacks, [all; 2], root);
        let untried = if all == 0 { 0 } else { self.open(root, line) };
        (nodes, Frame { free: [all; 2], line, untried })
    }

    /// Places `queen` in the node at `depth`, which gives the node below it. Returns None if the
    /// images of the queen under the turn do not fit.
    #[inline(always)]
    pub fn step<K: Vectors>(
        &self,
        kernel: K,
        preference: &[LineGroup],
        nodes: &mut [LineGroup],
        depth: usize,
        free: [u64; 2],
        queen: Square,
    ) -> Option<Frame> {
        let (node, next) = nodes[depth * self.root.len()..].split_at_mut(self.root.len());
        self.place(kernel, preference, node, free, queen, &mut next[..self.root.len()])
    }
}

/// Adds `square` to its row and to its column in `node`, which has `width` groups on each axis.
fn add_square(node: &mut [LineGroup], width: usize, square: Square) {
    let row = square.row as usize;
    let column = square.column as usize;
    node[row / LANES].0[row % LANES] |= 1 << column;
    node[width + column / LANES].0[column % LANES] |= 1 << row;
}

/// For each of the open `squares` of `residue`, a node of those that share a row, a column or a
/// diagonal with it.
fn attacks_of(squares: &[Square], residue: &Residue, width: usize) -> Vec<LineGroup> {
    // Pair each square's number with each of its four lines, and sort, so that the squares of a
    // line come together.
    let mut on_lines = Vec::with_capacity(4 * squares.len());
    for (at, &square) in squares.iter().enumerate() {
        let Square { row, column } = residue.locate(square);
        let lines = [row, column, row + column, row.wrapping_sub(column)];
        on_lines.extend((0u32..).zip(lines).map(|(kind, line)| (line << 2 | kind, at as u32)));
    }
    on_lines.sort_unstable();

    let mut attacks = vec![LineGroup::default(); squares.len() * 2 * width];
    let mut line = vec![LineGroup::default(); 2 * width];
    for members in on_lines.chunk_by(|a, b| a.0 == b.0).filter(|members| members.len() > 1) {
        line.fill(LineGroup::default());
        for &(_, at) in members {
            add_square(&mut line, width, squares[at as usize]);
        }
        for &(_, at) in members {
            for (attacked, line) in attacks[at as usize * 2 * width..].iter_mut().zip(&line) {
                attacked.0 = std::array::from_fn(|lane| attacked.0[lane] | line.0[lane]);
            }
        }
    }
    attacks
}

/// The preference that a walk starts with. A central queen has the longest diagonals, and so closes
/// the most squares.
fn central_lines_first(size: usize, width: usize) -> Vec<LineGroup> {
    let key = |line: usize| ((384 + (2 * (line % 64) + 1).abs_diff(size)) << 7 | line) as u64;
    let keys_of_group = |group: usize| {
        let first_line = group / width * 64 + group % width * LANES;
        LineGroup(std::array::from_fn(|lane| key(first_line + lane)))
    };
    (0..2 * width).map(keys_of_group).collect()
}

/// The square where `line`, a row below 64 and else a column, meets the line `across` it.
#[inline(always)]
pub fn crossing(line: usize, across: u32) -> Square {
    let line = line as u32;
    if line < 64 { Square::new(line, across) } else { Square::new(across, line - 64) }
}
