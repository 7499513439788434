//! Enters what workers say in a job's schedule and its list of workers.

use std::sync::Arc;
use std::time::Instant;

use super::schedule::Schedule;
use super::workers::KnownWorkers;
use crate::server::cluster::{Report, Status, Task};
use crate::server::runs::Finding;
use crate::server::values::{Error, Route, UnitRecord, Witness};

/// Takes in a worker's report, and returns the findings that follow from it. `template` is what the
/// tasks of this attempt have in common.
pub fn hear_report(
    report: Report,
    template: &Task,
    schedule: &mut Schedule,
    workers: &mut KnownWorkers,
    now: Instant,
) -> Result<Vec<Finding>, Error> {
    let Report { first_unit, kernel, results, .. } = report;
    let status = report.worker.unwrap_or_default();
    let done = results.len();
    let is_ours = report.plan == template.plan
        && first_unit as usize + done <= schedule.judge.units() as usize;
    let route = Route::second_if(report.second_route);
    // The runs of an earlier attempt count too, but its task numbers mean nothing to this schedule.
    let task = (report.sitting == template.sitting).then_some(report.task);
    if !is_ours {
        if let Some(number) = task {
            schedule.close(number);
        }
        let worker = status.name;
        tracing::warn!(worker, "dropped a malformed message: its units are not the job's");
        return Ok(Vec::new());
    }
    workers.credit(&status, done, now);
    let Status { name: worker, program_version, .. } = status;
    let witnesses: Arc<[Witness]> = [Witness { worker, kernel, program_version }].into();
    let runs = results.iter().zip(first_unit..).map(|(result, unit)| UnitRecord {
        unit,
        value: result.value(),
        attempt: report.sitting.into(),
        witnesses: witnesses.clone(),
        cpu_microseconds: result.cpu_microseconds.cast_signed(),
        spot_checked: result.spot_checked,
        rejected: [].into(),
    });
    schedule.hear(task, route, runs)
}
