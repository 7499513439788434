//! A size and then a square on each line, as judges pose problems. The size may have the number of
//! squares beside it or under it, and then more problems may follow, up to a line of zeros.

use super::{Line, check_room};
use crate::notation::error::OnLine;
use crate::notation::stated_size::stated_size;
use crate::notation::{Conventions, Draft, ParseError};

#[derive(Clone, Copy)]
enum Numbers {
    One(i64),
    Two([i64; 2]),
}

fn numbers(text: &str) -> Option<Numbers> {
    let is_gap = |c: char| c.is_whitespace() || ",;()[]".contains(c);
    let words = text.split(is_gap).filter(|word| !word.is_empty());
    match Vec::from_iter(words.take(3).map(|word| word.parse().ok()))[..] {
        [Some(first), Some(second)] => Some(Numbers::Two([first, second])),
        _ => stated_size(text)
            .filter(|[rows, columns]| rows == columns)
            .map(|[n, _]| Numbers::One(n)),
    }
}

pub fn is_pair(text: &str) -> bool {
    matches!(numbers(text), Some(Numbers::Two(_)))
}

pub(super) fn is_list<'a>(
    mut lines: impl Iterator<Item = Line<'a>> + Clone,
    conventions: &Conventions,
) -> bool {
    // A spreadsheet may write the size 8 as "8,0".
    let is_decimal = |text: &str| {
        conventions.pairs.is_none()
            && text.split_once(',').is_some_and(|it| it.1.bytes().all(|it| it == b'0'))
    };
    lines.clone().all(|line| numbers(line.text).is_some())
        && lines.clone().next().is_some_and(|line| !line.text.starts_with(['(', '[']))
        && lines.any(|line| is_pair(line.text) && !is_decimal(line.text))
}

pub(super) fn read<'a>(
    lines: impl Iterator<Item = Line<'a>>,
    conventions: &Conventions,
) -> Result<Vec<Draft>, ParseError> {
    let lines = Vec::from_iter(lines.filter_map(|line| Some((line.number, numbers(line.text)?))));
    let (Some(mark), Ok(base)) = (conventions.pairs, conventions.given_base("")) else {
        let cause = "these lines look like a size and its squares; say what those are with \
                     --pairs queens or --pairs blocked, and where they start with --base 0 or --base 1";
        return Err(ParseError::at(lines[0].0, cause));
    };
    let mut drafts = Vec::new();
    let mut rest = &lines[..];
    while let [(line, heading), after @ ..] = rest {
        let (n, stated, after) = match (*heading, after) {
            (Numbers::One(0) | Numbers::Two([0, 0]), []) if !drafts.is_empty() => break,
            (Numbers::Two([n, count]), _) => (n, Some(count), after),
            (Numbers::One(n), [(_, Numbers::One(count)), after @ ..]) => (n, Some(*count), after),
            (Numbers::One(n), _) => (n, None, after),
        };
        let mut draft = check_room(&drafts).and_then(|()| Draft::new(n)).on_line(*line)?;
        let mut listed = 0;
        while let Some(&(line, Numbers::Two(square))) = after.get(listed)
            && stated != Some(listed as i64)
        {
            draft.mark(mark, square, base).on_line(line)?;
            listed += 1;
        }
        if let Some(stated) = stated.filter(|&stated| stated != listed as i64) {
            let cause = format!("the size {n} is followed by {listed} squares, not by {stated}");
            return Err(ParseError::at(*line, cause));
        }
        drafts.push(draft);
        rest = &after[listed..];
    }
    Ok(drafts)
}
