//! The names of the kernels, and the step from a name to the back end that does the work.

use std::fmt;
use std::str::FromStr;

#[cfg(target_arch = "x86_64")]
use super::{avx2::Avx2, avx512::Avx512};

/// An instruction set that the solver can use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kernel {
    Avx512,
    Avx2,
    Portable,
}

impl Kernel {
    /// Every kernel, the fastest first.
    pub const ALL: [Self; 3] = [Self::Avx512, Self::Avx2, Self::Portable];

    pub fn name(self) -> &'static str {
        match self {
            Self::Avx512 => "avx512",
            Self::Avx2 => "avx2",
            Self::Portable => "portable",
        }
    }

    /// Whether this CPU has the instructions.
    pub(in crate::solver) fn is_supported(self) -> bool {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => Avx512::new().is_some(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => Avx2::new().is_some(),
            #[cfg(not(target_arch = "x86_64"))]
            Self::Avx512 | Self::Avx2 => false,
            Self::Portable => true,
        }
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// The error for a name that is no kernel's.
#[derive(Debug, thiserror::Error)]
#[error("the kernels are avx512, avx2 and portable")]
pub struct UnknownKernel;

impl FromStr for Kernel {
    type Err = UnknownKernel;

    fn from_str(name: &str) -> Result<Self, UnknownKernel> {
        Self::ALL.into_iter().find(|kernel| kernel.name() == name).ok_or(UnknownKernel)
    }
}

/// Evaluates `$work` with `$vectors` bound to the `Vectors` of a supported `$kernel`. It has no `_`
/// arm, so that a new kernel does not compile until it is listed here.
macro_rules! dispatch {
    ($kernel:expr, |$vectors:ident| $work:expr) => {{
        use $crate::solver::kernel as kernels;
        match $kernel {
            #[cfg(target_arch = "x86_64")]
            kernels::Kernel::Avx512 => {
                let $vectors = kernels::avx512::Avx512::new().expect("a supported kernel");
                $work
            }
            #[cfg(target_arch = "x86_64")]
            kernels::Kernel::Avx2 => {
                let $vectors = kernels::avx2::Avx2::new().expect("a supported kernel");
                $work
            }
            #[cfg(not(target_arch = "x86_64"))]
            kernels::Kernel::Avx512 | kernels::Kernel::Avx2 => {
                unreachable!("a supported kernel")
            }
            kernels::Kernel::Portable => {
                let $vectors = kernels::portable::Portable;
                $work
            }
        }
    }};
}
pub(in crate::solver) use dispatch;
