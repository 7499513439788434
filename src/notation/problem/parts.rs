//! What a text has said of one problem. Its size may come last, so nothing is placed until the end.

use crate::board::Diagonal;
use crate::notation::conventions::{Conventions, Mark};
use crate::notation::draft::Draft;
use crate::notation::error::{OnLine, ParseError};
use crate::notation::guard::{ProblemGuard, Unread};
use crate::notation::place::{Numbering, Place};
use crate::notation::vocabulary::Axis;

/// Each part is kept with its line.
#[derive(Default)]
pub struct Parts {
    pub size: Option<(usize, i64)>,
    pub boards: Vec<(usize, Draft)>,
    pub places: Vec<(usize, Mark, Place)>,
    pub coordinates: Vec<(usize, Mark, Axis, i64)>,
    pub diagonals: Vec<(usize, Diagonal)>,
    /// CSPLib's, which are numbered by the size.
    pub numbered_diagonals: Vec<(usize, [i64; 2])>,
    /// How many of those the text says there are.
    pub diagonal_count: Option<(usize, i64)>,
    pub unique: Option<bool>,
    pub notes: Vec<String>,
    /// The members of JSON objects whose keys are not known.
    pub unread: Vec<(usize, Unread)>,
}

impl Parts {
    pub fn set_size(&mut self, line: usize, n: i64) -> Result<(), ParseError> {
        self.size
            .replace((line, n))
            .map_or(Ok(()), |_| Err(ParseError::at(line, "n is given twice")))
    }

    pub fn set_unique(&mut self, line: usize, unique: bool) -> Result<(), ParseError> {
        match self.unique.replace(unique) {
            Some(earlier) if earlier != unique => {
                Err(ParseError::at(line, "unique is given as both true and false"))
            }
            _ => Ok(()),
        }
    }

    /// Takes on all of `other`.
    pub fn absorb(&mut self, line: usize, mut other: Self) -> Result<(), ParseError> {
        other.size.map_or(Ok(()), |(line, n)| self.set_size(line, n))?;
        other.unique.map_or(Ok(()), |unique| self.set_unique(line, unique))?;
        self.boards.append(&mut other.boards);
        self.places.append(&mut other.places);
        self.coordinates.append(&mut other.coordinates);
        self.diagonals.append(&mut other.diagonals);
        self.numbered_diagonals.append(&mut other.numbered_diagonals);
        self.diagonal_count = other.diagonal_count.or(self.diagonal_count);
        self.notes.append(&mut other.notes);
        self.notes.dedup();
        self.unread.append(&mut other.unread);
        Draft::check_room(self.places.len() + self.diagonals.len() + self.numbered_diagonals.len())
            .on_line(line)
    }

    pub fn has_size(&self) -> bool {
        self.stated_size().is_some()
    }

    pub fn stated_size(&self) -> Option<(usize, i64)> {
        self.size.or(self.boards.first().map(|(line, board)| (*line, board.n().into())))
    }

    pub fn is_bare_size(&self) -> bool {
        self.boards.is_empty()
            && self.places.is_empty()
            && self.diagonals.is_empty()
            && self.numbered_diagonals.is_empty()
    }

    /// `line` is where the problem starts.
    pub fn finish(mut self, line: usize, conventions: &Conventions) -> Result<Draft, ParseError> {
        let (line, n) = self.stated_size().ok_or_else(|| match self.places.first() {
            Some(&(line, _, Place::Named(_))) => {
                ParseError::at(line, "n is missing: chess squares need the board's size, such as 8")
            }
            _ => ParseError::at(line, "n is missing"),
        })?;
        let mut draft = Draft::new(n).on_line(line)?;
        self.pair_coordinates()?;
        let mut guard = ProblemGuard::default();
        self.unread.into_iter().for_each(|(line, unread)| guard.add(line, unread));
        let refusal =
            |(line, member)| unknown_key(line, &format!("'{member}' may state a constraint"));
        draft.skipped = guard.verdict(draft.n()).map_err(refusal)?.clone();
        for (line, board) in self.boards {
            draft.absorb(board).on_line(line)?;
        }
        for (line, mark, place) in self.places {
            draft.put(mark, place, conventions).on_line(line)?;
        }
        let listed = self.numbered_diagonals.len();
        if let Some((line, stated)) = self.diagonal_count.filter(|it| it.1 != listed as i64) {
            return Err(ParseError::at(
                line,
                format!("numdiags is {stated}, but diags lists {listed}"),
            ));
        }
        let numbered =
            self.numbered_diagonals.into_iter().map(|(line, it)| (line, numbered_diagonal(it, n)));
        for (line, diagonal) in
            numbered.chain(self.diagonals.into_iter().map(|(line, it)| (line, Ok(it))))
        {
            diagonal.and_then(|it| draft.exclude(it)).on_line(line)?;
        }
        self.notes.into_iter().for_each(|note| draft.note(note));
        draft.unique = self.unique == Some(true);
        Ok(draft)
    }

    fn pair_coordinates(&mut self) -> Result<(), ParseError> {
        for mark in [Mark::Queen, Mark::Blocked] {
            let mut halves = Vec::from_iter(self.coordinates.iter().filter(|it| it.1 == mark));
            halves.sort_by_key(|it| it.2 == Axis::Column);
            match halves[..] {
                [] => {}
                [&(line, _, Axis::Row, row), &(_, _, Axis::Column, column)] => {
                    self.places.push((line, mark, Place::Pair([row, column], Numbering::Unstated)));
                }
                [first, ..] => {
                    return Err(ParseError::at(first.0, "a square needs one row and one column"));
                }
            }
        }
        Ok(())
    }
}

pub fn unknown_key(line: usize, cause: &str) -> ParseError {
    ParseError::at(
        line,
        format!("{cause}; constraints are queens, blocked, excluded_diagonals and board"),
    )
}

fn numbered_diagonal([index, kind]: [i64; 2], n: i64) -> Result<Diagonal, String> {
    let last = 2 * n - 2;
    match kind {
        0 | 1 if !(0..=last).contains(&index) => {
            Err(format!("[{index}, {kind}] is off the board, whose diagonals run from 0 to {last}"))
        }
        0 => Ok(Diagonal::Difference(index - (n - 1))),
        1 => Ok(Diagonal::Sum(index)),
        _ => Err(format!("the second number of [{index}, {kind}] must be 0 or 1")),
    }
}
