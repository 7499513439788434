//! Answers and shutdown while something else has the cache's write lock. The lock is held until the
//! test ends it, so nothing here is timed.

use futures::stream;

use crate::calls::*;
use crate::problems::*;
use crate::seals;
use crate::support::jobs::units_done;
use crate::support::proto::*;
use crate::support::sizes::{LONG_N, size_taking};
use crate::support::{Home, Server, Stored, eventually, poll_until, serve};

/// Holds the cache's write lock until the result is dropped.
fn lock(home: &Home) -> rusqlite::Connection {
    let connection = home.sql();
    connection.execute_batch("BEGIN IMMEDIATE").unwrap();
    connection
}

#[tokio::test]
async fn answers_are_sent_while_the_cache_is_locked_and_stored_afterwards() {
    let server = serve("--checkpoint-interval 1ms").await;
    let n = size_taking(0.05).await;
    server.plant(9, 353, 0).await;
    let held = lock(&server.home);
    let answers = async {
        assert_eq!(server.count(empty(7)).await.count, total(7));
        assert_eq!(server.count(empty(n)).await.count, total(n));
        assert_eq!(server.boards(packed(8)).await.len(), 92);
        assert_eq!(server.find(100, None, 0).await.outcome(), Outcome::Found);
        let item = BatchCountRequest { id: "ten".into(), request: Some(empty(10)) };
        assert_eq!(
            all(server.queens().batch_count(stream::iter([item])).await).await.unwrap().len(),
            1
        );
        let recount = server.try_count(in_mode(CacheMode::Recompute, empty(9))).await;
        assert_eq!(failure(recount).reason, "CACHE_CONFLICT");
        assert_eq!(server.home.run("count 6").await.says(0, "locked by another process"), "4\n");
    };
    eventually("the answers", answers).await;
    assert!(!server.is_cached(empty(7)).await);

    drop(held);
    poll_until("the last is stored", async || server.stats().await.conflicts == 1).await;
    for n in [7, 8, 10, n] {
        assert_eq!(server.stored(n).await, Ok(Stored { count: total(n), confirmations: 0 }));
    }
    assert_eq!(server.stats().await.checkpoints, 0);
    assert_eq!(server.metric("cache_write_failures_total").await, Some(0.0));
}

#[cfg(unix)]
#[tokio::test]
async fn a_job_goes_on_under_a_lock_and_the_server_still_stops() {
    let server = serve("--checkpoint-interval 20ms").await;
    let id = server.start_job(LONG_N, false).await;
    server.running(&id).await;
    let held = lock(&server.home);
    server.watch(&id, |job| job.waiting_for.contains("locked")).await;
    poll_until("a unit", async || server.metric("units_total").await > Some(0.0)).await;
    drop(held);
    server.watch(&id, |job| units_done(job) > 0).await;
    assert_eq!(server.stats().await.computations, 1, "the job began again");

    let _held = lock(&server.home);
    server.count(empty(7)).await;
    server.stop().await;
}

impl Server {
    /// Waits until some transaction has the write lock.
    async fn begins_a_write(&self) {
        let probe = self.home.sql();
        probe.busy_timeout(std::time::Duration::ZERO).unwrap();
        poll_until("a write", async || probe.execute_batch("BEGIN IMMEDIATE; END").is_err()).await;
    }
}

#[cfg(unix)]
#[tokio::test]
async fn an_import_that_is_stopped_adds_all_or_nothing_and_blocks_no_other_process() {
    const RESULTS: u32 = 30_000;
    let server = serve("").await;
    server.home.write("large.jsonl", seals::large_export(RESULTS));
    let importer = server.home.start("cache import large.jsonl");
    server.begins_a_write().await;
    importer.signal("STOP").await;
    assert_eq!(eventually("a count", server.count(empty(7))).await.count, total(7));
    importer.signal("TERM").await;
    importer.signal("CONT").await;
    importer.finish().await;
    poll_until("the count is stored", async || server.is_cached(empty(7)).await).await;
    assert!([0, RESULTS.into()].contains(&server.stats().await.imported));
}

#[tokio::test]
async fn a_large_import_fits_a_small_limit_on_messages() {
    let server = serve("--max-message-size 1MiB").await;
    server.home.write("large.jsonl", seals::large_export(5000));
    assert!(server.home.read("large.jsonl").len() > 2 << 20);
    let said = server.run("cache import large.jsonl").await.ok();
    assert_eq!(said, "5000 imported, 0 already present\n");
}
