//! How a list or a program that outgrows its memory is handed over: a portion at a time.

use crate::solver::runtime::pace::Stopped;

/// Takes each portion in turn. Its second argument is true if this one portion is the whole.
pub type TakePortion<'a, T> = &'a mut dyn FnMut(T, bool) -> Result<(), Stopped>;
