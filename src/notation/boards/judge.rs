//! Whether a board solves a problem, and if not, why.

use super::board::{Board, size_fault};
use crate::board::{Cause, Constraints, Problem, Square};
use crate::notation::{describe_cause, square_name};

impl Board {
    /// The column of each row's queen, or why this does not solve `problem`.
    pub fn columns_if_solving(self, problem: &Problem) -> Result<Vec<u32>, String> {
        let n = problem.n();
        if self.n != n {
            return Err(size_fault(self.n, n));
        }
        let mut queens = self.queens?;
        queens.sort_unstable();
        let columns = Vec::from_iter(queens.iter().map(|queen| queen.column));
        let fills_rows = queens.iter().map(|queen| queen.row).eq(0..n);
        match fills_rows && problem.is_solved_by(&columns) {
            true => Ok(columns),
            false => Err(fault(queens, problem)),
        }
    }
}

/// `queens` are in order, and no solution.
fn fault(queens: Vec<Square>, problem: &Problem) -> String {
    let n = problem.n();
    let placed = Problem::new(n.into(), Constraints { queens, ..Constraints::default() });
    let placed = placed.expect("a board's queens are on it");
    let queens = &placed.constraints().queens;
    if let Some(&queen) = queens.iter().find(|&&queen| !problem.allows(queen)) {
        let is_blocked = problem.constraints().blocked.contains(&queen);
        let place = if is_blocked { "a blocked square" } else { "an excluded diagonal" };
        return format!("the queen on {} stands on {place}", square_name(queen, n));
    }
    let mut given = problem.constraints().queens.iter();
    if let Some(&queen) = given.find(|queen| queens.binary_search(queen).is_err()) {
        return format!("the given queen on {} is missing", square_name(queen, n));
    }
    if let Some((first, second)) = placed.attacking_pair() {
        return describe_cause(&Cause::Attack(first, second), n);
    }
    if let Some(row) = (0..n).find(|&row| queens.get(row as usize).is_none_or(|it| it.row != row)) {
        return format!("row {} from the top has no queen", row + 1);
    }
    "a queen is listed twice".to_owned()
}
