//! The sizes past which nothing is counted, or stored.

use super::{Error, Reason};
use crate::board::Uncountable;

/// The most bytes of boards that are stored for one question.
pub const MAX_STORED_BOARD_BYTES: usize = 4 << 20;

impl From<Uncountable> for Error {
    fn from(error: Uncountable) -> Self {
        Reason::InvalidField.because(error).in_field("n")
    }
}
