//! The lines of a problem file that were not read, until it is known whether they matter.

use std::collections::HashSet;

use super::assignments::Assignment;
use super::{position, sizes};
use crate::notation::draft::Draft;
use crate::notation::error::{OnLine, ParseError, quoted};
use crate::notation::guard::{ProblemGuard, Skipped};
use crate::notation::located::Located;
use crate::notation::tokens::{Kind, Span};

/// What the unread lines of a file could mean.
#[derive(Default)]
pub struct Account {
    pub guard: ProblemGuard,
    /// The sizes in titles such as `Puzzle for n = 8`.
    sizes: Vec<Located<i64>>,
    /// The refusal of the first line that would be a slip in a file of data, such as `m = 3` or
    /// `1O`.
    slip: Option<ParseError>,
    /// The first line of words, in quotes, for when the file proves to hold no problem.
    first_prose: Option<Located<String>>,
}

impl Account {
    /// Takes a line that holds no shape.
    pub fn pass(&mut self, span: &Span, assignments: &[Assignment]) {
        if !span.has(Kind::Word) {
            return;
        }
        let line = span.line();
        self.first_prose.get_or_insert_with(|| Located::new(line, quoted(span.text())));
        if let Some(n) = size_in_title(span)
            && self.sizes.len() < sizes::MAX_PROBLEMS
        {
            self.sizes.push(Located::new(line, n));
        }
        if self.slip.is_none() {
            self.slip = slip(span, assignments);
        }
    }

    /// Refuses a line that could hold a square of a board of `n`.
    pub fn check(&self, n: u32) -> Result<&Skipped, ParseError> {
        self.guard.verdict(n).map_err(position::refuse_stopped)
    }

    /// Refuses the file if an unread line matters to `drafts`, and else tells each of them what was
    /// skipped.
    pub fn settle(self, drafts: &mut [Draft], has_boards: bool) -> Result<(), ParseError> {
        let mut skipped = self.check(drafts.iter().map(Draft::n).max().unwrap_or(0))?.clone();
        for draft in drafts.iter() {
            skipped.absorb(&draft.skipped);
        }
        for draft in drafts.iter_mut() {
            draft.skipped = skipped.clone();
        }
        if let Some(slip) = self.slip.filter(|_| !has_boards) {
            return Err(slip);
        }
        if drafts.is_empty() {
            return Err(no_problem(self.first_prose));
        }
        let sizes = HashSet::<i64>::from_iter(drafts.iter().map(|it| it.n().into()));
        match self.sizes.iter().find(|size| !sizes.contains(&size.value)) {
            Some(&Located { line, value: n }) => {
                let cause = format!("the size is given as {n}, but no board here has that size");
                Err(ParseError::at(line, cause))
            }
            None => Ok(()),
        }
    }
}

/// The number after the first `n` of `span`, if an equals sign stands between them.
fn size_in_title(span: &Span) -> Option<i64> {
    let mut rest = span.clone();
    rest.find(|it| it.text().eq_ignore_ascii_case("n"))?;
    rest.accept(Kind::Colon).filter(|it| it.text() == "=")?;
    rest.next()?.whole_number()
}

/// The refusal of `span`, if it looks like a mistyped size or a setting that is not known.
fn slip(span: &Span, assignments: &[Assignment]) -> Option<ParseError> {
    let text = span.text();
    let is_date = text.matches(['/', '-', '.', ':']).count() > 1;
    let is_size = sizes::starts(text)
        && !is_date
        && (span.exactly::<1>().is_some() || text.ends_with("unique"));
    if is_size && let Err(error) = sizes::range(text).on_line(span.line()) {
        return Some(error);
    }
    let setting = assignments
        .iter()
        .find(|it| text.contains('=') && it.field().is_none() && it.value.exactly::<1>().is_some());
    setting.map(Assignment::unknown)
}

/// The refusal of a file that holds no problem.
fn no_problem(first_prose: Option<Located<String>>) -> ParseError {
    let Some(Located { line, value: text }) = first_prose else {
        return ParseError::new("there is no problem here: the input is empty");
    };
    let cause = format!(
        "{text} starts no known format: expected a size, a grid, FEN, columns, chess squares, JSON, \
                 or CSPLib, MiniZinc or ASP data. For a grid in other symbols, see --symbols"
    );
    ParseError::at(line, cause)
}
