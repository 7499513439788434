//! Decides which sizes, boards and constraints of a file belong to one problem.
//!
//! A size starts a problem, and a board under it is that problem's. A board with no size above it starts
//! one too. A constraint belongs to the size above it, or to the board that it stands beside.

use super::parts::Parts;
use super::sizes::{self, MAX_PROBLEMS, Numbers};
use crate::notation::conventions::Conventions;
use crate::notation::draft::Draft;
use crate::notation::error::ParseError;
use crate::notation::guard::{ProblemGuard, Unread};

pub struct Sequence<'a> {
    conventions: &'a Conventions,
    drafts: Vec<Draft>,
    /// The problem that the next constraint belongs to, and its first line.
    current: Option<(usize, Parts)>,
    /// The last line of the current problem's board.
    board_end: Option<usize>,
    /// The constraints under that board, with their first and last lines. They may be the next board's.
    below: Option<([usize; 2], Parts)>,
    /// The bare numbers since then, whose meaning depends on what follows them.
    numbers: Vec<(usize, Numbers)>,
    /// How many lines of one number the file has had, with a line for each size of a range.
    lone_numbers: usize,
    /// A first number that is not the first board's size, and the error if it is not the number of
    /// boards either, which judges put there.
    cases: Option<(i64, ParseError)>,
}

impl<'a> Sequence<'a> {
    pub fn new(conventions: &'a Conventions) -> Self {
        let drafts = Vec::new();
        let numbers = Vec::new();
        Self {
            conventions,
            drafts,
            current: None,
            board_end: None,
            below: None,
            numbers,
            lone_numbers: 0,
            cases: None,
        }
    }

    /// Whether squares that come now are on a board of a known size.
    pub fn has_size(&self) -> bool {
        !self.numbers.is_empty() || self.current.as_ref().is_some_and(|it| it.1.has_size())
    }

    /// Whether a size has just come, so that pairs under it are a judge's.
    pub fn awaits_pairs(&self) -> bool {
        !self.numbers.is_empty()
    }

    pub fn has_board(&self) -> bool {
        self.board_end.is_some() && self.numbers.is_empty()
    }

    pub fn numbers(&mut self, line: usize, numbers: Numbers) -> Result<(), ParseError> {
        match (self.numbers.last(), numbers) {
            (Some(&(_, Numbers::Named(earlier))), Numbers::Named(n)) if earlier != n => {
                return Err(ParseError::at(line, "n is given twice"));
            }
            (Some(&(_, Numbers::Named(earlier) | Numbers::One(earlier))), Numbers::Named(n))
                if earlier == n => {}
            _ => self.numbers.push((line, numbers)),
        }
        // A range gives thousands of sizes in a line, so they are bounded before they are made problems.
        // A problem may have a few lone numbers: its size, said twice, and how many squares it has.
        self.lone_numbers += usize::from(!matches!(numbers, Numbers::Two(_)));
        if self.lone_numbers > 4 * MAX_PROBLEMS { Err(too_many(line)) } else { Ok(()) }
    }

