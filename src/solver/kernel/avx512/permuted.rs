//! The join's leaf for AVX-512, by byte permutations.
//!
//! ```text
//! for pattern in short, query in long:
//!     if pattern & query & live == 0: pairs += 1
//! ```
//!
//! The live bits are regrouped into 6-bit windows, with one signature to a byte. For eight
//! patterns, a window's table says which of them collide with each of the 64 values there. So one
//! permutation for each window tests 8 patterns against 64 queries.
//!
//! As in the parent module, "the CPU" in a safety comment means that holding an `Avx512` proves
//! that it has the instructions.

use std::arch::x86_64::*;
use std::mem::{MaybeUninit, transmute};

use super::Avx512;
use crate::solver::kernel::vectors::Vectors;

/// A block has this many signatures: one for each byte of a vector.
const BLOCK: usize = 64;
/// The most blocks of queries that are in use at once. So many stay in the first-level cache.
const MAX_BLOCKS: usize = 48;

/// The vector whose byte `$at` is `$value`.
macro_rules! bytes {
    (|$at:ident| $value:expr) => {
        const {
            let mut bytes = [0u8; 64];
            let mut $at = 0u8;
            while $at < 64 {
                bytes[$at as usize] = $value;
                $at += 1;
            }
            vector(bytes)
        }
    };
}

const fn vector(bytes: [u8; 64]) -> __m512i {
    // SAFETY: any 64 bytes are a vector.
    unsafe { transmute(bytes) }
}

/// Does what `Vectors::count_disjoint` says, by counting the pairs that do collide.
#[inline(always)]
pub fn count_disjoint(cpu: Avx512, short: &[u32], long: &[u32], live: u32) -> u64 {
    let gather = Gather::new(cpu, live);
    let mut collisions = 0;
    for queries in long.chunks(MAX_BLOCKS * BLOCK) {
        collisions += match live.count_ones() {
            ..=18 => count_collisions::<3>(&gather, short, queries),
            19..=24 => count_collisions::<4>(&gather, short, queries),
            _ => count_collisions::<5>(&gather, short, queries),
        };
    }
    // Padding is all zeros, and collides with nothing.
    (short.len() * long.len()) as u64 - collisions
}

/// Bit matrices that pick each window's bits out of each byte of a signature.
struct Gather {
    cpu: Avx512,
    /// For each byte of a signature, the matrix of each window.
    by_byte: [[i64; 8]; 4],
}

impl Gather {
    #[inline(always)]
    fn new(cpu: Avx512, live: u32) -> Self {
        // SAFETY: the CPU, and any vector is eight valid integers.
        unsafe {
            let none = _mm512_set1_epi8(-1);
            let positions = _mm512_mask_compress_epi8(none, live.into(), bytes!(|at| at));
            // Each window has a matrix of eight rows. GFNI makes bit b of its result from row 7 -
            // b, and that is to be live bit 6 × window + b. Bits 6 and 7 read a position that is
            // never live.
            let rows = bytes!(|at| {
                let window = at / 8;
                let bit = 7 - at % 8;
                if bit < 6 { 6 * window + bit } else { 63 }
            });
            let positions = _mm512_permutexvar_epi8(rows, positions);
            let bits = _mm512_shuffle_epi8(bytes!(|at| 1 << (at % 8)), positions);
            let first_of_byte = cpu.and(positions, _mm512_set1_epi8(!7));
            let mut by_byte = [[0; 8]; 4];
            for (byte, matrices) in (0..).zip(&mut by_byte) {
                let here = _mm512_cmpeq_epi8_mask(first_of_byte, _mm512_set1_epi8(8 * byte));
                *matrices = transmute::<__m512i, [i64; 8]>(_mm512_maskz_mov_epi8(here, bits));
            }
            Self { cpu, by_byte }
        }
    }

