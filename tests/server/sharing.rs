//! Identical calls at once compute once. A call that comes too late to share finds the cache
//! filled, so the tally is the same however long the work takes.

use futures::future::join_all;

use crate::calls::*;
use crate::problems::*;
use crate::support::proto::*;
use crate::support::{Server, serve};

/// Makes the call ten times at once. The answers must agree, and take no more computations than one
/// call alone.
async fn assert_computes_once<T: PartialEq + std::fmt::Debug>(call: impl AsyncFn(&Server) -> T) {
    let alone = serve("").await;
    let shared = serve("").await;
    let expected = call(&alone).await;
    for answer in join_all((0..10).map(|_| call(&shared))).await {
        assert!(answer == expected, "the answers differ");
    }
    let computations = alone.stats().await.computations;
    assert!(computations > 0);
    assert_eq!(shared.stats().await.computations, computations);
}

#[tokio::test]
async fn ten_finds() {
    assert_computes_once(async |server| server.find(100_000, None, 3).await.board.unwrap()).await;
}

#[tokio::test]
async fn ten_samples() {
    assert_computes_once(async |server| {
        let request = SampleRequest { n: Some(15), size: 40, seed: 3, ..Default::default() };
        let batches = all(server.queens().sample(request).await).await.unwrap();
        let boards = Vec::from_iter(batches.into_iter().flat_map(|batch| batch.boards));
        assert_eq!(boards.len(), 40);
        boards
    })
    .await;
}

#[tokio::test]
async fn ten_heat_maps() {
    assert_computes_once(async |server| {
        let request = CountBySquareRequest { n: Some(14), constraints: None };
        server.queens().count_by_square(request).await.unwrap().into_inner().counts
    })
    .await;
}

#[tokio::test]
async fn ten_streams() {
    let server = serve("").await;
    for boards in join_all((0..10).map(|_| server.boards(packed(13)))).await {
        assert_eq!(boards.len() as u64, TOTALS[13]);
    }
    // Each listing of all the boards is also a count, and a second one would confirm the first.
    assert_eq!(server.count(empty(13)).await.provenance.unwrap().confirmations, 0);
}
