//! Finds the pairs of a top and a bottom half that may fit.
//!
//! It cuts long lists on a bit as `halves::join` does, but leaves them as they are, since a list
//! may have to meet several others.

use super::half::SIGNATURE_BITS;
use super::leaf::Leaf;
use crate::solver::count::halves::join::best_cut;
use crate::solver::count::halves::sieve::{Filter, copy_matching};
use crate::solver::kernel::{SLACK, Vectors};
use crate::solver::runtime::pace::{Stopped, Ticker};

/// With no more pairs than this, a cut saves less than it costs.
const LEAF_PAIRS: usize = 3_000_000;
/// The words to sieve between two looks at the ticker.
const STRIDE: usize = 1 << 16;

/// Shows pairs of words to a visitor.
pub struct PairFinder<'a, K, V> {
    pub kernel: K,
    pub leaf: &'a mut Leaf,
    pub ticker: &'a Ticker<'a>,
    /// Is called with a word of each list, in the order of the lists.
    pub visit: V,
}

impl<K: Vectors, V: FnMut(u64, u64)> PairFinder<'_, K, V> {
    /// Visits once each pair of words that share none of `SIGNATURE_BITS`, and a few that do. `room`
    /// holds what the cuts take out. With less of it there are fewer cuts.
    pub fn visit_pairs(&mut self, lists: [&[u64]; 2], room: &mut [u64]) -> Result<(), Stopped> {
        self.cut_until_short(lists, SIGNATURE_BITS, room)
    }

    /// Does the work of `visit_pairs`, and cuts only on the bits of `uncut`.
    fn cut_until_short(
        &mut self,
        lists: [&[u64]; 2],
        uncut: u64,
        room: &mut [u64],
    ) -> Result<(), Stopped> {
        let kernel = self.kernel;
        let [first, second] = lists;
        if is_short(lists) || uncut == 0 || room.len() < first.len() + second.len() + SLACK {
            return kernel.vectorize(
                #[inline(always)]
                || self.leaf.visit_pairs(kernel, first, second, self.ticker, &mut self.visit),
            );
        }
        let long = usize::from(first.len() < second.len());
        let short = 1 - long;
        let bit = kernel.vectorize(
            #[inline(always)]
            || best_cut(kernel, lists[short], lists[long], uncut),
        );

        // The long list's words that hold the bit meet the short list's that lack it.
        let mut parts = lists;
        let held = self.copy(lists[long], Filter::holding(bit), room)?;
        let (holding, rest) = room.split_at_mut(held);
        let lacked = self.copy(lists[short], Filter::lacking(bit), rest)?;
        let (lacking, rest) = rest.split_at_mut(lacked);
        parts[long] = holding;
        parts[short] = lacking;
        self.cut_until_short(parts, uncut ^ bit, rest)?;

        // Its other words meet the whole short list.
        let mut parts = lists;
        let lacked = self.copy(lists[long], Filter::lacking(bit), room)?;
        let (lacking, rest) = room.split_at_mut(lacked);
        parts[long] = lacking;
        self.cut_until_short(parts, uncut ^ bit, rest)
    }

    /// Copies the words that pass `filter` to `to`, and returns how many there are.
    fn copy(&self, list: &[u64], filter: Filter, to: &mut [u64]) -> Result<usize, Stopped> {
        let mut filled = 0;
        for stride in list.chunks(STRIDE) {
            filled = self.kernel.vectorize(
                #[inline(always)]
                || copy_matching(self.kernel, stride, filter, 0, to, filled),
            );
            self.ticker.add(stride.len() / 4)?;
        }
        Ok(filled)
    }
}

/// The words of room with which `lists` can be cut as often as that pays.
pub fn room_wanted(lists: [&[u64]; 2]) -> usize {
    if is_short(lists) { 0 } else { 4 * (lists[0].len() + lists[1].len()) }
}

fn is_short(lists: [&[u64]; 2]) -> bool {
    lists[0].len().saturating_mul(lists[1].len()) <= LEAF_PAIRS
}
