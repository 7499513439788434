//! What a text has that could be part of a square or of a board.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::known::{self, Meaning};
use super::numbers::{Number, numbers_in};
use super::symbols::PossibleRows;
use crate::notation::chess::ChessSquare;

/// The numbers, letters and symbols of a text that could name squares.
#[derive(Clone, Debug, Default)]
pub struct Traces {
    /// The whole numbers, from the lowest up.
    numbers: Vec<u32>,
    /// For each thing that is written like a chess square, the smallest board that has it.
    squares: Vec<u32>,
    /// The places in the alphabet of the letters that stand alone, unless they are in its order.
    letters: Vec<u32>,
    /// The length of each number whose digits could be the columns of a board.
    packed: Vec<u32>,
    drawn: PossibleRows,
    /// A hash that is the same for texts that differ only in their numbers.
    pub pattern: u64,
    pub has_words: bool,
    /// Whether it has a mark that a plain table of numbers would not.
    pub has_marks: bool,
}

impl Traces {
    pub fn of(text: &str) -> Self {
        let mut traces = Self {
            letters: lone_letters(text),
            drawn: PossibleRows::in_text(text),
            pattern: pattern_of(text),
            has_words: text.contains(char::is_alphabetic),
            has_marks: text.contains(|it: char| !it.is_alphanumeric() && !" \t.,|".contains(it)),
            ..Self::default()
        };
        let numbers = numbers_in(text);
        for (number, meaning) in numbers.iter().zip(known::meanings(&numbers)) {
            match meaning {
                Meaning::Known => {}
                Meaning::TimeOrSquare(least_n) => traces.squares.push(least_n),
                Meaning::Unknown => traces.add(number),
            }
        }
        traces.numbers.sort_unstable();
        traces
    }

    fn add(&mut self, number: &Number) {
        let digits = number.digits.as_bytes();
        // Zeros and ones that start with a zero could be a row of a matrix.
        if digits.len() > 4 && digits[0] == b'0' && digits.iter().all(|&digit| digit <= b'1') {
            return self.drawn.add_row(digits.len());
        }
        if could_be_columns(digits) {
            self.packed.push(digits.len() as u32);
        }
        // Three or more digits that start with a zero are part of `1,024` or of an id.
        if digits.len() < 3 || digits[0] != b'0' {
            self.numbers.push(number.value);
            self.squares.extend(file_beside(number).map(|file| file.max(number.value)));
        }
    }

    /// The smallest board on which the text could hold a square: it has two numbers that fit, a
    /// chess square, or a row of symbols.
    pub fn least_n(&self) -> Option<u32> {
        let drawn = self.has_row().then_some(0);
        self.squares.iter().copied().chain(self.numbers.get(1).copied()).chain(drawn).min()
    }

    pub fn lowest_number(&self) -> Option<u32> {
        self.numbers.first().copied()
    }

    /// Whether the text has symbols that could be a row of a drawing.
    pub fn has_row(&self) -> bool {
        self.drawn.rows > 0
    }

    /// How many rows of a board of `n` it could give the columns of.
    pub fn most_queens(&self, n: u32) -> usize {
        let fitting = |all: &[u32]| all.iter().filter(|&&it| it <= n).count();
        let most = (n as usize).pow(2).saturating_sub(n as usize);
        // Labels among the rows may run several of them together.
        let is_drawn = self.drawn.rows >= n as usize
            || self.drawn.rows > 1 && self.drawn.symbols >= most
            || self.has_row() && self.drawn.symbols.abs_diff((n as usize).pow(2)) <= n as usize;
        let whole = if is_drawn || self.packed.contains(&n) { n as usize } else { 0 };
        [fitting(&self.numbers), fitting(&self.squares), fitting(&self.letters), whole]
            .into_iter()
            .fold(0, usize::max)
    }
}

/// The column that a letter beside `number` would name, as in `b4`, `Qb4`, `b-4` or `(4, b)`.
fn file_beside(number: &Number) -> Option<u32> {
    file_before(number).into_iter().chain(file_after(number)).min()
}

/// Whether `symbol` may stand between the letter and the number of a square.
fn is_mark(symbol: char) -> bool {
    !symbol.is_alphanumeric() && symbol != '=' && symbol != ':'
}

fn file_before(number: &Number) -> Option<u32> {
    let text = number.before.trim_end_matches(is_mark);
    let word = &text[text.trim_end_matches(char::is_alphabetic).len()..];
    let gap = &number.before[text.len()..];
    match gap {
        "" => file_of(word),
        " " if word.eq_ignore_ascii_case("a") || word == "I" => None,
        _ if gap.len() <= 3 && word.chars().count() == 1 => file_of(word),
        _ => None,
    }
}

fn file_after(number: &Number) -> Option<u32> {
    let text = number.after.trim_start_matches(is_mark);
    let word = &text[..text.len() - text.trim_start_matches(char::is_alphabetic).len()];
    let gap = &number.after[..number.after.len() - text.len()];
    // After a space, or in capitals, it is more likely a unit, as in `3 s` and `2D`.
    let is_close =
        !gap.trim().is_empty() && gap.len() <= 3 || gap.is_empty() && word.to_lowercase() == word;
    file_of(word).filter(|_| is_close && word.chars().count() == 1 && word != "a")
}

/// The column that `word` would name, from 1. One letter of another alphabet could be any column.
fn file_of(word: &str) -> Option<u32> {
    let mut letters = word.chars();
    match (letters.next()?, letters.next()) {
        (letter, None) if !letter.is_ascii() => {
            (letter.is_lowercase() || letter.is_uppercase()).then_some(1)
        }
        _ => Some(ChessSquare::parse(&format!("{word}1"))?.least_n()),
    }
}

/// The places in the alphabet of the letters that stand alone. Letters in the alphabet's order are
/// a heading, and give none.
fn lone_letters(text: &str) -> Vec<u32> {
    let words = text.split(|it: char| !it.is_alphabetic());
    let place = |word: &str| match word.as_bytes() {
        [letter] => Some(u32::from(letter.to_ascii_lowercase() - b'a') + 1),
        _ => None,
    };
    let letters = Vec::from_iter(words.filter_map(place));
    if letters.is_sorted_by(|a, b| a + 1 == *b) { Vec::new() } else { letters }
}

/// Whether `digits` could be a board such as `15863724`: nearly all differ, and none is greater
/// than their count. Four digits must all differ, or many years would pass.
fn could_be_columns(digits: &[u8]) -> bool {
    let length = digits.len();
    let fits = |digit: &u8| digit.is_ascii_digit() && usize::from(digit - b'0') <= length;
    if !(4..=10).contains(&length) || !digits.iter().all(fits) {
        return false;
    }
    let different = digits.iter().fold(0u16, |set, digit| set | 1 << (digit - b'0')).count_ones();
    different as usize + usize::from(length > 4) >= length
}

/// A hash of `text` without its numbers and spaces.
fn pattern_of(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.split(|it: char| it.is_numeric() || it.is_whitespace())
        .filter(|piece| !piece.is_empty())
        .for_each(|piece| piece.hash(&mut hasher));
    hasher.finish()
}
