//! Who could run a unit now, and which of them a task can afford to avoid.

use super::workers::KnownWorkers;

/// Who asks for a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Taker {
    /// A thread of this server.
    Local,
    /// Whichever worker the broker picks.
    Remote,
}

/// The workers and the threads of this server that are there for a job.
#[derive(Clone, Copy)]
pub struct Capacity<'a> {
    pub workers: &'a KnownWorkers,
    pub local_name: &'a str,
    pub local_threads: usize,
    /// Whether workers may be there that have not had time to say so.
    pub expects_more: bool,
}

impl Capacity<'_> {
    /// The first of `unfit` that are present, and as many as can be left out while somebody
    /// remains.
    pub fn avoidable<'n>(&self, mut unfit: Vec<&'n str>) -> Vec<&'n str> {
        let is_local = |name| self.local_threads > 0 && name == self.local_name;
        unfit.retain(|&name| is_local(name) || self.workers.is_able(name));
        // A worker with the server's own name cannot be told from it.
        let server_is_another = self.local_threads > 0 && !self.workers.is_able(self.local_name);
        let all = self.workers.able_workers() + usize::from(server_is_another);
        unfit.truncate((all + usize::from(self.expects_more)).saturating_sub(1));
        unfit
    }

    /// Whether `taker` can run a task that must keep away from the names in `avoid`.
    pub fn suits(&self, taker: Taker, avoid: &[&str]) -> bool {
        let avoided_workers = avoid.iter().filter(|name| self.workers.is_able(name)).count();
        match taker {
            Taker::Local => !avoid.contains(&self.local_name),
            Taker::Remote => avoided_workers < self.workers.able_workers(),
        }
    }

    pub fn threads(&self) -> usize {
        self.workers.able_threads() + self.local_threads
    }
}
