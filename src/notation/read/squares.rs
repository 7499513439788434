//! A size and then chess squares, which are queens unless a `blocked:` label stands before them.

use super::{Line, check_room};
use crate::notation::draft::Mark;
use crate::notation::error::OnLine;
use crate::notation::stated_size::stated_size;
use crate::notation::vocabulary::Field;
use crate::notation::{ChessSquare, Conventions, Draft, ParseError, Place, places};

fn labelled(text: &str) -> Option<(Mark, &str)> {
    let (label, names) = text.split_once([':', '='])?;
    let Field::Squares(mark) = Field::named(label)? else { return None };
    Some((mark, names))
}

pub fn is_labelled_list(text: &str) -> bool {
    labelled(text).is_some_and(|(_, names)| {
        starts_with_square(names) || Place::list(names).is_ok_and(|places| !places.is_empty())
    })
}

fn starts_with_square(text: &str) -> bool {
    ChessSquare::list(text).next().is_some_and(|name| name.is_ok())
}

pub fn is_list(text: &str) -> bool {
    labelled(text).is_some() || starts_with_square(text)
}

pub(super) fn read<'a>(
    lines: impl Iterator<Item = Line<'a>>,
    conventions: &Conventions,
) -> Result<Vec<Draft>, ParseError> {
    let mut drafts = Vec::new();
    let mut mark = Mark::Queen;
    let mut is_labelled = false;
    for line in lines {
        let text = line.text.split('#').next().unwrap_or_default();
        // Under a label, two equal numbers are a square.
        let is_pair = is_labelled && Place::list(text).is_ok();
        if let Some([n, _]) = stated_size(text).filter(|[n, columns]| n == columns && !is_pair) {
            check_room(&drafts).on_line(line.number)?;
            drafts.push(Draft::new(n).on_line(line.number)?);
            (mark, is_labelled) = (Mark::Queen, false);
            continue;
        }
        let Some(draft) = drafts.last_mut() else {
            let cause = "chess squares need the board's size on the first line, such as 8";
            return Err(ParseError::at(line.number, cause));
        };
        is_labelled |= labelled(text).is_some();
        let names;
        (mark, names) = labelled(text).unwrap_or((mark, text));
        places::read_text(names, &mut |place| draft.put(mark, place, conventions))
            .on_line(line.number)?;
    }
    Ok(drafts)
}
