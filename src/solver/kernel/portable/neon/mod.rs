//! The parts of the portable kernel that use NEON, which every 64-bit Arm has.

mod masks;
pub mod sieve;
