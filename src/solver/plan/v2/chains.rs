//! Row sets that differ by a rotation of the rows, and so share half of their work.
//!
//! A row set says which free rows have black queens. Move every queen of an empty board down a row,
//! and the last row to the top. The colour that does not have the last row has only slid, so its
//! placements are the same, and only the other colour's need counting again.
//!
//! ```text
//!     row 0  A      B      B         On an even board the colours swap at each step, and the chain
//!     row 1  B      A      B         goes all the way round.
//!     row 2  A  →   B  →   A
//!     row 3  A      A      B         On an odd board the last row would change sides. So a step is
//!     row 4  B      A      A         two rows, and needs the last two to have one colour.
//!     row 5  B      B      A
//! ```

use std::collections::BTreeSet;

use crate::board::Symmetry;
use crate::solver::plan::work::{BLACK, Grid, Rows, Segment};

/// The set of the rows 0, 2, 4 and so on.
const EVEN_ROWS: u32 = 0x5555_5555;

/// Finds the chains through some row sets, one of each orbit. A row set is given by its black rows.
pub struct Chains<'a> {
    grid: &'a Grid,
    /// The symmetries of the board that do not transpose.
    symmetries: &'a [Symmetry],
    /// The set of all free rows.
    free: u32,
    /// Whether rows slide. Where they do not, each chain has one row set.
    slides: bool,
    /// The row sets of the chains so far, and of their images.
    seen: BTreeSet<u32>,
}

impl<'a> Chains<'a> {
    pub fn new(grid: &'a Grid, symmetries: &'a [Symmetry]) -> Self {
        Self {
            grid,
            symmetries,
            free: grid.free_rows(),
            slides: grid.slides(),
            seen: BTreeSet::new(),
        }
    }

    fn is_even(&self) -> bool {
        self.grid.n().is_multiple_of(2)
    }

    /// The image of a row set. On an even board, a flip or a mirror alone swaps the colours.
    fn image(&self, black: u32, symmetry: Symmetry) -> u32 {
        let moved = if symmetry.flip { self.grid.reversed(black) } else { black };
        if self.is_even() && symmetry.flip != symmetry.mirror { moved ^ self.free } else { moved }
    }

    /// The row set that follows `black` in its chain, unless the chain ends there.
    fn next(&self, black: u32) -> Option<u32> {
        let n = self.grid.n();
        let all = self.free;
        if !self.slides {
            None
        } else if self.is_even() {
            Some(!(black << 1 | black >> (n - 1)) & all)
        } else {
            let last = black >> (n - 2);
            (last == 0 || last == 3).then_some((black << 2 | last) & all)
        }
    }

    /// The row sets from `black` on, until they end or come round.
    fn walk(&self, black: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(black), move |&set| self.next(set).filter(|&next| next != black))
    }

    /// The segments of the chain through `black`, where the colour `heavy` is the heavy one. They
    /// stand for the chain's images too. Returns None if an earlier chain stands for this one.
    pub fn through(&mut self, black: u32, heavy: usize, rank: u16) -> Option<Vec<Segment>> {
        if self.seen.contains(&black) {
            return None;
        }
        // An odd board's chain has ends, and a flip reverses it.
        let flipped = |set| self.image(set, Symmetry::FLIP);
        let first =
            if self.is_even() { black } else { self.walk(flipped(black)).last().map(flipped)? };
        let chain: Vec<u32> = self.walk(first).collect();
        // The weight is the number of chains in the orbit.
        let before = self.seen.len();
        for &symmetry in self.symmetries {
            for &set in &chain {
                self.seen.insert(self.image(set, symmetry));
            }
        }
        let weight = ((self.seen.len() - before) / chain.len()) as u32;
        Some(self.segments_of(&chain, heavy, weight, rank))
    }

    /// Cuts `chain` wherever its heavy colour changes by more than a slide. `heavy` is the colour
    /// that is heavy in its first row set.
    fn segments_of(&self, chain: &[u32], heavy: usize, weight: u32, rank: u16) -> Vec<Segment> {
        let mut segments: Vec<Segment> = Vec::new();
        for (step, &black) in chain.iter().enumerate() {
            let heavy = if self.is_even() { (heavy + step) % 2 } else { heavy };
            let light = self.rows_of(black, 1 - heavy);
            let heavy = self.rows_of(black, heavy);
            match segments.last_mut() {
                Some(last) if at_top(last.heavy) == at_top(heavy) => last.lights.push(light),
                _ => segments.push(Segment { heavy, lights: vec![light], weight, rank }),
            }
        }
        // A chain that comes round may have begun in the middle of a segment.
        if let [first, .., last] = &mut segments[..]
            && at_top(first.heavy) == at_top(last.heavy)
        {
            last.lights.append(&mut first.lights);
            segments.remove(0);
        }
        segments
    }

    /// The rows that `colour` has in the row set `black`.
    fn rows_of(&self, black: u32, colour: usize) -> Rows {
        if colour == BLACK {
            [black & EVEN_ROWS, black & !EVEN_ROWS]
        } else {
            let white = black ^ self.free;
            [white & !EVEN_ROWS, white & EVEN_ROWS]
        }
    }
}

/// `rows`, moved up until one of them is row 0.
fn at_top(rows: Rows) -> Rows {
    rows.map(|half| half >> ((rows[0] | rows[1]).trailing_zeros() % 32))
}
