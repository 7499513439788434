//! Lists the placements of a class on given columns.
//!
//! The last rows, up to eight, are two bands, whose placements are in tables by their columns. A cell
//! is then each split of its columns between the bands, and the pairs of entries that fit.

use std::convert::Infallible;

use super::class::{Placement, Row, for_each_placement};
use super::list::{List, MARKER};
use crate::solver::count::colours::colour::cache::Take;
use crate::solver::kernel::{SLACK, Vectors};
use crate::solver::plan::work::Columns;
use crate::solver::runtime::pace::{Stopped, Ticker};

/// Four rows have fewer than 2^16 placements.
const BAND_ROWS: usize = 4;

struct Band {
    /// The signatures in order of their columns, and a vector of slack.
    signatures: Vec<u64>,
    /// Where those of each set of columns start, and where the last end.
    starts: Vec<u16>,
    rows: u32,
}

impl Band {
    fn new(rows: &[Row], columns: usize) -> Self {
        let mut placements = Vec::new();
        let mut starts = vec![0u16; (1 << columns) + 1];
        let Ok(()) = for_each_placement(rows, Placement::default(), &mut |placement| {
            placements.push(placement);
            starts[usize::from(placement.columns)] += 1;
            Ok::<_, Infallible>(())
        });
        let mut end = 0;
        for start in &mut starts {
            end += *start;
            *start = end;
        }
        let mut signatures = vec![0; placements.len() + SLACK];
        for placement in placements {
            let start = &mut starts[usize::from(placement.columns)];
            *start -= 1;
            signatures[usize::from(*start)] = placement.signature;
        }
        Self { signatures, starts, rows: rows.len() as u32 }
    }

    #[inline(always)]
    fn on(&self, columns: Columns) -> std::ops::Range<usize> {
        self.starts[usize::from(columns)].into()..self.starts[usize::from(columns) + 1].into()
    }
}

pub struct Lister {
    /// The rows before the bands, which are searched.
    head: Vec<Row>,
    bands: [Band; 2],
    width: u32,
}

impl Lister {
    pub fn new(rows: &[Row], columns: usize) -> Self {
        let (head, bands) = rows.split_at(rows.len().saturating_sub(2 * BAND_ROWS));
        let (first, second) = bands.split_at(bands.len().saturating_sub(BAND_ROWS));
        let all = rows.iter().flat_map(|row| row.squares).fold(0, |all, square| all | square);
        let bands = [first, second].map(|rows| Band::new(rows, columns));
        Self { head: head.to_vec(), bands, width: u64::BITS - all.leading_zeros() }
    }

    pub fn bytes(&self) -> usize {
        self.bands
            .iter()
            .map(|band| size_of_val(&band.signatures[..]) + size_of_val(&band.starts[..]))
            .sum()
    }

    /// Lists `cells`, and hands over the list in pieces of about `limit` signatures.
    pub fn list<V: Vectors>(
        &self,
        vectors: V,
        cells: &[Columns],
        limit: usize,
        ticker: &Ticker,
        take: Take<List>,
    ) -> Result<(), Stopped> {
        let mut signatures = Vec::new();
        let mut is_whole = true;
        let mut room = Vec::new();
        for (cell, &columns) in cells.iter().enumerate() {
            let others = Placement { signature: 0, columns: !columns };
            for_each_placement(&self.head, others, &mut |head| {
                if signatures.len() >= limit + cells.len() {
                    signatures.push(MARKER);
                    let piece = std::mem::replace(&mut signatures, vec![MARKER; cell]);
                    take(List::new(piece, cell + 1, self.width), false)?;
                    is_whole = false;
                }
                let len = vectors.vectorize(
                    #[inline(always)]
                    || self.join_bands(vectors, head, &mut room),
                );
                signatures.extend_from_slice(&room[..len]);
                ticker.add_cycles(1000 + 8 * len)
            })?;
            signatures.push(MARKER);
        }
        take(List::new(signatures, cells.len(), self.width), is_whole)
    }

    /// Puts every way to finish `head` on its free columns in `room`, and counts them.
    #[inline(always)]
    fn join_bands<V: Vectors>(&self, vectors: V, head: Placement, room: &mut Vec<u64>) -> usize {
        let [first, second] = &self.bands;
        let free = !head.columns;
        let lanes = V::lanes::<u64>();
        let mut splits = [0; 128];
        let mut count = 0;
        let mut subset = 0 as Columns;
        loop {
            splits[count % 128] = subset;
            count += usize::from(subset.count_ones() == first.rows);
            subset = subset.wrapping_sub(free) & free;
            if subset == 0 {
                break;
            }
        }
        let mut len = 0;
        for &split in &splits[..count] {
            let firsts = &first.signatures[first.on(split)];
            let seconds = second.on(free ^ split);
            if room.len() < len + firsts.len() * seconds.len() + SLACK {
                room.resize(2 * (len + firsts.len() * seconds.len() + SLACK), 0);
            }
            let room = &mut room[..];
            for at in seconds.clone().step_by(lanes) {
                let others = vectors.load(&second.signatures[at..]);
                let open = V::first_lanes((seconds.end - at).min(lanes))
                    & vectors.equal::<u64>(
                        vectors.and(others, vectors.splat(head.signature)),
                        vectors.splat(0u64),
                    );
                let others = vectors.or(others, vectors.splat(head.signature));
                for &one in firsts {
                    let one = vectors.splat(one);
                    let fit =
                        open & vectors.equal::<u64>(vectors.and(others, one), vectors.splat(0u64));
                    vectors.store_packed(vectors.or(others, one), fit, room, len);
                    len += fit.count_ones() as usize;
                }
            }
        }
        len
    }
}
