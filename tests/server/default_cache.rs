//! Where the cache is by default, how an earlier one gets there, and that no other file is touched.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use tempfile::TempDir;
use tokio::process::Command;

use crate::calls::empty;
use crate::problems::total;
use crate::support::sizes::HUGE_N;
use crate::support::{Home, Process, Ran};

const FOLDER: &str = "data/nqueens";
/// The default cache of this version, on a local disk.
const OWN: &str = "data/nqueens/cache.db";
/// The default of 0.1.0 and 0.2.0.
const FORMER: &str = "former/nqueens/cache.db";

/// The default of 0.3.0 on this machine.
fn named_for_this_host() -> String {
    format!("{FOLDER}/cache-{}.db", gethostname::gethostname().display())
}

/// Copies the cache that `release` wrote to `path`.
fn put_cache_of(release: &str, path: &Path) {
    let released = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released");
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, fs::read(released.join(release).join("cache.db")).unwrap()).unwrap();
}

fn home_with(release: &str, path: &str) -> Home {
    let home = Home::new();
    put_cache_of(release, &home.path(path));
    home
}

/// Runs a command that is not told where its cache is.
async fn by_default(home: &Home, arguments: &str) -> Ran {
    Process::run(home.command(arguments).env_remove("NQUEENS_CACHE")).await
}

/// A command on a machine named `host`, which is not told where its cache is.
fn on_host(home: &Home, host: &str, arguments: &str) -> Command {
    let mut command = home.apart(&format!("hostname {host}"), arguments);
    command.env_remove("NQUEENS_CACHE");
    command
}

fn schema_of(path: PathBuf) -> u32 {
    let cache = Connection::open(path).unwrap();
    cache.pragma_query_value(None, "user_version", |it| it.get(0)).unwrap()
}

/// The checksum of each row of the tables that every schema has.
fn rows_of(path: PathBuf) -> Vec<Vec<u8>> {
    let all = "SELECT checksum FROM results UNION ALL SELECT checksum FROM checkpoints
               UNION ALL SELECT checksum FROM jobs ORDER BY 1";
    let cache = Connection::open(path).unwrap();
    let mut select = cache.prepare(all).unwrap();
    select.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

/// The name and the content of each file in a folder and below it.
fn files_in(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for path in folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            files.append(&mut files_in(&path));
        } else {
            files.insert(path.clone(), fs::read(path).unwrap());
        }
    }
    files
}

fn names_in(folder: &Path) -> Vec<String> {
    files_in(folder).into_keys().map(|it| it.file_name().unwrap().display().to_string()).collect()
}

#[tokio::test]
async fn each_releases_default_moves_whole_even_if_commands_start_together() {
    let of_0_3 = named_for_this_host();
    for (release, earlier) in [("0.1.0", FORMER), ("0.2.0", FORMER), ("0.3.0", &of_0_3)] {
        let home = home_with(release, earlier);
        let rows = rows_of(home.path(earlier));
        let counts = (0..4).map(|_| by_default(&home, "count 12 --cached-only"));
        for ran in futures::future::join_all(counts).await {
            assert_eq!(ran.ok().trim(), total(12));
        }
        assert!(rows_of(home.path(OWN)) == rows, "{release}");
        assert!(names_in(&home.path("former")).is_empty());
        let copy = (release == "0.1.0").then_some("cache.db.before-migration-1");
        assert_eq!(
            names_in(&home.path(FOLDER)),
            Vec::from_iter(["cache.db"].into_iter().chain(copy))
        );
    }
}

