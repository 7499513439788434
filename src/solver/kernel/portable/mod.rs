//! The kernel for every CPU: safe Rust, with one lane to a vector. On Arm, its sieve and masks use
//! NEON.

#[cfg(not(target_arch = "aarch64"))]
mod masks;
#[cfg(target_arch = "aarch64")]
#[allow(unsafe_code)]
mod neon;
mod vectors;

/// The kernel that needs no special instructions.
#[derive(Clone, Copy)]
pub struct Portable;
