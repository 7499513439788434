//! A find as the cache knows it.

use std::sync::Arc;

use super::verdict::Verdict;
use crate::board::{Constraints, Diagonal, Problem, Square};
use crate::server::answers::Question;
use crate::server::values::{Entry, Error, Key, Kind, digest};

/// What the flight of one stage gives.
#[derive(Clone)]
pub enum StageOutcome {
    Ended(Verdict),
    /// The units had no answer, and it takes this many bytes to conclude.
    Needs(usize),
}

/// The two computations of a find. Calls share a flight only if they are at the same stage.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stage {
    /// The quick units, which nearly always have the answer.
    Units,
    /// The search that concludes, with its bounds on memory and on work.
    Conclusion { bytes: usize, ticks: u64 },
}

/// A problem, with the key under which its solution for one seed is stored.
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
    type Answer = StageOutcome;
    type Update = ();
    type Variant = Stage;

    fn key(&self) -> &Key {
        &self.key
    }

    /// A stored board is verified again before it is served.
    fn is_served_by(&self, stored: &Entry) -> bool {
        stored.count == 0 || self.problem.is_solved_by(&board_of(stored))
    }

    fn answer(&self, entry: Entry) -> Result<StageOutcome, Error> {
        let verdict = match entry.count {
            0 => Verdict::Impossible(None),
            _ => Verdict::Found(board_of(&entry)),
        };
        Ok(StageOutcome::Ended(verdict))
    }
}

/// Reads a stored board, which has four little-endian bytes for each row.
fn board_of(entry: &Entry) -> Vec<u32> {
    entry.boards.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// The problem's part of a key: its matrix or, if it is too large to have one, a digest of its
/// sorted constraints.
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
