//! The speed of counting empty boards, and the quality of estimates.

use std::hint::black_box;
use std::time::Instant;

use serde_json::Value;
use tokio::process::Command;

use crate::one_thread::Ran;
use crate::program::output;
use crate::report::{figure, mebibytes, medians, speed};
use crate::setup::Setup;
use crate::support::problems::{TOTALS, total};
use crate::support::proto::estimate_request::Effort;
use crate::support::proto::{EstimateRequest, EstimateResponse, Interval};
use crate::support::{Home, Server};

async fn estimate(server: &Server, n: i32, seed: u64, shards: Option<u64>) -> EstimateResponse {
    let request = EstimateRequest {
        n: Some(n),
        seed,
        effort: shards.map(Effort::SampleSize),
        ..Default::default()
    };
    server.queens().estimate(request).await.unwrap().into_inner()
}

/// Which of two programs is timed.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    /// This program.
    Ours,
    /// The program that `--against` names, or else this one with plan version 1.
    Theirs,
}

/// Runs `arguments` for one `side`, with a new cache.
fn run(setup: &Setup, side: Side, arguments: &str) -> Ran {
    let home = Home::new();
    let by_version_1 = || setup.run_ours(&home, &format!("{arguments} --plan-version 1"));
    match side {
        Side::Ours => setup.run_ours(&home, arguments),
        Side::Theirs => setup.run_theirs(&home, arguments).unwrap_or_else(by_version_1),
    }
}

fn seconds_to_count(command: &mut Command, n: i32) -> f64 {
    let start = Instant::now();
    assert_eq!(output(command).trim(), total(n));
    start.elapsed().as_secs_f64()
}

/// The CPU time that `side` takes to count the empty board `n`. For a large one it is an estimate.
fn seconds_of(setup: &Setup, side: Side, n: i32, seed: u64) -> f64 {
    if n <= setup.whole_to {
        let count = run(setup, side, &format!("count {n}"));
        assert_eq!(count.printed.trim(), total(n));
        return count.cpu_seconds;
    }
    // Version 1's shards grow with the board, so fewer of them are timed.
    let is_version_1 = side == Side::Theirs && setup.against.is_none();
    let shards = if is_version_1 { ((1000.0 / 2.3f64.powi(n - 22)) as u64).max(4) } else { 400 };
    let arguments = format!("estimate {n} --sample-size {shards} --seed {seed} --json");
    let report: Value = serde_json::from_str(&run(setup, side, &arguments).printed).unwrap();
    report["cpu_seconds"]["value"].as_f64().unwrap()
}

pub async fn empty_boards(setup: &Setup) {
    let other = if setup.against.is_some() { "the other build" } else { "version 1" };
    for &n in &setup.sizes {
        let mut seed = 0;
        let [ours, theirs] = medians(setup.rounds, async || {
            seed += 1;
            [Side::Ours, Side::Theirs].map(|side| seconds_of(setup, side, n, seed))
        })
        .await;
        speed(format!("n = {n}"), ours, other, theirs);
    }
}

pub async fn two_threads(setup: &Setup) {
    const N: i32 = 20;
    let count = |threads: u32| {
        let home = Home::new();
        seconds_to_count(&mut setup.nqueens(&home, &format!("count {N} --threads {threads}")), N)
    };
    let [one, two, paired] = medians(setup.rounds, async || {
        let paired = std::thread::scope(|scope| {
            [scope.spawn(|| count(1)), scope.spawn(|| count(1))].map(|copy| copy.join().unwrap())
        });
        [count(1), count(2), (paired[0] + paired[1]) / 2.0]
    })
    .await;
    figure(format!("gain of two threads at n = {N}"), format!("{:.2}", one / two));
    figure("gain of two processes", format!("{:.2}", 2.0 * one / paired));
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
    for name in ["cpu", "kernel"] {
        figure(name, report[name].as_str().unwrap());
    }
    let colours = [
        InnerLoop { phase: "sieve", steps: "sieved", per: 64.0 },
        InnerLoop { phase: "endings", steps: "ending_masks", per: 1.0 },
    ];
    let join = [
        InnerLoop { phase: "cuts", steps: "cut_bytes", per: 64.0 },
        InnerLoop { phase: "leaves", steps: "leaf_pairs", per: 512.0 },
    ];
    print_phases(&report["colours"], &colours, hertz);
    print_phases(&report, &join, hertz);
}

/// A loop whose cost is printed in cycles.
struct InnerLoop {
    /// The phase of `nqueens bench` that times the loop.
    phase: &'static str,
    /// The field of that report which counts the loop's steps.
    steps: &'static str,
    /// How many steps the cost is given for.
    per: f64,
}

/// Prints where the time goes on each board of one `method` of `nqueens bench`.
fn print_phases(method: &Value, loops: &[InnerLoop], hertz: f64) {
    figure("signature", method["signature"].as_str().unwrap());
    for board in method["boards"].as_array().unwrap() {
        let phases = board["phase_seconds"].as_object().unwrap();
        let mut shares = Vec::new();
        for (name, seconds) in phases {
            let share = 100.0 * seconds.as_f64().unwrap() / board["seconds"].as_f64().unwrap();
            shares.push(format!("{name} {share:.0}%"));
        }
        figure(format!("n = {}", board["n"]), shares.join(", "));

        let mut costs = Vec::new();
        for &InnerLoop { phase, steps, per } in loops {
            let cycles =
                phases[phase].as_f64().unwrap() * hertz * per / board[steps].as_f64().unwrap();
            costs.push(format!("{cycles:.1} cycles for {per} {steps}"));
        }
        figure("", costs.join(", "));
    }
}

pub async fn growth(setup: &Setup) {
    let server = setup.serve("--threads 1 --memory 1GiB").await;
    for n in 21..=32 {
        let response = estimate(&server, n, 0, None).await;
        let [time, count] = [response.cpu_seconds, response.count].map(|interval| {
            let Interval { value, low, high } = interval.unwrap();
            format!("{value:.3e} ({low:.3e} to {high:.3e})")
        });
        figure(
            format!("n = {n}, by {} shards", response.sample_size),
            format!("{time} s; count {count}"),
        );
    }
    figure("peak memory", mebibytes(server.peak_memory()));
}

pub async fn intervals(setup: &Setup) {
    let server = setup.serve("").await;
    let n = 22;
    let mut held = 0;
    for seed in 0..100 {
        let count = estimate(&server, n, seed, Some(100)).await.count.unwrap();
        held += u32::from((count.low..=count.high).contains(&(TOTALS[n as usize] as f64)));
    }
    figure(format!("intervals that hold the count at n = {n}"), format!("{held} of 100"));
}
