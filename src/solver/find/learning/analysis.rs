//! Turns a dead end into a clause that keeps the search out of it.

use super::assignment::{Assignment, Reason};
use super::clauses::Clauses;
use super::literal::Literal;

/// The room for an analysis, which is kept from one dead end to the next.
pub struct Analysis {
    /// Whether the present analysis has met each square.
    is_met: Vec<bool>,
    /// The squares that the last analysis met, which are those to blame.
    pub met: Vec<u32>,
}

impl Analysis {
    pub fn new(squares: usize) -> Self {
        Self { is_met: vec![false; squares], met: Vec::new() }
    }

    /// The literals of `broken` are false, and one became so at the present level. This replaces
    /// those of that level by their causes, newest first, until one is left: the first unique
    /// implication point.
    ///
    /// That one leads the clause, and the others follow from the highest level down.
    pub fn learn(
        &mut self,
        broken: &[Literal],
        assignment: &Assignment,
        clauses: &Clauses,
    ) -> Vec<Literal> {
        self.met.clear();
        let mut clause = Vec::new();
        // This counts the literals of the present level that have been met, and not yet replaced.
        let mut unexplained = 0;
        let mut next = broken.to_vec();
        let mut trail = assignment.trail.iter().rev();
        let last = loop {
            for literal in next.drain(..) {
                let square = literal.square();
                let level = assignment.level_of(literal);
                if level > 0 && !std::mem::replace(&mut self.is_met[square as usize], true) {
                    self.met.push(square);
                    if level == assignment.level() {
                        unexplained += 1;
                    } else {
                        clause.push(literal);
                    }
                }
            }
            let newest = trail.find(|literal| self.is_met[literal.square() as usize]);
            let &newest = newest.expect("a literal of the present level");
            unexplained -= 1;
            if unexplained == 0 {
                break newest;
            }
            any_cause(newest, assignment, clauses, |cause| {
                next.push(cause);
                false
            });
        };
        // A literal adds nothing if all its causes are in the clause.
        clause.retain(|&literal| {
            let is_new = |cause: Literal| {
                !self.is_met[cause.square() as usize] && assignment.level_of(cause) > 0
            };
            assignment.reason_for(literal) == Reason::Given
                || any_cause(!literal, assignment, clauses, is_new)
        });
        self.met.iter().for_each(|&square| self.is_met[square as usize] = false);
        clause.sort_by_key(|&literal| std::cmp::Reverse(assignment.level_of(literal)));
        clause.insert(0, !last);
        clause
    }
}

/// Whether `test` passes one of the false literals that forced `literal`.
fn any_cause(
    literal: Literal,
    assignment: &Assignment,
    clauses: &Clauses,
    mut test: impl FnMut(Literal) -> bool,
) -> bool {
    let mut test = |cause: Literal| cause != literal && test(cause);
    match assignment.reason_for(literal) {
        Reason::Given => false,
        Reason::Attack(queen) => test(Literal::empty(queen)),
        Reason::LastOf(line) => {
            assignment.graph.squares_of(line).iter().any(|&it| test(Literal::queen(it)))
        }
        Reason::Clause(clause) => clauses.literals(clause).iter().any(|&cause| test(cause)),
    }
}
