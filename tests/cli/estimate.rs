//! `estimate`.

use crate::sandbox::Sandbox;

#[test]
fn an_estimate_is_close_repeatable_and_never_stored() {
    let sandbox = Sandbox::new();
    let estimate = || sandbox.run("estimate 22 --sample-size 100 --seed 3 --json").json().remove(0);
    let first = estimate();
    let [low, value, high] =
        ["low", "value", "high"].map(|at| first["count"][at].as_f64().unwrap());
    assert!(low < value && value < high, "{first}");
    assert!((value / 2_691_008_701_644.0 - 1.0).abs() < 0.3, "{first}");
    assert!(first["cpu_seconds"]["value"].as_f64().unwrap() > 0.0);
    assert_eq!(first["sample_size"], 100);
    assert_eq!(estimate()["count"], first["count"]);
    sandbox.run("count 22 --cached-only").says(1, "not in the cache");
}

#[test]
fn an_estimate_is_labelled_as_one() {
    let text = Sandbox::new().run("estimate 18 --time-budget 50ms").ok();
    assert!(text.starts_with("estimated count") && text.contains("estimated CPU time"), "{text}");
    assert_eq!(text.matches("95% interval").count(), 2);
}

#[test]
fn an_effort_that_makes_no_sense_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.run("estimate 18 --sample-size 1").says(2, "--sample-size");
    sandbox.run("estimate 18 --time-budget 0s").says(2, "more than zero");
    sandbox.run("estimate 18 --time-budget 1s --sample-size 9").says(2, "cannot be used with");
}
