//! Says who computed a result, and when.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::Witness;
use crate::solver::Kernel;

pub const PROGRAM_VERSION: &str = env!("CARGO_PKG_VERSION");

/// This machine's name.
pub static HOST: LazyLock<String> =
    LazyLock::new(|| gethostname::gethostname().to_string_lossy().into_owned());

/// How a result was obtained, and what checking it has had.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provenance {
    pub method: String,
    pub kernel: String,
    pub program_version: String,
    pub computed_at_unix_ms: i64,
    pub cpu_microseconds: i64,
    /// How many other counts agreed with it, each from fresh runs of every unit.
    pub confirmations: u32,
    pub double_checked: bool,
    /// How many small parts of units were also counted by plain backtracking.
    pub spot_checks: u32,
    /// How many units gave different values, and were settled by running them again.
    pub disagreements: u32,
    pub imported: bool,
}

/// The kernels behind a result. They are shown in order, with "+" between them.
#[derive(Clone, Debug, Default)]
pub struct Kernels(BTreeSet<String>);

impl Kernels {
    /// Adds one name, or several with "+" between them.
    pub fn add(&mut self, names: &str) {
        for name in names.split('+') {
            if !self.0.contains(name) {
                self.0.insert(name.to_owned());
            }
        }
    }
}

impl fmt::Display for Kernels {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&Vec::from_iter(self.0.iter().map(String::as_str)).join("+"))
    }
}

/// Names this process, as "pid@host".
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

/// This process as the witness of a run with `kernel`.
pub fn witness(kernel: Kernel) -> Witness {
    Witness {
        worker: HOST.clone(),
        kernel: kernel.to_string(),
        program_version: PROGRAM_VERSION.to_owned(),
    }
}
