//! Turns runs of units, which may come twice, late or wrong, into one value for each unit.

use std::collections::HashMap;
use std::ops::Range;

use super::count_attempt::Past;
use super::double_check::{DoubleCheck, Step};
use super::source::Finding;
use crate::server::values::{Error, PartialRun, Partials, Route, UnitRecord};

pub struct Judge {
    double_check: bool,
    /// What the ledger has for each unit.
    summed: Vec<Option<i128>>,
    unsummed: usize,
    /// The units that wait for their two routes to agree.
    open: HashMap<u32, DoubleCheck>,
    partials: Partials,
    /// How many runs repeated an earlier one, and agreed with it.
    pub repeats: u64,
}

/// What follows from a run.
#[derive(Default)]
pub struct Verdict {
    pub finding: Option<Finding>,
    /// The run that the unit needs now, and did not before.
    pub wanted: Option<Route>,
}

impl Judge {
    pub fn new(units: u32, double_check: bool, past: &Past) -> Self {
        let mut summed = vec![None; units as usize];
        for &(unit, value) in &past.settled {
            summed[unit as usize] = Some(value);
        }
        let unsummed = summed.iter().filter(|value| value.is_none()).count();
        let open = past.disputed.iter().map(|&(unit, _)| (unit, DoubleCheck::default())).collect();
        Self { double_check, summed, unsummed, open, partials: past.partials.clone(), repeats: 0 }
    }

    pub fn units(&self) -> u32 {
        self.summed.len() as u32
    }

    pub fn is_finished(&self) -> bool {
        self.unsummed == 0 && self.open.is_empty()
    }

    /// The run that `unit` needs next, if any.
    pub fn wanted(&self, unit: u32) -> Option<Route> {
        let first = self.summed[unit as usize].is_none().then_some(Route::First);
        self.open.get(&unit).map(DoubleCheck::wanted).or(first)
    }

    pub fn unfit_for(&self, unit: u32) -> Vec<&str> {
        self.open.get(&unit).map(DoubleCheck::unfit_workers).unwrap_or_default()
    }

    /// Takes a record of one run. It fails if the unit's runs have disagreed too often.
    pub fn hear(&mut self, route: Route, mut run: UnitRecord) -> Result<Verdict, Error> {
        let unit = run.unit;
        run.attempt = self.partials.get(unit, route).map_or(run.attempt, |begun| begun.attempt);
        let verdict = self.weigh(route, run);
        // After a disagreement both routes begin again.
        if !verdict
            .as_ref()
            .is_ok_and(|it| it.wanted != Some(Route::First) && self.wanted(unit).is_some())
        {
            self.partials.forget(unit);
        }
        verdict
    }

    /// Takes a worker's word for how far a run has come, if that run is wanted.
    pub fn hear_partial(&self, run: PartialRun) {
        if run.unit < self.units()
            && self.wanted(run.unit).is_some_and(|wanted| run.route <= wanted)
        {
            self.partials.advance(run);
        }
    }

    /// The partial runs that a task goes on from.
    pub fn partials(&self, units: Range<u32>, route: Route) -> Vec<PartialRun> {
        units.filter_map(|unit| self.partials.get(unit, route)).collect()
    }

    fn weigh(&mut self, route: Route, run: UnitRecord) -> Result<Verdict, Error> {
        let unit = run.unit;
        let step = match (self.open.get_mut(&unit), self.summed[unit as usize]) {
            (Some(check), _) => check.hear(route, run)?,
            (None, None) if self.double_check => {
                self.open.entry(unit).or_default().hear(route, run)?
            }
            (None, None) => Step::Agreed(run),
            (None, Some(summed)) if summed == run.value => Step::Repeat,
            (None, Some(summed)) => {
                self.open.insert(unit, DoubleCheck::disputing(summed, &run)?);
                return Ok(Verdict {
                    finding: Some(Finding::Rival(run)),
                    wanted: Some(Route::First),
                });
            }
        };
        let mut verdict = Verdict::default();
        match step {
            Step::Agreed(record) => verdict.finding = Some(self.settle(record)),
            Step::Wants(route) => verdict.wanted = Some(route),
            Step::Repeat => self.repeats += 1,
            Step::Early => {}
        }
        Ok(verdict)
    }

    fn settle(&mut self, record: UnitRecord) -> Finding {
        self.open.remove(&record.unit);
        match self.summed[record.unit as usize].replace(record.value) {
            Some(replaces) => Finding::Correction { record, replaces },
            None => {
                self.unsummed -= 1;
                Finding::New(record)
            }
        }
    }
}
