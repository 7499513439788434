//! Why a GPU did not count something.

use cudarc::driver::DriverError;
use cudarc::driver::sys::CUresult;

/// The CPU counts a batch that fails with one of these.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GpuError {
    #[error("it has too little free memory")]
    OutOfMemory,
    #[error("this board needs {needed} bytes of shared memory in a block, and it has {most}")]
    TooLittleSharedMemory { needed: u32, most: u32 },
    #[error("a batch lists more placements than it can number")]
    TooManyPlacements,
    #[error("a count of placements may not fit in its 32 bits")]
    MayHaveOverflowed,
    #[error("it failed its self-test")]
    FailedSelfTest,
    #[error("its driver reports {0}")]
    Driver(String),
}

impl GpuError {
    /// Whether the GPU can be trusted with other batches.
    pub(super) fn leaves_gpu_sound(&self) -> bool {
        matches!(
            self,
            Self::OutOfMemory
                | Self::TooLittleSharedMemory { .. }
                | Self::TooManyPlacements
                | Self::MayHaveOverflowed
        )
    }
}

impl From<DriverError> for GpuError {
    fn from(error: DriverError) -> Self {
        if error.0 == CUresult::CUDA_ERROR_OUT_OF_MEMORY {
            return Self::OutOfMemory;
        }
        // The driver has words for its errors, even those that are newer than cudarc.
        let words = error.error_string().map(|words| words.to_string_lossy());
        Self::Driver(format!("{:?}", words.as_deref().unwrap_or("an unknown error")))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoGpu {
    #[error("this machine has no NVIDIA driver")]
    NoDriver,
    #[error("the NVIDIA driver finds no GPU")]
    NoDevice,
    /// With the first GPU's error.
    #[error("the GPU cannot be used: {0}")]
    Unusable(GpuError),
}
