//! Requests that are refused, and how the error names the fault.

use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::calls::*;
use crate::problems::*;
use crate::support::proto::*;
use crate::support::serve;

#[track_caller]
fn assert_invalid<T: std::fmt::Debug>(outcome: Result<T, Status>, field: &str, words: &str) {
    let status = outcome.unwrap_err();
    assert_eq!(status.code(), Code::InvalidArgument, "{status}");
    assert!(status.message().starts_with(field) && status.message().contains(words), "{status}");
    assert_eq!(status.get_details_bad_request().unwrap().field_violations[0].field, field);
    assert_eq!(status.get_details_error_info().unwrap().domain, "nqueens");
}

#[tokio::test]
async fn a_bad_size_is_named_with_its_value_and_its_range() {
    let server = serve("").await;
    assert_invalid(server.try_count(CountRequest::default()).await, "n", "is required");
    for n in [-1, 33, i32::MAX, i32::MIN] {
        let words = format!("is {n}, but must be from 0 to 32");
        assert_invalid(server.try_count(empty(n)).await, "n", &words);
        let job = CreateJobRequest { n: Some(n), ..Default::default() };
        assert_invalid(server.jobs().create_job(job).await, "n", &words);
    }
    assert_invalid(server.try_count(constrained(33, Some(Default::default()))).await, "n", "32");
    assert_invalid(server.try_count(constrained(65, queens(&[(0, 0)]))).await, "n", "64");
    for n in [-1, 65] {
        assert_invalid(server.batches(packed(n)).await, "n", "must be from 0 to 64");
    }
    let find = FindRequest { n: Some(1_000_001), ..Default::default() };
    assert_invalid(server.queens().find(find).await, "n", "from 0 to 1000000");
}

#[tokio::test]
async fn a_bad_constraint_is_named_by_its_path() {
    let server = serve("").await;
    let count = |constraints| server.try_count(constrained(8, constraints));
    let off_the_board = count(queens(&[(0, 0), (8, 1)])).await;
    assert_invalid(off_the_board, "constraints.queens[1].row", "is 8, but must be from 0 to 7");
    assert_invalid(count(blocked(&[(0, -1)])).await, "constraints.blocked[0].column", "is -1");
    let half =
        Constraints { queens: vec![Square { row: Some(1), column: None }], ..Default::default() };
    assert_invalid(count(Some(half)).await, "constraints.queens[0].column", "is required");
    let diagonal = |line| {
        Some(Constraints { excluded_diagonals: vec![Diagonal { line }], ..Default::default() })
    };
    assert_invalid(count(diagonal(None)).await, "constraints.excluded_diagonals[0]", "needs a sum");
    let too_far = count(diagonal(Some(diagonal::Line::Sum(15)))).await;
    assert_invalid(too_far, "constraints.excluded_diagonals[0].sum", "from 0 to 14");
}

#[tokio::test]
async fn unknown_enum_values_and_senseless_efforts_are_refused() {
    let server = serve("").await;
    assert_invalid(
        server.try_count(CountRequest { cache_mode: 9, ..empty(8) }).await,
        "cache_mode",
        "9",
    );
    assert_invalid(
        server.batches(StreamSolutionsRequest { encoding: 9, ..packed(8) }).await,
        "encoding",
        "9",
    );
    let with = |effort| EstimateRequest { n: Some(12), effort: Some(effort), ..Default::default() };
    let one_shard = with(estimate_request::Effort::SampleSize(1));
    assert_invalid(server.queens().estimate(one_shard).await, "sample_size", "at least 2");
    let negative =
        with(estimate_request::Effort::TimeBudget(prost_types::Duration { seconds: -1, nanos: 0 }));
    assert_invalid(server.queens().estimate(negative).await, "time_budget", "more than zero");
    assert_invalid(
        server.queens().watch_count(WatchCountRequest::default()).await,
        "request",
        "required",
    );
}

#[tokio::test]
async fn an_unknown_plan_version_is_refused_with_the_range_of_those_that_are_known() {
    let server = serve("").await;
    let words = "is 99, but must be from 1 to 2";
    let n = Some(8);
    let plan_version = 99;
    let count = CountRequest { plan_version, ..empty(8) };
    assert_invalid(server.try_count(count).await, "plan_version", words);
    let job = CreateJobRequest { n, plan_version, ..Default::default() };
    assert_invalid(server.jobs().create_job(job).await, "plan_version", words);
    let estimate = EstimateRequest { n, plan_version, ..Default::default() };
    assert_invalid(server.queens().estimate(estimate).await, "plan_version", words);
}

#[tokio::test]
async fn work_too_long_for_a_direct_call_is_refused_and_points_to_jobs() {
    let server = serve("--max-direct-n 10").await;
    let too_long = Failure::new(Code::FailedPrecondition, "TOO_LONG");
    for request in
        [empty(11), constrained(30, blocked(&[(0, 1)])), constrained(64, queens(&[(0, 1)]))]
    {
        let outcome = server.try_count(request).await;
        assert!(outcome.as_ref().unwrap_err().message().contains("nqueens job start"));
        assert_eq!(failure(outcome), too_long);
    }
    let sample = SampleRequest { n: Some(30), ..Default::default() };
    assert_eq!(failure(all(server.queens().sample(sample).await).await), too_long);
    let heat_map = CountBySquareRequest { n: Some(30), constraints: None };
    assert_eq!(failure(server.queens().count_by_square(heat_map).await), too_long);
    assert_eq!(server.count(empty(10)).await.count, total(10));
}

#[tokio::test]
async fn a_request_over_16_mib_is_refused() {
    let server = serve("").await;
    let request = StreamSolutionsRequest { resume_token: "0".repeat(17 << 20), ..packed(8) };
    let status = server.batches(request).await.unwrap_err();
    assert!(status.message().contains("16777216"), "{status}");
    assert_eq!(server.count(empty(8)).await.count, "92");
}
