//! Direct counts that are interrupted, and go on.

use crate::calls::*;
use crate::problems::*;
use crate::support::{Home, Server, poll_until, serve};

const N: i32 = 18;
/// Slow enough to be interrupted on any machine.
const SLOWLY: &str = "--threads 1 --kernel portable";

/// A cache whose server was killed while it counted, after a checkpoint.
async fn killed_in_mid_count() -> Home {
    let server = serve(&format!("{SLOWLY} --checkpoint-interval 20ms")).await;
    let _count = server.count_in_progress(empty(N)).await;
    poll_until("a checkpoint", async || server.stats().await.checkpoints > 0).await;
    server.kill().await
}

/// Finishes the count, and says how many units it did not have to compute.
async fn finish(server: &Server) -> u64 {
    let response = server.count(empty(N)).await;
    assert_eq!((response.count, response.cached), (total(N), false));
    assert_eq!(server.stats().await.checkpoints, 0);
    logged_number(&server.logged("computed a count").await, "resumed")
}

#[tokio::test]
async fn after_kill_9_a_count_goes_on_with_other_threads_and_another_kernel() {
    let server = killed_in_mid_count().await.serve("--threads 3").await;
    assert!(!server.is_cached(empty(N)).await, "only finished work is a result");
    assert!(finish(&server).await > 0);
    assert!(server.count(empty(N)).await.provenance.unwrap().kernel.contains("portable"));
}

#[tokio::test]
async fn a_cancelled_count_keeps_every_finished_unit() {
    let server = serve(&format!("{SLOWLY} --checkpoint-interval 1h")).await;
    let mut count = server.count_in_progress(empty(N)).await;
    count.message().await.unwrap();
    drop(count);
    let done = logged_number(&server.logged("stopped a count").await, "done");
    assert_eq!(finish(&server.kill().await.serve("").await).await, done);
}

#[cfg(unix)]
#[tokio::test]
async fn a_shutdown_saves_the_counts_in_progress() {
    let server = serve("--checkpoint-interval 1h --max-call-time 1day").await;
    let _count = server.count_in_progress(empty(21)).await;
    let server = server.stop().await.serve("--max-call-time 1day").await;
    let _count = server.count_in_progress(empty(21)).await;
    assert!(logged_number(&server.logged("counting").await, "resumed") > 0);
}

#[tokio::test]
async fn a_flipped_byte_in_a_checkpoint_is_caught_and_never_reaches_the_total() {
    let home = killed_in_mid_count().await;
    let sql = home.sql();
    let (id, mut page): (i64, Vec<u8>) =
        sql.query_row("SELECT id, records FROM checkpoints", [], |row| row.try_into()).unwrap();
    let last = page.len() - 5;
    page[last] ^= 1;
    sql.execute("UPDATE checkpoints SET records = ? WHERE id = ?", (page, id)).unwrap();

    let server = home.serve("").await;
    assert_eq!(
        server.check().await.faults,
        [format!("checkpoint {id} fails its checksum and will not be used")]
    );
    finish(&server).await;
    server.logged("a checkpoint fails its checksum").await;
}
