//! How a find can end.

use crate::board::Conflict;

/// The outcome of a find. Only `Found` and `Impossible` say anything of the problem, so only they
/// are stored.
#[derive(Clone)]
pub enum Verdict {
    /// A solution, as the column of each row's queen.
    Found(Vec<u32>),
    /// There is no solution. It comes with its explanation, if one was asked for.
    Impossible(Option<Conflict>),
    OutOfTime,
    OutOfMemory,
}
