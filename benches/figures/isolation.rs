//! What one client's work costs another.

use std::time::Duration;

use futures::future::join_all;
use tokio::time::sleep;

use crate::report::{figure, mebibytes, medians, timed};
use crate::setup::Setup;
use crate::support::calls::empty;
use crate::support::proto::estimate_request::Effort;
use crate::support::proto::{EstimateRequest, FindRequest, Outcome};
use crate::support::{Server, seals};

/// The count of n = 22 is timed until it has finished so many units, which are always the same.
const UNITS: u64 = 60;
/// Lets the other work take its memory first.
const HEAD_START: Duration = Duration::from_secs(3);

async fn time_units(server: &Server) -> f64 {
    sleep(HEAD_START).await;
    timed(server.count_until(empty(22), |progress| progress.units_done >= UNITS)).await.seconds
}

pub async fn shares(setup: &Setup) {
    let beside_job = async || {
        let server = setup.serve("").await;
        server.running(&server.start_job(30, false).await).await;
        time_units(&server).await
    };
    let beside_estimate = async || {
        let server = setup.serve("").await;
        let mut other = server.queens_on_new_connection();
        let effort = Some(Effort::SampleSize(100_000));
        tokio::select! {
            outcome = other.estimate(EstimateRequest { n: Some(28), effort, ..Default::default() }) => {
                panic!("the estimate takes an hour: {outcome:?}")
            }
            seconds = time_units(&server) => seconds,
        }
    };
    let [alone, job, estimate] = medians(setup.rounds, async || {
        let alone = time_units(&setup.serve("").await).await;
        [alone, beside_job().await, beside_estimate().await]
    })
    .await;
    for (other, seconds) in [("a job of n = 30", job), ("an estimate of n = 28", estimate)] {
        let share = 100.0 * alone / seconds;
        figure(
            format!("n = 22 beside {other}"),
            format!("{share:.0}% of its speed ({seconds:.1} s, {alone:.1} s alone)"),
        );
    }
}

/// The median and the longest time of small recounts, made one after another until `other` ends.
async fn small_counts_during(server: &Server, other: impl Future<Output = ()>) -> String {
    let mut times = Vec::new();
    let count = async {
        loop {
            times.push(server.recount(7, None).await.seconds * 1e3);
            sleep(Duration::from_millis(100)).await;
        }
    };
    let seconds = tokio::select! {
        ended = timed(other) => ended.seconds,
        never = count => never,
    };
    times.sort_by(f64::total_cmp);
    let median = times[times.len() / 2];
    let longest = times[times.len() - 1];
    format!("median {median:.0} ms, longest {longest:.0} ms, over {seconds:.0} s")
}

pub async fn large_finds(setup: &Setup) {
    for (clients, name) in [(1, "one client"), (200, "200 clients")] {
        let server = setup.serve("--memory 32MiB").await;
        let clients = Vec::from_iter((0..clients).map(|_| server.queens_on_new_connection()));
        let find = async |seed: u64| {
            let request = FindRequest { n: Some(1_000_000), seed, ..Default::default() };
            let response = clients[seed as usize % clients.len()].clone().find(request).await;
            assert_eq!(response.unwrap().get_ref().outcome(), Outcome::Found);
        };
        for pass in ["new", "cached"] {
            let finds = async { drop(join_all((0..200).map(&find)).await) };
            figure(
                format!("n = 7 beside 200 {pass} finds of {name}"),
                small_counts_during(&server, finds).await,
            );
        }
        figure("  peak memory, with --memory 32MiB", mebibytes(server.peak_memory()));
    }
}

pub async fn import(setup: &Setup) {
    let server = setup.serve("").await;
    server.home.write("large.jsonl", seals::large_export(1_000_000));
    let import = async {
        let said = server.run("cache import large.jsonl").await.ok();
        assert_eq!(said, "1000000 imported, 0 already present\n");
    };
    figure("n = 7 during an import of a million rows", small_counts_during(&server, import).await);
}
