//! Brokers that restart, lose a member, or restrict their users.

use std::time::Duration;

use crate::impostor::{Impostor, RESULTS_STREAM, work_stream};
use crate::support::broker::{Broker, hear};
use crate::support::jobs::units_done;
use crate::support::problems::total;
use crate::support::proto::Job;
use crate::support::sizes::{HUGE_N, size_taking};
use crate::support::wire::RollCall;
use crate::support::{Home, Server, poll_until, seals};

/// Stops the broker for longer than the acknowledgement time, and keeps its store.
async fn restart(broker: &mut Broker, server: &Server, id: &str) {
    // At this signal the broker saves what it has delivered. Unasked, it does so a moment later.
    broker.process.signal("INT").await;
    broker.process.exit().await;
    server.watch(id, |job| job.waiting_for.starts_with("the broker")).await;
    tokio::time::sleep(Duration::from_secs(4)).await;
    broker.revive().await;
    server.watch(id, |job| !job.waiting_for.starts_with("the broker")).await;
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn after_a_restart_of_the_broker_the_server_sends_no_task_again() {
    let mut broker = Broker::start().await;
    let server = broker.serve(&Home::new(), "").await;
    let id = server.start_job(HUGE_N, false).await;
    server.waiting_for_a_worker(&id).await;
    let holder = Impostor::join(&broker).await;
    let _in_hand = [holder.take_task("holder").await, holder.take_task("holder").await];
    restart(&mut broker, &server, &id).await;

    // The server looks for lost tasks every second and gives each three chances, which is less time
    // than these take.
    let listener = Impostor::join(&broker).await;
    let mut calls = listener.listen("nqueens.roll-call").await;
    for _ in 0..3 {
        hear(&mut calls, |_: &RollCall| true).await;
    }
    assert_eq!(listener.messages_in(&work_stream()).await, 2);
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn after_a_restart_of_the_broker_no_worker_repeats_a_task_that_is_in_hand() {
    let mut broker = Broker::start().await;
    let server = broker.serve(&Home::new(), "").await;
    let id = server.start_job(HUGE_N, false).await;
    server.waiting_for_a_worker(&id).await;
    let endless = Impostor::join(&broker).await.leave_an_endless_task().await;
    let holder = broker.worker("holder").await;
    assert_eq!(holder.begins_a_task().await.units, endless);
    restart(&mut broker, &server, &id).await;
    server.watch(&id, |job| job.waiting_for.is_empty()).await;

    // The broker delivers it again unless its holder is heard first, so this settles that race.
    // The endless task is the third message.
    let acknowledgement = format!("$JS.ACK.{}.workers.1.3.3.0.0", work_stream());
    Impostor::join(&broker).await.say(&acknowledgement, b"-NAK".into()).await;
    let other = broker.worker("other").await;
    assert_eq!(other.leaves_a_task_to_its_holder().await, endless);
    assert!(other.tasks_begun().iter().all(|task| task.units != endless));
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_job_finishes_after_the_leading_one_of_three_members_is_killed() {
    let mut members = Broker::start_cluster(3).await;
    let n = size_taking(2.0).await;
    let urls = format!("--nats {}", Vec::from_iter(members.iter().map(Broker::url)).join(","));
    let server = Home::new()
        .serve(&format!("{urls} --threads 0 --checkpoint-interval 20ms --nats-ack-wait 3s"))
        .await;
    let worker = members[0].launch_worker("ada", &urls);
    let id = server.start_job(n, false).await;
    server.watch(&id, |job| units_done(job) > 0).await;
    worker.signal("STOP").await;

    let observer = Impostor::join(&members[0]).await;
    let mut leader = None;
    poll_until("replicas", async || {
        let has_result_replicas = observer.leader_of(RESULTS_STREAM).await.is_some();
        leader = observer.leader_of(&work_stream()).await;
        has_result_replicas && leader.is_some()
    })
    .await;
    // The members are named "m0", "m1" and so on.
    let index: usize = leader.unwrap()[1..].parse().unwrap();
    members[index].process.kill().await;
    assert_eq!(server.job(&id).await.unwrap().count, "");
    worker.signal("CONT").await;
    assert_eq!(server.finished(&id).await.count, total(n));
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn ending_one_job_leaves_the_tasks_of_another_as_they_are() {
    let broker = Broker::start().await;
    let server = broker.serve(&Home::new(), "").await;
    let impostor = Impostor::join(&broker).await;
    let mut ids = Vec::new();
    for double_check in [false, true] {
        let id = server.start_job(HUGE_N, double_check).await;
        ids.push(server.waiting_for_a_worker(&id).await.id);
    }
    let held = impostor.take_task("ada").await;
    poll_until("both windows fill", async || impostor.messages_in(&work_stream()).await == 4).await;
    let other_job = if held.task.double_check { &ids[0] } else { &ids[1] };
    server.run(&format!("job cancel {other_job}")).await.ok();
    poll_until("its tasks go", async || impostor.messages_in(&work_stream()).await == 2).await;
    assert_eq!(impostor.tasks_left().await, 2);
}

/// A broker whose configuration file has this text.
async fn broker_with(configuration: &str) -> Broker {
    let home = Home::new();
    home.write("nats.conf", configuration);
    Broker::start_in(home, "--config nats.conf").await
}

/// The flag with which a program reaches `broker` as the user `name`.
fn as_user(broker: &Broker, name: &str) -> String {
    format!("--nats nats://{name}:secret@127.0.0.1:{}", broker.port)
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn an_account_that_requires_a_size_for_each_stream_gets_one() {
    let broker = broker_with(
        "accounts { team { jetstream { max_bytes_required: true }, users = [{user: a, password: secret}] } }
         no_auth_user: a",
    )
    .await;
    let server = broker.serve(&Home::new(), "").await;
    let _worker = broker.worker("ada").await;
    assert_eq!(server.finished(&server.start_job(15, false).await).await.count, total(15));
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn the_documented_permissions_suffice_and_a_job_says_which_one_a_worker_lacks() {
    let user = |name, more| {
        let subjects = format!(r#"["nqueens.>", "$JS.ACK.>", "_INBOX.>" {more}]"#);
        format!(
            "{{user: {name}, password: secret, permissions: {{publish: {subjects}, subscribe: {subjects}}}}}"
        )
    };
    let users = [user("full", r#", "$JS.API.>""#), user("short", "")].join(",");
    let broker = broker_with(&format!("authorization {{ users = [{users}] }}")).await;
    let serve =
        async |name| Home::new().serve(&format!("{} --threads 0", as_user(&broker, name))).await;
    let is_named = |job: &Job| job.waiting_for.contains("Violation for Publish to \"$JS.API.");
    let denied = serve("short").await;
    denied.watch(&denied.start_job(15, false).await, is_named).await;

    let server = serve("full").await;
    let id = server.start_job(15, false).await;
    let _short = broker.launch_worker("bob", &as_user(&broker, "short"));
    assert!(server.watch(&id, is_named).await.waiting_for.contains("bob refuses"));
    let _full = broker.launch_worker("ada", &as_user(&broker, "full"));
    assert_eq!(server.finished(&id).await.count, total(15));
}

#[cfg(unix)]
#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_jobs_channel_rests_on_the_host_name_that_it_began_with() {
    let broker = Broker::start().await;
    let impostor = Impostor::join(&broker).await;
    let mut calls = impostor.listen("nqueens.roll-call").await;
    let mut next_call =
        async |other_than| hear(&mut calls, |call: &RollCall| call.sitting != other_than).await;
    let server = broker.serve(&Home::new(), "").await;
    let id = server.start_job(HUGE_N, false).await;
    let first = next_call(0).await;
    let home = server.stop().await;

    // A test cannot rename its machine, so it renames the one that the job remembers.
    let description: String =
        home.sql().query_row("SELECT description FROM jobs", [], |row| row.get(0)).unwrap();
    let mut job: serde_json::Value = serde_json::from_str(&description).unwrap();
    assert!(job["first_host"].is_string());
    job["first_host"] = "an earlier container".into();
    let description = job.to_string();
    let checksum = seals::checksum(&[id.as_bytes(), description.as_bytes()]);
    home.sql()
        .execute("UPDATE jobs SET description = ?, checksum = ?", (description, checksum))
        .unwrap();
    let _server = broker.serve(&home, "").await;
    assert_ne!(next_call(first.sitting).await.channel, first.channel, "the present name was used");
}

#[cfg(target_os = "linux")]
#[tokio::test]
#[ignore = "needs user namespaces, and nats-server"]
async fn a_jobs_channel_outlasts_the_move_of_the_default_cache_and_a_new_host_name() {
    let broker = Broker::start().await;
    let impostor = Impostor::join(&broker).await;
    let mut calls = impostor.listen("nqueens.roll-call").await;
    let home = Home::new();
    let mut seen: Vec<RollCall> = Vec::new();
    for (host, flags) in
        [("first", "--cache data/nqueens/cache-first.db"), ("second", ""), ("third", "")]
    {
        let serve = format!("serve --threads 0 --nats {} {flags}", broker.url());
        let mut command = home.apart(&format!("hostname {host}"), &serve);
        let server = home.launch(command.env_remove("NQUEENS_CACHE")).await;
        server.start_job(HUGE_N, false).await;
        let is_new = |call: &RollCall| seen.iter().all(|earlier| earlier.sitting != call.sitting);
        let call = hear(&mut calls, is_new).await;
        seen.push(call);
        server.stop().await;
    }
    assert!(seen.iter().all(|call| call.channel == seen[0].channel), "{seen:?}");
}
