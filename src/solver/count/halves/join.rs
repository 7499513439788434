//! Counts the pairs of signatures, one from each list, that share no bit.
//!
//! A cut on one bit drops the pairs where both hold it:
//!
//! ```text
//!                    other lacks   other holds
//!     cut lacks     [      the next round      ]
//!     cut holds     [ recursion ]   collisions
//! ```
//!
//! Signatures shrink to 32 bits once the bits that can still collide fit, and short lists go to
//! the kernel's leaf, which tests all their pairs.

use super::sieve::{Filter, copy_matching, extract, union};
use crate::board::lines;
use crate::solver::kernel::{CHUNK, LEAF_BITS, SLACK, Squeeze, Tables, Vectors, Word};
use crate::solver::runtime::clock::{Clock, Phase};
use crate::solver::runtime::pace::{Pace, Stopped};

/// Signatures to sieve between two ticks.
const STRIDE: usize = 1 << 17;
/// Shorter lists are joined in well under a millisecond, and never tick.
const TICKING_LEN: usize = 1 << 13;
/// With no more pairs than this, a cut saves less than it costs.
const LEAF_PAIRS: usize = 600_000;
/// Fewer pairs than this are not worth a leaf's preparation.
const FEW_PAIRS: usize = 256;

/// Room that is reused from join to join.
#[derive(Default)]
pub struct Scratch {
    wide: Vec<u64>,
    narrow: Vec<u32>,
    tables: Tables,
}

/// Cuts two lists until they are short enough for a leaf.
struct Cutter<'a, K> {
    kernel: K,
    tables: &'a mut Tables,
    pace: &'a dyn Pace,
    clock: &'a Clock,
}

/// The number of pairs from `a` and `b` that share no bit. It overwrites both lists.
pub fn count_disjoint<K: Vectors>(
    kernel: K,
    a: &mut [u64],
    b: &mut [u64],
    scratch: &mut Scratch,
    pace: &dyn Pace,
    clock: &Clock,
) -> Result<u64, Stopped> {
    clock.enter(Phase::Cuts);
    let Scratch { wide, narrow, tables } = scratch;
    // Fresh zeroed pages cost no memory until they are touched, and most never are.
    let room = 3 * (a.len() + b.len()) + 4096;
    if wide.len() < room {
        // Free the old room before the new is taken.
        *wide = Vec::new();
        *narrow = Vec::new();
        *wide = vec![0; room + room / 4];
        *narrow = vec![0; room + room / 4];
    }
    let live = kernel.vectorize(
        #[inline(always)]
        || union(a) & union(b),
    );
    Cutter { kernel, tables, pace, clock }.count(a, b, live, wide, narrow)
}

impl<K: Vectors> Cutter<'_, K> {
    /// The number of pairs that share none of the bits of `live`. It overwrites both lists. `room`
    /// holds what the cuts take out, and `narrow` the signatures that shrink to 32 bits.
    fn count<T: Width>(
        &mut self,
        a: &mut [T],
        b: &mut [T],
        live: u64,
        room: &mut [T],
        narrow: &mut [u32],
    ) -> Result<u64, Stopped> {
        let needed = a.len() + b.len() + SLACK;
        if room.len() < needed {
            return self.count(a, b, live, &mut vec![T::default(); 3 * needed], narrow);
        }
        self.kernel.vectorize(
            #[inline(always)]
            || self.cut_until_short(a, b, live, room, narrow),
        )
    }

    /// Does the work of `count`. Each round takes the signatures with one bit out of the long list,
    /// and joins them with those of the short list that lack it.
    #[inline(always)]
    fn cut_until_short<'list, T: Width>(
        &mut self,
        mut short: &'list mut [T],
        mut long: &'list mut [T],
        mut live: u64,
        room: &mut [T],
        narrow: &mut [u32],
    ) -> Result<u64, Stopped> {
        let mut pairs = 0;
        loop {
            if short.len() > long.len() {
                std::mem::swap(&mut short, &mut long);
            }
            let all_pairs = short.len() * long.len();
            if all_pairs <= FEW_PAIRS {
                return Ok(pairs + count_one_by_one(short, long, T::truncate(live)));
            }
            if all_pairs <= LEAF_PAIRS {
                live &= union(short) & union(long);
            }
            if live == 0 {
                return Ok(pairs + all_pairs as u64);
            }
            if let Some(rest) = T::finish(self, short, long, live, narrow)? {
                return Ok(pairs + rest);
            }

            let bit = best_cut(self.kernel, short, long, live);
            live &= !bit;
            self.clock
                .cut_bytes
                .update(|sum| sum + (size_of_val(short) + size_of_val(long)) as u64);
            let held = self.extract(long, bit, room)?;
            let (holding, rest) = room.split_at_mut(held);
            let lacked = self.copy_lacking(short, bit, rest)?;
            let (lacking, rest) = rest.split_at_mut(lacked);
            pairs += self.count(holding, lacking, live, rest, narrow)?;
            let kept = long.len() - held;
            long = &mut long[..kept];
        }
    }

    /// Does `sieve::extract` a stride at a time, so that it can tick.
    #[inline(always)]
    fn extract<T: Word>(
        &self,
        list: &mut [T],
        bit: u64,
        holding: &mut [T],
    ) -> Result<usize, Stopped> {
        let mut start = 0;
        let mut held = 0;
        while start < list.len() {
            let end = list.len().min(start + STRIDE);
            if end - start >= TICKING_LEN {
                self.pace.tick()?;
            }
            let more = extract(self.kernel, &mut list[start..end], bit, &mut holding[held..]);
            if held > 0 {
                list.copy_within(start..end - more, start - held);
            }
            start = end;
            held += more;
        }
        Ok(held)
    }

    /// Copies the signatures that lack `bit` to `to`, and returns how many there are.
    #[inline(always)]
    fn copy_lacking<T: Word>(&self, list: &[T], bit: u64, to: &mut [T]) -> Result<usize, Stopped> {
        let mut filled = 0;
        for stride in list.chunks(STRIDE) {
            filled =
                copy_matching(self.kernel, stride, Filter::lacking(bit), T::default(), to, filled);
            if stride.len() == STRIDE {
                self.pace.tick()?;
            }
        }
        Ok(filled)
    }
}

