//! Clients that neither call, send nor read are let go, and those that wait for the server are not.

use futures::{StreamExt, stream};
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;
use tonic::Code;

use crate::calls::*;
use crate::problems::*;
use crate::support::proto::*;
use crate::support::sizes::{LONG_N, size_to_interrupt};
use crate::support::{eventually, poll_until, serve};

fn too_idle() -> Failure {
    Failure::new(Code::DeadlineExceeded, "IDLE_TOO_LONG")
}

#[tokio::test]
async fn a_silent_connection_is_closed() {
    let server = serve("--idle-timeout 300ms").await;
    let mut socket = TcpStream::connect(&server.address).await.unwrap();
    eventually("it is closed", socket.read_to_end(&mut Vec::new())).await.unwrap();
}

#[tokio::test]
async fn a_stalled_reader_loses_its_place_and_can_resume() {
    let server = serve("--idle-timeout 1s --max-streams 1").await;
    let mut stalled = server.queens_on_new_connection();
    let mut batches = stalled.stream_solutions(packed(18)).await.unwrap().into_inner();
    let mut last = batches.message().await.unwrap().unwrap();
    poll_until("its place is free", async || server.batches(packed(4)).await.is_ok()).await;
    while let Ok(batch) = batches.message().await {
        last = batch.unwrap();
    }
    let rest =
        StreamSolutionsRequest { resume_token: last.resume_token, limit: Some(1), ..packed(18) };
    let next = &server.batches(rest).await.unwrap()[0];
    assert_eq!(next.first_index, last.first_index + last.board_count);
}

#[tokio::test]
async fn a_request_or_an_upload_that_never_ends_fails() {
    let server = serve("--idle-timeout 500ms").await;
    let request = announce(server.new_channel(), "/nqueens.v1.NQueensService/Count", 10);
    assert_eq!(failure(request.await), too_idle());
    assert_eq!(failure(server.cache().import_cache(stream::pending()).await), too_idle());
}

#[tokio::test]
async fn a_batch_is_idle_only_once_all_its_items_are_answered() {
    let n = size_to_interrupt().await;
    let server = serve("--idle-timeout 300ms --threads 1").await;
    let slow = BatchCountRequest { id: String::new(), request: Some(empty(n)) };
    let items = stream::iter([slow]).chain(stream::pending());
    let mut answers = server.queens().batch_count(items).await.unwrap().into_inner();
    let answer = answers.message().await.unwrap().unwrap().result.unwrap();
    assert!(matches!(answer, batch_count_response::Result::Response(it) if it.count == total(n)));
    assert_eq!(failure(answers.message().await), too_idle());
}

#[tokio::test]
async fn a_call_that_waits_for_the_server_is_not_idle() {
    let server = serve("--idle-timeout 300ms").await;
    let budget =
        estimate_request::Effort::TimeBudget(prost_types::Duration { seconds: 2, nanos: 0 });
    let request = EstimateRequest { n: Some(LONG_N), effort: Some(budget), ..Default::default() };
    server.queens().estimate(request).await.unwrap();
}
