//! Turns runs of units, which may come twice, late or wrong, into one value for each unit.

use std::collections::HashMap;
use std::ops::Range;

use super::double_check::{CheckStep, DoubleCheck};
use super::past::{Past, UnitValue};
use super::source::Finding;
use crate::server::values::{Error, PartialRun, Partials, Route, UnitRecord};

/// Knows which run each unit of a count needs, and decides what each run that comes is worth.
pub struct Judge {
    double_check: bool,
    /// What the ledger has for each unit.
    summed: Vec<Option<i128>>,
    /// How many units have no value in `summed`.
    unsummed: usize,
    /// The units that wait for their two routes to agree.
    open: HashMap<u32, DoubleCheck>,
    partials: Partials,
    /// How many runs repeated an earlier one, and agreed with it.
    pub repeats: u64,
}

/// What follows from a run for the ledger and for the schedule.
#[derive(Default)]
pub struct Ruling {
    pub finding: Option<Finding>,
    /// The run that the unit needs now, and did not before.
    pub wanted: Option<Route>,
}

impl Judge {
    pub fn new(units: u32, double_check: bool, past: &Past) -> Self {
        let mut summed = vec![None; units as usize];
        for &UnitValue { unit, value } in &past.settled {
            summed[unit as usize] = Some(value);
        }
        let unsummed = summed.iter().filter(|value| value.is_none()).count();
        let open = past.disputed.iter().map(|it| (it.unit, DoubleCheck::default())).collect();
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
        match (self.open.get(&unit), self.summed[unit as usize]) {
            (Some(check), _) => Some(check.wanted()),
            (None, None) => Some(Route::First),
            (None, Some(_)) => None,
        }
    }

    /// The workers that had better not run `unit` next, with the least fit first.
    pub fn unfit_for(&self, unit: u32) -> Vec<&str> {
        self.open.get(&unit).map(DoubleCheck::unfit_workers).unwrap_or_default()
    }

    /// Takes a record of one run. It fails if the unit's runs have disagreed too often.
    pub fn hear(&mut self, route: Route, mut run: UnitRecord) -> Result<Ruling, Error> {
        let unit = run.unit;
        // Copies of a partial run may go on apart, so a run bears the attempt that began it.
        if let Some(begun) = self.partials.get(unit, route) {
            run.attempt = begun.attempt;
        }
        let ruling = self.weigh(route, run);
        // Partial runs are kept only while the round goes on. After a disagreement, which asks for
        // the first route, both routes begin again.
        let round_goes_on = match &ruling {
            Ok(ruling) => ruling.wanted != Some(Route::First) && self.wanted(unit).is_some(),
            Err(_) => false,
        };
        if !round_goes_on {
            self.partials.forget(unit);
        }
        ruling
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

    /// Compares `run` with what is known of its unit. If it contradicts a summed value, that opens
    /// a double check.
    fn weigh(&mut self, route: Route, run: UnitRecord) -> Result<Ruling, Error> {
        let unit = run.unit;
        let step = match (self.open.get_mut(&unit), self.summed[unit as usize]) {
            (Some(check), _) => check.hear(route, run)?,
            (None, None) if self.double_check => {
                self.open.entry(unit).or_default().hear(route, run)?
            }
            (None, None) => CheckStep::Agreed(run),
            (None, Some(summed)) if summed == run.value => CheckStep::Repeat,
            (None, Some(summed)) => {
                self.open.insert(unit, DoubleCheck::disputing(summed, &run)?);
                return Ok(Ruling {
                    finding: Some(Finding::Rival(run)),
                    wanted: Some(Route::First),
                });
            }
        };
        let mut ruling = Ruling::default();
        match step {
            CheckStep::Agreed(record) => ruling.finding = Some(self.settle(record)),
            CheckStep::Wants(route) => ruling.wanted = Some(route),
            CheckStep::Repeat => self.repeats += 1,
            CheckStep::Early => {}
        }
        Ok(ruling)
    }

    /// Makes `record` the summed one of its unit.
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
