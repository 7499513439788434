//! The guard of a problem. One square that is skipped gives a wrong count, so it stops any line
//! that could hold one.

use super::skipped::Skipped;
use super::unread::{Extent, Position, Unread};

/// Takes lines as they come, since the size of the board may be known only at the end.
#[derive(Default)]
pub struct ProblemGuard {
    /// The line that would be stopped on the smallest board.
    worst: Option<Stopped>,
    /// The line before, if it has a number.
    previous: Option<NumberedLine>,
    skipped: Skipped,
}

/// A line that could state a constraint, and so must not be skipped.
pub struct Stopped {
    /// The size of the smallest board on which it could.
    least_n: u32,
    pub line: usize,
    pub excerpt: String,
}

/// A line whose number could be half of a square.
struct NumberedLine {
    position: Position,
    lowest_number: u32,
    excerpt: String,
}

impl ProblemGuard {
    pub fn add(&mut self, line: usize, unread: Unread) {
        self.consider(unread.least_n(), line, || unread.excerpt.clone());
        if unread.extent == Extent::RestOfLine {
            return;
        }
        self.skipped.add(line, &unread.excerpt);
        // Neighbours count together, as `X: 2` above `Y: 2` does.
        let position = Position { line, stretch: unread.stretch };
        let lowest = unread.traces.lowest_number();
        if let Some(above) = self.previous.take()
            && above.position.is_just_before(position)
        {
            let least_n = lowest.map(|lowest| lowest.max(above.lowest_number));
            let both = || format!("{}' above '{}", above.excerpt, unread.excerpt);
            self.consider(least_n, above.position.line, both);
        }
        self.previous = lowest.map(|lowest_number| NumberedLine {
            position,
            lowest_number,
            excerpt: unread.excerpt,
        });
    }

    /// Takes a comment, which is the user's own word that it states nothing. So it is never
    /// stopped, but it is reported if it looks like a constraint.
    pub fn add_comment(&mut self, line: usize, unread: &Unread) {
        if unread.least_n().is_some_and(|n| n <= 26) {
            self.skipped.add(line, &unread.excerpt);
        }
    }

    /// Keeps the line as the worst if it matters on a smaller board than any before it.
    fn consider(&mut self, least_n: Option<u32>, line: usize, excerpt: impl FnOnce() -> String) {
        let Some(least_n) = least_n else { return };
        if self.worst.as_ref().is_none_or(|worst| least_n < worst.least_n) {
            self.worst = Some(Stopped { least_n, line, excerpt: excerpt() });
        }
    }

    /// What was skipped, or else a line that could state a constraint on a board of `n`.
    pub fn verdict(&self, n: u32) -> Result<&Skipped, &Stopped> {
        match &self.worst {
            Some(worst) if worst.least_n <= n => Err(worst),
            _ => Ok(&self.skipped),
        }
    }
}
