//! Squares as chess players name them: the letter is the column, and rank 1 is the bottom row.

use std::fmt;

use crate::board::Square;

/// A name such as `b4`. After `z` the columns go on as in a spreadsheet: `aa`, `ab` and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChessSquare {
    /// The column, which is 1 for `a`.
    file: u32,
    rank: u32,
    is_capital: bool,
}

impl ChessSquare {
    /// The name of `square` on an `n` × `n` board.
    pub fn of(square: Square, n: u32) -> Self {
        Self { file: square.column + 1, rank: n - square.row, is_capital: false }
    }

    /// Reads `b4`, and also `Qb4`, as chess players write a queen there.
    pub fn parse(text: &str) -> Option<Self> {
        text.bytes().last().filter(u8::is_ascii_digit)?;
        let text =
            text.strip_prefix('Q').filter(|it| it.starts_with(char::is_lowercase)).unwrap_or(text);
        let digits = text.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        let letters = &text[..text.len() - digits.len()];
        let mut file = 0u32;
        for letter in letters.bytes() {
            let place_in_alphabet = letter.to_ascii_lowercase() - b'a' + 1;
            file = file.checked_mul(26)?.checked_add(place_in_alphabet.into())?;
        }
        if file == 0 || digits.starts_with('+') {
            return None;
        }
        let is_capital = text.starts_with(char::is_uppercase);
        Some(Self { file, rank: digits.parse().ok()?, is_capital })
    }

    /// The size of the smallest board that has this square.
    pub fn least_n(self) -> u32 {
        self.file.max(self.rank)
    }

    /// Whether it starts with a capital, and so may be a title such as `P1`.
    pub fn is_capital(self) -> bool {
        self.is_capital
    }

    pub fn file(self) -> u32 {
        self.file
    }

    pub fn rank(self) -> u32 {
        self.rank
    }

    /// The square that this names on an `n` × `n` board.
    pub fn on_board(self, n: u32) -> Result<Square, String> {
        if n == 0 {
            return Err(format!("{self} is off the board: with n = 0 there are no squares"));
        }
        if self.file > n || !(1..=n).contains(&self.rank) {
            let last = Self { file: n, rank: n, is_capital: false };
            return Err(format!("{self} is off the {n} × {n} board, which runs from a1 to {last}"));
        }
        Ok(Square::new(n - self.rank, self.file - 1))
    }
}

/// The letters of `column`, counted from 0.
pub fn column_letters(column: u32) -> String {
    let letter = char::from(b'a' + (column % 26) as u8);
    match column / 26 {
        0 => letter.to_string(),
        higher => format!("{}{letter}", column_letters(higher - 1)),
    }
}

impl fmt::Display for ChessSquare {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", column_letters(self.file - 1), self.rank)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_count_from_the_bottom() {
        let square = |name: &str, n| ChessSquare::parse(name).unwrap().on_board(n);
        assert_eq!(square("c5", 8), Ok(Square::new(3, 2)));
        assert_eq!(square("A1", 8), Ok(Square::new(7, 0)));
        assert_eq!(square("ab30", 30), Ok(Square::new(0, 27)));
        for name in ["i1", "a9", "a0"] {
            assert!(square(name, 8).unwrap_err().contains("from a1 to h8"), "{name}");
        }
    }

    #[test]
    fn every_name_reads_back() {
        for line in (0..1000).chain([999_999]) {
            let square = Square::new(line, line);
            let name = ChessSquare::of(square, 1_000_000).to_string();
            assert_eq!(ChessSquare::parse(&name).unwrap().on_board(1_000_000), Ok(square));
        }
    }

    #[test]
    fn other_words_are_not_squares() {
        for text in ["", "b", "4", "4b", "b+4", "b-4", "b4.5", "é4", "zzzzzzzzzz1", "a99999999999"]
        {
            assert!(ChessSquare::parse(text).is_none(), "{text}");
        }
    }
}
