//! `kill -9` in the middle of writes, and a cache file that is taken away.

use std::fs;
use std::time::Duration;

use futures::future::join_all;
use futures::{StreamExt, stream};

use crate::calls::*;
use crate::problems::*;
use crate::support::jobs::{job_for, units_done};
use crate::support::proto::batch_count_response::Result::Response;
use crate::support::proto::*;
use crate::support::sizes::LONG_N;
use crate::support::{Home, Server, poll_until, serve};

const OFTEN: &str = "--checkpoint-interval 5ms";

/// A request, with the count that the server has acknowledged.
#[derive(Clone)]
struct Answer {
    request: CountRequest,
    count: String,
}

/// A board of n = 8 with up to eight random blocked squares.
fn request_of(seed: u64) -> CountRequest {
    let mut dice = Dice(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    constrained(8, blocked(&[(); 8].map(|()| (dice.below(8), dice.below(8)))))
}

/// Counts new problems one by one until the server dies.
async fn call_singly(server: &Server, seeds: impl Iterator<Item = u64>) -> Vec<Answer> {
    let mut answers = Vec::new();
    for request in seeds.map(request_of) {
        let Ok(response) = server.try_count(request.clone()).await else { break };
        answers.push(Answer { request, count: response.count });
    }
    answers
}

/// Counts new problems in one batch, until it ends or the server dies.
async fn call_in_a_batch(server: &Server, first_seed: u64) -> Vec<Answer> {
    let item =
        |seed: u64| BatchCountRequest { id: seed.to_string(), request: Some(request_of(seed)) };
    let items = stream::iter((first_seed..first_seed + 500).map(item));
    let mut answers = Vec::new();
    let Ok(mut batch) = server.queens().batch_count(items).await else { return answers };
    while let Ok(Some(message)) = batch.get_mut().message().await {
        let Some(Response(response)) = message.result else { panic!("{message:?}") };
        let request = request_of(message.id.parse().unwrap());
        answers.push(Answer { request, count: response.count });
    }
    answers
}

async fn assert_kept(server: &Server, answers: &[Answer]) {
    let check = async |answer: &Answer| {
        let stored = server.count(in_mode(CacheMode::Only, answer.request.clone())).await;
        assert_eq!(stored.count, answer.count);
    };
    stream::iter(answers).for_each_concurrent(32, check).await;
}

/// Kills a busy server once in each round. The next must have all that it had acknowledged.
async fn survive_kills(rounds: u64) {
    let home = Home::new();
    let mut dice = Dice(7);
    let mut all = Vec::new();
    let mut units = 0;
    let mut latest = Vec::new();
    for round in 1..=rounds {
        let mut server = home.serve(&format!("{OFTEN} --threads 4")).await;
        assert_kept(&server, &latest).await;
        let job = server.create(job_for(LONG_N)).await;
        assert!(units_done(&job) >= units, "the job's progress fell");
        let kill = async {
            // This sleep picks the moment of the kill. Nothing waits on it.
            tokio::time::sleep(Duration::from_millis(dice.below(250) as u64)).await;
            units = units_done(&server.job(&job.id).await.unwrap());
            server.signal("KILL").await;
        };
        let singles =
            join_all((1..=4).map(|lane| call_singly(&server, (round << 32 | lane << 24)..)));
        let (singles, batch, ()) =
            tokio::join!(singles, call_in_a_batch(&server, round << 32), kill);
        server.exit().await;

        // SQLite checks a copy, so that it is the next server which recovers the log.
        let copy = Home::new();
        for name in ["cache.db", "cache.db-wal"] {
            fs::copy(home.path(name), copy.path(name)).unwrap();
        }
        let verdict =
            copy.sql().query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0));
        assert_eq!(verdict.unwrap(), "ok");
        latest = [singles.concat(), batch].concat();
        all.extend(latest.clone());
    }
    let server = home.serve("").await;
    assert_kept(&server, &all).await;
    assert_eq!(server.check().await.fault_count, 0);
    assert!(!all.is_empty());
    for Answer { request, count } in &all {
        assert_eq!(*count, solutions(8, &request.constraints, false).len().to_string());
    }
    println!("{} acknowledged results and {units} units survived {rounds} kills", all.len());
}

#[cfg(unix)]
#[tokio::test]
async fn no_acknowledged_result_is_lost_to_a_kill() {
    survive_kills(10).await;
}

#[cfg(unix)]
#[tokio::test]
#[ignore = "takes minutes"]
async fn no_acknowledged_result_is_lost_to_200_kills() {
    survive_kills(200).await;
}

#[cfg(unix)]
#[tokio::test]
async fn a_deleted_cache_is_written_again_with_its_results_and_its_running_job() {
    for doomed in [&["cache.db"][..], &["cache.db", "cache.db-wal", "cache.db-shm"]] {
        let server = serve(OFTEN).await;
        server.count(empty(8)).await;
        let id = server.create(job_for(LONG_N)).await.id;
        let before = units_done(&server.watch(&id, |job| units_done(job) > 0).await);
        doomed.iter().for_each(|name| fs::remove_file(server.home.path(name)).unwrap());
        assert_eq!(server.count(empty(9)).await.count, total(9));
        let line = server.logged("was deleted or replaced").await;
        assert!(line.contains("cache.db") && line.contains("written there again"), "{line}");
        let before = units_done(&server.job(&id).await.unwrap()).max(before);
        server.watch(&id, |job| units_done(job) > before).await;

        let server = server.kill().await.serve("").await;
        assert!(server.is_cached(empty(8)).await && server.is_cached(empty(9)).await);
        assert!(server.resumes().await > before);
        assert_eq!(server.check().await.fault_count, 0);
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_cache_that_is_moved_or_replaced_loses_nothing_of_either_file() {
    let server = serve("").await;
    let home = server.home.clone();
    server.count(empty(8)).await;
    home.run("count 9 --cache backup.db").await;
    fs::hard_link(home.cache(), home.path("moved.db")).unwrap();
    fs::rename(home.path("backup.db"), home.cache()).unwrap();
    // Only the new file has this count, and the server reads it once it has written its own there.
    poll_until("it turns to the new file", async || server.stored(9).await.is_ok()).await;
    let server = server.kill().await.serve("").await;
    assert!(server.is_cached(empty(8)).await && server.is_cached(empty(9)).await);
    assert_eq!(server.check().await.fault_count, 0);
    assert_eq!(home.run("count 8 --cached-only --cache moved.db").await.stdout, "92\n");
}

#[cfg(unix)]
#[tokio::test]
async fn two_servers_go_on_sharing_a_cache_that_was_deleted() {
    let home = Home::new();
    let servers = [home.serve("").await, home.serve("").await];
    servers[0].count(empty(8)).await;
    fs::remove_file(home.cache()).unwrap();
    for (server, n) in servers.iter().zip([9, 10]) {
        server.count(empty(n)).await;
    }
    for server in &servers {
        for n in 8..=10 {
            assert!(server.is_cached(empty(n)).await);
        }
        assert_eq!(server.check().await.fault_count, 0);
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_count_that_the_replacing_file_contradicts_is_in_conflict() {
    let server = serve("").await;
    let other = serve("").await;
    server.count(empty(8)).await;
    other.plant(8, 93, 0).await;
    fs::copy(other.stop().await.cache(), server.home.path("backup.db")).unwrap();
    fs::rename(server.home.path("backup.db"), server.home.cache()).unwrap();
    server.count(empty(9)).await;
    assert_eq!(failure(server.try_count(empty(8)).await).reason, "CACHE_CONFLICT");
}
