//! Finds the term that holds each drawn solution, by counting a segment's terms in a fixed order.
//!
//! That order decides which solution a seed draws. So it rests on the segment alone, and never on
//! the memory, the kernel or the segments that are counted with it.

use crate::solver::count::colours::classes::{BLOCK, Opening};
use crate::solver::count::colours::colour::Colour;
use crate::solver::count::colours::lights::Lights;
use crate::solver::count::colours::pairing::{Pairing, PairingKernel, Room};
use crate::solver::count::colours::schedule::{Budget, Bundle, MAX_MEMBERS, Piece, Schedule};
use crate::solver::count::colours::tables::{Counts, Multiplicity};
use crate::solver::kernel::LANES;
use crate::solver::plan::work::{Cell, Columns, EVEN, HEAVY, LIGHT, ODD, Rows, Segment};
use crate::solver::runtime::pace::Stopped;

/// The odd cells in one table. It is part of the order of the terms, so it does not depend on the
/// memory.
const TABLE_ROWS: usize = 1024;

/// The solution that a draw has picked. Tickets sort by it, so one pass over the terms serves all.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket {
    /// The solution's number, when those of all of its segment's terms are counted in turn.
    pub solution: u128,
    /// The draw's place among those of its segment.
    pub draw: usize,
}

/// One row set and one column set of a segment. Each colour has the lines that the other leaves.
#[derive(Clone, Copy)]
pub struct DrawnTerm {
    pub light_rows: Rows,
    pub heavy_columns: [Columns; 2],
}

/// For each segment of the schedule, the term of each of its `tickets`, which are in order.
pub fn terms_of<M: PairingKernel>(
    pairing: Pairing<M>,
    schedule: &Schedule,
    tickets: &[Vec<Ticket>],
) -> Result<Vec<Vec<DrawnTerm>>, Stopped> {
    let Schedule { work, bundles, .. } = schedule;
    let stage = schedule.stage(bundles, [Opening::ANY; 2]);
    let mut tabulator = Tabulator::new(pairing, schedule);
    let mut passes = Vec::new();
    for (segment, tickets) in work.segments.iter().zip(tickets) {
        passes.push(Pass { segment, tickets, solutions_passed: 0, terms: Vec::new() });
    }
    for odd in work.cells[ODD].chunks(TABLE_ROWS) {
        for (block, even) in work.cells[EVEN].chunks(BLOCK).enumerate() {
            let cells = Cells { even, odd };
            tabulator.move_to(cells);
            for piece in stage.pieces_on(0, block) {
                tabulator.advance(&piece, cells, &mut passes)?;
            }
        }
    }
    assert!(passes.iter().all(Pass::is_done), "a segment has as many solutions as were counted");
    Ok(passes.into_iter().map(|pass| pass.terms).collect())
}

/// The cells of a table. It has a lane for each even cell, and a row for each odd one.
#[derive(Clone, Copy)]
struct Cells<'a> {
    even: &'a [Cell],
    odd: &'a [Cell],
}

/// Counts both colours into tables, for the segments of one schedule.
struct Tabulator<'a, M: PairingKernel> {
    budget: Budget,
    heavy: Colour<'a, M>,
    light: Colour<'a, M>,
    /// A table for each segment that is counted at the same time.
    heavy_tables: Vec<Counts>,
    lights: Lights,
    room: Room<M::Lists>,
}

impl<'a, M: PairingKernel> Tabulator<'a, M> {
    fn new(pairing: Pairing<'a, M>, schedule: &Schedule<'a>) -> Self {
        let &Schedule { grid, tuning, .. } = schedule;
        let budget = Budget::new(tuning.memory);
        Self {
            budget,
            heavy: Colour::new(pairing, grid, HEAVY, tuning, budget),
            light: Colour::new(pairing, grid, LIGHT, tuning, budget),
            heavy_tables: Vec::new(),
            lights: Lights::default(),
            room: Room::default(),
        }
    }

    /// Sets both colours to `cells`, and drops the tables of those before.
    fn move_to(&mut self, cells: Cells) {
        for colour in [&mut self.heavy, &mut self.light] {
            colour.set_programmed_cells(cells.odd);
            colour.set_listed_cells(cells.even);
        }
        // Tables cannot be made smaller to fit the memory, so where it is short there are fewer.
        let is_roomy = cells.odd.len() <= self.budget.cells();
        self.heavy_tables.resize_with(if is_roomy { MAX_MEMBERS } else { 1 }, Counts::default);
        self.lights.reset(if is_roomy { self.budget.tables(cells.odd.len()) } else { 1 });
    }

