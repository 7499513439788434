//! Draws uniform solutions of one segment.
//!
//! A *term* of the count is one row set with one column set. Both colours are counted into tables,
//! which gives each term its share of the draws. A draw then lists the four classes of its term,
//! and for each colour tries random pairs until one fits.

use super::classes::{BLOCK, Opening, Row, class_rows, column_on};
use super::colour::Colour;
use super::pairing::{Pairing, PairingKernel, Room};
use super::schedule::{Budget, Schedule};
use super::tables::{Counts, Multiplicity};
use super::tuning::Tuning;
use crate::board::lines;
use crate::solver::kernel::{CpuKernel, dispatch};
use crate::solver::plan::work::{Columns, EVEN, Grid, HEAVY, LIGHT, ODD, Rows, Work};
use crate::solver::runtime::clock::Clock;
use crate::solver::runtime::pace::{Pace, Stopped, Ticker};
use crate::solver::runtime::random::Random;

/// The programmed cells in one table. This fixes the order of the terms, and so which solution a
/// seed draws. That is why it does not depend on the memory.
const TABLE_ROWS: usize = 1024;

/// For each of `randoms`, a uniform one of the `count` solutions that the one segment of `work`
/// stands for. The boards come end to end.
pub fn draw(
    kernel: CpuKernel,
    tuning: Tuning,
    grid: &Grid,
    work: &Work,
    count: u128,
    randoms: &mut [Random],
    pace: &dyn Pace,
) -> Result<Vec<u8>, Stopped> {
    let segment = &work.segments[0];
    let solutions = count / u128::from(segment.weight);
    let mut tickets = Vec::new();
    for (draw, random) in randoms.iter_mut().enumerate() {
        tickets.push(Ticket { solution: random.below_wide(solutions), draw });
    }
    tickets.sort_unstable();

    let ticker = &Ticker::new(pace);
    let clock = &Clock::default();
    let tuning = Tuning { listed: EVEN, ..tuning };
    let schedule = Schedule::new(grid, work, tuning).expect("it has a segment");
    let terms = dispatch!(kernel, |kernel| {
        terms_of(Pairing { kernel, ticker, clock }, &schedule, &tickets)?
    });

    let n = grid.n() as usize;
    let symmetries = grid.matrix.symmetries();
    let mut placer = Placer::new(grid, ticker);
    let mut boards = vec![0; randoms.len() * n];
    for (ticket, term) in tickets.iter().zip(terms) {
        let random = &mut randoms[ticket.draw];
        let heavy_rows = segment.heavy_beside(term.light_rows, grid.free_rows());
        let light_columns =
            [EVEN, ODD].map(|parity| term.heavy_columns[parity] ^ grid.columns[parity].all());
        placer.place_colour(heavy_rows, term.heavy_columns, random)?;
        placer.place_colour(term.light_rows, light_columns, random)?;
        // A term stands for its images too, so any of them must be as likely.
        let symmetry = symmetries[random.below(symmetries.len())];
        symmetry.board(&placer.board, &mut boards[ticket.draw * n..][..n]);
    }
    Ok(boards)
}

/// The solution that a draw has picked. Tickets sort by it, so one pass over the terms serves all.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Ticket {
    /// The solution's number, when those of all terms are counted in turn.
    solution: u128,
    /// The draw's place among the random generators, and among the boards.
    draw: usize,
}

/// One row set and one column set of the segment. Each colour has the lines that the other leaves.
struct DrawnTerm {
    light_rows: Rows,
    heavy_columns: [Columns; 2],
}

