//! Problems to ask about, and their answers from sources other than the solver.

pub use super::oracle::{is_solution, solutions};
use super::proto::{Constraints, Diagonal, Square, diagonal::Line};

/// OEIS A000170, from n = 0.
pub const TOTALS: [u64; 25] = [
    1,
    1,
    0,
    0,
    2,
    10,
    4,
    40,
    92,
    352,
    724,
    2680,
    14200,
    73712,
    365596,
    2279184,
    14772512,
    95815104,
    666090624,
    4968057848,
    39029188884,
    314666222712,
    2691008701644,
    24233937684440,
    227514171973736,
];
/// OEIS A002562, from n = 0.
pub const UNIQUE: [u64; 20] = [
    1, 1, 0, 0, 1, 2, 1, 6, 12, 46, 92, 341, 1787, 9233, 45752, 285053, 1846955, 11977939,
    83263591, 621012754,
];
/// OEIS A059963: the solutions of n = 12 by the column of the first row's queen.
pub const FIRST_ROW_OF_12: [u64; 12] =
    [500, 806, 1165, 1359, 1631, 1639, 1639, 1631, 1359, 1165, 806, 500];

/// The published count of the empty board, in decimal as the API gives it.
pub fn total(n: i32) -> String {
    TOTALS[n as usize].to_string()
}

pub fn squares(squares: &[(i32, i32)]) -> Vec<Square> {
    squares.iter().map(|&(row, column)| Square { row: Some(row), column: Some(column) }).collect()
}

pub fn queens(placed: &[(i32, i32)]) -> Option<Constraints> {
    Some(Constraints { queens: squares(placed), ..Constraints::default() })
}

pub fn blocked(closed: &[(i32, i32)]) -> Option<Constraints> {
    Some(Constraints { blocked: squares(closed), ..Constraints::default() })
}

/// A seeded linear congruential generator.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, bound: i32) -> i32 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as i32 % bound
    }

    /// Constraints of every kind, which are symmetric under a half turn one time in three.
    pub fn constraints(&mut self, n: i32) -> Option<Constraints> {
        let is_symmetric = self.below(3) == 0;
        let mut squares_up_to = |most| {
            let len = self.below(most + 1);
            Vec::from_iter((0..len).map(|_| (self.below(n), self.below(n))))
        };
        let placed = squares_up_to(1);
        let mut closed = squares_up_to(n);
        let crossed = squares_up_to(1);
        if is_symmetric {
            closed
                .extend(closed.clone().iter().map(|&(row, column)| (n - 1 - row, n - 1 - column)));
            return blocked(&closed);
        }
        let through = |&(row, column): &(i32, i32)| Diagonal {
            line: Some(if row % 2 == 0 {
                Line::Sum(row + column)
            } else {
                Line::Difference(row - column)
            }),
        };
        let excluded_diagonals = crossed.iter().map(through).collect();
        Some(Constraints {
            queens: squares(&placed),
            blocked: squares(&closed),
            excluded_diagonals,
        })
    }
}
