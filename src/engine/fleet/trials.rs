//! Turns runs of units, which may come twice, late or wrong, into one value for each unit.

use std::collections::HashMap;

use crate::engine::Error;
use crate::engine::units::{Finding, Past, ROUNDS, Route, failed_double_check};
use crate::store::UnitRecord;

pub struct Trials {
    double_check: bool,
    /// What the ledger has for each unit.
    summed: Vec<Option<i128>>,
    unsummed: usize,
    open: HashMap<u32, Trial>,
    repeats: u64,
}

/// A unit that waits for its two routes to agree.
#[derive(Default)]
struct Trial {
    /// This round's run by each route.
    runs: [Option<UnitRecord>; 2],
    failed_rounds: usize,
    /// The values of the failed rounds.
    seen: Vec<i128>,
    /// The worker behind each run of the failed rounds.
    suspects: Vec<String>,
    cpu_microseconds: i64,
}

/// What follows from a run.
#[derive(Default)]
pub struct Verdict {
    pub finding: Option<Finding>,
    /// The run that the unit needs now, and did not before.
    pub wanted: Option<Route>,
}

fn worker_of(run: &UnitRecord) -> &str {
    &run.witnesses[0].worker
}

impl Trials {
    pub fn new(units: u32, double_check: bool, past: &Past) -> Self {
        let mut summed = vec![None; units as usize];
        for &(unit, value) in &past.settled {
            summed[unit as usize] = Some(value);
        }
        Self {
            double_check,
            unsummed: summed.iter().filter(|value| value.is_none()).count(),
            summed,
            open: past.disputed.iter().map(|&(unit, _)| (unit, Trial::default())).collect(),
            repeats: 0,
        }
    }

    pub fn units(&self) -> u32 {
        self.summed.len() as u32
    }

    /// How many runs repeated an earlier one, and agreed with it.
    pub fn repeats(&self) -> u64 {
        self.repeats
    }

    pub fn is_finished(&self) -> bool {
        self.unsummed == 0 && self.open.is_empty()
    }

    /// The run that `unit` needs next, if any.
    pub fn wanted(&self, unit: u32) -> Option<Route> {
        match self.open.get(&unit) {
            Some(Trial { runs: [Some(_), _], .. }) => Some(Route::Second),
            Some(_) => Some(Route::First),
            None => self.summed[unit as usize].is_none().then_some(Route::First),
        }
    }

    /// Who had better not run `unit` next, the least fit first: the worker whose run is to be
    /// checked, then those who were party to the most disagreements.
    pub fn unfit_for(&self, unit: u32) -> Vec<&str> {
        let Some(Trial { runs, suspects, .. }) = self.open.get(&unit) else { return Vec::new() };
        let mut ranked = Vec::from_iter(suspects.iter().map(String::as_str));
        let blame = |name: &str| suspects.iter().filter(|other| *other == name).count();
        ranked.sort_by_key(|&name| (std::cmp::Reverse(blame(name)), name));
        ranked.dedup();
        let checked = runs.iter().flatten().map(worker_of).next();
        checked.into_iter().chain(ranked.into_iter().filter(|&it| Some(it) != checked)).collect()
    }

    /// Takes a record of one run. It fails if the unit's runs have disagreed too often.
    pub fn hear(&mut self, route: Route, run: UnitRecord) -> Result<Verdict, Error> {
        let unit = run.unit;
        if !self.open.contains_key(&unit) {
            match self.summed[unit as usize] {
                Some(value) if value == run.value => return Ok(self.repeat()),
                Some(value) => return self.reopen(value, run),
                None if !self.double_check => return Ok(self.settle(run)),
                None => {}
            }
        }
        let trial = self.open.entry(unit).or_default();
        trial.cpu_microseconds += run.cpu_microseconds;
        if trial.runs.iter().flatten().any(|earlier| earlier.value != run.value) {
            let runs = Vec::from_iter(std::mem::take(&mut trial.runs).into_iter().flatten());
            trial.fail_round(unit, runs.iter().chain([&run]))?;
            return Ok(Verdict { finding: None, wanted: Some(Route::First) });
        }
        if trial.runs[route as usize].is_some() {
            return Ok(self.repeat());
        }
        trial.runs[route as usize] = Some(run);
        let Some(record) = trial.agreed_record() else {
            // A second run that comes before the first changes nothing about what is needed.
            let wanted = (route == Route::First).then_some(Route::Second);
            return Ok(Verdict { finding: None, wanted });
        };
        self.open.remove(&unit);
        Ok(self.settle(record))
    }

    fn repeat(&mut self) -> Verdict {
        self.repeats += 1;
        Verdict::default()
    }

    /// `rival` contradicts the value that the ledger has.
    fn reopen(&mut self, summed: i128, rival: UnitRecord) -> Result<Verdict, Error> {
        let mut trial = Trial { seen: vec![summed], ..Trial::default() };
        trial.fail_round(rival.unit, [&rival].into_iter())?;
        self.open.insert(rival.unit, trial);
        Ok(Verdict { finding: Some(Finding::Rival(rival)), wanted: Some(Route::First) })
    }

    fn settle(&mut self, record: UnitRecord) -> Verdict {
        let finding = match self.summed[record.unit as usize].replace(record.value) {
            Some(replaces) => Finding::Correction { record, replaces },
            None => {
                self.unsummed -= 1;
                Finding::New(record)
            }
        };
        Verdict { finding: Some(finding), wanted: None }
    }
}

impl Trial {
    fn fail_round<'a>(
        &mut self,
        unit: u32,
        runs: impl Iterator<Item = &'a UnitRecord>,
    ) -> Result<(), Error> {
        for run in runs {
            self.seen.push(run.value);
            self.suspects.push(worker_of(run).to_owned());
        }
        let (values, by) = (&self.seen, &self.suspects);
        tracing::error!(unit, ?values, ?by, "two runs of a unit disagree");
        self.failed_rounds += 1;
        if self.failed_rounds < ROUNDS {
            return Ok(());
        }
        Err(failed_double_check(unit, &format!("the hardware of one of {by:?}")))
    }

    fn agreed_record(&self) -> Option<UnitRecord> {
        let [Some(first), Some(second)] = &self.runs else { return None };
        Some(UnitRecord {
            witnesses: [first, second].map(|run| run.witnesses[0].clone()).into(),
            cpu_microseconds: self.cpu_microseconds,
            rejected: self.seen.iter().copied().filter(|&other| other != first.value).collect(),
            ..first.clone()
        })
    }
}
