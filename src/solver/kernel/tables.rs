//! The lookup tables of the join's leaf.

/// The most live bits that `Vectors::count_disjoint` takes.
pub const LEAF_BITS: u32 = 30;

/// The bits of a signature that one table looks up.
pub const WINDOW_BITS: usize = 6;
pub const MAX_WINDOWS: usize = LEAF_BITS as usize / WINDOW_BITS;

/// A bit for each of 256 patterns.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub struct Set(pub [u64; 4]);

impl Set {
    /// Combines two sets, word by word.
    #[inline(always)]
    pub fn zip(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        let Self([a, b, c, d]) = self;
        let Self([e, f, g, h]) = other;
        Self([combine(a, e), combine(b, f), combine(c, g), combine(d, h)])
    }

    /// Adds up its 32 bytes, where it serves as a tally and not as a set.
    #[inline(always)]
    pub fn sum_of_bytes(self) -> u64 {
        const EVEN: u64 = 0x00ff_00ff_00ff_00ff;
        let pairs: u64 = self.0.iter().map(|word| (word & EVEN) + (word >> 8 & EVEN)).sum();
        pairs.wrapping_mul(0x0001_0001_0001_0001) >> 48
    }
}

/// For each window and each value there, the patterns that do not collide with that value.
pub type WindowTables = [[Set; 1 << WINDOW_BITS]; MAX_WINDOWS];

/// The memory of a leaf, which is reused from one leaf to the next.
#[derive(Default)]
pub struct Tables {
    /// The tables of each set of patterns.
    pub(super) sets: Vec<WindowTables>,
    /// The queries, squeezed.
    pub(super) queries: Vec<u32>,
}
