//! Cuts a unit's work into pieces, and orders them so that they share what fits in memory.
//!
//! The segments are grouped into `bundles`, and the listed cells into `blocks`. A `stage` is some
//! bundles whose programs fit in memory together, as judged by the `budget` and by rough `sizes`. A
//! *piece* is one bundle of a stage on one block. If even one bundle's programs are too long, it
//! has several stages, each with some of the columns for the programs' first queens.
//!
//! Checkpoints name positions in the sequence of pieces. So it is the same on every kernel and
//! machine, and a change to it costs the units that are in progress when users upgrade.

mod blocks;
mod budget;
mod bundles;
mod sizes;
mod stage;

use std::collections::{HashMap, HashSet};

use sha2::{Digest, Sha256};

pub use blocks::{Block, deal_into_blocks};
pub use budget::Budget;
pub use bundles::{Bundle, MAX_MEMBERS, Member, ProgramRows};
pub use sizes::Sizes;
pub use stage::{Piece, Stage};

use self::bundles::Bundling;
use self::sizes::DepthCost;
use super::classes::{BLOCK, Opening, class_rows};
use super::tuning::Tuning;
use crate::solver::count::position::Position;
use crate::solver::plan::work::{EVEN, Grid, HEAVY, LIGHT, ODD, Rows, Work};

/// The sizes of programs are rough, so a stage plans to use only this share of their memory.
const HEADROOM: f64 = 0.8;
/// With fewer pairings than this, writing the programs is much of the time.
const MANY_PAIRINGS: usize = 400;

/// A unit's work, with its segments in bundles and its listed cells in blocks.
pub struct Schedule<'a> {
    pub grid: &'a Grid,
    pub work: &'a Work,
    pub tuning: Tuning,
    pub blocks: Vec<Block>,
    /// The heavy colour's bundles. A member's number is that of its segment.
    pub bundles: Vec<Bundle>,
    /// The sizes of the classes, by colour and parity. Those of the first segment stand for all.
    sizes: [[Sizes; 2]; 2],
}

/// One way to bundle the row sets of a colour.
struct Bundled {
    bundles: Vec<Bundle>,
    /// A figure in proportion to the time that the bundles take.
    cost: f64,
}

impl<'a> Schedule<'a> {
    /// The schedule of `work`, or None if it has no segment.
    pub fn new(grid: &'a Grid, work: &'a Work, tuning: Tuning) -> Option<Self> {
        let first = work.segments.first()?;
        let sizes_of = |colour: usize, parity: usize| {
            let class = class_rows(grid, first.rows_of(colour)[0][parity], parity);
            Sizes::of(grid.n(), &class, grid.columns[parity].len())
        };
        let sizes = [HEAVY, LIGHT].map(|colour| [sizes_of(colour, EVEN), sizes_of(colour, ODD)]);
        let listed = tuning.listed;
        let blocks = deal_into_blocks(tuning.sliding(grid), listed, &work.cells[listed], BLOCK);
        let mut schedule = Self { grid, work, tuning, blocks, bundles: Vec::new(), sizes };
        let row_sets = Vec::from_iter(work.segments.iter().map(|segment| segment.heavy));
        schedule.bundles = schedule.bundle(HEAVY, &row_sets).bundles;
        Some(schedule)
    }

    /// Cuts the bundles into stages, in order.
    pub fn stages(&self) -> Vec<Stage<'_>> {
        let budget = Budget::new(self.tuning.stage_memory());
        let sizes = &self.sizes[HEAVY][self.tuning.programmed()];
        let program_bytes = sizes.program_bytes(self.programmed_cells());
        let most_programs = HEADROOM * budget.programs[HEAVY] as f64 / program_bytes;

