//! What goes wrong with the broker, in words for a job's status.

use std::fmt::Display;

/// Why the broker is of no use at present.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct BrokerError {
    pub(super) cause: String,
    /// Whether the settings were at fault when a client first connected, so that waiting is
    /// unlikely to help.
    pub(super) is_rejection: bool,
}

impl BrokerError {
    pub(super) fn new(cause: impl Display) -> Self {
        Self { cause: cause.to_string(), is_rejection: false }
    }

    /// Gives a function for `map_err`, whose error says that the broker failed to do `what`.
    pub(super) fn to<E: Display>(what: &str) -> impl FnOnce(E) -> Self {
        move |error| Self::new(format_args!("the broker failed to {what}: {error}"))
    }
}