    /// The windows of up to a block of signatures.
    #[inline(always)]
    fn windows<const WINDOWS: usize>(&self, block: &[u32]) -> [__m512i; WINDOWS] {
        let cpu = self.cpu;
        let mut quarters = [cpu.splat(0u32); 4];
        for (at, quarter) in quarters.iter_mut().enumerate() {
            let rest = &block[block.len().min(16 * at)..];
            *quarter = if block.len() == BLOCK { cpu.load(rest) } else { cpu.load_part(rest) };
        }
        let [a, b, c, d] = quarters;
        // SAFETY: the CPU.
        unsafe {
            let low = bytes!(|at| at % 32 * 4 + at / 32);
            let high = bytes!(|at| at % 32 * 4 + at / 32 + 2);
            let low_ab = _mm512_permutex2var_epi8(a, low, b);
            let low_cd = _mm512_permutex2var_epi8(c, low, d);
            let high_ab = _mm512_permutex2var_epi8(a, high, b);
            let high_cd = _mm512_permutex2var_epi8(c, high, d);
            // Plane `b` has byte `b` of every signature.
            let planes = [
                _mm512_shuffle_i64x2::<0x44>(low_ab, low_cd),
                _mm512_shuffle_i64x2::<0xee>(low_ab, low_cd),
                _mm512_shuffle_i64x2::<0x44>(high_ab, high_cd),
                _mm512_shuffle_i64x2::<0xee>(high_ab, high_cd),
            ];
            let mut windows = [_mm512_setzero_si512(); WINDOWS];
            for (at, window) in windows.iter_mut().enumerate() {
                // Window `at` starts at live bit 6 × at, so no earlier byte has a part in it.
                for (byte, &plane) in planes.iter().enumerate().skip(6 * at / 8) {
                    let matrix = _mm512_set1_epi64(self.by_byte[byte][at]);
                    *window = cpu.or(*window, _mm512_gf2p8affine_epi64_epi8::<0>(plane, matrix));
                }
            }
            windows
        }
    }
}

/// For each value of a window, which of eight `patterns`, a byte each, collide with it.
#[inline(always)]
fn table(cpu: Avx512, patterns: u64) -> __m512i {
    /// The set of the eight 3-bit values that share a bit with `bits`.
    const fn colliding(bits: u8) -> u8 {
        ((bits & 1) * 0xaa) | ((bits >> 1 & 1) * 0xcc) | ((bits >> 2 & 1) * 0xf0)
    }
    // Each eighth of the table has its own high three bits. Look up the values there that collide
    // with each pattern, and transpose that 8 × 8 matrix of bits.
    let relevant = cpu.and(cpu.splat(patterns), bytes!(|at| at | 7));
    // SAFETY: the CPU.
    unsafe {
        let values = _mm512_permutexvar_epi8(
            relevant,
            bytes!(|at| if at < 8 { colliding(at) } else { 0xff }),
        );
        _mm512_gf2p8affine_epi64_epi8::<0>(bytes!(|at| 1 << (at % 8)), values)
    }
}

/// The number of pairs of a pattern and a query that share a live bit. The queries fill at most
/// `MAX_BLOCKS` blocks.
#[inline(always)]
fn count_collisions<const WINDOWS: usize>(
    gather: &Gather,
    patterns: &[u32],
    queries: &[u32],
) -> u64 {
    let cpu = gather.cpu;
    let mut blocks = [MaybeUninit::<[__m512i; WINDOWS]>::uninit(); MAX_BLOCKS];
    let blocks = &mut blocks[..queries.len().div_ceil(BLOCK)];
    for (block, queries) in blocks.iter_mut().zip(queries.chunks(BLOCK)) {
        block.write(gather.windows(queries));
    }
    let mut sums = [cpu.splat(0u64); 2];
    for patterns in patterns.chunks(BLOCK) {
        let mut groups = [[0u64; 8]; WINDOWS];
        for (groups, window) in groups.iter_mut().zip(gather.windows::<WINDOWS>(patterns)) {
            cpu.store(window, groups);
        }
        // It takes two groups of eight at a time, so that each load of the queries serves twice.
        for pair in 0..patterns.len().div_ceil(16).min(4) {
            let mut tables = [[cpu.splat(0u64); WINDOWS]; 2];
            for (group, tables) in tables.iter_mut().enumerate() {
                for (slot, groups) in tables.iter_mut().zip(&groups) {
                    *slot = table(cpu, groups[2 * pair + group]);
                }
            }
            for block in &*blocks {
                // SAFETY: the CPU, and the first loop has written every one of `blocks`.
                unsafe {
                    for (sum, tables) in sums.iter_mut().zip(&tables) {
                        let mut hits = _mm512_setzero_si512();
                        for (&values, &table) in block.assume_init_ref().iter().zip(tables) {
                            hits = cpu.or(hits, _mm512_permutexvar_epi8(values, table));
                        }
                        *sum = _mm512_add_epi64(*sum, _mm512_popcnt_epi64(hits));
                    }
                }
            }
        }
    }
    // SAFETY: the CPU.
    unsafe { _mm512_reduce_add_epi64(_mm512_add_epi64(sums[0], sums[1])) as u64 }
}
