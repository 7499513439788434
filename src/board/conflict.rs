//! Why a problem has no solution.

use super::{Problem, Square};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    /// With these of the placed queens alone, there is still no solution. None are needed if the blocked
    /// squares and excluded diagonals already leave none.
    pub queens: Vec<Square>,
    /// Whether it was shown that there is a solution without any one of them.
    pub is_minimal: bool,
    pub cause: Cause,
}

/// What goes wrong once the queens of a conflict stand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    Attack(Square, Square),
    /// This queen is on a blocked square or an excluded diagonal.
    Forbidden(Square),
    /// These lines have no open square.
    Closed {
        rows: Vec<u32>,
        columns: Vec<u32>,
    },
    /// These lines of one family have their open squares on one fewer of another.
    Crowded {
        family: Family,
        lines: Vec<u32>,
        sharing: Family,
    },
    /// Nothing that is so short to say.
    Search,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Rows,
    Columns,
    Sums,
    Differences,
}

impl Problem {
    /// A rule that the placed queens break as they stand.
    pub fn broken_rule(&self) -> Option<Cause> {
        let attack = self.attacking_pair().map(|(first, second)| Cause::Attack(first, second));
        let mut queens = self.constraints().queens.iter().copied();
        attack.or_else(|| queens.find(|&queen| !self.allows(queen)).map(Cause::Forbidden))
    }
}
