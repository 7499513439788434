//! Estimates a count from a population, and its cost from a sample of shards. Nothing here touches the cache.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::limits::CallLimits;
use crate::board::Problem;
use crate::server::pool::{Load, Share, Turn};
use crate::server::runs::{Compute, End, Interruptible, Sweep, load_of};
use crate::server::values::{Caller, Error, Reason};
use crate::solver::{
    Descent, Estimate, Interval, Kernel, MIN_RUNS, Mean, Plan, PlanVersion, Population, Solver,
    Stopped, Survey, Tally,
};

/// Bounds the memory of the measurements.
const MAX_SAMPLE: u64 = 1_000_000;
const MAX_RUNS: u64 = 100_000;
/// A sample of so many shards goes with one run of the population.
const SHARDS_PER_RUN: u64 = 4;
/// From this many solutions on, those that a turn fixes are too few to matter to an estimate.
const MANY_SOLUTIONS: f64 = 1e8;

/// How much to measure.
#[derive(Clone, Copy, Debug)]
pub enum Effort {
    Default,
    Shards(u64),
    Time(Duration),
}

impl Effort {
    /// Fewer measurements give no estimate.
    pub const MIN_SHARDS: u64 = 2;
}

pub struct EstimateQuery {
    /// At most `Population::MAX_N`.
    pub problem: Problem,
    pub tally: Tally,
    pub double_check: bool,
    pub version: PlanVersion,
    pub seed: u64,
    pub effort: Effort,
}

pub struct Estimated {
    pub count: Interval,
    /// Where `count` is from: "population", "shards" or "count".
    pub method: &'static str,
    /// None where there is no exact plan.
    pub cpu_seconds: Option<Interval>,
    pub sample_size: u64,
    pub shards: u64,
    pub kernel: Kernel,
}

pub struct Estimates {
    compute: Compute,
    limits: CallLimits,
}

/// One estimate in progress.
struct Estimator<'a> {
    estimates: &'a Estimates,
    query: EstimateQuery,
    share: Share,
    /// The most shards, and the most runs of the population.
    sample_size: u64,
    runs: u64,
    /// None if the sizes alone bound the work.
    deadline: Option<Instant>,
}

impl Estimates {
    pub fn new(compute: &Compute, limits: &CallLimits) -> Self {
        Self { compute: compute.clone(), limits: limits.clone() }
    }

    pub async fn estimate(
        &self,
        caller: &Caller,
        query: EstimateQuery,
    ) -> Result<Estimated, Error> {
        let _permit = self.limits.queue.take(caller.client)?;
        // A budget that ends with the call's time would leave none for the answer.
        let most_time = self.limits.max_time.mul_f64(0.9);
        let (sample_size, budget) = match query.effort {
            Effort::Default => (Survey::DEFAULT_SIZE, Some(Duration::from_secs(60))),
            Effort::Shards(size) => (size.min(MAX_SAMPLE), None),
            Effort::Time(budget) => (MAX_SAMPLE, Some(budget)),
        };
        let runs = (sample_size / SHARDS_PER_RUN).clamp(2 * MIN_RUNS as u64, MAX_RUNS);
        let deadline = budget.map(|budget| Instant::now() + budget.min(most_time));
        let share = self.compute.pool.share(caller);
        let estimator = Estimator { estimates: self, query, share, sample_size, runs, deadline };
        self.limits.in_time(estimator.estimate()).await
    }
}

