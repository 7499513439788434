//! A count over three workers is exact whatever dies.
//!
//! NQUEENS_TEST_SECONDS sets the least CPU time of the count, and NQUEENS_TEST_SEED the moment and
//! the victim.

use std::time::Duration;

use crate::impostor::Impostor;
use crate::support::broker::Broker;
use crate::support::jobs::units_done;
use crate::support::problems::total;
use crate::support::sizes::{HUGE_N, LONG_N, size_taking};
use crate::support::{Home, Server, WorkerProcess};

const NAMES: [&str; 3] = ["ada", "bob", "cy"];

/// A job that is under way.
struct Scene {
    broker: Broker,
    server: Server,
    workers: Vec<WorkerProcess>,
    /// The index of the worker that a test may kill or freeze. It has begun a task.
    victim: usize,
    n: i32,
    id: String,
}

/// The number in the environment variable `name`.
fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

impl Scene {
    /// Lets a job get from 5% to 30% of the way. Each `scenario` has its own moment and victim.
    async fn begin(scenario: u64) -> Self {
        let n = size_taking(setting("NQUEENS_TEST_SECONDS", 2) as f64).await;
        let dice = (setting("NQUEENS_TEST_SEED", 1) * 5 + scenario).wrapping_mul(0x9e37_79b9) >> 8;
        let broker = Broker::start().await;
        let server = broker.serve(&Home::new(), "").await;
        let workers = futures::future::join_all(NAMES.map(|name| broker.worker(name))).await;
        let id = server.start_job(n, false).await;
        let percent = 5 + dice % 25;
        server
            .watch(&id, |job| 100 * units_done(job) >= percent * job.progress.unwrap().units_total)
            .await;
        let victim = (dice / 25 % 3) as usize;
        workers[victim].begins_a_task().await;
        Self { broker, server, workers, victim, n, id }
    }

    /// Proves that a failure came in the middle of the job.
    async fn assert_unfinished(&self) {
        assert_eq!(self.server.watch(&self.id, |_| true).await.count, "");
    }

    /// Waits for the job, and checks its count and that workers ran each of its units.
    async fn ends_exactly(&self) {
        let job = self.server.finished(&self.id).await;
        assert_eq!(job.count, total(self.n));
        assert_eq!(job.provenance.unwrap().disagreements, 0);
        let records = self.server.records(&self.id).await;
        let units = job.progress.unwrap().units_total as u32;
        assert!(records.iter().map(|record| record.unit).eq(0..units));
        assert!(records.iter().all(|record| NAMES.contains(&&*record.witnesses[0].worker)));
    }

    async fn signal_workers(&self, signal: &str) {
        futures::future::join_all(self.workers.iter().map(|worker| worker.signal(signal))).await;
    }

    async fn kill_broker(&mut self) {
        self.broker.process.kill().await;
        self.server.watch(&self.id, |job| job.waiting_for.starts_with("the broker")).await;
    }
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_worker_is_killed() {
    let mut scene = Scene::begin(0).await;
    scene.workers[scene.victim].kill().await;
    scene.assert_unfinished().await;
    scene.ends_exactly().await;
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_worker_is_frozen_past_the_acknowledgement_time_and_resumed() {
    let scene = Scene::begin(1).await;
    // The others would finish the job meanwhile, and leave nothing for the victim to repeat.
    scene.signal_workers("STOP").await;
    scene.server.waiting_for_a_worker(&scene.id).await;
    // The server has waited the acknowledgement time, and the broker's own began a little later.
    tokio::time::sleep(Duration::from_secs(1)).await;
    let victim = &scene.workers[scene.victim];
    let other = &scene.workers[(scene.victim + 1) % 3];
    let begun = other.tasks_begun().len();
    other.signal("CONT").await;
    other.begins_a_task_after(begun).await;
    victim.signal("CONT").await;
    scene.signal_workers("CONT").await;
    scene.ends_exactly().await;
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn the_broker_is_killed() {
    let mut scene = Scene::begin(2).await;
    scene.kill_broker().await;
    scene.broker.revive().await;
    scene.ends_exactly().await;
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn the_broker_comes_back_without_its_store() {
    let mut scene = Scene::begin(3).await;
    scene.kill_broker().await;
    std::fs::remove_dir_all(scene.broker.home.path("store")).unwrap();
    scene.broker.revive().await;
    scene.server.resends_lost_tasks().await;
    scene.ends_exactly().await;
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn the_server_is_killed() {
    let mut scene = Scene::begin(4).await;
    let before = units_done(&scene.server.watch(&scene.id, |_| true).await);
    let home = scene.server.kill().await;
    scene.server = scene.broker.serve(&home, "").await;
    let resumed = scene.server.resumes().await;
    assert!(resumed >= before, "{resumed} of {before} units were kept");
    scene.ends_exactly().await;
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_worker_that_is_told_to_stop_says_so_and_exits_cleanly() {
    let broker = Broker::start().await;
    let server = broker.serve(&Home::new(), "").await;
    let id = server.start_job(HUGE_N, false).await;
    server.waiting_for_a_worker(&id).await;
    let endless = Impostor::join(&broker).await.leave_an_endless_task().await;
    let mut leaver = broker.worker("leaver").await;
    assert_eq!(leaver.begins_a_task().await.units, endless);
    server.watch(&id, |job| job.workers.iter().any(|worker| worker.name == "leaver")).await;
    leaver.signal("TERM").await;
    assert!(leaver.exit().await.success());
    server.waiting_for_a_worker(&id).await;
    assert_eq!(broker.worker("heir").await.begins_a_task().await.units, endless);
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn another_worker_goes_on_inside_the_unit_of_one_that_is_stopped_or_killed() {
    let interrupt = async |signal| {
        let broker = Broker::start().await;
        let server = broker.serve(&Home::new(), "").await;
        let mut first = broker.launch_worker(NAMES[0], "--kernel portable");
        let id = server.start_job(LONG_N, false).await;
        server.watch(&id, |job| job.progress.unwrap().units_in_progress > 0.0).await;
        first.signal(signal).await;
        first.exit().await;
        broker.worker(NAMES[1]).await.resumes_a_unit().await;
    };
    tokio::join!(interrupt("TERM"), interrupt("KILL"));
}