#[tokio::test]
async fn other_files_of_any_name_are_unchanged_after_every_command() {
    let home = home_with("0.3.0", &named_for_this_host());
    let host = gethostname::gethostname().display().to_string();
    let caches = "cache-monday.db cache-2026-01-05.db cache-.db cache-old.db cache-HOST.db.bak \
                  cache-HOST-copy.db cache-HOST.old.db cache-HOST2.db cache.db.bak cache.db.1 \
                  cache_old.db Cache-backup.db cache-a%20b.db cache.sqlite backup.db \
                  cache.db.before-migration-1 old/cache.db ../../former/nqueens/cache-old.db";
    for name in caches.split_whitespace() {
        put_cache_of("0.2.0", &home.path(FOLDER).join(name.replace("HOST", &host)));
    }
    let others = "cache-notes.db cache-monday.db-wal .tmpAbC123 moving.lock cache.db.lock \
                  admin-tokens/notes admin-tokens/127.0.0.1-1 admin-tokens/my.token";
    fs::create_dir(home.path(FOLDER).join("admin-tokens")).unwrap();
    for name in others.split_whitespace() {
        let path = home.path(FOLDER).join(name);
        fs::write(
            &path,
            if name == "admin-tokens/my.token" { "ab".repeat(32) } else { name.into() },
        )
        .unwrap();
        fs::File::open(path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    let mut before = files_in(&home.path(""));
    before.remove(&home.path(&named_for_this_host()));
    let assert_unchanged = |after_what: &str| {
        let after = files_in(&home.path(""));
        for (path, content) in &before {
            assert!(after.get(path) == Some(content), "{} after {after_what}", path.display());
        }
    };
    for round in ["the upgrade", "the cache is emptied"] {
        for command in [
            "cache stats",
            "cache check",
            "cache export --out all",
            "cache backup copy.db",
            "count 10",
            "cache import all",
            "cache adopt data/nqueens/cache-old.db",
            "find 8",
        ] {
            by_default(&home, command).await.ok();
            assert_unchanged(&format!("{round} and {command}"));
        }
        home.launch(home.command("serve").env_remove("NQUEENS_CACHE")).await.stop().await;
        assert_unchanged(&format!("{round} and serve"));
        fs::remove_file(home.path(OWN)).unwrap();
    }
    by_default(&home, "count 12 --cached-only").await.says(1, "cache adopt");
}

#[tokio::test]
async fn a_copy_under_the_old_default_name_stays_once_the_new_default_exists() {
    let home = Home::new();
    by_default(&home, "count 8").await.ok();
    fs::copy(home.path(OWN), home.path(&named_for_this_host())).unwrap();
    by_default(&home, "count 9").await.says(0, "cache adopt");
    assert_eq!(rows_of(home.path(&named_for_this_host())).len(), 1);
}

#[tokio::test]
async fn the_default_of_an_earlier_host_name_moves_only_if_it_alone_is_proved_to_be_one() {
    let cached = async |home: &Home| by_default(home, "count 12 --cached-only").await;
    let home = home_with("0.3.0", "data/nqueens/cache-box1.db");
    fs::create_dir(home.path("data/nqueens/admin-tokens-box1")).unwrap();
    put_cache_of("0.3.0", &home.path("data/nqueens/cache-monday.db"));
    cached(&home).await.says(0, "cache-box1.db has moved");

    let home = Home::new();
    for host in ["box1", "box2"] {
        put_cache_of("0.3.0", &home.path(&format!("{FOLDER}/cache-{host}.db")));
        fs::create_dir(home.path(&format!("{FOLDER}/admin-tokens-{host}"))).unwrap();
    }
    let box2 = home.path("data/nqueens/cache-box2.db");
    cached(&home).await.says(1, &format!("nqueens cache adopt '{}'", box2.display()));
    for added in [true, false] {
        let said = by_default(&home, "cache adopt data/nqueens/cache-box2.db").await.ok();
        assert_eq!(!said.starts_with("0 rows"), added, "{said}");
        assert!(rows_of(home.path(OWN)) == rows_of(box2.clone()));
    }
    cached(&home).await.ok();
    by_default(&home, &format!("cache adopt {OWN}")).await.says(1, "in use");
}

#[tokio::test]
async fn adopting_a_cache_that_disagrees_puts_the_count_in_conflict() {
    let theirs = Home::new().serve("").await;
    theirs.plant(8, 96, 1).await;
    let theirs = theirs.stop().await;
    let home = Home::new();
    home.run("count 8").await.ok();
    home.run(&format!("cache adopt {}", theirs.cache().display())).await.ok();
    assert_eq!(home.serve("").await.stored(8).await, Err("CACHE_CONFLICT".to_owned()));
}

#[tokio::test]
async fn a_cache_that_another_program_has_open_is_shared_with_it_and_moves_afterwards() {
    for earlier in [FORMER, &named_for_this_host()] {
        let home = home_with("0.2.0", earlier);
        let older = home.serve(&format!("--cache {earlier}")).await;
        by_default(&home, "count 12 --cached-only").await.says(0, "open in another program");
        older.count(empty(10)).await;
        older.kill().await;
        by_default(&home, "count 10 --cached-only").await.says(0, "has moved");
        assert!(home.path(OWN).exists() && !home.path(earlier).exists());
    }
}

#[tokio::test]
async fn the_log_of_a_deleted_default_is_not_taken_for_that_of_the_file_that_moves_in() {
    let home = Home::new();
    let server = home.launch(home.command("serve").env_remove("NQUEENS_CACHE")).await;
    server.count(empty(9)).await;
    server.kill().await;
    fs::remove_file(home.path(OWN)).unwrap();
    put_cache_of("0.2.0", &home.path(FORMER));
    let rows = rows_of(home.path(FORMER));
    by_default(&home, "cache check").await.ok();
    assert!(rows_of(home.path(OWN)) == rows);
}

/// However the file is damaged, each row that could be read is kept, and the message is true.
#[tokio::test]
async fn a_damaged_default_is_never_deleted() {
    const PAGE_BYTES: usize = 4096;
    let pages = fs::read(home_with("0.1.0", FORMER).path(FORMER)).unwrap().len() / PAGE_BYTES;
    let mut refused = 0;
    // The count of a page's cells, the place of its first, and the last bytes of its content.
    let faults = [(4, &[1][..]), (8, &[0xff; 2]), (PAGE_BYTES - 4, &[0xff; 4])];
    for (page, (offset, bytes)) in (1..pages).flat_map(|page| faults.map(|it| (page, it))) {
        let home = Home::new();
        by_default(&home, "count 4").await.ok();
        put_cache_of("0.1.0", &home.path(FORMER));
        let rows = rows_of(home.path(FORMER));
        let file = fs::File::options().write(true).open(home.path(FORMER)).unwrap();
        file.write_all_at(bytes, (page * PAGE_BYTES + offset) as u64).unwrap();
        let before = files_in(&home.path("former"));
        let said = by_default(&home, "count 4").await.stderr;
        if said.contains("has not moved") {
            assert!(said.contains("corrupt") || said.contains("checksums"), "{said}");
            assert!(files_in(&home.path("former")) == before, "{said}");
            refused += 1;
        } else {
            let kept = rows_of(home.path(OWN));
            assert!(rows.iter().all(|row| kept.contains(row)), "page {page}, at {offset}");
        }
    }
    assert!(refused > pages, "only {refused} were refused");
}

#[tokio::test]
async fn an_impossible_page_number_is_called_corruption_and_not_a_full_disk() {
    let home = home_with("0.1.0", FORMER);
    let cache = Connection::open(home.path(FORMER)).unwrap();
    cache.execute("UPDATE results SET boards = zeroblob(20000) WHERE id = 1", []).unwrap();
    let sql = "SELECT min(pageno) FROM dbstat WHERE pagetype = 'overflow'";
    let page: u32 = cache.query_row(sql, [], |row| row.get(0)).unwrap();
    drop(cache);
    let file = fs::File::options().write(true).open(home.path(FORMER)).unwrap();
    file.write_all_at(&[0xff; 4096], u64::from(page - 1) * 4096).unwrap();
    let ran = by_default(&home, "count 4").await;
    assert!(!ran.stderr.contains("full"), "{ran:?}");
    ran.says(1, "is corrupt");
    assert!(home.path(FORMER).exists() && !home.path(OWN).exists());
}

/// strace kills the program as it enters each call that changes a file: the first time, the second
/// and so on, until the program gets through.
#[tokio::test]
#[ignore = "needs strace"]
async fn killed_at_any_step_the_next_start_ends_the_move_and_leaves_no_temporary_file() {
    const CALLS: [&str; 5] = ["pwrite64", "fsync", "ftruncate", "/^rename", "/^unlink"];
    // In the last two cases the file cannot be renamed: it is on another disk, or its new name is
    // taken.
    for case in ["renamed", "renamed and migrated", "on another disk", "beside a new cache"] {
        let mut kills = 0;
        for call in CALLS {
            for time in 1.. {
                let home = Home::new();
                let elsewhere = TempDir::new_in("/dev/shm").unwrap();
                let former = if case == "on another disk" {
                    elsewhere.path().into()
                } else {
                    home.path("former")
                };
                let run = async |mut command: Command| {
                    command.env_remove("NQUEENS_CACHE").env("XDG_CACHE_HOME", &former);
                    Process::run(&mut command).await
                };
                let mut rows = Vec::new();
                if case == "beside a new cache" {
                    run(home.command("count 5")).await.ok();
                    rows = rows_of(home.path(OWN));
                }
                let (release, earlier) = match case {
                    "renamed" => ("0.3.0", home.path(&named_for_this_host())),
                    "on another disk" => ("0.2.0", former.join("nqueens/cache.db")),
                    _ => ("0.1.0", former.join("nqueens/cache.db")),
                };
                put_cache_of(release, &earlier);
                rows.extend(rows_of(earlier));
                rows.sort();

                let injection = format!("-o /dev/null -e inject={call}:signal=KILL:when={time}");
                let mut traced = home.program("strace", &injection);
                traced.arg(env!("CARGO_BIN_EXE_nqueens")).args(["count", "12", "--cached-only"]);
                let first = run(traced).await;
                let step = format!("{case}: {call} {time}");
                let second = run(home.command("count 12 --cached-only")).await;
                assert_eq!(second.ok().trim(), total(12), "{step}");
                assert!(rows_of(home.path(OWN)) == rows, "{step}");
                let mut left = [names_in(&home.path(FOLDER)), names_in(&former)].concat();
                left.retain(|name| !name.starts_with("cache.db.before-migration-"));
                assert_eq!(left, ["cache.db"], "{step}");
                if first.status.is_some() {
                    first.ok();
                    break;
                }
                kills += 1;
            }
        }
        assert!(kills >= 4, "{case}: only {kills} steps");
    }
}

#[tokio::test]
#[ignore = "needs user namespaces"]
async fn on_a_local_disk_a_new_host_name_changes_neither_the_cache_nor_the_owners_token() {
    let home = Home::new();
    let server = home.launch(&mut on_host(&home, "old-name", "serve --threads 1")).await;
    server.count(empty(8)).await;
    let id = server.start_job(HUGE_N, false).await;
    let renamed =
        async |arguments: &str| Process::run(&mut on_host(&home, "new-name", arguments)).await;
    assert_eq!(renamed("count 8 --cached-only").await.ok(), "92\n");
    renamed(&format!("call list --server {}", server.address)).await.ok();
    server.stop().await;
    let server = home.launch(&mut on_host(&home, "new-name", "serve --threads 1")).await;
    server.running(&id).await;
}

#[tokio::test]
#[ignore = "needs user namespaces"]
async fn a_job_proves_its_cache_to_be_the_default_of_the_host_that_began_it() {
    let home = Home::new();
    home.write("tokens", "admin 0123456789abcdef");
    let serve = "serve --threads 1 --tokens tokens --cache data/nqueens/cache-old-name.db";
    let server = home.launch(&mut on_host(&home, "old-name", serve)).await;
    let id = server.run("job start 12 --token 0123456789abcdef").await.ok();
    server.run(&format!("job watch {id} --token 0123456789abcdef")).await.ok();
    fs::copy(home.path("tokens"), home.path("data/nqueens/cache-notes.db")).unwrap();
    let count =
        async || Process::run(&mut on_host(&home, "new-name", "count 12 --cached-only")).await;
    count().await.says(0, "open in another program");
    server.kill().await;
    count().await.says(0, "has moved");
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
    for (cache, file) in [("~/c.db", home.path("home/c.db")), ("", home.path(OWN))] {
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
