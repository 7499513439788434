//! Finds the pairs of words, one from each of two short lists, that share none of their 30 highest
//! bits.
//!
//! Like `kernel::sliced`, which only counts them, it uses the method of the Four Russians. For each
//! 6-bit window and each value there, a table holds the set of the patterns that do not collide with
//! that value. A query intersects one set from each window's table. Few patterns are left, so the
//! words of sets that have any are noted without a branch, and visited afterwards.

use crate::solver::kernel::Vectors;
use crate::solver::runtime::pace::{Stopped, Ticker};

const WINDOW_BITS: usize = 6;
const WINDOWS: usize = 5;
/// The lowest bit of the first window.
const FIRST_BIT: usize = 64 - WINDOWS * WINDOW_BITS;
/// The bits that it tests.
#[cfg(test)]
pub const TESTED_BITS: u64 = u64::MAX << FIRST_BIT;

/// The words in a `Set`.
const SET_WORDS: usize = 8;
/// The patterns in a `Set`.
const SET_SIZE: usize = 64 * SET_WORDS;
/// The queries whose sets are kept at once. So many stay in the first-level cache with the tables.
const BATCH: usize = 128;
/// The tables of a set take about as long to build as so many queries take.
const QUERIES_PER_BUILD: usize = 200;

/// A set of patterns. Pattern `p` is bit `p / SET_WORDS` of word `p % SET_WORDS`.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Set([u64; SET_WORDS]);

impl Set {
    /// Combines two sets, word by word.
    #[inline(always)]
    fn zip(mut self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        for at in 0..SET_WORDS {
            self.0[at] = combine(self.0[at], other.0[at]);
        }
        self
    }
}

/// The members of a set of a `Set`'s words.
#[derive(Clone, Copy)]
struct Members {
    /// The members in order, and then zeros.
    words: [u16; SET_WORDS],
    len: u16,
}

/// The members of each set of words.
static MEMBERS: [Members; 1 << SET_WORDS] = {
    let mut table = [Members { words: [0; _], len: 0 }; _];
    let mut at = 0;
    while at < table.len() * SET_WORDS {
        let set = at / SET_WORDS;
        let word = at % SET_WORDS;
        if set >> word & 1 == 1 {
            table[set].words[table[set].len as usize] = word as u16;
            table[set].len += 1;
        }
        at += 1;
    }
    table
};

/// The memory of a leaf, which is reused from one leaf to the next.
pub struct Leaf {
    /// For each window and each value there, the patterns that do not collide with that value.
    tables: [[Set; 1 << WINDOW_BITS]; WINDOWS],
    /// For each query of a batch, the patterns that it fits.
    fitting: [Set; BATCH],
    /// The words of `fitting` that are not zero, numbered through all its sets.
    hits: [u16; (BATCH + 1) * SET_WORDS],
}

impl Default for Leaf {
    fn default() -> Self {
        Self { tables: [[Set::default(); _]; _], fitting: [Set::default(); _], hits: [0; _] }
    }
}

impl Leaf {
    /// Shows `visit` each pair, with the word of `first` first. Either list may give the patterns,
    /// whichever costs less.
    #[inline(always)]
    #[allow(clippy::redundant_closure, reason = "a call through `&mut` would not be inlined")]
    pub fn visit_pairs<K: Vectors>(
        &mut self,
        kernel: K,
        first: &[u64],
        second: &[u64],
        ticker: &Ticker,
        visit: &mut impl FnMut(u64, u64),
    ) -> Result<(), Stopped> {
        let cost = |patterns: &[u64], queries: &[u64]| {
            patterns.len().div_ceil(SET_SIZE) * (queries.len() + QUERIES_PER_BUILD)
        };
        if cost(first, second) < cost(second, first) {
            self.look_up_all(
                kernel,
                first,
                second,
                ticker,
                #[inline(always)]
                |pattern, query| visit(pattern, query),
            )
        } else {
            self.look_up_all(
                kernel,
                second,
                first,
                ticker,
                #[inline(always)]
                |pattern, query| visit(query, pattern),
            )
        }
    }

    /// Shows `visit` each pattern with each query that it fits.
    #[inline(always)]
    fn look_up_all<K: Vectors>(
        &mut self,
        kernel: K,
        patterns: &[u64],
        queries: &[u64],
        ticker: &Ticker,
        mut visit: impl FnMut(u64, u64),
    ) -> Result<(), Stopped> {
        for patterns in patterns.chunks(SET_SIZE) {
            self.build(patterns);
            ticker.add(QUERIES_PER_BUILD)?;
            for queries in queries.chunks(BATCH) {
                let hits = self.look_up(kernel, queries);
                for &hit in &self.hits[..hits] {
                    let query = usize::from(hit) / SET_WORDS % BATCH;
                    let word = usize::from(hit) % SET_WORDS;
                    let mut fitting = self.fitting[query].0[word];
                    loop {
                        let pattern = fitting.trailing_zeros() as usize * SET_WORDS + word;
                        visit(patterns[pattern], queries[query]);
                        fitting &= fitting - 1;
                        if fitting == 0 {
                            break;
                        }
                    }
                }
                ticker.add(queries.len() + 2 * hits)?;
            }
        }
        Ok(())
    }

