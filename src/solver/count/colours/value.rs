//! Takes a unit from a position to its value, piece by piece.

use super::counter::counter_on;
use super::schedule::Schedule;
use super::tuning::Tuning;
use crate::solver::count::position::Resume;
use crate::solver::kernel::Kernel;
use crate::solver::plan::work::{Grid, Work};
use crate::solver::runtime::clock::Clock;
use crate::solver::runtime::pace::{Pace, Stopped, Ticker};

/// A unit, and how to count it.
pub struct Unit<'a> {
    pub grid: &'a Grid,
    pub work: &'a Work,
    /// What each solution of `work` is worth.
    pub weight: i128,
    pub tuning: Tuning,
    pub kernel: Kernel,
}

impl Unit<'_> {
    /// Counts the unit from the position in `resume`, and tells `resume` of the later ones.
    pub fn value(self, resume: Resume, pace: &dyn Pace) -> Result<i128, Stopped> {
        pace.tick()?;
        // The order of pieces depends on the memory, so a resumed unit plans for what it first had.
        let stage_memory = resume.from.and_then(|from| from.stage_memory.try_into().ok());
        let tuning = Tuning { stage_memory, ..self.tuning };
        let Some(schedule) = &Schedule::new(self.grid, self.work, tuning) else { return Ok(0) };
        let stages = &schedule.stages();
        let start = schedule.start(stages);
        let mut position = resume.from.filter(|from| from.order == start.order).unwrap_or(start);

        let ticker = Ticker::new(pace);
        let clock = Clock::default();
        let mut counter = counter_on(self.kernel, schedule, &ticker, [&clock; 2]);
        for piece in schedule.pieces(stages).skip(position.pieces_done as usize) {
            let solutions = counter.count(&piece)?;
            position.advance(self.weight * solutions as i128);
            (resume.reached)(position);
        }
        Ok(position.sum)
    }
}
