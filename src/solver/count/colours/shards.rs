//! Measures a unit by a part of it, for estimates. A unit may take an hour, and a part takes
//! milliseconds.
//!
//! A part is some consecutive bundles on one block. On large boards it also fixes the column of the first
//! queen in each colour's program. The counts of all parts add up to the unit's. Their times do not,
//! since each writes programs and lists that the unit shares, so each phase is scaled on its own.

use std::collections::HashSet;
use std::hash::Hash;

use super::classes::class::Opening;
use super::classes::list::BLOCK;
use super::counter::{Counter, Totals, count};
use super::gpu::{self, Batches, Limits};
use super::pairing::slicer::Join;
use super::schedule::blocks::blocks;
use super::schedule::bundles::{Bundle, Member};
use super::schedule::sizes::Sizes;
use super::schedule::{Schedule, Stage};
use super::tuning::Tuning;
use crate::solver::kernel::cuda::Gpus;
use crate::solver::kernel::dispatch;
use crate::solver::plan::work::{EVEN, Extent, Grid, HEAVY, LIGHT, ODD, Tiling};
use crate::solver::runtime::clock::{Clock, Phase};
use crate::solver::runtime::cpu_time::thread_cpu_time;
use crate::solver::runtime::pace::{Pace, Stopped, Ticker};
use crate::solver::runtime::random::Random;
use crate::solver::setup::Solver;

const PHASES: [Phase; 4] = [Phase::Programs, Phase::Lists, Phase::Weights, Phase::Sieve];
/// A part has bundles for about this long, so that it runs as it would within its unit.
const PART_SECONDS: f64 = 0.004;
/// A program of more placements than the first is split by its first queen, and one of more than the
/// second by its second queen too.
const SHORT_PROGRAM: f64 = 300e3;
const LONG_PROGRAM: f64 = 100e6;
/// A unit takes a longer list in parts too, when it has the usual memory.
const MAX_LIST_BYTES: f64 = 64e6;

/// How the units of one balance are cut into parts.
struct Cuts {
    bundles: usize,
    /// Listed cells.
    cells: usize,
    /// By colour.
    openings: [Vec<Opening>; 2],
}

impl Cuts {
    fn parts(&self, bundles: usize, blocks: usize) -> u64 {
        let openings = self.openings[HEAVY].len() * self.openings[LIGHT].len();
        (bundles.div_ceil(self.bundles) * blocks * openings) as u64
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
        Opening::dealt(firsts, seconds).collect()
    });
    Cuts {
        bundles: ((PART_SECONDS * blocks / extent.row_set_seconds) as usize / 2).max(1),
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
    let grid = tiling.grid();
    let tuning = Tuning::of(solver, tiling.grid());
    let unit = (shard / shards) as usize;
    let shard = shard % shards;
    if shards == 1 {
        let start = thread_cpu_time();
        let count =
            count(solver.kernel, tuning, grid, &tiling.work(unit), pace, &Clock::default())?;
        return Ok([count.iter().sum::<u128>() as f64, (thread_cpu_time() - start).as_secs_f64()]);
    }
    let work = tiling.work(unit);
    let cuts = cuts(grid, &tiling.extent_of(unit));
    let Some(mut schedule) = Schedule::new(grid, &work, Tuning { listed: EVEN, ..tuning }) else {
        return Ok([0.0; 2]);
    };
    schedule.blocks = blocks(tuning.sliding(grid), EVEN, &work.cells[EVEN], cuts.cells);
    let mut spans = schedule.bundles.chunks(cuts.bundles);
    let blocks = schedule.blocks.len();
    let span_count = spans.len();
    let parts = cuts.parts(schedule.bundles.len(), blocks);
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
    let block = next_of(blocks);
    let part = schedule.stage(spans.nth(next_of(span_count)).unwrap_or_default(), openings);

    let clocks = [Clock::coarse(), Clock::coarse()];
    let ticker = &Ticker::new(pace);
    let mut counts = vec![0; work.segments.len()];
    let first_pass;
    let spent =
        || clocks.each_ref().map(|clock| PHASES.map(|phase| clock.spent(phase).as_secs_f64()));
    dispatch!(solver.kernel, |kernel| {
        let mut counter =
            Counter::new(clocks.each_ref().map(|clock| Join { kernel, ticker, clock }), &schedule);
        counter.start(&part);
        for bundle in 0..part.bundles.len() {
            counter.count(&part, block, bundle, &mut Totals::BySegment(&mut counts))?;
        }
        first_pass = spent();
        // The first pass paid for fresh memory, which a unit does once. So the heavy join is timed by a second.
        for bundle in 0..part.bundles.len() {
            counter.count(&part, block, bundle, &mut Totals::BySegment(&mut counts.clone()))?;
        }
    });

    let stages = schedule.stages();
    let mut unit_seconds = 0.0;
    for colour in [HEAVY, LIGHT] {
        let in_unit = |of: &dyn Fn(&Stage) -> f64| stages.iter().map(of).sum::<f64>();
        let times = |of: &dyn Fn(&Stage) -> f64| in_unit(of) / of(&part);
        let programs = |stage: &Stage| distinct(stage, colour, |_, it| it.program);
        let programs =
            in_unit(&|stage| stage.openings[colour].share() * programs(stage)) / programs(&part);
        let slices = cuts.openings[colour].len() as f64;
        let lists = times(&|stage| distinct(stage, colour, |bundle, _| bundle.list));
        let (tables, joins) = match colour {
            HEAVY => {
                (times(&|stage| distinct(stage, colour, |_, it| it.number)), span_count as f64)
            }
            _ => (times(&|stage| stage.last_uses.len() as f64), times(&|stage| stage.light_cost)),
        };
        let [writing, listing, weighing, mut joining] = first_pass[colour];
        if colour == HEAVY {
            joining = spent()[HEAVY][3] - joining;
        }
        unit_seconds += writing * programs * slices
            + blocks as f64 * (listing * lists + weighing * tables + joining * joins * slices);
    }
    Ok([counts.iter().sum::<u128>() as f64 * scale, unit_seconds / parts as f64 * scale])
}

/// The same share of the seconds that a GPU takes. None if the GPU failed.
pub fn measure_on_gpu(
    gpus: &Gpus,
    tiling: &dyn Tiling,
    shard: u64,
    shards: u64,
    pace: &dyn Pace,
) -> Result<Option<f64>, Stopped> {
    let work = tiling.work((shard / shards) as usize);
    let batches = Batches::new(tiling.grid(), &work, EVEN, Limits::USUAL);
    let unit_seconds = gpu::measure(gpus, &batches, &mut Random::new(shard, 0), pace)?;
    Ok(unit_seconds.map(|seconds| seconds / shards as f64))
}

/// How many values `key` has among the members of a colour's bundles.
fn distinct<K: Hash + Eq>(stage: &Stage, colour: usize, key: fn(&Bundle, &Member) -> K) -> f64 {
    let bundles = if colour == HEAVY { stage.bundles } else { &stage.light_bundles };
    let keys = bundles.iter().flat_map(|bundle| bundle.members.iter().map(|it| key(bundle, it)));
    keys.collect::<HashSet<_>>().len() as f64
}