    /// Fills the tables for up to `SET_SIZE` patterns.
    #[inline(always)]
    fn build(&mut self, patterns: &[u64]) {
        let holders = holders_of_high_bits(patterns);
        let mut present = Set::default();
        for (at, word) in present.0.iter_mut().enumerate() {
            let members = (patterns.len() + SET_WORDS - 1 - at) / SET_WORDS;
            *word = u64::MAX.unbounded_shr(64 - members as u32);
        }
        let by_window = holders[FIRST_BIT - 32..].as_chunks::<WINDOW_BITS>().0;
        for (table, holders) in self.tables.iter_mut().zip(by_window) {
            // Each bit doubles the table: a value with the bit loses the patterns that hold it.
            table[0] = present;
            for (bit, &held) in holders.iter().enumerate() {
                for value in 0..1 << bit {
                    table[1 << bit | value] = table[value].zip(held, |fits, held| fits & !held);
                }
            }
        }
    }

    /// Fills `fitting` and `hits` for a batch of `queries`, and returns the number of hits.
    #[inline(always)]
    fn look_up<K: Vectors>(&mut self, kernel: K, queries: &[u64]) -> usize {
        let mut hits = 0;
        for (at, (&query, fitting)) in queries.iter().zip(&mut self.fitting).enumerate() {
            let set = |window: usize| {
                let value = (query >> (FIRST_BIT + WINDOW_BITS * window)) as usize;
                &self.tables[window][value % (1 << WINDOW_BITS)].0
            };
            let mut nonzero = 0;
            for vector in 0..SET_WORDS / K::lanes::<u64>() {
                let word = vector * K::lanes::<u64>();
                let mut fits = kernel.load(&set(0)[word..]);
                for window in 1..WINDOWS {
                    fits = kernel.and(fits, kernel.load(&set(window)[word..]));
                }
                kernel.store(fits, &mut fitting.0[word..]);
                nonzero |= kernel.nonzero::<u64>(fits) << word;
            }
            let members = &MEMBERS[nonzero as usize % MEMBERS.len()];
            let mut words = members.words;
            for word in &mut words {
                *word += (at * SET_WORDS) as u16;
            }
            self.hits[hits..][..SET_WORDS].copy_from_slice(&words);
            hits += usize::from(members.len);
        }
        hits
    }
}

/// For each of the 32 high bits, the set of the at most `SET_SIZE` patterns that hold it.
///
/// Each word of the sets is a matrix of bits, with a pattern in each row. They are all transposed
/// at once, by swapping ever smaller blocks.
#[inline(always)]
fn holders_of_high_bits(patterns: &[u64]) -> [Set; 32] {
    let mut padded = [Set::default(); 64];
    let (whole, rest) = patterns.as_chunks();
    for (row, patterns) in padded.iter_mut().zip(whole) {
        row.0 = *patterns;
    }
    if !rest.is_empty() {
        padded[whole.len()].0[..rest.len()].copy_from_slice(rest);
    }
    let mut rows = [Set::default(); 32];
    for (at, row) in rows.iter_mut().enumerate() {
        *row = padded[at].zip(padded[at + 32], |upper, lower| upper >> 32 | lower >> 32 << 32);
    }
    swap_blocks::<16>(&mut rows);
    swap_blocks::<8>(&mut rows);
    swap_blocks::<4>(&mut rows);
    swap_blocks::<2>(&mut rows);
    swap_blocks::<1>(&mut rows);
    rows
}

/// In each square of twice `SIZE` rows and bits, swaps the two blocks that are off the diagonal.
#[inline(always)]
fn swap_blocks<const SIZE: usize>(rows: &mut [Set; 32]) {
    let low_bits = u64::MAX / ((1 << SIZE) + 1);
    for pair in 0..16 {
        // Left to itself, LLVM vectorises across the rows, which is several times as slow.
        let pair = std::hint::black_box(pair) % 16;
        let upper = pair / SIZE * 2 * SIZE + pair % SIZE;
        let lower = upper + SIZE;
        let swapped =
            rows[upper].zip(rows[lower], |upper, lower| (upper >> SIZE ^ lower) & low_bits);
        rows[upper] = rows[upper].zip(swapped, |upper, swapped| upper ^ swapped << SIZE);
        rows[lower] = rows[lower].zip(swapped, |lower, swapped| lower ^ swapped);
    }
}
