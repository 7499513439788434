//! What the records of a file say before any board is judged: their shapes, their sizes and their
//! base.

use std::collections::HashSet;

use crate::notation::number::as_size;
use crate::notation::place::{Numbering, Place};
use crate::notation::records::{Record, Used};
use crate::notation::shapes::{List, Setting};
use crate::notation::whole_board::base_of_permutation;

/// How a board is written. A program writes all of its boards in one way, or each in the same few.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shape {
    Grid(Used),
    List { setting: Setting, numbering: Numbering, label: u64 },
    Digits,
    ChessSquares,
    Pairs(Numbering),
}

/// How `record` is written, if it may be a board.
pub fn shape(record: &Record) -> Option<Shape> {
    Some(match record {
        Record::Grid(grid) => Shape::Grid(grid.used),
        Record::List(list) => {
            Shape::List { setting: list.setting, numbering: list.numbering, label: list.label }
        }
        Record::Number(_) => Shape::Digits,
        Record::Squares(places) => match places[0] {
            Place::Named(_) => Shape::ChessSquares,
            Place::Pair(_, numbering) => Shape::Pairs(numbering),
        },
        _ => return None,
    })
}

/// The row and the column of each square, as they are written. Chess squares count from 1.
pub fn pairs_of(places: &[Place]) -> impl ExactSizeIterator<Item = [i64; 2]> + Clone {
    places.iter().map(|place| match *place {
        Place::Pair(pair, _) => pair,
        Place::Named(name) => [name.rank().into(), name.file().into()],
    })
}

/// Where the rows start and where the columns do, if the record has each of them once.
pub fn firsts(record: &Record) -> Option<[u8; 2]> {
    match record {
        Record::List(list) => {
            base_of_permutation(list.columns.as_ref().ok()?.iter().copied()).map(|it| [it; 2])
        }
        Record::Number(digits) => {
            base_of_permutation(columns_of(digits)?.into_iter()).map(|it| [it; 2])
        }
        Record::Squares(places) => {
            let first = |axis: usize| base_of_permutation(pairs_of(places).map(|pair| pair[axis]));
            Some([first(0)?, first(1)?])
        }
        _ => None,
    }
}

/// The columns of a board that is written as one number, such as `15863724`.
pub fn columns_of(digits: &str) -> Option<Vec<i64>> {
    let is_packed = (4..=10).contains(&digits.len());
    digits.chars().map(|digit| digit.to_digit(10).filter(|_| is_packed).map(i64::from)).collect()
}

/// What shows a size, from the weakest up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    /// A lone `1`.
    One,
    /// Numbers that would be mostly off their board.
    Numbers,
    /// One number whose digits could be columns.
    Digits,
    /// A board, right or wrong.
    Board,
    /// A board with as many queens as rows, whose numbers show that no two share a line.
    Whole,
}

/// The size that a record shows. Sizes are ordered by their sign first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ShownSize {
    pub sign: Sign,
    pub n: usize,
}

impl ShownSize {
    pub fn is_sure(&self) -> bool {
        self.sign >= Sign::Board
    }

    pub fn is_whole(&self) -> bool {
        self.sign == Sign::Whole
    }
}

/// The size of `record` as a board, if it could be one.
pub fn size(record: &Record) -> Option<ShownSize> {
    let shown = |sign, n| Some(ShownSize { sign, n });
    let is_whole = firsts(record).is_some();
    match record {
        Record::Grid(grid) if grid.n == 0 => None,
        Record::Grid(grid) => {
            let is_whole = grid.fault.is_none() && grid.marks.len() == grid.n as usize;
            shown(if is_whole { Sign::Whole } else { Sign::Board }, grid.n as usize)
        }
        Record::List(list) if is_whole && list.length > 3 => shown(Sign::Whole, list.length),
        Record::List(list) if list.length == 0 => {
            let is_meant = list.numbering == Numbering::Format(0) && list.columns.is_ok();
            if is_meant { shown(Sign::Board, 0) } else { None }
        }
        Record::List(list) if list.is_tabled || list.is_mostly_negative() => None,
        Record::List(list) if list.least_n() as usize <= list.length => {
            shown(Sign::Board, list.length)
        }
        Record::List(list) if list.setting != Setting::Worded => shown(Sign::Numbers, list.length),
        Record::Squares(places) if is_whole && places.len() > 3 => shown(Sign::Whole, places.len()),
        Record::Squares(places) if places.len() > 1 || places[0].least_n() < 2 => {
            // A queen may be missing, so the highest number tells more than the number of squares
            // does.
            let numbers = || pairs_of(places).flatten();
            let highest =
                as_size(numbers().max()?) as usize + usize::from(numbers().any(|it| it == 0));
            let is_full = base_of_permutation(pairs_of(places).map(|pair| pair[0])).is_some()
                && places.len() > 3;
            let is_near = highest <= places.len() + 1;
            shown(Sign::Board, if is_full && !is_near { places.len() } else { highest })
        }
        // A number with a 0 is as likely a count.
        Record::Number(digits) if firsts(record) == Some([1, 1]) => {
            shown(Sign::Whole, digits.len())
        }
        Record::Number(digits) if columns_of(digits).is_some() => shown(Sign::Digits, digits.len()),
        Record::Number(digit) if digit == "1" => shown(Sign::One, 1),
        _ => None,
    }
}

