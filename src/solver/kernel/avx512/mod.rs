//! The kernel for x86-64 with AVX-512 as of Ice Lake and Zen 4.
//!
//! An intrinsic that touches no memory is sound wherever an `Avx512` exists, because `new` has
//! checked the CPU. The safety comments say "the CPU" for that.

mod masks;
mod permuted;
pub mod plane_lanes;
pub mod planes;
mod vectors;

/// Proof that this CPU has the instructions of the kernel.
#[derive(Clone, Copy)]
pub struct Avx512(());

impl Avx512 {
    /// The kernel, or None if this CPU lacks any of its instructions.
    pub fn new() -> Option<Self> {
        let supported = super::avx2::Avx2::new().is_some()
            && is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512vbmi")
            && is_x86_feature_detected!("avx512vbmi2")
            && is_x86_feature_detected!("avx512vpopcntdq")
            && is_x86_feature_detected!("avx512bitalg")
            && is_x86_feature_detected!("avx512vnni")
            && is_x86_feature_detected!("gfni");
        supported.then_some(Self(()))
    }
}
