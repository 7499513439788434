//! The work on which a GPU must agree with the portable kernel before it is used.

use crate::board::{Matrix, Square};
use crate::solver::count::colours::{self, Batches, Limits, Tuning};
use crate::solver::kernel::CpuKernel;
use crate::solver::kernel::cuda::{GpuError, Stream};
use crate::solver::plan::v2::Tiles;
use crate::solver::plan::work::{Cell, EVEN, Grid, ODD, Segment, Tiling, Work};
use crate::solver::runtime::clock::Clock;

/// Whether the GPU of `stream` gives the counts of the portable kernel on a few small units.
pub fn gpu_agrees(stream: &mut Stream) -> Result<bool, GpuError> {
    // Between them these have both reflections, mirrored cells and ranks.
    for n in [11, 12] {
        let tiles = Tiles::new(Grid::new(Matrix::full(n)));
        if !agrees_on(stream, tiles.grid(), &tiles.work(0))? {
            return Ok(false);
        }
    }
    // The blocked square keeps the columns from sliding, so any cells will do.
    let mut matrix = Matrix::full(20);
    matrix.block(Square::new(0, 0));
    agrees_on(stream, &Grid::new(matrix), &long_classes())
}

/// Work on a board of size 20 with classes of nine rows, which are longer than an ending.
fn long_classes() -> Work {
    let cell = |heavy| Cell { heavy, moment: u32::MAX / 2, mirrored: 1, rank: 0 };
    let even_cells = vec![cell(1 << 4)];
    let odd_cells = (0..10).map(|column| cell(0x3ff ^ 1 << column)).collect();
    let heavy = [1 << 8, 0xa_aa2a];
    let light = [0xa_a8aa, 1 << 10];
    let segments = vec![Segment { heavy, lights: vec![light], weight: 3, rank: 0 }];
    Work { cells: [even_cells, odd_cells], segments }
}

/// Whether the GPU counts `work` rightly, whichever class it lists.
fn agrees_on(stream: &mut Stream, grid: &Grid, work: &Work) -> Result<bool, GpuError> {
    let by_segment =
        colours::count(CpuKernel::Portable, Tuning::USUAL, grid, work, &(), &Clock::default());
    let expected: u128 = by_segment.expect("nothing stops it").iter().sum();
    assert!(expected > 0, "a GPU that counts nothing does not pass");
    for listed in [EVEN, ODD] {
        let batches = Batches::new(grid, work, listed, Limits::USUAL);
        let mut count = 0;
        for batch in batches.all() {
            count += stream.run(&batch)?;
        }
        if count != expected {
            return Ok(false);
        }
    }
    Ok(true)
}
