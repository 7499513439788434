//! Count and WatchCount.

use futures::future::join_all;
use tonic::Code;

use crate::calls::*;
use crate::problems::*;
use crate::support::proto::watch_count_response::Update;
use crate::support::proto::*;
use crate::support::serve;
use crate::support::sizes::{SLOWLY, size_taking, size_to_interrupt};

#[tokio::test]
async fn empty_boards_give_the_published_counts() {
    let server = serve("").await;
    for n in 0..=16 {
        assert_eq!(server.count(empty(n)).await.count, total(n), "n = {n}");
        let unique = server.count(CountRequest { unique: true, ..empty(n) }).await;
        assert_eq!(unique.count, UNIQUE[n as usize].to_string(), "n = {n}");
    }
}

#[tokio::test]
async fn a_unique_count_stores_the_total_and_uses_a_cached_one() {
    let server = serve("").await;
    let unique = |n| CountRequest { unique: true, ..empty(n) };
    server.count(unique(15)).await;
    let all = server.count(empty(15)).await;
    assert_eq!((all.count, all.cached), (total(15), true));

    let units_run = async || server.metric("units_total").await.unwrap();
    let at_start = units_run().await;
    server.count(empty(16)).await;
    assert_eq!(server.count(unique(16)).await.count, UNIQUE[16].to_string());
    let before_the_check = units_run().await;
    // A total that was counted once does not serve a double check, which runs the units of both.
    let checked = server.count(CountRequest { double_check: true, ..unique(16) }).await;
    assert_eq!(checked.count, UNIQUE[16].to_string());
    assert_eq!(units_run().await - before_the_check, before_the_check - at_start);
}

#[tokio::test]
async fn a_count_is_cached_with_its_provenance_and_survives_kill_9() {
    let server = serve("--kernel portable").await;
    let first = server.count(empty(12)).await;
    assert_eq!((&*first.count, first.cached), ("14200", false));
    let source = first.provenance.clone().unwrap();
    assert_eq!(
        (&*source.kernel, &*source.program_version),
        ("portable", env!("CARGO_PKG_VERSION"))
    );
    assert!(source.cpu_seconds > 0.0 && source.computed_at.is_some() && !source.method.is_empty());

    let server = server.kill().await.serve("").await;
    assert_eq!(server.count(empty(12)).await, CountResponse { cached: true, ..first });
}

#[tokio::test]
async fn fifty_simultaneous_requests_compute_once() {
    let server = serve("").await;
    for response in join_all((0..50).map(|_| server.count(empty(17)))).await {
        assert_eq!((response.count, response.provenance.unwrap().confirmations), (total(17), 0));
    }
    assert_eq!(server.stats().await.computations, 1);
}

#[tokio::test]
async fn only_never_computes_and_recompute_confirms() {
    let server = serve("").await;
    assert!(!server.is_cached(empty(9)).await);
    assert_eq!(server.stats().await.computations, 0);
    server.count(empty(9)).await;
    assert!(server.is_cached(empty(9)).await);
    let again = server.count(in_mode(CacheMode::Recompute, empty(9))).await;
    assert_eq!((again.count, again.cached), (total(9), false));
    assert_eq!(server.count(empty(9)).await.provenance.unwrap().confirmations, 1);
}

#[tokio::test]
async fn a_recount_that_disagrees_is_data_loss_until_a_further_count_settles_it() {
    let server = serve("").await;
    server.plant(8, 93, 0).await;
    for mode in [CacheMode::Recompute, CacheMode::Unspecified, CacheMode::Only] {
        let outcome = server.try_count(in_mode(mode, empty(8))).await;
        assert!(outcome.as_ref().unwrap_err().message().contains("93 and 92"));
        assert_eq!(failure(outcome), Failure::new(Code::DataLoss, "CACHE_CONFLICT"));
    }
    assert_eq!((server.stats().await.conflicts, server.check().await.fault_count), (1, 1));
    assert!(!server.export().await.contains("\"93\""));

    assert_eq!(server.count(in_mode(CacheMode::Recompute, empty(8))).await.count, "92");
    let settled = server.count(empty(8)).await;
    assert_eq!((&*settled.count, settled.cached), ("92", true));
    assert!(!settled.provenance.unwrap().imported);
}

#[tokio::test]
async fn counts_past_2_to_the_53_and_64_survive_the_cache() {
    let server = serve("").await;
    let counts = [(27, 234907967154122528), (29, (1 << 64) + 1), (32, u128::MAX)];
    for (n, count) in counts {
        server.plant(n, count, 0).await;
    }
    let server = server.kill().await.serve("").await;
    for (n, count) in counts {
        assert_eq!(server.count(empty(n as i32)).await.count, count.to_string());
    }
}

#[tokio::test]
async fn random_constrained_boards_give_the_oracles_counts() {
    let server = serve("").await;
    let mut dice = Dice(1);
    for _ in 0..80 {
        let n = 4 + dice.below(6);
        let constraints = dice.constraints(n);
        let unique = dice.below(2) == 0;
        let expected = solutions(n, &constraints, unique).len().to_string();
        let request = CountRequest { unique, ..constrained(n, constraints) };
        assert_eq!(server.count(request.clone()).await.count, expected, "{request:?}");
    }
}

