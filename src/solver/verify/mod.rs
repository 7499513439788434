//! Checks of kernels, units and totals.

pub mod gpu_self_test;
pub mod rehearsal;
pub mod self_test;
pub mod spot_check;
pub mod total_check;
