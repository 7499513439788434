//! Find.

use crate::calls::*;
use crate::problems::*;
use crate::support::proto::*;
use crate::support::{Server, serve};

#[track_caller]
fn assert_solves(response: &FindResponse, n: i32, constraints: &Option<Constraints>) {
    assert_eq!(response.outcome(), Outcome::Found);
    let columns = &response.board.as_ref().unwrap().columns;
    assert!(is_solution(n, constraints, columns));
}

#[tokio::test]
async fn find_agrees_with_the_oracle_and_caches_both_kinds_of_answer() {
    let server = serve("").await;
    let mut dice = Dice(7);
    let empty = (0..=6).map(|n| (n, None));
    let constrained = (0..60).map(|case| (5 + case % 4, dice.constraints(5 + case % 4)));
    for (seed, (n, constraints)) in (0..).zip(empty.chain(constrained)) {
        let first = server.find(n, constraints.clone(), seed).await;
        if solutions(n, &constraints, false).is_empty() {
            assert_eq!((first.outcome(), &first.board), (Outcome::Impossible, &None));
        } else {
            assert_solves(&first, n, &constraints);
        }
        assert!(!first.cached);
        assert_eq!(server.find(n, constraints, seed).await, FindResponse { cached: true, ..first });
    }
}

#[tokio::test]
async fn a_seed_gives_the_same_board_on_any_kernel_and_thread_count() {
    let one = serve("--threads 4").await;
    let other = serve("--threads 1 --kernel portable").await;
    let mut dice = Dice(8);
    let crowded = blocked(&Vec::from_iter((0..600).map(|_| (dice.below(24), dice.below(24)))));
    for (n, constraints) in [(24, crowded), (40, None), (500, queens(&[(3, 9)]))] {
        let found = one.find(n, constraints.clone(), 1).await;
        assert_solves(&found, n, &constraints);
        assert_eq!(other.find(n, constraints, 1).await, found);
    }
    assert_ne!(one.find(40, None, 1).await.board, one.find(40, None, 2).await.board);
}

#[tokio::test]
async fn a_million_queens_pass_through_default_limits_in_both_directions() {
    let server = serve("").await;
    let n = 1_000_000;
    let found = server.find(n, None, 0).await;
    assert_solves(&found, n, &None);
    assert!(server.find(n, None, 0).await.cached);
    let placed = queens(&Vec::from_iter((0..n - 10).zip(found.board.unwrap().columns)));
    assert_solves(&server.find(n, placed.clone(), 0).await, n, &placed);
}

#[tokio::test]
async fn a_large_board_is_a_hit_when_reordered_and_a_miss_when_changed() {
    let server = serve("").await;
    server.find(100, queens(&[(0, 5), (1, 9)]), 0).await;
    assert!(server.find(100, queens(&[(1, 9), (0, 5), (1, 9)]), 0).await.cached);
    assert!(!server.find(100, blocked(&[(0, 5), (1, 9)]), 0).await.cached);
    assert!(!server.find(101, queens(&[(0, 5), (1, 9)]), 0).await.cached);
}

/// The first `rows` rows have open squares in the first `columns` columns alone.
fn confined(n: i32, rows: i32, columns: i32) -> Option<Constraints> {
    blocked(&Vec::from_iter((0..rows).flat_map(|row| (columns..n).map(move |it| (row, it)))))
}

async fn ask(
    server: &Server,
    n: i32,
    constraints: Option<Constraints>,
    rest: FindRequest,
) -> FindResponse {
    server
        .queens()
        .find(FindRequest { n: Some(n), constraints, ..rest })
        .await
        .unwrap()
        .into_inner()
}

async fn explain(server: &Server, n: i32, constraints: Option<Constraints>) -> Option<Conflict> {
    ask(server, n, constraints, FindRequest { explain: true, ..Default::default() }).await.conflict
}

#[tokio::test]
async fn a_large_board_is_settled_where_local_search_fails() {
    let one = serve("--threads 4").await;
    let other = serve("--threads 1").await;
    assert_eq!(one.find(80, confined(80, 3, 2), 0).await.outcome(), Outcome::Impossible);
    let mut dice = Dice(3);
    let squares = (0..100 * 100).map(|at| (at / 100, at % 100));
    let sparse = blocked(&Vec::from_iter(squares.filter(|_| dice.below(100) >= 14)));
    let found = one.find(100, sparse.clone(), 5).await;
    assert_solves(&found, 100, &sparse);
    assert_eq!(other.find(100, sparse, 5).await, found);
}

#[tokio::test]
async fn a_search_that_reaches_a_limit_names_it_and_stores_nothing() {
    let server = serve("--memory 32MiB").await;
    let too_large = server.find(1000, confined(1000, 3, 2), 0).await;
    assert_eq!((too_large.outcome(), too_large.limit()), (Outcome::Unknown, FindLimit::Memory));
    let time_budget = Some(prost_types::Duration { seconds: 0, nanos: 1 });
    let late =
        ask(&server, 1_000_000, None, FindRequest { time_budget, ..Default::default() }).await;
    assert_eq!((late.outcome(), late.limit()), (Outcome::Unknown, FindLimit::Time));
    assert_eq!(server.stats().await.finds, 0);
}

#[tokio::test]
async fn an_explanation_names_the_queens_or_the_lines_at_fault() {
    let server = serve("").await;
    let attack = explain(&server, 8, queens(&[(0, 0), (1, 4), (5, 5)])).await.unwrap();
    assert_eq!((attack.queens, attack.minimal), (squares(&[(0, 0), (5, 5)]), true));
    assert!(attack.reason.contains("a8 (row 1, column 1) and f3 (row 6, column 6) attack"));
    let crowd = explain(&server, 80, confined(80, 3, 2)).await.unwrap();
    assert_eq!((crowd.queens, crowd.rows, crowd.columns), (vec![], vec![0, 1, 2], vec![]));
    assert!(crowd.reason.ends_with("need 3 queens, but their open squares lie on 2 columns"));
    assert_eq!(explain(&server, 8, None).await, None);
    // The verdict is in the cache by now.
    assert_eq!(server.find(80, confined(80, 3, 2), 0).await.conflict, None);
    assert_eq!(explain(&server, 80, confined(80, 3, 2)).await.unwrap().rows, [0, 1, 2]);
}

#[tokio::test]
async fn rows_that_share_too_few_columns_are_counted_and_listed_at_once() {
    let server = serve("").await;
    let n = 40;
    let constraints = confined(40, 20, 19);
    for (unique, double_check) in [(false, false), (true, true)] {
        let request = CountRequest { unique, double_check, ..constrained(n, constraints.clone()) };
        assert_eq!(server.count(request).await.count, "0");
    }
    let stream = StreamSolutionsRequest { constraints: constraints.clone(), ..packed(n) };
    assert_eq!(server.boards(stream).await.len(), 0);
    let n = Some(n);
    let mut client = server.queens();
    let sample = SampleRequest { n, constraints: constraints.clone(), ..Default::default() };
    let batches = all(client.sample(sample).await).await.unwrap();
    assert!(batches.iter().all(|batch| batch.board_count == 0));
    let estimate = EstimateRequest { n, constraints: constraints.clone(), ..Default::default() };
    assert_eq!(client.estimate(estimate).await.unwrap().into_inner().count.unwrap().high, 0.0);
    let heat_map = client.count_by_square(CountBySquareRequest { n, constraints }).await.unwrap();
    assert_eq!(heat_map.into_inner().counts, ["0"; 1600]);
}
