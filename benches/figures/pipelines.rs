//! The speed of batches, samples, heat maps and checks.

use std::collections::HashSet;
use std::fs::File;
use std::path::Path;
use std::time::Duration;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use tokio::time::sleep;

use crate::program::{output, outside_solver, square};
use crate::report::{Timed, cost, figure, mebibytes, medians, timed};
use crate::serving::{rate, receive_all};
use crate::setup::Setup;
use crate::support::calls::all;
use crate::support::proto::batch_count_response::Result as Answer;
use crate::support::proto::{
    BatchCountRequest, Constraints, CountBySquareRequest, CountRequest, Encoding, SampleRequest,
};
use crate::support::{Home, Process, Server};

/// A seeded source of random numbers below the bound that it is given.
pub fn random_below(seed: u64) -> impl FnMut(i32) -> i32 {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    move |bound| (random.next_u64() % bound as u64) as i32
}

/// Distinct boards of n = 8 to 12 with six to twelve blocked squares, half of them with a queen.
fn problems(count: usize) -> Vec<CountRequest> {
    let mut random = random_below(7);
    let mut seen = HashSet::new();
    let mut problems = Vec::new();
    while problems.len() < count {
        let n = 8 + random(5);
        let queens = random(2);
        let blocks = 6 + random(7);
        let mut squares =
            |count| (0..count).map(|_| square(random(n), random(n))).collect::<Vec<_>>();
        let queens = squares(queens);
        let blocked = squares(blocks);
        if !queens.iter().any(|queen| blocked.contains(queen))
            && seen.insert((n, queens.clone(), blocked.clone()))
        {
            let constraints = Some(Constraints { queens, blocked, ..Default::default() });
            problems.push(CountRequest { n: Some(n), constraints, ..Default::default() });
        }
    }
    problems
}

/// What one batch cost.
struct BatchCost {
    seconds: f64,
    hits: usize,
    /// The solver's CPU time for the misses.
    solver_seconds: f64,
}

/// Counts `problems` in one batch.
async fn send(server: &Server, problems: &[CountRequest]) -> BatchCost {
    let item = |(id, request): (usize, &CountRequest)| BatchCountRequest {
        id: id.to_string(),
        request: Some(request.clone()),
    };
    let items: Vec<_> = problems.iter().enumerate().map(item).collect();
    let mut hits = 0;
    let mut misses = 0;
    let mut solver_seconds = 0.0;
    let receive = async {
        let mut answers =
            server.queens().batch_count(tokio_stream::iter(items)).await.unwrap().into_inner();
        while let Some(answer) = answers.message().await.unwrap() {
            match answer.result {
                Some(Answer::Response(response)) if response.cached => hits += 1,
                Some(Answer::Response(response)) => {
                    misses += 1;
                    solver_seconds += response.provenance.unwrap().cpu_seconds;
                }
                other => panic!("{other:?}"),
            }
        }
    };
    let seconds = timed(receive).await.seconds;
    assert_eq!(hits + misses, problems.len());
    BatchCost { seconds, hits, solver_seconds }
}

pub async fn batches(setup: &Setup) {
    let problems = problems(100_000);
    let [small, small_memory, first, outside, memory, second, single_rate] =
        medians(setup.rounds, async || {
            let server = setup.serve("").await;
            let small = send(&server, &problems[..10_000]).await.seconds;
            let small_memory = server.peak_memory();

            let server = setup.serve("").await;
            let BatchCost { seconds: first, solver_seconds, .. } = send(&server, &problems).await;
            // Both measures are too high, so the lower is taken: provenance counts time that a
            // thread was preempted, and the threads' time counts the pool's own work.
            let outside = outside_solver(solver_seconds.min(server.solver_seconds()), first);
            let memory = server.peak_memory();

            let server = setup.serve_in(&server.kill().await, "").await;
            let BatchCost { seconds: second, hits, .. } = send(&server, &problems).await;
            assert_eq!(hits, problems.len());
            let single_rate =
                rate(1, async || drop(server.queens().count(problems[0].clone()).await.unwrap()))
                    .await;
            [small, small_memory as f64, first, outside, memory as f64, second, single_rate]
        })
        .await;
    cost("100,000 new problems", first, "10,000", small);
    figure("share of the cores' time outside the solver", format!("{:.0}%", 100.0 * outside));
    figure(
        "peak memory",
        format!("{}; {} for 10,000", mebibytes(memory as u64), mebibytes(small_memory as u64)),
    );
    let hit_rate = problems.len() as f64 / second;
    figure(
        "the same after a restart",
        format!(
            "{hit_rate:.0}/s; {:.1} times single calls ({single_rate:.0}/s)",
            hit_rate / single_rate
        ),
    );
}

