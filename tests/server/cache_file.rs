//! The cache as a file: shared, damaged, foreign, unwritable and full.

use std::fs;

use futures::future::join_all;

use crate::calls::*;
use crate::problems::*;
use crate::support::proto::*;
use crate::support::sizes::size_taking;
use crate::support::{Home, poll_until, serve};

async fn assert_refused_untouched(home: &Home, cause: &str, remedy: &str) {
    let before = fs::read(home.cache()).unwrap();
    let output = home.run("serve --listen 127.0.0.1:0").await;
    let message = output.stderr;
    assert_eq!(output.status, Some(1), "{message}");
    for words in [home.cache().to_str().unwrap(), cause, remedy] {
        assert!(message.contains(words), "{message}");
    }
    assert!(fs::read(home.cache()).unwrap() == before);
}

#[tokio::test]
async fn a_file_of_another_program_is_refused_and_left_untouched() {
    let text = Home::new();
    let database = Home::new();
    fs::write(text.cache(), "my thesis").unwrap();
    database.sql().execute_batch("CREATE TABLE results (mine TEXT)").unwrap();
    for home in [text, database] {
        assert_refused_untouched(&home, "is not an nqueens cache", "--cache").await;
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_newer_or_corrupt_cache_is_refused_and_left_untouched() {
    let server = serve("").await;
    server.boards(packed(11)).await;
    let home = server.stop().await;
    let sound = fs::read(home.cache()).unwrap();

    home.sql().pragma_update(None, "user_version", 99).unwrap();
    assert_refused_untouched(&home, "newer nqueens", "Upgrade").await;
    let mut scribbled = sound.clone();
    scribbled[4096..8192].fill(0xAB);
    for corrupt in [&scribbled[..], &sound[..sound.len() / 2], &sound[..100]] {
        fs::write(home.cache(), corrupt).unwrap();
        assert_refused_untouched(&home, "is corrupt", "Move it away").await;
    }
}

#[tokio::test]
async fn a_row_that_fails_its_checksum_is_recomputed_and_never_served() {
    let server = serve("").await;
    server.count(empty(8)).await;
    for damage in ["count = '93'", "count = 'many'", "double_checked = 1", "confirmations = -1"] {
        server.home.sql().execute(&format!("UPDATE results SET {damage}"), []).unwrap();
        assert_eq!(server.check().await.fault_count, 1);
        assert!(!server.is_cached(empty(8)).await);
        let response = server.count(empty(8)).await;
        assert_eq!((&*response.count, response.cached), ("92", false));
        assert_eq!((server.check().await.rows_checked, server.check().await.fault_count), (1, 0));
    }
    let boards = server.boards(packed(6)).await;
    server.home.sql().execute("UPDATE results SET boards = zeroblob(length(boards))", []).unwrap();
    assert_eq!(server.boards(packed(6)).await, boards);
}

#[tokio::test]
async fn a_failed_write_is_logged_and_the_caller_still_gets_the_answer() {
    let server = serve("--checkpoint-interval 1ms").await;
    for table in ["results", "checkpoints"] {
        let refusal = "BEGIN SELECT raise(ABORT, 'the disk is full'); END";
        let trigger = format!("CREATE TRIGGER full_{table} BEFORE INSERT ON {table} {refusal}");
        server.home.sql().execute_batch(&trigger).unwrap();
    }
    let n = size_taking(0.05).await;
    assert_eq!(server.count(empty(n)).await.count, total(n));
    assert_eq!(server.boards(packed(8)).await.len(), 92);
    assert_eq!(server.find(8, None, 0).await.outcome(), Outcome::Found);
    let line = server.logged("a result was not stored").await;
    assert!(line.contains("cache.db") && line.contains("the disk is full"), "{line}");

    server.home.sql().execute_batch("DROP TRIGGER full_results").unwrap();
    assert!(!server.count(empty(8)).await.cached);
    assert!(server.is_cached(empty(8)).await);
}

#[cfg(unix)]
#[tokio::test]
async fn a_read_only_cache_serves_what_it_holds_and_new_answers_too() {
    let server = serve("").await;
    server.count(empty(8)).await;
    let home = server.stop().await;
    // Permissions do not bind root, but SQLite never writes a file with an unknown write version.
    let mut file = fs::read(home.cache()).unwrap();
    file[18] = 3;
    fs::write(home.cache(), &file).unwrap();

    let server = home.serve("").await;
    assert!(server.is_cached(empty(8)).await);
    assert_eq!(server.count(empty(9)).await.count, total(9));
    assert!(server.logged("a result was not stored").await.contains("cannot be written"));
    assert!(fs::read(home.cache()).unwrap() == file);
}

#[cfg(unix)]
#[tokio::test]
async fn a_disk_that_is_full_from_the_start_costs_no_answer() {
    let blank = Home::new();
    let used = Home::new();
    used.run("count 8").await;
    for (home, cached) in [(blank, false), (used, true)] {
        let output = home.run_on_a_full_disk("count 8..9 --json").await;
        let answers = crate::seals::values(&output.stdout);
        assert_eq!(answers.len(), 2, "{output:?}");
        assert!(answers[0]["count"] == "92" && answers[1]["count"] == "352");
        assert_eq!(answers[0]["cached"] == true, cached);
        assert!(output.stderr.contains("cache.db cannot be written"));
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_cache_that_cannot_be_written_serves_what_a_killed_server_left_in_its_log() {
    let server = serve("").await;
    server.count(empty(8)).await;
    let home = server.kill().await;
    fs::remove_file(home.path("cache.db-shm")).unwrap();
    let ran = home.run_on_a_full_disk("count 8 --cached-only").await;
    assert_eq!(ran.says(0, "nothing will be stored"), "92\n");
    assert_eq!(home.run("count 8 --cached-only").await.ok(), "92\n");
}

#[tokio::test]
async fn several_processes_create_and_write_one_cache_at_once() {
    let home = Home::new();
    let servers = join_all((0..4).map(|_| home.serve(""))).await;
    let requests =
        Vec::from_iter((0..64).map(|at| constrained(8, blocked(&[(0, 1), (at / 8, at % 8)]))));
    let calls =
        servers.iter().flat_map(|server| requests.iter().map(|it| server.count(it.clone())));
    for (response, request) in join_all(calls).await.iter().zip(requests.iter().cycle()) {
        assert_eq!(response.count, solutions(8, &request.constraints, false).len().to_string());
    }
    servers[0].count(empty(10)).await;
    for request in requests.into_iter().chain([empty(10)]) {
        // A server that has waited long for the lock answers first, and stores later.
        poll_until("it is shared", async || servers[3].is_cached(request.clone()).await).await;
    }
    assert_eq!(servers[1].check().await.fault_count, 0);
}

#[tokio::test]
async fn eviction_keeps_the_size_and_spares_what_is_dear_or_much_used() {
    let server = serve("--max-cache-size 256KiB").await;
    server.plant(24, 227514171973736, 61).await;
    server.plant(21, TOTALS[21].into(), 30).await;
    server.plant(5, 10, 0).await;
    server.plant(6, 4, 0).await;
    for _ in 0..2000 {
        server.count(empty(6)).await;
    }
    let mut dice = Dice(3);
    for _ in 0..40 {
        let requests = (0..100).map(|_| constrained(8, dice.constraints(8)));
        join_all(requests.map(|request| server.count(request))).await;
        assert!(server.stats().await.size_bytes <= 256 << 10);
    }
    for (n, is_kept) in [(24, true), (21, true), (6, true), (5, false)] {
        assert_eq!(server.is_cached(empty(n)).await, is_kept, "n = {n}");
    }

    let server = server.kill().await.serve("--max-cache-size 1").await;
    poll_until("only one count is left", async || server.stats().await.counts == 1).await;
    assert!(server.is_cached(empty(24)).await);
}
