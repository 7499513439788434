//! Spends the transposition: counts a board twice and its transpose not at all.
//!
//! A board has a set of columns on each side that the top half uses, and a set of rows in each half
//! whose queens are on the left. Transposing swaps the first two sets with the last two. So rank
//! all four, and let `x <= y` be the ranks of the columns, which a shard fixes. A board counts
//! twice if `(x, y)` is less than the sorted ranks of its rows, and once if they are equal.
//!
//! Rows ranked below `x` are never listed, which shortens both halves. A half ranked exactly `x`
//! must meet one ranked above `y`. To keep that in the one long join, such a half holds a tie bit
//! that also marks the halves opposite it up to `y`, and the two collide as if on a diagonal.

use std::ops::RangeInclusive;

use crate::solver::plan::work::halves::TIE_BITS;

/// One of the joins whose weighted sum is the count of a shard.
pub struct RankedJoin {
    /// How many boards each pair of halves stands for.
    pub weight: u64,
    /// By half, the ranks of the row patterns that take part.
    pub ranks: [RangeInclusive<u32>; 2],
    /// The ranks `x` and `y`, if this join marks ties.
    ties: Option<[u32; 2]>,
}

impl RankedJoin {
    /// The one join that counts every board once.
    pub fn all() -> Vec<Self> {
        vec![Self { weight: 1, ranks: [0..=u32::MAX, 0..=u32::MAX], ties: None }]
    }

    /// The joins for a shard whose columns have these ranks, on a board that transposes to itself.
    pub fn up_to_transposition(column_ranks: [u32; 2]) -> Vec<Self> {
        let [left, right] = column_ranks;
        let x = left.min(right);
        let y = left.max(right);
        let equal =
            |top, bottom| Self { weight: 1, ranks: [top..=top, bottom..=bottom], ties: None };
        let less = Self { weight: 2, ranks: [x..=u32::MAX, x..=u32::MAX], ties: Some([x, y]) };
        if x == y { vec![less, equal(x, y)] } else { vec![less, equal(x, y), equal(y, x)] }
    }

    /// The tie bits of the placements in `half` whose rows have `rank`.
    #[inline(always)]
    pub fn marks(&self, half: usize, rank: u32) -> u64 {
        self.ties.map_or(0, |[x, y]| {
            (u64::from(rank == x) * TIE_BITS[half]) | (u64::from(rank <= y) * TIE_BITS[1 - half])
        })
    }
}
