//! A batch as the words that are copied to a GPU, where `device/batch.cuh` reads them.

use std::ops::Range;

use super::batch::{Batch, Cell, Class, Columns, Row, Source, Table, Term};

const MAX_ROWS: usize = 16;

/// The words, and where each part of the batch lies among them.
pub struct Input {
    pub words: Vec<u32>,
    pub colours: [ColourInput; 2],
    pub listed_cells: Range<usize>,
    pub searched_cells: Range<usize>,
    pub terms: Range<usize>,
}

pub struct ColourInput {
    pub listed_classes: Range<usize>,
    pub tables: Range<usize>,
    pub sources: Range<usize>,
    pub searched_columns: Range<usize>,
}

impl Input {
    pub fn of(batch: &Batch) -> Self {
        let mut words = Vec::new();
        let colours = batch.colours.each_ref().map(|colour| ColourInput {
            listed_classes: append(&colour.listed_classes, &mut words),
            tables: append(&colour.tables, &mut words),
            sources: append(&colour.sources, &mut words),
            searched_columns: append(&colour.searched_columns, &mut words),
        });
        Self {
            colours,
            listed_cells: append(&batch.listed_cells, &mut words),
            searched_cells: append(&batch.searched_cells, &mut words),
            terms: append(&batch.terms, &mut words),
            words,
        }
    }
}

fn append(items: &[impl Words], words: &mut Vec<u32>) -> Range<usize> {
    let start = words.len();
    for item in items {
        item.write(words);
    }
    start..words.len()
}

/// A part of a batch that the GPU reads.
trait Words {
    fn write(&self, words: &mut Vec<u32>);
}

impl Words for Row {
    /// A square's two diagonals are numbered by half of the sum and half of the difference of its
    /// column and row. A colour has at most 32 of each kind, so those numbers can wrap around.
    fn write(&self, words: &mut Vec<u32>) {
        let shift = |twice: i32| twice.div_euclid(2).rem_euclid(32) as u32;
        let sums = shift(self.parity + self.row);
        let differences = shift(self.parity - self.row);
        words.push(sums | differences << 8 | u32::from(self.open) << 16);
    }
}

impl Words for Class {
    fn write(&self, words: &mut Vec<u32>) {
        let Self(rows) = self;
        words.push(rows.len() as u32);
        for row in rows.iter().rev() {
            row.write(words);
        }
        words.extend(&[0; MAX_ROWS][rows.len()..]);
    }
}

impl Words for Table {
    fn write(&self, words: &mut Vec<u32>) {
        words.push(self.listed_class);
        self.searched.write(words);
    }
}

impl Words for Source {
    fn write(&self, words: &mut Vec<u32>) {
        words.extend([self.columns.into(), self.place, self.image_place.unwrap_or(u32::MAX)]);
    }
}

impl Words for [Columns; 2] {
    fn write(&self, words: &mut Vec<u32>) {
        words.push(u32::from(self[0]) | u32::from(self[1]) << 16);
    }
}

impl Words for Cell {
    fn write(&self, words: &mut Vec<u32>) {
        words.extend([u32::from(self.mirrored), self.rank.into()]);
    }
}

impl Words for Term {
    fn write(&self, words: &mut Vec<u32>) {
        words.extend([self.tables[0], self.tables[1], self.rank.into()]);
    }
}
