//! Counts, lists and finds solutions of the n-queens problem, exactly and on all cores.
//!
//! ```
//! let problem = nqueens::Problem::new(8)?.with_queen(4, 1)?;
//! assert_eq!(nqueens::count(&problem)?, 8);
//! for board in nqueens::solutions(&problem)?.take(3) {
//!     assert_eq!(board[4], 1);
//! }
//! # Ok::<(), nqueens::Error>(())
//! ```
//!
//! Rows and columns count from 0, and row 0 is the top. A board is the column of each row's queen.
//!
//! Every call blocks until it has its answer, and nothing is cached. The work runs on rayon's threads,
//! so `RAYON_NUM_THREADS` or a pool of your own limits it.
//!
//! The default feature, `server`, adds `run`, which is the whole `nqueens` program. Without it the
//! crate builds no tokio, tonic or SQLite.

// The server uses more of these than the library does.
#[cfg_attr(not(feature = "server"), allow(dead_code, unused_imports))]
mod board;
mod library;
#[cfg_attr(not(feature = "server"), allow(dead_code, unused_imports))]
mod solver;

pub use library::{Error, Problem, Solutions, count, count_unique, find, solutions};
pub use solver::Outcome;

#[cfg(feature = "server")]
mod cli;
#[cfg(all(feature = "server", any(fuzzing, test)))]
pub mod fuzzing;
#[cfg(feature = "server")]
mod notation;
#[cfg(feature = "server")]
mod server;

#[cfg(feature = "server")]
pub use cli::run;

/// Makes the README's example a doc test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
