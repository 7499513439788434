//! Decides which sizes, boards and constraints of a file belong to one problem.
//!
//! A size starts a problem, and a board under it is that problem's. A board with no size above it
//! starts one too. A constraint belongs to the size above it, or to the board that it stands
//! beside.

use super::parts::Parts;
use super::sizes::{self, MAX_PROBLEMS, Numbers};
use crate::notation::conventions::Conventions;
use crate::notation::draft::Draft;
use crate::notation::error::ParseError;
use crate::notation::guard::{ProblemGuard, Unread};
use crate::notation::located::Located;

/// The problems of a file so far.
pub struct Sequence<'a> {
    conventions: &'a Conventions,
    /// The problems that are complete.
    drafts: Vec<Draft>,
    /// The problem that the next constraint belongs to.
    current: Option<Located<Parts>>,
    /// The last line of the current problem's board.
    board_end: Option<usize>,
    /// The constraints under that board, which may be the next board's.
    below: Option<Below>,
    /// The bare numbers since then, whose meaning depends on what follows them.
    numbers: Vec<Located<Numbers>>,
    /// How many lines of one number the file has had, with a line for each size of a range.
    lone_numbers: usize,
    cases: Option<Cases>,
}

/// Constraints that stand under a board.
struct Below {
    first_line: usize,
    last_line: usize,
    parts: Parts,
}

/// A file's first number, where that is not the first board's size. Judges put the number of boards
/// there.
struct Cases {
    count: i64,
    /// The file's error if it has another number of problems.
    error: ParseError,
}

impl<'a> Sequence<'a> {
    pub fn new(conventions: &'a Conventions) -> Self {
        Self {
            conventions,
            drafts: Vec::new(),
            current: None,
            board_end: None,
            below: None,
            numbers: Vec::new(),
            lone_numbers: 0,
            cases: None,
        }
    }

    /// Whether squares that come now are on a board of a known size.
    pub fn has_size(&self) -> bool {
        !self.numbers.is_empty() || self.current_has_size()
    }

    fn current_has_size(&self) -> bool {
        self.current.as_ref().is_some_and(|it| it.value.has_size())
    }

    /// The parts of the current problem, which starts on `line` if there is none yet.
    fn current_parts(&mut self, line: usize) -> &mut Parts {
        &mut self.current.get_or_insert_with(|| Located::new(line, Parts::default())).value
    }

    /// Whether a size has just come, so that pairs under it are a judge's.
    pub fn awaits_pairs(&self) -> bool {
        !self.numbers.is_empty()
    }

    /// Whether the latest problem has a board, and no size has come since.
    pub fn has_board(&self) -> bool {
        self.board_end.is_some() && self.numbers.is_empty()
    }

    /// Takes a line of bare numbers.
    pub fn numbers(&mut self, line: usize, numbers: Numbers) -> Result<(), ParseError> {
        match (self.numbers.last().map(|it| it.value), numbers) {
            (Some(Numbers::Named(earlier)), Numbers::Named(n)) if earlier != n => {
                return Err(ParseError::at(line, "n is given twice"));
            }
            (Some(Numbers::Named(earlier) | Numbers::One(earlier)), Numbers::Named(n))
                if earlier == n => {}
            _ => self.numbers.push(Located::new(line, numbers)),
        }
        // A range gives thousands of sizes in a line, so they are bounded before they are made
        // problems. A problem may have a few lone numbers: its size, said twice, and how many
        // squares it has.
        self.lone_numbers += usize::from(!matches!(numbers, Numbers::Two(_)));
        if self.lone_numbers > 4 * MAX_PROBLEMS { Err(too_many(line)) } else { Ok(()) }
    }

    /// Takes a board that stands from `line` to `last_line`.
    pub fn board(&mut self, line: usize, last_line: usize, board: Draft) -> Result<(), ParseError> {
        let has_size = !self.numbers.is_empty();
        self.take_sizes_above(board.n().into())?;
        if let Some(end) = self.board_end {
            let own = if has_size { None } else { self.take_constraints_above(line, end)? };
            self.close()?;
            self.current = own.map(|own| Located::new(own.first_line, own.parts));
        } else if has_size && self.current_has_size() {
            self.close()?;
        }
        self.current_parts(line).boards.push(Located::new(line, board));
        self.board_end = Some(last_line);
        Ok(())
    }

    /// Takes the bare numbers above a board of `n`. Each must be its size, but for the file's
    /// first.
    fn take_sizes_above(&mut self, n: i64) -> Result<(), ParseError> {
        let is_first = self.drafts.is_empty() && self.current.is_none();
        for (index, Located { line, value: numbers }) in self.numbers.drain(..).enumerate() {
            let [rows, columns] = match numbers {
                Numbers::One(size) | Numbers::Named(size) => [size; 2],
                Numbers::Two(size) => size,
            };
            let error = ParseError::at(
                line,
                format!("the size is given as {rows} × {columns}, but the board is {n} × {n}"),
            );
            match numbers {
                _ if [rows, columns] == [n, n] => {}
                Numbers::One(count) if index == 0 && is_first => {
                    self.cases = Some(Cases { count, error })
                }
                _ => return Err(error),
            }
        }
        Ok(())
    }

