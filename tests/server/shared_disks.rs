//! Caches on disks that other machines may be using. A ramfs stands in for one, since it is no kind
//! of file system that the program knows to be local.

use std::fs;
use std::path::PathBuf;

use tokio::process::Command;

use crate::calls::{empty, in_mode};
use crate::support::proto::CacheMode;
use crate::support::{Home, Process, poll_until};

const CACHE: &str = "--cache data/team.db";

/// A home whose data folder is such a disk.
struct SharedDisk {
    home: Home,
    /// The mount lasts as long as this does.
    keeper: Process,
}

impl SharedDisk {
    async fn new() -> Self {
        let home = Home::new();
        let mut command = home.program("unshare", "--map-root-user --mount sh -c");
        command.arg("mkdir data && mount -t ramfs none data && echo mounted && exec cat");
        let mut keeper = Process::start("mount", &mut command);
        keeper.line().await;
        Self { home, keeper }
    }

    /// The program on a machine of this name that has the disk.
    fn on(&self, host: &str, arguments: &str) -> Command {
        let [user, mount] = ["ns/user", "ns/mnt"].map(|name| self.keeper.in_proc(name));
        let enter =
            format!("--preserve-credentials --user={} --mount={}", user.display(), mount.display());
        let mut command = self.home.program("nsenter", &format!("{enter} unshare --uts sh -c"));
        let folder = self.home.path("");
        let script =
            format!(r#"cd {} && hostname {host} && exec "$0" {arguments}"#, folder.display());
        command.args([&script, env!("CARGO_BIN_EXE_nqueens")]).env_remove("NQUEENS_CACHE");
        command
    }

    /// A file of the disk, as this process can reach it.
    fn path(&self, name: &str) -> PathBuf {
        let path = self.home.path("data").join(name);
        self.keeper.in_proc("root").join(path.strip_prefix("/").unwrap())
    }
}

#[tokio::test]
#[ignore = "needs user namespaces"]
async fn machines_with_one_home_each_have_a_default_cache_that_their_processes_share() {
    let disk = SharedDisk::new().await;
    let first = disk.home.launch(&mut disk.on("first", "serve")).await;
    first.count(empty(8)).await;
    Process::run(&mut disk.on("first", "count 8 --cached-only")).await.ok();
    Process::run(&mut disk.on("first", &format!("call list --server {}", first.address)))
        .await
        .ok();
    first.stop().await;
    Process::run(&mut disk.on("second", "count 8 --cached-only")).await.says(1, "cache");
    assert!(
        disk.path("nqueens/cache-first.db").exists()
            && disk.path("nqueens/cache-second.db").exists()
    );
}

#[tokio::test]
#[ignore = "needs user namespaces"]
async fn a_named_cache_has_one_process_at_a_time_and_no_shared_memory() {
    let disk = SharedDisk::new().await;
    let server = disk.home.launch(&mut disk.on("first", &format!("serve {CACHE}"))).await;
    server.count(empty(8)).await;
    assert!(server.is_cached(empty(8)).await && !disk.path("team.db-shm").exists());
    let count = async |host| {
        Process::run(&mut disk.on(host, &format!("count 8 --cached-only {CACHE}"))).await
    };
    count("second").await.says(1, "one on first does. Call that one with --server");
    server.kill().await;
    assert_eq!(count("first").await.ok(), "92\n");
    assert_eq!(count("second").await.ok(), "92\n");
    let entries = disk.path("").read_dir().unwrap().map(Result::unwrap);
    assert_eq!(entries.filter(|entry| entry.path().is_file()).count(), 1);
}

/// The test plays a machine whose locks the others cannot see.
#[tokio::test]
#[ignore = "needs user namespaces"]
async fn without_common_locks_a_live_holder_keeps_the_cache_and_a_silent_one_loses_it() {
    let disk = SharedDisk::new().await;
    let holder = disk.path("team.db.nqueens-holder");
    let beat =
        |beat: u32| fs::write(&holder, format!("faraway 0123456789abcdef {beat}\n")).unwrap();
    beat(0);
    let mut command = disk.on("here", &format!("count 8 {CACHE}"));
    let mut beats = 0;
    let go_on_beating = poll_until("never", async || {
        beats += 1;
        beat(beats);
        false
    });
    tokio::select! {
        ran = Process::run(&mut command) => drop(ran.says(1, "one on faraway does")),
        () = go_on_beating => {}
    }
    assert!(!disk.path("team.db").exists());

    let server = disk.home.launch(&mut disk.on("here", &format!("serve {CACHE}"))).await;
    assert!(!server.count(empty(8)).await.unstored);
    poll_until("it stores no more", async || {
        beats += 1;
        beat(beats);
        server.count(in_mode(CacheMode::Recompute, empty(8))).await.unstored
    })
    .await;
    assert!(server.count(empty(9)).await.unstored);
    server.stop().await;
    assert!(holder.exists() && disk.path("team.db-wal").exists());
}

#[tokio::test]
#[ignore = "needs strace"]
async fn a_file_system_without_locks_is_named_as_the_cause() {
    let home = Home::new();
    home.run("count 8").await.ok();
    // The first calls of `fcntl` are the runtime's, which cannot do without them.
    let first_lock = {
        let mut traced = home.program("strace", "-o calls -e trace=fcntl");
        Process::run(traced.arg(env!("CARGO_BIN_EXE_nqueens")).args(["count", "8"])).await.ok();
        1 + home.read("calls").lines().position(|call| call.contains("F_SETLK")).unwrap()
    };
    let injection = format!("-o /dev/null -e inject=fcntl:error=ENOLCK:when={first_lock}+");
    let mut traced = home.program("strace", &injection);
    traced.arg(env!("CARGO_BIN_EXE_nqueens")).args(["count", "8"]);
    Process::run(&mut traced).await.says(1, "has no locks");
}
