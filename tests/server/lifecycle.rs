//! Fairness, cancellation, deadlines, health, reflection and shutdown.

use std::time::Duration;

use futures::stream;
use tonic::{Code, Request};
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use crate::calls::*;
use crate::problems::*;
use crate::support::proto::*;
use crate::support::sizes::{ALLOW_LONG, LONG_N, size_taking};
use crate::support::{eventually, poll_until, serve};

/// A count that outlasts any test.
fn endless() -> CountRequest {
    empty(LONG_N)
}

#[tokio::test]
async fn small_requests_are_answered_while_a_long_one_holds_the_only_thread() {
    let server = serve(&format!("--threads 1 {ALLOW_LONG}")).await;
    let _long = server.count_in_progress(endless()).await;
    assert_eq!(eventually("a count", server.count(empty(13))).await.count, total(13));
    assert_eq!(eventually("a stream", server.boards(packed(8))).await.len(), 92);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn work_goes_on_for_the_last_caller_and_stops_when_it_leaves() {
    let server = serve(ALLOW_LONG).await;
    let first = server.count_in_progress(endless()).await;
    let mut second = server.count_in_progress(endless()).await;
    drop(first);
    for _ in 0..3 {
        assert!(second.message().await.unwrap().is_some());
    }
    assert_eq!(server.stats().await.computations, 1);
    drop(second);
    server.falls_idle().await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn work_stops_when_its_client_is_killed() {
    let server = serve(ALLOW_LONG).await;
    let command = format!("count {LONG_N} --server http://{}", server.address);
    let mut client = server.home.command(&command).spawn().unwrap();
    poll_until("it counts", async || server.stats().await.computations == 1).await;
    client.kill().await.unwrap();
    server.falls_idle().await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_deadline_ends_a_stream_and_its_work() {
    let server = serve(ALLOW_LONG).await;
    let mut request = Request::new(WatchCountRequest { request: Some(endless()) });
    request.set_timeout(Duration::from_secs(1));
    let outcome = all(server.queens().watch_count(request).await).await;
    assert_eq!(failure(outcome), Failure::new(Code::DeadlineExceeded, "OUT_OF_TIME"));
    server.falls_idle().await;
}

#[tokio::test]
async fn a_count_that_misses_its_deadline_stops_and_goes_on_when_asked_again() {
    let server = serve(ALLOW_LONG).await;
    let mut deadline = Duration::from_millis(250);
    poll_until("a checkpoint", async || {
        // Sooner or later it leaves time for a unit.
        deadline *= 2;
        let mut request = Request::new(endless());
        request.set_timeout(deadline);
        // tonic's client has a timer of its own, which says CANCELLED.
        let code = server.queens().count(request).await.unwrap_err().code();
        assert!([Code::DeadlineExceeded, Code::Cancelled].contains(&code));
        server.has_saved_a_unit()
    })
    .await;
    poll_until("the call ends", async || server.metric("queue_depth").await == Some(0.0)).await;
    let server = server.kill().await.serve(ALLOW_LONG).await;
    let _again = server.count_in_progress(endless()).await;
    assert!(server.resumes().await > 0);
}

#[tokio::test]
async fn the_servers_own_time_limit_ends_a_call() {
    // With so many threads allowed, the estimate of the time is too low to refuse the call.
    let server = serve("--max-call-time 100ms --threads 64 --kernel portable").await;
    let n = size_taking(2.0).await;
    let outcome = server.try_count(empty(n)).await;
    assert!(outcome.as_ref().unwrap_err().message().contains("--max-call-time"));
    assert_eq!(failure(outcome), Failure::new(Code::DeadlineExceeded, "OUT_OF_TIME"));
    if cfg!(target_os = "linux") {
        server.falls_idle().await;
        assert!(!server.is_cached(empty(n)).await, "the count went on to its end");
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_stalled_reader_holds_no_thread_and_does_not_grow_memory() {
    let server = serve("--threads 1").await;
    let mut stalled = server.queens_on_new_connection();
    let mut batches = stalled.stream_solutions(packed(18)).await.unwrap().into_inner();
    batches.message().await.unwrap();
    server.falls_idle().await;
    // All the boards would take 11 GiB.
    assert!(server.peak_memory() < 100 << 20);
    assert_eq!(server.count(empty(12)).await.count, total(12));
    assert!(batches.message().await.unwrap().is_some());
}

#[cfg(unix)]
#[tokio::test]
async fn a_signal_ends_the_server_cleanly_despite_long_and_stalled_calls() {
    for signal in ["TERM", "INT"] {
        let mut server = serve(ALLOW_LONG).await;
        let mut long = server.count_in_progress(endless()).await;
        let _stalled = server.queens_on_new_connection().stream_solutions(packed(18)).await;
        let mut health = HealthClient::new(server.channel.clone());
        let mut health = health.watch(HealthCheckRequest::default()).await.unwrap().into_inner();
        assert_eq!(health.message().await.unwrap().unwrap().status(), ServingStatus::Serving);

        server.signal(signal).await;
        assert_eq!(health.message().await.unwrap().unwrap().status(), ServingStatus::NotServing);
        let end = loop {
            if let Err(status) = long.message().await {
                break status;
            }
        };
        assert_eq!(failure(Err::<(), _>(end)), Failure::new(Code::Unavailable, "SHUTTING_DOWN"));
        assert!(server.exit().await.success());
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_draining_server_finishes_its_calls_refuses_new_ones_and_says_so_in_health() {
    let mut server = serve("--drain-time 1h").await;
    let mut batches = server.queens().stream_solutions(packed(15)).await.unwrap().into_inner();
    server.signal("TERM").await;
    poll_until("a new connection hears of it", async || {
        let health =
            HealthClient::new(server.new_channel()).check(HealthCheckRequest::default()).await;
        health.unwrap().get_ref().status() == ServingStatus::NotServing
    })
    .await;
    let refused = server.queens_on_new_connection().count(empty(8)).await;
    assert_eq!(failure(refused), Failure::new(Code::Unavailable, "SHUTTING_DOWN"));
    let mut boards = 0;
    while let Some(batch) = batches.message().await.unwrap() {
        boards += batch.board_count;
    }
    assert_eq!(boards, TOTALS[15]);
    assert!(server.exit().await.success());
}

#[tokio::test]
async fn every_service_reports_its_health_and_is_listed_by_both_versions_of_reflection() {
    macro_rules! listed {
        ($channel:expr, $version:ident) => {{
            use tonic_reflection::pb::$version::server_reflection_client::ServerReflectionClient;
            use tonic_reflection::pb::$version::{
                ServerReflectionRequest, server_reflection_request,
            };
            let list = server_reflection_request::MessageRequest::ListServices(String::new());
            let request =
                ServerReflectionRequest { host: String::new(), message_request: Some(list) };
            let mut client = ServerReflectionClient::new($channel.clone());
            format!("{:?}", all(client.server_reflection_info(stream::iter([request])).await).await)
        }};
    }
    let server = serve("").await;
    let lists = [listed!(server.channel, v1), listed!(server.channel, v1alpha)];
    for name in ["NQueensService", "CacheService", "JobService", "AdminService"] {
        let service = format!("nqueens.v1.{name}");
        assert!(lists.iter().all(|list| list.contains(&service)), "{lists:?}");
        let health =
            HealthClient::new(server.channel.clone()).check(HealthCheckRequest { service }).await;
        assert_eq!(health.unwrap().into_inner().status(), ServingStatus::Serving);
    }
}
