//! Counts the pieces of a unit on the CPU.
//!
//! The plain count multiplies the two colours' placements, for one row set and one column set at a
//! time. Here a piece has a few segments of row sets, and thousands of column sets:
//!
//! ```text
//! for each segment of the piece's bundle:
//!     sums    = for each column set, the light placements of all of the segment's row sets
//!     weights = the sums, times the number of boards that each column set stands for
//! for each heavy placement of those segments:
//!     solutions += the weight of its column set
//! ```
//!
//! The row sets of a segment share their heavy colour, which is why their light counts can be added
//! up before they are multiplied.

use super::classes::BLOCK;
use super::colour::Colour;
use super::lights::Lights;
use super::pairing::{Output, Pairing, PairingKernel, Room};
use super::schedule::{Block, Budget, Bundle, MAX_MEMBERS, Piece, Schedule, deal_into_blocks};
use super::sliding::Moves;
use super::tables::{Fold, Multiplicity, Side, SquareCounts, Sums, Weights};
use super::tuning::Tuning;
use crate::solver::kernel::{Kernel, dispatch};
use crate::solver::plan::work::{Grid, HEAVY, LIGHT, Segment, Work, least_moment};
use crate::solver::runtime::clock::Clock;
use crate::solver::runtime::pace::{Pace, Stopped, Ticker};

/// The solutions that each segment of `work` stands for.
pub fn count(
    kernel: Kernel,
    tuning: Tuning,
    grid: &Grid,
    work: &Work,
    pace: &dyn Pace,
    clock: &Clock,
) -> Result<Vec<u128>, Stopped> {
    let mut counts = vec![0; work.segments.len()];
    count_into(kernel, tuning, grid, work, pace, clock, &mut Totals::BySegment(&mut counts))?;
    Ok(counts)
}

/// Adds all the solutions of `work` to `totals`.
pub fn count_into(
    kernel: Kernel,
    tuning: Tuning,
    grid: &Grid,
    work: &Work,
    pace: &dyn Pace,
    clock: &Clock,
    totals: &mut Totals,
) -> Result<(), Stopped> {
    pace.tick()?;
    let Some(schedule) = Schedule::new(grid, work, tuning) else { return Ok(()) };
    let stages = schedule.stages();
    let ticker = Ticker::new(pace);
    let mut counter = counter_on(kernel, &schedule, &ticker, [clock; 2]);
    for piece in schedule.pieces(&stages) {
        counter.count_into(&piece, totals)?;
    }
    Ok(())
}

/// Where solutions are added up.
pub enum Totals<'a> {
    Sum(&'a mut u128),
    BySegment(&'a mut [u128]),
    /// A total for each square of the board, row by row. A solution counts on the squares of its
    /// queens in the heavy colour's programmed class.
    BySquare(&'a [std::cell::Cell<u128>]),
}

/// Counts the pieces of one schedule, on whichever kernel. It is fastest if they come in the
/// schedule's order, since it keeps what a piece shares with the one before.
pub trait PieceCounter {
    /// Adds the solutions that `piece` stands for to `totals`.
    fn count_into(&mut self, piece: &Piece, totals: &mut Totals) -> Result<(), Stopped>;

    /// The solutions that `piece` stands for.
    fn count(&mut self, piece: &Piece) -> Result<u128, Stopped> {
        let mut solutions = 0;
        self.count_into(piece, &mut Totals::Sum(&mut solutions))?;
        Ok(solutions)
    }
}

/// A counter that runs on `kernel`, and books each colour's time on its own one of `clocks`.
pub fn counter_on<'a>(
    kernel: Kernel,
    schedule: &'a Schedule<'a>,
    ticker: &'a Ticker<'a>,
    clocks: [&'a Clock; 2],
) -> Box<dyn PieceCounter + 'a> {
    dispatch!(kernel, |kernel| {
        let pairings = clocks.map(|clock| Pairing { kernel, ticker, clock });
        Box::new(Counter::new(pairings, schedule))
    })
}

/// The numbers of a block of listed cells and of a block of programmed cells. Each cell of the one
/// makes a column set with each cell of the other.
#[derive(Clone, Copy, PartialEq, Eq)]
struct BlockPair {
    listed: usize,
    programmed: usize,
}

/// The counter for the kernel `M`.
struct Counter<'a, M: PairingKernel> {
    schedule: &'a Schedule<'a>,
    budget: Budget,
    /// The programmed cells, in blocks whose tables fit in memory. With enough memory there is one.
    programmed_blocks: Vec<Block>,
    /// The number of the stage that the colours are set to.
    current_stage: Option<usize>,
    /// The blocks that the colours, the light tables and the fold are set to.
    current_blocks: Option<BlockPair>,
    heavy: Colour<'a, M>,
    light: Colour<'a, M>,
    lights: Lights,
    /// Only a board whose columns slide has these, and uses `fold`.
    moves: Option<Moves>,
    fold: Fold,
    sums: Sums,
    /// The weights of each member of the bundle that `weigh_heavy` is about to count.
    weights: [Weights; MAX_MEMBERS],
    room: Room<M::Lists>,
}

