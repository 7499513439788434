use crate::problems::*;
use crate::support::proto::*;
use crate::support::serve;

#[track_caller]
fn assert_solves(response: &FindResponse, n: i32, constraints: &Option<Constraints>) {
    assert_eq!(response.outcome(), Outcome::Found);
    let columns = &response.board.as_ref().unwrap().columns;
    assert!(is_solution(n, constraints, columns));
}

#[tokio::test]
async fn find_agrees_with_the_oracle_and_caches_both_kinds_of_answer() {
    let (server, mut dice) = (serve("").await, Dice(7));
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
    let (one, other) = (serve("--threads 4").await, serve("--threads 1 --kernel portable").await);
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
    let (server, n) = (serve("").await, 1_000_000);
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

#[tokio::test]
async fn local_search_that_gives_up_says_unknown_and_stores_nothing() {
    let server = serve("").await;
    // Three rows have only the same two columns, which no quick test sees.
    let closed = Vec::from_iter(
        [0, 30, 60].into_iter().flat_map(|row| (2..80).map(move |column| (row, column))),
    );
    assert_eq!(server.find(80, blocked(&closed), 0).await.outcome(), Outcome::Unknown);
    assert_eq!(server.stats().await.finds, 0);
}
