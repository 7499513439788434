//! The speed of samples of every size, on one thread and with an empty cache.

use std::time::Instant;

use tokio::process::Command;

use crate::program::output;
use crate::report::{cost, medians, speed};
use crate::setup::Setup;
use crate::support::Home;

/// A problem, as the command line takes it, and how many boards to draw.
struct Sample {
    problem: &'static str,
    size: usize,
}

const SAMPLES: [Sample; 7] = [
    Sample { problem: "17", size: 1 },
    Sample { problem: "18", size: 1 },
    // The target: at least 4 times as fast as release 0.3.0.
    Sample { problem: "19", size: 1 },
    Sample { problem: "19 --queen c6", size: 1 },
    Sample { problem: "19", size: 1000 },
    Sample { problem: "17", size: 1_000_000 },
    Sample { problem: "18", size: 1_000_000 },
];

pub async fn sample_sizes(setup: &Setup) {
    for Sample { problem, size } in SAMPLES {
        let sample = format!("sample {problem} --size {size} --format columns");
        let [ours, theirs, count] = medians(setup.rounds, async || {
            let ours = seconds_of(setup, None, &sample, size);
            let earlier = setup.against.as_ref().map(Command::new);
            let theirs = earlier.map_or(f64::NAN, |it| seconds_of(setup, Some(it), &sample, size));
            [ours, theirs, seconds_of(setup, None, &format!("count {problem}"), 1)]
        })
        .await;
        speed(format!("{size} of {problem}"), ours, "the other build", theirs);
        cost("", ours, "a count", count);
    }
}

/// The time that this program or an `other` takes for `arguments`, which print so many `lines`.
fn seconds_of(setup: &Setup, other: Option<Command>, arguments: &str, lines: usize) -> f64 {
    let home = Home::new();
    let mut command = setup.nqueens(&home, &format!("{arguments} --threads 1"));
    if let Some(mut other) = other {
        let ours = command.as_std();
        other.args(ours.get_args());
        other.envs(ours.get_envs().filter_map(|(name, value)| Some((name, value?))));
        command = other;
    }
    let start = Instant::now();
    let printed = output(&mut command);
    let seconds = start.elapsed().as_secs_f64();
    assert_eq!(printed.lines().count(), lines);
    seconds
}
