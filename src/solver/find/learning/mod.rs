//! A complete search for one solution, on a board of any size: conflict-driven clause learning, as in a
//! SAT solver, with the rules of the puzzle and the matching test built in.
//!
//! It restarts often, and two kinds of run take turns. One follows `beliefs` down to where solutions are
//! likely, and searches there. The other follows `blame` from the top, which is the way to a proof that
//! there is none. Runs grow without bound, so the search always ends.
//!
//! A general SAT solver (batsat) is as fast at such proofs, but far slower at finding boards. This one
//! counts its work and not its time, so its board depends on the seed alone.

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
use self::assignment::{Cause, Position};
use self::beliefs::Beliefs;
use self::blame::Blame;
use self::clauses::Clauses;
use self::literal::Literal;
use crate::board::Square;
use crate::solver::matching::{Crowd, Graph, Matchings, ROWS};
use crate::solver::runtime::pace::{Stopped, Ticker};
use crate::solver::runtime::random::Random;

/// Of the graph, the position, the watches and the beliefs.
const BYTES_PER_SQUARE: usize = 140;
/// The longest wait between two matching tests, in decisions.
const MAX_TEST_INTERVAL: u32 = 64;
/// The dead ends of the shortest run.
const RUN: u64 = 100;
/// Runs by blame get this many times the work of runs by beliefs, which succeed early or hardly at all.
const SHARE_OF_BLAME: u64 = 2;
/// The rounds of belief propagation before a descent, and between its steps.
const ROUNDS: [u32; 2] = [10, 2];
/// A step of a descent fills one in this many of the free rows.
const ROWS_PER_QUEEN: usize = 32;

/// Why the search ends.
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

