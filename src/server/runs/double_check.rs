//! The double check of one unit: a run by each route, and again until the two agree.
//!
//! Threads and workers both bring their runs here, so both are held to one rule.

use std::cmp::Reverse;

use crate::server::values::{Error, Reason, Route, UnitRecord};

/// How often a unit may fail a check before the count fails.
pub const ROUNDS: usize = 3;

/// The state of one unit's double check. A *round* is one run by each route, and it fails if two of
/// its runs differ.
#[derive(Default)]
pub struct DoubleCheck {
    /// This round's run by each route.
    runs: [Option<UnitRecord>; 2],
    failed_rounds: usize,
    /// The values of the failed rounds.
    seen: Vec<i128>,
    /// The worker behind each run of the failed rounds.
    suspects: Vec<String>,
    /// The time of all the runs that it has heard, which the unit's record will bear.
    cpu_microseconds: i64,
}

/// What follows from a run for its unit's double check.
pub enum CheckStep {
    /// Both routes gave one value, and this is the unit's record.
    Agreed(UnitRecord),
    /// The unit now needs this run, and did not before.
    Wants(Route),
    /// The second route's run came before the first's, which is still needed.
    Early,
    /// The run's route has already given this value.
    Repeat,
}

/// The error of a count whose `unit` has failed `ROUNDS` times.
pub fn failure(unit: u32, suspects: &[String]) -> Error {
    Reason::CheckFailed.because(format!(
        "unit {unit} failed its double check {ROUNDS} times; the log has the values. \
         Suspect the hardware of one of {suspects:?}, or try another --kernel"
    ))
}

impl DoubleCheck {
    /// Begins with a failed round: `rival` contradicts a value that was `summed`.
    pub fn disputing(summed: i128, rival: &UnitRecord) -> Result<Self, Error> {
        let mut check = Self { seen: vec![summed], ..Self::default() };
        check.fail_round(std::slice::from_ref(rival))?;
        Ok(check)
    }

    /// The run that the unit needs next.
    pub fn wanted(&self) -> Route {
        Route::second_if(self.runs[0].is_some())
    }

    /// Takes the record of one run. It fails if the unit's runs have disagreed too often.
    pub fn hear(&mut self, route: Route, run: UnitRecord) -> Result<CheckStep, Error> {
        self.cpu_microseconds += run.cpu_microseconds;
        if self.runs.iter().flatten().any(|earlier| earlier.value != run.value) {
            let earlier = std::mem::take(&mut self.runs).into_iter().flatten();
            self.fail_round(&Vec::from_iter(earlier.chain([run])))?;
            return Ok(CheckStep::Wants(Route::First));
        }
        if self.runs[route as usize].is_some() {
            return Ok(CheckStep::Repeat);
        }
        self.runs[route as usize] = Some(run);
        Ok(match &self.runs {
            [Some(first), Some(second)] => CheckStep::Agreed(UnitRecord {
                witnesses: [first, second].map(|run| run.witnesses[0].clone()).into(),
                cpu_microseconds: self.cpu_microseconds,
                rejected: self.seen.iter().copied().filter(|&other| other != first.value).collect(),
                ..first.clone()
            }),
            [Some(_), None] => CheckStep::Wants(Route::Second),
            [None, _] => CheckStep::Early,
        })
    }

    /// Who had better not run the unit next, the least fit first: the worker whose run is to be
    /// checked, then those who were party to the most disagreements.
    pub fn unfit_workers(&self) -> Vec<&str> {
        let mut ranked = Vec::from_iter(self.suspects.iter().map(String::as_str));
        let blame = |name: &str| self.suspects.iter().filter(|other| *other == name).count();
        ranked.sort_by_key(|&name| (Reverse(blame(name)), name));
        ranked.dedup();
        let checked = self.runs.iter().flatten().map(|run| &*run.witnesses[0].worker).next();
        if let Some(checked) = checked {
            ranked.retain(|&name| name != checked);
            ranked.insert(0, checked);
        }
        ranked
    }

    /// Notes the values and the workers of a failed round. It fails if that was the last round.
    fn fail_round(&mut self, runs: &[UnitRecord]) -> Result<(), Error> {
        self.seen.extend(runs.iter().map(|run| run.value));
        self.suspects.extend(runs.iter().map(|run| run.witnesses[0].worker.clone()));
        let unit = runs[0].unit;
        let by = Vec::from_iter(runs.iter().map(|run| &run.witnesses[0]));
        tracing::error!(unit, values = ?self.seen, ?by, "two runs of a unit disagree");
        self.failed_rounds += 1;
        if self.failed_rounds < ROUNDS { Ok(()) } else { Err(failure(unit, &self.suspects)) }
    }
}
