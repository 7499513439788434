//! Metrics and logs.

use serde_json::Value;

use crate::calls::*;
use crate::support::jobs::job_for;
use crate::support::proto::*;
use crate::support::sizes::{ALLOW_LONG, LONG_N};
use crate::support::{Home, poll_until, serve};

#[tokio::test]
async fn metrics_follow_calls_hits_work_and_jobs() {
    let server = serve(ALLOW_LONG).await;
    let reaches = async |name: &str, value: f64| {
        poll_until(name, async || server.metric(name).await == Some(value)).await;
    };
    server.count(empty(8)).await;
    server.count(empty(8)).await;
    server.try_count(empty(-1)).await.unwrap_err();
    reaches("cache_hits_total", 1.0).await;
    reaches("cache_misses_total", 1.0).await;
    reaches(r#"calls_total{method="Count",code="OK"}"#, 2.0).await;
    reaches(r#"calls_total{method="Count",code="INVALID_ARGUMENT"}"#, 1.0).await;
    reaches(r#"call_duration_seconds_count{method="Count"}"#, 3.0).await;

    server.boards(packed(8)).await;
    all(server.queens().sample(SampleRequest { n: Some(8), size: 8, ..Default::default() }).await)
        .await
        .unwrap();
    reaches("boards_streamed_total", 100.0).await;

    let units = server.metric("units_total").await.unwrap();
    let job = server.finished(&server.create(job_for(16)).await.id).await;
    reaches("units_total", units + job.progress.unwrap().units_total as f64).await;
    let id = server.create(job_for(LONG_N)).await.id;
    let progress = format!(r#"job_progress_ratio{{id="{id}",n="{LONG_N}"}}"#);
    let has_begun = |share: f64| share > 0.0 && share < 1.0;
    poll_until(&progress, async || server.metric(&progress).await.is_some_and(has_begun)).await;
    assert!(server.metric("cache_size_bytes").await >= Some(4096.0));
    reaches(concat!(r#"build_info{version=""#, env!("CARGO_PKG_VERSION"), r#""}"#), 1.0).await;
    reaches(r#"jobs{state="done"}"#, 1.0).await;
    reaches(r#"jobs{state="running"}"#, 1.0).await;

    let long = server.count_in_progress(empty(LONG_N)).await;
    let stalled = server.queens_on_new_connection().stream_solutions(packed(18)).await;
    for (gauge, value) in [("queue_depth", 1.0), ("streams", 1.0), ("connections", 2.0)] {
        reaches(gauge, value).await;
    }
    drop((long, stalled));
    for (gauge, value) in [("queue_depth", 0.0), ("streams", 0.0), ("connections", 1.0)] {
        reaches(gauge, value).await;
    }
    reaches(r#"calls_total{method="WatchCount",code="CANCELLED"}"#, 1.0).await;
}

#[tokio::test]
async fn a_callers_own_text_never_becomes_a_label() {
    let server = serve("").await;
    announce(server.channel.clone(), "/made.Up/Name", 0).await.unwrap_err();
    let name = r#"calls_total{method="unknown",code="UNIMPLEMENTED"}"#;
    poll_until(name, async || server.metric(name).await == Some(1.0)).await;
}

#[tokio::test]
async fn json_logs_are_one_object_a_line_even_for_a_failure_to_start() {
    let server = serve("--log-format json").await;
    // A tiny count is not logged, and a double-checked one is never tiny.
    server.count(CountRequest { double_check: true, ..empty(12) }).await;
    let line: Value = serde_json::from_str(&server.logged("computed a count").await).unwrap();
    assert_eq!((&line["level"], &line["n"]), (&"INFO".into(), &12.into()));
    assert!(line["timestamp"].is_string() && line["message"] == "computed a count");

    let ready: Value = serde_json::from_str(&server.logged("ready").await).unwrap();
    assert_eq!(ready["cache"], server.home.cache().to_str().unwrap());

    let output = Home::new().run("serve --log-format json --tokens absent").await;
    let line: Value = serde_json::from_str(&output.stderr).unwrap();
    assert!(line["level"] == "ERROR" && line["message"].as_str().unwrap().contains("absent"));
}

#[tokio::test]
async fn each_call_but_a_hit_has_a_line_with_an_id_that_its_caller_is_told() {
    let home = Home::new();
    let server = home.launch(&mut home.command("serve --log-format json")).await;
    let call = async |n, id: &str| {
        let mut request = tonic::Request::new(empty(n));
        request.metadata_mut().insert("x-request-id", id.parse().unwrap());
        let metadata = match server.queens().count(request).await {
            Ok(response) => response.metadata().clone(),
            Err(status) => status.metadata().clone(),
        };
        assert_eq!(metadata.get("nqueens-version").unwrap(), env!("CARGO_PKG_VERSION"));
        metadata.get("x-request-id").unwrap().to_str().unwrap().to_owned()
    };
    let line = async |id: &str| serde_json::from_str::<Value>(&server.logged(id).await).unwrap();
    assert_eq!(call(8, "a-miss").await, "a-miss");
    let miss = line("a-miss").await;
    assert!(miss["method"] == "Count" && miss["status"] == "OK" && miss["client"] == "127.0.0.1");
    assert!(miss["seconds"].as_f64().unwrap() > 0.0, "{miss}");
    call(8, "a-hit").await;
    for unfit in ["two words", &"x".repeat(129)] {
        let made = call(99, unfit).await;
        assert!(made != unfit && line(&made).await["status"] == "INVALID_ARGUMENT");
    }
    assert_eq!(server.times_logged("a-hit"), 0);
}
