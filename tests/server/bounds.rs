//! Overload: what is refused, what is still served, and that one client leaves room for another.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use bytes::Bytes;
use futures::{StreamExt, stream};
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;
use tonic::transport::Channel;
use tonic::{Code, Status};
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use tonic_types::StatusExt;

use crate::calls::*;
use crate::problems::*;
use crate::support::jobs::job_for;
use crate::support::proto::job_service_client::JobServiceClient;
use crate::support::proto::n_queens_service_client::NQueensServiceClient;
use crate::support::proto::*;
use crate::support::sizes::{ALLOW_LONG, LONG_N};
use crate::support::{Home, eventually, poll_until, serve};

#[track_caller]
fn assert_overloaded<T: std::fmt::Debug>(outcome: Result<T, Status>, flag: &str) {
    let status = outcome.as_ref().unwrap_err();
    assert!(status.message().contains(flag), "{status}");
    assert_eq!(status.get_details_retry_info().unwrap().retry_delay, Some(Duration::from_secs(1)));
    assert_eq!(failure(outcome), Failure::new(Code::ResourceExhausted, "OVERLOADED"));
}

async fn is_healthy(channel: Channel) -> bool {
    HealthClient::new(channel).check(HealthCheckRequest::default()).await.is_ok()
}

#[tokio::test]
async fn a_full_queue_refuses_new_work_and_still_serves_hits_and_health() {
    let server = serve(&format!("--max-queued 1 {ALLOW_LONG}")).await;
    let heat_map = |n| CountBySquareRequest { n: Some(n), constraints: None };
    server.queens().count_by_square(heat_map(8)).await.unwrap();
    server.find(8, None, 0).await;
    let long = server.count_in_progress(empty(LONG_N)).await;

    let mut other = server.queens_on_new_connection();
    let flag = "--max-queued";
    assert_overloaded(other.count(empty(9)).await, flag);
    assert_overloaded(other.count_by_square(heat_map(9)).await, flag);
    assert_overloaded(other.find(FindRequest { n: Some(9), ..Default::default() }).await, flag);
    assert_overloaded(
        other.estimate(EstimateRequest { n: Some(9), ..Default::default() }).await,
        flag,
    );
    assert!(server.count(empty(8)).await.cached && server.find(8, None, 0).await.cached);
    assert!(other.count_by_square(heat_map(8)).await.unwrap().get_ref().cached);
    assert_eq!(
        server.home.run(&format!("count 8 --server {}", server.address)).await.stdout,
        "92\n"
    );
    assert!(is_healthy(server.new_channel()).await);

    drop(long);
    poll_until("there is room", async || other.count(empty(9)).await.is_ok()).await;
}

#[tokio::test]
async fn a_client_with_hundreds_of_long_requests_leaves_places_and_time_for_another() {
    let server = serve(&format!("--threads 1 --max-queued 400 {ALLOW_LONG}")).await;
    let long = |at| {
        server.try_count(constrained(LONG_N, blocked(&[(0, 1), (1 + at / LONG_N, at % LONG_N)])))
    };
    let mut flood = stream::iter(0..300).map(long).buffer_unordered(300);
    for _ in 0..100 {
        assert_overloaded(flood.next().await.unwrap(), "its whole share");
    }
    let answer =
        eventually("another's count", server.queens_on_new_connection().count(empty(15))).await;
    assert_eq!(answer.unwrap().get_ref().count, total(15));
}

#[tokio::test]
async fn streams_past_their_limit_are_refused_until_one_ends() {
    let server = serve("--max-streams 2").await;
    let mut clients = [(); 3].map(|()| server.queens_on_new_connection());
    let first = clients[0].stream_solutions(packed(18)).await.unwrap();
    assert_overloaded(clients[0].stream_solutions(packed(8)).await, "its whole share");
    let _second = clients[1].batch_count(stream::pending()).await.unwrap();
    assert_overloaded(clients[2].stream_solutions(packed(8)).await, "--max-streams");
    assert_eq!(server.count(empty(8)).await.count, "92");
    assert!(is_healthy(server.new_channel()).await);
    drop(first);
    poll_until("there is room", async || server.batches(packed(8)).await.is_ok()).await;
}

#[tokio::test]
async fn a_connection_past_the_limit_gets_health_and_a_refusal() {
    let server = serve("--max-connections 2").await;
    let mut second = server.queens_on_new_connection();
    server.count(empty(8)).await;
    second.count(empty(8)).await.unwrap();
    let surplus = server.new_channel();
    assert!(is_healthy(surplus.clone()).await);
    assert_overloaded(
        NQueensServiceClient::new(surplus).count(empty(8)).await,
        "--max-connections",
    );
    assert!(server.count(empty(8)).await.cached);
    drop(second);
    poll_until("there is room", async || {
        server.queens_on_new_connection().count(empty(8)).await.is_ok()
    })
    .await;
}

