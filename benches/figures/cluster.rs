//! What a cluster costs beside a local count, and how much one server can coordinate.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use async_nats::Client;
use async_nats::jetstream::{self, consumer::PullConsumer};
use futures::StreamExt;
use prost::Message;
use tempfile::TempDir;
use tokio::task::JoinSet;
use tonic::transport::Channel;

use self::wire::{Report, RollCall, Status, Task, UnitResult};
use crate::Setup;
use crate::counting::published;
use crate::proto::job_service_client::JobServiceClient;
use crate::proto::{CancelJobRequest, CreateJobRequest, DeleteJobRequest, Job, WatchJobRequest};
use crate::report::{figure, mebibytes, medians, timed};

mod wire {
    tonic::include_proto!("nqueens.cluster.v1");
}

const SIMULATED_WORKERS: usize = 1000;
/// Keeps within the usual limit of 1,024 open files.
const WORKERS_PER_CONNECTION: usize = 4;
const LOAD_TIME: Duration = Duration::from_secs(20);

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

struct Broker {
    _process: Running,
    url: String,
    _store: TempDir,
}

/// None if `nats-server` is not on the PATH.
fn broker() -> Option<Broker> {
    let store = TempDir::new().unwrap();
    let mut command = Command::new("nats-server");
    command.args(["--jetstream", "--addr", "127.0.0.1", "--port", "-1", "--store_dir"]);
    let started = command.arg(store.path()).stderr(Stdio::piped()).spawn();
    let mut process = started.inspect_err(|error| figure("needs nats-server", error)).ok()?;
    let mut log = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
    let url = log.find_map(|line| Some(line.split_once("client connections on ")?.1.to_owned()));
    std::thread::spawn(move || log.count());
    Some(Broker { _process: Running(process), url: format!("nats://{}", url?), _store: store })
}

async fn start(jobs: &mut JobServiceClient<Channel>, n: i32) -> String {
    let created = jobs.create_job(CreateJobRequest { n: Some(n), ..Default::default() }).await;
    created.unwrap().into_inner().job.unwrap().id
}

async fn watch(jobs: &mut JobServiceClient<Channel>, id: &str, test: impl Fn(&Job) -> bool) -> Job {
    let mut updates = jobs.watch_job(WatchJobRequest { id: id.into() }).await.unwrap().into_inner();
    loop {
        let job = updates.message().await.unwrap().unwrap().job.unwrap();
        if test(&job) || !job.count.is_empty() {
            return job;
        }
    }
}

pub async fn two_workers(setup: &Setup) {
    let Some(Broker { url, .. }) = &broker() else { return };
    let local = setup.serve("--threads 2").await;
    let coordinator = setup.serve(&format!("--threads 0 --nats {url}")).await;
    let worker = || setup.nqueens(&format!("worker --threads 1 --nats {url}")).spawn().unwrap();
    let _workers = [Running(worker()), Running(worker())];
    let mut jobs = JobServiceClient::new(coordinator.channel.clone());
    let [alone, spread] = medians(setup.rounds, async || {
        let (alone, _) = local.recount(20, None).await;
        let (spread, job) = timed(async {
            let id = start(&mut jobs, 20).await;
            watch(&mut jobs, &id, |_| false).await
        })
        .await;
        assert_eq!(job.count, published(20).to_string());
        jobs.delete_job(DeleteJobRequest { id: job.id }).await.unwrap();
        [alone, spread]
    })
    .await;
    figure("n = 20 on two local threads", format!("{alone:.3} s"));
    let share = 100.0 * alone / spread;
    figure("as a job on two workers of one thread", format!("{spread:.3} s; {share:.1}% as fast"));
}

