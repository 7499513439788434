//! The speed of batches of small boards, which an index of all solutions answers.

use std::collections::BTreeSet;

use crate::one_thread::Ran;
use crate::pipelines::random_below;
use crate::report::{medians, speed};
use crate::setup::Setup;
use crate::support::Home;

const BLOCKED_SQUARES: usize = 9;

/// A batch file of so many `rows` of size `n`, each with random blocked squares.
fn batch_file(n: i32, rows: usize) -> String {
    let mut random = random_below(n as u64);
    let mut file = "n,blocked\n".to_owned();
    for _ in 0..rows {
        let mut blocked = BTreeSet::new();
        while blocked.len() < BLOCKED_SQUARES {
            blocked.insert(format!("{}{}", char::from(b'a' + random(n) as u8), 1 + random(n)));
        }
        file += &format!("{n},{}\n", Vec::from_iter(blocked).join(" "));
    }
    file
}

/// A new home that has `file` as `batch.csv`.
fn home_with(file: &str) -> Home {
    let home = Home::new();
    home.write("batch.csv", file);
    home
}

/// The count in each row that a batch has printed.
fn counts(batch: &Ran) -> Vec<&str> {
    batch.printed.lines().map(|row| row.split(',').nth(2).unwrap()).collect()
}

/// Times whole batches against `--against`, or else against this program's plans.
pub async fn batches(setup: &Setup) {
    for (n, rows) in [(12, 20_000), (14, 3000)] {
        let file = batch_file(n, rows);
        let [our_seconds, their_seconds] = medians(setup.rounds, async || {
            let by_index = setup.run_ours(&home_with(&file), "batch batch.csv");
            let by_plans = || setup.run_ours(&home_with(&file), "batch batch.csv --recompute");
            let other =
                setup.run_theirs(&home_with(&file), "batch batch.csv").unwrap_or_else(by_plans);
            assert!(counts(&by_index) == counts(&other), "the two sides' counts differ");
            [by_index.cpu_seconds, other.cpu_seconds]
        })
        .await;
        let other = if setup.against.is_some() { "the other build" } else { "plans" };
        speed(format!("CPU time of {rows} boards of n = {n}"), our_seconds, other, their_seconds);
    }
}
