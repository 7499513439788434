//! The speed of heat maps of positions, on one thread and with an empty cache.

use std::path::{Path, absolute};

use crate::report::{cost, medians, speed};
use crate::setup::Setup;
use crate::support::Home;
use crate::support::problems::Dice;

/// A board with random queens that do not attack each other.
struct Position {
    n: i32,
    queens: usize,
    seed: u64,
}

const POSITIONS: [Position; 8] = [
    // The target: at least 4 times as fast as release 0.3.0.
    Position { n: 16, queens: 1, seed: 1 },
    // The target: at least 6 times as fast. Of n = 28, the first is joined and the second searched.
    Position { n: 19, queens: 2, seed: 1 },
    Position { n: 24, queens: 6, seed: 1 },
    Position { n: 28, queens: 10, seed: 1 },
    Position { n: 28, queens: 10, seed: 2 },
    // The target: within a second.
    Position { n: 16, queens: 2, seed: 1 },
    // The target: within 50 ms.
    Position { n: 12, queens: 0, seed: 1 },
    Position { n: 12, queens: 1, seed: 1 },
];

impl Position {
    /// The position as the command line takes it.
    fn arguments(&self) -> String {
        let mut dice = Dice(self.seed);
        let mut queens: Vec<(i32, i32)> = Vec::new();
        while queens.len() < self.queens {
            let row = dice.below(self.n);
            let column = dice.below(self.n);
            let is_apart = |&(other_row, other_column): &(i32, i32)| {
                let down = row.abs_diff(other_row);
                let across = column.abs_diff(other_column);
                down != 0 && across != 0 && down != across
            };
            if queens.iter().all(is_apart) {
                queens.push((row, column));
            }
        }
        let flags = queens.iter().map(|(row, column)| format!(" --queen {row},{column}"));
        format!("{} --base 0{}", self.n, String::from_iter(flags))
    }
}

/// What one command printed, and the CPU time that it took.
struct Ran {
    printed: String,
    cpu_seconds: f64,
}

/// Runs `program` on one thread, with a new cache. The shell times it to a millisecond.
fn run(setup: &Setup, program: &Path, arguments: &str) -> Ran {
    let home = Home::new();
    let mut command = home.program("bash", "-c");
    command.args([r#"TIMEFORMAT="%3U %3S"; time "$0" "$@""#.as_ref(), program]);
    command.args(arguments.split(' ')).args(["--threads", "1"]);
    command.envs(setup.kernel.iter().map(|kernel| ("NQUEENS_KERNEL", kernel)));
    let output = command.as_std_mut().output().expect("the shell starts");
    let errors = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{arguments}: {errors}");
    let times = errors.lines().last().unwrap().split(' ');
    let cpu_seconds = times.map(|seconds| seconds.parse::<f64>().unwrap()).sum();
    Ran { printed: String::from_utf8(output.stdout).unwrap(), cpu_seconds }
}

/// Times each position's heat map against that of `--against`, and against its count.
pub async fn positions(setup: &Setup) {
    let ours = Path::new(env!("CARGO_BIN_EXE_nqueens"));
    let theirs = setup.against.as_deref().map(|program| absolute(program).unwrap());
    for position in POSITIONS {
        let problem = position.arguments();
        let heat_map = format!("heatmap {problem} --format csv");
        let [our_seconds, their_seconds, count_seconds] = medians(setup.rounds, async || {
            let our_map = run(setup, ours, &heat_map);
            let their_seconds = theirs.as_ref().map_or(f64::NAN, |theirs| {
                let their_map = run(setup, theirs, &heat_map);
                assert!(our_map.printed == their_map.printed, "the maps of {problem} differ");
                their_map.cpu_seconds
            });
            let count = run(setup, ours, &format!("count {problem}"));
            assert_ne!(count.printed.trim(), "0", "{problem} has no solution");
            [our_map.cpu_seconds, their_seconds, count.cpu_seconds]
        })
        .await;
        let name = format!("CPU time of n = {} with {} placed", position.n, position.queens);
        speed(name, our_seconds, "the other build", their_seconds);
        cost("", our_seconds, "a count", count_seconds);
    }
}
