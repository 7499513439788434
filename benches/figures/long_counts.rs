//! The cost of checkpoints, the balance of parts, and the start of a record attempt.

use std::time::{Duration, Instant};

use crate::program::{output, outside_solver};
use crate::report::{Timed, cost, figure, mebibytes, medians, timed};
use crate::setup::Setup;
use crate::support::jobs::job_for;
use crate::support::problems::total;
use crate::support::{Home, Process, Server};

/// A board that takes long enough for many checkpoints, and for parts to hide the start of a
/// process.
const N: i32 = 21;

/// The time that each server takes to count `N`. The machine's speed wanders by more than the
/// cost in question, so they take short turns, and each is suspended during the other's.
async fn count_in_turns(servers: &[Server; 2]) -> [f64; 2] {
    const TURN: Duration = Duration::from_millis(250);
    let mut counts = servers.each_ref().map(|server| Some(Box::pin(server.recount(N, None))));
    let mut seconds = [0.0; 2];
    while counts.iter().any(Option::is_some) {
        for side in 0..2 {
            let Some(count) = &mut counts[side] else { continue };
            let turn = async {
                servers[side].signal("CONT").await;
                let counted = tokio::time::timeout(TURN, count).await;
                servers[side].signal("STOP").await;
                counted
            };
            let Timed { seconds: time, value: counted } = timed(turn).await;
            seconds[side] += time;
            if let Ok(Timed { value: response, .. }) = counted {
                assert_eq!(response.count, total(N));
                counts[side] = None;
            }
        }
    }
    seconds
}

pub async fn checkpoints(setup: &Setup) {
    let servers = [setup.serve("").await, setup.serve("--checkpoint-interval 1h").await];
    let [with, without, outside] = medians(setup.rounds, async || {
        let before = servers[0].solver_seconds();
        let [with, without] = count_in_turns(&servers).await;
        figure("one round", format!("{:.3}", with / without));
        [with, without, outside_solver(servers[0].solver_seconds() - before, with)]
    })
    .await;
    cost(format!("n = {N} with checkpoints"), with, "without", without);
    figure("share of the cores' time outside the solver", format!("{:.1}%", 100.0 * outside));
}

pub async fn parts(setup: &Setup) {
    const PARTS: usize = 16;
    let times = medians(setup.rounds, async || {
        let home = Home::new();
        let files: [_; PARTS] = std::array::from_fn(|index| format!("{index}.part"));
        let times: [f64; PARTS] = std::array::from_fn(|index| {
            let arguments = format!("part {N} --threads 1 --index {index} --of {PARTS} --out");
            let start = Instant::now();
            output(setup.nqueens(&home, &arguments).arg(&files[index]));
            start.elapsed().as_secs_f64()
        });
        assert_eq!(output(setup.nqueens(&home, "merge").args(&files)).trim(), total(N));
        times
    })
    .await;
    let slowest = times.iter().copied().fold(0.0, f64::max);
    cost(
        format!("the slowest of {PARTS} parts of n = {N}"),
        slowest,
        "the mean",
        times.iter().sum::<f64>() / PARTS as f64,
    );
}

fn bytes_in(home: &Home) -> u64 {
    home.path("").read_dir().unwrap().map(|entry| entry.unwrap().metadata().unwrap().len()).sum()
}

pub async fn records(setup: &Setup) {
    let server = setup.serve("--memory 2GiB").await;
    let home = server.home.clone();
    let before = bytes_in(&server.home);
    let Timed { seconds, value: job } = timed(server.create(job_for(28))).await;
    let growth = (bytes_in(&home) - before) >> 10;
    figure("creating its job", format!("{seconds:.3} s, and {growth} KiB of cache"));
    server.kill().await;

    // Symmetry leaves some units next to nothing, and those say nothing of memory.
    let units = job.progress.unwrap().units_total;
    for unit in units / 2..units {
        let Usage { seconds, peak } = run_unit(setup, unit, units).await;
        if seconds > 0 {
            let usage = format!("{seconds} s of CPU, and {}", mebibytes(peak));
            return figure(format!("unit {unit} of {units}, in 1 GiB"), usage);
        }
    }
}

/// What a process used of the machine.
struct Usage {
    /// Its CPU time, in whole seconds.
    seconds: u64,
    /// The most memory that it held, in bytes.
    peak: u64,
}

/// Runs one unit of n = 28 in a process of its own.
async fn run_unit(setup: &Setup, unit: u64, units: u64) -> Usage {
    // Part I of as many parts as there are units is unit I.
    let arguments =
        format!("part 28 --index {unit} --of {units} -o part --threads 1 --memory 1GiB");
    let home = Home::new();
    let part = Process::start("part", &mut setup.nqueens(&home, &arguments));
    let mut ticks = 0;
    let mut peak = 0;
    let follow = async {
        loop {
            ticks = part.cpu_ticks();
            peak = part.peak_memory().max(peak);
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    };
    tokio::select! {
        () = follow => {}
        () = part.ends_its_log() => {}
    }
    part.finish().await.ok();
    Usage { seconds: ticks / 100, peak }
}
