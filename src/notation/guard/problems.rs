//! In a problem, one square that is skipped gives a wrong count. So no line that could hold one is.

use super::{Extent, Position, Skipped, Unread};

/// Takes lines as they come, since the size of the board may be known only at the end.
#[derive(Default)]
pub struct ProblemGuard {
    /// The line that matters on the smallest board: the size of that, its number, and its start.
    worst: Option<(u32, usize, String)>,
    /// The line before, with its lowest number and its start.
    previous: Option<(Position, u32, String)>,
    skipped: Skipped,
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
        if let Some((before, number, excerpt)) = self.previous.take()
            && before.is_just_before(position)
        {
            let both = || format!("{excerpt}' above '{}", unread.excerpt);
            self.consider(lowest.map(|lowest| lowest.max(number)), before.line, both);
        }
        self.previous = lowest.map(|lowest| (position, lowest, unread.excerpt));
    }

    /// A comment is the user's own word that it states nothing. It is reported if it might have.
    pub fn add_comment(&mut self, line: usize, unread: &Unread) {
        if unread.least_n().is_some_and(|n| n <= 26) {
            self.skipped.add(line, &unread.excerpt);
        }
    }

    fn consider(&mut self, least_n: Option<u32>, line: usize, excerpt: impl FnOnce() -> String) {
        if let Some(n) = least_n.filter(|&n| self.worst.as_ref().is_none_or(|worst| n < worst.0)) {
            self.worst = Some((n, line, excerpt()));
        }
    }

    /// What was skipped. Or the line that must not be on a board of `n`, and its start.
    pub fn verdict(&self, n: u32) -> Result<&Skipped, (usize, &str)> {
        match &self.worst {
            Some((least_n, line, excerpt)) if *least_n <= n => Err((*line, excerpt)),
            _ => Ok(&self.skipped),
        }
    }
}
