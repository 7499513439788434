//! The speed of batches of small boards, which an index of all solutions answers.

use std::collections::BTreeSet;
use std::path::Path;

use crate::pipelines::random_below;
use crate::program::output;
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

/// The CPU time of all child processes that have ended.
fn cpu_seconds_of_children() -> f64 {
    const TICKS_PER_SECOND: f64 = 100.0;
    let status = std::fs::read_to_string("/proc/self/stat").unwrap();
    let fields = status.rsplit(')').next().unwrap().split_whitespace();
    // They are the 16th and 17th fields, of which two come before the bracket.
    let ticks: f64 = fields.skip(13).take(2).map(|field| field.parse::<f64>().unwrap()).sum();
    ticks / TICKS_PER_SECOND
}

/// What one run of `nqueens batch` gave.
struct BatchRun {
    cpu_seconds: f64,
    /// Each row's count.
    counts: Vec<String>,
}

/// Runs `program` on a batch `file`, with one thread and a new cache.
fn run_batch(setup: &Setup, program: &Path, flags: &str, file: &str) -> BatchRun {
    let home = Home::new();
    home.write("batch.csv", file);
    let arguments = format!("batch batch.csv --threads 1 {flags}");
    let mut command = home.program(program.to_str().unwrap(), &arguments);
    command.envs(setup.kernel.iter().map(|kernel| ("NQUEENS_KERNEL", kernel)));
    let before = cpu_seconds_of_children();
    let answers = output(&mut command);
    let cpu_seconds = cpu_seconds_of_children() - before;
    let counts = answers.lines().map(|row| row.split(',').nth(2).unwrap().to_owned()).collect();
    BatchRun { cpu_seconds, counts }
}

/// Times whole batches against `--against`, or else against this program's plans.
pub async fn batches(setup: &Setup) {
    let ours = Path::new(env!("CARGO_BIN_EXE_nqueens"));
    let theirs = setup.against.as_deref().map(|program| std::path::absolute(program).unwrap());
    for (n, rows) in [(12, 20_000), (14, 3000)] {
        let file = batch_file(n, rows);
        let [our_seconds, their_seconds] = medians(setup.rounds, async || {
            let by_index = run_batch(setup, ours, "", &file);
            let other = match &theirs {
                Some(theirs) => run_batch(setup, theirs, "", &file),
                None => run_batch(setup, ours, "--recompute", &file),
            };
            assert!(by_index.counts == other.counts, "the two sides' counts differ");
            [by_index.cpu_seconds, other.cpu_seconds]
        })
        .await;
        let other = if theirs.is_some() { "the other build" } else { "plans" };
        speed(format!("CPU time of {rows} boards of n = {n}"), our_seconds, other, their_seconds);
    }
}
