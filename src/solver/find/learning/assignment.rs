//! What the search holds true, in order, and why.

use super::literal::Literal;
use crate::solver::matching::{COLUMNS, Graph, ROWS};

/// Why a literal holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// A decision, or a fact that needs none.
    Given,
    /// The queen on this square attacks it.
    Attack(u32),
    /// It is the last square of this row or column.
    LastOf(u32),
    /// The other literals of this learnt clause are false.
    Clause(u32),
}

pub struct Position<'a> {
    pub graph: &'a Graph,
    /// By literal, whether it is known to be true.
    holds: Vec<bool>,
    /// By square that is known, how many decisions stood when it became so, and why it did.
    origins: Vec<(u32, Cause)>,
    /// The literals that hold, oldest first.
    pub trail: Vec<Literal>,
    /// Where each decision stands in the trail.
    decisions: Vec<usize>,
    /// By row and column, its squares that are not known to be empty.
    open_counts: Vec<u32>,
}

impl<'a> Position<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let squares = graph.square_count();
        Self {
            graph,
            holds: vec![false; 2 * squares],
            origins: vec![(0, Cause::Given); squares],
            trail: Vec::with_capacity(squares),
            decisions: Vec::new(),
            open_counts: graph.needy_lines().map(|it| graph.squares_of(it).len() as u32).collect(),
        }
    }

    #[inline]
    pub fn holds(&self, literal: Literal) -> bool {
        self.holds[literal.index()]
    }

    /// Whether `square` has a queen, or may yet get one.
    #[inline]
    pub fn is_open(&self, square: u32) -> bool {
        !self.holds(Literal::empty(square))
    }

    pub fn open_squares(&self, line: u32) -> impl Iterator<Item = u32> + '_ {
        self.graph.squares_of(line).iter().copied().filter(|&square| self.is_open(square))
    }

    pub fn open_count(&self, line: u32) -> u32 {
        self.open_counts[line as usize]
    }

    /// How many decisions stand.
    pub fn level(&self) -> u32 {
        self.decisions.len() as u32
    }

    pub fn level_of(&self, literal: Literal) -> u32 {
        self.origins[literal.square() as usize].0
    }

    pub fn cause_of(&self, literal: Literal) -> Cause {
        self.origins[literal.square() as usize].1
    }

    pub fn decide(&mut self, literal: Literal) {
        self.decisions.push(self.trail.len());
        self.assert(literal, Cause::Given);
    }

    /// Nothing must be known of the literal's square.
    #[inline]
    pub fn assert(&mut self, literal: Literal, cause: Cause) {
        self.holds[literal.index()] = true;
        self.origins[literal.square() as usize] = (self.level(), cause);
        self.trail.push(literal);
        self.count(literal, -1);
    }

    /// Keeps the first `level` decisions, and what follows from them.
    pub fn go_back_to(&mut self, level: u32) {
        let Some(&kept) = self.decisions.get(level as usize) else { return };
        for at in kept..self.trail.len() {
            self.holds[self.trail[at].index()] = false;
            self.count(self.trail[at], 1);
        }
        self.trail.truncate(kept);
        self.decisions.truncate(level as usize);
    }

    #[inline]
    fn count(&mut self, literal: Literal, change: i32) {
        if !literal.is_queen() {
            for family in [ROWS, COLUMNS] {
                let line = self.graph.lines_of(literal.square())[family];
                let count = &mut self.open_counts[line as usize];
                *count = count.wrapping_add_signed(change);
            }
        }
    }

    /// Draws what the rules of the puzzle make of `literal`, which holds, and counts the squares that it
    /// looks at. Where a rule is broken, it returns literals that are all false, though one must be true.
    pub fn follow(&mut self, literal: Literal, looks: &mut usize) -> Option<Vec<Literal>> {
        let graph = self.graph;
        let square = literal.square();
        let lines = graph.lines_of(square);
        if literal.is_queen() {
            for squares in lines.map(|line| graph.squares_of(line)) {
                *looks += squares.len();
                for &other in squares.iter().filter(|&&other| other != square) {
                    if self.holds(Literal::queen(other)) {
                        return Some(vec![Literal::empty(square), Literal::empty(other)]);
                    }
                    if self.is_open(other) {
                        self.assert(Literal::empty(other), Cause::Attack(square));
                    }
                }
            }
            return None;
        }
        for line in [lines[ROWS], lines[COLUMNS]] {
            *looks += 1;
            if self.open_count(line) > 1 || self.has_attacker_on(line, literal) {
                continue;
            }
            let squares = graph.squares_of(line);
            *looks += squares.len();
            match squares.iter().find(|&&square| self.is_open(square)).map(|&it| Literal::queen(it))
            {
                None => return Some(squares.iter().copied().map(Literal::queen).collect()),
                Some(queen) if !self.holds(queen) => self.assert(queen, Cause::LastOf(line)),
                Some(_) => {}
            }
        }
        None
    }

    /// Spares a search of the line that a queen has just emptied.
    #[inline]
    fn has_attacker_on(&self, line: u32, empty: Literal) -> bool {
        matches!(self.cause_of(empty), Cause::Attack(queen) if self.graph.lines_of(queen).contains(&line))
    }
}
