//! The speed of streams and of the cache, and the server's memory.

use std::time::Duration;

use futures::future::join_all;
use tonic::Streaming;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use crate::report::{Timed, cost, figure, mebibytes, medians, speed, timed};
use crate::setup::Setup;
use crate::support::Server;
use crate::support::proto::{
    CountRequest, Encoding, StreamSolutionsRequest, StreamSolutionsResponse,
};

const TICKS_PER_SECOND: f64 = 100.0;

async fn open_stream(
    server: &Server,
    n: i32,
    encoding: Encoding,
) -> Streaming<StreamSolutionsResponse> {
    let request =
        StreamSolutionsRequest { n: Some(n), encoding: encoding.into(), ..Default::default() };
    server.queens().stream_solutions(request).await.unwrap().into_inner()
}

pub async fn receive_all(server: &Server, n: i32, encoding: Encoding) -> usize {
    let mut stream = open_stream(server, n, encoding).await;
    let mut boards = 0;
    while let Some(batch) = stream.message().await.unwrap() {
        boards += batch.boards.len() + batch.packed.len() / n as usize;
    }
    boards
}

pub async fn streams(setup: &Setup) {
    let server = setup.serve("").await;
    for (n, total) in [(15, 2_279_184), (16, 14_772_512)] {
        let seconds = async |encoding| {
            let Timed { seconds, value: boards } = timed(receive_all(&server, n, encoding)).await;
            assert_eq!(boards, total);
            seconds
        };
        let [packed, columns, plain] = medians(setup.rounds, async || {
            [
                seconds(Encoding::Packed).await,
                seconds(Encoding::Unspecified).await,
                setup.yardstick_seconds("plain", &[n]),
            ]
        })
        .await;
        speed(format!("all boards of n = {n}, packed"), packed, "plain", plain);
        speed(format!("all boards of n = {n}, as columns"), columns, "plain", plain);
    }
    let cpu_seconds = async |encoding| {
        let before = server.cpu_ticks();
        receive_all(&server, 15, encoding).await;
        (server.cpu_ticks() - before) as f64 / TICKS_PER_SECOND
    };
    let [packed, columns] = medians(3 * setup.rounds, async || {
        [cpu_seconds(Encoding::Packed).await, cpu_seconds(Encoding::Unspecified).await]
    })
    .await;
    cost("the server's CPU for n = 15, as columns", columns, "packed", packed);
}

/// Calls a second, from `callers` that each wait for their answer.
pub async fn rate(callers: usize, call: impl AsyncFn()) -> f64 {
    const CALLS: usize = 8000;
    let caller = async |_| {
        for _ in 0..CALLS / callers {
            call().await;
        }
    };
    CALLS as f64 / timed(join_all((0..callers).map(&caller))).await.seconds
}

pub async fn cached_counts(setup: &Setup) {
    let server = setup.serve("").await;
    server.recount(12, None).await;
    let count = async || {
        let response =
            server.queens().count(CountRequest { n: Some(12), ..Default::default() }).await;
        assert!(response.unwrap().into_inner().cached);
    };
    let check = async || {
        HealthClient::new(server.channel.clone())
            .check(HealthCheckRequest::default())
            .await
            .unwrap();
    };
    for callers in [1, 32] {
        let [counts, checks] = medians(3 * setup.rounds, async || {
            [rate(callers, &count).await, rate(callers, &check).await]
        })
        .await;
        let share = 100.0 * counts / checks;
        figure(
            format!("cached counts, {callers} at a time"),
            format!("{counts:.0}/s; {share:.0}% of health checks ({checks:.0}/s)"),
        );
    }

    let mut small_counts = Vec::new();
    let small = async {
        tokio::time::sleep(Duration::from_millis(500)).await;
        for _ in 0..200 {
            small_counts.push(server.recount(8, None).await.seconds * 1e3);
        }
    };
    tokio::select! {
        _ = server.recount(23, None) => unreachable!("n = 23 takes minutes"),
        () = small => small_counts.sort_by(f64::total_cmp),
    }
    figure(
        "a recount of n = 8 behind n = 23",
        format!("median {:.1} ms, 99th percentile {:.1} ms", small_counts[100], small_counts[197]),
    );
}

pub async fn memory(setup: &Setup) {
    let server = setup.serve("").await;
    server.recount(20, None).await;
    figure("peak memory while counting n = 20", mebibytes(server.peak_memory()));

    let server = setup.serve("").await;
    let mut stream = open_stream(&server, 18, Encoding::Unspecified).await;
    for _ in 0..100 {
        stream.message().await.unwrap();
    }
    tokio::time::sleep(Duration::from_secs(5)).await;
    figure("peak memory with a stalled reader of n = 18", mebibytes(server.peak_memory()));
}
