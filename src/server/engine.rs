//! Puts the parts of a server together, and takes them apart in order. It holds no logic: each
//! field is a type that owns its state.

use std::sync::Arc;

use super::answers::{Cache, CacheAdmin};
use super::cluster::Broker;
use super::jobs::{Cluster, JobRunner, Jobs};
use super::options::Options;
use super::queries::{CallLimits, Counts, Estimates, Finds, HeatMaps, Puzzles, Samples, Streams};
use super::runs::{Checkpoints, Compute};
use super::shutdown::Shutdown;
use super::store::Store;
use super::values::Error;

/// All the parts of a server, below its gRPC edge.
pub struct Engine {
    pub counts: Counts,
    pub streams: Streams,
    pub finds: Finds,
    pub samples: Samples,
    pub heat_maps: HeatMaps,
    pub estimates: Estimates,
    pub puzzles: Puzzles,
    pub jobs: Jobs,
    pub admin: CacheAdmin,
    pub cache: Cache,
    pub compute: Compute,
    pub limits: CallLimits,
    pub shutdown: Shutdown,
    pub store: Arc<Store>,
}

impl Engine {
    /// Opens the cache and builds the parts. Call it inside the runtime, and call `close` at the
    /// end.
    pub fn open(options: &Options) -> Result<Arc<Self>, Error> {
        let compute = Compute::new(options)?;
        let shutdown = Shutdown::default();
        let broker = options.broker.as_ref().map(Broker::connect).transpose()?;
        let store = Arc::new(if options.only_reads_cache {
            Store::open_to_read(&options.cache)?
        } else {
            Store::open(&options.cache, options.max_cache_size)?
        });
        let cache = Cache::new(&store);
        let limits = CallLimits::new(options, &shutdown);
        let checkpoints = Checkpoints::new(&store, &compute, options.checkpoint_interval);
        let counts = Counts::new(&cache, &checkpoints, &compute, &limits);
        let jobs = Jobs::new(&store, &compute, options);

        let kernel = compute.solver.kernel();
        tracing::info!(cache = %store.path().display(), %kernel, threads = options.threads, "ready");
        if options.run_jobs {
            let runner = JobRunner {
                jobs: jobs.clone(),
                store: store.clone(),
                cache: cache.clone(),
                checkpoints,
                compute: compute.clone(),
                cluster: broker.map(|broker| Cluster::new(broker, store.path(), options)),
                shutdown: shutdown.clone(),
            };
            shutdown.tasks.spawn(Arc::new(runner).run());
        }
        Ok(Arc::new(Self {
            streams: Streams::new(&cache, &counts, &compute, &limits),
            finds: Finds::new(&cache, &compute, &limits),
            samples: Samples::new(&cache, &compute, &limits),
            heat_maps: HeatMaps::new(&cache, &counts, &compute, &limits),
            estimates: Estimates::new(&compute, &limits),
            puzzles: Puzzles::new(&compute, &limits),
            admin: CacheAdmin::new(&store, options.max_cache_size),
            counts,
            jobs,
            cache,
            compute,
            limits,
            shutdown,
            store,
        }))
    }

    /// Stops all work, saves its checkpoints and closes the cache.
    pub async fn close(&self) {
        self.store.begin_closing();
        self.shutdown.stop_and_wait().await;
        self.store.close().await;
    }
}
