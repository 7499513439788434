//! Measures a unit by a fragment of it, for estimates. A unit may take an hour, and a fragment
//! takes milliseconds.
//!
//! A *fragment* is some consecutive bundles on one block. On large boards it also fixes the column
//! of the first queen in each colour's program. The counts of all fragments add up to the unit's.
//! Their times do not, since each writes programs and lists that the unit shares, so each phase is
//! scaled on its own.
//!
//! An estimate wants the same number of shards in every unit. So a shard is a share of a fragment,
//! and several shards may fall on the same one.

use std::collections::HashSet;

use super::classes::{BLOCK, Opening};
use super::counter::{count, counter_on};
use super::schedule::{Piece, Schedule, Sizes, Stage, deal_into_blocks};
use super::tuning::Tuning;
use crate::solver::kernel::Kernel;
use crate::solver::plan::work::{EVEN, Extent, Grid, HEAVY, LIGHT, ODD, Tiling};
use crate::solver::runtime::clock::{Clock, Phase};
use crate::solver::runtime::cpu_time::thread_cpu_time;
use crate::solver::runtime::pace::{Pace, Stopped, Ticker};
use crate::solver::setup::Solver;

/// A fragment has bundles for about this long, so that it runs as it would within its unit.
const FRAGMENT_SECONDS: f64 = 0.004;
/// A program with more placements than this is split by its first queen.
const SHORT_PROGRAM: f64 = 300e3;
/// A program with more placements than this is split by its second queen too.
const LONG_PROGRAM: f64 = 100e6;
/// A fragment has fewer cells than a block if its list would be longer than this. With the usual
/// memory, a unit does not take such a list whole either.
const MAX_LIST_BYTES: f64 = 64e6;

/// How many shards each unit has: as many as the unit with the most fragments may have.
pub fn shards_per_unit(tiling: &dyn Tiling) -> u64 {
    let shards = tiling.extents().into_iter().map(|extent| {
        let unit_seconds = extent.row_sets as f64 * extent.row_set_seconds;
        if unit_seconds < 10.0 * FRAGMENT_SECONDS {
            return 1;
        }
        let cuts = Cuts::new(tiling.grid(), &extent);
        cuts.fragments(extent.row_sets, extent.cells[EVEN].div_ceil(cuts.cells))
    });
    shards.max().unwrap_or(1)
}

/// A shard's share of the count, and its share of the CPU seconds. Each unit has so many `shards`.
pub fn measure(
    solver: &Solver,
    tiling: &dyn Tiling,
    shard: u64,
    shards: u64,
    pace: &dyn Pace,
) -> Result<[f64; 2], Stopped> {
    let grid = tiling.grid();
    let tuning = Tuning::of(solver, grid);
    let unit = (shard / shards) as usize;
    if shards == 1 {
        let start = thread_cpu_time();
        let clock = Clock::default();
        let counts = count(solver.kernel, tuning, grid, &tiling.work(unit), pace, &clock)?;
        let seconds = (thread_cpu_time() - start).as_secs_f64();
        return Ok([counts.iter().sum::<u128>() as f64, seconds]);
    }

    let work = tiling.work(unit);
    let cuts = Cuts::new(grid, &tiling.extent_of(unit));
    let Some(mut schedule) = Schedule::new(grid, &work, Tuning { listed: EVEN, ..tuning }) else {
        return Ok([0.0; 2]);
    };
    schedule.blocks = deal_into_blocks(tuning.sliding(grid), EVEN, &work.cells[EVEN], cuts.cells);
    let fragments = cuts.fragments(schedule.bundles.len(), schedule.blocks.len());
    if fragments == 0 {
        return Ok([0.0; 2]);
    }

    // The shards that fall on one fragment share it. A short unit beside long ones may instead have
    // more fragments than shards, and then each fragment that is measured stands for several.
    let number = shard % shards * fragments / shards;
    let first_shard_of = |number: u64| (number * shards).div_ceil(fragments);
    let sharing = first_shard_of(number + 1) - first_shard_of(number);
    let scale = (fragments as f64 / shards as f64).max(1.0) / sharing as f64;

    let fragment = cuts.fragment(&schedule, number as usize);
    let measured = fragment.measure(solver.kernel, &schedule, pace)?;
    let unit_seconds = unit_seconds(&schedule, &cuts, &fragment, &measured);
    Ok([measured.solutions as f64 * scale, unit_seconds / fragments as f64 * scale])
}

/// How the units of one balance are cut into fragments.
struct Cuts {
    /// The most bundles in a fragment.
    bundles: usize,
    /// The most listed cells in a fragment.
    cells: usize,
    /// The openings that split each colour's programs.
    openings: [Vec<Opening>; 2],
}

impl Cuts {
    fn new(grid: &Grid, extent: &Extent) -> Self {
        let sizes = |colour: usize, parity: usize| {
            Sizes::of_empty(grid.n(), extent.queens[colour][parity], grid.columns[parity].len())
        };
        let cells_that_fit = BLOCK as f64 * MAX_LIST_BYTES / sizes(HEAVY, EVEN).list_bytes();
        let cells = cells_that_fit.clamp(1.0, BLOCK as f64) as usize;
        let blocks = extent.cells[EVEN].div_ceil(cells) as f64;
        let row_sets = (FRAGMENT_SECONDS * blocks / extent.row_set_seconds) as usize;
        let openings = [HEAVY, LIGHT].map(|colour| {
            let placements = sizes(colour, ODD).placements();
            let firsts = if placements > SHORT_PROGRAM { grid.columns[ODD].len() } else { 1 };
            let seconds = if placements > LONG_PROGRAM { 4 } else { 1 };
            Opening::dealt(firsts, seconds).collect()
        });
        Self { bundles: (row_sets / 2).max(1), cells, openings }
    }

