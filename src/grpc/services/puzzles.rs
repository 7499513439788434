//! Generate's request and responses.

use super::request::{invalid, known, missing};
use crate::board::{Matrix, ProblemError, Square};
use crate::grpc::proto::{self, GenerateRequest, GenerateResponse};
use crate::queries::{MAX_PUZZLES, PuzzleBatch};
use crate::solver::{Clues, Puzzle, Recipe};
use crate::values::Error;

/// With the number of puzzles.
pub fn recipe(request: GenerateRequest) -> Result<(Recipe, u64), Error> {
    let GenerateRequest { n, size, seed, clues, min_difficulty, max_difficulty } = request;
    let clues = match known("clues", clues)? {
        proto::Clues::Unspecified => Clues::Queens,
        proto::Clues::Blocked => Clues::Blocked,
    };
    let n = ProblemError::check(
        || "n".to_owned(),
        n.ok_or_else(|| missing("n"))?.into(),
        clues.sizes(),
    )?;
    let difficulty = min_difficulty..=max_difficulty.unwrap_or(u32::MAX);
    if difficulty.is_empty() {
        return Err(invalid("max_difficulty", "is less than min_difficulty"));
    }
    if size > MAX_PUZZLES {
        return Err(invalid("size", format!("is {size}, but may be at most {MAX_PUZZLES}")));
    }
    Ok((Recipe { n: n as usize, clues, difficulty, seed }, size.max(1)))
}

pub fn response(batch: PuzzleBatch, clues: Clues) -> GenerateResponse {
    let symbol = if clues == Clues::Queens { 'Q' } else { '*' };
    let puzzle = |Puzzle { clues, solution, difficulty }| proto::Puzzle {
        n: clues.n() as i32,
        board: rows(&clues, symbol),
        solution: solution.into_iter().map(i32::from).collect(),
        difficulty,
        key: key(&rows(&clues.canonical(), symbol)),
    };
    GenerateResponse {
        puzzles: batch.puzzles.into_iter().map(puzzle).collect(),
        first_index: batch.first_index,
        shortfall: batch.shortfall.unwrap_or_default(),
    }
}

fn rows(clues: &Matrix, symbol: char) -> Vec<String> {
    let lines = || 0..clues.n() as u32;
    let square = |row, column| if clues.is_open(Square::new(row, column)) { symbol } else { '.' };
    lines().map(|row| lines().map(|column| square(row, column)).collect()).collect()
}

/// As in FEN, a number stands for so many empty squares.
fn key(rows: &[String]) -> String {
    let mut key = String::new();
    for run in rows.join("/").as_bytes().chunk_by(|&a, &b| a == b'.' && b == b'.') {
        match run[0] {
            b'.' => key += &run.len().to_string(),
            symbol => key.push(symbol.into()),
        }
    }
    key
}
