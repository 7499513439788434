//! A find as the cache knows it.

use std::sync::Arc;

use super::Verdict;
use crate::board::{Constraints, Diagonal, Problem, Square};
use crate::server::answers::Question;
use crate::server::values::{Entry, Error, Key, Kind, digest};

#[derive(Clone)]
pub enum Step {
    Ended(Verdict),
    /// The units had no answer, and it takes this many bytes to conclude.
    Needs(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stage {
    Units,
    Conclusion { bytes: usize, ticks: u64 },
}

#[derive(Clone)]
pub struct FindQuestion {
    pub key: Key,
    pub problem: Arc<Problem>,
}

impl FindQuestion {
    pub fn new(problem: Problem, seed: u64) -> Self {
        Self {
            key: Key { kind: Kind::Find, problem: fingerprint(&problem), seed },
            problem: Arc::new(problem),
        }
    }
}

impl Question for FindQuestion {
    type Answer = Step;
    type Update = ();
    type Variant = Stage;

    fn key(&self) -> &Key {
        &self.key
    }

    fn is_served_by(&self, stored: &Entry) -> bool {
        stored.count == 0 || self.problem.is_solved_by(&board_of(stored))
    }

    fn answer(&self, entry: Entry) -> Result<Step, Error> {
        let found = || Verdict::Found(board_of(&entry));
        Ok(Step::Ended(if entry.count == 0 { Verdict::Impossible(None) } else { found() }))
    }
}

fn board_of(entry: &Entry) -> Vec<u32> {
    entry.boards.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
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
    Key::problem_of_digest(&digest(&fields))
}
