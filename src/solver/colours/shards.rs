//! Measures a unit by a part of it, for estimates. A unit may take an hour, and a part takes
//! milliseconds.
//!
//! A part is some consecutive runs on one block. On large boards it also fixes the column of the first
//! queen in each colour's program. The counts of all parts add up to the unit's. Their times do not,
//! since each writes programs and lists that the unit shares, so each phase is scaled on its own.

use std::collections::HashSet;

use super::blocks::blocks;
use super::class::{Opening, in_turn};
use super::counter::{count, count_by_colour};
use super::list::BLOCK;
use super::sizes::Sizes;
use super::tuning::Tuning;
use crate::solver::clock::{Clock, Phase};
use crate::solver::cpu_time::thread_cpu_time;
use crate::solver::pace::{Pace, Stopped};
use crate::solver::setup::Solver;
use crate::solver::work::{EVEN, Extent, Grid, HEAVY, LIGHT, ODD, Rows, Run, Tiling, Work};

/// A part has runs for about this long, so that it runs as it would within its unit.
const PART_SECONDS: f64 = 0.004;
/// A program of more placements than the first is split by its first queen, and one of more than the
/// second by its second queen too.
const SHORT_PROGRAM: f64 = 300e3;
const LONG_PROGRAM: f64 = 200e6;
/// A unit takes a longer list in parts too, when it has the usual memory.
const MAX_LIST_BYTES: f64 = 64e6;

/// How the units of one balance are cut into parts.
struct Cuts {
    runs: usize,
    /// Listed cells.
    cells: usize,
    /// By colour.
    openings: [Vec<Opening>; 2],
}

impl Cuts {
    fn parts(&self, runs: usize, blocks: usize) -> u64 {
        let openings = self.openings[HEAVY].len() * self.openings[LIGHT].len();
        (runs.div_ceil(self.runs) * blocks * openings) as u64
    }
}

/// How many shards each unit has. A unit with fewer parts has several shards for each.
pub fn shards_per_unit(tiling: &dyn Tiling) -> u64 {
    let shards = tiling.extents().into_iter().map(|extent| {
        let is_short = extent.row_sets as f64 * extent.row_set_seconds < 10.0 * PART_SECONDS;
        if is_short {
            1
        } else {
            let cuts = cuts(tiling.grid(), &extent);
            cuts.parts(extent.row_sets, extent.cells[EVEN].div_ceil(cuts.cells))
        }
    });
    shards.max().unwrap_or(1)
}

fn cuts(grid: &Grid, extent: &Extent) -> Cuts {
    let sizes = |colour: usize, parity: usize| {
        Sizes::of_empty(grid.n(), extent.queens[colour][parity], grid.columns[parity].len())
    };
    let cells = (BLOCK as f64 * MAX_LIST_BYTES / sizes(HEAVY, EVEN).list_bytes())
        .clamp(1.0, BLOCK as f64) as usize;
    let blocks = extent.cells[EVEN].div_ceil(cells) as f64;
    let openings = [HEAVY, LIGHT].map(|colour| {
        let placements = sizes(colour, ODD).placements();
        let firsts = if placements > SHORT_PROGRAM { grid.columns[ODD].len() } else { 1 };
        let seconds = if placements > LONG_PROGRAM { 4 } else { 1 };
        let with_first = |first| in_turn(seconds).map(move |second| Opening([first, second]));
        in_turn(firsts).flat_map(with_first).collect()
    });
    Cuts {
        runs: ((PART_SECONDS * blocks / extent.row_set_seconds) as usize).max(1),
        cells,
        openings,
    }
}

/// A shard's share of the count, and of the CPU seconds. Each unit has so many `shards`.
pub fn measure(
    solver: &Solver,
    tiling: &dyn Tiling,
    shard: u64,
    shards: u64,
    pace: &dyn Pace,
) -> Result<[f64; 2], Stopped> {
    let (grid, tuning) = (tiling.grid(), Tuning::of(solver, tiling.grid()));
    let (unit, shard) = ((shard / shards) as usize, shard % shards);
    if shards == 1 {
        let start = thread_cpu_time();
        let count =
            count(solver.kernel, tuning, grid, &tiling.work(unit), pace, &Clock::default())?;
        return Ok([count as f64, (thread_cpu_time() - start).as_secs_f64()]);
    }
    let (work, cuts) = (tiling.work(unit), cuts(grid, &tiling.extent_of(unit)));
    let (spans, blocks) =
        (work.runs.chunks(cuts.runs), blocks(grid, EVEN, &work.cells[EVEN], cuts.cells));
    let parts = cuts.parts(work.runs.len(), blocks.len());
    if parts == 0 {
        return Ok([0.0; 2]);
    }
    // A short unit beside long ones may have more parts than shards. Then some stand for others.
    let number = shard * parts / shards;
    let sharing = ((number + 1) * shards).div_ceil(parts) - (number * shards).div_ceil(parts);
    let scale = (parts as f64 / shards as f64).max(1.0) / sharing as f64;

    let mut rest = number as usize;
    let mut next_of = |choices: usize| {
        let choice = rest % choices;
        rest /= choices;
        choice
    };
    let openings = cuts.openings.each_ref().map(|openings| openings[next_of(openings.len())]);
    let block = &blocks[next_of(blocks.len())].cells;
    let runs = spans.clone().nth(next_of(spans.len())).unwrap_or_default();
    let part = Work { cells: [block.clone(), work.cells[ODD].clone()], runs: runs.to_vec() };

    let (tuning, clocks) =
        (Tuning { listed: EVEN, openings, ..tuning }, [Clock::coarse(), Clock::coarse()]);
    let count = count_by_colour(solver.kernel, tuning, grid, &part, pace, clocks.each_ref())?;

    let mut unit_seconds = 0.0;
    for colour in [HEAVY, LIGHT] {
        let [in_unit, in_piece] = [&work.runs[..], runs].map(|runs| distinct(grid, runs, colour));
        let [programs, lists, mut tables] =
            [0, 1, 2].map(|at| in_unit[at] as f64 / in_piece[at] as f64);
        if colour == HEAVY {
            tables = spans.len() as f64;
        }
        let (blocks, slices) = (blocks.len() as f64, cuts.openings[colour].len() as f64);
        let seconds = |phase| clocks[colour].spent(phase).as_secs_f64();
        unit_seconds += seconds(Phase::Programs) * programs * slices
            + seconds(Phase::Lists) * lists * blocks
            + seconds(Phase::Weights) * tables * blocks
            + seconds(Phase::Sieve) * tables * blocks * slices;
    }
    Ok([count as f64 * scale, unit_seconds / parts as f64 * scale])
}

/// How many programs, lists and tables a colour needs for `runs`.
fn distinct(grid: &Grid, runs: &[Run], colour: usize) -> [usize; 3] {
    let distinct = |key: &dyn Fn(Rows) -> u32| {
        runs.iter()
            .flat_map(|run| run.rows_of(colour))
            .map(|&rows| key(rows))
            .collect::<HashSet<_>>()
            .len()
    };
    let shape = |rows: u32| grid.shape(rows).rows;
    [
        distinct(&|rows| shape(rows[ODD])),
        distinct(&|rows| shape(rows[EVEN])),
        distinct(&|rows| shape(rows[EVEN] | rows[ODD])),
    ]
}
