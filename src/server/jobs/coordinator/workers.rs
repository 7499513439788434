//! The workers that a job has heard from, and which of them can take its tasks now.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::server::cluster::Status;
use crate::server::values::JobWorker;
use crate::server::values::provenance::now_unix_ms;

/// Past this, the workers that have been silent longest are forgotten.
const MAX_LISTED: usize = 10_000;

pub struct KnownWorkers {
    members: HashMap<String, Member>,
    /// A worker that is silent for this long is not counted on.
    max_silence: Duration,
    able_workers: usize,
    able_threads: usize,
}

#[derive(Default)]
struct Member {
    listed: JobWorker,
    /// When it last offered its threads. None if it has left, refuses, or has fallen silent.
    offered: Option<Instant>,
    /// When this attempt first heard from it, and how many units it had run by then.
    joined: Option<(Instant, u64)>,
}

impl KnownWorkers {
    /// `earlier` are the workers of the job's earlier attempts.
    pub fn new(earlier: &[JobWorker], max_silence: Duration) -> Self {
        let member = |listed: &JobWorker| {
            (listed.name.clone(), Member { listed: listed.clone(), ..Member::default() })
        };
        let members = earlier.iter().map(member).collect();
        Self { members, max_silence, able_workers: 0, able_threads: 0 }
    }

    pub fn able_workers(&self) -> usize {
        self.able_workers
    }

    pub fn able_threads(&self) -> usize {
        self.able_threads
    }

    pub fn is_able(&self, name: &str) -> bool {
        self.members.get(name).is_some_and(|member| member.offered.is_some())
    }

    /// A worker says that it is there, or with no threads that it is leaving.
    pub fn hear(&mut self, status: &Status, now: Instant) {
        self.withdraw(&status.name);
        let member = self.member(status, now);
        if status.threads > 0 && status.refusal.is_empty() {
            member.offered = Some(now);
            member.listed.threads = status.threads;
            self.able_workers += 1;
            self.able_threads += status.threads as usize;
        }
    }

    /// A report may have waited at the broker for days, so it does not show that its worker is there.
    pub fn credit(&mut self, status: &Status, units: usize, now: Instant) {
        if !status.refusal.is_empty() {
            self.withdraw(&status.name);
        }
        let Member { listed, joined, .. } = self.member(status, now);
        listed.units_run += units as u64;
        if let Some((since, units_before)) = joined.filter(|&(since, _)| since < now) {
            let units = (listed.units_run - units_before) as f64;
            listed.units_per_second = units / (now - since).as_secs_f64();
        }
    }

    /// Stops counting on the workers that have fallen silent.
    pub fn expire(&mut self, now: Instant) {
        let is_silent =
            |member: &&Member| member.offered.is_some_and(|it| now > it + self.max_silence);
        let silent = self.members.values().filter(is_silent).map(|it| it.listed.name.clone());
        for worker in Vec::from_iter(silent) {
            tracing::warn!(worker, "a worker has fallen silent");
            self.withdraw(&worker);
        }
        if self.members.len() > 2 * MAX_LISTED.max(self.able_workers) {
            let cutoff = self.latest().last().map_or(0, |listed| listed.last_contact_unix_ms);
            self.members.retain(|_, member| {
                member.offered.is_some() || member.listed.last_contact_unix_ms > cutoff
            });
        }
    }

    /// In order of name.
    pub fn list(&self) -> Vec<JobWorker> {
        let mut list = Vec::from_iter(self.latest().into_iter().cloned());
        list.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        list
    }

    /// The reason of a worker of this attempt that refuses the job.
    pub fn refusal(&self) -> Option<(&str, &str)> {
        let heard = self.members.values().filter(|member| member.joined.is_some());
        let refusers = heard.map(|it| &it.listed).filter(|listed| !listed.refusal.is_empty());
        refusers.map(|listed| (&*listed.name, &*listed.refusal)).min()
    }

    fn latest(&self) -> Vec<&JobWorker> {
        let mut all = Vec::from_iter(self.members.values().map(|member| &member.listed));
        all.sort_unstable_by_key(|listed| std::cmp::Reverse(listed.last_contact_unix_ms));
        all.truncate(MAX_LISTED);
        all
    }

    fn withdraw(&mut self, name: &str) {
        if let Some(member) = self.members.get_mut(name)
            && member.offered.take().is_some()
        {
            self.able_workers -= 1;
            self.able_threads -= member.listed.threads as usize;
        }
    }

    fn member(&mut self, status: &Status, now: Instant) -> &mut Member {
        let member = self.members.entry(status.name.clone()).or_default();
        let listed = &mut member.listed;
        member.joined.get_or_insert((now, listed.units_run));
        listed.name.clone_from(&status.name);
        listed.kernel.clone_from(&status.kernel);
        listed.program_version.clone_from(&status.program_version);
        listed.refusal.clone_from(&status.refusal);
        listed.last_contact_unix_ms = now_unix_ms();
        if member.offered.is_none() && status.threads > 0 {
            listed.threads = status.threads;
        }
        member
    }
}
