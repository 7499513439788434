//! Draws uniform solutions of some segments of one unit.
//!
//! A *term* of the count is one row set with one column set. `terms` counts both colours into
//! tables, which gives each term its share of the draws. `placer` then finds a solution of each
//! draw's term.
//!
//! The segments share their programs, lists and sieves as they do in a count. So drawing from all
//! of a board's segments costs a few counts, and then a few microseconds for each draw.

mod placer;
mod terms;

use self::placer::Placer;
use self::terms::{Ticket, terms_of};
use super::pairing::Pairing;
use super::schedule::Schedule;
use super::tuning::Tuning;
use crate::solver::kernel::{Kernel, dispatch};
use crate::solver::plan::work::{EVEN, Grid, ODD, Work};
use crate::solver::runtime::clock::Clock;
use crate::solver::runtime::pace::{Pace, Stopped, Ticker};
use crate::solver::runtime::random::Random;

/// The draws that fall in one segment.
pub struct SegmentDraws<'a> {
    /// The number of solutions that the segment stands for.
    pub count: u128,
    /// The random numbers of each draw.
    pub randoms: &'a mut [Random],
}

/// Makes the `draws` of each segment of `work`, which are uniform among the solutions that their
/// segment stands for. The boards come end to end, segment after segment.
pub fn draw(
    kernel: Kernel,
    tuning: Tuning,
    grid: &Grid,
    work: &Work,
    draws: &mut [SegmentDraws],
    pace: &dyn Pace,
) -> Result<Vec<u8>, Stopped> {
    let mut tickets = Vec::new();
    for (segment, draws) in work.segments.iter().zip(&mut *draws) {
        tickets.push(pick_tickets(draws.count / u128::from(segment.weight), draws.randoms));
    }

    let ticker = &Ticker::new(pace);
    let clock = &Clock::default();
    let tuning = Tuning { listed: EVEN, ..tuning };
    let schedule = Schedule::new(grid, work, tuning).expect("it has a segment");
    let terms = dispatch!(kernel, |kernel| {
        terms_of(Pairing { kernel, ticker, clock }, &schedule, &tickets)?
    });

    let n = grid.n() as usize;
    let free_rows = grid.free_rows();
    let symmetries = grid.matrix.symmetries();
    let mut placer = Placer::new(grid, ticker);
    let mut boards = Vec::new();
    for (number, segment) in work.segments.iter().enumerate() {
        let first = boards.len();
        boards.resize(first + tickets[number].len() * n, 0);
        for (ticket, term) in tickets[number].iter().zip(&terms[number]) {
            let random = &mut draws[number].randoms[ticket.draw];
            let heavy_rows = segment.heavy_beside(term.light_rows, free_rows);
            let light_columns =
                [EVEN, ODD].map(|parity| term.heavy_columns[parity] ^ grid.columns[parity].all());
            placer.place_colour(heavy_rows, term.heavy_columns, random)?;
            placer.place_colour(term.light_rows, light_columns, random)?;
            // A term stands for its images too, so any of them must be as likely.
            let symmetry = symmetries[random.below(symmetries.len())];
            symmetry.board(placer.board(), &mut boards[first + ticket.draw * n..][..n]);
        }
    }
    Ok(boards)
}

/// Lets each of `randoms` pick one of so many `solutions`. The tickets come in order.
fn pick_tickets(solutions: u128, randoms: &mut [Random]) -> Vec<Ticket> {
    let mut tickets = Vec::new();
    for (draw, random) in randoms.iter_mut().enumerate() {
        tickets.push(Ticket { solution: random.below_wide(solutions), draw });
    }
    tickets.sort_unstable();
    tickets
}
