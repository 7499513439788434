//! Checks of kernels, units, plans and totals.
//!
//! | Module | Checks | Against |
//! |---|---|---|
//! | `self_test` | A kernel | The portable kernel |
//! | `spot_check` | A method, on a small part of a unit | Plain backtracking |
//! | `rehearsal` | The weights of a plan | A sum of hashes that has no weights |
//! | `total_check` | A finished count | Congruences and an estimate |

pub mod rehearsal;
pub mod self_test;
pub mod spot_check;
pub mod total_check;
