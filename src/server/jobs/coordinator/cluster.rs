//! The settings that all of a server's shared jobs have in common.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::server::cluster::Broker;
use crate::server::options::Options;
use crate::server::system::user_files::DataFolder;
use crate::server::values::provenance::HOST;
use crate::server::values::{Job, digest};

const MIN_PROGRESS_PERIOD: Duration = Duration::from_millis(100);
/// With the longest piece and the wait for a checkpoint, this keeps what a stop loses under a
/// minute.
const MAX_PROGRESS_PERIOD: Duration = Duration::from_secs(20);

/// How this server shares its jobs.
pub struct Cluster {
    pub(super) broker: Broker,
    cache: PathBuf,
    pub(super) ack_wait: Duration,
    pub(super) checkpoint_interval: Duration,
    /// How many of this server's threads compute units. It is 0 if the server only coordinates.
    pub(super) local_threads: usize,
}

impl Cluster {
    pub fn new(broker: Broker, cache: &Path, options: &Options) -> Self {
        Self {
            broker,
            cache: cache.to_owned(),
            ack_wait: options.ack_wait,
            checkpoint_interval: options.checkpoint_interval,
            local_threads: if options.computes_jobs { options.threads.get() } else { 0 },
        }
    }

    /// Names a job on the broker: the same after a restart, so that reports which came meanwhile
    /// are found, and different for another cache or for a job that is created anew.
    pub(super) fn channel_of(&self, job: &Job) -> String {
        let host = job.first_host.as_ref().unwrap_or(&HOST);
        // The default cache goes by the name that it has had, or would have had, on the job's first
        // host. So neither its move to `cache.db` nor a new name for the host changes the channel.
        let default = DataFolder::with_cache(&self.cache).map(|folder| folder.cache_of(host));
        let cache = default.as_ref().unwrap_or(&self.cache).as_os_str().as_encoded_bytes();
        let created = job.created_at_unix_ms.to_le_bytes();
        hex::encode(&digest(&[host.as_bytes(), cache, &job.plan, &created])[..12])
    }

    /// How often workers say how far their tasks have come. A task that outlives its worker is
    /// taken up within `ack_wait`, and must be saved well before the next worker can be lost in
    /// turn.
    pub(super) fn progress_period(&self, unit_seconds: f64) -> Duration {
        let least = self.checkpoint_interval.min(self.ack_wait / 3).as_secs_f64();
        let seconds = (unit_seconds / 50.0).max(least);
        Duration::from_secs_f64(seconds).clamp(MIN_PROGRESS_PERIOD, MAX_PROGRESS_PERIOD)
    }
}
