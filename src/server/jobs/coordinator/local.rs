//! This server as one of a job's workers. It needs no broker.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;

use super::capacity::Capacity;
use super::schedule::Assignment;
use super::workers::KnownWorkers;
use crate::server::cluster::Status;
use crate::server::pool::Share;
use crate::server::runs::{Compute, Routes};
use crate::server::values::provenance::HOST;
use crate::server::values::{Error, UnitRecord};

/// Runs a job's tasks on the time that direct calls leave in this server's pool.
pub struct LocalWorker {
    /// How it appears in the job's list of workers.
    pub status: Status,
    share: Share,
    routes: Arc<Routes>,
    pub running: FuturesUnordered<BoxFuture<'static, LocalReport>>,
}

/// A task that has ended on this server, and what came of it.
pub struct LocalReport {
    pub task: Assignment,
    pub runs: Result<Vec<UnitRecord>, Error>,
}

impl LocalWorker {
    pub fn new(compute: &Compute, routes: Routes, threads: usize) -> Self {
        Self {
            status: Status::new(HOST.clone(), compute.solver.kernel(), threads),
            share: compute.pool.background_share(),
            routes: Arc::new(routes),
            running: FuturesUnordered::new(),
        }
    }

    /// The capacity of this server together with `workers`.
    pub fn capacity<'a>(&'a self, workers: &'a KnownWorkers, expects_more: bool) -> Capacity<'a> {
        let local_name = &self.status.name;
        let local_threads = self.status.threads as usize;
        Capacity { workers, local_name, local_threads, expects_more }
    }

    pub fn start(&self, task: Assignment) {
        let runs = self.routes.run_all(&self.share, task.route, task.units.clone());
        self.running.push(runs.map(|runs| LocalReport { task, runs }).boxed());
    }
}
