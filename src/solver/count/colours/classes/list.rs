//! The placements of a class as a list of signatures, cell after cell, for one block of cells.
//!
//! Cells are short, so a loop for each would mostly mispredict. Instead each cell ends with a
//! marker that clashes with no queen, and one loop sieves the whole list.

use crate::solver::kernel::{LANES, SLACK, Vectors};
use crate::solver::runtime::pace::{Stopped, Ticker};

/// The most cells in a list.
pub const BLOCK: usize = 2 * LANES;
/// The entry that ends a cell. No diagonal has this bit.
pub const MARKER: u64 = 1 << 63;
/// The entry that follows the last marker, so that lists can be read in whole chunks. It clashes
/// with every queen.
const PADDING: u64 = !MARKER;
/// The entries that a kernel sieves at a time.
const CHUNK: usize = 64;

/// The signatures of a class on each cell of a block.
#[derive(Default)]
pub struct List {
    /// The entries and their padding. They start at the buffer's first whole cache line.
    buffer: Vec<u64>,
    /// The number of entries, which are the signatures and the markers.
    len: usize,
    cells: usize,
    /// The number of low bits that the signatures may use.
    pub width: u32,
}

/// Where the cells of a list lie.
pub struct Bounds {
    /// Where each cell starts: at 0, and then after each marker.
    after: [u32; 1 + BLOCK + SLACK],
    pub cells: usize,
}

impl Bounds {
    pub const EMPTY: Self = Self { after: [0; _], cells: 0 };

    #[inline(always)]
    pub fn start(&self, cell: usize) -> u32 {
        self.after[cell]
    }

    /// The number of placements in a cell: 0 past the last.
    #[inline(always)]
    pub fn len(&self, cell: usize) -> u32 {
        (self.after[cell + 1] - self.after[cell]).saturating_sub(1)
    }
}

impl List {
    /// Makes a list of `buffer`, which has the signatures and markers of so many `cells`.
    pub fn new(mut buffer: Vec<u64>, cells: usize, width: u32) -> Self {
        let len = buffer.len();
        buffer.resize(len + 2 * CHUNK, 0);
        buffer.shrink_to_fit();
        let mut list = Self { buffer, len, cells, width };
        let first = list.first();
        list.buffer.copy_within(..len, first);
        list.buffer[first + len..][..CHUNK].fill(PADDING);
        list
    }

    pub fn placements(&self) -> usize {
        self.len - self.cells
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.buffer[..])
    }

    /// Where the entries start in the buffer.
    fn first(&self) -> usize {
        self.buffer.as_ptr().addr().wrapping_neg() % 64 / size_of::<u64>()
    }

    /// The entries, and a chunk of padding after them.
    pub fn padded(&self) -> &[u64] {
        &self.buffer[self.first()..][..self.len + CHUNK]
    }

    fn chunks(&self) -> &[[u64; CHUNK]] {
        &self.padded().as_chunks().0[..self.len.div_ceil(CHUNK)]
    }

    /// Sets `bounds` to where the cells lie, by finding the markers.
    #[inline(always)]
    pub fn find_bounds<V: Vectors>(&self, vectors: V, bounds: &mut Bounds) {
        let wide = V::lanes::<u64>();
        let narrow = V::lanes::<u32>();
        let mut after =
            vectors.load::<u32>(&[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]);
        let mut found = 1;
        for signatures in self.chunks().as_flattened().chunks_exact(narrow) {
            let mut markers = 0;
            for at in 0..narrow / wide {
                let signatures = vectors.load(&signatures[at * wide..]);
                markers |= vectors.equal::<u64>(signatures, vectors.splat(MARKER)) << (at * wide);
            }
            vectors.store_packed(after, markers, &mut bounds.after, found);
            found += markers.count_ones() as usize;
            after = vectors.add(after, vectors.splat(narrow as u32));
        }
        bounds.after[found..].fill(self.len as u32);
        bounds.cells = self.cells;
    }
}

impl<V: Vectors> Sieved<V> for List {
    fn placements(&self) -> usize {
        self.placements()
    }

    #[inline(never)]
    fn sieve(&self, kernel: V, queen: u64, to: &mut Self, ticker: &Ticker) -> Result<(), Stopped> {
        if to.buffer.len() < self.len + 2 * CHUNK {
            // Free the old buffer first, so that the two are never held at once.
            to.buffer = Vec::new();
            to.buffer = vec![0; self.len + self.len / 8 + 2 * CHUNK];
        }
        let first = to.first();
        let room = &mut to.buffer[first..];
        to.len = kernel.vectorize(
            #[inline(always)]
            move || {
                let queen = queen & !MARKER;
                let mut len = 0;
                for chunks in self.chunks().chunks(1024) {
                    ticker.add_cycles(chunks.len() * CHUNK)?;
                    for chunk in chunks {
                        let room = room[len..].first_chunk_mut().expect("room for a chunk");
                        len += kernel.keep_disjoint(chunk, queen, room);
                    }
                }
                room[len..len + CHUNK].fill(PADDING);
                Ok(len)
            },
        )?;
        to.cells = self.cells;
        to.width = self.width;
        Ok(())
    }
}

/// A list in a form that kernel `M` can sieve.
pub trait Sieved<M>: Default {
    fn placements(&self) -> usize;

    /// Makes `to` the placements that share no diagonal with `queen`.
    fn sieve(&self, kernel: M, queen: u64, to: &mut Self, ticker: &Ticker) -> Result<(), Stopped>;
}
