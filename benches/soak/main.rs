//! Hundreds of clients that behave in every way, against the release binary on loopback, while
//! jobs run. It checks every answer, and that the server neither grows nor stays busy. Linux only.

#[path = "../../tests/support/mod.rs"]
mod support;

mod client;
mod vitals;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Parser;
use futures::future::join_all;
use support::calls::empty;
use support::problems::total;
use support::proto::n_queens_service_client::NQueensServiceClient;
use support::proto::{CancelJobRequest, DeleteJobRequest};
use support::{Home, Server, seals};
use tokio::runtime::Builder;
use tokio::time::{sleep, timeout_at};

use self::client::{Client, Tallies};
use self::vitals::Vitals;

/// A small cache and a short idle time, so that eviction and the closing of connections take part.
const FLAGS: &str = "--max-cache-size 32MiB --idle-timeout 20s";
const IMPORTED_RESULTS: u32 = 50_000;
const IMPORT_PERIOD: Duration = Duration::from_secs(30);

#[derive(Parser)]
struct Setup {
    #[arg(long, default_value = "10m", value_parser = humantime::parse_duration)]
    time: Duration,
    #[arg(long, default_value_t = 200)]
    clients: u64,
    /// A client's mean pause between its actions
    #[arg(long, default_value = "400ms", value_parser = humantime::parse_duration)]
    pause: Duration,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Cargo passes it
    #[arg(long, hide = true)]
    bench: bool,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let setup = Setup::parse();
    let home = Home::new();
    let mut command = home.command(&format!("serve {FLAGS}"));
    let server =
        home.launch(command.env_remove("NQUEENS_THREADS").env("NQUEENS_LOG", "warn")).await;
    for n in 0..=14 {
        server.count(empty(n)).await;
    }
    let idle = time_cached_counts(&server, Instant::now() + Duration::from_secs(10)).await;
    let at_rest = Vitals::of(&server);

    home.write("large.jsonl", seals::large_export(IMPORTED_RESULTS));
    let end = Instant::now() + setup.time;
    let tallies = Tallies::default();
    let client =
        |index| Client::new(&server, &tallies, setup.seed << 32 | index).run(setup.pause, end);
    let (_, jobs, imports, loaded, history) = tokio::join!(
        join_all((0..setup.clients).map(client)),
        run_jobs(&server, end),
        keep_importing(&server, end),
        time_cached_counts(&server, end),
        vitals::follow(&server, end),
    );

    println!("{} clients for {:?}, and no wrong answer", setup.clients, setup.time);
    for (what, count) in
        tallies.all().into_iter().chain([("jobs of n = 19 finished", jobs), ("imports", imports)])
    {
        println!("  {what:28}{count:12}{:12.1} a second", count as f64 / setup.time.as_secs_f64());
    }
    for (when, times) in [("idle", idle), ("under load", loaded)] {
        let [median, tail] = [50, 99].map(|percent| times[times.len() * percent / 100]);
        println!("A cached count, {when}: median {median:.2?}, 99th percentile {tail:.2?}");
    }
    let mut faults = vitals::judge(&server, at_rest, &history).await;
    faults.extend((server.check().await.fault_count > 0).then_some("the cache has faults"));
    faults.extend((server.times_logged("ERROR") > 0).then_some("the server logged errors"));
    faults.iter().for_each(|fault| println!("FAILED: {fault}"));
    server.stop().await;
    ExitCode::from(u8::from(!faults.is_empty()))
}

/// Makes cached counts until `end`, and gives their times, least first. They have a thread of their
/// own, so that they do not wait for the other clients' oracle.
async fn time_cached_counts(server: &Server, end: Instant) -> Vec<Duration> {
    let url = format!("http://{}", server.address);
    let calls = async move {
        let mut client = NQueensServiceClient::connect(url).await.unwrap();
        let mut times = Vec::new();
        while Instant::now() < end {
            let began = Instant::now();
            let response = client.count(empty(12)).await.unwrap().into_inner();
            times.push(began.elapsed());
            assert_eq!((response.count, response.cached), (total(12), true));
            sleep(Duration::from_millis(5)).await;
        }
        times.sort_unstable();
        times
    };
    let run = || Builder::new_current_thread().enable_all().build().unwrap().block_on(calls);
    tokio::task::spawn_blocking(run).await.unwrap()
}

/// Imports one file again and again, and says how often. Eviction leaves each import some results
/// to add again.
async fn keep_importing(server: &Server, end: Instant) -> u64 {
    let mut imports = 0;
    while Instant::now() + IMPORT_PERIOD < end {
        sleep(IMPORT_PERIOD).await;
        server.run("cache import large.jsonl").await.ok();
        imports += 1;
    }
    imports
}

/// Keeps a job running until `end`, and says how many finished.
async fn run_jobs(server: &Server, end: Instant) -> u64 {
    for finished in 0.. {
        let id = server.start_job(19, finished % 2 == 1).await;
        // A job gets only the time that calls leave, so it may outlast any patience.
        let count = async {
            loop {
                match server.job(&id).await.unwrap().count {
                    count if count.is_empty() => sleep(Duration::from_millis(100)).await,
                    count => return count,
                }
            }
        };
        let Ok(count) = timeout_at(end.into(), count).await else {
            server.jobs().cancel_job(CancelJobRequest { id }).await.unwrap();
            return finished;
        };
        assert_eq!(count, total(19));
        server.jobs().delete_job(DeleteJobRequest { id }).await.unwrap();
    }
    unreachable!("the jobs end with the time")
}
