//! The lines above a board: titles, which are skipped, and a size, which must be right.

use super::stated_size::stated_size;
use super::{Line, squares};
use crate::notation::ParseError;

/// Checks every size in `heading` against the `n` of the board below, and that no constraint would
/// be skipped as a title.
pub fn check<'a>(heading: impl Iterator<Item = Line<'a>>, n: u32) -> Result<(), ParseError> {
    for line in heading {
        if squares::is_labelled_list(line.text) {
            return Err(ParseError::at(line.number, "chess squares cannot be mixed with a board"));
        }
        if let Some([rows, columns]) = stated_size(line.text)
            && [rows, columns] != [i64::from(n); 2]
        {
            let cause =
                format!("the size is given as {rows} × {columns}, but the board is {n} × {n}");
            return Err(ParseError::at(line.number, cause));
        }
    }
    Ok(())
}
