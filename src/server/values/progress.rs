//! How far a count has come.

use std::time::Duration;

/// A count's progress, in units.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    pub done: u32,
    /// How many units' worth of the unfinished ones is done.
    pub in_progress: f64,
    /// The number of units, or 0 until the count is planned.
    pub total: u32,
    /// The rate, or 0 while it is unknown.
    pub units_per_second: f64,
}

impl Progress {
    /// None while the total or the rate is unknown.
    pub fn time_left(&self) -> Option<Duration> {
        match self.total.saturating_sub(self.done) {
            0 => (self.total > 0).then_some(Duration::ZERO),
            left => {
                let left = (f64::from(left) - self.in_progress).max(0.0);
                Duration::try_from_secs_f64(left / self.units_per_second).ok()
            }
        }
    }
}
