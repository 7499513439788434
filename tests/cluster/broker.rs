//! A broker on loopback, the programs around it, and the calls that the tests share.

use tokio::process::Command;

use crate::process::Process;
use crate::support::proto::*;
use crate::support::{Home, Server, eventually};

/// OEIS A000170.
pub fn total(n: i32) -> &'static str {
    let from_14 = ["365596", "2279184", "14772512", "95815104", "666090624", "4968057848"];
    from_14[n as usize - 14]
}

pub struct Broker {
    pub process: Process,
    pub home: Home,
    pub port: u16,
    flags: String,
}

impl Broker {
    pub async fn start() -> Self {
        Self::start_in(Home::new(), "").await
    }

    /// Files that `flags` name are in `home`.
    pub async fn start_in(home: Home, flags: &str) -> Self {
        let (process, port) = launch(&home, "-1", flags).await;
        Self { process, home, port, flags: flags.to_owned() }
    }

    /// Starts it again on the same port, once it has been killed.
    pub async fn revive(&mut self) {
        self.process = launch(&self.home, &self.port.to_string(), &self.flags).await.0;
    }

    pub fn url(&self) -> String {
        format!("nats://127.0.0.1:{}", self.port)
    }

    /// A server that computes no jobs, unless `flags` give it threads.
    pub async fn serve(&self, home: &Home, flags: &str) -> Server {
        let threads = if flags.contains("--threads") { "" } else { "--threads 0" };
        let timing = "--checkpoint-interval 20ms --nats-ack-wait 3s";
        home.serve(&format!("--nats {} {timing} {threads} {flags}", self.url())).await
    }

    /// A worker of one thread, which may or may not get in.
    pub fn launch_worker(&self, name: &str, flags: &str) -> Process {
        let mut command = self.home.command(&format!("worker --threads 1 --name {name} {flags}"));
        command.env("NQUEENS_NATS", self.url()).env("NQUEENS_LOG", "nqueens=debug");
        Process::start(name, &mut command)
    }

    pub async fn worker(&self, name: &str) -> Process {
        let worker = self.launch_worker(name, "");
        worker.logged("connected to the broker").await;
        worker
    }
}

async fn launch(home: &Home, port: &str, flags: &str) -> (Process, u16) {
    let mut command = Command::new("nats-server");
    command.args(["--jetstream", "--store_dir", "store", "--addr", "127.0.0.1", "--port", port]);
    command.args(flags.split_whitespace()).current_dir(home.path(""));
    let process = Process::start("nats-server", &mut command);
    let line = process.logged("Listening for client connections on").await;
    process.logged("Server is ready").await;
    (process, line.rsplit(':').next().unwrap().parse().unwrap())
}

pub fn done(job: &Job) -> u64 {
    job.progress.unwrap().units_done
}

impl Server {
    pub async fn start_job(&self, n: i32, double_check: bool) -> String {
        self.create(CreateJobRequest { n: Some(n), double_check, ..Default::default() }).await
    }

    pub async fn create(&self, request: CreateJobRequest) -> String {
        self.jobs().create_job(request).await.unwrap().into_inner().job.unwrap().id
    }

    /// Watches until the job passes `test`.
    pub async fn watch(&self, id: &str, test: impl Fn(&Job) -> bool) -> Job {
        let mut updates = self.jobs().watch_job(WatchJobRequest { id: id.into() }).await.unwrap();
        let passed = async {
            let mut last = None;
            while let Some(update) = updates.get_mut().message().await.unwrap() {
                if test(last.insert(update.job.unwrap())) {
                    return last.unwrap();
                }
            }
            panic!("the job ended otherwise: {last:?}");
        };
        eventually("news of a job", passed).await
    }

    pub async fn finished(&self, id: &str) -> Job {
        self.watch(id, |job| job.state() == JobState::Done).await
    }

    pub async fn records(&self, id: &str) -> Vec<UnitRecord> {
        let request = ExportJobRequest { id: id.into(), as_part_file: false };
        let mut pieces = self.jobs().export_job(request).await.unwrap().into_inner();
        let mut records = Vec::new();
        while let Some(piece) = pieces.message().await.unwrap() {
            records.extend(piece.units);
        }
        records
    }

    /// What `job show` prints.
    pub async fn show(&self, id: &str) -> String {
        let output = self.home.run(&format!("job show {id} --server {}", self.address)).await;
        String::from_utf8(output.stdout).unwrap()
    }
}
