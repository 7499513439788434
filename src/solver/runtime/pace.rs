//! How running work keeps in touch with its caller. Steps and ticks, unlike time, are the same on
//! every machine, so they can also bound a search.

use std::cell::Cell;

const STEPS_PER_TICK: u64 = 1 << 16;

/// The solver's line to its caller while a unit runs.
pub trait Pace {
    /// The solver calls this at least every millisecond or so. It may block, to let other work run,
    /// and it fails if the work should stop.
    fn tick(&self) -> Result<(), Stopped>;

    /// The bytes that this unit may use, if that is less than the solver's own limit.
    fn memory(&self) -> usize {
        usize::MAX
    }
}

/// The pace of work that has no caller to heed: it never waits and never stops.
impl Pace for () {
    fn tick(&self) -> Result<(), Stopped> {
        Ok(())
    }
}

/// The unit's result is no longer wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the work was stopped")]
pub struct Stopped;

/// Counts steps of work, each about one look at a square, and ticks once for every
/// `STEPS_PER_TICK`.
pub struct Ticker<'a> {
    pace: &'a dyn Pace,
    steps: Cell<u64>,
}

impl<'a> Ticker<'a> {
    /// Roughly how many ticks a second of work makes.
    pub const TICKS_PER_SECOND: u64 = 3000;

    pub fn new(pace: &'a dyn Pace) -> Self {
        Self { pace, steps: Cell::new(0) }
    }

    /// Notes so many steps, and makes the ticks that they are due.
    #[inline]
    pub fn add(&self, steps: usize) -> Result<(), Stopped> {
        let before = self.steps.replace(self.steps.get() + steps as u64);
        (before / STEPS_PER_TICK..self.steps() / STEPS_PER_TICK).try_for_each(|_| self.pace.tick())
    }

    /// Notes work of very roughly so many CPU cycles.
    #[inline(always)]
    pub fn add_cycles(&self, cycles: usize) -> Result<(), Stopped> {
        self.add(cycles / 8)
    }

    /// The steps so far.
    pub fn steps(&self) -> u64 {
        self.steps.get()
    }
}

/// What `search` gives, or None if it ticks more than `ticks` times.
pub fn within_ticks<T>(
    ticks: u64,
    pace: &dyn Pace,
    search: impl FnOnce(&dyn Pace) -> Result<T, Stopped>,
) -> Result<Option<T>, Stopped> {
    let limited = Limited { pace, ticks_left: Cell::new(Some(ticks)) };
    match search(&limited) {
        Err(Stopped) if limited.ticks_left.get().is_none() => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// A pace that stops the work after so many ticks, as well as when `pace` does.
struct Limited<'a> {
    pace: &'a dyn Pace,
    /// It is None once the work has ticked more often than it may.
    ticks_left: Cell<Option<u64>>,
}

impl Pace for Limited<'_> {
    fn tick(&self) -> Result<(), Stopped> {
        self.ticks_left.update(|left| left?.checked_sub(1));
        if self.ticks_left.get().is_none() {
            return Err(Stopped);
        }
        self.pace.tick()
    }
}
