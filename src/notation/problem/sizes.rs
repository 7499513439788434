//! Lines of bare numbers: sizes such as `8` or `4..16`, or a size and then a square on each line, as
//! judges pose problems.

use super::parts::Parts;
use crate::notation::conventions::Conventions;
use crate::notation::draft::Draft;
use crate::notation::error::ParseError;
use crate::notation::number::whole_number;
use crate::notation::place::{Numbering, Place};

pub const MAX_PROBLEMS: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Numbers {
    One(i64),
    /// A size that says that it is one, as `n = 8` does.
    Named(i64),
    Two([i64; 2]),
}

pub fn starts(text: &str) -> bool {
    text.strip_prefix(['-', '+']).unwrap_or(text).starts_with(|c: char| c.is_ascii_digit())
}

/// The boards that an argument names. None if it does not start as a number does.
pub fn read_sizes(text: &str) -> Option<Result<Vec<Draft>, String>> {
    let board = |n| Draft::new(n).map(Draft::into_size);
    starts(text).then(|| range(text)?.map(board).collect())
}

pub fn is_range(text: &str) -> bool {
    let is_size = |it: &str| it.trim_matches([' ', '=']).parse::<u32>().is_ok();
    text.split_once("..").is_some_and(|(first, last)| is_size(first) && is_size(last))
}

/// A spreadsheet may write the size 8 as `8,0`. But `1,0` is a row of a matrix.
pub fn is_decimal(text: &str) -> bool {
    let (size, zeros) = text.split_once(',').unwrap_or_default();
    size.parse::<u32>().is_ok_and(|size| size > 1 || zeros.len() > 1) && zeros.parse() == Ok(0)
}

pub fn range(text: &str) -> Result<std::ops::RangeInclusive<i64>, String> {
    if let Some((first, last)) = text.split_once(['-', '–', ':'])
        && let (Ok(first), Ok(last)) = (first.trim().parse::<u32>(), last.trim().parse::<u32>())
    {
        return Err(format!("a range of sizes is written with two dots: {first}..{last}"));
    }
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let size = |text| Draft::new(whole_number("n", text)?).map(|draft| i64::from(draft.n()));
    match (size(first)?, size(last.trim_start_matches('='))?) {
        (first, last) if first > last => {
            Err(format!("the range {first}..{last} is empty; write {last}..{first}"))
        }
        (first, last) if last - first >= MAX_PROBLEMS as i64 => {
            Err(format!("at most {MAX_PROBLEMS} sizes may be given at once"))
        }
        (first, last) => Ok(first..=last),
    }
}

/// The problems of `lines`, some of which are pairs. A size may have the number of its squares beside
/// it or under it, and a line of zeros may end them all.
pub fn of_pairs(
    lines: &[(usize, Numbers)],
    conventions: &Conventions,
) -> Result<Vec<Parts>, ParseError> {
    let (Some(mark), Some(_)) = (conventions.pairs, conventions.base) else {
        let cause = "these lines look like a size and its squares; say what those are with \
                     --pairs queens or --pairs blocked, and where they start with --base 0 or --base 1";
        return Err(ParseError::at(lines[0].0, cause));
    };
    let mut problems = Vec::new();
    let mut rest = lines;
    while let [(line, heading), after @ ..] = rest
        && problems.len() <= MAX_PROBLEMS
    {
        let (n, stated, after) = match (*heading, after) {
            (Numbers::One(0) | Numbers::Two([0, 0]), []) if !problems.is_empty() => break,
            (Numbers::Two([n, count]), _) => (n, Some(count), after),
            (Numbers::One(n) | Numbers::Named(n), [(_, Numbers::One(count)), after @ ..]) => {
                (n, Some(*count), after)
            }
            (Numbers::One(n) | Numbers::Named(n), _) => (n, None, after),
        };
        let mut parts = Parts { size: Some((*line, n)), ..Parts::default() };
        while let Some(&(line, Numbers::Two(square))) = after.get(parts.places.len())
            && stated != Some(parts.places.len() as i64)
        {
            parts.places.push((line, mark, Place::Pair(square, Numbering::Unstated)));
        }
        let listed = parts.places.len();
        if let Some(stated) = stated.filter(|&stated| stated != listed as i64) {
            let cause = format!("the size {n} is followed by {listed} squares, not by {stated}");
            return Err(ParseError::at(*line, cause));
        }
        problems.push(parts);
        rest = &after[listed..];
    }
    Ok(problems)
}
