//! The lines above a board: titles, which are skipped, and a size, which must be right.

use super::{Line, squares};
use crate::notation::ParseError;

/// The numbers of a line that states a size, as `8`, `8 8`, `8x8`, `n = 8` and `Size: 8` do.
pub fn stated_size(text: &str) -> Option<[i64; 2]> {
    let text = text.trim_end_matches([';', '.']).to_lowercase();
    let unlabelled = ["board size", "size", "n"].iter().find_map(|label| text.strip_prefix(label));
    let numbers = unlabelled.unwrap_or(&text).trim_start_matches([' ', '\t', '=', ':']);
    let mut numbers = numbers.split([' ', '\t', ',', 'x', '×']).filter(|word| !word.is_empty());
    let rows = numbers.next()?.parse().ok()?;
    let columns = numbers.next().map_or(Some(rows), |word| word.parse().ok())?;
    numbers.next().is_none().then_some([rows, columns])
}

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
