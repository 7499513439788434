//! What all running work needs: a line to its caller, clocks, locks and random numbers.

pub mod clock;
pub mod cpu_time;
pub mod lock;
pub mod pace;
pub mod random;
