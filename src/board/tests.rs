//! Problems refuse what is off the board, and matrices keep one key under all symmetries.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn squares(list: &[(u32, u32)]) -> Vec<Square> {
    list.iter().map(|&(row, column)| Square::new(row, column)).collect()
}

fn problem(n: i64, queens: &[(u32, u32)], blocked: &[(u32, u32)]) -> Result<Problem, ProblemError> {
    Problem::new(
        n,
        Constraints {
            queens: squares(queens),
            blocked: squares(blocked),
            excluded_diagonals: Vec::new(),
        },
    )
}

fn matrices(max_n: usize) -> impl Strategy<Value = Matrix> {
    (0..=max_n).prop_flat_map(|n| prop::collection::vec(any::<u64>(), n)).prop_map(|rows| {
        let mut matrix = Matrix::full(rows.len());
        rows.into_iter().enumerate().for_each(|(row, open)| matrix.restrict(row, open));
        matrix
    })
}

#[test]
fn a_value_out_of_range_is_named_with_its_range() {
    let message = |result: Result<Problem, ProblemError>| result.unwrap_err().to_string();
    assert_eq!(message(problem(-1, &[], &[])), "n is -1, but must be from 0 to 1000000");
    assert_eq!(
        message(problem(8, &[(0, 0), (1, 8)], &[])),
        "constraints.queens[1].column is 8, but must be from 0 to 7"
    );
    let excluded_diagonals = vec![Diagonal::Difference(-8)];
    assert_eq!(
        message(Problem::new(8, Constraints { excluded_diagonals, ..Constraints::default() })),
        "constraints.excluded_diagonals[0].difference is -8, but must be from -7 to 7"
    );
}

#[test]
fn order_and_repeats_make_no_other_problem() {
    assert_eq!(problem(8, &[(4, 1), (3, 3), (4, 1)], &[]), problem(8, &[(3, 3), (4, 1)], &[]));
    assert_eq!(problem(8, &[(4, 1), (4, 1)], &[]).unwrap().attacking_pair(), None);
}

#[test]
fn attacking_queens_are_named() {
    let pair = problem(8, &[(0, 0), (1, 6), (3, 3)], &[]).unwrap().attacking_pair();
    assert_eq!(pair, Some((Square::new(0, 0), Square::new(3, 3))));
}

#[test]
fn only_a_solution_solves_a_problem() {
    let plain = problem(4, &[], &[]).unwrap();
    assert!(plain.is_solved_by(&[1, 3, 0, 2]));
    for wrong in
        [&[1, 3, 0][..], &[1, 3, 0, 4], &[1, 3, 1, 2], &[0, 1, 3, 2], &[1, 3, 2, 0], &[0, 3, 1, 2]]
    {
        assert!(!plain.is_solved_by(wrong), "{wrong:?}");
    }
    assert!(!problem(4, &[(0, 2)], &[]).unwrap().is_solved_by(&[1, 3, 0, 2]));
    assert!(!problem(4, &[], &[(1, 3)]).unwrap().is_solved_by(&[1, 3, 0, 2]));
}

#[test]
fn a_matrix_closes_what_the_problem_does_not_allow() {
    let excluded_diagonals = vec![Diagonal::Sum(3), Diagonal::Difference(-2)];
    let constraints =
        Constraints { blocked: squares(&[(4, 4)]), excluded_diagonals, queens: Vec::new() };
    let problem = Problem::new(5, constraints).unwrap();
    let allowed: Vec<_> =
        Matrix::full(5).squares().filter(|&square| problem.allows(square)).collect();
    assert_eq!(allowed.len(), 25 - 4 - 3 - 1);
    assert_eq!(problem.matrix().unwrap().squares().collect::<Vec<_>>(), allowed);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_eight_images_share_one_key(matrix in matrices(64)) {
        for symmetry in Symmetry::ALL {
            let image = matrix.transformed(symmetry);
            for square in matrix.squares() {
                prop_assert!(image.is_open(symmetry.square(matrix.n() as u32, square)));
            }
            prop_assert_eq!(image.canonical().to_bytes(), matrix.canonical().to_bytes());
        }
        prop_assert_eq!(Matrix::from_bytes(&matrix.to_bytes()), Some(matrix));
    }

    #[test]
    fn only_images_share_a_key(
        a in matrices(2),
        b in matrices(2),
        large in matrices(64),
        at: prop::sample::Index
    ) {
        let mut smaller = large.clone();
        let open: Vec<_> = large.squares().collect();
        if !open.is_empty() {
            smaller.block(open[at.index(open.len())]);
        }
        for (a, b) in [(a, b), (large, smaller)] {
            let is_image = Symmetry::ALL.iter().any(|&symmetry| a.transformed(symmetry) == b);
            prop_assert_eq!(a.canonical().to_bytes() == b.canonical().to_bytes(), is_image);
        }
    }
}
