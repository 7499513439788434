//! The programs under measurement: the server, the command line and the yardsticks.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;
use tonic::transport::Channel;

use crate::Setup;
use crate::proto::n_queens_service_client::NQueensServiceClient;
use crate::proto::{CacheMode, Constraints, CountRequest, CountResponse, Square};
use crate::report::timed;

pub struct Server {
    process: Child,
    pub channel: Channel,
    _folder: TempDir,
}

/// The standard output of a command that must succeed.
pub fn output(command: &mut Command) -> String {
    let output = command.output().expect("the program starts");
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn square(row: i32, column: i32) -> Square {
    Square { row: Some(row), column: Some(column) }
}

impl Setup {
    pub fn nqueens(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nqueens"));
        command.args(arguments.split_whitespace()).env("NQUEENS_LOG", "warn");
        command.envs(self.kernel.iter().map(|kernel| ("NQUEENS_KERNEL", kernel)));
        command
    }

    /// A server with a new cache.
    pub async fn serve(&self, options: &str) -> Server {
        self.serve_from(None, options).await
    }

    pub async fn serve_from(&self, cache: Option<&Path>, options: &str) -> Server {
        let folder = TempDir::new().unwrap();
        let mut command = self.nqueens(&format!("serve --listen 127.0.0.1:0 {options} --cache"));
        command.arg(cache.unwrap_or(&folder.path().join("cache.db")));
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let endpoint = Channel::from_shared(line.replace("listening on ", "http://")).unwrap();
        Server { process, channel: endpoint.connect().await.unwrap(), _folder: folder }
    }

    pub fn yardstick(&self, name: &str) -> Option<Command> {
        self.yardsticks.as_ref().map(|folder| Command::new(folder.join(name)))
    }

    /// The time that `halves` or `plain` reports, or NaN if there are no yardsticks.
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
    pub fn client(&self) -> NQueensServiceClient<Channel> {
        NQueensServiceClient::new(self.channel.clone())
    }

    /// Counts afresh, and returns how long the call took.
    pub async fn recount(&self, n: i32, constraints: Option<Constraints>) -> (f64, CountResponse) {
        let cache_mode = CacheMode::Recompute.into();
        let request = CountRequest { n: Some(n), constraints, cache_mode, ..Default::default() };
        timed(async { self.client().count(request).await.unwrap().into_inner() }).await
    }

    /// The most memory that the process has held, in bytes.
    pub fn peak_memory(&self) -> u64 {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        line.trim_end_matches("kB").trim().parse::<u64>().unwrap() << 10
    }

    /// The CPU time of the solver's threads, in seconds.
    pub fn solver_seconds(&self) -> f64 {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.process.id())).unwrap();
        let seconds = |thread: &Path| {
            let read = |name| std::fs::read_to_string(thread.join(name)).ok();
            let nanoseconds: f64 = read("schedstat")?.split(' ').next()?.parse().ok()?;
            (read("comm")?.trim() == "solver").then_some(nanoseconds / 1e9)
        };
        threads.filter_map(|thread| seconds(&thread.ok()?.path())).sum()
    }
}

/// The share of all cores' time in `elapsed` that was not `solver_seconds`.
pub fn outside_solver(solver_seconds: f64, elapsed: f64) -> f64 {
    1.0 - solver_seconds / elapsed / std::thread::available_parallelism().unwrap().get() as f64
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}
