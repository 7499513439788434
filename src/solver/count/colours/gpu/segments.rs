//! Some segments of a unit as a GPU takes them: the distinct tables of each colour, and the terms.

use std::collections::HashMap;
use std::sync::Arc;

use crate::board::{Square, lines};
use crate::solver::kernel::cuda::{Class, Row, Table, Term};
use crate::solver::plan::work::{Grid, HEAVY, LIGHT, Rows, Segment};

/// The batches of all blocks of cells share these.
pub struct SegmentTables {
    /// By colour.
    pub listed_classes: [Arc<[Class]>; 2],
    pub tables: [Arc<[Table]>; 2],
    pub terms: Arc<[Term]>,
}

impl SegmentTables {
    /// `listed` is the parity of the listed classes' columns.
    pub fn new(grid: &Grid, segments: &[Segment], listed: usize) -> Self {
        let mut colours = [HEAVY, LIGHT].map(|_| Distinct::new(grid, listed));
        let mut terms = Vec::new();
        for segment in segments {
            let heavy = colours[HEAVY].table_of(segment.heavy);
            for &rows in &segment.lights {
                let tables = [heavy, colours[LIGHT].table_of(rows)];
                terms.push(Term { tables, rank: segment.rank, weight: segment.weight });
            }
        }
        let [heavy, light] = colours;
        Self {
            listed_classes: [heavy.listed_classes.into(), light.listed_classes.into()],
            tables: [heavy.tables.into(), light.tables.into()],
            terms: terms.into(),
        }
    }
}

/// One colour's tables and listed classes, each made once.
struct Distinct<'a> {
    grid: &'a Grid,
    listed: usize,
    tables: Vec<Table>,
    table_numbers: HashMap<Rows, u32>,
    listed_classes: Vec<Class>,
    listed_numbers: HashMap<u32, u32>,
}

impl<'a> Distinct<'a> {
    fn new(grid: &'a Grid, listed: usize) -> Self {
        Self {
            grid,
            listed,
            tables: Vec::new(),
            table_numbers: HashMap::new(),
            listed_classes: Vec::new(),
            listed_numbers: HashMap::new(),
        }
    }

    fn table_of(&mut self, rows: Rows) -> u32 {
        let rows = self.standard_form(rows);
        if let Some(&number) = self.table_numbers.get(&rows) {
            return number;
        }
        // Counting from the listed class's first row lets tables share a list wherever it lies.
        let first_row = self.grid.shape(rows[self.listed]).offset;
        let table = Table {
            listed_class: self.listed_class_of(rows[self.listed]),
            searched: self.class(
                rows[1 - self.listed],
                1 - self.listed,
                rows[0] | rows[1],
                first_row,
            ),
        };
        let number = self.tables.len() as u32;
        self.tables.push(table);
        self.table_numbers.insert(rows, number);
        number
    }

    fn listed_class_of(&mut self, rows: u32) -> u32 {
        let shape = self.grid.shape(rows).rows;
        if let Some(&number) = self.listed_numbers.get(&shape) {
            return number;
        }
        let number = self.listed_classes.len() as u32;
        self.listed_classes.push(self.class(shape, self.listed, shape, 0));
        self.listed_numbers.insert(shape, number);
        number
    }

    /// On an empty board a colour keeps its counts when it slides up, and when it is flipped.
    fn standard_form(&self, rows: Rows) -> Rows {
        if !self.grid.slides() {
            return rows;
        }
        let at_top = |rows: Rows| rows.map(|it| it >> self.grid.shape(rows[0] | rows[1]).offset);
        let forms = [rows, rows.map(|it| self.grid.reversed(it))].map(at_top);
        let order = |rows: &Rows| (self.grid.shape(rows[self.listed]).rows, *rows);
        std::cmp::min_by_key(forms[0], forms[1], order)
    }

    /// The class on `rows` and the columns of `parity`. The rows nearest to those of the `colour`
    /// are attacked most, so they come first, and the search branches late.
    fn class(&self, rows: u32, parity: usize, colour: u32, first_row: u32) -> Class {
        let mut rows = Vec::from_iter(lines(rows.into()));
        rows.sort_by_cached_key(|&row| {
            lines(colour.into()).map(|it| it.abs_diff(row)).sum::<usize>()
        });
        let row_of = |row: usize| {
            let columns = self.grid.columns[parity].positions.iter();
            let open = columns.filter(|&&it| self.grid.matrix.is_open(Square::new(row as u32, it)));
            Row {
                row: row as i32 - first_row as i32,
                parity: parity as i32,
                open: open.map(|column| 1 << (column / 2)).sum(),
            }
        };
        Class(rows.into_iter().map(row_of).collect())
    }
}
