//! A job that lacks workers or a broker waits, and says why.

use async_nats::jetstream::AckKind;

use crate::impostor::{HeldTask, Impostor};
use crate::support::broker::Broker;
use crate::support::calls::empty;
use crate::support::jobs::units_done;
use crate::support::problems::total;
use crate::support::proto::{CountRequest, JobState};
use crate::support::sizes::{ALLOW_LONG, LONG_N, size_with_units};
use crate::support::{Home, Server, poll_until};

async fn assert_direct_calls_work(server: &Server) {
    let response = server.queens().count(CountRequest { n: Some(14), ..Default::default() }).await;
    assert_eq!(response.unwrap().into_inner().count, total(14));
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_job_waits_for_the_broker_and_then_for_a_worker() {
    let mut broker = Broker::start().await;
    broker.process.kill().await;
    let server = broker.serve(&Home::new(), "").await;
    let id = server.start_job(16, false).await;
    let job = server.watch(&id, |job| job.waiting_for.contains(&broker.url())).await;
    assert_eq!((job.state(), units_done(&job)), (JobState::Running, 0));
    assert_direct_calls_work(&server).await;

    broker.revive().await;
    assert_eq!(units_done(&server.waiting_for_a_worker(&id).await), 0);
    assert!(server.show(&id).await.contains("waiting for   a worker: none is connected"));

    let _worker = broker.worker("ada").await;
    let job = server.finished(&id).await;
    assert_eq!((&job.count, &*job.waiting_for), (&total(16), ""));
    let [ada] = &job.workers[..] else { panic!("{job:?}") };
    assert!(ada.units_run >= units_done(&job) && ada.units_per_second > 0.0);
    assert_eq!(ada.kernel, job.provenance.unwrap().kernel);
    let shown = server.show(&id).await;
    assert!(shown.contains(&format!("ada: {} x 1, {} units, ", ada.kernel, ada.units_run)));
    assert!(shown.contains("last contact"), "{shown}");
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_worker_waits_for_its_broker() {
    let mut broker = Broker::start().await;
    broker.process.kill().await;
    let worker = broker.launch_worker("early", "");
    worker.fails_to_connect().await;
    broker.revive().await;
    let server = broker.serve(&Home::new(), "").await;
    assert_eq!(server.finished(&server.start_job(15, false).await).await.count, total(15));
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_server_with_threads_finishes_a_job_without_the_broker() {
    let mut broker = Broker::start().await;
    broker.process.kill().await;
    let server = broker.serve(&Home::new(), "--threads 2").await;
    let job = server.finished(&server.start_job(16, true).await).await;
    assert_eq!(job.count, total(16));
    assert!(job.provenance.unwrap().double_checked);
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_server_with_threads_takes_over_the_tasks_of_a_worker_that_never_answers() {
    let broker = Broker::start().await;
    let impostor = Impostor::join(&broker).await;
    let n = size_with_units(10).await;
    let server = broker.serve(&Home::new(), &format!("--threads 1 {ALLOW_LONG}")).await;
    // The job gets the server's thread only once this call has gone.
    let busy = server.count_in_progress(empty(LONG_N)).await;
    let mut calls = impostor.listen("nqueens.roll-call").await;
    let id = server.start_job(n, false).await;
    futures::StreamExt::next(&mut calls).await;
    let HeldTask { task, message } = impostor.take_task("sloth").await;
    drop(busy);
    // The impostor keeps saying that it is at work, so the broker never delivers the task again.
    let hold = poll_until("never", async || message.ack_with(AckKind::Progress).await.is_err());
    tokio::select! {
        job = server.finished(&id) => assert_eq!(job.count, total(n)),
        () = hold => unreachable!(),
    }
    let record = server.records(&id).await.swap_remove(task.first_unit as usize);
    assert_eq!(record.witnesses[0].worker, gethostname::gethostname().to_string_lossy());
}

#[tokio::test]
async fn options_that_make_no_cluster_are_bad_input() {
    for (arguments, complaint) in [
        ("serve --listen 127.0.0.1:0 --threads 0", "unless `serve` has --nats"),
        ("worker", "give --nats"),
        ("worker --nats nats://127.0.0.1:0 --threads 0", "must be at least 1"),
        ("worker --nats http://me:hunter2@127.0.0.1:0", "must be like nats://"),
        ("worker --nats nats://127.0.0.1:0 --nats-namespace a.b", "lower-case letters"),
        ("worker --nats nats://127.0.0.1:0 --nats-creds absent.creds", "absent.creds"),
        ("serve --listen 127.0.0.1:0 --nats nats://127.0.0.1:0 --nats-ca absent.pem", "absent.pem"),
    ] {
        let output = Home::new().run(arguments).await;
        let said = output.stderr;
        assert!(said.contains(complaint) && !said.contains("hunter2"), "{arguments}: {said}");
        assert_eq!(output.status, Some(2), "{arguments}");
    }
}
