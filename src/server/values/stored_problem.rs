//! A job's problem as JSON. The cache stores it, so its names never change.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::board::{Constraints, Diagonal, Problem, Square};

/// Each square is `[row, column]`.
#[derive(Default, Serialize, Deserialize)]
struct Stored {
    n: u32,
    queens: Vec<[u32; 2]>,
    blocked: Vec<[u32; 2]>,
    excluded_sums: Vec<i64>,
    excluded_differences: Vec<i64>,
}

pub fn serialize<S: Serializer>(problem: &Problem, serializer: S) -> Result<S::Ok, S::Error> {
    let Constraints { queens, blocked, excluded_diagonals } = problem.constraints();
    let pairs = |squares: &[Square]| squares.iter().map(|it| [it.row, it.column]).collect();
    let queens = pairs(queens);
    let blocked = pairs(blocked);
    let mut stored = Stored { n: problem.n(), queens, blocked, ..Stored::default() };
    for diagonal in excluded_diagonals {
        match *diagonal {
            Diagonal::Sum(sum) => stored.excluded_sums.push(sum),
            Diagonal::Difference(difference) => stored.excluded_differences.push(difference),
        }
    }
    stored.serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Problem, D::Error> {
    let stored = Stored::deserialize(deserializer)?;
    let squares = |pairs: &[[u32; 2]]| pairs.iter().map(|it| Square::new(it[0], it[1])).collect();
    let sums = stored.excluded_sums.into_iter().map(Diagonal::Sum);
    let differences = stored.excluded_differences.into_iter().map(Diagonal::Difference);
    let constraints = Constraints {
        queens: squares(&stored.queens),
        blocked: squares(&stored.blocked),
        excluded_diagonals: sums.chain(differences).collect(),
    };
    Problem::new(stored.n.into(), constraints).map_err(D::Error::custom)
}