    pub fn board(&mut self, [line, last_line]: [usize; 2], board: Draft) -> Result<(), ParseError> {
        let n = i64::from(board.n());
        let has_size = !self.numbers.is_empty();
        let is_first = self.drafts.is_empty() && self.current.is_none();
        for (index, (line, numbers)) in self.numbers.drain(..).enumerate() {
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
                Numbers::One(cases) if index == 0 && is_first => self.cases = Some((cases, error)),
                _ => return Err(error),
            }
        }
        if let Some(end) = self.board_end {
            let above = match &self.below {
                Some(([first, last], _)) if !has_size => {
                    match (*first == end + 1, *last + 1 == line) {
                        (true, false) => None,
                        (false, true) => self.below.take(),
                        _ => {
                            let cause = "it is unclear whether this belongs to the board above or below; \
                                     put an empty line between it and the other";
                            return Err(ParseError::at(*first, cause));
                        }
                    }
                }
                _ => None,
            };
            self.close()?;
            self.current = above.map(|([line, _], parts)| (line, parts));
        } else if has_size && self.current.as_ref().is_some_and(|it| it.1.has_size()) {
            self.close()?;
        }
        self.current.get_or_insert_with(|| (line, Parts::default())).1.boards.push((line, board));
        self.board_end = Some(last_line);
        Ok(())
    }

    /// Takes constraints. With a size of their own, they start a problem.
    pub fn constrain(&mut self, line: usize, parts: Parts) -> Result<(), ParseError> {
        // Alone above a constraint, `8 8` can only be the rows and the columns.
        if let (None, [(_, numbers @ Numbers::Two(_))]) = (&self.current, &mut self.numbers[..])
            && let Numbers::Two([rows, columns]) = *numbers
            && rows == columns
            && !parts.has_size()
        {
            *numbers = Numbers::Named(rows);
        }
        self.settle_numbers()?;
        if parts.has_size() && self.has_size() {
            self.close()?;
        }
        let owner = match self.board_end {
            Some(_) => {
                let (lines, below) =
                    self.below.get_or_insert_with(|| ([line; 2], Parts::default()));
                lines[1] = line;
                below
            }
            None => &mut self.current.get_or_insert_with(|| (line, Parts::default())).1,
        };
        owner.absorb(line, parts)
    }

    /// Takes constraints that stood anywhere in the file, which must then hold one problem.
    pub fn join(&mut self, line: usize, mut parts: Parts) -> Result<(), ParseError> {
        self.settle_numbers()?;
        let size = self.current.as_ref().and_then(|it| it.1.stated_size());
        parts.size.take_if(|own| size.is_some_and(|size| size.1 == own.1));
        if !self.drafts.is_empty() || (parts.has_size() && size.is_some()) {
            return Err(ParseError::at(
                line,
                "a file with facts may hold only one problem, of one size",
            ));
        }
        self.constrain(line, parts)
    }

    /// Takes the bare numbers for problems of their own, since no board follows them.
    fn settle_numbers(&mut self) -> Result<(), ParseError> {
        let numbers = std::mem::take(&mut self.numbers);
        let size = |&(line, numbers): &(usize, Numbers)| match numbers {
            Numbers::One(n) | Numbers::Named(n) => {
                Some(Parts { size: Some((line, n)), ..Parts::default() })
            }
            Numbers::Two(_) => None,
        };
        if numbers.iter().any(|it| matches!(it.1, Numbers::Two(_))) {
            if let (Some(_), [(line, Numbers::Two(_)), ..]) = (&self.current, &numbers[..]) {
                return Err(ParseError::at(
                    *line,
                    "pairs of numbers need a label here, such as 'queens:' or 'blocked:'",
                ));
            }
            let problems = sizes::of_pairs(&numbers, self.conventions)?;
            return problems.into_iter().try_for_each(|parts| self.constrain(numbers[0].0, parts));
        }
        numbers
            .iter()
            .filter_map(|it| Some((it.0, size(it)?)))
            .try_for_each(|(line, parts)| self.constrain(line, parts))
    }

    fn close(&mut self) -> Result<(), ParseError> {
        let Some((line, mut parts)) = self.current.take() else { return Ok(()) };
        if let Some(([line, _], below)) = self.below.take() {
            parts.absorb(line, below)?;
        }
        let is_size = self.board_end.take().is_none() && parts.is_bare_size();
        let draft = parts.finish(line, self.conventions)?;
        self.drafts.push(if is_size { draft.into_size() } else { draft });
        if self.drafts.len() > MAX_PROBLEMS { Err(too_many(line)) } else { Ok(()) }
    }

    /// Numbers that follow the last board are left to the `guard`.
    pub fn finish(mut self, guard: &mut ProblemGuard) -> Result<Vec<Draft>, ParseError> {
        let n =
            self.current.as_ref().and_then(|it| it.1.boards.last()).map(|it| i64::from(it.1.n()));
        if let Some(n) = n.filter(|_| self.board_end.is_some()) {
            // Judges end their input with 0, and people add the answer that they expect.
            for (line, numbers) in self.numbers.drain(..) {
                match numbers {
                    Numbers::One(0) => {}
                    Numbers::One(size) | Numbers::Named(size) if size == n => {}
                    Numbers::One(number) if n > 3 || number == 1 => {
                        guard.add(line, Unread::line(&number.to_string()))
                    }
                    Numbers::One(size) | Numbers::Named(size) => {
                        return Err(ParseError::at(
                            line,
                            format!("the size is given as {size}, but the board is {n} × {n}"),
                        ));
                    }
                    Numbers::Two(_) => {
                        return Err(ParseError::at(
                            line,
                            "pairs of numbers beside a board need a label, such as 'queens:' or 'blocked:'",
                        ));
                    }
                }
            }
        }
        self.settle_numbers()?;
        self.close()?;
        match self.cases {
            Some((cases, error)) if cases != self.drafts.len() as i64 => Err(error),
            _ => Ok(self.drafts),
        }
    }
}

fn too_many(line: usize) -> ParseError {
    let cause = format!(
        "a file may hold at most {MAX_PROBLEMS} problems; see `nqueens batch` and `nqueens check`"
    );
    ParseError::at(line, cause)
}
