//! Lists the placements of a half, each in one word that names the two that it is made of.
//!
//! ```text
//!  63                            32 31             16 15              0
//! | the signature's highest bits   | right placement | left placement  |
//! ```
//!
//! The highest bits are the diagonals that collide most often. So most pairs of these words that
//! share none of them do fit, and the tables have the whole signatures to make sure.

use std::ops::Range;

use super::table::Table;
use crate::solver::kernel::{SLACK, Vectors};
use crate::solver::plan::work::halves::{LEFT, Pattern, RIGHT};
use crate::solver::runtime::pace::{Stopped, Ticker};

/// The bits of a placement's number.
const NUMBER_BITS: usize = 16;
/// The most placements that a table may have, so that their numbers fit.
pub const MAX_PLACEMENTS: usize = 1 << NUMBER_BITS;
/// The bits of a word that come from the signature.
pub const SIGNATURE_BITS: u64 = u64::MAX << (2 * NUMBER_BITS);

/// The most placements of one side that meet a vector of the other's in one step.
const STEP: usize = 32;

/// By side, the numbers of the placements that `word` is made of.
#[inline(always)]
pub fn numbers(word: u64) -> [usize; 2] {
    [LEFT, RIGHT].map(|side| (word >> (NUMBER_BITS * side)) as usize % MAX_PLACEMENTS)
}

/// Takes some of a half's words.
pub type Take<'a> = dyn FnMut(&[u64]) -> Result<(), Stopped> + 'a;

/// One half of a shard whose quarters have been listed.
pub struct Half<'a> {
    /// The tables by side.
    pub tables: [&'a Table; 2],
    /// The sets of rows whose queens may be on the left.
    pub patterns: &'a [Pattern],
    /// The set of all its rows.
    pub rows: u32,
}

/// Some placements of one side.
struct Placements {
    side: usize,
    numbers: Range<usize>,
}

impl Half<'_> {
    /// Lists the placements on the left of each pattern's rows with those on the right of the
    /// others that they fit. It hands them to `take` in lists of at most about `limit`, which it
    /// makes in `room`.
    pub fn list<K: Vectors>(
        &self,
        kernel: K,
        limit: usize,
        room: &mut Vec<u64>,
        ticker: &Ticker,
        take: &mut Take,
    ) -> Result<(), Stopped> {
        let lanes = K::lanes::<u64>();
        let len = kernel.vectorize(
            #[inline(always)]
            || {
                let mut len = 0;
                for pattern in self.patterns {
                    let left = self.on_rows(LEFT, pattern.rows);
                    let right = self.on_rows(RIGHT, self.rows ^ pattern.rows);
                    let is_left_fewer = left.numbers.len() < right.numbers.len();
                    let [few, many] = if is_left_fewer { [left, right] } else { [right, left] };
                    let mut first = few.numbers.start;
                    while first < few.numbers.end {
                        let few = few.part(first, STEP);
                        let mut at = many.numbers.start;
                        while at < many.numbers.end {
                            if room.len() < len + STEP * lanes + SLACK {
                                room.resize(len + 2 * STEP * lanes + SLACK, 0);
                            }
                            len = self.append(kernel, &few, &many.part(at, lanes), room, len);
                            if len > limit {
                                take(&room[..len])?;
                                len = 0;
                            }
                            at += lanes;
                        }
                        ticker.add(few.numbers.len() * many.numbers.len() / 2)?;
                        first += STEP;
                    }
                }
                Ok(len)
            },
        )?;
        if len == 0 { Ok(()) } else { take(&room[..len]) }
    }

    #[inline(always)]
    fn on_rows(&self, side: usize, rows: u32) -> Placements {
        Placements { side, numbers: self.tables[side].on_rows(rows) }
    }

    /// Writes to `list[len..]` a word for each of `few` with each of `vector` that it fits. Returns
    /// the list's new length.
    #[inline(always)]
    fn append<K: Vectors>(
        &self,
        kernel: K,
        few: &Placements,
        vector: &Placements,
        list: &mut [u64],
        mut len: usize,
    ) -> usize {
        /// By side, the numbers of the first placements, where a word has them.
        const FIRST_NUMBERS: [[u64; 8]; 2] = {
            let mut numbers = [[0; 8]; 2];
            let mut lane = 0;
            while lane < 8 {
                numbers[LEFT][lane] = lane as u64;
                numbers[RIGHT][lane] = (lane as u64) << NUMBER_BITS;
                lane += 1;
            }
            numbers
        };
        let kept = kernel.splat(SIGNATURE_BITS);
        let present = K::first_lanes(vector.numbers.len());
        let signatures = kernel.load(&self.tables[vector.side].signatures[vector.numbers.start..]);
        let first = kernel.splat(vector.first_number() | few.first_number());
        let mut numbers = kernel.add(kernel.load(&FIRST_NUMBERS[vector.side]), first);
        let next = kernel.splat(FIRST_NUMBERS[few.side][1]);
        for &signature in &self.tables[few.side].signatures[few.numbers.clone()] {
            let signature = kernel.splat(signature);
            let fitting = kernel
                .equal::<u64>(kernel.and(signatures, signature), kernel.splat(0u64))
                & present;
            let words = kernel.or(kernel.and(kernel.or(signatures, signature), kept), numbers);
            kernel.store_packed(words, fitting, list, len);
            len += fitting.count_ones() as usize;
            numbers = kernel.add(numbers, next);
        }
        len
    }
}

impl Placements {
    /// At most `most` of them, from the number `first` on.
    #[inline(always)]
    fn part(&self, first: usize, most: usize) -> Self {
        Self { side: self.side, numbers: first..self.numbers.end.min(first + most) }
    }

    /// The number of the first, where a word has it.
    #[inline(always)]
    fn first_number(&self) -> u64 {
        (self.numbers.start as u64) << (NUMBER_BITS * self.side)
    }
}