    /// Takes the constraints between the board that ends on `end` and the one that starts on
    /// `line`, if they are the latter's. They belong to the one that they touch.
    fn take_constraints_above(
        &mut self,
        line: usize,
        end: usize,
    ) -> Result<Option<Below>, ParseError> {
        let Some(between) = &self.below else { return Ok(None) };
        let touches_upper = between.first_line == end + 1;
        let touches_lower = between.last_line + 1 == line;
        if touches_upper == touches_lower {
            let cause = "it is unclear whether this belongs to the board above or below; \
                         put an empty line between it and the other";
            return Err(ParseError::at(between.first_line, cause));
        }
        Ok(if touches_lower { self.below.take() } else { None })
    }

    /// Takes constraints. With a size of their own, they start a problem.
    pub fn constrain(&mut self, line: usize, parts: Parts) -> Result<(), ParseError> {
        // Alone above a constraint, `8 8` can only be the rows and the columns.
        if self.current.is_none()
            && let [only] = &mut self.numbers[..]
            && let Numbers::Two([rows, columns]) = only.value
            && rows == columns
            && !parts.has_size()
        {
            only.value = Numbers::Named(rows);
        }
        self.settle_numbers()?;
        if parts.has_size() && self.has_size() {
            self.close()?;
        }
        if self.board_end.is_none() {
            return self.current_parts(line).absorb(line, parts);
        }
        let below = self.below.get_or_insert_with(|| Below {
            first_line: line,
            last_line: line,
            parts: Parts::default(),
        });
        below.last_line = line;
        below.parts.absorb(line, parts)
    }

    /// Takes the facts that stood anywhere in the file, which must then hold one problem.
    pub fn add_facts(&mut self, line: usize, mut parts: Parts) -> Result<(), ParseError> {
        self.settle_numbers()?;
        let size = self.current.as_ref().and_then(|it| it.value.stated_size());
        parts.size.take_if(|own| size.is_some_and(|size| size.value == own.value));
        if !self.drafts.is_empty() || (parts.has_size() && size.is_some()) {
            let cause = "a file with facts may hold only one problem, of one size";
            return Err(ParseError::at(line, cause));
        }
        self.constrain(line, parts)
    }

    /// Takes the bare numbers for problems of their own, since no board follows them.
    fn settle_numbers(&mut self) -> Result<(), ParseError> {
        let numbers = std::mem::take(&mut self.numbers);
        if numbers.iter().any(|it| matches!(it.value, Numbers::Two(_))) {
            let first = numbers[0];
            if self.current.is_some() && matches!(first.value, Numbers::Two(_)) {
                let cause = "pairs of numbers need a label here, such as 'queens:' or 'blocked:'";
                return Err(ParseError::at(first.line, cause));
            }
            let problems = sizes::of_pairs(&numbers, self.conventions)?;
            return problems.into_iter().try_for_each(|parts| self.constrain(first.line, parts));
        }
        for Located { line, value } in numbers {
            if let Numbers::One(n) | Numbers::Named(n) = value {
                let size = Some(Located::new(line, n));
                self.constrain(line, Parts { size, ..Parts::default() })?;
            }
        }
        Ok(())
    }

    /// Completes the current problem, if there is one.
    fn close(&mut self) -> Result<(), ParseError> {
        let Some(Located { line, value: mut parts }) = self.current.take() else { return Ok(()) };
        if let Some(below) = self.below.take() {
            parts.absorb(below.first_line, below.parts)?;
        }
        let is_size = self.board_end.take().is_none() && parts.is_bare_size();
        let draft = parts.finish(line, self.conventions)?;
        self.drafts.push(if is_size { draft.into_size() } else { draft });
        if self.drafts.len() > MAX_PROBLEMS { Err(too_many(line)) } else { Ok(()) }
    }

    /// All the problems. Numbers that follow the last board are left to the `guard`.
    pub fn finish(mut self, guard: &mut ProblemGuard) -> Result<Vec<Draft>, ParseError> {
        if self.board_end.is_some()
            && let Some(board) = self.current.as_ref().and_then(|it| it.value.boards.last())
        {
            self.take_numbers_below(board.value.n().into(), guard)?;
        }
        self.settle_numbers()?;
        self.close()?;
        match self.cases {
            Some(cases) if cases.count != self.drafts.len() as i64 => Err(cases.error),
            _ => Ok(self.drafts),
        }
    }

    /// Takes the bare numbers under the file's last board, whose size is `n`. Judges end their
    /// input with 0, and people add the answer that they expect.
    fn take_numbers_below(&mut self, n: i64, guard: &mut ProblemGuard) -> Result<(), ParseError> {
        for Located { line, value: numbers } in self.numbers.drain(..) {
            match numbers {
                Numbers::One(0) => {}
                Numbers::One(size) | Numbers::Named(size) if size == n => {}
                Numbers::One(number) if n > 3 || number == 1 => {
                    guard.add(line, Unread::line(&number.to_string()))
                }
                Numbers::One(size) | Numbers::Named(size) => {
                    let cause = format!("the size is given as {size}, but the board is {n} × {n}");
                    return Err(ParseError::at(line, cause));
                }
                Numbers::Two(_) => {
                    let cause = "pairs of numbers beside a board need a label, such as 'queens:' or 'blocked:'";
                    return Err(ParseError::at(line, cause));
                }
            }
        }
        Ok(())
    }
}

fn too_many(line: usize) -> ParseError {
    let cause = format!(
        "a file may hold at most {MAX_PROBLEMS} problems; see `nqueens batch` and `nqueens check`"
    );
    ParseError::at(line, cause)
}
