//! Sample and CountBySquare.

use std::collections::HashSet;

use crate::calls::*;
use crate::problems::*;
use crate::support::proto::*;
use crate::support::{Server, serve};

/// All that a Sample call sent.
#[derive(Debug, PartialEq)]
struct Drawn {
    boards: Vec<Vec<u8>>,
    cached: bool,
}

async fn sample(
    server: &Server,
    n: i32,
    constraints: Option<Constraints>,
    size: u64,
    seed: u64,
) -> Drawn {
    draw(server, SampleRequest { n: Some(n), constraints, size, seed, ..Default::default() }).await
}

async fn draw(server: &Server, request: SampleRequest) -> Drawn {
    let batches = all(server.queens().sample(request).await).await.unwrap();
    let mut boards = Vec::new();
    for batch in &batches {
        assert_eq!(
            (batch.first_index, batch.board_count),
            (boards.len() as u64, batch.boards.len() as u64)
        );
        let bytes = |board: &Board| board.columns.iter().map(|&column| column as u8).collect();
        boards.extend(batch.boards.iter().map(bytes));
    }
    Drawn { boards, cached: batches[0].cached }
}

async fn heat_map(
    server: &Server,
    n: i32,
    constraints: Option<Constraints>,
) -> CountBySquareResponse {
    let request = CountBySquareRequest { n: Some(n), constraints };
    server.queens().count_by_square(request).await.unwrap().into_inner()
}

/// The count of each square, row by row.
fn counts_in(heat_map: &CountBySquareResponse) -> Vec<u64> {
    heat_map.counts.iter().map(|count| count.parse().unwrap()).collect()
}

#[tokio::test]
async fn samples_of_the_92_boards_pass_a_chi_squared_test() {
    let server = serve("").await;
    // The second takes two rounds, and is too large to store.
    for size in [9200, 1_100_000] {
        assert_uniform(&sample(&server, 8, None, size, 1).await.boards);
    }
}

fn distinct(n: i32, size: u64, seed: u64) -> SampleRequest {
    SampleRequest { n: Some(n), size, seed, distinct: true, ..Default::default() }
}

#[tokio::test]
async fn a_distinct_sample_is_the_plain_one_less_its_repeats_and_can_hold_every_board() {
    let server = serve("").await;
    let mut plain = sample(&server, 9, None, 20_000, 4).await.boards;
    let mut seen = HashSet::new();
    plain.retain(|board| seen.insert(board.clone()));
    assert_eq!(plain.len() as u64, TOTALS[9]);
    for size in [1, 17, 200, 352] {
        assert_eq!(
            draw(&server, distinct(9, size, 4)).await,
            Drawn { boards: plain[..size as usize].to_vec(), cached: false }
        );
    }
    let outcome = all(server.queens().sample(distinct(9, 353, 4)).await).await;
    assert!(outcome.as_ref().unwrap_err().message().contains("only 352 distinct"));
    assert_eq!(failure(outcome).reason, "INVALID_FIELD");
    assert_eq!(draw(&server, distinct(0, 1, 0)).await.boards, [[0; 0]]);
    assert!(draw(&server, distinct(3, 5, 0)).await.boards.is_empty());
}

/// Tests by chi-squared that `boards` are drawn evenly from the solutions of n = 8.
fn assert_uniform(boards: &[Vec<u8>]) {
    let all = solutions(8, &None, false);
    let mut seen = [0.0f64; 92];
    let mean = boards.len() as f64 / 92.0;
    boards.iter().for_each(|board| seen[all.binary_search(board).unwrap()] += 1.0);
    let chi_squared: f64 = seen.iter().map(|seen| (seen - mean).powi(2) / mean).sum();
    // The 0.1% and 99.9% points, for 91 degrees of freedom.
    assert!((54.9..138.4).contains(&chi_squared), "{chi_squared}");
}

#[tokio::test]
async fn a_seed_gives_the_same_sample_on_any_kernel_and_thread_count() {
    let one = serve("--threads 3").await;
    let other = serve("--threads 1 --kernel portable").await;
    let constraints = blocked(&[(0, 1), (4, 4)]);
    let Drawn { boards, .. } = sample(&one, 13, constraints.clone(), 100, 5).await;
    assert_eq!(sample(&other, 13, constraints.clone(), 40, 5).await.boards, boards[..40]);
    assert_ne!(sample(&other, 13, constraints.clone(), 40, 6).await.boards, boards[..40]);
    for board in boards {
        assert!(is_solution(13, &constraints, &Vec::from_iter(board.into_iter().map(i32::from))));
    }
}

#[tokio::test]
async fn a_sample_stores_its_count_and_serves_smaller_samples() {
    let server = serve("").await;
    let Drawn { boards, cached } = sample(&server, 10, None, 50, 1).await;
    assert!(!cached && server.is_cached(empty(10)).await);
    assert_eq!(
        sample(&server, 10, None, 20, 1).await,
        Drawn { boards: boards[..20].to_vec(), cached: true }
    );
    assert_eq!(sample(&server, 10, None, 0, 1).await.boards, boards[..1]);
    let Drawn { boards: more, cached } = sample(&server, 10, None, 60, 1).await;
    assert_eq!((&more[..50], more.len(), cached), (&boards[..], 60, false));
    for cached in [false, true] {
        assert_eq!(sample(&server, 3, None, 5, 0).await, Drawn { boards: vec![], cached });
        assert_eq!(sample(&server, 0, None, 2, 0).await, Drawn { boards: vec![vec![]; 2], cached });
    }
}

