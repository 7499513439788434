//! The speed of counting empty boards, and the quality of estimates.

use std::hint::black_box;
use std::time::Instant;

use serde_json::Value;

use crate::Setup;
use crate::program::output;
use crate::report::{figure, medians, speed};
use crate::support::problems::{TOTALS, total};
use crate::support::proto::estimate_request::Effort;
use crate::support::proto::{EstimateRequest, EstimateResponse};
use crate::support::{Home, Server};

async fn estimate(server: &Server, n: i32, seed: u64, shards: Option<u64>) -> EstimateResponse {
    let request = EstimateRequest {
        n: Some(n),
        constraints: None,
        seed,
        plan_version: 0,
        effort: shards.map(Effort::SampleSize),
    };
    server.queens().estimate(request).await.unwrap().into_inner()
}

pub async fn against_halves(setup: &Setup) {
    let mut product = 1.0;
    for &n in &setup.sizes {
        let mut seed = 0;
        let [ours, theirs] = medians(setup.rounds, async || {
            // A connection would not outlive the yardstick's turn, in which nothing answers its pings.
            let server = setup.serve("--threads 1").await;
            if n < 22 {
                let (seconds, response) = server.recount(n, None).await;
                assert_eq!(response.count, total(n));
                return [seconds, setup.yardstick_seconds("halves", &[n])];
            }
            // Our shards differ more in cost, so they need the larger sample.
            let (shards, every) = if n < 24 { (1000, 500) } else { (100, 20_000) };
            seed += 1;
            let ours = estimate(&server, n, seed, Some(shards)).await.cpu_seconds.unwrap().value;
            [ours, setup.yardstick_seconds("halves", &[n, every + seed as i32])]
        })
        .await;
        product *= speed(format!("n = {n}"), ours, "halves", theirs);
    }
    if setup.yardsticks.is_some() {
        figure("geometric mean", format!("{:.2}", product.powf(1.0 / setup.sizes.len() as f64)));
    }
}

pub async fn two_threads(setup: &Setup) {
    let servers = [setup.serve("--threads 1").await, setup.serve("--threads 2").await];
    let halves = || setup.yardstick_seconds("halves", &[18]);
    let [one, two, alone, paired] = medians(3 * setup.rounds, async || {
        let [one, two] =
            [servers[0].recount(18, None).await.0, servers[1].recount(18, None).await.0];
        let alone = halves();
        let paired = std::thread::scope(|scope| {
            [scope.spawn(halves), scope.spawn(halves)].map(|copy| copy.join().unwrap())
        });
        [one, two, alone, (paired[0] + paired[1]) / 2.0]
    })
    .await;
    figure("gain of two threads at n = 18", format!("{:.2}", one / two));
    if setup.yardsticks.is_some() {
        figure("gain of two copies of halves", format!("{:.2}", 2.0 * alone / paired));
    }
}

/// The clock rate, from a chain of multiplications, which take three cycles each on current CPUs.
fn hertz() -> f64 {
    const STEPS: u32 = 200_000_000;
    let start = Instant::now();
    black_box((0..STEPS).fold(black_box(3u64), |number, _| number.wrapping_mul(number)));
    3.0 * f64::from(STEPS) / start.elapsed().as_secs_f64()
}

pub fn phases(setup: &Setup) {
    let hertz = hertz();
    figure("clock", format!("{:.2} GHz", hertz / 1e9));
    let home = Home::new();
    let report: Value =
        serde_json::from_str(&output(&mut setup.nqueens(&home, "bench --threads 1 --json")))
            .unwrap();
    for name in ["cpu", "kernel", "signature"] {
        figure(name, report[name].as_str().unwrap());
    }
    for board in report["boards"].as_array().unwrap() {
        let phases = board["phase_seconds"].as_object().unwrap();
        let share = |seconds: &Value| {
            100.0 * seconds.as_f64().unwrap() / board["seconds"].as_f64().unwrap()
        };
        let shares: Vec<_> =
            phases.iter().map(|(name, seconds)| format!("{name} {:.0}%", share(seconds))).collect();
        figure(format!("n = {}", board["n"]), shares.join(", "));
        let cycles = |phase: &str, items: &str, per: f64| {
            phases[phase].as_f64().unwrap() * hertz * per / board[items].as_f64().unwrap()
        };
        let (cuts, leaves) =
            (cycles("cuts", "cut_bytes", 64.0), cycles("leaves", "leaf_pairs", 512.0));
        figure("", format!("{cuts:.1} cycles to cut 64 bytes, {leaves:.1} to test 512 pairs"));
    }
}

pub async fn growth(setup: &Setup) {
    let server = setup.serve("--threads 1").await;
    for (n, shards) in [(21, 1000), (22, 600), (23, 400), (24, 150), (25, 100), (26, 30), (27, 30)]
    {
        let EstimateResponse { cpu_seconds, shards: all, .. } =
            estimate(&server, n, 0, Some(shards)).await;
        let time = cpu_seconds.unwrap();
        figure(
            format!("n = {n}, by {shards} of {all} shards"),
            format!("{:.2e} s ({:.2e} to {:.2e})", time.value, time.low, time.high),
        );
    }
}

pub async fn intervals(setup: &Setup) {
    let server = setup.serve("").await;
    for n in [17, 18] {
        let mut held = 0;
        for seed in 0..100 {
            let count = estimate(&server, n, seed, Some(500)).await.count.unwrap();
            held += u32::from((count.low..=count.high).contains(&(TOTALS[n as usize] as f64)));
        }
        figure(format!("intervals that hold the count at n = {n}"), format!("{held} of 100"));
    }
    let response = estimate(&server, 24, 0, None).await;
    let error = 100.0 * (response.count.unwrap().value / TOTALS[24] as f64 - 1.0);
    figure(
        "error of the default estimate at n = 24",
        format!("{error:+.2}% from {} shards", response.sample_size),
    );
}