impl Estimator<'_> {
    async fn estimate(self) -> Result<Estimated, Error> {
        let EstimateQuery { ref problem, tally, version, double_check, seed, .. } = self.query;
        let problem = problem.clone();
        let prepare = move |_: &Turn| {
            let plan = problem.countable().ok().map(|matrix| Plan::new(&matrix, tally, version));
            let population = Population::of_problem(&problem).expect("its size has been checked");
            let classes = if tally == Tally::Unique { population.symmetries() } else { 1 };
            (
                plan.map(|plan| Arc::new(Survey::new(plan, seed))),
                Arc::new(population),
                classes as f64,
            )
        };
        let (survey, population, classes) = self.share.spawn(Load::Small, prepare).await?;
        let kernel = match &survey {
            Some(survey) => self.solver().kernel_for(survey.plan()),
            None => Kernel::Cpu(self.solver().cpu_kernel()),
        };
        let Some(survey) = survey else {
            let count = self.descend(population, classes, self.deadline).await?;
            let method = "population";
            return Ok(Estimated {
                count,
                method,
                cpu_seconds: None,
                sample_size: 0,
                shards: 0,
                kernel,
            });
        };

        let seconds = self.runs as f64 * population.seconds(Population::FULL_SIZE);
        let is_quick =
            survey.plan().rough_seconds() <= seconds.min(self.seconds_until(self.halfway()) / 2.0);
        let exact = if is_quick { self.count(&survey).await? } else { None };
        let (measured, count, method) = match exact {
            Some(exact) => (exact, exact.count, "count"),
            None => {
                let descended = self.descend(population, classes, self.halfway()).await?;
                let measured = self.measure(&survey).await?;
                let is_surer =
                    measured.count.high - measured.count.low < descended.high - descended.low;
                // A population dies out on a tight board.
                let needs_shards = descended.value == 0.0 && !descended.is_bounded()
                    || is_surer
                        && (!descended.is_bounded() || measured.sample_size == survey.shards());
                if needs_shards {
                    (measured, measured.count, "shards")
                } else {
                    (measured, descended, "population")
                }
            }
        };
        let cpu_seconds = Some(measured.cpu_seconds.times(if double_check { 2.0 } else { 1.0 }));
        Ok(Estimated {
            count,
            method,
            cpu_seconds,
            sample_size: measured.sample_size,
            shards: survey.shards(),
            kernel,
        })
    }

    /// Counts every unit. None if that takes half of the time.
    async fn count(&self, survey: &Arc<Survey>) -> Result<Option<Estimate>, Error> {
        let solver = self.solver();
        let plan = survey.plan();
        let counted = survey.clone();
        let units = u64::from(plan.units());
        let run = move |unit, pace: &Interruptible| solver.run(counted.plan(), unit as u32, pace);
        let (values, cpu) = self.first_items(load_of(plan), 0..units, self.halfway(), run).await?;
        if (values.len() as u64) < units {
            return Ok(None);
        }
        let count = plan.total(values.into_iter().sum());
        let count = count.ok_or_else(|| {
            Reason::CheckFailed.because("the units have a sum that no count can give")
        })?;
        let [count, cpu_seconds] = [count as f64, cpu.as_secs_f64()].map(Interval::exact);
        Ok(Some(Estimate { count, cpu_seconds, sample_size: survey.shards() }))
    }

    /// The solutions over the `classes` of symmetry.
    async fn descend(
        &self,
        population: Arc<Population>,
        classes: f64,
        deadline: Option<Instant>,
    ) -> Result<Interval, Error> {
        let size = population.size_for(self.seconds_until(deadline) / (3 * MIN_RUNS) as f64);
        let seed = self.query.seed;
        let least = if deadline.is_some() { Effort::MIN_SHARDS } else { self.runs };
        self.estimates.limits.admit(least as f64 * population.seconds(size))?;
        let run = move |number, pace: &Interruptible| {
            population
                .run(size, (seed, number), pace)
                .map(|run: Descent| (run.count(), run.is_exact))
        };
        let (first, _) =
            self.first_items(Load::UpTo(Population::MEMORY), 1..1, None, run.clone()).await?;
        let runs = match first[0] {
            (_, true) => first,
            _ => {
                self.first_items(Load::UpTo(Population::MEMORY), least..self.runs, deadline, run)
                    .await?
                    .0
            }
        };
        let mut mean = Mean::of(&Vec::from_iter(runs.iter().map(|run| run.0)), runs[0].1);
        mean.is_trusted &= classes == 1.0 || mean.value >= MANY_SOLUTIONS || mean.value == 0.0;
        Ok(mean.interval().times(1.0 / classes))
    }

    async fn measure(&self, survey: &Arc<Survey>) -> Result<Estimate, Error> {
        let solver = self.solver();
        let plan = survey.plan();
        let measured = survey.clone();
        let size = self.sample_size.min(survey.shards());
        let least = if self.deadline.is_some() { size.min(Effort::MIN_SHARDS) } else { size };
        self.estimates
            .limits
            .admit(plan.rough_seconds() * least as f64 / survey.shards().max(1) as f64)?;
        let measure = move |index, pace: &Interruptible| solver.measure(&measured, index, pace);
        Ok(survey.estimate(
            &self.first_items(load_of(plan), least..size, self.deadline, measure).await?.0,
        ))
    }

    /// The items from 0 on: `sizes.end` of them, or as many as `deadline` allows but at least `sizes.start`.
    async fn first_items<T: Send + 'static>(
        &self,
        load: Load,
        sizes: std::ops::Range<u64>,
        deadline: Option<Instant>,
        item: impl Fn(u64, &Interruptible) -> Result<T, Stopped> + Send + Sync + 'static,
    ) -> Result<(Vec<T>, Duration), Error> {
        let end = End::at(sizes.end);
        let mut results = BTreeMap::new();
        let mut deadline = deadline;
        let mut sweep = Sweep::until(&self.share, load, 0, end.clone(), item);
        loop {
            let out_of_time =
                tokio::time::sleep_until(deadline.unwrap_or_else(Instant::now).into());
            tokio::select! {
                more = sweep.next() => match more? {
                    Some(more) => results.extend(more),
                    None => break,
                },
                () = out_of_time, if deadline.is_some() => {
                    deadline = None;
                    end.lower_to(sizes.start);
                }
            }
        }
        // Items after a gap would favour the quick ones, and so bias the estimate.
        Ok(((0..).map_while(|index| results.remove(&index)).collect(), sweep.cpu()))
    }

    /// It times one kernel, so it uses a GPU only if that was named.
    fn solver(&self) -> Solver {
        let solver = self.estimates.compute.solver;
        solver.only_on(solver.kernel())
    }

    fn halfway(&self) -> Option<Instant> {
        let now = Instant::now();
        self.deadline.map(|deadline| now + deadline.saturating_duration_since(now) / 2)
    }

    /// The CPU time that one thread has. It does not depend on how many there are, so nor does a seed's count.
    fn seconds_until(&self, deadline: Option<Instant>) -> f64 {
        deadline.map_or(f64::INFINITY, |deadline| {
            deadline.saturating_duration_since(Instant::now()).as_secs_f64()
        })
    }
}
