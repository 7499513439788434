//! BatchCount.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures::{Stream, StreamExt, TryStreamExt, stream};
use tonic::{Code, Streaming};

use crate::calls::*;
use crate::problems::*;
use crate::support::proto::batch_count_response::Result as Answer;
use crate::support::proto::*;
use crate::support::sizes::{ALLOW_LONG, LONG_N};
use crate::support::{Server, eventually, serve};

/// Sends `requests` with their positions as ids.
async fn send(
    server: &Server,
    requests: impl Stream<Item = CountRequest> + Send + 'static,
) -> Streaming<BatchCountResponse> {
    let item = |(id, request): (usize, _)| BatchCountRequest {
        id: id.to_string(),
        request: Some(request),
    };
    server.queens().batch_count(requests.enumerate().map(item)).await.unwrap().into_inner()
}

/// The answers, in the order of the requests.
async fn batch(server: &Server, requests: &[CountRequest]) -> Vec<Answer> {
    let answers = send(server, stream::iter(requests.to_vec())).await;
    let mut answers: Vec<_> = answers.try_collect().await.unwrap();
    answers.sort_by_key(|answer| answer.id.parse::<usize>().unwrap());
    assert!(answers.iter().map(|it| it.id.parse::<usize>().unwrap()).eq(0..requests.len()));
    answers.into_iter().map(|answer| answer.result.unwrap()).collect()
}

fn response(answer: &Answer) -> &CountResponse {
    match answer {
        Answer::Response(response) => response,
        Answer::Error(error) => panic!("{error:?}"),
    }
}

fn random_requests(seed: u64) -> impl Iterator<Item = CountRequest> {
    let mut dice = Dice(seed);
    std::iter::repeat_with(move || constrained(8, dice.constraints(8)))
}

#[tokio::test]
async fn a_batch_gives_the_oracles_counts_and_is_all_hits_after_a_restart() {
    let server = serve("").await;
    let requests = Vec::from_iter(random_requests(5).take(1500));
    let first = batch(&server, &requests).await;
    let server = server.kill().await.serve("").await;
    for ((request, first), second) in
        requests.iter().zip(&first).zip(&batch(&server, &requests).await)
    {
        let expected = solutions(8, &request.constraints, false).len().to_string();
        assert_eq!((&response(first).count, &response(second).count), (&expected, &expected));
        assert!(response(second).cached);
    }
    assert_eq!(server.stats().await.computations, 0);
    assert_eq!(batch(&server, &[]).await, []);
}

#[tokio::test]
async fn a_bad_item_gets_its_own_error_and_the_rest_go_on() {
    let server = serve("").await;
    let item = |id: &str, request| BatchCountRequest { id: id.to_owned(), request };
    let items = [
        item("negative", Some(empty(-1))),
        item("absent", None),
        item("huge", Some(empty(30))),
        item("huge and constrained", Some(constrained(30, blocked(&[(0, 1)])))),
        item("unknown", Some(in_mode(CacheMode::Only, empty(9)))),
        item(&"€".repeat(400), Some(empty(8))),
        item("'); DROP TABLE results; --", Some(empty(8))),
    ];
    let answers = all(server.queens().batch_count(stream::iter(items)).await).await.unwrap();
    let answers =
        HashMap::<_, _>::from_iter(answers.into_iter().map(|it| (it.id, it.result.unwrap())));
    for (id, code, reason) in [
        ("negative", Code::InvalidArgument, "INVALID_FIELD"),
        ("absent", Code::InvalidArgument, "MISSING_FIELD"),
        ("huge", Code::FailedPrecondition, "TOO_LONG"),
        ("huge and constrained", Code::FailedPrecondition, "TOO_LONG"),
        ("unknown", Code::NotFound, "NOT_CACHED"),
        (&"€".repeat(341), Code::InvalidArgument, "INVALID_FIELD"),
    ] {
        let Answer::Error(error) = &answers[id] else { panic!("{id} was answered") };
        assert_eq!((error.code, &*error.reason), (code.into(), reason));
    }
    assert_eq!(response(&answers["'); DROP TABLE results; --"]).count, "92");
}

#[tokio::test]
async fn duplicates_are_computed_once() {
    let server = serve("").await;
    let mirrored = [queens(&[(0, 0)]), queens(&[(0, 11)])].map(|it| constrained(12, it));
    let kinds = [&mirrored[..], &[empty(8), empty(16)]].concat();
    let requests = Vec::from_iter(kinds.iter().cycle().take(4000).cloned());
    let expected = ["500".to_owned(), "500".to_owned(), total(8), total(16)];
    for (answer, expected) in batch(&server, &requests).await.iter().zip(expected.iter().cycle()) {
        assert_eq!(&response(answer).count, expected);
    }
    assert_eq!(server.stats().await.computations, 3);
}

#[tokio::test]
async fn hits_and_tiny_misses_do_not_wait_behind_slow_misses() {
    let server = serve(&format!("--threads 1 {ALLOW_LONG}")).await;
    server.count(empty(8)).await;
    let slow = (0..20).map(|row| constrained(LONG_N, blocked(&[(row / 10, row % 10)])));
    let requests = stream::iter(slow.chain([empty(8), empty(9)])).chain(stream::pending());
    let answers = send(&server, requests).await.take(2).map(|answer| answer.unwrap().id);
    assert_eq!(eventually("two answers", answers.collect::<Vec<_>>()).await, ["20", "21"]);
}

#[tokio::test]
async fn every_answer_received_before_kill_9_is_a_hit_afterwards() {
    let server = serve("").await;
    let mut answers = send(&server, stream::iter(random_requests(6))).await;
    let mut received = Vec::new();
    while received.len() < 3000 {
        received.push(answers.message().await.unwrap().unwrap());
    }
    let home = server.kill().await;
    while let Ok(Some(answer)) = answers.message().await {
        received.push(answer);
    }

    let ids = Vec::from_iter(received.iter().map(|answer| answer.id.parse::<usize>().unwrap()));
    let sent = Vec::from_iter(random_requests(6).take(ids.iter().max().unwrap() + 1));
    let again = Vec::from_iter(ids.iter().map(|&id| in_mode(CacheMode::Only, sent[id].clone())));
    for (before, after) in received.iter().zip(batch(&home.serve("").await, &again).await) {
        assert_eq!(response(before.result.as_ref().unwrap()).count, response(&after).count);
    }
}

#[cfg(target_os = "linux")]
#[tokio::test(flavor = "multi_thread")]
async fn a_client_that_reads_no_answers_is_made_to_stop_sending() {
    let server = serve("").await;
    let sent = Arc::new(AtomicUsize::new(0));
    let counter = sent.clone();
    let endless = stream::repeat_with(move || {
        counter.fetch_add(1, Ordering::Relaxed);
        empty(8)
    });
    let mut answers = send(&server, endless).await;
    answers.message().await.unwrap();
    server.falls_idle().await;
    assert!(sent.load(Ordering::Relaxed) < 1_000_000);
    assert!(server.peak_memory() < 100 << 20);
}
