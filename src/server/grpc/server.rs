//! The whole server: its parts put together, and an orderly end.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures::future::OptionFuture;
use tokio::io::DuplexStream;
use tokio::net::TcpListener;
use tokio::time::timeout;
use tonic_health::ServingStatus;

use super::admission::Gate;
use super::metrics::{self, Metrics};
use super::services::{self, Health};
use super::settings::Settings;
use super::transport::Connections;
use crate::server::engine::Engine;
use crate::server::options::Options;
use crate::server::values::Error;

/// An engine, and all that stands between it and its clients.
pub struct Server {
    engine: Arc<Engine>,
    health: Health,
    gate: Arc<Gate>,
    connections: Connections,
    metrics: Arc<Metrics>,
    drain_time: Duration,
}

impl Server {
    /// Opens the cache and starts the pool. Call it inside the runtime.
    pub fn open(options: &Options, settings: &Settings) -> Result<Self, Error> {
        let engine = Engine::open(options)?;
        let metrics = Arc::new(Metrics::new());
        let health = Health::default();
        let routes = services::routes(engine.clone(), metrics.clone(), health.clone(), settings);
        let gate = Arc::new(Gate::new(routes, metrics.clone(), settings));
        let connections = Connections::new(gate.clone(), settings);
        Ok(Self { engine, health, gate, connections, metrics, drain_time: settings.drain_time })
    }

    /// Serves until `shutdown`, and returns soon after, with every checkpoint saved.
    pub async fn run(
        self,
        listener: TcpListener,
        metrics_listener: Option<TcpListener>,
        shutdown: impl Future<Output = ()>,
    ) {
        let scrapes = metrics_listener.map(|port| metrics::serve(port, || self.scrape()));
        let listen = async {
            let calls = self.connections.accept_from(listener);
            let (never, _) = tokio::join!(calls, OptionFuture::from(scrapes));
            never
        };
        self.serve(listen, shutdown).await;
    }

    /// Serves the one client at the other end of `pipe` until `shutdown`. No port is opened.
    pub async fn run_in_process(self, pipe: DuplexStream, shutdown: impl Future<Output = ()>) {
        let listen = async {
            self.connections.add_local(pipe);
            std::future::pending().await
        };
        self.serve(listen, shutdown).await;
    }

    /// Listens until `shutdown`, and then drains and closes. It goes on listening while it drains,
    /// so that health checks hear of the shutdown.
    async fn serve(
        &self,
        listen: impl Future<Output = Infallible>,
        shutdown: impl Future<Output = ()>,
    ) {
        self.health.report(ServingStatus::Serving).await;
        let drain = async {
            shutdown.await;
            tracing::info!("shutting down");
            let drained = self.gate.drain();
            self.health.report(ServingStatus::NotServing).await;
            let _ = timeout(self.drain_time, drained).await;
            self.engine.close().await;
        };
        tokio::select! {
            () = drain => {}
            never = listen => match never {},
        }
        self.connections.close().await;
    }

    /// The text of the metrics, for one scrape by Prometheus.
    fn scrape(&self) -> impl Future<Output = String> + use<> {
        let engine = self.engine.clone();
        let metrics = self.metrics.clone();
        let load = metrics::ClientLoad {
            connections: self.connections.count(),
            streams: self.gate.open_streams(),
        };
        async move {
            let jobs = engine.jobs.counts().await.inspect_err(|error| tracing::error!("{error}"));
            metrics.render(load, &engine, jobs.ok())
        }
    }
}
