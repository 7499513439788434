//! Finds one solution of a board of any size.
//!
//! The first units are tries of local search. Where at most 64 rows are free, the rest are the
//! subtrees of a complete search. The answer is that of the lowest unit that has one, so it depends
//! on the seed alone.

mod open_lines;
mod repair;

use self::open_lines::OpenLines;
use self::repair::Repair;
use super::random::Random;
use super::residue::Residue;
use super::search::{Path, Search};
use super::v1::cost;
use super::{Pace, Solver, Stopped};
use crate::board::Problem;

/// Tries of local search on a board that the complete search cannot take.
const TRIES: u32 = 4;
/// A complete search that is shorter than this needs no try first.
const BRIEF_SEARCH: f64 = 0.01;

/// What came of looking for one solution.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The column of each row's queen, from the top row down.
    Found(Vec<u32>),
    /// There is no solution.
    Impossible,
    /// No solution was found, though there may be one.
    Unknown,
}

pub struct Finder {
    problem: Problem,
    seed: u64,
    /// None if there is plainly no solution.
    lines: Option<OpenLines>,
    tries: u32,
    swaps_per_try: usize,
    complete: Option<Complete>,
}

struct Complete {
    residue: Residue,
    search: Search,
    paths: Vec<Path>,
}

impl Finder {
    pub fn new(problem: Problem, seed: u64) -> Self {
        let lines = OpenLines::new(&problem).filter(|lines| !lines.has_closed_line(&problem));
        let mut finder = Self { problem, seed, lines, tries: 0, swaps_per_try: 0, complete: None };
        let Some(lines) = &finder.lines else { return finder };
        (finder.tries, finder.swaps_per_try) = (TRIES, 20_000 + 4 * lines.rows.len());
        if let Some(residue) = lines.residue(&finder.problem) {
            let mut search = Search::new(&residue);
            search.shuffle(&mut Random::new(seed, TRIES.into()));
            let seconds = cost::of_search(&search, &residue);
            // The try may take about a hundredth of the search's time.
            finder.swaps_per_try = finder.swaps_per_try.min((seconds * 500.0) as usize);
            finder.tries = (seconds > BRIEF_SEARCH).into();
            let paths = search.subtrees(cost::subtrees_for(seconds).min(1024));
            finder.complete = Some(Complete { residue, search, paths });
        }
        finder
    }

    /// About the most bytes that a finder of size `n` takes, with one try running.
    pub fn memory(n: u32) -> usize {
        40 * n as usize
    }

    /// At least one.
    pub fn units(&self) -> u32 {
        (self.tries + self.complete.as_ref().map_or(0, |complete| complete.paths.len() as u32))
            .max(1)
    }

    /// Whether there is no solution if no unit finds one.
    pub fn is_complete(&self) -> bool {
        self.lines.is_none() || self.complete.is_some()
    }

    /// The placed queens with `others`, as rows and columns.
    fn board(&self, others: impl Iterator<Item = (u32, u32)>) -> Vec<u32> {
        let mut board = vec![0; self.problem.n() as usize];
        let placed =
            self.problem.constraints().queens.iter().map(|queen| (queen.row, queen.column));
        placed.chain(others).for_each(|(row, column)| board[row as usize] = column);
        board
    }
}

impl Solver {
    pub fn find(
        &self,
        finder: &Finder,
        unit: u32,
        pace: &dyn Pace,
    ) -> Result<Option<Vec<u32>>, Stopped> {
        pace.tick()?;
        let Some(lines) = &finder.lines else { return Ok(None) };
        let Some(subtree) = unit.checked_sub(finder.tries) else {
            let random = Random::new(finder.seed, unit.into());
            let columns = Repair::run(&finder.problem, lines, finder.swaps_per_try, random, pace)?;
            return Ok(columns.map(|columns| finder.board(lines.rows.iter().copied().zip(columns))));
        };
        let Some(Complete { residue, search, paths }) = &finder.complete else { return Ok(None) };
        let Some(path) = paths.get(subtree as usize) else { return Ok(None) };
        let located = |queen| {
            let queen = residue.locate(queen);
            (queen.row, queen.column)
        };
        Ok(search
            .nth(self.kernel, path, 0, pace)?
            .map(|queens| finder.board(queens.into_iter().map(located))))
    }
}
