//! A real `nats-server` on loopback, and the programs around it.

use std::net::TcpListener;

use async_nats::{Client, RequestErrorKind, Subscriber};
use futures::StreamExt;
use prost::Message;
use tokio::process::Command;

use super::home::Home;
use super::process::Process;
use super::server::Server;
use super::waiting::eventually;
use super::wire::Status;
use super::worker::WorkerProcess;

/// A running `nats-server` with JetStream. Dropping it kills the process.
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

    /// Starts a broker with `flags`. The files that they name are in `home`.
    pub async fn start_in(home: Home, flags: &str) -> Self {
        let process = launch(&home, "-1", flags).await;
        let port = port_of(&process).await;
        Self { process, home, port, flags: flags.to_owned() }
    }

    /// Starts the members of one NATS cluster, which are named "m0", "m1" and so on.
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

    /// Starts the broker again on the same port and store, once it has ended.
    pub async fn revive(&mut self) {
        self.process = launch(&self.home, &self.port.to_string(), &self.flags).await;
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

    /// Starts a worker of one thread, and does not wait to see whether the broker lets it in.
    pub fn launch_worker(&self, name: &str, flags: &str) -> WorkerProcess {
        let mut command = self.home.command(&format!("worker --threads 1 --name {name} {flags}"));
        command.env("NQUEENS_NATS", self.url()).env("NQUEENS_LOG", "nqueens=debug");
        WorkerProcess(Process::start(name, &mut command))
    }

    /// A worker of one thread that is ready for tasks.
    pub async fn worker(&self, name: &str) -> WorkerProcess {
        self.worker_with(name, "").await
    }

    /// Starts a worker with `flags`, and waits for the greeting that it sends once it listens for
    /// roll calls. The broker must let a client in without credentials.
    pub async fn worker_with(&self, name: &str, flags: &str) -> WorkerProcess {
        let client = async_nats::connect(self.url()).await.unwrap();
        let mut greetings = subscribe(&client, "nqueens.status").await;
        let worker = self.launch_worker(name, flags);
        hear(&mut greetings, |status: &Status| status.name == name && status.threads > 0).await;
        worker
    }
}

/// Subscribes to `subject`, and waits until the broker has taken note of that.
pub async fn subscribe(client: &Client, subject: &str) -> Subscriber {
    let subscriber = client.subscribe(subject.to_owned()).await.unwrap();
    // The broker handles a connection's messages in order, and answers a request that nobody takes.
    let request = async_nats::Request::new().timeout(None);
    let answer = eventually("a subscription", client.send_request("nobody", request)).await;
    assert_eq!(answer.unwrap_err().kind(), RequestErrorKind::NoResponders);
    subscriber
}

/// Waits for the next message that passes `test`. It skips any that cannot be decoded.
pub async fn hear<M: Message + Default>(from: &mut Subscriber, test: impl Fn(&M) -> bool) -> M {
    let heard = async {
        loop {
            let message = M::decode(from.next().await.unwrap().payload);
            if let Some(message) = message.ok().filter(&test) {
                return message;
            }
        }
    };
    eventually("a message", heard).await
}

/// Starts `nats-server` on `port`, where "-1" is any free one, and waits until it is ready.
async fn launch(home: &Home, port: &str, flags: &str) -> Process {
    let mut command = Command::new("nats-server");
    command.args(["--jetstream", "--store_dir", "store", "--addr", "127.0.0.1", "--port", port]);
    command.args(flags.split_whitespace()).current_dir(home.path(""));
    let process = Process::start("nats-server", &mut command);
    process.logged("Server is ready").await;
    process
}

/// The port on which `nats-server` says that it listens for clients.
async fn port_of(process: &Process) -> u16 {
    let line = process.logged("Listening for client connections on").await;
    line.rsplit(':').next().unwrap().parse().unwrap()
}
