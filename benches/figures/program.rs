//! The programs under measurement: the server, the command line and the yardsticks.

use std::path::Path;

use tokio::process::Command;

use crate::report::{Timed, timed};
use crate::setup::Setup;
use crate::support::calls::{constrained, in_mode};
use crate::support::proto::{CacheMode, Constraints, CountResponse, Square};
use crate::support::{Home, Server};

/// The standard output of a command that must succeed.
pub fn output(command: &mut Command) -> String {
    let output = command.as_std_mut().output().expect("the program starts");
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn square(row: i32, column: i32) -> Square {
    Square { row: Some(row), column: Some(column) }
}

impl Setup {
    /// The binary, with all cores, the chosen kernel and a quiet log.
    pub fn nqueens(&self, home: &Home, arguments: &str) -> Command {
        let mut command = home.command(arguments);
        command.env_remove("NQUEENS_THREADS").env("NQUEENS_LOG", "error");
        command.envs(self.kernel.iter().map(|kernel| ("NQUEENS_KERNEL", kernel)));
        command
    }

    /// A server with a new cache.
    pub async fn serve(&self, options: &str) -> Server {
        self.serve_in(&Home::new(), options).await
    }

    pub async fn serve_in(&self, home: &Home, options: &str) -> Server {
        let server = home.launch(&mut self.nqueens(home, &format!("serve {options}"))).await;
        // No figure should pay for the connection.
        server.stats().await;
        server
    }

    /// The yardstick `name`, if their folder was given.
    pub fn yardstick(&self, name: &str) -> Option<Command> {
        self.yardsticks.as_ref().map(|folder| Command::new(folder.join(name)))
    }

    /// The time that a yardstick reports, or NaN if there are no yardsticks.
    pub fn yardstick_seconds(&self, name: &str, arguments: &[i32]) -> f64 {
        let Some(mut command) = self.yardstick(name) else { return f64::NAN };
        let line = output(command.args(arguments.iter().map(i32::to_string)));
        line.split_whitespace()
            .find_map(|word| word.strip_prefix("seconds="))
            .unwrap()
            .parse()
            .unwrap()
    }
}

impl Server {
    /// Counts afresh, and returns how long the call took.
    pub async fn recount(&self, n: i32, constraints: Option<Constraints>) -> Timed<CountResponse> {
        timed(self.count(in_mode(CacheMode::Recompute, constrained(n, constraints)))).await
    }

    /// The CPU time of the solver's threads, in seconds.
    pub fn solver_seconds(&self) -> f64 {
        let seconds = |thread: &Path| {
            let read = |name| std::fs::read_to_string(thread.join(name)).ok();
            let nanoseconds: f64 = read("schedstat")?.split(' ').next()?.parse().ok()?;
            (read("comm")?.trim() == "solver").then_some(nanoseconds / 1e9)
        };
        let threads = self.in_proc("task").read_dir().unwrap();
        threads.filter_map(|thread| seconds(&thread.ok()?.path())).sum()
    }
}

/// The share of all cores' time in `elapsed` that was not `solver_seconds`.
pub fn outside_solver(solver_seconds: f64, elapsed: f64) -> f64 {
    1.0 - solver_seconds / elapsed / std::thread::available_parallelism().unwrap().get() as f64
}
