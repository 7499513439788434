//! The cost of checkpoints, the balance of parts, and the start of a record attempt.

use std::path::Path;
use std::time::Instant;

use tempfile::TempDir;

use crate::Setup;
use crate::counting::published;
use crate::program::{output, outside_solver};
use crate::proto::estimate_request::Effort;
use crate::proto::job_service_client::JobServiceClient;
use crate::proto::{CreateJobRequest, EstimateRequest, WatchJobRequest};
use crate::report::{cost, figure, mebibytes, medians, timed};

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
        let folder = TempDir::new().unwrap();
        let files: [_; PARTS] =
            std::array::from_fn(|index| folder.path().join(format!("{index}.part")));
        let times: [f64; PARTS] = std::array::from_fn(|index| {
            let mut part =
                setup.nqueens(&format!("part 20 --threads 1 --index {index} --of {PARTS} --out"));
            let start = Instant::now();
            output(part.arg(&files[index]));
            start.elapsed().as_secs_f64()
        });
        let total =
            output(setup.nqueens("merge --cache").arg(folder.path().join("cache.db")).args(&files));
        assert_eq!(total.trim(), published(20).to_string());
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

fn bytes_in(folder: &Path) -> u64 {
    folder.read_dir().unwrap().map(|entry| entry.unwrap().metadata().unwrap().len()).sum()
}

pub async fn records(setup: &Setup) {
    let folder = TempDir::new().unwrap();
    let server = setup.serve_from(Some(&folder.path().join("cache.db")), "--memory 2GiB").await;
    let sample =
        EstimateRequest { n: Some(28), effort: Some(Effort::SampleSize(10)), ..Default::default() };
    let time = server.client().estimate(sample).await.unwrap().into_inner().cpu_seconds.unwrap();
    figure(
        "n = 28 in 2 GiB, by 10 shards",
        format!("{:.2e} s ({:.2e} to {:.2e})", time.value, time.low, time.high),
    );

    let (mut jobs, before) =
        (JobServiceClient::new(server.channel.clone()), bytes_in(folder.path()));
    let (seconds, created) =
        timed(jobs.create_job(CreateJobRequest { n: Some(28), ..Default::default() })).await;
    let id = created.unwrap().into_inner().job.unwrap().id;
    figure(
        "creating its job",
        format!("{seconds:.3} s, and {} KiB of cache", (bytes_in(folder.path()) - before) >> 10),
    );
    let mut updates = jobs.watch_job(WatchJobRequest { id }).await.unwrap().into_inner();
    let two_units = async {
        loop {
            let progress = updates.message().await.unwrap().unwrap().job.unwrap().progress.unwrap();
            if progress.units_done >= 2 {
                return progress;
            }
        }
    };
    let (seconds, progress) = timed(two_units).await;
    figure(
        format!("its first {} of {} units", progress.units_done, progress.units_total),
        format!("{seconds:.1} s"),
    );
    figure("peak memory", mebibytes(server.peak_memory()));
}
