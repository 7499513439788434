//! The speed of samples of every size, on one thread and with an empty cache.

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
            let ours = setup.run_ours(&Home::new(), &sample);
            assert_eq!(ours.printed.lines().count(), size);
            let theirs = setup.run_theirs(&Home::new(), &sample);
            let count = setup.run_ours(&Home::new(), &format!("count {problem}"));
            [ours.cpu_seconds, theirs.map_or(f64::NAN, |it| it.cpu_seconds), count.cpu_seconds]
        })
        .await;
        speed(format!("{size} of {problem}"), ours, "the other build", theirs);
        cost("", ours, "a count", count);
    }
}
