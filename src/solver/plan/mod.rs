//! A count as a sum over numbered units.
//!
//! The numbering depends on the problem's canonical form alone: never on the machine, the kernel,
//! the threads or the memory.

pub mod descents;
pub mod term;
pub mod v1;
pub mod v2;
pub mod version;
pub mod work;

use self::term::{Choice, Method, Term};
use self::version::PlanVersion;
use self::work::HEAVY;
use super::matching::{self, WORTH_A_MATCHING_TEST};
use crate::board::{Matrix, Symmetry};

/// In rough CPU seconds. Colours count sooner than the join, but each draw from them takes longer.
const WORTH_DRAWING_BY_COLOURS: f64 = 3.0;

/// Which solutions count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tally {
    All,
    /// One for each class under the symmetries of the matrix.
    Unique,
}

impl Tally {
    pub fn unique_if(is_unique: bool) -> Self {
        if is_unique { Self::Unique } else { Self::All }
    }
}

pub struct Plan {
    version: PlanVersion,
    terms: Vec<Term>,
    /// How many of the last terms count the solutions that a turn fixes.
    turns: usize,
    divisor: u128,
    /// Whether the matching test shows that every unit is worth 0. They keep their numbers all the same.
    is_refuted: bool,
}

impl Plan {
    pub fn new(matrix: &Matrix, tally: Tally, version: PlanVersion) -> Self {
        Self::by(Choice::Cheapest, matrix, tally, version)
    }

    pub(super) fn by(choice: Choice, matrix: &Matrix, tally: Tally, version: PlanVersion) -> Self {
        let matrix = matrix.canonical();
        let mut terms = match version {
            PlanVersion::V1 => v1::terms(choice, &matrix, 1),
            PlanVersion::V2 => v2::terms(choice, &matrix, 1),
        };
        let whole = terms.len();
        let mut divisor = 1;
        // Burnside's lemma. From n = 2 on no reflection fixes a solution, and the two quarter turns
        // fix the same ones.
        if tally == Tally::Unique && matrix.n() >= 2 {
            let symmetries = matrix.symmetries();
            for (turn, weight) in [(Symmetry::HALF_TURN, 1), (Symmetry::QUARTER_TURN, 2)] {
                if symmetries.contains(&turn) {
                    terms.push(v1::fixed_by(turn, &matrix, weight));
                }
            }
            divisor = symmetries.len() as u128;
        }
        Self { turns: terms.len() - whole, ..Self::of_terms(&matrix, version, terms, divisor) }
    }

    fn of_terms(matrix: &Matrix, version: PlanVersion, terms: Vec<Term>, divisor: u128) -> Self {
        let plan = Self { version, terms, turns: 0, divisor, is_refuted: false };
        // Units that subtract could add up to 0 without being 0.
        let is_refuted = plan.rough_seconds() > WORTH_A_MATCHING_TEST
            && plan.terms.iter().all(|term| term.weight > 0)
            && matching::refutes(matrix);
        Self { is_refuted, ..plan }
    }

    /// A plan of `matrix` as it lies, whose shards' orbits hold each solution once.
    pub(super) fn for_drawing(choice: Choice, matrix: &Matrix) -> Self {
        let pays = |plan: &Self| {
            choice == Choice::Colours || plan.rough_seconds() > WORTH_DRAWING_BY_COLOURS
        };
        Self::by_colours(choice, matrix).filter(pays).unwrap_or_else(|| {
            Self::of_terms(matrix, PlanVersion::V1, v1::terms_for_drawing(choice, matrix), 1)
        })
    }

    /// The same with one term, by colours. None unless they suit the board.
    pub(super) fn by_colours(choice: Choice, matrix: &Matrix) -> Option<Self> {
        let term = v2::term_as_it_lies(choice, matrix)?;
        Some(Self::of_terms(matrix, PlanVersion::V2, vec![term], 1))
    }

    pub fn version(&self) -> PlanVersion {
        self.version
    }

    /// At least one. A board that is seen at once to have no solution has one unit, worth 0.
    pub fn units(&self) -> u32 {
        self.terms.iter().map(Term::units).sum::<usize>().max(1) as u32
    }

    /// The first so many units sum to the number of all solutions, whatever the tally.
    pub fn units_of_all(&self) -> u32 {
        self.units() - self.turn_terms().iter().map(Term::units).sum::<usize>() as u32
    }

    /// The CPU time of the units after those, as roughly as `rough_seconds`.
    pub fn rough_seconds_of_turns(&self) -> f64 {
        self.turn_terms().iter().map(|term| term.rough_seconds).sum()
    }

    fn turn_terms(&self) -> &[Term] {
        &self.terms[self.terms.len() - self.turns..]
    }

    /// The most advanced method of any term.
    pub fn method(&self) -> &'static str {
        match self.terms.iter().map(Term::choice).max() {
            Some(Choice::Colours) => "colours",
            Some(Choice::Join) => "join",
            _ => "search",
        }
    }

    /// The CPU time of all units, to within a factor of ten or so.
    pub fn rough_seconds(&self) -> f64 {
        if self.is_refuted { 0.0 } else { self.terms.iter().map(|term| term.rough_seconds).sum() }
    }

    /// For each unit, the share of the time that it is likely to take.
    pub fn rough_shares(&self) -> Vec<f64> {
        let all: f64 = self.terms().iter().map(|term| term.rough_seconds).sum();
        let mut shares = Vec::new();
        for term in self.terms() {
            let costs = Vec::from_iter((0..term.units()).map(|unit| match &term.method {
                Method::Colours(tiling) => tiling.prospects(unit)[1],
                _ => 1.0,
            }));
            let scale = term.rough_seconds / all / costs.iter().sum::<f64>();
            shares.extend(costs.into_iter().map(|cost| cost * scale));
        }
        shares.resize(self.units() as usize, 0.0);
        shares
    }

    /// The heavy colour's queens in the free rows of `unit`. None unless all solutions are counted by colours in
    /// one term, and `unit` is of that.
    pub fn balance_of(&self, unit: u32) -> Option<usize> {
        match self.unit(unit).filter(|_| self.terms.len() - self.turns == 1)? {
            (Term { weight: 1, method: Method::Colours(tiling), .. }, unit) => {
                Some(tiling.extent_of(unit).queens[HEAVY].iter().sum())
            }
            _ => None,
        }
    }

    /// The bytes with which a unit runs at full speed. It can make do with any less.
    pub fn memory_wanted(&self) -> usize {
        self.terms.iter().map(Term::memory_wanted).max().unwrap_or(0)
    }

    /// The count, from the sum of all units. None if no correct units have that sum.
    pub fn total(&self, sum: i128) -> Option<u128> {
        u128::try_from(sum).ok().filter(|sum| sum % self.divisor == 0).map(|sum| sum / self.divisor)
    }

    pub(super) fn divisor(&self) -> u128 {
        self.divisor
    }

    /// Those that may hold a solution.
    pub(super) fn terms(&self) -> &[Term] {
        if self.is_refuted { &[] } else { &self.terms }
    }

    /// The term that holds `unit`, and the unit's number there. None if it is known to be worth 0.
    pub(super) fn unit(&self, unit: u32) -> Option<(&Term, usize)> {
        assert!(unit < self.units(), "the plan has no unit {unit}");
        let mut unit = unit as usize;
        for term in self.terms() {
            match unit.checked_sub(term.units()) {
                Some(rest) => unit = rest,
                None => return Some((term, unit)),
            }
        }
        None
    }
}
