//! What the search holds true, in order, and why.

use super::literal::Literal;
use crate::solver::matching::{COLUMNS, Graph, ROWS};

/// Why a literal holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// It is a decision, or a fact that rests on no decision.
    Given,
    /// The queen on this square attacks it.
    Attack(u32),
    /// It is the last square of this row or column.
    LastOf(u32),
    /// The other literals of this learnt clause are false.
    Clause(u32),
}

/// When and why a square became known.
#[derive(Clone, Copy)]
struct Origin {
    /// How many decisions stood at the time.
    level: u32,
    reason: Reason,
}

/// The literals that the search has decided on, and those that follow from them.
pub struct Assignment<'a> {
    pub graph: &'a Graph,
    /// Whether each literal is known to be true.
    holds: Vec<bool>,
    /// The origin of each square. It means nothing for a square that is not known.
    origins: Vec<Origin>,
    /// The literals that hold, oldest first.
    pub trail: Vec<Literal>,
    /// Where each decision stands in the trail.
    decisions: Vec<usize>,
    /// For each row and column, how many of its squares are not known to be empty.
    open_counts: Vec<u32>,
}

impl<'a> Assignment<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let squares = graph.square_count();
        Self {
            graph,
            holds: vec![false; 2 * squares],
            origins: vec![Origin { level: 0, reason: Reason::Given }; squares],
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
        self.origins[literal.square() as usize].level
    }

    pub fn reason_for(&self, literal: Literal) -> Reason {
        self.origins[literal.square() as usize].reason
    }

    /// Supposes `literal`, which starts a new level.
    pub fn decide(&mut self, literal: Literal) {
        self.decisions.push(self.trail.len());
        self.assert(literal, Reason::Given);
    }

    /// Makes `literal` hold. Nothing must be known of its square yet.
    #[inline]
    pub fn assert(&mut self, literal: Literal, reason: Reason) {
        self.holds[literal.index()] = true;
        self.origins[literal.square() as usize] = Origin { level: self.level(), reason };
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

    /// If `literal` empties a square, adds `change` to the open counts of its row and its column.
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

    /// Draws what the rules of the puzzle make of `literal`, which holds, and counts the squares
    /// that it looks at. Where a rule is broken, it returns literals that are all false, though one
    /// must be true.
    pub fn follow(&mut self, literal: Literal, looks: &mut usize) -> Option<Vec<Literal>> {
        if literal.is_queen() {
            self.follow_queen(literal.square(), looks)
        } else {
            self.follow_empty(literal, looks)
        }
    }

    /// Empties every square that the queen on `square` attacks.
    fn follow_queen(&mut self, square: u32, looks: &mut usize) -> Option<Vec<Literal>> {
        let graph = self.graph;
        for squares in graph.lines_of(square).map(|line| graph.squares_of(line)) {
            *looks += squares.len();
            for &other in squares.iter().filter(|&&other| other != square) {
                if self.holds(Literal::queen(other)) {
                    return Some(vec![Literal::empty(square), Literal::empty(other)]);
                }
                if self.is_open(other) {
                    self.assert(Literal::empty(other), Reason::Attack(square));
                }
            }
        }
        None
    }

    /// Places a queen on the last open square of the row, or the column, of an `empty` square.
    fn follow_empty(&mut self, empty: Literal, looks: &mut usize) -> Option<Vec<Literal>> {
        let graph = self.graph;
        let lines = graph.lines_of(empty.square());
        for line in [lines[ROWS], lines[COLUMNS]] {
            *looks += 1;
            if self.open_count(line) > 1 || self.has_attacker_on(line, empty) {
                continue;
            }
            let squares = graph.squares_of(line);
            *looks += squares.len();
            let Some(&last) = squares.iter().find(|&&square| self.is_open(square)) else {
                return Some(squares.iter().copied().map(Literal::queen).collect());
            };
            if !self.holds(Literal::queen(last)) {
                self.assert(Literal::queen(last), Reason::LastOf(line));
            }
        }
        None
    }

    /// Whether the queen that emptied a square stands on `line`, which then need not be searched.
    #[inline]
    fn has_attacker_on(&self, line: u32, empty: Literal) -> bool {
        match self.reason_for(empty) {
            Reason::Attack(queen) => self.graph.lines_of(queen).contains(&line),
            _ => false,
        }
    }
}
