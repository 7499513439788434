//! StreamSolutions.

use tonic::Code;

use crate::calls::*;
use crate::problems::*;
use crate::support::proto::*;
use crate::support::serve;

type Request = StreamSolutionsRequest;

#[tokio::test]
async fn streams_equal_the_oracle_board_for_board_fresh_and_from_the_cache() {
    let server = serve("").await;
    for (n, unique) in (1..=11).flat_map(|n| [(n, false), (n, true)]) {
        let request = Request { unique, ..packed(n) };
        let expected = solutions(n, &None, unique);
        assert_eq!(
            expected.len() as u64,
            if unique { UNIQUE[n as usize] } else { TOTALS[n as usize] }
        );
        for cached in [false, true] {
            let batches = server.batches(request.clone()).await.unwrap();
            assert!(!batches.is_empty() && batches.iter().all(|batch| batch.cached == cached));
            let boards = Vec::from_iter(batches.iter().flat_map(|it| it.packed.chunks(n as usize)));
            assert_eq!(boards, expected, "n = {n}, unique = {unique}");
        }
    }
}

#[tokio::test]
async fn the_three_encodings_hold_the_same_boards() {
    let server = serve("").await;
    let boards = async |encoding: Encoding| {
        let batches =
            server.batches(Request { encoding: encoding.into(), ..packed(4) }).await.unwrap();
        assert!(
            batches
                .iter()
                .all(|it| it.packed.is_empty() && it.board_count == it.boards.len() as u64)
        );
        Vec::from_iter(batches.into_iter().flat_map(|batch| batch.boards))
    };
    let columns =
        [vec![1, 3, 0, 2], vec![2, 0, 3, 1]].map(|columns| Board { columns, rows: vec![] });
    assert_eq!(boards(Encoding::Unspecified).await, columns);
    let text = boards(Encoding::Text).await;
    assert_eq!(text[0].rows, [".Q..", "...Q", "Q...", "..Q."]);
    assert_eq!(text[1].columns, columns[1].columns);
    assert_eq!(server.boards(packed(4)).await, [[1, 3, 0, 2], [2, 0, 3, 1]]);
}

#[tokio::test]
async fn the_board_of_size_0_is_streamed_once() {
    let server = serve("").await;
    for cache_mode in [CacheMode::Unspecified, CacheMode::Only, CacheMode::Recompute] {
        let request = Request { n: Some(0), cache_mode: cache_mode.into(), ..Default::default() };
        let [batch] = &server.batches(request.clone()).await.unwrap()[..] else {
            panic!("one batch")
        };
        assert_eq!((batch.board_count, &batch.boards[..]), (1, &[Board::default()][..]));
        let rest = Request { resume_token: batch.resume_token.clone(), ..request };
        assert_eq!(server.batches(rest).await.unwrap()[0].board_count, 0);
    }
}

#[tokio::test]
async fn a_client_with_default_limits_gets_large_streams_in_every_encoding() {
    let server = serve("").await;
    for (n, encoding) in [(14, Encoding::Packed), (14, Encoding::Unspecified), (13, Encoding::Text)]
    {
        let mut next_index = 0;
        for batch in
            server.batches(Request { encoding: encoding.into(), ..packed(n) }).await.unwrap()
        {
            assert_eq!(batch.first_index, next_index);
            next_index += batch.board_count;
        }
        assert_eq!(next_index, TOTALS[n as usize]);
    }
}

#[tokio::test]
async fn only_a_stream_from_first_to_last_stores_its_count_and_only_a_small_one_its_boards() {
    // A small listing may finish, and be stored, before a reader with a limit has left it.
    let first = serve("").await.batches(Request { limit: Some(5), ..packed(9) }).await.unwrap();
    let resume_token = first.last().unwrap().resume_token.clone();
    let server = serve("").await;
    server.boards(Request { resume_token, ..packed(9) }).await;
    server.boards(Request { offset: 1, ..packed(9) }).await;
    server.boards(Request { limit: Some(5), ..packed(14) }).await;
    assert!(!server.is_cached(empty(9)).await && !server.is_cached(empty(14)).await);
    let only = |n| Request { cache_mode: CacheMode::Only.into(), ..packed(n) };
    assert_eq!(failure(server.batches(only(9)).await), Failure::new(Code::NotFound, "NOT_CACHED"));

    server.boards(packed(9)).await;
    server.boards(packed(14)).await;
    let server = server.kill().await.serve("").await;
    for n in [9, 14] {
        assert_eq!(server.count(in_mode(CacheMode::Only, empty(n))).await.count, total(n));
    }
    assert_eq!(server.boards(only(9)).await, solutions(9, &None, false));
    assert_eq!(failure(server.batches(only(14)).await).code, Code::NotFound);
}

#[tokio::test]
async fn a_stream_that_contradicts_the_cached_count_ends_in_data_loss() {
    let server = serve("").await;
    server.plant(6, 5, 0).await;
    assert_eq!(
        failure(server.batches(packed(6)).await),
        Failure::new(Code::DataLoss, "CACHE_CONFLICT")
    );
}

