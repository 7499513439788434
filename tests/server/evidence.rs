//! Only fresh runs of every unit confirm a count, or settle a conflict.

use crate::calls::*;
use crate::problems::*;
use crate::seals;
use crate::support::jobs::job_for;
use crate::support::proto::*;
use crate::support::sizes::size_with_units;
use crate::support::{Home, Server, Stored, serve};

const CONFLICT: &str = "CACHE_CONFLICT";

/// Writes the parts "p0" and "p1" of the empty board `n`, and "faulty", which is "p0" with a wrong
/// unit. Gives the wrong count that "faulty" leads to.
async fn two_parts(home: &Home, n: i32) -> String {
    home.parts(&n.to_string(), 2).await;
    home.write("faulty", seals::with_a_wrong_unit(&home.read("p0")));
    (TOTALS[n as usize] + 8).to_string()
}

async fn run_part(home: &Home, n: i32, index: usize, file: &str) {
    home.run(&format!("part {n} --index {index} --of 2 --out {file}")).await.ok();
}

impl Server {
    /// Runs the problem's job to its end. It is a fresh count if there was no job.
    async fn run_job(&self, n: i32) -> Job {
        let id = self.create(job_for(n)).await.id;
        self.watch(&id, |job| matches!(job.state(), JobState::Done | JobState::Failed)).await
    }

    /// Deletes every job first, so that the count is a fresh one.
    async fn run_fresh_job(&self, n: i32) -> Job {
        let jobs = self.jobs().list_jobs(ListJobsRequest::default()).await.unwrap();
        for Job { id, .. } in jobs.into_inner().jobs {
            self.jobs().delete_job(DeleteJobRequest { id }).await.unwrap();
        }
        self.run_job(n).await
    }
}

#[tokio::test]
async fn a_faulty_part_never_confirms_itself_however_its_siblings_are_rerun() {
    let server = serve("").await;
    let home = &server.home;
    let n = size_with_units(4).await;
    let wrong = two_parts(&server.home, n).await;
    assert_eq!(home.run("merge faulty p1").await.ok().trim(), wrong);
    for _ in 0..2 {
        home.run("merge faulty p1").await.says(0, "confirm nothing");
    }
    assert_eq!(server.stored(n).await, Ok(Stored { count: wrong, confirmations: 0 }));

    home.run(&format!("count {n} --recompute")).await.says(1, "disagree");
    run_part(home, n, 1, "again").await;
    home.run("merge faulty again").await.says(1, "disagree");
    assert_eq!(server.stored(n).await, Err(CONFLICT.into()));

    home.run("merge p0 again").await.ok();
    assert_eq!(server.stored(n).await, Ok(Stored { count: total(n), confirmations: 1 }));
    assert_eq!(home.run("merge faulty p1").await.says(1, "overruled"), "");
    assert_eq!(server.stored(n).await, Ok(Stored { count: total(n), confirmations: 1 }));
}

#[tokio::test]
async fn jobs_and_merges_correct_a_count_that_no_direct_call_may_compute() {
    for by_parts in [false, true] {
        let server = serve("--max-direct-n 9").await;
        server.plant(10, 725, 0).await;
        let advice = server.run_job(10).await.error.unwrap().message;
        assert!(advice.contains("start a job, after deleting"), "{advice}");
        if by_parts {
            server.home.run(&format!("merge {}", server.home.parts("10", 2).await)).await.ok();
        } else {
            assert_eq!(server.run_fresh_job(10).await.count, total(10));
        }
        assert_eq!(server.stored(10).await, Ok(Stored { count: total(10), confirmations: 1 }));
    }
}

#[tokio::test]
async fn runs_are_known_in_a_jobs_export_and_in_a_cache_that_imports_their_count() {
    let server = serve("").await;
    let other = serve("").await;
    let id = server.run_job(12).await.id;
    other.import(&server.export().await).await.unwrap();
    for cache in [&server, &other] {
        let out = cache.home.path("job.part");
        server.run(&format!("job export {id} --out {}", out.display())).await.ok();
        cache.home.run("merge job.part").await.says(0, "confirm nothing");
        assert_eq!(cache.stored(12).await, Ok(Stored { count: total(12), confirmations: 0 }));
    }
}