async fn time_sample(server: &Server, n: i32, size: u64) -> f64 {
    let request =
        SampleRequest { n: Some(n), size, encoding: Encoding::Packed.into(), ..Default::default() };
    let Timed { seconds, value: batches } =
        timed(async { all(server.queens().sample(request).await).await }).await;
    assert_eq!(batches.unwrap().iter().map(|batch| batch.board_count).sum::<u64>(), size);
    seconds
}

pub async fn large_samples(setup: &Setup) {
    let [sample, stream] = medians(3 * setup.rounds, async || {
        let one = setup.serve("").await;
        let other = setup.serve("").await;
        [
            time_sample(&one, 14, 1_000_000).await,
            timed(receive_all(&other, 14, Encoding::Packed)).await.seconds,
        ]
    })
    .await;
    cost("a million samples of n = 14", sample, "its packed stream", stream);
    let [sample, count] = medians(setup.rounds, async || {
        let one = setup.serve("").await;
        let other = setup.serve("").await;
        let by_join = CountRequest { n: Some(18), plan_version: 1, ..Default::default() };
        [time_sample(&one, 18, 1_000_000).await, timed(other.count(by_join)).await.seconds]
    })
    .await;
    cost("a million samples of n = 18", sample, "a count by plan version 1", count);
}

/// Runs python_client.py on this checkout's package and program.
pub fn python(setup: &Setup) {
    let home = Home::new();
    let root = env!("CARGO_MANIFEST_DIR");
    let mut python = home.program("python3", "");
    python.arg(format!("{root}/benches/figures/python_client.py")).arg(setup.rounds.to_string());
    let programs = Path::new(env!("CARGO_BIN_EXE_nqueens")).parent().unwrap().display();
    python.env("PATH", format!("{programs}:{}", std::env::var("PATH").unwrap()));
    python.env("PYTHONPATH", format!("{root}/python")).env_remove("NQUEENS_THREADS");
    print!("{}", output(&mut python));
}

pub async fn samples(setup: &Setup) {
    let [samples, heat_map, count] = medians(3 * setup.rounds, async || {
        let server = setup.serve("--threads 1").await;
        let samples = time_sample(&server, 16, 1000).await;
        let server = setup.serve("--threads 1").await;
        let Timed { seconds: heat_map, value: response } = timed(
            server
                .queens()
                .count_by_square(CountBySquareRequest { n: Some(16), constraints: None }),
        )
        .await;
        assert_eq!(response.unwrap().into_inner().counts.len(), 256);
        [samples, heat_map, server.recount(16, None).await.seconds]
    })
    .await;
    cost("1,000 samples of n = 16", samples, "a count", count);
    cost("the heat map of n = 16", heat_map, "a count", count);
}

pub async fn check(setup: &Setup) {
    for (n, format) in [(15, "columns"), (15, "board"), (15, "npy"), (16, "npy")] {
        let home = Home::new();
        let mut solve = setup.nqueens(&home, &format!("solve {n} --format {format}"));
        output(solve.stdout(File::create(home.path("boards")).unwrap()));
        let [seconds, memory] = medians(setup.rounds, async || {
            let checking = Process::start("check", &mut setup.nqueens(&home, "check boards --all"));
            let watch = async {
                let mut peak = 0;
                while let memory @ 1.. = checking.peak_memory() {
                    peak = memory;
                    sleep(Duration::from_millis(10)).await;
                }
                peak
            };
            let Timed { seconds, value: memory } = timed(watch).await;
            checking.finish().await.ok();
            [seconds, memory as f64]
        })
        .await;
        figure(
            format!("all boards of n = {n} as {format}"),
            format!("{seconds:.2} s; peak memory {}", mebibytes(memory as u64)),
        );
    }
}
