mod endings;
pub mod kernels;
mod layers;
#[cfg(target_arch = "x86_64")]
mod planar;
pub mod slicer;
