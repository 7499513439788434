//! The index of all solutions: when it is built, what it answers, and whom it gives way to.

use futures::future::join_all;

use crate::calls::*;
use crate::problems::*;
use crate::support::proto::batch_count_response::Result as Answer;
use crate::support::proto::*;
use crate::support::sizes::{ALLOW_LONG, HUGE_N, LONG_N, NEWEST_VERSION};
use crate::support::{Server, poll_until, serve};

/// Distinct problems of size `n` with three blocked squares, which plans take long over.
fn open_boards(n: i32) -> impl Iterator<Item = CountRequest> {
    (0..n * n).map(move |at| constrained(n, blocked(&[(1, 2), (4, at / n), (6, at % n)])))
}

fn provenance(response: &CountResponse) -> &Provenance {
    response.provenance.as_ref().unwrap()
}

impl Server {
    /// The answers to one batch, in the order of its requests.
    async fn count_many(&self, requests: Vec<CountRequest>) -> Vec<CountResponse> {
        let messages = all(self.queens().count_many(CountManyRequest { requests }).await).await;
        let mut answers = Vec::from_iter(messages.unwrap().into_iter().flat_map(|it| it.answers));
        answers.sort_by_key(|answer| answer.id.parse::<usize>().unwrap());
        let response = |answer: BatchCountResponse| match answer.result.unwrap() {
            Answer::Response(response) => response,
            Answer::Error(error) => panic!("{error:?}"),
        };
        answers.into_iter().map(response).collect()
    }

    /// Sends a batch that pays for the index of size `n` many times over.
    async fn build_index(&self, n: i32) {
        let answers = self.count_many(open_boards(n).collect()).await;
        assert!(answers.iter().all(|answer| provenance(answer).method == "index"));
    }

    async fn indexes_built(&self) -> u64 {
        self.metric("indexes_built_total").await.unwrap() as u64
    }

    async fn index_bytes(&self) -> u64 {
        self.metric("index_bytes").await.unwrap() as u64
    }
}

#[tokio::test]
async fn a_large_batch_builds_the_index_before_it_runs_any_plan() {
    let server = serve("").await;
    server.build_index(12).await;
    assert_eq!(server.indexes_built().await, 1);
    assert_eq!(server.metric("units_total").await, Some(0.0));
    let answer = server.count(empty(12)).await;
    assert_eq!((&answer.count, &*provenance(&answer).method), (&total(12), "index"));
    assert!(!answer.cached && server.kill().await.serve("").await.is_cached(empty(12)).await);
}

#[tokio::test]
async fn its_counts_and_heat_maps_equal_the_oracles() {
    const N: i32 = 9;
    for flags in ["", "--kernel portable"] {
        let server = serve(flags).await;
        server.build_index(N).await;
        let mut dice = Dice(4);
        for round in 0..30 {
            let constraints = dice.constraints(N);
            let unique = round % 2 == 0;
            let request = CountRequest { unique, ..constrained(N, constraints.clone()) };
            let answer = server.count(request).await;
            assert_eq!(answer.count, solutions(N, &constraints, unique).len().to_string());
            assert_eq!(provenance(&answer).method, "index");

            let mut expected = vec![0; (N * N) as usize];
            for board in solutions(N, &constraints, false) {
                for (row, column) in board.into_iter().enumerate() {
                    expected[row * N as usize + usize::from(column)] += 1;
                }
            }
            let request = CountBySquareRequest { n: Some(N), constraints };
            let map = server.queens().count_by_square(request).await.unwrap().into_inner();
            assert_eq!(map.counts, Vec::from_iter(expected.iter().map(u32::to_string)));
        }
        assert_eq!(server.metric("units_total").await, Some(0.0), "a plan has run");
    }
}

#[tokio::test]
async fn one_count_of_each_size_builds_none_but_many_of_one_size_do() {
    let server = serve("").await;
    for n in 8..=16 {
        let answer = server.count(open_boards(n).next().unwrap()).await;
        assert_ne!(provenance(&answer).method, "index");
    }
    assert_eq!(server.index_bytes().await, 0);
    for request in open_boards(13) {
        server.count(request).await;
    }
    poll_until("the index is built", async || server.indexes_built().await == 1).await;
    assert_eq!(provenance(&server.count(empty(13)).await).method, "index");
}

