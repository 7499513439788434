//! Lets the solver work on the pool, which knows nothing of it.

use crate::server::pool::{Load, Turn};
use crate::solver::{Pace, Plan, Stopped};

impl Pace for Turn<'_> {
    fn tick(&self) -> Result<(), Stopped> {
        if self.proceed() { Ok(()) } else { Err(Stopped) }
    }

    fn memory(&self) -> usize {
        self.granted()
    }
}

/// A turn that also stops once `is_wanted` says no.
pub struct Interruptible<'a> {
    pub turn: &'a Turn<'a>,
    pub is_wanted: &'a dyn Fn() -> bool,
}

impl Pace for Interruptible<'_> {
    fn tick(&self) -> Result<(), Stopped> {
        if self.turn.proceed() && (self.is_wanted)() { Ok(()) } else { Err(Stopped) }
    }

    fn memory(&self) -> usize {
        self.turn.granted()
    }
}

/// The memory to ask of the pool for a unit of `plan`.
pub fn load_of(plan: &Plan) -> Load {
    match plan.memory_wanted() {
        0 => Load::Small,
        bytes => Load::UpTo(bytes),
    }
}
