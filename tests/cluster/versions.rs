//! Servers, workers and jobs of different plan versions on one broker.

use prost::Message;

use crate::impostor::{Impostor, status};
use crate::support::Home;
use crate::support::broker::Broker;
use crate::support::jobs::{job_for, units_done};
use crate::support::problems::total;
use crate::support::proto::{CancelJobRequest, CreateJobRequest};
use crate::support::sizes::LONG_N;
use crate::support::wire::Status;

fn job_in(plan_version: u32, n: i32) -> CreateJobRequest {
    CreateJobRequest { plan_version, ..job_for(n) }
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn one_thread_finishes_a_job_of_either_version_beside_a_long_one_of_the_other() {
    let broker = Broker::start().await;
    let server = broker.serve(&Home::new(), "").await;
    let _worker = broker.worker("ada").await;
    for (long, short) in [(1, 2), (2, 1)] {
        let id = server.create(job_in(long, LONG_N)).await.id;
        server.watch(&id, |job| units_done(job) > 0).await;
        let job = server.finished(&server.create(job_in(short, 9)).await.id).await;
        assert_eq!((job.count, job.plan_version), (total(9), short));
        server.jobs().cancel_job(CancelJobRequest { id }).await.unwrap();
    }
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_job_names_a_worker_that_lacks_its_version_and_the_remedy() {
    let broker = Broker::start().await;
    let server = broker.serve(&Home::new(), "").await;
    let old = server.create(job_in(1, 16)).await.id;
    let new = server.create(job_in(2, 16)).await.id;
    for id in [&old, &new] {
        server.waiting_for_a_worker(id).await;
    }
    let older = Status { plan_versions: vec![1], ..status("older") };
    Impostor::join(&broker).await.say("nqueens.status", older.encode_to_vec()).await;
    assert_eq!(server.watch(&old, |job| !job.workers.is_empty()).await.workers[0].refusal, "");
    server.watch(&new, |job| job.waiting_for.contains("older refuses")).await;
    let refusal = "refuses, since the job has plan version 2, and the worker has 1; \
                   upgrade the worker, or start the job with --plan-version 1";
    assert!(server.show(&new).await.contains(refusal));
}
