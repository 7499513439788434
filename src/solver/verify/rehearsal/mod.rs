//! Rehearses a plan's weights, which both routes of a double check share.
//!
//! In place of a count, each choice of rows and columns gets a hash that has the board's
//! symmetries. The sum over all choices is a product of short sums. The plan's units, with their
//! chains, orbits and ranks, must give the same. All sums are modulo 2^64.

pub mod colours;
mod halves;
mod hash;

use std::num::Wrapping;

pub use hash::Hash;

use crate::solver::plan::Plan;
use crate::solver::plan::term::{Method, Term};

impl Plan {
    /// Whether it has weights to rehearse. The search has none, since it counts each solution once.
    pub fn has_weights(&self) -> bool {
        self.terms().iter().any(|term| !matches!(term.method, Method::Search(_)))
    }

    /// One unit's part in `rehearsal_total`.
    pub fn rehearse(&self, unit: u32) -> Hash {
        let Some((term, unit)) = self.unit(unit) else { return Wrapping(0) };
        match &term.method {
            Method::Colours(tiling) => colours::of_work(tiling.grid(), &tiling.work(unit)),
            Method::Halves(halves) => halves::of_tile(halves, unit),
            Method::Search(_) => Wrapping(0),
        }
    }

    /// What the rehearsals of all units must add up to. It is found without the units.
    pub fn rehearsal_total(&self) -> Hash {
        let of_term = |term: &Term| match &term.method {
            Method::Colours(tiling) => colours::of_grid(tiling.grid()),
            Method::Halves(halves) => halves::of_layout(&halves.layout),
            Method::Search(_) => Wrapping(0),
        };
        self.terms().iter().map(of_term).sum()
    }
}
