//! The library's one error.

/// Why a call failed. Its text names the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    pub(super) fn new(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}
