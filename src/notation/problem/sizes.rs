//! Lines of bare numbers: sizes such as `8` or `4..16`, or a size and then a square on each line,
//! as judges pose problems.

use super::parts::{MarkedPlace, Parts};
use crate::notation::conventions::Conventions;
use crate::notation::draft::Draft;
use crate::notation::error::ParseError;
use crate::notation::located::Located;
use crate::notation::number::whole_number;
use crate::notation::place::{Numbering, Place};

/// The most problems that a file or an argument may hold.
pub const MAX_PROBLEMS: usize = 10_000;

/// A line of bare numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Numbers {
    One(i64),
    /// A size that says that it is one, as `n = 8` does.
    Named(i64),
    Two([i64; 2]),
}

/// Whether `text` starts as a number does.
pub fn starts(text: &str) -> bool {
    text.strip_prefix(['-', '+']).unwrap_or(text).starts_with(|c: char| c.is_ascii_digit())
}

/// The boards that an argument names. None if it does not start as a number does.
pub fn read_sizes(text: &str) -> Option<Result<Vec<Draft>, String>> {
    let board = |n| Draft::new(n).map(Draft::into_size);
    starts(text).then(|| range(text)?.map(board).collect())
}

/// Whether `text` is a range of sizes, such as `4..16`.
pub fn is_range(text: &str) -> bool {
    let is_size = |it: &str| it.trim_matches([' ', '=']).parse::<u32>().is_ok();
    text.split_once("..").is_some_and(|(first, last)| is_size(first) && is_size(last))
}

/// Whether `text` is a size such as `8,0`, as a spreadsheet may write it. But `1,0` is a row of a
/// matrix.
pub fn is_decimal(text: &str) -> bool {
    let (size, zeros) = text.split_once(',').unwrap_or_default();
    size.parse::<u32>().is_ok_and(|size| size > 1 || zeros.len() > 1) && zeros.parse() == Ok(0)
}

/// The sizes that `text` names, which is one size or a range of them.
pub fn range(text: &str) -> Result<std::ops::RangeInclusive<i64>, String> {
    if let Some((first, last)) = text.split_once(['-', '–', ':'])
        && let (Ok(first), Ok(last)) = (first.trim().parse::<u32>(), last.trim().parse::<u32>())
    {
        return Err(format!("a range of sizes is written with two dots: {first}..{last}"));
    }
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let size = |text| Draft::new(whole_number("n", text)?).map(|draft| i64::from(draft.n()));
    let first = size(first)?;
    let last = size(last.trim_start_matches('='))?;
    if first > last {
        return Err(format!("the range {first}..{last} is empty; write {last}..{first}"));
    }
    if last - first >= MAX_PROBLEMS as i64 {
        return Err(format!("at most {MAX_PROBLEMS} sizes may be given at once"));
    }
    Ok(first..=last)
}

/// The problems of `lines`, some of which are pairs. A size may have the number of its squares
/// beside it or under it, and a line of zeros may end them all.
pub fn of_pairs(
    lines: &[Located<Numbers>],
    conventions: &Conventions,
) -> Result<Vec<Parts>, ParseError> {
    let (Some(mark), Some(_)) = (conventions.pairs, conventions.base) else {
        let cause = "these lines look like a size and its squares; say what those are with \
                     --pairs queens or --pairs blocked, and where they start with --base 0 or --base 1";
        return Err(ParseError::at(lines[0].line, cause));
    };
    let mut problems = Vec::new();
    let mut rest = lines;
    while let [heading, after @ ..] = rest
        && problems.len() <= MAX_PROBLEMS
    {
        let (n, stated, after) = match (heading.value, after) {
            (Numbers::One(0) | Numbers::Two([0, 0]), []) if !problems.is_empty() => break,
            (Numbers::Two([n, count]), _) => (n, Some(count), after),
            (
                Numbers::One(n) | Numbers::Named(n),
                [Located { value: Numbers::One(count), .. }, after @ ..],
            ) => (n, Some(*count), after),
            (Numbers::One(n) | Numbers::Named(n), _) => (n, None, after),
        };
        let mut parts = Parts { size: Some(Located::new(heading.line, n)), ..Parts::default() };
        while let Some(&Located { line, value: Numbers::Two(square) }) =
            after.get(parts.places.len())
            && stated != Some(parts.places.len() as i64)
        {
            let place = Place::Pair(square, Numbering::Unstated);
            parts.places.push(MarkedPlace { line, mark, place });
        }
        let listed = parts.places.len();
        if let Some(stated) = stated.filter(|&stated| stated != listed as i64) {
            let cause = format!("the size {n} is followed by {listed} squares, not by {stated}");
            return Err(ParseError::at(heading.line, cause));
        }
        problems.push(parts);
        rest = &after[listed..];
    }
    Ok(problems)
}
