//! One client's work leaves time and memory for another's. The benchmark measures how much.

use futures::{StreamExt, stream};
use tonic::Code;

use crate::calls::*;
use crate::problems::*;
use crate::support::proto::*;
use crate::support::sizes::{ALLOW_LONG, HUGE_N};
use crate::support::{Home, eventually, poll_until, serve};

#[tokio::test]
async fn a_large_count_finishes_units_beside_a_job_and_an_estimate_whose_own_never_end() {
    let server = serve(&format!("--threads 1 {ALLOW_LONG}")).await;
    // A unit of version 1 takes days here, and so does the estimate.
    let job = CreateJobRequest { n: Some(HUGE_N), plan_version: 1, ..Default::default() };
    server.running(&server.create(job).await.id).await;
    let mut other = server.queens_on_new_connection();
    let effort = estimate_request::Effort::SampleSize(1000);
    let endless = EstimateRequest {
        n: Some(HUGE_N),
        effort: Some(effort),
        plan_version: 1,
        ..Default::default()
    };
    let count = async {
        poll_until("the estimate computes", async || {
            let calls =
                server.admin().list_calls(ListCallsRequest {}).await.unwrap().into_inner().calls;
            calls.iter().any(|call| call.cpu_seconds > 0.5)
        })
        .await;
        eventually("a unit", server.count_until(empty(21), |it| it.units_done > 0)).await
    };
    tokio::select! {
        outcome = other.estimate(endless) => panic!("{outcome:?}"),
        _ = count => {}
    }
}

#[tokio::test]
async fn many_large_finds_are_all_answered_under_a_small_budget() {
    let server = serve("--memory 1MiB").await;
    let n = 200_000;
    let find = async |seed: u64| {
        let request = FindRequest { n: Some(n), seed: seed % 12, ..Default::default() };
        server.queens_on_new_connection().find(request).await.unwrap().into_inner()
    };
    let answers: Vec<_> = stream::iter(0..24).map(find).buffered(24).collect().await;
    assert!(answers.iter().all(|it| is_solution(n, &None, &it.board.as_ref().unwrap().columns)));
    assert_eq!(server.stats().await.computations, 12);
}

#[tokio::test]
async fn a_sample_is_the_same_in_any_memory_or_is_refused_if_its_weights_cannot_fit() {
    let sample = async |flags| Home::new().run(&format!("sample 17 --size 3 {flags}")).await.ok();
    assert_eq!(sample("--memory 2MiB").await, sample("").await);
    let huge = "sample 27 --memory 64MiB --max-direct-n 27 --max-call-time 1000days";
    Home::new().run(huge).await.says(1, "(--memory)");
}

#[tokio::test]
async fn skipping_unique_boards_keeps_to_the_time_limit() {
    let server = serve("--max-call-time 500ms").await;
    let request = StreamSolutionsRequest { unique: true, offset: 1 << 40, ..packed(24) };
    let outcome = eventually("the end", server.batches(request)).await;
    assert_eq!(failure(outcome), Failure::new(Code::DeadlineExceeded, "OUT_OF_TIME"));
}
