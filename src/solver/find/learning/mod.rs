//! A complete search for one solution, on a board of any size: conflict-driven clause learning, as
//! in a SAT solver, with the rules of the puzzle and the matching test built in.
//!
//! It restarts often, and the search from one restart to the next is an episode. Two kinds take
//! turns. One follows `beliefs` down to where solutions are likely, and searches there. The other
//! follows `blame` from the top, which is the way to a proof that there is none. Episodes grow
//! without bound, so the search always ends.
//!
//! A general SAT solver (batsat) is as fast at such proofs, but far slower at finding boards. This
//! one counts its work and not its time, so its board depends on the seed alone.

mod analysis;
mod assignment;
mod beliefs;
mod blame;
mod clauses;
mod literal;
#[cfg(test)]
mod tests;

use std::convert::Infallible;

use self::analysis::Analysis;
use self::assignment::{Assignment, Reason};
use self::beliefs::Beliefs;
use self::blame::Blame;
use self::clauses::Clauses;
use self::literal::Literal;
use crate::board::Square;
use crate::solver::matching::{Crowd, Graph, Matchings, ROWS};
use crate::solver::runtime::pace::{Stopped, Ticker};
use crate::solver::runtime::random::Random;

/// The bytes that an open square takes in the graph, the assignment, the watches and the beliefs.
const BYTES_PER_SQUARE: usize = 140;
/// The longest wait between two matching tests, in decisions.
const MAX_TEST_INTERVAL: u32 = 64;
/// The dead ends of the shortest episode.
const SHORTEST_EPISODE: u64 = 100;
/// Episodes by blame get this many times the work of those by beliefs, which succeed early or
/// hardly at all.
const SHARE_OF_BLAME: u64 = 2;
/// The rounds of belief propagation before a descent.
const FIRST_ROUNDS: u32 = 10;
/// The rounds of belief propagation between two steps of a descent.
const LATER_ROUNDS: u32 = 2;
/// A step of a descent fills one in this many of the free rows.
const ROWS_PER_QUEEN: usize = 32;

/// Why the search ends. It travels as an error, so that `?` leaves the search from any depth.
enum End {
    Found,
    Impossible,
    Stopped,
}

impl From<Stopped> for End {
    fn from(_: Stopped) -> Self {
        Self::Stopped
    }
}

/// The state of one search.
pub struct Learning<'a> {
    assignment: Assignment<'a>,
    /// How many literals of the trail have had their consequences drawn.
    followed: usize,
    clauses: Clauses,
    analysis: Analysis,
    blame: Blame,
    beliefs: Beliefs,
    matchings: Matchings<'a>,
    /// The decisions from one matching test to the next. The test is dear, so it is made less often
    /// while it finds nothing.
    test_interval: u32,
    /// The decisions that are still to go before the next matching test.
    until_test: u32,
    /// How many facts were known when the matchings last closed squares.
    narrowed_at: Option<usize>,
    dead_ends: u64,
    random: Random,
    work: &'a Ticker<'a>,
}

impl<'a> Learning<'a> {
    /// About the most bytes that a search of this many open squares takes, with its graph.
    pub fn memory(squares: usize) -> usize {
        squares.saturating_mul(BYTES_PER_SQUARE).saturating_add(Clauses::MAX_BYTES)
    }

    /// The most open squares that can be searched in `bytes`.
    pub fn capacity(bytes: usize) -> usize {
        (bytes.saturating_sub(Clauses::MAX_BYTES) / BYTES_PER_SQUARE).min(Graph::MAX_SQUARES)
    }

    /// The queens of a solution, or None if there is no solution.
    pub fn solve(
        graph: &'a Graph,
        mut random: Random,
        work: &'a Ticker,
    ) -> Result<Option<Vec<Square>>, Stopped> {
        let mut search = Self {
            assignment: Assignment::new(graph),
            followed: 0,
            clauses: Clauses::new(graph.square_count()),
            analysis: Analysis::new(graph.square_count()),
            blame: Blame::new(graph, &mut random),
            beliefs: Beliefs::new(graph),
            matchings: Matchings::new(graph),
            test_interval: 1,
            until_test: 0,
            narrowed_at: None,
            dead_ends: 0,
            random,
            work,
        };
        let Err(end) = search.take_turns();
        match end {
            End::Found => Ok(Some(search.queens())),
            End::Impossible => Ok(None),
            End::Stopped => Err(Stopped),
        }
    }

    /// Places the queens that have no choice, and then goes through episodes until one ends the
    /// search.
    fn take_turns(&mut self) -> Result<Infallible, End> {
        for line in self.assignment.graph.needy_lines() {
            if let &[only] = self.assignment.graph.squares_of(line)
                && !self.assignment.holds(Literal::queen(only))
            {
                self.assignment.assert(Literal::queen(only), Reason::Given);
            }
        }
        let mut episodes_by_blame = 0;
        // Blame has the turn until the work has reached this many steps.
        let mut due_to_blame = 0;
        loop {
            self.restart()?;
            let start = self.work.steps();
            if start >= due_to_blame {
                self.descend_by_beliefs()?;
                self.search(3 * SHORTEST_EPISODE)?;
                due_to_blame = self.work.steps() + SHARE_OF_BLAME * (self.work.steps() - start);
            } else {
                episodes_by_blame += 1;
                self.search(SHORTEST_EPISODE * luby(episodes_by_blame))?;
            }
        }
    }