#[tokio::test]
async fn a_plan_version_a_double_check_and_a_recount_each_run_a_plan_which_confirms_the_index() {
    let server = serve("").await;
    server.build_index(11).await;
    let requests = open_boards(11).step_by(13).zip(0..3).map(|(request, kind)| match kind {
        0 => CountRequest { plan_version: NEWEST_VERSION, ..request },
        1 => CountRequest { double_check: true, ..request },
        _ => in_mode(CacheMode::Recompute, request),
    });
    for answer in server.count_many(requests.collect()).await {
        let Provenance { method, confirmations, .. } = provenance(&answer);
        assert!(!answer.cached && method != "index", "{answer:?}");
        assert_eq!(*confirmations, 1);
    }
}

#[tokio::test]
async fn counts_by_indexes_never_confirm_each_other() {
    let first = serve("").await;
    let second = first.home.serve("").await;
    // While the cache is locked, both servers miss every problem, and count it.
    let sql = first.home.sql();
    sql.execute_batch("BEGIN IMMEDIATE").unwrap();
    for server in [&first, &second] {
        let answers = server.count_many(open_boards(10).collect()).await;
        assert!(answers.iter().all(|it| it.unstored && provenance(it).method == "index"));
    }
    sql.execute_batch("COMMIT").unwrap();
    // Writes are made in order, so these come after the batches'.
    for (server, n) in [(&first, 4), (&second, 5)] {
        server.count(empty(n)).await;
        poll_until("it has stored all", async || server.is_cached(empty(n)).await).await;
    }
    for answer in first.count_many(open_boards(10).collect()).await {
        assert!(answer.cached && provenance(&answer).confirmations == 0, "{answer:?}");
    }
}

#[tokio::test]
async fn an_index_that_would_take_over_half_the_memory_is_not_built() {
    let server = serve("--memory 1MiB").await;
    server.build_index(12).await;
    let held = server.index_bytes().await;
    assert!((1..=1 << 19).contains(&held));
    let answers = server.count_many(open_boards(14).take(20).collect()).await;
    assert!(answers.iter().all(|answer| provenance(answer).method != "index"));
    assert_eq!(server.indexes_built().await, 1);
}

#[tokio::test]
async fn a_job_that_needs_the_memory_takes_it_and_the_index_comes_back_afterwards() {
    let server = serve("--memory 4MiB --threads 1").await;
    server.build_index(14).await;
    assert!(server.index_bytes().await > 1 << 20);
    let id = server.start_job(HUGE_N - 6, false).await;
    poll_until("the index is dropped", async || server.index_bytes().await == 0).await;
    let answer = server.count(empty(14)).await;
    assert!(answer.count == total(14) && provenance(&answer).method != "index");

    server.jobs().cancel_job(CancelJobRequest { id }).await.unwrap();
    let mut dice = Dice(2);
    poll_until("it is built again", async || {
        let squares = [2, 5, 7, 9].map(|row| (row, dice.below(14)));
        server.count(constrained(14, blocked(&squares))).await;
        server.indexes_built().await == 2
    })
    .await;
}

#[tokio::test]
async fn other_clients_are_answered_while_an_index_is_built() {
    let server = serve(&format!("--threads 1 --kernel portable {ALLOW_LONG}")).await;
    // These take nearly all of the first client's time, so its build lasts for many times as long.
    let long = (0..30).map(|at| constrained(LONG_N, blocked(&[(at / 10, 10 - at % 10)])));
    let _long = join_all(long.map(|request| server.count_in_progress(request))).await;
    let requests = open_boards(16).collect();
    let _batch = server.queens().count_many(CountManyRequest { requests }).await.unwrap();
    poll_until("the build has begun", async || server.index_bytes().await > 0).await;

    // Even a count of the same size does not wait for it.
    let mut other = server.queens_on_new_connection();
    for request in [empty(8), constrained(16, queens(&[(0, 0), (1, 2)]))] {
        let answer = other.count(request).await.unwrap().into_inner();
        assert_ne!(provenance(&answer).method, "index");
    }
    assert_eq!(server.indexes_built().await, 0);
}