#[tokio::test]
async fn silent_connections_make_way_for_those_that_call() {
    let server = serve("--max-connections 20").await;
    server.count(empty(8)).await;
    let mut silent = Vec::new();
    for _ in 0..100 {
        silent.push(TcpStream::connect(&server.address).await.unwrap());
    }
    server.queens_on_new_connection().count(empty(8)).await.unwrap();
    for socket in &mut silent[..80] {
        eventually("it is closed", socket.read_to_end(&mut Vec::new())).await.unwrap();
    }
    assert!(server.count(empty(8)).await.cached);
}

#[tokio::test]
async fn one_clients_jobs_leave_room_in_the_queue_and_among_those_that_run() {
    let server = serve("--max-jobs 40 --memory 64MiB").await;
    let long = |column| CreateJobRequest {
        constraints: blocked(&[(0, 1), (1, column)]),
        ..job_for(LONG_N)
    };
    for column in 0..20 {
        server.create(long(column)).await;
    }
    assert_overloaded(server.jobs().create_job(long(20)).await, "--max-jobs");
    let id = server.create(long(0)).await.id;

    let theirs = JobServiceClient::new(server.new_channel()).create_job(job_for(8)).await;
    assert_eq!(server.finished(&theirs.unwrap().into_inner().job.unwrap().id).await.count, "92");
    server.jobs().cancel_job(CancelJobRequest { id }).await.unwrap();
    server.create(long(20)).await;
}

#[tokio::test]
async fn a_batch_that_is_held_back_does_not_hold_up_its_connection() {
    let server = serve(ALLOW_LONG).await;
    server.count(empty(8)).await;
    let item = BatchCountRequest { id: "x".repeat(100), request: Some(empty(LONG_N)) };
    let sent = Arc::new(AtomicUsize::new(0));
    let counter = sent.clone();
    let items = stream::repeat(item).inspect(move |_| _ = counter.fetch_add(1, Relaxed));
    let _batch = server.queens().batch_count(items).await.unwrap();
    poll_until("the batch is held back", async || {
        let before = sent.load(Relaxed);
        let hit = eventually("a hit", server.count(empty(8))).await;
        // The server reads this many, and the transport holds some more.
        hit.cached && before > 8192 && sent.load(Relaxed) == before
    })
    .await;
}

#[tokio::test]
async fn a_message_that_is_too_large_fails_its_batch_after_the_items_before_it() {
    let server = serve("--max-message-size 1KiB").await;
    let item = |id: String| BatchCountRequest { id, request: Some(empty(8)) };
    let items = stream::iter([item("small".into()), item("x".repeat(1024))]);
    let mut answers = server.queens().batch_count(items).await.unwrap().into_inner();
    assert_eq!(answers.message().await.unwrap().unwrap().id, "small");
    assert_eq!(
        failure(answers.message().await),
        Failure::new(Code::OutOfRange, "MESSAGE_TOO_LARGE")
    );

    let chunk = ImportCacheRequest { data: Bytes::from(vec![0; 2000]) };
    let imported = server.cache().import_cache(stream::iter([chunk])).await;
    assert_eq!(failure(imported), Failure::new(Code::OutOfRange, "MESSAGE_TOO_LARGE"));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn lengths_that_are_only_announced_take_no_memory_and_nobodys_room() {
    let home = Home::new();
    let server = home.launch(home.capped(512, "serve").env("TOKIO_WORKER_THREADS", "2")).await;
    let announce = |path, length| announce(server.channel.clone(), path, length);
    let too_large = Failure::new(Code::OutOfRange, "MESSAGE_TOO_LARGE");
    let count = "/nqueens.v1.NQueensService/Count";
    assert_eq!(failure(announce(count, u32::MAX).await), too_large);
    assert_eq!(failure(announce("/grpc.health.v1.Health/Check", 1 << 20).await), too_large);

    // Buffers for all of these would take 1.6 GiB.
    let mut flood = stream::iter(0..100).map(|_| announce(count, 16 << 20)).buffer_unordered(100);
    let large = constrained(8, blocked(&vec![(0, 0); 500_000]));
    tokio::select! {
        biased;
        ended = flood.next() => panic!("{ended:?}"),
        response = server.count(large) => assert_eq!(response.count, "88"),
    }
}