/// The live bit that collides most often in a sample of the lists. The short list weighs twice,
/// because its signatures without the bit have to be copied.
#[inline(always)]
pub fn best_cut<K: Vectors, T: Word>(kernel: K, short: &[T], long: &[T], live: u64) -> u64 {
    let size = (long.len() / 32).clamp(32, 255);
    let in_short = kernel.count_bits(sample(short, size));
    let in_long = kernel.count_bits(sample(long, size));
    let score =
        |bit: usize| (u32::from(in_short[bit]).pow(2) * u32::from(in_long[bit])) << 6 | bit as u32;
    let best = lines(live).map(score).fold(0, u32::max);
    1 << (best % 64)
}

/// At most `size` evenly spaced signatures of `list`.
#[inline(always)]
fn sample<T: Word>(list: &[T], size: usize) -> impl Iterator<Item = T> {
    list.iter().copied().step_by(list.len().div_ceil(size))
}

#[inline(always)]
fn count_one_by_one<T: Word>(short: &[T], long: &[T], live: T) -> u64 {
    let mut pairs = 0;
    for &a in short {
        pairs += long.iter().filter(|&&b| a & b & live == T::default()).count() as u64;
    }
    pairs
}

/// A width of signature, and how the join leaves it: 64 bits shrink to 32, and 32 go to the leaf.
trait Width: Word {
    /// The number of disjoint pairs, or None if the lists need another cut at this width.
    fn finish<K: Vectors>(
        cutter: &mut Cutter<K>,
        short: &[Self],
        long: &[Self],
        live: u64,
        narrow: &mut [u32],
    ) -> Result<Option<u64>, Stopped>;
}

impl Width for u64 {
    #[inline(always)]
    fn finish<K: Vectors>(
        cutter: &mut Cutter<K>,
        short: &[u64],
        long: &[u64],
        live: u64,
        narrow: &mut [u32],
    ) -> Result<Option<u64>, Stopped> {
        if live.count_ones() > 32 {
            return Ok(None);
        }
        let squeeze = Squeeze::new(live, 32);
        let (narrow_short, rest) = narrow.split_at_mut(short.len().next_multiple_of(CHUNK));
        let (narrow_long, rest) = rest.split_at_mut(long.len().next_multiple_of(CHUNK));
        squeeze.list(short, narrow_short);
        squeeze.list(long, narrow_long);
        let short = &mut narrow_short[..short.len()];
        let long = &mut narrow_long[..long.len()];
        cutter.count(short, long, squeeze.live.into(), rest, &mut []).map(Some)
    }
}

impl Width for u32 {
    #[inline(always)]
    fn finish<K: Vectors>(
        cutter: &mut Cutter<K>,
        short: &[u32],
        long: &[u32],
        live: u64,
        _: &mut [u32],
    ) -> Result<Option<u64>, Stopped> {
        if short.len() * long.len() > LEAF_PAIRS || live.count_ones() > LEAF_BITS {
            return Ok(None);
        }
        cutter.clock.leaf_pairs.update(|sum| sum + (short.len() * long.len()) as u64);
        cutter.clock.enter(Phase::Leaves);
        let pairs = cutter.kernel.count_disjoint(short, long, live as u32, cutter.tables);
        cutter.clock.enter(Phase::Cuts);
        Ok(Some(pairs))
    }
}
