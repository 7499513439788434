//! The kernel for NVIDIA GPUs. It takes batches of a count by colours, and knows nothing of units.
//!
//! ```text
//! a unit's thread ──batch──▶ gpus ──▶ a stream's thread ──▶ device/kernels.cu
//! ```
//!
//! The driver is opened at run time, so a machine without one runs the program as if this were not here.

mod batch;
mod error;
mod exit;
mod gpu_use;
mod gpus;
mod input;
mod shape;
#[allow(unsafe_code)]
mod stream;

pub use batch::{Batch, Cell, Class, Colour, Row, Source, Table, Term};
pub use error::{GpuError, NoGpu};
pub use exit::leave_driver;
pub use gpu_use::{GpuUse, Occasion};
pub use gpus::{Gpus, Pending};
#[cfg(test)]
pub use stream::Gpu;
pub use stream::Stream;

/// What `scripts/generate-ptx` has made of `device/kernels.cu`.
const PTX: &str = include_str!("device/kernels.ptx");

#[cfg(test)]
mod tests {
    use sha2::{Digest, Sha256};

    #[test]
    fn the_ptx_was_generated_from_todays_sources() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/src/solver/kernel/cuda/device");
        let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let mut sources = Vec::from_iter(
            paths.filter(|path| path.extension().is_some_and(|it| it == "cu" || it == "cuh")),
        );
        sources.sort();
        let mut digest = Sha256::new();
        for source in sources {
            digest.update(std::fs::read(source).unwrap());
        }
        let heading = super::PTX.lines().next().unwrap();
        assert!(heading.ends_with(&hex::encode(digest.finalize())), "run scripts/generate-ptx");
    }
}
