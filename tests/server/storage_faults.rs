//! What users are told when their work cannot be saved.

use crate::calls::*;
use crate::support::jobs::units_done;
use crate::support::proto::CacheMode;
use crate::support::sizes::LONG_N;
use crate::support::{Home, Stored, serve};

/// SQL for a trigger named "full", which fails each insert into `table`.
fn refuse_inserts_into(table: &str) -> String {
    format!(
        "CREATE TRIGGER full BEFORE INSERT ON {table} BEGIN SELECT raise(ABORT, 'no room'); END"
    )
}

#[tokio::test]
async fn a_job_that_cannot_save_says_why_until_it_can() {
    let server = serve("--checkpoint-interval 20ms").await;
    let id = server.start_job(LONG_N, false).await;
    let sql = server.home.sql();
    for (fault, cause, remedy) in [
        (&*refuse_inserts_into("checkpoints"), "no room", "DROP TRIGGER full"),
        (&*refuse_inserts_into("jobs"), "no room", "DROP TRIGGER full"),
        ("BEGIN IMMEDIATE", "locked by another process", "ROLLBACK"),
    ] {
        sql.execute_batch(fault).unwrap();
        let job = server.watch(&id, |job| job.waiting_for.contains(cause)).await;
        assert_eq!(job.progress.unwrap().time_left, None);
        assert!(server.show(&id).await.contains(cause));
        let watcher = server.home.start(&format!("job watch {id} --server {}", server.address));
        watcher.logged(cause).await;
        drop(watcher);
        sql.execute_batch(remedy).unwrap();
        server.watch(&id, |job| job.waiting_for.is_empty()).await;
    }
    server.watch(&id, |job| units_done(job) > 0).await;
}

#[tokio::test]
async fn a_batch_says_how_many_answers_were_not_stored() {
    let home = Home::new();
    assert!(!home.pipe("n\n8\n", "batch").await.stderr.contains("stored"));
    let sql = home.sql();
    for (fault, remedy) in
        [(&*refuse_inserts_into("results"), "DROP TRIGGER full"), ("BEGIN IMMEDIATE", "ROLLBACK")]
    {
        sql.execute_batch(fault).unwrap();
        let ran = home.pipe("n\n8\n9\n15\n", "batch").await;
        assert!(ran.says(0, "0 errors; 2 of the answers were not stored").contains("9,352"));
        sql.execute_batch(remedy).unwrap();
    }
}

#[tokio::test]
#[ignore = "needs user namespaces"]
async fn the_log_never_fills_a_small_disk() {
    let home = Home::new();
    let disk = "mkdir disk && mount -t tmpfs -o size=1m none disk";
    let server = home.launch(&mut home.apart(disk, "serve --cache disk/cache.db")).await;
    // Each adds a few pages to the log.
    for _ in 0..400 {
        assert!(!server.count(in_mode(CacheMode::Recompute, empty(6))).await.unstored);
    }
    assert_eq!(server.stored(6).await, Ok(Stored { count: "4".to_owned(), confirmations: 399 }));
}
