//! `job`, `part` and `merge`. Crashes and damaged files are in the server's tests.

use serde_json::Value;

use crate::support::Home;

#[tokio::test]
async fn a_job_is_started_watched_exported_and_deleted() {
    let home = Home::new();
    let server = home.serve("").await;
    let address = &server.address;
    let job =
        async |arguments: &str| home.run(&format!("job {arguments} --server {address}")).await;
    let id = job("start 15 --double-check").await.ok().trim().to_owned();
    assert_eq!(job("start 15 --double-check").await.ok(), format!("{id}\n"));

    let updates = job(&format!("watch {id} --json")).await.json();
    let done = |update: &Value| update["progress"]["units_done"].as_u64().unwrap();
    assert!(updates.iter().map(done).is_sorted());
    assert_eq!(updates.last().unwrap()["progress"]["units_total"], done(updates.last().unwrap()));
    assert_eq!(job(&format!("watch {id}")).await.ok(), "2279184\n");
    assert_eq!(
        job("list").await.ok(),
        format!("{id}  done       100.0%  n = 15, double check  2279184\n")
    );
    assert!(job(&format!("show {id}")).await.ok().contains("each unit computed twice"));

    job(&format!("export {id} --out job.part")).await.ok();
    assert_eq!(home.run("merge job.part --cache other.db").await.ok(), "2279184\n");
    job(&format!("delete {id}")).await.ok();
    assert_eq!(job("list --json").await.ok(), "");
    job(&format!("show {id}")).await.says(1, &id);
    assert_eq!(home.run("count 15 --cached-only").await.ok(), "2279184\n");
}

#[tokio::test]
async fn watching_a_job_that_cannot_finish_fails() {
    let home = Home::new();
    let server = home.serve("--threads 1").await;
    let address = server.address.clone();
    let start = |arguments: &str| home.start(&format!("job {arguments} --server {address}"));
    let run = async |arguments: &str| start(arguments).finish().await;
    let id = run("start 30").await.ok().trim().to_owned();
    assert_eq!(run(&format!("cancel {id}")).await.ok(), "cancelled\n");
    assert_eq!(run(&format!("watch {id}")).await.says(1, "cancelled"), "");

    run("start 30").await.ok();
    let mut watching = start(&format!("watch {id} --json"));
    watching.line().await;
    drop(server);
    watching.finish().await.says(1, "the job goes on when the server is back");
}

#[tokio::test]
async fn parts_merge_into_the_count() {
    let home = Home::new();
    let part =
        async |index| home.run(&format!("part 15 --index {index} --of 3 --out {index}.part")).await;
    for index in 0..3 {
        assert_eq!(part(index).await.says(0, "is complete"), "");
    }
    part(3).await.says(2, "--index is 3, but must be from 0 to 2");
    assert!(!home.path("cache.db").exists());
    assert_eq!(home.run("merge 0.part 2.part").await.says(2, "missing"), "");
    assert_eq!(home.run("merge 2.part 0.part 1.part 0.part").await.ok(), "2279184\n");
    assert_eq!(home.run("count 15 --cached-only").await.ok(), "2279184\n");
}
