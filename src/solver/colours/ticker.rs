//! Turns many small steps of work into a tick of the caller's pace now and then.

use std::cell::Cell;

use crate::solver::{Pace, Stopped};

/// About a fifth of a millisecond.
const CYCLES_PER_TICK: usize = 1 << 19;

pub struct Ticker<'a> {
    pace: &'a dyn Pace,
    cycles: Cell<usize>,
}

impl<'a> Ticker<'a> {
    pub fn new(pace: &'a dyn Pace) -> Self {
        Self { pace, cycles: Cell::new(0) }
    }

    /// Notes work of very roughly so many CPU cycles.
    #[inline(always)]
    pub fn add(&self, cycles: usize) -> Result<(), Stopped> {
        self.cycles.update(|before| before + cycles);
        if self.cycles.get() < CYCLES_PER_TICK {
            return Ok(());
        }
        self.cycles.set(0);
        self.pace.tick()
    }
}
