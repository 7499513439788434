//! Answers from the rules alone. They share no code with the product.

use std::collections::{BTreeSet, HashSet};

use super::proto::{Constraints, Square, diagonal::Line};

/// A square, as its row and its column.
type At = (i32, i32);
type Squares = BTreeSet<At>;

/// The solutions in order, by naive backtracking. `unique` keeps the least of those that a
/// symmetry of the open squares turns into each other.
pub fn solutions(n: i32, constraints: &Option<Constraints>, unique: bool) -> Vec<Vec<u8>> {
    let given = constraints.clone().unwrap_or_default();
    let is_open = |&square: &At| {
        let is_spared = |queen: &Square| at(queen) == square || !attack(at(queen), square);
        allows(&given, square) && given.queens.iter().all(is_spared)
    };
    let open = Squares::from_iter((0..n * n).map(|at| (at / n, at % n)).filter(is_open));
    let mut all = Vec::new();
    extend(n, &open, &mut Vec::new(), &mut all);
    if unique {
        let symmetries = Vec::from_iter((0..8).filter(|&it| image(n, &open, it) == open));
        all.retain(|queens| symmetries.iter().all(|&it| *queens <= image(n, queens, it)));
    }
    all.iter().map(|queens| queens.iter().map(|&(_, column)| column as u8).collect()).collect()
}

/// Whether `columns` solves the problem. It is quick enough for boards of any size.
pub fn is_solution(n: i32, constraints: &Option<Constraints>, columns: &[i32]) -> bool {
    let given = constraints.clone().unwrap_or_default();
    let queens = || (0..).zip(columns.iter().copied());
    // How many columns hold a queen, or with a `slope` of 1 or -1, how many diagonals.
    let lines_used =
        |slope| HashSet::<i32>::from_iter(queens().map(|(row, column)| column + slope * row)).len();
    [columns.len(), lines_used(-1), lines_used(0), lines_used(1)] == [n as usize; 4]
        && queens().all(|queen| (0..n).contains(&queen.1) && allows(&given, queen))
        && given.queens.iter().all(|queen| columns[queen.row() as usize] == queen.column())
}

fn at(square: &Square) -> At {
    (square.row(), square.column())
}

fn attack(one: At, other: At) -> bool {
    let rows_apart = one.0.abs_diff(other.0);
    let columns_apart = one.1.abs_diff(other.1);
    rows_apart == 0 || columns_apart == 0 || rows_apart == columns_apart
}

/// Whether a square is neither blocked nor on an excluded diagonal.
fn allows(given: &Constraints, place: At) -> bool {
    let (row, column) = place;
    let through = [Some(Line::Sum(row + column)), Some(Line::Difference(row - column))];
    given.blocked.iter().all(|square| at(square) != place)
        && given.excluded_diagonals.iter().all(|diagonal| !through.contains(&diagonal.line))
}

/// Adds to `all` every solution that goes on from `queens` on `open` squares.
fn extend(n: i32, open: &Squares, queens: &mut Vec<At>, all: &mut Vec<Squares>) {
    let row = queens.len() as i32;
    if row == n {
        return all.push(queens.iter().copied().collect());
    }
    for &square in open.range((row, 0)..(row, n)) {
        if queens.iter().all(|&queen| !attack(queen, square)) {
            queens.push(square);
            extend(n, open, queens, all);
            queens.pop();
        }
    }
}

/// Mirrors if `symmetry` is 4 or more, and then makes that many quarter turns.
fn image(n: i32, squares: &Squares, symmetry: usize) -> Squares {
    let map = |&(row, column): &At| {
        let start = if symmetry < 4 { (row, column) } else { (row, n - 1 - column) };
        (0..symmetry).fold(start, |(row, column), _| (column, n - 1 - row))
    };
    squares.iter().map(map).collect()
}
