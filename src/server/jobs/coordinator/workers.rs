//! The workers that a job has heard from, and which of them can take its tasks now.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::server::cluster::Status;
use crate::server::values::JobWorker;
use crate::server::values::provenance::now_unix_ms;

/// The most workers in a job's list. Past this, those that have been silent longest are forgotten.
const MAX_LISTED: usize = 10_000;

/// A job's workers, by name. One is *able* while it offers threads, does not refuse the job, and
/// keeps in touch.
pub struct KnownWorkers {
    members: HashMap<String, KnownWorker>,
    /// A worker that is silent for this long is not counted on.
    max_silence: Duration,
    able_workers: usize,
    able_threads: usize,
}

#[derive(Default)]
struct KnownWorker {
    /// What the job's list shows of the worker.
    listed: JobWorker,
    /// When it last offered its threads. None if it has left, refuses, or has fallen silent.
    offered: Option<Instant>,
    /// None if only earlier attempts have heard from it.
    first_contact: Option<FirstContact>,
}

/// When this attempt first heard from a worker. The worker's rate is measured from there.
#[derive(Clone, Copy)]
struct FirstContact {
    at: Instant,
    units_run: u64,
}

impl KnownWorkers {
    /// `earlier` are the workers of the job's earlier attempts.
    pub fn new(earlier: &[JobWorker], max_silence: Duration) -> Self {
        let member = |listed: &JobWorker| {
            (listed.name.clone(), KnownWorker { listed: listed.clone(), ..KnownWorker::default() })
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

    /// Takes a worker's word that it is there or, if it has no threads, that it is leaving.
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

    /// Adds the `units` of a report to its worker's tally. A report may have waited at the broker
    /// for days, so it does not make its worker able.
    pub fn credit(&mut self, status: &Status, units: usize, now: Instant) {
        if !status.refusal.is_empty() {
            self.withdraw(&status.name);
        }
        let KnownWorker { listed, first_contact, .. } = self.member(status, now);
        listed.units_run += units as u64;
        if let Some(first) = first_contact.filter(|first| first.at < now) {
            let units = (listed.units_run - first.units_run) as f64;
            listed.units_per_second = units / (now - first.at).as_secs_f64();
        }
    }

    /// Stops counting on the workers that have fallen silent, and forgets old ones if there are too
    /// many.
    pub fn expire(&mut self, now: Instant) {
        let is_silent =
            |member: &&KnownWorker| member.offered.is_some_and(|it| now > it + self.max_silence);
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

    /// The workers that were heard from most lately, in order of name.
    pub fn list(&self) -> Vec<JobWorker> {
        let mut list = Vec::from_iter(self.latest().into_iter().cloned());
        list.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        list
    }

    /// The first worker by name that has refused the job in this attempt.
    pub fn refuser(&self) -> Option<&JobWorker> {
        let heard = self.members.values().filter(|member| member.first_contact.is_some());
        let refusers = heard.map(|it| &it.listed).filter(|listed| !listed.refusal.is_empty());
        refusers.min_by_key(|listed| &listed.name)
    }

    /// Up to `MAX_LISTED` workers, with the one that was heard from last in front.
    fn latest(&self) -> Vec<&JobWorker> {
        let mut all = Vec::from_iter(self.members.values().map(|member| &member.listed));
        all.sort_unstable_by_key(|listed| std::cmp::Reverse(listed.last_contact_unix_ms));
        all.truncate(MAX_LISTED);
        all
    }

    /// Takes a worker out of the able ones, if it is among them.
    fn withdraw(&mut self, name: &str) {
        if let Some(member) = self.members.get_mut(name)
            && member.offered.take().is_some()
        {
            self.able_workers -= 1;
            self.able_threads -= member.listed.threads as usize;
        }
    }

    /// Notes what `status` says of its worker, who is added if it is new.
    fn member(&mut self, status: &Status, now: Instant) -> &mut KnownWorker {
        let member = self.members.entry(status.name.clone()).or_default();
        let listed = &mut member.listed;
        member.first_contact.get_or_insert(FirstContact { at: now, units_run: listed.units_run });
        listed.name.clone_from(&status.name);
        listed.kernel.clone_from(&status.kernel);
        listed.program_version.clone_from(&status.program_version);
        listed.refusal.clone_from(&status.refusal);
        listed.last_contact_unix_ms = now_unix_ms();
        // An able worker's threads are part of `able_threads`, so only `hear` may change them.
        if member.offered.is_none() && status.threads > 0 {
            listed.threads = status.threads;
        }
        member
    }
}
