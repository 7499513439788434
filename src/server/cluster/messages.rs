//! The messages on the broker, and the checks that each passes before anything else sees it.

use crate::server::values::provenance::PROGRAM_VERSION;
use crate::server::values::{MAX_RUN_MICROSECONDS, PartialRun, StoredRun};
use crate::solver::{Kernel, PlanVersion};
pub use generated::{Report, RollCall, Status, Task, UnitResult};

mod generated {
    tonic::include_proto!("nqueens.cluster.v1");
}

/// The most units in a task. It keeps a report far below the broker's limit of 1 MiB.
pub const MAX_TASK_UNITS: u32 = 4096;
/// The longest name of a worker, a kernel or a program's version.
pub const MAX_NAME_BYTES: usize = 128;
const MAX_REFUSAL_BYTES: usize = 256;

/// A message that is checked as it is read, since anyone on the broker may have sent it.
pub trait Checked: prost::Message + Default {
    /// Says what is wrong with a message that was decoded, if anything is.
    fn check(&self) -> Result<(), &'static str>;

    /// Decodes and checks a message from the broker. A malformed one is logged, and gives None.
    fn read(message: &async_nats::Message) -> Option<Self> {
        let warn = |fault: &String| {
            let subject = message.subject.as_str();
            tracing::warn!(subject, "dropped a malformed message: {fault}");
        };
        Self::parse(&message.payload).inspect_err(warn).ok()
    }

    fn parse(bytes: &[u8]) -> Result<Self, String> {
        let message = Self::decode(bytes).map_err(|error| error.to_string())?;
        message.check()?;
        Ok(message)
    }
}

/// Cuts `reason` to what a status may hold.
pub fn as_refusal(mut reason: String) -> String {
    while reason.len() > MAX_REFUSAL_BYTES {
        reason.pop();
    }
    reason
}

/// Encodes partial runs for a task or a status, each as a checkpoint in the cache has it.
pub fn encode_runs(runs: &[PartialRun]) -> Vec<Vec<u8>> {
    runs.iter().map(|run| prost::Message::encode_to_vec(&StoredRun::from(run))).collect()
}

/// Decodes partial runs. A malformed one is left out, which costs only the work that it held.
pub fn decode_runs(runs: &[Vec<u8>]) -> impl Iterator<Item = PartialRun> {
    runs.iter().filter_map(|bytes| <StoredRun as prost::Message>::decode(&**bytes).ok()?.read())
}

fn require(holds: bool, fault: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(fault) }
}

/// A channel becomes part of subjects, where other characters have meanings.
fn check_channel(channel: &str) -> Result<(), &'static str> {
    let is_plain = channel.bytes().all(|byte| byte.is_ascii_alphanumeric());
    require(is_plain && (1..=64).contains(&channel.len()), "its channel is not a plain word")
}

fn check_range(first: u32, count: usize) -> Result<(), &'static str> {
    let fits = count <= MAX_TASK_UNITS as usize && first.checked_add(count as u32).is_some();
    require(fits, "its range of units is too large")
}

impl Checked for Task {
    fn check(&self) -> Result<(), &'static str> {
        check_channel(&self.channel)?;
        require(self.unit_count > 0, "it has no units")?;
        require(self.ack_wait_ms > 0, "it has no acknowledgement time")?;
        check_range(self.first_unit, self.unit_count as usize)
    }
}

impl Checked for Report {
    fn check(&self) -> Result<(), &'static str> {
        self.worker.as_ref().ok_or("it names no worker")?.check()?;
        require(self.kernel.len() <= MAX_NAME_BYTES, "its kernel's name is too long")?;
        let is_timely = |it: &UnitResult| it.cpu_microseconds <= MAX_RUN_MICROSECONDS as u64;
        require(self.results.iter().all(is_timely), "a unit's time is impossible")?;
        check_range(self.first_unit, self.results.len())
    }
}

impl Checked for RollCall {
    fn check(&self) -> Result<(), &'static str> {
        check_channel(&self.channel)
    }
}

impl Checked for Status {
    fn check(&self) -> Result<(), &'static str> {
        require(!self.name.is_empty(), "it names no worker")?;
        let names = [&self.name, &self.kernel, &self.program_version];
        require(names.iter().all(|name| name.len() <= MAX_NAME_BYTES), "a name is too long")?;
        require(self.refusal.len() <= MAX_REFUSAL_BYTES, "its refusal is too long")
    }
}

impl Task {
    pub fn units(&self) -> std::ops::Range<u32> {
        self.first_unit..self.first_unit + self.unit_count
    }
}

impl Status {
    /// The status of a worker that is this program.
    pub fn new(name: String, kernel: Kernel, threads: usize) -> Self {
        Self {
            name,
            kernel: kernel.to_string(),
            program_version: PROGRAM_VERSION.to_owned(),
            plan_versions: PlanVersion::ALL.map(PlanVersion::number).into(),
            threads: threads as u32,
            ..Self::default()
        }
    }

    /// Why the worker cannot run a job of this plan version, if it cannot.
    pub fn version_refusal(&self, of_job: u32) -> Option<String> {
        if self.plan_versions.contains(&of_job) {
            return None;
        }
        // An answer to a roll call may list no versions, and that is no refusal.
        let newest = self.plan_versions.iter().copied().max()?;
        let remedy = if newest < of_job { "upgrade the worker, or start" } else { "start" };
        Some(format!(
            "the job has plan version {of_job}, and the worker has {newest}; \
             {remedy} the job with --plan-version {newest}"
        ))
    }
}

impl UnitResult {
    /// Protobuf has no integer of 128 bits, so `value` travels in two halves.
    pub fn new(value: i128, cpu_microseconds: u64, spot_checked: bool) -> Self {
        let value_low = value as u64;
        let value_high = (value >> 64) as i64;
        Self { value_low, value_high, cpu_microseconds, spot_checked }
    }

    pub fn value(&self) -> i128 {
        i128::from(self.value_high) << 64 | i128::from(self.value_low)
    }
}

#[cfg(test)]
mod tests {
    use prost::Message;

    use super::*;

    #[test]
    fn negative_and_wide_values_survive_the_wire() {
        for value in [0, -1, 1 << 64, -(1 << 100) + 7, i128::MAX, i128::MIN] {
            let bytes = UnitResult::new(value, 0, false).encode_to_vec();
            assert_eq!(UnitResult::decode(&*bytes).unwrap().value(), value);
        }
    }

    #[test]
    fn a_task_that_could_do_harm_is_malformed() {
        let sound = Task { channel: "a1".into(), unit_count: 1, ack_wait_ms: 1, ..Task::default() };
        assert!(Task::parse(&sound.encode_to_vec()).is_ok());
        for task in [
            Task { channel: "a.>".into(), ..sound.clone() },
            Task { first_unit: u32::MAX, ..sound.clone() },
            Task { unit_count: MAX_TASK_UNITS + 1, ..sound.clone() },
            Task { ack_wait_ms: 0, ..sound },
        ] {
            assert!(Task::parse(&task.encode_to_vec()).is_err(), "{task:?}");
        }
    }
}
