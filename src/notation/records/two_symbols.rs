//! Reads a whole board in symbols that nobody has named. Of two symbols, the one that comes n times
//! is the queen. A chequered board has two for its open squares, each on one colour.

use crate::board::Square;
use crate::notation::fen::QUEENS;

/// The symbols of the boards so far, so that a wrong board in the same ones can be read too.
#[derive(Default)]
pub struct TwoSymbols {
    queen: Option<char>,
    open: Vec<char>,
}

/// A symbol of a grid, and where it stands.
struct SymbolSquares {
    symbol: char,
    squares: Vec<Square>,
}

impl TwoSymbols {
    /// The queens, if `rows` are such a board.
    pub fn queens(&mut self, rows: &[&str]) -> Option<Vec<Square>> {
        let n = rows.len();
        if n < 4 || rows.iter().any(|row| row.chars().count() != n) {
            return None;
        }
        let mut all: Vec<SymbolSquares> = Vec::new();
        for (row, cells) in (0..).zip(rows) {
            for (column, symbol) in (0..).zip(cells.chars()) {
                let square = Square::new(row, column);
                match all.iter_mut().find(|it| it.symbol == symbol) {
                    Some(entry) => entry.squares.push(square),
                    None => all.push(SymbolSquares { symbol, squares: vec![square] }),
                }
            }
        }
        let is_known = |symbol| self.queen == Some(symbol) || self.open.contains(&symbol);
        if !all.iter().all(|it| is_known(it.symbol)) && !self.learn(&all, n) {
            return None;
        }
        let queens = all.into_iter().find(|it| Some(it.symbol) == self.queen);
        Some(queens.map_or(Vec::new(), |it| it.squares))
    }

    /// Takes on the symbols of a grid of `n` if they show which is the queen, and returns whether
    /// they do.
    fn learn(&mut self, all: &[SymbolSquares], n: usize) -> bool {
        let (queens, open): (Vec<_>, Vec<_>) = all.iter().partition(|it| it.squares.len() == n);
        let is_one_colour = |squares: &[Square]| {
            let colour = |square: &Square| (square.row + square.column) % 2;
            squares.iter().all(|square| colour(square) == colour(&squares[0]))
        };
        let is_board = queens.len() == 1
            && (open.len() == 1
                || open.len() == 2 && open.iter().all(|it| is_one_colour(&it.squares)))
            && !open.iter().any(|it| QUEENS.contains(&it.symbol));
        if is_board {
            self.queen = Some(queens[0].symbol);
            self.open = open.iter().map(|it| it.symbol).collect();
        }
        is_board
    }
}
