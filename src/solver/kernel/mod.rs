//! The solver's inner loops for each instruction set. All `unsafe` code is below here.
//!
//! Each algorithm is written once, over the traits `Vectors` and `Masks`. A back end is a
//! type that implements both, and a value of it exists only where the CPU has the instructions.
//! `dispatch!` turns a `Kernel` into such a value.

// The traits, and the choice among the back ends at run time.
mod choice;
mod masks;
mod vectors;

// Parts that do not depend on the instruction set.
mod sliced;
#[allow(unsafe_code)]
mod slots;
mod squeeze;
mod tables;

// The back ends.
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
pub mod avx2;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
pub mod avx512;
pub mod portable;

#[cfg(test)]
mod tests;

#[cfg(target_arch = "x86_64")]
pub use avx512::plane_lanes::PlaneLanes;
#[cfg(target_arch = "x86_64")]
pub use avx512::planes::Planes;
pub use choice::Kernel;
pub(super) use choice::dispatch;
pub use masks::{Counters, LANES, MAX_WEIGHED, Mask, Masks};
pub use slots::{Slot, Slots};
pub use squeeze::{CHUNK, Squeeze};
pub use tables::{LEAF_BITS, Tables};
pub use vectors::{SLACK, Vectors, Word};
