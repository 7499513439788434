//! Measures a unit by a piece of it, for estimates. A unit may take an hour, and a piece takes
//! milliseconds.
//!
//! A piece is some consecutive runs on one block. On large boards it also fixes the column of the first
//! queen in each colour's program. The counts of all pieces add up to the unit's. Their times do not,
//! since each writes programs and lists that the unit shares, so each phase is scaled on its own.

use std::collections::HashSet;

use super::class::in_turn;
use super::list::BLOCK;
use super::sizes::Sizes;
use super::work::{HEAVY, LIGHT, Opening, Rows, Run, Work};
use super::{Colours, EVEN, ODD, Route};
use crate::solver::clock::{Clock, Phase};
use crate::solver::v2::Extent;
use crate::solver::{Pace, Solver, Stopped, lock, thread_cpu_time};

/// A piece has runs for about this long, so that it runs as it would within its unit.
const PIECE_SECONDS: f64 = 0.004;
/// A program of more placements than the first is split by its first queen, and one of more than the
/// second by its second queen too.
const SHORT_PROGRAM: f64 = 300e3;
const LONG_PROGRAM: f64 = 200e6;
/// A unit takes a longer list in parts too, when it has the usual memory.
const MAX_LIST_BYTES: f64 = 64e6;

/// How the units of one balance are cut into pieces.
struct Cuts {
    runs: usize,
    /// Listed cells.
    cells: usize,
    /// By colour.
    openings: [Vec<Opening>; 2],
}

impl Cuts {
    fn pieces(&self, runs: usize, cells: usize) -> u64 {
        let openings = self.openings[HEAVY].len() * self.openings[LIGHT].len();
        (runs.div_ceil(self.runs) * cells.div_ceil(self.cells) * openings) as u64
    }
}

impl Colours {
    /// How many shards each unit has. A unit with fewer pieces has several shards for each.
    pub(super) fn shards_per_unit(&self) -> u64 {
        let shards = self.tiles.extents().map(|extent| {
            let is_short = extent.row_sets as f64 * extent.row_set_seconds < 10.0 * PIECE_SECONDS;
            if is_short {
                1
            } else {
                self.cuts(&extent).pieces(extent.row_sets, extent.cells[EVEN])
            }
        });
        shards.max().unwrap_or(1)
    }

    fn cuts(&self, extent: &Extent) -> Cuts {
        let sizes = |colour: usize, parity: usize| {
            Sizes::of_empty(
                self.grid.n(),
                extent.queens[colour][parity],
                self.grid.columns[parity].len(),
            )
        };
        let cells = (BLOCK as f64 * MAX_LIST_BYTES / sizes(HEAVY, EVEN).list_bytes())
            .clamp(1.0, BLOCK as f64) as usize;
        let blocks = extent.cells[EVEN].div_ceil(cells) as f64;
        let openings = [HEAVY, LIGHT].map(|colour| {
            let placements = sizes(colour, ODD).placements();
            let firsts = if placements > SHORT_PROGRAM { self.grid.columns[ODD].len() } else { 1 };
            let seconds = if placements > LONG_PROGRAM { 4 } else { 1 };
            let with_first = |first| in_turn(seconds).map(move |second| Opening([first, second]));
            in_turn(firsts).flat_map(with_first).collect()
        });
        Cuts {
            runs: ((PIECE_SECONDS * blocks / extent.row_set_seconds) as usize).max(1),
            cells,
            openings,
        }
    }

    pub fn shards(&self) -> u64 {
        self.units() as u64 * self.shards_per_unit
    }

    /// Cheap figures that go with a shard's count and with its time.
    pub fn prospects(&self, shard: u64) -> [f64; 2] {
        let of_unit = self.tiles.prospects((shard / self.shards_per_unit) as usize);
        of_unit.map(|prospect| prospect / self.shards_per_unit as f64)
    }

    /// A shard's share of the count, and of the CPU seconds.
    pub fn measure(
        &self,
        solver: &Solver,
        shard: u64,
        pace: &dyn Pace,
    ) -> Result<[f64; 2], Stopped> {
        let shards = self.shards_per_unit;
        let (unit, shard) = ((shard / shards) as usize, shard % shards);
        if shards == 1 {
            let start = thread_cpu_time();
            let count =
                self.count(solver.kernel, self.route(solver), unit, pace, &Clock::default())?;
            return Ok([count as f64, (thread_cpu_time() - start).as_secs_f64()]);
        }
        let (work, cuts) =
            (self.tiles.work(&self.grid, unit), self.cuts(&self.tiles.extent_of(unit)));
        let (spans, blocks) = (work.runs.chunks(cuts.runs), work.cells[EVEN].chunks(cuts.cells));
        let pieces = cuts.pieces(work.runs.len(), work.cells[EVEN].len());
        if pieces == 0 {
            return Ok([0.0; 2]);
        }
        // A short unit beside long ones may have more pieces than shards. Then some stand for others.
        let number = shard * pieces / shards;
        let sharing = ((number + 1) * shards).div_ceil(pieces) - (number * shards).div_ceil(pieces);
        let scale = (pieces as f64 / shards as f64).max(1.0) / sharing as f64;

        let mut rest = number as usize;
        let mut next_of = |choices: usize| {
            let choice = rest % choices;
            rest /= choices;
            choice
        };
        let openings = cuts.openings.each_ref().map(|openings| openings[next_of(openings.len())]);
        let block = blocks.clone().nth(next_of(blocks.len())).unwrap_or_default();
        let runs = spans.clone().nth(next_of(spans.len())).unwrap_or_default();
        let piece = Work {
            cells: [block.to_vec(), work.cells[ODD].clone()],
            runs: runs.to_vec(),
            openings,
        };

        // Fresh memory is slow, and a unit would have had its own for longer.
        let mut tables = lock(&self.idle_tables).pop().unwrap_or_default();
        let (route, clocks) =
            (Route { listed: EVEN, ..self.route(solver) }, [Clock::coarse(), Clock::coarse()]);
        let count =
            self.count_work(solver.kernel, route, &piece, pace, clocks.each_ref(), &mut tables)?;
        lock(&self.idle_tables).push(tables);

        let mut unit_seconds = 0.0;
        for colour in [HEAVY, LIGHT] {
            let [in_unit, in_piece] =
                [&work.runs[..], runs].map(|runs| self.distinct(runs, colour));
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
        Ok([count as f64 * scale, unit_seconds / pieces as f64 * scale])
    }

    /// How many programs, lists and tables a colour needs for `runs`.
    fn distinct(&self, runs: &[Run], colour: usize) -> [usize; 3] {
        let distinct = |key: &dyn Fn(Rows) -> u32| {
            runs.iter()
                .flat_map(|run| run.rows_of(colour))
                .map(|&rows| key(rows))
                .collect::<HashSet<_>>()
                .len()
        };
        let shape = |rows: u32| self.grid.shape(rows).rows;
        [
            distinct(&|rows| shape(rows[ODD])),
            distinct(&|rows| shape(rows[EVEN])),
            distinct(&|rows| shape(rows[EVEN] | rows[ODD])),
        ]
    }
}
