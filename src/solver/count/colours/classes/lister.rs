//! Lists the placements of a class on given columns.
//!
//! The last rows, up to eight, are two bands, whose placements are in tables by their columns. The
//! rows before them, the *head*, are searched. To finish a head, the lister tries each split of the
//! columns that are left between the bands, and keeps the pairs of entries that fit.

use std::convert::Infallible;

use super::class::{Placement, Row, for_each_placement};
use super::list::{List, MARKER};
use super::portion::TakePortion;
use crate::solver::kernel::{SLACK, Vectors};
use crate::solver::plan::work::Columns;
use crate::solver::runtime::pace::{Stopped, Ticker};

/// The most rows in a band. Four have fewer than 2^16 placements, so a `u16` can index them.
const BAND_ROWS: usize = 4;

/// All placements of a few rows, to be looked up by their columns.
struct Band {
    /// The signatures in order of their columns, and a vector of slack.
    signatures: Vec<u64>,
    /// Where the signatures of each set of columns start, and where those of the last set end.
    starts: Vec<u16>,
    rows: u32,
}

impl Band {
    fn new(rows: &[Row], columns: usize) -> Self {
        // This is a counting sort by columns.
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

    /// Where the signatures of the placements on exactly these `columns` lie.
    #[inline(always)]
    fn on(&self, columns: Columns) -> std::ops::Range<usize> {
        self.starts[usize::from(columns)].into()..self.starts[usize::from(columns) + 1].into()
    }
}

/// Lists the placements of one class, on any cells.
pub struct Lister {
    /// The rows before the bands, which are searched.
    head: Vec<Row>,
    bands: [Band; 2],
    /// The number of low bits that the signatures may use.
    width: u32,
}

impl Lister {
    pub fn new(rows: &[Row], columns: usize) -> Self {
        let (head, bands) = rows.split_at(rows.len().saturating_sub(2 * BAND_ROWS));
        let (first, second) = bands.split_at(bands.len().saturating_sub(BAND_ROWS));
        let all = rows.iter().flat_map(|row| row.signatures).fold(0, |all, square| all | square);
        let bands = [first, second].map(|rows| Band::new(rows, columns));
        Self { head: head.to_vec(), bands, width: u64::BITS - all.leading_zeros() }
    }

    pub fn bytes(&self) -> usize {
        self.bands
            .iter()
            .map(|band| size_of_val(&band.signatures[..]) + size_of_val(&band.starts[..]))
            .sum()
    }

    /// Lists `cells`, and hands over the list in portions of about `limit` signatures.
    pub fn list<V: Vectors>(
        &self,
        vectors: V,
        cells: &[Columns],
        limit: usize,
        ticker: &Ticker,
        take: TakePortion<List>,
    ) -> Result<(), Stopped> {
        let mut signatures = Vec::new();
        let mut is_whole = true;
        let mut room = Vec::new();
        for (cell, &columns) in cells.iter().enumerate() {
            // Taking the other columns as used keeps the queens within the cell.
            let others = Placement { signature: 0, columns: !columns };
            for_each_placement(&self.head, others, &mut |head| {
                if signatures.len() >= limit + cells.len() {
                    signatures.push(MARKER);
                    // The next portion has all the earlier cells too, but they are empty.
                    let portion = std::mem::replace(&mut signatures, vec![MARKER; cell]);
                    take(List::new(portion, cell + 1, self.width), false)?;
                    is_whole = false;
                }
                let len = vectors.vectorize(
                    #[inline(always)]
                    || self.finish_head(vectors, head, &mut room),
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
    fn finish_head<V: Vectors>(&self, vectors: V, head: Placement, room: &mut Vec<u64>) -> usize {
        let [first, second] = &self.bands;
        let free = !head.columns;
        let lanes = V::lanes::<u64>();
        // Find the subsets of the free columns that the first band can fill. Each subset is written
        // down, to spare a branch, and is overwritten unless it has the right size.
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
