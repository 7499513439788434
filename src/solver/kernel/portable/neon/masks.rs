//! The portable kernel's masks on 64-bit Arm, where every CPU has NEON: two parts of two registers
//! each.
//!
//! "NEON" in a safety comment means that every aarch64 target with a standard library has it.

use std::arch::aarch64::*;
use std::array::from_fn;
use std::mem::{MaybeUninit, transmute};

use crate::solver::kernel::masks::{Counters, LANES, Mask, Masks, check_starts};
use crate::solver::kernel::portable::Portable;

/// Half of a mask: 32 lanes in two registers.
type Part = [uint8x16_t; 2];

/// A table lookup chooses among 16 bytes, so each register of a mask has its own window of weights.
#[derive(Clone, Copy)]
pub struct Windows {
    /// Where each window starts. That is at most 112, so that its 16 bytes are within the weights.
    starts: [usize; 2],
    /// Each lane's position within its window.
    offsets: Part,
}

impl Masks for Portable {
    type Bytes = Part;
    type Positions = Windows;
    type Sums = [uint32x4_t; 2];

    const PACKS_LANES: bool = true;
    const PARTS: usize = 2;
    const SIDE_BY_SIDE: usize = 2;

    #[inline(always)]
    fn read(self, mask: &Mask, part: usize) -> Part {
        // SAFETY: both are 32 plain bytes.
        unsafe { transmute::<[u8; 32], Part>(mask.0.as_chunks().0[part]) }
    }

    #[inline(always)]
    fn write(self, bytes: Part, mask: &mut Mask, part: usize) {
        // SAFETY: both are 32 plain bytes.
        mask.0.as_chunks_mut().0[part] = unsafe { transmute::<Part, [u8; 32]>(bytes) };
    }

    #[inline(always)]
    fn both(self, a: Part, b: Part) -> Part {
        // SAFETY: NEON.
        from_fn(|at| unsafe { vandq_u8(a[at], b[at]) })
    }

    #[inline(always)]
    fn neither(self, all: Part, a: Part, b: Part) -> Part {
        // SAFETY: NEON.
        from_fn(|at| unsafe { vbicq_u8(all[at], vorrq_u8(a[at], b[at])) })
    }

    #[inline(always)]
    fn ones(self, bytes: Part) -> Part {
        // SAFETY: NEON.
        from_fn(|at| unsafe { vcntq_u8(bytes[at]) })
    }

    #[inline(always)]
    fn add_lanes(self, a: Part, b: Part) -> Part {
        // SAFETY: NEON.
        from_fn(|at| unsafe { vaddq_u8(a[at], b[at]) })
    }

    #[inline(always)]
    fn add_to_counters(self, bytes: Part, counters: &mut Counters, part: usize) {
        let counters = &mut counters.0.as_chunks_mut::<32>().0[part];
        // SAFETY: NEON, and all of these are plain bytes.
        unsafe {
            let mut sums: [[uint16x8_t; 2]; 2] = transmute(*counters);
            for ([low, high], more) in sums.iter_mut().zip(bytes) {
                *low = vqaddq_u16(*low, vmovl_u8(vget_low_u8(more)));
                *high = vqaddq_u16(*high, vmovl_high_u8(more));
            }
            *counters = transmute::<[[uint16x8_t; 2]; 2], [u16; 32]>(sums);
        }
    }

    #[inline(always)]
    fn positions(self, positions: &Mask, part: usize) -> Windows {
        let starts = [0, 16].map(|lane| positions.0[32 * part + lane].min(112));
        let positions = self.read(positions, part);
        // SAFETY: NEON.
        let offsets = from_fn(|at| unsafe { vsubq_u8(positions[at], vdupq_n_u8(starts[at])) });
        Windows { starts: starts.map(usize::from), offsets }
    }

    #[inline(always)]
    fn no_sums(self) -> Self::Sums {
        // SAFETY: NEON.
        [unsafe { vdupq_n_u32(0) }; 2]
    }

