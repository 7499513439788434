//! `find` on large blocked boards, against a general solver.

use std::path::Path;

use tokio::process::Command;

use crate::Setup;
use crate::program::output;
use crate::report::{figure, medians, speed, timed};
use crate::support::Home;

const SECONDS: u32 = 10;

/// Whether there is a solution. None if it was not decided in time.
type Verdict = Option<bool>;

struct Trial {
    name: String,
    ours: (Verdict, f64),
    theirs: (Verdict, f64),
}

fn cpsat(script: &Path, verb: &str) -> Command {
    let mut command = Command::new("python3");
    command.arg(script).arg(verb);
    command
}

/// The time is that of the solver alone, without Python's start or the building of the model.
fn their_verdict(script: &Path, board: &Path) -> (Verdict, f64) {
    let line = output(cpsat(script, "solve").arg(SECONDS.to_string()).arg(board));
    let fields = Vec::from_iter(line.trim().split(','));
    ((fields[1] != "unknown").then(|| fields[1] == "found"), fields[2].parse().unwrap())
}

/// The time is that of the whole command, with a new cache.
async fn our_verdict(setup: &Setup, board: &Path) -> (Verdict, f64) {
    let home = Home::new();
    let mut find =
        setup.nqueens(&home, &format!("find --json --threads 1 --time-budget {SECONDS}s"));
    let (seconds, ran) = timed(find.arg(board).output()).await;
    let answer: serde_json::Value = serde_json::from_slice(&ran.unwrap().stdout).unwrap();
    let outcome = &answer["outcome"];
    ((outcome != "OUTCOME_UNKNOWN").then(|| outcome == "OUTCOME_FOUND"), seconds)
}

async fn trial(setup: &Setup, script: &Path, board: &Path) -> Trial {
    let name = board.file_stem().unwrap().to_string_lossy().into_owned();
    let mut ours = our_verdict(setup, board).await;
    let mut theirs = their_verdict(script, board);
    if let (Some(our), Some(their)) = (ours.0, theirs.0) {
        assert_eq!(our, their, "{name}");
        let round = async || [our_verdict(setup, board).await.1, their_verdict(script, board).1];
        [ours.1, theirs.1] = medians(setup.rounds, round).await;
    }
    Trial { name, ours, theirs }
}

pub async fn against_cpsat(setup: &Setup) {
    let Some(script) = &setup.cpsat else { return figure("not run", "give --cpsat") };
    for seed in 1..=3 {
        let home = Home::new();
        output(cpsat(script, "make").arg(home.path("boards")).arg(seed.to_string()));
        let mut trials = Vec::new();
        for board in home.path("boards").read_dir().unwrap() {
            trials.push(trial(setup, script, &board.unwrap().path()).await);
        }
        trials.sort_by(|a, b| a.name.cmp(&b.name));
        report(seed, &trials);
    }
}

fn report(seed: u32, trials: &[Trial]) {
    let those = |is_wanted: fn(&Trial) -> bool| trials.iter().filter(move |it| is_wanted(it));
    let ours = those(|it| it.ours.0.is_some());
    let theirs = those(|it| it.theirs.0.is_some());
    figure(
        format!("seed {seed}: decided, of {}", trials.len()),
        format!("{}; CP-SAT {}", ours.count(), theirs.clone().count()),
    );
    let our_seconds = theirs.clone().map(|it| it.ours.1).sum();
    let their_seconds = theirs.map(|it| it.theirs.1).sum();
    speed("  those that CP-SAT decides", our_seconds, "CP-SAT", their_seconds);
    for Trial { name, ours, theirs } in those(|it| it.ours.0.is_none() || it.theirs.0.is_none()) {
        let [ours, theirs] = [ours, theirs].map(|(verdict, seconds)| match verdict {
            Some(true) => format!("found in {seconds:.3} s"),
            Some(false) => format!("impossible in {seconds:.3} s"),
            None => "unknown".to_owned(),
        });
        figure(format!("  {name}"), format!("{ours}; CP-SAT {theirs}"));
    }
}
