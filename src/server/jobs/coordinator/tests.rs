//! The schedule against a simulated cluster, in simulated time.

use std::time::{Duration, Instant};

use proptest::prelude::{prop, prop_assert, prop_assert_eq, proptest};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use super::capacity::{Capacity, Taker};
use super::schedule::{Assignment, Schedule};
use super::workers::KnownWorkers;
use crate::server::cluster::Status;
use crate::server::runs::{Finding, Judge, Past};
use crate::server::values::{Error, Reason, Route, UnitRecord, Witness};

const WORKERS: [&str; 3] = ["ada", "bob", "cy"];

/// A schedule with workers of one thread each, and the sum of what it has found.
struct Simulation {
    schedule: Schedule,
    workers: KnownWorkers,
    now: Instant,
    sum: i128,
    records: Vec<UnitRecord>,
}

impl Simulation {
    fn new(units: u32, double_check: bool, names: &[&str]) -> Self {
        let now = Instant::now();
        let mut workers = KnownWorkers::new(&[], Duration::MAX);
        for name in names {
            workers.hear(&Status { name: name.to_string(), threads: 1, ..Status::default() }, now);
        }
        let schedule = Schedule::new(Judge::new(units, double_check, &Past::default()), 0.1, 0);
        Self { schedule, workers, now, sum: 0, records: Vec::new() }
    }

    /// Lets `seconds` pass, and fills the window.
    fn hand_out(&mut self, seconds: u64) -> Vec<Assignment> {
        self.now += Duration::from_secs(seconds);
        let capacity = Capacity {
            workers: &self.workers,
            local_name: "",
            local_threads: 0,
            expects_more: false,
        };
        self.schedule.repeat_tail(capacity, self.now);
        std::iter::from_fn(|| self.schedule.assign(Taker::Remote, capacity, self.now)).collect()
    }

    /// Reports `task` from `worker`, who does nothing if it is avoided. Each unit is worth its
    /// number, plus `error`.
    fn answer(&mut self, task: &Assignment, worker: &str, error: i128) -> Result<(), Error> {
        let is_avoided = task.avoid.iter().any(|name| name == worker);
        let runs = task.units.clone().filter(|_| !is_avoided).map(|unit| UnitRecord {
            unit,
            value: i128::from(unit) + error,
            attempt: Default::default(),
            witnesses: [Witness { worker: worker.into(), ..Witness::default() }].into(),
            cpu_microseconds: 100_000,
            spot_checked: false,
            rejected: [].into(),
        });
        for finding in self.schedule.hear(Some(task.number), task.route, runs)? {
            let (record, replaces) = match finding {
                Finding::New(record) => (record, 0),
                Finding::Correction { record, replaces } => (record, replaces),
                Finding::Rival(_) => continue,
            };
            self.sum += record.value - replaces;
            self.records.push(record);
        }
        Ok(())
    }
}

proptest! {
    #[test]
    fn every_unit_is_summed_once_though_tasks_are_lost_repeated_and_reordered(
        units in 1..300u32,
        double_check: bool,
        dice in prop::collection::vec(0..1000usize, 1..300),
    ) {
        let mut cluster = Simulation::new(units, double_check, &WORKERS);
        let mut out = Vec::new();
        let mut dice = dice.into_iter();
        let mut takers = Xoshiro256PlusPlus::seed_from_u64(units.into());
        for step in 0.. {
            out.extend(cluster.hand_out(1));
            if cluster.schedule.judge.is_finished() {
                break;
            }
            prop_assert!(step < 100_000, "the job is stuck");
            let Some(roll) = dice.next() else {
                // The faults are over.
                match out.pop() {
                    Some(task) => {
                        let worker = WORKERS[takers.next_u32() as usize % 3];
                        cluster.answer(&task, worker, 0).unwrap();
                    }
                    None => prop_assert!(false, "nothing is out"),
                }
                continue;
            };
            let index = roll % out.len();
            // The task is lost, or answered and left to be answered again, or just answered.
            match roll / 100 {
                0 => cluster.schedule.close(out.swap_remove(index).number),
                1 | 2 => cluster.answer(&out[index], WORKERS[roll % 3], 0).unwrap(),
                _ => cluster.answer(&out.swap_remove(index), WORKERS[roll % 3], 0).unwrap(),
            }
        }
        prop_assert_eq!(cluster.sum, (0..units.into()).sum::<i128>());
        prop_assert_eq!(cluster.records.len(), units as usize);
    }
}

#[test]
fn tasks_grow_to_some_seconds_shrink_to_one_unit_and_keep_to_the_window() {
    let mut cluster = Simulation::new(2000, false, &WORKERS);
    let mut sizes = Vec::new();
    while !cluster.schedule.judge.is_finished() {
        let tasks = cluster.hand_out(0);
        assert!((1..=6).contains(&tasks.len()));
        sizes.extend(tasks.iter().map(|task| task.units.len()));
        tasks.iter().for_each(|task| cluster.answer(task, "ada", 0).unwrap());
    }
    assert_eq!(sizes[0], 1);
    assert_eq!(sizes.iter().max(), Some(&30));
    assert_eq!(sizes[sizes.len() - 6..], [1; 6]);
}

#[test]
fn a_late_task_goes_out_again_only_at_the_end_and_its_repeat_is_compared() {
    let mut cluster = Simulation::new(100, false, &WORKERS);
    let mut tasks = cluster.hand_out(0);
    let slow = tasks.remove(0);
    while !tasks.is_empty() {
        tasks.iter().for_each(|task| cluster.answer(task, "ada", 0).unwrap());
        tasks = cluster.hand_out(0);
    }
    let [copy] = &cluster.hand_out(1)[..] else { panic!("one copy is enough") };
    assert_eq!(copy.units, slow.units);
    cluster.answer(copy, "ada", 0).unwrap();
    assert!(cluster.schedule.judge.is_finished());
    cluster.answer(&slow, "bob", 1).unwrap();
    assert_eq!(cluster.schedule.judge.wanted(slow.units.start), Some(Route::First));
}

/// Double-checks a job in which "ada" is always wrong, and takes every task that she may.
fn with_a_faulty_worker(workers: &[&str]) -> Result<Simulation, Error> {
    let mut cluster = Simulation::new(50, true, workers);
    while !cluster.schedule.judge.is_finished() {
        for task in cluster.hand_out(0) {
            let worker = workers.iter().find(|name| !task.avoid.iter().any(|it| it == *name));
            cluster.answer(&task, worker.unwrap(), i128::from(worker == Some(&"ada")))?;
        }
    }
    Ok(cluster)
}

#[test]
fn two_sound_workers_outvote_a_faulty_one_and_one_cannot() {
    assert_eq!(with_a_faulty_worker(&WORKERS).unwrap().sum, (0..50).sum());
    assert_eq!(with_a_faulty_worker(&WORKERS[..2]).err().unwrap().reason, Reason::CheckFailed);
}
