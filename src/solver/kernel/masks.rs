//! What an instruction set must offer to count by colours: work on 512 placements at a time, a bit
//! each, in 64 lanes of a byte.
//!
//! Each operation stands for a loop over the lanes. `both` and `weigh`, for example, are:
//!
//! ```text
//! for lane in 0..64: both[lane] = a[lane] & b[lane]
//! for lane in 0..64: sum += counts[lane] * weights[positions[lane]]
//! ```

use super::vectors::Vectors;

/// The lanes in a mask. A lane holds up to eight placements that use the same columns.
pub const LANES: usize = 64;

/// The greatest count that `weigh` takes in a lane. More would overflow the 16-bit products of
/// AVX2.
pub const MAX_WEIGHED: usize = 64;

/// A byte for each lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(64))]
pub struct Mask(pub [u8; LANES]);

impl Mask {
    pub const ZERO: Self = Self([0; LANES]);
}

/// A counter for each lane, which stops at its greatest value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(64))]
pub struct Counters(pub [u16; LANES]);

/// Operations on masks. An instruction set whose registers are narrower than a mask takes it in
/// parts.
pub trait Masks: Vectors {
    /// One part of a mask, in registers.
    type Bytes: Copy;
    /// For each lane, the position of its weight.
    type Positions: Copy;
    /// Sums of products. They hold those of 2^14 calls of `weigh`.
    type Sums: Copy;

    /// Whether a lane can take another weight than that of its own number.
    const PACKS_LANES: bool;
    /// How many parts a mask has, each with as many consecutive lanes.
    const PARTS: usize;
    /// How many masks it has the registers to work on side by side. They have at most four parts in
    /// all.
    const SIDE_BY_SIDE: usize;

    /// Loads one part of `mask`.
    fn read(self, mask: &Mask, part: usize) -> Self::Bytes;
    /// Stores one part of `mask`.
    fn write(self, bytes: Self::Bytes, mask: &mut Mask, part: usize);

    /// The bits that are in both `a` and `b`.
    fn both(self, a: Self::Bytes, b: Self::Bytes) -> Self::Bytes;
    /// The bits of `all` that are in neither `a` nor `b`.
    fn neither(self, all: Self::Bytes, a: Self::Bytes, b: Self::Bytes) -> Self::Bytes;
    /// The number of bits in each lane.
    fn ones(self, bytes: Self::Bytes) -> Self::Bytes;
    /// Adds lane to lane. No sum may be above 255.
    fn add_lanes(self, a: Self::Bytes, b: Self::Bytes) -> Self::Bytes;
    /// Adds each lane to its counter, in one part of `counters`.
    fn add_to_counters(self, bytes: Self::Bytes, counters: &mut Counters, part: usize);

    /// Prepares one part of `positions` for `weigh`. They must never fall from a lane to the next.
    /// On AVX2 and NEON, each 16 lanes from a multiple of 16 span at most 16 of them. Unless it
    /// `PACKS_LANES`, they are 0 to 63 or 64 to 127.
    fn positions(self, positions: &Mask, part: usize) -> Self::Positions;
    /// Whether the positions lie so close that `weigh` has a quicker way.
    fn are_narrow(self, _: &Self::Positions) -> bool {
        false
    }
    /// Asks the CPU to bring weights that will soon be wanted into its cache.
    fn prefetch(self, _: &[Mask; 2], _: &Self::Positions) {}
    /// Sums that are all zero.
    fn no_sums(self) -> Self::Sums;
    /// Adds `counts[lane] * weights[positions[lane]]` for every lane of `V` parts. There are 128
    /// weights. A count is at most `8 * SIZE`. `NARROW` promises that `are_narrow` holds for all
    /// the positions.
    fn weigh<const V: usize, const SIZE: usize, const NARROW: bool>(
        self,
        sums: Self::Sums,
        counts: &[Self::Bytes; V],
        weights: &[Mask; 2],
        positions: &[Self::Positions; V],
    ) -> Self::Sums;
    /// Adds up all of `sums`.
    fn total(self, sums: Self::Sums) -> u64;

    /// Transposes the eight signatures from each of `starts`:
    ///
    /// ```text
    /// for lane in 0..64, at in 0..8, bit in 0..64:
    ///     bit `at` of holders[bit][lane] = bit `bit` of signatures[starts[lane] + at]
    /// ```
    ///
    /// It may leave `holders[width..]` as they are.
    fn slice(self, signatures: &[u64], starts: &[u32; LANES], width: u32, holders: &mut [Mask; 64]);
}

/// Panics unless each of `starts` has eight signatures from it on.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[inline(always)]
pub fn check_starts(signatures: &[u64], starts: &[u32; LANES]) {
    let last = starts.iter().fold(0, |last, &start| start.max(last));
    assert!(last as usize + 8 <= signatures.len(), "every lane is within the list");
}
