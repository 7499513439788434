//! A running task's hold on its permit.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::grant::Grant;
use super::memory::Load;

/// How long a task runs before it offers its permit to others.
const SLICE: Duration = Duration::from_millis(2);

/// What a task gets to know its memory, to take turns with others, and to learn that it should
/// stop.
pub struct Turn<'a> {
    abandoned: &'a AtomicBool,
    /// Takes the length of the slice that has ended, and returns when the task may run again.
    give_way: &'a dyn Fn(Duration),
    slice_began: Cell<Instant>,
    earlier_slices: Cell<Duration>,
    memory: usize,
    /// The task's memory, which goes back at its end unless the task takes it out as a reservation.
    pub(super) grant: Cell<Option<Grant>>,
}

impl<'a> Turn<'a> {
    pub(super) fn new(
        abandoned: &'a AtomicBool,
        give_way: &'a dyn Fn(Duration),
        grant: Grant,
    ) -> Self {
        let memory = if grant.load == Load::Small { usize::MAX } else { grant.bytes };
        let slice_began = Cell::new(Instant::now());
        Self {
            abandoned,
            give_way,
            slice_began,
            earlier_slices: Cell::default(),
            memory,
            grant: Cell::new(Some(grant)),
        }
    }

    /// The most bytes that the task may use.
    pub fn granted(&self) -> usize {
        self.memory
    }

    /// Lets a needier task run first if this one has had its slice. False once nobody wants this
    /// task's result. A task calls this at least every millisecond or so.
    pub fn proceed(&self) -> bool {
        let slice = self.slice();
        if slice >= SLICE {
            (self.give_way)(slice);
            self.earlier_slices.set(self.earlier_slices.get() + slice);
            self.slice_began.set(Instant::now());
        }
        !self.abandoned.load(Ordering::Relaxed)
    }

    /// How long the task has run, without the time that it gave to others.
    pub fn time_run(&self) -> Duration {
        self.earlier_slices.get() + self.slice()
    }

    /// How long the task has run since it last offered its permit.
    pub(super) fn slice(&self) -> Duration {
        self.slice_began.get().elapsed()
    }
}