    /// Takes the pass of each segment of `piece` over its terms on `cells`, or to its last ticket.
    fn advance(&mut self, piece: &Piece, cells: Cells, passes: &mut [Pass]) -> Result<(), Stopped> {
        let mut waiting = piece.bundle().members.clone();
        waiting.retain(|member| !passes[member.number].is_done());
        for members in waiting.chunks(self.heavy_tables.len()) {
            let bundle = Bundle { list: piece.bundle().list, members: members.to_vec() };
            let heavy_tables = &mut self.heavy_tables[..members.len()];
            self.heavy.tabulate(&bundle, &mut self.room, heavy_tables)?;
            for (member, heavy) in members.iter().zip(&*heavy_tables) {
                let pass = &mut passes[member.number];
                for &light_rows in &pass.segment.lights {
                    if pass.is_done() {
                        break;
                    }
                    let light =
                        self.lights.table(light_rows, piece, &mut self.light, &mut self.room)?;
                    let tables = Tables { light_rows, cells, heavy, light };
                    self.heavy.on_tables(
                        8 * cells.odd.len(),
                        #[inline(always)]
                        || pass.go_over(&tables),
                    )?;
                }
            }
        }
        Ok(())
    }
}

/// The placements of both colours on one row set, for some column sets.
struct Tables<'a> {
    light_rows: Rows,
    cells: Cells<'a>,
    heavy: &'a Counts,
    light: &'a Counts,
}

impl Tables<'_> {
    /// The solutions of the terms in one `row`, for the first or the second `half` of the lanes.
    #[inline(always)]
    fn products(&self, row: usize, half: usize) -> [u64; LANES] {
        let mut products = [0; LANES];
        for (lane, product) in products.iter_mut().enumerate() {
            let lane = half * LANES + lane % LANES;
            *product = self.heavy.get(row, lane) * self.light.get(row, lane);
        }
        products
    }
}

/// A pass over the terms of one segment, which notes the term of each ticket as it comes by.
struct Pass<'a> {
    segment: &'a Segment,
    /// The tickets whose terms are still to come.
    tickets: &'a [Ticket],
    solutions_passed: u128,
    terms: Vec<DrawnTerm>,
}

impl Pass<'_> {
    fn is_done(&self) -> bool {
        self.tickets.is_empty()
    }

    /// Goes over the terms of `tables`, row by row. Most rows hold no ticket, so their terms are
    /// only added up, which is vector code.
    #[inline(always)]
    fn go_over(&mut self, tables: &Tables) {
        let Cells { even, odd } = tables.cells;
        // A lane without a cell stands for no board.
        let mut lanes = [[Multiplicity::default(); LANES]; BLOCK / LANES];
        for (lane, cell) in lanes.as_flattened_mut().iter_mut().zip(even) {
            *lane = Multiplicity::of(cell, self.segment.rank);
        }
        for (row, odd) in odd.iter().enumerate() {
            let of_row = Multiplicity::of(odd, self.segment.rank);
            for (half, (even, lanes)) in even.chunks(LANES).zip(&lanes).enumerate() {
                let Some(next) = self.tickets.first() else { return };
                let mut solutions = tables.products(row, half);
                let mut sum = 0;
                for (solutions, of_lane) in solutions.iter_mut().zip(lanes) {
                    *solutions *= u64::from(of_lane.with(of_row));
                    sum += *solutions;
                }
                if next.solution >= self.solutions_passed + u128::from(sum) {
                    self.solutions_passed += u128::from(sum);
                    continue;
                }
                for (even, solutions) in even.iter().zip(solutions) {
                    let heavy_columns = [even.heavy, odd.heavy];
                    self.pass(
                        DrawnTerm { light_rows: tables.light_rows, heavy_columns },
                        solutions,
                    );
                }
            }
        }
    }

    /// Passes a `term` with so many `solutions`, and gives it to the tickets that fall on them.
    #[inline(always)]
    fn pass(&mut self, term: DrawnTerm, solutions: u64) {
        self.solutions_passed += u128::from(solutions);
        while let [next, later @ ..] = self.tickets
            && next.solution < self.solutions_passed
        {
            self.terms.push(term);
            self.tickets = later;
        }
    }
}
