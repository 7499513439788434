//! The speed of heat maps of positions, on one thread and with an empty cache.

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

/// Times each position's heat map against that of `--against`, and against its count.
pub async fn positions(setup: &Setup) {
    for position in POSITIONS {
        let problem = position.arguments();
        let heat_map = format!("heatmap {problem} --format csv");
        let [our_seconds, their_seconds, count_seconds] = medians(setup.rounds, async || {
            let our_map = setup.run_ours(&Home::new(), &heat_map);
            let their_map = setup.run_theirs(&Home::new(), &heat_map);
            let their_seconds = their_map.map_or(f64::NAN, |their_map| {
                assert!(our_map.printed == their_map.printed, "the maps of {problem} differ");
                their_map.cpu_seconds
            });
            let count = setup.run_ours(&Home::new(), &format!("count {problem}"));
            assert_ne!(count.printed.trim(), "0", "{problem} has no solution");
            [our_map.cpu_seconds, their_seconds, count.cpu_seconds]
        })
        .await;
        let name = format!("CPU time of n = {} with {} placed", position.n, position.queens);
        speed(name, our_seconds, "the other build", their_seconds);
        cost("", our_seconds, "a count", count_seconds);
    }
}
