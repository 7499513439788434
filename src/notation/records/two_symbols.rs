//! Reads a whole board in symbols that nobody has named. Of two symbols, the one that comes n times is the
//! queen. A chequered board has two for its open squares, each on one colour.

use crate::board::Square;
use crate::notation::fen::QUEENS;

/// The symbols of the boards so far, so that a wrong board in the same ones can be read too.
#[derive(Default)]
pub struct TwoSymbols {
    queen: Option<char>,
    open: Vec<char>,
}

impl TwoSymbols {
    /// The queens, if `rows` are such a board.
    pub fn queens(&mut self, rows: &[&str]) -> Option<Vec<Square>> {
        let n = rows.len();
        if n < 4 || rows.iter().any(|row| row.chars().count() != n) {
            return None;
        }
        let mut squares_of: Vec<(char, Vec<Square>)> = Vec::new();
        for (row, cells) in (0..).zip(rows) {
            for (column, symbol) in (0..).zip(cells.chars()) {
                let square = Square::new(row, column);
                match squares_of.iter_mut().find(|entry| entry.0 == symbol) {
                    Some((_, squares)) => squares.push(square),
                    None => squares_of.push((symbol, vec![square])),
                }
            }
        }
        let is_known = |symbol| self.queen == Some(symbol) || self.open.contains(&symbol);
        if !squares_of.iter().all(|entry| is_known(entry.0)) {
            self.learn(&squares_of, n)?;
        }
        let queens = squares_of.into_iter().find(|entry| Some(entry.0) == self.queen);
        Some(queens.map_or(Vec::new(), |entry| entry.1))
    }

    fn learn(&mut self, squares_of: &[(char, Vec<Square>)], n: usize) -> Option<()> {
        let (queens, open): (Vec<_>, Vec<_>) =
            squares_of.iter().partition(|entry| entry.1.len() == n);
        let is_one_colour = |squares: &[Square]| {
            let colour = |square: &Square| (square.row + square.column) % 2;
            squares.iter().all(|square| colour(square) == colour(&squares[0]))
        };
        let is_board = queens.len() == 1
            && (open.len() == 1
                || open.len() == 2 && open.iter().all(|entry| is_one_colour(&entry.1)))
            && !open.iter().any(|entry| QUEENS.contains(&entry.0));
        is_board.then(|| {
            self.queen = Some(queens[0].0);
            self.open = open.iter().map(|entry| entry.0).collect();
        })
    }
}
