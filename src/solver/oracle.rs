//! The tests' oracle: naive backtracking that shares no code with the solver.

use super::plan::Tally;
use crate::board::Matrix;

/// The solutions that `tally` counts, in lexicographic order.
pub fn solutions(matrix: &Matrix, tally: Tally) -> Vec<Vec<u8>> {
    let n = matrix.n();
    let open: Vec<(usize, usize)> = (0..n * n)
        .map(|at| (at / n, at % n))
        .filter(|&(row, column)| matrix.rows()[row] >> column & 1 == 1)
        .collect();
    let mut all = Vec::new();
    extend(n, &open, &mut Vec::new(), &mut all);
    if tally == Tally::Unique {
        let symmetries: Vec<usize> =
            (0..8).filter(|&symmetry| image(n, &open, symmetry) == open).collect();
        all.retain(|queens| {
            symmetries.iter().all(|&symmetry| *queens <= image(n, queens, symmetry))
        });
    }
    all.iter().map(|queens| queens.iter().map(|&(_, column)| column as u8).collect()).collect()
}

/// Squares as pairs of row and column, so that not even `Square` is shared with the solver.
type Squares = Vec<(usize, usize)>;

/// Adds to `all` every solution that starts with `queens`, which fill the top rows.
fn extend(n: usize, open: &[(usize, usize)], queens: &mut Squares, all: &mut Vec<Squares>) {
    if queens.len() == n {
        return all.push(queens.clone());
    }
    let next = queens.len();
    let from_next_row = open.iter().skip_while(|&&(row, _)| row < next);
    for &(row, column) in from_next_row.take_while(|&&(row, _)| row == next) {
        if queens.iter().all(|&(r, c)| c != column && c.abs_diff(column) != row - r) {
            queens.push((row, column));
            extend(n, open, queens, all);
            queens.pop();
        }
    }
}

/// The sorted image of `squares` under one of the symmetries 0 to 7. It mirrors them if `symmetry`
/// is 4 or more, and then makes `symmetry` quarter turns.
fn image(n: usize, squares: &[(usize, usize)], symmetry: usize) -> Squares {
    let map = |&(row, column): &(usize, usize)| {
        let start = if symmetry < 4 { (row, column) } else { (row, n - 1 - column) };
        (0..symmetry).fold(start, |(row, column), _| (column, n - 1 - row))
    };
    let mut image: Squares = squares.iter().map(map).collect();
    image.sort_unstable();
    image
}

/// A chi-squared test of `draws`, each of which is one of so many `choices`. It is two-sided, so
/// draws that are too even fail as well.
#[track_caller]
pub fn assert_uniform(draws: &[usize], choices: usize) {
    let mut seen = vec![0.0; choices];
    let mean = draws.len() as f64 / choices as f64;
    draws.iter().for_each(|&choice| seen[choice] += 1.0);
    let chi_squared: f64 = seen.iter().map(|seen: &f64| (seen - mean).powi(2) / mean).sum();
    let freedom = (choices - 1) as f64;
    assert!(
        (chi_squared - freedom).abs() < 3.5 * (2.0 * freedom).sqrt(),
        "{chi_squared} for {choices}"
    );
}
