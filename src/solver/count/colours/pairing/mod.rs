//! Pairs the two classes of one colour: counts the pairs of signatures, one from a list and one
//! from a program, that share no bit.
//!
//! ```text
//! for each prefix of the programs:                                        prefixes
//!     sieve the list: drop the placements that the prefix attacks
//!     slice what is left into masks, with a bit for each placement        layers, slicer
//!     for each ending of each program:                                    endings
//!         count the bits of the placements that fit, into an output
//! ```
//!
//! `operands` has what goes in and comes out. `common` puts the steps together for every kernel,
//! `planar` does so for the heavy colour on AVX-512, and `kernels` chooses between the two.

mod common;
mod endings;
mod kernels;
mod layers;
mod operands;
#[cfg(target_arch = "x86_64")]
mod planar;
mod prefixes;
mod slicer;

pub use kernels::PairingKernel;
pub use operands::{Operands, Output, Pairing, Partner, Room};
