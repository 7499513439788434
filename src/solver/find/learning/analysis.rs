//! Turns a dead end into a clause that keeps the search out of it.

use super::assignment::{Cause, Position};
use super::clauses::Clauses;
use super::literal::Literal;

pub struct Analysis {
    /// By square, whether the present analysis has met it.
    is_met: Vec<bool>,
    /// The squares that the last analysis met, which are those to blame.
    pub met: Vec<u32>,
}

impl Analysis {
    pub fn new(squares: usize) -> Self {
        Self { is_met: vec![false; squares], met: Vec::new() }
    }

    /// The literals of `broken` are false, and one became so at the present level. This replaces those of
    /// that level by their causes, newest first, until one is left: the first unique implication point.
    ///
    /// That one leads the clause, and the others follow from the highest level down.
    pub fn learn(
        &mut self,
        broken: &[Literal],
        position: &Position,
        clauses: &Clauses,
    ) -> Vec<Literal> {
        self.met.clear();
        let mut clause = Vec::new();
        let mut unexplained = 0;
        let mut next = broken.to_vec();
        let mut trail = position.trail.iter().rev();
        let last = loop {
            for literal in next.drain(..) {
                let square = literal.square();
                let level = position.level_of(literal);
                if level > 0 && !std::mem::replace(&mut self.is_met[square as usize], true) {
                    self.met.push(square);
                    if level == position.level() { unexplained += 1 } else { clause.push(literal) }
                }
            }
            let newest = trail.find(|literal| self.is_met[literal.square() as usize]);
            let &newest = newest.expect("a literal of the present level");
            unexplained -= 1;
            if unexplained == 0 {
                break newest;
            }
            any_cause(newest, position, clauses, |cause| {
                next.push(cause);
                false
            });
        };
        // A literal adds nothing if all its causes are in the clause.
        clause.retain(|&literal| {
            let is_new = |cause: Literal| {
                !self.is_met[cause.square() as usize] && position.level_of(cause) > 0
            };
            position.cause_of(literal) == Cause::Given
                || any_cause(!literal, position, clauses, is_new)
        });
        self.met.iter().for_each(|&square| self.is_met[square as usize] = false);
        clause.sort_by_key(|&literal| std::cmp::Reverse(position.level_of(literal)));
        clause.insert(0, !last);
        clause
    }
}

/// Whether `test` passes one of the false literals that forced `literal`.
fn any_cause(
    literal: Literal,
    position: &Position,
    clauses: &Clauses,
    mut test: impl FnMut(Literal) -> bool,
) -> bool {
    let mut test = |cause: Literal| cause != literal && test(cause);
    match position.cause_of(literal) {
        Cause::Given => false,
        Cause::Attack(queen) => test(Literal::empty(queen)),
        Cause::LastOf(line) => {
            position.graph.squares_of(line).iter().any(|&it| test(Literal::queen(it)))
        }
        Cause::Clause(clause) => clauses.literals(clause).iter().any(|&cause| test(cause)),
    }
}
