//! The heavy colour's join on AVX-512, whose lists are planes of bytes.

use super::layers::{Layer, Layers};
use super::slicer::{Join, Operands, Output, Room, Slicer, for_each_prefix};
use crate::solver::count::colours::classes::list::{Bounds, Sieved};
use crate::solver::kernel::avx512::Avx512;
use crate::solver::kernel::{LANES, Mask, PlaneLanes, Planes, Vectors};
use crate::solver::runtime::pace::{Stopped, Ticker};

#[derive(Default)]
pub struct Lists {
    whole: Planes,
    sieved: Vec<Planes>,
    lanes: PlaneLanes,
}

pub fn run(
    join: Join<Avx512>,
    Operands { list, tasks }: Operands,
    Room { slots, own: Lists { whole, sieved, lanes }, .. }: &mut Room<Lists>,
    outputs: &mut [Output],
) -> Result<(), Stopped> {
    let kernel = join.kernel;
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
                join.ticker.add_cycles(len)?;
            }
            Ok(())
        },
    )?;
    let mut slicer = Slicer::new(join, tasks, slots);
    for_each_prefix(join, Operands { list: whole, tasks }, sieved, |steps, list| {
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
