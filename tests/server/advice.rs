//! An error gives only the advice that fits its call.

use crate::support::Home;
use crate::support::sizes::{ALLOW_LONG, LONG_N};

#[tokio::test]
async fn only_a_count_is_pointed_to_estimates_and_jobs() {
    let home = Home::new();
    home.run("count 30").await.says(1, "`nqueens estimate 30`, and count it as a job");
    let sample = home.run("sample 30").await;
    assert!(!sample.stderr.contains("job"), "{sample:?}");
    sample.says(1, "--max-direct-n");
    let estimate = home.run("estimate 30 --sample-size 100000 --max-call-time 1ms").await;
    assert!(!estimate.stderr.contains("nqueens estimate"), "{estimate:?}");
    estimate.says(1, "smaller sample");
}

#[cfg(unix)]
#[tokio::test]
async fn only_an_interrupted_count_is_told_of_checkpoints() {
    let home = Home::new();
    // Neither ends by itself: the count is too long, and the board too large for an unread pipe.
    let count = format!("count 4 {LONG_N} {ALLOW_LONG}");
    for (command, has_checkpoints) in [(&*count, true), ("find 4 1000000", false)] {
        let mut process = home.start(command);
        process.line().await;
        process.signal("INT").await;
        process.exit().await;
        let ran = process.finish().await;
        assert_eq!(ran.stderr.contains("checkpoint"), has_checkpoints, "{}", ran.stderr);
        ran.says(1, "interrupted");
    }
}
