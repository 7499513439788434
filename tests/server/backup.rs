//! `nqueens cache backup` and `nqueens job resume`.

use crate::calls::*;
use crate::problems::total;
use crate::support::jobs::units_done;
use crate::support::proto::JobState;
use crate::support::sizes::{LONG_N, SLOWLY, size_to_interrupt};
use crate::support::{Home, serve};

#[tokio::test]
async fn a_backup_from_the_middle_of_a_job_finishes_it_elsewhere() {
    let n = size_to_interrupt().await;
    let server = serve(SLOWLY).await;
    server.count(empty(8)).await;
    let id = server.start_job(n, false).await;
    let before = units_done(&server.watch(&id, |job| units_done(job) > 0).await);
    let elsewhere = Home::new();
    server.run(&format!("cache backup {}", elsewhere.cache().display())).await.ok();
    drop(server);

    let restored = elsewhere.serve("").await;
    let job = restored.finished(&id).await;
    assert_eq!((&job.count, job.provenance.as_ref().unwrap().confirmations), (&total(n), 0));
    assert!((before..units_done(&job)).contains(&restored.units_resumed().await));
    assert!(restored.is_cached(empty(8)).await && restored.check().await.fault_count == 0);
}

#[tokio::test]
async fn a_backup_replaces_an_earlier_one_and_never_a_cache() {
    let home = Home::new();
    for n in [8, 9] {
        home.run(&format!("count {n}")).await.ok();
        home.run("cache backup copy.db").await.ok();
    }
    assert_eq!(home.run("count 9 --cached-only --cache copy.db").await.ok(), "352\n");
    for cache in ["cache.db", "copy.db"] {
        home.run(&format!("cache backup {cache}")).await.says(2, "is a database");
    }
}

#[tokio::test]
async fn a_cancelled_job_is_resumed_by_its_id_and_any_other_stays_as_it_is() {
    let server = serve("--checkpoint-interval 20ms").await;
    let id = server.start_job(LONG_N, false).await;
    let before = units_done(&server.watch(&id, |job| units_done(job) > 0).await);
    assert_eq!(server.run(&format!("job cancel {id}")).await.ok(), "cancelled\n");
    assert_eq!(server.run(&format!("job resume {id}")).await.ok(), "queued\n");
    assert!(server.resumes().await >= before);

    let finished = server.finished(&server.start_job(8, false).await).await.id;
    assert_eq!(server.run(&format!("job resume {finished}")).await.ok(), "done\n");
    assert_eq!(server.job(&finished).await.unwrap().state(), JobState::Done);
    server.run("job resume nothing").await.says(1, "there is no job");
}