    /// Takes back every decision, and closes the squares that the matchings cannot use.
    fn restart(&mut self) -> Result<(), End> {
        self.go_back_to(0);
        self.test_interval = 1;
        self.until_test = 0;
        self.settle()?;
        while self.narrowed_at != Some(self.assignment.trail.len()) {
            self.narrowed_at = Some(self.assignment.trail.len());
            let is_open = |square| self.assignment.is_open(square);
            if self.matchings.crowd(is_open, self.work)?.is_some() {
                return Err(End::Impossible);
            }
            for square in self.matchings.useless_squares(is_open, self.work)? {
                self.assignment.assert(Literal::empty(square), Reason::Given);
            }
            self.settle()?;
        }
        Ok(())
    }

    /// Places the likeliest queens, a few at a time, as far as the first dead end.
    fn descend_by_beliefs(&mut self) -> Result<(), End> {
        self.beliefs.reset(&mut self.random);
        let mut rounds = FIRST_ROUNDS;
        let dead_ends = self.dead_ends;
        while self.dead_ends == dead_ends {
            for _ in 0..rounds {
                self.beliefs.update(&self.assignment, self.work)?;
            }
            rounds = LATER_ROUNDS;
            let favourites = self.beliefs.favourites(&self.assignment);
            if favourites.is_empty() {
                break;
            }
            for &square in favourites.iter().rev().take(favourites.len().div_ceil(ROWS_PER_QUEEN)) {
                if self.assignment.is_open(square) && !self.assignment.holds(Literal::queen(square))
                {
                    self.assignment.decide(Literal::queen(square));
                    self.settle()?;
                }
            }
        }
        Ok(())
    }

    /// Searches on from the present assignment, through this many dead ends.
    fn search(&mut self, dead_ends: u64) -> Result<(), End> {
        let end = self.dead_ends + dead_ends;
        while self.dead_ends < end {
            let mut looks = self.assignment.graph.size();
            let square = self.blame.choose(&self.assignment, &mut looks).ok_or(End::Found)?;
            self.work.add(looks)?;
            self.assignment.decide(Literal::queen(square));
            self.settle()?;
        }
        Ok(())
    }

    /// The board, once each row has one open square left.
    fn queens(&self) -> Vec<Square> {
        let graph = self.assignment.graph;
        let squares = graph.family(ROWS).flat_map(|row| self.assignment.open_squares(row));
        squares.map(|square| graph.locate(square)).collect()
    }

    /// Draws every consequence, and backs out of dead ends, until the assignment is sound.
    fn settle(&mut self) -> Result<(), End> {
        while let Some(broken) = self.broken_clause()? {
            self.learn_from(&broken)?;
        }
        Ok(())
    }

    /// Draws the consequences of the trail, and makes a matching test if one is due. At a dead end
    /// it returns literals that are all false, though one must be true.
    fn broken_clause(&mut self) -> Result<Option<Vec<Literal>>, Stopped> {
        while let Some(&literal) = self.assignment.trail.get(self.followed) {
            self.followed += 1;
            let mut looks = 2;
            let broken = self.assignment.follow(literal, &mut looks);
            let broken =
                broken.or_else(|| self.clauses.follow(literal, &mut self.assignment, &mut looks));
            self.work.add(looks)?;
            if broken.is_some() {
                return Ok(broken);
            }
        }
        if self.until_test > 0 {
            self.until_test -= 1;
            return Ok(None);
        }
        let crowd = self.matchings.crowd(|square| self.assignment.is_open(square), self.work)?;
        self.test_interval = match crowd {
            Some(_) => 1,
            None => (self.test_interval + 1).min(MAX_TEST_INTERVAL),
        };
        self.until_test = self.test_interval - 1;
        Ok(crowd.map(|crowd| self.ways_out_of(crowd)))
    }

    /// The clause that a crowd breaks: one of its lines must have its queen off the lines that they
    /// share.
    fn ways_out_of(&self, crowd: Crowd) -> Vec<Literal> {
        let Crowd { families, lines, mut shared } = crowd;
        let graph = self.assignment.graph;
        shared.sort_unstable();
        let is_shared =
            |square| shared.binary_search(&graph.lines_of(square)[families.partners]).is_ok();
        let squares = lines.into_iter().flat_map(|line| graph.squares_of(line)).copied();
        squares.filter(|&square| !is_shared(square)).map(Literal::queen).collect()
    }

    /// Learns a clause from a dead end, goes back to the earliest level at which that clause forces
    /// a literal, and asserts it.
    fn learn_from(&mut self, broken: &[Literal]) -> Result<(), End> {
        // A matching test may find a dead end some decisions late.
        let level =
            broken.iter().map(|&literal| self.assignment.level_of(literal)).max().unwrap_or(0);
        if level == 0 {
            return Err(End::Impossible);
        }
        self.go_back_to(level);
        self.dead_ends += 1;
        let clause = self.analysis.learn(broken, &self.assignment, &self.clauses);
        self.blame.add(&self.analysis.met);
        self.work.add(8 * self.analysis.met.len())?;
        let mut levels =
            Vec::from_iter(clause.iter().map(|&literal| self.assignment.level_of(literal)));
        levels.dedup();
        self.go_back_to(levels.get(1).copied().unwrap_or(0));
        self.clauses.forget_if_full(&self.assignment);
        let reason = match clause.len() {
            1 => Reason::Given,
            _ => Reason::Clause(self.clauses.add(&clause, levels.len() as u32)),
        };
        self.assignment.assert(clause[0], reason);
        Ok(())
    }

    fn go_back_to(&mut self, level: u32) {
        self.assignment.go_back_to(level);
        self.followed = self.followed.min(self.assignment.trail.len());
    }
}

/// Luby's sequence, from term 1: 1 1 2 1 1 2 4 1 1 2 1 1 2 4 8 and so on.
fn luby(term: u64) -> u64 {
    let half = 1 << term.ilog2();
    if term == 2 * half - 1 { half } else { luby(term - half + 1) }
}
