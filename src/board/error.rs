//! Why a problem is refused.

use std::ops::RangeInclusive;

use super::matrix::Matrix;

/// A value outside its range. `field` is its path in a request, such as
/// `constraints.queens[2].row`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{field} is {value}, but {}", describe(.range))]
pub struct ProblemError {
    pub field: String,
    pub value: i64,
    pub range: RangeInclusive<i64>,
}

fn describe(range: &RangeInclusive<i64>) -> String {
    if range.is_empty() {
        return "a board with n = 0 has no squares".to_owned();
    }
    format!("must be from {} to {}", range.start(), range.end())
}

impl ProblemError {
    /// Returns `value` if it is in `range`. `field` is called only if it is not, so a valid request
    /// formats no paths.
    pub fn check(
        field: impl FnOnce() -> String,
        value: i64,
        range: RangeInclusive<i64>,
    ) -> Result<i64, Self> {
        if range.contains(&value) { Ok(value) } else { Err(Self { field: field(), value, range }) }
    }
}

/// The size of a board whose solutions cannot be counted.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("n is {0}, but must be from 0 to {empty}, or to {any} with constraints", empty = Matrix::MAX_EMPTY_N, any = Matrix::MAX_N)]
pub struct Uncountable(i64);

impl Uncountable {
    /// Fails unless a board of size `n`, with or without constraints, can be counted.
    pub fn check(n: i64, is_constrained: bool) -> Result<(), Self> {
        let limit = if is_constrained { Matrix::MAX_N } else { Matrix::MAX_EMPTY_N };
        if (0..=limit as i64).contains(&n) { Ok(()) } else { Err(Self(n)) }
    }
}