#[tokio::test]
async fn damaged_evidence_is_reported_and_lets_no_repeat_through() {
    let server = serve("").await;
    let merge = format!("merge {}", server.home.parts("12", 1).await);
    server.home.run(&merge).await.ok();
    server.home.sql().execute("UPDATE evidence SET attempts = randomblob(8)", []).unwrap();
    assert_eq!(server.check().await.fault_count, 1);
    for _ in 0..2 {
        server.home.run(&merge).await.says(0, "confirm nothing");
    }
    assert_eq!(
        (server.check().await.fault_count, server.stored(12).await),
        (0, Ok(Stored { count: total(12), confirmations: 0 }))
    );
}

/// Two caches, and every version of two parts that has been computed.
struct World {
    n: i32,
    dice: Dice,
    folder: Home,
    files: [Vec<String>; 2],
    servers: [Server; 2],
}

impl World {
    /// Computes a part afresh into a new file, and gives the file's name.
    async fn rerun_part(&mut self, index: usize) -> String {
        let file = format!("p{index}.{}", self.files[index].len());
        run_part(&self.folder, self.n, index, &file).await;
        self.files[index].push(file.clone());
        file
    }

    /// Merges `files` into the cache of server `at`, which may refuse them as disputed.
    async fn merge(&self, at: usize, files: &[String]) {
        let cache = self.servers[at].home.cache();
        let merge = format!("merge {} --cache {}", files.join(" "), cache.display());
        let ran = self.folder.run(&merge).await;
        assert!(ran.status == Some(0) || ran.stderr.contains("For a fresh count"), "{ran:?}");
    }

    /// Merges a random version of each part. Two times in three, the first is the faulty one.
    async fn merge_old_files(&mut self, at: usize) {
        let mut files =
            self.files.clone().map(|all| all[self.dice.below(all.len() as i32) as usize].clone());
        if self.dice.below(3) > 0 {
            files[0] = "faulty".to_owned();
        }
        self.merge(at, &files).await;
    }

    /// Counts with all new runs: by a direct call, by a job or by parts.
    async fn count_afresh(&mut self, at: usize) {
        let server = &self.servers[at];
        let n = self.n;
        match self.dice.below(3) {
            0 => drop(server.try_count(in_mode(CacheMode::Recompute, empty(n))).await),
            1 => drop(server.run_fresh_job(n).await),
            _ => {
                let files = [self.rerun_part(0).await, self.rerun_part(1).await];
                self.merge(at, &files).await;
            }
        }
    }

    /// Does one random thing, to the cache of server `at` or to the files.
    async fn step(&mut self, at: usize) {
        match self.dice.below(10) {
            0..5 => self.merge_old_files(at).await,
            5 | 6 => drop(self.rerun_part(1).await),
            7 => drop(self.servers[at].import(&self.servers[1 - at].export().await).await),
            8 => drop(self.servers[at].run_job(self.n).await),
            _ => self.count_afresh(at).await,
        }
    }
}

#[tokio::test]
async fn in_any_history_a_wrong_value_is_never_confirmed_and_two_fresh_counts_settle_it() {
    let folder = Home::new();
    let n = size_with_units(4).await;
    let wrong = two_parts(&folder, n).await;
    let mut times_wrong = 0;
    let mut conflicts = 0;
    for seed in 0..10 {
        let home = Home::new();
        ["p0", "p1", "faulty"].iter().for_each(|name| home.write(name, folder.read(name)));
        let files = ["p0", "p1"].map(|it| vec![it.into()]);
        let servers = [serve("").await, serve("").await];
        let mut world = World { n, dice: Dice(seed), folder: home, files, servers };
        for step in 0..16 {
            let at = world.dice.below(2) as usize;
            world.step(at).await;
            match world.servers[at].stored(n).await {
                Ok(Stored { count, .. }) if count == total(n) => {}
                Ok(served) => {
                    let unconfirmed = Stored { count: wrong.clone(), confirmations: 0 };
                    assert_eq!(served, unconfirmed, "seed {seed}, step {step}");
                    times_wrong += 1;
                }
                Err(reason) => conflicts += u32::from(reason == CONFLICT),
            }
        }
        for at in 0..2 {
            // The faulty files come in between, and hold nothing up.
            for _ in 0..2 {
                world.merge(at, &["faulty".into(), "p1".into()]).await;
                world.count_afresh(at).await;
            }
            let Stored { count, confirmations } = world.servers[at].stored(n).await.unwrap();
            assert!(count == total(n) && confirmations > 0, "seed {seed}");
        }
    }
    assert!(times_wrong >= 10 && conflicts >= 10, "{times_wrong} and {conflicts} show too little");
}
