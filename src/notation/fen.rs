//! Forsyth-Edwards Notation, such as `8/8/8/3Q4/1Q6/8/8/8`, for boards of any size.

use super::error::quoted;
use crate::board::Square;

pub const QUEENS: [char; 4] = ['Q', 'q', '♛', '♕'];

/// Whether `word` has the look of FEN, though it may be broken, a date or a fraction.
pub fn is_fen(word: &str) -> bool {
    let is_fen_symbol = |c: char| c.is_alphanumeric() || c == '/' || QUEENS.contains(&c);
    let is_rank = |rank: &&str| {
        !rank.is_empty() && rank.chars().all(|c| c.is_ascii_digit() || QUEENS.contains(&c))
    };
    word.contains('/')
        && word.chars().all(is_fen_symbol)
        && 2 * word.split('/').filter(is_rank).count() >= size(word)
}

/// The number of ranks, which is the size of the board.
pub fn size(fen: &str) -> usize {
    fen.split('/').count()
}

/// The queens of a position, or why it is not a square board of queens.
pub fn queens(fen: &str) -> Result<Vec<Square>, String> {
    let n = size(fen) as i64;
    let mut queens = Vec::new();
    for (row, rank) in (0..).zip(fen.split('/')) {
        let mut width = 0i64;
        for (index, gap) in rank.split(QUEENS).enumerate() {
            if index > 0 {
                queens.extend((width < n).then(|| Square::new(row as u32, width as u32)));
                width = width.saturating_add(1);
            }
            if let Some(piece) = gap.matches(|c: char| !c.is_ascii_digit()).next() {
                return Err(format!("{} is not a queen, the only piece allowed", quoted(piece)));
            }
            let empty = if gap.is_empty() { 0 } else { gap.parse().unwrap_or(i64::MAX) };
            width = width.saturating_add(empty);
        }
        if width != n {
            let number = n - row;
            let rank = quoted(rank);
            return Err(format!(
                "rank {number}, {rank}, has {width} squares, but there are {n} ranks"
            ));
        }
    }
    Ok(queens)
}
