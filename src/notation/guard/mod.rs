//! Decides what may be skipped, of the text that no reader has taken.
//!
//! ```text
//! line ──▶ a reader takes it ───────────────▶ record
//!      └─▶ none does ──▶ could it hold a square? ── yes ──▶ refusal, with its line
//!                                               └─ no ───▶ skipped, and reported
//! ```
//!
//! The guard knows no notation and no language, so it also stops those that nobody has thought of.
//! It sees only numbers, letters beside numbers, and strings of symbols.

mod boards;
mod known;
mod numbers;
mod problems;
mod skipped;
mod symbols;
mod traces;
mod unread;

pub use self::boards::BoardGuard;
pub use self::problems::{ProblemGuard, Stopped};
pub use self::skipped::Skipped;
pub use self::traces::Traces;
pub use self::unread::{Extent, Unread};
