//! Finds one solution, and verifies it before anyone sees it.

use std::sync::Arc;

use super::provenance::computed_now;
use super::sweep::{End, Sweep};
use super::{Client, Engine, Error, Reason};
use crate::board::{Constraints, Diagonal, Problem, Square};
use crate::pool::{Load, Share, Turn};
use crate::solver::Finder;
use crate::store::{self, Entry, Key, Kind};

pub enum Outcome {
    /// The column of each row's queen.
    Found(Vec<u32>),
    /// A complete search found nothing.
    Impossible,
    /// Local search gave up.
    Unknown,
}

impl Engine {
    /// The outcome, and whether it came from the cache.
    pub async fn find(
        self: &Arc<Self>,
        client: Client,
        problem: Problem,
        seed: u64,
    ) -> Result<(Outcome, bool), Error> {
        let problem = Arc::new(problem);
        let asked = problem.clone();
        let (key, stored) = self
            .blocking(move |engine| {
                let key = Key { kind: Kind::Find, problem: fingerprint(&asked), seed };
                let stored = engine.look_up(&key).and_then(|entry| outcome_of(&entry, &asked));
                (key, stored)
            })
            .await?;
        if let Some(outcome) = self.noted(stored) {
            return Ok((outcome, true));
        }
        let _place = self.queue.take(client)?;
        let (outcome, entry) =
            self.in_time(self.search(&self.pool.share(client), problem, seed)).await?;
        if let Some(entry) = entry {
            self.store_boards(key, entry).await;
        }
        Ok((outcome, false))
    }

    /// The outcome, and what to store if it is exact.
    async fn search(
        &self,
        share: &Share,
        problem: Arc<Problem>,
        seed: u64,
    ) -> Result<(Outcome, Option<Entry>), Error> {
        let (solver, posed) = (self.solver, problem.clone());
        let finder = move |_: &Turn| Finder::new(Problem::clone(&posed), seed);
        let finder = share.spawn(Load::Light, finder).await?;
        let (is_complete, end) = (finder.is_complete(), End::at(finder.units().into()));
        // The answer is that of the lowest unit that has one, so later units need not run.
        let sweep = Sweep::until(share, Load::Light, 0, end.clone(), move |unit, pace| {
            let board = solver.find(&finder, unit as u32, pace)?;
            Ok(board.map(|board| {
                end.lower_to(unit + 1);
                (problem.is_solved_by(&board), board)
            }))
        });
        let (boards, cpu) = sweep.collect().await?;
        let provenance = computed_now("find", solver.kernel(), cpu);
        match boards.into_iter().flatten().next() {
            Some((true, board)) => {
                let bytes = board.iter().flat_map(|column| column.to_le_bytes()).collect();
                Ok((Outcome::Found(board), Some(Entry::of_boards(1, bytes, provenance))))
            }
            Some((false, _)) => Err(Reason::CheckFailed.because("the board found is no solution")),
            None if is_complete => Ok((Outcome::Impossible, Some(Entry::of_count(0, provenance)))),
            None => Ok((Outcome::Unknown, None)),
        }
    }
}

/// None if the stored board does not solve `problem`.
fn outcome_of(entry: &Entry, problem: &Problem) -> Option<Outcome> {
    if entry.count == 0 {
        return Some(Outcome::Impossible);
    }
    let board: Vec<_> =
        entry.boards.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    problem.is_solved_by(&board).then_some(Outcome::Found(board))
}

/// The matrix, or past its size a digest of the sorted constraints.
fn fingerprint(problem: &Problem) -> Vec<u8> {
    if let Some(matrix) = problem.matrix() {
        return matrix.to_bytes();
    }
    let Constraints { queens, blocked, excluded_diagonals } = problem.constraints();
    let bytes = |squares: &[Square]| -> Vec<u8> {
        squares.iter().flat_map(|it| [it.row, it.column]).flat_map(u32::to_le_bytes).collect()
    };
    let diagonals = excluded_diagonals.iter().flat_map(|diagonal| match *diagonal {
        Diagonal::Sum(sum) => [0, sum],
        Diagonal::Difference(difference) => [1, difference],
    });
    let diagonals: Vec<u8> = diagonals.flat_map(i64::to_le_bytes).collect();
    let fields = [&problem.n().to_le_bytes()[..], &bytes(queens), &bytes(blocked), &diagonals];
    Key::problem_of_digest(&store::digest(&fields))
}
