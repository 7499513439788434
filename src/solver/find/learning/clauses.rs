//! The clauses that the search has learnt. In every solution, each has a true literal.
//!
//! A clause says nothing until all but one of its literals are false. So it watches two that are
//! not, its first two, and is looked at only when one of those fails.

use super::assignment::{Assignment, Reason};
use super::literal::Literal;

/// Past either of these, the less useful half of the clauses is forgotten.
const MAX_CLAUSES: usize = 4000;
const MAX_LITERALS: usize = 1 << 20;

struct Clause {
    literals: Box<[Literal]>,
    /// How many levels its literals came from. The fewer, the more often it applies.
    levels: u32,
}

/// A note that a clause must be looked at when a literal fails.
#[derive(Clone, Copy)]
struct Watch {
    clause: u32,
    /// Another of its literals. While that holds, the clause need not be read.
    blocker: Literal,
}

/// A clause that the assignment does not rest on. The order puts the most useful first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Idle {
    levels: u32,
    length: usize,
    number: u32,
}

/// The learnt clauses, by number.
pub struct Clauses {
    /// A forgotten clause leaves its slot empty, so that the others keep their numbers.
    slots: Vec<Option<Clause>>,
    free_slots: Vec<u32>,
    /// For each literal, the clauses that watch it.
    watches: Vec<Vec<Watch>>,
    /// The clauses and the literals that were added since some were last forgotten.
    added_clauses: usize,
    added_literals: usize,
}

impl Clauses {
    /// About the most bytes that the clauses take.
    pub const MAX_BYTES: usize = 6 * MAX_LITERALS;

    pub fn new(squares: usize) -> Self {
        let watches = vec![Vec::new(); 2 * squares];
        Self {
            slots: Vec::new(),
            free_slots: Vec::new(),
            watches,
            added_clauses: 0,
            added_literals: 0,
        }
    }

    pub fn literals(&self, clause: u32) -> &[Literal] {
        self.slots[clause as usize].as_ref().map_or(&[], |clause| &clause.literals)
    }

    /// Adds a clause of two literals or more, and returns its number.
    pub fn add(&mut self, literals: &[Literal], levels: u32) -> u32 {
        let clause = self.free_slots.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as u32 - 1
        });
        self.slots[clause as usize] = Some(Clause { literals: literals.into(), levels });
        self.watches[literals[0].index()].push(Watch { clause, blocker: literals[1] });
        self.watches[literals[1].index()].push(Watch { clause, blocker: literals[0] });
        self.added_clauses += 1;
        self.added_literals += literals.len();
        clause
    }

    /// Draws what the clauses make of `literal`, as `Assignment::follow` does for the rules.
    pub fn follow(
        &mut self,
        literal: Literal,
        assignment: &mut Assignment,
        looks: &mut usize,
    ) -> Option<Vec<Literal>> {
        let failed = !literal;
        let mut broken = None;
        let mut watches = std::mem::take(&mut self.watches[failed.index()]);
        *looks += watches.len();
        watches.retain_mut(|watch| {
            if broken.is_some() || assignment.holds(watch.blocker) {
                return true;
            }
            let slot = self.slots[watch.clause as usize].as_mut();
            let literals = &mut slot.expect("a forgotten clause watches nothing").literals;
            // The failed literal goes second, so that the first is the one that may be forced.
            if literals[0] == failed {
                literals.swap(0, 1);
            }
            watch.blocker = literals[0];
            if assignment.holds(literals[0]) {
                return true;
            }
            // The watch moves to any literal that is not false. Without one, the first must hold.
            let other = (2..literals.len()).find(|&at| !assignment.holds(!literals[at]));
            *looks += 4 + other.unwrap_or(literals.len()) / 2;
            if let Some(other) = other {
                literals.swap(1, other);
                self.watches[literals[1].index()].push(*watch);
                return false;
            }
            if assignment.holds(!literals[0]) {
                broken = Some(literals.to_vec());
            } else {
                assignment.assert(literals[0], Reason::Clause(watch.clause));
            }
            true
        });
        self.watches[failed.index()] = watches;
        broken
    }

    /// Keeps the memory and the time of a step bounded. Clauses that `assignment` rests on stay.
    pub fn forget_if_full(&mut self, assignment: &Assignment) {
        if self.added_clauses < MAX_CLAUSES / 2 && self.added_literals < MAX_LITERALS / 2 {
            return;
        }
        self.added_clauses = 0;
        self.added_literals = 0;
        let mut idle = Vec::new();
        for (number, clause) in (0..).zip(&self.slots) {
            let Some(Clause { literals, levels }) = clause else { continue };
            if !assignment.holds(literals[0])
                || assignment.reason_for(literals[0]) != Reason::Clause(number)
            {
                idle.push(Idle { levels: *levels, length: literals.len(), number });
            }
        }
        idle.sort_unstable();
        let mut kept_literals = 0;
        let mut watched = Vec::new();
        for (kept, Idle { length, number, .. }) in idle.into_iter().enumerate() {
            kept_literals += length;
            if kept >= MAX_CLAUSES / 2 || kept_literals > MAX_LITERALS / 2 {
                watched.extend(self.literals(number)[..2].iter().map(|literal| literal.index()));
                self.slots[number as usize] = None;
                self.free_slots.push(number);
            }
        }
        watched.sort_unstable();
        watched.dedup();
        for literal in watched {
            self.watches[literal].retain(|watch| self.slots[watch.clause as usize].is_some());
            self.watches[literal].shrink_to_fit();
        }
    }
}
