//! Whole attempts at a count, with faults put into their runs.

use std::future::{pending, ready};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use super::*;
use crate::board::Matrix;
use crate::server::options::Options;
use crate::server::values::{Caller, Entry, Error, Reason, Route, Saved, UnitRecord};
use crate::solver::{Plan, PlanVersion, Solver, Tally};

fn plan() -> Arc<Plan> {
    Arc::new(Plan::new(&Matrix::full(16), Tally::All, PlanVersion::NEWEST))
}

/// Routes of which the first is off by 8 on unit 0, the first `faults` times that it runs it.
fn faulty_routes(double_check: bool, faults: u32) -> Routes {
    let mut routes = Routes::new(Solver::new(None, 1 << 26).unwrap(), &plan(), double_check);
    let sound = routes.value_of;
    let runs = AtomicU32::new(0);
    routes.value_of = Box::new(move |route, unit, resume, pace| {
        let is_wrong =
            (route, unit) == (Route::First, 0) && runs.fetch_add(1, Ordering::Relaxed) < faults;
        Ok(sound(route, unit, resume, pace)? + 8 * i128::from(is_wrong))
    });
    routes
}

/// What an attempt gave.
#[derive(Debug)]
struct Attempted {
    total: Entry,
    /// The records that it computed itself.
    records: Vec<UnitRecord>,
}

/// Counts the units that `records` lack, and saves nothing.
async fn count(routes: Routes, records: Vec<UnitRecord>) -> Result<Attempted, Error> {
    let pool = Options::new(Default::default()).pool();
    let saved = Saved { records, partials: Vec::new() };
    let mut attempt = CountAttempt::resume(routes, 0..plan().units(), saved, Default::default());
    let threads = &mut attempt.on_threads(&pool.share(&Caller::local()));
    let never = Duration::from_secs(3600);
    let save = |_, _| ready(Ok(()));
    attempt.work(threads, never, save, &Default::default(), pending()).await?;
    Ok(Attempted { total: attempt.ledger.total(&plan())?, records: attempt.unsaved })
}

#[tokio::test]
async fn the_double_check_catches_a_wrong_unit_and_runs_it_again() {
    let unchecked = count(faulty_routes(false, 1), Vec::new()).await.unwrap().total;
    assert_eq!(unchecked.count, 14772512 + 8, "without the check, the fault reaches the total");

    let Attempted { total: checked, records } =
        count(faulty_routes(true, 1), Vec::new()).await.unwrap();
    assert_eq!(checked.count, 14772512);
    assert!(checked.provenance.double_checked);
    assert_eq!(checked.provenance.disagreements, 1);
    let record = records.iter().find(|record| record.unit == 0).unwrap();
    assert_eq!(*record.rejected, [record.value + 8]);
}

#[tokio::test]
async fn a_lasting_disagreement_fails_the_count() {
    let error = count(faulty_routes(true, u32::MAX), Vec::new()).await.unwrap_err();
    assert_eq!(error.reason, Reason::CheckFailed);
}

#[tokio::test]
async fn repeated_records_count_once_and_disputed_ones_are_computed_again() {
    let right = count(faulty_routes(false, 0), Vec::new()).await.unwrap().records;
    let wrong = count(faulty_routes(false, 1), Vec::new()).await.unwrap().records;
    let resumed = count(faulty_routes(false, 0), [wrong, right].concat()).await.unwrap();
    assert_eq!(resumed.total.count, 14772512);
    assert_eq!(Vec::from_iter(resumed.records.iter().map(|record| record.unit)), [0]);
}
