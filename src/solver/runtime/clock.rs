//! Splits the solver's time by phase, for benchmarks and estimates. A stopped clock costs one
//! branch.

use std::cell::Cell;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use super::cpu_time::thread_cpu_time;

/// A step of a count. The coarse phases come first, up to `Sieve`. The others are parts of them,
/// and last for microseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Making tables of the placements in quarters of the board.
    Quarters,
    /// Listing the placements in halves of the board.
    Halves,
    /// Writing one class of a colour as a program.
    Programs,
    /// Listing the other class.
    Lists,
    /// Turning the first colour's tables into weights for the second.
    Weights,
    /// Pairing the two classes. A fine clock books only the sieve here.
    Sieve,
    /// Transposing a sieved list into masks.
    Slices,
    /// Combining the masks of diagonals into masks for the bands of an ending.
    Bands,
    /// Counting the placements that fit with each ending.
    Endings,
    /// Splitting the lists of a join into smaller ones.
    Cuts,
    /// Testing all pairs of two short lists of a join.
    Leaves,
}

impl Phase {
    const COUNT: usize = Self::Leaves as usize + 1;
    /// The phases of a count by the join.
    pub const OF_HALVES: [Self; 4] = [Self::Quarters, Self::Halves, Self::Cuts, Self::Leaves];
    /// The phases of a count by colours.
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

/// The time that one thread has spent in each phase, and the work that it has done there.
pub struct Clock {
    /// How many of the phases it tells apart, from the first on.
    phases: usize,
    now: fn() -> Duration,
    current: Cell<Option<Entered>>,
    /// The time of each phase, up to when it was last left.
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

/// The phase that is under way, and the time at which it began.
#[derive(Clone, Copy)]
struct Entered {
    phase: Phase,
    since: Duration,
}

/// The default clock is stopped: it tells no phases apart, and never reads the time.
impl Default for Clock {
    fn default() -> Self {
        Self::new(0, Duration::default)
    }
}

impl Clock {
    fn new(phases: usize, now: fn() -> Duration) -> Self {
        Self {
            phases,
            now,
            current: Cell::new(None),
            spent: Default::default(),
            cut_bytes: Cell::new(0),
            leaf_pairs: Cell::new(0),
            sieved: Cell::new(0),
            ending_masks: Cell::new(0),
        }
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

    /// Books the time from now on to `phase`. If this clock does not tell that phase apart, the
    /// current one goes on.
    #[inline(always)]
    pub fn enter(&self, phase: Phase) {
        if (phase as usize) < self.phases {
            self.switch(Some(phase));
        }
    }

    /// Ends the current phase, and starts no other.
    pub fn leave(&self) {
        if self.phases > 0 {
            self.switch(None);
        }
    }

    #[cold]
    fn switch(&self, phase: Option<Phase>) {
        if self.current.get().map(|entered| entered.phase) == phase {
            return;
        }
        let now = (self.now)();
        let entered = phase.map(|phase| Entered { phase, since: now });
        if let Some(left) = self.current.replace(entered) {
            self.spent[left.phase as usize].update(|spent| spent + (now - left.since));
        }
    }

    pub fn spent(&self, phase: Phase) -> Duration {
        self.spent[phase as usize].get()
    }
}
