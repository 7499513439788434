//! Says who computed a result, and when.

use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use crate::cluster::Status;
use crate::solver::{PlanVersion, Solver};
use crate::store::{Provenance, Witness};

const PROGRAM_VERSION: &str = env!("CARGO_PKG_VERSION");

pub static HOST: LazyLock<String> =
    LazyLock::new(|| gethostname::gethostname().to_string_lossy().into_owned());

/// As "pid@host".
pub fn this_process() -> String {
    format!("{}@{}", std::process::id(), *HOST)
}

pub fn now_unix_ms() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64
}

/// The provenance of a result that has just been computed, and has had no checks.
pub fn computed_now(method: &str, kernel: impl ToString, cpu: Duration) -> Provenance {
    Provenance {
        method: method.to_owned(),
        kernel: kernel.to_string(),
        program_version: PROGRAM_VERSION.to_owned(),
        computed_at_unix_ms: now_unix_ms(),
        cpu_microseconds: cpu.as_micros() as i64,
        ..Provenance::default()
    }
}

pub fn witness(solver: &Solver) -> Witness {
    Witness {
        worker: HOST.clone(),
        kernel: solver.kernel().to_string(),
        program_version: PROGRAM_VERSION.to_owned(),
    }
}

pub fn status_of(name: String, solver: &Solver, threads: usize) -> Status {
    let witness = witness(solver);
    Status {
        name,
        kernel: witness.kernel,
        program_version: witness.program_version,
        plan_version: PlanVersion::ALL[0].number(),
        plan_versions: PlanVersion::ALL.map(PlanVersion::number).into(),
        threads: threads as u32,
        refusal: String::new(),
    }
}
