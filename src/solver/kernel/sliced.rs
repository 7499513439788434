//! The join's leaf by bit slices: the method of the Four Russians.
//!
//! ```text
//! for pattern in patterns, query in queries:
//!     if pattern & query & live == 0: pairs += 1
//! ```
//!
//! For each 6-bit window of the signatures and each value there, a table holds the set of patterns
//! that do not collide with that value. A query intersects one set from each window's table.

use super::squeeze::{CHUNK, Squeeze};
use super::tables::{MAX_WINDOWS, Set, Tables, WINDOW_BITS, WindowTables};
use super::vectors::Vectors;

/// The patterns in a `Set`.
const SET_SIZE: usize = 256;
/// The most sets whose tables are in use at once. So many stay in the first-level cache.
const MAX_SETS: usize = 3;

/// What this leaf needs besides vectors.
pub trait Slices: Vectors {
    /// For each bit, the set of the 32 `words` that hold it.
    fn transpose(self, words: &[u32; 32]) -> [u32; 32];
    /// Adds the number of members in each byte of `set` to that byte of `tally`.
    fn tally(self, tally: Set, set: Set) -> Set;
}

/// Does what `Vectors::count_disjoint` says. Either list may give the patterns, whichever costs
/// less.
#[inline(always)]
pub fn count_disjoint<K: Slices>(
    kernel: K,
    short: &[u32],
    long: &[u32],
    live: u32,
    tables: &mut Tables,
) -> u64 {
    // `look_up` is compiled for four windows and for five.
    let windows = (live.count_ones() as usize).div_ceil(WINDOW_BITS).max(4);
    // A set costs as much to build as some hundred queries, and its unused bits are paid for too.
    let cost = |patterns: &[u32], queries: &[u32]| {
        patterns.len().div_ceil(SET_SIZE) * (queries.len() + 200)
    };
    let short_gives_patterns = cost(short, long) < cost(long, short);
    let patterns = if short_gives_patterns { short } else { long };
    let queries = if short_gives_patterns { long } else { short };

    let squeeze = Squeeze::new(live.into(), (windows * WINDOW_BITS) as u32);
    tables.sets.resize_with(MAX_SETS, || [[Set::default(); _]; _]);
    let room = queries.len().next_multiple_of(CHUNK);
    tables.queries.resize(room.max(tables.queries.len()), 0);
    squeeze.list(queries, &mut tables.queries[..room]);
    let queries = &tables.queries[..queries.len()];

    let mut pairs = 0;
    for patterns in patterns.chunks(MAX_SETS * SET_SIZE) {
        for (patterns, table) in patterns.chunks(SET_SIZE).zip(&mut tables.sets) {
            build(kernel, patterns, &squeeze, &mut table[..windows]);
        }
        let sets = &tables.sets;
        pairs += match (windows, patterns.len().div_ceil(SET_SIZE)) {
            (4, 1) => look_up::<K, 4, 1>(kernel, sets, queries),
            (4, 2) => look_up::<K, 4, 2>(kernel, sets, queries),
            (4, _) => look_up::<K, 4, MAX_SETS>(kernel, sets, queries),
            (_, 1) => look_up::<K, MAX_WINDOWS, 1>(kernel, sets, queries),
            (_, 2) => look_up::<K, MAX_WINDOWS, 2>(kernel, sets, queries),
            (_, _) => look_up::<K, MAX_WINDOWS, MAX_SETS>(kernel, sets, queries),
        };
    }
    pairs
}

/// Fills the `table` of each window for up to `SET_SIZE` patterns.
#[inline(always)]
fn build<K: Slices>(
    kernel: K,
    patterns: &[u32],
    squeeze: &Squeeze,
    table: &mut [[Set; 1 << WINDOW_BITS]],
) {
    // For each bit, `holders` has the set of the patterns that hold it, in eight parts.
    let mut holders = [[0u32; 8]; 32];
    let mut present = [0u32; 8];
    for (at, chunk) in patterns.chunks(CHUNK).enumerate().take(8) {
        let by_bit = kernel.transpose(&squeeze.chunk(chunk));
        holders.iter_mut().zip(by_bit).for_each(|(holders, part)| holders[at] = part);
        present[at] = u32::MAX >> (CHUNK - chunk.len());
    }
    let set = |parts: &[u32; 8]| {
        Set(std::array::from_fn(|at| u64::from(parts[2 * at]) | u64::from(parts[2 * at + 1]) << 32))
    };
    for (window, holders) in table.iter_mut().zip(holders.as_chunks::<WINDOW_BITS>().0) {
        // It makes the sets for the low three bits and for the high three, and intersects them.
        let mut by_three_bits = [[set(&present); 8]; 2];
        for (sets, holders) in by_three_bits.iter_mut().zip(holders.as_chunks::<3>().0) {
            for value in 1..8usize {
                let held = set(&holders[value.trailing_zeros() as usize]);
                sets[value] = sets[value & (value - 1)].zip(held, |fits, held| fits & !held);
            }
        }
        let [low, high] = by_three_bits;
        for (sets, high) in window.as_chunks_mut::<8>().0.iter_mut().zip(high) {
            sets.iter_mut().zip(low).for_each(|(set, low)| *set = low.zip(high, |a, b| a & b));
        }
    }
}

/// The number of pairs of a query and a pattern that do not collide, for the patterns of the first
/// `SETS` tables.
#[inline(always)]
fn look_up<K: Slices, const WINDOWS: usize, const SETS: usize>(
    kernel: K,
    tables: &[WindowTables],
    queries: &[u32],
) -> u64 {
    let tables = &tables[..SETS];
    let mut pairs = 0;
    // A byte of the tally gains up to 8 from each set.
    for queries in queries.chunks(255 / 8 / SETS) {
        let mut tally = Set::default();
        for &query in queries {
            for table in tables {
                let fitting = |window: usize| {
                    table[window]
                        [query as usize >> (WINDOW_BITS * window) & ((1 << WINDOW_BITS) - 1)]
                };
                let mut fits = fitting(0);
                for window in 1..WINDOWS {
                    fits = fits.zip(fitting(window), |a, b| a & b);
                }
                tally = kernel.tally(tally, fits);
            }
        }
        pairs += tally.sum_of_bytes();
    }
    pairs
}
