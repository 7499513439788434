//! Rehearses a plan's weights, which both routes of a double check share.
//!
//! In place of a count, each choice of rows and columns gets a hash that has the board's symmetries. The
//! sum over all choices is a product of short sums. The plan's units, with their chains, orbits and ranks, must
//! give the same. All sums are modulo 2^64.

mod halves;

use std::collections::BTreeMap;
use std::num::Wrapping;

use crate::solver::count::colours::Multiplicity;
use crate::solver::plan::Plan;
use crate::solver::plan::term::{Method, Term};
use crate::solver::plan::work::{BLACK, EVEN, Grid, Lines, ODD, WHITE, Work, least_total_moment};
use crate::solver::runtime::random::Random;

pub type Hash = Wrapping<u64>;

impl Plan {
    /// Whether it weighs anything. The search counts each solution once.
    pub fn has_weights(&self) -> bool {
        self.terms().iter().any(|term| !matches!(term.method, Method::Search(_)))
    }

    /// One unit's part in `rehearsal_total`.
    pub fn rehearse(&self, unit: u32) -> Hash {
        match self.unit(unit) {
            Some((Term { method: Method::Colours(tiling), .. }, unit)) => {
                of_work(tiling.grid(), &tiling.work(unit))
            }
            Some((Term { method: Method::Join(halves), .. }, unit)) => halves.rehearse(unit, hash),
            _ => Wrapping(0),
        }
    }

    pub fn rehearsal_total(&self) -> Hash {
        let of_term = |term: &Term| match &term.method {
            Method::Colours(tiling) => of_grid(tiling.grid()),
            Method::Join(halves) => halves.rehearsal_total(hash),
            Method::Search(_) => Wrapping(0),
        };
        self.terms().iter().map(of_term).sum()
    }
}

/// It is odd, so that no product is 0.
fn hash(set: u32) -> Hash {
    Wrapping(Random::new(0, set.into()).word() | 1)
}

/// For the lines of one parity that each colour has. It is the same in a mirror, and with the colours swapped.
fn of_lines(grid: &Grid, colours: [u32; 2]) -> Hash {
    colours.into_iter().map(|set| hash(set.min(grid.reversed(set)))).product()
}

fn of_set(grid: &Grid, lines: &Lines, set: u16) -> Hash {
    of_lines(grid, [set, set ^ lines.all()].map(|set| lines.on_board(set)))
}

pub fn of_work(grid: &Grid, work: &Work) -> Hash {
    let even_rows = grid.rows[EVEN].on_board(grid.rows[EVEN].all());
    let free = grid.free_rows();
    let mut by_rank = BTreeMap::<u16, Hash>::new();
    for run in &work.segments {
        for &light in &run.lights {
            let colours = [run.heavy_beside(light, free), light].map(|rows| rows[0] | rows[1]);
            let [even, odd] =
                [even_rows, !even_rows].map(|half| of_lines(grid, colours.map(|rows| rows & half)));
            *by_rank.entry(run.rank).or_default() += even * odd * Wrapping(run.weight.into());
        }
    }
    let cells = [EVEN, ODD].map(|parity| {
        Vec::from_iter(
            work.cells[parity]
                .iter()
                .map(|cell| (cell, of_set(grid, &grid.columns[parity], cell.heavy))),
        )
    });
    let with_columns = |(rank, rows): (u16, Hash)| {
        let [even, odd] = cells.each_ref().map(|cells| {
            let mut kinds = BTreeMap::<Multiplicity, Hash>::new();
            cells.iter().for_each(|&(cell, hash)| {
                *kinds.entry(Multiplicity::of(cell, rank)).or_default() += hash
            });
            kinds
        });
        let pairs = even.iter().flat_map(|even| odd.iter().map(move |odd| (even, odd)));
        rows * pairs
            .map(|(even, odd)| even.1 * odd.1 * Wrapping(even.0.with(*odd.0).into()))
            .sum::<Hash>()
    };
    by_rank.into_iter().map(with_columns).sum()
}

/// The sum over every row set and column set, but for the balances whose heavy colour is always crowded.
pub fn of_grid(grid: &Grid) -> Hash {
    let free = grid.free_rows().count_ones() as usize;
    let of_balance = |black: [usize; 2]| {
        let queens = black[EVEN] + black[ODD];
        let (heavy, queens) =
            if 2 * queens >= free { (BLACK, queens) } else { (WHITE, free - queens) };
        let mut product = Wrapping(1);
        let mut moment = 0;
        for (lines, size) in
            [&grid.rows, &grid.columns].into_iter().flat_map(|lines| lines.iter().zip(black))
        {
            product *= lines.black_sets(size).map(|set| of_set(grid, lines, set)).sum::<Hash>();
            let of_heavy = |set| if heavy == BLACK { set } else { set ^ lines.all() };
            moment += lines
                .black_sets(size)
                .map(|set| lines.moment(grid.n(), of_heavy(set)))
                .max()
                .unwrap_or(0);
        }
        if moment >= least_total_moment(queens as u32) { product } else { Wrapping(0) }
    };
    grid.balances().map(of_balance).sum()
}
