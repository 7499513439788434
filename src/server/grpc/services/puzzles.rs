//! Generate's request and responses.

use super::request::{invalid, known, missing};
use super::response::square;
use crate::board::{Matrix, ProblemError, Square};
use crate::server::grpc::proto::{self, GenerateRequest, GenerateResponse};
use crate::server::queries::{MAX_PUZZLES, PuzzleBatch};
use crate::server::values::Error;
use crate::solver::{Clues, Puzzle, Recipe};

/// The puzzles that a request asks for.
pub struct PuzzleOrder {
    /// There is a recipe for each size of board, so never none.
    pub recipes: Vec<Recipe>,
    /// The number of puzzles in all.
    pub size: u64,
}

/// Validates a request.
pub fn order(request: GenerateRequest) -> Result<PuzzleOrder, Error> {
    let GenerateRequest { n, size, seed, clues, min_difficulty, max_difficulty, max_n } = request;
    let clues = match known("clues", clues)? {
        proto::Clues::Unspecified => Clues::Queens,
        proto::Clues::Blocked => Clues::Blocked,
    };
    let n = n.ok_or_else(|| missing("n"))?;
    let n = ProblemError::check(|| "n".to_owned(), n.into(), clues.sizes())?;
    let last = max_n.map_or(n, i64::from);
    let last = ProblemError::check(|| "max_n".to_owned(), last, n..=*clues.sizes().end())?;
    let difficulty = min_difficulty..=max_difficulty.unwrap_or(u32::MAX);
    if difficulty.is_empty() {
        return Err(invalid("max_difficulty", "is less than min_difficulty"));
    }
    if size > MAX_PUZZLES {
        return Err(invalid("size", format!("is {size}, but may be at most {MAX_PUZZLES}")));
    }
    let recipe = |n| Recipe { n, clues, difficulty: difficulty.clone(), seed };
    let recipes = Vec::from_iter((n as usize..=last as usize).map(recipe));
    let size = if size == 0 { recipes.len() as u64 } else { size };
    Ok(PuzzleOrder { recipes, size })
}

pub fn response(batch: PuzzleBatch, clues: Clues) -> GenerateResponse {
    GenerateResponse {
        puzzles: batch.puzzles.into_iter().map(|it| puzzle(it, clues)).collect(),
        first_index: batch.first_index,
        shortfall: batch.shortfall.unwrap_or_default(),
        progress: batch.progress.unwrap_or_default(),
    }
}

fn puzzle(Puzzle { clues, solution, difficulty }: Puzzle, kind: Clues) -> proto::Puzzle {
    let squares = clues.squares().map(|it| square(&it)).collect();
    let (symbol, constraints) = match kind {
        Clues::Queens => ('Q', proto::Constraints { queens: squares, ..Default::default() }),
        Clues::Blocked => ('*', proto::Constraints { blocked: squares, ..Default::default() }),
    };
    let queens = Matrix::from_rows(solution.iter().map(|&column| 1 << column).collect());
    let queens = queens.expect("a solution is on its board");
    proto::Puzzle {
        n: clues.n() as i32,
        board: rows(&clues, symbol),
        solution: solution.into_iter().map(i32::from).collect(),
        difficulty,
        key: key(&rows(&clues.canonical(), symbol)),
        solution_key: key(&rows(&queens.canonical(), 'Q')),
        constraints: Some(constraints),
    }
}

/// A board as text, with `symbol` on each open square of `clues`.
fn rows(clues: &Matrix, symbol: char) -> Vec<String> {
    let lines = || 0..clues.n() as u32;
    let square = |row, column| if clues.is_open(Square::new(row, column)) { symbol } else { '.' };
    lines().map(|row| lines().map(|column| square(row, column)).collect()).collect()
}

/// A board on one line. As in FEN, a slash parts the rows, and a number stands for so many empty
/// squares.
fn key(rows: &[String]) -> String {
    let mut key = String::new();
    for stretch in rows.join("/").as_bytes().chunk_by(|&a, &b| a == b'.' && b == b'.') {
        match stretch[0] {
            b'.' => key += &stretch.len().to_string(),
            symbol => key.push(symbol.into()),
        }
    }
    key
}
