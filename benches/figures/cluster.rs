//! What a cluster costs beside a local count, and how much one server can coordinate.
//! `nats-server` must be on the PATH.

use std::time::{Duration, Instant};

use async_nats::Client;
use async_nats::jetstream::{self, consumer::PullConsumer};
use futures::StreamExt;
use prost::Message;
use tokio::task::JoinSet;

use crate::report::{Timed, figure, mebibytes, medians, timed};
use crate::setup::Setup;
use crate::support::Process;
use crate::support::broker::Broker;
use crate::support::jobs::units_done;
use crate::support::problems::total;
use crate::support::proto::{CancelJobRequest, DeleteJobRequest};
use crate::support::sizes::NEWEST_VERSION;
use crate::support::wire::{Report, RollCall, Status, Task, UnitResult};

/// A board that takes long enough to hide the start of a job.
const N: i32 = 21;
/// A board with more units than the simulated workers can report in `LOAD_TIME`.
const SIMULATED_N: i32 = 32;
const SIMULATED_WORKERS: usize = 1000;
/// Workers share connections, to keep within the usual limit of 1,024 open files.
const WORKERS_PER_CONNECTION: usize = 4;
const LOAD_TIME: Duration = Duration::from_secs(20);

pub async fn two_workers(setup: &Setup) {
    let broker = Broker::start().await;
    let local = setup.serve("--threads 2").await;
    let url = broker.url();
    let coordinator = setup.serve(&format!("--threads 0 --nats {url}")).await;
    let worker = format!("worker --threads 1 --nats {url}");
    let _workers =
        [(); 2].map(|()| Process::start("worker", &mut setup.nqueens(&broker.home, &worker)));
    let [alone, spread, busy] = medians(setup.rounds, async || {
        let alone = local.recount(N, None).await.seconds;
        let count = async { coordinator.finished(&coordinator.start_job(N, false).await).await };
        let Timed { seconds: spread, value: job } = timed(count).await;
        assert_eq!(job.count, total(N));
        let summed: f64 = coordinator.records(&job.id).await.iter().map(|it| it.cpu_seconds).sum();
        let busy = summed / (2.0 * spread);
        coordinator.jobs().delete_job(DeleteJobRequest { id: job.id }).await.unwrap();
        [alone, spread, busy]
    })
    .await;
    figure(format!("n = {N} on two local threads"), format!("{alone:.3} s"));
    let share = 100.0 * alone / spread;
    figure("as a job on two workers of one thread", format!("{spread:.3} s; {share:.1}% as fast"));
    figure("share of the workers' time spent on units", format!("{:.1}%", 100.0 * busy));
}

pub async fn coordinator(setup: &Setup) {
    let broker = Broker::start().await;
    let url = &broker.url();
    let server = setup.serve(&format!("--threads 0 --nats {url}")).await;
    let id = server.start_job(SIMULATED_N, false).await;
    server.waiting_for_a_worker(&id).await;

    let mut fleet = JoinSet::new();
    for first in (0..SIMULATED_WORKERS).step_by(WORKERS_PER_CONNECTION) {
        let client = async_nats::connect(url).await.unwrap();
        for index in first..first + WORKERS_PER_CONNECTION {
            fleet.spawn(simulate(client.clone(), format!("12345@node-{index:04}.example.org")));
        }
    }
    let first = server.watch(&id, |job| job.workers.len() == SIMULATED_WORKERS).await;
    let first = server.watch(&id, |job| units_done(job) > units_done(&first)).await;
    let began = Instant::now();
    let due = server.watch(&id, |_| began.elapsed() >= LOAD_TIME).await;
    let last = server.watch(&id, |job| units_done(job) > units_done(&due)).await;
    let seconds = began.elapsed().as_secs_f64();
    let results = (units_done(&last) - units_done(&first)) as f64;
    figure("results committed, one to a message", format!("{:.0} a second", results / seconds));
    figure("the server's peak memory", mebibytes(server.peak_memory()));

    assert!(fleet.try_join_next().is_none(), "every simulated worker ran to the end");
    fleet.shutdown().await;
    server.jobs().cancel_job(CancelJobRequest { id: id.clone() }).await.unwrap();
    // One snapshot, since the server may still be saving.
    let sql = "SELECT page_count * page_size, description ->> 'units_done'
               FROM pragma_page_count, pragma_page_size, jobs";
    let ledger = server.home.sql();
    let (bytes, units): (f64, f64) =
        ledger.query_row(sql, [], |row| Ok((row.get(0)?, row.get(1)?))).unwrap();
    let total = last.progress.unwrap().units_total;
    figure(format!("the cache, after {units} units"), format!("{:.0} bytes each", bytes / units));
    let whole = mebibytes((bytes / units * total as f64) as u64);
    figure(format!("at that rate, all {total} units of n = {SIMULATED_N}"), whole);
}

/// A worker of one thread that makes up its results, at once. It claims that each took minutes, so
/// that a task holds one unit, as on the largest boards.
async fn simulate(client: Client, name: String) {
    let kernel = "avx512".to_owned();
    let program_version = env!("CARGO_PKG_VERSION").to_owned();
    let plan_version = NEWEST_VERSION;
    let status = Status { name, kernel, program_version, threads: 1, ..Default::default() };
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
        let queue =
            broker.get_consumer_from_stream("workers", format!("nqueens_work_v{plan_version}"));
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
