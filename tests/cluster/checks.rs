//! Wrong, repeated, foreign and malformed messages never reach a count.

use prost::Message;

use crate::impostor::{Impostor, report_on, status};
use crate::support::broker::{Broker, hear};
use crate::support::jobs::units_done;
use crate::support::problems::total;
use crate::support::sizes::size_with_units;
use crate::support::wire::{Report, RollCall, Status, Task, UnitResult};
use crate::support::{Home, Server};

/// A job that waits for workers, and one of its tasks in the hands of an impostor.
struct Scene {
    broker: Broker,
    server: Server,
    id: String,
    impostor: Impostor,
    task: Task,
}

impl Scene {
    async fn begin(double_check: bool) -> Self {
        let broker = Broker::start().await;
        let server = broker.serve(&Home::new(), "").await;
        let id = server.start_job(size_with_units(10).await, double_check).await;
        server.waiting_for_a_worker(&id).await;
        let impostor = Impostor::join(&broker).await;
        let held = impostor.take_task("mallory").await;
        held.message.double_ack().await.unwrap();
        Self { broker, server, id, impostor, task: held.task }
    }
}

/// The impostor's report that the first unit of `task` has this value.
fn claim(task: &Task, value_low: u64) -> Report {
    let results = vec![UnitResult { value_low, ..Default::default() }];
    Report { results, ..report_on(task, "mallory") }
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn the_second_run_of_a_double_check_goes_to_another_worker() {
    let broker = Broker::start().await;
    let server = broker.serve(&Home::new(), "").await;
    let _ada = broker.worker("ada").await;
    let _bob = broker.worker("bob").await;
    let id = server.start_job(16, true).await;
    let job = server.finished(&id).await;
    assert_eq!(job.count, total(16));
    let provenance = job.provenance.unwrap();
    assert!(provenance.double_checked && provenance.spot_checks > 0);
    for record in server.records(&id).await {
        let mut workers = Vec::from_iter(record.witnesses.iter().map(|it| &it.worker));
        workers.sort();
        assert_eq!(workers, ["ada", "bob"]);
    }
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_double_check_rejects_a_wrong_result_and_a_lone_worker_does_both_runs() {
    let Scene { broker, server, id, impostor, task } = Scene::begin(true).await;
    impostor.report(&task, &claim(&task, 7)).await;
    let _worker = broker.worker("ada").await;
    let job = server.finished(&id).await;
    assert_eq!((job.count, job.provenance.unwrap().disagreements), (total(job.n), 1));
    assert_eq!(server.records(&id).await[task.first_unit as usize].rejected_values, ["7"]);
}

/// The impostor's wrong value is summed, and only its own repeat gives it away.
async fn a_contradicted_result_is_replaced(kills_server: bool) {
    let Scene { broker, mut server, id, impostor, task } = Scene::begin(false).await;
    impostor.report(&task, &claim(&task, 7)).await;
    impostor.report(&task, &claim(&task, 7)).await;
    assert_eq!(units_done(&server.watch(&id, |job| units_done(job) > 0).await), 1);
    impostor.report(&task, &claim(&task, 9)).await;
    impostor.has_reports_acknowledged(3).await;
    if kills_server {
        server = broker.serve(&server.kill().await, "").await;
    }
    let _worker = broker.worker("ada").await;
    let job = server.finished(&id).await;
    assert_eq!((job.count, job.provenance.unwrap().disagreements), (total(job.n), 1));
    let mut record = server.records(&id).await.swap_remove(task.first_unit as usize);
    record.rejected_values.sort();
    assert_eq!((record.unit, record.witnesses.len()), (task.first_unit, 2));
    assert_eq!(record.rejected_values, ["7", "9"]);
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_repeat_that_disagrees_is_settled_by_two_more_runs() {
    a_contradicted_result_is_replaced(false).await;
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_disagreement_outlives_the_server() {
    a_contradicted_result_is_replaced(true).await;
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn malformed_messages_are_logged_and_dropped() {
    let Scene { broker, server, id, impostor, task } = Scene::begin(false).await;
    let channel = &task.channel.clone();
    let noise = || b"\xff\xff\xff not protobuf".to_vec();
    impostor.say(&format!("nqueens.results.{}", task.channel), noise()).await;
    impostor.say("nqueens.status", noise()).await;
    for report in [
        Report { worker: None, ..claim(&task, 7) },
        Report { plan: vec![1], ..claim(&task, 7) },
        Report { first_unit: 1 << 30, ..claim(&task, 7) },
    ] {
        impostor.report(&task, &report).await;
    }
    impostor.post(channel, noise()).await;
    impostor.post(channel, Task { matrix: vec![9], ..task.clone() }.encode_to_vec()).await;
    impostor.post(channel, Task { first_unit: 1 << 30, ..task }.encode_to_vec()).await;

    let worker = broker.worker("ada").await;
    worker.logged_times("dropped a malformed message", 3).await;
    impostor.say("nqueens.roll-call", noise()).await;
    worker.logged_times("dropped a malformed message", 4).await;
    for fault in ["failed to decode", "it names no worker", "its units are not the job's"] {
        server.logged(&format!("dropped a malformed message: {fault}")).await;
    }
    let job = server.finished(&id).await;
    assert_eq!((job.count, job.provenance.unwrap().disagreements), (total(job.n), 0));
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_worker_refuses_another_plan_version_or_numbering_and_says_so() {
    let Scene { broker, server, id, impostor, task } = Scene::begin(false).await;
    let worker = broker.worker("ada").await;
    server
        .watch(&id, |job| job.workers.iter().any(|it| it.name == "ada" && it.units_run > 0))
        .await;
    let mut answers = impostor.listen("nqueens.status.future").await;
    let call = RollCall { channel: "future".into(), plan_version: 99, ..Default::default() };
    impostor.say("nqueens.roll-call", call.encode_to_vec()).await;
    let refusal = "the job has plan version 99, and the worker has 2";
    assert!(hear::<Status>(&mut answers, |_| true).await.refusal.starts_with(refusal));
    worker.logged(refusal).await;

    for (task, refusal) in [
        (Task { channel: "a".into(), plan_version: 99, ..task.clone() }, refusal),
        (Task { channel: "b".into(), plan: vec![0; 16], ..task }, "numbers the job's units"),
    ] {
        let mut reports = impostor.listen(&format!("nqueens.results.{}", task.channel)).await;
        impostor.post(&task.channel, task.encode_to_vec()).await;
        let report = hear::<Report>(&mut reports, |_| true).await;
        assert!(report.results.is_empty() && report.worker.unwrap().refusal.contains(refusal));
    }
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_job_names_the_worker_that_refuses_it() {
    let broker = Broker::start().await;
    let server = broker.serve(&Home::new(), "").await;
    let id = server.start_job(16, false).await;
    server.waiting_for_a_worker(&id).await;
    let foreign = Status { plan_versions: vec![99], ..status("newer") };
    Impostor::join(&broker).await.say("nqueens.status", foreign.encode_to_vec()).await;
    server.watch(&id, |job| job.waiting_for.contains("newer refuses")).await;
    assert!(server.show(&id).await.contains("refuses, since the job has plan version 2"));
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_double_check_ends_though_the_only_worker_has_the_servers_own_name() {
    let broker = Broker::start().await;
    let server = broker.serve(&Home::new(), "--threads 1").await;
    let _namesake = broker.worker(gethostname::gethostname().to_str().unwrap()).await;
    assert_eq!(server.finished(&server.start_job(16, true).await).await.count, total(16));
}
