//! Checks someone else's part files: that they are whole, and that a sample of their units is right.

use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::watch;

use super::split::{Split, read_split};
use crate::options::Options;
use crate::runs::{Ledger, Sweep, load_of};
use crate::solver::Kernel;
use crate::values::{Caller, Error, PlannedCount, Progress, Reason, UnitRecord, checksum};

/// How sure `Audit::wrong_units_ruled_out` is.
pub const CONFIDENCE: f64 = 0.95;

/// Which units to recompute.
pub struct Selection {
    /// How many to draw at random.
    pub sample: usize,
    pub seed: u64,
    /// These too.
    pub units: Vec<u32>,
}

pub struct Audit {
    pub planned: PlannedCount,
    pub kernel: Kernel,
    /// What `merge` would refuse the files for.
    pub faults: Vec<String>,
    /// Whether some of those show that a value is wrong, and not just missing.
    pub contradicts_itself: bool,
    /// What the files sum to, if they are whole.
    pub count: Option<u128>,
    pub units_present: usize,
    /// How many of `recomputed` were drawn at random.
    pub sampled: usize,
    /// In order of unit.
    pub recomputed: Vec<Recomputed>,
}

pub struct Recomputed {
    /// What the files say.
    pub record: UnitRecord,
    pub value: i128,
}

/// Recomputes by the second route, so that the fault of a first route is not just repeated.
pub async fn audit(
    options: &Options,
    files: &[PathBuf],
    selection: Selection,
    progress: watch::Sender<Progress>,
) -> Result<Audit, Error> {
    let (solver, pool) = (options.solver()?.second_route(), options.pool());
    let Split { planned, mut records, disputed, mut faults } =
        read_split(files).map_err(|faults| {
            Reason::InvalidPart
                .because(format!("there is nothing to audit:\n{}", faults.join("\n")))
        })?;
    let is_whole = records.len() == planned.plan.units() as usize;
    let total = is_whole.then(|| Ledger::from_iter(&records).total(&planned.plan)).transpose();
    faults.extend(total.as_ref().err().map(Error::to_string));
    let (units_present, sampled) = (records.len(), selection.sample.min(records.len()));
    selection.keep_chosen(&mut records)?;

    let (plan, units) =
        (planned.plan.clone(), Arc::<[u32]>::from_iter(records.iter().map(|it| it.unit)));
    let (share, load, began) =
        (pool.share(&Caller::local()), load_of(&plan), std::time::Instant::now());
    let mut sweep = Sweep::new(&share, load, 0..units.len() as u64, move |index, pace| {
        solver.run(&plan, units[index as usize], pace)
    });
    let mut recomputed = Vec::new();
    while let Some(values) = sweep.next().await? {
        let beside_record =
            |(index, value)| Recomputed { record: records[index as usize].clone(), value };
        recomputed.extend(values.into_iter().map(beside_record));
        let done = recomputed.len() as u32;
        let units_per_second = f64::from(done) / began.elapsed().as_secs_f64();
        progress.send_replace(Progress { done, total: records.len() as u32, units_per_second });
    }
    recomputed.sort_unstable_by_key(|it| it.record.unit);
    Ok(Audit {
        planned,
        kernel: solver.kernel(),
        faults,
        contradicts_itself: !disputed.is_empty() || total.is_err(),
        count: total.ok().flatten().map(|entry| entry.count),
        units_present,
        sampled,
        recomputed,
    })
}

impl Selection {
    /// A seed puts the units in one order, so a smaller sample is part of a larger one.
    fn keep_chosen(&self, records: &mut Vec<UnitRecord>) -> Result<(), Error> {
        let is_absent = |&&unit: &&u32| records.iter().all(|record| record.unit != unit);
        if let Some(unit) = self.units.iter().find(is_absent) {
            let message =
                format!("--unit is {unit}, but the files have no single record of that unit");
            return Err(Reason::InvalidOption.because(message));
        }
        records
            .sort_by_cached_key(|it| checksum(&[&self.seed.to_le_bytes(), &it.unit.to_le_bytes()]));
        let rest = records.split_off(self.sample.min(records.len()));
        records.extend(rest.into_iter().filter(|record| self.units.contains(&record.unit)));
        Ok(())
    }
}

impl Audit {
    pub fn disagreements(&self) -> impl Iterator<Item = &Recomputed> {
        self.recomputed.iter().filter(|it| it.value != it.record.value)
    }

    /// The chance that the sample has none of `wrong` given units.
    pub fn chance_to_miss(&self, wrong: usize) -> f64 {
        chance_to_miss(self.units_present, self.sampled, wrong)
    }

    /// The fewest wrong units that the sample would have met, with `CONFIDENCE`.
    pub fn wrong_units_ruled_out(&self) -> Option<usize> {
        let numbers = Vec::from_iter(1..=self.units_present);
        let likely_missed =
            numbers.partition_point(|&it| self.chance_to_miss(it) > 1.0 - CONFIDENCE);
        numbers.get(likely_missed).copied()
    }
}

/// Draws are without replacement.
fn chance_to_miss(units: usize, draws: usize, wrong: usize) -> f64 {
    let is_right =
        |drawn: usize| (units - drawn).saturating_sub(wrong) as f64 / (units - drawn) as f64;
    (0..draws).map(is_right).product()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chance_to_miss_is_the_share_of_all_samples_that_do() {
        for (draws, wrong) in (0..=8).flat_map(|draws| (1..=8).map(move |wrong| (draws, wrong))) {
            let samples = Vec::from_iter((0..256u32).filter(|set| set.count_ones() == draws));
            let missing = samples.iter().filter(|&&set| set % (1 << wrong) == 0).count();
            let expected = missing as f64 / samples.len() as f64;
            assert!((chance_to_miss(8, draws as usize, wrong) - expected).abs() < 1e-12);
        }
    }
}
