//! Draws uniform solutions of one run.
//!
//! Both colours are counted into tables, which gives each row set and pair of cells its share of the draws.
//! A draw then lists the four classes on those lines, and for each colour tries random pairs until one fits.

use super::classes::class::Opening;
use super::classes::class::{Row, class};
use super::classes::list::BLOCK;
use super::classes::program::column_on;
use super::colour::Colour;
use super::pairing::kernels::Joiner;
use super::pairing::slicer::{Join, Room};
use super::schedule::Schedule;
use super::schedule::budget::Budget;
use super::tables::weights::{Counts, Multiplicity};
use super::tuning::Tuning;
use crate::board::lines;
use crate::solver::kernel::{CpuKernel, dispatch};
use crate::solver::plan::work::{Columns, EVEN, Grid, HEAVY, LIGHT, ODD, Rows, Work};
use crate::solver::runtime::clock::Clock;
use crate::solver::runtime::pace::{Pace, Stopped, Ticker};
use crate::solver::runtime::random::Random;

/// The programs' cells in one table. Draws rest on it, so it does not depend on the memory.
const TABLE_ROWS: usize = 1024;

/// For each of `randoms`, a uniform one of the `count` solutions that the one run of `work` stands for.
pub fn draw(
    kernel: CpuKernel,
    tuning: Tuning,
    (grid, work): (&Grid, &Work),
    count: u128,
    randoms: &mut [Random],
    pace: &dyn Pace,
) -> Result<Vec<u8>, Stopped> {
    let n = grid.n() as usize;
    let run = &work.segments[0];
    let ticker = &Ticker::new(pace);
    let ranks = randoms.iter_mut().map(|random| random.below_wide(count / u128::from(run.weight)));
    let mut ranks = Vec::from_iter(ranks.zip(0..));
    ranks.sort_unstable();
    let schedule =
        Schedule::new(grid, work, Tuning { listed: EVEN, ..tuning }).expect("it has a run");
    let terms = dispatch!(kernel, |kernel| {
        terms_at(
            Join { kernel, ticker, clock: &Clock::default() },
            &schedule,
            ranks.iter().map(|it| it.0),
        )?
    });

    let symmetries = grid.matrix.symmetries();
    let mut boards = vec![0; randoms.len() * n];
    let mut board = grid.matrix.first_columns();
    let mut classes = [Vec::new(), Vec::new()];
    for (&(_, at), &(light, heavy)) in ranks.iter().zip(&terms) {
        let (random, image): (&mut Random, _) = (&mut randoms[at], &mut boards[at * n..][..n]);
        let others = [EVEN, ODD].map(|parity| heavy[parity] ^ grid.columns[parity].all());
        for (rows, columns) in [(run.heavy_beside(light, grid.free_rows()), heavy), (light, others)]
        {
            place_colour(grid, (rows, columns), &mut classes, (random, ticker), &mut board)?;
        }
        symmetries[random.below(symmetries.len())].board(&board, image);
    }
    Ok(boards)
}

/// The light rows and the heavy cells of the solutions with these `ranks`, which are in order.
fn terms_at<M: Joiner>(
    join: Join<M>,
    schedule: &Schedule,
    ranks: impl Iterator<Item = u128>,
) -> Result<Vec<(Rows, [Columns; 2])>, Stopped> {
    let &Schedule { grid, work, tuning, .. } = schedule;
    let mut ranks = ranks.peekable();
    let stage = schedule.stage(&schedule.bundles, [Opening::ANY; 2]);
    let run = &work.segments[0];
    let budget = Budget::new(tuning.memory);
    let mut colours = [HEAVY, LIGHT].map(|colour| Colour::new(join, grid, colour, tuning, budget));
    let room = &mut Room::default();
    let mut tables = [Counts::default(), Counts::default()];
    let mut terms = Vec::new();
    let mut passed = 0;
    for rows in work.cells[ODD].chunks(TABLE_ROWS) {
        colours.iter_mut().for_each(|colour| colour.set_programmed_cells(rows));
        for lanes in work.cells[EVEN].chunks(BLOCK) {
            colours.iter_mut().for_each(|colour| colour.set_listed_cells(lanes));
            let bundle = &stage.bundles[0];
            colours[HEAVY].tabulate((bundle.list, &bundle.members), room, &mut tables[..1])?;
            for &light in &run.lights {
                let (bundle, member) = stage.light(stage.tables[&light]);
                colours[LIGHT].tabulate((bundle.list, &[member]), room, &mut tables[1..])?;
                for (row, odd) in rows.iter().enumerate() {
                    for (lane, even) in lanes.iter().enumerate() {
                        let boards =
                            Multiplicity::of(even, run.rank).with(Multiplicity::of(odd, run.rank));
                        let [heavy_count, light_count] =
                            [tables[HEAVY].get(row, lane), tables[LIGHT].get(row, lane)];
                        passed += u128::from(heavy_count * light_count) * u128::from(boards);
                        while ranks.next_if(|&rank| rank < passed).is_some() {
                            terms.push((light, [even.heavy, odd.heavy]));
                        }
                    }
                    if ranks.peek().is_none() {
                        return Ok(terms);
                    }
                    join.ticker.add_cycles(8 * lanes.len())?;
                }
            }
        }
    }
    unreachable!("a run has as many solutions as were counted")
}

/// A signature, and the column of each row's queen in four bits, the last lowest.
type Queens = (u64, u64);

/// Puts a uniform placement of one colour on `board`. There is at least one.
fn place_colour(
    grid: &Grid,
    (rows, columns): (Rows, [Columns; 2]),
    classes: &mut [Vec<Queens>; 2],
    (random, ticker): (&mut Random, &Ticker),
    board: &mut [u8],
) -> Result<(), Stopped> {
    for (parity, placements) in classes.iter_mut().enumerate() {
        let each = lines(rows[parity].into()).flat_map(|row| class(grid, 1 << row, parity));
        placements.clear();
        list(&Vec::from_iter(each), columns[parity], (0, 0), placements);
        ticker.add_cycles(100 * placements.len())?;
    }
    let pair = loop {
        let [even, odd] =
            [EVEN, ODD].map(|parity| classes[parity][random.below(classes[parity].len())]);
        if even.0 & odd.0 == 0 {
            break [even.1, odd.1];
        }
        ticker.add_cycles(16)?;
    };
    for (parity, path) in pair.into_iter().enumerate() {
        for (row, place) in lines(rows[parity].into()).zip((0..rows[parity].count_ones()).rev()) {
            board[row] = grid.columns[parity].positions[column_on(path, place as usize)] as u8;
        }
    }
    Ok(())
}

fn list(rows: &[Row], free: Columns, (signature, path): Queens, placements: &mut Vec<Queens>) {
    let Some((row, rest)) = rows.split_first() else { return placements.push((signature, path)) };
    for column in lines((row.open & free).into()).filter(|&at| row.squares[at] & signature == 0) {
        let queens = (signature | row.squares[column], path << 4 | column as u64);
        list(rest, free ^ 1 << column, queens, placements);
    }
}
