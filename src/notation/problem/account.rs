//! The lines of a problem file that were not read, until it is known whether they matter.

use std::collections::HashSet;

use super::assignments::Assignment;
use super::{position, sizes};
use crate::notation::draft::Draft;
use crate::notation::error::{OnLine, ParseError, quoted};
use crate::notation::guard::{ProblemGuard, Skipped};
use crate::notation::tokens::{Kind, Span};

#[derive(Default)]
pub struct Account {
    pub guard: ProblemGuard,
    /// Titles such as `Puzzle for n = 8`.
    sizes: Vec<(usize, i64)>,
    /// The first that would be a slip in a file of data, such as `m = 3` or `1O`.
    slip: Option<ParseError>,
    first_prose: Option<(usize, String)>,
}

impl Account {
    /// Takes a line that holds no shape.
    pub fn pass(&mut self, span: &Span, assignments: &[Assignment]) {
        let line = span.line();
        let text = span.text();
        if !span.has(Kind::Word) {
            return;
        }
        self.first_prose.get_or_insert_with(|| (line, quoted(text)));
        let mut rest = span.clone();
        if rest.any(|it| it.text().eq_ignore_ascii_case("n"))
            && rest.accept(Kind::Colon).is_some_and(|it| it.text() == "=")
        {
            let n = rest
                .next()
                .and_then(|it| it.whole_number())
                .filter(|_| self.sizes.len() < sizes::MAX_PROBLEMS);
            self.sizes.extend(n.map(|n| (line, n)));
        }
        let is_date = text.matches(['/', '-', '.', ':']).count() > 1;
        let is_size = sizes::starts(text)
            && !is_date
            && (span.exactly::<1>().is_some() || text.ends_with("unique"));
        let setting = assignments.iter().find(|it| {
            text.contains('=') && it.field().is_none() && it.value.exactly::<1>().is_some()
        });
        let slip = || {
            is_size
                .then(|| sizes::range(text).on_line(line).err())
                .flatten()
                .or(setting.map(|it| it.unknown()))
        };
        self.slip = self.slip.take().or_else(slip);
    }

    /// Refuses a line that could hold a square of a board of `n`.
    pub fn check(&self, n: u32) -> Result<&Skipped, ParseError> {
        self.guard.verdict(n).map_err(position::unread)
    }

    pub fn settle(self, drafts: &mut [Draft], has_boards: bool) -> Result<(), ParseError> {
        let mut skipped = self.check(drafts.iter().map(Draft::n).max().unwrap_or(0))?.clone();
        drafts.iter().for_each(|draft| skipped.absorb(&draft.skipped));
        drafts.iter_mut().for_each(|draft| draft.skipped = skipped.clone());
        if let Some(slip) = self.slip.filter(|_| !has_boards) {
            return Err(slip);
        }
        let sizes = HashSet::<i64>::from_iter(drafts.iter().map(|it| it.n().into()));
        match (drafts, self.first_prose, self.sizes.iter().find(|it| !sizes.contains(&it.1))) {
            ([], None, _) => Err(ParseError::new("there is no problem here: the input is empty")),
            ([], Some((line, text)), _) => Err(ParseError::at(
                line,
                format!(
                    "{text} starts no known format: expected a size, a grid, FEN, columns, chess squares, JSON, \
                 or CSPLib, MiniZinc or ASP data. For a grid in other symbols, see --symbols"
                ),
            )),
            (_, _, Some((line, n))) => Err(ParseError::at(
                *line,
                format!("the size is given as {n}, but no board here has that size"),
            )),
            _ => Ok(()),
        }
    }
}
