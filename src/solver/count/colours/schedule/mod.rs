//! Cuts a unit's work into pieces, and orders them so that they share what fits in memory.
//!
//! A *stage* is some bundles whose programs fit in memory together. A *piece* is one bundle of a stage on
//! one block of listed cells. If even one bundle's programs are too long, it has several stages, each with
//! some of the columns for the programs' first queens.
//!
//! Checkpoints name positions in this sequence. So it is the same on every kernel and machine, and a change to it
//! costs the units that are in progress when users upgrade.

pub mod blocks;
pub mod budget;
pub mod bundles;
pub mod sizes;

use std::collections::{HashMap, HashSet};

use sha2::{Digest, Sha256};

use self::blocks::{Block, blocks};
use self::budget::Budget;
use self::bundles::{Bundle, Bundling, Member};
use self::sizes::Sizes;
use super::classes::class::{Opening, class};
use super::classes::list::BLOCK;
use super::tuning::Tuning;
use crate::solver::count::position::Position;
use crate::solver::plan::work::{Grid, HEAVY, LIGHT, Rows, Work};

/// The sizes of programs are rough, so a stage plans to use this much of their memory.
const HEADROOM: f64 = 0.8;
/// With fewer joins, writing the programs is much of the time.
const MANY_JOINS: usize = 400;

pub struct Schedule<'a> {
    pub grid: &'a Grid,
    pub work: &'a Work,
    pub tuning: Tuning,
    pub blocks: Vec<Block>,
    /// Those of the heavy colour. Their members are numbered as the runs.
    pub bundles: Vec<Bundle>,
    /// By colour and parity. Those of the first run stand for all.
    sizes: [[Sizes; 2]; 2],
}

pub struct Stage<'a> {
    pub bundles: &'a [Bundle],
    /// By colour.
    pub openings: [Opening; 2],
    /// The number of the light table for each of the runs' light row sets.
    pub tables: HashMap<Rows, usize>,
    /// By table, the last of `bundles` that wants it.
    pub last_uses: Vec<usize>,
    /// Their members are numbered as the tables.
    pub light_bundles: Vec<Bundle>,
    /// In proportion to the time that those take.
    pub light_cost: f64,
}

impl Stage<'_> {
    /// The bundle of light table `number`, and its member there.
    pub fn light(&self, number: usize) -> (&Bundle, Member) {
        let mut members = self
            .light_bundles
            .iter()
            .flat_map(|bundle| bundle.members.iter().map(move |&it| (bundle, it)));
        members.find(|(_, member)| member.number == number).expect("each table has a bundle")
    }
}

impl<'a> Schedule<'a> {
    /// None if there is nothing to count.
    pub fn new(grid: &'a Grid, work: &'a Work, tuning: Tuning) -> Option<Self> {
        let first = work.segments.first()?;
        let sizes = [HEAVY, LIGHT].map(|colour| {
            let class = |parity: usize| class(grid, first.rows_of(colour)[0][parity], parity);
            [0, 1].map(|parity| Sizes::of(grid.n(), &class(parity), grid.columns[parity].len()))
        });
        let blocks = blocks(tuning.sliding(grid), tuning.listed, &work.cells[tuning.listed], BLOCK);
        let mut schedule = Self { grid, work, tuning, blocks, bundles: Vec::new(), sizes };
        let row_sets = Vec::from_iter(work.segments.iter().map(|run| run.heavy));
        schedule.bundles = schedule.bundle(HEAVY, &row_sets).0;
        Some(schedule)
    }

