//! Plan versions side by side. `released` has the work that older programs began.

use futures::stream;
use tonic::Code;

use crate::calls::*;
use crate::problems::*;
use crate::support::jobs::{job_for, units_done};
use crate::support::proto::*;
use crate::support::serve;
use crate::support::sizes::{LONG_N, NEWEST_VERSION};

/// The versions count this board by different methods.
const N: i32 = 17;

fn in_version(plan_version: u32, request: CountRequest) -> CountRequest {
    CountRequest { plan_version, ..request }
}

/// Where an answer came from.
#[derive(Debug, PartialEq)]
struct Origin<'a> {
    cached: bool,
    method: &'a str,
    confirmations: u32,
}

fn computed_by(method: &str, confirmations: u32) -> Origin<'_> {
    Origin { cached: false, method, confirmations }
}

fn cached_from(method: &str, confirmations: u32) -> Origin<'_> {
    Origin { cached: true, method, confirmations }
}

/// The origin of a response, which must have the count of `N`.
fn origin(response: &CountResponse) -> Origin<'_> {
    assert_eq!(response.count, total(N));
    let Provenance { method, confirmations, .. } = response.provenance.as_ref().unwrap();
    Origin { cached: response.cached, method, confirmations: *confirmations }
}

#[tokio::test]
async fn version_1_gives_a_second_count_of_what_colours_counted() {
    let server = serve("").await;
    assert_eq!(origin(&server.count(empty(N)).await), computed_by("colours", 0));
    assert!(server.is_cached(in_version(2, empty(N))).await);
    assert!(!server.is_cached(in_version(1, empty(N))).await);
    assert_eq!(origin(&server.count(in_version(1, empty(N))).await), computed_by("join", 1));
    assert_eq!(origin(&server.count(empty(N)).await), cached_from("colours", 1));

    let other = serve("").await;
    other.import(&server.export().await).await.unwrap();
    assert_eq!(origin(&other.count(empty(N)).await), cached_from("colours", 1));
}

#[tokio::test]
async fn a_count_by_version_1_serves_every_request_but_one_for_version_2() {
    let server = serve("").await;
    assert_eq!(origin(&server.count(in_version(1, empty(N))).await), computed_by("join", 0));
    for version in [0, 1] {
        assert_eq!(
            origin(&server.count(in_version(version, empty(N))).await),
            cached_from("join", 0)
        );
    }
    assert_eq!(origin(&server.count(in_version(2, empty(N))).await), computed_by("colours", 1));
}

#[tokio::test]
async fn a_second_count_that_disagrees_is_a_conflict() {
    let server = serve("").await;
    server.plant(8, 93, 0).await;
    let outcome = server.try_count(in_version(1, empty(8))).await;
    assert_eq!(failure(outcome), Failure::new(Code::DataLoss, "CACHE_CONFLICT"));
}

#[tokio::test]
async fn simultaneous_requests_for_two_versions_share_no_computation() {
    let server = serve("").await;
    let item = |version: u32| BatchCountRequest {
        id: version.to_string(),
        request: Some(in_version(version, empty(N))),
    };
    let items = stream::iter([1, 2].map(item));
    let answers = all(server.queens().batch_count(items).await).await.unwrap();
    assert_eq!((answers.len(), server.stats().await.computations), (2, 2));
    for BatchCountResponse { id, result } in answers {
        let Some(batch_count_response::Result::Response(response)) = result else { panic!("{id}") };
        assert_eq!(origin(&response).method, if id == "1" { "join" } else { "colours" });
    }
    assert_eq!(origin(&server.count(empty(N)).await).confirmations, 1);
}

#[tokio::test]
async fn both_versions_give_the_oracles_counts() {
    for version in 1..=NEWEST_VERSION {
        let server = serve("").await;
        let mut dice = Dice(2);
        for _ in 0..30 {
            let n = 7 + dice.below(4);
            let constraints = dice.constraints(n);
            let unique = dice.below(2) == 0;
            let expected = solutions(n, &constraints, unique).len().to_string();
            let request =
                in_version(version, CountRequest { unique, ..constrained(n, constraints) });
            assert_eq!(server.count(request.clone()).await.count, expected, "{request:?}");
        }
    }
}

#[tokio::test]
async fn each_version_has_its_own_job_and_the_default_is_the_newest_that_exists() {
    let server = serve("").await;
    let create = |plan_version| server.create(CreateJobRequest { plan_version, ..job_for(N) });
    let old = server.finished(&create(1).await.id).await;
    assert_eq!(create(0).await, old);
    let new = server.finished(&create(2).await.id).await;
    assert_eq!(create(0).await, new);
    for (job, expected) in [(old, (1, "join", 0)), (new, (2, "colours", 1))] {
        let provenance = job.provenance.unwrap();
        assert_eq!((job.plan_version, &*provenance.method, provenance.confirmations), expected);
        assert_eq!(job.count, total(N));
    }
    assert_eq!(server.create(job_for(8)).await.plan_version, NEWEST_VERSION);
}

#[tokio::test]
async fn a_restarted_server_goes_on_with_a_job_of_version_1() {
    let flags = "--checkpoint-interval 20ms";
    let server = serve(flags).await;
    let id = server.create(CreateJobRequest { plan_version: 1, ..job_for(LONG_N) }).await.id;
    let before = units_done(&server.watch(&id, |job| units_done(job) > 0).await);
    let server = server.kill().await.serve(flags).await;
    assert!(server.resumes().await >= before);
    let before = units_done(&server.job(&id).await.unwrap());
    assert_eq!(server.watch(&id, |job| units_done(job) > before).await.plan_version, 1);
}

#[tokio::test]
async fn an_estimate_measures_the_version_that_it_is_asked_for() {
    let server = serve("").await;
    let estimate = async |plan_version| {
        let effort = Some(estimate_request::Effort::SampleSize(50));
        let request = EstimateRequest { n: Some(N), effort, plan_version, ..Default::default() };
        server.queens().estimate(request).await.unwrap().into_inner().count.unwrap()
    };
    assert_eq!(estimate(0).await, estimate(NEWEST_VERSION).await);
    let old = estimate(1).await;
    let truth = TOTALS[N as usize] as f64;
    assert!((truth / 2.0..truth * 2.0).contains(&old.value), "{old:?}");
}
