//! A problem while it is being read. Each constraint is checked as it comes, in the numbering of
//! its format, so that an error can speak in the user's own terms.

use super::conventions::{Conventions, Mark};
use super::guard::Skipped;
use super::place::{Numbering, Place};
use crate::board::{Constraints, Diagonal, Matrix, Problem, ProblemError, Square};

/// The most constraints that one problem may have.
pub const MAX_CONSTRAINTS: usize = 3_000_000;

/// A problem whose constraints are still in the order they were written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Draft {
    n: u32,
    constraints: Constraints,
    /// Whether it is one of a list of sizes.
    pub is_size: bool,
    /// Whether the text asks for solutions up to symmetry.
    pub unique: bool,
    /// What the user should know about how it was read.
    pub notes: Vec<String>,
    /// What was skipped in all the text that it came from, which may hold other problems too.
    pub skipped: Skipped,
}

/// Changes that the command line makes to every problem it reads.
#[derive(Clone, Debug, Default)]
pub struct Amendments {
    pub queens: Vec<Place>,
    pub blocked: Vec<Place>,
    pub diagonals: Vec<Diagonal>,
    /// Keeps only this many of the excluded diagonals, from the start of their list.
    pub first_diagonals: Option<usize>,
}

impl Amendments {
    /// Refuses amendments that would be too many in all. Each of the `problems` gets its own copy,
    /// so the copies are counted before they are made.
    pub fn check_room(&self, problems: usize) -> Result<(), String> {
        let each = self.queens.len() + self.blocked.len() + self.diagonals.len();
        if each.saturating_mul(problems) <= MAX_CONSTRAINTS {
            return Ok(());
        }
        Err(format!(
            "the flags give {each} constraints to each of {problems} problems, but may give \
             {MAX_CONSTRAINTS} constraints in all"
        ))
    }
}

impl Draft {
    pub(super) fn new(n: i64) -> Result<Self, String> {
        let empty = Problem::new(n, Constraints::default()).map_err(|_| {
            let empty = Matrix::MAX_EMPTY_N;
            let most = Matrix::MAX_N;
            let found = Problem::MAX_N;
            format!("n is {n}, but must be from 0 to {empty} ({most} with constraints, {found} for find)")
        })?;
        let constraints = Constraints::default();
        Ok(Self {
            n: empty.n(),
            constraints,
            is_size: false,
            unique: false,
            notes: Vec::new(),
            skipped: Skipped::default(),
        })
    }

    /// This draft, marked as one of a list of sizes.
    pub(super) fn into_size(self) -> Self {
        Self { is_size: true, ..self }
    }

    pub fn n(&self) -> u32 {
        self.n
    }

    /// Adds a note for the user, unless it is there already.
    pub(super) fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Puts `mark` on a square as it was written, or says why that is not on the board.
    pub(super) fn put(
        &mut self,
        mark: Mark,
        place: Place,
        conventions: &Conventions,
    ) -> Result<(), String> {
        if matches!(place, Place::Pair(_, Numbering::Format(0))) && conventions.base == Some(1) {
            self.note(
                "this format counts rows and columns from 0, whatever --base says".to_owned(),
            );
        }
        self.push(mark, place.on_board(self.n, conventions)?)
    }

    /// Takes on the queens and the blocked squares of `board`.
    pub(super) fn absorb(&mut self, board: Self) -> Result<(), String> {
        if board.n != self.n {
            return Err(format!("the board is {0} × {0}, but n is {1}", board.n, self.n));
        }
        self.skipped.absorb(&board.skipped);
        board.notes.into_iter().for_each(|note| self.note(note));
        let Constraints { queens, blocked, .. } = board.constraints;
        queens.into_iter().try_for_each(|square| self.push(Mark::Queen, square))?;
        blocked.into_iter().try_for_each(|square| self.push(Mark::Blocked, square))
    }

    pub(super) fn exclude(&mut self, diagonal: Diagonal) -> Result<(), String> {
        let last = i64::from(self.n) - 1;
        let (name, value, range) = match diagonal {
            Diagonal::Sum(sum) => ("sum", sum, 0..=2 * last),
            Diagonal::Difference(difference) => ("difference", difference, -last..=last),
        };
        ProblemError::check(|| format!("a diagonal's {name}"), value, range)
            .map_err(|error| error.to_string())?;
        Self::check_room(self.len() + 1)?;
        self.constraints.excluded_diagonals.push(diagonal);
        Ok(())
    }

    /// Puts `mark` on a square that is known to be on the board.
    pub(super) fn push(&mut self, mark: Mark, square: Square) -> Result<(), String> {
        Self::check_room(self.len() + 1)?;
        match mark {
            Mark::Queen => self.constraints.queens.push(square),
            Mark::Blocked => self.constraints.blocked.push(square),
        }
        Ok(())
    }

    /// Refuses a number of `constraints` that is too large for one problem.
    pub(super) fn check_room(constraints: usize) -> Result<(), String> {
        if constraints > MAX_CONSTRAINTS {
            return Err(format!("a problem may have at most {MAX_CONSTRAINTS} constraints"));
        }
        Ok(())
    }

    fn len(&self) -> usize {
        let Constraints { queens, blocked, excluded_diagonals } = &self.constraints;
        queens.len() + blocked.len() + excluded_diagonals.len()
    }

    pub(super) fn constraints(&self) -> &Constraints {
        &self.constraints
    }

    /// The problem as it was written.
    pub fn finish(self) -> Problem {
        Problem::new(self.n.into(), self.constraints).expect("each part was checked as it came")
    }

    pub fn amend(
        &mut self,
        amendments: &Amendments,
        conventions: &Conventions,
    ) -> Result<(), String> {
        if let Some(wanted) = amendments.first_diagonals {
            let diagonals = &mut self.constraints.excluded_diagonals;
            if wanted > diagonals.len() {
                let listed = diagonals.len();
                return Err(format!("cannot take the first {wanted} diagonals of {listed}"));
            }
            diagonals.truncate(wanted);
        }
        let Amendments { queens, blocked, diagonals, .. } = amendments;
        for &place in queens {
            self.put(Mark::Queen, place, conventions)?;
        }
        for &place in blocked {
            self.put(Mark::Blocked, place, conventions)?;
        }
        diagonals.iter().try_for_each(|&diagonal| self.exclude(diagonal))
    }
}
