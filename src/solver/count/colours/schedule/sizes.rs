//! Rough sizes of a colour's classes, and what each depth of sieve would cost.
//!
//! No unit's value rests on these figures. The order of its pieces does.

use crate::solver::count::colours::classes::{BLOCK, MAX_COLUMNS_FOR_FIVE_ROWS, Program, Row};

/// The CPU cycles of a pairing whose prefixes have `depth` rows.
pub struct DepthCost {
    pub depth: usize,
    /// The cycles of the sieve and its slices, which the members of a bundle share.
    pub shared: f64,
    /// The cycles of one member's endings.
    pub own: f64,
}

/// The expected numbers of placements of one class.
pub struct Sizes {
    /// The placements of the first rows, for each number of rows from none to all.
    placements: Vec<f64>,
    /// The open squares of a row, after each number of queens.
    choices: Vec<f64>,
    columns: usize,
    /// The placements in one cell.
    per_cell: f64,
}

impl Sizes {
    /// The sizes of a class with these `rows`, on an `n` × `n` board with so many free `columns` of
    /// its parity.
    pub fn of(n: u32, rows: &[Row], columns: usize) -> Self {
        let open = Vec::from_iter(rows.iter().map(|row| row.open.count_ones() as usize));
        Self::new(n, &open, columns)
    }

    /// The sizes of a class with every square open.
    pub fn of_empty(n: u32, rows: usize, columns: usize) -> Self {
        Self::new(n, &vec![columns; rows], columns)
    }

    /// `rows` has the number of open squares in each row.
    fn new(n: u32, rows: &[usize], columns: usize) -> Self {
        // The chance that two queens of a class share no diagonal.
        let apart = (1.0 - 2.8 / f64::from(n)).max(0.1);
        let mut placements = vec![1.0];
        let mut choices = Vec::new();
        let mut cells = 1.0;
        let mut unattacked = 1.0;
        for (placed, &open) in rows.iter().enumerate() {
            let untaken = (columns - placed) as f64;
            choices.push(open as f64 * untaken / columns as f64 * unattacked);
            placements.push(placements[placed] * choices[placed]);
            cells *= untaken / (placed + 1) as f64;
            unattacked *= apart;
        }
        Self { per_cell: placements[rows.len()] / cells, placements, choices, columns }
    }

    pub fn rows(&self) -> usize {
        self.choices.len()
    }

    pub fn placements(&self) -> f64 {
        self.placements[self.rows()]
    }

    /// The bytes of this class as a program on so many `cells`.
    pub fn program_bytes(&self, cells: usize) -> f64 {
        self.per_cell * cells as f64 * Program::BYTES_PER_PLACEMENT
    }

    /// The bytes of this class as a list on a full block.
    pub fn list_bytes(&self) -> f64 {
        self.per_cell * (BLOCK * size_of::<u64>()) as f64
    }

    /// The cost of each number of this class's rows that may sieve `list`, when the class is
    /// programmed on so many `cells`. `is_packed` says whether the list gets packed lanes.
    ///
    /// Each further queen leaves a third of the list or less, but multiplies the prefixes, and
    /// empties the lanes.
    pub fn costs(&self, n: u32, cells: usize, list: &Self, is_packed: bool) -> Vec<DepthCost> {
        let rows = self.rows();
        // The listed placements that a prefix leaves in a cell, and the cycles of sieving so far.
        let mut left = list.per_cell;
        let mut sieving = 0.0;
        let mut costs = Vec::new();
        for depth in 0..=rows.saturating_sub(2) {
            let prefixes = self.placements[depth];
            let ending_rows = rows - depth;
            let choices = self.choices.get(depth).copied().unwrap_or(0.0);
            let band = |rows: usize| {
                (0..rows).map(|row| (choices - 1.6 * row as f64).max(1.0)).product::<f64>()
            };
            let masks = choices * ending_rows as f64
                + band(ending_rows / 2)
                + band(ending_rows.div_ceil(2));
            let endings = self.per_cell * cells as f64 / prefixes.max(1e-9);
            let layers = if is_packed {
                2.0 * (left / 8.0 + (0.45f64).min(left)) + 0.5
            } else {
                (1.2 * left + 2.6 * left.sqrt()) / 4.0 + 1.0
            };
            let shared = sieving + prefixes * (500.0 + layers * 500.0);
            let own = prefixes * (100.0 + layers * (2.0 * masks + 2.0 * endings));
            if ending_rows <= 4
                || ending_rows == 5 && self.columns - depth <= MAX_COLUMNS_FOR_FIVE_ROWS
            {
                costs.push(DepthCost { depth, shared, own });
            }
            sieving += self.placements.get(depth + 1).unwrap_or(&0.0)
                * (150.0 + 0.5 * BLOCK as f64 * left);
            let diagonals = 0.68 * f64::from(n) - depth as f64;
            let free = (1.0 - list.rows() as f64 / diagonals).max(0.1);
            left *= free * free;
        }
        costs
    }
}