    /// The number of fragments in a unit with so many `bundles` and `blocks`.
    fn fragments(&self, bundles: usize, blocks: usize) -> u64 {
        let openings = self.openings[HEAVY].len() * self.openings[LIGHT].len();
        (bundles.div_ceil(self.bundles) * blocks * openings) as u64
    }

    /// The fragment with this `number`, whose digits choose its openings, block and bundles.
    fn fragment<'a>(&self, schedule: &'a Schedule, number: usize) -> Fragment<'a> {
        let mut rest = number;
        let mut next_digit = |choices: usize| {
            let choice = rest % choices;
            rest /= choices;
            choice
        };
        let heavy = self.openings[HEAVY][next_digit(self.openings[HEAVY].len())];
        let light = self.openings[LIGHT][next_digit(self.openings[LIGHT].len())];
        let block = next_digit(schedule.blocks.len());
        let mut groups = schedule.bundles.chunks(self.bundles);
        let group = next_digit(groups.len());
        let bundles = groups.nth(group).unwrap_or_default();
        Fragment { stage: schedule.stage(bundles, [heavy, light]), block }
    }
}

/// A small stage of its own, on one block.
struct Fragment<'a> {
    stage: Stage<'a>,
    block: usize,
}

/// What counting a fragment has shown.
struct Measured {
    solutions: u128,
    /// The time that each colour took.
    seconds: [PhaseSeconds; 2],
}

impl Fragment<'_> {
    fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        self.stage.pieces_on(0, self.block)
    }

    fn measure(
        &self,
        kernel: Kernel,
        schedule: &Schedule,
        pace: &dyn Pace,
    ) -> Result<Measured, Stopped> {
        let clocks = [Clock::coarse(), Clock::coarse()];
        let ticker = Ticker::new(pace);
        let mut counter = counter_on(kernel, schedule, &ticker, clocks.each_ref());
        let mut solutions = 0;
        for piece in self.pieces() {
            solutions += counter.count(&piece)?;
        }
        let mut seconds = clocks.each_ref().map(PhaseSeconds::on);

        // The first pass paid for fresh memory, which a unit does only once. So the heavy colour's
        // pairing is timed by a second pass.
        for piece in self.pieces() {
            counter.count(&piece)?;
        }
        let both_passes = PhaseSeconds::on(&clocks[HEAVY]).pairing;
        seconds[HEAVY].pairing = both_passes - seconds[HEAVY].pairing;
        Ok(Measured { solutions, seconds })
    }
}

/// The CPU time of one colour in each phase.
struct PhaseSeconds {
    writing: f64,
    listing: f64,
    weighing: f64,
    pairing: f64,
}

impl PhaseSeconds {
    fn on(clock: &Clock) -> Self {
        Self {
            writing: clock.spent(Phase::Programs).as_secs_f64(),
            listing: clock.spent(Phase::Lists).as_secs_f64(),
            weighing: clock.spent(Phase::Weights).as_secs_f64(),
            pairing: clock.spent(Phase::Sieve).as_secs_f64(),
        }
    }
}

/// How much one colour has to make in some stages.
#[derive(Default)]
struct Load {
    programs: f64,
    lists: f64,
    tables: f64,
    /// In proportion to the time of the light colour's pairings.
    light_cost: f64,
}

impl Load {
    /// The load of one stage, as if its programs were whole.
    fn of(stage: &Stage, colour: usize) -> Self {
        let bundles = if colour == HEAVY { stage.bundles } else { &stage.light_bundles };
        let mut programs = HashSet::new();
        let mut lists = HashSet::new();
        let mut tables = 0;
        for bundle in bundles {
            programs.extend(bundle.members.iter().map(|member| member.program));
            lists.insert(bundle.list);
            tables += bundle.members.len();
        }
        Self {
            programs: programs.len() as f64,
            lists: lists.len() as f64,
            tables: tables as f64,
            light_cost: stage.light_cost,
        }
    }

    /// The load of a whole unit. A program counts for the share that its stage's opening leaves.
    fn of_unit(stages: &[Stage], colour: usize) -> Self {
        let mut sum = Self::default();
        for stage in stages {
            let load = Self::of(stage, colour);
            sum.programs += stage.openings[colour].share() * load.programs;
            sum.lists += load.lists;
            sum.tables += load.tables;
            sum.light_cost += load.light_cost;
        }
        sum
    }
}

/// The seconds of a whole unit, judged by one of its fragments. The time of each phase is scaled by
/// how much more of that work the unit has.
fn unit_seconds(schedule: &Schedule, cuts: &Cuts, fragment: &Fragment, measured: &Measured) -> f64 {
    let stages = schedule.stages();
    let blocks = schedule.blocks.len() as f64;
    let mut seconds = 0.0;
    for colour in [HEAVY, LIGHT] {
        let in_unit = Load::of_unit(&stages, colour);
        let in_fragment = Load::of(&fragment.stage, colour);
        let programs = in_unit.programs / in_fragment.programs;
        let lists = in_unit.lists / in_fragment.lists;
        let tables = in_unit.tables / in_fragment.tables;
        let pairings = match colour {
            HEAVY => schedule.bundles.len().div_ceil(cuts.bundles) as f64,
            _ => in_unit.light_cost / in_fragment.light_cost,
        };
        let openings = cuts.openings[colour].len() as f64;

        // Programs serve every block. All else is done again for each.
        let PhaseSeconds { writing, listing, weighing, pairing } = measured.seconds[colour];
        let per_block = listing * lists + weighing * tables + pairing * pairings * openings;
        seconds += writing * programs * openings + blocks * per_block;
    }
    seconds
}