        let mut stages = Vec::new();
        let mut rest = &self.bundles[..];
        while let Some(first) = rest.first() {
            let (bundles, later) = rest.split_at(bundles_that_fit(rest, most_programs).max(1));
            let parts = (first.members.len() as f64 / most_programs).ceil() as usize;
            let depth = first.members[0].program.prefix.count_ones();
            for opening in Opening::split(parts, depth) {
                stages.push(self.stage(bundles, [opening, Opening::ANY]));
            }
            rest = later;
        }
        stages
    }

    /// The sequence of pieces that `stages` make: stage by stage, then block by block, and then
    /// bundle by bundle. So programs last for a stage, and lists and light tables for a block.
    pub fn pieces<'s>(&self, stages: &'s [Stage<'s>]) -> impl Iterator<Item = Piece<'s>> + use<'s> {
        let blocks = self.blocks.len();
        stages.iter().enumerate().flat_map(move |(number, stage)| {
            (0..blocks).flat_map(move |block| stage.pieces_on(number, block))
        })
    }

    /// The position before the first of the pieces that `stages` make.
    pub fn start(&self, stages: &[Stage]) -> Position {
        let bundles: usize = stages.iter().map(|stage| stage.bundles.len()).sum();
        Position {
            pieces: (bundles * self.blocks.len()) as u64,
            stage_memory: self.tuning.stage_memory() as u64,
            order: self.digest(stages),
            ..Position::default()
        }
    }

    /// A digest of what each piece counts. Checkpoints store it, so its input must not change.
    fn digest(&self, stages: &[Stage]) -> u64 {
        let mut digest = Sha256::new();
        let mut add = |numbers: &[u32]| {
            for number in numbers {
                digest.update(number.to_le_bytes());
            }
        };
        add(&[self.tuning.listed as u32]);
        for block in &self.blocks {
            add(&[block.cells.len() as u32]);
            for cell in &block.cells {
                add(&[cell.heavy.into()]);
            }
        }
        for stage in stages {
            let Opening([first, second]) = stage.openings[HEAVY];
            add(&[stage.bundles.len() as u32, first.into(), second.into()]);
            for bundle in stage.bundles {
                add(&[bundle.list, bundle.members.len() as u32]);
                for &Member { number, program, shift } in &bundle.members {
                    add(&[number as u32, program.all, program.prefix, shift]);
                }
            }
        }
        u64::from_le_bytes(*digest.finalize().first_chunk().expect("it has 32 bytes"))
    }

    /// The stage of these heavy `bundles`. It numbers and bundles the light tables that they need.
    pub fn stage<'b>(&self, bundles: &'b [Bundle], openings: [Opening; 2]) -> Stage<'b> {
        // The first row set of each table. Row sets that differ only by a slide share a table.
        let mut row_sets = Vec::new();
        let mut table_of_shape = HashMap::new();
        let mut tables = HashMap::new();
        let mut last_uses = Vec::new();
        for (bundle_number, bundle) in bundles.iter().enumerate() {
            for member in &bundle.members {
                for &rows in &self.work.segments[member.number].lights {
                    let offset = self.grid.shape(rows[EVEN] | rows[ODD]).offset;
                    let shape = rows.map(|rows| rows >> offset);
                    let table = *table_of_shape.entry(shape).or_insert(row_sets.len());
                    if table == row_sets.len() {
                        row_sets.push(rows);
                        last_uses.push(0);
                    }
                    tables.insert(rows, table);
                    last_uses[table] = bundle_number;
                }
            }
        }
        let Bundled { bundles: light_bundles, cost: light_cost } = self.bundle(LIGHT, &row_sets);
        Stage { bundles, openings, tables, last_uses, light_bundles, light_cost }
    }

    /// Bundles the `row_sets` of a colour, with the depth of sieve that costs least.
    fn bundle(&self, colour: usize, row_sets: &[Rows]) -> Bundled {
        let Tuning { listed, keeps_places, .. } = self.tuning;
        let has_free_prefixes = row_sets.len() * self.blocks.len() >= MANY_PAIRINGS;
        let must_keep_places = colour == HEAVY && keeps_places;
        let may_flip = has_free_prefixes && self.grid.slides() && !must_keep_places;
        let options = self.depths(colour).into_iter().map(|DepthCost { depth, shared, own }| {
            let sieve_cost = shared / own;
            let bundling = Bundling { listed, depth, sieve_cost, has_free_prefixes, may_flip };
            let bundles = bundling.bundle(self.grid, row_sets);
            let cost = shared * bundles.len() as f64 + own * row_sets.len() as f64;
            Bundled { bundles, cost }
        });
        options.min_by(|a, b| a.cost.total_cmp(&b.cost)).expect("some depth is possible")
    }

    /// The depths that the sieve of a colour may have, each with its cost.
    fn depths(&self, colour: usize) -> Vec<DepthCost> {
        let list = &self.sizes[colour][self.tuning.listed];
        let program = &self.sizes[colour][self.tuning.programmed()];
        match self.tuning.ending_rows {
            Some(rows) => {
                vec![DepthCost {
                    depth: program.rows().saturating_sub(rows),
                    shared: 1.0,
                    own: 1.0,
                }]
            }
            None => program.costs(self.grid.n(), self.programmed_cells(), list, colour == HEAVY),
        }
    }

    /// About how many programmed cells a colour is counted on.
    fn programmed_cells(&self) -> usize {
        let cells = self.work.cells[self.tuning.programmed()].len();
        if self.tuning.sliding(self.grid).is_some() { cells * 4 / 5 } else { cells }
    }
}

/// How many of the first `bundles` have at most `most_programs` distinct programs among them.
fn bundles_that_fit(bundles: &[Bundle], most_programs: f64) -> usize {
    let mut programs = HashSet::new();
    for (earlier, bundle) in bundles.iter().enumerate() {
        programs.extend(bundle.members.iter().map(|member| member.program));
        let fits = programs.len() as f64 <= most_programs;
        if !fits {
            return earlier;
        }
    }
    bundles.len()
}