#[tokio::test]
async fn a_queen_in_the_first_row_gives_the_published_counts() {
    let server = serve("").await;
    for (column, expected) in (0..).zip(FIRST_ROW_OF_12) {
        let response = server.count(constrained(12, queens(&[(0, column)]))).await;
        assert_eq!((response.count, response.cached), (expected.to_string(), column >= 6));
    }
    let in_the_corner = CountRequest { unique: true, ..constrained(8, queens(&[(0, 0)])) };
    assert_eq!(server.count(in_the_corner).await.count, "2");
    assert_eq!(server.count(constrained(8, queens(&[(0, 0), (5, 5)]))).await.count, "0");
}

#[tokio::test]
async fn a_problem_turned_mirrored_reordered_or_restated_is_a_hit() {
    let server = serve("").await;
    let mut closed = vec![(0, 1), (2, 5), (3, 3)];
    assert!(!server.count(constrained(9, blocked(&closed))).await.cached);
    for image in 0..8 {
        let next = |&(row, column): &(i32, i32)| {
            if image == 4 { (column, row) } else { (column, 8 - row) }
        };
        closed = closed.iter().rev().map(next).collect();
        closed.push(closed[0]);
        assert!(server.is_cached(constrained(9, blocked(&closed))).await);
    }
    assert!(!server.is_cached(constrained(9, blocked(&[(0, 1), (2, 5), (3, 4)]))).await);

    server.count(constrained(9, blocked(&[(0, 2), (1, 1), (2, 0)]))).await;
    let excluded_diagonals = vec![Diagonal { line: Some(diagonal::Line::Sum(2)) }];
    let restated = Constraints { excluded_diagonals, ..Default::default() };
    assert!(server.is_cached(constrained(9, Some(restated))).await);
}

#[tokio::test]
async fn a_board_of_64_with_few_free_rows_is_counted_and_listed() {
    let server = serve("").await;
    let board = server.find(64, None, 1).await.board.unwrap().columns;
    let constraints = queens(&Vec::from_iter((0..52).zip(board)));
    let expected = solutions(64, &constraints, false);
    assert_eq!(
        server.count(constrained(64, constraints.clone())).await.count,
        expected.len().to_string()
    );
    assert_eq!(server.boards(StreamSolutionsRequest { constraints, ..packed(64) }).await, expected);
}

#[tokio::test]
async fn a_double_check_is_recorded_and_only_a_checked_result_serves_it() {
    let server = serve("").await;
    assert!(!server.count(empty(13)).await.provenance.unwrap().double_checked);
    let request = CountRequest { double_check: true, ..empty(13) };
    let checked = server.count(request.clone()).await;
    assert_eq!((checked.count, checked.cached), (total(13), false));
    let source = checked.provenance.unwrap();
    assert!(source.double_checked && source.spot_checks > 0);
    assert_eq!((source.confirmations, source.disagreements), (1, 0));
    assert!(server.count(request).await.cached);
}

#[tokio::test]
async fn progress_never_falls_and_ends_at_exactly_100_percent() {
    let server = serve("--threads 1").await;
    let n = size_taking(0.5).await;
    let request = WatchCountRequest { request: Some(empty(n)) };
    let mut updates = all(server.queens().watch_count(request.clone()).await).await.unwrap();
    let Some(Update::Response(answer)) = updates.pop().unwrap().update else { panic!("no answer") };
    assert_eq!(answer.count, total(n));
    let progress = updates.into_iter().map(|message| match message.update {
        Some(Update::Progress(progress)) => progress,
        other => panic!("{other:?} came before the end"),
    });
    let progress = Vec::from_iter(progress);
    assert!(progress.is_sorted_by_key(|it| it.units_done));
    let last = progress.last().unwrap();
    assert_eq!((last.units_done, last.time_left), (last.units_total, Some(Default::default())));

    let hit = all(server.queens().watch_count(request).await).await.unwrap();
    assert!(
        matches!(&hit[..], [WatchCountResponse { update: Some(Update::Response(it)) }] if it.cached)
    );
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn cpu_seconds_leave_out_the_time_that_threads_did_not_run() {
    let server = serve(SLOWLY).await;
    let n = size_to_interrupt().await;
    let _count = server.count_in_progress(empty(n)).await;
    server.signal("STOP").await;
    // Wall time would gain this much.
    tokio::time::sleep(std::time::Duration::from_secs(2)).await;
    server.signal("CONT").await;
    let reported = server.count(empty(n)).await.provenance.unwrap().cpu_seconds;
    let used = server.cpu_ticks() as f64 / 100.0;
    assert!((used / 2.0..used + 0.1).contains(&reported), "{reported} s of {used} s");
}

#[tokio::test]
async fn a_tiny_memory_budget_changes_no_count() {
    let server = serve("--memory 128KiB").await;
    for n in [15, 16] {
        assert_eq!(server.count(empty(n)).await.count, total(n));
    }
}

#[tokio::test]
#[ignore = "takes a minute or more"]
async fn totals_past_32_bits_do_not_overflow_and_do_not_depend_on_memory() {
    let server = serve("--memory 2MiB").await;
    for n in 17..=19 {
        assert_eq!(server.count(empty(n)).await.count, total(n));
    }
}
