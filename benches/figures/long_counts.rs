//! The cost of checkpoints, the balance of parts, and the start of a record attempt.

use std::process::Stdio;
use std::time::Instant;

use crate::support::Home;

use crate::Setup;
use crate::program::{output, outside_solver};
use crate::report::{cost, figure, mebibytes, medians, timed};
use crate::support::jobs::job_for;
use crate::support::problems::total;
use crate::support::proto::EstimateRequest;
use crate::support::proto::estimate_request::Effort;

pub async fn checkpoints(setup: &Setup) {
    let (saving, unsaved) = (setup.serve("").await, setup.serve("--checkpoint-interval 1h").await);
    let [with, without, outside] = medians(setup.rounds, async || {
        let before = saving.solver_seconds();
        let (with, _) = saving.recount(20, None).await;
        let outside = outside_solver(saving.solver_seconds() - before, with);
        [with, unsaved.recount(20, None).await.0, outside]
    })
    .await;
    cost("n = 20 with checkpoints", with, "without", without);
    figure("share of the cores' time outside the solver", format!("{:.1}%", 100.0 * outside));
}

pub async fn parts(setup: &Setup) {
    const PARTS: usize = 16;
    let times = medians(setup.rounds, async || {
        let home = Home::new();
        let files: [_; PARTS] = std::array::from_fn(|index| format!("{index}.part"));
        let times: [f64; PARTS] = std::array::from_fn(|index| {
            let arguments = format!("part 20 --threads 1 --index {index} --of {PARTS} --out");
            let start = Instant::now();
            output(setup.nqueens(&home, &arguments).arg(&files[index]));
            start.elapsed().as_secs_f64()
        });
        assert_eq!(output(setup.nqueens(&home, "merge").args(&files)).trim(), total(20));
        times
    })
    .await;
    let slowest = times.iter().copied().fold(0.0, f64::max);
    cost(
        "the slowest of 16 parts of n = 20",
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
    let sample =
        EstimateRequest { n: Some(28), effort: Some(Effort::SampleSize(20)), ..Default::default() };
    let time = server.queens().estimate(sample).await.unwrap().into_inner().cpu_seconds.unwrap();
    figure(
        "n = 28 in 2 GiB, by 20 shards",
        format!("{:.2e} s ({:.2e} to {:.2e})", time.value, time.low, time.high),
    );
    figure("its peak memory", mebibytes(server.peak_memory()));

    let (home, before) = (server.home.clone(), bytes_in(&server.home));
    let (seconds, job) = timed(server.create(job_for(28))).await;
    let growth = (bytes_in(&home) - before) >> 10;
    figure("creating its job", format!("{seconds:.3} s, and {growth} KiB of cache"));
    server.kill().await;

    // Part I of as many parts as there are units is unit I. Each gets one of two threads' memory.
    let units = job.progress.unwrap().units_total;
    let run = async |unit: u64| {
        let arguments = format!("part 28 --index {unit} --of {units} --out {unit}.part");
        let mut command = setup.nqueens(&home, &format!("{arguments} --threads 1 --memory 1GiB"));
        let (seconds, status) = timed(command.stderr(Stdio::null()).status()).await;
        assert!(status.unwrap().success());
        figure(format!("unit {unit} of {units}, in 1 GiB"), format!("{seconds:.0} s"));
    };
    tokio::join!(run(units / 3), run(2 * units / 3));
}
