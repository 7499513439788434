//! Splits the solver's time by phase, for benchmarks and estimates. A stopped clock costs one branch.

use std::cell::Cell;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use super::cpu_time::thread_cpu_time;

/// The coarse phases come first. The others are parts of them, and last for microseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Tables of the placements in quarters of the board.
    Quarters,
    /// Lists of the placements in halves of the board.
    Halves,
    /// Writing one class of a colour as a program.
    Programs,
    /// Listing the other class.
    Lists,
    /// Turning the first colour's tables into weights for the second.
    Weights,
    /// Joining the classes. A fine clock books only the sieve here.
    Sieve,
    Slices,
    Bands,
    Endings,
    Cuts,
    Leaves,
}

impl Phase {
    const COUNT: usize = Self::Leaves as usize + 1;
    pub const OF_HALVES: [Self; 4] = [Self::Quarters, Self::Halves, Self::Cuts, Self::Leaves];
    pub const OF_COLOURS: [Self; 7] = [
        Self::Programs,
        Self::Lists,
        Self::Sieve,
        Self::Slices,
        Self::Bands,
        Self::Endings,
        Self::Weights,
    ];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

pub struct Clock {
    /// How many of the phases it tells apart.
    phases: usize,
    now: fn() -> Duration,
    current: Cell<Option<(Phase, Duration)>>,
    spent: [Cell<Duration>; Phase::COUNT],
    /// The bytes of signatures that cuts have read.
    pub cut_bytes: Cell<u64>,
    /// The pairs that leaves have tested.
    pub leaf_pairs: Cell<u64>,
    /// The signatures that sieves have read.
    pub sieved: Cell<u64>,
    /// The masks of 512 pairs that endings have counted.
    pub ending_masks: Cell<u64>,
}

/// A stopped clock.
impl Default for Clock {
    fn default() -> Self {
        Self::new(0, Duration::default)
    }
}

impl Clock {
    fn new(phases: usize, now: fn() -> Duration) -> Self {
        let (current, spent, cut_bytes, leaf_pairs, sieved, ending_masks) = Default::default();
        Self { phases, now, current, spent, cut_bytes, leaf_pairs, sieved, ending_masks }
    }

    /// Times the coarse phases in this thread's CPU time.
    pub fn coarse() -> Self {
        Self::new(Phase::Sieve as usize + 1, thread_cpu_time)
    }

    /// Times every phase by the wall clock, which is quicker to read. It still slows the solver.
    pub fn fine() -> Self {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        Self::new(Phase::COUNT, || START.elapsed())
    }

    #[inline(always)]
    pub fn enter(&self, phase: Phase) {
        if (phase as usize) < self.phases {
            self.switch(Some(phase));
        }
    }

    pub fn leave(&self) {
        if self.phases > 0 {
            self.switch(None);
        }
    }

    #[cold]
    fn switch(&self, phase: Option<Phase>) {
        if self.current.get().map(|(current, _)| current) == phase {
            return;
        }
        let now = (self.now)();
        if let Some((left, since)) = self.current.replace(phase.map(|phase| (phase, now))) {
            self.spent[left as usize].update(|spent| spent + (now - since));
        }
    }

    pub fn spent(&self, phase: Phase) -> Duration {
        self.spent[phase as usize].get()
    }
}
