//! Runs the real binary as a server, on port 0 and a cache file of its own.

use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Output, Stdio};
use std::sync::Arc;
use std::time::Duration;

use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio::sync::watch;
use tonic::transport::Channel;

use self::proto::cache_service_client::CacheServiceClient;
use self::proto::job_service_client::JobServiceClient;
use self::proto::n_queens_service_client::NQueensServiceClient;

pub mod proto {
    tonic::include_proto!("nqueens.v1");
}

/// Fails a test that would otherwise hang. It is no measure of speed.
pub async fn eventually<T>(what: &str, event: impl Future<Output = T>) -> T {
    let patience = Duration::from_secs(180);
    tokio::time::timeout(patience, event).await.unwrap_or_else(|_| panic!("never happened: {what}"))
}

/// Waits for a state that sends no event.
pub async fn poll_until(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    eventually(what, async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    })
    .await;
}

/// A temporary folder with a place for a cache.
#[derive(Clone)]
pub struct Home(Arc<TempDir>);

impl Home {
    pub fn new() -> Self {
        Self(Arc::new(TempDir::new().unwrap()))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn cache(&self) -> PathBuf {
        self.path("cache.db")
    }

    /// The cache, as another program would open it.
    pub fn sql(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.cache()).unwrap()
    }

    /// The binary, with `arguments` split at spaces, deaf to the user's own settings.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nqueens"));
        for (name, _) in std::env::vars_os() {
            if name.to_string_lossy().starts_with("NQUEENS_") {
                command.env_remove(name);
            }
        }
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.env("NQUEENS_CACHE", self.cache()).env("NQUEENS_THREADS", "2");
        command.stdin(Stdio::null()).kill_on_drop(true);
        command
    }

    pub async fn run(&self, arguments: &str) -> Output {
        eventually(arguments, self.command(arguments).output()).await.unwrap()
    }

    pub async fn serve(&self, flags: &str) -> Server {
        let mut command = self.command(&format!("serve --listen 127.0.0.1:0 {flags}"));
        command.env("NQUEENS_LOG", "nqueens=debug").stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let (writer, log) = watch::channel(String::new());
        let mut lines = BufReader::new(process.stderr.take().unwrap()).lines();
        tokio::spawn(async move {
            while let Ok(Some(line)) = lines.next_line().await {
                eprintln!("{line}");
                writer.send_modify(|log| *log += &(line + "\n"));
            }
        });
        let mut output = BufReader::new(process.stdout.take().unwrap()).lines();
        let line = eventually("the server starts", output.next_line()).await.unwrap().unwrap();
        let address = line.strip_prefix("listening on ").unwrap().to_owned();
        let channel = connect(&address).await;
        Server { home: self.clone(), process, address, channel, log }
    }
}

async fn connect(address: &str) -> Channel {
    Channel::from_shared(format!("http://{address}")).unwrap().connect().await.unwrap()
}

/// A server with a new cache.
pub async fn serve(flags: &str) -> Server {
    Home::new().serve(flags).await
}

/// Dropping it kills the process.
pub struct Server {
    process: Child,
    pub home: Home,
    pub address: String,
    pub channel: Channel,
    log: watch::Receiver<String>,
}

impl Server {
    pub fn queens(&self) -> NQueensServiceClient<Channel> {
        NQueensServiceClient::new(self.channel.clone())
    }

    /// A client that shares no flow-control window with the others.
    pub async fn queens_on_new_connection(&self) -> NQueensServiceClient<Channel> {
        NQueensServiceClient::new(connect(&self.address).await)
    }

    pub fn cache(&self) -> CacheServiceClient<Channel> {
        CacheServiceClient::new(self.channel.clone())
    }

    pub fn jobs(&self) -> JobServiceClient<Channel> {
        JobServiceClient::new(self.channel.clone())
    }

    /// The first line of the log that holds `text`, once there is one.
    pub async fn logged(&self, text: &str) -> String {
        let mut log = self.log.clone();
        let log = eventually(text, log.wait_for(|log| log.contains(text))).await.unwrap();
        log.lines().find(|line| line.contains(text)).unwrap().to_owned()
    }

    /// `kill -9`.
    pub async fn kill(mut self) -> Home {
        self.process.kill().await.unwrap();
        self.home
    }

    /// Sends a signal, such as "TERM".
    pub async fn signal(&self, name: &str) {
        let script = format!("kill -{name} {}", self.process.id().unwrap());
        assert!(Command::new("sh").args(["-c", &script]).status().await.unwrap().success());
    }

    pub async fn exit(mut self) -> (ExitStatus, Home) {
        (eventually("the server exits", self.process.wait()).await.unwrap(), self.home)
    }

    /// Ends the server cleanly.
    pub async fn stop(self) -> Home {
        self.signal("TERM").await;
        let (status, home) = self.exit().await;
        assert!(status.success());
        home
    }

    fn process_file(&self, name: impl AsRef<Path>) -> String {
        let folder = PathBuf::from(format!("/proc/{}", self.process.id().unwrap()));
        std::fs::read_to_string(folder.join(name)).unwrap()
    }

    /// Ends once the server has gone a quarter of a second without using the CPU. Linux only.
    pub async fn falls_idle(&self) {
        let cpu_ticks = || -> u64 {
            let stat = self.process_file("stat");
            stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
        };
        poll_until("the server falls idle", async || {
            let before = cpu_ticks();
            tokio::time::sleep(Duration::from_millis(250)).await;
            cpu_ticks() == before
        })
        .await;
    }

    /// The most memory that the server has held. Linux only.
    pub fn peak_mebibytes(&self) -> u64 {
        let status = self.process_file("status");
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        line.trim().trim_end_matches(" kB").parse::<u64>().unwrap() / 1024
    }
}
