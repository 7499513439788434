//! Splits the solver's time by phase, for benchmarks. A stopped clock costs one branch.

use std::cell::Cell;
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Tables of the placements in quarters of the board.
    Quarters,
    /// Lists of the placements in halves of the board.
    Halves,
    Cuts,
    Leaves,
}

impl Phase {
    pub const ALL: [Self; 4] = [Self::Quarters, Self::Halves, Self::Cuts, Self::Leaves];

    pub fn name(self) -> &'static str {
        ["quarters", "halves", "cuts", "leaves"][self as usize]
    }
}

/// Stopped by default.
#[derive(Default)]
pub struct Clock {
    /// How many of the phases it tells apart.
    phases: usize,
    current: Cell<Option<(Phase, Instant)>>,
    spent: [Cell<Duration>; 4],
    /// The bytes of signatures that cuts have read.
    pub cut_bytes: Cell<u64>,
    /// The pairs that leaves have tested.
    pub leaf_pairs: Cell<u64>,
}

impl Clock {
    /// Times the phases up to `last`, and books the later ones under it. Leaves are so short that
    /// timing them slows the solver by a few percent.
    pub fn up_to(last: Phase) -> Self {
        Self { phases: last as usize + 1, ..Self::default() }
    }

    #[inline(always)]
    pub(super) fn enter(&self, phase: Phase) {
        if (phase as usize) < self.phases {
            self.switch(Some(phase));
        }
    }

    pub(super) fn leave(&self) {
        if self.phases > 0 {
            self.switch(None);
        }
    }

    /// Leaves out time that was spent on something else.
    pub(super) fn skip(&self, time: Duration) {
        self.current.update(|current| current.map(|(phase, since)| (phase, since + time)));
    }

    #[cold]
    fn switch(&self, phase: Option<Phase>) {
        let now = Instant::now();
        if let Some((left, since)) = self.current.replace(phase.map(|phase| (phase, now))) {
            self.spent[left as usize].update(|spent| spent + (now - since));
        }
    }

    pub fn spent(&self, phase: Phase) -> Duration {
        self.spent[phase as usize].get()
    }
}
