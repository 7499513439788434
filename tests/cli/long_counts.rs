//! `job`, `part` and `merge`. Crashes and damaged files are in the server's tests.

use serde_json::Value;

use crate::sandbox::{Process, Sandbox};

#[test]
fn a_job_is_started_watched_exported_and_deleted() {
    let sandbox = Sandbox::new();
    let (_server, address) = sandbox.serve("");
    let job = |arguments: &str| sandbox.run(&format!("job {arguments} --server {address}"));
    let id = job("start 15 --double-check").ok().trim().to_owned();
    assert_eq!(job("start 15 --double-check").ok(), format!("{id}\n"));

    let updates = job(&format!("watch {id} --json")).json();
    let done = |update: &Value| update["progress"]["units_done"].as_u64().unwrap();
    assert!(updates.iter().map(done).is_sorted());
    assert_eq!(updates.last().unwrap()["progress"]["units_total"], done(updates.last().unwrap()));
    assert_eq!(job(&format!("watch {id}")).ok(), "2279184\n");
    assert_eq!(
        job("list").ok(),
        format!("{id}  done       100.0%  n = 15, double check  2279184\n")
    );
    assert!(job(&format!("show {id}")).ok().contains("each unit computed twice"));

    job(&format!("export {id} --out job.part")).ok();
    assert_eq!(sandbox.run("merge job.part --cache other.db").ok(), "2279184\n");
    job(&format!("delete {id}")).ok();
    assert_eq!(job("list --json").ok(), "");
    job(&format!("show {id}")).says(1, &id);
    assert_eq!(sandbox.run("count 15 --cached-only").ok(), "2279184\n");
}

#[test]
fn watching_a_job_that_cannot_finish_fails() {
    let sandbox = Sandbox::new();
    let (server, address) = sandbox.serve("--threads 1");
    let job = |arguments: &str| sandbox.command(&format!("job {arguments} --server {address}"));
    let run = |arguments: &str| Process::start(&mut job(arguments)).finish();
    let id = run("start 30").ok().trim().to_owned();
    assert_eq!(run(&format!("cancel {id}")).ok(), "cancelled\n");
    assert_eq!(run(&format!("watch {id}")).says(1, "cancelled"), "");

    run("start 30").ok();
    let mut watching = Process::start(&mut job(&format!("watch {id} --json")));
    watching.line();
    drop(server);
    watching.finish().says(1, "the job goes on when the server is back");
}

#[test]
fn parts_merge_into_the_count() {
    let sandbox = Sandbox::new();
    let part = |index| sandbox.run(&format!("part 15 --index {index} --of 3 --out {index}.part"));
    (0..3).for_each(|index| assert_eq!(part(index).says(0, "is complete"), ""));
    part(3).says(2, "--index is 3, but must be from 0 to 2");
    assert!(!sandbox.path("cache.db").exists());
    assert_eq!(sandbox.run("merge 0.part 2.part").says(2, "missing"), "");
    assert_eq!(sandbox.run("merge 2.part 0.part 1.part 0.part").ok(), "2279184\n");
    assert_eq!(sandbox.run("count 15 --cached-only").ok(), "2279184\n");
}
