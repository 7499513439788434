//! The text around the boards of a file. Titles and footers are skipped, a size must be right, and
//! nothing that may be a constraint is passed over.

use super::{check_room, facts, squares};
use crate::notation::error::{OnLine, quoted};
use crate::notation::stated_size::stated_size;
use crate::notation::vocabulary::Field;
use crate::notation::{ChessSquare, Draft, ParseError, fen};

/// Takes the boards of a file and the lines around them, in order.
#[derive(Default)]
pub struct Margins {
    drafts: Vec<Draft>,
    /// The sizes since the last board, each with its line.
    sizes: Vec<(usize, [i64; 2])>,
    /// A first number that is not the first board's size, and the error if it is not the number of
    /// boards either, which judges put there.
    cases: Option<(i64, ParseError)>,
    /// A line of chess squares since the last board. Above a board it is a title, such as `P1`.
    squares: Option<usize>,
}

impl Margins {
    pub fn is_before_boards(&self) -> bool {
        self.drafts.is_empty()
    }

    pub fn text(&mut self, line: usize, text: &str) -> Result<(), ParseError> {
        if squares::is_labelled_list(text) {
            return Err(mixed_squares(line));
        }
        let name = text.split('(').next().and_then(Field::named);
        let is_fact = facts::starts(text) && matches!(name, Some(Field::Squares(_)));
        if (is_fact && text.ends_with('.')) || (!self.is_before_boards() && fen::is_position(text))
        {
            return Err(ParseError::at(
                line,
                format!("{} cannot be mixed with a grid", quoted(text)),
            ));
        }
        if squares::is_list(text) && ChessSquare::list(text).all(|name| name.is_ok()) {
            self.squares = Some(line);
        }
        self.sizes.extend(stated_size(text).map(|size| (line, size)));
        Ok(())
    }

    pub fn board(&mut self, line: usize, draft: Result<Draft, String>) -> Result<(), ParseError> {
        let draft = check_room(&self.drafts).and(draft).on_line(line)?;
        let n = i64::from(draft.n());
        for (index, (line, [rows, columns])) in self.sizes.drain(..).enumerate() {
            let cause =
                format!("the size is given as {rows} × {columns}, but the board is {n} × {n}");
            match [rows, columns] == [n, n] {
                true => {}
                false if index == 0 && self.drafts.is_empty() && rows == columns => {
                    self.cases = Some((rows, ParseError::at(line, cause)));
                }
                false => return Err(ParseError::at(line, cause)),
            }
        }
        self.squares = None;
        self.drafts.push(draft);
        Ok(())
    }

    pub fn finish(mut self) -> Result<Vec<Draft>, ParseError> {
        if let Some((_, error)) = self.cases.filter(|it| it.0 != self.drafts.len() as i64) {
            return Err(error);
        }
        let Some(last) = self.drafts.last_mut() else { return Ok(self.drafts) };
        if let Some(line) = self.squares {
            return Err(mixed_squares(line));
        }
        if let Some((line, _)) = self.sizes.iter().find(|(_, [rows, columns])| rows != columns) {
            return Err(ParseError::at(*line, "pairs of numbers cannot be mixed with a board"));
        }
        // Judges end their input with 0.
        let n = i64::from(last.n());
        if let Some((line, [number, _])) = self.sizes.iter().find(|it| it.1[0] > 0 && it.1[0] != n)
        {
            last.note(format!("the {number} on line {line} is skipped, since no board follows it"));
        }
        Ok(self.drafts)
    }
}

fn mixed_squares(line: usize) -> ParseError {
    ParseError::at(line, "chess squares cannot be mixed with a board")
}