/// The term that holds the solution of each of `tickets`, which are in order.
fn terms_of<M: PairingKernel>(
    pairing: Pairing<M>,
    schedule: &Schedule,
    tickets: &[Ticket],
) -> Result<Vec<DrawnTerm>, Stopped> {
    let &Schedule { grid, work, tuning, .. } = schedule;
    let segment = &work.segments[0];
    let stage = schedule.stage(&schedule.bundles, [Opening::ANY; 2]);
    let budget = Budget::new(tuning.memory);
    let mut heavy = Colour::new(pairing, grid, HEAVY, tuning, budget);
    let mut light = Colour::new(pairing, grid, LIGHT, tuning, budget);
    let mut heavy_table = Counts::default();
    let mut light_table = Counts::default();
    let room = &mut Room::default();

    let mut tickets = tickets.iter().peekable();
    let mut terms = Vec::new();
    let mut solutions_passed = 0;
    for odd_cells in work.cells[ODD].chunks(TABLE_ROWS) {
        heavy.set_programmed_cells(odd_cells);
        light.set_programmed_cells(odd_cells);
        for even_cells in work.cells[EVEN].chunks(BLOCK) {
            heavy.set_listed_cells(even_cells);
            light.set_listed_cells(even_cells);
            heavy.tabulate(&stage.bundles[0], room, std::slice::from_mut(&mut heavy_table))?;
            for &light_rows in &segment.lights {
                let number = stage.tables[&light_rows];
                let bundle = stage.light_bundle(number).only(number);
                light.tabulate(&bundle, room, std::slice::from_mut(&mut light_table))?;
                for (row, odd) in odd_cells.iter().enumerate() {
                    for (lane, even) in even_cells.iter().enumerate() {
                        let product = heavy_table.get(row, lane) * light_table.get(row, lane);
                        let boards = Multiplicity::of(even, segment.rank)
                            .with(Multiplicity::of(odd, segment.rank));
                        solutions_passed += u128::from(product) * u128::from(boards);
                        while tickets.next_if(|it| it.solution < solutions_passed).is_some() {
                            let heavy_columns = [even.heavy, odd.heavy];
                            terms.push(DrawnTerm { light_rows, heavy_columns });
                        }
                    }
                    if tickets.peek().is_none() {
                        return Ok(terms);
                    }
                    pairing.ticker.add_cycles(8 * even_cells.len())?;
                }
            }
        }
    }
    unreachable!("a segment has as many solutions as were counted")
}

/// A placement of a class that remembers where its queens stand.
#[derive(Clone, Copy, Default)]
struct Queens {
    signature: u64,
    /// The column of each row's queen in four bits. Those of the last row are the lowest.
    path: u64,
}

/// Puts random placements on a board, a colour at a time.
struct Placer<'a> {
    grid: &'a Grid,
    ticker: &'a Ticker<'a>,
    /// The column of each row's queen.
    board: Vec<u8>,
    /// The placements of each class of the colour at hand, by parity.
    classes: [Vec<Queens>; 2],
}

impl<'a> Placer<'a> {
    fn new(grid: &'a Grid, ticker: &'a Ticker<'a>) -> Self {
        Self { grid, ticker, board: grid.matrix.first_columns(), classes: Default::default() }
    }

    /// Puts a uniform placement of one colour on the board. These lines must have at least one.
    fn place_colour(
        &mut self,
        rows: Rows,
        columns: [Columns; 2],
        random: &mut Random,
    ) -> Result<(), Stopped> {
        for (parity, placements) in self.classes.iter_mut().enumerate() {
            // Asking for one row at a time keeps the rows in the board's order.
            let mut class = Vec::new();
            for row in lines(rows[parity].into()) {
                class.extend(class_rows(self.grid, 1 << row, parity));
            }
            placements.clear();
            list_placements(&class, columns[parity], Queens::default(), placements);
            self.ticker.add_cycles(100 * placements.len())?;
        }
        let pair = self.fitting_pair(random)?;
        for (parity, queens) in pair.into_iter().enumerate() {
            let positions = &self.grid.columns[parity].positions;
            let depths = (0..rows[parity].count_ones() as usize).rev();
            for (row, depth) in lines(rows[parity].into()).zip(depths) {
                self.board[row] = positions[column_on(queens.path, depth)] as u8;
            }
        }
        Ok(())
    }

    /// Tries random pairs of placements, one from each class, until one shares no diagonal.
    fn fitting_pair(&self, random: &mut Random) -> Result<[Queens; 2], Stopped> {
        let [evens, odds] = &self.classes;
        loop {
            let even = evens[random.below(evens.len())];
            let odd = odds[random.below(odds.len())];
            if even.signature & odd.signature == 0 {
                return Ok([even, odd]);
            }
            self.ticker.add_cycles(16)?;
        }
    }
}

/// Adds to `placements` each way to extend `queens` over `rows`, on the `free` columns.
fn list_placements(rows: &[Row], free: Columns, queens: Queens, placements: &mut Vec<Queens>) {
    let Some((row, rest)) = rows.split_first() else { return placements.push(queens) };
    for column in lines((row.open & free).into()) {
        if row.signatures[column] & queens.signature == 0 {
            let signature = queens.signature | row.signatures[column];
            let path = queens.path << 4 | column as u64;
            list_placements(rest, free ^ 1 << column, Queens { signature, path }, placements);
        }
    }
}
