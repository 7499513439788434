//! Empty boards: a size such as `8`, or an inclusive range such as `4..16`.

use super::{Line, MAX_PROBLEMS};
use crate::notation::error::OnLine;
use crate::notation::number::whole_number;
use crate::notation::{Draft, ParseError};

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
    if let Some((first, last)) = text.split_once(['-', '–', ':'])
        && let (Ok(first), Ok(last)) = (first.trim().parse::<u32>(), last.trim().parse::<u32>())
    {
        return Err(format!("a range of sizes is written with two dots: {first}..{last}"));
    }
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let size = |text| Draft::new(whole_number("n", text)?).map(|draft| draft.n());
    let (first, last) = (size(first)?, size(last.trim_start_matches('='))?);
    if first > last {
        return Err(format!("the range {first}..{last} is empty; write {last}..{first}"));
    }
    if drafts.len() + (last - first) as usize >= MAX_PROBLEMS {
        return Err(format!("at most {MAX_PROBLEMS} sizes may be given at once"));
    }
    for n in first..=last {
        let mut draft = Draft::new(n.into())?;
        draft.is_size = true;
        drafts.push(draft);
    }
    Ok(())
}
