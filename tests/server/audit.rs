//! `nqueens audit`.

use serde_json::{Value, json};

use crate::problems::total;
use crate::seals;
use crate::support::Home;

/// The outcome of `nqueens audit --json`.
struct Audit {
    status: i32,
    report: Value,
}

async fn audit(home: &Home, arguments: &str) -> Audit {
    let ran = home.run(&format!("audit {arguments} --json")).await;
    Audit { status: ran.status.unwrap(), report: seals::values(&ran.stdout).remove(0) }
}

#[tokio::test]
async fn an_altered_unit_is_caught_exactly_when_it_is_sampled_in_either_plan_version() {
    for version in [1, 2] {
        let home = Home::new();
        // This is the least board that the two versions count by different methods.
        let files = home.parts(&format!("17 --plan-version {version}"), 2).await;
        let Audit { status, report } = audit(&home, &format!("{files} --sample 1")).await;
        assert_eq!((status, &report["count"]), (0, &json!(total(17))));
        assert_eq!(report["plan_version"], version);

        let altered = seals::with_a_wrong_unit(&home.read("p1"));
        let unit = seals::values(&altered)[1]["unit"].as_u64().unwrap();
        home.write("p1", altered);
        let half = report["units"].as_u64().unwrap() / 2;
        let mut statuses = Vec::new();
        for seed in 0.. {
            let Audit { status, report } =
                audit(&home, &format!("{files} --sample {half} --seed {seed}")).await;
            let is_sampled = report["recomputed"].as_array().unwrap().contains(&unit.into());
            assert_eq!(status, if is_sampled { 3 } else { 0 }, "{report}");
            assert_eq!(report["disagreements"][0]["unit"] == unit, is_sampled);
            statuses.push(status);
            if statuses.contains(&0) && statuses.contains(&3) {
                break;
            }
        }
        let named = home.run(&format!("audit {files} --unit {unit}")).await.says(3, "");
        assert!(
            named.contains(&format!("unit {unit} is")) && !named.contains("ruled out"),
            "{named}"
        );
        assert!(!home.cache().exists());
    }
}

#[tokio::test]
async fn it_says_what_its_sample_does_and_does_not_rule_out() {
    let home = Home::new();
    let files = home.parts("16 --plan-version 1", 1).await;
    let arguments = format!("{files} --sample 2 --seed 5");
    let report = audit(&home, &arguments).await.report;
    assert_eq!(audit(&home, &arguments).await.report["recomputed"], report["recomputed"]);
    let units = report["units"].as_f64().unwrap();
    assert!((report["chance_to_miss_one"].as_f64().unwrap() - (units - 2.0) / units).abs() < 1e-9);
    let text = home.run(&format!("audit {arguments}")).await.ok();
    let bound = format!("{} or more wrong units of {units}", report["wrong_units_ruled_out"]);
    assert!(text.contains(&bound) && text.contains("misses a single one"), "{text}");
    let whole = home.run(&format!("audit {files} --sample 1000000")).await.ok();
    assert!(
        whole.contains("any wrong unit") && whole.contains("fault of the algorithm"),
        "{whole}"
    );
}

#[tokio::test]
async fn it_names_what_is_missing_or_damaged_and_still_checks_the_rest() {
    let home = Home::new();
    home.parts("15 --plan-version 1", 3).await;
    home.write("p2", home.read("p2").replacen("\"value\":\"", "\"value\":\"1", 1));
    let Audit { status, report } = audit(&home, "p0 p2").await;
    assert_eq!((status, &report["count"]), (2, &Value::Null));
    let faults = report["faults"].to_string();
    assert!(
        faults.contains("part 1 of 3 is missing") && faults.contains("p2 is damaged"),
        "{faults}"
    );
    assert!(report["sampled"].as_u64() > Some(0));

    home.write("copy", seals::with_a_wrong_unit(&home.read("p0")));
    assert_eq!(audit(&home, "p0 copy --sample 0").await.status, 3);
    home.run("audit p0 --unit 1").await.says(2, "--unit is 1");
    home.run("audit absent").await.says(2, "absent is missing");
}

#[tokio::test]
async fn both_routes_run_on_the_named_kernel() {
    let home = Home::new();
    home.parts("12 --double-check --kernel portable", 1).await;
    let witnesses = &seals::values(&home.read("p0"))[1]["witnesses"];
    assert!([0, 1].iter().all(|at| witnesses[at]["kernel"] == "portable"), "{witnesses}");
    assert_eq!(audit(&home, "p0 --kernel portable").await.report["kernel"], "portable");
}
