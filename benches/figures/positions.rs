//! `find` on large blocked boards, against a general solver.

use std::fmt;
use std::path::Path;

use tokio::process::Command;

use crate::program::output;
use crate::report::{Timed, figure, medians, speed, timed};
use crate::setup::Setup;
use crate::support::Home;

/// The time that each solver has for a board.
const SECONDS: u32 = 10;

/// What one solver made of a board.
struct Verdict {
    /// Whether there is a solution, or `None` if that was not decided in time.
    is_solvable: Option<bool>,
    seconds: f64,
}

impl Verdict {
    fn is_decided(&self) -> bool {
        self.is_solvable.is_some()
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.is_solvable {
            Some(true) => write!(formatter, "found in {:.3} s", self.seconds),
            Some(false) => write!(formatter, "impossible in {:.3} s", self.seconds),
            None => write!(formatter, "unknown"),
        }
    }
}

/// The verdicts of both solvers on one board.
struct Comparison {
    name: String,
    ours: Verdict,
    theirs: Verdict,
}

fn cpsat(script: &Path, verb: &str) -> Command {
    let mut command = Command::new("python3");
    command.arg(script).arg(verb);
    command
}

/// CP-SAT's verdict. Its time leaves out Python's start and the building of the model.
fn their_verdict(script: &Path, board: &Path) -> Verdict {
    let line = output(cpsat(script, "solve").arg(SECONDS.to_string()).arg(board));
    let fields = Vec::from_iter(line.trim().split(','));
    let is_solvable = (fields[1] != "unknown").then(|| fields[1] == "found");
    Verdict { is_solvable, seconds: fields[2].parse().unwrap() }
}

/// The verdict of `find`. Its time is that of the whole command, with a new cache.
async fn our_verdict(setup: &Setup, board: &Path) -> Verdict {
    let home = Home::new();
    let mut find =
        setup.nqueens(&home, &format!("find --json --threads 1 --time-budget {SECONDS}s"));
    let Timed { seconds, value: ran } = timed(find.arg(board).output()).await;
    let answer: serde_json::Value = serde_json::from_slice(&ran.unwrap().stdout).unwrap();
    let outcome = &answer["outcome"];
    let is_solvable = (outcome != "OUTCOME_UNKNOWN").then(|| outcome == "OUTCOME_FOUND");
    Verdict { is_solvable, seconds }
}

/// Gives a board to both solvers. If both decide it, they must agree, and are timed again.
async fn compare(setup: &Setup, script: &Path, board: &Path) -> Comparison {
    let name = board.file_stem().unwrap().to_string_lossy().into_owned();
    let mut ours = our_verdict(setup, board).await;
    let mut theirs = their_verdict(script, board);
    if let (Some(our), Some(their)) = (ours.is_solvable, theirs.is_solvable) {
        assert_eq!(our, their, "{name}");
        let round = async || {
            [our_verdict(setup, board).await.seconds, their_verdict(script, board).seconds]
        };
        [ours.seconds, theirs.seconds] = medians(setup.rounds, round).await;
    }
    Comparison { name, ours, theirs }
}

pub async fn against_cpsat(setup: &Setup) {
    let Some(script) = &setup.cpsat else { return figure("not run", "give --cpsat") };
    for seed in 1..=3 {
        let home = Home::new();
        output(cpsat(script, "make").arg(home.path("boards")).arg(seed.to_string()));
        let mut comparisons = Vec::new();
        for board in home.path("boards").read_dir().unwrap() {
            comparisons.push(compare(setup, script, &board.unwrap().path()).await);
        }
        comparisons.sort_by(|a, b| a.name.cmp(&b.name));
        report(seed, &comparisons);
    }
}

fn report(seed: u32, comparisons: &[Comparison]) {
    let decided_by_us = comparisons.iter().filter(|it| it.ours.is_decided()).count();
    let decided_by_them = Vec::from_iter(comparisons.iter().filter(|it| it.theirs.is_decided()));
    figure(
        format!("seed {seed}: decided, of {}", comparisons.len()),
        format!("{decided_by_us}; CP-SAT {}", decided_by_them.len()),
    );
    let our_seconds = decided_by_them.iter().map(|it| it.ours.seconds).sum();
    let their_seconds = decided_by_them.iter().map(|it| it.theirs.seconds).sum();
    speed("  those that CP-SAT decides", our_seconds, "CP-SAT", their_seconds);
    for Comparison { name, ours, theirs } in comparisons {
        if !ours.is_decided() || !theirs.is_decided() {
            figure(format!("  {name}"), format!("{ours}; CP-SAT {theirs}"));
        }
    }
}
