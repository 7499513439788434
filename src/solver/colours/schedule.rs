//! Cuts a unit's work into pieces, and orders them so that they keep to the memory budget.
//!
//! A *piece* is one run on one block of listed cells, whatever the memory and the kernel. It takes about a
//! second at n = 30. A *stage* is the pieces whose programs fit in memory together. With little memory a
//! stage has only some of the programs' cells or placements, and then several stages share a piece.

use super::blocks::{Block, blocks};
use super::budget::Budget;
use super::class::{Opening, class};
use super::list::BLOCK;
use super::sizes::Sizes;
use super::tuning::Tuning;
use crate::solver::work::{Grid, HEAVY, LIGHT, Run, Work, least_moment};

pub struct Schedule<'a> {
    pub listed: Vec<Block>,
    pub programmed: Vec<Block>,
    /// By colour and parity. Those of the first run stand for all.
    pub sizes: [[Sizes; 2]; 2],
    pub stages: Vec<Stage<'a>>,
}

pub struct Stage<'a> {
    /// Its block of programmed cells.
    pub cells: usize,
    /// By colour.
    pub openings: [Opening; 2],
    pub budget: Budget,
    runs: Vec<&'a Run>,
}

#[derive(Clone, Copy)]
pub struct Piece<'a> {
    /// Its block of listed cells.
    pub block: usize,
    pub run: &'a Run,
}

impl<'a> Schedule<'a> {
    /// None if there is nothing to count.
    pub fn new(grid: &Grid, work: &'a Work, tuning: Tuning) -> Option<Self> {
        let (first, Tuning { listed, memory, openings, .. }) = (work.runs.first()?, tuning);
        let (programmed, mut stages) = (1 - listed, Vec::new());
        let sizes = [HEAVY, LIGHT].map(|colour| {
            let class = |parity: usize| class(grid, first.rows_of(colour)[0][parity], parity);
            [0, 1].map(|parity| Sizes::of(grid.n(), &class(parity), grid.columns[parity].len()))
        });
        let shapes = |colour, parity| shapes(grid, &work.runs, colour, parity);
        let shape = |run: &Run, parity: usize| grid.shape(run.heavy[parity]).rows;
        let list_bytes = sizes[HEAVY][listed].list_bytes() * shapes(HEAVY, listed).len() as f64;
        let blocks = |parity, most| blocks(grid, parity, &work.cells[parity], most);
        let programmed_blocks = blocks(programmed, Budget::cells(memory));
        let [heavy_shapes, light_shapes] = [HEAVY, LIGHT].map(|colour| shapes(colour, programmed));
        for (cells, block) in programmed_blocks.iter().enumerate() {
            let [heavy_bytes, light_bytes] = [HEAVY, LIGHT].map(|colour| {
                openings[colour].share()
                    * sizes[colour][programmed].program_bytes(block.kept[colour].len())
            });
            let budget = Budget::new(memory, 1.5 * light_shapes.len() as f64 * light_bytes);
            for batch in heavy_shapes.chunks(budget.programs_at_a_time(heavy_bytes)) {
                let mut runs = Vec::from_iter(
                    work.runs.iter().filter(|run| batch.contains(&shape(run, programmed))),
                );
                // The order of chains saves light tables, but they cost less than lists this long.
                if list_bytes > budget.lists[HEAVY] as f64 {
                    runs.sort_by_key(|run| shape(run, listed));
                }
                stages.extend(budget.slices(heavy_bytes).map(|slice| {
                    let mut openings = openings;
                    openings[HEAVY].0[0] &= slice;
                    Stage { cells, openings, budget, runs: runs.clone() }
                }));
            }
        }
        Some(Self { listed: blocks(listed, BLOCK), programmed: programmed_blocks, sizes, stages })
    }

    /// Block by block, since the runs of a block share its lists. Crowded pieces are left out.
    pub fn pieces(&self, stage: &Stage<'a>) -> impl Iterator<Item = Piece<'a>> {
        let widest = self.programmed[stage.cells].cells[0].moment;
        self.listed.iter().enumerate().flat_map(move |(block, Block { cells, .. })| {
            let has_room = move |run: &&&Run| widest + cells[0].moment >= least_moment(run.heavy);
            stage.runs.iter().filter(has_room).map(move |&run| Piece { block, run })
        })
    }
}

/// The distinct shapes of one class, in the order of their first use.
fn shapes(grid: &Grid, runs: &[Run], colour: usize, parity: usize) -> Vec<u32> {
    let mut shapes = Vec::new();
    for rows in runs.iter().flat_map(|run| run.rows_of(colour)) {
        let shape = grid.shape(rows[parity]).rows;
        if !shapes.contains(&shape) {
            shapes.push(shape);
        }
    }
    shapes
}
