//! Whether a board solves a problem, and if not, why.

use std::collections::HashMap;

use super::board::{Board, size_fault};
use crate::board::{Cause, Constraints, Problem, Square};
use crate::notation::{describe_cause, square_name};

/// All that is known of a board, for those who give partial credit.
pub struct Judgement {
    /// The queens, in order. There are none if the board is malformed.
    pub queens: Vec<Square>,
    /// The pairs of queens that share a line, whether or not another queen stands between them.
    pub attacking_pairs: u64,
    pub fault: Option<Fault>,
}

/// Why a board is no solution.
pub struct Fault {
    pub kind: FaultKind,
    pub reason: String,
    /// The squares that are at fault, if there are such.
    pub squares: Vec<Square>,
}

/// A board with several faults has the first of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    WrongSize,
    Malformed,
    Forbidden,
    GivenMissing,
    Attack,
    TooFew,
}

impl Board {
    /// The column of each row's queen, or why this does not solve `problem`.
    pub fn columns_if_solving(mut self, problem: &Problem) -> Result<Vec<u32>, String> {
        let columns = self.solution(problem);
        columns.ok_or_else(|| self.judge(problem).fault.expect("it is no solution").reason)
    }

    /// The columns, if this solves `problem`. It leaves the queens in order, and each only once.
    fn solution(&mut self, problem: &Problem) -> Option<Vec<u32>> {
        let queens = self.queens.as_mut().ok()?;
        queens.sort_unstable();
        queens.dedup();
        let columns = Vec::from_iter(queens.iter().map(|queen| queen.column));
        let fills_rows =
            self.n == problem.n() && queens.iter().map(|queen| queen.row).eq(0..self.n);
        (fills_rows && problem.is_solved_by(&columns)).then_some(columns)
    }

    pub fn judge(mut self, problem: &Problem) -> Judgement {
        if self.solution(problem).is_some() {
            return Judgement {
                queens: self.queens.unwrap_or_default(),
                attacking_pairs: 0,
                fault: None,
            };
        }
        let lines = QueensOnLines::of(self.queens.as_deref().unwrap_or_default());
        let without_squares = |kind, reason| Fault { kind, reason, squares: Vec::new() };
        let fault = match &self.queens {
            _ if self.n != problem.n() => {
                without_squares(FaultKind::WrongSize, size_fault(self.n, problem.n()))
            }
            Err(cause) => without_squares(FaultKind::Malformed, cause.clone()),
            Ok(queens) => fault(queens, &lines, problem),
        };
        Judgement {
            queens: self.queens.unwrap_or_default(),
            attacking_pairs: lines.pairs(),
            fault: Some(fault),
        }
    }
}

/// The first fault of `queens`, which are in order and no solution.
fn fault(queens: &[Square], lines: &QueensOnLines, problem: &Problem) -> Fault {
    let n = problem.n();
    let those = |all: &[Square], is_such: &dyn Fn(Square) -> bool| {
        Vec::from_iter(all.iter().copied().filter(|&square| is_such(square)))
    };
    let squares = those(queens, &|queen| !problem.allows(queen));
    if let Some(&queen) = squares.first() {
        let is_blocked = problem.constraints().blocked.contains(&queen);
        let place = if is_blocked { "a blocked square" } else { "an excluded diagonal" };
        let reason = format!("the queen on {} stands on {place}", square_name(queen, n));
        return Fault { kind: FaultKind::Forbidden, reason, squares };
    }
    let squares =
        those(&problem.constraints().queens, &|given| queens.binary_search(&given).is_err());
    if let Some(&queen) = squares.first() {
        let reason = format!("the given queen on {} is missing", square_name(queen, n));
        return Fault { kind: FaultKind::GivenMissing, reason, squares };
    }
    let squares = those(queens, &|queen| lines.is_attacked(queen));
    let attacked =
        Problem::new(n.into(), Constraints { queens: squares.clone(), ..Constraints::default() });
    if let Some((first, second)) = attacked.expect("a board's queens are on it").attacking_pair() {
        let reason = describe_cause(&Cause::Attack(first, second), n);
        return Fault { kind: FaultKind::Attack, reason, squares };
    }
    let row = (0..).zip(queens).take_while(|(row, queen)| queen.row == *row).count();
    let reason = format!("row {} from the top has no queen", row + 1);
    Fault { kind: FaultKind::TooFew, reason, squares: Vec::new() }
}

/// One row, column or diagonal, by its number among its like. Its tag is one byte, which is quicker
/// to hash.
#[derive(PartialEq, Eq, Hash)]
#[repr(u8)]
enum Line {
    Row(i32),
    Column(i32),
    Sum(i32),
    Difference(i32),
}

/// How many queens stand on each row, column and diagonal that has any.
struct QueensOnLines(HashMap<Line, u32>);

impl QueensOnLines {
    fn of(queens: &[Square]) -> Self {
        let mut counts = HashMap::with_capacity(4 * queens.len().min(64));
        for &queen in queens {
            for line in Self::through(queen) {
                *counts.entry(line).or_default() += 1;
            }
        }
        Self(counts)
    }

    fn through(queen: Square) -> [Line; 4] {
        let row = queen.row as i32;
        let column = queen.column as i32;
        [
            Line::Row(row),
            Line::Column(column),
            Line::Sum(row + column),
            Line::Difference(row - column),
        ]
    }

    fn is_attacked(&self, queen: Square) -> bool {
        Self::through(queen).iter().any(|line| self.0[line] > 1)
    }

    /// How many pairs attack each other. Two queens share one line at most, so none counts twice.
    fn pairs(&self) -> u64 {
        self.0.values().map(|&queens| u64::from(queens) * u64::from(queens - 1) / 2).sum()
    }
}
