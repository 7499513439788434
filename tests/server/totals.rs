//! The tests that a total passes before it is stored.

use serde_json::Value;

use crate::calls::*;
use crate::problems::*;
use crate::seals;
use crate::support::proto::*;
use crate::support::{Home, Process, Stored};

#[tokio::test]
async fn a_wrong_total_is_neither_stored_nor_printed() {
    let home = Home::new();
    let truth = i128::from(TOTALS[17]);
    home.parts("17", 1).await;
    for (error, cause) in [(1, "modulo 4"), (4, "modulo 8"), (20 * truth, "independent estimate")] {
        home.write("wrong", seals::with_first_unit_raised(&home.read("p0"), error));
        assert_eq!(home.run("merge wrong").await.says(3, cause), "");
        let report = home.run("audit wrong --sample 0 --time-budget 1s").await.says(3, "");
        assert!(report.contains(cause) && !report.contains("their sum"), "{report}");
    }
    home.run("count 17 --cached-only").await.says(1, "not in the cache");
    assert_eq!(home.run("merge p0").await.ok().trim(), total(17));
}

#[tokio::test]
async fn an_audit_reports_each_balance_and_the_rehearsal_and_no_units_rule_nothing_out() {
    let home = Home::new();
    home.parts("17", 1).await;
    let report = home.run("audit p0 --sample 0 --time-budget 1s --json").await.json().remove(0);
    let counts =
        report["balances"].as_array().unwrap().iter().map(|it| it["count"].as_str().unwrap());
    assert_eq!(counts.map(|count| count.parse::<u64>().unwrap()).sum::<u64>(), TOTALS[17]);
    assert!(report["weights_hold"] == true && report["modulus"] == 8, "{report}");
    assert!(
        report["balances"][0]["estimate"].is_object() && report["wrong_units_ruled_out"].is_null()
    );

    home.write("empty", home.read("p0").split_inclusive('\n').next().unwrap());
    for (arguments, status) in [("p0 --sample 0", 0), ("empty", 2)] {
        let text = home.run(&format!("audit {arguments}")).await.says(status, "");
        assert!(
            text.contains("nothing about any unit") && !text.contains("any wrong unit"),
            "{text}"
        );
    }
}

#[tokio::test]
async fn a_job_whose_total_is_wrong_fails_with_status_3_and_keeps_its_records() {
    let home = Home::new();
    let server = home.serve("").await;
    let id = server.start_job(12, false).await;
    server.finished(&id).await;
    // The same job for n = 13 is given the records of n = 12, as if its machine had been faulty.
    let other = server.start_job(13, false).await;
    server.finished(&other).await;
    server.kill().await;
    let sql = home.sql();
    let of_checkpoint = |column: &str, job: &str| -> Vec<u8> {
        let query = format!("SELECT {column} FROM checkpoints WHERE job = ?");
        sql.query_row(&query, [job], |row| row.get(0)).unwrap()
    };
    let plan = of_checkpoint("plan", &other);
    let records = of_checkpoint("records", &id);
    sql.execute_batch("DELETE FROM jobs; DELETE FROM results; DELETE FROM checkpoints").unwrap();
    let insert = "INSERT INTO checkpoints VALUES (1, '', ?, 0, ?, ?)";
    sql.execute(insert, (&plan, seals::checksum(&[&plan, &records]), &records)).unwrap();

    let server = home.serve("").await;
    let id = server.start_job(13, false).await;
    assert_eq!(server.run(&format!("job watch {id}")).await.says(3, "the total is wrong"), "");
    assert!(!server.is_cached(empty(13)).await && !server.records(&id).await.is_empty());
}

#[tokio::test]
async fn a_finished_job_says_when_its_count_is_disputed_or_overruled() {
    let server = Home::new().serve("").await;
    let id = server.start_job(16, false).await;
    server.finished(&id).await;
    for words in ["disagree", "overruled"] {
        // Two faulty machines agree with each other.
        let home = Home::new();
        home.parts("16", 1).await;
        server.home.write("wrong", seals::with_first_unit_raised(&home.read("p0"), 8));
        server.home.run("merge wrong").await;
        let job = server.job(&id).await.unwrap();
        assert_eq!((job.state(), &*job.count), (JobState::Failed, ""));
        assert_eq!(server.run(&format!("job watch {id}")).await.says(1, words), "");
    }
}

#[tokio::test]
async fn a_file_whose_attempt_ids_were_dropped_never_confirms_itself() {
    for order in [["p0", "bare"], ["bare", "p0"]] {
        let server = Home::new().serve("").await;
        let home = &server.home;
        home.parts("14", 1).await;
        let mut lines = seals::values(&home.read("p0"));
        for line in &mut lines {
            line.as_object_mut().unwrap().shift_remove("attempt");
        }
        home.write("bare", seals::part(&lines));
        for file in order.repeat(2) {
            home.run(&format!("merge {file}")).await.ok();
            assert_eq!(server.stored(14).await, Ok(Stored { count: total(14), confirmations: 0 }));
        }
        server.count(in_mode(CacheMode::Recompute, empty(14))).await;
        assert_eq!(server.stored(14).await, Ok(Stored { count: total(14), confirmations: 1 }));
    }
}

#[tokio::test]
#[ignore = "needs python3"]
async fn a_strangers_program_reproduces_units_from_their_definition() {
    let home = Home::new();
    let program = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/recompute_unit.py");
    let recompute = async |n: i32, unit: u32| {
        home.run(&format!("part {n} --index {unit} --of 1000 --out {n}")).await.ok();
        let arguments = [program, &n.to_string(), &unit.to_string()];
        let ran = Process::run(home.program("python3", "").args(arguments)).await;
        let value: Value = seals::values(&home.read(&n.to_string()))[1]["value"].take();
        assert!(value != "0" && ran.ok().contains(&format!("is {},", value.as_str().unwrap())));
    };
    tokio::join!(recompute(17, 80), recompute(18, 80));
}