/// Where the numbers of a file start, if its boards of `n` rows agree. Each shows it by a 0 or by
/// an n. Those that have each line once overrule the others, which may be wrong in just this.
pub fn shown_base<'a>(records: impl Iterator<Item = &'a Record>, n: usize) -> Option<u8> {
    let mut by_whole = HashSet::new();
    let mut by_others = HashSet::new();
    for record in records {
        let numbers = match record {
            Record::List(List { numbering: Numbering::Format(_), .. }) => continue,
            Record::List(list) if list.is_tabled && firsts(record).is_none() => continue,
            Record::List(list) => list.columns.clone().unwrap_or_default(),
            Record::Number(digits) => {
                columns_of(digits).filter(|it| it.len() == n).unwrap_or_default()
            }
            Record::Squares(places) => match places[0] {
                Place::Named(_) | Place::Pair(_, Numbering::Format(_)) => continue,
                Place::Pair(..) => pairs_of(places).flatten().collect(),
            },
            _ => continue,
        };
        let rows =
            if matches!(record, Record::Squares(_)) { numbers.len() / 2 } else { numbers.len() };
        match (firsts(record), numbers.contains(&0), numbers.contains(&(n as i64))) {
            (Some(firsts), ..) if rows > 3 || rows == n => by_whole.extend(firsts),
            (_, true, false) if rows == n => by_others.extend([0]),
            (_, false, true) if rows == n => by_others.extend([1]),
            _ => {}
        }
    }
    let bases = if by_whole.is_empty() { by_others } else { by_whole };
    bases.iter().next().copied().filter(|_| bases.len() == 1)
}

/// Whether each bare list starts with its own number, as in `1 2 4 1 3` above `2 3 1 4 2`. `n` is
/// the size to expect, if it is known.
pub fn are_numbered<'a>(records: impl Iterator<Item = &'a Record>, n: Option<u32>) -> bool {
    let lists = Vec::from_iter(records.filter_map(|record| match record {
        Record::List(List { setting: Setting::Alone { .. }, columns: Ok(columns), .. }) => {
            Some(&columns[..]).filter(|it| !it.is_empty())
        }
        _ => None,
    }));
    let is_board = |columns: &[i64]| {
        let fits = n.map_or(columns.len() > 3, |n| columns.len() == n as usize);
        fits && base_of_permutation(columns.iter().copied()).is_some()
    };
    let boards_after =
        |skipped: usize| lists.iter().filter(|list| is_board(&list[skipped..])).count();
    lists.len() > 1
        && (0..=1).contains(&lists[0][0])
        && lists.is_sorted_by(|a, b| a[0].checked_add(1) == Some(b[0]))
        && 2 * boards_after(1) >= lists.len()
        && boards_after(1) > boards_after(0)
}

/// Whether `numbers` are a whole board in a notation that is not read: its pairs or its matrix in
/// one list, or a bit for each row. As columns they would be a wrong board.
pub fn is_other_notation(numbers: &[i64]) -> bool {
    let axis = |first| numbers.iter().copied().skip(first).step_by(2);
    let are_pairs = numbers.len() >= 8
        && numbers.len().is_multiple_of(2)
        && base_of_permutation(axis(0)).is_some()
        && base_of_permutation(axis(1)).is_some();
    let bit =
        |&number: &i64| if number.count_ones() == 1 { number.trailing_zeros().into() } else { -1 };
    are_pairs || numbers.len() > 3 && base_of_permutation(numbers.iter().map(bit)) == Some(0)
}
