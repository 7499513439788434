//! A real `nats-server` on loopback, and the programs around it.

use std::net::TcpListener;

use tokio::process::Command;

use super::{Home, Process, Server};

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

    /// Members of one NATS cluster.
    pub async fn start_cluster(members: usize) -> Vec<Self> {
        // Each must be told of the others' ports, so these cannot be left to it.
        let free = Vec::from_iter((0..members).map(|_| TcpListener::bind("127.0.0.1:0").unwrap()));
        let urls = Vec::from_iter(
            free.into_iter().map(|it| format!("nats://{}", it.local_addr().unwrap())),
        );
        let start = async |(index, url)| {
            let flags = format!(
                "--name m{index} --cluster_name test --cluster {url} --routes {}",
                urls.join(",")
            );
            Self::start_in(Home::new(), &flags).await
        };
        futures::future::join_all(urls.iter().enumerate().map(start)).await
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
