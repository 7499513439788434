//! A running program: its input, its output, its log, and what it uses of the machine.

use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdout, Command};
use tokio::sync::watch;

use super::ran::Ran;
use super::waiting::{eventually, poll_until};

/// A running program. Dropping it is `kill -9`.
pub struct Process {
    child: Child,
    output: Option<BufReader<ChildStdout>>,
    /// The lines of its standard error.
    log: watch::Receiver<Vec<String>>,
}

impl Process {
    /// Runs a command to its end, with no input.
    pub async fn run(command: &mut Command) -> Ran {
        Self::start("command", command).finish().await
    }

    /// Starts `command`. If the test fails, each line of its log is shown after `name`.
    pub fn start(name: &str, command: &mut Command) -> Self {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        let mut child = command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
        let (writer, log) = watch::channel(Vec::new());
        let name = name.to_owned();
        tokio::spawn(async move {
            while let Ok(Some(line)) = lines.next_line().await {
                eprintln!("{name}: {line}");
                writer.send_modify(|log| log.push(line));
            }
        });
        Self { output: child.stdout.take().map(BufReader::new), child, log }
    }

    /// Waits for the next line of output.
    pub async fn line(&mut self) -> String {
        let mut lines = self.output.as_mut().unwrap().lines();
        eventually("a line of output", lines.next_line()).await.unwrap().expect("more output")
    }

    pub async fn send(&mut self, input: &str) {
        self.child.stdin.as_mut().unwrap().write_all(input.as_bytes()).await.unwrap();
    }

    pub fn close_output(&mut self) {
        self.output = None;
    }

    /// Ends the input, and waits for the rest of the output.
    pub async fn finish(self) -> Ran {
        self.finish_with("").await
    }

    /// Sends some last `input`, ends the input, and waits for the rest of the output.
    pub async fn finish_with(mut self, input: &str) -> Ran {
        let stdin = self.child.stdin.take();
        let mut stdout = String::new();
        let write = async move {
            // A command that has ended, or fails early, does not read it all.
            if let Some(mut stdin) = stdin {
                let _ = stdin.write_all(input.as_bytes()).await;
            }
        };
        let read = async {
            if let Some(output) = &mut self.output {
                output.read_to_string(&mut stdout).await.unwrap();
            }
        };
        eventually("the output ends", futures::future::join(write, read)).await;
        let status = self.exit().await.code();
        eventually("the log ends", self.ends_its_log()).await;
        let stderr = self.log.borrow().iter().flat_map(|line| [line, "\n"]).collect();
        Ran { status, stdout, stderr }
    }

    /// The first line of the log that holds `text`, once there is one. It is for tests whose
    /// subject is the log; others wait on state.
    pub async fn logged(&self, text: &str) -> String {
        self.logged_times(text, 1).await
    }

    /// Waits until so many lines of the log hold `text`, and gives the last of them.
    pub async fn logged_times(&self, text: &str, times: usize) -> String {
        let find =
            |log: &[String]| log.iter().filter(|line| line.contains(text)).nth(times - 1).cloned();
        let mut log = self.log.clone();
        let log = eventually(text, log.wait_for(|log| find(log).is_some())).await;
        find(&log.unwrap_or_else(|_| panic!("it ended without saying {text:?}"))).unwrap()
    }

    /// Waits, without limit, until the process closes its standard error.
    pub async fn ends_its_log(&self) {
        let _ = self.log.clone().wait_for(|_| false).await;
    }

    pub fn times_logged(&self, text: &str) -> usize {
        self.lines_logged(text).len()
    }

    /// The lines of the log so far that hold `text`.
    pub fn lines_logged(&self, text: &str) -> Vec<String> {
        self.log.borrow().iter().filter(|line| line.contains(text)).cloned().collect()
    }

    /// Sends the signal `name`, such as "TERM".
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
}

/// These read /proc, so they are for Linux.
impl Process {
    /// The file `name` in the process's folder of /proc.
    pub fn in_proc(&self, name: &str) -> PathBuf {
        format!("/proc/{}/{name}", self.child.id().unwrap()).into()
    }

    /// The CPU time that the process has used, in hundredths of a second.
    pub fn cpu_ticks(&self) -> u64 {
        let stat = std::fs::read_to_string(self.in_proc("stat")).unwrap();
        stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
    }

    /// Waits until the process has gone a quarter of a second without using the CPU.
    pub async fn falls_idle(&self) {
        poll_until("the process falls idle", async || {
            let before = self.cpu_ticks();
            tokio::time::sleep(Duration::from_millis(250)).await;
            self.cpu_ticks() == before
        })
        .await;
    }

    /// The memory that the process holds now, in bytes.
    pub fn memory(&self) -> u64 {
        self.size_in_status("VmRSS:")
    }

    /// The most memory that it has held, in bytes.
    pub fn peak_memory(&self) -> u64 {
        self.size_in_status("VmHWM:")
    }

    pub fn open_files(&self) -> u64 {
        self.in_proc("fd").read_dir().unwrap().count() as u64
    }

    /// A size from the process's status file, in bytes. It is 0 once the process has ended.
    fn size_in_status(&self, field: &str) -> u64 {
        let status = std::fs::read_to_string(self.in_proc("status")).unwrap();
        let size = status.lines().find_map(|line| line.strip_prefix(field));
        size.map_or(0, |size| size.trim_end_matches("kB").trim().parse::<u64>().unwrap() << 10)
    }
}
