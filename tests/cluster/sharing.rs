//! Jobs and servers that share one broker.

use prost::Message;

use crate::impostor::{Impostor, status, work_stream};
use crate::support::broker::Broker;
use crate::support::jobs::job_for;
use crate::support::problems::total;
use crate::support::proto::{CancelJobRequest, Constraints, CreateJobRequest, Square};
use crate::support::sizes::{HUGE_N, LONG_N};
use crate::support::{Home, poll_until};

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_huge_job_keeps_to_its_window_and_cancelling_it_stops_its_workers() {
    let broker = Broker::start().await;
    let server = broker.serve(&Home::new(), "").await;
    let impostor = Impostor::join(&broker).await;
    let queued = async || impostor.messages_in(&work_stream()).await;
    let id = server.start_job(HUGE_N, false).await;
    server.waiting_for_a_worker(&id).await;
    impostor.say("nqueens.status", status("idler").encode_to_vec()).await;
    poll_until("the window is full", async || queued().await >= 2).await;
    server.watch(&id, |job| !job.workers.is_empty()).await;
    assert_eq!(queued().await, 2);

    let endless = impostor.leave_an_endless_task().await;
    let worker = broker.worker("ada").await;
    assert_eq!(worker.begins_a_task().await.units, endless);
    let cancel = async |times| {
        server.jobs().cancel_job(CancelJobRequest { id: id.clone() }).await.unwrap();
        worker.hears_of_a_jobs_end(times).await;
        poll_until("the queue is empty", async || queued().await == 0).await;
        if cfg!(target_os = "linux") {
            worker.falls_idle().await;
        }
    };
    cancel(1).await;
    assert_eq!(server.metric("units_total").await, Some(0.0));

    // A cancelled job can be started again.
    let begun = worker.tasks_begun().len();
    server.start_job(HUGE_N, false).await;
    worker.begins_a_task_after(begun).await;
    cancel(2).await;
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn two_servers_share_workers_and_keep_their_jobs_apart() {
    let broker = Broker::start().await;
    let left = broker.serve(&Home::new(), "").await;
    let right = broker.serve(&Home::new(), "").await;
    let shared = left.start_job(16, false).await;
    let same = right.start_job(16, false).await;
    assert_eq!(shared, same);
    let queens = vec![Square { row: Some(0), column: Some(3) }];
    let constraints = Some(Constraints { queens, ..Default::default() });
    let placed = CreateJobRequest { constraints, ..job_for(12) };
    let placed = right.create(placed).await.id;
    let unique = CreateJobRequest { unique: true, ..job_for(15) };
    let unique = left.create(unique).await.id;

    // Both have tasks in the queue when one of them cancels.
    let impostor = Impostor::join(&broker).await;
    let doomed = right.start_job(HUGE_N, false).await;
    left.waiting_for_a_worker(&shared).await;
    right.waiting_for_a_worker(&doomed).await;
    drop(impostor.take_task("idler").await);
    right.jobs().cancel_job(CancelJobRequest { id: doomed }).await.unwrap();

    let _ada = broker.worker("ada").await;
    let _bob = broker.worker("bob").await;
    assert_eq!(left.finished(&shared).await.count, total(16));
    assert_eq!(right.finished(&shared).await.count, total(16));
    // OEIS A059963 and A002562.
    assert_eq!(right.finished(&placed).await.count, "1359");
    assert_eq!(left.finished(&unique).await.count, "285053");
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_worker_serves_its_own_namespace_alone() {
    let broker = Broker::start().await;
    let server = broker.serve(&Home::new(), "--nats-namespace red").await;
    let _stranger = broker.worker("stranger").await;
    let id = server.start_job(15, false).await;
    server.waiting_for_a_worker(&id).await;
    let _worker = broker.launch_worker("ada", "--nats-namespace red");
    let job = server.finished(&id).await;
    assert_eq!((job.count, job.workers.len()), (total(15), 1));
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn metrics_count_the_workers_of_running_jobs_and_their_units() {
    let broker = Broker::start().await;
    let server = broker.serve(&Home::new(), "").await;
    let mut ada = broker.worker("ada").await;
    let _bob = broker.worker("bob").await;
    let id = server.start_job(LONG_N, false).await;
    poll_until("two workers", async || server.metric("workers").await == Some(2.0)).await;
    poll_until("some units", async || server.metric("units_total").await > Some(0.0)).await;
    ada.kill().await;
    poll_until("one worker", async || server.metric("workers").await == Some(1.0)).await;
    server.jobs().cancel_job(CancelJobRequest { id }).await.unwrap();
    assert_eq!(server.metric("workers").await, Some(0.0));
}