#[tokio::test]
async fn a_heat_map_sums_to_the_count_along_every_line_and_has_the_published_first_row() {
    let server = serve("").await;
    let response = heat_map(&server, 12, None).await;
    let counts = counts_in(&response);
    assert_eq!(
        (&counts[..12], response.count, response.cached),
        (&FIRST_ROW_OF_12[..], total(12), false)
    );
    for line in 0..12 {
        assert_eq!(counts[line * 12..][..12].iter().sum::<u64>(), TOTALS[12]);
        assert_eq!(counts[line..].iter().step_by(12).sum::<u64>(), TOTALS[12]);
    }
    assert_eq!(server.stats().await.computations, 1, "one pass gives the squares and the total");
    assert!(heat_map(&server, 12, None).await.cached);
    assert!(server.is_cached(empty(12)).await);
}

#[tokio::test]
async fn heat_maps_of_small_and_constrained_boards_equal_the_oracles() {
    let server = serve("").await;
    let mut dice = Dice(9);
    for (n, constraints) in
        (0..4).map(|n| (n, None)).chain((0..10).map(|_| (8, dice.constraints(8))))
    {
        let mut expected = vec![0; (n * n) as usize];
        for board in solutions(n, &constraints, false) {
            for (row, column) in (0..).zip(board) {
                expected[(row * n) as usize + column as usize] += 1;
            }
        }
        assert_eq!(counts_in(&heat_map(&server, n, constraints).await), expected);
    }
}

#[tokio::test]
async fn a_heat_map_that_contradicts_the_cached_count_is_not_sent() {
    let server = serve("").await;
    server.plant(8, 93, 0).await;
    let request = CountBySquareRequest { n: Some(8), constraints: None };
    let outcome = server.queens().count_by_square(request).await;
    assert_eq!(failure(outcome), Failure::new(tonic::Code::DataLoss, "CHECK_FAILED"));
}

#[tokio::test]
async fn a_large_heat_map_takes_one_pass_which_stores_each_square() {
    let server = serve("").await;
    let response = heat_map(&server, 17, None).await;
    let counts = counts_in(&response);
    assert_eq!((response.count, response.cached), (total(17), false));
    assert_eq!(server.stats().await.computations, 2, "the total, and the pass");
    assert!(heat_map(&server, 17, None).await.cached);
    for (row, column) in [(0, 0), (8, 8), (3, 12)] {
        let request = constrained(17, queens(&[(row, column)]));
        assert!(server.is_cached(request.clone()).await);
        let recounted = server.count(in_mode(CacheMode::Recompute, request)).await;
        assert_eq!(recounted.count, counts[(17 * row + column) as usize].to_string());
    }
}

#[tokio::test]
async fn the_heat_map_of_a_position_stores_each_square_and_serves_its_images() {
    let server = serve("").await;
    let position = [(0, 3), (5, 1), (9, 16), (12, 7), (16, 13)];
    let response = heat_map(&server, 18, queens(&position)).await;
    let counts = counts_in(&response);
    assert!(!response.cached && response.count != "0");

    let turned = position.map(|(row, column)| (column, 17 - row));
    let image = heat_map(&server, 18, queens(&turned)).await;
    assert!(image.cached);
    let image = counts_in(&image);
    for at in 0..18 * 18 {
        assert_eq!(counts[at], image[at % 18 * 18 + 17 - at / 18]);
    }
    assert_eq!(server.stats().await.computations, 1);

    for (column, &count) in (0..).zip(&counts[2 * 18..][..18]).filter(|(_, count)| **count > 0) {
        let request = constrained(18, queens(&[&position[..], &[(2, column)]].concat()));
        assert!(server.is_cached(request.clone()).await);
        let recounted = server.count(in_mode(CacheMode::Recompute, request)).await;
        assert_eq!(recounted.count, count.to_string());
    }
}

#[tokio::test]
async fn a_heat_map_that_lacks_one_square_counts_only_that() {
    let server = serve("").await;
    let closed = [(0, 1)];
    let with_queen = |row, column| {
        let constraints = blocked(&closed).unwrap();
        constrained(8, Some(Constraints { queens: squares(&[(row, column)]), ..constraints }))
    };
    server.count(constrained(8, blocked(&closed))).await;
    // No other square is in the class of (7, 6), which is number 62.
    for at in (0..64).filter(|&at| at != 1 && at != 62) {
        server.count(with_queen(at / 8, at % 8)).await;
    }
    let response = heat_map(&server, 8, blocked(&closed)).await;
    assert!(!response.cached);
    assert_eq!(server.count(with_queen(7, 6)).await.count, response.counts[62]);
    // A pass would have counted the other squares a second time.
    assert_eq!(server.count(with_queen(4, 4)).await.provenance.unwrap().confirmations, 0);
}
