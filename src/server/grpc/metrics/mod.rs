//! What the server tells Prometheus. docs/serving.md lists the names, which are part of the API.

mod endpoint;

use std::sync::atomic::AtomicU64;
use std::time::Duration;

use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::metrics::info::Info;
use prometheus_client::registry::Registry;
use tonic::Code;

use super::status::code_name;
use crate::server::engine::Engine;
use crate::server::jobs::JobCounts;
use crate::server::values::provenance::PROGRAM_VERSION;
pub use endpoint::serve;

/// The bounds of the latency histogram, in seconds. They reach from a cache hit to the longest
/// direct call.
const LATENCY_BUCKETS: [f64; 16] = [
    0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 60.0,
    600.0, 3600.0,
];

/// The name and the value of each of a metric's labels.
type Labels<const N: usize> = [(&'static str, &'static str); N];

/// What the edge counts itself. Every other figure is read from its owner at each scrape.
pub struct Metrics {
    calls: Family<Labels<2>, Counter>,
    latencies: Family<Labels<1>, Histogram>,
    boards: Counter,
}

/// What clients hold now.
pub struct ClientLoad {
    pub connections: usize,
    pub streams: usize,
}

impl Metrics {
    pub fn new() -> Self {
        Self {
            calls: Family::default(),
            latencies: Family::new_with_constructor(|| Histogram::new(LATENCY_BUCKETS)),
            boards: Counter::default(),
        }
    }

    /// Counts a call that has ended with `code` after `time`.
    pub fn add_call(&self, method: &'static str, code: Code, time: Duration) {
        let method = ("method", method);
        self.calls.get_or_create(&[method, ("code", code_name(code))]).inc();
        self.latencies.get_or_create(&[method]).observe(time.as_secs_f64());
    }

    /// Counts boards that a stream or a sample has sent.
    pub fn add_boards(&self, count: usize) {
        self.boards.inc_by(count as u64);
    }

    /// All metrics in the OpenMetrics text format. `jobs` is None if the cache cannot be read, and
    /// then theirs are left out.
    pub fn render(&self, load: ClientLoad, engine: &Engine, jobs: Option<JobCounts>) -> String {
        let mut registry = Registry::with_prefix("nqueens");
        registry.register("calls", "Calls that have ended", self.calls.clone());
        registry.register("call_duration_seconds", "How long calls took", self.latencies.clone());
        self.register_counters(&mut registry, engine);
        register_gauges(&mut registry, load, engine);
        let build = [("version", PROGRAM_VERSION)];
        registry.register("build", "The program that runs", Info::new(build));
        if let Some(counts) = jobs {
            register_jobs(&mut registry, counts);
        }
        let mut text = String::new();
        encode(&mut text, &registry).expect("a string takes any text");
        text
    }

    fn register_counters(&self, registry: &mut Registry, engine: &Engine) {
        let Engine { cache, compute, counts, store, .. } = engine;
        let mut counter = |name: &str, help: &str, value: u64| {
            registry.register(name, help, ConstCounter::new(value));
        };
        counter("cache_hits", "Lookups that the cache answered", cache.hits.get());
        counter("cache_misses", "Lookups that the cache did not answer", cache.misses.get());
        counter(
            "cache_write_failures",
            "Writes that did not reach the cache",
            store.failed_writes(),
        );
        counter(
            "computations",
            "Counts, finds and samples that were begun",
            compute.computations.get(),
        );
        counter("units", "Units that were finished, here or by workers", compute.units.get());
        counter(
            "units_resumed",
            "Units that were taken from checkpoints",
            compute.resumed_units.get(),
        );
        counter("indexes_built", "Indexes that were built", counts.indexes.built.get());
        counter("boards_streamed", "Boards that streams and samples sent", self.boards.get());
    }
}

fn register_gauges(registry: &mut Registry, load: ClientLoad, engine: &Engine) {
    let mut gauge = |name: &str, help: &str, value: i64| {
        registry.register(name, help, ConstGauge::new(value));
    };
    let queue_depth = engine.limits.queue.in_use();
    gauge("queue_depth", "Calls that compute or wait to, streams aside", queue_depth as i64);
    gauge("streams", "Open streams", load.streams as i64);
    gauge("connections", "Open connections", load.connections as i64);
    let index_bytes = engine.counts.indexes.bytes();
    gauge("index_bytes", "What indexes hold of --memory", index_bytes as i64);
    if let Ok(size) = engine.store.size() {
        gauge("cache_size_bytes", "What the cache holds", size as i64);
    }
}

fn register_jobs(registry: &mut Registry, counts: JobCounts) {
    let jobs = Family::<Labels<1>, Gauge>::default();
    for (state, count) in [
        ("queued", counts.queued),
        ("running", counts.running),
        ("done", counts.done),
        ("cancelled", counts.cancelled),
        ("failed", counts.failed),
    ] {
        jobs.get_or_create(&[("state", state)]).set(count as i64);
    }
    registry.register("jobs", "Jobs in the cache", jobs);
    let progress = Family::<[(&str, String); 2], Gauge<f64, AtomicU64>>::default();
    for job in counts.progress {
        progress.get_or_create(&[("id", job.id), ("n", job.n.to_string())]).set(job.share_done);
    }
    registry.register(
        "job_progress_ratio",
        "The share done of each queued or running job",
        progress,
    );
    let workers = ConstGauge::new(counts.workers as i64);
    registry.register("workers", "Workers that running jobs have heard from lately", workers);
}