    #[inline(always)]
    fn weigh<const V: usize, const SIZE: usize, const NARROW: bool>(
        self,
        mut sums: Self::Sums,
        counts: &[Part; V],
        weights: &[Mask; 2],
        windows: &[Windows; V],
    ) -> Self::Sums {
        // A part adds two products of at most 8 * SIZE * 255, and so many parts fit in 16 bits.
        let together = 16 / SIZE;
        // SAFETY: NEON, and a window starts at least 16 bytes before the weights end.
        unsafe {
            let [mut low, mut high] = [vdupq_n_u16(0); 2];
            for (part, (counts, windows)) in counts.iter().zip(windows).enumerate() {
                for (at, &counts) in counts.iter().enumerate() {
                    let window = vld1q_u8(weights.as_ptr().cast::<u8>().add(windows.starts[at]));
                    let weights = vqtbl1q_u8(window, windows.offsets[at]);
                    low = vmlal_u8(low, vget_low_u8(counts), vget_low_u8(weights));
                    high = vmlal_high_u8(high, counts, weights);
                }
                if (part + 1) % together == 0 || part + 1 == V {
                    sums = [vpadalq_u16(sums[0], low), vpadalq_u16(sums[1], high)];
                    [low, high] = [vdupq_n_u16(0); 2];
                }
            }
        }
        sums
    }

    #[inline(always)]
    fn total(self, [low, high]: Self::Sums) -> u64 {
        // SAFETY: NEON.
        unsafe { vaddlvq_u32(low) + vaddlvq_u32(high) }
    }

    /// Transposes the bytes first, and then the bits, for 16 lanes at a time.
    #[inline(always)]
    fn slice(
        self,
        signatures: &[u64],
        starts: &[u32; LANES],
        width: u32,
        holders: &mut [Mask; 64],
    ) {
        check_starts(signatures, starts);
        for (quarter, starts) in starts.as_chunks::<16>().0.iter().enumerate() {
            // `bytes[b][at]` has byte b of signature `at` of each lane.
            let mut bytes = [[MaybeUninit::<uint8x16_t>::uninit(); 8]; 8];
            // SAFETY: NEON. The starts have been checked, the first loop writes all of `bytes`, and
            // the stores fill a quarter of a mask.
            unsafe {
                for at in [0, 2, 4, 6] {
                    let first = signatures.as_ptr().add(at);
                    let mut rows: [_; 16] =
                        from_fn(|lane| vld1q_u8(first.add(starts[lane] as usize).cast()));
                    // Four perfect shuffles transpose 16 × 16 bytes.
                    for _ in 0..4 {
                        let before = rows;
                        for row in 0..8 {
                            rows[2 * row] = vzip1q_u8(before[row], before[row + 8]);
                            rows[2 * row + 1] = vzip2q_u8(before[row], before[row + 8]);
                        }
                    }
                    for (byte, row) in rows.into_iter().enumerate() {
                        bytes[byte % 8][at + byte / 8].write(row);
                    }
                }
                let used = holders.as_chunks_mut::<8>().0.iter_mut();
                for (holders, bytes) in used.take(width.div_ceil(8) as usize).zip(&bytes) {
                    let mut rows: [uint8x16_t; 8] = transmute(*bytes);
                    swap_corners::<4>(&mut rows);
                    swap_corners::<2>(&mut rows);
                    swap_corners::<1>(&mut rows);
                    for (holders, row) in holders.iter_mut().zip(rows) {
                        vst1q_u8(holders.0[16 * quarter..].as_mut_ptr(), row);
                    }
                }
            }
        }
    }
}

/// One step of transposing the 8 × 8 bits that eight rows have in each byte: in each square of
/// `2 * SIZE` bits, it swaps the top right quarter with the bottom left.
#[inline(always)]
fn swap_corners<const SIZE: i32>(rows: &mut [uint8x16_t; 8]) {
    for top in 0..8 {
        let bottom = top | SIZE as usize;
        if top != bottom {
            // SAFETY: NEON.
            (rows[top], rows[bottom]) = unsafe {
                let low = vdupq_n_u8(u8::MAX / ((1 << SIZE) + 1));
                let top = rows[top];
                let bottom = rows[bottom];
                (
                    vbslq_u8(low, top, vshlq_n_u8::<SIZE>(bottom)),
                    vbslq_u8(low, vshrq_n_u8::<SIZE>(top), bottom),
                )
            };
        }
    }
}
