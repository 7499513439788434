//! The heavy colour's pairing on AVX-512, whose lists are planes of bytes.

use super::layers::{Layer, Layers};
use super::operands::{Operands, Output, Pairing, Room};
use super::prefixes::for_each_prefix;
use super::slicer::Slicer;
use crate::solver::count::colours::classes::{Bounds, Sieved};
use crate::solver::kernel::avx512::Avx512;
use crate::solver::kernel::{LANES, Mask, PlaneLanes, Planes, Vectors};
use crate::solver::runtime::pace::{Stopped, Ticker};

/// The memory for lists as planes.
#[derive(Default)]
pub struct Lists {
    /// The list before any sieve.
    whole: Planes,
    /// What is left of it after each queen of the prefix.
    sieved: Vec<Planes>,
    lanes: PlaneLanes,
}

/// Copies the list into planes, and then pairs it with each program as `common::pair` does.
pub fn pair(
    pairing: Pairing<Avx512>,
    operands: Operands,
    room: &mut Room<Lists>,
    outputs: &mut [Output],
) -> Result<(), Stopped> {
    let kernel = pairing.kernel;
    let Operands { list, partners } = operands;
    let Lists { whole, sieved, lanes } = &mut room.own;
    kernel.vectorize(
        #[inline(always)]
        || {
            let bounds = &mut { Bounds::EMPTY };
            list.find_bounds(kernel, bounds);
            whole.reset(list.placements(), list.width.div_ceil(8) as usize);
            for cell in 0..bounds.cells {
                let start = bounds.start(cell) as usize;
                let len = bounds.len(cell) as usize;
                for at in (0..len).step_by(64) {
                    let signatures =
                        list.padded()[start + at..].first_chunk().expect("a padded list");
                    whole.push(kernel, cell as u8, signatures, (len - at).min(64));
                }
                pairing.ticker.add_cycles(len)?;
            }
            Ok(())
        },
    )?;
    let mut slicer = Slicer::new(pairing, partners, &mut room.slots);
    for_each_prefix(pairing, Operands { list: whole, partners }, sieved, |steps, list| {
        kernel.vectorize(
            #[inline(always)]
            || {
                lanes.deal(kernel, list);
                slicer.count(steps, Dealt { kernel, list, lanes }, outputs)
            },
        )
    })
}

impl Sieved<Avx512> for Planes {
    fn placements(&self) -> usize {
        self.len()
    }

    #[inline(never)]
    fn sieve(
        &self,
        kernel: Avx512,
        queen: u64,
        to: &mut Self,
        ticker: &Ticker,
    ) -> Result<(), Stopped> {
        const CHUNKS_AT_A_TIME: usize = 4096;
        let chunks = self.len().div_ceil(128);
        self.make_room(to);
        for first in (0..chunks).step_by(CHUNKS_AT_A_TIME) {
            let some = first..chunks.min(first + CHUNKS_AT_A_TIME);
            ticker.add_cycles(64 * some.len())?;
            kernel.vectorize(
                #[inline(always)]
                || self.keep_clear_of(kernel, queen, some, to),
            );
        }
        Ok(())
    }
}

/// A list of planes whose placements have been dealt to lanes.
struct Dealt<'a> {
    kernel: Avx512,
    list: &'a Planes,
    lanes: &'a mut PlaneLanes,
}

impl Layers for Dealt<'_> {
    #[inline(always)]
    fn lanes(&self) -> usize {
        LANES * self.lanes.layers()
    }

    #[inline(never)]
    fn slice_next(&mut self, holders: &mut [Mask; 64]) -> Layer {
        let [present, cells] = self.kernel.vectorize(
            #[inline(always)]
            || self.lanes.slice_next(self.kernel, self.list, holders),
        );
        Layer { present, cells }
    }
}
