//! Decides which units of a count by colours go to the GPUs, and starts those when they are first wanted.

use std::sync::{Once, OnceLock};

use super::error::NoGpu;
use super::gpus::{Gpus, SelfTest};

/// In rough CPU seconds. A shorter count is over before GPUs that are running would gain on it.
const WORTH_RUNNING_GPUS: f64 = 1.0;
/// The GPUs are started only for a count that takes each CPU thread so many rough seconds.
const WORTH_STARTING_GPUS: f64 = 3.0;

static GPUS: OnceLock<Result<Gpus, NoGpu>> = OnceLock::new();

/// When a unit asks for the GPUs. Once it has them, it keeps them until it ends or a batch
/// fails.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    Start,
    BetweenPieces,
}

#[derive(Clone, Copy, Debug)]
pub enum GpuUse {
    Never,
    /// Every unit waits for them.
    Always(&'static Gpus),
    /// In a long count they get as many units as they can take, and the other threads count on the CPU.
    /// So a slow GPU beside many cores costs nothing.
    WhereItPays {
        threads: usize,
        self_test: SelfTest,
    },
}

impl GpuUse {
    /// Waits for the GPUs to start.
    pub fn always(self_test: SelfTest) -> Result<Self, NoGpu> {
        started(self_test).as_ref().map(Self::Always).map_err(NoGpu::clone)
    }

    /// Uses the GPUs for every unit if they are running, and otherwise never.
    pub fn always_if_running() -> Self {
        GPUS.get().and_then(|started| started.as_ref().ok()).map_or(Self::Never, Self::Always)
    }

    /// The GPUs, if they should take a unit of a plan of so many `rough_seconds` now.
    pub fn gpus_at(self, occasion: Occasion, rough_seconds: f64) -> Option<&'static Gpus> {
        match self {
            Self::Never => return None,
            Self::Always(gpus) => return Some(gpus),
            Self::WhereItPays { threads, self_test } => {
                if rough_seconds >= WORTH_STARTING_GPUS * threads as f64 {
                    start_in_background(self_test);
                }
            }
        }
        let gpus = GPUS.get()?.as_ref().ok().filter(|_| rough_seconds >= WORTH_RUNNING_GPUS)?;
        // A unit that moves loses its programs, so that is only for when the GPUs have nothing else.
        let is_free = if occasion == Occasion::Start { gpus.has_room() } else { gpus.are_idle() };
        is_free.then_some(gpus)
    }
}

fn started(self_test: SelfTest) -> &'static Result<Gpus, NoGpu> {
    GPUS.get_or_init(|| Gpus::start(self_test))
}

/// The CPU counts meanwhile.
fn start_in_background(self_test: SelfTest) {
    static BEGUN: Once = Once::new();
    BEGUN.call_once(|| {
        std::thread::spawn(move || match started(self_test) {
            Ok(_) => {}
            Err(error @ NoGpu::Unusable(_)) => tracing::warn!("{error}; the CPU counts alone"),
            Err(absent) => tracing::debug!("{absent}"),
        });
    });
}
