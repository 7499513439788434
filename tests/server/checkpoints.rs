//! Direct counts that are interrupted, and go on.

use crate::calls::*;
use crate::problems::*;
use crate::support::proto::Progress;
use crate::support::sizes::{SLOWLY, size_to_interrupt};
use crate::support::{Home, Server, serve};

/// A home whose server was killed while it counted the empty board `n`, after a checkpoint.
async fn killed_in_mid_count(n: i32) -> Home {
    let server = serve(SLOWLY).await;
    let _count = server.count_in_progress(empty(n)).await;
    server.saves_a_unit().await;
    server.kill().await
}

/// Whether a count is a third done. One that has barely begun leaves no checkpoint.
fn is_worth_saving(progress: &Progress) -> bool {
    3 * progress.units_done > progress.units_total
}

/// Finishes the count, and says how many units it did not have to compute.
async fn finish(server: &Server, n: i32) -> u64 {
    let response = server.count(empty(n)).await;
    assert_eq!((response.count, response.cached), (total(n), false));
    assert_eq!(server.stats().await.checkpoints, 0);
    server.units_resumed().await
}

#[tokio::test]
async fn after_kill_9_a_count_goes_on_with_other_threads_and_another_kernel() {
    let n = size_to_interrupt().await;
    let home = killed_in_mid_count(n).await;
    let server = home.serve("--threads 3").await;
    assert!(!server.is_cached(empty(n)).await, "only finished work is a result");
    assert!(finish(&server, n).await > 0);
    assert!(server.count(empty(n)).await.provenance.unwrap().kernel.contains("portable"));
}

#[tokio::test]
async fn a_cancelled_count_keeps_every_finished_unit() {
    let server = serve("--threads 1 --kernel portable --checkpoint-interval 1h").await;
    let n = size_to_interrupt().await;
    drop(server.count_until(empty(n), is_worth_saving).await);
    server.saves_a_unit().await;
    let done = server.metric("units_total").await.unwrap() as u64;
    assert_eq!(finish(&server.kill().await.serve("").await, n).await, done);
}

#[cfg(unix)]
#[tokio::test]
async fn a_shutdown_saves_the_counts_in_progress() {
    // With time to drain, the count would finish.
    let server =
        serve("--threads 1 --kernel portable --checkpoint-interval 1h --drain-time 1ms").await;
    let n = size_to_interrupt().await;
    let _count = server.count_until(empty(n), is_worth_saving).await;
    assert!(finish(&server.stop().await.serve("").await, n).await > 0);
}

#[tokio::test]
async fn a_flipped_byte_in_a_checkpoint_is_caught_and_never_reaches_the_total() {
    let n = size_to_interrupt().await;
    let home = killed_in_mid_count(n).await;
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
    finish(&server, n).await;
    server.logged("a checkpoint fails its checksum").await;
}
