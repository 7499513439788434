//! Cuts work into batches that fit a GPU's memory, and that end soon enough to be cancelled.
//!
//! A batch has as many segments as it can, since they share their lists and light tables, and then
//! as many listed cells as there is room for.

use super::cells::{Sides, for_gpu};
use super::segments::SegmentTables;
use crate::solver::count::colours::classes::class_rows;
use crate::solver::count::colours::schedule::Sizes;
use crate::solver::count::colours::tuning::Limits;
use crate::solver::kernel::cuda::{Batch, Colour};
use crate::solver::plan::work::{Cell, Grid, HEAVY, LIGHT, Segment, Work};
use crate::solver::runtime::random::Random;

pub struct Batches<'a> {
    grid: &'a Grid,
    work: &'a Work,
    /// The parity of the listed classes' columns.
    listed: usize,
    limits: Limits,
    sides: Sides<'a>,
    families: Vec<Vec<Cell>>,
}

impl<'a> Batches<'a> {
    pub fn new(grid: &'a Grid, work: &'a Work, listed: usize, limits: Limits) -> Self {
        let sides = Sides::new(grid, listed);
        Self { grid, work, listed, limits, sides, families: sides.families(&work.cells[listed]) }
    }

    pub fn all(&self) -> impl Iterator<Item = Batch> {
        self.groups_of_segments().flat_map(move |segments| {
            let tables = SegmentTables::new(self.grid, segments, self.listed);
            self.blocks(&tables).into_iter().map(move |block| self.batch(&tables, &block))
        })
    }

    /// A batch that is drawn in proportion to its share of the work, and that share.
    pub fn draw(&self, random: &mut Random) -> Option<(Batch, f64)> {
        let (segments, share_of_segments) =
            draw_by_length(self.groups_of_segments().collect(), random)?;
        let tables = SegmentTables::new(self.grid, segments, self.listed);
        let blocks = self.blocks(&tables);
        let (block, share_of_cells) =
            draw_by_length(blocks.iter().map(Vec::as_slice).collect(), random)?;
        Some((self.batch(&tables, block), share_of_segments * share_of_cells))
    }

    fn searched_cells(&self) -> &'a [Cell] {
        &self.work.cells[1 - self.listed]
    }

    /// Groups of about one size. There is none if there is nothing to count.
    fn groups_of_segments(&self) -> std::slice::Chunks<'a, Segment> {
        let largest_family = self.families.iter().map(Vec::len).max().unwrap_or(0);
        let entries_per_table = largest_family * self.searched_cells().len();
        if entries_per_table == 0 {
            return [].chunks(1);
        }
        // A segment has one heavy table, and brings about one light table that is new.
        let segments = &self.work.segments;
        let groups = segments.len().div_ceil((self.limits.entries / entries_per_table).max(1));
        segments.chunks(segments.len().div_ceil(groups.max(1)).max(1))
    }

    /// Blocks of whole families of listed cells.
    fn blocks(&self, tables: &SegmentTables) -> Vec<Vec<Cell>> {
        let most_cells_for = |colour: usize| {
            let entries = tables.tables[colour].len() * self.searched_cells().len();
            let placements = tables.listed_classes[colour].len() * self.list_length(colour);
            (self.limits.entries / entries).min(self.limits.placements / placements)
        };
        let most_cells = most_cells_for(HEAVY).min(most_cells_for(LIGHT));
        let mut blocks = Vec::<Vec<Cell>>::new();
        for family in &self.families {
            match blocks.last_mut() {
                Some(block) if block.len() + family.len() <= most_cells => block.extend(family),
                _ => blocks.push(family.clone()),
            }
        }
        blocks
    }

    /// Roughly, and at least 1. The first segment stands for all.
    fn list_length(&self, colour: usize) -> usize {
        let rows = self.work.segments[0].rows_of(colour)[0][self.listed];
        let columns = self.grid.columns[self.listed].len();
        let sizes = Sizes::of(self.grid.n(), &class_rows(self.grid, rows, self.listed), columns);
        (sizes.per_cell() as usize).max(1)
    }

    fn batch(&self, tables: &SegmentTables, block: &[Cell]) -> Batch {
        let colour = |colour: usize| Colour {
            listed_classes: tables.listed_classes[colour].clone(),
            tables: tables.tables[colour].clone(),
            sources: self.sides.sources(colour, block),
            searched_columns: self.sides.searched_columns(colour, self.searched_cells()),
            last_column: self.sides.last_searched_column(),
            list_length: self.list_length(colour),
        };
        Batch {
            colours: [HEAVY, LIGHT].map(colour),
            listed_cells: for_gpu(block),
            searched_cells: for_gpu(self.searched_cells()),
            terms: tables.terms.clone(),
            most_count: self.limits.count,
        }
    }
}

/// One of `groups`, with a chance in proportion to its length, and that chance.
fn draw_by_length<'a, T>(groups: Vec<&'a [T]>, random: &mut Random) -> Option<(&'a [T], f64)> {
    let total: usize = groups.iter().map(|group| group.len()).sum();
    let mut item = random.below(total.max(1));
    for group in groups {
        match item.checked_sub(group.len()) {
            Some(rest) => item = rest,
            None => return Some((group, group.len() as f64 / total as f64)),
        }
    }
    None
}