#[tokio::test]
async fn a_resume_token_goes_on_after_a_restart_and_on_another_cache() {
    let mut server = serve("").await;
    let expected = solutions(10, &None, false);
    let mut boards = Vec::new();
    let mut resume_token = String::new();
    for limit in [1, 0, 300, 23, 1000, 5] {
        // The token replaces the offset.
        let offset = if boards.is_empty() { 0 } else { 7 };
        let request = Request { limit: Some(limit), offset, resume_token, ..packed(10) };
        let batches = server.batches(request).await.unwrap();
        assert_eq!(batches[0].first_index, boards.len() as u64);
        boards.extend(batches.iter().flat_map(|batch| batch.packed.chunks(10)).map(<[u8]>::to_vec));
        resume_token = batches.last().unwrap().resume_token.clone();
        server = if limit == 300 { serve("").await } else { server.kill().await.serve("").await };
        if limit == 23 {
            server.boards(packed(10)).await;
        }
    }
    assert_eq!(boards, expected);
}

#[tokio::test]
async fn a_damaged_or_foreign_resume_token_is_refused() {
    let server = serve("").await;
    let batches = server.batches(Request { limit: Some(1), ..packed(8) }).await.unwrap();
    let token = &batches[0].resume_token;
    let refusal = async |resume_token: &str, request| {
        let outcome =
            server.batches(Request { resume_token: resume_token.into(), ..request }).await;
        let message = outcome.as_ref().unwrap_err().message().to_owned();
        assert_eq!(failure(outcome), Failure::new(Code::InvalidArgument, "INVALID_RESUME_TOKEN"));
        message
    };
    for at in 0..token.len() {
        let mut changed = token.clone();
        changed.replace_range(at..=at, if &token[at..=at] == "0" { "1" } else { "0" });
        assert!(refusal(&changed, packed(8)).await.contains("damaged"));
        assert!(refusal(&token[at / 2 + 1..], packed(8)).await.contains("damaged"));
    }
    let constrained = Request { constraints: blocked(&[(7, 7)]), ..packed(8) };
    for other in [packed(9), Request { unique: true, ..packed(8) }, constrained] {
        assert!(refusal(token, other).await.contains("another problem"));
    }
}

#[tokio::test]
async fn random_constrained_boards_give_the_oracles_order_classes_and_offsets() {
    let server = serve("--threads 3").await;
    let mut dice = Dice(2);
    for _ in 0..60 {
        let n = 5 + dice.below(5);
        let constraints = dice.constraints(n);
        let unique = dice.below(2) == 0;
        let expected = solutions(n, &constraints, unique);
        let whole = Request { constraints, unique, ..packed(n) };
        let offset = dice.below(expected.len() as i32 + 2) as usize;
        let limit = dice.below(20) as usize;
        let some = Request { offset: offset as u64, limit: Some(limit as u64), ..whole.clone() };
        let slice = Vec::from_iter(expected.iter().skip(offset).take(limit).cloned());
        assert_eq!(server.boards(some.clone()).await, slice, "{some:?}");
        assert_eq!(server.boards(whole.clone()).await, expected, "{whole:?}");
        assert_eq!(server.boards(some.clone()).await, slice, "cached: {some:?}");
    }
}

#[tokio::test]
async fn large_offsets_are_reached_by_counting_and_agree_with_listing() {
    for constraints in [None, blocked(&[(0, 3), (1, 1), (9, 4)])] {
        let request = Request { constraints, ..packed(14) };
        let listed = serve("").await.boards(request.clone()).await;
        let server = serve("").await;
        let first_columns_change = listed.partition_point(|board| board[0] < 7);
        let len = listed.len();
        for offset in
            [20_000, 123_456, first_columns_change - 1, first_columns_change, len - 1, len, 1 << 62]
        {
            let some = Request { offset: offset as u64, limit: Some(3), ..request.clone() };
            let expected = Vec::from_iter(listed.iter().skip(offset).take(3).cloned());
            assert_eq!(server.boards(some).await, expected, "offset {offset}");
        }
        assert!(server.stats().await.computations > 0);
    }
}

#[tokio::test]
async fn a_board_too_large_to_count_streams_from_its_start_and_from_an_offset() {
    let server = serve("").await;
    let boards = server.boards(Request { limit: Some(30_001), ..packed(24) }).await;
    // OEIS A141843
    assert_eq!(boards[0][..8], [0, 2, 4, 1, 3, 8, 10, 13]);
    let last = server.boards(Request { offset: 30_000, limit: Some(1), ..packed(24) }).await;
    assert_eq!(last, boards[30_000..]);
}

#[tokio::test]
async fn an_offset_into_a_false_count_is_an_error_and_no_panic() {
    let server = serve("").await;
    server.plant(0, 30_000, 1).await;
    let batches = server.batches(StreamSolutionsRequest { offset: 20_000, ..packed(0) }).await;
    assert_eq!(failure(batches), Failure::new(Code::DataLoss, "CHECK_FAILED"));
}