    pub fn stages(&self) -> Vec<Stage<'_>> {
        let listed = self.tuning.listed;
        let memory = self.tuning.stage_memory();
        let mut stages = Vec::new();
        let bytes = self.sizes[HEAVY][1 - listed].program_bytes(self.programmed_cells());
        let most_programs = HEADROOM * Budget::new(memory).programs[HEAVY] as f64 / bytes;
        let mut rest = &self.bundles[..];
        while let Some(first) = rest.first() {
            let mut programs = HashSet::new();
            let fits = |bundle: &&Bundle| {
                programs.extend(bundle.members.iter().map(|member| member.program));
                programs.len() as f64 <= most_programs
            };
            let bundles;
            (bundles, rest) = rest.split_at(rest.iter().take_while(fits).count().max(1));
            let parts = (first.members.len() as f64 / most_programs).ceil() as usize;
            let openings = Opening::split(parts, first.members[0].program.prefix.count_ones());
            stages.extend(openings.map(|heavy| self.stage(bundles, [heavy, Opening::ANY])));
        }
        stages
    }

    /// The start of the sequence of pieces that `stages` make.
    pub fn start(&self, stages: &[Stage]) -> Position {
        let mut digest = Sha256::new();
        let mut add =
            |numbers: &[u32]| numbers.iter().for_each(|it| digest.update(it.to_le_bytes()));
        add(&[self.tuning.listed as u32]);
        for Block { cells, .. } in &self.blocks {
            add(&[cells.len() as u32]);
            cells.iter().for_each(|cell| add(&[cell.heavy.into()]));
        }
        for Stage { bundles, openings: [Opening(opening), _], .. } in stages {
            add(&[bundles.len() as u32, opening[0].into(), opening[1].into()]);
            for Bundle { list, members } in *bundles {
                add(&[*list, members.len() as u32]);
                for it in members {
                    add(&[it.number as u32, it.program.all, it.program.prefix, it.shift]);
                }
            }
        }
        let bundles: usize = stages.iter().map(|stage| stage.bundles.len()).sum();
        Position {
            pieces: (bundles * self.blocks.len()) as u64,
            stage_memory: self.tuning.stage_memory() as u64,
            order: u64::from_le_bytes(*digest.finalize().first_chunk().expect("it has 32 bytes")),
            ..Position::default()
        }
    }

    pub fn stage<'b>(&self, bundles: &'b [Bundle], openings: [Opening; 2]) -> Stage<'b> {
        let mut row_sets = Vec::new();
        let mut by_shape = HashMap::new();
        let mut tables = HashMap::new();
        let mut last_uses = Vec::new();
        for (at, bundle) in bundles.iter().enumerate() {
            for &rows in bundle.members.iter().flat_map(|it| &self.work.segments[it.number].lights)
            {
                let offset = self.grid.shape(rows[0] | rows[1]).offset;
                let table = *by_shape.entry(rows.map(|rows| rows >> offset)).or_insert_with(|| {
                    row_sets.push(rows);
                    row_sets.len() - 1
                });
                tables.insert(rows, table);
                last_uses.resize(row_sets.len(), 0);
                last_uses[table] = at;
            }
        }
        let (light_bundles, light_cost) = self.bundle(LIGHT, &row_sets);
        Stage { bundles, openings, tables, last_uses, light_bundles, light_cost }
    }

    /// Bundles `row_sets` with the depth of sieve that costs least, and gives that cost.
    fn bundle(&self, colour: usize, row_sets: &[Rows]) -> (Vec<Bundle>, f64) {
        let Tuning { listed, ending_rows, .. } = self.tuning;
        let [list, program] = [listed, 1 - listed].map(|parity| &self.sizes[colour][parity]);
        let costs = match ending_rows {
            Some(rows) => vec![(program.rows().saturating_sub(rows), [1.0; 2])],
            None => program.costs(self.grid.n(), self.programmed_cells(), list, colour == HEAVY),
        };
        let is_free = row_sets.len() * self.blocks.len() >= MANY_JOINS;
        let may_flip =
            is_free && self.grid.slides() && !(colour == HEAVY && self.tuning.keeps_places);
        let options = costs.into_iter().map(|(depth, [shared, own])| {
            let bundling = Bundling { listed, depth, sieve_cost: shared / own, is_free, may_flip };
            let bundles = bundling.bundle(self.grid, row_sets);
            let cost = shared * bundles.len() as f64 + own * row_sets.len() as f64;
            (bundles, cost)
        });
        options.min_by(|a, b| a.1.total_cmp(&b.1)).expect("some depth is possible")
    }

    /// About how many a colour counts.
    fn programmed_cells(&self) -> usize {
        let cells = self.work.cells[1 - self.tuning.listed].len();
        if self.tuning.sliding(self.grid).is_some() { cells * 4 / 5 } else { cells }
    }
}
