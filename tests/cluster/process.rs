//! A broker or a worker, and its log.

use std::process::{ExitStatus, Stdio};

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio::sync::watch;

use crate::support::eventually;

/// Dropping it is `kill -9`.
pub struct Process {
    child: Child,
    log: watch::Receiver<Vec<String>>,
}

impl Process {
    pub fn start(name: &str, command: &mut Command) -> Self {
        command.stdin(Stdio::null()).stderr(Stdio::piped()).kill_on_drop(true);
        let mut child = command.spawn().unwrap_or_else(|error| panic!("{name}: {error}"));
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
        let ((writer, log), name) = (watch::channel(Vec::new()), name.to_owned());
        tokio::spawn(async move {
            while let Ok(Some(line)) = lines.next_line().await {
                eprintln!("{name}: {line}");
                writer.send_modify(|log| log.push(line));
            }
        });
        Self { child, log }
    }

    /// The first line of the log that holds `text`, once there is one.
    pub async fn logged(&self, text: &str) -> String {
        self.logged_times(text, 1).await
    }

    /// The line in which `text` comes for that many times.
    pub async fn logged_times(&self, text: &str, times: usize) -> String {
        let find =
            |log: &[String]| log.iter().filter(|line| line.contains(text)).nth(times - 1).cloned();
        let mut log = self.log.clone();
        let log = eventually(text, log.wait_for(|log| find(log).is_some())).await;
        find(&log.unwrap_or_else(|_| panic!("it ended without saying {text:?}"))).unwrap()
    }

    pub fn times_logged(&self, text: &str) -> usize {
        self.log.borrow().iter().filter(|line| line.contains(text)).count()
    }

    pub async fn signal(&self, name: &str) {
        let script = format!("kill -{name} {}", self.child.id().unwrap());
        assert!(Command::new("sh").args(["-c", &script]).status().await.unwrap().success());
    }

    pub async fn kill(&mut self) {
        self.child.kill().await.unwrap();
    }

    pub async fn exit(&mut self) -> ExitStatus {
        eventually("the process exits", self.child.wait()).await.unwrap()
    }

    /// Linux only.
    pub fn cpu_ticks(&self) -> u64 {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.child.id().unwrap()));
        stat.unwrap().split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
    }
}
