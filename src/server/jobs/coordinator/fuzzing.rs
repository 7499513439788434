//! The fuzzer's way to a job's schedule and to a worker, which no other module can reach.

use std::collections::HashSet;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use super::capacity::{Capacity, Taker};
use super::reports::hear_report;
use super::schedule::Schedule;
use super::workers::KnownWorkers;
use crate::board::Matrix;
use crate::server::cluster::{Checked, Report, RollCall, Status, Task, decode_runs};
use crate::server::jobs::worker::TaskRunner;
use crate::server::pool::{Budget, Pool};
use crate::server::runs::{Finding, Judge, Ledger, Past};
use crate::server::values::{Caller, CountQuery, PlannedCount};
use crate::solver::{PlanVersion, Solver, Tally};

const UNITS: u32 = 6;

static POOL: LazyLock<Pool> = LazyLock::new(|| {
    Pool::new(1.try_into().unwrap(), Budget { bytes: 64 << 20, is_shared: false })
});

/// Feeds `bytes` to a schedule and a worker as messages, and asserts that no unit is summed twice.
/// Each message is a byte for its kind, one for its length, and then its bytes.
pub async fn hear_anything(mut bytes: &[u8]) {
    let double_check = bytes.first().is_some_and(|kind| kind & 4 != 0);
    let mut schedule = Schedule::new(Judge::new(UNITS, double_check, &Past::default()), 0.1, 0);
    let mut workers = KnownWorkers::new(&[], Duration::from_secs(5));
    let mut now = Instant::now();
    let mut ledger = Ledger::default();
    let mut summed = HashSet::new();
    while let Some((&[kind, length], rest)) = bytes.split_first_chunk() {
        let (message, later) = rest.split_at(rest.len().min(length.into()));
        bytes = later;
        now += Duration::from_secs(1);
        let mut findings = Vec::new();
        match kind % 4 {
            0 => Status::parse(message).iter().for_each(|status| workers.hear(status, now)),
            1 => drop(RollCall::parse(message)),
            2 => work_on(message).await,
            _ => {
                let Ok(report) = Report::parse(message) else { continue };
                let heard = hear_report(report, &Task::default(), &mut schedule, &mut workers, now);
                let Ok(heard) = heard else { return };
                findings = heard;
            }
        }
        for finding in findings {
            match finding {
                Finding::New(record) => {
                    assert!(record.unit < UNITS && summed.insert(record.unit));
                    ledger.add(&record);
                }
                Finding::Correction { record, replaces } => ledger.correct(&record, replaces),
                Finding::Rival(record) => assert!(summed.contains(&record.unit)),
            }
        }
        workers.expire(now);
        let capacity =
            Capacity { workers: &workers, local_name: "", local_threads: 0, expects_more: false };
        schedule.repeat_tail(capacity, now);
        while schedule.assign(Taker::Remote, capacity, now).is_some() {}
        assert!(!schedule.judge.is_finished() || ledger.units() == UNITS);
    }
}

/// Has a worker compute `message`, if it is a task. A task on a small board is given a real plan's
/// version and digest, which no fuzzer would find.
async fn work_on(message: &[u8]) {
    let Ok(mut task) = Task::parse(message) else { return };
    if let Some(matrix) = Matrix::from_bytes(&task.matrix).filter(|matrix| matrix.n() <= 12) {
        let version = PlanVersion::ALL[task.plan_version as usize % PlanVersion::ALL.len()];
        let query = CountQuery::new(&matrix, Tally::unique_if(task.unique));
        let query = CountQuery { double_check: task.double_check, ..query };
        task.plan = PlannedCount::new(query, version).id;
        task.plan_version = version.number();
    }
    let runner =
        TaskRunner::new(Solver::new(None, 64 << 20).unwrap(), POOL.share(&Caller::local()));
    let partials = decode_runs(&task.partial_runs).collect();
    runner.compute(task, partials).await;
}
