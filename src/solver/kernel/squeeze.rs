//! Moves the live bits of signatures into fewer bits, without `pext`, which many CPUs lack or
//! run slowly. The order of the bits is of no account, so only those out of place move.
//!
//! ```text
//! for word in words:
//!     squeezed = word & kept
//!     for (source, target) in moves:
//!         if word has bit source: squeezed gets bit target
//! ```

use super::vectors::Word;
use crate::board::lines;

/// This many signatures are squeezed at a time, in registers.
pub const CHUNK: usize = 32;

/// The move of one bit. Both fields have just that bit set.
#[derive(Clone, Copy)]
struct Move {
    /// The bit before the move. In a wide word, it counts from bit 32.
    source: u32,
    target: u32,
}

/// The moves that fill the dead low bits with the live high ones.
pub struct Squeeze {
    /// The live bits that stay where they are.
    kept: u32,
    moves: [Move; 32],
    move_count: usize,
    /// The live bits afterwards.
    pub live: u32,
}

impl Squeeze {
    /// Squeezes the at most `width` bits of `live` into the low `width`, which is 32 for wide
    /// words.
    #[inline(always)]
    pub fn new(live: u64, width: u32) -> Self {
        let low = (1u64 << width) - 1;
        let kept = (live & low) as u32;
        let moves = [Move { source: 0, target: 0 }; 32];
        let mut squeeze = Self { kept, moves, move_count: 0, live: kept };
        for source in lines(live & !low) {
            let target = squeeze.live.trailing_ones();
            squeeze.moves[squeeze.move_count] =
                Move { source: 1 << (source % 32), target: 1 << target };
            squeeze.move_count += 1;
            squeeze.live |= 1 << target;
        }
        squeeze
    }

    /// Squeezes up to `CHUNK` words, and pads with zeros.
    #[inline(always)]
    pub fn chunk<T: Word>(&self, words: &[T]) -> [u32; CHUNK] {
        let words = words.first_chunk::<CHUNK>().copied().unwrap_or_else(|| {
            let mut padded = [T::default(); CHUNK];
            padded[..words.len()].copy_from_slice(words);
            padded
        });
        let mut squeezed = [0; CHUNK];
        let mut sources = [0; CHUNK];
        for at in 0..CHUNK {
            let word: u64 = words[at].into();
            squeezed[at] = word as u32 & self.kept;
            sources[at] = (if T::WIDE { word >> 32 } else { word }) as u32;
        }
        for at in 0..self.move_count {
            // Left to itself, LLVM vectorises across the moves, which is ten times as slow.
            let Move { source, target } = self.moves[std::hint::black_box(at) % 32];
            for at in 0..CHUNK {
                squeezed[at] |= if sources[at] & source == 0 { 0 } else { target };
            }
        }
        squeezed
    }

    /// Squeezes `from` into `to`, whose length is rounded up to whole chunks.
    #[inline(always)]
    pub fn list<T: Word>(&self, from: &[T], to: &mut [u32]) {
        for (from, to) in from.chunks(CHUNK).zip(to.as_chunks_mut().0) {
            *to = self.chunk(from);
        }
    }
}
