//! Surveys give intervals that hold the published counts.

use super::{TOTALS, solvers};
use crate::board::Matrix;
use crate::solver::PlanVersion::{self, V1, V2};
use crate::solver::{Interval, Plan, Survey, Tally};

/// The count of the empty board, as estimated from up to `size` shards.
fn estimate(n: usize, version: PlanVersion, seed: u64, size: u64) -> Interval {
    let solver = solvers()[0];
    let survey = Survey::new(Plan::new(&Matrix::full(n), Tally::All, version), seed);
    let measure = |index| solver.measure(&survey, index, &()).unwrap();
    survey.estimate(&Vec::from_iter((0..size.min(survey.shards())).map(measure))).count
}

fn holds(interval: Interval, total: u128) -> bool {
    (interval.low..=interval.high).contains(&(total as f64))
}

#[test]
fn intervals_hold_the_total_about_19_times_in_20() {
    let held = (0..200).filter(|&seed| holds(estimate(14, V1, seed, 100), TOTALS[14]));
    assert!((180..=198).contains(&held.count()));
}

#[test]
fn a_sample_of_every_shard_is_exact() {
    for (n, version) in [(3, V1), (8, V1), (13, V1), (17, V2)] {
        let count = estimate(n, version, 5, u64::MAX);
        assert_eq!([count.low, count.value, count.high], [TOTALS[n] as f64; 3]);
    }
}

#[test]
fn shards_of_large_units_give_a_useful_interval_around_the_published_count() {
    let count = estimate(26, V2, 0, 250);
    let total = 22_317_699_616_364_044;
    assert!(holds(count, total) && count.low > count.high / 2.0, "{count:?}");
}