pub async fn coordinator(setup: &Setup) {
    let Some(Broker { url, .. }) = &broker() else { return };
    let folder = TempDir::new().unwrap();
    let cache = folder.path().join("cache.db");
    let server = setup.serve_from(Some(&cache), &format!("--threads 0 --nats {url}")).await;
    let mut jobs = JobServiceClient::new(server.channel.clone());
    let id = start(&mut jobs, 28).await;
    watch(&mut jobs, &id, |job| job.waiting_for.starts_with("a worker")).await;

    let mut fleet = JoinSet::new();
    for first in (0..SIMULATED_WORKERS).step_by(WORKERS_PER_CONNECTION) {
        let client = async_nats::connect(url).await.unwrap();
        for index in first..first + WORKERS_PER_CONNECTION {
            fleet.spawn(simulate(client.clone(), format!("12345@node-{index:04}.example.org")));
        }
    }
    let done = |job: &Job| job.progress.unwrap().units_done;
    let first = watch(&mut jobs, &id, |job| job.workers.len() == SIMULATED_WORKERS).await;
    let first = watch(&mut jobs, &id, |job| done(job) > done(&first)).await;
    let began = Instant::now();
    let due = watch(&mut jobs, &id, |_| began.elapsed() >= LOAD_TIME).await;
    let last = watch(&mut jobs, &id, |job| done(job) > done(&due)).await;
    let seconds = began.elapsed().as_secs_f64();
    let results = (done(&last) - done(&first)) as f64;
    figure("results committed, one to a message", format!("{:.0} a second", results / seconds));
    figure("the server's peak memory", mebibytes(server.peak_memory()));

    assert!(fleet.try_join_next().is_none(), "every simulated worker ran to the end");
    fleet.shutdown().await;
    jobs.cancel_job(CancelJobRequest { id: id.clone() }).await.unwrap();
    // One snapshot, since the server may still be saving.
    let sql = "SELECT page_count * page_size, description ->> 'units_done'
               FROM pragma_page_count, pragma_page_size, jobs";
    let ledger = rusqlite::Connection::open(&cache).unwrap();
    let (bytes, units): (f64, f64) =
        ledger.query_row(sql, [], |row| Ok((row.get(0)?, row.get(1)?))).unwrap();
    let total = last.progress.unwrap().units_total;
    figure(format!("the cache, after {units} units"), format!("{:.0} bytes each", bytes / units));
    let whole = mebibytes((bytes / units * total as f64) as u64);
    figure(format!("at that rate, all {total} units of n = 28"), whole);
}

/// A worker of one thread that makes up its results, at once. It claims that each took minutes, so
/// that a task holds one unit, as at n = 28.
async fn simulate(client: Client, name: String) {
    let (kernel, program_version) = ("avx512".to_owned(), env!("CARGO_PKG_VERSION").to_owned());
    let refusal = String::new();
    let status = Status { name, kernel, program_version, plan_version: 1, threads: 1, refusal };
    let answer_roll_calls = async {
        let mut calls = client.subscribe("nqueens.roll-call").await.unwrap();
        while let Some(call) = calls.next().await {
            let subject = format!("nqueens.status.{}", RollCall::decode(call.payload)?.channel);
            client.publish(subject, status.encode_to_vec().into()).await?;
        }
        Ok(())
    };
    let answer_tasks = async {
        let broker = jetstream::new(client.clone());
        let queue = broker.get_consumer_from_stream("workers", "nqueens_work_v1");
        let queue: PullConsumer = queue.await?;
        loop {
            let request = queue.batch().max_messages(1).expires(Duration::from_secs(5));
            let Some(message) = request.messages().await?.next().await.transpose()? else {
                continue;
            };
            let task = Task::decode(message.payload.clone())?;
            let result = UnitResult {
                value_low: 1 << 42,
                cpu_microseconds: 150 << 20,
                ..Default::default()
            };
            let report = Report {
                sitting: task.sitting,
                task: task.number,
                plan: task.plan,
                first_unit: task.first_unit,
                second_route: false,
                worker: Some(status.clone()),
                kernel: status.kernel.clone(),
                results: vec![result; task.unit_count as usize],
            };
            let subject = format!("nqueens.results.{}", task.channel);
            broker.publish(subject, report.encode_to_vec().into()).await?.await?;
            message.ack().await?;
        }
    };
    let stopped: Result<(), async_nats::Error> = tokio::select! {
        stopped = answer_roll_calls => stopped,
        stopped = answer_tasks => stopped,
    };
    panic!("a simulated worker stopped: {stopped:?}");
}
