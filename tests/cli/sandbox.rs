//! A folder with a cache of its own, to run commands in.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::{fs, io};

use serde_json::Value;
use tempfile::TempDir;

pub struct Sandbox(TempDir);

/// What a command did.
#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `nqueens` with the words of `arguments`, untouched by the developer's own settings.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nqueens"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.env_clear().env("NQUEENS_CACHE", "cache.db");
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.pipe("", arguments)
    }

    /// Runs a command with `input` on its standard input.
    pub fn pipe(&self, input: &str, arguments: &str) -> Ran {
        let mut process = Process::start(&mut self.command(arguments));
        let mut stdin = process.child.stdin.take().unwrap();
        let input = input.to_owned();
        // A command that fails early does not read it all.
        std::thread::spawn(move || drop(stdin.write_all(input.as_bytes())));
        process.finish()
    }

    /// Starts a server on a free port, and returns it with its address.
    pub fn serve(&self, options: &str) -> (Process, String) {
        let mut command = self.command(&format!("serve --listen 127.0.0.1:0 {options}"));
        let mut server = Process::start(&mut command);
        let address = server.line().strip_prefix("listening on ").unwrap().to_owned();
        (server, address)
    }
}

impl Ran {
    /// The output of a command that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, Some(0), "{self:?}");
        self.stdout
    }

    /// The same, as a value for each line.
    #[track_caller]
    pub fn json(self) -> Vec<Value> {
        self.ok().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The output of a command that must have ended with `status` and said `message`.
    #[track_caller]
    pub fn says(self, status: i32, message: &str) -> String {
        assert!(self.status == Some(status) && self.stderr.contains(message), "{self:?}");
        self.stdout
    }
}

/// A running program. Dropping it is `kill -9`.
pub struct Process {
    pub child: Child,
    stdout: Option<BufReader<ChildStdout>>,
    /// A file, which unlike a pipe never fills.
    stderr: tempfile::NamedTempFile,
}

impl Process {
    #[track_caller]
    pub fn start(command: &mut Command) -> Self {
        let stderr = tempfile::NamedTempFile::new().unwrap();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr.reopen().unwrap());
        let mut child = command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        Self { stdout: child.stdout.take().map(BufReader::new), child, stderr }
    }

    /// Waits for the next line of output.
    #[track_caller]
    pub fn line(&mut self) -> String {
        let line = self.stdout.as_mut().unwrap().lines().next();
        line.unwrap_or_else(|| panic!("the output ended: {}", self.stderr())).unwrap()
    }

    pub fn send(&mut self, input: &str) {
        self.child.stdin.as_mut().unwrap().write_all(input.as_bytes()).unwrap();
    }

    pub fn close_output(&mut self) {
        self.stdout = None;
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    fn stderr(&self) -> String {
        fs::read_to_string(self.stderr.path()).unwrap()
    }

    /// Ends the input, and waits for the rest of the output.
    pub fn finish(mut self) -> Ran {
        self.child.stdin = None;
        let stdout = self.stdout.take().map(|out| io::read_to_string(out).unwrap());
        let status = self.child.wait().unwrap().code();
        Ran { status, stdout: stdout.unwrap_or_default(), stderr: self.stderr() }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