impl<M: PairingKernel> PieceCounter for Counter<'_, M> {
    fn count_into(&mut self, piece: &Piece, totals: &mut Totals) -> Result<(), Stopped> {
        self.move_to_stage(piece);
        for programmed in 0..self.programmed_blocks.len() {
            let blocks = BlockPair { listed: piece.block, programmed };
            // The members of the bundle that have a weight above 0. The others add nothing.
            let mut weighted = Bundle { list: piece.bundle().list, members: Vec::new() };
            for &member in &piece.bundle().members {
                let segment = &self.schedule.work.segments[member.number];
                if self.is_crowded(segment, blocks) {
                    continue;
                }
                let place = weighted.members.len();
                self.move_to_blocks(blocks)?;
                self.sum_lights(segment, piece)?;
                self.make_weights(segment, blocks, place)?;
                if !self.weights[place].are_all_zero() {
                    weighted.members.push(member);
                }
            }
            if !weighted.members.is_empty() {
                self.weigh_heavy(&weighted, totals)?;
            }
        }
        Ok(())
    }
}

impl<'a, M: PairingKernel> Counter<'a, M> {
    /// `pairings` are by colour, and differ only in their clocks.
    fn new(pairings: [Pairing<'a, M>; 2], schedule: &'a Schedule<'a>) -> Self {
        let &Schedule { grid, work, tuning, .. } = schedule;
        let budget = Budget::new(tuning.memory);
        let sliding = tuning.sliding(grid);
        let parity = tuning.programmed();
        let cells = &work.cells[parity];
        Self {
            schedule,
            budget,
            programmed_blocks: deal_into_blocks(sliding, parity, cells, budget.cells()),
            current_stage: None,
            current_blocks: None,
            heavy: Colour::new(pairings[HEAVY], grid, HEAVY, tuning, budget),
            light: Colour::new(pairings[LIGHT], grid, LIGHT, tuning, budget),
            lights: Lights::default(),
            moves: sliding.map(|sliding| sliding.moves()),
            fold: Fold::default(),
            sums: Sums::default(),
            weights: Default::default(),
            room: Room::default(),
        }
    }

    /// Whether even the most spread-out columns of `blocks` are too close together for the heavy
    /// queens of `segment` to have a diagonal each.
    fn is_crowded(&self, segment: &Segment, blocks: BlockPair) -> bool {
        let widest_listed = self.schedule.blocks[blocks.listed].cells[0];
        let widest_programmed = self.programmed_blocks[blocks.programmed].cells[0];
        widest_listed.moment + widest_programmed.moment < least_moment(segment.heavy)
    }

    /// Sets `sums` to the light colour's placements on each column set, over all the row sets of
    /// `segment`.
    fn sum_lights(&mut self, segment: &Segment, piece: &Piece) -> Result<(), Stopped> {
        self.sums.clear();
        for &rows in &segment.lights {
            let table = self.lights.table(rows, piece, &mut self.light, &mut self.room)?;
            self.light.on_tables(
                table.cells(),
                #[inline(always)]
                || self.sums.add(table),
            )?;
        }
        Ok(())
    }

    /// Turns `sums` into `weights[place]`: the solutions that a heavy placement of `segment` stands
    /// for, on each column set.
    fn make_weights(
        &mut self,
        segment: &Segment,
        blocks: BlockPair,
        place: usize,
    ) -> Result<(), Stopped> {
        let multiplicity = |cell| Multiplicity::of(cell, segment.rank);
        let programmed = &self.programmed_blocks[blocks.programmed].kept[HEAVY];
        let listed = &self.schedule.blocks[blocks.listed].kept[HEAVY];
        let rows = Vec::from_iter(programmed.iter().map(multiplicity));
        let lanes: [Multiplicity; BLOCK] =
            std::array::from_fn(|lane| listed.get(lane).map(multiplicity).unwrap_or_default());
        if self.moves.is_some() {
            self.heavy.on_tables(8 * rows.len(), || self.sums.fold(&self.fold))?;
        }
        self.heavy.on_tables(
            rows.len(),
            #[inline(always)]
            || self.sums.finish(&rows, &lanes, &mut self.weights[place]),
        )
    }

    /// Adds to `totals` the weight of each heavy placement of the members of `bundle`.
    fn weigh_heavy(&mut self, bundle: &Bundle, totals: &mut Totals) -> Result<(), Stopped> {
        let &Schedule { grid, work, tuning, .. } = self.schedule;
        let mut member_totals = [0; MAX_MEMBERS];
        let mut outputs = Vec::with_capacity(bundle.members.len());
        for (place, (member, total)) in bundle.members.iter().zip(&mut member_totals).enumerate() {
            let weights = &self.weights[place];
            outputs.push(match *totals {
                Totals::Sum(_) | Totals::BySegment(_) => Output::Weighted { weights, total },
                Totals::BySquare(counts) => {
                    let segment = &work.segments[member.number];
                    let squares = SquareCounts::new(counts, grid, segment, tuning.programmed());
                    Output::BySquare { weights, squares }
                }
            });
        }
        self.heavy.count(bundle, &mut self.room, &mut outputs)?;

        for (member, total) in bundle.members.iter().zip(member_totals) {
            let solutions = total * u128::from(work.segments[member.number].weight);
            match totals {
                Totals::Sum(sum) => **sum += solutions,
                Totals::BySegment(sums) => sums[member.number] += solutions,
                // The pairing has booked these already.
                Totals::BySquare(_) => {}
            }
        }
        Ok(())
    }

    /// Drops the programs and tables of the stage before, if `piece` is of another.
    fn move_to_stage(&mut self, piece: &Piece) {
        if self.current_stage == Some(piece.stage_number) {
            return;
        }
        self.current_stage = Some(piece.stage_number);
        self.current_blocks = None;
        self.heavy.start_stage(piece.stage.openings[HEAVY]);
        self.light.start_stage(piece.stage.openings[LIGHT]);
    }

    /// Sets both colours to the column sets of `blocks`, and drops what was made for others.
    fn move_to_blocks(&mut self, blocks: BlockPair) -> Result<(), Stopped> {
        let before = self.current_blocks.replace(blocks);
        if before == Some(blocks) {
            return Ok(());
        }
        let listed = &self.schedule.blocks[blocks.listed];
        let programmed = &self.programmed_blocks[blocks.programmed];
        if before.is_none_or(|before| before.listed != blocks.listed) {
            self.heavy.set_listed_cells(&listed.kept[HEAVY]);
            self.light.set_listed_cells(&listed.kept[LIGHT]);
        }
        if before.is_none_or(|before| before.programmed != blocks.programmed) {
            self.heavy.set_programmed_cells(&programmed.kept[HEAVY]);
            self.light.set_programmed_cells(&programmed.kept[LIGHT]);
        }
        self.lights.reset(self.budget.tables(programmed.kept[LIGHT].len()));
        if let Some(moves) = &self.moves {
            let lanes = Side { cells: &listed.cells, kept: &listed.kept };
            let rows = Side { cells: &programmed.cells, kept: &programmed.kept };
            self.fold.set(moves, self.schedule.tuning.listed, lanes, rows, self.heavy.ticker())?;
        }
        Ok(())
    }
}
