//! What a text has said of one problem. Its size may come last, so nothing is placed until the end.

use crate::board::Diagonal;
use crate::notation::conventions::{Conventions, Mark};
use crate::notation::draft::Draft;
use crate::notation::error::{OnLine, ParseError};
use crate::notation::guard::{ProblemGuard, Unread};
use crate::notation::located::Located;
use crate::notation::place::{Numbering, Place};
use crate::notation::vocabulary::Axis;

/// A queen or a blocked square, as it was written.
pub struct MarkedPlace {
    pub line: usize,
    pub mark: Mark,
    pub place: Place,
}

/// The row or the column of a square, from a field such as `queen_row`.
pub struct HalfSquare {
    pub line: usize,
    pub mark: Mark,
    pub axis: Axis,
    pub number: i64,
}

/// The parts of one problem, each with its line.
#[derive(Default)]
pub struct Parts {
    pub size: Option<Located<i64>>,
    pub boards: Vec<Located<Draft>>,
    pub places: Vec<MarkedPlace>,
    pub coordinates: Vec<HalfSquare>,
    pub diagonals: Vec<Located<Diagonal>>,
    /// CSPLib's diagonals, each an index and a kind, whose meaning depends on the size.
    pub numbered_diagonals: Vec<Located<[i64; 2]>>,
    /// How many of those the text says there are.
    pub diagonal_count: Option<Located<i64>>,
    pub unique: Option<bool>,
    pub notes: Vec<String>,
    /// The members of JSON objects whose keys are not known.
    pub unread: Vec<Located<Unread>>,
}

impl Parts {
    pub fn set_size(&mut self, line: usize, n: i64) -> Result<(), ParseError> {
        match self.size.replace(Located::new(line, n)) {
            Some(_) => Err(ParseError::at(line, "n is given twice")),
            None => Ok(()),
        }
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
        if let Some(size) = other.size {
            self.set_size(size.line, size.value)?;
        }
        if let Some(unique) = other.unique {
            self.set_unique(line, unique)?;
        }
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

    /// The size that is given, or else that of the first board.
    pub fn stated_size(&self) -> Option<Located<i64>> {
        let board = self.boards.first();
        self.size.or(board.map(|board| Located::new(board.line, board.value.n().into())))
    }

    /// Whether it has no board and no constraint.
    pub fn is_bare_size(&self) -> bool {
        self.boards.is_empty()
            && self.places.is_empty()
            && self.diagonals.is_empty()
            && self.numbered_diagonals.is_empty()
    }

    /// Places all the parts on one board. `line` is where the problem starts.
    pub fn finish(mut self, line: usize, conventions: &Conventions) -> Result<Draft, ParseError> {
        let Some(Located { line, value: n }) = self.stated_size() else {
            return Err(self.missing_size(line));
        };
        let mut draft = Draft::new(n).on_line(line)?;
        self.pair_coordinates()?;
        let mut guard = ProblemGuard::default();
        for unread in self.unread {
            guard.add(unread.line, unread.value);
        }
        let skipped = guard.verdict(draft.n()).map_err(|member| {
            unknown_key(member.line, &format!("'{}' may state a constraint", member.excerpt))
        })?;
        draft.skipped = skipped.clone();
        for board in self.boards {
            draft.absorb(board.value).on_line(board.line)?;
        }
        for MarkedPlace { line, mark, place } in self.places {
            draft.put(mark, place, conventions).on_line(line)?;
        }
        let listed = self.numbered_diagonals.len();
        if let Some(Located { line, value: stated }) = self.diagonal_count
            && stated != listed as i64
        {
            let cause = format!("numdiags is {stated}, but diags lists {listed}");
            return Err(ParseError::at(line, cause));
        }
        for Located { line, value: [index, kind] } in self.numbered_diagonals {
            let diagonal = numbered_diagonal(index, kind, n).on_line(line)?;
            draft.exclude(diagonal).on_line(line)?;
        }
        for diagonal in self.diagonals {
            draft.exclude(diagonal.value).on_line(diagonal.line)?;
        }
        self.notes.into_iter().for_each(|note| draft.note(note));
        draft.unique = self.unique == Some(true);
        Ok(draft)
    }

    /// The refusal of a problem that starts on `line` and has no size.
    fn missing_size(&self, line: usize) -> ParseError {
        match self.places.first() {
            Some(&MarkedPlace { line, place: Place::Named(_), .. }) => {
                ParseError::at(line, "n is missing: chess squares need the board's size, such as 8")
            }
            _ => ParseError::at(line, "n is missing"),
        }
    }

    /// Makes a square of the row and the column of each mark.
    fn pair_coordinates(&mut self) -> Result<(), ParseError> {
        for mark in [Mark::Queen, Mark::Blocked] {
            let mut halves = Vec::from_iter(self.coordinates.iter().filter(|it| it.mark == mark));
            halves.sort_by_key(|it| it.axis == Axis::Column);
            match halves[..] {
                [] => {}
                [row, column] if row.axis == Axis::Row && column.axis == Axis::Column => {
                    let place = Place::Pair([row.number, column.number], Numbering::Unstated);
                    self.places.push(MarkedPlace { line: row.line, mark, place });
                }
                [first, ..] => {
                    return Err(ParseError::at(
                        first.line,
                        "a square needs one row and one column",
                    ));
                }
            }
        }
        Ok(())
    }
}

/// The refusal of a key of a JSON object, with the keys that are known.
pub fn unknown_key(line: usize, cause: &str) -> ParseError {
    ParseError::at(
        line,
        format!("{cause}; constraints are queens, blocked, excluded_diagonals and board"),
    )
}

/// The diagonal that CSPLib writes as `[index, kind]`, on a board of `n`.
fn numbered_diagonal(index: i64, kind: i64, n: i64) -> Result<Diagonal, String> {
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
