//! Estimate.

use crate::calls::*;
use crate::problems::*;
use crate::support::proto::estimate_request::Effort;
use crate::support::proto::*;
use crate::support::sizes::LONG_N;
use crate::support::{Server, eventually, serve};

async fn estimate(server: &Server, n: i32, seed: u64, effort: Option<Effort>) -> EstimateResponse {
    let request = EstimateRequest { n: Some(n), seed, effort, ..Default::default() };
    server.queens().estimate(request).await.unwrap().into_inner()
}

/// A board that takes longer to count than these tests give a population.
const N: i32 = 19;

#[tokio::test]
async fn most_intervals_hold_the_published_count_and_none_is_stored() {
    let server = serve("").await;
    let truth = TOTALS[N as usize] as f64;
    let mut held = 0;
    for seed in 0..10 {
        let response = estimate(&server, N, seed, Some(Effort::SampleSize(20))).await;
        let count = response.count.unwrap();
        let cost = response.cpu_seconds.unwrap();
        assert_eq!(response.sample_size, 20);
        assert!(count.low < count.value && count.value < count.high && cost.value > 0.0);
        assert!(count.high - count.low < truth / 20.0);
        held += u32::from((count.low..=count.high).contains(&truth));
    }
    assert!(held >= 8, "{held} of 10");
    assert!(!server.is_cached(empty(N)).await);
}

#[tokio::test]
async fn a_seed_gives_the_same_estimate_on_any_kernel_and_thread_count() {
    let one = serve("--threads 3").await;
    let other = serve("--threads 1 --kernel portable").await;
    let count =
        async |server, seed| estimate(server, N, seed, Some(Effort::SampleSize(20))).await.count;
    let first = count(&one, 1).await;
    assert_eq!(first, count(&other, 1).await);
    assert_ne!(first, count(&one, 2).await);
}

#[tokio::test]
async fn a_sample_of_every_shard_is_exact_with_or_without_constraints() {
    let server = serve("").await;
    for n in [0, 1, 2, 3, 8, 12] {
        let response = estimate(&server, n, 0, None).await;
        let exact = TOTALS[n as usize] as f64;
        assert_eq!(response.count, Some(Interval { value: exact, low: exact, high: exact }));
    }
    let effort = Some(Effort::SampleSize(u64::MAX));
    let request = EstimateRequest {
        n: Some(12),
        constraints: queens(&[(0, 0)]),
        effort,
        ..Default::default()
    };
    let response = server.queens().estimate(request).await.unwrap().into_inner();
    assert_eq!((response.count.unwrap().value, response.sample_size), (500.0, response.shards));
}

#[tokio::test]
async fn a_time_budget_ends_the_sample_with_at_least_two_shards() {
    let server = serve("").await;
    for nanos in [1, 200_000_000] {
        let budget = Effort::TimeBudget(prost_types::Duration { seconds: 0, nanos });
        let response = eventually("an estimate", estimate(&server, LONG_N, 0, Some(budget))).await;
        assert!((2..response.shards).contains(&response.sample_size));
    }
}
