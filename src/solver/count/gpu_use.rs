//! Decides which units of a count by colours go to the GPUs, and starts those when they are first wanted.

use std::sync::{Once, OnceLock};

use super::colours::Moment;
use crate::solver::kernel::cuda::{Gpus, NoGpu};
use crate::solver::verify::gpu_self_test::gpu_agrees;

/// In rough CPU seconds. A shorter count is over before GPUs that are running would gain on it.
const WORTH_RUNNING_GPUS: f64 = 1.0;
/// The same for each thread, if they are yet to be started.
const WORTH_STARTING_GPUS: f64 = 3.0;

static GPUS: OnceLock<Result<Gpus, NoGpu>> = OnceLock::new();

#[derive(Clone, Copy, Debug)]
pub enum GpuUse {
    Never,
    /// Every unit waits for them.
    Always(&'static Gpus),
    /// In a long count they get as many units as they can take, and the other threads count on the CPU.
    /// So a slow GPU beside many cores costs nothing.
    WhereItPays {
        threads: usize,
    },
}

impl GpuUse {
    /// Waits for the GPUs to start.
    pub fn always() -> Result<Self, NoGpu> {
        started().as_ref().map(Self::Always).map_err(NoGpu::clone)
    }

    /// The GPUs, if they should take a unit of a plan of so many `rough_seconds` now.
    pub(super) fn gpus_at(self, moment: Moment, rough_seconds: f64) -> Option<&'static Gpus> {
        let threads = match self {
            Self::Never => return None,
            Self::Always(gpus) => return Some(gpus),
            Self::WhereItPays { threads } => threads,
        };
        if rough_seconds >= WORTH_STARTING_GPUS * threads as f64 {
            start_in_background();
        }
        let gpus = GPUS.get()?.as_ref().ok().filter(|_| rough_seconds >= WORTH_RUNNING_GPUS)?;
        // A unit that moves loses its programs, so that is only for when the GPUs have nothing else.
        let is_free = if moment == Moment::Start { gpus.has_room() } else { gpus.are_idle() };
        is_free.then_some(gpus)
    }
}

fn started() -> &'static Result<Gpus, NoGpu> {
    GPUS.get_or_init(|| Gpus::start(&gpu_agrees))
}

/// The CPU counts meanwhile.
fn start_in_background() {
    static BEGUN: Once = Once::new();
    BEGUN.call_once(|| {
        std::thread::spawn(|| match started() {
            Ok(_) => {}
            Err(error @ NoGpu::Unusable(_)) => tracing::warn!("{error}; the CPU counts alone"),
            Err(absent) => tracing::debug!("{absent}"),
        });
    });
}
