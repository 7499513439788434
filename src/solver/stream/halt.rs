//! Why the listing of a piece ends early.

/// Why a piece was not listed to its end.
pub enum Halt {
    /// The boards are no longer wanted.
    Stopped,
    /// The piece has more boards than were asked for, or has kept some waiting for too long.
    TooLarge,
}
