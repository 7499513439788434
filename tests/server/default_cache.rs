//! Where the cache is by default, how it gets there, and what its migration keeps.

#![cfg(target_os = "linux")]

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;

use crate::calls::empty;
use crate::problems::total;
use crate::support::{Home, Process, Ran};

const FORMER: &str = "former/nqueens/cache.db";

fn home_with(release: &str, path: &str) -> Home {
    let (home, released) =
        (Home::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released"));
    fs::create_dir_all(home.path(path).parent().unwrap()).unwrap();
    fs::copy(released.join(release).join("cache.db"), home.path(path)).unwrap();
    home
}

async fn by_default(home: &Home, arguments: &str) -> Ran {
    Process::run(home.command(arguments).env_remove("NQUEENS_CACHE")).await
}

fn own_cache(home: &Home) -> PathBuf {
    home.path(&format!("data/nqueens/cache-{}.db", gethostname::gethostname().display()))
}

fn schema_of(path: PathBuf) -> u32 {
    Connection::open(path)
        .unwrap()
        .pragma_query_value(None, "user_version", |it| it.get(0))
        .unwrap()
}

/// The rows of the tables that every schema has, without their numbers.
fn rows_of(path: PathBuf) -> Vec<Vec<u8>> {
    let all = "SELECT checksum FROM results UNION ALL SELECT checksum FROM checkpoints
               UNION ALL SELECT checksum FROM jobs";
    let cache = Connection::open(path).unwrap();
    cache
        .prepare(all)
        .unwrap()
        .query_map([], |row| row.get(0))
        .unwrap()
        .map(Result::unwrap)
        .collect()
}

#[tokio::test]
async fn a_cache_moves_whole_from_the_cache_folder_even_if_commands_start_together() {
    for (release, copies) in [("0.1.0", 1), ("0.2.0", 0)] {
        let home = home_with(release, FORMER);
        let rows = rows_of(home.path(FORMER));
        let counts = (0..4).map(|_| by_default(&home, "count 12 --cached-only"));
        for ran in futures::future::join_all(counts).await {
            assert_eq!(ran.ok().trim(), total(12));
        }
        assert!(rows_of(own_cache(&home)) == rows);
        assert_eq!(home.path("former/nqueens").read_dir().unwrap().count(), 0);
        let files = home.path("data/nqueens").read_dir().unwrap().map(|it| it.unwrap().path());
        let kept = files.filter(|it| it.to_str().unwrap().contains("before-migration"));
        assert_eq!(Vec::from_iter(kept.map(schema_of)), vec![1; copies]);
    }
}

#[tokio::test]
async fn a_cache_that_another_program_has_open_is_shared_with_it_and_moves_afterwards() {
    let home = home_with("0.2.0", FORMER);
    let older = home.serve(&format!("--cache {FORMER}")).await;
    by_default(&home, "count 12 --cached-only").await.says(0, "open in another program");
    older.count(empty(10)).await;
    older.kill().await;
    by_default(&home, "count 10 --cached-only").await.says(0, "has moved");
    assert!(own_cache(&home).exists() && !home.path(FORMER).exists());
}

#[tokio::test]
#[ignore = "needs user namespaces"]
async fn machines_with_one_home_never_have_one_file_open_and_a_renamed_one_keeps_its_cache() {
    let home = Home::new();
    let on = |host: &str, arguments: &str| {
        let mut command = home.apart(&format!("hostname {host}"), arguments);
        command.env_remove("NQUEENS_CACHE");
        command
    };
    Process::run(&mut on("old-name", "count 8")).await.ok();
    let first = home.launch(&mut on("first", "serve")).await;
    let second = home.launch(&mut on("second", "serve")).await;
    assert_ne!(first.stats().await.path, second.stats().await.path);
    assert!(first.is_cached(empty(8)).await && !second.is_cached(empty(8)).await);
}

#[tokio::test]
async fn a_migration_first_keeps_a_copy_and_commands_that_only_read_never_migrate() {
    for (path, flag) in [("cache.db", "--cache cache.db"), (FORMER, "")] {
        let home = home_with("0.1.0", path);
        let rows = rows_of(home.path(path));
        for action in ["stats", "check", "export --out all", "backup backup.db"] {
            by_default(&home, &format!("cache {action} {flag}")).await.ok();
            assert_eq!(schema_of(home.path(path)), 1, "{action}");
        }
        assert!(home.read("all").contains(&total(12)));
        let log = by_default(&home, &format!("count 8 {flag}")).await.stderr;
        let copy =
            log.lines().find_map(|line| line.split_once("earlier release is in ")).unwrap().1;
        for copy in [copy, "backup.db"] {
            assert!(schema_of(home.path(copy)) == 1 && rows_of(home.path(copy)) == rows, "{copy}");
        }
    }
}

#[tokio::test]
async fn variables_mean_what_they_would_in_a_shell() {
    let home = Home::new();
    let count = async |cache: &str| {
        let mut command = home.command("count 8");
        command
            .env("HOME", home.path("home"))
            .env("NQUEENS_THREADS", "")
            .env("NQUEENS_CACHE", cache);
        Process::run(&mut command).await
    };
    for (cache, file) in [("~/c.db", home.path("home/c.db")), ("", own_cache(&home))] {
        assert!(count(cache).await.ok() == "92\n" && file.exists(), "{cache}");
    }
    count(":memory:").await.says(2, "always a file");
}

#[tokio::test]
#[ignore = "needs user namespaces"]
async fn the_default_memory_is_half_of_a_containers_limit() {
    let limit = "mount -t tmpfs none /sys/fs/cgroup && cd /sys/fs/cgroup && mkdir memory && \
                 echo 268435456 | tee memory.max > memory/memory.limit_in_bytes";
    let help = Process::run(&mut Home::new().apart(limit, "count --help")).await.ok();
    assert!(help.contains("128.0 MiB"), "{help}");
}
