//! Puzzles against a naive backtracker, and a naive follower of the rules in docs/puzzles.md.

use std::collections::BTreeSet;

use sha2::{Digest, Sha256};

use super::{Clues, Puzzle, Recipe};
use crate::board::{Matrix, Square};
use crate::solver::Solver;

fn attack(a: Square, b: Square) -> bool {
    let rows = a.row.abs_diff(b.row);
    let columns = a.column.abs_diff(b.column);
    a != b && (rows == 0 || columns == 0 || rows == columns)
}

fn open_squares(recipe: &Recipe, clues: &[Square]) -> Vec<Square> {
    let is_open = |square: &Square| match recipe.clues {
        Clues::Queens => !clues.iter().any(|&clue| attack(clue, *square)),
        Clues::Blocked => !clues.contains(square),
    };
    Matrix::full(recipe.n).squares().filter(is_open).collect()
}

fn with_queen(open: &[Square], queen: Square) -> Vec<Square> {
    open.iter().copied().filter(|&it| !attack(it, queen)).collect()
}

/// Up to two solutions on the `open` squares, which have their queens above `row` already.
fn solutions(n: usize, open: &[Square], row: u32) -> Vec<Vec<u8>> {
    if row as usize == n {
        return vec![open.iter().map(|it| it.column as u8).collect()];
    }
    let queens = open.iter().filter(|it| it.row == row);
    queens.flat_map(|&queen| solutions(n, &with_queen(open, queen), row + 1)).take(2).collect()
}

/// What the rules of `level` leave open, or None at a dead end.
fn follow_rules(n: usize, mut open: Vec<Square>, level: u32) -> Option<Vec<Square>> {
    loop {
        let before = open.len();
        for (line, is_row) in (0..n as u32).flat_map(|line| [(line, true), (line, false)]) {
            let mut squares =
                open.iter().filter(|it| line == if is_row { it.row } else { it.column });
            if let (&only, None) = (squares.next()?, squares.next()) {
                open = with_queen(&open, only);
            }
        }
        if open.len() == before && level > 0 {
            let is_possible =
                |queen: &Square| follow_rules(n, with_queen(&open, *queen), level - 1).is_some();
            open = open.iter().copied().filter(is_possible).collect();
        }
        if open.len() == before {
            return Some(open);
        }
    }
}

/// Whether `clues` leave one solution, and more without any one of them.
fn is_puzzle(recipe: &Recipe, clues: &[Square]) -> bool {
    let count = |clues: &[Square]| solutions(recipe.n, &open_squares(recipe, clues), 0).len();
    count(clues) == 1
        && (0..clues.len()).all(|at| count(&[&clues[..at], &clues[at + 1..]].concat()) == 2)
}

/// Checks that `puzzle` is one, and has the solution and the difficulty that it says.
fn assert_sound(recipe: &Recipe, puzzle: &Puzzle) {
    let Puzzle { clues, solution, difficulty } = puzzle;
    let n = recipe.n;
    let clues = Vec::from_iter(clues.squares());
    let open = open_squares(recipe, &clues);
    assert!(is_puzzle(recipe, &clues) && solutions(n, &open, 0)[0] == *solution, "{clues:?}");
    let solves = |level: &u32| follow_rules(n, open.clone(), *level).unwrap().len() == n;
    assert_eq!((0..=*difficulty).find(solves), Some(*difficulty), "{clues:?}");
}

fn recipe(n: usize, clues: Clues) -> Recipe {
    Recipe { n, clues, difficulty: 0..=u32::MAX, seed: 7 }
}

fn solver() -> Solver {
    Solver::new(None, 0).unwrap()
}

fn check_random_puzzles(clues: Clues, each: u64) {
    let mut difficulties = BTreeSet::new();
    for recipe in (6..=12).map(|n| recipe(n, clues)) {
        for number in 0..each {
            let puzzle = solver().random_puzzle(&recipe, number, &()).unwrap().unwrap();
            assert_sound(&recipe, &puzzle);
            difficulties.insert(puzzle.difficulty);
        }
    }
    assert!(difficulties.len() > 1);
}

#[test]
fn random_puzzles_are_unique_minimal_and_as_hard_as_they_say() {
    check_random_puzzles(Clues::Queens, 150);
    check_random_puzzles(Clues::Blocked, 6);
}

#[test]
#[ignore = "takes some minutes"]
fn so_are_a_thousand_with_blocked_squares() {
    check_random_puzzles(Clues::Blocked, 150);
}

#[test]
fn the_list_of_all_puzzles_has_each_set_of_clues_that_is_one() {
    let queens = (4..=8).map(|n| (recipe(n, Clues::Queens), n));
    for (recipe, most_clues) in
        queens.chain([(recipe(4, Clues::Blocked), 2), (recipe(6, Clues::Blocked), 3)])
    {
        for solution in solver().solutions_for(&recipe, &()).unwrap() {
            let mut sets = vec![Vec::new()];
            for square in
                Matrix::full(recipe.n).squares().filter(|&it| recipe.is_clue_to(&solution, it))
            {
                let short = sets.iter().filter(|set| set.len() < most_clues);
                sets.extend(Vec::from_iter(short.map(|set| [&set[..], &[square]].concat())));
            }
            let expected =
                BTreeSet::from_iter(sets.into_iter().filter(|set| is_puzzle(&recipe, set)));
            let listed = solver().all_puzzles(&recipe, &solution, &()).unwrap();
            listed.iter().for_each(|puzzle| assert_sound(&recipe, puzzle));
            assert_eq!(listed.len(), expected.len());
            assert_eq!(
                BTreeSet::from_iter(listed.iter().map(|it| Vec::from_iter(it.clues.squares()))),
                expected
            );
        }
    }
}

#[test]
fn a_seed_keeps_its_puzzles() {
    let mut digest = Sha256::new();
    for recipe in [recipe(9, Clues::Queens), recipe(64, Clues::Queens), recipe(11, Clues::Blocked)]
    {
        let puzzle = solver().random_puzzle(&recipe, 3, &()).unwrap().unwrap();
        digest.update(
            [puzzle.clues.to_bytes(), puzzle.solution, vec![puzzle.difficulty as u8]].concat(),
        );
    }
    assert_eq!(hex::encode(&digest.finalize()[..8]), "6a0514c5e7957ded");
}
