//! Whole boards written as numbers, such as the columns `2 4 1 3`, each as a problem.

use super::Margins;
use crate::notation::boards::{Boards, Entry, Table, columns_in};
use crate::notation::draft::Mark;
use crate::notation::pieces::{Origin, Piece};
use crate::notation::{Conventions, Draft, ParseError};

/// Whether `text` has the columns of a board, or is the header that `solve` puts above them.
pub fn is_board(text: &str) -> bool {
    let list =
        text.split_once(['[', '(']).map_or(text, |(_, list)| list.trim_end_matches([']', ')']));
    Table::of_header(text).is_some()
        || columns_in(list).is_some_and(|it| it.is_ok_and(|it| it.len() > 2))
}

/// None if there is no such board.
pub fn read(
    pieces: Vec<Piece>,
    conventions: &Conventions,
) -> Result<Option<Vec<Draft>>, ParseError> {
    let mut margins = Margins::default();
    for entry in Boards::of_pieces(pieces.into_iter().map(Ok), None, conventions)? {
        match entry? {
            Entry::Text(Piece { line, text, origin: Origin::Line, .. }) => {
                margins.text(line, &text)?
            }
            Entry::Text(_) => {}
            Entry::Board(board) => {
                let draft = board.queens.and_then(|queens| {
                    let mut draft = Draft::new(board.n.into())?;
                    queens.into_iter().try_for_each(|queen| draft.push(Mark::Queen, queen))?;
                    Ok(draft)
                });
                margins.board(board.line.unwrap_or(1), draft)?;
            }
        }
    }
    Ok(Some(margins.finish()?).filter(|drafts| !drafts.is_empty()))
}
