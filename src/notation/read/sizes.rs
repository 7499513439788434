//! Empty boards: a size such as `8`, or an inclusive range such as `4..16`.

use super::Line;
use crate::notation::error::OnLine;
use crate::notation::number::whole_number;
use crate::notation::{Draft, ParseError};

const MAX_SIZES: usize = 10_000;

pub fn starts(text: &str) -> bool {
    text.strip_prefix(['-', '+']).unwrap_or(text).starts_with(|c: char| c.is_ascii_digit())
}

/// The boards that `text` names. None if it does not start as a number does.
pub fn read_sizes(text: &str) -> Option<Result<Vec<Draft>, String>> {
    starts(text).then(|| {
        let mut drafts = Vec::new();
        append(text, &mut drafts).map(|()| drafts)
    })
}

/// Reads one size or range a line.
pub(super) fn read<'a>(lines: impl Iterator<Item = Line<'a>>) -> Result<Vec<Draft>, ParseError> {
    let mut drafts = Vec::new();
    for line in lines {
        append(line.text, &mut drafts).on_line(line.number)?;
    }
    Ok(drafts)
}

fn append(text: &str, drafts: &mut Vec<Draft>) -> Result<(), String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let size = |text| Draft::new(whole_number("n", text)?).map(|draft| draft.n());
    let (first, last) = (size(first)?, size(last.trim_start_matches('='))?);
    if first > last {
        return Err(format!("the range {first}..{last} is empty; write {last}..{first}"));
    }
    if drafts.len() + (last - first) as usize >= MAX_SIZES {
        return Err(format!("at most {MAX_SIZES} sizes may be given at once"));
    }
    (first..=last).try_for_each(|n| Draft::new(n.into()).map(|draft| drafts.push(draft)))
}
