//! A temporary folder with a place for a cache, to run commands in.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;

use tempfile::TempDir;
use tokio::process::Command;

use super::process::Process;
use super::ran::Ran;

/// A temporary folder. Clones share it, and it goes with the last of them.
#[derive(Clone)]
pub struct Home(Arc<TempDir>);

impl Home {
    pub fn new() -> Self {
        Self(Arc::new(TempDir::new().unwrap()))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn cache(&self) -> PathBuf {
        self.path("cache.db")
    }

    /// The cache, as another program would open it.
    pub fn sql(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.cache()).unwrap()
    }

    /// The binary, with `arguments` split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        self.program(env!("CARGO_BIN_EXE_nqueens"), arguments)
    }

    /// Any program, to be run in this folder without the settings or the cache of whoever
    /// runs the tests.
    pub fn program(&self, name: &str, arguments: &str) -> Command {
        let mut command = Command::new(name);
        for (name, _) in std::env::vars_os() {
            if name.to_string_lossy().starts_with("NQUEENS_") {
                command.env_remove(name);
            }
        }
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.env("NQUEENS_CACHE", self.cache()).env("NQUEENS_THREADS", "2");
        command.env("XDG_DATA_HOME", self.path("data")).env("XDG_CACHE_HOME", self.path("former"));
        command.stdin(Stdio::null()).kill_on_drop(true);
        command
    }

    pub fn start(&self, arguments: &str) -> Process {
        Process::start(arguments, &mut self.command(arguments))
    }

    pub async fn run(&self, arguments: &str) -> Ran {
        self.start(arguments).finish().await
    }

    /// Runs a command that can write no byte to any file. Unlike permissions, that binds root too.
    pub async fn run_on_a_full_disk(&self, arguments: &str) -> Ran {
        let script = format!(r#"trap '' XFSZ; ulimit -f 0; exec "$0" {arguments}"#);
        Process::run(self.program("sh", "-c").args([&script, env!("CARGO_BIN_EXE_nqueens")])).await
    }

    /// The binary, which aborts if it allocates more than so many `mebibytes`.
    pub fn capped(&self, mebibytes: u32, arguments: &str) -> Command {
        let script = format!(r#"ulimit -d {}; exec "$0" {arguments}"#, mebibytes << 10);
        let mut command = self.program("sh", "-c");
        command.args([&script, env!("CARGO_BIN_EXE_nqueens")]);
        command
    }

    /// The binary as root of a machine of its own, after a shell has run `setup` there. It needs
    /// Linux's user namespaces.
    pub fn apart(&self, setup: &str, arguments: &str) -> Command {
        let mut command = self.program("unshare", "--map-root-user --mount --uts sh -c");
        command
            .args([&format!(r#"{setup} && exec "$0" {arguments}"#), env!("CARGO_BIN_EXE_nqueens")]);
        command
    }

    /// The file in which the server at `address` has left its owner's token.
    pub fn token_file(&self, address: &str) -> PathBuf {
        self.path(&format!("data/nqueens/admin-tokens/{}", address.replace(':', "-")))
    }

    /// Runs a command with `input` on its standard input.
    pub async fn pipe(&self, input: &str, arguments: &str) -> Ran {
        self.start(arguments).finish_with(input).await
    }

    /// Computes all parts of `problem` into the files "p0", "p1" and so on, and gives their names
    /// with spaces between.
    pub async fn parts(&self, problem: &str, of: u32) -> String {
        for index in 0..of {
            self.run(&format!("part {problem} --index {index} --of {of} --out p{index}"))
                .await
                .ok();
        }
        Vec::from_iter((0..of).map(|index| format!("p{index}"))).join(" ")
    }

    /// Writes NAME.pem and NAME.key for `ca` and `other`, which are authorities, for `server` and
    /// `user`, whom `ca` vouches for, and for `stranger`, whom `other` does. It needs openssl.
    pub async fn make_certificates(&self) {
        let issuers =
            [("ca", ""), ("other", ""), ("server", "ca"), ("user", "ca"), ("stranger", "other")];
        for (name, issuer) in issuers {
            let mut arguments = format!(
                "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 \
                 -subj /CN={name} -keyout {name}.key -out {name}.pem"
            );
            if !issuer.is_empty() {
                arguments += &format!(
                    " -CA {issuer}.pem -CAkey {issuer}.key -addext basicConstraints=CA:FALSE \
                     -addext subjectAltName=IP:127.0.0.1"
                );
            }
            Process::run(&mut self.program("openssl", &arguments)).await.ok();
        }
    }
}
