//! What to try next after an error. Only the call that was made knows which advice applies.

use crate::server::values::{Error, Reason};

/// Adds advice to the error of a count. `size` is given only for an empty board, since that is all
/// that a command needs to name the problem.
pub fn for_count(size: Option<usize>, error: Error) -> Error {
    let problem = size.map_or("PROBLEM".to_owned(), |n| n.to_string());
    match error.reason {
        Reason::TooLong => error.advising(format!(
            "Size it with `nqueens estimate {problem}`, and count it as a job \
             (CreateJob, or `nqueens job start {problem}`)"
        )),
        Reason::OutOfTime => {
            error.advising("It goes on from its checkpoint if asked again, or as a job")
        }
        _ => for_conflict(error),
    }
}

/// Adds advice to the error of an estimate.
pub fn for_estimate(error: Error) -> Error {
    match error.reason {
        Reason::TooLong | Reason::OutOfTime => {
            error.advising("Ask for a smaller sample, or give a time budget")
        }
        _ => error,
    }
}

/// Adds advice to a conflict with the cache. It says to delete the problem's job first, since a job
/// that exists would only sum its old records again.
pub fn for_conflict(error: Error) -> Error {
    match error.reason {
        Reason::CacheConflict => error.advising(
            "Use CACHE_MODE_RECOMPUTE, or --recompute. If that is too long for a direct call, \
             start a job, after deleting any that the problem has",
        ),
        _ => error,
    }
}