pub struct Learning<'a> {
    position: Position<'a>,
    /// How many literals of the trail have had their consequences drawn.
    followed: usize,
    clauses: Clauses,
    analysis: Analysis,
    blame: Blame,
    beliefs: Beliefs,
    matchings: Matchings<'a>,
    /// The decisions from one matching test to the next, and those still to go. It is dear, so it is
    /// made less often while it finds nothing.
    test_interval: u32,
    until_test: u32,
    /// The facts that were known when the matchings last closed squares.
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

    /// The queens of a solution. None if there is no solution.
    pub fn run(
        graph: &'a Graph,
        mut random: Random,
        work: &'a Ticker,
    ) -> Result<Option<Vec<Square>>, Stopped> {
        let mut search = Self {
            position: Position::new(graph),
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

    fn take_turns(&mut self) -> Result<Infallible, End> {
        for line in self.position.graph.needy_lines() {
            if let &[only] = self.position.graph.squares_of(line)
                && !self.position.holds(Literal::queen(only))
            {
                self.position.assert(Literal::queen(only), Cause::Given);
            }
        }
        let mut runs = 0;
        let mut due_to_blame = 0;
        loop {
            self.restart()?;
            let start = self.work.steps();
            if start >= due_to_blame {
                self.descend_by_beliefs()?;
                self.search(3 * RUN)?;
                due_to_blame = self.work.steps() + SHARE_OF_BLAME * (self.work.steps() - start);
            } else {
                runs += 1;
                self.search(RUN * luby(runs))?;
            }
        }
    }

    /// Takes back every decision, and closes the squares that the matchings cannot use.
    fn restart(&mut self) -> Result<(), End> {
        self.go_back_to(0);
        (self.test_interval, self.until_test) = (1, 0);
        self.settle()?;
        while self.narrowed_at != Some(self.position.trail.len()) {
            self.narrowed_at = Some(self.position.trail.len());
            let is_open = |square| self.position.is_open(square);
            if self.matchings.crowd(is_open, self.work)?.is_some() {
                return Err(End::Impossible);
            }
            for square in self.matchings.useless_squares(is_open, self.work)? {
                self.position.assert(Literal::empty(square), Cause::Given);
            }
            self.settle()?;
        }
        Ok(())
    }

    /// Places the likeliest queens, a few at a time, as far as the first dead end.
    fn descend_by_beliefs(&mut self) -> Result<(), End> {
        self.beliefs.reset(&mut self.random);
        let mut rounds = ROUNDS[0];
        let dead_ends = self.dead_ends;
        while self.dead_ends == dead_ends {
            (0..rounds).try_for_each(|_| self.beliefs.update(&self.position, self.work))?;
            rounds = ROUNDS[1];
            let favourites = self.beliefs.favourites(&self.position);
            if favourites.is_empty() {
                break;
            }
            for &square in favourites.iter().rev().take(favourites.len().div_ceil(ROWS_PER_QUEEN)) {
                if self.position.is_open(square) && !self.position.holds(Literal::queen(square)) {
                    self.position.decide(Literal::queen(square));
                    self.settle()?;
                }
            }
        }
        Ok(())
    }

    /// Searches on from the present position, through this many dead ends.
    fn search(&mut self, dead_ends: u64) -> Result<(), End> {
        let end = self.dead_ends + dead_ends;
        while self.dead_ends < end {
            let mut looks = self.position.graph.size();
            let square = self.blame.choose(&self.position, &mut looks).ok_or(End::Found)?;
            self.work.add(looks)?;
            self.position.decide(Literal::queen(square));
            self.settle()?;
        }
        Ok(())
    }

    fn queens(&self) -> Vec<Square> {
        let graph = self.position.graph;
        let squares = graph.family(ROWS).flat_map(|row| self.position.open_squares(row));
        squares.map(|square| graph.locate(square)).collect()
    }

    /// Draws every consequence, and backs out of dead ends, until the position is sound.
    fn settle(&mut self) -> Result<(), End> {
        while let Some(broken) = self.broken_clause()? {
            self.learn_from(&broken)?;
        }
        Ok(())
    }

    fn broken_clause(&mut self) -> Result<Option<Vec<Literal>>, Stopped> {
        while let Some(&literal) = self.position.trail.get(self.followed) {
            self.followed += 1;
            let mut looks = 2;
            let broken = self.position.follow(literal, &mut looks);
            let broken =
                broken.or_else(|| self.clauses.follow(literal, &mut self.position, &mut looks));
            self.work.add(looks)?;
            if broken.is_some() {
                return Ok(broken);
            }
        }
        if self.until_test > 0 {
            self.until_test -= 1;
            return Ok(None);
        }
        let crowd = self.matchings.crowd(|square| self.position.is_open(square), self.work)?;
        self.test_interval = match crowd {
            Some(_) => 1,
            None => (self.test_interval + 1).min(MAX_TEST_INTERVAL),
        };
        self.until_test = self.test_interval - 1;
        Ok(crowd.map(|crowd| self.ways_out_of(crowd)))
    }

    /// One of the crowded lines must have its queen off the lines that they share.
    fn ways_out_of(&self, Crowd { families, lines, mut shared }: Crowd) -> Vec<Literal> {
        let graph = self.position.graph;
        shared.sort_unstable();
        let is_shared = |square| shared.binary_search(&graph.lines_of(square)[families[1]]).is_ok();
        let squares = lines.into_iter().flat_map(|line| graph.squares_of(line)).copied();
        squares.filter(|&square| !is_shared(square)).map(Literal::queen).collect()
    }

    fn learn_from(&mut self, broken: &[Literal]) -> Result<(), End> {
        // A matching test may find a dead end some decisions late.
        let level =
            broken.iter().map(|&literal| self.position.level_of(literal)).max().unwrap_or(0);
        if level == 0 {
            return Err(End::Impossible);
        }
        self.go_back_to(level);
        self.dead_ends += 1;
        let clause = self.analysis.learn(broken, &self.position, &self.clauses);
        self.blame.add(&self.analysis.met);
        self.work.add(8 * self.analysis.met.len())?;
        let mut levels =
            Vec::from_iter(clause.iter().map(|&literal| self.position.level_of(literal)));
        levels.dedup();
        self.go_back_to(levels.get(1).copied().unwrap_or(0));
        self.clauses.forget_if_full(&self.position);
        let cause = match clause.len() {
            1 => Cause::Given,
            _ => Cause::Clause(self.clauses.add(&clause, levels.len() as u32)),
        };
        self.position.assert(clause[0], cause);
        Ok(())
    }

    fn go_back_to(&mut self, level: u32) {
        self.position.go_back_to(level);
        self.followed = self.followed.min(self.position.trail.len());
    }
}

/// Luby's sequence, from term 1: 1 1 2 1 1 2 4 1 1 2 1 1 2 4 8 and so on.
fn luby(term: u64) -> u64 {
    let half = 1 << term.ilog2();
    if term == 2 * half - 1 { half } else { luby(term - half + 1) }
}
